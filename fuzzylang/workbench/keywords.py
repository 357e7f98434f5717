"""Keywords of a library call, as the page sends them."""

from typing import Any

import msgspec


class Keywords(msgspec.Struct, forbid_unknown_fields=True, omit_defaults=True):
    """A subclass lists the keywords that the page may pass to a call. None may name a file."""

    @property
    def given(self) -> dict[str, Any]:
        found: dict[str, Any] = msgspec.to_builtins(self)
        return found

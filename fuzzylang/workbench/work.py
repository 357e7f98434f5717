"""What the page is working on. It sends this with each request, so the server keeps no session."""

import threading
from functools import lru_cache
from pathlib import Path
from typing import Any, Literal

import msgspec

from fuzzylang.api.rules import Rules
from fuzzylang.api.texts import parse_named, read_text
from fuzzylang.errors import FuzzyError
from fuzzylang.workbench import saving
from fuzzylang.workbench.folder import RULES, TABLES, Folder

_parse = lru_cache(maxsize=16)(parse_named)
_parsing = threading.Lock()


class TableOptions(msgspec.Struct, forbid_unknown_fields=True):
    """How to read a table, as the library's keywords."""

    sheet: str | None = None
    encoding: str | None = None
    separator: str | None = None
    header: bool | None = None
    decimal: Literal["point", "comma"] | None = None
    dates: Literal["dmy", "mdy", "ymd"] | None = None
    columns: dict[str, str] | None = None


class Work(msgspec.Struct, kw_only=True):
    """The open rule `file`, its `text` in the editor, and the chosen `table`.

    A route that needs more declares a subclass with further fields.
    """

    file: str | None = None
    text: str = ""
    table: str | None = None
    reading: TableOptions = msgspec.field(default_factory=TableOptions)

    def path(self, folder: Folder) -> Path:
        if self.file is None:
            raise FuzzyError("open a rule file first")
        return folder.path(self.file, RULES)

    def rules(self, folder: Folder) -> Rules:
        """The rules as they are in the editor."""
        path = self.path(folder)
        return _parsed(saving.as_saved(path, self.text), str(path))

    def rules_if_valid(self, folder: Folder) -> Rules | None:
        """The rules, or None if no file is open or it has mistakes."""
        try:
            return self.rules(folder)
        except FuzzyError:
            return None

    def saved_rules(self, folder: Folder) -> Rules:
        """The rules as they are on disk."""
        path = self.path(folder)
        return _parsed(read_text(path), str(path))

    def data(self, folder: Folder) -> Path:
        if self.table is None:
            raise FuzzyError("choose a table first")
        return folder.path(self.table, TABLES)

    @property
    def options(self) -> dict[str, Any]:
        """The options for reading the table, to pass on as `**work.options`."""
        return msgspec.structs.asdict(self.reading)


def _parsed(text: str, name: str) -> Rules:
    """Parse a text once, so that requests about it share one `Rules` and its cached results."""
    with _parsing:
        return _parse(text, name)

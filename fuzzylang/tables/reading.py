"""What a user may say about a table, where the table cannot say it for itself."""

from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True, kw_only=True)
class Reading:
    """`decimal` is `point` or `comma`, and `dates` is `dmy` or `mdy`.

    `columns` gives the header to read for a name: its exact text, or `#3` for the third.
    """

    sheet: str | None = None
    encoding: str | None = None
    separator: str | None = None
    decimal: str | None = None
    dates: str | None = None
    columns: Mapping[str, str] = field(default_factory=dict)


AS_FOUND = Reading()

"""What a view writes on: text, Markdown or HTML. In each, users' text stays text."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple, Protocol

Block = dict[str, object]


class Sheet(Protocol):
    """What a view writes on. A `style` has words from bold, dim, red, green and yellow."""

    everything: bool  # no list is to be cut short
    show_rows: bool  # real applicants' cells may be shown
    most_items: int | None  # how many numbered items the format has room for
    width: int  # about how many letters fit on a line

    def title(self, words: str, style: str = ...) -> None: ...

    def heading(self, words: str) -> None: ...

    def line(self, words: str, style: str = ...) -> None:
        """A paragraph. As text it is indented and wrapped."""

    def plain(self, words: str, style: str = ...) -> None:
        """A line that is neither indented nor wrapped. It is quick, since it does not load Rich."""

    def item(self, number: int, words: str, alert: str | None) -> None:
        """One entry of a numbered list, with a warning before it if there is an `alert`."""

    def table(self, headers: Iterable[str], rows: Iterable[Iterable[str]]) -> None:
        """A table. A header that starts with `>` is aligned right. Empty columns are dropped."""

    def code(self, lines: Sequence[str]) -> None:
        """Lines kept as they are. One that starts with + or - is shown as added or removed."""


class TableHeader(NamedTuple):
    words: str
    on_right: bool


class BlockSheet:
    """A `Sheet` that keeps what is written on it as plain data, a block for each call."""

    everything = False
    show_rows = False
    most_items: int | None = None
    width = 100

    def __init__(self) -> None:
        self.blocks: list[Block] = []

    def title(self, words: str, style: str = "") -> None:
        self._add("title", words=words)

    def heading(self, words: str) -> None:
        self._add("heading", words=words)

    def line(self, words: str, style: str = "") -> None:
        self._add("line", words=words, style=style)

    def plain(self, words: str, style: str = "") -> None:
        self.line(words, style)

    def item(self, number: int, words: str, alert: str | None) -> None:
        self._add("item", number=number, words=words, alert=alert)

    def table(self, headers: Iterable[str], rows: Iterable[Iterable[str]]) -> None:
        columns, cells = filled_columns(headers, rows)
        self._add("table", columns=[column._asdict() for column in columns], rows=cells)

    def code(self, lines: Sequence[str]) -> None:
        self._add("code", words="\n".join(lines))

    def _add(self, kind: str, **parts: object) -> None:
        self.blocks.append({"kind": kind, **parts})


def filled_columns(
    headers: Iterable[str], rows: Iterable[Iterable[str]]
) -> tuple[list[TableHeader], list[list[str]]]:
    """The headers and rows given to `Sheet.table`, without the columns that are empty."""
    cells = [list(row) for row in rows]
    kept = {at: header for at, header in enumerate(headers) if any(row[at] for row in cells)}
    columns = [TableHeader(h.removeprefix(">"), h.startswith(">")) for h in kept.values()]
    return columns, [[row[at] for at in kept] for row in cells]

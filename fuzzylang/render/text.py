"""A result laid out for a terminal or a text file."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

import click

from fuzzylang.render.plain import printable, printable_lines
from fuzzylang.render.sheet import filled_columns

if TYPE_CHECKING:
    from rich.console import RenderableType


class TextSheet:
    """A `Sheet` of plain text. Rich is slow to load, so only what needs wrapping imports it."""

    most_items: int | None = None

    def __init__(
        self,
        everything: bool = False,
        show_rows: bool = False,
        colour: bool = False,
        width: int = 100,
    ) -> None:
        self.everything, self.show_rows = everything, show_rows
        self._colour, self.width = colour, width
        self._lines: list[str] = []

    def text(self) -> str:
        return "".join(f"{line}\n" for line in self._lines)

    def title(self, words: str, style: str = "bold") -> None:
        self._wrap(_rich_text(words, style), indent=0)

    def heading(self, words: str) -> None:
        self._lines.append("")
        self.title(words)

    def line(self, words: str, style: str = "") -> None:
        self._wrap(_rich_text(words, style), indent=2)

    def plain(self, words: str, style: str = "") -> None:
        self._lines.append(self._styled(printable(words), style))

    def item(self, number: int, words: str, alert: str | None) -> None:
        """A numbered item on one unwrapped line, so that `grep` finds it whole."""
        warning = self._styled(f"[{printable(alert)}] ", "bold red") if alert else ""
        self._lines.append(f"{'!' if alert else ' '}{number:>3}. {warning}{printable(words)}")

    def code(self, lines: Sequence[str]) -> None:
        for line in lines:
            self.plain(line.expandtabs(4), {"+": "green", "-": "red"}.get(line[:1], ""))

    def table(self, headers: Iterable[str], rows: Iterable[Iterable[str]]) -> None:
        from rich import box
        from rich.table import Table

        columns, cells = filled_columns(headers, rows)
        titled = any(column.words for column in columns)
        table = Table(
            box=box.SIMPLE_HEAD if titled else None,
            show_header=titled,
            header_style="dim",
            border_style="dim",
            show_edge=False,
            pad_edge=False,
            padding=(0, 1, 0, 0) if titled else (0, 2, 0, 0),
        )
        for words, on_right in columns:
            title = _rich_text(words)
            table.add_column(title, justify="right" if on_right else "left", overflow="fold")
        for row in cells:
            table.add_row(*map(_rich_text, row))
        if cells:
            self._wrap(table, indent=2)

    def _wrap(self, part: "RenderableType", indent: int) -> None:
        from rich.console import Console
        from rich.text import Text

        console = Console(
            width=self.width,
            color_system="standard" if self._colour else None,
            force_jupyter=False,
            legacy_windows=False,
        )
        room = console.options.update_width(self.width - indent)
        room.encoding = "utf-8"
        for segments in console.render_lines(part, room, pad=False):
            line = Text.assemble(" " * indent, *((s.text, s.style or "") for s in segments))
            line.rstrip()
            with console.capture() as captured:
                console.print(line, end="", soft_wrap=True)
            self._lines.append(captured.get())

    def _styled(self, text: str, style: str) -> str:
        if not (self._colour and style):
            return text
        words = style.split()
        tint = next((word for word in words if word not in ("bold", "dim")), None)
        return click.style(text, fg=tint, bold="bold" in words or None, dim="dim" in words or None)


def _rich_text(words: str, style: str = "") -> "RenderableType":
    from rich.text import Text

    return Text(printable_lines(words), style)

"""A result as an Excel workbook, with a worksheet for each heading. No cell is ever a formula."""

import io
import re
from collections.abc import Iterable, Sequence
from typing import Any

import xlsxwriter

from fuzzylang.render.plain import printable_lines
from fuzzylang.render.sheet import filled_columns
from fuzzylang.tables.workbook_writer import write_text

# A figure as a view writes it. A code such as 007 is not one, nor is more than Excel can hold.
_FIGURE = re.compile(r"([-+]?)(0|[1-9]\d{0,2}(?:,\d{3}){1,4}|[1-9]\d{0,10})(?:\.(\d{1,9}))?(%?)")
_NOT_IN_A_NAME = re.compile(r"[\[\]:*?/\\'\s]+")
_LONGEST_NAME = 31
_WIDEST = 70


class WorkbookSheet:
    """A `Sheet` in Excel. Figures in right-aligned columns become numbers, formatted as shown."""

    most_items: int | None = None
    width = 100

    def __init__(self, everything: bool = False, show_rows: bool = False) -> None:
        self.everything, self.show_rows = everything, show_rows
        self._file = io.BytesIO()
        self._book = xlsxwriter.Workbook(self._file, {"in_memory": True})
        self._formats: dict[tuple[tuple[str, Any], ...], Any] = {}
        self._start("Summary")

    def data(self) -> bytes:
        self._book.close()
        return self._file.getvalue()

    def title(self, words: str, style: str = "") -> None:
        self.line(words, "bold")

    def heading(self, words: str) -> None:
        self._start(words)
        self.title(words)

    def line(self, words: str, style: str = "") -> None:
        self._text(0, words, bold="bold" in style)
        self._row += 1

    def plain(self, words: str, style: str = "") -> None:
        self.line(words, style)

    def item(self, number: int, words: str, alert: str | None) -> None:
        self.line(f"{number}. [{alert}] {words}" if alert else f"{number}. {words}")

    def code(self, lines: Sequence[str]) -> None:
        for line in lines:
            self._text(0, line, font_name="Consolas")
            self._row += 1

    def table(self, headers: Iterable[str], rows: Iterable[Iterable[str]]) -> None:
        columns, cells = filled_columns(headers, rows)
        for at, (header, on_right) in enumerate(columns):
            side = "right" if on_right else "left"
            self._text(at, header, bold=True, bottom=1, align=side)
            longest = max(len(header), *(len(row[at]) for row in cells))
            self._widths[at] = max(self._widths.get(at, 0), min(longest, _WIDEST) + 2)
            self._sheet.set_column(at, at, self._widths[at])
        for row in cells:
            self._row += 1
            for at, (cell, column) in enumerate(zip(row, columns, strict=True)):
                if column.on_right and (figure := _FIGURE.fullmatch(cell)):
                    self._number(at, *figure.groups(""))
                else:
                    side = "right" if column.on_right else "left"
                    self._text(at, cell, align=side, valign="top", text_wrap=len(cell) > _WIDEST)
        self._row += 2

    def _start(self, words: str) -> None:
        """Start a worksheet. Excel wants a short name that no other has, whatever the case."""
        taken = {"history", *(sheet.name.lower() for sheet in self._book.worksheets())}
        name = stem = _NOT_IN_A_NAME.sub(" ", printable_lines(words)).strip() or "Sheet"
        count = 1
        while (name := name[:_LONGEST_NAME]).lower() in taken:
            count += 1
            name = f"{stem[: _LONGEST_NAME - len(str(count)) - 1]} {count}"
        self._sheet, self._row = self._book.add_worksheet(name), 0
        self._widths: dict[int, int] = {}

    def _text(self, column: int, words: str, **look: Any) -> None:
        if words := printable_lines(words):
            write_text(self._sheet, self._row, column, words, self._format(**look))

    def _number(self, column: int, sign: str, whole: str, decimals: str, percent: str) -> None:
        value = float(f"{sign}{whole.replace(',', '')}.{decimals}0{'e-2' if percent else ''}")
        digits = ("#,##0" if "," in whole else "0") + ("." + "0" * len(decimals)).rstrip(".")
        look = self._format(num_format=digits + percent, valign="top")
        self._sheet.write_number(self._row, column, value, look)

    def _format(self, **look: Any) -> Any:
        key = tuple(look.items())
        if key not in self._formats:
            self._formats[key] = self._book.add_format(look)
        return self._formats[key]

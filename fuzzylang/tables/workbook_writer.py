"""Results as an Excel workbook. Every cell is a value: nothing is ever written as a formula."""

import math
import re
import shutil
import tempfile
from collections.abc import Iterable
from datetime import date
from pathlib import Path
from typing import IO, Any

import polars as pl
import xlsxwriter
from xlsxwriter.exceptions import FileCreateError

from fuzzylang.errors import FuzzyError
from fuzzylang.tables.table import Batch, as_text
from fuzzylang.tables.writers import Writing

MAX_ROWS = 1_048_575
MAX_COLUMNS = 16_384
MAX_TEXT = 32_767

# Text that Excel would show unchanged as a number. `007` and `1.50` are not, and `1.251` may have
# a thousands point.
_NUMBER = re.compile(r"0|-?[1-9][0-9]{0,14}|(?=.{3,16}$)-?(0|[1-9][0-9]*)\.[0-9]*[1-9]")
_TWO_WAYS = re.compile(r"-?[1-9][0-9]{0,2}\.[0-9]{3}")
_DAY = re.compile(r"(19|2[0-9])[0-9]{2}-[0-9]{2}-[0-9]{2}")


def write_workbook(stream: IO[bytes], batches: Iterable[Batch], writing: Writing) -> None:
    kept = _within_limits(batches)
    columns = kept[0].frame.columns
    with tempfile.TemporaryDirectory(prefix="fuzzylang-") as folder:
        path = Path(folder, "results.xlsx")
        options = {"constant_memory": True, "tmpdir": folder, "use_zip64": True}
        book = xlsxwriter.Workbook(path, options)
        sheet = _Sheet(book)
        sheet.add([writing.headers.get(name, name) for name in columns], sheet.bold)
        for batch in kept:
            for row in zip(*(_values(batch, name) for name in columns), strict=True):
                sheet.add(row)
        try:
            book.close()
        except FileCreateError as error:
            raise OSError(str(error)) from error
        with path.open("rb") as finished:
            shutil.copyfileobj(finished, stream)


def _within_limits(batches: Iterable[Batch]) -> list[Batch]:
    """All the batches, so that a table too large is refused before the slow work of writing it."""
    kept, rows = [], 0
    for batch in batches:
        kept.append(batch)
        rows += len(batch)
        if rows > MAX_ROWS:
            raise _too_large(f"{MAX_ROWS:,} rows under its header")
        if batch.frame.width > MAX_COLUMNS:
            raise _too_large(f"{MAX_COLUMNS:,} columns")
    return kept


def _too_large(limit: str) -> FuzzyError:
    return FuzzyError(
        f"the results are too large for an Excel workbook, which holds at most {limit}\n"
        "  hint: write them as .csv or .parquet"
    )


def _values(batch: Batch, column: str) -> list[object]:
    cells = batch.frame[column]
    if cells.dtype in (pl.Float64, pl.Boolean):
        return cells.to_list()
    typed = cells.dtype.is_numeric() or cells.dtype == pl.Date
    marks = batch.typed[column].to_list() if column in batch.typed else [typed] * len(cells)
    return list(map(_value, as_text(cells).to_list(), marks))


def _value(text: str | None, typed: bool) -> object:
    if not text:
        return None
    if _NUMBER.fullmatch(text) and (typed or not _TWO_WAYS.fullmatch(text)):
        return float(text)
    if typed and _DAY.fullmatch(text):
        try:
            return date.fromisoformat(text)
        except ValueError:
            return text
    if typed and re.fullmatch(r"-?[0-9]{1,15}\.[0-9]+", text):
        return float(text)
    return text == "true" if typed and text in ("true", "false") else text


class _Sheet:
    def __init__(self, book: Any):
        self.sheet = book.add_worksheet("Results")
        self.sheet.freeze_panes(1, 0)
        self.bold = book.add_format({"bold": True})
        self.day = book.add_format({"num_format": "yyyy-mm-dd"})
        self.row = 0

    def add(self, values: Iterable[object], look: Any = None) -> None:
        sheet, row = self.sheet, self.row
        for column, value in enumerate(values):
            if isinstance(value, bool):
                sheet.write_boolean(row, column, value)
            elif isinstance(value, float) and math.isfinite(value):
                sheet.write_number(row, column, value)
            elif isinstance(value, date):
                sheet.write_datetime(row, column, value, self.day)
            elif value is not None:
                self._text(column, str(value), look)
        self.row += 1

    def _text(self, column: int, text: str, look: Any) -> None:
        if len(text) > MAX_TEXT:
            raise _too_large(f"{MAX_TEXT:,} characters in a cell (row {self.row:,} has more)")
        if text.startswith("<r>") and text.endswith("</r>"):  # XlsxWriter takes this for raw XML
            self.sheet.write_rich_string(self.row, column, text[:1], text[1:2], text[2:])
        else:
            self.sheet.write_string(self.row, column, text, look)

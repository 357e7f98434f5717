"""Excel workbooks, read cell by cell.

The quicker readers hide what decides a cell's meaning: they give `#DIV/0!` as an empty cell, and
13.5% as 0.135.
"""

import re
import warnings
from collections.abc import Collection, Iterator
from decimal import Decimal
from functools import cache
from itertools import islice
from typing import IO, Any

import openpyxl

from fuzzylang.errors import FuzzyError, counted, listing
from fuzzylang.tables import headers
from fuzzylang.tables.reading import Reading
from fuzzylang.tables.source import Source
from fuzzylang.tables.table import Table
from fuzzylang.tables.values import batch_of, spelled


class _Formula(str):
    """A formula's text. It stays in a cell whose result was never saved, and is no number."""


def open_workbook(source: Source, wanted: Collection[str], reading: Reading) -> Table:
    with source.plain_path().open("rb") as stream, warnings.catch_warnings(action="ignore"):
        try:
            sheets = _sheets(stream, results=False)
            sheet = _choose(source, sheets, wanted, reading.sheet)
            rows = list(_rows(sheet))
            if any(isinstance(value, _Formula) for row in rows for value in row.values()):
                _put_results(rows, _sheets(stream, results=True)[sheets.index(sheet)])
        except (FuzzyError, MemoryError):
            raise
        except Exception as error:  # openpyxl has no error of its own for a damaged file
            raise FuzzyError(f"{source.name} cannot be read as a workbook: {error}") from error
    at = headers.header_row(_texts(rows[: headers.SAMPLE_ROWS]), wanted)
    if at is None:
        raise FuzzyError(f'sheet "{sheet.title}" of {source.name} is empty')
    places = sorted({place for row in rows[at:] for place in row})
    header = [spelled(rows[at].get(place)) or "" for place in places]
    body = [row for row in rows[at + 1 :] if row or len(places) == 1]
    while body and not body[-1]:
        body.pop()
    columns = zip(headers.unique(header), places, strict=True)
    batch = batch_of({name: [row.get(p) for row in body] for name, p in columns}, len(body))
    remarks = {"sheet": f'sheet "{sheet.title}"'} if len(sheets) > 1 else {}
    if above := sum(map(bool, rows[:at])):
        remarks["title"] = f"{counted(above, 'row')} above the header left out"
    return Table(source.name, header, lambda: iter([batch]), reading, remarks=remarks)


def _sheets(stream: IO[bytes], results: bool) -> list[Any]:
    book = openpyxl.load_workbook(stream, read_only=True, data_only=results, keep_links=False)
    for sheet in book.worksheets:
        sheet.reset_dimensions()  # the size that a file states may be wrong, and would cut it
    return list(book.worksheets)


def _put_results(rows: list[dict[int, object]], sheet: Any) -> None:
    """Replace each formula with the result that was saved beside it."""
    for row, cells in zip(rows, sheet.iter_rows(), strict=True):
        for place in [place for place, value in row.items() if isinstance(value, _Formula)]:
            cell = cells[place - 1]
            if cell.value is not None:
                row[place] = _value(cell)
            elif cell.data_type == "str":  # the result is ""
                del row[place]


def _choose(source: Source, sheets: list[Any], wanted: Collection[str], name: str | None) -> Any:
    """The sheet named, or else the one visible sheet that has the most of the wanted columns."""
    if name is not None:
        found = [sheet for sheet in sheets if sheet.title.casefold() == name.casefold()]
        found += [sheet for at, sheet in enumerate(sheets, 1) if str(at) == name]
        if not found:
            titles = listing((f'"{sheet.title}"' for sheet in sheets), "and")
            raise FuzzyError(f'{source.name} has no sheet "{name}"\n  hint: it has {titles}')
        return found[0]
    visible = [sheet for sheet in sheets if sheet.sheet_state == "visible"] or sheets
    merits = [_merit(sheet, wanted) for sheet in visible]
    best = [sheet for sheet, merit in zip(visible, merits, strict=True) if merit == max(merits)]
    if len(best) > 1 and max(merits) > 0:
        titles = listing((f'"{sheet.title}"' for sheet in best), "and")
        raise FuzzyError(
            f"{source.name} is ambiguous: sheets {titles} all have the columns\n"
            f'  hint: choose one, as in --sheet "{best[0].title}"'
        )
    return best[0]


def _merit(sheet: Any, wanted: Collection[str]) -> int:
    sample = _texts(list(islice(_rows(sheet), headers.SAMPLE_ROWS)))
    return max((headers.matches(row, wanted) for row in sample if row), default=-1)


def _texts(rows: list[dict[int, object]]) -> list[list[str]]:
    return [[spelled(value) or "" for value in row.values()] for row in rows]


def _rows(sheet: Any) -> Iterator[dict[int, object]]:
    """Each row's filled cells, by column number. A row of spaces has none."""
    for cells in sheet.iter_rows():
        row = {cell.column: _value(cell) for cell in cells if cell.value not in (None, "")}
        yield {} if all(isinstance(v, str) and v.isspace() for v in row.values()) else row


def _value(cell: Any) -> object:
    """A cell's value, keeping the `%` or the leading zeros that its format shows."""
    value = cell.value
    if cell.data_type == "f":
        return _Formula(value if isinstance(value, str) else getattr(value, "text", None) or "=")
    if type(value) not in (int, float):
        return value
    percent, zeros = _shown(cell.number_format)
    if percent:
        return f"{Decimal(repr(value)).scaleb(2):f}%".encode()
    return (spelled(value) or "").zfill(zeros).encode()


@cache
def _shown(number_format: str | None) -> tuple[bool, int]:
    bare = re.sub(r'"[^"]*"|[\\_*].|\[[^\]]*\]', "", number_format or "")
    return "%" in bare, len(bare) if re.fullmatch("0{2,30}", bare) else 0

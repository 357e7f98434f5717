"""A first look at a table: how it was read, and its first rows."""

from collections.abc import Mapping
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

from fuzzylang.api.loaded import Loaded
from fuzzylang.tables.reader import open_table
from fuzzylang.tables.reading import Reading
from fuzzylang.tables.source import DataFile
from fuzzylang.tables.style import Ambiguous, Style
from fuzzylang.tables.table import Batch, Table

_ROWS = 8
_COLUMNS_TRIED, _ROWS_TRIED = 300, 2_000


@dataclass(frozen=True)
class TablePreview:
    """`rows` are as typed, and `remarks` say what was guessed in reading them.

    `doubt` is the error that a column would give, if some number or date in it reads two ways.
    """

    columns: list[str]
    rows: list[tuple[str | None, ...]]
    remarks: list[str]
    doubt: str | None


def preview_table(
    frame: Any,
    rules: Loaded | None = None,
    *,
    sheet: str | None = None,
    encoding: str | None = None,
    separator: str | None = None,
    header: bool | None = None,
    decimal: str | None = None,
    dates: str | None = None,
    columns: Mapping[str, str] | None = None,
) -> TablePreview:
    """A table's first rows. The `rules`' columns help to find its header row and its sheet."""
    reading = Reading(sheet, encoding, separator, header, decimal, dates, columns)
    table = open_table(frame, [i.column for i in rules.base.inputs] if rules else [], reading)
    first = next(table.batches())
    doubt, top = _doubt(table, first.head(_ROWS_TRIED)), first.head(_ROWS)
    rows = list(zip(*(top.text(column) for column in table.columns), strict=True))
    return TablePreview(table.columns, rows, list(table.remarks.values()), doubt)


def sheet_names(path: str | PathLike[str]) -> list[str]:
    """Those of a workbook's sheets that are not hidden."""
    from fuzzylang.tables.workbook import open_sheets

    with open_sheets(DataFile(Path(path))) as sheets:
        return [sheet.name for sheet in sheets if sheet.visible]


def _doubt(table: Table, batch: Batch) -> str | None:
    from fuzzylang.learn.data.profile import Unusable, survey

    style = Style(table)
    for column in table.columns[:_COLUMNS_TRIED]:
        try:
            survey(batch, column, style, keep=True)
        except Ambiguous as error:
            return str(error)
        except Unusable:
            continue
    return None

"""Excel 97-2003 workbooks, .xls. The record numbers are those of Microsoft's [MS-XLS]."""

import io
from collections.abc import Iterator
from functools import partial
from struct import unpack_from
from typing import Any

import polars as pl
import xlrd
from xlrd.compdoc import CompDoc

from fuzzylang.tables.workbook.formats import NUMBER, SPELLED, TEXT, kind_of
from fuzzylang.tables.workbook.sheet import (
    UNCALCULATED,
    Area,
    Encrypted,
    StoredCell,
    Worksheet,
    in_pieces,
)

_FORMULA, _PENDING_CALCULATION, _CALCULATED_BY = 6, 94, 449

# A formula's result has eight bytes. The last of these is an error whose code Excel does not use.
_ZERO, _EMPTY_TEXT, _NO_RESULT = bytes(8), b"\3\0\0\0\0\0\xff\xff", b"\2\0\xff\0\0\0\xff\xff"
_ERRORS = {**xlrd.error_text_from_code, 0xFF: UNCALCULATED}


def xls_sheets(contents: bytes) -> list[Worksheet]:
    try:
        records = _without_placeholders(_workbook_stream(contents))
        book = xlrd.open_workbook(
            file_contents=records, formatting_info=True, ragged_rows=True, logfile=io.StringIO()
        )
    except Exception as error:  # xlrd raises errors of many classes for a damaged file
        # An .xlsx with a password is wrapped in the same kind of file as an .xls.
        if "encrypted" in str(error) or "EncryptedPackage".encode("utf-16-le") in contents:
            raise Encrypted from error
        raise ValueError(error) from error
    codes = {number: found.format_str for number, found in book.format_map.items()}
    kinds = {at: kind_of(style.format_key, codes) for at, style in enumerate(book.xf_list)}
    return [
        Worksheet(
            sheet.name, not sheet.visibility, partial(_read, sheet, kinds), bool(book.datemode)
        )
        for sheet in book.sheets()
    ]


def _workbook_stream(contents: bytes) -> bytearray:
    file = CompDoc(contents, logfile=io.StringIO())
    for name in ("Workbook", "Book"):
        data, start, size = file.locate_named_stream(name)
        if data:
            return bytearray(data[start : start + size])
    raise ValueError("it holds no workbook")


def _without_placeholders(records: bytearray) -> bytes:
    """xlrd does not say which cells are formulas, so each placeholder is made an error first.

    A program that cannot calculate saves 0 or empty text for every formula, and names no engine
    that calculated them. The formulas' own flags tell nothing: LibreOffice sets them on all.
    """
    results, calculated, pending, at = {}, False, False, 0
    while at + 4 <= len(records):
        record, size = unpack_from("<HH", records, at)
        if record == _FORMULA:
            results[at + 10] = bytes(records[at + 10 : at + 18])
        elif record == _CALCULATED_BY:
            calculated = any(records[at + 8 : at + 12])
        elif record == _PENDING_CALCULATION:
            pending = True
        at += 4 + size
    placeholders = {_ZERO, _EMPTY_TEXT}
    if calculated or not placeholders.issuperset(results.values()):
        placeholders = {_ZERO} if pending else set()
    for at, result in results.items():
        if result in placeholders:
            records[at : at + 8] = _NO_RESULT
    return bytes(records)


def _read(sheet: Any, kinds: dict[int, str], merged: list[Area]) -> Iterator[pl.DataFrame]:
    for above, bottom, before, right in sheet.merged_cells:
        merged.append(Area(above + 1, before + 1, bottom, right))
    return in_pieces(_cells(sheet, kinds))


def _cells(sheet: Any, kinds: dict[int, str]) -> Iterator[StoredCell]:
    for row, cells in enumerate(sheet.get_rows(), 1):
        for column, cell in enumerate(cells, 1):
            match cell.ctype:
                case xlrd.XL_CELL_NUMBER | xlrd.XL_CELL_DATE:
                    yield row, column, repr(cell.value), kinds.get(cell.xf_index, NUMBER)
                case xlrd.XL_CELL_BOOLEAN:
                    yield row, column, "true" if cell.value else "false", SPELLED
                case xlrd.XL_CELL_ERROR:
                    yield row, column, _ERRORS.get(cell.value, "#VALUE!"), SPELLED
                case xlrd.XL_CELL_TEXT:
                    yield row, column, cell.value, TEXT

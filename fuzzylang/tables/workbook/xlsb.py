"""Excel's binary workbooks, .xlsb. The record numbers are those of Microsoft's [MS-XLSB]."""

from collections.abc import Iterator
from functools import partial
from io import BufferedReader
from struct import pack, unpack, unpack_from
from typing import IO, Any, cast
from zipfile import ZipFile

import polars as pl
from xlrd import error_text_from_code

from fuzzylang.tables.workbook.formats import SPELLED, TEXT, kind_of
from fuzzylang.tables.workbook.parts import MAX_ELEMENT, MAX_ITEMS, related
from fuzzylang.tables.workbook.sheet import (
    UNCALCULATED,
    Area,
    StoredCell,
    Worksheet,
    check,
    in_pieces,
)

_ROW, _STRING, _FORMAT, _STYLE, _END_OF_SHEET = 0, 19, 44, 47, 130
_SETTINGS, _SHEET, _CALCULATION, _MERGED, _CELL_STYLES = 153, 156, 157, 176, 617
_CALCULATE_ON_LOAD, _SOME_UNCALCULATED, _CALCULATE_ON_SAVE = 0x01, 0x10, 0x20

# A cell's record says what it holds. A formula's record starts as that of its result would.
_BLANK, _SHORT_NUMBER, _ERROR, _BOOLEAN, _NUMBER, _TEXT, _SHARED_TEXT = range(1, 8)
_NUMBER_FORMULA = 9
_FORMULAS = {8: _TEXT, _NUMBER_FORMULA: _NUMBER, 10: _BOOLEAN, 11: _ERROR}
_NEXT_COLUMN = range(12, 19)  # the first seven again, with no column number
_RICH_TEXT = 62


class BinaryWorkbook:
    def __init__(self, archive: ZipFile, part: str):
        self._archive = archive
        self._strings: list[str] = []
        for path in related(archive, part, "sharedStrings").values():
            for record, data in self._records(path):
                if record == _STRING:
                    self._strings.append(_text(data, 1))
                    check(len(self._strings), MAX_ITEMS, "different texts")
        self._kinds: list[str] = []
        for path in related(archive, part, "styles").values():
            self._read_styles(path)
        self.sheets: list[Worksheet] = []
        self._zero_is_placeholder = False
        paths, from_1904 = related(archive, part, "worksheet"), False
        for record, data in self._records(part):
            if record == _SETTINGS:
                from_1904 = bool(data[0] & 1)
            elif record == _CALCULATION:
                pending = data[24] & (_CALCULATE_ON_LOAD | _SOME_UNCALCULATED)
                self._zero_is_placeholder = bool(pending) or not data[24] & _CALCULATE_ON_SAVE
            elif record == _SHEET and (link := _text(data, 8)) in paths:
                name, read = _text(data, 12 + 2 * len(link)), partial(self._read, paths[link])
                self.sheets.append(Worksheet(name, data[0] == 0, read, from_1904))

    def _records(self, part: str) -> Iterator[tuple[int, bytes]]:
        with BufferedReader(cast(Any, self._archive.open(part))) as stream:
            while stream.peek(1):
                record, size = _integer(stream), _integer(stream)
                check(size, MAX_ELEMENT, "bytes in one row or cell")
                yield record, stream.read(size)

    def _read_styles(self, part: str) -> None:
        codes, of_cells = {}, False
        for record, data in self._records(part):
            of_cells |= record == _CELL_STYLES
            if record == _FORMAT:
                codes[unpack_from("<H", data)[0]] = _text(data, 2)
            elif record == _STYLE and of_cells:
                self._kinds.append(kind_of(unpack_from("<H", data, 2)[0], codes))

    def _read(self, part: str, merged: list[Area]) -> Iterator[pl.DataFrame]:
        return in_pieces(self._cells(part, merged))

    def _cells(self, part: str, merged: list[Area]) -> Iterator[StoredCell]:
        row = column = 0
        for record, data in self._records(part):
            if record == _END_OF_SHEET:
                return
            if record == _ROW:
                row, column = unpack_from("<I", data)[0] + 1, 0
            elif record == _MERGED:
                top, bottom, left, right = (edge + 1 for edge in unpack_from("<4I", data))
                merged.append(Area(top, left, bottom, right))
            elif record in _NEXT_COLUMN:
                column += 1
                yield row, column, *self._value(record - _NEXT_COLUMN.start + _BLANK, data)
            elif record < _NEXT_COLUMN.start or record == _RICH_TEXT:
                column = unpack_from("<I", data)[0] + 1
                if record == _NUMBER_FORMULA and self._zero_is_placeholder and not any(data[8:16]):
                    yield row, column, UNCALCULATED, SPELLED
                else:
                    yield row, column, *self._value(_FORMULAS.get(record, record), data[4:])
        raise ValueError("a sheet is cut short")

    def _value(self, holds: int, data: bytes) -> tuple[str, str]:
        """A cell's value and kind, from the four bytes of its style and what follows them."""
        if holds in (_NUMBER, _SHORT_NUMBER):
            number = unpack_from("<d", data, 4)[0] if holds == _NUMBER else _short_number(data)
            return repr(number), self._kinds[int.from_bytes(data[:3], "little")]
        if holds in (_TEXT, _RICH_TEXT):
            return _text(data, 4 if holds == _TEXT else 5), TEXT
        if holds == _SHARED_TEXT:
            return self._strings[unpack_from("<I", data, 4)[0]], TEXT
        if holds == _ERROR:
            return error_text_from_code.get(data[4], "#VALUE!"), SPELLED
        if holds == _BOOLEAN:
            return "true" if data[4] else "false", SPELLED
        return "", TEXT


def _integer(stream: IO[bytes]) -> int:
    """Up to four bytes of seven bits each. The eighth bit says that another follows."""
    number = 0
    for shift in (0, 7, 14, 21):
        byte = stream.read(1)[0]
        number |= (byte & 0x7F) << shift
        if byte < 0x80:
            break
    return number


def _text(data: bytes, start: int) -> str:
    end = start + 4 + 2 * unpack_from("<I", data, start)[0]
    return data[start + 4 : end].decode("utf-16-le", "replace")


def _short_number(data: bytes) -> float:
    """30 bits of an integer or of a double, and two that say which, and whether in hundredths."""
    bits = unpack_from("<i", data, 4)[0]
    number: float = bits >> 2 if bits & 2 else unpack("<d", pack("<ii", 0, bits & ~3))[0]
    return number / 100 if bits & 1 else number

"""A sheet of any format: its filled cells, where they stand, and the limits on them."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from fuzzylang.progress import advance
from fuzzylang.tables.workbook.formats import KINDS, spell

MAX_ROWS = 1_048_576
MAX_COLUMNS = 16_384
MAX_TEXT = 32_767
MAX_CELLS = 25_000_000
MAX_BYTES = 1_000_000_000

# Row and column count from 1. The value is text, or a number's digits; `formats` has the kinds.
StoredCell = tuple[int, int, str, str]
_STORED = pl.Schema(
    [("row", pl.Int64), ("column", pl.Int64), ("value", pl.String), ("kind", KINDS)]
)
_COMPACT = pl.Schema({"row": pl.Int32, "column": pl.Int16})
PIECE = 20_000

# Stands for a formula that has no result, in formats that keep no formula's text.
UNCALCULATED = "=uncalculated formula"


class PastLimit(Exception):
    """Says what a workbook has too much of, as in `1,048,576 rows`."""


class Encrypted(Exception):
    """The workbook needs a password."""


class Area(NamedTuple):
    """A rectangle of cells, with its last row and column."""

    top: int
    left: int
    bottom: int
    right: int


@dataclass(frozen=True)
class Grid:
    """A sheet's filled cells, as `row`, `column`, `text` and `typed`, which is false for text."""

    cells: pl.DataFrame
    merged: Sequence[Area]

    def layout(self, rows: pl.Series, columns: pl.Series, header: int) -> NDArray[np.int32]:
        """For ascending rows and columns, each cell's place in `cells`, or -1 where it is blank.

        The columns must hold every cell of the rows. A merged cell stands in every place it
        covers. Down to the row `header` it stays in its first column, so that a title does not pass
        for many headers.
        """
        check(len(rows) * len(columns), MAX_CELLS, "cells in a sheet")
        inside = self.cells.select("row", "column").with_row_index()
        inside = inside.filter(pl.col("row").is_in(rows.implode()))
        down, across = rows.to_numpy(), columns.to_numpy()
        places = np.full((len(down), len(across)), -1, np.int32, order="F")
        at = down.searchsorted(inside["row"]), across.searchsorted(inside["column"])
        places[at] = inside["index"]
        covered = 0
        for area in self.merged:
            top, bottom = down.searchsorted((area.top, area.bottom + 1))
            last = area.right if area.top > header else area.left
            left, right = across.searchsorted((area.left, last + 1))
            block = places[top:bottom, left:right]
            if block.size and (down[top], across[left]) == (area.top, area.left):
                check(covered := covered + block.size, MAX_CELLS, "merged cells in a sheet")
                block[:] = block[0, 0]
        return places

    def pick(self, field: str, places: NDArray[np.int32]) -> pl.Series:
        """The `text` or `typed` of the cells at places that `layout` gave."""
        return self._padded[field].gather(places)

    @cached_property
    def _padded(self) -> pl.DataFrame:
        """The cells with a blank after the last, which is where place -1 leads."""
        cells = self.cells.select("text", "typed")
        return pl.concat([cells, cells.clear(1).with_columns(typed=False)], rechunk=True)


@dataclass(frozen=True)
class Worksheet:
    """`read` yields the stored cells in pieces, and adds the merged areas to the list it gets."""

    name: str
    visible: bool
    read: Callable[[list[Area]], Iterable[pl.DataFrame]]
    from_1904: bool = False

    def grid(self, rows: int = MAX_ROWS) -> Grid:
        """The cells. Reading stops early once more than `rows` filled rows have been seen."""
        merged: list[Area] = []
        pieces = [spell(pl.DataFrame(schema=_STORED), False).cast(_COMPACT)]
        cells = size = seen = 0
        for stored in self.read(merged):
            advance("reading the workbook")
            piece = spell(stored.filter(pl.col("value") != ""), self.from_1904)
            if piece.is_empty():
                continue
            text = pl.col("text").str
            last_row, last_column, longest, length = piece.select(
                pl.max("row", "column"),
                longest=text.len_chars().max(),
                length=text.len_bytes().cast(pl.Int64).sum(),
            ).row(0)
            check_place(last_row, last_column)
            check(longest, MAX_TEXT, "characters in a cell")
            check(cells := cells + len(piece), MAX_CELLS, "cells in a sheet")
            check(size := size + length, MAX_BYTES, "bytes when unpacked")
            pieces.append(piece.cast(_COMPACT))
            if rows < MAX_ROWS and (seen := seen + piece["row"].n_unique()) > rows:
                break
        return Grid(pl.concat(pieces), merged)


def check(count: int, limit: int, what: str) -> None:
    if count > limit:
        raise PastLimit(f"{limit:,} {what}")


def check_place(row: int, column: int) -> None:
    check(row, MAX_ROWS, "rows")
    check(column, MAX_COLUMNS, "columns")


def in_pieces(cells: Iterable[StoredCell]) -> Iterator[pl.DataFrame]:
    remaining = iter(cells)
    while piece := list(islice(remaining, PIECE)):
        yield pl.DataFrame(list(zip(*piece, strict=True)), _STORED, orient="col")


def letters(column: int) -> str:
    """A column's name: `A` for 1, and `AA` for 27."""
    before, last = divmod(column - 1, 26)
    return (letters(before) if before else "") + chr(ord("A") + last)

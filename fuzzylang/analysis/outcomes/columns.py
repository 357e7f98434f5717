"""The columns that go with outcomes: how much each row counts, and which group it is in."""

from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray

from fuzzylang.errors import FuzzyError
from fuzzylang.model.rulebase import fold
from fuzzylang.tables.cells import show_cell
from fuzzylang.tables.columns import survey_numbers
from fuzzylang.tables.numbers import BLANKS, Floats
from fuzzylang.tables.style import Style
from fuzzylang.tables.table import Batch, Table

Rows = NDArray[np.intp]


def read_weights(table: Table, batch: Batch, name: str | None) -> Floats:
    """Each row's weight, or 1 if no column is named. A malformed row weighs 0.

    A row with no outcome needs a weight too, since it counts in shares and approval rates.
    """
    if name is None:
        return np.ones(len(batch))
    column = table.find(name)
    weights = survey_numbers(batch, column, Style(table, [column])).values.copy()
    weights[list(batch.faults)] = 0.0
    if (wrong := np.flatnonzero(~(np.isfinite(weights) & (weights >= 0)))).size:
        cell = batch.text(column)[int(wrong[0])]
        raise FuzzyError(
            f'the weight in row {wrong[0] + 1:,} of {table.name}, column "{column}", is '
            f"{show_cell(cell) if cell else 'blank'}; a weight is a number, 0 or more"
            "\n  hint: write 0 for a row that should not count"
        )
    if not weights.any():
        raise FuzzyError(f'every weight in the column "{column}" of {table.name} is 0')
    return weights


@dataclass(frozen=True, eq=False)
class Grouping:
    """A column's different values in sorted order, and each row's place among them."""

    values: list[str]
    places: Rows


def read_grouping(table: Table, batch: Batch, name: str) -> Grouping:
    """Group the rows by a column, ignoring case and spaces.

    A value is spelt as in its first row, and a blank is "".
    """
    cells = batch.text(table.find(name)).fill_null("")
    keys = {cell: " ".join(fold(cell).split()) for cell in cells.unique(maintain_order=True)}
    spellings = {key: cell.strip() for cell, key in reversed(keys.items())}
    places = {key: place for place, key in enumerate(sorted(spellings))}
    of_cell = {cell: places[key] for cell, key in keys.items()}
    of_row = cells.replace_strict(of_cell, return_dtype=pl.Int64).to_numpy()
    return Grouping([spellings[key] for key in places], of_row.astype(np.intp))


def read_groups(table: Table, batch: Batch, name: str | None) -> Rows:
    """A number for each row's group, so that a split can keep its rows together.

    A row with a blank, or with a word for one such as NA, is a group of its own.
    """
    own = np.arange(len(batch))
    if name is None:
        return own
    grouping = read_grouping(table, batch, name)
    alone = np.array([fold(value) in BLANKS for value in grouping.values], bool)[grouping.places]
    alone[list(batch.faults)] = True
    return np.unique(np.where(alone, -1 - own, grouping.places), return_inverse=True)[1]


def split(places: Rows, count: int) -> list[Rows]:
    """The row numbers in each of `count` groups, given each row's group. Group -1 is left out."""
    order = np.argsort(places.astype(np.min_scalar_type(-count - 1)), kind="stable")
    return np.split(order, np.cumsum(np.bincount(places + 1, minlength=count + 1))[:-1])[1:]


def with_suffix(table: Table, asked: str) -> tuple[str, str | None]:
    """Split `age:25,62` into "age" and "25,62", unless a column has that very name."""
    name, colon, suffix = asked.rpartition(":")
    if not colon or fold(asked) in map(fold, table.headers):
        return asked, None
    return name.strip(), suffix.strip()

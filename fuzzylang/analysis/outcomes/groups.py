"""Which group each row is in: by a column's values, or by bands of its numbers."""

from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from fuzzylang.analysis.explain.applicants import column_of
from fuzzylang.analysis.outcomes.columns import Rows, read_grouping, split, with_suffix
from fuzzylang.engine.plan import Floats
from fuzzylang.errors import FuzzyError, option
from fuzzylang.model.rulebase import RuleBase, fold
from fuzzylang.tables.columns import survey_numbers
from fuzzylang.tables.numbers import plain_number
from fuzzylang.tables.results import Scored
from fuzzylang.tables.style import Style
from fuzzylang.tables.table import Table

MOST_GROUPS = 500
_MOST_UNBANDED = 20
_BANDS = 5
_MOSTLY = 0.9
NOT_A_NUMBER = "(not a number)"


class GroupColumn(NamedTuple):
    """A column to group by. `edges` start its bands after the first; `each` means no bands."""

    column: str
    edges: tuple[float, ...] = ()
    each: bool = False

    @classmethod
    def of(cls, base: RuleBase, table: Table, asked: str) -> "GroupColumn":
        """Read the option's text: `COL`, `COL:25,62` or `COL:each`."""
        name, suffix = with_suffix(table, asked)
        if suffix is None or suffix.lower() == "each":
            return cls(column_of(base, table, name), each=suffix is not None)
        edges = [edge for word in suffix.split(",") if (edge := _number(word)) is not None]
        if len(edges) <= suffix.count(",") or edges != sorted(set(edges)):
            raise FuzzyError(
                f'"{suffix}" does not say where the bands of "{name}" start\n  hint: give rising '
                f"numbers, as in {option('by', f'{name}:25,62')}, or {option('by', f'{name}:each')}"
            )
        return cls(column_of(base, table, name), tuple(edges))


@dataclass(frozen=True, eq=False)
class Groups:
    """A column's groups. `rows` has each group's rows by its name, with None for blanks.

    `edges` has each band's lower end, which it includes, and upper end, which it does not.
    """

    column: str
    rows: dict[str | None, Rows]
    edges: dict[str, tuple[float, float]]

    def find(self, asked: str) -> str | None:
        """The group with this name or number, or the band that holds this number."""
        number = _number(asked)
        for name in filter(None, self.rows):
            if fold(name).split() == fold(asked).split():
                return name
        for name in filter(None, self.rows) if number is not None else ():
            low, high = self.edges.get(name, (np.nan, np.nan))
            if _number(name) == number or (number is not None and low <= number < high):
                return name
        return None


def read_group_rows(table: Table, scored: Scored, asked: GroupColumn) -> Groups:
    column = asked.column
    if not asked.each:
        numbers = _numbers(table, scored, column)
        finite = numbers[np.isfinite(numbers)]
        mostly_numbers = finite.size > _MOSTLY * np.count_nonzero(~np.isnan(numbers))
        if asked.edges and not mostly_numbers:
            raise FuzzyError(f'the column "{column}" cannot be put in bands: it is not numbers')
        if asked.edges or (mostly_numbers and len(np.unique(finite)) > _MOST_UNBANDED):
            return _banded(column, numbers, asked.edges or _fifths(finite))
    grouping = read_grouping(table, scored.batch, column)
    if len(grouping.values) > MOST_GROUPS:
        raise FuzzyError(
            f'the column "{column}" has {len(grouping.values):,} different values, and there may '
            f"be {MOST_GROUPS} groups\n  hint: add a column that puts them in bands"
        )
    parts = zip(grouping.values, split(grouping.places, len(grouping.values)), strict=True)
    ordered = sorted(parts, key=lambda part: _numbers_first_and_blank_last(part[0]))
    return Groups(column, {value or None: rows for value, rows in ordered}, {})


def _numbers(table: Table, scored: Scored, column: str) -> Floats:
    """The column as numbers. An input's special codes count as blanks, since -9 is no age."""
    numbers = survey_numbers(scored.batch, column, Style(table, [column])).values
    inputs = (i for i in scored.encoder.base.inputs if scored.encoder.columns[i.name] == column)
    codes = [code for input in inputs for code in input.special_codes]
    return np.where(np.isin(numbers, codes), np.nan, numbers)


def _fifths(numbers: Floats) -> tuple[float, ...]:
    """The edges of five equal bands, rounded to three digits if that moves few rows.

    A value that fills several fifths, such as 0, gets its own band.
    """
    edges = np.quantile(numbers, np.arange(1, _BANDS) / _BANDS, method="inverted_cdf")
    lowest = numbers.min()
    edges = np.unique(np.where(edges > lowest, edges, numbers[numbers > lowest].min()))
    rounded = np.unique([float(f"{edge:.3g}") for edge in edges])
    same = np.abs(
        np.searchsorted(rounded, numbers, "right") - np.searchsorted(edges, numbers, "right")
    )
    return tuple((rounded if same.mean() < 0.05 else edges).tolist())


def _banded(column: str, numbers: Floats, edges: tuple[float, ...]) -> Groups:
    spans = {_span(low, high): (low, high) for low, high in pairwise([-np.inf, *edges, np.inf])}
    odd = len(spans) + np.isnan(numbers)
    places = np.where(np.isfinite(numbers), np.searchsorted(edges, numbers, "right"), odd)
    names = [*spans, NOT_A_NUMBER, None]
    parts = zip(names, split(places, len(names)), strict=True)
    return Groups(column, {name: rows for name, rows in parts if len(rows)}, spans)


def _span(low: float, high: float) -> str:
    if low == -np.inf:
        return f"under {high:.15g}"
    return f"{low:.15g} and over" if high == np.inf else f"{low:.15g} to under {high:.15g}"


def _number(word: str) -> float | None:
    word = word.strip()
    number = plain_number(word.removesuffix("%"))
    if number is None or not np.isfinite(number):
        return None
    return number / 100 if word.endswith("%") else number


def _numbers_first_and_blank_last(value: str) -> tuple[bool, float]:
    number = plain_number(value)
    return not value, np.inf if number is None else number

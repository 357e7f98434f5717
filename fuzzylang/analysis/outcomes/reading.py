"""What really happened to each row: good or bad, a class, or a number."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import polars as pl
from numpy.typing import NDArray

from fuzzylang.analysis.outcomes.kinds import OutcomeKind
from fuzzylang.errors import FuzzyError, counted, listing, nearest, option
from fuzzylang.model.rulebase import Cell, Predicts, fold
from fuzzylang.syntax import spelling
from fuzzylang.tables.cells import show_cell
from fuzzylang.tables.columns import survey_numbers
from fuzzylang.tables.numbers import BLANKS, Floats, plain_number
from fuzzylang.tables.style import Style
from fuzzylang.tables.table import Batch, Table

Mask = NDArray[np.bool_]

MOST_CLASSES = 50
_TRUTHS = {"true": 1.0, "false": 0.0}
_CONVENTIONS: tuple[tuple[Cell, Cell], ...] = ((1.0, 0.0), ("bad", "good"))


@dataclass(frozen=True, kw_only=True)
class Target:
    """Which outcomes to use, and for which output, where the user overrides a `predicts` line."""

    column: str | None = None
    bad: tuple[Cell, ...] = ()
    good: tuple[Cell, ...] = ()
    output: str | None = None

    @classmethod
    def of(
        cls,
        target: str | None = None,
        bad: Cell | Iterable[Cell] = (),
        good: Cell | Iterable[Cell] = (),
        output: str | None = None,
    ) -> "Target":
        """The target from a call's keywords: `bad` and `good` are each one value or several."""

        def several(cells: Cell | Iterable[Cell]) -> tuple[Cell, ...]:
            if isinstance(cells, str) or not isinstance(cells, Iterable):
                return (cells,)
            return tuple(cells)

        return cls(column=target, bad=several(bad), good=several(good), output=output)

    @property
    def names_outcomes(self) -> bool:
        """Whether the user named the column or its values, so that outcomes must be found."""
        return bool(self.column or self.bad or self.good)

    def over(self, predicts: Predicts | None) -> Predicts:
        """The file's `predicts` line, overridden by whatever the user stated."""
        if predicts is None:
            if self.column is None:
                raise FuzzyError(
                    "nothing says which column holds the outcome\n  hint: add "
                    f"{option('target', 'COLUMN')} {option('bad', 'VALUE')}, or give an output a "
                    'line such as `predicts "defaulted" = 1`'
                )
            predicts = Predicts(self.column)
        column = self.column or predicts.column
        inherited = Predicts(column) if self.bad and column != predicts.column else predicts
        bad = self.bad or _without(inherited.bad, self.good)
        good = self.good or _without(inherited.good, self.bad)
        if _without(good, bad) != good:
            raise FuzzyError("an outcome cannot be both good and bad; give each value once")
        return Predicts(column, bad, good)


AS_WRITTEN = Target()


@dataclass(frozen=True, kw_only=True, eq=False)
class Outcomes:
    """Each row's outcome `y`: 1 for bad and 0 for good, a place in `classes`, or the number.

    A row that is left out has NaN, and `omitted` marks such rows by cause. `column` is the table's
    header, and `predicts` is a line that would read the same outcomes.
    """

    kind: OutcomeKind
    column: str
    predicts: Predicts
    y: Floats
    classes: tuple[str, ...] = ()
    omitted: Mapping[str, Mask] = field(default_factory=dict)

    @property
    def left_out(self) -> dict[str, int]:
        return self.left_out_of(np.isnan(self.y))

    def left_out_of(self, rows: Mask) -> dict[str, int]:
        counts = {cause: int((marks & rows).sum()) for cause, marks in self.omitted.items()}
        return {cause: count for cause, count in counts.items() if count}

    def summary(self) -> str:
        known = self.y[~np.isnan(self.y)]
        said = f'"{self.column}": {counted(len(known), "outcome")}'
        if self.kind.has_bad_rate:
            said += f", {int(known.sum()):,} bad ({listing(map(spelling.cell, self.predicts.bad))})"
        causes = ", ".join(f"{rows:,} {cause}" for cause, rows in self.left_out.items())
        return f"{said}; left out: {causes}" if causes else said


def read_outcomes(
    table: Table,
    batch: Batch,
    predicts: Predicts,
    kind: OutcomeKind | None = None,
    classes: Sequence[str] = (),
) -> Outcomes:
    """The outcomes in `batch`, which is the whole of `table` or at least of this column.

    Bad or good values make them binary, and `classes` makes them those classes. Otherwise, with no
    `kind`: two values are binary, numbers are numbers, and the rest are classes in sorted order.
    """
    column = _OutcomeColumn(table, batch, predicts)
    if predicts.bad or predicts.good or kind is OutcomeKind.BINARY:
        return column.binary()
    if classes or kind is OutcomeKind.CLASSES:
        return column.classes(classes)
    if kind is None and len(column.spellings) <= 2:
        return column.binary()
    numbers = survey_numbers(batch, column.name, Style(table, [column.name])).values
    if kind is None and np.isinf(numbers).sum() - len(batch.faults) > np.isfinite(numbers).sum():
        return column.classes(())
    return column.numbers(numbers)


def _key(cell: Cell) -> Cell:
    """Spellings of one outcome share a key: `1`, `1.0`, `1,0` and `TRUE`, or `Bad` and `bad `."""
    if not isinstance(cell, str):
        return float(cell)
    text = " ".join(fold(cell).split())
    whole, _, zeros = text.partition(",")
    number = plain_number(whole if zeros in ("0", "00") else text)
    return _TRUTHS.get(text, text) if number is None else number


def _without(cells: Iterable[Cell], others: Iterable[Cell]) -> tuple[Cell, ...]:
    unwanted = set(map(_key, others))
    return tuple(cell for cell in cells if _key(cell) not in unwanted)


class _OutcomeColumn:
    """Reads a column as outcomes. `spellings` has each distinct one as first written, by key."""

    def __init__(self, table: Table, batch: Batch, predicts: Predicts) -> None:
        self.name, self.predicts, self.faults = table.find(predicts.column), predicts, batch.faults
        self.place = f'the column "{self.name}" of {table.name}'
        self.cells = batch.text(self.name).clone().scatter(sorted(batch.faults), None)
        self.keys = {t: _key(t) for t in self.cells.drop_nulls().unique(maintain_order=True)}
        blanks = set(BLANKS) - set(map(_key, (*predicts.bad, *predicts.good)))
        self.spellings: dict[Cell, str] = {}
        for text, key in self.keys.items():
            if key not in blanks:
                self.spellings.setdefault(key, text.strip())
        if not self.spellings:
            raise FuzzyError(f"{self.place} holds no outcomes")

    def binary(self) -> Outcomes:
        self._require_two(self.spellings)
        bad = self._present(self.predicts.bad, "bad") or self._implied_bad()
        good = self._present(self.predicts.good, "good")
        if not good and len(self.spellings) > 2:
            raise FuzzyError(
                f"{self.place} has more than two values: {self._values()}\n  hint: name the good "
                f"ones too, with {option('good', 'VALUE')} or a `good` line; other rows are then "
                "left out"
            )
        good = good or self.spellings.keys() - bad
        codes = dict.fromkeys(good, 0.0) | dict.fromkeys(bad, 1.0)
        if 0.0 not in codes.values():
            raise FuzzyError(f"every outcome in {self.place} is bad; some must be good")
        predicts = Predicts(
            self.predicts.column,
            tuple(map(self._written, self.predicts.bad or bad)),
            tuple(map(self._written, self.predicts.good)),
        )
        found = self._coded(OutcomeKind.BINARY, codes, "neither good nor bad")
        return replace(found, predicts=predicts)

    def classes(self, classes: Sequence[str]) -> Outcomes:
        if not classes and len(self.spellings) > MOST_CLASSES:
            raise FuzzyError(
                f"{self.place} has {len(self.spellings):,} different values, and an outcome may "
                f"have {MOST_CLASSES} classes: {self._values()}"
            )
        by_order = sorted(self.spellings, key=lambda key: (isinstance(key, str), key))
        classes = tuple(classes or map(self.spellings.__getitem__, by_order))
        codes = {_key(name): float(code) for code, name in enumerate(classes)}
        if not codes.keys() & self.spellings.keys():
            raise FuzzyError(
                f"{self.place} has {self._values()}, and not {listing(map(show_cell, classes))}"
                f"\n  hint: if it holds good and bad outcomes, add {option('bad', 'VALUE')}"
            )
        self._require_two(key for key in self.spellings if key in codes)
        found = self._coded(OutcomeKind.CLASSES, codes, "not among the classes")
        return replace(found, classes=classes)

    def numbers(self, values: Floats) -> Outcomes:
        known = np.isfinite(values)
        if not known.any():
            raise FuzzyError(
                f"{self.place} holds no numbers, but {self._values()}"
                f"\n  hint: if it holds good and bad outcomes, add {option('bad', 'VALUE')}"
            )
        if np.ptp(values[known]) == 0:
            raise self._one_value(spelling.number(values[known][0]))
        return self._outcomes(OutcomeKind.NUMBERS, values, "not a number")

    def _present(self, cells: Sequence[Cell], word: str) -> set[Cell]:
        """The keys of the values named as good or bad, after checking them against the column.

        It is an error if none occurs, or if one looks like a misspelling of a value that does.
        """
        keys = set(map(_key, cells))
        named = set(map(_key, (*self.predicts.bad, *self.predicts.good)))
        unnamed = [text for key, text in self.spellings.items() if key not in named]
        for cell in cells:
            similar = nearest(cell, unnamed, cutoff=0.9) if isinstance(cell, str) else None
            if _key(cell) not in self.spellings and (similar or not keys & self.spellings.keys()):
                add = f"add {option(word, 'VALUE')}"
                hint = f"did you mean {show_cell(similar)}?" if similar else add
                raise FuzzyError(
                    f"{self.place} never has the {word} outcome {show_cell(cell)}; "
                    f"it has {self._values()}\n  hint: {hint}"
                )
        return keys

    def _implied_bad(self) -> set[Cell]:
        """The bad value if none was named: the one that is not good, or else 1, true or "bad"."""
        others = self.spellings.keys() - set(map(_key, self.predicts.good))
        if len(others) == 1:
            return others
        for bad, good in _CONVENTIONS:
            if self.spellings.keys() == {bad, good}:
                return {bad}
        raise FuzzyError(
            f"{self.place} has {self._values()}, and nothing says which is bad"
            f"\n  hint: add {option('bad', 'VALUE')}"
        )

    def _written(self, cell: Cell) -> Cell:
        """A value for a `predicts` line: a number if the column has it so, else its text."""
        text = self.spellings.get(_key(cell), cell)
        return text if isinstance(text, str) and plain_number(text) is None else _key(cell)

    def _coded(self, kind: OutcomeKind, codes: Mapping[Cell, float], cause: str) -> Outcomes:
        found = [
            codes.get(key, math.inf if key in self.spellings else math.nan)
            for key in self.keys.values()
        ]
        y = self.cells.replace_strict(list(self.keys), pl.Series(found), default=None).to_numpy()
        return self._outcomes(kind, y, cause)

    def _outcomes(self, kind: OutcomeKind, y: Floats, cause: str) -> Outcomes:
        """`y` is NaN where a cell is blank, and infinite where it is left out for this cause."""
        malformed = np.isin(np.arange(len(y)), list(self.faults))
        omitted = {"no outcome": np.isnan(y) & ~malformed, cause: np.isinf(y) & ~malformed}
        return Outcomes(
            kind=kind,
            column=self.name,
            predicts=self.predicts,
            y=np.where(np.isinf(y), np.nan, y),
            omitted=omitted | {"malformed": malformed},
        )

    def _require_two(self, keys: Iterable[Cell]) -> None:
        first, *others = keys
        if not others:
            raise self._one_value(show_cell(self.spellings[first]))

    def _one_value(self, shown: str) -> FuzzyError:
        return FuzzyError(
            f"{self.place} has only one outcome, {shown}; at least two different ones are needed"
        )

    def _values(self) -> str:
        return listing(map(show_cell, self.spellings.values()), "and", limit=8)

"""What is to be learned: bad or good, a number, ordered grades, or classes with no order."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from fuzzylang.analysis.outcomes.kinds import OutcomeKind
from fuzzylang.analysis.outcomes.reading import Outcomes, Target, read_outcomes
from fuzzylang.errors import FuzzyError, counted, listing, nearest, option
from fuzzylang.learn.arrays import Floats
from fuzzylang.learn.data.column import ColumnProfile
from fuzzylang.learn.data.profile import categories
from fuzzylang.learn.options import Options
from fuzzylang.model.rulebase import Predicts, fold
from fuzzylang.tables.cells import show_cell
from fuzzylang.tables.table import Batch, Table

_MOST_NUMBERED = 10
_FEWEST_OF_A_CLASS = 4
_AGENCY = ("aaa", "aa", "a", "bbb", "bb", "b", "ccc", "cc", "c", "d", "e", "f", "g")
_MOODYS = ("aaa", "aa", "a", "baa", "ba", "b", "caa", "ca", "c")
_SCALES = (
    [grade + notch for grade in _AGENCY for notch in ("++", "+", "", "-")],
    [grade + notch for grade in _MOODYS for notch in ("1", "", "2", "3")],
    [grade + notch for grade in "abcdefg" for notch in "12345"],
    ["very low", "low", "medium", "moderate", "high", "very high"],
    ["excellent", "very good", "good", "fair", "poor", "bad", "very poor"],
)


@dataclass(frozen=True)
class TargetKind:
    """A kind of outcome, named as the `outcome` option names it."""

    name: str
    read_as: OutcomeKind
    estimate: str  # the output that estimates it; classes have one for each class
    worse: int = 0  # 1 if a higher estimate is worse for the applicant, -1 if a lower one is
    estimates_chances: bool = False


BINARY = TargetKind("binary", OutcomeKind.BINARY, "pd", worse=1, estimates_chances=True)
NUMBER = TargetKind("number", OutcomeKind.NUMBERS, "prediction")
GRADES = TargetKind("grades", OutcomeKind.CLASSES, "score", worse=-1)
CLASSES = TargetKind("classes", OutcomeKind.CLASSES, "chance", estimates_chances=True)
_KINDS = {kind.name: kind for kind in (BINARY, NUMBER, GRADES, CLASSES)}


@dataclass(frozen=True, eq=False)
class LearningTarget:
    """The outcomes, and their kind. Grades run from best to worst in `classes`."""

    kind: TargetKind
    outcomes: Outcomes

    @property
    def y(self) -> Floats:
        return self.outcomes.y

    @property
    def classes(self) -> tuple[str, ...]:
        return self.outcomes.classes

    @property
    def bounds(self) -> tuple[float, float] | None:
        """The ends that a number cannot pass, if it is a share, a percentage or an amount."""
        low, high = np.nanmin(self.y), np.nanmax(self.y)
        if self.kind is not NUMBER or low < 0:
            return None
        if high <= 1:
            return 0.0, 1.0
        if low > high / 10:
            return None
        return 0.0, 100.0 if 95 <= high <= 100 else math.inf

    def to_estimate(self) -> list[Floats]:
        """The numbers that a method is to estimate: one for each class, or else just one.

        A grade counts 100 for the worst, and 100 more for each step above it.
        """
        if self.kind is CLASSES:
            return [(self.y == code).astype(np.float64) for code in range(len(self.classes))]
        return [100 * (len(self.classes) - self.y) if self.kind is GRADES else self.y]

    def summary(self) -> str:
        said = self.outcomes.summary()
        if self.kind is GRADES:
            return f"{said}; grades from best to worst: {', '.join(self.classes)}"
        if self.kind is CLASSES:
            return f"{said}; classes in no order (see {option('order')}): {', '.join(self.classes)}"
        return f"{said}; a number (see {option('outcome')})" if self.kind is NUMBER else said


def read_target(table: Table, batch: Batch, options: Options) -> LearningTarget:
    if options.target is None:
        raise FuzzyError(
            f"name the column that holds the outcome, with {option('target', 'COLUMN')}"
        )
    predicts = Target.of(options.target, options.bad, options.good).over(None)
    wanted = _KINDS[options.outcome] if options.outcome else GRADES if options.order else None
    if (predicts.bad or predicts.good) and wanted and wanted is not BINARY:
        raise FuzzyError(
            f"{option('bad')} and {option('good')} are for a binary outcome, "
            f"and this one is {wanted.name}"
        )
    if options.order and wanted is not GRADES:
        raise FuzzyError(f"{option('order')} is for grades, and the outcome is {options.outcome}")
    read_as = wanted.read_as if wanted else None
    if wanted is None and not predicts.bad and not predicts.good:
        column = categories(batch, table.find(predicts.column))
        _refuse_strays(column)
        read_as = CLASSES.read_as if _are_labels(column.values) else None
    outcomes = read_outcomes(table, batch, predicts, read_as)
    if not outcomes.classes:
        return LearningTarget(BINARY if outcomes.predicts.bad else NUMBER, outcomes)
    order = (
        _stated_order(options.order, outcomes)
        if options.order
        else _customary_order(outcomes.classes)
    )
    if wanted is CLASSES or (wanted is None and not order):
        return LearningTarget(CLASSES, outcomes)
    if not order:
        raise FuzzyError(
            f'nothing says how the grades in "{outcomes.column}" are ordered\n'
            f"  hint: list them from best to worst: {option('order', ','.join(outcomes.classes))}"
        )
    return LearningTarget(
        GRADES, read_outcomes(table, batch, Predicts(predicts.column), classes=order)
    )


def _refuse_strays(column: ColumnProfile) -> None:
    """Refuse two outcomes plus a few typing errors, which would pass for classes or a number."""
    known = np.flatnonzero(~np.isnan(column.cells))
    codes = column.cells[known].astype(np.intp)
    usual = np.argsort(-np.bincount(codes), kind="stable")[:2]
    strays = known[~np.isin(codes, usual)]
    if 0 < len(strays) < max(_FEWEST_OF_A_CLASS, len(known) / 1_000):
        both = listing((show_cell(column.values[code]) for code in sorted(usual)), "or")
        odd = show_cell(column.values[int(column.cells[strays[0]])])
        raise FuzzyError(
            f'the outcome "{column.header}" is {both} in all but {counted(len(strays), "row")}: '
            f"row {strays[0] + 1:,} has {odd}\n  hint: to leave such rows out, "
            f"add {option('bad', 'VALUE')} {option('good', 'VALUE')}; "
            f"to keep them, add {option('outcome', 'classes')}"
        )


def _are_labels(values: Sequence[str]) -> bool:
    """Whether they are a few words or small whole numbers, as grades 1 to 5 are."""
    amounts = (re.search(r"\d\d\d|\d[.,]0*[1-9]|^-\d", value) for value in values)
    return 2 < len(values) <= _MOST_NUMBERED and not any(amounts)


def _customary_order(classes: Sequence[str]) -> list[str]:
    """The classes from best to worst, if they are numbers or on a well-known scale."""
    if all(name.replace(".", "", 1).isdigit() for name in classes):
        return list(classes)
    words = {name: fold(name).replace("_", " ").removesuffix(" risk") for name in classes}
    for scale in _SCALES:
        if set(words.values()) <= set(scale):
            return sorted(classes, key=lambda name: scale.index(words[name]))
    return []


def _stated_order(order: Sequence[str], outcomes: Outcomes) -> list[str]:
    """The grades that occur, in the order stated. Each must be listed, once."""
    spelt = {fold(name): name for name in outcomes.classes}
    listed = [
        fold(name)
        for item in order
        for name in ([item] if fold(item) in spelt else item.split(","))
    ]
    if len(set(listed)) < len(listed):
        raise FuzzyError(f"{option('order')} lists a grade twice")
    if absent := [name for key, name in spelt.items() if key not in listed]:
        misspelt = nearest(absent[0], (name for name in listed if name not in spelt))
        hint = f"is `{misspelt}` misspelt?" if misspelt else "list every grade, from best to worst"
        left_out = listing(map(show_cell, absent), "and")
        raise FuzzyError(
            f'{option("order")} lacks {left_out}, which "{outcomes.column}" has\n  hint: {hint}'
        )
    return [spelt[key] for key in listed if key in spelt]

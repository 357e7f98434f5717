"""The network's inputs: each column on a scale of 0 to 1, with the way in which it may act."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from fuzzylang.analysis.search.rounding import roundest
from fuzzylang.learn.arrays import Floats
from fuzzylang.learn.data.feature import Feature
from fuzzylang.learn.fitting.directions import Direction
from fuzzylang.learn.fitting.model import FittedClause
from fuzzylang.learn.fitting.training_set import TrainingSet
from fuzzylang.learn.rounding import significant
from fuzzylang.syntax import spelling

_TAILS = (0.01, 0.05, 0.15)


@dataclass(frozen=True)
class Scaled:
    """A number from `low` to `high`, and flat beyond them; or a category, by its `grades`.

    With a `sign` of 1 the output may only rise with it, and with -1 only fall.
    """

    feature: Feature
    sign: int
    low: float = 0.0
    high: float = 1.0
    grades: tuple[float, ...] = ()

    def design(self, x: Floats) -> Floats:
        if self.grades:
            return np.array(self.grades)[x.astype(np.intp)]
        return (np.clip(x, self.low, self.high) - self.low) / (self.high - self.low)

    def addend(self, weight: float) -> str:
        """The text of this input's line in a unit's weighted sum."""
        name = spelling.name(self.feature.name)
        if self.grades:
            entries = (
                f"{spelling.text(value)}: {spelling.number(significant(weight * grade, 10))}"
                for value, grade in zip(self.feature.values, self.grades, strict=True)
            )
            return f"+ lookup({name}, {', '.join(entries)})"
        low, high, width = self.low, self.high, significant(self.high - self.low, 15)
        clipped = f"clip({name}, {spelling.number(low)}, {spelling.number(high)})"
        shifted = f"({clipped} {_signed(-low)})" if low else clipped
        return f"{_signed(weight)} * {shifted} / {spelling.number(width)}"


def scaled_inputs(
    train: TrainingSet, directions: Mapping[str, Direction], graded: Mapping[str, FittedClause]
) -> Iterator[Scaled]:
    """The network's inputs. A number whose risk turns gives two, one for each side."""
    for feature in train.features:
        if feature.values:
            if (clause := graded.get(feature.name)) and clause.term:
                yield Scaled(feature, 1, grades=clause.term.numbers)
        elif not feature.missing.all() and np.ptp(known := feature.x[~feature.missing]):
            way = directions.get(feature.name)
            if way and way.turn is not None:
                low, high = _ends(known, _TAILS[0])
                stretches = pairwise((low, way.turn, high))
                for sign, ends in zip((way.before, -way.before), stretches, strict=True):
                    yield from [Scaled(feature, sign, *ends)] if ends[0] < ends[1] else []
            else:
                sign = way.sign if way else 0
                scales = (Scaled(feature, sign, *_ends(known, tail)) for tail in _TAILS)
                yield max(scales, key=lambda scaled: _fit_alone(scaled, train))


def _ends(known: Floats, tail: float) -> tuple[float, float]:
    """Round numbers with about this share of the values beyond each."""
    low, high = np.quantile(known, [tail, 1 - tail], method="nearest").tolist()
    if low == high:
        low, high = float(known.min()), float(known.max())
    slack = (high - low) / 20
    return roundest(low - slack, low + slack), roundest(high - slack, high + slack)


def _fit_alone(scaled: Scaled, train: TrainingSet) -> float:
    """The size of its correlation with the outcome, up to a constant."""
    x, weight = scaled.design(scaled.feature.x), train.loss.weight
    x = x - np.average(x, weights=weight)
    return float(abs(weight * x @ train.loss.y) / np.sqrt(weight @ x**2 + 1e-12))


def _signed(number: float) -> str:
    return f"{'-' if number < 0 else '+'} {spelling.number(abs(number))}"

"""Seasons and trends: what gives a rule its phase."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray

from fuzzylang.analysis.search.rounding import roundest
from fuzzylang.learn.arrays import Floats
from fuzzylang.learn.fitting.model import FittedClause, FittedLet, FittedTerm
from fuzzylang.learn.rounding import step_for, to_step
from fuzzylang.syntax import spelling

# Shares of all changes that may lie below the one at which a trend is full.
_FULL_AT = (0.1, 0.3, 0.5, 0.7, 0.85, 0.95, 0.995)


@dataclass(frozen=True, kw_only=True, eq=False)
class Phase:
    """A phase of `variable`, which is `x` in each row. `title` names it for the user, and is the
    same for all forms of one season or trend. `moves` has 1 for each input that raises `variable`,
    -1 for each that lowers it, and 0 for each that can do either.
    """

    title: str
    variable: str
    x: Floats
    known: NDArray[np.bool_]
    let: FittedLet | None = None
    moves: Mapping[str, int] = field(default_factory=dict)

    @cached_property
    def lines(self) -> Floats:
        """The cosines of the lag, as (parts, rows). Any rule's are a weighted sum of these parts.

        A row with a blank is no evidence, so it has 0.
        """
        return self._lines() * self.known

    def _lines(self) -> Floats:
        raise NotImplementedError

    def clause(self, weights: Floats, name: str) -> tuple[FittedClause, Floats]:
        """The clause nearest to this sum of `lines`, and the weights, of length 1, that it has."""
        raise NotImplementedError

    def reshaped(self) -> list[Self]:
        """The same phase with other numbers in its term."""
        return [self]


@dataclass(frozen=True, kw_only=True, eq=False)
class Season(Phase):
    """`days` has each row's date, if the season comes from one."""

    period: float
    days: Floats | None = None

    def _lines(self) -> Floats:
        angles = math.tau * (self.x % self.period) / self.period
        return np.array([np.cos(angles), np.sin(angles)])

    def clause(self, weights: Floats, name: str) -> tuple[FittedClause, Floats]:
        peak = math.atan2(weights[1], weights[0]) / math.tau % 1 * self.period
        peak = to_step(peak, step_for(self.period / 2, 2)) or self.period
        at, period = spelling.number(peak), spelling.number(self.period)
        phase = f"season({self.variable}, peak: {at}, period: {period})"
        term = FittedTerm("formula", (1.0,), phase, "_".join(filter(None, (name, "peak"))))
        angle = math.tau * peak / self.period
        return FittedClause(self.variable, term), np.array([math.cos(angle), math.sin(angle)])

    @property
    def drifts(self) -> list[Floats]:
        """Slow changes over the dates, which must not pass for a season."""
        if self.days is None:
            return []
        years = (self.days - self.days[self.known].mean()) / 365 * self.known
        line = years / (years.std() or 1.0)
        return [line, line**2 - 1] if np.ptp(years) > 1.5 else [line]


@dataclass(frozen=True, kw_only=True, eq=False)
class Trend(Phase):
    """A change over time. With a `side` of 1 only a rise counts, and with -1 only a fall."""

    side: int = 0
    level: float = 0.85

    @cached_property
    def full(self) -> float:
        """The change at which it counts in full. The share `level` of all changes are smaller."""
        sizes = abs(self.x[self.known & (self.x != 0)])
        size = float(np.quantile(sizes, self.level, method="nearest")) if len(sizes) else 1.0
        return float(roundest(0.9 * size, 1.1 * size))

    def _lines(self) -> Floats:
        share = np.clip(self.x / self.full, -1, 1)
        amplitude = np.maximum(self.side * share, 0) if self.side else 1.0
        return np.asarray(amplitude * np.sin(math.pi / 2 * share))[None]

    def clause(self, weights: Floats, name: str) -> tuple[FittedClause, Floats]:
        sign = 1 if weights[0] >= 0 else -1
        phase = f"trend({self.variable}, full: {spelling.number(sign * self.full)})"
        shape, numbers = {
            0: ("formula", (1.0,)),
            1: ("rising", (0.0, self.full)),
            -1: ("falling", (-self.full, 0.0)),
        }[self.side]
        word = "up" if (self.side or sign) > 0 else "down"
        term = FittedTerm(shape, numbers, phase, "_".join(filter(None, (name, word))))
        return FittedClause(self.variable, term), np.array([float(sign)])

    def reshaped(self) -> list[Self]:
        return [replace(self, side=side, level=at) for side in (0, 1, -1) for at in _FULL_AT]

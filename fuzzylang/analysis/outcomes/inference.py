"""Intervals at 95%, and tests. No argument holds NaN.

Weighted rows count as their effective number, so the unit of the weights changes nothing.
"""

import math
from typing import Literal, NamedTuple

import numpy as np
from scipy import special

from fuzzylang.analysis.outcomes import metrics
from fuzzylang.engine.plan import Floats

Interval = tuple[float, float]
Calibration = Literal["in line", "risk understated", "risk overstated", "too few rows"]

Z_95 = 1.959963984540054
SIGNIFICANT = 0.05
# Fewer rows than this get no verdict on a rate.
ENOUGH_FOR_A_RATE = 30
_FEWEST_OF_EACH = 5


def effective_rows(weights: Floats) -> float:
    """Kish's number of equal rows that would give a mean as precise as these weights do."""
    if not weights.any():
        return 0.0
    scaled = weights / weights.max()
    return float(scaled.sum() ** 2 / (scaled**2).sum())


def rate_interval(flags: Floats, weights: Floats) -> Interval | None:
    """Jeffreys' interval for the share of rows that are flagged."""
    if not (rows := effective_rows(weights)):
        return None
    return jeffreys_interval(metrics.mean(flags, weights), rows)


def jeffreys_interval(rate: float, rows: float) -> Interval:
    """Jeffreys' interval for a rate that was seen in so many effective rows."""
    low, high = special.betaincinv(rate * rows + 0.5, (1 - rate) * rows + 0.5, [0.025, 0.975])
    return float(low) if rate > 0 else 0.0, float(high) if rate < 1 else 1.0


def jeffreys_p(predicted: float, observed: float, rows: float) -> float:
    """BetaCDF(PD; D + ½, N - D + ½). It is small where more rows went bad than was predicted."""
    return float(special.betainc(observed * rows + 0.5, (1 - observed) * rows + 0.5, predicted))


def calibration(p: float, rows: float, tests: int = 1) -> Calibration:
    """The verdict of a Jeffreys p-value, with Bonferroni's correction for so many `tests`."""
    if rows < ENOUGH_FOR_A_RATE:
        return "too few rows"
    if p < SIGNIFICANT / tests:
        return "risk understated"
    return "risk overstated" if p > 1 - SIGNIFICANT / tests else "in line"


def ratio_interval(
    rate: float, rows: float, reference: float, reference_rows: float
) -> Interval | None:
    """Katz's interval for one rate over another. A rate of 0 or 1 moves in by half a row."""
    if min(rows, reference_rows) < _FEWEST_OF_EACH or not reference:
        return None

    def inside(share: float, n: float) -> float:
        return share if 0 < share < 1 else (share * n + 0.5) / (n + 1)

    a, b, ratio = inside(rate, rows), inside(reference, reference_rows), rate / reference
    spread = math.exp(Z_95 * math.sqrt((1 - a) / (a * rows) + (1 - b) / (b * reference_rows)))
    return min(a / b / spread, ratio), max(a / b * spread, ratio)


class Estimate(NamedTuple):
    value: float
    error: float

    def interval(self, lowest: float = -math.inf, highest: float = math.inf) -> Interval:
        margin = Z_95 * self.error
        return max(self.value - margin, lowest), min(self.value + margin, highest)

    def minus(self, other: "Estimate") -> "Estimate":
        """The difference of two independent estimates."""
        return Estimate(self.value - other.value, math.hypot(self.error, other.error))

    def p(self) -> float:
        """The two-sided p-value for a true value of 0."""
        return float(2 * special.ndtr(-abs(self.value) / self.error))


def auc_estimate(y: Floats, risk: Floats, weights: Floats) -> Estimate | None:
    """The AUC with DeLong's standard error. None with under five bad or five good rows, or where
    the error would be 0, which says only that there are too few rows to show it."""
    levels, level = np.unique(risk, return_inverse=True)
    sides = weights * y, weights * (1 - y)
    sizes = [effective_rows(side) for side in sides]
    if min(sizes) < _FEWEST_OF_EACH:
        return None
    shares = [side / side.sum() for side in sides]
    bad, good = (np.bincount(level, share, len(levels)) for share in shares)
    # For a bad row, the share of good rows that it outranks; for a good row, the reverse.
    placements = np.cumsum(good) - good / 2, 1 - np.cumsum(bad) + bad / 2
    auc = float((bad * placements[0]).sum())
    variance = sum(
        (np.bincount(level, share**2, len(levels)) * (placed - auc) ** 2).sum() * n / (n - 1)
        for share, placed, n in zip(shares, placements, sizes, strict=True)
    )
    return Estimate(auc, math.sqrt(variance)) if variance > 1e-20 else None


def psi_by_chance(bins: int, rows: float, other_rows: float) -> float:
    """The PSI that two samples of one population exceed one time in a hundred."""
    return float(special.chdtri(max(bins - 1, 1), 0.01)) * (1 / rows + 1 / other_rows)

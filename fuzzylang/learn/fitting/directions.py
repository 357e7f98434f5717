"""The way in which each ordered column may move an estimate.

A column acts as it does alone: one way, or with one turn if that clearly pays on held-out rows.
What the expert states comes before the data, and past delinquency is never rewarded.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
from scipy.optimize import isotonic_regression

from fuzzylang.learn.arrays import Floats, Rows
from fuzzylang.learn.data.feature import Feature
from fuzzylang.learn.data.quantiles import knots
from fuzzylang.learn.data.runs import runs
from fuzzylang.learn.data.splits import folds
from fuzzylang.learn.fitting import meanings
from fuzzylang.learn.fitting.ridge import Loss, effective
from fuzzylang.learn.fitting.training_set import TrainingSet

FOLDS = 5
CLEAR_Z = 2.0  # standard errors
# A turn must gain this much log-likelihood on held-out rows, and this much for each row.
_CLEAR_GAIN = 4.0
_CLEAR_GAIN_A_ROW = 1e-4


@dataclass(frozen=True)
class Direction:
    """Which way a column moves the estimate: `sign` is 1 for up and -1 for down.

    If it is not `clear`, a model may take either sign. With a `turn`, the estimate moves as
    `before` says up to that value, and the other way beyond it. A `required` direction holds
    whatever the data says. A column that `follows_run` keeps the sign of the other months' columns,
    even if its own is not clear.
    """

    sign: int
    clear: bool = True
    turn: float | None = None
    before: int = 0
    trends: bool = False  # in spite of its turn, it clearly has its sign overall
    required: bool = False
    follows_run: bool = False

    def between(self, low: float, high: float) -> int | None:
        """The sign from one value to another: 0 if either will do, None if they span the turn."""
        if self.turn is None:
            return self.sign if self.clear or self.follows_run else 0
        return self.before if high <= self.turn else -self.before if low >= self.turn else None

    def one_way(self, sign: int) -> "Direction":
        return replace(self, sign=sign, clear=True, turn=None)

    def shaped(self, places: Floats, effects: Floats, weights: Floats) -> Floats:
        """The nearest effects that move this way over `places`, which are in rising order."""
        if self.turn is None:
            return _monotone(effects, weights, self.sign)
        return _turning(effects, weights, self.before, int(np.searchsorted(places, self.turn)))


def directions(train: TrainingSet) -> dict[str, Direction]:
    """The direction of each number and ordered category, unless the expert set it to `any`.

    A segment follows the whole table, unless its own rows clearly say otherwise.
    """
    evidence = _Evidence(train.loss, train.groups)
    overall = directions(train.whole) if train.whole else {}
    found = {name: direction.one_way(direction.sign) for name, direction in overall.items()}
    for feature in train.features:
        if sign := _required_sign(feature, train):
            found[feature.name] = Direction(sign, required=True)
        elif not feature.turns and (own := evidence.direction(feature)):
            found[feature.name] = own if own.clear else found.get(feature.name, own)
    for run in runs(train.features):
        found |= _followers({f.name: found[f.name] for f in run.features if f.name in found})
    return found


def _followers(run: Mapping[str, Direction]) -> dict[str, Direction]:
    """Directions for the unclear columns of a monthly series: that of the rest, if those agree."""
    leaders = {name: way.sign for name, way in run.items() if way.clear and way.turn is None}
    if len(set(leaders.values())) > 1:
        return {}
    sign = 1 if (sum(leaders.values()) or sum(way.sign for way in run.values())) >= 0 else -1
    return {name: replace(run[name], sign=sign, follows_run=True) for name in run.keys() - leaders}


def direction_alone(feature: Feature, loss: Loss, groups: Rows) -> Direction | None:
    """What the data says of one column. None if its values have no order, or are all the same."""
    return _Evidence(loss, groups).direction(feature)


def _required_sign(feature: Feature, train: TrainingSet) -> int:
    """The sign in `monotone`, or else the one that keeps past delinquency from being rewarded."""
    if feature.name in train.monotone or feature.turns or feature.accepts_all:
        return train.monotone.get(feature.name, 0)
    return train.worse * meanings.delinquency(feature)


def clear_gain(rows: float) -> float:
    """The held-out log-likelihood that a turn must gain on this many rows."""
    return max(_CLEAR_GAIN, _CLEAR_GAIN_A_ROW * rows)


class _Evidence:
    """Outcomes, scaled so that half a sum of squares is a log-likelihood, and their folds."""

    def __init__(self, loss: Loss, groups: Rows) -> None:
        self.weight = effective(loss, groups)
        errors = loss.y - np.average(loss.y, weights=self.weight)
        self.y = errors / (float(np.average(errors**2, weights=self.weight)) ** 0.5 or 1.0)
        self.fold = folds(loss.y, groups, FOLDS, 0)

    def direction(self, feature: Feature) -> Direction | None:
        x = meanings.positions(feature)[feature.x.astype(np.intp)] if feature.values else feature.x
        known = ~feature.missing & ~np.isnan(x)
        x = x[known]
        if not len(x) or x.min() == x.max():
            return None
        places = np.unique(x) if feature.values else knots(x)
        cells = np.searchsorted((places[:-1] + places[1:]) / 2, x) * FOLDS + self.fold[known]
        parts = (self.weight * self.y)[known], self.weight[known]
        counted = [np.bincount(cells, part, len(places) * FOLDS) for part in parts]
        sums, weights = np.array(counted, dtype=np.float64).reshape(2, -1, FOLDS)
        z_score = _trend(sums.sum(1), weights.sum(1))
        direction = Direction(1 if z_score >= 0 else -1, clear=abs(z_score) > CLEAR_Z)
        if turn := _paying_turn(sums, weights + 1e-9):
            place, before = float(places[turn[0]]), turn[1]
            return Direction(direction.sign, turn=place, before=before, trends=direction.clear)
        return direction


def _trend(sums: Floats, weights: Floats) -> float:
    """By how many standard errors the outcome rises with a column's rank."""
    ranks = weights.cumsum() - weights / 2 - weights.sum() / 2
    return float(ranks @ sums / (ranks**2 @ weights + 1e-12) ** 0.5)


def _paying_turn(sums: Floats, weights: Floats) -> tuple[int, int] | None:
    """The bin at which to turn and the sign before it, if a turn wins in cross-validation.

    Both arrays have the shape (bins, folds).
    """
    total, size = sums.sum(1), weights.sum(1)
    if len(total) < 3:
        return None
    least, plain = clear_gain(size.sum()), _gain(_best_monotone(total, size), total, size)
    fits = {
        (place, sign): _gain(_turning(total / size, size, sign, place), total, size)
        for place in range(1, len(total) - 1)
        for sign in (-1, 1)
    }
    place, sign = max(fits, key=fits.__getitem__)
    if fits[place, sign] - plain < least:
        return None
    gain = 0.0
    for held, count in zip(sums.T, weights.T, strict=True):
        rest, weight = total - held, size - count
        options = (_turning(rest / weight, weight, sign, at) for at in range(1, len(total) - 1))
        turning = max(options, key=lambda effects: _gain(effects, rest, weight))
        gain += _gain(turning, held, count) - _gain(_best_monotone(rest, weight), held, count)
    return (place, sign) if gain >= least else None


def _gain(effects: Floats, sums: Floats, weights: Floats) -> float:
    return float(effects @ (sums - weights * effects / 2))


def _best_monotone(sums: Floats, weights: Floats) -> Floats:
    both = (_monotone(sums / weights, weights, sign) for sign in (-1, 1))
    return max(both, key=lambda effects: _gain(effects, sums, weights))


def _monotone(effects: Floats, weights: Floats, sign: int) -> Floats:
    return np.asarray(isotonic_regression(effects, weights=weights, increasing=sign > 0).x)


def _turning(effects: Floats, weights: Floats, before: int, place: int) -> Floats:
    """Effects that move one way up to a place, which is their peak or trough, and then back."""
    left = _monotone(effects[: place + 1], weights[: place + 1], before)
    right = _monotone(effects[place:], weights[place:], -before)
    return np.concatenate(
        [left[:-1], [before * max(before * left[-1], before * right[0])], right[1:]]
    )

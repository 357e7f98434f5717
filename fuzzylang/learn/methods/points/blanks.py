"""What a blank is scored as, so that nobody gains by leaving one.

Whatever else is true of an applicant, a blank earns no more than the known values do on average,
and no more than the median does. That is worked out through every rule and let that reads the
column, for a sample of the training rows.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from fuzzylang.learn.arrays import Floats
from fuzzylang.learn.data.feature import Feature
from fuzzylang.learn.fitting.model import Condition, FittedClause, FittedTerm, grades
from fuzzylang.learn.fitting.training_set import TrainingSet
from fuzzylang.learn.methods.lets import Derived
from fuzzylang.learn.rounding import significant

_ROWS = 1_000
_LEVELS = (np.arange(100) + 0.5) / 100
# In log-odds: a tenth of a point is no gain, and half a point is lost in rounding a rule.
_NEGLIGIBLE = 0.0035
_ROUNDING = 0.0175


@dataclass(frozen=True)
class Filling:
    """The value that a blank is scored as.

    `shortfall` is the further log-odds that a rule on blanks must count against the applicant.
    """

    fill: float
    shortfall: float = 0.0


def blank_clause(feature: Feature) -> FittedClause:
    coded = any(not isinstance(code, str) for code in feature.codes)
    return FittedClause(feature.name, FittedTerm("blank", ()) if coded else None)


def filled(feature: Feature, fill: float) -> Feature:
    return replace(feature, x=np.where(feature.blank, fill, feature.x), blank_fill=fill)


def fillings(
    train: TrainingSet, lets: Sequence[Derived], conditions: Sequence[Condition], points: Floats
) -> dict[str, Filling]:
    """The filling for each column in the rules whose blanks must not beat the known values."""
    sample = train.take(np.random.default_rng(train.seed).permutation(len(train.groups))[:_ROWS])
    found = {}
    for feature in train.features:
        through = {feature.name, *(let.name for let in lets if feature.name in let.signs)}
        rules = [
            (condition, train.worse * value)
            for condition, value in zip(conditions, points, strict=True)
            if value and any(clause.variable in through for clause in condition)
        ]
        scored = feature.scores_blanks and feature.blank.any() and not feature.missing.all()
        if rules and scored and feature.capped and train.worse and train.loss.offset is None:
            found[feature.name] = _filling(feature, sample, lets, rules)
    return found


def _filling(
    feature: Feature,
    sample: TrainingSet,
    lets: Sequence[Derived],
    rules: Sequence[tuple[Condition, float]],
) -> Filling:
    """The best fill that keeps to the cap, or else the one that needs the least penalty."""
    values, shares, middle = _known_values(feature)
    known = _harm(feature, values, sample, lets, rules, blank=False)
    least = np.maximum(shares @ known, -np.inf if feature.values else known[values == middle][0])
    fills = _possible_fills(feature, values, middle) if sample.sole_model else _own_fill(feature)
    own = (blank_clause(feature),)
    given = sum(value for condition, value in rules if condition == own)
    harm = _harm(feature, fills, sample, lets, [r for r in rules if r[0] != own], blank=True)
    needed = (least - harm).max(axis=1)
    fair = np.abs(harm - least).mean(axis=1).round(3)  # how far a fill alone is from the average
    enough = needed <= max(given - _ROUNDING, _NEGLIGIBLE)
    best = int(np.where(enough, fair, np.inf).argmin() if enough.any() else needed.argmin())
    return Filling(float(fills[best]), 0.0 if enough[best] else needed[best] + _ROUNDING - given)


def _known_values(feature: Feature) -> tuple[Floats, Floats, float]:
    """Up to a hundred values that represent the known ones, their shares, and the median."""
    known = feature.x[~feature.missing]
    middle = float(np.quantile(known, 0.5, method="nearest"))
    if len(np.unique(known)) > len(_LEVELS):
        known = np.append(np.quantile(known, _LEVELS, method="nearest"), middle)
    values, counts = np.unique(known, return_counts=True)
    return values, counts / counts.sum(), middle


def _possible_fills(feature: Feature, values: Floats, middle: float) -> Floats:
    """The fills to try: round numbers, nearest the median first. A count may get a fraction."""
    if feature.values:
        return np.append(feature.fill, values)
    steps = np.interp(np.linspace(0, len(values) - 1, 120), np.arange(len(values)), values)
    digits = 2 + int(np.log10(max(abs(middle) / (np.ptp(values) or 1.0), 1.0)) + 0.7)
    fills = np.unique([*(significant(x, digits) for x in steps), *values[[0, -1]], middle])
    fills = fills[(fills >= values[0]) & (fills <= values[-1])]
    return np.array(sorted(fills, key=lambda fill: abs(fill - middle)))


def _own_fill(feature: Feature) -> Floats:
    return np.array([feature.fill if feature.blank_fill is None else feature.blank_fill])


def _harm(
    feature: Feature,
    values: Floats,
    sample: TrainingSet,
    lets: Sequence[Derived],
    rules: Sequence[tuple[Condition, float]],
    *,
    blank: bool,
) -> Floats:
    """How much the rules would count against each row if it had each value, as (values, rows)."""
    others = {other.name: other for other in sample.features}
    cells = {name: other.x for name, other in others.items()} | {feature.name: values[:, None]}
    total = np.zeros((len(values), len(sample.groups)))
    used = {clause.variable for condition, _ in rules for clause in condition}
    cells |= {let.name: let.compute(cells) for let in lets if let.name in used}
    for condition, value in rules:
        strength = np.array(value)
        for clause in condition:
            other = others.get(clause.variable) if clause.variable != feature.name else None
            missing, code = (other.missing, other.code) if other else (np.array(blank), None)
            strength = strength * grades(clause, cells[clause.variable], missing, code)
        total += strength
    return total

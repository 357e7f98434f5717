"""Rules for blanks and special codes, which a unit's weighted sum cannot tell from their fill."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from fuzzylang.learn.arrays import Floats
from fuzzylang.learn.fitting.model import FittedClause, FittedRule, grades
from fuzzylang.learn.fitting.ridge import newton
from fuzzylang.learn.fitting.training_set import TrainingSet
from fuzzylang.learn.methods.ga_bp.inputs import Scaled
from fuzzylang.learn.methods.signs import Signs

_RIDGE = 2.0
_FEWEST = 10
_LEAST_GAIN = 3.0  # in log-likelihood


def absence_rules(
    train: TrainingSet, inputs: Sequence[Scaled], signs: Signs, most: int
) -> list[FittedRule]:
    """Up to `most` rules on blanks and codes: those that add most to a linear model."""
    offered = {}
    for binned in signs.binned.values():
        tests = [clause for clause in binned.clauses if clause.tests_absence]
        for clause in [test for test in tests if test.term] or tests:
            strength = _strength(train, clause)
            if strength.sum() >= _FEWEST and not np.isnan(signs.of((clause,))):
                offered[clause] = strength
    lines = [np.ones(len(train.groups)), *(scaled.design(scaled.feature.x) for scaled in inputs)]
    ways, points = [0.0] * len(lines), np.zeros(len(lines))
    chosen: list[FittedClause] = []
    while offered:
        ridge = np.append(0, np.full(len(lines) - 1, _RIDGE))
        points, _ = newton(np.array(lines), train.loss, ridge, points, signs=np.array(ways))
        residual, curvature = train.loss.slopes(points @ np.array(lines))
        gains = {}
        for clause, strength in offered.items():
            pull = float(strength @ residual)
            allowed = pull * signs.of((clause,)) >= 0
            gains[clause] = allowed * pull**2 / (float(strength @ curvature) + _RIDGE) / 2
        best = max(gains, key=gains.__getitem__)
        if gains[best] < _LEAST_GAIN or len(chosen) == most:
            break
        chosen.append(best)
        lines.append(offered[best])
        ways.append(signs.of((best,)))
        points = np.append(points, 0.0)
    own = points[1 + len(inputs) :].tolist()
    return [FittedRule((c,), p, adverse=p > 0) for c, p in zip(chosen, own, strict=True) if p]


def with_offset(train: TrainingSet, rules: Sequence[FittedRule]) -> TrainingSet:
    """The rows, with these rules' points already counted."""
    if not rules:
        return train
    points = np.sum([float(r.conclusion) * _strength(train, *r.condition) for r in rules], axis=0)
    return replace(train, loss=replace(train.loss, offset=points))


def _strength(train: TrainingSet, clause: FittedClause) -> Floats:
    feature = next(feature for feature in train.features if feature.name == clause.variable)
    return grades(clause, feature.x, feature.missing, feature.code)

"""Candidate rules, and a quick measure of how well a set of them would fit."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import nnls

from fuzzylang.learn.arrays import Floats
from fuzzylang.learn.fitting.model import Condition, FittedClause
from fuzzylang.learn.fitting.ridge import Loss
from fuzzylang.learn.methods.bins import is_graded
from fuzzylang.learn.methods.ga_fnn.variables import Variables

Column = NDArray[np.float32]

FEWEST = 10  # rows in which a rule must hold, and in which it must fail
# In log-likelihood: for a rule, each further clause, each grade of a category, and a steep ramp.
_RULE_PENALTY, _CLAUSE_PENALTY, _GRADE_PENALTY, _STEEPNESS_PENALTY = 0.5, 4.0, 0.15, 1.0


class Premise(NamedTuple):
    """A condition that raises the estimate (a `sign` of 1) or lowers it. Its terms are ramps.

    If most rows meet it, the rule is `inverted`: it fires for the others, and pulls the other way.
    `weight` is relative to that of the rule that always holds.
    """

    condition: Condition
    sign: int
    inverted: bool = False
    weight: float = 0.0

    @property
    def clauses(self) -> Condition:
        """The clauses as they are written. Those of an inverted rule are joined by OR."""
        return tuple(map(opposite, self.condition)) if self.inverted else self.condition

    @property
    def raises(self) -> bool:
        """Whether the rule's firing raises the estimate."""
        return (self.sign > 0) != self.inverted

    @property
    def penalty(self) -> float:
        """What the rule must save to be worth having."""
        grades = sum(len(c.term.numbers) for c in self.condition if c.term and is_graded(c))
        return _RULE_PENALTY + _CLAUSE_PENALTY * (len(self.condition) - 1) + _GRADE_PENALTY * grades


class Candidate(NamedTuple):
    """A rule, and its column in the least-squares problem that stands in for the loss."""

    premise: Premise
    penalty: float
    column: Column


def opposite(clause: FittedClause) -> FittedClause:
    """The clause whose grade is 1 less this one's."""
    if clause.term and clause.direction:
        shape = "falling" if clause.direction > 0 else "rising"
        return replace(clause, term=replace(clause.term, shape=shape))
    return replace(clause, negated=not clause.negated)


def distinct(rules: Iterable[Candidate | None]) -> list[Candidate]:
    return list({frozenset(rule.premise.condition): rule for rule in rules if rule}.values())


class Fitness:
    """Judges rules as if their effects added up, by a quadratic model of the loss around the
    additive fit. That takes one small least-squares problem for each set of rules."""

    def __init__(self, loss: Loss, variables: Variables, ridge: float) -> None:
        self._binned, self._ridge, score = variables.signs.binned, ridge, variables.additive.score
        residual, curvature = loss.slopes(score)
        self.curvature, self._rows = curvature, float(loss.weight.sum())
        root = np.sqrt(curvature + 1e-12)
        level, errors = (curvature @ score + residual.sum()) / curvature.sum(), residual / root
        target = root * (score - level) + errors
        self._flat = loss(score) + float(target @ target - errors @ errors) / 2
        # A sample's rows stand for several each, so chance gains that many times as much.
        self._noise = max(float(curvature @ loss.weight / curvature.sum()) / 2, 1.0)
        self._root, self._target = root.astype(np.float32), target.astype(np.float32)
        self._shares = (curvature / curvature.sum()).astype(np.float32)
        self._grades = lru_cache(maxsize=256)(self._clause_grades)

    def strength(self, condition: Condition) -> Column:
        first, *others = map(self._grades, condition) if condition else [np.ones_like(self._root)]
        for grades in others:
            first = first * grades
        return first

    def candidate(self, condition: Condition, sign: int) -> Candidate | None:
        """The rule for a condition, or None if it holds for too few rows or fails for too few."""
        strength = self.strength(condition)
        fewest = min(FEWEST, len(strength) / 10)
        if not fewest <= strength.sum() <= len(strength) - fewest:
            return None
        mean = strength @ self._shares
        premise = Premise(condition, sign, inverted=bool(mean > 0.5))
        penalty = premise.penalty + _STEEPNESS_PENALTY * sum(map(self._steepness, condition))
        return Candidate(premise, self._noise * penalty, (strength - mean) * (sign * self._root))

    def loss(self, rules: Sequence[Candidate]) -> float:
        """Roughly the mean loss with the best weights, plus each rule's penalty."""
        gain = self._solved(rules)[2] if rules else 0.0
        return (self._flat - gain + sum(rule.penalty for rule in rules)) / self._rows

    def residuals(self, rules: Sequence[Candidate]) -> Floats:
        """For each row, minus the loss's gradient, once these rules have done what they can."""
        left = self._target
        if rules:
            columns, effects, _ = self._solved(rules)
            left = left - effects.astype(np.float32) @ columns
        return np.asarray(left * self._root, dtype=np.float64)

    def _solved(self, rules: Sequence[Candidate]) -> tuple[Column, Floats, float]:
        """The rules' columns, their best effects, none negative, and what those save."""
        columns = np.array([rule.column for rule in rules])
        matrix = (columns @ columns.T).astype(np.float64)
        matrix.flat[:: len(rules) + 1] = matrix.diagonal() * 1.0001 + self._ridge
        pulls = (columns @ self._target).astype(np.float64)
        root = np.linalg.cholesky(matrix)
        effects = nnls(root.T, np.linalg.solve(root, pulls))[0]
        return columns, effects, float(pulls @ effects) / 2

    def _clause_grades(self, clause: FittedClause) -> Column:
        binned = self._binned[clause.variable]
        return binned.grades(clause).astype(np.float32)[binned.index]

    def _steepness(self, clause: FittedClause) -> float:
        """0 for a ramp that spans all the data, and more the less of it a ramp spans."""
        if not clause.term or not clause.direction:
            return 0.0
        knots = self._binned[clause.variable].knots
        low, high = knots.searchsorted(clause.term.numbers)
        return float(np.log((len(knots) - 1) / (high - low)))

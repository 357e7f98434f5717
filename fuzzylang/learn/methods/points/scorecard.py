"""The search's view of a scorecard: rule strengths on binned data, and the penalties on rules.

A scorecard is judged by its loss, plus a ridge on its points, plus a penalty for each rule and each
distinct term. The ridge is heavier on steep ramps and on uneven grades. All three are in units of
log-likelihood, so a small table gets few, broad, shrunken rules and a large one finer detail.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from math import comb
from typing import NamedTuple

import numpy as np
from scipy.sparse import csc_array

from fuzzylang.learn.arrays import Floats, Rows
from fuzzylang.learn.fitting.directions import Direction
from fuzzylang.learn.fitting.model import Condition, FittedClause
from fuzzylang.learn.fitting.ridge import gram, newton
from fuzzylang.learn.fitting.training_set import TrainingSet
from fuzzylang.learn.methods.bins import Binned, is_graded
from fuzzylang.learn.methods.signs import Signs

_RAMP_RIDGE = 6.0
_CATEGORY_RIDGE = 12.0
_TERM_PENALTY = 0.1
_STEEPNESS_PENALTY = 1.5
_GRADE_PENALTY = 0.3
_CLAUSE_PENALTY = 3.0
# More rows bring more true detail within reach, so a product or a steep ramp that seems to pay is
# less often luck. Beyond this many rows those two penalties fall, to half at twice as many.
_MANY_ROWS = 20_000
_TURN_PENALTY = 2.0
_FEWEST_USEFUL = 6
_DEGREES = 4.0  # of freedom, in the Student's t prior on points
_ABSENCE_PENALTY = 1.5
# However many rows there are, nothing is worth reading that saves less than this share of the loss.
_LEAST_SHARE = 1.5e-5


class ClauseCosts(NamedTuple):
    """For each clause on a feature: its ridge, its term's penalty, and the sign its points need."""

    ridge: Floats
    penalty: Floats
    sign: Floats


class RuleSpace:
    """The rules that could be written for a training set, and what each would cost."""

    def __init__(
        self,
        train: TrainingSet,
        shrinkage: float,
        binned: Mapping[str, Binned],
        directions: Mapping[str, Direction],
    ) -> None:
        self.train, self.loss, self.rows = train, train.loss, len(train.loss.y)
        self.binned, self.signs = binned, Signs(train, binned, directions)
        self.shrinkage = shrinkage
        self.category_ridge = shrinkage * _CATEGORY_RIDGE
        level = np.full(self.rows, self.loss.level if self.loss.offset is None else 0.0)
        self._least_penalty = _LEAST_SHARE * self.loss(level)
        self._curvature = float(self.loss.slopes(level)[1].mean())
        self._noise_penalty = self._odds_of_noise()
        self._caution = float(np.clip(_MANY_ROWS / self.loss.weight.sum(), 0.5, 1))
        self._costs: dict[str, tuple[ClauseCosts, dict[FittedClause, int]]] = {}

    def fix(self, name: str, sign: int) -> None:
        """Allow the column to act in this direction only, from now on."""
        self.signs.fix(name, sign)
        self._costs.pop(name, None)

    def _odds_of_noise(self) -> float:
        """The log-odds that a feature is noise, or 0 unless most are.

        It is charged for each term, since among hundreds of features some fit by luck. One noise
        feature in twenty has a z-score beyond 2, and about half of the useful ones do.
        """
        significant = np.mean(
            [abs(self.signs.z_score(b.most_varied)) > 2 for b in self.binned.values()]
        )
        useful = max(2 * (float(significant) - 0.05), _FEWEST_USEFUL / len(self.binned))
        return float(np.log(max(1 / useful - 1, 1)))

    def _costs_of(self, binned: Binned) -> tuple[ClauseCosts, dict[FittedClause, int]]:
        design = [
            (self.ridge((c,)), self.term_penalty(c), self.signs.of((c,))) for c in binned.clauses
        ]
        return ClauseCosts(*np.array(design).T), {
            c: place for place, c in enumerate(binned.clauses)
        }

    def costs(self, name: str, used: Iterable[FittedClause]) -> ClauseCosts:
        """The costs of a feature's clauses. Terms that are already in use have no penalty."""
        if name not in self._costs:
            self._costs[name] = self._costs_of(self.binned[name])
        costs, places = self._costs[name]
        penalty = costs.penalty.copy()
        penalty[[places[c] for c in used if c.variable == name and c in places]] = 0
        return costs._replace(penalty=penalty)

    @cached_property
    def _membership(self) -> tuple[csc_array, list[int]]:
        starts = np.cumsum([0, *(binned.size for binned in self.binned.values())])
        index = np.column_stack([binned.index for binned in self.binned.values()]) + starts[:-1]
        columns = np.arange(self.rows + 1) * len(self.binned)
        ones = np.ones(index.size, np.float32)
        matrix = csc_array((ones, index.ravel(), columns), (starts[-1], self.rows))
        return matrix, starts[1:-1].tolist()

    def histograms(self, design: Floats) -> dict[str, Floats]:
        """For each feature, the sums of every vector within its bins, as (bins, vectors)."""
        membership, starts = self._membership
        sums = membership @ np.ascontiguousarray(design.astype(np.float32).T)
        return dict(zip(self.binned, np.split(sums.astype(np.float64), starts), strict=True))

    def strengths(self, conditions: Sequence[Condition]) -> Floats:
        design = np.ones((len(conditions), self.rows))
        for vector, condition in zip(design, conditions, strict=True):
            for clause in condition:
                binned = self.binned[clause.variable]
                vector *= binned.grades(clause)[binned.index]
        return design

    def ridge(self, condition: Condition) -> float:
        return self.shrinkage * max(map(self._ridge_of, condition), default=0.0)

    def _ridge_of(self, clause: FittedClause) -> float:
        if clause.term is None or clause.tests_absence:
            return _RAMP_RIDGE
        numbers = clause.term.numbers
        if clause.term.shape == "among":
            mean = sum(numbers) / len(numbers)
            return _CATEGORY_RIDGE * sum((grade - mean) ** 2 for grade in numbers)
        knots = self.binned[clause.variable].knots.tolist()
        return (
            _RAMP_RIDGE
            * (len(knots) - 1)
            / float(knots.index(numbers[1]) - knots.index(numbers[0]))
        )

    def rule_penalty(self, condition: Condition) -> float:
        pairs = comb(len(condition), 2)
        return self._least_penalty * len(condition) + self._caution * _CLAUSE_PENALTY * pairs

    def term_penalty(self, clause: FittedClause) -> float:
        """The penalty for a term, paid once: more if it is steep, or has many fitted grades."""
        if is_graded(clause):
            counts = np.sort(self.binned[clause.variable].counts)[:-1]
            fitted = _GRADE_PENALTY * np.log1p(counts * self._curvature / self.category_ridge).sum()
        elif clause.term and clause.term.shape == "among":
            fitted = _GRADE_PENALTY * np.log(max(len(clause.term.numbers) - 1, 1))
        elif clause.tests_absence:
            fitted = _ABSENCE_PENALTY
        else:
            steepness = np.log(max(self._ridge_of(clause) / _RAMP_RIDGE, 1))
            fitted = self._caution * _STEEPNESS_PENALTY * steepness
        fitted += _TURN_PENALTY * self.signs.turns(clause)
        return self._least_penalty + self._noise_penalty + _TERM_PENALTY + float(fitted)

    def fit(
        self, conditions: Sequence[Condition], strengths: Floats, start: Floats, steps: int = 25
    ) -> "Scorecard":
        """These rules with their best points. The first, with no clauses, is the base."""
        full = np.array([self.ridge(condition) for condition in conditions])
        signs = np.array([self.signs.of(condition) for condition in conditions])
        points = start
        for _ in range(2 if steps > 1 else 1):
            ridge = student_prior(full, points)[0]
            points, value = newton(strengths, self.loss, ridge, points, signs=signs, steps=steps)
        ridge_now, rest = student_prior(full, points)
        value += float(((ridge_now - ridge) * points**2 / 2 + rest).sum())
        value += sum(map(self.rule_penalty, conditions))
        value += sum(map(self.term_penalty, terms_of(conditions)))
        return Scorecard(self, tuple(conditions), strengths, ridge, points, value)


def student_prior(ridge: Floats, points: Floats) -> tuple[Floats, Floats]:
    """The Student's t prior at these points, as a ridge and the remainder of its cost.

    Its heavy tails shrink a strong effect less than a weak one.
    """
    excess = ridge * points**2 / _DEGREES
    return ridge / (1 + excess), _DEGREES * (np.log1p(excess) - excess / (1 + excess)) / 2


def likely_points(gradient: Floats, spread: Floats, ridge: Floats) -> Floats:
    """A new rule's points, from the gradient and the curvature of the loss."""
    points = gradient / (spread + ridge / _DEGREES + 1e-9)
    for _ in range(2):
        points = gradient / (spread + ridge / (1 + ridge * points**2 / _DEGREES) + 1e-9)
    return points


def gain_of(gradient: Floats, spread: Floats, ridge: Floats) -> Floats:
    """What a new rule would save, net of the prior on its points."""
    points = likely_points(gradient, spread, ridge)
    prior = _DEGREES * np.log1p(ridge * points**2 / _DEGREES)
    return np.asarray(gradient * points - (spread * points**2 + prior) / 2)


def terms_of(conditions: Iterable[Condition]) -> list[FittedClause]:
    """Each distinct term in these conditions, as a clause without NOT."""
    return list(dict.fromkeys(replace(c, negated=False) for cs in conditions for c in cs))


@dataclass(frozen=True, eq=False)
class Scorecard:
    """Fitted rules. `value` is the sum of loss, ridge and penalties: lower is better."""

    space: RuleSpace
    conditions: tuple[Condition, ...]
    strengths: Floats
    ridge: Floats
    points: Floats
    value: float

    @cached_property
    def score(self) -> Floats:
        return self.points @ self.strengths

    @cached_property
    def effects(self) -> Floats:
        """The standard deviation, over the rows, of each rule's part in the score."""
        return np.asarray(np.abs(self.points) * self.strengths.std(axis=1))

    @cached_property
    def savings(self) -> Floats:
        """What dropping each rule alone would cost."""
        return np.asarray(self.points**2 / np.diag(np.linalg.inv(self.matrix)) / 2)

    def keeping(self, places: Rows) -> "Scorecard":
        """Only these rules, refitted."""
        conditions = [self.conditions[place] for place in places]
        return self.space.fit(conditions, self.strengths[places], self.points[places])

    @cached_property
    def slopes(self) -> tuple[Floats, Floats]:
        return self.space.loss.slopes(self.score)

    @cached_property
    def matrix(self) -> Floats:
        """The Hessian of `value` with respect to the points."""
        return gram(self.strengths, self.slopes[1]) + np.diag(self.ridge + 1e-9)

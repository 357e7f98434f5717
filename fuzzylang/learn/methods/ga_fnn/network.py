"""The five layers of a fuzzy neural network, and its training by gradient.

They are inputs, memberships, rule strengths, their normalisation, and the output: a zero-order
Sugeno system. One rule always holds. Each of the others concludes the top or the bottom of the
scale, so it moves the weighted mean the same way whatever else fires.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np
from scipy.optimize import lsq_linear

from fuzzylang.learn.arrays import Floats
from fuzzylang.learn.fitting.gradients import TracedFunction, Tracer
from fuzzylang.learn.fitting.model import FittedClause, FittedTerm, grades
from fuzzylang.learn.fitting.ridge import gram
from fuzzylang.learn.fitting.training_set import TrainingSet
from fuzzylang.learn.methods.additive import CATEGORY_RIDGE
from fuzzylang.learn.methods.bins import is_graded
from fuzzylang.learn.methods.ga_fnn import terms
from fuzzylang.learn.methods.ga_fnn.fitness import Premise, opposite
from fuzzylang.learn.methods.signs import Signs
from fuzzylang.model.primitives import Value
from fuzzylang.model.shapes import SHAPES

_MOVE_RIDGE = 6.0  # on a move of a ramp's end, in widths of the ramp
_MOST_VALUES = 60  # of a category whose grades are trained
_LEAST_GAIN = 0.02  # in log-likelihood, of a step that is worth another


@dataclass(frozen=True)
class Structure:
    """What training does not change. Rules conclude one of the `ends`; `ridge` shrinks weights."""

    signs: Signs
    family: terms.Family
    ends: tuple[float, float]
    ridge: float


@dataclass(frozen=True)
class NetworkRules:
    """`usual` is the conclusion of the rule that always holds."""

    premises: Sequence[Premise]
    usual: float


class FuzzyNetwork:
    """The network: its parameters are the baseline, the weights and, if `moving`, the terms.

    Each is held in a range, and drawn by a ridge toward 0 (a weight) or toward where it started.
    """

    def __init__(
        self, train: TrainingSet, structure: Structure, rules: NetworkRules, moving: bool = False
    ) -> None:
        self._train, self._structure, self._rules = train, structure, rules
        self._features = {feature.name: feature for feature in train.features}
        self._tracer, self._moving = Tracer(), moving
        self._limits: list[tuple[float, float]] = []
        self._ridges: list[float] = []
        self._moves: dict[FittedClause, tuple[slice, tuple[Value, ...]]] = {}
        self._fixed: dict[FittedClause, str] = {}
        low, high = structure.ends
        margin, reach = (high - low) / 50, (high - low) / 2
        usual = float(np.clip(rules.usual, low + margin, high - margin))
        total = self._parameter(usual, (low + margin, high - margin), 1e-3)
        weights = [
            self._parameter(premise.weight, (0, 100), structure.ridge * reach**2 / 2)
            for premise in rules.premises
        ]
        strength: Value = 1.0
        for premise, weight in zip(rules.premises, weights, strict=True):
            own = weight * self._strength(premise)
            total, strength = total + own * (high if premise.raises else low), strength + own
        self._function = TracedFunction(self._tracer, {"score": total / strength})
        self._columns = self._columns_of(train)
        self._ridge, self._centre = np.array(self._ridges), np.array(self._tracer.start)
        self._centre[1 : 1 + len(weights)] = 0

    def steps(self) -> Iterator[tuple[Floats, float]]:
        """The parameters and their loss at the start, then after each Gauss-Newton step."""
        values, (lower, upper) = np.array(self._tracer.start), np.array(self._limits).T
        score, value = self._evaluated(values)
        gain, free = math.inf, lower < upper
        yield values, value
        while gain > _LEAST_GAIN:
            slopes = self._function.slopes("score", values, self._columns)[free]
            residual, curvature = self._train.loss.slopes(score)
            matrix = gram(slopes, curvature) + np.diag(self._ridge[free])
            pull = slopes @ residual - (self._ridge * (values - self._centre))[free]
            unit, step = matrix.diagonal() ** -0.5, np.zeros_like(values)
            root = np.linalg.cholesky(matrix * np.outer(unit, unit) + 1e-6 * np.eye(len(unit)))
            bounds = (lower - values)[free] / unit, (upper - values)[free] / unit
            wanted = np.linalg.solve(root, pull * unit)
            step[free] = unit * lsq_linear(root.T, wanted, bounds, method="bvls").x
            for length in 0.5 ** np.arange(6):
                trial = np.clip(values + length * step, lower, upper)
                if (found := self._evaluated(trial))[1] < value:
                    break
            else:
                return
            values, gain, (score, value) = trial, value - found[1], found
            yield values, value

    def fitted(self) -> tuple[NetworkRules, float]:
        """The rules at the end of training, and their loss."""
        *_, (values, loss) = islice(self.steps(), 30)
        return self.rules(values), loss

    def loss_on(self, other: TrainingSet, values: Floats) -> float:
        return other.loss(self._function(values, self._columns_of(other))["score"])

    def rules(self, values: Floats) -> NetworkRules:
        """The rules with these parameters, and their terms rounded."""
        moved = {old: self._tidy(old, values[at]) for old, (at, _) in self._moves.items()}

        def clause(old: FittedClause, inverted: bool) -> FittedClause:
            new = replace(moved.get(replace(old, negated=False), old), negated=old.negated)
            return opposite(new) if inverted else new

        premises = [
            premise._replace(
                condition=tuple(clause(old, premise.inverted) for old in premise.clauses),
                weight=weight,
            )
            for premise, weight in zip(self._rules.premises, values[1:].tolist(), strict=False)
        ]
        return NetworkRules(premises, float(values[0]))

    def _evaluated(self, values: Floats) -> tuple[Floats, float]:
        score = self._function(values, self._columns)["score"]
        return score, self._train.loss(score) + float(
            self._ridge @ (values - self._centre) ** 2
        ) / 2

    def _parameter(self, start: float, limits: tuple[float, float], ridge: float) -> Value:
        self._limits.append(limits)
        self._ridges.append(ridge)
        return self._tracer.parameter(start)

    def _strength(self, premise: Premise) -> Value:
        each = [self._membership(clause, premise) for clause in premise.clauses]
        return 1.0 - math.prod(1.0 - g for g in each) if premise.inverted else math.prod(each)

    def _membership(self, clause: FittedClause, premise: Premise) -> Value:
        plain, term = replace(clause, negated=False), clause.term
        trainable = (
            term and len(term.numbers) <= _MOST_VALUES and (term.direction or is_graded(plain))
        )
        if not (term and trainable and self._moving):
            return self._tracer.input(self._fixed.setdefault(clause, f"`{len(self._fixed)}"))
        if plain not in self._moves:
            first = len(self._limits)
            numbers = tuple(self._term_parameters(clause.variable, term, premise))
            self._moves[plain] = slice(first, len(self._limits)), numbers
        shape, numbers = term.shape, self._moves[plain][1]
        if term.direction:
            shape, numbers = terms.drawn(self._structure.family, term.direction > 0, *numbers)
        grade = SHAPES[shape](numbers).grade(self._tracer.input(clause.variable))
        return 1.0 - grade if clause.negated else grade

    def _term_parameters(self, name: str, term: FittedTerm, premise: Premise) -> Iterator[Value]:
        if term.direction:
            ridge = _MOVE_RIDGE / (term.numbers[1] - term.numbers[0]) ** 2
            limits = self._room(name, term)
        else:
            effect = premise.weight * np.ptp(self._structure.ends) / 2
            ridge, limits = 1 + CATEGORY_RIDGE * effect**2, [(0.0, 1.0)] * len(term.numbers)
        for number, own in zip(term.numbers, limits, strict=True):
            yield self._parameter(number, own, ridge)

    def _room(self, name: str, ramp: FittedTerm) -> list[tuple[float, float]]:
        direction = self._structure.signs.directions.get(name)
        return terms.room(ramp, self._features[name], direction.turn if direction else None)

    def _tidy(self, clause: FittedClause, numbers: Floats) -> FittedClause:
        """The clause with new numbers, rounded, unless its direction does not allow them."""
        name, term, signs = clause.variable, clause.term, self._structure.signs
        assert term
        if term.direction:
            (least, _), (_, most) = self._room(name, term)
            feature = self._features[name]
            whole = not (feature.x[~feature.missing] % 1).any()
            tidy = terms.rounded(numbers.tolist(), (least, most), whole)
        else:
            tidy = tuple(signs.categories[name].grades(numbers).tolist())
        moved = FittedClause(name, replace(term, numbers=tidy))
        return moved if len(set(tidy)) > 1 and signs.of((moved,)) == signs.of((clause,)) else clause

    def _columns_of(self, part: TrainingSet) -> dict[str, Floats]:
        """Each feature, and the grades of each clause that does not move."""
        features = {feature.name: feature for feature in part.features}
        columns = {name: feature.x for name, feature in features.items()}
        for clause, key in self._fixed.items():
            own = features[clause.variable]
            if clause.term and clause.direction:
                term = terms.written(self._structure.family, clause.term)
                with np.errstate(over="ignore"):
                    columns[key] = np.asarray(SHAPES[term.shape](term.numbers).grade(own.x))
            else:
                columns[key] = grades(clause, own.x, own.missing, own.code)
        return columns

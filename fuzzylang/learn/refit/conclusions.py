"""Refitting a file's points, constants and weights, shrunk toward what they were."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from fuzzylang.analysis.outcomes import metrics
from fuzzylang.analysis.outcomes.ranking import is_probability
from fuzzylang.analysis.search.rounding import roundest
from fuzzylang.learn.arrays import Floats, Rows
from fuzzylang.learn.fitting.ridge import Loss, newton
from fuzzylang.learn.refit import refine
from fuzzylang.learn.refit.constraints import allowed_subset, with_values
from fuzzylang.learn.refit.objective import Objective, Problem
from fuzzylang.learn.refit.parameters import (
    CONCLUSION_ROLES,
    Parameter,
    ParameterRole,
    find_parameters,
    level_parameters,
)
from fuzzylang.learn.rounding import significant
from fuzzylang.model.rulebase import Output, RuleBase
from fuzzylang.model.shapes import Singleton

# In log-odds: a change that moves nobody by this much is not worth a line of a diff.
_NEGLIGIBLE = 0.02
# How far rounding may move the mean or spread of a kept scale, in standard deviations.
_ROUNDING_DRIFT = 0.01
# On a few dozen rows a wide prior can win by luck, so the fewer the rows, the more it must gain.
_LUCK = 40.0
# Prior standard deviations in log-odds: for a new rule, a value that should stay, and an extra.
_NEW_RULE, _FIXED, _FREE = 0.6, 0.005, 30.0


class Prior(NamedTuple):
    """How far the file is expected to be wrong, as standard deviations of log-odds.

    `level` is for a shift of all scores, `slope` for a stretch of them, and `each` for one
    conclusion. `penalty` is the log-likelihood that the prior must gain in validation to be chosen.
    """

    level: float
    slope: float
    each: float
    penalty: float = 0.0


PRIORS = (
    Prior(0, 0, 0),
    Prior(3, 0, 0, penalty=1.5),
    # These rewrite most of the file, so they must gain clearly more than the level alone does.
    Prior(3, 0.3, 0, penalty=6),
    *(Prior(3, 0.3, each, penalty=6.5) for each in (0.1, 0.2, 0.4, 0.8, 3)),
)


def conclusions(base: RuleBase, output: Output) -> list[Parameter]:
    """The numbers to refit: points, constants, weights, and a probability's singletons.

    A weight may fall far, since perhaps only the ratios of weights count.
    """
    singletons = [t.shape for t in output.terms.values() if isinstance(t.shape, Singleton)]
    chances = output.name if singletons and is_probability(output) else None
    return [
        replace(p, low=min(p.low, p.value / 50)) if p.role is ParameterRole.WEIGHT else p
        for p in find_parameters(base, output, unwritten=True)
        if p.role in CONCLUSION_ROLES or (p.variable == chances and 0 < p.value < 1)
    ]


class ConclusionFit(Objective):
    """An objective whose pull toward the file's own values is given by `set_prior`.

    `free` are the values that no test pins and that affect some row. A `unit` of each moves the
    score of its most affected row by one log-odds or, for a number, by its usual `error`.
    `effects` has that move in every row, with a line for each free value.
    """

    def __init__(self, problem: Problem, free: Rows) -> None:
        super().__init__(problem, np.arange(len(problem.loss.y)), 0.0)
        self.before = self.scores(problem.start)
        error = 1.0 if self.loss.binary else float((self.loss.y - self.before).std()) / 2 or 1.0
        slopes = self.slopes(problem.start, free) if len(free) else np.empty((0, len(self.before)))
        self.error = error
        reach = abs(slopes).max(axis=1, initial=0)
        matters = reach * problem.scale[free] > 1e-6 * error
        self.free, self.unit = free[matters], np.ones(len(problem.start))
        self.unit[self.free] = error / reach[matters]
        self.effects = slopes[matters] / reach[matters, None]
        self._weights = np.isin(np.arange(len(self.unit)), problem.with_role(ParameterRole.WEIGHT))
        levels = level_parameters(problem.base, problem.prediction.output, problem.parameters)
        self._levels = [problem.parameters.index(parameter) for parameter in levels]
        self.precision = np.zeros((len(self.unit), len(self.unit)))

    def __call__(self, values: Floats) -> float:
        away = values - self.problem.start
        return super().__call__(values) + float(away @ self.precision @ away) / 2

    def quadratic(self, values: Floats, free: Rows) -> tuple[Floats, Floats]:
        gradient, matrix = super().quadratic(values, free)
        pull = self.precision @ (values - self.problem.start)
        return gradient + pull[free], matrix + self.precision[np.ix_(free, free)]

    def set_prior(self, prior: Prior, new: Collection[int] = ()) -> None:
        """Set the pull toward the file's values. `new` are the places of added rules' values."""
        directions = self._directions(prior, new) * self.unit[self.free]
        root = np.linalg.inv(np.linalg.qr(directions, mode="r"))
        self.precision[np.ix_(self.free, self.free)] = root @ root.T

    def movable_under(self, prior: Prior, new: Collection[int] = ()) -> Rows:
        """The values that a prior lets move. For a shift of level, a base does it alone."""
        bases = np.intersect1d(self._levels, self.free)
        if prior.slope or prior.each or not len(bases):
            return np.asarray(self.free)
        others = np.isin(self.free, [*bases, *new]) | ~self.problem.is_parameter[self.free]
        return np.asarray(self.free[others])

    def fitted(self, values: Floats, free: Rows) -> Floats:
        """The best values. The penalty on a kept scale's drift is raised by stages, since at full
        strength it would bar long steps."""
        drift_cost = self.drift_cost
        for share in (1e-3, 3e-2, 1) if self.problem.prediction.kept_scales else (1,):
            self.drift_cost = share * drift_cost
            values = refine.gradient_steps(self, values, free)
        return values

    def held_out_costs(self, subsets: Rows) -> list[float]:
        """For each of `PRIORS`, its cross-validated loss over the subsets, plus its penalty.

        Scores are taken to be linear in the values, as those of `points` are. A prior that may
        reorder applicants is ruled out unless it ranks them better.
        """
        loss = self.scaled_loss(self.before)
        parts = [
            [np.flatnonzero((subsets == k) == own) for own in (0, 1)] for k in np.unique(subsets)
        ]
        costs, evidence = [], float(loss.slopes(loss.level - self.before / self.error)[1].sum())
        for prior in PRIORS:
            lines = np.linalg.qr(self._directions(prior), mode="r") @ self.effects
            cost = prior.penalty + _LUCK * (prior.slope + prior.each) / evidence
            gain = 0.0
            for seen, own in parts:
                fit, _ = newton(lines[:, seen], loss.take(seen), np.ones(len(lines)))
                cost += loss.take(own)(fit @ lines[:, own])
                if prior.each and loss.binary and np.ptp(loss.y[own]):
                    old, new = self.before[own], self.before[own] + fit @ lines[:, own]
                    was, now = (metrics.auc(loss.y[own], x, loss.weight[own]) for x in (old, new))
                    gain += now - was
            costs.append(cost if gain >= 0 else np.inf)
        return costs

    def scaled_loss(self, scores: Floats) -> Loss:
        """The loss as a function of a change to these scores, in units of `error`."""
        loss = self.problem.loss
        if loss.binary:
            return replace(loss, offset=scores)
        return Loss(loss.y / self.error, loss.weight / 4, False, scores / self.error)

    def imitate(self) -> None:
        """Fit the file's own results from now on, in place of the outcomes."""
        self.loss = replace(self.loss, y=expit(self.before) if self.loss.binary else self.before)

    def rounded(self, values: Floats) -> Floats:
        """The values as round numbers, and with negligible changes undone, if constraints allow."""
        problem, start = self.problem, self.problem.start
        slack = np.minimum(_NEGLIGIBLE * self.unit, np.where(self._weights, values / 30, np.inf))
        negligible, left = abs(values - start) <= slack, problem.moved(values)
        back = values + 3 * slack * np.sign(start - values)
        most = self._drift(values) + _ROUNDING_DRIFT
        for ends in (
            [values - slack, values + slack],
            [values, back],
            [values, (29 * values + back) / 30],
            [values, (999 * values + back) / 1000],
        ):
            pairs = np.clip(np.sort(ends, axis=0), problem.low, problem.high).T.tolist()
            round_values = [significant(roundest(*pair), 12) for pair in pairs]
            wished = np.where(negligible, start, round_values)
            accepted = allowed_subset(left.tolist(), partial(self._allows, values, wished, most))
            values, left = with_values(values, wished, accepted), np.setdiff1d(left, accepted)
            negligible[:] = False
        return values

    def _allows(self, values: Floats, others: Floats, most: float, places: Sequence[int]) -> bool:
        trial = with_values(values, others, places)
        return self.problem.constraints(trial) and self._drift(trial) <= most

    def _drift(self, values: Floats) -> float:
        if not self.problem.prediction.kept_scales:
            return 0.0
        found = self.problem.traced(values, self.columns)
        return max((abs(drift) for drift, _, _ in self._drifts(found)), default=0.0)

    def _directions(self, prior: Prior, new: Collection[int] = ()) -> Floats:
        """The prior, as independent directions in which the values may be wrong, in `unit`s."""
        parameter, old = self.problem.is_parameter[self.free], ~np.isin(self.free, list(new))
        own = np.diag(np.where(parameter, np.where(old, prior.each or _FIXED, _NEW_RULE), _FREE))
        if (
            prior.level
            and (places := np.isin(self.free, self._levels) & self._weights[self.free]).any()
        ):
            own = np.vstack([own, prior.level * places])
        constant = self.effects.std(axis=1) < 0.05 * abs(self.effects.mean(axis=1))
        if self.problem.prediction.output.kind.adds_points and not constant.any():
            return own  # the base is pinned, and rules must not be bent to stand in for it
        sizes = (self.problem.start * self._weights / self.unit)[self.free]
        if abs(sizes @ self.effects).max() < 0.1:  # all weights may be scaled alike, at no cost
            own = np.vstack([own, sizes])
        ease = np.where(constant | ~parameter, 100.0, np.where(sizes > 0, sizes, 1.0)) * old
        lines = self.effects * ease[:, None]
        centred = (self.before - self.before.mean()) / self.error
        wanted = np.column_stack([np.full(len(centred), prior.level), prior.slope * centred])
        ways = np.linalg.solve(lines @ lines.T + 0.02 * np.eye(len(lines)), lines @ wanted)
        return np.vstack([own, ways.T * ease])

"""What a refit minimises: the negative log-likelihood of the outcomes, plus penalties for
moving the file's numbers and for changing the scale of an output that must keep it."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from fuzzylang.engine.graph import Graph
from fuzzylang.engine.status import State
from fuzzylang.errors import listing
from fuzzylang.learn.arrays import Floats, Rows
from fuzzylang.learn.fitting.ridge import Loss, gram
from fuzzylang.learn.refit.constraints import Constraints, watched
from fuzzylang.learn.refit.parameters import Parameter, ParameterRole, tunable_outputs
from fuzzylang.learn.refit.prediction import LOG_SHARPNESS, Prediction
from fuzzylang.learn.refit.traced import Columns, TracedRules, computed
from fuzzylang.model.primitives import Value, either, select
from fuzzylang.model.rulebase import Output, RuleBase

# A drift of d standard deviations costs this many times d² / 2 a row.
_DRIFT_COST = 40.0
_SLOPES_AT_ONCE = 8_000_000
_SCORE, _LOST = "`score", "`lost"


@dataclass(eq=False)
class Problem:
    """A file's parameters, and the rows that they are to fit. Every row has a result.

    A vector of values has the parameters' and then the prediction's extras. `start` holds the
    file's own, `low` and `high` their bounds, and `scale` the size of a large move.
    """

    base: RuleBase
    prediction: Prediction
    parameters: Sequence[Parameter]
    columns: Columns
    loss: Loss

    def __post_init__(self) -> None:
        seen = _readings(self.base, self.columns)
        extras = self.prediction.extras(seen[self.prediction.output.name], self.loss)
        sizes = [(p.value, *_size(self.base, p, seen[p.variable])) for p in self.parameters]
        table = np.hstack([np.reshape(sizes, (-1, 4)).T, extras])
        self.start: Floats = table[0]
        self.low, self.high, self.scale = table[1:]
        self.is_parameter = np.arange(len(self.start)) < len(self.parameters)
        self.traced = TracedRules(self.base, self.parameters, self._wanted, extras.shape[1])
        if self.prediction.cutoffs:
            starts = (np.append(self.start[:-1], sharpness) for sharpness in LOG_SHARPNESS)
            self.start = min(starts, key=lambda x: self.loss(self.traced(x, self.columns)[_SCORE]))

    @cached_property
    def constraints(self) -> Constraints:
        return Constraints(self.base, self.parameters, self.columns, self.traced, self.start)

    def moved(self, values: Floats) -> Rows:
        """The places of the parameters that differ from the file's."""
        return np.flatnonzero((values != self.start) & self.is_parameter)

    def with_role(self, role: ParameterRole) -> Rows:
        return np.flatnonzero([parameter.role is role for parameter in self.parameters])

    def labels(self, places: Iterable[int]) -> str:
        """The parameters at these places, for a message."""
        return listing(dict.fromkeys(self.parameters[at].label for at in places), "and", limit=8)

    def _wanted(self, graph: Graph, extras: Sequence[Value]) -> dict[str, Value]:
        tuned = tunable_outputs(self.base, self.prediction.output)
        lost = either(*(graph.states[output.name] >= State.DEFAULT for output in tuned))
        return {_SCORE: self.prediction.score(graph, extras), _LOST: lost, **watched(graph)}


class Objective:
    """The cost of values on some of a problem's rows. It is infinite if a row loses its result.

    Moving a value by its scale costs `shrinkage` / 2.
    """

    def __init__(
        self, problem: Problem, rows: Rows, shrinkage: float = 1.0, weight: Floats | None = None
    ) -> None:
        self.problem = problem
        self.columns = {name: column[rows] for name, column in problem.columns.items()}
        loss = problem.loss.take(rows)
        self.loss = loss if weight is None else Loss(loss.y, weight, loss.binary)
        self.rows = float(self.loss.weight.sum())
        self.drift_cost = _DRIFT_COST * max(self.rows, 500)
        self._ridge = shrinkage / problem.scale**2
        self._before = problem.traced(problem.start, self.columns)

    def __call__(self, values: Floats) -> float:
        found = self.problem.traced(values, self.columns)
        if (found[_LOST] > self._before[_LOST]).any():
            return math.inf
        drift = sum(drift**2 for drift, _, _ in self._drifts(found))
        distance = float(self._ridge @ (values - self.problem.start) ** 2)
        cost = self._misfit(found[_SCORE])[0] + (self.drift_cost * drift + distance) / 2
        return cost if math.isfinite(cost) else math.inf

    def scores(self, values: Floats) -> Floats:
        """Each row's log-odds, or its estimate."""
        return self.problem.traced(values, self.columns)[_SCORE]

    def slopes(self, values: Floats, free: Rows) -> Floats:
        """The slope of each row's score, with a line for each of the `free` values."""
        return np.hstack([slopes for _, slopes in self._slopes(_SCORE, values, free)])

    def quadratic(self, values: Floats, free: Rows) -> tuple[Floats, Floats]:
        """The gradient and the Gauss-Newton curvature, with respect to the `free` values."""
        found = self.problem.traced(values, self.columns)
        pull, curvature = np.array(self.loss.slopes(found[_SCORE])) * self._misfit(found[_SCORE])[1]
        gradient = (self._ridge * (values - self.problem.start))[free]
        matrix = np.diag(self._ridge[free])
        for rows, slopes in self._slopes(_SCORE, values, free):
            gradient -= slopes @ pull[rows]
            matrix += gram(slopes, curvature[rows])
        drifts = list(self._drifts(found))
        for name in self.problem.prediction.kept_scales:
            sizes = np.array([drift for drift, output, _ in drifts if output == name])
            shares = np.array([share for _, output, share in drifts if output == name])
            if len(sizes):
                moves = sum(s @ shares[:, rows].T for rows, s in self._slopes(name, values, free))
                gradient += self.drift_cost * (moves @ sizes)
                matrix += self.drift_cost * np.inner(moves, moves)
        return gradient, matrix

    def _slopes(self, key: str, values: Floats, free: Rows) -> Iterator[tuple[slice, Floats]]:
        problem, size = self.problem, max(_SLOPES_AT_ONCE // len(values), 1)
        nudges = 1e-5 * problem.scale * np.where(values < problem.high, 1, -1)
        for start in range(0, len(self.loss.y), size):
            rows = slice(start, start + size)
            columns = {name: column[rows] for name, column in self.columns.items()}
            yield rows, problem.traced.slopes(key, values, columns, free, nudges)

    def _misfit(self, score: Floats) -> tuple[float, float]:
        """Minus the log-likelihood, and its derivative with respect to the loss. Errors in
        estimating a number are taken to be normal."""
        loss = self.loss(score)
        if self.loss.binary:
            return loss, 1.0
        variance = 2 * loss / self.rows + 1e-8 * float(self.loss.y.var()) + 1e-300
        return self.rows * math.log(variance) / 2, 1 / variance

    def _drifts(self, found: Mapping[str, Floats]) -> Iterator[tuple[float, str, Floats]]:
        """How far each kept output's mean and standard deviation have moved, in standard
        deviations. Each comes with the output's name, and its derivative with respect to each row's
        result."""
        for name in self.problem.prediction.kept_scales:
            known = np.isfinite(self._before[name])
            share = self.loss.weight * known / (self.loss.weight @ known or 1.0)
            old, new = (np.where(known, side[name], 0.0) for side in (self._before, found))
            old_spread, spread = (math.sqrt(share @ (x - share @ x) ** 2) for x in (old, new))
            if old_spread > 1e-9 * abs(share @ old):
                yield float(share @ (new - old)) / old_spread, name, share / old_spread
                slope = share * (new - share @ new) / (old_spread * (spread or old_spread))
                yield spread / old_spread - 1, name, slope


def _readings(base: RuleBase, columns: Columns) -> dict[str, Floats]:
    """Each variable's value in each row, as rules see it; NaN where it has none."""
    graph = Graph(base)
    wanted = {
        name: select(either(reading.unknown, reading.failed), math.nan, reading.value)
        for name, reading in graph.readings.items()
    }
    return computed(graph, wanted, columns)


def _size(base: RuleBase, parameter: Parameter, seen: Floats) -> tuple[float, float, float]:
    """A parameter's bounds and scale. A breakpoint does not move out beyond the data."""
    variable, value = base.variables[parameter.variable], parameter.value
    if parameter.role in (ParameterRole.GRADE, ParameterRole.WEIGHT, ParameterRole.PEAK):
        return parameter.low, parameter.high, (parameter.high - parameter.low) / 2
    if parameter.shapes_output:  # these terms give the output its meaning, so they move little
        is_width = parameter.role is ParameterRole.WIDTH
        reach = abs(value) / 2 if is_width else float(np.ptp(variable.range or 0)) / 8
        return max(parameter.low, value - reach), min(parameter.high, value + reach), reach / 3
    if parameter.role is ParameterRole.WIDTH:
        return parameter.low, parameter.high, abs(value)
    seen = seen[~np.isnan(seen)] if not np.isnan(seen).all() else np.array([value])
    if parameter.role in (ParameterRole.AMOUNT, ParameterRole.BASE):
        odds = variable.odds.doubling if isinstance(variable, Output) and variable.odds else 0
        return parameter.low, parameter.high, 2 * max(seen.std(), abs(odds), abs(value) / 2) or 1.0
    if isinstance(variable, Output) and variable.range:
        return parameter.low, parameter.high, (variable.range[1] - variable.range[0]) / 8
    least, low, middle, high, most = np.quantile(seen, [0, 0.1, 0.5, 0.9, 1])
    scale = max(high - low, abs(value - middle)) / 2 or (most - least) / 10 or 1.0
    return max(parameter.low, min(value, least)), min(parameter.high, max(value, most)), scale

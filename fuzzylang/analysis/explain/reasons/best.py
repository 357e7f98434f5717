"""The best that any applicant could do, against which a reason's cost is measured."""

import math
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from fuzzylang.analysis.outcomes.ranking import upstream
from fuzzylang.analysis.search.breakpoints import NO_ENDS, Breakpoints, Ends
from fuzzylang.analysis.search.climbing import FAR, Climber
from fuzzylang.engine.graph import Graph
from fuzzylang.engine.plan import Floats, Plan
from fuzzylang.engine.readings import VariableValue
from fuzzylang.model.primitives import Tape, Value, select
from fuzzylang.model.rulebase import Fact, Input, RuleBase, Variable

_MOST_COMBINATIONS = 4096


class Peak(NamedTuple):
    """The highest value found, and where. `unlimited` names any variable that can raise it without
    limit."""

    height: float
    point: dict[str, float]
    unlimited: list[str]


def highest(
    tape: Tape, value: Value, choices: Mapping[str, Floats], variables: Mapping[str, Variable]
) -> Peak:
    """The highest that a value can be. It tries every combination of the variables' choices, or a
    fixed sample if there are too many, and climbs from the best."""
    plan, names = Plan.of(tape, {0: value}), list(choices)

    def heights(points: Floats) -> Floats:
        with np.errstate(all="ignore"):
            (found,) = plan.run_block(dict(zip(names, points.T, strict=True)))
        return np.where(np.isfinite(found), found, -np.inf) + np.zeros(len(points))

    by_column = dict(enumerate(choices.values()))
    numbers = [column for column in by_column if variables[names[column]].type == "number"]
    climber = Climber(heights, len(plan.steps), by_column, numbers, _MOST_COMBINATIONS)
    point, _ = climber.climb(_combinations([*choices.values()]), most_starts=1)
    # The point itself, and then with each far value in turn twice as far.
    further = point + np.vstack([np.zeros(len(point)), np.diag(point * (abs(point) >= FAR))])
    height, *beyond = heights(further).tolist()
    unlimited = [name for name, other in zip(names, beyond, strict=True) if other > height + 1e-6]
    return Peak(height, dict(zip(names, point.tolist(), strict=True)), unlimited)


def _combinations(options: list[Floats]) -> Floats:
    if not options:
        return np.empty((1, 0))
    if math.prod(map(len, options)) <= _MOST_COMBINATIONS:
        return np.stack([grid.ravel() for grid in np.meshgrid(*options, indexing="ij")], axis=1)
    random = np.random.default_rng(0)
    return np.stack([random.choice(xs, _MOST_COMBINATIONS) for xs in options], axis=1)


class Extents:
    """The least and the most that each variable can be. For a derived one, a search finds them."""

    def __init__(self, base: RuleBase) -> None:
        self.base = base
        self._known: dict[str, Ends] = {}
        self._graph: Graph | None = None

    def __call__(self, name: str) -> Ends:
        variable = self.base.variables[name]
        if isinstance(variable, Input) or variable.values:
            return variable.range or NO_ENDS
        if name not in self._known:
            low, high = self._searched(variable)
            self._known[name] = (low, high) if low <= high else (variable.range or NO_ENDS)
        return self._known[name]

    def _searched(self, variable: Variable) -> Ends:
        base, graph = self.base, self._graph_of_values()
        sources = upstream(base, variable.name)
        breakpoints = Breakpoints.behind(base, [variable.name, *sources])
        inputs = [fact for fact in base.inputs if fact.name in sources]
        choices = {fact.name: breakpoints.of(fact.name, fact.range or NO_ENDS) for fact in inputs}
        for fact in inputs:
            if not (fact.range or fact.values):
                choices[fact.name] = np.r_[choices[fact.name], -FAR, FAR]
        reading = graph.readings[variable.name]
        value = select(np.maximum(reading.failed, reading.unknown), math.nan, reading.value)
        low, high = (
            highest(graph.tape, value * way, choices, base.variables) for way in (-1.0, 1.0)
        )
        ends = (variable.range or NO_ENDS) if isinstance(variable, Fact) else NO_ENDS
        return (
            ends[0] if low.unlimited else -low.height,
            ends[1] if high.unlimited else high.height,
        )

    def _graph_of_values(self) -> Graph:
        """A graph whose inputs are given as rules see them: present, and already scaled."""
        if self._graph is None:
            tape, inputs = Tape(), {fact.name for fact in self.base.inputs}
            self._graph = Graph(
                self.base,
                tape,
                lambda name, read: given(tape.input(name)) if name in inputs else read,
            )
        return self._graph


def given(value: Value) -> VariableValue:
    return VariableValue(value, state=0.0, unknown=0.0, blank=0.0, failed=0.0)

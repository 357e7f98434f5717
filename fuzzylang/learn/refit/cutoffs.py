"""A `first` output with its cut-offs made gradual, so that the numbers behind it can be fitted.

A cut-off is a step, which gives a fit no slope to follow. So each becomes a logistic curve, as in
ordinal regression. The sharpness of the curves is fitted too, and is never written to the file.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import reduce
from itertools import pairwise
from math import prod
from typing import Self, cast

import numpy as np

from fuzzylang.analysis.outcomes.ranking import upstream
from fuzzylang.engine.graph import Graph
from fuzzylang.engine.outputs import concluded_code
from fuzzylang.learn.refit.parameters import tunable_outputs
from fuzzylang.learn.refit.traced import Columns, computed
from fuzzylang.model.expressions import names_in
from fuzzylang.model.operators import at_least
from fuzzylang.model.primitives import Value, clip, finite, select
from fuzzylang.model.rulebase import Output, RuleBase, fold
from fuzzylang.model.rules import weight
from fuzzylang.syntax import nodes


@dataclass(frozen=True)
class Cutoffs:
    """The cut-offs that decide a `first` output. `spreads` has each clause that tests a tunable
    number, with that number's standard deviation."""

    output: Output
    spreads: Mapping[nodes.Node, float]

    @classmethod
    def of(cls, base: RuleBase, output: Output, columns: Columns) -> Self:
        graph, tunable = Graph(base), {each.name for each in tunable_outputs(base, output)}
        moving = {name for name in base.variables if tunable & {name, *upstream(base, name)}}
        gaps = {
            clause: gap
            for rule in base.rules
            for clause in rule.condition.walk()
            for gap in _gaps(graph, clause)
            if any(name.text in moving for name in names_in(clause))
        }
        found = computed(graph, gaps, columns)
        known = {clause: gap[np.isfinite(gap)] for clause, gap in found.items()}
        return cls(output, {c: float(gap.std()) or 1.0 for c, gap in known.items() if len(gap)})

    def chances(self, graph: Graph, sharpness: Value) -> list[Value]:
        """The probability of each of the output's values."""
        return _GradualRules(graph, self.spreads, sharpness).chances(self.output)


class _GradualRules:
    def __init__(self, graph: Graph, spreads: Mapping[nodes.Node, float], sharpness: Value) -> None:
        self._graph, self._spreads, self._sharpness = graph, spreads, sharpness
        self._chances: dict[str, list[Value]] = {}

    def chances(self, output: Output) -> list[Value]:
        """The probability of each value: a rule decides as far as it holds and none above does."""
        if output.name not in self._chances:
            chances: list[Value] = [0.0] * len(output.values)
            undecided: Value = 1.0
            for rule, conclusion in self._graph.base.conclusions(output.name):
                holds = self._holds(rule.condition, output) if weight(rule) >= 0.5 else 0.0
                chances[concluded_code(output, conclusion)] += undecided * holds
                undecided = undecided * (1.0 - holds)
            if output.default is not None and not np.isnan(output.default):
                chances[int(output.default)] += undecided
            self._chances[output.name] = chances
        return self._chances[output.name]

    def _holds(self, condition: nodes.Condition, output: Output) -> Value:
        """The probability that a condition holds."""
        match condition:
            case nodes.Not(operand):
                return 1.0 - self._holds(operand, output)
            case nodes.And(operands):
                return prod(self._holds(operand, output) for operand in operands)
            case nodes.Or(operands):
                return 1.0 - prod(1.0 - self._holds(operand, output) for operand in operands)
            case nodes.IsIn(nodes.Name(name), options):
                other = self._graph.base.variables[name]
                if isinstance(other, Output) and other.kind.first_rule_decides:
                    codes = {other.codes[fold(cast(nodes.Text, o).text)] for o in options}
                    return sum(self.chances(other)[code] for code in codes)
        step = at_least(self._graph.row.grade(condition, output).amplitude, 0.5)
        if condition not in self._spreads:
            return step
        distance = reduce(np.minimum, map(abs, _gaps(self._graph, condition)))
        log_odds = (2 * step - 1) * self._sharpness * distance / self._spreads[condition]
        return select(finite(distance), 1 / (1 + np.exp(-clip(log_odds, -30.0, 30.0))), step)


def _gaps(graph: Graph, clause: nodes.Node) -> Iterator[Value]:
    """How far a clause's number is above each point at which the clause starts or stops holding."""
    match clause:
        case nodes.Comparison(operands):
            sides = (graph.row.amount(operand).value for operand in operands)
            yield from (left - right for left, right in pairwise(sides))
        case nodes.IsTerm(variable, _, term):
            shape = graph.base.variables[variable.text].terms[term.text].shape
            edges = shape.crossings(0.5) if shape else ()
            yield from (graph.readings[variable.text].value - edge for edge in edges)

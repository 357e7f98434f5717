"""A rule base as a function of its parameters, so that trying values needs no parsing."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeVar, cast

import numpy as np

from fuzzylang.analysis.records import settings_of
from fuzzylang.engine.graph import Graph
from fuzzylang.engine.plan import Key
from fuzzylang.engine.readings import VariableValue
from fuzzylang.engine.runner import Runner, compiled
from fuzzylang.engine.status import State
from fuzzylang.learn.arrays import Floats, Rows
from fuzzylang.learn.fitting.gradients import TracedFunction, Tracer
from fuzzylang.learn.refit.output_terms import MovableTermsGraph
from fuzzylang.learn.refit.parameters import Parameter, shape_numbers
from fuzzylang.model.primitives import Value
from fuzzylang.model.rulebase import Input, Output, RuleBase, Term, Variable
from fuzzylang.model.shapes import Shape
from fuzzylang.progress import advance
from fuzzylang.syntax import nodes
from fuzzylang.syntax.source import Span

if TYPE_CHECKING:
    from fuzzylang.engine.compiled import Compiled

Columns = Mapping[str, Floats]
Wanted = Callable[[Graph, Sequence[Value]], Mapping[str, Value]]
_Node = TypeVar("_Node")

# A function that has run so often, and so many steps in all, is in a search that repays compiling.
_CALLS_TO_COMPILE, _STEPS_TO_COMPILE = 20, 50_000
_BLOCK_VALUES = 1_000_000
# From this length on, a compiled call for each of so many values beats one backward pass.
_LONG_PLAN, _MOST_NUDGED = 2_000, 200


class TracedRules:
    """What `wanted` picks from the engine's graph, as a function of the parameters' values.

    Any values after the parameters' are `extras`, which `wanted` gets as its second argument.
    """

    def __init__(
        self, base: RuleBase, parameters: Sequence[Parameter], wanted: Wanted, extras: int = 0
    ) -> None:
        tracer = Tracer()
        symbols = [tracer.parameter(parameter.value) for parameter in parameters]
        extra_symbols = [tracer.parameter(0.0) for _ in range(extras)]
        substitution = _Substitution(parameters, symbols)
        shaped = {parameter.variable for parameter in parameters if parameter.shapes_output}
        written = {output.name: output for output in base.outputs if output.name in shaped}
        graph = MovableTermsGraph(substitution.base(base), tracer, substitution.reading, written)
        self._function = TracedFunction(tracer, wanted(graph, extra_symbols))
        self._steps, self._calls = len(self._function.plan.steps), 0
        self._prefers_nudges = bool(shaped) or self._steps >= _LONG_PLAN

    def __call__(self, values: Floats, columns: Columns) -> dict[str, Floats]:
        """The wanted results in each row. After many calls it is compiled, to the same results."""
        advance("fitting")  # every search comes here often, so this is where it can be cancelled
        self._calls += 1
        pays = self._calls > max(_CALLS_TO_COMPILE, _STEPS_TO_COMPILE / self._steps)
        if not (pays and self._compiled):
            return self._function(values, columns)
        count = len(next(iter(columns.values())))
        results = {key: np.empty(count) for key in self._function.plan.results}
        size = max(_BLOCK_VALUES // (self._compiled.width + len(values)), 256)
        for start in range(0, count, size):
            rows = min(size, count - start)
            block: dict[Any, Floats] = dict(enumerate(np.repeat(values[:, None], rows, axis=1)))
            for name, column in columns.items():
                block[name] = np.ascontiguousarray(column[start : start + rows], float)
            with np.errstate(all="ignore"):
                found = self._compiled.run_block(block, rows)
            for result, value in zip(results.values(), found, strict=True):
                result[start : start + rows] = value
        return results

    def slopes(
        self, key: str, values: Floats, columns: Columns, free: Rows, nudges: Floats
    ) -> Floats:
        """The slope of one result in each row, with a line for each of the `free` values.

        In a long file, or one with Mamdani output terms, each is moved by its nudge to find it.
        """
        if not self._prefers_nudges or len(free) > _MOST_NUDGED:
            return np.nan_to_num(self._function.slopes(key, values, columns)[free], copy=False)
        here = self(values, columns)[key]
        slopes = np.empty((len(free), len(here)))
        for line, index in zip(slopes, free, strict=True):
            nudged = values + nudges * (np.arange(len(values)) == index)
            line[:] = (self(nudged, columns)[key] - here) / nudges[index]
        return np.nan_to_num(slopes, copy=False)

    @cached_property
    def _compiled(self) -> "Compiled | None":
        return compiled(self._function.plan)


def computed(graph: Graph, wanted: Mapping[Key, Value], columns: Columns) -> dict[Key, Floats]:
    """Some of a graph's values, in every row of the columns."""
    return Runner(graph.plan(wanted))(columns, len(next(iter(columns.values()), [0.0])))


def by_place(parameters: Sequence[Parameter], values: Sequence[Value]) -> dict[Span, Value]:
    """Each parameter's value, by where its numbers stand, or the statement that lacks it."""
    return {
        node.span: value
        for parameter, value in zip(parameters, values, strict=False)
        for node in ([parameter.unwritten] if parameter.unwritten else parameter.places)
    }


def reshaped(variable: Variable, term: Term, values: Mapping[Span, Value]) -> Shape | None:
    """A term's shape with other values, as `by_place` gives them."""
    if term.shape is None:
        return None
    parameters = list(term.shape.parameters)
    for index, number in shape_numbers(variable, term):
        parameters[index] = values.get(number.span, number.value)
    return replace(term.shape, parameters=tuple(parameters))


class _Substitution:
    """Puts a symbol in place of each parameter. In an expression, it acts as an extra input."""

    def __init__(self, parameters: Sequence[Parameter], symbols: Sequence[Value]) -> None:
        self._symbols = by_place(parameters, symbols)
        self._inputs: dict[str, Value] = {}

    def base(self, base: RuleBase) -> RuleBase:
        variables = {name: self._variable(variable) for name, variable in base.variables.items()}
        rules = tuple(map(self._rule, base.rules))
        node = base.outputs[0].node
        variables |= {n: Input(name=n, label=n, column=n, node=node) for n in self._inputs}
        return replace(base, variables=variables, rules=rules, order=(*self._inputs, *base.order))

    def reading(self, name: str, reading: VariableValue) -> VariableValue:
        return (
            VariableValue(self._inputs[name], State.OK, 0, 0, 0)
            if name in self._inputs
            else reading
        )

    def _variable(self, variable: Variable) -> Variable:
        terms = {
            name: replace(
                term,
                shape=reshaped(variable, term, self._symbols),
                value=self._expression(term.value),
                phase=self._expression(term.phase),
            )
            for name, term in variable.terms.items()
        }
        if not isinstance(variable, Output):
            return replace(variable, terms=terms)
        line = settings_of(variable).get("base")
        place = line.arguments[0] if line else variable.node
        return replace(variable, terms=terms, base=self._symbols.get(place.span, variable.base))

    def _rule(self, rule: nodes.Rule) -> nodes.Rule:
        weight = self._symbols.get((rule.weight or rule).span)
        return replace(
            rule,
            conclusions=tuple(
                replace(c, value=self._expression(c.value)) for c in rule.conclusions
            ),
            weight=rule.weight if weight is None else nodes.Number(weight),
        )

    def _expression(self, node: _Node) -> _Node:
        found: Any = node
        match node:
            case nodes.Number(span=span) if span in self._symbols:
                found = nodes.Name(f"`{span.start}")  # no name in a file holds a backtick
                self._inputs[found.text] = self._symbols[span]
            case nodes.Call(_, arguments):
                found = replace(node, arguments=tuple(map(self._expression, arguments)))
            case nodes.Pair(_, value):
                found = replace(node, value=self._expression(value))
        return cast(_Node, found)

"""What holds for every applicant: bounds on a value, and how it moves with an input or a let."""

import math
from collections.abc import Container, Iterable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from fuzzylang.analysis.check.intervals import (
    FLAT,
    Interval,
    WholeShape,
    bound,
    clipped,
    constant,
    cosine_of_lag,
    joined,
    moved_by,
)
from fuzzylang.analysis.check.structure import (
    StrengthEffect,
    centres,
    connectives,
    cosines,
    effects,
)
from fuzzylang.analysis.search.blanks import missing_cells
from fuzzylang.analysis.search.breakpoints import Breakpoints
from fuzzylang.analysis.search.probes import domain
from fuzzylang.engine.graph import Graph
from fuzzylang.engine.outputs import concluded_amount
from fuzzylang.engine.plan import Floats, apply
from fuzzylang.engine.readings import VariableValue
from fuzzylang.model.expressions import Formula
from fuzzylang.model.operators import TOLERANCE, Binary
from fuzzylang.model.primitives import Step, Tape, Value, is_constant
from fuzzylang.model.rulebase import Input, Let, Output, RuleBase, Variable
from fuzzylang.syntax import nodes

_MOST_WORK = 2e7
_ROUNDING = 1e-14
_PARTS = ("value", "unknown", "blank")


class Prover:
    """Interprets the engine's own steps on intervals.

    Each variable enters the tape as inputs of its own, linked to the steps that work it out, so
    that it can be moved while all that it comes from is fixed.
    """

    def __init__(self, base: RuleBase) -> None:
        self._base = base
        self._tape = Tape()
        self._links: dict[int, tuple[int, ...]] = {}
        self._owners: dict[int, Variable] = {}
        self._known: dict[int, Interval] = {}
        variables = {name: _with_whole_shapes(v) for name, v in base.variables.items()}
        self._graph = Graph(replace(base, variables=variables), self._tape, self._as_own_inputs)
        self._turns = Breakpoints.behind(
            base, (v.name for v in base.variables.values() if v.node.expression)
        ).numbers
        self._effects: dict[int, list[StrengthEffect]] = {}
        self._joins: dict[int, Binary] = {}
        for result, operator, grades in connectives(self._graph):
            index, arguments = self._tape.index(result), tuple(map(self._tape.index, grades))
            if not is_constant(result) and index > max(arguments):
                self._joins[index], self._links[index] = operator, arguments
        lags = {
            self._tape.index(cosine): (self._tape.index(lag),)
            for cosine, lag in cosines(self._graph)
            if not is_constant(cosine)
        }
        self._cosines, self._links = set(lags), self._links | lags

    def bounds(self, expression: nodes.Expression) -> tuple[float, float]:
        """No applicant for whom it has a value gets one outside these."""
        found = self._bounds(self._graph.row.amount(expression).value)
        return float(found.low), float(found.high)

    def may_be_unknown(self, expression: nodes.Expression) -> bool:
        return bool(self._bounds(self._graph.row.amount(expression).unknown).high > 0)

    def may_be_blank(self, name: str) -> bool:
        return bool(self._bounds(self._graph.readings[name].blank).high > 0)

    def moves_one_way(
        self, output: str, cause: str, rises: bool, breakpoints: Iterable[float]
    ) -> bool:
        """Whether the output is sure never to go the other way as the cause rises."""
        result = self._graph.readings[output].value
        self._bounds(result)
        low, high = np.clip(self.bounds(nodes.Name(cause)), -1e300, 1e300)
        steps = self._following(cause, result)
        marks = np.array([*breakpoints, *self._turns[cause]])
        places = np.unique(np.clip([low, high, *_around(marks)], low, high))
        for edges in (np.array([low, high]), places):
            if len(edges) * len(steps) <= _MOST_WORK:
                with np.errstate(all="ignore"):
                    moved = self._moved(cause, steps, edges)
                if result.index not in moved or _one_way(moved[result.index], rises):
                    return True
        return False

    def _as_own_inputs(self, name: str, reading: VariableValue) -> VariableValue:
        variable = self._base.variables[name]
        worked_out = {part: self._tape.index(getattr(reading, part)) for part in _PARTS}
        own = {part: self._tape.input(f"{name}`{part}") for part in _PARTS}
        codes = {code: self._tape.input(f"{name}`{code}") for code in reading.codes}
        if isinstance(variable, Input):
            seen = [way.value for way in missing_cells(variable)]
            ends = [*domain(variable), *filter(math.isfinite, seen)]
            low, high = min(ends), max(ends)
            skipped, optional = any(map(math.isnan, seen)), bool(seen)
            self._known[own["value"].index] = Interval(low, high)
            self._known[own["unknown"].index] = Interval(0.0, float(skipped))
            for flag in (own["blank"], *codes.values()):
                self._known[flag.index] = Interval(0.0, float(optional))
        else:
            self._owners[own["value"].index] = variable
            for part, symbol in own.items():
                self._links[symbol.index] = (worked_out[part],)
        return VariableValue(own["value"], 0.0, own["unknown"], own["blank"], 0.0, codes)

    def _arguments(self, index: int) -> tuple[int, ...]:
        return self._links.get(index) or self._tape.steps[index].arguments

    def _needed(self, value: Value, done: Container[int] = ()) -> list[int]:
        needed, pending = set(), [self._tape.index(value)]
        while pending:
            if (index := pending.pop()) not in needed and index not in done:
                needed.add(index)
                pending += self._arguments(index)
        return sorted(needed)

    def _bounds(self, value: Value) -> Interval:
        with np.errstate(all="ignore"):
            for index in self._needed(value, self._known):
                arguments = [self._known[argument] for argument in self._arguments(index)]
                self._known[index] = self._step(index, arguments)
        return self._known[self._tape.index(value)]

    def _step(self, index: int, arguments: list[Interval]) -> Interval:
        step = self._tape.steps[index]
        if step.op == "constant":
            return constant(step.detail)
        if index in self._joins:
            return joined(self._joins[index], *arguments)
        if index in self._cosines:
            return cosine_of_lag(*arguments)
        if step.op != "input":
            return bound(step, arguments)
        (found,) = arguments
        low, high = self._limits(self._owners[index]) if index in self._owners else (0.0, 1.0)
        if np.any(found.low > found.high):
            return Interval(low, high)
        return clipped(found, low, high)

    def _limits(self, variable: Variable) -> tuple[float, float]:
        """What a let's range or an output's kind says, which arithmetic on intervals cannot see."""
        if isinstance(variable, Let) and variable.range and variable.when_outside != "keep":
            return variable.range
        if not isinstance(variable, Output):
            return -math.inf, math.inf
        ends = [*self._extremes(variable)]
        if variable.default is not None and not math.isnan(variable.default):
            ends.append(variable.default)
        return min(ends, default=0.0), max(ends, default=0.0)

    def _extremes(self, output: Output) -> Iterator[float]:
        if output.values:
            yield from (0.0, len(output.values) - 1.0)
        elif places := centres(self._graph, output):
            yield from places
        elif output.kind.cuts_shapes and output.range:
            yield from output.range
        elif output.kind.inverts_shapes or output.defuzzifier == "average":
            for firing in self._graph.firings[output.name]:
                with np.errstate(all="ignore"):
                    amount = concluded_amount(output, firing, self._graph.row)
                yield from map(float, self._bounds(amount.value).span)
        else:
            yield from (-math.inf, math.inf)

    def _following(self, cause: str, value: Value) -> list[int]:
        """The steps from the cause to a value, in order."""
        reading = self._graph.readings[cause]
        affected = {reading.value.index, *_flags(reading)}
        steps = []
        for index in self._needed(value, affected):
            if not affected.isdisjoint(self._arguments(index)):
                affected.add(index)
                steps.append(index)
        return steps

    def _moved(self, cause: str, steps: list[int], edges: Floats) -> dict[int, Interval]:
        """The interval of each step, on each stretch of the cause between `edges`.

        `exact` has the values at the edges for the steps that depend on the cause alone.
        """
        reading, widths = self._graph.readings[cause], np.diff(edges)
        moved = {reading.value.index: Interval(edges[:-1], edges[1:], False, (widths, widths))}
        moved |= dict.fromkeys(_flags(reading), Interval(0.0, 0.0))
        exact: dict[int, Any] = dict.fromkeys(moved, 0.0) | {reading.value.index: edges}
        adjacent = np.nextafter(edges[:-1], math.inf) == edges[1:]
        for index in steps:
            step, arguments = self._tape.steps[index], self._arguments(index)
            found = self._step(index, [moved.get(a) or self._known[a] for a in arguments])
            values = [exact.get(a, self._fixed(a)) for a in arguments]
            if all(value is not None for value in values):
                exact[index] = self._exactly(index, values)
                if _can_jump(step):
                    found = _with_jumps(found, exact[index] + np.zeros_like(edges), adjacent)
            if found.slope is not FLAT and (effects := self._effects_on(index)):
                slopes = (
                    moved.get(self._tape.index(p.strength), Interval(0, 1)).slope for p in effects
                )
                found = moved_by(found, ((s, *p[1:]) for s, p in zip(slopes, effects, strict=True)))
            moved[index] = found
        return moved

    def _exactly(self, index: int, values: list[Any]) -> Any:
        if index in self._joins:
            return self._joins[index](*values)
        if index in self._cosines:
            return np.cos(*values)
        step = self._tape.steps[index]
        return apply(step, values) if step.arguments else values[0]

    def _effects_on(self, index: int) -> list[StrengthEffect]:
        output = self._owners.get(index)
        if isinstance(output, Output) and index not in self._effects:
            self._effects[index] = effects(self._graph, output)
        return self._effects.get(index, [])

    def _fixed(self, index: int) -> float | None:
        step = self._tape.steps[index]
        return step.detail if step.op == "constant" else None


def _flags(reading: VariableValue) -> list[int]:
    """The steps that say that a variable is missing, which a promise takes it not to be."""
    return [flag.index for flag in (reading.unknown, reading.blank, *reading.codes.values())]


def _one_way(found: Interval, rises: bool) -> bool:
    rounding = _ROUNDING * np.minimum(np.maximum(abs(found.low), abs(found.high)), 1e3)
    return bool(np.all(found.slope[0] >= -rounding if rises else found.slope[1] <= rounding))


def _can_jump(step: Step) -> bool:
    return step.op in ("less", "less_equal", "equal") or isinstance(step.detail, WholeShape)


def _with_jumps(found: Interval, at_edges: Floats, adjacent: Any) -> Interval:
    """The interval with a jump's exact size as its slope, so that two jumps can cancel."""
    jump = np.diff(at_edges)
    least, most = (np.where(adjacent & np.isfinite(jump), jump, end) for end in found.slope)
    return found._replace(slope=(least, most))


def _around(breakpoints: Floats) -> Floats:
    """The floats at and beside each mark, and where a comparison with it turns."""
    turns = np.concatenate(
        [breakpoints + side * TOLERANCE * abs(breakpoints) for side in (-1, 0, 1)]
    )
    return np.concatenate([turns, *(np.nextafter(turns, end) for end in (-math.inf, math.inf))])


def _with_whole_shapes(variable: Variable) -> Variable:
    if isinstance(variable, Output) and (variable.kind.cuts_shapes or variable.kind.inverts_shapes):
        return variable
    terms = {
        name: replace(term, shape=WholeShape((), term.shape))
        for name, term in variable.terms.items()
        if term.shape and not isinstance(term.shape, Formula)
    }
    return replace(variable, terms={**variable.terms, **terms})

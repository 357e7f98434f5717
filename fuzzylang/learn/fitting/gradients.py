"""Derivatives of anything written in the engine's primitives, with respect to its numbers.

A shape picks its formula by comparing its own numbers, as for a vertical edge. So a parameter is a
symbol that also knows its starting value: the choice is made once, and holds for as long as the
numbers keep their order.
"""

from collections.abc import Callable, Hashable, Mapping, Sequence
from functools import cached_property
from typing import Any, Generic

import numpy as np

from fuzzylang.engine.plan import Floats, Key, Plan, apply
from fuzzylang.model.primitives import Step, Symbol, Tape, Value

_BLOCK_VALUES = 4_000_000
_NUDGE = 1e-6

# For each argument of a step, its derivative, from the step's result and its arguments.
# Comparisons and `floor` are flat. A tie in `min` or `max` goes to the second argument.
_PARTIALS: dict[str, tuple[Callable[..., Value] | None, ...]] = {
    "add": (lambda y, a, b: 1.0, lambda y, a, b: 1.0),
    "subtract": (lambda y, a, b: 1.0, lambda y, a, b: -1.0),
    "multiply": (lambda y, a, b: b, lambda y, a, b: a),
    "divide": (lambda y, a, b: np.divide(1.0, b), lambda y, a, b: -y / b),
    "min": (lambda y, a, b: a < b, lambda y, a, b: a >= b),
    "max": (lambda y, a, b: a > b, lambda y, a, b: a <= b),
    "abs": (lambda y, a: np.sign(a),),
    "sqrt": (lambda y, a: 0.5 / y,),
    "exp": (lambda y, a: y,),
    "log": (lambda y, a: np.divide(1.0, a),),
    "power": (lambda y, a, b: b * np.float_power(a, b - 1), lambda y, a, b: y * np.log(a)),
    "sin": (lambda y, a: np.cos(a),),
    "cos": (lambda y, a: -np.sin(a),),
    "select": (None, lambda y, flag, a, b: flag, lambda y, flag, a, b: 1.0 - flag),
}
_BOUNDED = frozenset({"add", "subtract", "min", "max", "select"})


class _KnownSymbol(Symbol):
    """A symbol that depends on parameters alone, with its value at their starting point."""

    __slots__ = ("value",)
    value: float

    def __bool__(self) -> bool:
        return bool(self.value)


class Tracer(Tape):
    """A tape with parameters, which are numbered in the order they are asked for."""

    def __init__(self) -> None:
        super().__init__()
        self.start: list[float] = []
        self._known: dict[int, float] = {}

    def parameter(self, value: float) -> Any:
        self.start.append(value)
        return self._with_value(self._add(Step("input", detail=len(self.start) - 1)), value)

    def record(self, op: str, *values: Value, detail: Any = None) -> Value:
        symbol = super().record(op, *values, detail=detail)
        if type(symbol) is not Symbol or op == "call":
            return symbol
        step = self.steps[symbol.index]
        arguments = [self._value(argument) for argument in step.arguments]
        if not arguments or None in arguments:
            return symbol
        with np.errstate(all="ignore"):
            return self._with_value(symbol, float(apply(step, arguments)))

    def _value(self, index: int) -> float | None:
        step = self.steps[index]
        return float(step.detail) if step.op == "constant" else self._known.get(index)

    def _with_value(self, symbol: Symbol, value: float) -> _KnownSymbol:
        known = self._symbols[self.steps[symbol.index]] = _KnownSymbol(self, symbol.index)
        known.value = self._known[symbol.index] = value
        return known


class TracedFunction(Generic[Key]):
    """Values on a `Tracer`'s tape, as a function of its parameters and of columns of rows."""

    def __init__(self, tracer: Tracer, wanted: Mapping[Key, Value]) -> None:
        self.plan = Plan.of(tracer, wanted)

    def __call__(self, parameters: Floats, columns: Mapping[str, Floats]) -> dict[Key, Floats]:
        results = {key: np.empty(_length(columns)) for key in self.plan.results}
        for rows in _blocks(columns, self.plan.width):
            with np.errstate(all="ignore"):
                values = self.plan.run_block(_inputs(parameters, columns, rows))
            for result, value in zip(results.values(), values, strict=True):
                result[rows] = value
        return results

    def slopes(self, key: Key, parameters: Floats, columns: Mapping[str, Floats]) -> Floats:
        """One value's derivative in each row, as (parameters, rows); 0 where it has none."""
        slopes = np.zeros((len(parameters), _length(columns)))
        for rows in _blocks(columns, len(self.plan.steps)):
            with np.errstate(all="ignore"):
                values = self._forward(_inputs(parameters, columns, rows))
                for parameter, slope in self._backward(self.plan.results[key], values).items():
                    slopes[parameter, rows] = slope
        return slopes

    def _forward(self, inputs: Mapping[Any, Any]) -> list[Any]:
        values: list[Any] = []
        for step in self.plan.steps:
            if step.arguments:
                values.append(apply(step, [values[argument] for argument in step.arguments]))
            else:
                values.append(inputs[step.detail] if step.op == "input" else step.detail)
        return values

    def _backward(self, result: int, values: Sequence[Any]) -> dict[int, Value]:
        gradients: dict[int, Value] = {result: 1.0}
        found = {}
        for index in reversed(range(result + 1)):
            step, gradient = self.plan.steps[index], gradients.pop(index, None)
            if gradient is None or not self._varies[index]:
                continue
            if step.op == "input":
                found[step.detail] = gradient
            arguments = [values[argument] for argument in step.arguments]
            for place, argument in enumerate(step.arguments):
                if self._varies[argument] and _passes(step, place):
                    part = gradient * _partial(step, place, values[index], arguments)
                    if step.op not in _BOUNDED and not np.isfinite(np.sum(part)):
                        part = np.where(np.isfinite(part), part, 0.0)
                    gradients[argument] = (
                        gradients[argument] + part if argument in gradients else part
                    )
        return found

    @cached_property
    def _varies(self) -> list[bool]:
        """Whether each step has a derivative with respect to any parameter."""
        varies: list[bool] = []
        for step in self.plan.steps:
            passed = (varies[a] and _passes(step, i) for i, a in enumerate(step.arguments))
            varies.append(any(passed) or (step.op == "input" and isinstance(step.detail, int)))
        return varies


def _passes(step: Step, place: int) -> bool:
    return step.op == "call" or (step.op in _PARTIALS and _PARTIALS[step.op][place] is not None)


def _partial(step: Step, place: int, result: Value, arguments: Sequence[Value]) -> Value:
    """A step's derivative in one argument.

    That of a `call` is a finite difference, taken downward so that a strength stays within 0 to 1.
    """
    if partial := step.op != "call" and _PARTIALS[step.op][place]:
        return partial(result, *arguments)
    nudge = _NUDGE * arguments[place]
    nudged = [*arguments[:place], arguments[place] - nudge, *arguments[place + 1 :]]
    return (result - apply(step, nudged)) / nudge


def _length(columns: Mapping[str, Floats]) -> int:
    return len(next(iter(columns.values()), [0.0]))


def _blocks(columns: Mapping[str, Floats], width: int) -> list[slice]:
    size = min(max(_BLOCK_VALUES // width, 256), 16_384)
    return [slice(start, start + size) for start in range(0, _length(columns), size)]


def _inputs(parameters: Floats, columns: Mapping[str, Floats], rows: slice) -> dict[Any, Any]:
    inputs: dict[Hashable, Any] = dict(enumerate(parameters[:, None]))
    return inputs | {name: column[rows] for name, column in columns.items()}

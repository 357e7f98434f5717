"""What is certain of each step of a plan, and the shorter plan that this allows.

Rounding never reverses an order, so an operation on the ends of its arguments' bounds gives bounds
that hold to the last bit.
"""

import math
import operator
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from fuzzylang.engine.lookups import Element
from fuzzylang.engine.plan import Key, Plan, replay
from fuzzylang.model.primitives import Step, Tape, Value, select

_ARITHMETIC = {
    "add": operator.add,
    "subtract": operator.sub,
    "multiply": operator.mul,
    "divide": operator.truediv,
}


class Bounds(NamedTuple):
    """A value is from `low` to `high`, or else, if `may_be_nan`, it is NaN."""

    low: float = -math.inf
    high: float = math.inf
    may_be_nan: bool = True

    @property
    def finite(self) -> bool:
        return -math.inf < self.low and self.high < math.inf

    @property
    def has_zero(self) -> bool:
        return self.low <= 0 <= self.high


def bounds_of(steps: Sequence[Step], inputs: Mapping[str, Bounds]) -> list[Bounds]:
    """Each step's bounds. An input that has none given may be anything."""
    found: list[Bounds] = []
    for step in steps:
        op, arguments, detail = step
        if op == "input":
            found.append(inputs.get(detail, Bounds()))
        elif op == "constant":
            found.append(Bounds(detail, detail, False) if detail == detail else Bounds())
        elif op == "select":
            flag, then, otherwise = map(found.__getitem__, arguments)
            if steps[arguments[0]] == Step("equal", (arguments[1], arguments[1])):
                then = then._replace(may_be_nan=False)
            found.append(_selected(flag, then, otherwise))
        elif len(arguments) == 2:
            a, b = arguments
            found.append(_of_two(op, found[a], found[b], same=a == b))
        else:
            found.append(_of_one(step, found[arguments[0]]))
    return found


def _selected(flag: Bounds, then: Bounds, otherwise: Bounds) -> Bounds:
    if not flag.has_zero:
        return then
    if flag == (0, 0, False):
        return otherwise
    may_be_nan = then.may_be_nan or otherwise.may_be_nan
    return Bounds(min(then.low, otherwise.low), max(then.high, otherwise.high), may_be_nan)


def _of_two(op: str, a: Bounds, b: Bounds, same: bool) -> Bounds:
    may_be_nan = a.may_be_nan or b.may_be_nan
    match op:
        case "min":
            return Bounds(min(a.low, b.low), min(a.high, b.high), may_be_nan)
        case "max":
            return Bounds(max(a.low, b.low), max(a.high, b.high), may_be_nan)
        case "less":
            return _flag(a.high < b.low and not may_be_nan, a.low < b.high)
        case "less_equal":
            return _flag(a.high <= b.low and not may_be_nan, a.low <= b.high)
        case "equal":
            surely = same or a.low == a.high == b.low == b.high
            return _flag(surely and not may_be_nan, a.low <= b.high and b.low <= a.high)
    if op not in _ARITHMETIC:
        return Bounds()
    if a.finite and b.finite and not (op == "divide" and b.has_zero):
        ends = [_ARITHMETIC[op](x, y) for x in a[:2] for y in b[:2]]
        return Bounds(min(ends), max(ends), may_be_nan)
    # Arithmetic makes a NaN only of two infinities, two zeros, or one of each.
    harmless = any(each.finite and not each.has_zero for each in (a, b))
    return Bounds(may_be_nan=may_be_nan or not harmless)


def _flag(surely: bool, possibly: bool) -> Bounds:
    return Bounds(float(surely), float(possibly), False)


def _of_one(step: Step, a: Bounds) -> Bounds:
    if isinstance(step.detail, Element) and np.isfinite(table := step.detail.values).all():
        return Bounds(float(table.min()), float(table.max()), False)
    match step.op:
        case "abs":
            return Bounds(max(a.low, -a.high, 0.0), max(-a.low, a.high), a.may_be_nan)
        case "floor":
            return Bounds(float(np.floor(a.low)), a.high, a.may_be_nan)
        case "exp":
            return Bounds(0.0, math.inf, a.may_be_nan)
    return Bounds()


def specialised(plan: Plan[Key], inputs: Mapping[str, Bounds]) -> Plan[object]:
    """The plan without the steps that are idle while the inputs keep within these bounds.

    It has one more result at the end, which is 1 in the rows where they do.
    """
    steps, tape = plan.steps, Tape()
    bounds = bounds_of(steps, inputs)
    values: list[Value] = []
    fits: Value = 1.0
    for step, (low, high, may_be_nan) in zip(steps, bounds, strict=True):
        if step.op == "input":
            fits = _if_within(tape.input(step.detail), Bounds(low, high, may_be_nan), fits)
        if low == high and not may_be_nan:
            values.append(low)
        elif (argument := _passed_on(step, steps, bounds)) is not None:
            values.append(values[argument])
        else:
            values.append(replay(step, [values[index] for index in step.arguments], tape))
    results: dict[object, Value] = {key: values[index] for key, index in plan.results.items()}
    return Plan.of(tape, results | {object(): fits})


def _if_within(value: Value, bounds: Bounds, flag: Value) -> Value:
    """The flag where the value is within the bounds, and 0 elsewhere."""
    if bounds.may_be_nan:
        return select(value < bounds.low, 0.0, select(value > bounds.high, 0.0, flag))
    return select(value >= bounds.low, select(value <= bounds.high, flag, 0.0), 0.0)


def _passed_on(step: Step, steps: Sequence[Step], bounds: Sequence[Bounds]) -> int | None:
    """The argument that a step's result always equals, if there is one."""
    if step.op in ("min", "max"):
        for kept, other in (step.arguments, step.arguments[::-1]):
            lesser, greater = (kept, other) if step.op == "min" else (other, kept)
            if bounds[lesser].high <= bounds[greater].low and not bounds[other].may_be_nan:
                return kept
    elif step.op == "select":
        flag, then, zero = step.arguments
        # `weight * value if weight > 0 else 0` needs no test if the value is finite.
        if steps[then].op == "multiply" and bounds[zero] == (0, 0, False):
            weight, value = steps[then].arguments
            plain = bounds[weight].low >= 0 and bounds[value].finite and not bounds[then].may_be_nan
            if plain and steps[flag] == Step("less", (zero, weight)):
                return then
    return None

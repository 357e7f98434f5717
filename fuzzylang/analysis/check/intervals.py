"""Interval arithmetic: how low and high a value can be, and how it moves with one variable.

That variable's range is cut into stretches, one to an array element, while every other is fixed
anywhere within its own bounds. A `slope` bounds the change of the value between two places in a
stretch, divided by the share of the stretch between them. A jump has an infinite slope.
"""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import reduce
from typing import Any, NamedTuple

import numpy as np

from fuzzylang.model.functions import norm_cdf, norm_inv
from fuzzylang.model.operators import TOLERANCE
from fuzzylang.model.primitives import Step, Value, call
from fuzzylang.model.shapes import Among, Shape

Pair = tuple[Any, Any]
FLAT: Pair = (0.0, 0.0)
ANY: Pair = (-math.inf, math.inf)
UPWARD: Pair = (0.0, math.inf)


class Interval(NamedTuple):
    """Bounds on a value and its slope. Where `undefined`, the arithmetic may also have failed."""

    low: Any
    high: Any
    undefined: Any = False
    slope: Pair = FLAT

    @property
    def span(self) -> Pair:
        return self.low, self.high


@dataclass(frozen=True)
class WholeShape(Shape):
    """A shape recorded as one step, since its knots bound it better than its primitives do."""

    shape: Shape

    def grade(self, x: Value) -> Value:
        return call(self, x)

    def __call__(self, x: Value) -> Value:
        return self.shape.grade(x) + np.zeros_like(x)


def constant(value: float) -> Interval:
    return Interval(value, value) if value == value else Interval(math.inf, -math.inf, True)


def bound(step: Step, arguments: list[Interval]) -> Interval:
    """The interval of one step's result. Call it with NumPy's floating-point warnings off."""
    result = _call(step.detail, *arguments) if step.op == "call" else _RULES[step.op](*arguments)
    sound = result.low <= result.high
    low, high = _where(sound, result.span, ANY)
    if all(argument.slope is FLAT for argument in arguments):
        return Interval(low, high, result.undefined)
    slope = np.fmax(result.slope[0], -math.inf), np.fmin(result.slope[1], math.inf)
    fixed = np.logical_and(low == high, np.logical_not(result.undefined))
    still = reduce(np.logical_and, (np.logical_not(_moves(a.slope)) for a in arguments))
    return Interval(low, high, result.undefined, _where(fixed | still, FLAT, slope))


def joined(operator: Callable[[Any, Any], Any], a: Interval, b: Interval) -> Interval:
    """The interval of an AND or OR of two grades, which rises with both."""
    low, high = (
        operator(*np.clip(np.broadcast_arrays(*ends), 0, 1))
        for ends in zip(a.span, b.span, strict=True)
    )
    slope = _plus(_times(a.slope, UPWARD), _times(b.slope, UPWARD))
    return Interval(low, high, a.undefined | b.undefined, slope)


def cosine_of_lag(lag: Interval) -> Interval:
    """The interval of a lag's cosine, which falls as the lag runs from 0 to pi."""
    high, low = np.cos(np.clip(np.broadcast_arrays(*lag.span), 0, math.pi))
    return Interval(low, high, lag.undefined, _times(lag.slope, (-1.0, 0.0)))


def moved_by(a: Interval, effects: Iterable[tuple[Pair, bool, bool]]) -> Interval:
    """Narrow the slope of a value that moves only with some others.

    Each of `effects` is another value's slope, whether its rise can lower this one, and whether it
    can raise it.
    """
    changes = (
        _times(slope, (-math.inf if lowers else 0.0, math.inf if raises else 0.0))
        for slope, lowers, raises in effects
    )
    least, most = reduce(_plus, changes, FLAT)
    return a._replace(slope=(np.fmax(a.slope[0], least), np.fmin(a.slope[1], most)))


def clipped(a: Interval, low: float, high: float) -> Interval:
    """The interval of a value that counts only where it is defined and within these limits."""
    beyond = np.logical_or(a.low < low, a.high > high)
    slope = FLAT if a.slope is FLAT else _where(beyond, _hull(*a.slope, 0.0), a.slope)
    return Interval(np.clip(a.low, low, high), np.clip(a.high, low, high), False, slope)


def _where(flag: Any, then: Pair, otherwise: Pair) -> Pair:
    if np.ndim(flag) == 0:
        return then if flag else otherwise
    return np.where(flag, then[0], otherwise[0]), np.where(flag, then[1], otherwise[1])


def _moves(slope: Pair) -> Any:
    return np.logical_or(slope[0] != 0, slope[1] != 0)


def _hull(*values: Any) -> Pair:
    return reduce(np.fmin, values), reduce(np.fmax, values)


def _negated(a: Pair) -> Pair:
    return a if a is FLAT else (-a[1], -a[0])


def _times(a: Pair, b: Pair) -> Pair:
    """The product of two intervals. Zero times infinity counts as zero."""
    if a is FLAT or b is FLAT:
        return FLAT
    corners = [np.multiply(x, y) for x in a for y in b]
    return _hull(*(np.where(corner == corner, corner, 0.0) for corner in corners))


def _over(a: Pair, b: Pair) -> Pair:
    low, high = np.add(b[0], 0.0), -np.subtract(0.0, b[1])  # a zero takes the sign of its side
    corners = [np.divide(x, y) for x in a for y in (low, high)]
    found = _hull(*(np.where(corner == corner, corner, 0.0) for corner in corners))
    return _where(np.logical_and(low < 0, high > 0) & _moves(a), ANY, found)


def _plus(a: Pair, b: Pair) -> Pair:
    """The sum of two slopes. Where they cancel, a remainder of rounding becomes 0."""
    if a is FLAT or b is FLAT:
        return b if a is FLAT else a
    low, high = (
        np.where(abs(x + y) < TOLERANCE * abs(x), 0.0, x + y) for x, y in zip(a, b, strict=True)
    )
    return low, high


def _unbounded(*values: Interval) -> Any:
    return reduce(np.logical_or, (np.isinf(end) for value in values for end in value.span))


def _add(a: Interval, b: Interval) -> Interval:
    undefined = a.undefined | b.undefined | (_unbounded(a) & _unbounded(b))
    return Interval(a.low + b.low, a.high + b.high, undefined, _plus(a.slope, b.slope))


def _subtract(a: Interval, b: Interval) -> Interval:
    return _add(a, Interval(-b.high, -b.low, b.undefined, _negated(b.slope)))


def _multiply(a: Interval, b: Interval) -> Interval:
    low, high = _times(a.span, b.span)
    slope = _plus(_times(a.slope, b.span), _times(b.slope, a.span))
    undefined = a.undefined | b.undefined | _unbounded(a, b)
    return Interval(np.maximum(low, 0.0) if a is b else low, high, undefined, slope)


def _divide(a: Interval, b: Interval) -> Interval:
    span, by_zero = _over(a.span, b.span), np.logical_and(b.low <= 0, b.high >= 0)
    slope = _over(_plus(a.slope, _negated(_times(b.slope, span))), b.span)
    undefined = a.undefined | b.undefined | by_zero | _unbounded(a)
    return Interval(*span, undefined, _where(by_zero & _moves(b.slope), ANY, slope))


def _one_of(a: Interval, b: Interval, only_a: Any, only_b: Any) -> Pair:
    if a.slope is FLAT and b.slope is FLAT:
        return FLAT
    return _where(only_a, a.slope, _where(only_b, b.slope, _hull(*a.slope, *b.slope)))


def _min(a: Interval, b: Interval) -> Interval:
    slope = _one_of(a, b, a.high <= b.low, b.high <= a.low)
    low, high = np.minimum(a.low, b.low), np.minimum(a.high, b.high)
    return Interval(low, high, a.undefined | b.undefined, slope)


def _max(a: Interval, b: Interval) -> Interval:
    slope = _one_of(a, b, a.low >= b.high, b.low >= a.high)
    low, high = np.maximum(a.low, b.low), np.maximum(a.high, b.high)
    return Interval(low, high, a.undefined | b.undefined, slope)


def _flag(a: Interval, b: Interval, surely: Any, possibly: Any, slope: Pair) -> Interval:
    undefined = a.undefined | b.undefined
    return Interval(*_where(undefined, (0.0, 1.0), (surely * 1.0, possibly * 1.0)), False, slope)


def _below(compare: np.ufunc) -> Callable[[Interval, Interval], Interval]:
    def rule(a: Interval, b: Interval) -> Interval:
        slope = _times(_plus(b.slope, _negated(a.slope)), UPWARD)
        slope = _where(b.low == math.inf, ANY, slope)  # a test for failed arithmetic
        return _flag(a, b, compare(a.high, b.low), compare(a.low, b.high), slope)

    return rule


def _equal(a: Interval, b: Interval) -> Interval:
    surely = np.logical_and(a.low == b.high, a.high == b.low)
    return _flag(a, b, surely, np.logical_and(a.low <= b.high, b.low <= a.high), ANY)


def _select(flag: Interval, then: Interval, otherwise: Interval) -> Interval:
    yes, no = np.greater(flag.low, 0), np.less_equal(flag.high, 0)
    either = np.minimum(then.low, otherwise.low), np.maximum(then.high, otherwise.high)
    span = _where(yes, then.span, _where(no, otherwise.span, either))
    undefined = (then.undefined & ~no) | (otherwise.undefined & ~yes)
    leap = _where(undefined, ANY, (then.low - otherwise.high, then.high - otherwise.low))
    slope = _plus(_one_of(then, otherwise, yes, no), _times(flag.slope, leap))
    return Interval(*span, undefined, slope)


def _abs(a: Interval) -> Interval:
    sign = _where(a.low >= 0, (1.0, 1.0), _where(a.high <= 0, (-1.0, -1.0), (-1.0, 1.0)))
    low = np.maximum(np.maximum(a.low, -a.high), 0.0)
    return Interval(low, np.maximum(-a.low, a.high), a.undefined, _times(a.slope, sign))


def _rising(function: Callable[[Any], Any], domain: Pair = ANY) -> Callable[[Interval], Interval]:
    def rule(a: Interval) -> Interval:
        low, high = (function(np.clip(end, *domain)) for end in a.span)
        beyond = np.logical_or(a.low < domain[0], a.high > domain[1])
        slope = _where(beyond, ANY, _times(a.slope, UPWARD))
        return Interval(low, high, a.undefined | beyond, slope)

    return rule


def _exp(a: Interval) -> Interval:
    span = np.exp(a.low), np.exp(a.high)
    return Interval(*span, a.undefined, _times(a.slope, span))


def _wave(a: Interval) -> Interval:
    return Interval(-1.0, 1.0, a.undefined | _unbounded(a), _times(a.slope, (-1.0, 1.0)))


def _power(a: Interval, b: Interval) -> Interval:
    if np.all(b.low == b.high) and np.all(np.mod(b.low, 2) == 0):
        a = _abs(a)
    span = _hull(*(np.float_power(x, y) for x in a.span for y in b.span))
    growth = _plus(_times(a.slope, b.span), _times(b.slope, (np.log(a.low), np.log(a.high))))
    negative = np.less(a.low, 0)
    undefined = a.undefined | b.undefined | negative | np.isinf(span[1])
    slope = _where(negative | np.isinf(span[1]), ANY, _times(growth, UPWARD))
    return Interval(*_where(negative, ANY, span), undefined, slope)


def _call(function: Callable[..., Any], *arguments: Interval) -> Interval:
    if isinstance(function, WholeShape):
        return _shape(function, *arguments)
    if function in (norm_cdf, norm_inv):
        return _rising(function, ANY if function is norm_cdf else (0.0, 1.0))(*arguments)
    return Interval(*ANY, True, ANY)


def _shape(whole: WholeShape, a: Interval) -> Interval:
    """The interval of a shape's grade, which is monotone between knots and jumps only at one."""
    shape = whole.shape
    knots = np.array(range(len(shape.parameters)) if isinstance(shape, Among) else shape.knots)
    beside = [np.nextafter(knots * 1.0, end) for end in ANY]
    places = np.unique(np.hstack([knots, *beside, -1e300, 1e300]))
    places = np.clip(places, np.expand_dims(a.low, -1), np.expand_dims(a.high, -1))
    grades = whole(places)
    rise, run = np.diff(grades), np.diff(places)
    steepness = rise / run
    slope = np.fmin.reduce(steepness, axis=-1), np.fmax.reduce(steepness, axis=-1)
    slope = _where(run.any(axis=-1), slope, FLAT)
    slope = _times(a.slope, slope if shape.straight else _times(slope, UPWARD))
    return Interval(grades.min(axis=-1), grades.max(axis=-1), a.undefined, slope)


_RULES: dict[str, Callable[..., Interval]] = {
    "add": _add,
    "subtract": _subtract,
    "multiply": _multiply,
    "divide": _divide,
    "min": _min,
    "max": _max,
    "less": _below(np.less),
    "less_equal": _below(np.less_equal),
    "equal": _equal,
    "select": _select,
    "abs": _abs,
    "floor": _rising(np.floor),
    "sqrt": _rising(np.sqrt, UPWARD),
    "exp": _exp,
    "log": _rising(np.log, UPWARD),
    "power": _power,
    "sin": _wave,
    "cos": _wave,
}

"""The cosine and sine of a lag, and the modulus of a sum of straight shapes, in closed forms."""

import math
from functools import reduce
from typing import Any

import numpy as np

from fuzzylang.engine.geometry import inset
from fuzzylang.engine.outline import Outline, Weights
from fuzzylang.engine.plan import Floats
from fuzzylang.model.primitives import Symbol, Value, select

# Taylor's series of the sine and the cosine, exact to the last digit within a right angle of 0.
_ODD, _EVEN = ([(-1) ** n / math.factorial(2 * n + odd) for n in range(11)] for odd in (1, 0))


def turn(lag: Value) -> tuple[Value, Value]:
    """The cosine and the sine of a lag from 0 to pi.

    They are polynomials, which a kernel can run. The greater of two lags, which is that of an AND,
    takes them from its parts, so that they are worked out once a phase and not once a rule.
    """
    if not isinstance(lag, Symbol):
        return np.cos(lag), np.sin(lag)
    op, arguments, _ = lag.tape.steps[lag.index]
    if op == "max":
        one, other = (Symbol(lag.tape, argument) for argument in arguments)
        (cos, sin), (other_cos, other_sin) = turn(one), turn(other)
        return np.minimum(cos, other_cos), select(one < other, other_sin, sin)
    short = math.pi / 2 - lag
    odd, even = (
        reduce(lambda inner, factor: factor + short * short * inner, reversed(factors))
        for factors in (_ODD, _EVEN)
    )
    return short * odd, even


def straight_modulus(outline: Outline, weights: Weights) -> Floats:
    """The centroid of |D|, where D runs along a line of the complex plane from knot to knot."""
    low, high = outline.ends
    votes = [real + 1j * imaginary for real, imaginary in weights]
    area = moment = np.zeros(len(votes[0]))
    for start, stop in zip(outline.fixed, outline.fixed[1:], strict=False):
        sides = np.array(inset(start, stop, outline.ends))
        grades = (np.broadcast_to(shape.grade(sides), 2)[:, None] for shape in outline.shapes)
        if parts := [g * vote for g, vote in zip(grades, votes, strict=True) if g.any()]:
            mean, tilt = _along(*reduce(np.add, parts))
            width, middle = (stop - start) / (high - low), (sides.mean() - low) / (high - low)
            area, moment = area + width * mean, moment + width * (middle * mean + width * tilt)
    return np.where(area > 1e-300, low + (high - low) * moment / area, np.nan)


def _along(start: Any, stop: Any) -> tuple[Floats, Floats]:
    """The integrals of |z| and of (t - 1/2) |z|, for z from `start` at t = 0 to `stop` at 1.

    With s the sum of the two sizes, e = |stop - start| / s, q = (|stop| - |start|) / (e s) and
    g = (1 - e²) atanh(e) / e, they are s (1 + q² + (1 - q²) g) / 4 and
    e s q (q² / 12 + (1 - q²) (1 - g) / 8 e²).
    """
    first, last = abs(start), abs(stop)
    size = np.maximum(first + last, 1e-305)
    e = np.clip(abs(stop - start) / size, 1e-150, 1 - 1e-16)
    q = np.clip((last - first) / size / e, -1, 1)
    bend = np.where(e < 1e-4, 2 / 3, (1 - (1 - e * e) * np.arctanh(e) / e) / (e * e))
    across = 1 - q * q
    return size * (2 - across * bend * e * e) / 4, e * size * q * (q * q / 12 + across * bend / 8)

"""Comparisons, hedges, and the fuzzy ANDs and ORs."""

import operator
from collections.abc import Callable

import numpy as np

from fuzzylang.model.primitives import Value, is_constant, select

TOLERANCE = 1e-12

Binary = Callable[[Value, Value], Value]


def less(a: Value, b: Value) -> Value:
    """Less, and by more than the tolerance within which numbers are equal."""
    if is_constant(a):
        return a + TOLERANCE * abs(a) < b
    return a < b - TOLERANCE * abs(b)


def at_least(a: Value, b: Value) -> Value:
    return 1.0 - less(a, b)


def equal(a: Value, b: Value) -> Value:
    return abs(a - b) <= TOLERANCE * abs(a if is_constant(a) else b)


COMPARISONS: dict[str, Binary] = {
    "<": less,
    ">": lambda a, b: less(b, a),
    "<=": lambda a, b: at_least(b, a),
    ">=": at_least,
    "=": equal,
    "!=": lambda a, b: 1.0 - equal(a, b),
}

HEDGES: dict[str, Callable[[Value], Value]] = {
    "very": lambda g: g * g,
    "extremely": lambda g: g * g * g,
    "somewhat": np.sqrt,
}

# The forms below give exactly 0 and 1 where the mathematics does: any strength above 0 fires a
# rule, so a rounding error must not make one.


def _over_one(a: Value, b: Value) -> Value:
    """a + b > 1"""
    return less(1 - np.maximum(a, b), np.minimum(a, b))


def _under_one(a: Value, b: Value) -> Value:
    """a + b < 1"""
    return less(np.minimum(a, b), 1 - np.maximum(a, b))


def _probor(a: Value, b: Value) -> Value:
    """a + b - ab"""
    return a + b * (1 - a)


def _hamacher_and(a: Value, b: Value) -> Value:
    """ab / (a + b - ab)"""
    return select(np.minimum(a, b) > 0, a * (b / np.maximum(_probor(a, b), 1e-300)), 0.0)


def _hamacher_or(a: Value, b: Value) -> Value:
    """(a + b - 2ab) / (1 - ab)"""
    ratio = (a * (1 - b) + b * (1 - a)) / np.maximum((1 - a) + a * (1 - b), 1e-300)
    return select(np.maximum(a, b) < 1, np.minimum(ratio, 1.0), 1.0)


ANDS: dict[str, Binary] = {
    "min": np.minimum,
    "product": operator.mul,
    "lukasiewicz": lambda a, b: select(
        _over_one(a, b), np.minimum(a, b) - (1 - np.maximum(a, b)), 0.0
    ),
    "drastic": lambda a, b: select(np.maximum(a, b) < 1, 0.0, np.minimum(a, b)),
    "einstein": lambda a, b: a * b / (1 + (1 - a) * (1 - b)),
    "hamacher": _hamacher_and,
    "nilpotent": lambda a, b: select(_over_one(a, b), np.minimum(a, b), 0.0),
}

ORS: dict[str, Binary] = {
    "max": np.maximum,
    "probor": _probor,
    "lukasiewicz": lambda a, b: select(_under_one(a, b), a + b, 1.0),
    "drastic": lambda a, b: select(np.minimum(a, b) > 0, 1.0, np.maximum(a, b)),
    "einstein": lambda a, b: np.minimum((a + b) / (1 + a * b), 1.0),
    "hamacher": _hamacher_or,
    "nilpotent": lambda a, b: select(_under_one(a, b), np.maximum(a, b), 1.0),
}

AGGREGATIONS: dict[str, Binary] = {**ORS, "sum": operator.add}

"""Fixed places on an output's range where the join of its shapes can bend."""

from collections.abc import Iterable
from functools import lru_cache
from itertools import combinations

import numpy as np

from fuzzylang.engine.plan import Floats
from fuzzylang.model.shapes import Shape

Ends = tuple[float, float]

_SEARCH_LEVELS = np.exp(-0.5 * np.geomspace(0.01, 37, 200) ** 2)


def within(places: Iterable[float], ends: Ends) -> Floats:
    """The ends of the range and the places between them, in order."""
    return np.unique(np.clip([*ends, *places], *ends))


def knots(shapes: Iterable[Shape], ends: Ends) -> Floats:
    return within((knot for shape in shapes for knot in shape.knots), ends)


def inset(start: Floats, stop: Floats, ends: Ends) -> tuple[Floats, Floats]:
    """Just inside each stretch, where a vertical edge at its end has no say."""
    hair = np.minimum(8 * np.spacing(max(map(abs, ends))), (stop - start) / 8)
    return start + hair, stop - hair


@lru_cache(maxsize=64)
def meetings(shapes: tuple[Shape, ...], ends: Ends) -> tuple[Floats, Floats]:
    """The places where one shape passes another, and the grades of the two there."""
    found = [np.empty((2, 0))]
    for one, other in combinations(dict.fromkeys(shapes), 2):
        places = knots((one, other), ends)
        straight = one.straight and other.straight
        if not straight:
            slopes = [x for shape in (one, other) for x in shape.crossings(_SEARCH_LEVELS)]
            places = within(np.hstack([places, *slopes]), ends)
        sides = np.column_stack(inset(places[:-1], places[1:], ends)).ravel()
        lead = one.grade(sides) - other.grade(sides)
        passes = np.flatnonzero(np.sign(lead[:-1]) != np.sign(lead[1:]))
        left, right, before, after = (
            sides[passes],
            sides[passes + 1],
            lead[passes],
            lead[passes + 1],
        )
        if straight:
            left = right = left + (right - left) * (before / (before - after))
        for _ in range(0 if straight or not len(left) else 60):
            middle = (left + right) / 2
            short = np.sign(one.grade(middle) - other.grade(middle)) == np.sign(before)
            left, right = np.where(short, middle, left), np.where(short, right, middle)
        found += [np.array([right, shape.grade(right)]) for shape in (one, other)]
    places, grades = np.hstack(found)
    return places, grades

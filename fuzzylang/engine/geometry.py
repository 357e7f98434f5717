"""Fixed places on an output's range where the join of its shapes can bend."""

from collections.abc import Iterable, Sequence
from itertools import combinations

import numpy as np

from fuzzylang.engine.plan import Floats
from fuzzylang.model.shapes import Shape

Ends = tuple[float, float]


def within(places: Iterable[float], ends: Ends) -> Floats:
    """The ends of the range and the places between them, in order."""
    return np.unique(np.clip([*ends, *places], *ends))


def knots(shapes: Iterable[Shape], ends: Ends) -> Floats:
    return within((knot for shape in shapes for knot in shape.knots), ends)


def inset(start: Floats, stop: Floats, ends: Ends) -> tuple[Floats, Floats]:
    """Just inside each stretch, where a vertical edge at its end has no say."""
    hair = np.minimum(8 * np.spacing(max(map(abs, ends))), (stop - start) / 8)
    return start + hair, stop - hair


def meetings(shapes: Sequence[Shape], ends: Ends) -> Floats:
    """Where one shape passes another, found by halving down to the last bit."""
    found = [np.empty(0)]
    for one, other in combinations(dict.fromkeys(shapes), 2):
        places = knots((one, other), ends)
        if not (one.straight and other.straight):
            levels = np.exp(-0.5 * np.geomspace(0.01, 37, 200) ** 2)
            slopes = [x for shape in (one, other) for x in shape.crossings(levels)]
            places = within(np.hstack([places, *slopes]), ends)
        left, right = inset(places[:-1], places[1:], ends)
        before, after = (np.sign(one.grade(x) - other.grade(x)) for x in (left, right))
        passes = before * after < 0
        left, right, before = left[passes], right[passes], before[passes]
        for _ in range(60 if len(left) else 0):
            middle = (left + right) / 2
            short = np.sign(one.grade(middle) - other.grade(middle)) == before
            left, right = np.where(short, middle, left), np.where(short, right, middle)
        found.append(right)
    return np.concatenate(found)

"""The maxima of the highest of several one-peaked shapes, in closed form."""

import math
from collections.abc import Sequence
from functools import reduce
from typing import NamedTuple

import numpy as np

from fuzzylang.engine.geometry import Ends
from fuzzylang.model.operators import at_least, less
from fuzzylang.model.primitives import Value, both, clip, select
from fuzzylang.model.shapes import Shape


class Top(NamedTuple):
    """The stretch, or the one point, at which a rule's shape has its greatest height."""

    height: Value
    start: Value
    stop: Value


def top_of(shape: Shape, strength: Value, implication: str, ends: Ends) -> Top:
    """Under `min` a shape is cut off, unless its peak is lower; under `product` it is scaled."""
    assert shape.top
    start, stop = np.clip(shape.top, *ends)
    peak = shape.grade(start)
    if implication == "product":
        return Top(strength * peak, start, stop)
    left, right = shape.cut(strength)
    cut = strength < peak
    return Top(
        np.minimum(strength, peak),
        select(cut, clip(left, *ends), start),
        select(cut, clip(right, *ends), stop),
    )


def maximum(defuzzifier: str, tops: Sequence[Top]) -> tuple[Value, Value]:
    """The `som`, `lom` or `mom`, and a flag for where there is any height."""
    highest = reduce(np.maximum, (top.height for top in tops))
    won = [(at_least(top.height, highest), top) for top in tops]
    if defuzzifier == "som":
        result = reduce(np.minimum, (select(wins, top.start, math.inf) for wins, top in won))
    elif defuzzifier == "lom":
        result = reduce(np.maximum, (select(wins, top.stop, -math.inf) for wins, top in won))
    else:
        result = _mean(won)
    return result, highest > 0


def _mean(won: Sequence[tuple[Value, Top]]) -> Value:
    """Each top counts for what those that start before it leave uncovered."""
    length = moment = peaks = places = 0.0
    for index, (wins, top) in enumerate(won):
        covered: Value = -math.inf
        for place, (rival_wins, rival) in enumerate(won):
            if place != index:
                earlier = rival.start <= top.start if place < index else rival.start < top.start
                covered = np.maximum(
                    covered, select(both(rival_wins, earlier), rival.stop, -math.inf)
                )
        start = np.maximum(top.start, covered)
        new = select(both(wins, less(start, top.stop)), top.stop - start, 0.0)
        length, moment = length + new, moment + new * (start + top.stop) / 2
        lone = both(wins, covered < top.start)
        peaks, places = peaks + lone, places + lone * top.start
    return select(length > 0, np.divide(moment, length), np.divide(places, peaks))

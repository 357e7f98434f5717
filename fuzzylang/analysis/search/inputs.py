"""Changing made-up applicants' inputs until a value is at an extreme, or in a wanted interval."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from fuzzylang.analysis.search.bisection import bisect
from fuzzylang.analysis.search.climbing import Climber, Extreme
from fuzzylang.analysis.search.partitions import Flags
from fuzzylang.analysis.search.probes import Probes, is_continuous
from fuzzylang.engine.graph import Graph
from fuzzylang.engine.plan import Floats
from fuzzylang.engine.runner import Runner
from fuzzylang.model.primitives import Value

_BRACKETS = 12
_PART = 16_384


class Calculator:
    """Works out some values of a graph for any applicants. The result has a row for each value."""

    def __init__(self, graph: Graph, probes: Probes, *values: Value) -> None:
        self._probes = probes
        self._plan = graph.plan(dict(enumerate(values)))
        self.steps = len(self._plan.steps)

    def __call__(self, rows: Floats, **others: Floats) -> Floats:
        """The values for these applicants. Nothing is compiled, since no search would repay it."""
        columns = self._probes.columns(np.asfortranarray(rows)) | others
        values = np.empty((len(self._plan.results), len(rows)))
        for start in range(0, len(rows), _PART):
            part = slice(start, start + _PART)
            cells = {name: column[part] for name, column in columns.items()}
            values[:, part] = [*Runner(self._plan, jobs=1)(cells, len(rows[part])).values()]
        return values


@dataclass(frozen=True)
class InputSearch:
    """Changes the inputs in `names`, to move the one value that `measure` gives."""

    probes: Probes
    measure: Calculator
    names: Sequence[str]

    def highest(self, rows: Floats, sign: float = 1.0) -> Extreme:
        """Climb from the best of these applicants; with a `sign` of -1, to the lowest value."""
        choices, inputs = {}, self.probes.inputs
        for name in self.names:
            place = self.probes.places[name]
            choices[place] = np.append(self.probes.points[name], self.probes.blanks[name])
        numbers = [place for place in choices if inputs[place].type == "number"]
        climber = Climber(lambda x: sign * self.measure(x)[0], self.measure.steps, choices, numbers)
        row, height = climber.climb(rows)
        return Extreme(row, sign * height)

    def aim(self, rows: Floats, lows: Floats, highs: Floats) -> tuple[Floats, Flags]:
        """Change one input of each applicant so that the value lies strictly between their low and
        high, or is their low where those are the same. Also flags those for whom that worked."""
        inputs = [self.probes.inputs[self.probes.places[name]] for name in self.names]
        inputs = [input for input in inputs if is_continuous(input)]
        if not inputs or not len(rows):
            return rows, np.zeros(len(rows), dtype=bool)
        turn, each = np.arange(len(rows)) % len(inputs), np.arange(len(rows))
        places = np.array([self.probes.places[input.name] for input in inputs])[turn]
        is_date = np.array([input.date for input in inputs])[turn]

        def side(which: Any, cells: Floats) -> Floats:
            """-1 where the value is too low, 1 where too high, and 0 where it is as wanted."""
            tried = rows[which]
            tried[np.arange(len(tried)), places[which]] = cells
            (value,), low, high = self.measure(tried), lows[which], highs[which]
            inside = (low < value) & (value < high) | (value == low) & (low == high)
            return np.where(inside, 0.0, np.where(value <= low, -1.0, value * 0 + 1))

        points = [self.probes.points[input.name] for input in inputs]
        spread = np.linspace(0, 1, _BRACKETS)
        cells = np.array([p[np.round(spread * (len(p) - 1)).astype(int)] for p in points])[turn]
        sides = side(np.repeat(each, _BRACKETS), cells.ravel()).reshape(cells.shape)
        crossed = sides[:, :-1] * sides[:, 1:] < 0
        at, hit = crossed.argmax(axis=1), (sides == 0).any(axis=1)
        found = cells[each, (sides == 0).argmax(axis=1)]
        pending = np.flatnonzero(crossed.any(axis=1) & ~hit)
        starts, stops, start_side = (
            part[pending] for part in (cells[each, at], cells[each, at + 1], sides[each, at])
        )

        def like_stop(pairs: Any, middles: Floats) -> Floats:
            part_day = is_date[pending[pairs]] & (middles % 1 != 0)
            return np.where(part_day, math.nan, -start_side[pairs] * side(pending[pairs], middles))

        for pairs, middles, middle_sides in bisect(like_stop, starts, stops):
            found[pending[pairs]], hit[pending[pairs]] = middles, middle_sides == 0
        aimed = rows.copy()
        aimed[each[hit], places[hit]] = found[hit]
        return aimed, hit

"""Each variable's axis: the stretch that is worth drawing, and the data's histogram along it.

To protect applicants, nothing here depends on the few highest or lowest values, or shows fewer than
`FEWEST` rows.
"""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from matplotlib.axis import Axis, XAxis
from matplotlib.ticker import MaxNLocator

from fuzzylang.analysis.explain.words import as_cell, figure, is_share
from fuzzylang.analysis.search.breakpoints import shape_breakpoints
from fuzzylang.analysis.small_counts import FEWEST
from fuzzylang.engine.plan import Floats
from fuzzylang.model.rulebase import Input, Output, RuleBase, Term, Variable
from fuzzylang.render.pictures import wrapped

LARGEST = 1e150  # beyond this, the arithmetic of drawing overflows

Ends = tuple[float, float]

_YEAR_2024 = (19_723.0, 20_088.0)
_ROUND = (1, 2, 5, 10)


@dataclass(frozen=True)
class Scale:
    """A variable's axis. `marks` are the rules' breakpoints; `values` and `weights` are the data's.

    With `rounded`, the bars are rounded, since exact ones could reveal a count that the page hides.
    """

    base: RuleBase
    variable: Variable
    marks: tuple[float, ...] = ()
    values: Floats | None = None
    weights: Floats | None = None
    rounded: bool = False

    @cached_property
    def ends(self) -> Ends:
        low, high = np.clip(self._stretch(), -LARGEST, LARGEST).tolist()
        return (low, high) if low < high else _padded((low,))

    def _stretch(self) -> Ends:
        variable, marks = self.variable, self.marks
        if variable.values:
            return 0, len(variable.values) - 1
        if isinstance(variable, Output) and variable.range:
            return variable.range
        low, high = _padded(marks) if marks else self._bulk or variable.range or self._default_ends
        if marks and self._bulk:
            reach = 4 * (high - low)
            low = min(low, max(self._bulk[0], low - reach))
            high = max(high, min(self._bulk[1], high + reach))
        if marks:
            low, high = round_ends(low, high, 12)
        if variable.range:
            least, most = variable.range
            inside = max(low, least), min(high, most)
            if most - least <= 2 * (high - low) or inside[0] >= inside[1]:
                return variable.range
            return inside
        return low, high

    def points(self, count: int) -> Floats:
        """Where to draw a curve: at `count` even steps, and on both sides of each mark."""
        if self.variable.values:
            return np.arange(len(self.variable.values), dtype=float)
        points = curve_points(self.ends, self.marks[:: len(self.marks) // count + 1], count)
        return np.unique(points.round()) if self.variable.type == "date" else points

    @cached_property
    def histogram(self) -> tuple[Floats, Floats] | None:
        """The edges of the bars, and the share of the rows in each."""
        if self.values is None or len(self.values) < FEWEST:
            return None
        edges = bar_edges(self.variable, self.ends, self.values)
        last_edge_counts = bool(self.variable.range and self.variable.range[1] == edges[-1])
        drawn = last_edge_counts | (self.values != edges[-1])
        weights = np.ones(len(self.values)) if self.weights is None else self.weights
        counts, _ = np.histogram(self.values[drawn], edges)
        totals, _ = np.histogram(self.values[drawn], edges, weights=weights[drawn])
        parts = np.append(counts, len(self.values) - counts.sum())
        if self.rounded or ((parts > 0) & (parts < FEWEST)).any():
            # To the nearest ten rows, so that the whole less the bars gives no small count.
            totals = totals * ((counts + FEWEST) // 10 * 10) / np.maximum(counts, 1)
        shares = totals / (weights.sum() or 1)
        return (edges, shares) if shares.any() else None

    def label(self, axis: Axis, ticks: int | None = None) -> None:
        """Name an axis, and write its numbers as the file does."""
        variable, across = self.variable, isinstance(axis, XAxis)
        unit = variable.unit if isinstance(variable, Input) else None
        words = wrapped(
            f"{variable.label} ({unit})" if unit else variable.label, 34 if across else 20
        )
        axis.set_label_text(words)
        if variable.values:
            every = len(variable.values) // (13 if across else 41) + 1
            name_ticks(axis, variable.values, every)
        else:
            dated = variable.type == "date"
            short = all(len(self.spelt(end, 2)) <= 4 for end in self.ends)
            ticks = 2 if dated else ticks or (7 if short else 4)
            axis.set_major_locator(MaxNLocator(ticks, steps=_ROUND, integer=dated))
            axis.set_major_formatter(lambda number, _: self.spelt(number, 10))

    def spelt(self, number: float, digits: int = 3) -> str:
        cell = as_cell(self.variable, number)
        if not isinstance(cell, float):
            return cell or ""
        if self._is_share:
            return figure(100 * cell, digits) + "%"
        for size, letter in ((1e9, "bn"), (1e6, "m")):
            if size <= abs(cell) < 1e12:
                return figure(cell / size, digits) + letter
        return figure(cell, digits)

    @cached_property
    def _is_share(self) -> bool:
        unit = isinstance(self.variable, Input) and self.variable.unit
        return not unit and is_share(self.base, self.variable)

    @property
    def _default_ends(self) -> Ends:
        return _YEAR_2024 if self.variable.type == "date" else (0.0, 10.0)

    @cached_property
    def _bulk(self) -> Ends | None:
        """Round numbers between which nearly all of the data lies."""
        if self.values is None or len(self.values) < 2 * FEWEST:
            return None
        tail = max(FEWEST - 1, len(self.values) // 50)
        low, high = np.sort(self.values)[[tail, -1 - tail]]
        return round_ends(low, high, 8) if low < high else None


def curve_points(ends: Ends, marks: Sequence[float], count: int) -> Floats:
    """`count` even steps, and a point on each side of every mark, so that corners are sharp."""
    low, high = ends
    beside = np.add.outer(np.array(marks), np.array([-1e-7, 0, 1e-7]) * (high - low))
    return np.unique(np.clip(np.append(np.linspace(low, high, count), beside), low, high))


def bar_edges(variable: Variable, ends: Ends, values: Floats) -> Floats:
    """A histogram's edges: round numbers, or a bar for each category or each of a few counts."""
    low, high = ends
    whole = bool(len(values)) and bool((values % 1 == 0).all())
    if variable.values:
        return np.arange(len(variable.values) + 1, dtype=np.float64) - 0.5
    if whole and 1 <= high - low <= 30:
        return np.arange(math.ceil(low), math.floor(high) + 2, dtype=np.float64) - 0.5
    return _round_ticks(low, high, min(max(len(values) // 20, 4), 25))


def name_ticks(axis: Axis, names: Sequence[str], every: int = 1) -> None:
    """Label an axis with names: slanted if crowded along the foot, or downward at the side."""
    places, across = range(0, len(names), every), isinstance(axis, XAxis)
    labels = [wrapped(names[at], 16, 1 if across or len(names) > 8 else 2) for at in places]
    if across and len(labels) * max(map(len, labels)) > 21:
        axis.set_ticks(places, labels, rotation=40, ha="right", rotation_mode="anchor")
    else:
        axis.set_ticks(places, labels)
    if not across:
        axis.axes.set_ylim(len(names) - 0.5, -0.5)


def tall_enough(names: Sequence[str]) -> float:
    """The height of a chart with these names down its side."""
    two_lines = len(names) <= 8 and any("\n" in wrapped(name, 16) for name in names)
    return max(2.3, 1.1 + (0.3 if two_lines else 0.17) * min(len(names), 41))


def marks_of(terms: Iterable[Term], numbers: Iterable[float] = ()) -> tuple[float, ...]:
    """The numbers, and the places where these terms bend or level off."""
    found = set(numbers)
    with np.errstate(all="ignore"):
        for shape in filter(None, (term.shape for term in terms)):
            found.update(shape_breakpoints(shape, (0.03, 0.97)))
    return tuple(sorted(float(x) for x in found if abs(x) < LARGEST))


def round_ends(low: float, high: float, steps: int) -> Ends:
    """The round numbers just outside `low` and `high`, on an axis of at most so many steps."""
    ticks = _round_ticks(low, high, steps)
    return float(ticks[0]), float(ticks[-1])


def _round_ticks(low: float, high: float, steps: int) -> Floats:
    """Matplotlib's ticks, with 0.30000000000000004 made 0.3, so that 0.3 is in the bar above."""
    ticks = MaxNLocator(steps, steps=_ROUND).tick_values(low, high)
    return np.array([float(f"{tick:.14g}") for tick in ticks])


def _padded(marks: tuple[float, ...]) -> Ends:
    """The ends of an axis with a margin around the marks, which does not cross zero."""
    low, high = marks[0], marks[-1]
    size = max(abs(low), abs(high))
    room = (high - low) / 2 if high - low > 1e-6 * size else size / 2 or 1.0
    return (max(low - room, 0.0) if low >= 0 < high else low - room), high + room

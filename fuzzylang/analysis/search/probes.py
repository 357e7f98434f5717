"""Probes: made-up applicants, at and between the breakpoints of a rule base.

Applicants are the rows of an array with one column for each input, in file order. They hold cells
as the engine takes them: before `scale`, with NaN for a blank and a category's number for its text.
"""

import math
from collections.abc import Iterable
from datetime import timedelta
from typing import Any

import numpy as np

from fuzzylang.analysis.search.blanks import missing_cells
from fuzzylang.analysis.search.breakpoints import DAYS, EPOCH, rule_breakpoints
from fuzzylang.analysis.search.clauses import clauses
from fuzzylang.analysis.search.partitions import UNLIMITED, Partition
from fuzzylang.analysis.search.rounding import round_between
from fuzzylang.engine.plan import Floats
from fuzzylang.model.rulebase import Cell, Input, RuleBase, fold
from fuzzylang.syntax import nodes
from fuzzylang.tables import dates

Applicant = dict[str, Cell | None]

# An input with no range is taken to stay within this, so that products do not overflow.
_LARGEST = 1e18
# For an input of which the file says nothing: counts, months, shares, and sums of money.
_USUAL = [*range(13), 0.1, 0.5, 20, 50, -0.5, -1, -10, -1000, *(10.0**n for n in range(2, 7))]


class Probes:
    """By input: `places` has its column in the array, `partitions` its values as rules see them,
    `points` the cells to try, and `blanks` the missing cells that rules tell apart."""

    def __init__(self, base: RuleBase) -> None:
        self.inputs = base.inputs
        self.breakpoints = rule_breakpoints(base)
        self.places = {input.name: place for place, input in enumerate(base.inputs)}
        coded = _with_codes_told_apart(base)
        self.partitions = {
            i.name: _partition(i, self.breakpoints.get(nodes.Name(i.name), ()), i.name in coded)
            for i in base.inputs
        }
        self.blanks = {name: p.codes[p.blank] for name, p in self.partitions.items()}
        optional = sum(bool(len(cells)) for cells in self.blanks.values())
        most = optional if base.most_missing is None else base.most_missing
        self._share_blank = min(0.2, 0.5 * most / max(optional, 1))
        self.points = {i.name: _points(i, self.partitions[i.name]) for i in base.inputs}

    def sample(self, count: int, seed: int = 0) -> Floats:
        """Applicants with cells drawn from the points. In the first half none is blank."""
        rng = np.random.default_rng(seed)
        rows = np.empty((count, len(self.inputs)))
        for place, input in enumerate(self.inputs):
            partition, points = self.partitions[input.name], self.points[input.name]
            preferred = cells_of(input, partition.points[~partition.blank])
            preferred = preferred if len(preferred) > 3 else points
            column = np.where(
                rng.random(count) < 0.6, *(rng.choice(x, count) for x in (preferred, points))
            )
            if len(self.blanks[input.name]):
                blank = (np.arange(count) >= count / 2) & (rng.random(count) < self._share_blank)
                column[blank] = np.resize(self.blanks[input.name], blank.sum())
            rows[:, place] = column
        return rows

    def columns(self, rows: Floats) -> dict[str, Floats]:
        """These applicants as columns, which is how `Scorer.score` takes them."""
        return {name: rows[:, place] for name, place in self.places.items()}

    def applicant(self, row: Floats) -> Applicant:
        """One applicant as a user would type them."""
        return {i.name: spelt(i, float(cell)) for i, cell in zip(self.inputs, row, strict=True)}


def domain(input: Input) -> tuple[float, float]:
    """The values that rules can see in a cell that is not blank."""
    if input.values:
        return -1.0 if input.when_outside == "keep" else 0.0, len(input.values) - 1.0
    low, high = -_LARGEST, _LARGEST
    if isinstance(input.scale, tuple):
        low, high = min(y for _, y in input.scale), max(y for _, y in input.scale)
    if input.range and input.when_outside != "keep":
        ends = np.clip((low, high), *input.range) if isinstance(input.scale, tuple) else input.range
        return float(ends[0]), float(ends[1])
    return low, high


def spelt(input: Input, cell: float) -> Cell | None:
    """A cell as a table has it: categories and dates as text, and None for a blank."""
    if math.isnan(cell):
        return None
    if input.date:
        day = EPOCH + timedelta(days=cell)
        return day.strftime((input.date_format or "%Y-%m-%d").replace("%-", "%"))
    if not input.values:
        return cell + 0.0
    unlisted = "something else"
    while fold(unlisted) in input.codes:
        unlisted += " again"
    return input.values[int(cell)] if cell >= 0 else unlisted


def cells_of(input: Input, values: Floats) -> Floats:
    """The cells that `scale` turns into these values."""
    if input.scale == 1.0:
        return values
    if isinstance(input.scale, tuple):
        given, scaled = zip(*sorted(input.scale, key=lambda point: point[1]), strict=True)
        return np.array([float(f"{cell:.15g}") for cell in np.interp(values, scaled, given)])
    cells = values / input.scale
    tidy = np.array([float(f"{cell:.15g}") for cell in cells])
    return np.where(tidy * input.scale == values, tidy, cells)


def thinned(items: Any, most: int) -> Any:
    """At most so many of an array's items, evenly spread, with the first and the last."""
    return items[np.linspace(0, len(items) - 1, min(len(items), most)).round().astype(int)]


def is_continuous(input: Input) -> bool:
    """Whether a search may try cells between its points. A date's are then whole days."""
    return not input.values and (not input.date or _as_read(input, DAYS[1]) == DAYS[1])


def _as_read(input: Input, day: float) -> float:
    """A day as it reads back from the input's date format, which may omit the day or month."""
    if not input.date_format:
        return day
    read = dates.by_format(str(spelt(input, day)), input.date_format)
    return read if math.isfinite(read) else day


def _with_codes_told_apart(base: RuleBase) -> set[str]:
    tests = (clause for rule in base.rules for clause in clauses(rule.condition))
    return {
        c.variable.text for c in tests if isinstance(c, nodes.IsMissing) and (c.code or c.blank)
    }


def _partition(input: Input, breakpoints: Iterable[float], each_code: bool) -> Partition:
    """An input's partition. Without `each_code`, one cell stands for all that are scored alike."""
    ways = missing_cells(input)
    if not each_code:
        ways = [*{repr(way.value): way for way in reversed(ways)}.values()][::-1]
    partition = _values(input, breakpoints, [way.value for way in ways])
    partition.codes[partition.blank] = [way.cell for way in ways]
    return partition


def _values(input: Input, breakpoints: Iterable[float], blanks: list[float]) -> Partition:
    low, high = domain(input)
    if input.values:
        return Partition.of(np.arange(low, high + 1), blanks)
    if input.date:
        return Partition.of(sorted({_as_read(input, day) for day in DAYS}), blanks)
    partition = Partition.through([*breakpoints, *(input.range or ())], low, high, blanks)
    coded = np.isin(cells_of(input, partition.points), input.special_codes) & (
        partition.lows == partition.highs
    )
    clamped = np.isin(partition.points, (low, high)) & (input.when_outside == "clamp")
    return partition.keeping(~coded | clamped | partition.blank | coded[~partition.blank].all())


def _points(input: Input, partition: Partition) -> Floats:
    """The partition's points, with more between them, just beside them, and far beyond them."""
    points = partition.points[~partition.blank]
    if input.type != "number":
        return points
    low, high = domain(input)
    start, stop = points[:-1], points[1:]
    sliver = (stop - start) * 1e-3
    more = [
        round_between(start, stop),
        round_between(start, start + sliver),
        round_between(stop - sliver, stop),
    ]
    if max(-low, high) >= UNLIMITED:
        far = abs(points).max() * np.array([-10.0, 10.0])
        more.append(np.array(_USUAL) if len(points) <= 3 else far)
    elif len(points) < 12:
        even = np.linspace(low, high, 13)
        more.append(round_between(even[:-1], even[1:], 0.0))
    values = np.unique(np.clip(np.hstack([points, *more]), low, high))
    bends = [cell for cell, _ in input.scale] if isinstance(input.scale, tuple) else []
    cells = np.unique(np.hstack([cells_of(input, values), bends]))
    usable = cells[~np.isin(cells, input.special_codes)]
    return usable if len(usable) else cells

"""Bands that do not meet, or that overlap, as `age < 25` and `26 <= age <= 40` leave out 25.

A band is a rule that cuts a number with sharp edges. Rules are bands of one table if they conclude
the same output and their other clauses are the same. Authors also leave out a band that is worth
nothing, and stack one cut-off on another, so only what looks like a slip is reported.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cached_property
from itertools import islice, pairwise
from typing import NamedTuple

import numpy as np

from fuzzylang.analysis.check.checker import Checker
from fuzzylang.analysis.check.regions import Box, members
from fuzzylang.analysis.check.usage import Findings
from fuzzylang.analysis.check.wording import place, rule_name
from fuzzylang.analysis.search.partitions import Partition
from fuzzylang.engine.outputs import Firing, concluded_amount
from fuzzylang.engine.plan import Floats
from fuzzylang.model.primitives import is_constant
from fuzzylang.model.rulebase import Input, Output
from fuzzylang.syntax import nodes
from fuzzylang.syntax.diagnostics import Diagnostic, warning

# Each slip takes a search for an example.
_MOST_SLIPS = 20
# An interval is narrow if its width is at most this share of the numbers in it.
_NARROW = 0.1


class BandRule(NamedTuple):
    """A rule that is a band. `points` is the set of partition points where it fires, as bits."""

    points: int
    firing: Firing


def band_slips(checker: Checker, fractional: Collection[str] = ()) -> Findings:
    """Gaps and overlaps between bands. `fractional` names inputs known to hold fractions."""
    for output in checker.base.outputs:
        slips = (slip for table in _tables(checker, output) for slip in table.slips())
        for finding, box in islice(slips, _MOST_SLIPS):
            if len(rows := _scored_in(checker, output, box, fractional)):
                yield replace(finding, example=checker.example(rows))


@dataclass(frozen=True)
class BandTable:
    """Bands in rising order, on the quantity with this `key`, for the applicants in `others`."""

    checker: Checker
    output: Output
    key: int
    others: Box
    bands: list[BandRule]

    @property
    def partition(self) -> Partition:
        return self.checker.regions.partitions[self.key]

    def slips(self) -> Iterator[tuple[Diagnostic, Box]]:
        yield from self._gaps()
        if not self.output.kind.first_rule_decides:
            yield from self._overlaps()

    def _gaps(self) -> Iterator[tuple[Diagnostic, Box]]:
        ending = {band.points.bit_length(): band for band in self.bands}
        starting = {_first(band.points): band for band in self.bands}
        uncovered = self.partition.stated
        for band in self.bands:
            uncovered &= ~band.points
        edges = [*members(uncovered ^ uncovered << 1)]
        for start, stop in zip(edges[::2], edges[1::2], strict=True):
            gap, below, above = (1 << stop) - (1 << start), ending.get(start), starting.get(stop)
            beside = above or below
            if beside and self._is_slip(gap, below, above) and not self._has_own_rule(gap):
                message = f"no band of `{self.output.name}` applies where {self._where(gap)}"
                hint = "make the bands meet or, if that is meant, add a rule for these values"
                finding = warning("band-gap", beside.firing.rule.span, message, hint)
                yield finding, self.others | {self.key: gap}

    def _is_slip(self, gap: int, below: BandRule | None, above: BandRule | None) -> bool:
        beside = [band for band in (below, above) if band]
        if not any(band.points & self.partition.stretches for band in beside):
            return False  # single values, such as codes
        low, high = self._ends(gap)
        if not (below and above):
            return low == high and self._breaks_a_trend(gap, below, above)
        same_sign = self._worth(below) * self._worth(above) > 0
        if self._is_one_value(gap) or (same_sign and self._is_narrow(gap)):
            return True
        return self._breaks_a_trend(gap, below, above)

    def _breaks_a_trend(self, gap: int, below: BandRule | None, above: BandRule | None) -> bool:
        """Whether the bands' points rise or fall steadily, but for a gap about as wide as one."""
        before = [self._worth(band) for band in (self.bands[0], below) if band and below]
        after = [self._worth(band) for band in (above, self.bands[-1]) if band and above]
        band_sized = bool(np.ptp(self._ends(gap)) <= 2 * self._widest_in_trend)
        return band_sized and not _is_trend([*before, 0.0, *after])

    @cached_property
    def _widest_in_trend(self) -> float:
        """The width of the widest inner band, or -1 if the bands' points make no trend."""
        inner = self.bands[1:-1] if _is_trend([*map(self._worth, self.bands)]) else []
        return max((float(np.ptp(self._ends(band.points))) for band in inner), default=-1.0)

    def _has_own_rule(self, gap: int) -> bool:
        boxes = (box for rule in self.checker.possible[self.output.name] for box in rule)
        return any(self.key in box and not box[self.key] & ~gap for box in boxes)

    def _overlaps(self) -> Iterator[tuple[Diagnostic, Box]]:
        stated, adds = self.partition.stated, self.output.kind.adds_points
        for lower, upper in pairwise(self.bands):
            shared = lower.points & upper.points
            agree = not adds and lower.firing.conclusion == upper.firing.conclusion
            if agree or shared in (0, lower.points, upper.points):
                continue
            in_a_table = len(self.bands) > 2 and lower.points | upper.points != stated
            if in_a_table or self._is_narrow(shared):
                other = rule_name(lower.firing.rule, self.checker.base)
                message = f"this band and {other} both apply where {self._where(shared)}"
                hint = "leave those values to one of them, as with `<` beside `>=`"
                finding = warning("band-overlap", upper.firing.rule.span, message, hint)
                yield finding, self.others | {self.key: shared}

    def _worth(self, band: BandRule) -> float:
        """The points that a band adds, or 0 if that is no fixed number."""
        if not self.output.kind.adds_points:
            return 0.0
        amount = concluded_amount(self.output, band.firing, self.checker.graph.row).value
        return float(amount) if is_constant(amount) else 0.0

    def _ends(self, points: int) -> tuple[float, float]:
        low, high = self.partition.lows[_first(points)], self.partition.highs[_last(points)]
        return float(low), float(high)

    def _is_narrow(self, points: int) -> bool:
        low, high = self._ends(points)
        return high - low <= _NARROW * max(abs(low), abs(high))

    def _is_one_value(self, gap: int) -> bool:
        """Whether a gap holds at most one number with as many decimals as its ends.

        Zero and other small counts are often left out on purpose, as the neutral case.
        """
        low, high = self._ends(gap)
        if low == high:
            return low != 0
        step = 10.0 ** -max(_decimals(low), _decimals(high))
        first, last = self.partition.points[[_first(gap), _last(gap)]].tolist()
        values = round((high - low) / step) - 1 + (first == low) + (last == high)
        return values <= 1 and max(abs(low), abs(high)) >= 10 * step

    def _where(self, points: int) -> str:
        quantity = self.checker.regions.quantities[self.key]
        return place(quantity, self.partition, points, self.checker.base)


def _tables(checker: Checker, output: Output) -> Iterator[BandTable]:
    regions = checker.regions
    groups: dict[tuple[int, frozenset[tuple[int, int]]], list[BandRule]] = defaultdict(list)
    rules = zip(checker.graph.firings[output.name], checker.possible[output.name], strict=True)
    for firing, boxes in rules:
        for key, points in boxes[0].items() if len(boxes) == 1 else ():
            partition = regions.partitions[key]
            if partition.stretches and points & partition.stated:
                others = frozenset(item for item in boxes[0].items() if item[0] != key)
                groups[key, others].append(BandRule(points & partition.stated, firing))
    for (key, others), bands in groups.items():
        if len(bands) > 1 and len(sharp := _sharp(checker, output, key, bands)) > 1:
            sharp.sort(key=lambda band: (_first(band.points), _last(band.points)))
            yield BandTable(checker, output, key, dict(others), sharp)


def _sharp(checker: Checker, output: Output, key: int, bands: list[BandRule]) -> list[BandRule]:
    """The bands with sharp edges: those that fire fully wherever they fire at all."""
    return [
        band
        for band in bands
        for box in checker.regions.certain(band.firing.rule, output)[:1]
        if not band.points & ~box.get(key, 0)
    ]


def _scored_in(checker: Checker, output: Output, box: Box, fractional: Collection[str]) -> Floats:
    """Applicants in a box who get a result, and whose cells could be real."""
    rows = checker.inside(box)
    for column, input in enumerate(checker.base.inputs):
        rows[:, column] = rows[:, column].round(_likely_decimals(checker, input, fractional))
    for key, points in box.items():
        rows = rows[checker.within(rows, key, points)]
    (results,) = checker.search(nodes.Name(output.name)).measure(rows)
    return np.asarray(rows[~np.isnan(results)])


def _likely_decimals(checker: Checker, input: Input, fractional: Collection[str]) -> int:
    """The decimals that an input's cells likely have, judged by its cut-offs.

    Whole cut-offs suggest a count, and large ones with two decimals a sum of money.
    """
    numbers = checker.breakpoints.get(nodes.Name(input.name), ())
    decimals = max(map(_decimals, numbers), default=0)
    if input.scale == 1.0 and not decimals and input.name not in fractional:
        return 0
    return 2 if input.scale == 1.0 and decimals <= 2 and max(numbers, default=0) >= 100 else 12


def _is_trend(numbers: list[float]) -> bool:
    return sorted(numbers) in (numbers, numbers[::-1])


def _decimals(number: float) -> int:
    return max(-int(Decimal(f"{number:.12g}").as_tuple().exponent), 0)


def _first(points: int) -> int:
    return _last(points & -points)


def _last(points: int) -> int:
    return points.bit_length() - 1

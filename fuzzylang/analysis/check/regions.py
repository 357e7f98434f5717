"""Where rules hold, and which applicants a set of rules leaves out.

A box is a condition joined only by AND: for some quantities, it allows some points of their
partitions. A rule holds in a few boxes, and a hole is a box that meets none of a set of them.

Quantities are taken to be independent, so a place that is found here may be one where no
applicant can be. A place that is not found is one where none is.
"""

import operator
from collections.abc import Callable, Container, Iterator, Sequence
from functools import cache, reduce
from itertools import accumulate
from typing import Any, Literal, cast

import numpy as np

from fuzzylang.analysis.search.clauses import (
    Quantity,
    hedged,
    is_category,
    thresholds,
)
from fuzzylang.analysis.search.partitions import Partition, bits
from fuzzylang.model import literals
from fuzzylang.model.expressions import Formula
from fuzzylang.model.operators import COMPARISONS, at_least
from fuzzylang.model.rulebase import Output, RuleBase, fold
from fuzzylang.model.rules import weight
from fuzzylang.model.shapes import Shape, Trapezoid
from fuzzylang.syntax import nodes

# For each quantity that it limits, by number, the set of points that it allows.
Box = dict[int, int]
Level = Literal["any", "half", "full"]

_REACHES: dict[Level, Callable[[Any], Any]] = {
    "any": lambda grade: grade > 0,
    "half": lambda grade: at_least(grade, 0.5) > 0,
    "full": lambda grade: grade >= 1,
}
_MOST_BOXES = 256
_MOST_COMPARED = 16


def common(a: Box, b: Box) -> Box | None:
    both = a | {key: points & a.get(key, points) for key, points in b.items()}
    return both if all(both.values()) else None


def members(points: int) -> Iterator[int]:
    while points:
        lowest = points & -points
        yield lowest.bit_length() - 1
        points ^= lowest


class Regions:
    """Turns conditions into boxes. Each quantity has a number, its key.

    An `outer` box contains every applicant for whom a condition holds, and perhaps more. Any other
    contains only such applicants.
    """

    def __init__(self, base: RuleBase, partitions: dict[Quantity, Partition]) -> None:
        self._base = base
        self.quantities = list(partitions)
        self.partitions = list(partitions.values())
        self.keys = {quantity: key for key, quantity in enumerate(partitions)}
        self._clause = cache(self._clause_boxes)

    def possible(self, rule: nodes.Rule, output: Output) -> list[Box]:
        """Boxes that hold every applicant for whom the rule fires."""
        return self.holding(rule.condition, output) if weight(rule) else []

    def holding(self, condition: nodes.Node, output: Output) -> list[Box]:
        boxes = self._boxes(condition, "half" if _decides_by_halves(output) else "any", False, True)
        return [box for box in boxes if not self._lacks_too_many(box)]

    def _lacks_too_many(self, box: Box) -> bool:
        """Whether everybody in it has more missing inputs than the file scores."""
        if self._base.most_missing is None:
            return False
        blank = {self.quantities[key] for key in box if not box[key] & self.partitions[key].stated}
        inputs = {nodes.Name(input.name) for input in self._base.inputs}
        return len(blank & inputs) > self._base.most_missing

    def tested(self, clause: nodes.Node) -> Quantity:
        """The quantity that a clause is about; of a chained comparison, the first."""
        if isinstance(clause, nodes.IsTerm | nodes.IsMissing):
            return clause.variable
        if isinstance(clause, nodes.IsIn) and is_category(clause.subject, self._base):
            return clause.subject
        return thresholds(cast(nodes.Comparison, clause))[0].quantity

    def certain(self, rule: nodes.Rule, output: Output) -> list[Box]:
        """Boxes in which a rule of a `first` output is sure to fire."""
        level: Level = "half" if _decides_by_halves(output) else "full"
        return self._boxes(rule.condition, level, False, False)

    def _boxes(self, node: nodes.Node, level: Level, negated: bool, outer: bool) -> list[Box]:
        if isinstance(node, nodes.Not):
            return self._boxes(node.operand, level, not negated, outer)
        if not isinstance(node, nodes.And | nodes.Or):
            return self._clause(node, level, negated, outer)
        parts = [self._boxes(operand, level, negated, outer) for operand in node.operands]
        return _all(parts, outer) if isinstance(node, nodes.And) != negated else _any(parts)

    def _clause_boxes(
        self, clause: nodes.Node, level: Level, negated: bool, outer: bool
    ) -> list[Box]:
        def where(quantity: Quantity, grade: Callable[[Partition], Any]) -> list[Box]:
            key = self.keys[quantity]
            partition = self.partitions[key]
            with np.errstate(all="ignore"):
                grades = grade(partition) + np.zeros(len(partition.points))
                holds = _REACHES[level](1 - grades if negated else grades)
            known = isinstance(clause, nodes.IsMissing) | ~np.isnan(partition.points)
            return [{key: points}] if (points := bits(holds & known)) else []

        def compared(quantity: Quantity, operator: str, number: float) -> list[Box]:
            return where(
                quantity, lambda partition: COMPARISONS[operator](partition.points, number)
            )

        variables = self._base.variables
        match clause:
            case nodes.IsTerm(variable, _, term):
                shape = variables[variable.text].terms[term.text].shape
                assert shape
                if isinstance(shape, Formula):
                    return [{}] if outer else []
                fades = outer and level == "any" and _fades(shape)
                best = np.min if negated else np.max
                return where(
                    variable, lambda a: hedged(clause, best(shape.grade(a.as_rows(fades)), 0))
                )
            case nodes.IsMissing(variable, code) if code:
                return where(variable, lambda partition: partition.codes == literals.number(code))
            case nodes.IsMissing(variable, blank=True):
                return where(
                    variable, lambda partition: partition.blank & np.isnan(partition.codes)
                )
            case nodes.IsMissing(variable):
                return where(variable, lambda partition: partition.blank)
            case nodes.IsIn(nodes.Name(name) as subject, options) if is_category(
                subject, self._base
            ):
                codes = [variables[name].codes[fold(cast(nodes.Text, o).text)] for o in options]
                return where(subject, lambda partition: np.isin(partition.points, codes))
            case nodes.IsIn() | nodes.Comparison():
                parts = [compared(*test) for test in thresholds(clause)]
                if not outer and len({test.quantity for test in thresholds(clause)}) > 1:
                    return []  # one unknown operand makes the whole clause unknown
                every = isinstance(clause, nodes.Comparison) != negated
                return _all(parts, outer) if every else _any(parts)
        return [] if negated else [{}]


def _fades(shape: Shape) -> bool:
    """Whether it only nears 0 or 1, so that rounding decides where it reaches them."""
    return shape.top is not None and not isinstance(shape, Trapezoid)


def _decides_by_halves(output: Output) -> bool:
    """Whether it is a `first` output with min and max, which can be judged clause by clause."""
    return output.kind.first_rule_decides and (output.conjunction, output.disjunction) == (
        "min",
        "max",
    )


def _all(parts: Sequence[list[Box]], outer: bool) -> list[Box]:
    boxes: list[Box] = [{}]
    for part in sorted(parts, key=len):
        if len(boxes) * len(part) > max(_MOST_BOXES, len(part)):
            return boxes if outer else []
        boxes = [both for a in boxes for b in part if (both := common(a, b)) is not None]
    return boxes


def _any(parts: Sequence[list[Box]]) -> list[Box]:
    """The boxes of an OR. Those that limit the same single quantity become one."""
    single: Box = {}
    boxes = [box for part in parts for box in part]
    for key, points in (item for box in boxes if len(box) == 1 for item in box.items()):
        single[key] = single.get(key, 0) | points
    return [{key: points} for key, points in single.items()] + [b for b in boxes if len(b) != 1]


class BudgetSpent(Exception):
    """A search of boxes has used up its steps."""


class Cover:
    """Boxes, indexed by the points that they allow. A set of boxes has one bit for each."""

    def __init__(self, partitions: Sequence[Partition], boxes: Sequence[Box], budget: int) -> None:
        self._axes = partitions
        self._budget = budget
        self.everything = (1 << len(boxes)) - 1
        groups: dict[int, dict[int, int]] = {}
        for number, box in enumerate(boxes):
            for key, points in box.items():
                group = groups.setdefault(key, {})
                group[points] = group.get(points, 0) | 1 << number
        self._limiting = {
            key: reduce(operator.or_, group.values()) for key, group in groups.items()
        }
        self._order = sorted(groups, key=lambda key: -self._limiting[key].bit_count())
        self._allowing = {key: self._by_point(key, group) for key, group in groups.items()}
        later = accumulate(
            (self._limiting[k] for k in reversed(self._order)), operator.or_, initial=0
        )
        self._settled = [self.everything & ~limiting for limiting in later][::-1]
        self._meeting = cache(self._boxes_meeting)
        self._choices = cache(self._distinct)

    def meeting(self, box: Box) -> int:
        """The boxes that have a point in common with this one."""
        limits = (
            self._meeting(key, points) for key, points in box.items() if key in self._limiting
        )
        return reduce(operator.and_, limits, self.everything)

    def hole(self, within: Box, boxes: int) -> Box | None:
        """A part of `within` that none of the boxes meets, if there is one.

        It settles one quantity at a time, and leaves a branch as soon as a box covers all of it.
        """
        pending: list[tuple[int, int, Box]] = [(0, boxes & self.meeting(within), within)]
        seen = set()
        while pending:
            depth, alive, box = pending.pop()
            if not alive:
                return box
            if alive & self._settled[depth] or (depth, alive) in seen:
                continue
            seen.add((depth, alive))
            while not alive & self._limiting[self._order[depth]]:
                depth += 1
            key = self._order[depth]
            choices = self._choices(key, box.get(key, self._axes[key].everything))
            self._spend(len(choices))
            left = {alive & allowing: point for allowing, point in reversed(choices.items())}
            pending += [(depth + 1, rest, box | {key: 1 << left[rest]}) for rest in _least(left)]
        return None

    def widened(self, hole: Box, unordered: Container[int]) -> Box:
        """The hole made as large as possible, with limits on as few quantities as possible."""
        hole = dict(hole)
        for key in [*hole][::-1]:
            for points in (self._axes[key].everything, self._axes[key].stated):
                if not hole[key] & ~points and not self.meeting(hole | {key: points}):
                    hole[key] = points
        hole = {key: points for key, points in hole.items() if points != self._axes[key].everything}
        for key in hole.keys() & self._allowing.keys():
            others = self.meeting({other: hole[other] for other in hole if other != key})
            free = bits(np.array([not boxes & others for boxes in self._allowing[key]]))
            free &= self._axes[key].stated if hole[key] & self._axes[key].stated else 0
            hole[key] |= free if key in unordered else _neighbours(free, hole[key])
        return hole

    def _spend(self, steps: int) -> None:
        self._budget -= steps
        if self._budget < 0:
            raise BudgetSpent

    def _by_point(self, key: int, group: dict[int, int]) -> list[int]:
        """For each point, the boxes that allow it, found by sweeping over where they change."""
        changes = [0] * (len(self._axes[key].points) + 1)
        changes[0] = self.everything & ~self._limiting[key]
        for points, boxes in group.items():
            for edge in members(points ^ points << 1):
                changes[edge] ^= boxes
        return [*accumulate(changes[:-1], operator.xor)]

    def _distinct(self, key: int, points: int) -> dict[int, int]:
        """Each set of boxes that allow one of these points, with such a point."""
        self._spend(points.bit_count())
        return {self._allowing[key][point]: point for point in [*members(points)][::-1]}

    def _boxes_meeting(self, key: int, points: int) -> int:
        return reduce(operator.or_, self._choices(key, points), 0)


def _least(sets: dict[int, int]) -> list[int]:
    """The sets of boxes that contain no other, smallest last. Only these can lead to a hole."""
    kept: list[int] = []
    for candidate in sorted(sets, key=int.bit_count):
        if all(smaller & ~candidate for smaller in kept[:_MOST_COMPARED]):
            kept.append(candidate)
    return kept[::-1]


def _neighbours(free: int, start: int) -> int:
    """The unbroken run of free points about a start."""
    while (wider := (start | start << 1 | start >> 1) & free | start) != start:
        start = wider
    return start

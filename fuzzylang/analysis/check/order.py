"""The order of a `first` output's rules: those that never get their turn, or lose it wrongly."""

import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice

import numpy as np

from fuzzylang.analysis.check.regions import Box, Cover, OutOfPatience, common, members
from fuzzylang.analysis.check.subject import Subject
from fuzzylang.analysis.check.usage import Findings
from fuzzylang.analysis.check.wording import rule_name, shown
from fuzzylang.engine.outputs import Firing, concluded_code
from fuzzylang.engine.plan import Floats
from fuzzylang.model.operators import at_least
from fuzzylang.model.primitives import Value, both, select
from fuzzylang.model.rulebase import Output
from fuzzylang.syntax.diagnostics import Diagnostic, warning

_PATIENCE = 1_000_000
_MOST_EXAMPLES = 20
_MOST_RIVALS = 8


class Ladder:
    """`live` has the rules that can fire, in order, each with the boxes in which it can."""

    def __init__(
        self, subject: Subject, output: Output, live: Sequence[tuple[Firing, list[Box]]]
    ) -> None:
        self._subject, self._output, self._live = subject, output, live
        self._boxes: list[Box] = []
        self._owners: list[Firing] = []
        self._above = []
        for firing, _ in live:
            self._above.append(len(self._boxes))
            certain = subject.regions.certain(firing.rule, output)
            self._boxes += certain
            self._owners += [firing] * len(certain)
        self._cover = Cover(subject.regions.axes, self._boxes, _PATIENCE)
        self._examples = _MOST_EXAMPLES
        self._shadowed = {*self._without_a_turn()}
        self.deciding = [f for place, (f, _) in enumerate(live) if place not in self._shadowed]

    def findings(self) -> Findings:
        yield from map(self._never_decides, sorted(self._shadowed))
        yield from self._bypassed()

    def falls_through(self, limits: Box) -> bool:
        """Whether some applicant may meet none of the rules."""
        return self._has_room(limits, self._cover.everything)

    def _has_room(self, box: Box, boxes: int) -> bool:
        try:
            return self._cover.hole(box, boxes) is not None
        except OutOfPatience:
            return True

    def _without_a_turn(self) -> Iterator[int]:
        """`taken` has the points that a rule above claims whatever the other quantities are,
        which settles a long ladder of cut-offs without a search."""
        taken: Box = {}
        done = 0
        for place, (_, boxes) in enumerate(self._live):
            for single in (box for box in self._boxes[done : self._above[place]] if len(box) == 1):
                taken |= {key: taken.get(key, 0) | points for key, points in single.items()}
            done = self._above[place]
            rests = ({key: p & ~taken.get(key, 0) for key, p in box.items()} for box in boxes)
            if not any(all(r.values()) and self._has_room(r, (1 << done) - 1) for r in rests):
                yield place

    def _never_decides(self, place: int) -> Diagnostic:
        firing, boxes = self._live[place]
        message = "this rule never decides: those above it take all its applicants"
        hint = "move it above them, or delete it"
        self._examples -= 1
        if self._examples >= 0:
            rows = self._subject.inside(boxes[0])
            rows, winners = self._losing(firing, rows)
            if len(rows):
                winner = self._live[int(winners[0])][0]
                message += f", as {self._giving(winner)}"
                example = self._subject.example(rows[winners == winners[0]])
                return replace(
                    warning("shadowed-rule", firing.rule.span, message, hint), example=example
                )
        return warning("shadowed-rule", firing.rule.span, message, hint)

    def _bypassed(self) -> Findings:
        """A knock-out is a rule that is harsher than the fallback. A milder rule above that tests
        all the same things, or is a special case of it, is the next step of a ladder."""
        by_code = [0] * len(self._output.values)
        for number, owner in enumerate(self._owners):
            by_code[self._code(owner)] |= 1 << number
        fallback = self._fallback()
        milder = [sum(by_code[:code]) for code in range(len(by_code))]
        with suppress(OutOfPatience):
            for place, (firing, boxes) in enumerate(self._live):
                rivals = milder[self._code(firing)] & (1 << self._above[place]) - 1
                if rivals and self._code(firing) > fallback and place not in self._shadowed:
                    yield from islice(self._overtaken(firing, boxes, rivals), 1)

    def _overtaken(self, firing: Firing, boxes: list[Box], rivals: int) -> Findings:
        for box in boxes:
            rivals_here = rivals & self._cover.limiting_less_than(box)
            for number in islice(
                members(rivals_here and rivals_here & self._cover.meeting(box)), _MOST_RIVALS
            ):
                rival, owner = self._boxes[number], self._owners[number]
                if self._examples <= 0 or any(common(rival, other) == rival for other in boxes):
                    continue
                self._examples -= 1
                rows, winners = self._losing(firing, self._subject.inside(common(box, rival) or {}))
                rows = rows[[self._live[int(winner)][0] is owner for winner in winners]]
                if len(rows):
                    message = f"a milder rule comes first for some of this rule's applicants: {self._giving(owner)}"
                    hint = "move this rule above it, or leave those applicants out of its condition"
                    finding = warning("shadowed-rule", firing.rule.span, message, hint)
                    yield replace(finding, example=self._subject.example(rows))

    def _losing(self, firing: Firing, rows: Floats) -> tuple[Floats, Floats]:
        """The applicants who meet a rule and get a result, with the place of the rule that gave it."""
        winner: Value = math.nan
        for place, (other, _) in reversed([*enumerate(self._live)]):
            winner = select(at_least(other.strength, 0.5), place, winner)
        result = self._subject.graph.results[self._output.name]
        meets = both(at_least(firing.strength, 0.5), np.equal(result, result))
        met, winners = self._subject.measure(meets, winner)(rows)
        kept = (met > 0) & ~np.isnan(winners)
        return rows[kept], winners[kept]

    def _fallback(self) -> float:
        """The value for those whom no rule singles out. With none, all but the worst are mild."""
        always = (owner for box, owner in zip(self._boxes, self._owners, strict=True) if not box)
        default = self._output.default
        stated = (
            default
            if default is not None and not math.isnan(default)
            else len(self._output.values) - 2
        )
        return next(map(self._code, always), stated)

    def _code(self, firing: Firing) -> int:
        return concluded_code(self._output, firing.conclusion)

    def _giving(self, firing: Firing) -> str:
        (value,) = shown(self._output, self._code(firing))
        return f"{rule_name(firing.rule, self._subject.base)} gives {value}"

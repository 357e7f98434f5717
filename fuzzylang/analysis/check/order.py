"""The order of a `first` output's rules: those that never decide, or lose to a milder one."""

import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from itertools import islice

import numpy as np

from fuzzylang.analysis.check.checker import Checker
from fuzzylang.analysis.check.regions import Box, BudgetSpent, Cover, common, members
from fuzzylang.analysis.check.usage import Findings
from fuzzylang.analysis.check.wording import rule_name, shown
from fuzzylang.analysis.search.inputs import Calculator
from fuzzylang.engine.outputs import Firing, concluded_code
from fuzzylang.engine.plan import Floats
from fuzzylang.model.operators import at_least
from fuzzylang.model.primitives import Value, select
from fuzzylang.model.rulebase import Output
from fuzzylang.syntax.diagnostics import Diagnostic, warning

_BUDGET = 1_000_000
_MOST_TRIES = 30
_MOST_RIVALS = 8


class RuleOrder:
    """`live` has the rules that can fire, in order, each with the boxes in which it can."""

    def __init__(
        self, checker: Checker, output: Output, live: Sequence[tuple[Firing, list[Box]]]
    ) -> None:
        self._checker, self._output, self._live = checker, output, live
        self._boxes: list[Box] = []
        self._owners: list[Firing] = []
        self._above = []
        for firing, _ in live:
            self._above.append(len(self._boxes))
            certain = checker.regions.certain(firing.rule, output)
            self._boxes += certain
            self._owners += [firing] * len(certain)
        self._cover = Cover(checker.regions.partitions, self._boxes, _BUDGET)
        self._tries = _MOST_TRIES
        self._shadowed = {*self._never_reached()}
        self.deciding = [f for place, (f, _) in enumerate(live) if place not in self._shadowed]

    def findings(self) -> Findings:
        yield from map(self._never_decides, sorted(self._shadowed))
        yield from self._lost_to_milder()

    def falls_through(self, limits: Box) -> bool:
        """Whether some applicant may meet none of the rules."""
        return self._has_room(limits, self._cover.everything)

    def _has_room(self, box: Box, boxes: int) -> bool:
        try:
            return self._cover.hole(box, boxes) is not None
        except BudgetSpent:
            return True

    def _never_reached(self) -> Iterator[int]:
        """The places of the rules whose applicants are all taken by rules above them.

        `taken` has the points that a rule above claims whatever the other quantities are, which
        settles a long list of cut-offs without a search.
        """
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
        rows, winners = self._losing(firing, boxes[0])
        if not winners:
            return warning("shadowed-rule", firing.rule.span, message, hint)
        message += f", as when {self._giving(winners[0])}"
        example = self._checker.example(rows[[winner is winners[0] for winner in winners]])
        return replace(warning("shadowed-rule", firing.rule.span, message, hint), example=example)

    def _lost_to_milder(self) -> Findings:
        """Findings on harsh rules that lose some applicants to a milder rule above.

        A milder rule that is a special case of the harsher is a deliberate exception.
        """
        by_code = [0] * len(self._output.values)
        for number, owner in enumerate(self._owners):
            by_code[self._code(owner)] |= 1 << number
        fallback = self._fallback()
        milder = [sum(by_code[:code]) for code in range(len(by_code))]
        with suppress(BudgetSpent):
            for place, (firing, boxes) in enumerate(self._live):
                rivals = milder[self._code(firing)] & (1 << self._above[place]) - 1
                if rivals and self._code(firing) > fallback and place not in self._shadowed:
                    yield from islice(self._overtaken(firing, boxes, rivals), 1)

    def _overtaken(self, firing: Firing, boxes: list[Box], rivals: int) -> Findings:
        for shared, owner in self._overlaps(boxes, rivals):
            rows, winners = self._losing(firing, shared)
            if len(rows := rows[[winner is owner for winner in winners]]):
                message = f"a milder rule takes some of its applicants: {self._giving(owner)}"
                hint = "move this rule above it, or leave those applicants out of its condition"
                finding = warning("shadowed-rule", firing.rule.span, message, hint)
                yield replace(finding, example=self._checker.example(rows))

    def _overlaps(self, boxes: list[Box], rivals: int) -> Iterator[tuple[Box, Firing]]:
        for box in boxes if self._tries > 0 else ():
            for number in islice(members(rivals & self._cover.meeting(box)), _MOST_RIVALS):
                rival = self._boxes[number]
                special_case = any(common(rival, other) == rival for other in boxes)
                if not special_case and not self._only_touch(box, rival):
                    yield common(box, rival) or {}, self._owners[number]

    def _only_touch(self, a: Box, b: Box) -> bool:
        """Whether two stretches of some quantity have no more in common than an end."""
        wide = {key: self._checker.regions.partitions[key].stretches for key in a.keys() & b.keys()}
        return any(a[k] & w and b[k] & w and not a[k] & b[k] & w for k, w in wide.items())

    def _losing(self, firing: Firing, box: Box) -> tuple[Floats, list[Firing]]:
        """Applicants in a box who meet a rule and get a result, with the rule that gave it."""
        self._tries -= 1
        if self._tries < 0:
            return self._checker.sample[:0], []
        rows = self._checker.inside(box)
        rows = rows[self._checker.measure(at_least(firing.strength, 0.5))(rows)[0] > 0]
        results, winners = self._winners(rows)
        kept = ~np.isnan(results + winners)
        return rows[kept], [self._live[int(place)][0] for place in winners[kept]]

    @cached_property
    def _winners(self) -> Calculator:
        winner: Value = math.nan
        for place, (firing, _) in reversed([*enumerate(self._live)]):
            winner = select(at_least(firing.strength, 0.5), place, winner)
        return self._checker.measure(self._checker.graph.results[self._output.name], winner)

    def _fallback(self) -> float:
        """The value for applicants whom no rule singles out, or else the second worst."""
        default = self._output.default
        if default is None or math.isnan(default):
            default = len(self._output.values) - 2
        always = (owner for box, owner in zip(self._boxes, self._owners, strict=True) if not box)
        return next(map(self._code, always), default)

    def _code(self, firing: Firing) -> int:
        return concluded_code(self._output, firing.conclusion)

    def _giving(self, firing: Firing) -> str:
        (value,) = shown(self._output, self._code(firing))
        return f"{rule_name(firing.rule, self._checker.base)} gives {value}"

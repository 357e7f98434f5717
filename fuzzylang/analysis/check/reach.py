"""Rules that can never fire, and the cut-offs and values that no applicant reaches."""

import math
from collections.abc import Iterator
from dataclasses import replace
from functools import reduce

import numpy as np

from fuzzylang.analysis.check.checker import Checker
from fuzzylang.analysis.check.order import RuleOrder
from fuzzylang.analysis.check.regions import Box, common
from fuzzylang.analysis.check.usage import Findings
from fuzzylang.analysis.check.wording import figure, quoted
from fuzzylang.analysis.records import settings_of
from fuzzylang.analysis.search.clauses import (
    Quantity,
)
from fuzzylang.analysis.search.partitions import UNLIMITED, bits
from fuzzylang.engine.outputs import Firing, concluded_code
from fuzzylang.model.primitives import Value, select
from fuzzylang.model.rulebase import Output
from fuzzylang.model.rules import weight
from fuzzylang.syntax import nodes, spelling
from fuzzylang.syntax.diagnostics import Diagnostic, warning


def unreachable(checker: Checker) -> Findings:
    """Findings for each output in order, since a value that nobody gets stops later rules."""
    reach = Reachability(checker)
    for name in checker.base.order:
        output = checker.base.variables[name]
        if isinstance(output, Output) and checker.graph.firings[name]:
            yield from reach.findings(output)


class Reachability:
    """`limits` has, for the quantities that come from outputs, the points that applicants get."""

    def __init__(self, checker: Checker) -> None:
        self._checker = checker
        self._regions = regions = checker.regions
        searched = [q for q in checker.derived if checker.reads_an_output(q)]
        self.limits: Box = {regions.keys[quantity]: self._found(quantity) for quantity in searched}

    def findings(self, output: Output) -> Findings:
        checker, live = self._checker, []
        firings = checker.graph.firings[output.name]
        for firing, possible in zip(firings, checker.possible[output.name], strict=True):
            boxes = self._reached(possible)
            yield from self._dead_parts(firing.rule, output, bool(boxes))
            live += [(firing, boxes)] if boxes else []
        deciding, falls_through = [firing for firing, _ in live], True
        if output.kind.first_rule_decides:
            order = RuleOrder(checker, output, live)
            yield from order.findings()
            deciding, falls_through = order.deciding, order.falls_through(self.limits)
        if output.values:
            yield from self._values(output, deciding, falls_through)

    def _found(self, quantity: Quantity) -> int:
        """The points of a quantity that a search reaches, or all of them if it is unbounded."""
        partition = self._checker.partition(quantity)
        low, high = (end.value for end in self._checker.extremes(quantity))
        if (
            math.isnan(low + high)
            or max(map(abs, self._checker.prover.bounds(quantity))) >= UNLIMITED
        ):
            return partition.everything
        slack = (
            1e-12 * max(abs(low), abs(high)) * np.where(partition.lows == partition.highs, 1, -1)
        )
        met = (partition.lows <= high + slack) & (partition.highs >= low - slack)
        return bits(partition.blank | met)

    def _reached(self, boxes: list[Box]) -> list[Box]:
        limits = self.limits
        cut = (common(box, {key: limits[key] for key in box if key in limits}) for box in boxes)
        return [box for box in cut if box is not None]

    def _dead_parts(self, rule: nodes.Rule, output: Output, fires: bool) -> Findings:
        dead = [
            clause
            for clause in _required(rule.condition)
            if not self._reached(self._regions.holding(clause, output))
        ]
        for clause in dead if fires else dead[:1]:
            yield self._dead_clause(clause, output, fires)
        if not fires and not dead:
            why = "its condition can never hold" if weight(rule) else "its weight is 0"
            if self._regions.possible(rule, output):
                why = "no applicant was found who meets its condition"
            message = f"this rule never fires: {why}"
            yield warning("never-fires", rule.span, message, "correct it, or delete it")

    def _dead_clause(self, clause: nodes.Node, output: Output, fires: bool) -> Diagnostic:
        checker = self._checker
        quantity = self._regions.tested(clause)
        certain = not self._regions.holding(clause, output)
        text = quoted(clause, checker.base)
        message = f"{text} never holds" if certain else f"no applicant was found with {text}"
        message += self._extent(clause, quantity)
        message = message if fires else f"this rule never fires: {message}"
        hint = "move the cut-off, or change what leads to it"
        if isinstance(clause, nodes.IsMissing):
            hint = "a row is not scored without a `when missing`, `when code` or `default missing`"
        own_fault = not fires and not checker.reads_an_output(quantity)
        return warning("never-fires" if own_fault else "out-of-reach", clause.span, message, hint)

    def _extent(self, clause: nodes.Node, quantity: Quantity) -> str:
        checker = self._checker
        low, high = checker.prover.bounds(quantity)
        if quantity in checker.derived and checker.reads_an_output(quantity):
            low, high = (end.value for end in checker.extremes(quantity))
        partition = checker.partition(quantity)
        numeric = (partition.lows < partition.highs).any() or quantity in checker.derived
        if isinstance(clause, nodes.IsMissing) or not numeric or not max(-low, high) < UNLIMITED:
            return ""
        return f", as {quoted(quantity, checker.base)} stays from {figure(low)} to {figure(high)}"

    def _values(self, output: Output, deciding: list[Firing], falls_through: bool) -> Findings:
        given = {concluded_code(output, firing.conclusion) for firing in deciding}
        if output.kind.counts_votes:
            given -= {*self._outvoted(output, given)}
        if falls_through and output.default is not None and not math.isnan(output.default):
            given.add(int(output.default))
        line = settings_of(output)["values"]
        for code, value in enumerate(output.values):
            if code not in given:
                message = f"no applicant gets {spelling.text(value)} for `{output.name}`"
                hint = "add or correct a rule that leads to it, or delete the value"
                found = warning("unreachable-value", line.arguments[code].span, message, hint)
                # Values that name an outcome's classes must stay, or its rows go unmeasured.
                classes = output.predicts and not output.predicts.bad
                yield replace(found, severity="note", hint="") if classes else found
        if (key := self._regions.keys.get(nodes.Name(output.name))) is not None:
            partition = self._regions.partitions[key]
            self.limits[key] = bits(partition.blank | np.isin(partition.points, [*given]))

    def _outvoted(self, output: Output, codes: set[int]) -> Iterator[int]:
        """Values that get votes from some applicant, but win for none that a search finds."""
        checker, name = self._checker, nodes.Name(output.name)
        votes: dict[int, Value] = {}
        for firing in checker.graph.firings[output.name]:
            code = concluded_code(output, firing.conclusion)
            votes[code] = votes.get(code, 0.0) + firing.strength
        search, most = checker.search(name), reduce(np.maximum, votes.values())
        for code in sorted(codes - {*search.measure(checker.applicants)[0]})[:20]:
            won = np.equal(checker.value(name), code)
            share = checker.measure(select(won, 2.0, np.divide(votes[code], most)))
            _, best = replace(search, measure=share).highest(checker.applicants)
            if 0 < best < 2:
                yield code


def _required(condition: nodes.Node) -> Iterator[nodes.Node]:
    """The clauses that are not under a NOT."""
    if isinstance(condition, nodes.And | nodes.Or):
        for operand in condition.operands:
            yield from _required(operand)
    elif not isinstance(condition, nodes.Not | nodes.Always):
        yield condition

"""Where a rule file's cut-off is written, and the file with that cut-off moved."""

import math
from dataclasses import dataclass

from fuzzylang.analysis.outcomes.approval import approving_value, best_first
from fuzzylang.analysis.outcomes.cutoff_records import Operator
from fuzzylang.analysis.search.rounding import roundest
from fuzzylang.engine.outputs import concluded_code
from fuzzylang.errors import FuzzyError
from fuzzylang.model.expressions import probability
from fuzzylang.model.rulebase import Odds, Output, RuleBase
from fuzzylang.syntax import edits, nodes, spelling
from fuzzylang.syntax.formatter import INDENT
from fuzzylang.syntax.source import Source, Span

# A cut-off that every applicant passes, or none.
BEYOND = 1e300


@dataclass(frozen=True, eq=False)
class RuleThreshold:
    """A comparison `name operator value` in a rule of the decision, such as `score < 600`.

    `number` is where the value is written. `place` is the value as a score, which differs from it
    only if `name` is the score's probability.
    """

    rule: nodes.Rule
    name: str
    operator: str
    number: nodes.Expression
    value: float
    place: float

    def holds(self, place: float) -> bool:
        """Whether the comparison is true at this score, which must not be its own `place`."""
        return ((place < self.place) == self.operator.startswith("<")) != self.is_converted

    @property
    def is_converted(self) -> bool:
        return self.place != self.value


@dataclass(frozen=True)
class CutoffLine:
    """A file's cut-off on `name`, whose `sign` is 1 if high is bad and -1 if low is.

    `at` has the thresholds that make the cut-off, and is empty if the file has none yet. `others`
    are further thresholds, such as that between referral and decline. They move only if the cut-off
    passes them.
    """

    base: RuleBase
    decision: Output | None
    name: str
    sign: int
    at: tuple[RuleThreshold, ...] = ()
    others: tuple[RuleThreshold, ...] = ()
    odds: Odds | None = None

    @property
    def today(self) -> float | None:
        return self.at[0].value if self.at else None

    @property
    def ties_approved(self) -> set[bool]:
        """For each threshold that may move, whether a result that equals it passes."""
        alike = (each for each in (*self.at, *self.others) if each.name == self.name)
        return {self._passes_tie(each) for each in alike} or {True}

    @property
    def approve_if(self) -> Operator:
        """How a result must compare with the cut-off to pass."""
        tie = all(map(self._passes_tie, self.at))
        return ("<=" if tie else "<") if self.sign > 0 else (">=" if tie else ">")

    def pushed(self, cutoff: float) -> list[RuleThreshold]:
        """The other thresholds that lie between today's cut-off and this one, and so move too."""
        if not self.at:
            return []
        low, high = sorted((self.at[0].place, self._place(cutoff)))
        return [each for each in self.others if low < each.place < high]

    def written(self, cutoff: float) -> Source:
        """The file with this cut-off, and every other byte as it was."""
        if not math.isfinite(cutoff):
            raise FuzzyError(f"a cut-off is a number, and {cutoff} is not")
        if not self.at:
            return edits.apply(self.base.source, [self._added(cutoff)])
        moved = {t.number.span: self._moved(t, cutoff) for t in (*self.at, *self.pushed(cutoff))}
        return edits.apply(self.base.source, moved.values())

    def _passes_tie(self, threshold: RuleThreshold) -> bool:
        return (threshold.operator in ("<=", ">")) == (self.sign > 0)

    def _place(self, cutoff: float) -> float:
        return score_at(cutoff, self.odds) if self.odds and self.at[0].is_converted else cutoff

    def _moved(self, threshold: RuleThreshold, cutoff: float) -> edits.Edit:
        value = cutoff if threshold.name == self.name else self._converted(threshold, cutoff)
        if isinstance(threshold.number, nodes.Number):
            return edits.set_number(self.base.source, threshold.number, value)
        return edits.Edit(threshold.number.span, spelling.number(value))

    def _converted(self, threshold: RuleThreshold, cutoff: float) -> float:
        """A round number on the threshold's own scale, just past the cut-off."""
        assert self.odds
        place = self._place(cutoff)
        onwards = math.copysign(self.odds.doubling / 20, place - threshold.place)
        if abs(place) >= BEYOND:
            return -place if threshold.is_converted else place
        ends = [place + onwards / 10, place + onwards]
        if threshold.is_converted:
            ends = [float(probability(end, self.odds)) for end in ends]
        return float(roundest(*ends))

    def _added(self, cutoff: float) -> edits.Edit:
        """The edit that adds a declining rule, and a decision if the file has none."""
        source, decision = self.base.source, self.decision
        newline = source.newline
        failing = f"{spelling.name(self.name)} {'>' if self.sign > 0 else '<'}"
        named = all(rule.name is None or rule.name.text != "cutoff" for rule in self.base.rules)
        rule = f"{'cutoff: ' if named else ''}IF {failing} {spelling.number(cutoff)} THEN"
        if decision is None:
            lines = [
                "",
                "output decision using first",
                f'{INDENT}values "approve", "decline"',
                f'{INDENT}default "approve"',
                "",
                f'{rule} decision IS "decline"',
            ]
            last = self.base.rules[-1] if self.base.rules else self.base.outputs[-1].node
            return edits.add_after(source, [last, *getattr(last, "lines", ())][-1], lines)
        worst = [value for value in best_first(decision) if value != approving_value(decision)][-1]
        rule += f" {spelling.name(decision.name)} IS {spelling.text(worst)}"
        rules = rules_of(self.base, decision)
        # Above any rule that could approve or only refer an applicant who fails the cut-off.
        if milder := [each for each, value in rules if value != worst]:
            start = source.line_starts[source.position(milder[0].span.start)[0] - 1]
            return edits.Edit(Span(start, start), rule + newline)
        return edits.add_after(source, rules[-1][0] if rules else decision.node.lines[-1], [rule])


def score_at(chance: float, odds: Odds) -> float:
    """The score whose probability of going bad is `chance`."""
    if not 0 < chance < 1:
        return BEYOND if chance <= 0 else -BEYOND
    return odds.at + odds.doubling * math.log2((1 - chance) / chance / odds.odds)


def rules_of(base: RuleBase, decision: Output) -> list[tuple[nodes.Rule, str]]:
    """Each rule of the decision in order, with the value that it concludes."""
    found = base.conclusions(decision.name)
    return [(rule, decision.values[concluded_code(decision, said)]) for rule, said in found]

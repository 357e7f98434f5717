"""Finding the cut-off in a rule file.

It is the score at which the decision changes for an applicant to whom no other clause applies. So a
knock-out, or a rule such as `IF score < 620 AND income IS low`, is no part of it and is never
changed.
"""

import math
from collections.abc import Iterator, Sequence
from itertools import pairwise

from fuzzylang.analysis.outcomes.approval import approving_value, best_first, deciding_output
from fuzzylang.analysis.outcomes.cutoff_line import CutoffLine, RuleThreshold, rules_of, score_at
from fuzzylang.analysis.outcomes.ranking import bad_sign, known_sign, probability_of, upstream
from fuzzylang.analysis.records import rule_name
from fuzzylang.errors import FuzzyError, listing, option
from fuzzylang.model import literals
from fuzzylang.model.expressions import names_in
from fuzzylang.model.rulebase import Let, Odds, Output, RuleBase
from fuzzylang.syntax import nodes

_TURNED = {"<": ">", "<=": ">=", ">": "<", ">=": "<="}


def find_line(base: RuleBase, output: Output) -> CutoffLine:
    """The file's cut-off on a score, or on a number that depends on the score alone.

    If it cannot be told which number is the cut-off, the error says why.
    """
    if output.values:
        raise FuzzyError(
            f"a cut-off needs a number to cut, and `{output.name}` is a category\n"
            f"  hint: name a score or a probability with {option('output', 'NAME')}"
        )
    decision, score = deciding_output(base), base.variables[probability_of(output) or output.name]
    assert isinstance(score, Output)
    if decision is None and "decision" in base.variables:
        raise _no_line("`decision` is not an output with values", "give it another name")
    if decision and (not decision.kind.first_rule_decides or len(decision.values) < 2):
        raise _no_line(
            f"`{decision.name}` does not choose between its values by the first rule that holds",
            f"write `output {decision.name} using first`, with a value that approves and one more",
        )
    if decision is None or score.name not in upstream(base, decision.name):
        return CutoffLine(base, decision, output.name, bad_sign(output, "a cut-off"))
    for names in _scales(base, score):
        if thresholds := list(_thresholds(base, decision, names, score)):
            return _line_among(base, decision, thresholds, score.odds)
    failing = f"{output.name} {'>' if known_sign(output) > 0 else '<'} N"
    worst = best_first(decision)[-1]
    through = (n for n in base.reads[decision.name] if score.name in {n, *upstream(base, n)})
    raise _no_line(
        f"`{decision.name}` reads {listing((f'`{name}`' for name in through), 'and')}, but none of "
        f"its rules compares `{output.name}` with a number",
        f'write a rule such as `IF {failing} THEN {decision.name} IS "{worst}"`, '
        f"with your cut-off for N, or name the number that it cuts with {option('output', 'NAME')}",
    )


def _no_line(why: str, hint: str) -> FuzzyError:
    return FuzzyError(f"the cut-off cannot be identified: {why}\n  hint: {hint}")


def _scales(base: RuleBase, score: Output) -> Iterator[set[str]]:
    """The names that a cut-off may be written on, likeliest first: the score with its
    probabilities, and then each other number that depends on the score alone."""
    family = {score.name, *(o.name for o in base.outputs if probability_of(o) == score.name)}
    yield set(family)
    for name in base.order:
        reads = set(base.reads[name])
        if reads and reads <= family and name not in family and not base.variables[name].values:
            family.add(name)
            yield {name}


def _thresholds(
    base: RuleBase, decision: Output, names: set[str], score: Output
) -> Iterator[RuleThreshold]:
    for rule, _ in rules_of(base, decision):
        for node in rule.condition.walk():
            for left, operator, right in _pairs(node):
                if operator in _TURNED and not (
                    isinstance(left, nodes.Name) and left.text in names
                ):
                    left, operator, right = right, _TURNED[operator], left
                if operator not in _TURNED or not isinstance(left, nodes.Name):
                    continue
                if left.text in names and (number := _fixed(base, right)):
                    place = value = literals.number(number)
                    if score.odds and score.name in names and left.text != score.name:
                        place = score_at(value, score.odds)
                    yield RuleThreshold(rule, left.text, operator, number, value, place)


def _pairs(node: nodes.Node) -> Iterator[tuple[nodes.Expression, str, nodes.Expression]]:
    if isinstance(node, nodes.Comparison):
        for (left, right), operator in zip(pairwise(node.operands), node.operators, strict=True):
            yield left, operator, right


def _fixed(base: RuleBase, node: nodes.Expression) -> nodes.Expression | None:
    """The constant that an expression is, or that it names through a `let`; otherwise None."""
    if isinstance(node, nodes.Name):
        let = base.variables[node.text]
        if not isinstance(let, Let) or let.range:
            return None
        node = let.expression
    return None if any(names_in(node)) else node


def _line_among(
    base: RuleBase, decision: Output, thresholds: list[RuleThreshold], odds: Odds | None
) -> CutoffLine:
    """The one threshold at which approval starts or stops.

    Rules that the score alone settles are tried first. Failing those, the other clauses of a rule
    with a threshold are taken to hold, as in `IF score >= 600 AND age >= 18`.
    """
    rules, approving = rules_of(base, decision), approving_value(decision)
    places = sorted({each.place for each in thresholds})
    probes = [-math.inf, *(low / 2 + high / 2 for low, high in pairwise(places)), math.inf]
    own = [[each for each in thresholds if each.rule is rule] for rule, _ in rules]
    last = max(at for at, found in enumerate(own) if found)
    default = decision.default
    otherwise = None if default is None or math.isnan(default) else decision.values[int(default)]
    for hopeful in (False, True):
        values, counted = [], set()
        for probe in probes:
            holding = []
            for at, (rule, value) in enumerate(rules):
                truth = _truth(base, rule.condition, own[at], probe)
                assumed = hopeful and (own[at] or (at > last and value == approving))
                if truth or (truth is None and assumed):
                    holding.append(value)
                    counted.add(at)
            values.append(next(iter(holding), otherwise) == approving)
        turns = [at for at, (below, above) in enumerate(pairwise(values)) if below != above]
        bounds = {(rules[at][1], frozenset(t.place for t in own[at])) for at in counted if own[at]}
        by_segment = hopeful and len(bounds) > len({value for value, _ in bounds})
        if len(turns) > 1 or by_segment:
            break
        if turns:
            moving = [each for at in sorted(counted) for each in own[at]]
            line = tuple(each for each in moving if each.place == places[turns[0]])
            others = tuple(t for t in moving if t not in line and not t.rule.locked)
            _require_own_numbers(base, (*line, *others))
            sign = 1 if values[0] != line[0].is_converted else -1
            return CutoffLine(base, decision, line[0].name, sign, line, others, odds)
    named = listing(dict.fromkeys(rule_name(base, each.rule) for each in thresholds), "and")
    why = "approval starts and stops more than once"
    if len(turns) < 2:
        why = "different applicants have different cut-offs"
        why = why if by_segment else f'no number divides "{approving}" from the rest'
    raise _no_line(
        f"{why} (see {named})",
        f"give `{decision.name}` one rule that compares `{thresholds[0].name}` with a number and "
        "says nothing else",
    )


def _truth(
    base: RuleBase, node: nodes.Condition, thresholds: Sequence[RuleThreshold], place: float
) -> bool | None:
    """Whether a condition holds at this score, or None if that depends on anything else."""
    parts: list[bool | None] = []
    match node:
        case nodes.Always():
            return True
        case nodes.Not(operand):
            inner = _truth(base, operand, thresholds, place)
            return None if inner is None else not inner
        case nodes.And(operands) | nodes.Or(operands):
            parts = [_truth(base, operand, thresholds, place) for operand in operands]
        case nodes.Comparison():
            for left, _, right in _pairs(node):
                numbers = [_fixed(base, side) for side in (left, right)]
                found = (t for t in thresholds if any(t.number is number for number in numbers))
                parts.append(next((threshold.holds(place) for threshold in found), None))
        case _:
            return None
    settling = isinstance(node, nodes.Or)
    return settling if settling in parts else None if None in parts else not settling


def _require_own_numbers(base: RuleBase, thresholds: Sequence[RuleThreshold]) -> None:
    """Refuse thresholds that could not be moved without changing more than the decision."""
    for threshold in thresholds:
        if len(threshold.rule.conclusions) > 1 and any(
            not base.variables[said.output.text].values for said in threshold.rule.conclusions
        ):
            why = f"the rule {rule_name(base, threshold.rule)} also changes a number"
            raise _no_line(why, "split it into two rules")
    for let in base.lets:
        if uses := sum(threshold.number is let.expression for threshold in thresholds):
            parts: list[nodes.Node] = [rule.condition for rule in base.rules]
            parts += [said.value for rule in base.rules for said in rule.conclusions]
            parts += filter(
                None, (variable.node.expression for variable in base.variables.values())
            )
            if sum(node == nodes.Name(let.name) for part in parts for node in part.walk()) > uses:
                why = f"`{let.name}` is also used for something else"
                raise _no_line(why, "write the number itself in the rule that decides")

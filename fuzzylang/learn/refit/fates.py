"""What became of each rule in `transfer` or `reduce`, and in how many rows it fires."""

from dataclasses import dataclass, replace
from typing import Literal

from fuzzylang.learn.refit.observed import Observed
from fuzzylang.learn.refit.parameters import rule_label, tunable_outputs
from fuzzylang.learn.refit.rules import grades
from fuzzylang.model.rulebase import RuleBase
from fuzzylang.syntax import nodes


@dataclass(frozen=True)
class RuleFate:
    """What became of a rule. Its `support` is the number of usable rows in which it fires."""

    rule: str
    fate: Literal["kept", "changed", "added", "merged", "dropped"]
    support: int
    detail: str = ""


def fates(observed: Observed, old: RuleBase, new: RuleBase) -> list[RuleFate]:
    """What became of each rule, where rules were refitted or added but not reordered."""
    names = {rule.name for rule in old.rules}
    remaining, found = iter(old.rules), []
    counts = supports(replace(observed, scored=observed.rescored(new)), new)
    for rule in new.rules:
        before = None if rule.name and rule.name not in names else next(remaining)
        if rule.span in counts:
            fate = RuleFate(rule_label(new, rule), "kept", counts[rule.span])
            if before is None:
                fate = replace(fate, fate="added", detail=_result(new, rule))
            elif before != rule:
                detail = f"{_result(new, rule)}, was {_result(old, before)}"
                fate = replace(fate, fate="changed", detail=detail)
            found.append(fate)
    return found


def supports(observed: Observed, base: RuleBase) -> dict[object, int]:
    """The number of rows in which each rule behind the fitted output fires, by the rule's span."""
    columns = {name: cells[observed.usable] for name, cells in observed.scored.inputs.items()}
    found: dict[object, int] = {}
    for output in tunable_outputs(base, observed.fitted_output):
        rules = [rule for rule, _ in base.conclusions(output.name)]
        lines = grades(base, output, [rule.condition for rule in rules], columns)
        found |= {rule.span: int((line > 0).sum()) for rule, line in zip(rules, lines, strict=True)}
    return found


def _result(base: RuleBase, rule: nodes.Rule) -> str:
    said = " AND ".join(" ".join(base.source[each.span].split()) for each in rule.conclusions)
    return f"{said} WEIGHT {base.source[rule.weight.span]}" if rule.weight else said

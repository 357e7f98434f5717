"""A change as it is found: the record for the reader, and the edit that would make it."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from fuzzylang.analysis.diff.names import Sides
from fuzzylang.analysis.diff.records import Change, Kind
from fuzzylang.analysis.records import quoted, rule_line
from fuzzylang.errors import listing
from fuzzylang.model.rulebase import RuleBase
from fuzzylang.syntax import nodes, spelling


@dataclass(frozen=True)
class Swap:
    """`new` takes the place of `old`: a statement, or a line under the variable `owner`.
    A rule with no `old` goes in `after` an old rule, or else first."""

    old: nodes.Node | None
    new: nodes.Node | None
    owner: str | None = None
    after: nodes.Rule | None = None


@dataclass(frozen=True)
class Reorder:
    """Old rules, as they were and as they now come."""

    old: tuple[nodes.Rule, ...]
    new: tuple[nodes.Rule, ...]


Edit = Swap | Reorder


class Finding(NamedTuple):
    """Only a change that can alter a result has an edit."""

    change: Change
    edit: Edit | None = None


def change(
    sides: Sides,
    kind: Kind,
    summary: str,
    old: nodes.Node | None,
    new: nodes.Node | None,
    **more: Any,
) -> Change:
    """A change that quotes a node of each file."""
    places: dict[str, Any] = {}
    for key, base, node in (("old", sides.old, old), ("new", sides.new, new)):
        if node:
            places[key] = quoted(base, node)
            places[f"{key}_line"] = base.source.position(node.span.start)[0]
    return Change(kind=kind, summary=summary, **places | more)


def called(base: RuleBase, rule: nodes.Rule) -> str:
    return spelling.name(rule.name.text) if rule.name else f"line {rule_line(base, rule)}"


def locked_rules(base: RuleBase, rules: list[nodes.Rule]) -> str:
    names = listing((called(base, rule) for rule in rules), "and", limit=3)
    return f"the locked rule{'s' * (len(rules) > 1)} {names}"

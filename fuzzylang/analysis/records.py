"""Results as JSON has them, and rules as a result quotes them."""

import math
import re
from dataclasses import fields, is_dataclass
from enum import Enum
from typing import Any

from fuzzylang.model.rulebase import RuleBase, Variable
from fuzzylang.syntax import nodes

_QUOTED_OR_GAP = re.compile(r'("(?:\\.|[^"\\])*"|`[^`]*`)|(?:\s|#[^\n]*)+')


def plain(value: Any) -> Any:
    """Records as dicts and tuples as lists, with None for a number that is not finite."""
    if is_dataclass(value):
        return {field.name: plain(getattr(value, field.name)) for field in fields(value)}
    if isinstance(value, dict):
        return {key: plain(item) for key, item in value.items()}
    if isinstance(value, tuple | list):
        return [plain(item) for item in value]
    if isinstance(value, float):
        return float(value) if math.isfinite(value) else None
    return value.value if isinstance(value, Enum) else value


def known(value: float) -> float | None:
    return float(value) if math.isfinite(value) else None


def quoted(base: RuleBase, node: nodes.Node) -> str:
    """The author's own text, on one line and without its comments."""
    return _QUOTED_OR_GAP.sub(lambda match: match[1] or " ", base.source[node.span])


def rule_line(base: RuleBase, rule: nodes.Rule) -> int:
    return base.source.position(rule.span.start)[0]


def rule_name(base: RuleBase, rule: nodes.Rule) -> str:
    return rule.name.text if rule.name else f"line {rule_line(base, rule)}"


def settings_of(variable: Variable) -> dict[str, nodes.Setting]:
    """The lines under a variable other than its terms, by their keyword."""
    return {line.key: line for line in variable.node.lines if isinstance(line, nodes.Setting)}

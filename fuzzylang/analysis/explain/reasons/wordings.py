"""The text and the code that a reason is given with."""

from typing import NamedTuple

from fuzzylang.model.rulebase import Fact, RuleBase, Variable
from fuzzylang.syntax import nodes


class Wording(NamedTuple):
    text: str
    code: str | None = None


class Wordings:
    """Finds the wording for a rule, a variable or a blank.

    A text that no rule gives a code takes the code of a `reason` line with the same words.
    """

    def __init__(self, base: RuleBase) -> None:
        self._codes = {text.strip(): code for code, text in reversed([*base.reasons.items()])}

    def of_rule(self, rule: nodes.Rule) -> Wording | None:
        text = (rule.reason or "").strip()
        return Wording(text, rule.reason_code or self._codes.get(text)) if text else None

    def of_label(self, variable: Variable) -> Wording:
        """What stands for a variable that no rule words: its `reason` line, or else its label."""
        own = variable.reason if isinstance(variable, Fact) else None
        text = (own or "").strip() or variable.label
        return Wording(text, self._codes.get(text))

    def of_blank(self, variable: Variable) -> Wording:
        text = missing_text(variable.label)
        return Wording(text, self._codes.get(text))


def missing_text(label: str) -> str:
    """The reason for what a blank cost, where no rule words it."""
    return f"{label} is missing"

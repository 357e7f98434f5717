"""What a file declares and says, in words and with what a control may change."""

from dataclasses import dataclass
from typing import Literal

from fuzzylang.analysis.outcomes.approval import best_first
from fuzzylang.analysis.outcomes.ranking import decision_output, known_sign
from fuzzylang.analysis.records import quoted, rule_line
from fuzzylang.editing.changes import fixed_number
from fuzzylang.editing.declaring import is_written_in_percent
from fuzzylang.model.rulebase import Cell, Fact, Input, Output, RuleBase, Variable, fold
from fuzzylang.render.wording import conclusion_words, condition_words, fact_row
from fuzzylang.syntax import nodes


@dataclass(frozen=True, kw_only=True)
class VariableEntry:
    """A variable, for the page. `lines` are the first and last of its declaration.

    With `percent`, 0.35 is shown as 35%. The cells of a `scaled` input are in other units than its
    terms. `concludes` says what an output's rules give. `bad_side` is 1 if a high result is bad, -1
    if a low one is, and otherwise 0.
    """

    name: str
    label: str
    role: str
    type: str
    lines: tuple[int, int]
    values: tuple[str, ...]
    terms: tuple[str, ...]
    percent: bool
    unit: str | None = None
    scaled: bool = False
    column: str | None = None
    valid: str = ""
    if_missing: str = ""
    concludes: Literal["points", "number", "choice"] | None = None
    bad_side: int = 0


@dataclass(frozen=True)
class ConclusionEntry:
    """A rule's conclusion. `value` is its points, number, term or value; None for a formula."""

    output: str
    words: str
    value: Cell | None


@dataclass(frozen=True, kw_only=True)
class RuleEntry:
    name: str | None
    line: int
    condition: str
    conclusions: tuple[ConclusionEntry, ...]
    weight: str | None
    reason: str | None


@dataclass(frozen=True)
class Contents:
    variables: list[VariableEntry]
    rules: list[RuleEntry]
    decision: str | None


def contents(base: RuleBase) -> Contents:
    decision = decision_output(base)
    return Contents(
        [_variable(base, variable) for variable in base.variables.values()],
        [_rule(base, rule) for rule in base.rules],
        decision.name if decision else None,
    )


def _variable(base: RuleBase, variable: Variable) -> VariableEntry:
    node, position = variable.node, base.source.position
    _, _, valid, _, if_missing = (
        fact_row(base, variable) if isinstance(variable, Fact) else [""] * 5
    )
    return VariableEntry(
        name=variable.name,
        label=variable.label,
        role=node.keyword,
        type=variable.type,
        lines=(position(node.span.start)[0], position((node, *node.lines)[-1].span.end)[0]),
        values=best_first(variable)
        if isinstance(variable, Output)
        else tuple(map(str, variable.values)),
        terms=tuple(variable.terms),
        percent=is_written_in_percent(base, variable.name),
        unit=variable.unit if isinstance(variable, Input) else None,
        column=variable.column if isinstance(variable, Input) else None,
        scaled=isinstance(variable, Input) and variable.scale != 1.0,
        valid=valid,
        if_missing=if_missing,
        concludes=_concludes(variable) if isinstance(variable, Output) else None,
        bad_side=known_sign(variable) if isinstance(variable, Output) else 0,
    )


def _concludes(output: Output) -> Literal["points", "number", "choice"] | None:
    if not output.kind.has_rules:
        return None
    if output.kind.adds_points:
        return "points"
    return "number" if output.kind.has_value_terms and not output.terms else "choice"


def _rule(base: RuleBase, rule: nodes.Rule) -> RuleEntry:
    return RuleEntry(
        name=rule.name.text if rule.name else None,
        line=rule_line(base, rule),
        condition=condition_words(base, rule.condition),
        conclusions=tuple(
            ConclusionEntry(
                each.output.text, conclusion_words(base, rule, each), _value(base, each)
            )
            for each in rule.conclusions
        ),
        weight=quoted(base, rule.weight) if rule.weight else None,
        reason=rule.reason,
    )


def _value(base: RuleBase, conclusion: nodes.Conclusion) -> Cell | None:
    value, output = conclusion.value, base.variables[conclusion.output.text]
    if isinstance(value, nodes.Text):
        return output.values[output.codes[fold(value.text)]]
    if conclusion.operator == "IS" and isinstance(value, nodes.Name):
        return value.text
    return fixed_number(conclusion)

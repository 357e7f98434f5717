"""The edit that adds a rule, from the choices that a form offers."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from fuzzylang.analysis.outcomes.approval import best_first
from fuzzylang.analysis.outcomes.ranking import named_output
from fuzzylang.editing.changes import finite, spelt_choice, variable_named
from fuzzylang.editing.declaring import (
    add_above,
    add_at_end,
    add_below,
    is_written_in_percent,
    spelt_amount,
)
from fuzzylang.errors import FuzzyError
from fuzzylang.learn.writing.lines import WIDTH
from fuzzylang.model.rulebase import Cell, Output, RuleBase, fold
from fuzzylang.syntax import spelling
from fuzzylang.syntax.edits import Edit
from fuzzylang.syntax.formatter import INDENT


@dataclass(frozen=True)
class NewClause:
    """After `is` or `is not`, the `value` is a term or a category's value, or None for missing."""

    variable: str
    operator: Literal["is", "is not", "<", "<=", ">", ">=", "=", "!="]
    value: Cell | None


def add_rule(
    base: RuleBase,
    clauses: Sequence[NewClause],
    joiner: Literal["and", "or"],
    output: str,
    value: Cell,
    reason: str | None,
) -> list[Edit]:
    if not clauses:
        raise FuzzyError("a rule needs at least one condition")
    concluded = named_output(base, output)
    condition = "IF " + f" {joiner.upper()} ".join(_clause(base, each) for each in clauses)
    then = f"THEN {_conclusion(base, concluded, value)}{_because(base, (reason or '').strip())}"
    fits = len(condition) + len(then) < WIDTH
    return [
        _placed(
            base, concluded, value, [f"{condition} {then}"] if fits else [condition, INDENT + then]
        )
    ]


def _clause(base: RuleBase, clause: NewClause) -> str:
    variable, value = variable_named(base, clause.variable), clause.value
    if clause.operator in ("is", "is not") and isinstance(value, str | None):
        what = "missing" if value is None else spelt_choice(variable, value)
    elif isinstance(value, str | None):
        raise FuzzyError(f"`{variable.name}` must be compared with a number")
    else:
        what = spelt_amount(value, is_written_in_percent(base, variable.name))
    return f"{spelling.name(variable.name)} {clause.operator.upper()} {what}"


def _conclusion(base: RuleBase, output: Output, value: Cell) -> str:
    name = spelling.name(output.name)
    if isinstance(value, str):
        return f"{name} IS {spelt_choice(output, value)}"
    if output.kind.adds_points:
        return f"{name} {'-=' if value < 0 else '+='} {spelling.number(finite(abs(value)))}"
    return f"{name} = {spelt_amount(value, is_written_in_percent(base, output.name))}"


def _because(base: RuleBase, reason: str) -> str:
    """A rule's `BECAUSE` clause: the reason's code if the file has one, and else its text."""
    codes = {text: spelling.code(code) for code, text in base.reasons.items()}
    return f" BECAUSE {codes.get(reason, spelling.text(reason))}" if reason else ""


def _placed(base: RuleBase, output: Output, value: Cell, lines: list[str]) -> Edit:
    """The edit that puts a new rule after the output's others.

    Where the first rule decides, it goes before any with a better result, which would overrule it.
    """
    others = list(base.conclusions(output.name))
    if not others:
        return (
            add_below(base.source, base.rules[-1], ["", *lines])
            if base.rules
            else add_at_end(base.source, lines)
        )
    before = len(others)
    if output.kind.first_rule_decides:
        order = {fold(each): rank for rank, each in enumerate(best_first(output))}
        own = order.get(fold(str(value)), 0)
        ranks = [order.get(fold(getattr(said.value, "text", "")), 0) for _, said in others]
        before = next((place for place, rank in enumerate(ranks) if rank < own), before)
    if before == 0:
        return add_above(base.source, others[0][0], lines)
    return add_below(base.source, others[before - 1][0], lines)

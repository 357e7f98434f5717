"""Edits to what a file already says: a term's numbers, a rule's conclusion, an input's column."""

import math
import re

from fuzzylang.analysis.records import settings_of
from fuzzylang.errors import FuzzyError, listing
from fuzzylang.model import literals
from fuzzylang.model.expressions import names_in
from fuzzylang.model.rulebase import Cell, Input, Output, RuleBase, Term, Variable, fold
from fuzzylang.model.shapes import Among
from fuzzylang.syntax import edits, nodes, spelling
from fuzzylang.syntax.edits import Edit
from fuzzylang.syntax.source import Source, Span

_OPERATOR = re.compile(r"#[^\n]*|([-+]=)")


def set_term_number(
    base: RuleBase, variable: str, term: str, place: int, value: float
) -> list[Edit]:
    owner = variable_named(base, variable)
    found = _term_named(owner, term)
    call = found.node.definition
    if not found.shape or not 0 <= place < len(found.shape.parameters):
        raise FuzzyError(f"`{term}` has no number at place {place}")
    assert isinstance(call, nodes.Call)
    if isinstance(found.shape, Among):
        return [_set_grade(base.source, call, owner.values[place], value)]
    numbers = [
        n for a in call.arguments for n in (a.children() if isinstance(a, nodes.Pair) else [a])
    ]
    return [_set_number(base.source, numbers[place], value)]


def set_conclusion(base: RuleBase, rule: int, place: int, value: Cell) -> list[Edit]:
    conclusions = rule_at(base, rule).conclusions
    if not 0 <= place < len(conclusions):
        raise FuzzyError(f"that rule has no conclusion at place {place}")
    conclusion, source = conclusions[place], base.source
    if isinstance(value, str):
        output = base.variables[conclusion.output.text]
        return [Edit(conclusion.value.span, spelt_choice(output, value))]
    old = fixed_number(conclusion)
    if old is None:
        raise FuzzyError("this rule concludes no fixed number; change it in the text")
    takes = conclusion.operator == "-="
    if conclusion.operator == "=" or (old < 0 and not takes) or value == 0:
        return [_set_number(source, conclusion.value, value)]
    gap = _OPERATOR.finditer(source.text, conclusion.output.span.end, conclusion.value.span.start)
    operator = Span(*next(match for match in gap if match[1]).span())
    sign = Edit(operator, "-=" if value < 0 else "+=")
    return [sign, _set_number(source, conclusion.value, abs(value))]


def set_column(base: RuleBase, name: str, column: str) -> list[Edit]:
    input = variable_named(base, name)
    if not isinstance(input, Input):
        raise FuzzyError(f"`{name}` is not an input, so it reads no column")
    return [set_setting(base.source, input, "column", spelling.text(column))]


def set_outcome(base: RuleBase, output: Output, column: str, bad: Cell) -> list[Edit]:
    """The edits that set an output's `predicts` line.

    If the column changes, any `good` line is removed, since it lists values of the old column.
    """
    words = f"{spelling.text(column)} = {spelling.cell(bad)}"
    changes = [set_setting(base.source, output, "predicts", words)]
    if (
        output.predicts
        and output.predicts.column != column
        and (good := settings_of(output).get("good"))
    ):
        changes.append(edits.remove(base.source, good))
    return changes


def set_setting(source: Source, variable: Variable, key: str, words: str) -> Edit:
    """Rewrite the variable's line that starts with `key`, or else add one."""
    if line := settings_of(variable).get(key):
        return Edit(line.span, f"{key} {words}")
    return edits.add_line(source, variable.node, f"{key} {words}")


def fixed_number(conclusion: nodes.Conclusion) -> float | None:
    """The number that is concluded, negative for points that are taken. None if it is not fixed."""
    if isinstance(conclusion.value, nodes.Text) or names_in(conclusion.value):
        return None
    return literals.number(conclusion.value) * (-1 if conclusion.operator == "-=" else 1) + 0.0


def spelt_choice(variable: Variable, choice: str) -> str:
    """One of a variable's terms, or else one of its values, as it is written in a rule."""
    if choice in variable.terms:
        return spelling.name(choice)
    if fold(choice) in variable.codes:
        return spelling.text(variable.values[variable.codes[fold(choice)]])
    known = listing(f"`{each}`" for each in (*variable.terms, *variable.values)) or "none"
    raise FuzzyError(f"`{variable.name}` has no term or value `{choice}`; it has {known}")


def variable_named(base: RuleBase, name: str) -> Variable:
    if name not in base.variables:
        raise FuzzyError(f"the file has nothing called `{name}`")
    return base.variables[name]


def rule_at(base: RuleBase, place: int) -> nodes.Rule:
    if not 0 <= place < len(base.rules):
        raise FuzzyError(f"the file has no rule at place {place}")
    return base.rules[place]


def finite(value: float) -> float:
    if not math.isfinite(value):
        raise FuzzyError(f"a rule file cannot hold the number {value}")
    return value


def _term_named(variable: Variable, name: str) -> Term:
    if name not in variable.terms:
        raise FuzzyError(f"`{variable.name}` has no term `{name}`")
    return variable.terms[name]


def _set_number(source: Source, node: nodes.Node, value: float) -> Edit:
    """The edit that writes a number. It also replaces arithmetic, such as `1 / 3`."""
    if isinstance(node, nodes.Number):
        return edits.set_number(source, node, finite(value))
    return Edit(node.span, spelling.number(finite(value)))


def _set_grade(source: Source, among: nodes.Call, value: str, grade: float) -> Edit:
    suffix = "" if grade == 1 else f": {spelling.number(finite(grade))}"
    for entry in among.arguments:
        key = nodes.or_others(entry.key if isinstance(entry, nodes.Pair) else entry)
        if fold(str(literals.cell(key))) == fold(value):
            if isinstance(entry, nodes.Pair):
                return _set_number(source, entry.value, grade)
            return Edit(Span(entry.span.end, entry.span.end), suffix)
    end = among.arguments[-1].span.end
    return Edit(Span(end, end), f", {spelling.text(value)}{suffix}")

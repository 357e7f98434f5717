"""Edits that declare something new: an input, or a term."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from fuzzylang.analysis.explain.words import is_share
from fuzzylang.editing.changes import finite, variable_named
from fuzzylang.errors import FuzzyError
from fuzzylang.learn.writing.lines import spelt_number, wrapped
from fuzzylang.learn.writing.naming import UniqueNames, slug
from fuzzylang.model.rulebase import Cell, RuleBase
from fuzzylang.syntax import edits, nodes, spelling
from fuzzylang.syntax.edits import Edit
from fuzzylang.syntax.formatter import INDENT
from fuzzylang.syntax.source import Source, Span


@dataclass(frozen=True, kw_only=True)
class NewInput:
    """An input to declare. Its name is made from its `label`, and it reads `column` or that name.

    With `percent`, its numbers are written as percentages. `reads` has cells such as "10+ years"
    with their numbers.
    """

    label: str
    column: str | None = None
    type: Literal["number", "category", "date"] = "number"
    range: tuple[float, float] | None = None
    percent: bool = False
    unit: str | None = None
    values: tuple[str, ...] = ()
    missing_codes: tuple[Cell, ...] = ()
    reads: tuple[tuple[str, float], ...] = ()
    when_missing: Literal["stop", "skip"] = "stop"


def add_input(base: RuleBase, new: NewInput) -> list[Edit]:
    """The edit that declares an input: after the last, or else above the first declaration."""
    if not new.label.strip():
        raise FuzzyError("give the input a name")
    if new.type == "category" and not new.values:
        raise FuzzyError("list the values that the input can have")
    name = UniqueNames(base.variables).take(
        *(f"{p}{slug(new.label, 'input')}" for p in ("", "input_"))
    )
    lines = [f"input {name}", *(INDENT + line for line in _input_lines(name, new))]
    lines = "\n".join(lines).split("\n")
    if base.inputs:
        return [add_below(base.source, base.inputs[-1].node, ["", *lines])]
    if base.variables:
        return [add_above(base.source, next(iter(base.variables.values())).node, [*lines, ""])]
    return [add_at_end(base.source, lines)]


def _input_lines(name: str, new: NewInput) -> Iterator[str]:
    column = new.column or new.label.strip()
    if column != name:
        yield f"column {spelling.text(column)}"
    yield f"label {spelling.text(new.label.strip())}"
    if new.type == "category":
        yield wrapped("values ", [*map(spelling.text, new.values)]).lstrip()
    elif new.type == "date":
        yield "date"
    else:
        yield from _number_lines(new)
    if new.missing_codes:
        yield f"missing codes {', '.join(map(spelling.cell, new.missing_codes))}"
    if new.when_missing == "skip":
        yield "when missing skip"


def _number_lines(new: NewInput) -> Iterator[str]:
    if new.range:
        yield "range " + " to ".join(spelt_amount(end, new.percent) for end in new.range)
    if new.unit:
        yield f"unit {spelling.text(new.unit)}"
    if new.reads:
        cells = [f"{spelling.text(c)} as {spelt_amount(n, new.percent)}" for c, n in new.reads]
        yield wrapped("reads ", cells).lstrip()


def add_term(
    base: RuleBase, variable: str, name: str, shape: str, arguments: Sequence[Cell]
) -> list[Edit]:
    owner = variable_named(base, variable)
    if not name.strip():
        raise FuzzyError("give the term a name, such as high")
    if not arguments or not shape.isidentifier():
        raise FuzzyError("a term needs a shape, with its numbers or at least one value")
    percent = is_written_in_percent(base, variable)
    spelt = [
        spelling.text(owner.values[_code(base, variable, each)])
        if isinstance(each, str)
        else spelt_amount(each, percent)
        for each in arguments
    ]
    line = f"{spelling.name('_'.join(name.split()))} = {shape}({', '.join(spelt)})"
    return [edits.add_line(base.source, owner.node, line)]


def _code(base: RuleBase, variable: str, value: str) -> int:
    owner = base.variables[variable]
    if value not in owner.values:
        raise FuzzyError(f"`{variable}` has no value {spelling.text(value)}")
    return owner.values.index(value)


def is_written_in_percent(base: RuleBase, name: str) -> bool:
    """Whether to write a variable's 0.35 as 35%. Not with `unit "%"`, where it holds 35."""
    variable = base.variables[name]
    return not getattr(variable, "unit", None) and is_share(base, variable)


def spelt_amount(number: float, percent: bool) -> str:
    return spelt_number(finite(number), percent)


def add_below(source: Source, statement: nodes.Statement, lines: Sequence[str]) -> Edit:
    """New lines below a statement and all that is indented under it."""
    return edits.add_after(source, (statement, *getattr(statement, "lines", ()))[-1], lines)


def add_above(source: Source, statement: nodes.Statement, lines: Sequence[str]) -> Edit:
    """New lines above a statement, and above its comment unless that opens the file."""
    own = first = source.position(statement.span.start)[0]
    while first > 1 and source.line(first - 1).startswith("#"):
        first -= 1
    start = source.line_starts[(first if first > 1 else own) - 1]
    return Edit(Span(start, start), "".join(line + source.newline for line in lines))


def add_at_end(source: Source, lines: Sequence[str]) -> Edit:
    """New lines at the end of the file, after a blank line."""
    newline, end = source.newline, len(source.text)
    ended = source.text[len(source.text.rstrip()) :].count("\n")
    gap = newline * max(2 - ended, 0) if source.text.strip("\ufeff \r\n") else ""
    return Edit(Span(end, end), gap + "".join(line + newline for line in lines))

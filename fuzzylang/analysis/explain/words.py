"""Values, grades and what was done to a value, in words for people who do not program."""

import math
from bisect import bisect_right

import numpy as np

from fuzzylang.analysis.explain.records import PhaseEffect
from fuzzylang.analysis.outcomes.ranking import is_probability
from fuzzylang.analysis.search.breakpoints import NO_ENDS
from fuzzylang.engine.status import State
from fuzzylang.errors import listing
from fuzzylang.model.operators import TOLERANCE, less
from fuzzylang.model.rulebase import Cell, Fact, Input, Output, RuleBase, Variable
from fuzzylang.syntax import nodes, spelling

_DEGREES = ("slightly", "partly", "mostly", "fully")
_LAST_DAY = 2_932_896


def figure(number: float, digits: int = 6) -> str:
    """The number to so many significant digits, but never fewer than its whole part has."""
    if not 1e-5 <= abs(number) < 1e15:
        return f"{number + 0.0:.{digits}g}"
    decimals = max(digits - 1 - math.floor(math.log10(abs(number))), 0)
    text = f"{number:,.{decimals}f}"
    return text.rstrip("0").rstrip(".") if decimals else text


def as_cell(variable: Variable, number: float) -> Cell | None:
    if not math.isfinite(number):
        return None
    if variable.values:
        return variable.values[int(number)] if number >= 0 else None
    if variable.type == "date" and abs(number) <= _LAST_DAY:
        return str(np.datetime64(round(number), "D"))
    return number


def shown(base: RuleBase, variable: Variable, cell: Cell | None, digits: int = 6) -> str:
    if cell is None or isinstance(cell, str):
        return cell or ""
    if isinstance(variable, Input) and variable.unit:
        return figure(cell, digits) + ("%" if variable.unit == "%" else f" {variable.unit}")
    return figure(100 * cell, digits) + "%" if is_share(base, variable) else figure(cell, digits)


def is_share(base: RuleBase, variable: Variable) -> bool:
    """Whether the file writes its range or its terms as percentages."""
    if isinstance(variable, Output) and is_probability(variable):
        return True
    parts = (
        line.definition if isinstance(line, nodes.TermLine) else line
        for line in variable.node.lines
        if isinstance(line, nodes.TermLine)
        or (isinstance(line, nodes.Setting) and line.key == "range")
    )
    numbers = (
        node
        for part in parts
        for child in part.children()
        for node in (child.key if isinstance(child, nodes.Pair) else child).walk()
        if isinstance(node, nodes.Number)
    )
    return any(base.source[number.span].endswith("%") for number in numbers)


def grade_words(term: str, grade: float | None) -> str:
    if grade is None:
        return f"not known to be {term}"
    if grade < 0.005:
        return f"{'hardly' if grade else 'not'} {term}"
    return f"{_DEGREES[bisect_right((0.25, 0.75, 0.995), grade)]} {term}"


def phase(amplitude: float, lag: float) -> PhaseEffect:
    cosine = math.cos(lag) if abs(math.cos(lag)) > TOLERANCE else 0.0
    return PhaseEffect(
        amplitude=amplitude,
        lag=math.degrees(lag),
        support=amplitude * cosine + 0.0,
        counts="for" if cosine > 0 else "against" if cosine < 0 else "silent",
    )


def fact_treatment(base: RuleBase, fact: Fact, state: State, raw: float, value: float) -> str:
    """What was done to an input or a let, in words, such as "missing, so 0 is used".

    `raw` is an input's cell as a number, or what a let's formula gave.
    """
    if state == State.OK:
        scaled = isinstance(fact, Input) and fact.scale != 1.0
        low, high = fact.range if fact.range and fact.when_outside == "keep" else NO_ENDS
        kept = less(value, low) or less(high, value)
        notes = ["scaled" if scaled else "", f"{_outside(base, fact)}, but kept" if kept else ""]
        return "; ".join(filter(None, notes))
    if state == State.INVALID:
        return f"not a {fact.type}, so the row cannot be scored"
    used = shown(base, fact, as_cell(fact, value))
    cause = (
        _outside(base, fact) if state in (State.CLAMPED, State.OUTSIDE) else _lack(base, fact, raw)
    )
    if state in (State.CLAMPED, State.FILLED):
        return f"{cause}, so {used} is used"
    effect = "it counts as unknown" if state == State.SKIPPED else "the row cannot be scored"
    return f"{cause}, so {effect}"


def _lack(base: RuleBase, fact: Fact, raw: float) -> str:
    if not math.isfinite(raw):
        return "missing" if isinstance(fact, Input) else "the formula has no result"
    if isinstance(fact, Input) and raw in fact.special_codes:
        return "a code for missing"
    return _outside(base, fact)


def _outside(base: RuleBase, fact: Fact) -> str:
    if fact.range:
        low, high = (shown(base, fact, as_cell(fact, end)) for end in fact.range)
        return f"outside {low} to {high}"
    return f"not {listing(map(spelling.text, fact.values), limit=6)}"

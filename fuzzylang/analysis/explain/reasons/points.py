"""The factors of a `points` output: each group of rules' shortfall from its best."""

import math
from collections.abc import Iterator
from copy import copy
from dataclasses import replace

import numpy as np

from fuzzylang.analysis.explain.reasons.best import Peak, highest
from fuzzylang.analysis.explain.reasons.factors import (
    Context,
    Factor,
    above,
    add,
    most_to_blame,
    shared,
)
from fuzzylang.analysis.explain.reasons.moves import gains
from fuzzylang.analysis.explain.reasons.wordings import Wording
from fuzzylang.analysis.outcomes.ranking import known_sign
from fuzzylang.analysis.search.blanks import missing_cells
from fuzzylang.analysis.search.breakpoints import Breakpoints, subdivided
from fuzzylang.analysis.search.climbing import FAR
from fuzzylang.engine.conditions import Row
from fuzzylang.engine.graph import Graph
from fuzzylang.engine.outputs import Firing, concluded_amount, weighted
from fuzzylang.engine.plan import Floats, Plan
from fuzzylang.engine.readings import VariableValue
from fuzzylang.errors import FuzzyError
from fuzzylang.model.dependencies import conclusion_reads
from fuzzylang.model.operators import TOLERANCE
from fuzzylang.model.primitives import Tape, Value, both, either, is_constant, select
from fuzzylang.model.rulebase import Output, Variable
from fuzzylang.model.rules import weight


def shortfalls(context: Context, output: Output) -> Iterator[Factor]:
    """A factor for each set of rules that read the same variables: the points short of their best.

    It is worded by the BECAUSE of the rule that lost most.
    """
    groups: dict[frozenset[str], list[Firing]] = {}
    for firing in context.graph.firings[output.name]:
        groups.setdefault(frozenset(context.reads(firing)), []).append(firing)
    mixed: list[Firing] = []
    for names, firings in groups.items():
        if names & context.mixtures:
            mixed += firings
        elif names:
            yield _shortfall(context, output, sorted(names), firings)
    if mixed:
        yield from gains(_with_only(context, output, mixed), output)


def _with_only(context: Context, output: Output, firings: list[Firing]) -> Context:
    """A copy of the context in which the output has only the rules of these firings."""
    base, graph, part = context.base, context.graph, copy(context)
    others = {id(f.rule) for f in graph.firings[output.name]} - {id(f.rule) for f in firings}
    rules = (
        replace(
            rule, conclusions=tuple(c for c in rule.conclusions if c.output.text != output.name)
        )
        if id(rule) in others
        else rule
        for rule in base.rules
    )
    reads = tuple(dict.fromkeys(name for firing in firings for name in context.reads(firing)))
    part.base = replace(base, rules=tuple(rules), reads={**base.reads, output.name: reads})
    part.graph = Graph(
        part.base,
        graph.tape,
        lambda name, own: own if name == output.name else graph.readings[name],
    )
    return part


def _shortfall(context: Context, output: Output, names: list[str], firings: list[Firing]) -> Factor:
    best, at_best = _best(context, output, names, firings)
    noise = TOLERANCE * (abs(output.base) + sum(map(abs, at_best)))
    points = [_signed_points(output, firing, context.graph.row) for firing in firings]
    losses = [most - got for most, got in zip(at_best, points, strict=True)]
    surely_lost: dict[Wording, Value] = {}
    all_sure = True
    for firing, most, got in zip(firings, at_best, points, strict=True):
        hoped = _most_possible(context, output, firing, got)
        if because := context.because(firing):
            add(surely_lost, because, most - hoped)
        all_sure = all_sure and because is not None and hoped is got
    if all_sure and len(surely_lost) == 1:
        wordings, rest = dict.fromkeys(surely_lost, 1.0), 0.0
    else:
        wordings, rest = most_to_blame(surely_lost, noise / len(firings))
    if all_sure:
        unworded = {}
    elif len(names) == 1:
        unworded = {names[0]: rest}
    else:
        unworded = shared(_blames(context, output, firings, losses), rest)
    follows = {
        name: _is_worse(context, name, best.point[name])
        for name in names
        if context.can_follow(name)
    }
    about = names[0] if len(names) == 1 else None
    return Factor(above(sum(losses), noise), wordings, unworded, follows, about)


def _most_possible(context: Context, output: Output, firing: Firing, got: Value) -> Value:
    """The signed points that a rule might give, if the applicant's missing values were known."""
    amount = concluded_amount(output, firing, context.evidence)
    least, most = context.evidence.bounds(firing.rule.condition, output)
    if least is most and is_constant(amount.unknown, 0.0):
        return got
    points = amount.value * -known_sign(output)
    strength = select(points > 0, most, least) * weight(firing.rule)
    return select(amount.unknown, math.inf, weighted(strength, points))


def _blames(
    context: Context, output: Output, firings: list[Firing], losses: list[Value]
) -> dict[str, Value]:
    """What each variable had a part in losing: by making a penalty hold, or a reward fail.

    A rule with a BECAUSE comes to this only where a value is missing, and blames only that.
    """
    blames: dict[str, Value] = {}
    for firing, loss in zip(firings, losses, strict=True):
        points = concluded_amount(output, firing, context.graph.row).value
        penalty = 1.0 * (points * known_sign(output) > 0)
        parts = [(n.text, 1.0) for n in conclusion_reads(firing.conclusion, context.base.variables)]
        for held, rows in ((True, penalty), (False, 1.0 - penalty)):
            parts += context.responsible(output, firing.rule.condition, held, rows)
        for name, flag in parts:
            lacking = context.evidence.readings[name].unknown if context.because(firing) else 1.0
            if not is_constant(counts := both(flag, lacking), 0.0):
                add(blames, name, above(loss, 0.0) * counts)
    return blames


def _signed_points(output: Output, firing: Firing, row: Row) -> Value:
    """A rule's points, signed so that more is better."""
    points = concluded_amount(output, firing, row).value
    return weighted(firing.strength, points * -known_sign(output))


def _is_worse(context: Context, name: str, best: float) -> Value:
    output = context.base.variables[name]
    assert isinstance(output, Output)
    return ((context.graph.results[name] - best) * known_sign(output) > 0) * 1.0


def _best(
    context: Context, output: Output, names: list[str], firings: list[Firing]
) -> tuple[Peak, list[float]]:
    """The applicant who gets most from some rules, and what each rule gives them."""
    variables, tape = context.base.variables, Tape()
    row = Row(variables)
    said = [part for f in firings for part in (f.rule.condition, f.conclusion.value)]
    breakpoints = Breakpoints(variables, said)
    for name in names:
        row.add(
            name,
            _free(variables[name], tape.input(name), _best_blanks(variables[name], breakpoints)),
        )
    points, lacking = {}, []
    for place, (rule, conclusion, *_) in enumerate(firings):
        grade = row.grade(rule.condition, output)
        firing = Firing(rule, conclusion, grade, grade.amplitude * weight(rule))
        points[place] = _signed_points(output, firing, row)
        lacking.append(grade.undefined)
    choices = {name: _choices(context, breakpoints, name) for name in names}
    total = select(either(*lacking), math.nan, sum(points.values()))
    best = highest(tape, total, choices, variables)
    if best.unlimited:
        name = best.unlimited[0]
        raise FuzzyError(
            f"for reasons, the points that `{name}` can bring to `{output.name}` need a limit\n"
            f"  hint: give `{name}`, or the inputs that it comes from, a `range`"
        )
    at_best = Plan.of(tape, points).run_row(best.point).values()
    return best, [most if math.isfinite(most) else 0.0 for most in at_best]


def _free(variable: Variable, value: Value, tested: list[float]) -> VariableValue:
    """A variable that may be anything. It is missing where it is NaN, or a `tested` code."""
    codes = {code: np.equal(value, code) for code in tested if not math.isnan(code)}
    empty = 1.0 - np.equal(value, value)
    seen, unknown = value, 0.0
    for cell, fill in missing_cells(variable):
        rows = empty if math.isnan(cell) else codes.get(cell, 0.0)
        if math.isnan(fill):
            unknown = either(unknown, rows)
        else:
            seen = select(rows, fill, seen)
    return VariableValue(seen, 0.0, unknown, either(empty, *codes.values()), 0.0, codes)


def _best_blanks(variable: Variable, breakpoints: Breakpoints) -> list[float]:
    """The missing cells that may count as a variable's best answer: only those that a rule tests
    for, so that nobody is blamed for filling in a form."""
    tested = breakpoints.blanks[variable.name]
    cells = [way.cell for way in missing_cells(variable)]
    return [*cells[: any(map(math.isnan, tested))], *(cell for cell in cells if cell in tested)]


def _choices(context: Context, breakpoints: Breakpoints, name: str) -> Floats:
    variable, ends = context.base.variables[name], context.extent(name)
    places = breakpoints.of(name, ends)
    if not variable.values:
        places = subdivided(places, 2)
        if name in breakpoints.arithmetic and ends[1] == math.inf:
            places = np.r_[places, FAR]
    return np.append(places, _best_blanks(variable, breakpoints))

"""Outermost terms that close again, so that an extreme value counts as an ordinary one."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

import numpy as np

from fuzzylang.analysis.check.checker import Checker
from fuzzylang.analysis.check.usage import Findings
from fuzzylang.analysis.check.wording import figure, shown
from fuzzylang.analysis.outcomes.ranking import known_sign
from fuzzylang.analysis.protected import plain_words
from fuzzylang.analysis.search.breakpoints import Breakpoints
from fuzzylang.analysis.search.climbing import plainest
from fuzzylang.analysis.search.partitions import UNLIMITED
from fuzzylang.analysis.search.probes import cells_of, thinned
from fuzzylang.engine.graph import Graph
from fuzzylang.engine.plan import Floats
from fuzzylang.engine.readings import VariableValue
from fuzzylang.model.rulebase import Fact, Input, Output, Term
from fuzzylang.model.shapes import Shape
from fuzzylang.syntax import nodes
from fuzzylang.syntax.diagnostics import Diagnostic, warning

_MOST_TRIED = 20
_ROWS = 256
_FAINT = 0.01
_MOVED = "`moved"

# Only a term's name can tell a lone band that is meant as one from an end that was left closed.
_ENDS = {
    1: "high highest large big many heavy long old most max top severe serious extreme huge "
    "higher raised elevated frequent repeated often excessive late",
    -1: "low lower lowest small few little light short young least min bottom tiny none",
}
_EITHER_END = "very worst best bad poor excellent"
_MIDDLE = (
    "mid middle middling medium med moderate moderately average usual normal typical fair "
    "fairly mild slight slightly somewhat around about near between band"
)


class _ClosedEnd(NamedTuple):
    """A term that no other lies beyond on one `side`, which is 1 for above and -1 for below.

    `values` are its inner foot, its peak, and one that is past its outer foot.
    """

    fact: Fact
    term: Term
    side: int
    values: tuple[float, float, float]


def closed_ends(checker: Checker) -> Findings:
    base = checker.base
    tested = Breakpoints(base.variables, (rule.condition for rule in base.rules))
    facts = (fact for fact in (*base.inputs, *base.lets) if fact.type == "number")
    ends = (end for fact in facts for end in _outermost(checker, tested, fact))
    for end in islice(ends, _MOST_TRIED):
        yield from islice(_falls_back(checker, end), 1)


def _outermost(checker: Checker, tested: Breakpoints, fact: Fact) -> Iterator[_ClosedEnd]:
    terms = tested.terms[fact.name].values()
    shapes = [term.shape for term in terms if term.shape]
    for term in terms:
        shape = term.shape
        if not (shape and shape.top and np.isfinite(shape.top).all()) or _is_named(term, _MIDDLE):
            continue
        low, high = map(float, shape.cut(np.float64(0.0 if shape.straight else _FAINT / 2)))
        for side, inner, outer in ((-1, high, low), (1, low, high)):
            peak = shape.top[side > 0]
            cut_off = any((number - peak) * side >= 0 for number in tested.numbers[fact.name])
            if cut_off or any(_takes_over(s, side, peak, outer) for s in shapes if s is not shape):
                continue
            far = _furthest(checker, fact, side, inner, outer)
            if (far - peak) * side > 0 and shape.grade(np.float64(far)) <= _FAINT:
                yield _ClosedEnd(fact, term, side, (inner, shape.top[side < 0], far))


def _takes_over(shape: Shape, side: int, peak: float, foot: float) -> bool:
    """Whether a shape bends somewhere past another's peak, and holds at or past its foot."""
    places = np.array([foot, *(x for x in shape.knots if (x - foot) * side > 0)])
    bends = not shape.knots or any((x - peak) * side > 0 for x in shape.knots)
    return bends and bool(np.any(shape.grade(places) > 0.5 if shape.top else True))


def _furthest(checker: Checker, fact: Fact, side: int, inner: float, outer: float) -> float:
    """A value well past the term's outer foot, but one that the variable can have.

    A variable with no range and no term below 0 is taken never to be negative.
    """
    name = nodes.Name(fact.name)
    if isinstance(fact, Input):
        limit = checker.prover.bounds(name)[side > 0]
    else:
        limit = float(checker.extremes(name)[side > 0].value)
    if fact.range:
        limit = float(np.clip(limit, *fact.range))
    if side < 0 <= outer and limit <= -UNLIMITED:
        limit = 0.0
    return side * min(side * limit, side * (2 * outer - inner))


def _falls_back(checker: Checker, end: _ClosedEnd) -> Findings:
    """Findings where a result moves one way up to the term's peak, and back again beyond it."""
    base, tape, fact = checker.base, checker.graph.tape, end.fact

    def adjust(name: str, reading: VariableValue) -> VariableValue:
        return replace(reading, value=tape.input(_MOVED)) if name == fact.name else reading

    outputs = [o for o in base.outputs if fact.name in base.reads[o.name]]
    moved = Graph(base, tape, adjust).results
    measure = checker.measure(
        checker.graph.readings[fact.name].blank, *(moved[o.name] for o in outputs)
    )
    rows = thinned(checker.applicants, _ROWS)
    found = np.array([measure(rows, **{_MOVED: np.full(len(rows), x)}) for x in end.values])
    for place, output in enumerate(outputs, 1):
        inner, peak, far = found[:, place]
        noise = 1e-6 * np.maximum(abs(peak), abs(far))
        turns = ((peak - inner) * (peak - far) > 0) & (abs(peak - far) > noise)
        is_end = _is_named(end.term, f"{_ENDS[end.side]} {_EITHER_END}")
        tops_a_ladder = ((inner - far) * (peak - far) > 0) & (
            abs(inner - far) > 0.05 * abs(peak - far)
        )
        starts_by_zero = end.side > 0 >= end.values[0] and end.values[1] > 0
        penalises_a_count = starts_by_zero & ((peak - far) * known_sign(output) > 0)
        suspect = turns & (found[0, 0] == 0) & (is_end | tops_a_ladder | penalises_a_count)
        if len(chosen := np.flatnonzero(suspect)):
            row = chosen[plainest(rows[chosen])]
            yield _finding(checker, end, output, rows[row], (peak[row], far[row]))


def _finding(
    checker: Checker, end: _ClosedEnd, output: Output, row: Floats, results: tuple[float, float]
) -> Diagnostic:
    fact, (inner, peak, far) = end.fact, end.values
    at_peak, at_far = shown(output, *results)
    message = (
        f"`{fact.name}` is no longer `{end.term.name}` at {figure(far)}, and no other term takes "
        f"over: `{output.name}` is {at_peak} at {figure(peak)}, but back to {at_far} there"
    )
    shape, ends = ("rising", (inner, peak)) if end.side > 0 else ("falling", (peak, inner))
    hint = (
        f"leave the end open, as `{shape}({', '.join(map(figure, ends))})` does; "
        "if a band is meant, put `mid` or `band` in its name"
    )
    finding = warning("closed-end", end.term.node.name.span, message, hint)
    if not isinstance(fact, Input):
        return finding
    pair = np.array([row, row])
    pair[:, checker.probes.places[fact.name]] = cells_of(fact, np.array([peak, far]))
    return replace(finding, example=tuple(map(checker.probes.applicant, pair)))


def _is_named(term: Term, words: str) -> bool:
    return not set(plain_words(term.name)).isdisjoint(words.split())

"""What there is to draw of one variable: its terms, over the data's histogram and bad rate."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from fuzzylang.analysis.records import known, quoted
from fuzzylang.analysis.small_counts import FEWEST
from fuzzylang.engine.plan import Floats
from fuzzylang.model.rulebase import RuleBase, Term, Variable
from fuzzylang.model.shapes import Points, Role, Shape, Singleton, Trapezoid
from fuzzylang.render.scales import Ends, Scale, bar_edges, curve_points, marks_of
from fuzzylang.render.terms import grades
from fuzzylang.syntax import nodes

_CURVE_POINTS, _FEWEST_FOR_A_RATE = 120, 10


@dataclass(frozen=True)
class TermNumber:
    """One of a shape's numbers. A breakpoint has the `grade` at which to draw it, and may move
    from `least` to `most`, where there are such limits."""

    name: str
    value: float
    grade: float | None = None
    least: float | None = None
    most: float | None = None


@dataclass(frozen=True)
class DrawnTerm:
    """A term to draw. One of a category has no `curve`, and a grade for each value in `numbers`."""

    name: str
    definition: str
    numbers: list[TermNumber]
    curve: list[tuple[float, float]]


@dataclass(frozen=True)
class Bar:
    """A bar of a histogram. Its `bad_rate` is None if too few of its rows have an outcome."""

    rows: int
    bad_rate: float | None
    low: float | None = None
    high: float | None = None


@dataclass(frozen=True, kw_only=True)
class Drawing:
    """`thresholds` are the numbers that rules compare the variable with. A category has a bar for
    each value. `beyond` are the rows past the `ends`, and `lacking` those with no valid value."""

    name: str
    ends: Ends
    terms: list[DrawnTerm]
    thresholds: list[float]
    bars: list[Bar]
    beyond: Bar | None
    lacking: Bar | None


def draw(
    base: RuleBase,
    variable: Variable,
    ends: Ends | None = None,
    values: Floats | None = None,
    bad: Floats | None = None,
) -> Drawing:
    """A variable's terms as curves and, given a table's `values`, its histogram and bad rates.

    A missing value is NaN. `bad` is each row's outcome: 1, 0, or NaN where it is not known.
    """
    thresholds = _thresholds(base, variable)
    marks = marks_of(variable.terms.values(), thresholds)
    present = None if values is None else values[~np.isnan(values)]
    if not marks and present is not None and 0 < len(present) < 2 * FEWEST:
        marks = (float(present.min()), float(present.max()))  # too few for `Scale` to go by
    ends = ends or Scale(base, variable, marks, present).ends
    bars, beyond, lacking = [], None, None
    if values is not None and present is not None:
        bad = np.full(len(values), np.nan) if bad is None else bad
        edges = bar_edges(variable, ends, present)
        places = np.searchsorted(edges, values, side="right")
        places[values == edges[-1]] -= 1
        places[places == len(edges)] = 0
        places[np.isnan(values)] = len(edges)
        spans = [(None, None), *pairwise(edges.tolist()), (None, None)]
        beyond, *bars, lacking = _bars(places, bad, spans)
    points = curve_points(ends, marks, _CURVE_POINTS)
    return Drawing(
        name=variable.name,
        ends=ends,
        terms=[_term(base, variable, term, points) for term in variable.terms.values()],
        thresholds=thresholds,
        bars=bars,
        beyond=beyond,
        lacking=lacking,
    )


def _thresholds(base: RuleBase, variable: Variable) -> list[float]:
    own = nodes.Name(variable.name)
    found = {
        side.value
        for rule in base.rules
        for node in rule.condition.walk()
        if isinstance(node, nodes.Comparison) and own in node.operands
        for side in node.operands
        if isinstance(side, nodes.Number)
    }
    return sorted(found)


def _bars(
    places: NDArray[np.intp], bad: Floats, spans: list[tuple[float | None, float | None]]
) -> list[Bar]:
    rows, outcomes, bads = (
        np.bincount(places, weights, len(spans)).tolist()
        for weights in (None, ~np.isnan(bad), np.nan_to_num(bad))
    )
    return [
        Bar(count, gone / seen if seen >= _FEWEST_FOR_A_RATE else None, *span)
        for count, seen, gone, span in zip(rows, outcomes, bads, spans, strict=True)
    ]


def _term(base: RuleBase, variable: Variable, term: Term, points: Floats) -> DrawnTerm:
    shape, definition = term.shape, quoted(base, term.node.definition)
    if shape is None:
        return DrawnTerm(term.name, definition, [], [])
    if variable.values:
        numbers = [*map(TermNumber, variable.values, shape.parameters)]
        return DrawnTerm(term.name, definition, numbers, [])
    with np.errstate(all="ignore"):
        curve = [*zip(points.tolist(), grades(shape, points).tolist(), strict=True)]
    if isinstance(shape, Singleton):
        curve = [(shape.parameters[0], 0.0), (shape.parameters[0], 1.0)]
    return DrawnTerm(term.name, definition, _numbers(shape), curve)


def _numbers(shape: Shape) -> list[TermNumber]:
    values = shape.parameters
    if isinstance(shape, Trapezoid):
        # On a step two corners coincide, so their grades are read from one that is spread out.
        spread = type(shape)(tuple(map(float, range(len(values)))))
        levels = grades(spread, np.array(spread.parameters)).tolist()
        return _corners(
            ["fully at" if level else "not at all at" for level in levels], values, levels
        )
    if isinstance(shape, Points):
        corners = _corners(["at"] * len(shape.points), values[::2], values[1::2])
        pairs = zip(corners, values[1::2], strict=True)
        return [
            n for corner, grade in pairs for n in (corner, TermNumber("grade", grade, None, 0, 1))
        ]
    return [
        TermNumber(name, value, known(grades(shape, np.array([value]))[0]))
        if role is Role.POSITION
        else TermNumber(name, value)
        for (name, role), value in zip(shape.signature.items(), values, strict=True)
    ]


def _corners(
    names: list[str], places: Sequence[float], levels: Sequence[float]
) -> list[TermNumber]:
    """A shape's corners as numbers to drag, each limited by its neighbours."""
    return [*map(TermNumber, names, places, levels, [None, *places], [*places[1:], None])]

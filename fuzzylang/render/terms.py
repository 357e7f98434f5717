"""A variable's terms, over the data's histogram or against an earlier version; complex terms."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, cast

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.projections.polar import PolarAxes
from matplotlib.ticker import MaxNLocator

from fuzzylang.analysis.explain.words import figure
from fuzzylang.analysis.records import quoted
from fuzzylang.engine.plan import Floats
from fuzzylang.model.expressions import Evaluator, names_in
from fuzzylang.model.rulebase import Term
from fuzzylang.model.shapes import Shape, Singleton
from fuzzylang.render.figures import percent_tick
from fuzzylang.render.pictures import (
    COLOURS,
    GREEN,
    GREY,
    PALE,
    RED,
    Chart,
    legend,
    legend_height,
    wrapped,
)
from fuzzylang.render.scales import Scale, tall_enough
from fuzzylang.syntax import nodes

# A shape, its name in the legend if it has one there, and how its line looks.
Curve = tuple[Shape, str | None, Mapping[str, Any]]

_DASHES = ("-", (0, (4, 1.5)), (0, (5, 1.2, 1, 1.2)), (0, (1.5, 1)))
_MOST_NAMED, _MOST_DRAWN = 8, 60


def terms_chart(scale: Scale, notes: Sequence[str] = ()) -> Chart:
    """A chart of a variable's terms. Their dashes differ too, for a printer without colour."""
    variable = scale.variable
    shaped = [(term.name, term.shape) for term in variable.terms.values() if term.shape]
    keyed = len(shaped) > 1 or scale.histogram
    curves: list[Curve] = [
        (
            shape,
            name if keyed else None,
            {"color": colour(at), "linestyle": _DASHES[at % len(_DASHES)]},
        )
        for at, (name, shape) in enumerate(shaped)
    ]
    if scale.histogram and (unseen := 1 - scale.histogram[1].sum()) >= 0.05:
        notes = [*notes, f"{unseen:.0%} of the values are too far out or too sparse to draw."]
    what = "in the data" if not curves else "terms" if curves[1:] else f"“{shaped[0][0]}”"
    return curves_chart(scale, f"{variable.label}: {what}", curves, notes)


def curves_chart(scale: Scale, title: str, curves: list[Curve], notes: Sequence[str]) -> Chart:
    variable = scale.variable
    if len(curves) > _MOST_DRAWN:
        notes = [f"The first {_MOST_DRAWN} of {len(curves):,} shapes are drawn.", *notes]
    draw = partial(_categories if variable.values else _numbers, scale, curves[:_MOST_DRAWN])
    names = [name for _, name, _ in curves if name][:_MOST_NAMED]
    if scale.histogram:
        names.append("data")
    height = tall_enough(variable.values) + legend_height(names)
    return Chart(variable.name, title, draw, notes, height=height)


def colour(place: int) -> str:
    return COLOURS[place % len(COLOURS)]


def grades(shape: Shape, points: Floats) -> Floats:
    return np.broadcast_to(shape.grade(points) * 1.0, points.shape)


def _numbers(scale: Scale, curves: list[Curve], axes: Axes) -> None:
    points, entries = scale.points(200), []
    for shape, name, look in curves:
        if isinstance(shape, Singleton):
            (line,) = axes.plot(shape.parameters * 2, (0, 1), marker="o", markevery=[1], **look)
        else:
            (line,) = axes.plot(points, grades(shape, points), **look)
        entries.append((line, name))
    named: list[tuple[Any, str]] = [(line, name) for line, name in entries if name][:_MOST_NAMED]
    low, high = scale.ends
    if scale.histogram:
        edges, shares = scale.histogram
        heights = shares * (0.9 / shares.max() if curves else 1)
        axes.stairs(heights, edges, fill=True, color=PALE, zorder=0.7)
        axes.vlines(edges, 0, heights.max(), color="white", linewidth=0.7, zorder=0.8)
        if curves:
            named.append((axes.patches[0], "data"))
        low, high = min(low, edges[0]), max(high, edges[-1])
    axes.set_xlim(low, high)
    scale.label(axes.xaxis)
    _truth_or_share(axes.yaxis, bool(curves))
    axes.set_ylim(*(-0.02, 1.05) if curves else (0, None))
    axes.grid(axis="y")
    legend(axes, named)


def _categories(scale: Scale, curves: list[Curve], axes: Axes) -> None:
    points, named = scale.points(0), list[tuple[Any, str]]()
    for at, (shape, name, look) in enumerate(curves):
        aside = 0.6 * ((at + 0.5) / len(curves) - 0.5)
        dots = {"linestyle": "", "marker": "osD^"[at % 4], "markersize": 5, "clip_on": False}
        holds = np.where(grades(shape, points) > 0, grades(shape, points), np.nan)
        (line,) = axes.plot(holds, points + aside, **{**look, **dots})
        named += [(line, name)] if name and len(named) < _MOST_NAMED else []
    if scale.histogram:
        bars = axes.barh(points, scale.histogram[1], color=PALE)
        if curves:
            named.append((bars, "data"))
    scale.label(axes.yaxis)
    axes.set_ylabel("")
    _truth_or_share(axes.xaxis, bool(curves))
    axes.set_xlim(0, 1 if curves else None)
    axes.grid(axis="y")
    legend(axes, named)


def _truth_or_share(axis: Axis, truth: bool) -> None:
    axis.set_label_text("how true" if truth else "share of rows")
    if truth:
        axis.set_ticks((0, 0.5, 1), ("0", "0.5", "1"))
    else:
        axis.set_major_locator(MaxNLocator(4, steps=(1, 2, 5, 10)))
        axis.set_major_formatter(percent_tick)


def polar_chart(scale: Scale, term: Term, scale_of: Callable[[str], Scale]) -> Chart:
    """A chart of a complex term's angle as the value behind its phase changes."""
    assert term.phase and term.shape
    variable, phase = scale.variable, term.phase
    values: dict[str, Any] = {n.text: np.mean(scale_of(n.text).ends) for n in names_in(phase)}
    driver, path, stops, spelt = _driver(scale, phase, values, scale_of)
    own = driver == variable.name
    if isinstance(phase, nodes.Call) and phase.function in ("season", "trend"):
        phase = replace(phase, arguments=(nodes.Name(driver), *phase.arguments[1:]))

    def place(points: Floats) -> tuple[Floats, Floats]:
        angles = Evaluator(values | {driver: points}, scale.base.variables)(phase)
        sizes = grades(cast(Shape, term.shape), points) if own else np.ones(len(points))
        return np.broadcast_to(angles, points.shape), sizes

    def draw(axes: Axes) -> None:
        _halves(cast(PolarAxes, axes))
        axes.plot(*place(path), color=COLOURS[0])
        angles, sizes = place(stops)
        axes.plot(angles, sizes, "o", color=COLOURS[0], markersize=5)
        named: dict[float, str] = {}
        for angle, stop in zip(angles % math.tau, stops, strict=True):
            if math.isfinite(angle) and all(math.cos(angle - other) < 0.95 for other in named):
                named[angle] = spelt(stop)
        axes.set_xticks(list(named), [wrapped(name, 12, 1) for name in named.values()])
        axes.set_xlabel(wrapped(driver, 34))

    notes = [
        f"The angle is the phase, {quoted(scale.base, term.phase)}. On the right the term counts "
        "for a rule's conclusion, on the left against it, and straight up or down it is silent.",
        f"The distance from the centre is how true it is{'' if own else ', drawn here at 1'}.",
    ]
    title = f"{variable.label} is {term.name}: phase"
    return Chart(f"{variable.name}:{term.name}", title, draw, notes, height=2.8, polar=True)


def _driver(
    scale: Scale, phase: nodes.Expression, values: dict[str, Any], scale_of: Callable[[str], Scale]
) -> tuple[str, Floats, Floats, Callable[[float], str]]:
    """The value behind a phase: its name, its values for the line and dots, and their labels."""
    if isinstance(phase, nodes.Call) and phase.function in ("season", "trend"):
        subject, *pairs = phase.arguments
        evaluate = Evaluator(values, scale.base.variables)
        named = {
            cast(nodes.Name, pair.key).text.lower(): float(evaluate(pair.value))
            for pair in cast(list[nodes.Pair], pairs)
        }
        if period := named.get("period"):
            count = int(period) if period in range(4, 14) else 12
            stops, ends = np.linspace(0, period, count + 1)[1:], (0.0, period)
        else:
            ends = -named["full"], named["full"]
            stops = np.linspace(*ends, 5)
        return quoted(scale.base, subject), np.linspace(*ends, 97), stops, partial(figure, digits=3)
    driver = scale_of(next(iter(values), scale.variable.name))
    stops = driver.points(0) if driver.variable.values else np.linspace(*driver.ends, 9)
    return driver.variable.name, driver.points(200), stops, driver.spelt


def _halves(axes: PolarAxes) -> None:
    for middle, words, tint in ((0, "for", GREEN), (math.pi, "against", RED)):
        half = middle + np.linspace(-1, 1, 40) * math.pi / 2
        axes.fill_between(half, 0, 1.12, color=tint, alpha=0.09, linewidth=0)
        axes.text(middle, 0.5, words, ha="center", va="center", color=GREY)
    axes.set(ylim=(0, 1.12), yticks=(1,), yticklabels=())
    axes.spines["polar"].set_visible(False)

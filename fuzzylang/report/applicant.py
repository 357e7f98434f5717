"""Pictures of one applicant's result: a waterfall of points, and a Mamdani output's cut shapes."""

from collections.abc import Iterator
from functools import partial, reduce
from itertools import accumulate
from typing import Any, cast

import numpy as np
from matplotlib.axes import Axes

from fuzzylang.analysis.explanation.records import Explanation, OutputValue
from fuzzylang.analysis.explanation.words import figure
from fuzzylang.analysis.ranking import known_sign
from fuzzylang.engine.plan import Floats
from fuzzylang.model.operators import AGGREGATIONS, ANDS
from fuzzylang.model.rulebase import Output, RuleBase
from fuzzylang.model.shapes import Shape, Singleton
from fuzzylang.report.document import Document, file_name
from fuzzylang.report.pictures import BLUE, GREEN, GREY, INK, RED, Chart, legend, wrapped
from fuzzylang.report.scales import Scale, marks_of
from fuzzylang.report.terms import colour, grades

_MOST_STEPS, _MOST_NAMED, _MOST_CHARTS = 14, 7, 36
_WIDTH = 4.8
_READINGS = {
    "centroid": "centroid",
    "modulus": "centroid",
    "bisector": "bisector",
    "mom": "mean of the maxima",
    "som": "smallest maximum",
    "lom": "largest maximum",
}


def applicant_charts(base: RuleBase, found: Explanation) -> Iterator[Chart]:
    for result in found.outputs:
        output = cast(Output, base.variables[result.name])
        if result.value is None or result.state != "ok":
            continue
        scale = Scale(base, output, marks_of(output.terms.values()))
        chart = partial(Chart, output.name, f"{output.label} = {result.shown}", width=_WIDTH)
        if result.base is not None:
            steps = _steps(result)
            draw = partial(_waterfall, scale, result, steps, known_sign(output))
            yield chart(draw, height=1.2 + 0.34 * len(steps))
        elif output.kind.endswith("mamdani"):
            note = (
                "Each term is cut or scaled to the strength of its rules. "
                f"The result is the {_READINGS[output.defuzzifier]} of them together."
            )
            yield chart(partial(_cut_shapes, scale, output, result), [note], height=2.5)


def finish_page(page: Document, base: RuleBase, found: Explanation) -> str:
    """Add the pictures and the file's hash to the words of an explanation."""
    page.charts(list(applicant_charts(base, found))[-_MOST_CHARTS:], early=True)
    page.heading("The rule file")
    page.facts([("Name", file_name(base.source.name)), ("SHA-256", base.source.sha256)])
    return page.html()


def _steps(result: OutputValue) -> list[tuple[str, float]]:
    """The largest first. A rule's reason words a lack, so its name or condition stands here."""
    steps = [(rule.condition, rule.contribution or 0.0) for rule in result.rules]
    steps.sort(key=lambda step: -abs(step[1]))
    if len(rest := steps[_MOST_STEPS:]) > 1:
        steps[_MOST_STEPS:] = [(f"{len(rest):,} other rules", sum(size for _, size in rest))]
    return steps


def _waterfall(
    scale: Scale, result: OutputValue, steps: list[tuple[str, float]], sign: int, axes: Axes
) -> None:
    sizes = [size for _, size in steps]
    totals = list(accumulate(sizes, initial=result.base or 0.0))
    tints = [BLUE if not sign else RED if size * sign > 0 else GREEN for size in sizes]
    last = len(steps) + 1
    axes.barh(range(1, last), sizes, 0.6, left=totals[:-1], color=tints)
    axes.vlines(totals, range(last), range(1, last + 1), color=GREY, linewidth=0.7)
    axes.plot((totals[0], totals[-1]), (0, last), "D", color=INK)
    names = ["Start", *(wrapped(name, 26) for name, _ in steps), "Result"]
    axes.set_yticks(range(last + 1), names, color=INK)
    amounts = ["+" * (size > 0) + figure(size, 3) for size in sizes]
    right = axes.secondary_yaxis("right")
    right.set_yticks(range(last + 1), [figure(totals[0]), *amounts, result.shown], color=INK)
    for part in (axes, right):
        part.tick_params(axis="y", length=0)
        part.spines[["left", "right"]].set_visible(False)
    axes.use_sticky_edges = False
    axes.set(ylim=(last + 0.5, -0.5), xmargin=0.06)
    scale.label(axes.xaxis)
    axes.grid(axis="x")


def outline(output: Output, result: OutputValue, points: Floats) -> Floats:
    """The height of the shape from which the result is read."""
    cuts: Any = result.levels.items()
    if output.kind == "mamdani":
        cuts = [(rule.concludes, rule.strength) for rule in result.rules]
    shapes = {name: grades(cast(Shape, term.shape), points) for name, term in output.terms.items()}
    heights = (ANDS[output.implication](level, shapes[name]) for name, level in cuts)
    return np.asarray(reduce(AGGREGATIONS[output.aggregation], heights, np.zeros(len(points))))


def _cut_shapes(scale: Scale, output: Output, result: OutputValue, axes: Axes) -> None:
    points, entries = scale.points(400), list[tuple[Any, str]]()
    imply = ANDS["product" if output.defuzzifier == "modulus" else output.implication]
    spiked = any(isinstance(term.shape, Singleton) for term in output.terms.values())
    for at, (name, level) in enumerate(result.levels.items()):
        shape, tint = cast(Shape, output.terms[name].shape), colour(at)
        if spiked:
            (mark,) = axes.plot(shape.parameters * 2, (0, level), "o-", color=tint, markevery=[1])
        else:
            whole = grades(shape, points)
            axes.plot(points, whole, color=tint, linewidth=0.8, linestyle="--")
            (mark,) = axes.fill(*_closed(points, imply(level, whole)), color=tint, alpha=0.4, lw=0)
        entries += [(mark, f"{name} {figure(level, 2)}")] * bool(level)
    if not spiked and output.defuzzifier != "modulus":
        axes.plot(points, outline(output, result, points), color=INK, linewidth=1.2)
    line = axes.axvline(cast(float, result.value), color=INK, linestyle=(0, (4, 1, 1, 1)))
    reading = f"{_READINGS[output.defuzzifier]} {scale.spelt(cast(float, result.value), 4)}"
    legend(axes, [*entries[:_MOST_NAMED], (line, reading)])
    axes.set(xlim=scale.ends, ylim=(0, None), ylabel="how true")
    scale.label(axes.xaxis, 6)


def _closed(points: Floats, heights: Floats) -> tuple[Floats, Floats]:
    return np.r_[points[0], points, points[-1]], np.r_[0, np.nan_to_num(heights), 0]

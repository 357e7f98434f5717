"""Pictures of one applicant's result: a waterfall of points, and a Mamdani output's cut shapes."""

from collections.abc import Iterable, Iterator
from functools import partial, reduce
from itertools import accumulate
from typing import Any, cast

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes

from fuzzylang.analysis.explain.records import Explanation, OutputValue
from fuzzylang.analysis.explain.words import figure
from fuzzylang.analysis.outcomes.ranking import known_sign
from fuzzylang.analysis.records import rule_line
from fuzzylang.engine.plan import Floats
from fuzzylang.model.operators import AGGREGATIONS, ANDS
from fuzzylang.model.rulebase import Output, RuleBase
from fuzzylang.model.shapes import Shape, Singleton
from fuzzylang.render.pictures import (
    BLUE,
    GREEN,
    GREY,
    INK,
    RED,
    Chart,
    legend,
    legend_height,
    wrapped,
)
from fuzzylang.render.scales import Scale, marks_of
from fuzzylang.render.terms import colour, grades
from fuzzylang.render.wording import condition_words, reading_words

_MOST_STEPS, _MOST_NAMED = 14, 7
_WIDTH = 4.3


def applicant_charts(base: RuleBase, found: Explanation) -> Iterator[Chart]:
    for result in found.outputs:
        output = cast(Output, base.variables[result.name])
        if result.value is None or result.state != "ok":
            continue
        scale = Scale(base, output, marks_of(output.terms.values()))
        chart = partial(Chart, output.name, f"{output.label} = {result.shown}", width=_WIDTH)
        if result.base is not None:
            steps = _steps(base, result)
            draw = partial(_waterfall, scale, result, steps, known_sign(output))
            lines = max((wrapped(words, 27, 3).count("\n") for words, _ in steps), default=0) + 1
            yield chart(draw, height=0.6 + (0.1 + 0.13 * lines) * (len(steps) + 2))
        elif output.kind.cuts_shapes:
            note = (
                "Each term is cut or scaled to the strength of its rules. "
                f"The result is the {reading_words(output)} of them together."
            )
            named = [name for name, level in result.levels.items() if level][:_MOST_NAMED]
            height = 2.6 + legend_height(named, 35)
            yield chart(partial(_cut_shapes, scale, output, result), [note], height=height)


def _steps(base: RuleBase, result: OutputValue) -> list[tuple[str, float]]:
    """Each rule's condition and points, largest first.

    A rule is named by its condition, since its reason may describe the opposite.
    """
    conditions = {rule_line(base, r): r.condition for r, _ in base.conclusions(result.name)}
    steps = [
        (condition_words(base, conditions[rule.line]), rule.contribution or 0.0)
        for rule in result.rules
    ]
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
    names = ["Start", *(wrapped(name, 27, 3) for name, _ in steps), "Result"]
    axes.set_yticks(range(last + 1), names, color=INK)
    amounts = [("+" if size > 0 else "") + figure(size, 3) for size in sizes]
    right = axes.secondary_yaxis("right")
    right.set_yticks(range(last + 1), [figure(totals[0]), *amounts, result.shown], color=INK)
    for part in (axes, right):
        part.tick_params(axis="y", length=0)
        part.spines[["left", "right"]].set_visible(False)
    axes.use_sticky_edges = False
    axes.set(ylim=(last + 0.5, -0.5), xmargin=0.06)
    scale.label(axes.xaxis, 4)
    axes.grid(axis="x")


def outline(output: Output, result: OutputValue, points: Floats, terms: Iterable[str]) -> Floats:
    """The height at each point of these terms' cut shapes, joined. All terms give the result."""
    cuts: Any = result.levels.items()
    if not output.kind.has_phases:
        cuts = [(rule.concludes, rule.strength) for rule in result.rules]
    imply = ANDS["product" if output.defuzzifier == "modulus" else output.implication]
    shapes = {name: grades(cast(Shape, output.terms[name].shape), points) for name in terms}
    heights = (imply(level, shapes[name]) for name, level in cuts if name in shapes)
    return np.asarray(reduce(AGGREGATIONS[output.aggregation], heights, np.zeros(len(points))))


def _cut_shapes(scale: Scale, output: Output, result: OutputValue, axes: Axes) -> None:
    points, entries = scale.points(400), list[tuple[Any, str]]()
    spiked = any(isinstance(term.shape, Singleton) for term in output.terms.values())
    levels = {name: level for name, level in result.levels.items() if level}
    mark: Artist
    for at, (name, level) in enumerate(levels.items()):
        shape, tint = cast(Shape, output.terms[name].shape), colour(at)
        if spiked:
            (mark,) = axes.plot(shape.parameters * 2, (0, level), "o-", color=tint, markevery=[1])
        else:
            axes.plot(points, grades(shape, points), color=tint, linewidth=0.8, linestyle="--")
            cut = outline(output, result, points, [name])
            mark = axes.fill_between(points, cut, color=tint, alpha=0.4, linewidth=0)
        entries.append((mark, f"{name} {figure(level, 2)}"))
    if not spiked and output.defuzzifier != "modulus":
        axes.plot(points, outline(output, result, points, levels), color=INK, linewidth=1.2)
    line = axes.axvline(cast(float, result.value), color=INK, linestyle=(0, (4, 1, 1, 1)))
    reading = f"{reading_words(output)} {scale.spelt(cast(float, result.value), 4)}"
    legend(axes, [*entries[:_MOST_NAMED], (line, reading)], 50)
    axes.set(xlim=scale.ends, ylim=(0, None), ylabel="strength")
    scale.label(axes.xaxis)

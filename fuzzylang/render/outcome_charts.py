"""An evaluation's charts. Rows whose count a page hides are not drawn."""

import math
from collections.abc import Iterator, Mapping, Sequence
from functools import partial

from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from fuzzylang.analysis.outcomes.records import (
    FOUR_FIFTHS,
    LARGE_SHIFT,
    STABLE,
    Evaluation,
    Group,
    Slice,
)
from fuzzylang.analysis.small_counts import hidden
from fuzzylang.render.figures import amount_tick, percent_tick
from fuzzylang.render.pictures import BLUE, GREY, RED, Chart
from fuzzylang.render.scales import name_ticks, tall_enough
from fuzzylang.render.slices import OBSERVED, hides_approvals, rate, shown_in_full

_MOST_GRADES = 40
# A value for each period, under each line's label.
_Lines = dict[str, list[float | None]]


def outcome_charts(found: Evaluation, labels: Mapping[str, str] | None = None) -> Iterator[Chart]:
    """The ROC curve, calibration, and outcomes by band and grade. `labels` name the outputs."""
    what, labels = OBSERVED[found.kind], labels or {}
    if found.roc:
        note = "Each point is a cut-off. The further above the diagonal, the better the ranking."
        yield Chart("roc", "ROC curve", partial(_roc, found), [note], height=2.6)
    tenths = enumerate(_shown(found.calibration), 1)
    bands = [(str(at), band) for at, band in tenths if band]
    if any(band.predicted is not None for _, band in bands):
        note = "Each point is about a tenth of the rows. On the diagonal, the prediction is right."
        yield Chart("calibration", "Calibration", partial(_calibration, found), [note], height=2.6)
    if bands:
        title = f"{what} by band of {labels.get(found.output, found.output)}"
        order = ", the best first" if found.has_bad_rate else ""
        note = f"Bands of about a tenth of the rows{order}."
        yield Chart("bands", title, partial(_bars, found, bands), [note], height=2.6)
    for output, grades in found.grades.items():
        parts = list(zip(grades, _shown(list(grades.values())), strict=True))[:_MOST_GRADES]
        if any(part for _, part in parts):
            title = f"{what} by {labels.get(output, output)}"
            draw = partial(_bars, found, parts)
            height = tall_enough([name for name, _ in parts])
            yield Chart(f"outcomes:{output}", title, draw, height=height)


def period_charts(found: Evaluation) -> Iterator[Chart]:
    periods = shown_in_full(found.periods)
    names = [period.period for period in periods]
    against = found.reference_period or "the baseline"
    shares = not (found.kind and found.kind.has_amounts)
    rates = {"predicted": [p.predicted for p in periods], "observed": [p.observed for p in periods]}
    approvals = [None if hides_approvals(found) else p.approval_rate for p in periods]
    charts: list[tuple[str, str, _Lines, bool, tuple[float, ...]]] = [
        (
            "psi",
            f"PSI against {against}",
            {"": [p.psi for p in periods]},
            False,
            (STABLE, LARGE_SHIFT),
        ),
        ("rates", f"{OBSERVED[found.kind] or 'Predicted bad rate'} by period", rates, shares, ()),
        ("approval", "Approval rate by period", {"": approvals}, True, ()),
        ("auc", "AUC by period", {"": [p.auc for p in periods]}, False, (0.5,)),
    ]
    for name, title, lines, in_percent, marks in charts:
        if lines := {label: ys for label, ys in lines.items() if any(y is not None for y in ys)}:
            yield Chart(
                f"periods:{name}", title, partial(_over_time, names, lines, in_percent, marks)
            )


def fairness_charts(found: Evaluation) -> Iterator[Chart]:
    for column in () if hides_approvals(found) else found.fairness:
        shown = shown_in_full(column.groups)
        groups = [g for g in shown if g.approval_ratio is not None and g.verdict != "too few rows"]
        if len(groups := groups[:_MOST_GRADES]) > 1:
            note = f"Against “{column.reference}”, with 95% intervals. The red line is four fifths."
            height = tall_enough([group.name for group in groups])
            title, draw = f"Approval ratio by {column.by}", partial(_ratios, groups)
            yield Chart(f"fairness:{column.by}", title, draw, [note], height=height)


def _shown(parts: Sequence[Slice]) -> list[Slice | None]:
    """None in place of each part that is hidden, or has no outcomes."""
    flags = hidden([part.rows for part in parts])
    return [None if flag or p.observed is None else p for p, flag in zip(parts, flags, strict=True)]


def _over_time(
    names: list[str], lines: _Lines, in_percent: bool, marks: Sequence[float], axes: Axes
) -> None:
    for (label, values), colour in zip(lines.items(), (BLUE, RED), strict=False):
        ys = [math.nan if value is None else value for value in values]
        axes.plot(ys, "o-", color=colour, markersize=2.5, lw=1.2, label=label)
    for mark in marks:
        axes.axhline(mark, color=GREY, linewidth=0.8, linestyle="--")
    ticks = range(0, len(names), math.ceil(len(names) / 4))
    axes.set_xticks(ticks, [names[at] for at in ticks])
    if in_percent:
        axes.yaxis.set_major_formatter(percent_tick)
    if len(lines) > 1:
        axes.legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=2)
    axes.grid(axis="y")


def _ratios(groups: Sequence[Group], axes: Axes) -> None:
    for at, group in enumerate(groups):
        if group.approval_ratio_interval:
            axes.plot(group.approval_ratio_interval, (at, at), color=BLUE, lw=1.2)
    axes.plot([g.approval_ratio or 0 for g in groups], range(len(groups)), "o", color=BLUE, ms=4)
    axes.axvline(FOUR_FIFTHS, color=RED, linewidth=0.8, linestyle="--")
    axes.axvline(1, color=GREY, linewidth=0.8)
    name_ticks(axes.yaxis, [group.name for group in groups])
    axes.set_ylim(len(groups) - 0.5, -0.5)


def _square(axes: Axes, shares: bool, across: str, up: str) -> None:
    low, high = min(*axes.get_xlim(), *axes.get_ylim()), max(*axes.get_xlim(), *axes.get_ylim())
    ends = (0, min(high, 1.01)) if shares else (low, high)
    axes.plot(ends, ends, color=GREY, linewidth=0.8, linestyle="--", zorder=1)
    axes.set(xlim=ends, ylim=ends, xlabel=across, ylabel=up)
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_locator(MaxNLocator(5 if shares else 3, steps=(1, 2, 2.5, 5, 10)))
        axis.set_major_formatter(percent_tick if shares else amount_tick)
    axes.grid()


def _roc(found: Evaluation, axes: Axes) -> None:
    axes.plot(*zip(*found.roc, strict=True), color=BLUE)
    axes.text(0.95, 0.07, f"AUC {found.figures.auc:.3f}", ha="right", transform=axes.transAxes)
    _square(axes, True, "good applicants refused", "bad applicants refused")


def _calibration(found: Evaluation, axes: Axes) -> None:
    points = [(band.predicted, band.observed) for band in _shown(found.calibration) if band]
    axes.plot(*zip(*points, strict=True), "o-", color=BLUE, markersize=4, lw=1.2, clip_on=False)
    _square(axes, found.has_bad_rate, "predicted", "observed")


def _bars(found: Evaluation, parts: Sequence[tuple[str, Slice | None]], axes: Axes) -> None:
    sizes = [(part.observed or 0) if part else 0 for _, part in parts]
    words = [rate(found, part.observed) if part else "not shown" for _, part in parts]
    axes.bar_label(axes.barh(range(len(parts)), sizes, 0.65, color=BLUE), words, padding=3)
    name_ticks(axes.yaxis, [name for name, _ in parts])
    axes.set(xticks=(), xmargin=0.25)
    axes.spines["bottom"].set_visible(False)

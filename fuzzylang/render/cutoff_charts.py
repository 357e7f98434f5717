"""The trade-off between approving more applicants and having more of them go bad."""

from collections.abc import Iterator, Sequence
from functools import partial

from matplotlib.axes import Axes

from fuzzylang.analysis.outcomes.cutoff_records import Strategy, StrategyRow
from fuzzylang.render.figures import amount_tick, percent_tick
from fuzzylang.render.pictures import BLUE, GREY, RED, Chart, Picture, legend


def trade_off(found: Strategy) -> Picture:
    return Picture(list(cutoff_charts(found, found.table)))


def cutoff_charts(found: Strategy, rows: Sequence[StrategyRow]) -> Iterator[Chart]:
    """The cut-off, bad rate and profit against the approval rate, for the `rows` to be shown."""
    predicted = "Predicted bad rate" if found.basis == "model" else "Bad rate"
    titles = {
        "cutoff": f"Cut-off on {found.output}",
        "bad_rate": f"{predicted} of the approved",
        "profit": "Profit",
    }
    for key, title in titles.items():
        if known := [row for row in rows if getattr(row, key) is not None]:
            notes = [] if key == "cutoff" else ["The band is the 95% interval."]
            yield Chart(f"cutoff:{key}", title, partial(_curve, known, key), notes, height=2.6)


def _curve(rows: Sequence[StrategyRow], key: str, axes: Axes) -> None:
    rates = [row.approval_rate for row in rows]
    axes.plot(rates, [getattr(row, key) for row in rows], color=BLUE, lw=1.5)
    if key != "cutoff":
        lows, highs = zip(*(getattr(row, f"{key}_interval") for row in rows), strict=True)
        axes.fill_between(rates, lows, highs, color=BLUE, alpha=0.15, lw=0)
    marks = []
    for label, colour, shape in (("today", GREY, "s"), ("chosen", RED, "o")):
        for row in (row for row in rows if getattr(row, label)):
            (mark,) = axes.plot(row.approval_rate, getattr(row, key), shape, color=colour, ms=5)
            marks.append((mark, label))
    legend(axes, marks)
    axes.set(xlabel="approval rate", xlim=(0, 1.02))
    axes.xaxis.set_major_formatter(percent_tick)
    axes.yaxis.set_major_formatter(percent_tick if key == "bad_rate" else amount_tick)
    axes.grid()

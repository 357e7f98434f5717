"""How an output moves as one input, or two, run through their values and the rest stay put."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, partial
from itertools import combinations, permutations
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap, ListedColormap
from matplotlib.patches import Patch

from fuzzylang.analysis.outcomes.ranking import known_sign, upstream
from fuzzylang.analysis.search.probes import cells_of
from fuzzylang.engine.graph import Graph
from fuzzylang.engine.plan import Floats
from fuzzylang.engine.runner import Runner
from fuzzylang.model.expressions import names_in
from fuzzylang.model.rulebase import Input, Output
from fuzzylang.render.pictures import BLUE, Chart, legend, legend_height, wrapped
from fuzzylang.render.scales import Ends, Scale, tall_enough

_STEPS, _PAIR_STEPS, _PAIR_APPLICANTS = 49, 36, 30
_MOST_NAMED = 12
_BEST_TO_WORST = LinearSegmentedColormap.from_list("", ["#cfe3f3", "#f2c879", "#b53d27"])


@dataclass(frozen=True)
class Response:
    """An output as one input varies: `results` is (the input's `points`, applicants)."""

    input: Input
    points: Floats
    results: Floats

    @property
    def swing(self) -> float:
        """How far the input moves an applicant, on average."""
        spans = np.fmax.reduce(self.results) - np.fmin.reduce(self.results)
        swing = float(np.nan_to_num(_mean(spans)))
        return swing if swing > 1e-9 * np.nan_to_num(abs(self.results)).max() else 0.0


class Responses:
    """How outputs move with inputs, as means over the `applicants`, given as cells by input."""

    def __init__(
        self, graph: Graph, applicants: dict[str, Floats], scale_of: Callable[[str], Scale]
    ) -> None:
        self.base, self._applicants, self._scale_of = graph.base, applicants, scale_of
        self._plan = graph.plan(graph.results)
        self._along = cache(self._sweep_one)
        self.of = cache(self._responses)

    def main_charts(self, output: Output, most: int | None, pairs: int) -> Iterator[Chart]:
        """Charts of the output by its `most` influential inputs, and by so many `pairs`."""
        yield from (self._chart(output, r) for r in self.of(output.name)[:most] if r.swing)
        yield from (self._pair_chart(output, *pair) for pair in self._pairs(output)[:pairs])

    def charts_by_name(self, output: Output, names: Sequence[str]) -> Iterator[Chart]:
        """Charts of the output by each of its inputs, and by the pairs in `names`."""
        responses = self.of(output.name)
        yield from (self._chart(output, response) for response in responses)
        for across, up in permutations((response.input for response in responses), 2):
            if f"{output.name}:{across.name}:{up.name}" in names:
                yield self._pair_chart(output, across, up)

    def _chart(self, output: Output, response: Response) -> Chart:
        input = response.input
        means = np.hstack([_mean(other.results) for other in self.of(output.name)])
        span = np.fmin.reduce(means), np.fmax.reduce(means)
        draw = _shares if output.values else partial(_curve, span)
        notes = ["Where the plot has a gap, there is no result."]
        return Chart(
            f"{output.name}:{input.name}",
            f"{output.label} by {input.label}",
            partial(draw, Scale(self.base, output), self._scale_of(input.name), response),
            notes if np.isnan(response.results).all(axis=1).any() else (),
            height=tall_enough(input.values) + legend_height(output.values[:_MOST_NAMED]),
        )

    def _pairs(self, output: Output) -> list[tuple[Input, Input]]:
        """The pairs of inputs to draw: those that share a rule first, then the most influential."""
        moving = (response for response in self.of(output.name) if response.swing)
        strongest = [r for r in moving if len(r.input.values) <= _PAIR_STEPS][:8]
        together = set(self._inputs_of_rules(output))

        def rank(pair: tuple[Response, Response]) -> tuple[bool, float]:
            names = {response.input.name for response in pair}
            return not any(names <= read for read in together), -pair[0].swing * pair[1].swing

        return [(a.input, b.input) for a, b in sorted(combinations(strongest, 2), key=rank)]

    def _pair_chart(self, output: Output, across: Input, up: Input) -> Chart:
        def draw(axes: Axes) -> None:
            scales = [self._scale_of(input.name) for input in (across, up)]
            xs, ys = (_even(scale) for scale in scales)
            grid = [part.ravel() for part in np.meshgrid(xs, ys)]
            results = self._sweep(list(zip((across, up), grid, strict=True)), _PAIR_APPLICANTS)
            cube = results[output.name].reshape(len(ys), len(xs), -1)
            _heat_map(Scale(self.base, output), cube, (*_edges(xs), *_edges(ys)), axes)
            scales[0].label(axes.xaxis, 4)
            scales[1].label(axes.yaxis)
            axes.set_xlabel(wrapped(axes.get_xlabel(), 24 if up.values else 34))

        title = f"{output.label} by {across.label} and {up.label}"
        name = f"{output.name}:{across.name}:{up.name}"
        above = 0.4 + legend_height(output.values[:_MOST_NAMED])
        return Chart(name, title, draw, height=tall_enough(up.values) + above)

    def _responses(self, output: str) -> list[Response]:
        """The output's response to each input that it reads, the strongest first."""
        read = upstream(self.base, output)
        swept = ((i, *self._along(i.name)) for i in self.base.inputs if i.name in read)
        found = (Response(input, points, results[output]) for input, points, results in swept)
        return sorted(found, key=lambda response: -response.swing)

    def _inputs_of_rules(self, output: Output) -> Iterator[frozenset[str]]:
        """The inputs behind each rule's condition, leaving out those behind other outputs."""
        lets = {let.name for let in self.base.lets}
        for rule, _ in self.base.conclusions(output.name):
            names = {name.text for name in names_in(rule.condition)}
            yield frozenset(names | upstream(self.base, *(names & lets)))

    def _sweep_one(self, name: str) -> tuple[Floats, dict[str, Floats]]:
        scale = self._scale_of(name)
        assert isinstance(scale.variable, Input)
        points = scale.points(_STEPS)
        return points, self._sweep([(scale.variable, points)], None)

    def _sweep(self, varied: list[tuple[Input, Floats]], most: int | None) -> dict[str, Floats]:
        count, size = len(varied[0][1]), len(next(iter(self._applicants.values()))[:most])
        columns = {name: np.tile(cells[:size], count) for name, cells in self._applicants.items()}
        columns |= {i.name: np.repeat(_cells(i, points), size) for i, points in varied}
        results = Runner(self._plan)(columns, count * size)
        return {name: values.reshape(count, size) for name, values in results.items()}


def _cells(input: Input, points: Floats) -> Floats:
    """The cells for these points. One that equals a missing code is moved slightly off it."""
    cells = cells_of(input, points)
    coded = np.isin(cells, input.special_codes)
    return np.where(coded, cells + 1e-9 * (cells.mean() - cells + 1e-3), cells)


def _mean(results: Floats) -> Floats:
    """The mean along the last axis, ignoring NaN."""
    with np.errstate(all="ignore"):
        return np.asarray(np.nansum(results, axis=-1) / (~np.isnan(results)).sum(axis=-1))


def _tints(output: Output) -> Any:
    return _BEST_TO_WORST(np.linspace(0, 1, len(output.values)))


def _name_values(output: Scale, axes: Axes) -> None:
    variable = output.variable
    assert isinstance(variable, Output)
    named = zip(_tints(variable), variable.values, strict=True)
    entries = [(Patch(color=tint), value) for tint, value in named]
    legend(axes, entries[:: len(entries) // (_MOST_NAMED + 1) + 1])


def _curve(span: Ends, output: Scale, input: Scale, response: Response, axes: Axes) -> None:
    """Draw the mean result by the input. An output's curves share `span`, to be comparable."""
    means = _mean(response.results)
    corners = [(end, 0) if input.variable.values else (0, end) for end in span]
    axes.update_datalim(corners)
    if input.variable.values:
        axes.plot(means, response.points, "o", color=BLUE)
        input.label(axes.yaxis)
        output.label(axes.xaxis, 4)
        axes.set_ylabel("")
    else:
        axes.plot(response.points, means, color=BLUE)
        axes.set_xlim(input.ends)
        input.label(axes.xaxis)
        output.label(axes.yaxis, 5)
    axes.grid(axis="y")


def _shares(output: Scale, input: Scale, response: Response, axes: Axes) -> None:
    assert isinstance(output.variable, Output)
    tints = _tints(output.variable)[::-1]
    shares = np.array([(response.results == code).mean(axis=1) for code in range(len(tints))][::-1])
    if input.variable.values:
        edges = np.arange(len(response.points) + 1) - 0.5
        for share, left, tint in zip(shares, shares.cumsum(axis=0) - shares, tints, strict=True):
            axes.stairs(
                left + share, edges, baseline=left, fill=True, color=tint, orientation="horizontal"
            )
        axes.hlines(edges, 0, 1, color="white", linewidth=min(4, 60 / len(edges)))
        input.label(axes.yaxis)
        axes.set(xlim=(0, 1), ylabel="")
    else:
        axes.stackplot(response.points, shares, colors=tints, step="mid")
        input.label(axes.xaxis)
        axes.set(xlim=input.ends, ylim=(0, 1))
    share_axis = axes.xaxis if input.variable.values else axes.yaxis
    if response.results.shape[1] > 1:
        share_axis.set_ticks((0, 0.5, 1), ("0%", "50%", "100%"))
        share_axis.set_label_text("applicants")
    else:
        share_axis.set_ticks(())
    _name_values(output, axes)


def _even(scale: Scale) -> Floats:
    """Evenly spaced values along an axis: the middles of a heat map's cells."""
    if scale.variable.values:
        return scale.points(0)
    middles = np.linspace(*scale.ends, 2 * _PAIR_STEPS + 1)[1::2]
    return middles.round() if scale.variable.type == "date" else middles


def _edges(middles: Floats) -> tuple[float, float]:
    half = np.ptp(middles) / max(len(middles) - 1, 1) / 2 or 0.5
    return middles[0] - half, middles[-1] + half


def _heat_map(output: Scale, cube: Floats, extent: Any, axes: Axes) -> None:
    """Draw a heat map of a number's mean, darker where worse, or of the commonest value."""
    variable = output.variable
    assert isinstance(variable, Output)
    show = partial(axes.imshow, origin="lower", extent=extent, aspect="auto", interpolation="none")
    if variable.values:
        counts = np.array([(cube == code).sum(axis=-1) for code in range(len(variable.values))])
        commonest = np.where(counts.any(axis=0), counts.argmax(axis=0), np.nan)
        show(commonest, cmap=ListedColormap(_tints(variable)), vmin=-0.5, vmax=len(counts) - 0.5)
        _name_values(output, axes)
    else:
        shades = colormaps["YlGnBu_r" if known_sign(variable) < 0 else "YlGnBu"]
        bar = axes.figure.colorbar(show(_mean(cube), cmap=shades), location="top", aspect=30)
        output.label(bar.ax.xaxis, 3)
        bar.set_label("")

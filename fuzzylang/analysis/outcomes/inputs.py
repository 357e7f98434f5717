"""Each input in bands: who is in them, how they turned out, and what the rules give them."""

from collections.abc import Iterator

import numpy as np

from fuzzylang.analysis.outcomes.binning import Bins, values_of
from fuzzylang.analysis.outcomes.columns import Rows
from fuzzylang.analysis.outcomes.inference import effective_rows, psi_by_chance
from fuzzylang.analysis.outcomes.ranking import upstream
from fuzzylang.analysis.outcomes.records import InputBand, InputUse
from fuzzylang.analysis.outcomes.sample import Sample
from fuzzylang.analysis.records import known
from fuzzylang.engine.graph import Graph
from fuzzylang.engine.outputs import concluded_amount, weighted
from fuzzylang.engine.plan import Floats
from fuzzylang.engine.runner import Runner
from fuzzylang.model.dependencies import conclusion_reads, condition_reads
from fuzzylang.model.primitives import Value
from fuzzylang.model.rulebase import Input, Output
from fuzzylang.progress import advance
from fuzzylang.tables.results import Scored

# The customary words for an information value under each of these.
_STRENGTHS = ((0.02, "not predictive"), (0.1, "weak"), (0.3, "medium"), (0.5, "strong"))
# With fewer good or bad rows than this, chance alone makes an input look strong.
_ENOUGH_OF_EACH = 30


def by_input(scored: Scored, sample: Sample) -> Iterator[InputUse]:
    inputs, weights = scored.encoder.base.inputs, sample.weights
    points = _points(scored, sample.output)
    has_result = weights * ~np.isnan(sample.result)
    results = has_result * np.nan_to_num(sample.result)
    y = sample.y if sample.kind.has_bad_rate else np.full(len(weights), np.nan)
    bad, good = weights * (y == 1), weights * (y == 0)
    sizes = effective_rows(good), effective_rows(bad)
    enough = min(sizes) >= _ENOUGH_OF_EACH
    for done, input in enumerate(inputs):
        advance("measuring each input", done / len(inputs))
        names, places = _bands(input, scored)
        rows, weight, bads, goods, with_result, result = (
            np.bincount(places, part, len(names)).astype(float)
            for part in (None, weights, bad, good, has_result, results)
        )
        nothing = np.full(len(names), np.nan)
        given = nothing
        if input.name in points:
            own = np.where(has_result > 0, points[input.name], 0.0)
            given = np.bincount(places, own * has_result, len(names)).astype(float)
        woe, value = _evidence(goods, bads, rows, weight) if enough else (nothing, None)
        with np.errstate(invalid="ignore"):
            bad_rate, mean_points = bads / (bads + goods), given / with_result
            mean_result = nothing if sample.output.values else result / with_result
        bands = tuple(
            InputBand(
                name=name,
                rows=int(rows[at]),
                share=float(weight[at] / weight.sum()),
                bad_rate=known(bad_rate[at]),
                woe=known(woe[at]),
                mean_points=known(mean_points[at]),
                mean_result=known(mean_result[at]),
            )
            for at, name in enumerate(names)
            if rows[at]
        )
        verdict = None if value is None else _strength(value, len(bands), *sizes)
        yield InputUse(
            name=input.name,
            column=scored.encoder.columns[input.name],
            information_value=value,
            verdict=verdict,
            bands=bands,
        )


def _bands(input: Input, scored: Scored) -> tuple[list[str], Rows]:
    """The bands' names, and each row's band: the PSI's bins, plus one for each special code."""
    values = values_of(input, scored)
    bins = Bins(input, values)
    names, places = list(bins.names), bins.places(values)
    for code in input.special_codes:
        places[scored.inputs[input.name] == code] = len(names)
        names.append(f"code {code:g}")
    return names, places


def _evidence(goods: Floats, bads: Floats, rows: Floats, weight: Floats) -> tuple[Floats, float]:
    """Each band's weight of evidence, and the information value. A band that has only good rows,
    or only bad ones, gets half a row more of each."""
    half = np.where((goods > 0) != (bads > 0), weight / np.maximum(rows, 1) / 2, 0.0)
    good, bad = (goods + half) / goods.sum(), (bads + half) / bads.sum()
    with np.errstate(invalid="ignore"):
        woe = np.log(good / bad)
    return woe, float(np.nansum((good - bad) * woe))


def _strength(information_value: float, bands: int, goods: float, bads: float) -> str:
    """The customary word for an information value, unless chance alone could give as much.

    It is the PSI between good and bad rows, so the PSI's test applies.
    """
    if _STRENGTHS[0][0] <= information_value <= psi_by_chance(bands, goods, bads):
        return "within chance"
    return next((word for top, word in _STRENGTHS if information_value < top), "very strong")


def _points(scored: Scored, output: Output) -> dict[str, Floats]:
    """What each input adds to a score in each row. A rule's inputs share its points equally."""
    if not output.kind.adds_points:
        return {}
    base = scored.encoder.base
    graph, inputs = Graph(base), {input.name for input in base.inputs}
    totals: dict[str, Value] = {}
    for firing in graph.firings[output.name]:
        tested = condition_reads(firing.rule.condition, base.variables)
        read = {n.text for n in (*tested, *conclusion_reads(firing.conclusion, base.variables))}
        behind = (read | upstream(base, *read)) & inputs
        points = weighted(firing.strength, concluded_amount(output, firing, graph.row).value)
        for name in behind:
            totals[name] = totals.get(name, 0.0) + points / len(behind)
    return dict(Runner(graph.plan(totals))(scored.inputs, len(scored.batch))) if totals else {}

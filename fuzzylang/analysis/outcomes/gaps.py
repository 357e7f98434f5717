"""Which inputs make the gap between a group and the reference group.

The group is scored again with one input spread as it is in the reference group: each row takes
the reference's value of the same rank. That works for every kind of output, and for knock-outs.
"""

from collections.abc import Mapping

import numpy as np

from fuzzylang.analysis.outcomes import metrics
from fuzzylang.analysis.outcomes.approval import approved
from fuzzylang.analysis.outcomes.columns import Rows
from fuzzylang.analysis.outcomes.reading import Mask
from fuzzylang.analysis.outcomes.records import InputGap
from fuzzylang.analysis.outcomes.sample import Sample
from fuzzylang.analysis.records import known
from fuzzylang.engine.plan import Floats
from fuzzylang.engine.scorer import Scorer
from fuzzylang.progress import advance
from fuzzylang.tables.results import Scored

# A larger group stands in by a sample, so the work does not grow with the table.
_FEWEST_ROWS, _MOST_ROWS, _ROWS_IN_ALL = 2_000, 20_000, 1_000_000
_MOST_INPUTS = 5


def gap_inputs(
    scorer: Scorer,
    scored: Scored,
    sample: Sample,
    groups: Mapping[str | None, Rows],
    reference: Rows,
) -> dict[str | None, tuple[InputGap, ...]]:
    """For each group, the inputs that do most to make its gap in approvals, or else in results."""
    affordable = _ROWS_IN_ALL // max(len(groups) * len(scored.inputs), 1)
    most = min(max(affordable, _FEWEST_ROWS), _MOST_ROWS)
    reference = _sample(reference, sample.weights, _MOST_ROWS)
    spreads = {}
    for name, cells in scored.inputs.items():
        order = reference[np.argsort(cells[reference])]
        spreads[name] = cells[order], np.cumsum(sample.weights[order])
    found = {}
    for value, everyone in groups.items():
        advance("finding what makes each gap")
        rows = _sample(everyone, sample.weights, most)
        inputs, weights = (
            {n: cells[rows] for n, cells in scored.inputs.items()},
            sample.weights[rows],
        )
        gaps = [
            _gap(
                scorer,
                sample,
                rows,
                name,
                inputs | {name: _matched(inputs[name], weights, *spread)},
            )
            for name, spread in spreads.items()
        ]
        ways = [
            _sign_of_gap(sample, values, rows, reference)
            for values in (sample.approved, sample.result)
        ]
        gaps.sort(key=lambda g: (-ways[0] * (g.approval_rate or 0), -ways[1] * (g.result or 0)))
        found[value] = tuple(gap for gap in gaps if gap.approval_rate or gap.result)[:_MOST_INPUTS]
    return found


def _sign_of_gap(
    sample: Sample, values: Floats | Mask | None, rows: Rows, reference: Rows
) -> float:
    """1 if the group's mean is above the reference group's, -1 if it is below, and otherwise 0."""
    own, theirs = sample.mean(values, rows), sample.mean(values, reference)
    return 0.0 if own is None or theirs is None else float(np.sign(own - theirs))


def _sample(rows: Rows, weights: Floats, most: int) -> Rows:
    """A sample of the rows with weight, shuffled so that ties do not follow the table's order."""
    return np.random.default_rng(0).permutation(rows[weights[rows] > 0])[:most]


def _matched(cells: Floats, weights: Floats, theirs: Floats, cumulative: Floats) -> Floats:
    """For each cell, the one of the same rank among `theirs`, which are sorted."""
    order = np.argsort(cells, kind="stable")
    ranks = (np.cumsum(weights[order]) - weights[order] / 2) / weights.sum()
    matched = np.empty_like(cells)
    matched[order] = theirs[np.searchsorted(cumulative[:-1], ranks * cumulative[-1])]
    return matched


def _gap(
    scorer: Scorer, sample: Sample, rows: Rows, name: str, inputs: Mapping[str, Floats]
) -> InputGap:
    scores, weights = scorer.score(inputs, len(rows)), sample.weights[rows]
    change = sample.result[rows] - scores.outputs[sample.output.name]
    both = ~np.isnan(change)
    result = None if sample.output.values else known(metrics.mean(change[both], weights[both]))
    if sample.approved is None or (now := approved(scorer.base, scores)) is None:
        return InputGap(name, result, None)
    return InputGap(name, result, metrics.mean(sample.approved[rows] * 1.0 - now, weights))

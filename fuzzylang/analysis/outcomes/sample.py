"""A table's results beside its outcomes, and the figures for any part of it."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from fuzzylang.analysis.outcomes import inference, metrics
from fuzzylang.analysis.outcomes.approval import approved, best_first
from fuzzylang.analysis.outcomes.columns import Rows, split
from fuzzylang.analysis.outcomes.ranking import bad_probability, bad_sign, decision_output, upstream
from fuzzylang.analysis.outcomes.reading import Mask, Outcomes
from fuzzylang.analysis.outcomes.records import Band, Figures, Slice
from fuzzylang.analysis.records import known
from fuzzylang.engine.plan import Floats
from fuzzylang.engine.scorer import Scorer
from fuzzylang.model.operators import at_least
from fuzzylang.model.rulebase import Output, RuleBase
from fuzzylang.progress import advance
from fuzzylang.tables.columns import Encoder
from fuzzylang.tables.results import Scored, score_batch
from fuzzylang.tables.table import Batch, Table, joined

_BANDS = 10
_CURVE_POINTS = 200


def score_whole(scorer: Scorer, table: Table, others: list[str]) -> Scored:
    """Score a whole table in memory, keeping only the inputs' columns and these `others`."""
    encoder = Encoder(scorer.base, table)
    columns = [*encoder.columns.values(), *map(table.find, others)]
    return score_batch(scorer, encoder, read_columns(table, columns))


def read_columns(table: Table, columns: Iterable[str]) -> Batch:
    """Every row of these columns, read a batch at a time so that no other is kept in memory."""
    kept, parts = list(dict.fromkeys(columns)) or table.columns[:1], []
    for batch in table.batches():
        advance("reading", batch.done)
        parts.append(replace(batch, frame=batch.frame[kept]))
    return joined(parts)


def reading_remarks(*tables: Table | None) -> tuple[str, ...]:
    """A line for each table on what was inferred in reading it, such as its decimal mark."""
    return tuple(
        f"data: {'; '.join([table.name, *table.remarks.values()])}"
        for table in tables
        if table and table.remarks
    )


@dataclass(frozen=True)
class _Cutoff:
    words: str
    refused: Mask


class Sample:
    """One output's results beside the outcomes. `measured` marks the rows that have both.

    `risk` is the result, turned so that higher is worse. `predicted` is the probability of a bad
    outcome, or the estimate of a number, and `observed` is what it is to be compared with.
    """

    def __init__(self, scored: Scored, output: Output, outcomes: Outcomes, weights: Floats) -> None:
        base, results = scored.encoder.base, scored.scores.outputs
        self.kind, self.y, self.weights = outcomes.kind, outcomes.y, weights
        self.output, self.result = output, results[output.name]
        self.approved = approved(base, scored.scores)
        self.known = ~np.isnan(self.y)
        self.measured = self.known & ~np.isnan(self.result)
        self.has_outcomes, self._total_weight = bool(self.known.any()), weights.sum()
        self.classes = ("good", "bad") if self.kind.has_bad_rate else outcomes.classes
        self.observed, self.risk, self.predicted_class = self.y, self.result, self.result
        self.predicted: Floats | None = self.result
        self.cutoff: str | None = None
        if self.kind.has_classes:
            self.observed = np.where(self.measured, self.y == self.result, np.nan)
            self.predicted = None
        if self.kind.has_bad_rate:
            self.risk = self.result * bad_sign(output, "AUC")
            self.predicted = self._if_from_0_to_1(bad_probability(base, output, results))
            cutoff = self._cutoff(base, output, results)
            self.cutoff, self.predicted_class = cutoff.words, cutoff.refused.astype(np.float64)

    def figures(self, among: Rows) -> Figures:
        rows = among[self.measured[among]]
        y, weights = self.y[rows], self.weights[rows]
        if not weights.any():
            return Figures()
        if self.kind.has_amounts:
            found = {f.__name__: f(y, self.result[rows], weights) for f in _ERRORS}
            found["bias"] = metrics.mean(self.result[rows] - y, weights)
        else:
            matrix = self.confusion(rows)
            found = {f.__name__: f(matrix) for f in _ACCURACIES}
        if self.kind.has_classes:
            found["within_one"] = metrics.accuracy(matrix, within=1)
            found["majority_within_one"] = metrics.majority_accuracy(matrix, within=1)
        if self.kind.has_bad_rate:
            goods, bads = metrics.roc(y, self.risk[rows], weights)
            found |= {"auc": float(np.trapezoid(bads, goods)), "ks": np.abs(bads - goods).max()}
            found |= {"gini": 2 * found["auc"] - 1, "bad_rate": metrics.mean(y, weights)}
        if self.kind.has_bad_rate and self.predicted is not None:
            found |= {f.__name__: f(y, self.predicted[rows], weights) for f in _LOSSES}
            found["predicted_bad_rate"] = predicted = metrics.mean(self.predicted[rows], weights)
            size = inference.effective_rows(weights)
            found["jeffreys_p"] = inference.jeffreys_p(predicted, found["bad_rate"], size)
        auc = self.auc(rows)
        figures = {name: known(value) for name, value in found.items()}
        return Figures(**figures, auc_interval=auc.interval(0.0, 1.0) if auc else None)

    def auc(self, among: Rows) -> inference.Estimate | None:
        rows = among[self.measured[among]]
        if not self.kind.has_bad_rate:
            return None
        return inference.auc_estimate(self.y[rows], self.risk[rows], self.weights[rows])

    def mean(self, values: Floats | Mask | None, rows: Rows) -> float | None:
        """The weighted mean in those of the rows that have a value."""
        if values is None:
            return None
        return _mean_of_known(np.asarray(values[rows], np.float64), self.weights[rows])

    def confusion(self, rows: Rows | Mask) -> Floats:
        weights = self.weights[rows]
        return metrics.confusion(
            self.y[rows], self.predicted_class[rows], len(self.classes), weights
        )

    def slice(self, rows: Rows, tests: int = 1) -> Slice:
        """The share, rates and calibration of some rows, as one of so many `tests` in a table."""
        measured = rows[self.measured[rows]]
        observed = self.mean(self.observed, rows)
        predicted = self.mean(self.predicted, measured if self.has_outcomes else rows)
        found = Slice(
            rows=len(rows),
            share=float(self.weights[rows].sum() / self._total_weight),
            observed=observed,
            predicted=predicted,
        )
        bad_rate = self.mean(self.y, measured)
        if not self.kind.has_bad_rate or predicted is None or bad_rate is None:
            return found
        size = inference.effective_rows(self.weights[measured])
        p = inference.jeffreys_p(predicted, bad_rate, size)
        return replace(found, jeffreys_p=p, verdict=inference.calibration(p, size, tests))

    def roc(self) -> tuple[tuple[float, float], ...]:
        """Points of the ROC curve, evenly spaced along it."""
        if not self.kind.has_bad_rate:
            return ()
        goods, bads = metrics.roc(*(a[self.measured] for a in (self.y, self.risk, self.weights)))
        stops = np.searchsorted(goods + bads, np.linspace(0, 2, _CURVE_POINTS + 1))
        kept = np.unique(np.minimum(stops, len(goods) - 1))
        return tuple(zip(goods[kept].tolist(), bads[kept].tolist(), strict=True))

    def bands(self) -> tuple[Band, ...]:
        """The measured rows in tenths by risk, or fewer, since equal results stay together."""
        if self.kind.has_classes:
            return ()
        cuts = self._quantiles(np.arange(1, _BANDS) / _BANDS)
        places = np.searchsorted(cuts, self.risk)
        parts = split(np.where(self.measured, places, -1), _BANDS)
        return tuple(
            Band(
                **vars(self.slice(rows, _BANDS)),
                low=float(self.result[rows].min()),
                high=float(self.result[rows].max()),
            )
            for rows in parts
            if len(rows)
        )

    def _quantiles(self, levels: Floats) -> Floats:
        risk, weights = self.risk[self.measured], self.weights[self.measured]
        if not weights.any():
            return np.full(len(levels), math.inf)
        return np.asarray(np.quantile(risk, levels, weights=weights, method="inverted_cdf"))

    def _if_from_0_to_1(self, probability: Floats | None) -> Floats | None:
        if probability is None:
            return None
        used = probability[self.measured if self.has_outcomes else ~np.isnan(probability)]
        return probability if ((used >= 0) & (used <= 1)).all() else None

    def _cutoff(self, base: RuleBase, output: Output, results: dict[str, Floats]) -> _Cutoff:
        """Which rows count as predicted bad: those with a probability of a half or more, or else
        those that the file refuses, or else as many of the worst as went bad."""
        if self.predicted is not None:
            return _Cutoff("the probability is 50% or more", at_least(self.predicted, 0.5) > 0)
        decision = output if output.values else decision_output(base)
        if decision and (decision is output or output.name in upstream(base, decision.name)):
            worst = best_first(decision)[-1]
            refused = results[decision.name] == decision.values.index(worst)
            return _Cutoff(f'{decision.name} is "{worst}"', refused)
        bad_rate = metrics.mean(self.y[self.measured], self.weights[self.measured])
        (cut,) = self._quantiles(np.array([1 - bad_rate]))
        side, edge = ("above", cut) if bad_sign(output, "AUC") > 0 else ("below", -cut)
        words = f"{output.name} is {side} {edge:.6g}, which marks about as many rows as went bad"
        return _Cutoff(words, self.risk > cut)


_LOSSES = (metrics.brier, metrics.log_loss)
_ERRORS = (metrics.mae, metrics.rmse, metrics.r2)
_ACCURACIES = (metrics.accuracy, metrics.balanced_accuracy, metrics.majority_accuracy)


def _mean_of_known(values: Floats, weights: Floats) -> float | None:
    present = ~np.isnan(values)
    return known(metrics.mean(values[present], weights[present]))

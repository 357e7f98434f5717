"""Both files measured against what really happened, on the same rows."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

import numpy as np

from fuzzylang.analysis.diff.file_pair import FilePair
from fuzzylang.analysis.diff.records import PairedMeasure, PerformanceChange, SwapSet
from fuzzylang.analysis.diff.results import OutputPair, pair_output
from fuzzylang.analysis.outcomes import metrics, ranking
from fuzzylang.analysis.outcomes.evaluation import outcomes_for
from fuzzylang.analysis.outcomes.inference import Z_95, effective_rows
from fuzzylang.analysis.outcomes.reading import AS_WRITTEN, Mask, Target
from fuzzylang.analysis.records import known
from fuzzylang.engine.plan import Floats
from fuzzylang.errors import FuzzyError, option
from fuzzylang.model.rulebase import Output, RuleBase
from fuzzylang.progress import Cancelled
from fuzzylang.tables.results import Scored
from fuzzylang.tables.table import Table

ACCEPTED = 0.8  # the share of rows taken as accepted, where the files make no decision
_UNMEASURED = "Not measured against outcomes"
_UNUSABLE = "outcomes that cannot be used; `fuzzylang evaluate` says why"


class OutcomeComparison:
    """Measures both files against a table's outcomes, if it can.

    Outcomes that the user named must be usable. If only a `predicts` line names them they may be
    absent, and `notes` then says why there are no figures.
    """

    def __init__(self, files: FilePair, table: Table, target: Target, fitted: bool) -> None:
        self.table, self.target = table, target
        self.notes: list[str] = []
        self.columns: list[str] = []  # that of the outcomes, if they are to be read
        outputs = (*files.old.outputs, *files.new.outputs)
        if fitted:
            self.notes.append(f"{_UNMEASURED}: rows that a file was fitted to would flatter it.")
        elif target != AS_WRITTEN or any(output.predicts for output in outputs):
            with self._noting(_UNUSABLE):
                column = choose_outcomes(files.old, files.new, target).predicts.column
                with self._noting(f'no single column "{column}"'):
                    self.columns = [table.find(column)]

    def measure(
        self, old: Scored, new: Scored, decision: OutputPair | None
    ) -> tuple[PerformanceChange | None, Floats | None]:
        """The figures and, where outcomes are good or bad, each row's: 0 for good, 1 for bad."""
        if self.columns:
            with self._noting(_UNUSABLE):
                weights = np.ones(len(old.batch))
                return compare_performance(self.table, self.target, old, new, decision, weights)
        return None, None

    @contextmanager
    def _noting(self, problem: str) -> Iterator[None]:
        """Turn an error into a note. Its own words are not used, since they may quote a cell."""
        try:
            yield
        except FuzzyError as error:
            if self.target != AS_WRITTEN or isinstance(error, Cancelled):
                raise
            self.notes.append(f"{_UNMEASURED}: the data has {problem}.")


def choose_outcomes(old: RuleBase, new: RuleBase, target: Target) -> ranking.Choice:
    """The output and outcomes that the new file names, unless only the old has `predicts`."""
    new_says = any(output.predicts for output in new.outputs) or target.column
    return ranking.choose(new if new_says else old, target)


def compare_performance(
    table: Table,
    target: Target,
    old: Scored,
    new: Scored,
    decision: OutputPair | None,
    weights: Floats,
) -> tuple[PerformanceChange, Floats | None]:
    """Both files' figures and, where outcomes are good or bad, each row's outcome."""
    bases = old.encoder.base, new.encoder.base
    chosen, predicts = choose_outcomes(*bases, target)
    was, now = (_measured_output(base, chosen.name, target) for base in bases)
    outcomes = outcomes_for(table, new, now, predicts, target)
    y, before, after = outcomes.y, old.scores.outputs[was.name], new.scores.outputs[now.name]
    rows = ~(np.isnan(before) | np.isnan(after) | np.isnan(y)) & (weights > 0)
    if len(np.unique(y[rows])) < 2:
        raise FuzzyError("the rows that both files score have fewer than two outcomes")
    found = PerformanceChange(
        output=now.name, old_output=was.name, target=outcomes.column, rows=int(rows.sum())
    )
    if not outcomes.kind.has_bad_rate:
        if was.type != now.type:
            raise FuzzyError("one file gives a number and the other a class, so no measure fits")
        pair = pair_output(was, old.scores, now, new.scores)
        return replace(found, measures=(_error(pair, y, rows, weights[rows]),)), None
    old_sign, new_sign = _bad_signs(was, now)
    old_risk, new_risk = before * old_sign, after * new_sign
    swap, swapped_in, swapped_out = _swapped(decision, old_risk, new_risk, rows)
    auc = paired_auc(y[rows], old_risk[rows], new_risk[rows], weights[rows])
    found = replace(
        found,
        bad_rate=metrics.mean(y[rows], weights[rows]),
        measures=(auc, *_brier(old, was, new, now, y, weights)),
        swap=swap,
        swapped_in=_swap_set(y, swapped_in, weights),
        swapped_out=_swap_set(y, swapped_out, weights),
    )
    return found, y


def _measured_output(base: RuleBase, name: str, target: Target) -> Output:
    """The file's output of this name or, if it has none, the one that `evaluate` would use."""
    if isinstance(output := base.variables.get(name), Output):
        return output
    if target.output:
        hint = f"leave out {option('output', name)}, and each file is measured by its own"
        raise FuzzyError(f"only one file has the output `{name}`\n  hint: {hint}")
    return ranking.choose_output(base, target)


def _bad_signs(old: Output, new: Output) -> tuple[int, int]:
    """1 if high is bad, or -1. Where both files have the output, it is enough that one says."""
    if old.name != new.name:
        return ranking.bad_sign(old, "AUC"), ranking.bad_sign(new, "AUC")
    either = ranking.known_sign(old) or ranking.bad_sign(new, "AUC")
    return either, ranking.known_sign(new) or either


def paired_auc(y: Floats, old: Floats, new: Floats, weights: Floats | None = None) -> PairedMeasure:
    """Both AUCs, with DeLong's interval for their difference.

    An AUC is the mean of the rows' placements, so the variance of a difference comes from the
    differences between each row's two placements.
    """
    weights, bad = np.ones(len(y)) if weights is None else weights, y == 1
    before, after = _placements(bad, old, weights), _placements(bad, new, weights)
    variance = sum(_variance_of_mean((after - before)[s], weights[s]) for s in (bad, ~bad))
    return _paired_means("auc", before[bad], after[bad], weights[bad], variance)


def _placements(bad: Mask, risk: Floats, weights: Floats) -> Floats:
    """For each bad row the share of good rows below it, and likewise for each good row."""
    levels, level = np.unique(risk, return_inverse=True)

    def below(others: Mask) -> Floats:
        shares = np.bincount(level, weights * others, len(levels)) / weights[others].sum()
        return np.asarray((np.cumsum(shares) - shares / 2)[level])

    return np.where(bad, below(~bad), below(bad))


def _variance_of_mean(values: Floats, weights: Floats) -> float:
    if (rows := effective_rows(weights)) <= 1:
        return math.nan
    parts = weights / weights.sum() * (values - metrics.mean(values, weights))
    return float((parts**2).sum()) * rows / (rows - 1)


def _paired_means(
    name: str, old: Floats, new: Floats, weights: Floats, variance: float | None = None
) -> PairedMeasure:
    margin = Z_95 * math.sqrt(
        _variance_of_mean(new - old, weights) if variance is None else variance
    )
    before, after = metrics.mean(old, weights), metrics.mean(new, weights)
    step = after - before
    return PairedMeasure(name=name, old=before, new=after, low=step - margin, high=step + margin)


def _error(output: OutputPair, y: Floats, rows: Mask, weights: Floats) -> PairedMeasure:
    """Accuracy for classes, and mean absolute error for numbers."""
    y, old, new = y[rows], output.old[rows], output.new[rows]
    if output.values:
        return _paired_means("accuracy", (old == y) * 1.0, (new == y) * 1.0, weights)
    return _paired_means("mae", abs(old - y), abs(new - y), weights)


def _brier(
    old: Scored, was: Output, new: Scored, now: Output, y: Floats, weights: Floats
) -> Iterator[PairedMeasure]:
    """Both Brier scores, if both files give a probability."""
    before = ranking.bad_probability(old.encoder.base, was, old.scores.outputs)
    after = ranking.bad_probability(new.encoder.base, now, new.scores.outputs)
    if before is not None and after is not None and (rows := ~np.isnan(before + after + y)).any():
        errors = (before - y)[rows] ** 2, (after - y)[rows] ** 2
        yield _paired_means("brier", *errors, weights[rows])


def _swapped(
    decision: OutputPair | None, old: Floats, new: Floats, rows: Mask
) -> tuple[str, Mask, Mask]:
    """What a swap means here, the rows that are swapped in, and those that are swapped out."""
    if decision:
        return f"to a better or a worse {decision.name}", decision.move < 0, decision.move > 0
    was, now = (risk <= np.quantile(risk[rows], ACCEPTED, method="lower") for risk in (old, new))
    return f"if the best {ACCEPTED:.0%} were accepted", rows & now & ~was, rows & was & ~now


def _swap_set(y: Floats, rows: Mask, weights: Floats) -> SwapSet:
    seen = rows & ~np.isnan(y)
    return SwapSet(rows=int(rows.sum()), bad_rate=known(metrics.mean(y[seen], weights[seen])))

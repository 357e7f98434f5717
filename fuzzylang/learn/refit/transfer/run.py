"""`transfer` from end to end: fit the file to the new columns, refit its rules, and measure it."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from fuzzylang.analysis.outcomes.evaluation import has_column
from fuzzylang.analysis.outcomes.ranking import choose
from fuzzylang.analysis.outcomes.reading import Target
from fuzzylang.analysis.outcomes.records import Figures
from fuzzylang.errors import FuzzyError, counted, option
from fuzzylang.learn.refit import refine, trimming
from fuzzylang.learn.refit.fates import fates
from fuzzylang.learn.refit.header import with_comment, with_record
from fuzzylang.learn.refit.level import level_shift
from fuzzylang.learn.refit.observed import Observed
from fuzzylang.learn.refit.prediction import PredictionForm
from fuzzylang.learn.refit.results import TransferFit, Transferred, Tuned
from fuzzylang.learn.refit.safety import SafetyCheck
from fuzzylang.learn.refit.settings import TransferSettings, TuneSettings
from fuzzylang.learn.refit.transfer import additions, columns, inputs, scales
from fuzzylang.learn.refit.transfer.adapting import Adapted, Adapter
from fuzzylang.learn.refit.transfer.measuring import cross_validated
from fuzzylang.learn.refit.tuning.run import improved
from fuzzylang.learn.stages import Progress
from fuzzylang.model.rulebase import Input, RuleBase
from fuzzylang.syntax import spelling
from fuzzylang.tables import headers
from fuzzylang.tables.numbers import BLANKS
from fuzzylang.tables.table import Batch, Table

_MOST_ROWS = 20_000


def transfer(
    original: RuleBase,
    table: Table,
    settings: TransferSettings,
    progress: Progress,
    source: Table | None = None,
) -> Transferred:
    """Adapt a file to the table. `source` is its old population, for matching quantiles."""
    batch, notes = table.read(), list[str]()
    base = columns.renamed(original, table, settings.renamings, notes)
    known_rows, why = _with_outcomes(base, table, batch, settings.stated)
    if why and settings.without:
        raise FuzzyError(f"{why}, so the file cannot be refitted without `{settings.without[0]}`")
    base = columns.without_inputs(base, table, settings.without, notes)
    base = scales.scaled(base, _scales(original, base, table, source, settings), notes)
    notes += scales.out_of_range(base, table, batch)
    with_categories = columns.with_categories(base, table, batch, known_rows, notes)
    transferred = partial(
        Transferred, original=original, table=table, target=settings.stated, notes=notes
    )
    if why:
        record = "Transferred to another population's columns, with no outcomes to fit."
        return transferred(
            base=base if base is original else with_comment(base, [record]), no_outcomes=why
        )
    _refuse_outcome_as_input(base, table, settings)
    extended = inputs.with_inputs(with_categories, table, batch, settings.add_input, settings.keep)
    observed = Observed.read(extended, table, settings, through_cutoffs=True)
    as_is = base if _scores_all(observed, base) else with_categories
    if observed.fitted_output.values or observed.outcomes.kind.has_classes:
        found = _of_classes(observed, extended, settings, progress)
        result = as_is if not found.changed else found.base
        return _recorded(
            transferred(
                base=result,
                notes=[*notes, *found.notes],
                comparison=found.comparison,
                interrupted=found.interrupted,
            ),
            observed,
            found.comparison.after,
            found.comparison.held_out,
        )
    offered = extended.variables.keys() - base.variables.keys()
    training = additions.training_set(
        observed, extended, offered, settings.add_rules, settings.seed
    )
    inputs.refuse_leaks(training, base, extended, [table.find(name) for name in settings.keep])
    adapter = Adapter(
        observed, extended, training, SafetyCheck(extended, observed), settings.subsets, offered
    )
    shuffled = np.random.default_rng(settings.seed).permutation(len(training.groups))
    places = np.sort(shuffled[:_MOST_ROWS])
    adapted = adapter.adapt(places)
    result = as_is if adapted.base is extended else trimming.tidied(adapted.base, with_categories)
    problem = adapter.refit(extended, observed.usable[places]).problem
    notes += [*refine.pinned_note(problem, refine.movable(problem)), *adapted.notes]
    figures = cross_validated(adapter, as_is, places, settings.folds, progress)
    unrecorded = transferred(
        base=result,
        fit=_fit(adapter, adapted, len(places)),
        rules=fates(observed, as_is, result),
        figures=figures,
        interrupted=progress.stopped,
        shift=level_shift(observed, as_is, result),
    )
    how = f"{settings.folds} folds of"
    return _recorded(unrecorded, observed, figures.get("transfer"), len(places), how)


def _of_classes(
    observed: Observed, base: RuleBase, settings: TransferSettings, progress: Progress
) -> Tuned:
    """Fit votes or classes as `tune` does, since they have no level or spread to shift."""
    if settings.add_input:
        raise FuzzyError(
            f"`{observed.output.name}` gives classes, so new rules use only the file's own terms"
            f"\n  hint: leave out {option('add_input')}, and write that input with its terms"
        )
    tuning = TuneSettings(
        optimizer="none",
        add_weights=True,
        add_rules=settings.add_rules if observed.fitted_output.values else 0,
        seed=settings.seed,
    )
    return improved(observed, base, tuning, progress)


def _recorded(
    found: Transferred, observed: Observed, figures: Figures | None, rows: int, how: str = ""
) -> Transferred:
    """The result with the transfer in its file's header, if anything changed."""
    if not found.changed:
        return found
    record = f"Transferred to another population, from {counted(len(observed.usable), 'outcome')}."
    return replace(found, base=with_record(found.base, observed, record, figures, rows, how))


def _with_outcomes(base: RuleBase, table: Table, batch: Batch, target: Target) -> tuple[Any, str]:
    """Which rows have an outcome and, if none has, why. A column that the user named must exist."""
    nobody = np.zeros(len(batch), dtype=bool)
    if not (target.column or target.bad or any(output.predicts for output in base.outputs)):
        return nobody, f"neither {option('target')} nor a `predicts` line names the outcomes"
    column = choose(base, target).predicts.column
    if not (target.column or has_column(table, column)):
        return nobody, f"{table.name} has no outcomes, in a column {spelling.text(column)}"
    cells = batch.text(table.find(column)).str.strip_chars().str.to_lowercase()
    rows = (~cells.is_in(list(BLANKS))).fill_null(False).to_numpy()
    if rows.any() or not len(batch):
        return rows, ""
    return rows, f"{table.name} has no outcomes in {spelling.text(column)}"


def _scales(
    original: RuleBase,
    base: RuleBase,
    table: Table,
    source: Table | None,
    settings: TransferSettings,
) -> dict[str, scales.Scale]:
    if bool(settings.match_quantiles) != bool(source):
        raise FuzzyError(
            f"{option('match_quantiles')} goes with {option('source')}, the data that the file "
            "was made for"
        )
    found: dict[str, scales.Scale] = {}
    for word, factor in (*settings.factors, *((word, "") for word in settings.match_quantiles)):
        renamed = {headers.key(new): old for old, new in settings.renamings}
        old = columns.named_input(original, renamed.get(headers.key(word), word))
        if not (variable := base.variables.get(old.name)):
            raise FuzzyError(f"`{old.name}` is taken out, so it cannot be scaled")
        assert isinstance(variable, Input)
        if old.type != "number" or old.name in found:
            why = "is scaled twice" if old.name in found else f"is a {old.type}, and has no scale"
            raise FuzzyError(f"`{old.name}` {why}")
        if source and not factor:
            found[old.name] = scales.by_quantiles(base, variable, table, old, source)
        else:
            found[old.name] = scales.by_factor(old, factor)
    return found


def _refuse_outcome_as_input(base: RuleBase, table: Table, settings: TransferSettings) -> None:
    outcome = table.find(choose(base, settings.stated).predicts.column)
    if outcome in map(table.find, settings.add_input):
        raise FuzzyError(f"{spelling.text(outcome)} is the outcome, so it cannot also be an input")


def _scores_all(observed: Observed, base: RuleBase) -> bool:
    results = observed.rescored(base).scores.outputs[observed.fitted_output.name]
    return not np.isnan(results[observed.usable]).any()


def _fit(adapter: Adapter, adapted: Adapted, rows: int) -> TransferFit:
    observed = adapter.observed
    with_outcome = ~np.isnan(observed.outcomes.y) & (observed.weights > 0)
    is_calibrated = observed.prediction.form is PredictionForm.CALIBRATED
    return TransferFit(
        outcomes=observed.outcomes.summary(),
        unscored=int(with_outcome.sum()) - len(observed.usable),
        sample=rows if rows < len(observed.usable) else None,
        subsets=adapter.subsets,
        prior=adapted.prior,
        gained=adapted.base is not adapter.base,
        kept_scale=observed.fitted_output.name if is_calibrated else None,
    )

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
from fuzzylang.learn.refit.results import NewValueTreatment, TransferFit, Transferred, Tuned
from fuzzylang.learn.refit.safety import SafetyCheck
from fuzzylang.learn.refit.settings import TransferSettings, TuneSettings
from fuzzylang.learn.refit.transfer import additions, categories, columns, inputs, scales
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
    transferred = partial(
        Transferred, original=original, table=table, target=settings.stated, notes=notes
    )
    if why:
        notes += categories.with_categories(base, table, batch, known_rows, ())[1]
        record = "Transferred to another population's columns, with no outcomes to fit."
        return transferred(
            base=base if base is original else with_comment(base, [record]), no_outcomes=why
        )
    _refuse_outcome_as_input(base, table, settings)
    listed, held, new_values = _with_new_values(base, table, batch, known_rows, settings, notes)
    extended = inputs.with_inputs(held, table, batch, settings.add_input, settings.keep)
    observed = Observed.read(extended, table, settings, through_cutoffs=True)
    for new in new_values:
        new.observe(observed)
    as_is = base if _scores_all(observed, base) else held
    if observed.fitted_output.values or observed.outcomes.kind.has_classes:
        found = _of_classes(observed, extended, settings, progress)
        result = _still_held(found.base, as_is, new_values, notes) if found.changed else as_is
        return _recorded(
            transferred(
                base=result,
                notes=[*notes, *found.notes],
                new_values=_treatments(new_values, result),
                shift=level_shift(observed, as_is, result),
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
    safety, provisional = SafetyCheck(extended, observed), [n.rule for n in new_values if n.rule]
    adapter = Adapter(observed, extended, training, safety, settings.subsets, offered, provisional)
    shuffled = np.random.default_rng(settings.seed).permutation(len(training.groups))
    places = np.sort(shuffled[:_MOST_ROWS])
    adapted = adapter.adapt(places)
    result = as_is if adapted.base is extended else trimming.tidied(adapted.base, held)
    result = _still_held(result, as_is, new_values, notes)
    problem = adapter.refit(extended, observed.usable[places]).problem
    notes += [*refine.pinned_note(problem, refine.movable(problem)), *adapted.notes]
    figures = cross_validated(adapter, as_is, places, settings.folds, progress)
    unrecorded = transferred(
        base=result,
        new_values=_treatments(new_values, result),
        fit=_fit(adapter, adapted, len(places)),
        rules=fates(observed, listed, result),
        figures=figures,
        interrupted=progress.stopped,
        shift=level_shift(observed, as_is, result),
    )
    how = f"{settings.folds} folds of"
    return _recorded(unrecorded, observed, figures.get("transfer"), len(places), how)


def _with_new_values(
    base: RuleBase,
    table: Table,
    batch: Batch,
    known: np.ndarray,
    settings: TransferSettings,
    notes: list[str],
) -> tuple[RuleBase, RuleBase, list[categories.NewValues]]:
    """Add the table's new categories to the file, where they can be kept from beating the average.

    Returns the file that lists them, that file with any rules that keep them down, and a
    `NewValues` for each input that gained some.
    """
    growing = categories.growable(base, choose(base, settings.stated).output)
    while True:
        listed, outside = categories.with_categories(base, table, batch, known, growing)
        held, found = listed, []
        if grown := [i for i in base.inputs if i.values != listed.variables[i.name].values]:
            observed = Observed.read(listed, table, settings, through_cutoffs=True)
            found = [categories.NewValues(variable, observed) for variable in grown]
        for new in found:
            if not (edited := new.held(held)):
                growing.remove(new.name)
                break
            held = edited
        else:
            notes += outside
            return listed, held, found


def _still_held(
    refitted: RuleBase, as_is: RuleBase, found: list[categories.NewValues], notes: list[str]
) -> RuleBase:
    """The refitted file with no unproven value above the average or, failing that, `as_is`."""
    for new in found if refitted is not as_is else ():
        if not (edited := new.held(refitted)):
            notes.append(f"did not write the refit: it favours a new value of `{new.name}`")
            return as_is
        refitted = edited
    return refitted


def _treatments(found: list[categories.NewValues], result: RuleBase) -> list[NewValueTreatment]:
    listed = {each.name: each.values for each in result.inputs}
    return [new.treatment() for new in found if new.values == listed.get(new.name)]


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

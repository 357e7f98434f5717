"""What `transfer` did."""

from collections.abc import Iterator

from fuzzylang.errors import counted, listing
from fuzzylang.learn.refit.conclusions import Prior
from fuzzylang.learn.refit.results import NewValueTreatment, TransferFit, Transferred
from fuzzylang.render.refits import NO_GAIN, show_comparison, show_fates, show_figures, show_notes
from fuzzylang.render.sheet import Sheet
from fuzzylang.tables.cells import show_cell

_VERDICTS = {
    "transfer": "transfer does at least as well as either",
    "source": "transfer is not the best here: the source as it is does better",
    "scratch": "transfer is not the best here: a model from scratch does better; try `learn`",
}


def show(found: Transferred, sheet: Sheet) -> None:
    show_notes(found, sheet, _findings(found))
    show_fates(found.rules, sheet)
    if found.comparison:
        show_comparison(found.comparison, sheet)
        if not (found.changed or found.interrupted):
            sheet.plain(NO_GAIN)
    if found.best:
        sheet.plain("cross-validated, on rows that were not fitted:")
        show_figures(found.figures, sheet)
        sheet.plain(_VERDICTS[found.best])
    elif found.interrupted:
        sheet.plain("Interrupted, so there are no figures.")


def _findings(found: Transferred) -> Iterator[str]:
    if why := found.no_outcomes:
        yield f"{why}: only stage 1 (columns and scales) was run, and no rule was refitted"
    old = found.original.variables
    for name, variable in found.base.variables.items():
        if name not in old:
            yield f"new rules read the new input `{name}`"
        elif new := listing(show_cell(v) for v in variable.values if v not in old[name].values):
            yield f"`{name}` now accepts {new}, which the source never saw"
    for treatment in found.new_values:
        yield from _treatment(treatment)
    if found.fit:
        yield from _fit(found.fit)


def _treatment(new: NewValueTreatment) -> Iterator[str]:
    held, earned = (listing(map(show_cell, values), "or", 6) for values in (new.held, new.earned))
    if held:
        by_rule = f": see the rule {new.rule}" if new.rule else ""
        yield f"`{new.input}` of {held} scores no better than the average known value{by_rule}"
    if earned:
        yield f"`{new.input}` of {earned} may score above the average: its rows are clearly better"


def _fit(fit: TransferFit) -> Iterator[str]:
    yield fit.outcomes
    if fit.unscored:
        yield f"left out {counted(fit.unscored, 'row')} with no result: `infer` says why"
    if fit.sample:
        yield f"fitted to {counted(fit.sample, 'row')}, drawn at random"
    if fit.kept_scale:
        yield f"`{fit.kept_scale}` is no probability, so it keeps its mean and spread"
    yield f"chosen by {fit.subsets}-fold validation: {_freedom(fit.prior)}"
    if not fit.gained:
        yield NO_GAIN


def _freedom(prior: Prior) -> str:
    if prior.each:
        return f"each conclusion may move by about {prior.each:g} in log-odds"
    if prior.slope:
        return "scores are only shifted and stretched, all together"
    return "scores are only shifted, all alike" if prior.level else "no conclusion moves"

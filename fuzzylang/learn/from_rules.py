"""`learn` with a `start`: an expert's rule file in, and the same file, improved, out."""

from collections.abc import Mapping
from dataclasses import asdict, replace
from typing import Any

from fuzzylang.analysis.outcomes.ranking import choose
from fuzzylang.analysis.outcomes.reading import Target
from fuzzylang.errors import FuzzyError, counted, listing, option
from fuzzylang.learn.data.dataset import Dataset
from fuzzylang.learn.figures import require_measurable, shortfall
from fuzzylang.learn.fitting.search import SearchSettings
from fuzzylang.learn.learned import Learned
from fuzzylang.learn.recipe import Recipe
from fuzzylang.learn.refit.settings import TuneSettings
from fuzzylang.learn.refit.tuning.starting import Widening, started_from
from fuzzylang.learn.review import reviewed
from fuzzylang.learn.settings import keys
from fuzzylang.learn.stages import Progress
from fuzzylang.model.rulebase import RuleBase

_FEWEST_NEW_RULES = 3
_IDLE = ("holdout", "folds", "restarts", "attempts", "max_lets", "sweeps", "steps", "ridge")


def starting_recipe(expert: RuleBase, recipe: Recipe, output: str | None) -> Recipe:
    """The recipe, with the outcome that the file `predicts` wherever the options name none."""
    options = recipe.options
    if options.method != "ga-fnn":
        raise FuzzyError(f"{option('start')} is for one method: add {option('method', 'ga-fnn')}")
    for key in (key for key in ("by", "time") if getattr(options, key)):
        raise FuzzyError(f"{option('start')} keeps the file's layout, so leave out {option(key)}")
    stated = Target(column=options.target, bad=options.bad, good=options.good, output=output)
    _, predicts = choose(expert, stated)
    bad, good = (tuple(map(str, cells)) for cells in (predicts.bad, predicts.good))
    return replace(recipe, options=replace(options, target=predicts.column, bad=bad, good=good))


def learn_from_rules(
    expert: RuleBase, data: Dataset, recipe: Recipe, given: Mapping[str, Any], progress: Progress
) -> Learned:
    """Improve the expert's file. `given` has the settings that the user stated."""
    options = recipe.options
    require_measurable(data, options, measured=True)
    warnings = reviewed(data)
    room = recipe.max_rules - len(expert.rules)
    search = [key for key in keys(SearchSettings) if key in given or options.preset]
    settings = TuneSettings(
        **{key: getattr(recipe.settings, key) for key in search},
        **{
            key: getattr(options, key)
            for key in ("seed", "weight", "group", "target", "bad", "good")
        },
        output=given["output"],
        add_weights=True,
        add_rules=min(max(room, 0 if "max_rules" in given else _FEWEST_NEW_RULES), 100),
        drop_rules=given["drop_rules"] or ("max_rules" in given and room < 0),
    )
    widening = Widening(recipe.settings.terms, options.max_inputs)
    found = started_from(expert, data, settings, widening, progress)
    before, after = found.comparison.before, found.comparison.after
    figures = {key: value for key, value in asdict(after).items() if isinstance(value, float)}
    figures |= {"rows": found.comparison.held_out, "unscored": 0}
    notes = [*data.notes, *found.notes]
    if unscored := found.comparison.unscored:
        notes.append(f"left out {counted(unscored, 'row')} that the file does not score")
    if idle := [f"`{key}`" for key in (*_IDLE, "validation") if key in given]:
        notes.append(f"of no effect with {option('start')}: {listing(idle, 'and')}")
    if "max_rules" in given and len(found.base.rules) > recipe.max_rules:
        warnings.append(f"the file needs more rules than {option('max_rules', recipe.max_rules)}")
    return Learned(
        text=found.text,
        rules=len(found.base.rules),
        inputs=len(found.base.inputs),
        figures=figures,
        figures_before=figures | {k: v for k, v in asdict(before).items() if k in figures},
        folds=0,
        time=None,
        notes=notes,
        warnings=warnings,
        ranking=[],
        interrupted=found.interrupted,
        shortfall=shortfall(figures, options),
        curves={"The search's progress": found.curve},
        tuned=found,
    )

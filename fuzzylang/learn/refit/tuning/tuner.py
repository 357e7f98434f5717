"""The edits that tuning makes: moving numbers or the level, and adding or dropping rules."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np
from numpy.typing import NDArray

from fuzzylang.errors import FuzzyError, counted, listing, option
from fuzzylang.learn.arrays import Floats, Rows
from fuzzylang.learn.fitting.sampling import sample
from fuzzylang.learn.fitting.search import Generation
from fuzzylang.learn.refit import refine, rules
from fuzzylang.learn.refit.constraints import allowed_subset
from fuzzylang.learn.refit.objective import Objective, Problem
from fuzzylang.learn.refit.observed import Observed
from fuzzylang.learn.refit.parameters import (
    CONCLUSION_ROLES,
    Parameter,
    ParameterRole,
    find_parameters,
    level_parameters,
    rewrite,
    rule_label,
)
from fuzzylang.learn.refit.prediction import PredictionForm
from fuzzylang.learn.refit.results import BeforeAndAfter, compared
from fuzzylang.learn.refit.safety import SafetyCheck
from fuzzylang.learn.refit.settings import TuneSettings
from fuzzylang.learn.rounding import significant
from fuzzylang.learn.stages import Progress
from fuzzylang.model.build import build
from fuzzylang.model.rulebase import RuleBase
from fuzzylang.syntax.source import Source

_SEARCH_ROWS, _FITTING_ROWS = 4_000, 40_000
_FULL_SAMPLE_RULES = 40
_MOST_PARAMETERS = 150
_LONG_FILE_RULES, _MOST_IN_A_LONG_FILE = 400, 24
_MANY_EDITS = 20
_TRIES = 3


@dataclass(eq=False)
class Tuner:
    """Edits a file step by step; `base` is the file so far.

    Of the rows `seen`, those marked `validation` judge the edits, and the rest fit them.
    """

    observed: Observed
    settings: TuneSettings
    progress: Progress
    rng: np.random.Generator
    base: RuleBase
    seen: Rows
    validation: NDArray[np.bool_]
    notes: list[str] = field(default_factory=list)
    curve: list[Generation] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.safety = SafetyCheck(self.base, self.observed)
        self._comparisons: dict[str, BeforeAndAfter] = {}
        # A long file is fitted on smaller samples, since each row costs more.
        self.share = float(np.clip(_FULL_SAMPLE_RULES / (len(self.base.rules) or 1), 0.1, 1))

    def improve(self, unseen: Rows) -> None:
        """Make every kind of edit that the settings allow, unless it ranks the `unseen` worse."""
        original = self.base
        for _ in range(self.settings.add_rules):
            if self.progress.stopped or not self.add_rule():
                break
        self.move_numbers()
        if self.base is not original:
            if self.held_out_cost(self.base) >= self.held_out_cost(original):
                self.base, self.notes = original, []
            elif self._ranks_worse(unseen, original):
                self.base = original
                self.notes = ["did not write the best edit: it ranks the held-out rows worse"]
                self.move_level(max(3.0, self.settings.min_gain * len(self.seen)), unseen)
        if self.settings.drop_rules and not self.progress.stopped:
            whole, notes = self.base, self.notes.copy()
            self.drop_rules()
            if self.base is not whole and self._ranks_worse(unseen, original):
                self.base = whole
                self.notes = [*notes, "dropped no rule: that ranks the held-out rows worse"]

    def require_level(self) -> None:
        output = self.observed.fitted_output
        if self.observed.prediction.form is PredictionForm.CALIBRATED:
            why = f"`{output.name}` states no probability\n  hint: give it an `odds` line"
        elif not self._levels(self.base):
            why = f"`{output.name}` has no `base` that is a plain number"
        else:
            return
        raise FuzzyError(f"{option('only', 'level')} has no level to correct: {why}")

    def move_level(self, least_gain: float, unseen: Rows) -> None:
        """Fit the base alone, and move it if that gains so much in log-likelihood."""
        original = self.base
        calibrated = self.observed.prediction.form is PredictionForm.CALIBRATED
        if calibrated or not (levels := self._levels(self.base)):
            return
        problem = self.observed.problem(self.base, levels, self.seen)
        objective = Objective(problem, np.arange(len(self.seen)), shrinkage=0.0)
        free = refine.movable(problem)
        self.notes += refine.pinned_note(problem, free)
        values = refine.gradient_steps(objective, problem.start, free)
        unmoved = np.where(problem.is_parameter, problem.start, values)
        if objective(unmoved) - objective(values) > least_gain:
            values = self.safety.allowed(problem, refine.rounded(objective, values), self.notes)
            if len(problem.moved(values)):
                self.base = build(rewrite(self.base.source, levels, values))
        if self.base is not original and self._ranks_worse(unseen, original):
            self.base = original
            self.notes.append("did not move the base: fewer rows would get their true class")
        elif self._level_is_held_back(self.base):
            self.notes.append("the file's tests or limits keep the base from the level of the data")

    def _levels(self, base: RuleBase) -> list[Parameter]:
        parameters = find_parameters(base, self.observed.fitted_output, unwritten=True)
        return level_parameters(base, self.observed.fitted_output, parameters)

    def _level_is_held_back(self, base: RuleBase) -> bool:
        """Whether the data clearly asks for another base, which the file does not allow."""
        if not (levels := self._levels(base)):
            return True
        problem = self.observed.problem(base, levels, self.seen)
        objective = Objective(problem, np.arange(len(self.seen)), shrinkage=1e-3)
        values, free = problem.start, np.arange(len(problem.start))
        for _ in range(6):
            gradient, matrix = objective.quadratic(values, free)
            step = np.clip(np.linalg.solve(matrix, gradient), -problem.scale, problem.scale)
            trials = (values - step * length for length in (0, 0.1, 0.3, 1))
            values = min(trials, key=objective)
        gain = objective(problem.start) - objective(values)
        return gain > 3 and not problem.constraints(values)

    def _is_level_shift(self, original: RuleBase) -> bool:
        """Whether only a base has changed."""
        levels = self._levels(original)
        values = [level.value for level in self._levels(self.base)]
        return rewrite(original.source, levels, values).text == self.base.source.text

    def _ranks_worse(self, unseen: Rows, original: RuleBase) -> bool:
        """Whether the file so far ranks worse. A shift of level cannot, unless it moves classes.

        Classes are fitted by a smooth stand-in for accuracy, so the fitted rows must agree too.
        """
        observed = self.observed
        if not (observed.outcomes.kind.has_classes or observed.fitted_output.values):
            return self.comparison(unseen).ranks_worse and not self._is_level_shift(original)
        on_seen = compared(observed, self.base, self.seen)
        return on_seen.ranks_worse or self.comparison(unseen).ranks_worse

    def comparison(self, unseen: Rows) -> BeforeAndAfter:
        """The figures of the original file and of the file so far, on the `unseen` rows."""
        if (text := self.base.source.text) not in self._comparisons:
            self._comparisons[text] = compared(self.observed, self.base, unseen)
        return self._comparisons[text]

    def move_numbers(self) -> None:
        parameters = find_parameters(self.base, self.observed.fitted_output, unwritten=True)
        addable = [ParameterRole.WEIGHT] if self.settings.add_weights else []
        parameters = [p for p in parameters if p.places or p.role in addable]
        if not parameters:
            self.notes.append("the file has no number that tuning may change")
            return
        problem, free = self._problem(self._most_promising(parameters))
        training, validation, both = self._objectives(problem)
        if len(self.base.rules) > _LONG_FILE_RULES:
            best = refine.promising(
                training, free[problem.is_parameter[free]], _MOST_IN_A_LONG_FILE
            )
            free = np.union1d(best, free[~problem.is_parameter[free]])
        rough = self._objective(problem, ~self.validation, _SEARCH_ROWS)
        first_half = self.progress.stage(0, 2)
        found, self.curve = refine.global_search(rough, free, self.settings, self.rng, first_half)
        least_gain = self.settings.min_gain * validation.rows / 2
        starts = [problem.start] if found is problem.start else [problem.start, found]
        for tries_left in reversed(range(_TRIES)):
            values = self._best(training, starts, free)
            values = refine.undo_unconfirmed(validation, values, least_gain)
            values = refine.gradient_steps(both, values, refine.changed(problem, values))
            values = refine.rounded(both, values)
            allowed = self.safety.allowed(problem, values, self.notes)
            refused = np.flatnonzero(allowed != values)
            if not (len(refused) and tries_left) or self.progress.stopped:
                break
            free = np.setdiff1d(free, refused)
            starts = [allowed if problem.constraints(allowed) else problem.start]
        if moved := len(problem.moved(allowed)):
            self.base = self.safety.built(rewrite(self.base.source, problem.parameters, allowed))
            self.notes.append(f"changed {moved} of {counted(len(parameters), 'free number')}")
            self._note_zeros(problem, allowed)

    def add_rule(self) -> bool:
        """Add the best rule, if one gains more than other points and weights could."""
        output = self.observed.fitted_output
        if output.kind.first_rule_decides or not output.kind.has_rules:
            self.notes.append(
                f"no rule can be added to {output.name}, a `{output.kind.name}` output"
            )
            return False
        training, validation, values = self._refitted(self.base)
        conditions, tried = rules.proposals(training, values, 3)
        least = training(values) - self._penalty(training, tried), validation(values)
        offers = [offer for text in conditions for offer in self._offers(text, *least)]
        for _, source, name in sorted(offers, key=lambda offer: offer[0]):
            if not self.safety.objection(source):
                self.base = build(source)
                self.notes.append(f"added the rule {name}: read it, and give it a BECAUSE")
                return True
        return False

    def drop_rules(self) -> None:
        """Drop each rule that fires often enough to judge, and that the fit does not miss."""
        output = self.observed.fitted_output
        weights = rules.rule_weights(self.base, output)
        problem = self.observed.problem(self.base, list(weights.values()), self.seen)
        training, validation, _ = self._objectives(problem, shrinkage=0.0)
        firings = rules.grades(self.base, output, [r.condition for r in weights], training.columns)
        values, idle = problem.start, []
        for index, rule in enumerate(weights):
            trial = np.where(np.arange(len(values)) == index, 0.0, values)
            harmless = (side(trial) < side(values) + 0.5 for side in (training, validation))
            if firings[index].sum() >= rules.FEWEST_FIRINGS and all(harmless):
                values = trial
                idle.append(rule)
        without = partial(rules.without_rules, self.base)
        if idle := allowed_subset(idle, lambda some: not self.safety.objection(without(some))):
            self.notes.append(f"dropped {listing((rule_label(self.base, r) for r in idle), 'and')}")
            self.base = build(without(idle))

    def held_out_cost(self, base: RuleBase) -> float:
        problem = self.observed.problem(base, [], self.seen)
        return self._objective(problem, self.validation, _FITTING_ROWS)(problem.start)

    def _best(self, training: Objective, starts: list[Floats], free: Rows) -> Floats:
        """Fit every value and undo the small gains; or add a few edits one by one, if better."""
        penalty = self._penalty(training, len(free))
        fits = (refine.gradient_steps(training, start, free) for start in starts)
        values = min(fits, key=training)
        self.progress.stage(1, 2).report(0.3, training(values) / training.rows)
        found = [refine.prune(training, values, penalty, self.progress)]
        if 1 < len(training.problem.moved(found[0])) < _MANY_EDITS and not self.progress.stopped:
            self.progress.stage(1, 2).report(0.6, training(values) / training.rows)
            few = refine.few_edits(training, free, penalty, self.progress)
            found.append(refine.prune(training, few, penalty, self.progress))
        return min(found, key=lambda values: refine.penalised(training, values, penalty))

    def _refitted(self, base: RuleBase) -> tuple[Objective, Objective, Floats]:
        """A file's training and validation objectives, and the best of its points and weights."""
        parameters = find_parameters(base, self.observed.fitted_output)
        parameters = [parameter for parameter in parameters if parameter.role in CONCLUSION_ROLES]
        problem = self.observed.problem(base, parameters, self.seen)
        training, validation, _ = self._objectives(problem)
        free = refine.movable(problem)
        return training, validation, refine.gradient_steps(training, problem.start, free)

    def _offers(
        self, condition: str, fitted: float, held_out: float
    ) -> Iterator[tuple[float, Source, str]]:
        """New rules on this condition that cost less than `fitted` on the training rows and less
        than `held_out` on the validation rows. Each is its training cost, the file and its name."""
        output = self.observed.fitted_output
        for conclusion in rules.faint_conclusions(self.base, output):
            base, name = rules.with_rule(self.base, output, f"IF {condition} THEN {conclusion}")
            training, validation, values = self._refitted(base)
            if training(values) < fitted and validation(values) < held_out:
                value_of = dict(zip(training.problem.parameters, values, strict=False))
                own = rules.parameters_of(base, name, value_of)
                rounded = (significant(value_of[parameter], 2) for parameter in own)
                yield training(values), rewrite(base.source, own, rounded), name

    def _objectives(self, problem: Problem, shrinkage: float = 1.0) -> tuple[Objective, ...]:
        """The problem's objectives on the training rows, on the validation rows, and on both."""
        return (
            self._objective(problem, ~self.validation, _FITTING_ROWS, shrinkage),
            self._objective(problem, self.validation, _FITTING_ROWS, 0.0),
            self._objective(problem, np.ones_like(self.validation), _FITTING_ROWS, shrinkage),
        )

    def _objective(
        self, problem: Problem, marked: NDArray[np.bool_], most: int, shrinkage: float = 1.0
    ) -> Objective:
        """The objective on a sample of the marked rows. The sample is the same each time, so that
        different files can be compared."""
        rows = np.flatnonzero(marked)
        taken, weight = sample(problem.loss.take(rows), int(most * self.share), self.settings.seed)
        return Objective(problem, rows[taken], shrinkage, weight)

    def _penalty(self, objective: Objective, choices: int) -> float:
        """What an edit must save: `min_gain`, and more than the best of the `choices` by chance."""
        return max(math.log(choices + 5) + 1, self.settings.min_gain * objective.rows)

    def _note_zeros(self, problem: Problem, values: Floats) -> None:
        amounts = np.intersect1d(problem.moved(values), problem.with_role(ParameterRole.AMOUNT))
        zeros = [i for i in amounts if values[i] == 0 and np.isinf(problem.high - problem.low)[i]]
        if zeros and not self.settings.drop_rules:
            see = option("drop_rules", True)
            self.notes.append(f"the data gives no points to {problem.labels(zeros)}: see {see}")

    def _most_promising(self, parameters: list[Parameter]) -> list[Parameter]:
        if len(parameters) <= _MOST_PARAMETERS:
            return parameters
        problem = self.observed.problem(self.base, parameters, self.seen)
        training = self._objective(problem, ~self.validation, _FITTING_ROWS)
        best = refine.promising(training, np.arange(len(parameters)), _MOST_PARAMETERS)
        return [parameters[at] for at in best]

    def _problem(self, parameters: list[Parameter]) -> tuple[Problem, Rows]:
        """The problem of moving these parameters, and those of its values that no test pins."""
        observed, prediction = self.observed, self.observed.prediction
        problem = observed.problem(self.base, parameters, self.seen)
        free = refine.movable(problem)
        self.notes += refine.pinned_note(problem, free)
        base_is_free = np.isin(problem.with_role(ParameterRole.BASE), free).any()
        has_odds = prediction.form is PredictionForm.PROBABILITY
        if not (has_odds and prediction.output.kind.adds_points):
            return problem, free
        if base_is_free and not self._level_is_held_back(self.base):
            return problem, free
        observed = replace(observed, prediction=replace(prediction, free_level=True))
        return observed.problem(self.base, parameters, self.seen), np.append(free, len(parameters))

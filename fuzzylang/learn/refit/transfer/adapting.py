"""Moving terms, and refitting and adding rules: complex fuzzy transfer learning, given outcomes.

The rows are split into equal subsets with the same share of each outcome. Their records say where
each season peaks, and cross-validation over them chooses how far the conclusions may move. Rules
are then proposed for what is still missed, with a phase if the output is complex, and one stays
only if it helps in most subsets. All are fitted together in the end.
"""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from fuzzylang.learn.arrays import Rows
from fuzzylang.learn.data import splits
from fuzzylang.learn.fitting.model import FittedLet, FittedModel, FittedRule
from fuzzylang.learn.fitting.training_set import TrainingSet
from fuzzylang.learn.methods.cfis.phases import Season
from fuzzylang.learn.methods.points import fit as points
from fuzzylang.learn.refit import refine, rules, trimming
from fuzzylang.learn.refit.conclusions import PRIORS, ConclusionFit, Prior, conclusions
from fuzzylang.learn.refit.constraints import allowed_subset, with_values
from fuzzylang.learn.refit.objective import Objective
from fuzzylang.learn.refit.observed import Observed
from fuzzylang.learn.refit.parameters import Parameter, rewrite
from fuzzylang.learn.refit.safety import SafetyCheck
from fuzzylang.learn.refit.transfer import additions, phased_rules
from fuzzylang.learn.refit.transfer.inputs import with_capped_blanks
from fuzzylang.learn.refit.transfer.peaks import with_moved_peaks
from fuzzylang.learn.refit.transfer.terms import with_moved_terms
from fuzzylang.model.build import build
from fuzzylang.model.rulebase import RuleBase
from fuzzylang.syntax.source import Source

# The log-likelihood that new rules must gain on the subsets that did not propose them, beyond what
# the best of so many inputs would by chance.
_LEAST_GAIN = 2.0
_PROPOSING = points.PointsSettings(max_clauses=2, shrinkage=2.0, rounds=3)


class Adapted(NamedTuple):
    base: RuleBase
    prior: Prior
    notes: list[str]


@dataclass(frozen=True, eq=False)
class Adapter:
    """Adapts `base` to the observed rows. `training.max_rules` is how many rules it may add.

    The `provisional` rules of `base` were written without evidence, so they move as new ones do.
    """

    observed: Observed
    base: RuleBase
    training: TrainingSet
    safety: SafetyCheck
    subsets: int
    new_inputs: Collection[str] = ()
    provisional: Sequence[str] = ()

    def adapt(self, places: Rows) -> Adapted:
        """Move peaks and terms, refit and add rules, using only the usable rows at these places."""
        rows, training = self.observed.usable[places], self.training.take(places)
        subsets = splits.folds(training.loss.y, training.groups, self.subsets, training.seed)
        moved, notes = with_moved_peaks(self.observed, self.base, rows, subsets)
        safety = self.safety if moved is self.base else SafetyCheck(moved, self.observed)
        moved, said = with_moved_terms(self.observed, moved, rows, subsets, safety)
        later = replace(self, base=moved, safety=safety)
        return later._with_new_conclusions(rows, training, subsets, [*notes, *said])

    def _with_new_conclusions(
        self, rows: Rows, training: TrainingSet, subsets: Rows, notes: list[str]
    ) -> Adapted:
        """Refit the conclusions, and add rules."""
        refit = self.refit(self.base, rows)
        costs = refit.held_out_costs(subsets)
        prior, loose = PRIORS[int(np.argmin(costs))], _places(refit, self.provisional)
        refit.set_prior(prior, loose)
        values = refit.fitted(refit.problem.start, refit.movable_under(prior, loose))
        missed = replace(training, loss=refit.scaled_loss(refit.scores(values)))
        has_phases = self.observed.fitted_output.kind.has_phases
        phases = additions.phases(self.base, missed) if has_phases else []
        cyclic = {phase.variable for phase in phases if isinstance(phase, Season)}
        missed = replace(missed, features=tuple(f for f in missed.features if f.name not in cyclic))
        proposed = [
            *phased_rules.proposed(missed, phases, subsets),
            *_helpful_rules(missed, subsets),
        ]
        lets = [phase.let for phase in phases if phase.let]
        offers = self._with_conclusions(proposed[: training.max_rules], rows)
        start = refit.problem.start
        wished = refit.rounded(values if prior.level else with_values(start, values, loose))
        allowed = self.safety.allowed(refit.problem, wished, notes)
        # The file, by the number of new rules in it.
        found = {0: rewrite(self.base.source, refit.problem.parameters, allowed)}

        def is_allowed(some: list[tuple[FittedRule, str]]) -> bool:
            source = self._with_rules(some, lets, rows, prior)
            if not (why := self.safety.objection(source)):
                found[len(some)] = source
            elif len(some) == 1:
                notes.append(f"did not add a rule: {why}")
            return not why

        source = found[len(allowed_subset(offers, is_allowed))]
        return Adapted(
            self.base if source.text == self.base.source.text else build(source), prior, notes
        )

    def refit(self, base: RuleBase, rows: Rows) -> ConclusionFit:
        problem = self.observed.problem(base, conclusions(base, self.observed.fitted_output), rows)
        return ConclusionFit(problem, refine.movable(problem))

    def _with_conclusions(
        self, proposed: Sequence[FittedRule], rows: Rows
    ) -> list[tuple[FittedRule, str]]:
        """Give each rule the conclusion that moves scores furthest in the proposed direction."""
        output = self.observed.fitted_output
        ends = rules.faint_conclusions(self.base, output)
        offers = [(rule, end) for rule in proposed for end in ends]
        if not offers:
            return []
        plain = [(additions.without_phase(rule), end) for rule, end in offers]
        base, names = additions.with_rules(self.base, output, self.training, plain)
        problem = self.observed.problem(base, _own(base, conclusions(base, output), names), rows)
        slopes = Objective(problem, np.arange(len(rows))).slopes(
            problem.start, np.arange(len(names))
        )
        pulls = slopes.sum(axis=1) * [np.sign(float(rule.conclusion)) for rule, _ in offers]
        by_rule = zip(proposed, pulls.reshape(len(proposed), -1), strict=True)
        return [(rule, ends[pull.argmax()]) for rule, pull in by_rule if pull.max() > 0]

    def _with_rules(
        self,
        offers: Sequence[tuple[FittedRule, str]],
        lets: Sequence[FittedLet],
        rows: Rows,
        prior: Prior,
    ) -> Source:
        """The file with the offered rules, refitted, less any new rule that has no effect."""
        base, names = additions.with_rules(
            self.base, self.observed.fitted_output, self.training, offers, lets
        )
        refit = self.refit(base, rows)
        parameters, start = list(refit.problem.parameters), refit.problem.start
        new, loose = _places(refit, names), _places(refit, [*names, *self.provisional])
        refit.set_prior(max(prior, PRIORS[1]), loose)
        values = refit.rounded(refit.fitted(start, refit.movable_under(prior, loose)))
        faint = (values == start) | (values <= 2 * refit.problem.low)
        idle = {name for name, at in zip(names, new, strict=True) if faint[at]}
        base = build(rewrite(base.source, parameters, values))
        dropped = [rule for rule in base.rules if rule.name and rule.name.text in idle]
        base = trimming.tidied(build(rules.without_rules(base, dropped)), self.base)
        return with_capped_blanks(base, self.new_inputs, self.observed)


def _own(base: RuleBase, parameters: Sequence[Parameter], names: Sequence[str]) -> list[Parameter]:
    """For each of these new rules, the number that sets its strength: its weight or its points."""
    return [rules.parameters_of(base, name, parameters)[-1] for name in names]


def _places(refit: ConclusionFit, names: Sequence[str]) -> list[int]:
    """Where those numbers are among a refit's values."""
    parameters = list(refit.problem.parameters)
    return [parameters.index(own) for own in _own(refit.problem.base, parameters, names)]


def _helpful_rules(training: TrainingSet, subsets: Rows) -> list[FittedRule]:
    """Rules for what the file misses, on those inputs where they help in most subsets.

    They help in a subset if the rules that the other subsets propose lower its own loss.
    """
    if not (training.max_rules and training.features) or not (offers := _proposed(training).rules):
        return []
    gains: dict[frozenset[str], list[float]] = {_inputs(rule): [] for rule in offers}
    for subset in (numbers := np.unique(subsets)):
        others, own = (
            training.take(np.flatnonzero((subsets == subset) == is_own)) for is_own in (0, 1)
        )
        model = _proposed(others)
        amounts = np.array([rule.conclusion for rule in model.rules])
        lines, usual = additions.firings(own, model.rules), additions.firings(others, model.rules)
        effects = amounts[:, None] * (lines - usual.mean(axis=1, keepdims=True))
        score = model.base + amounts @ lines
        for inputs, found in gains.items():
            effect = effects[[_inputs(rule) == inputs for rule in model.rules]].sum(axis=0)
            found.append(own.loss(score - effect) - own.loss(score))
    helpful = {
        inputs
        for inputs, found in gains.items()
        if sum(gain > 0 for gain in found) > len(numbers) / 2
        and sum(found) > _LEAST_GAIN + math.log(len(training.features))
    }
    return [
        replace(rule, adverse=float(rule.conclusion) * (training.worse or 1) > 0)
        for rule in offers
        if _inputs(rule) in helpful
    ]


def _proposed(training: TrainingSet) -> FittedModel:
    return points.fit(training, _PROPOSING)


def _inputs(rule: FittedRule) -> frozenset[str]:
    return frozenset(clause.variable for clause in rule.condition)

"""New rules with a phase, for the seasons and trends that a complex output misses."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from fuzzylang.learn.arrays import Rows
from fuzzylang.learn.fitting.directions import directions
from fuzzylang.learn.fitting.model import Condition, FittedRule
from fuzzylang.learn.fitting.training_set import TrainingSet
from fuzzylang.learn.methods.cfis import phased, writing
from fuzzylang.learn.methods.cfis.phases import Phase, Season
from fuzzylang.learn.methods.cfis.premises import Premises
from fuzzylang.learn.methods.cfis.votes import SignedPremise, Votes
from fuzzylang.learn.refit.transfer.records import ComplexRule

_CENTRES, _SUPPORT = 3, 20
# The log-likelihood that a rule must gain, beyond what the best of so many would by chance.
_MARGIN = 5.0


def proposed(missed: TrainingSet, phases: Sequence[Phase], subsets: Rows) -> list[FittedRule]:
    """New rules with a phase, added by greatest gain while each holds in most subsets.

    `missed` has the file's own scores as the offset of its loss.
    """
    if not phases or not missed.features:
        return []
    premises = Premises(missed, directions(missed), (), "quantiles", _CENTRES)
    drifts = [line for phase in phases if isinstance(phase, Season) for line in phase.drifts]
    fit = Votes(premises, missed.loss, np.array([np.ones(len(subsets)), *drifts]))
    gates = list(_premises(premises))
    votes = [
        SignedPremise(gate, phase=phase) for phase in phases for gate in gates if _fits(gate, phase)
    ]
    while votes and len(fit.votes) < missed.max_rules:
        gains = {}
        for vote in votes:
            rule = ComplexRule.of(vote.lines(premises), fit.residual, fit.curvature, subsets)
            tries = len(phases) * (len(gates) if vote.premise else 1)
            gains[vote] = rule.gain * rule.holds_in_most(rule.combined) - math.log(tries)
        if gains[best := max(gains, key=gains.__getitem__)] <= _MARGIN:
            break
        votes.remove(best)
        tried = fit.changed(added=[best])
        if tried.saving(best) > _MARGIN and phased.makes_sense(tried, [best]):
            fit = tried
    return [_rule(fit, vote) for vote in fit.votes]


def _premises(premises: Premises) -> Iterator[Condition]:
    """Everybody, each value of a category, and ramps on numbers with no direction to keep."""
    yield ()
    for name in filter(premises.may_carry_a_phase, premises.signs.categories):
        yield from ((clause,) for clause in phased.each_value(premises, name, _SUPPORT))
    for clause in (premises.clauses[at] for at in phased.ramps(premises)):
        direction = premises.directions.get(clause.variable)
        if not (direction and direction.required):
            yield (writing.facing(clause),)


def _fits(premise: Condition, phase: Phase) -> bool:
    own = {phase.variable, *(phase.let.reads if phase.let else ())}
    return own.isdisjoint(clause.variable for clause in premise)


def _rule(fit: Votes, vote: SignedPremise) -> FittedRule:
    """The rule for a vote, which raises the estimate where it is in phase."""
    assert vote.phase
    clause, _ = writing.phase_clause(fit.premises, vote.premise, vote.phase, fit.weights(vote))
    condition = (*vote.premise, clause)
    return FittedRule(condition, 1.0, adverse=True, name=writing.phased_name(condition))

"""Adding rules that have a phase: for everybody, along a ramp, or for each value of a category.

A phase must gain far more than the best of all those tried would by chance.
"""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import combinations

import numpy as np
from scipy.special import gammaincc

from fuzzylang.learn.fitting.directions import CLEAR_Z
from fuzzylang.learn.fitting.model import FittedClause, FittedTerm
from fuzzylang.learn.methods.cfis.phases import Phase, Trend
from fuzzylang.learn.methods.cfis.premises import Premises
from fuzzylang.learn.methods.cfis.votes import RIDGE, SignedPremise, Votes

# Minus the logarithm of the chance that a table with no such phase shows one.
EVIDENCE = 7.0
# Values of a category share a rule unless rules of their own gain this much log-likelihood.
_OWN_RULE = 2.0
_SHORTLIST = 3


def with_phase(fit: Votes, phases: Sequence[Phase], support: int, gated: bool) -> Votes:
    """The fit with the best-supported phase added, if its evidence is enough.

    With `gated`, a phase may apply only under a premise, such as one sector.
    """
    offers = [(_evidence(fit.gain(v), v, 1, len(phases)), [v]) for v in _alone(phases)]
    if gated:
        offers += [*_along_ramps(fit, phases), *_by_category(fit, phases, support)]
    for evidence, votes in sorted(offers, key=lambda offer: -offer[0])[:_SHORTLIST]:
        if evidence > EVIDENCE and any(vote not in fit.places for vote in votes):
            tried = _merged(fit.changed(_superseded(fit, votes), votes))
            if tried.cost < fit.cost - _OWN_RULE and makes_sense(tried, tried.votes):
                return tried
    return fit


def reshaped(fit: Votes, phases: Sequence[Phase]) -> Votes:
    """The fit with each trend in its best form, and each phased ramp in its best place."""
    for vote in fit.votes:
        if not vote.phase or _category(fit.premises, vote):
            continue
        rest, best = fit.changed([vote]), vote
        if isinstance(vote.phase, Trend):
            forms = (
                p for phase in phases if phase.title == vote.phase.title for p in phase.reshaped()
            )
            best = max((vote._replace(phase=form) for form in forms), key=rest.gain)
        if vote.premise and best.phase:
            moved = [
                best._replace(premise=(c,)) for c in _ramps_like(fit.premises, vote.premise[0])
            ]
            best = max([best, *moved, *_best_ramps(rest, best.phase)], key=rest.gain)
        tried = rest.changed(added=[best])
        if tried.cost < fit.cost - _OWN_RULE and makes_sense(tried, tried.votes):
            fit = tried
    return fit


def without_idle(fit: Votes) -> Votes:
    """The fit without the phases that other rules have made needless."""
    for family in dict.fromkeys(_family(fit.premises, v) for v in fit.votes if v.phase):
        own = [vote for vote in fit.votes if vote.phase and _family(fit.premises, vote) == family]
        if fit.saving(*own) < EVIDENCE or not makes_sense(fit, own):
            fit = fit.changed(own)
    return fit


def ramps(premises: Premises) -> list[int]:
    """The places of the ramps that may carry a phase."""
    able = set(filter(premises.may_carry_a_phase, premises.features))
    return [at for at, c in enumerate(premises.clauses) if c.direction and c.variable in able]


def each_value(premises: Premises, name: str, support: int) -> list[FittedClause]:
    """A clause for each of a category's values that has enough rows, but not for `others`."""
    binned, feature = premises.binned[name], premises.features[name]
    singles = np.eye(len(feature.values))[: len(feature.values) - feature.others]
    common = (one for one, rows in zip(singles, binned.counts, strict=False) if rows >= support)
    return [FittedClause(name, FittedTerm("among", tuple(one.tolist()))) for one in common]


def _evidence(gain: float, vote: SignedPremise, count: int, tries: float) -> float:
    """Minus the logarithm of the chance that `count` such votes gain as much in so many tries."""
    assert vote.phase
    shape = count * len(vote.phase.lines) / 2
    chance = float(gammaincc(shape, gain))
    tail = gain - (shape - 1) * math.log(gain + 1e-9) + math.lgamma(shape)
    return (-math.log(chance) if chance > 1e-300 else tail) - math.log(tries)


def _alone(phases: Sequence[Phase]) -> list[SignedPremise]:
    return [SignedPremise((), phase=phase) for phase in phases]


def _best_ramps(fit: Votes, phase: Phase) -> list[SignedPremise]:
    premises, places = fit.premises, ramps(fit.premises)
    gains = (premises.z_scores(phase.lines, fit.residual, fit.curvature) ** 2).sum(axis=0)
    others = (at for at in places if premises.variables[at] != phase.variable)
    best = sorted(others, key=lambda at: -gains[at])[:_SHORTLIST]
    return [SignedPremise((premises.clauses[at],), phase=phase) for at in best]


def _along_ramps(
    fit: Votes, phases: Sequence[Phase]
) -> Iterator[tuple[float, list[SignedPremise]]]:
    tries = len(phases) * len(ramps(fit.premises))
    for phase in phases:
        for vote in _best_ramps(fit, phase):
            yield _evidence(fit.gain(vote), vote, 1, tries), [vote]


def _by_category(
    fit: Votes, phases: Sequence[Phase], support: int
) -> Iterator[tuple[float, list[SignedPremise]]]:
    premises = fit.premises
    names = list(filter(premises.may_carry_a_phase, premises.signs.categories))
    for name in names:
        binned, clauses = premises.binned[name], each_value(premises, name, support)
        for phase in phases:
            if len(clauses) > 1 and not (phase.let and name in phase.let.reads):
                gain = 0.0
                for line in phase.lines:
                    sizes = binned.sums(fit.curvature) + 1e-9
                    line = line - (binned.sums(line * fit.curvature) / sizes)[binned.index]
                    pulls = binned.sums(line * fit.residual)
                    gains = pulls**2 / (binned.sums(line**2 * fit.curvature) + RIDGE) / 2
                    gain += gains[: binned.blank].sum()
                votes = [SignedPremise((clause,), phase=phase) for clause in clauses]
                yield _evidence(gain, votes[0], binned.blank, len(phases) * len(names)), votes


def _category(premises: Premises, vote: SignedPremise) -> str:
    """The category whose values carry the vote's phase, if any."""
    names = (clause.variable for clause in vote.premise)
    return next((name for name in names if premises.features[name].values), "")


def _family(premises: Premises, vote: SignedPremise) -> object:
    """A key shared by the votes that give one phase to the values of one category."""
    category = _category(premises, vote)
    return (vote.phase, category) if category else vote


def _superseded(fit: Votes, votes: Sequence[SignedPremise]) -> list[SignedPremise]:
    """The votes that these replace: the same phase for everybody, or by the same category."""
    new, premises = votes[0], fit.premises
    if not _category(premises, new):
        return []
    alike = (vote for vote in fit.votes if vote.phase is new.phase)
    return [v for v in alike if not v.premise or _family(premises, v) == _family(premises, new)]


def _merged(fit: Votes) -> Votes:
    """The fit with one rule for any of a category's values whose phases are much alike."""
    while True:
        grouped = (vote for vote in fit.votes if vote.phase and _category(fit.premises, vote))
        costs = {
            (one, other): fit.difference(one, other)
            for one, other in combinations(grouped, 2)
            if _family(fit.premises, one) == _family(fit.premises, other)
        }
        if not costs or costs[pair := min(costs, key=costs.__getitem__)] > _OWN_RULE:
            return fit
        members = np.sum([c.term.numbers for vote in pair for c in vote.premise if c.term], axis=0)
        clause = replace(pair[0].premise[0], term=FittedTerm("among", tuple(members.tolist())))
        fit = fit.changed(pair, [pair[0]._replace(premise=() if members.all() else (clause,))])


def _ramps_like(premises: Premises, clause: FittedClause) -> Iterator[FittedClause]:
    """Ramps on the same number that face the same way."""
    shape = "rising" if clause.direction > 0 else "falling"
    for ends in combinations(premises.binned[clause.variable].knots.tolist(), 2):
        yield FittedClause(clause.variable, FittedTerm(shape, ends))


def makes_sense(fit: Votes, votes: Iterable[SignedPremise]) -> bool:
    return all(_trend_makes_sense(fit, v, v.phase) for v in votes if isinstance(v.phase, Trend))


def _trend_makes_sense(fit: Votes, vote: SignedPremise, trend: Trend) -> bool:
    """Whether a trend agrees with its effect alone, and with every required direction.

    One that counts only one way must also agree with its premise.
    """
    premises, loss, sign = fit.premises, fit.loss, np.sign(fit.weights(vote)[0])
    line, errors = (x - np.average(x, weights=loss.weight) for x in (trend.lines[0], loss.y))
    together = loss.weight * line * errors
    if sign * together.sum() < -CLEAR_Z * np.linalg.norm(together):
        return False
    if any(premises.signs.of((clause,)) * sign * trend.side < 0 for clause in vote.premise):
        return False
    directions = ((premises.directions.get(name), way) for name, way in trend.moves.items())
    return all(way * sign * d.sign > 0 for d, way in directions if d and d.required)

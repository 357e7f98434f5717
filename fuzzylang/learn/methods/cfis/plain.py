"""Adding and dropping rules that have no phase."""

from collections import Counter
from collections.abc import Iterator

import numpy as np

from fuzzylang.learn.fitting.model import Condition
from fuzzylang.learn.methods.cfis.premises import Premises
from fuzzylang.learn.methods.cfis.votes import SignedPremise, Votes

_CANDIDATES, _STEMS, _FROM_A_VARIABLE = 70, 16, 3
# The log-likelihood that a rule must gain, by its number of clauses; and more for each ramp, which
# is the best of many.
_PENALTIES, _FOR_A_RAMP = (0.0, 1.5, 5.0, 8.0), 1.5
_FOR_A_CODE, _TO_STAY = 0.5, 0.8


def regrouped(fit: Votes) -> Votes:
    """The fit with each category's values graded afresh, on what other rules leave unexplained."""
    premises, dropped, added = fit.premises, [], []
    for name in premises.signs.categories:
        own = [v for v in fit.votes if not v.phase and [c.variable for c in v.premise] == [name]]
        effect = sum(fit.weights(vote) @ fit.design[fit.places[vote]] for vote in own)
        premises.regroup(name, fit.residual + fit.curvature * effect, fit.curvature)
        group = premises.groups.get(name)
        stale = [vote for vote in own if vote.premise[0] not in premises.clauses]
        if group and own and SignedPremise((group,)) not in own:
            stale = [vote for vote in own if not vote.premise[0].tests_absence]
            added.append(SignedPremise((group,)))
        dropped += stale
    return fit.changed(dropped, added)


def with_more(fit: Votes, most: int, longest: int, support: int) -> Votes:
    """The fit with up to `most` more rules, each the candidate that adds most to those before."""
    premises, ways = fit.premises, _ways(fit)
    offers = (vote for vote in _candidates(fit, longest) if _agrees(premises, vote, ways))
    found = {}
    for vote in offers:
        (line,) = vote.lines(premises)
        if support <= abs(line.sum()) <= len(line) - support:
            found[vote] = line
        if len(found) == _CANDIDATES:
            break
    if not found:
        return fit
    votes, lines, added = list(found), np.array(list(found.values())), list[SignedPremise]()
    left, pulls = fit.information(lines), lines @ fit.residual
    penalties = np.array([_penalty(fit, vote) for vote in votes])
    while len(added) < most:
        gains = np.maximum(pulls, 0) ** 2 / (2 * left.diagonal() + 1e-9) - penalties
        if gains[best := int(gains.argmax())] <= 0:
            break
        penalties[best] = np.inf
        if _agrees(premises, votes[best], ways):
            added.append(votes[best])
            ways = dict(_moves(premises, votes[best])) | ways
            share = left[best] / left[best, best]
            pulls, left = pulls - share * pulls[best], left - np.outer(share, left[best])
    return fit.changed(added=added)


def pruned(fit: Votes, most: int) -> Votes:
    """The fit without the rules that save less than their penalty, and with at most `most`."""
    while True:
        net = {v: fit.saving(v) - _TO_STAY * _penalty(fit, v) for v in fit.votes}
        idle = [vote for vote in net if not fit.weights(vote).any()]
        weakest = min(net, key=net.__getitem__, default=None)
        if weakest is None or (net[weakest] > 0 and len(net) <= most):
            return fit
        fit = fit.changed(idle or [weakest])


def _penalty(fit: Votes, vote: SignedPremise) -> float:
    """What a rule must gain. It is less for a code that a ramp would score as a usual value."""
    premises = fit.premises
    if vote.phase:
        return _PENALTIES[1] + _FOR_A_RAMP
    first, *rest = vote.premise
    if not rest and first.term and first.term.shape == "code":
        ramped = {clause.variable for v in fit.votes for clause in v.premise if clause.direction}
        if first.variable in ramped:
            return _FOR_A_CODE
    graded = (c for c in vote.premise if c == premises.groups.get(c.variable))
    freedom = sum(premises.freedom[clause.variable] - 1 for clause in graded)
    ramps = sum(abs(clause.direction) for clause in vote.premise)
    return _PENALTIES[len(vote.premise)] + _FOR_A_RAMP * ramps + max(freedom, 0)


def _moves(premises: Premises, vote: SignedPremise) -> Iterator[tuple[str, int]]:
    """Which way each column moves the estimate by this vote. One that may turn is left out."""
    for clause in vote.premise:
        direction = premises.directions.get(clause.variable)
        if direction and direction.turn is None:
            yield from ((name, vote.side * way) for name, way in premises.moves(clause).items())


def _ways(fit: Votes) -> dict[str, int]:
    """Each column's direction: as it clearly acts alone, or else as the rules so far have it."""
    plain = (vote for vote in fit.votes if not vote.phase)
    used = {name: way for vote in plain for name, way in _moves(fit.premises, vote)}
    return used | {name: d.sign for name, d in fit.premises.directions.items() if d.clear}


def _agrees(premises: Premises, vote: SignedPremise, ways: dict[str, int]) -> bool:
    moves = set(_moves(premises, vote))
    return all(ways.get(name, way) == way and (name, -way) not in moves for name, way in moves)


def _candidates(fit: Votes, longest: int) -> Iterator[SignedPremise]:
    """New votes, best first, each a clause longer than `always` or than a premise in use."""
    premises = fit.premises
    plain = sorted((v for v in fit.votes if not v.phase), key=fit.saving, reverse=True)
    stems: dict[Condition, None] = {(): None}
    for vote in plain:
        if len(vote.premise) < longest:
            stems[vote.premise] = None
    listed = list(stems)[:_STEMS]
    lines = np.array([premises.amplitude(stem) for stem in listed])
    z_scores = premises.z_scores(lines, fit.residual, fit.curvature)
    negated = np.array([clause.negated for clause in premises.clauses], dtype=bool)
    offers = []
    for stem, scores in zip(listed, z_scores, strict=True):
        sides = np.sign(scores)
        usable = (sides * premises.sides >= 0) & (sides * premises.signs.of(stem) >= 0)
        usable &= ~np.isin(premises.variables, [c.variable for c in stem]) if stem else ~negated
        gains = usable * scores**2 / 2
        taken = Counter[tuple[str, bool]]()
        for at in np.argsort(-gains, kind="stable")[: np.count_nonzero(gains > 0.05)]:
            clause = premises.clauses[at]
            kind = clause.variable, clause.tests_absence
            taken[kind] += 1
            if taken[kind] <= (1 if stem else _FROM_A_VARIABLE):
                premise = tuple(sorted((*stem, clause), key=lambda each: each.variable))
                offers.append((gains[at] / (1 + len(stem)), SignedPremise(premise, int(sides[at]))))
    ranked = (vote for _, vote in sorted(offers, key=lambda offer: -offer[0]))
    return (vote for vote in dict.fromkeys(ranked) if vote not in fit.places)

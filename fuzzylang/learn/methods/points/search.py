"""The search for a scorecard's rules, on binned data.

Each round offers candidate rules, keeps the best set of old and new, and refits all points. The
first two try only single clauses; then come lets and products of clauses. Every third round also
moves the terms, and tests each turn: a point at which a column's risk changes direction.
"""

from collections.abc import Container, Mapping, Sequence
from dataclasses import replace

import numpy as np

from fuzzylang.learn.data.splits import folds
from fuzzylang.learn.fitting.directions import FOLDS, Direction, clear_gain
from fuzzylang.learn.fitting.ridge import gram
from fuzzylang.learn.fitting.training_set import TrainingSet
from fuzzylang.learn.methods.bins import Binned
from fuzzylang.learn.methods.lets import Derived
from fuzzylang.learn.methods.points.candidates import candidates, single_clauses
from fuzzylang.learn.methods.points.reshaping import reshape
from fuzzylang.learn.methods.points.scorecard import RuleSpace, Scorecard, terms_of
from fuzzylang.learn.methods.points.selection import reselect

_USUAL_RULES = 30
_PLAIN_ROUNDS = 2
_LEAST_GAIN_OF_A_LET = 2.0


def search(
    train: TrainingSet,
    directions: Mapping[str, Direction],
    lets: Sequence[Derived],
    *,
    shrinkage: float,
    rounds: int,
    max_lets: int,
) -> Scorecard:
    turns = {name: direction.turn for name, direction in directions.items()}
    binned = {f.name: Binned.of(f, turns.get(f.name)) for f in train.features}
    space = RuleSpace(train, shrinkage, binned, directions)
    card = space.fit([()], space.strengths([()]), np.zeros(1))
    for done in range(1, rounds + 1):
        before, card = card.value, _round(card, done)
        if review := done % 3 == 0 or done == rounds:
            card = _without_idle_turns(_without_reversals(reshape(card), lets))
        mean_loss = train.loss(card.score) / float(train.loss.weight.sum())
        train.progress.report(done / rounds, mean_loss)
        if train.progress.stopped or (review and done > 3 and abs(card.value - before) < 1e-2):
            break
        if done == _PLAIN_ROUNDS and lets and done < rounds:
            card = _with_lets(card, lets, max_lets)
    return _without_reversals(_without_idle_turns(card), lets)


def _round(card: Scorecard, done: int) -> Scorecard:
    most = card.space.train.max_rules
    additions = 4 if done <= _PLAIN_ROUNDS else 8 if len(card.points) < 0.8 * most else 20
    offered = candidates(card, products=done > _PLAIN_ROUNDS)
    tried = reselect(card, offered, round(additions * max(most / _USUAL_RULES, 1)))
    if tried.value > card.value + 0.5:  # the quadratic model misled: take a shorter step
        tried = reselect(card, offered, 1)
    return _with_fixed_directions(min(card, tried, key=lambda each: each.value))


def _with_fixed_directions(card: Scorecard) -> Scorecard:
    """Fix each column that has no clear direction alone to that of its most influential rule."""
    space = card.space
    for place in np.argsort(-card.effects):
        condition, sign = card.conditions[place], int(np.sign(card.points[place]))
        if sign and space.signs.of(condition) * sign >= 0:
            for clause in condition:
                direction = space.signs.directions.get(clause.variable)
                if direction and not direction.clear and clause.direction:
                    space.fix(clause.variable, sign * clause.direction)
    return _within_directions(card)


def _within_directions(card: Scorecard) -> Scorecard:
    """The scorecard without the rules that go against a column's direction."""
    signs = np.array([card.space.signs.of(condition) for condition in card.conditions])
    kept = np.flatnonzero(signs * card.points >= 0)
    return card if len(kept) == len(signs) else card.keeping(kept)


def _turning_rules(card: Scorecard) -> dict[str, list[int]]:
    found: dict[str, list[int]] = {}
    for place, condition in enumerate(card.conditions):
        for clause in filter(card.space.signs.turns, terms_of([condition])):
            found.setdefault(clause.variable, []).append(place)
    return found


def _without_reversals(card: Scorecard, lets: Sequence[Derived]) -> Scorecard:
    """Make a column monotone if all that is left of its turn is the side that goes against it."""
    signs, terms = card.space.signs, terms_of(card.conditions)
    used = [let for let in lets if any(term.variable == let.name for term in terms)]
    for name in _turning_rules(card):
        direction = signs.directions[name]
        through_lets = (direction.between(*let.span) for let in used if name in let.signs)
        ramps = [term for term in terms if term.variable == name and term.direction]
        if direction.sign not in through_lets and signs.reverse_their_column(ramps):
            card.space.fix(name, direction.sign)
    return _within_directions(card)


def _without_idle_turns(card: Scorecard) -> Scorecard:
    """Make a column monotone unless its turn clearly improves the cross-validated fit."""
    space = card.space
    while turning := _turning_rules(card):
        everything = np.arange(len(card.points))
        subsets = [everything, *(np.setdiff1d(everything, rules) for rules in turning.values())]
        whole, *others = _held_out_likelihoods(card, subsets)
        if whole - max(others) >= clear_gain(float(space.loss.weight.sum())):
            break
        name = list(turning)[int(np.argmax(others))]
        space.fix(name, space.signs.directions[name].sign)
        card = _within_directions(card)
    return card


def _held_out_likelihoods(card: Scorecard, subsets: Sequence[np.ndarray]) -> list[float]:
    """Each subset's cross-validated log-likelihood, on a quadratic model of the loss."""
    train, (residual, curvature) = card.space.train, card.slopes
    fold = folds(train.loss.y, train.groups, FOLDS, train.seed)
    parts = [fold == each for each in range(FOLDS)]
    matrices = np.array([gram(card.strengths[:, rows], curvature[rows]) for rows in parts])
    targets = np.array([card.strengths @ (residual * rows) for rows in parts])
    targets += matrices @ card.points
    found = []
    for subset in subsets:
        held, wanted = matrices[:, subset][:, :, subset], targets[:, subset]
        rest = held.sum(0) - held + np.diag(card.ridge[subset] + 1e-6)
        points = np.linalg.solve(rest, (wanted.sum(0) - wanted)[..., None])
        found.append(float((points[..., 0] * (wanted - (held @ points)[..., 0] / 2)).sum()))
    return found


def _with_lets(card: Scorecard, lets: Sequence[Derived], most: int) -> Scorecard:
    """The same scorecard, with the most promising lets added to the features that rules may use.

    A let must agree with the direction of every column that it reads.
    """
    space, turning = card.space, _turning_rules(card)
    features = {feature.name: feature for feature in space.train.features}
    directions = dict(space.signs.directions)
    ways = {
        let.name: found for let in lets if (found := _allowed_directions(let, directions, turning))
    }
    offered = {let.name: let for let in lets if let.name in ways}
    if not offered:
        return card
    binned = {name: Binned.of(let.feature(features)) for name, let in offered.items()}
    leanings = {name: Direction(max(way), clear=len(way) == 1) for name, way in ways.items()}
    every = RuleSpace(
        space.train, space.shrinkage, {**space.binned, **binned}, directions | leanings
    )
    trial, chosen = replace(card, space=every), dict[str, Binned]()
    while len(chosen) < most:
        options = [
            (gain, clause, way)
            for gain, (clause,), rises in single_clauses(trial, offered.keys() - chosen.keys())
            if (way := clause.direction * (1 if rises else -1))
            in _allowed_directions(offered[clause.variable], directions, turning)
        ]
        best = max(options, key=lambda option: option[0], default=None)
        if best is None or best[0] < _LEAST_GAIN_OF_A_LET:
            break
        let, way = offered[best[1].variable], best[2]
        chosen[let.name], directions[let.name] = binned[let.name], Direction(way)
        for name, sign in let.signs.items():
            if sign and name in directions and name not in turning:
                directions[name] = directions[name].one_way(way * sign)
        conditions = [*trial.conditions, (best[1],)]
        strengths = np.vstack([trial.strengths, every.strengths(conditions[-1:])])
        trial = every.fit(conditions, strengths, np.append(trial.points, 0), steps=1)
    if not chosen:
        return card
    wider = RuleSpace(space.train, space.shrinkage, {**space.binned, **chosen}, directions)
    return _within_directions(wider.fit(card.conditions, card.strengths, card.points))


def _allowed_directions(
    let: Derived, directions: Mapping[str, Direction], turning: Container[str]
) -> set[int]:
    """The directions that a let may have, given its columns'. Empty if it spans a column's turn."""
    ways = {-1, 1}
    for name in directions.keys() & let.signs.keys():
        direction = directions[name]
        way = direction.between(*let.span) if name in turning else direction.sign * direction.clear
        ways -= {-1, 1} if way is None else {-way * let.signs[name]}
    return ways

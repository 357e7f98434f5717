"""Moving the breakpoints and grades of a scorecard's terms, in all its rules at once."""

from dataclasses import replace

import numpy as np
from scipy.sparse import csc_array

from fuzzylang.learn.arrays import Floats
from fuzzylang.learn.fitting.model import FittedClause
from fuzzylang.learn.methods.bins import is_graded
from fuzzylang.learn.methods.points.candidates import graded
from fuzzylang.learn.methods.points.scorecard import Scorecard, gain_of, terms_of


def reshape(card: Scorecard) -> Scorecard:
    """Replace each term in turn by its best alternative, if the refitted scorecard is better."""
    for old in terms_of(card.conditions):
        if card.space.train.progress.stopped:
            break
        if is_graded(old):
            residuals, unexplained, _ = _evidence(card, old)
            new = graded(card.space, card.space.binned[old.variable], residuals, unexplained)[1]
        else:
            new = _best_ramp(card, old) if old.direction else old
        if new != old and is_graded(new) == is_graded(old):
            card = min(card, _replaced(card, old, new), key=lambda each: each.value)
    return card


def _evidence(card: Scorecard, old: FittedClause) -> tuple[Floats, Floats, Floats]:
    """What the data says about a term, if it is taken out and the other rules are refitted.

    Returns the residual and the curvature in each bin, and the points of the rules that use the
    term, as shares of the largest.
    """
    space, (residual, curvature) = card.space, card.slopes
    binned = space.binned[old.variable]
    users = [i for i, condition in enumerate(card.conditions) if old in terms_of([condition])]
    others = [i for i in range(len(card.points)) if i not in users]
    rests = [tuple(c for c in card.conditions[i] if c.variable != old.variable) for i in users]
    points = np.array([card.points[i] * (1 if old in card.conditions[i] else -1) for i in users])
    largest = points[np.abs(points).argmax()] or 1.0
    lever = points / largest @ space.strengths(rests)
    columns = np.arange(space.rows + 1)
    weighted = csc_array((lever * curvature, binned.index, columns), (binned.size, space.rows))
    overlap = weighted @ card.strengths[others].T
    explained = overlap @ np.linalg.solve(card.matrix[np.ix_(others, others)], overlap.T)
    unexplained = np.diag(binned.sums(lever**2 * curvature)) - explained
    residuals = binned.sums(lever * residual) + largest * unexplained @ binned.grades(old)
    return residuals * np.sign(largest), unexplained, points / largest


def _best_ramp(card: Scorecard, old: FittedClause) -> FittedClause:
    residuals, unexplained, shares = _evidence(card, old)
    binned = card.space.binned[old.variable]
    costs = card.space.costs(old.variable, (c for c in terms_of(card.conditions) if c != old))
    gradient = binned.table @ residuals
    spread = np.maximum(((binned.table @ unexplained) * binned.table).sum(1), 0)
    gain = gain_of(gradient, spread, costs.ridge * (shares @ shares)) - costs.penalty
    alike = np.array([clause.direction for clause in binned.clauses]) * old.direction * gradient > 0
    alike &= costs.sign * card.space.signs.of((old,)) * gradient >= 0
    return binned.clauses[int(np.where(alike, gain, -np.inf).argmax())] if alike.any() else old


def _replaced(card: Scorecard, old: FittedClause, new: FittedClause) -> Scorecard:
    """The scorecard with one term swapped for another, and refitted.

    A ramp that faces the other way is used under NOT or, in a rule of one clause, flips the points.
    """
    turned = new.direction != old.direction
    swaps = {replace(old, negated=no): replace(new, negated=no != turned) for no in (False, True)}
    conditions, start = list(card.conditions), card.points.copy()
    changed = [i for i, condition in enumerate(conditions) if swaps.keys() & set(condition)]
    for i in changed:
        conditions[i] = tuple(swaps.get(clause, clause) for clause in conditions[i])
        if turned and len(conditions[i]) == 1:
            conditions[i] = (new,)
            start[0], start[i] = start[0] + start[i], -start[i]
    senseless = any(np.isnan(card.space.signs.of(conditions[i])) for i in changed)
    if senseless or len(set(conditions)) < len(conditions):
        return card
    strengths = card.strengths.copy()
    strengths[changed] = card.space.strengths([conditions[i] for i in changed])
    return card.space.fit(conditions, strengths, start, steps=1)

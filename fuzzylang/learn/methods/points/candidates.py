"""Rules worth trying beside a scorecard's own, found from histograms of its errors."""

from collections.abc import Container, Iterator
from dataclasses import replace

import numpy as np

from fuzzylang.learn.arrays import Floats
from fuzzylang.learn.fitting.model import Condition, FittedClause, FittedTerm
from fuzzylang.learn.methods.bins import Binned, is_graded
from fuzzylang.learn.methods.points.scorecard import RuleSpace, Scorecard, gain_of, terms_of

Scored = tuple[float, Condition]

_SINGLES = 30
_PRODUCTS = 100
_FEWEST_PARENTS = 16


def candidates(card: Scorecard, products: bool) -> list[Condition]:
    """New conditions: each feature's best clauses, products with those in use, and their parts."""
    found = _best((each[:2] for each in single_clauses(card, card.space.binned)), _SINGLES)
    if products and card.space.train.max_clauses > 1:
        found += _best(_products(card), _PRODUCTS)
        found += [(*c[:i], *c[i + 1 :]) for c in card.conditions for i in range(len(c))]
    distinct = dict.fromkeys(map(_canonical, found))
    return [
        c for c in distinct if c not in card.conditions and not np.isnan(card.space.signs.of(c))
    ]


def _canonical(condition: Condition) -> Condition:
    """A condition in a standard order. A lone NOT only shifts the base, so it is dropped."""
    if len(condition) == 1:
        return (replace(condition[0], negated=False),)
    return tuple(sorted(condition, key=lambda clause: clause.variable))


def _best(scored: Iterator[Scored], count: int) -> list[Condition]:
    return [condition for _, condition in sorted(scored, key=lambda pair: -pair[0])[:count]]


def single_clauses(
    card: Scorecard, names: Container[str]
) -> Iterator[tuple[float, Condition, bool]]:
    """Each feature's best clauses, as (gain, condition, whether it raises the estimate).

    The gain is that of an exact Newton step, given the rules already in use.
    """
    space, (residual, curvature) = card.space, card.slopes
    inverse = np.linalg.inv(card.matrix)
    used = terms_of(card.conditions)
    for name, sums in space.histograms(np.vstack([residual, card.strengths * curvature])).items():
        if name not in names:
            continue
        binned, costs = space.binned[name], space.costs(name, used)
        residuals, overlap = sums[:, 0], sums[:, 1:]
        unexplained = np.diag(overlap[:, 0]) - overlap @ inverse @ overlap.T
        gradient = binned.table @ residuals
        spread = np.maximum(((binned.table @ unexplained) * binned.table).sum(1), 0)
        gain = np.where(
            costs.sign * gradient >= 0,
            gain_of(gradient, spread, costs.ridge) - costs.penalty,
            -np.inf,
        )
        for rises, side in ((True, gradient > 0), (False, gradient < 0)):
            best = int(np.argmax(np.where(side, gain, -np.inf)))
            if side[best] and gain[best] > -np.inf:
                yield gain[best], (binned.clauses[best],), rises
        if len(binned.feature.values) > 2 and not _graded_in_use(name, used):
            gained, clause = graded(space, binned, residuals, unexplained)
            if is_graded(clause):
                yield gained, (clause,), True


def _graded_in_use(name: str, used: list[FittedClause]) -> list[FittedClause]:
    return [clause for clause in used if clause.variable == name and is_graded(clause)]


def graded(
    space: RuleSpace, binned: Binned, residuals: Floats, unexplained: Floats
) -> tuple[float, FittedClause]:
    """The gain and the clause of a term that grades each category, from 0 to 1, by effect."""
    values = binned.blank
    merge = np.column_stack(
        [np.eye(values), np.tile(binned.known_shares, (binned.size - values, 1)).T]
    )
    matrix = merge @ unexplained @ merge.T + space.category_ridge * np.eye(values)
    effects = np.linalg.solve(matrix, merge @ residuals)
    levels = space.signs.categories[binned.feature.name].grades(effects)
    clause = FittedClause(binned.feature.name, FittedTerm("among", tuple(levels.tolist())))
    centred = levels - levels.mean()
    gain = max(float(centred @ merge @ residuals), 0) ** 2 / (centred @ matrix @ centred + 1e-9) / 2
    return float(gain) - space.term_penalty(clause), clause


def _parents(card: Scorecard, used: list[FittedClause]) -> list[Condition]:
    """The conditions that a new clause may be added to: the terms and products in use.

    While those are few, features with no effect alone are included.
    """
    space, names = card.space, {clause.variable for clause in used}
    idle = [binned.most_varied for name, binned in space.binned.items() if name not in names]
    clauses = used + idle[: max(_FEWEST_PARENTS - len(used), 0)]
    alone = [(replace(clause, negated=negated),) for clause in clauses for negated in (False, True)]
    return [*alone, *(c for c in card.conditions if 1 < len(c) < space.train.max_clauses)]


def _products(card: Scorecard) -> Iterator[Scored]:
    """Conditions of a parent AND the clause of each feature that best splits the parent's errors.

    The clause must point the same way as its parent: two bad signs, or two good ones.
    """
    space, (residual, curvature) = card.space, card.slopes
    used = terms_of(card.conditions)
    parents = [parent for parent in _parents(card, used) if not np.isnan(space.signs.of(parent))]
    if not parents:
        return
    design = space.strengths(parents)
    wanted = np.array([space.signs.of(parent) for parent in parents])
    residuals, curvatures = (
        space.histograms(design * residual),
        space.histograms(design**2 * curvature),
    )
    for name, binned in space.binned.items():
        costs, own = space.costs(name, used), _graded_in_use(name, used)
        clauses = binned.clauses + own
        table = np.vstack([binned.table, *map(binned.grades, own)])
        ridge = np.append(costs.ridge, [space.ridge((clause,)) for clause in own])
        penalty = np.append(costs.penalty, np.zeros(len(own)))
        sign = np.append(costs.sign, np.ones(len(own)))[:, None]
        g, h = residuals[name], curvatures[name]
        mean = table @ h / (h.sum(0) + 1e-9)
        gradient = table @ g - mean * g.sum(0)
        spread = np.maximum(table**2 @ h - mean**2 * h.sum(0), 0)
        gain = np.where(
            sign * gradient >= 0,
            gain_of(gradient, spread, ridge[:, None]) - penalty[:, None],
            -np.inf,
        )
        for at, (parent, best) in enumerate(zip(parents, gain.argmax(0), strict=True)):
            if gain[best, at] > 0 and all(clause.variable != name for clause in parent):
                negated = bool(wanted[at] * gradient[best, at] < 0)
                yield gain[best, at], (*parent, replace(clauses[best], negated=negated))

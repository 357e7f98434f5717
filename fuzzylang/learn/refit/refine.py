"""Improving the parameters' values, and then undoing every change that gains too little."""

from collections.abc import Hashable, Iterator
from copy import copy
from dataclasses import replace

import numpy as np
from scipy.linalg import solve_triangular
from scipy.optimize import lsq_linear

from fuzzylang.analysis.search.rounding import roundest
from fuzzylang.learn.arrays import Floats, Rows
from fuzzylang.learn.fitting.optimisers import minimise
from fuzzylang.learn.fitting.search import Generation, SearchSettings
from fuzzylang.learn.refit.constraints import allowed_subset, with_values
from fuzzylang.learn.refit.objective import Objective, Problem
from fuzzylang.learn.refit.parameters import ParameterRole
from fuzzylang.learn.rounding import significant
from fuzzylang.learn.stages import Progress

_LEAST_GAIN = 0.02
_ROUNDING_COST = 0.5
_FEW_EDITS = 4
_REACH = 2.0  # how far the global search may move a value, in units of its scale


def cost(objective: Objective, values: Floats) -> float:
    """The objective, or infinity outside the problem's constraints."""
    return objective(values) if objective.problem.constraints(values) else np.inf


def movable(problem: Problem) -> Rows:
    """The places of the values that can move without failing one of the file's tests."""

    def pinned(index: int) -> bool:
        nudge = 1e-3 * problem.scale * (np.arange(len(problem.start)) == index)
        nudged = (np.clip(problem.start + n, problem.low, problem.high) for n in (nudge, -nudge))
        moves = [x for x in nudged if x[index] != problem.start[index]]
        moves = list(filter(problem.constraints.terms_are_sound, moves))
        return bool(moves) and not any(map(problem.constraints, moves))

    places = range(len(problem.start))
    return np.flatnonzero([not (problem.base.tests and pinned(index)) for index in places])


def pinned_note(problem: Problem, free: Rows) -> list[str]:
    """A note on the parameters that are not `free`, if there are any."""
    pinned = problem.labels(np.setdiff1d(np.flatnonzero(problem.is_parameter), free))
    note = f"the file's tests leave no room to move {pinned}; `within` gives a test room"
    return [note] if pinned else []


def promising(objective: Objective, among: Rows, most: int) -> Rows:
    """The `most` places, of those `among`, whose values would gain most when moved alone."""
    gradient, matrix = objective.quadratic(objective.problem.start, among)
    best = np.argsort(-(gradient**2) / matrix.diagonal(), kind="stable")[:most]
    return np.sort(among[best])


def global_search(
    objective: Objective,
    free: Rows,
    search: SearchSettings,
    rng: np.random.Generator,
    progress: Progress,
) -> tuple[Floats, list[Generation]]:
    """The best values that an optimiser finds near the file's own, and its progress.

    A Mamdani output's terms are left to the gradient steps.
    """
    problem = objective.problem
    at = [i for i in free if problem.is_parameter[i] and not problem.parameters[i].shapes_output]
    if not at or search.optimizer == "none":
        return problem.start, []
    start, reach = problem.start[at], _REACH * problem.scale[at]
    down = np.minimum(start - problem.low[at], reach)
    up = np.minimum(problem.high[at] - start, reach)
    best = first = objective(problem.start)

    def decoded(point: Floats) -> Floats:
        """Values for a point of the unit cube. Its middle is the file; steps are finest there."""
        values, side = problem.start.copy(), 2 * point - 1
        values[at] += side * abs(side) * np.where(side < 0, down, up)
        return values

    def loss(point: Floats) -> float:
        nonlocal best
        values = decoded(point)
        found = objective(values) if problem.constraints.terms_are_sound(values) else np.inf
        if found < best and not problem.constraints(values):
            found = np.inf
        best = min(best, found)
        return min(found, first + 0.1 * objective.rows) / objective.rows

    rate = min(search.mutation, 2 / len(at)) if len(at) > 2 else 1 / len(at)
    starts = rng.random((search.population, len(at)))
    starts[rng.random(starts.shape) > 2 / len(at)] = starts[0] = 0.5
    found = minimise(loss, starts, replace(search, mutation=rate), rng, progress)
    return decoded(found.best), found.curve


def gradient_steps(objective: Objective, values: Floats, free: Rows, steps: int = 25) -> Floats:
    """Damped Gauss-Newton steps on the free values, within the problem's constraints.

    Rows that sit on a breakpoint make a kink that can defeat a step. The other values then go on.
    """
    values = _descend(objective, values, free, steps)
    others = np.setdiff1d(free, objective.problem.with_role(ParameterRole.BREAKPOINT))
    return _descend(objective, values, others, 3) if len(others) < len(free) else values


def _descend(objective: Objective, values: Floats, free: Rows, steps: int) -> Floats:
    if not len(free):
        return values
    problem, best, damping = objective.problem, objective(values), 1e-3
    reach = np.ones((2, len(free)))
    for _ in range(steps):
        gradient, matrix = objective.quadratic(values, free)
        before = best
        while best == before and damping < 1e3:
            damped = matrix + damping * np.diag(matrix.diagonal())
            trial = _step(problem, values, free, gradient, damped, reach)
            if (found := objective(trial)) < best:
                values, best, damping = trial, found, damping / 5
            else:
                damping = max(damping * 8, 1e-2)
        if before - best < _LEAST_GAIN:
            break
    return values


def _step(
    problem: Problem, values: Floats, free: Rows, gradient: Floats, matrix: Floats, reach: Floats
) -> Floats:
    """The values after one Gauss-Newton step, leaving out the moves that break a constraint.

    `reach` has the longest step down and up for each value. It is shortened in place for a value
    whose move was refused.
    """
    scale, low, high = problem.scale[free], problem.low[free], problem.high[free]
    root = np.linalg.cholesky(matrix * np.outer(scale, scale) + 1e-9 * np.eye(len(free)))
    target = solve_triangular(root, -gradient * scale, lower=True)

    def taken(places: list[int]) -> Floats:
        trial = values.copy()
        trial[free[places]] = np.clip(values[free] + step * scale, low, high)[places]
        return trial

    for _ in range(4):
        room = np.minimum(np.array([values[free] - low, high - values[free]]) / scale, reach)
        step = lsq_linear(root.T, target, (-room[0], room[1] + 1e-12), method="bvls").x
        moving = np.flatnonzero(abs(step) > 1e-9).tolist()
        sound = allowed_subset(moving, lambda at: problem.constraints.terms_are_sound(taken(at)))
        accepted = allowed_subset(sound, lambda at: problem.constraints(taken(at)))
        if not (blocked := np.setdiff1d(moving, accepted).astype(np.intp)).size:
            break
        shorter = abs(step[blocked]) / 4
        reach[(step[blocked] > 0) * 1, blocked] = np.where(shorter < 2e-3, 0, shorter)
    return taken(accepted)


def few_edits(objective: Objective, free: Rows, penalty: float, progress: Progress) -> Floats:
    """The best few edits, added one at a time. Where a file has one or two faults, this finds them,
    while pruning may keep several edits that only make up for them."""
    problem, values = objective.problem, objective.problem.start
    parts = _parts(problem, free[problem.is_parameter[free]])
    for _ in range(_FEW_EDITS):
        gradient, matrix = objective.quadratic(values, free)
        taken = np.isin(free, changed(problem, values))
        sets = [taken | np.isin(free, part) for part in parts]
        sets = [s for s in sets if (s != taken).any()]
        sets.sort(key=lambda s: -gradient[s] @ np.linalg.solve(matrix[s][:, s], gradient[s]))
        trials = (gradient_steps(objective, values, free[s], steps=8) for s in sets[:3])
        best = min([values, *trials], key=lambda trial: penalised(objective, trial, penalty))
        if best is values or progress.stopped:
            return best
        values = best
    return values


def penalised(objective: Objective, values: Floats, penalty: float) -> float:
    return objective(values) + penalty * len(objective.problem.moved(values))


def prune(objective: Objective, values: Floats, penalty: float, progress: Progress) -> Floats:
    """Put back each parameter whose change saves less than `penalty`, once others adjust."""
    problem, needed = objective.problem, set[int]()
    while not progress.stopped:
        undoings = list(_edits_to_undo(objective, values, needed, penalty))
        if not undoings:
            break
        best = objective(values)
        while undoings:
            index, _, guess = undoings[-1]
            plain = np.where(guess == problem.start, guess, values)
            trial = min(guess, plain, key=lambda x: cost(objective, x))
            if cost(objective, trial) < np.inf:
                trial = gradient_steps(objective, trial, changed(problem, trial), 2)
                if objective(trial) - best < penalty + sum(loss for _, loss, _ in undoings[:-1]):
                    values = trial
                    break
            if len(undoings) == 1:
                needed.add(index)
            del undoings[len(undoings) // 2 :]
    return values


def changed(problem: Problem, values: Floats) -> Rows:
    """The parameters that have moved, and the prediction's extras."""
    return np.flatnonzero((values != problem.start) | ~problem.is_parameter)


def _edits_to_undo(
    objective: Objective, values: Floats, needed: set[int], penalty: float
) -> Iterator[tuple[int, float, Floats]]:
    """Parameters to put back one after another, each with its estimated cost and the values then.

    The estimate is quadratic and can overrate a long move, so the first may cost three penalties.
    """
    problem = objective.problem
    free = changed(problem, values)
    open_ = problem.is_parameter[free] & ~np.isin(free, list(needed))
    if not open_.any():
        return
    scale, limit = problem.scale[free], 3 * penalty
    inverse = np.linalg.inv(objective.quadratic(values, free)[1] * np.outer(scale, scale))
    away, gone = (values - problem.start)[free] / scale, np.zeros(len(free), dtype=bool)
    while open_.any():
        losses = np.where(open_, away**2 / (2 * np.maximum(inverse.diagonal(), 1e-300)), np.inf)
        if losses[at := int(losses.argmin())] >= limit:
            return
        away = away - inverse[at] * (away[at] / inverse[at, at])
        inverse = inverse - np.outer(inverse[at], inverse[at] / inverse[at, at])
        open_[at], gone[at], limit = False, True, penalty
        guess = values.copy()
        guess[free] = problem.start[free] + np.where(gone, 0, away) * scale
        yield int(free[at]), float(losses[at]), np.clip(guess, problem.low, problem.high)


def undo_unconfirmed(held_out: Objective, values: Floats, penalty: float) -> Floats:
    """Undo, worst first, each term's or rule's edit that saves under `penalty` on other rows."""
    problem = held_out.problem
    while len(moved := problem.moved(values)):
        undone = [with_values(values, problem.start, part) for part in _parts(problem, moved)]
        costs = [cost(held_out, trial) for trial in undone]
        if min(costs) > (now := held_out(values)) + penalty:
            return values if now < held_out(problem.start) else problem.start
        values = undone[int(np.argmin(costs))]
    return problem.start


def _parts(problem: Problem, places: Rows) -> list[list[int]]:
    """These places of parameters, grouped by the term or rule that they are part of."""
    parts: dict[Hashable, list[int]] = {}
    for place in places.tolist():
        parts.setdefault(problem.parameters[place].part, []).append(place)
    return list(parts.values())


def rounded(objective: Objective, values: Floats) -> Floats:
    """Each changed parameter as the roundest number that costs next to nothing."""
    objective = copy(objective)
    objective.drift_cost /= 10  # or no number behind a kept scale could be rounded at all
    problem, best = objective.problem, objective(values)
    allowance = max(_ROUNDING_COST, 2e-5 * objective.rows)
    for index in problem.moved(values):
        for number in _rounder(problem, index, values[index]):
            trial = np.where(np.arange(len(values)) == index, number, values)
            if (found := cost(objective, trial)) < best + allowance:
                values, best = trial, found
                break
    return values


def _rounder(problem: Problem, index: int, value: float) -> Iterator[float]:
    """Numbers near a value, roundest first, that keep most of its move."""
    move, low, high = abs(value - problem.start[index]), problem.low[index], problem.high[index]
    for slack in min(move, problem.scale[index]) / 4 * 0.4 ** np.arange(12):
        ends = max(value - slack, low), min(value + slack, high)
        yield significant(roundest(*ends), 12)

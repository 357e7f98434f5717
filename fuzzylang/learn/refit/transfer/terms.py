"""Moving a term to where the new population's risk really changes."""

import math

import numpy as np

from fuzzylang.learn.arrays import Rows
from fuzzylang.learn.refit import refine
from fuzzylang.learn.refit.objective import Objective
from fuzzylang.learn.refit.observed import Observed
from fuzzylang.learn.refit.parameters import (
    CONCLUSION_ROLES,
    ParameterRole,
    find_parameters,
    rewrite,
)
from fuzzylang.learn.refit.safety import SafetyCheck
from fuzzylang.learn.stages import Progress
from fuzzylang.model.build import build
from fuzzylang.model.rulebase import RuleBase

_MOST_PARAMETERS = 150
# The log-likelihood that a moved number must gain, beyond what the best of so many would by chance.
_MARGIN = 4.0


def with_moved_terms(
    observed: Observed, base: RuleBase, rows: Rows, subsets: Rows, safety: SafetyCheck
) -> tuple[RuleBase, list[str]]:
    """The file with the few moves of terms that help in most subsets, and notes on them.

    Points and weights compete for the same gain, so that no term moves to make up for one of them.
    """
    parameters = find_parameters(base, observed.fitted_output, unwritten=True)
    parameters = [p for p in parameters if p.places or p.role is ParameterRole.BASE]
    parameters = [p for p in parameters if p.role is not ParameterRole.PEAK]
    everything = np.arange(len(rows))
    if len(parameters) > _MOST_PARAMETERS:
        whole = Objective(observed.problem(base, parameters, rows), everything)
        best = refine.promising(whole, np.arange(len(parameters)), _MOST_PARAMETERS)
        parameters = [parameters[at] for at in best]
    terms = np.flatnonzero([p.role not in CONCLUSION_ROLES for p in parameters])
    if not len(terms):
        return base, []
    problem, penalty = observed.problem(base, parameters, rows), math.log(len(terms)) + _MARGIN
    objective = Objective(problem, everything)
    values = refine.few_edits(objective, refine.movable(problem), penalty, Progress())
    values = refine.prune(objective, values, penalty, Progress())
    if not len(moved := np.intersect1d(problem.moved(values), terms)):
        return base, []
    free, gains = refine.changed(problem, values), []
    for subset in np.unique(subsets):
        others = Objective(problem, np.flatnonzero(subsets != subset))
        own = Objective(problem, np.flatnonzero(subsets == subset), shrinkage=0.0)
        kept, freed = (
            refine.gradient_steps(others, problem.start, places)
            for places in (np.setdiff1d(free, moved), free)
        )
        gains.append(own(kept) - own(freed))
    if sum(gain > 0 for gain in gains) <= len(gains) / 2 or sum(gains) <= penalty:
        return base, []
    notes: list[str] = []
    wished = np.where(np.isin(np.arange(len(values)), moved), values, problem.start)
    wished[moved] = refine.rounded(objective, values)[moved]
    values = safety.allowed(problem, wished, notes)
    if not len(moved := problem.moved(values)):
        return base, notes
    return build(rewrite(base.source, parameters, values)), [
        *notes,
        f"moved {problem.labels(moved)}",
    ]

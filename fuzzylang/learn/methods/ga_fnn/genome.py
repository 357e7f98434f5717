"""Rules as points in the unit cube, for the search that starts ga-fnn."""

from functools import lru_cache

import numpy as np

from fuzzylang.learn.arrays import Floats
from fuzzylang.learn.fitting.model import FittedClause, FittedTerm
from fuzzylang.learn.methods.ga_fnn.fitness import FEWEST, Candidate, Fitness, distinct, opposite
from fuzzylang.learn.methods.ga_fnn.variables import Variables

_GENES = 4
_USED, _JOINED = 0.9, 0.3  # the chance that a random rule is there, and that a further clause is


class Genome:
    """Decodes a point of the unit cube into rules.

    A rule's first gene says if it is there. Then each clause has four: the variable, the kind of
    term, and two that place it. The first clause sets the rule's sign. A variable that predicts
    better alone is likelier to be drawn.
    """

    def __init__(self, variables: Variables, fitness: Fitness, rules: int, clauses: int) -> None:
        self.block = 1 + _GENES * clauses
        self.size = self.block * rules
        self._signs, self._graded = variables.signs, variables.additive.graded
        self._fitness, self._names = fitness, list(variables.gains)
        widths = (np.array([*variables.gains.values()]) + 1) ** 0.3
        self._wheel = widths.cumsum() / widths.sum()
        self._rule = lru_cache(maxsize=512)(self._decoded)

    def rules(self, point: Floats) -> list[Candidate]:
        genes = point.reshape(-1, self.block)
        return distinct(self._rule(own[1:].tobytes()) for own in genes[genes[:, 0] < _USED])

    def loss(self, point: Floats) -> float:
        return self._fitness.loss(self.rules(point))

    def _decoded(self, genes: bytes) -> Candidate | None:
        clauses: dict[str, FittedClause] = {}
        sign = 0
        for place, own in enumerate(np.frombuffer(genes).reshape(-1, _GENES).tolist()):
            which, kind, first, second = own
            if place and which > _JOINED:
                continue
            at = self._wheel.searchsorted(which / _JOINED if place else which)
            clause = self._clause(self._names[min(at, len(self._names) - 1)], kind, first, second)
            # Where either sign is allowed, the gene's later digits pick one.
            way = self._signs.of((clause,)) or (1 if kind % 0.1 < 0.05 else -1)
            if clause.variable not in clauses and not np.isnan(way):
                sign = sign or int(way)
                clauses[clause.variable] = clause if way == sign else opposite(clause)
        return self._fitness.candidate(tuple(clauses.values()), sign) if clauses else None

    def _clause(self, name: str, kind: float, first: float, second: float) -> FittedClause:
        """A test of a missing cell, a category's grades or one of its values, or a ramp."""
        binned = self._signs.binned[name]
        knots, values = binned.knots, len(binned.feature.values)
        often_missing = binned.counts[binned.blank :].sum() >= FEWEST
        if (kind > 0.8 and often_missing) or (not values and len(knots) < 2):
            absences = [clause for clause in binned.clauses if clause.tests_absence]
            return absences[_pick(first, len(absences))]
        if values:
            single = tuple(float(code == _pick(first, values)) for code in range(values))
            clause = FittedClause(name, FittedTerm("among", single))
            clause = self._graded.get(name, clause) if second < 0.7 else clause
            return opposite(clause) if kind < 0.3 else clause
        low = _pick(min(first, second), len(knots) - 1)
        high = 1 + _pick(max(first, second), len(knots) - 1)
        ends = float(knots[low]), float(knots[high])
        return FittedClause(name, FittedTerm("falling" if kind < 0.4 else "rising", ends))


def _pick(gene: float, count: int) -> int:
    return min(int(gene * count), count - 1)

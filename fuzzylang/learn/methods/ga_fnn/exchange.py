"""A local search that follows the genetic one: each rule in turn gives way to a better neighbour.

A random mutation seldom hits on the one good clause among thousands. Histograms of the errors try
them all at once.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from fuzzylang.learn.arrays import Floats
from fuzzylang.learn.fitting.model import Condition, FittedClause
from fuzzylang.learn.methods.ga_fnn.fitness import Candidate, Fitness, Premise, distinct, opposite
from fuzzylang.learn.methods.ga_fnn.variables import Variables
from fuzzylang.learn.stages import Progress

_SHORTLIST = 5


class Exchange:
    def __init__(self, variables: Variables, fitness: Fitness, rules: int, clauses: int) -> None:
        self._fitness, self._most_rules, self._most_clauses = fitness, rules, clauses
        self._binned, signs = variables.signs.binned, variables.signs
        self._raising: dict[str, tuple[list[FittedClause], Floats]] = {}
        for name, binned in self._binned.items():
            graded = variables.additive.graded.get(name)
            offered = [*binned.clauses, *filter(None, [graded])]
            ways = [signs.of((clause,)) for clause in offered]
            raising = [c for c, way in zip(offered, ways, strict=True) if way >= 0]
            raising += [opposite(c) for c, way in zip(offered, ways, strict=True) if way <= 0]
            if raising:
                self._raising[name] = raising, np.array([*map(binned.grades, raising)])

    def improved(self, rules: list[Candidate], sweeps: int, progress: Progress) -> list[Candidate]:
        """Sweep over the rules, and over any room for more, until nothing changes."""
        best = self._fitness.loss(rules)
        for sweep in range(sweeps):
            before = best
            for _ in range(self._most_rules):
                if progress.stopped:
                    return rules
                rules = self._exchanged(rules)
            best = self._fitness.loss(rules)
            progress.report((sweep + 1) / sweeps, best)
            if best > before - 1e-5:
                break
        return rules

    def _exchanged(self, rules: list[Candidate]) -> list[Candidate]:
        """Replace or drop the first rule, move it to the back, and add one if there is room."""
        if rules:
            first, *others = rules
            offers = [first, *self._neighbours(first.premise, others)]
            sets = [others, *(distinct([*others, offer]) for offer in offers)]
            rules = min(sets, key=self._fitness.loss)
        if len(rules) < self._most_rules:
            offers = list(self._narrowed((), 1, self._fitness.residuals(rules)))
            sets = [rules, *(distinct([*rules, offer]) for offer in offers)]
            rules = min(sets, key=self._fitness.loss)
        return rules

    def _neighbours(self, own: Premise, others: Sequence[Candidate]) -> Iterator[Candidate | None]:
        """The rule with a clause changed, dropped or added; its opposite narrowed; any one clause;
        and a clause of the next rule, narrowed."""
        residuals, condition = self._fitness.residuals(others), own.condition
        parts = [(*condition[:at], *condition[at + 1 :]) for at in range(len(condition))]
        yield from (self._fitness.candidate(part, own.sign) for part in parts if part)
        parents = {(): 1, **{part: own.sign for part in (*parts, condition) if part}}
        if len(condition) <= 2:
            parents[tuple(map(opposite, condition))] = -own.sign
        for other in others[:1]:
            lead, sign = other.premise.condition[0], other.premise.sign
            parents |= {(lead,): sign, (opposite(lead),): -sign}
        for parent, sign in parents.items():
            if len(parent) < self._most_clauses:
                yield from self._narrowed(parent, sign, residuals)

    def _narrowed(
        self, parent: Condition, sign: int, residuals: Floats
    ) -> Iterator[Candidate | None]:
        """The parent with each of the few clauses that best match the residuals under it."""
        strength, curvature = self._fitness.strength(parent), self._fitness.curvature
        weighted = strength * curvature
        by_row = sign * strength * residuals, weighted, weighted * strength
        found, total = [], curvature.sum()
        for name, (clauses, table) in self._raising.items():
            if all(clause.variable != name for clause in parent):
                table = table if sign > 0 else 1 - table
                pulls, means, squares = map(self._binned[name].sums, by_row)
                spreads = table**2 @ squares - (table @ means) ** 2 / total
                gains = table @ pulls / np.sqrt(np.maximum(spreads, 0) + 2)
                found.append((gains.max(), clauses[gains.argmax()]))
        for _, clause in sorted(found, key=lambda pair: -pair[0])[:_SHORTLIST]:
            yield self._fitness.candidate((*parent, clause if sign > 0 else opposite(clause)), sign)

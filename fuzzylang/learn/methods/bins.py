"""A feature cut into bins, so that trying a term costs a sum over bins and not over rows."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import combinations

import numpy as np

from fuzzylang.learn.arrays import Floats, Rows
from fuzzylang.learn.data.feature import Feature
from fuzzylang.learn.data.quantiles import knots, quantiles
from fuzzylang.learn.fitting.model import Condition, FittedClause, FittedTerm, grades


@dataclass(eq=False)
class Binned:
    """`index` has each row's bin, and `centres` each bin's mean.

    After the bins of known values comes one for the blanks, and one for each special code.
    """

    feature: Feature
    knots: Floats
    index: Rows
    centres: Floats
    _grades: dict[FittedClause, Floats] = field(default_factory=dict)

    @classmethod
    def of(cls, feature: Feature, turn: float | None = None) -> "Binned":
        """Cut a feature into bins. A number's `turn` becomes one of its knots."""
        known = feature.x[~feature.missing]
        if feature.values or not len(known):
            places = np.empty(0)
            index = feature.x.astype(np.intp) if feature.values else np.zeros_like(feature.x, int)
            centres = np.arange(len(feature.values), dtype=np.float64)
        else:
            places = np.union1d(knots(known), [] if turn is None else [turn])
            edges = np.union1d(places, quantiles(known, np.linspace(0, 1, 31)))
            values, place = np.unique(feature.x, return_inverse=True)
            slots = np.searchsorted(edges, values) + np.searchsorted(edges, values, side="right")
            index = np.unique(slots, return_inverse=True)[1][place]
            centres = np.bincount(index, feature.x) / np.bincount(index)
        codes = -1 if feature.code is None else feature.code[feature.missing]
        index[feature.missing] = len(centres) + 1 + codes
        absent = np.full(1 + len(feature.codes), feature.fill)
        return cls(feature, places, index, np.append(centres, absent))

    @property
    def blank(self) -> int:
        """The bin of the blanks, and so the number of bins of known values."""
        return self.size - 1 - len(self.feature.codes)

    @property
    def size(self) -> int:
        return len(self.centres)

    def grades(self, clause: FittedClause) -> Floats:
        """The clause's grade in each bin. A blank has the average grade of the known values."""
        if clause not in self._grades:
            code = np.arange(self.size) - self.blank - 1
            found = grades(clause, self.centres, code >= -1, code)
            if not clause.tests_absence:
                found[self.blank] = found[: self.blank] @ self.known_shares
            self._grades[clause] = found
        return self._grades[clause]

    def sums(self, weight: Floats) -> Floats:
        return np.bincount(self.index, weight, self.size).astype(np.float64)

    @cached_property
    def counts(self) -> Floats:
        return self.sums(np.ones(len(self.index)))

    @cached_property
    def known_shares(self) -> Floats:
        """How the known values are spread over their bins."""
        counts = self.counts[: self.blank]
        return counts / max(float(counts.sum()), 1.0)

    @cached_property
    def clauses(self) -> list[FittedClause]:
        """The clauses on offer: ramps between knots, single categories, and tests for blanks.

        Each ramp faces so that it is true of the minority.
        """
        terms = list[FittedTerm | None]()
        for ends in combinations(self.knots.tolist(), 2):
            share = np.interp(self.centres, ends, (0, 1)) @ self.counts / len(self.index)
            terms.append(FittedTerm("rising" if share <= 0.5 else "falling", ends))
        count = len(self.feature.values)
        rarest_first = np.eye(count)[np.argsort(self.counts[:count], kind="stable")]
        singles = rarest_first[: count - 1] if count <= 2 else rarest_first
        terms += [FittedTerm("among", tuple(single)) for single in singles.tolist()]
        if codes := np.flatnonzero(self.counts[self.blank + 1 :]).tolist():
            terms += [FittedTerm("code", (code,)) for code in codes]
            terms += [FittedTerm("blank", ())] if self.counts[self.blank] else []
        return [FittedClause(self.feature.name, term) for term in [*terms, None]]

    @cached_property
    def table(self) -> Floats:
        """The grades of `clauses`, as (clauses, bins)."""
        return np.array([self.grades(clause) for clause in self.clauses])

    @cached_property
    def most_varied(self) -> FittedClause:
        """The clause whose grade varies most over the rows."""
        shares = self.counts / len(self.index)
        return self.clauses[int(np.argmax(self.table**2 @ shares - (self.table @ shares) ** 2))]


def is_graded(clause: FittedClause) -> bool:
    """Whether a clause grades all of a feature's categories, and does not just pick out one."""
    term = clause.term
    return term is not None and term.shape == "among" and sum(term.numbers) > 1


def with_named_grades(conditions: Sequence[Condition], worse: int) -> list[Condition]:
    """Name each graded category term by its effect: it always raises `y`."""
    name = {1: "risky", -1: "safe", 0: "raising"}[worse]

    def named(clause: FittedClause) -> FittedClause:
        if not clause.term or not is_graded(clause):
            return clause
        return replace(clause, term=replace(clause.term, name=name))

    return [tuple(map(named, condition)) for condition in conditions]

"""The smallest change to one input that would bring a better decision, found by scoring."""

import math
from collections.abc import Iterator
from itertools import islice
from typing import Literal

import numpy as np

from fuzzylang.analysis.explain import words
from fuzzylang.analysis.explain.applicants import ApplicantCells
from fuzzylang.analysis.explain.records import InputChange
from fuzzylang.analysis.lawful import legal_ages, unchangeable
from fuzzylang.analysis.outcomes.ranking import upstream
from fuzzylang.analysis.search.bisection import bisect
from fuzzylang.analysis.search.breakpoints import NO_ENDS, Breakpoints, subdivided
from fuzzylang.analysis.search.probes import cells_of
from fuzzylang.analysis.search.rounding import roundest
from fuzzylang.engine.plan import Floats
from fuzzylang.engine.scorer import Scorer
from fuzzylang.model.rulebase import Input, Output

_STEPS = 64
_HALVINGS = 24
# Rounding may lengthen a move by this share of it.
_OVERSHOOT = 0.002


def smallest_changes(
    scorer: Scorer, applicant: ApplicantCells, decision: Output
) -> tuple[InputChange, ...]:
    """For each input and each better value that it can reach. The best values come first, and
    among them the changes that are smallest beside the spread of the input's own terms.

    No change is to an input that is protected or `fixed`, except that a minor may come of age.
    """
    base = scorer.base
    sources = upstream(base, decision.name)
    breakpoints = Breakpoints.behind(base, [decision.name, *sources])
    barred, found = unchangeable(base), list[tuple[float, InputChange]]()
    for input in (input for input in base.inputs if input.name in sources):
        search = _ChangeSearch(scorer, applicant, decision, input, breakpoints)
        found += search.coming_of_age() if input.name in barred else search.changes()
    found.sort(key=lambda pair: (decision.values.index(pair[1].result), pair[0]))
    return tuple(change for _, change in found)


class _ChangeSearch:
    """Changes to one input. Its values are as the data has them, before any `scale`."""

    def __init__(
        self,
        scorer: Scorer,
        applicant: ApplicantCells,
        decision: Output,
        fact: Input,
        breakpoints: Breakpoints,
    ) -> None:
        self.scorer, self.applicant, self.decision, self.fact = scorer, applicant, decision, fact
        self.codes = fact.special_codes
        self.now = applicant.values[fact.name]
        self.result = scorer.score_row(applicant.values)[0][decision.name]
        self.blank = math.isnan(self.now) or self.now in self.codes
        seen = breakpoints.of(fact.name, fact.range or NO_ENDS)
        bends = [cell for cell, _ in fact.scale] if isinstance(fact.scale, tuple) else []
        self.places = np.union1d(cells_of(fact, seen), bends)
        self.whole = fact.date or self._counts_things()

    def changes(self) -> Iterator[tuple[float, InputChange]]:
        candidates = self.places if self.fact.values else self._candidates()
        results = self._results(candidates)
        for goal in np.unique(results[results < self.result]):
            if self.fact.values:
                yield from (
                    self._change(code, goal) for code in candidates[results == goal].tolist()
                )
                continue
            value = self._nearest(candidates, results <= goal, goal)
            if self._results(np.array([value]))[0] == goal:
                yield self._change(value, goal)

    def coming_of_age(self) -> Iterator[tuple[float, InputChange]]:
        best = self.result
        for age in cells_of(self.fact, np.array(legal_ages(self.scorer.base, self.fact.name))):
            older = not self.blank and abs(age) > abs(self.now)
            if older and (result := self._results(np.array([age]))[0]) < best:
                best = result
                yield self._change(float(age), result)

    def _results(self, values: Floats) -> Floats:
        columns = {name: np.full(len(values), x) for name, x in self.applicant.values.items()}
        scores = self.scorer.score(columns | {self.fact.name: values}, len(values))
        coded = np.isin(values, self.codes)
        return np.where(coded, np.nan, scores.outputs[self.decision.name])

    def _counts_things(self) -> bool:
        """Whether to suggest only whole numbers: nobody can have 2.4 late payments."""
        seen = np.r_[self.places, 0.0 if self.blank else self.now]
        whole = np.allclose(seen, seen.round(), rtol=1e-8, atol=1e-8) and np.ptp(seen) > 1.5
        share = words.is_share(self.scorer.base, self.fact)
        return bool(whole) and not share and self.fact.name not in self.applicant.fractional

    def _candidates(self) -> Floats:
        """The breakpoints, steps between them, and ever longer steps from the present value."""
        start = float(np.median(self.places)) if self.blank else self.now
        away = np.geomspace(1e-6, 1e6, 300) * max(abs(start), np.ptp(self.places), 1.0)
        values = np.r_[subdivided(self.places, _STEPS), start - away, start + away]
        if self.fact.range:
            values = np.clip(values, self.places[0], self.places[-1])
        elif min(start, self.places[0]) > -1e-6:
            values = np.maximum(values, 0.0)
        return np.unique(np.r_[np.floor(values), np.ceil(values)] if self.whole else values)

    def _nearest(self, candidates: Floats, passes: Floats, goal: float) -> float:
        """The value nearest the applicant's that reaches the goal. For a blank, it is a value at
        the edge of those that do."""
        start = self.now
        if self.blank:
            failing = candidates[np.logical_not(passes) & ~np.isin(candidates, self.codes)]
            start = failing[0] if failing.size else candidates[np.flatnonzero(passes)[0]]
        found = []
        for side in (candidates >= start, candidates <= start):
            order = np.flatnonzero(side)[np.argsort(np.abs(candidates[side] - start))]
            if (first := np.flatnonzero(passes[order])).size:
                last_failing = candidates[order[first[0] - 1]] if first[0] else start
                found.append(self._edge(last_failing, candidates[order[first[0]]], goal))
        return self._rounded(min(found, key=lambda value: abs(value - start)), start, goal)

    def _edge(self, failing: float, passing: float, goal: float) -> float:
        """The passing value that is closest to the failing one."""

        def side(_: object, values: Floats) -> Floats:
            if self.whole and values[0] % 1:
                return np.zeros(1)
            return np.where(self._results(values) <= goal, 1.0, -1.0)

        steps = bisect(side, np.array([failing]), np.array([passing]))
        for _, middles, sides in islice(steps, None if self.whole else _HALVINGS):
            passing = middles[0] if sides[0] == 1 else passing
        return float(passing)

    def _rounded(self, edge: float, start: float, goal: float) -> float:
        """The roundest value that does as well."""
        if self.whole:
            return edge
        slack = _OVERSHOOT * (abs(edge - start) or abs(edge) or 1.0)
        overshoots = max(slack, 1e-6 * abs(edge)) * 0.1 ** np.arange(8)
        limits = edge + np.copysign(overshoots, edge - start)
        values = roundest(edge, limits, near=edge, fives=False)
        return next(iter(values[self._results(values) <= goal].tolist()), edge)

    def _change(self, value: float, goal: float) -> tuple[float, InputChange]:
        base, fact = self.scorer.base, self.fact
        direction: Literal["raise", "lower", "set"] = "set"
        size = 1.0
        if not (fact.values or self.blank):
            direction = "raise" if value > self.now else "lower"
            inner = self.places[1:-1] if fact.range and len(self.places) > 3 else self.places
            spread = 0.0 if fact.date else np.ptp(inner)
            size = abs(value - self.now) / max(spread, abs(self.now), 1e-300)
        cell = words.as_cell(fact, value)
        now = None if self.blank else words.as_cell(fact, self.now)
        return size, InputChange(
            input=fact.name,
            label=fact.label,
            direction=direction,
            value=value if cell is None else cell,
            shown=words.shown(base, fact, cell, digits=12),
            now=words.shown(base, fact, now) or "missing",
            output=self.decision.name,
            result=self.decision.values[int(goal)],
        )

"""Looking for a made-up applicant on whom two files differ.

An applicant is a row of cells as a user would type them, one for each column that either file
reads, since the two may read the same cell differently.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache, partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fuzzylang.analysis.check.checker import Checker
from fuzzylang.analysis.diff import results
from fuzzylang.analysis.diff.edits import Replacement
from fuzzylang.analysis.diff.file_pair import FilePair
from fuzzylang.analysis.diff.findings import FoundChange
from fuzzylang.analysis.diff.records import ComparedApplicant
from fuzzylang.analysis.search.bisection import bisect
from fuzzylang.analysis.search.probes import Probes, spelt
from fuzzylang.analysis.search.rounding import round_between
from fuzzylang.engine.plan import Floats
from fuzzylang.engine.scorer import Scorer, Scores
from fuzzylang.model.rulebase import Cell, Input
from fuzzylang.progress import advance
from fuzzylang.tables.cells import read_cell

_Applicants = NDArray[np.object_]

_SAMPLE = 1500
_MOST_BISECTIONS = 48
_MOST_RULES = 300
# Differences, least important first: a number, a result gained or lost, a grade, the decision.
_NUMBER, _RESULT, _CATEGORY, _DECISION = 1, 2, 3, 4


class _CellScorer:
    """Scores typed cells with one of the files."""

    def __init__(self, scorer: Scorer, columns: list[str]) -> None:
        self.base = base = scorer.base
        self.scorer, self.probes = scorer, Probes(base)
        self.places = [columns.index(input.column) for input in base.inputs]
        self._readers: list[Callable[[Any], float]] = [
            cache(partial(read_cell, input)) for input in base.inputs
        ]

    def score(self, rows: _Applicants) -> Scores:
        cells = {
            input.name: np.fromiter(map(read, rows[:, place]), float, len(rows))
            for input, read, place in zip(self.base.inputs, self._readers, self.places, strict=True)
        }
        return self.scorer.score(cells, len(rows))

    def fill(self, probes: Floats, rows: _Applicants) -> _Applicants:
        """Write made-up values of this file's inputs into the rows, as they would be typed."""
        for input, place, cells in zip(self.base.inputs, self.places, probes.T, strict=True):
            distinct, at = np.unique(cells, return_inverse=True)
            rows[:, place] = np.array([spelt(input, c) for c in distinct.tolist()], object)[at]
        return rows


class ExampleSearch:
    def __init__(self, files: FilePair, findings: list[FoundChange]) -> None:
        edits = [found.edit for found in findings if isinstance(found.edit, Replacement)]
        self.edited = {id(node) for edit in edits for node in (edit.old, edit.new)}
        inputs = (*files.new.inputs, *files.old.inputs)
        self.columns = list(dict.fromkeys(input.column for input in inputs))
        self.old, self.new = (_CellScorer(scorer, self.columns) for scorer in files.scorers)
        self.both = self.old, self.new
        self.decision = results.decision_name(files)
        self.rng = np.random.default_rng(0)

    def find(self) -> ComparedApplicant | None:
        """The first applicant found with another decision, or else the one who differs most."""
        best_kind, best = 0, None
        for rows in self._candidates():
            advance("looking for an applicant who is affected")
            kind, row = self._most_different(rows)
            if kind > best_kind:
                best_kind, best = kind, row
            if best_kind == _DECISION or (best_kind and not self.decision):
                break
        return None if best is None else self._applicant(best)

    def _candidates(self) -> Iterator[_Applicants]:
        """Batches of applicants, those that are cheapest to make first."""
        sample = np.vstack([self._typed(file, file.probes.sample(_SAMPLE)) for file in self.both])
        yield sample
        firing = np.vstack([self._typed(file, self._firing_rules(file)) for file in self.both])
        yield firing
        so_far = np.vstack([sample, firing])
        for file in self.both if self.decision else ():
            yield from self._near_borders(file, so_far)
        yield self._with_odd_cells(so_far)

    def _firing_rules(self, file: _CellScorer) -> Floats:
        """Applicants that make each rule fire. In a large file, the edited rules come first."""
        if len(file.base.rules) <= _MOST_RULES:
            return Checker(file.base, file.scorer.graph).applicants
        rules = sorted(file.base.rules, key=lambda rule: id(rule) not in self.edited)
        return Checker(replace(file.base, rules=tuple(rules[:_MOST_RULES]))).applicants

    def _typed(self, file: _CellScorer, probes: Floats) -> _Applicants:
        """One file's made-up applicants as cells, with values for the other file's columns too."""
        other = self.new if file is self.old else self.old
        rows = np.empty((len(probes), len(self.columns)), object)
        if {*other.places} - {*file.places}:
            other.fill(other.probes.sample(len(probes), 1), rows)
        return file.fill(probes, rows)

    def _with_odd_cells(self, applicants: _Applicants) -> _Applicants:
        """Applicants with one cell that is blank, coded, out of range or written with a unit."""
        cells = dict.fromkeys(
            (place, cell)
            for file in self.both
            for input, place in zip(file.base.inputs, file.places, strict=True)
            for cell in _odd_cells(input)
        )
        each = max(4 * _SAMPLE // (len(cells) + 1), 8)
        rows = applicants[self.rng.integers(len(applicants), size=each * len(cells))]
        for at, (place, cell) in enumerate(cells):
            rows[at * each : (at + 1) * each, place] = cell
        return rows

    def _near_borders(self, file: _CellScorer, rows: _Applicants) -> Iterator[_Applicants]:
        """Applicants ever nearer to where a file's decision changes, in case that has moved."""

        def decide(applicants: _Applicants) -> Floats:
            return file.score(applicants).outputs[self.decision or ""]

        def side(pairs: NDArray[np.intp], middles: _Applicants) -> Floats:
            return np.where(decide(middles) == decided[starts[pairs]], -1.0, 1.0)

        decided = decide(rows)
        starts, stops = self.rng.integers(len(rows), size=(2, 50 * _MOST_BISECTIONS))
        apart = np.flatnonzero(abs(decided[starts] - decided[stops]) > 0)[:_MOST_BISECTIONS]
        starts, stops = starts[apart], stops[apart]
        for _, middles, _ in bisect(side, rows[starts], rows[stops], _middles):
            yield middles

    def _most_different(self, rows: _Applicants) -> tuple[int, _Applicants | None]:
        """The most important kind of difference among these, and an applicant who shows it.

        It prefers one with no blanks, then a large move, then few digits.
        """
        before, after = self.old.score(rows), self.new.score(rows)
        found = results.ResultPair(self.old.base, before, self.new.base, after).outputs
        kinds, sizes = np.zeros(len(rows)), np.zeros(len(rows))
        for name, output in found.items():
            kind = _DECISION if name == self.decision else _CATEGORY if output.values else _NUMBER
            kinds = np.maximum(kinds, np.where(output.move != 0, kind, output.only_one * _RESULT))
            sizes += abs(output.move) / (abs(output.move).max(initial=0) or 1)
        if not kinds.any():
            return 0, None
        best = np.flatnonzero(kinds == kinds.max())
        blanks = np.equal(rows[best], np.array(None)).sum(axis=1)
        best = best[blanks == blanks.min()]
        best = best[sizes[best] >= 0.8 * sizes[best].max()]
        return int(kinds.max()), min(rows[best[:200]], key=lambda row: len(repr([*row])))

    def _applicant(self, row: _Applicants) -> ComparedApplicant:
        """A row as an example. Cells are keyed by input, or by column where the files differ."""
        names = {i.column: i.name for file in self.both for i in file.base.inputs}
        taken = [*names.values()]
        keys = [names[c] if taken.count(names[c]) == 1 else c for c in self.columns]
        old, new = (results.result_of(f.base, f.score(row[None]), 0) for f in self.both)
        return ComparedApplicant(
            row=None, inputs=dict(zip(keys, row, strict=True)), old=old, new=new
        )


def _odd_cells(input: Input) -> Iterator[Cell | None]:
    yield from (None, *input.missing_codes, *(cell for cell, _ in input.reads))
    if input.values:
        yield spelt(input, -1.0)
    elif not input.date:
        low, high = input.range or (0.0, 1.0)
        yield from (low - 1, high + 1, 10 * high)
        yield from [f"{high:.15g} {input.unit}"] if input.unit else ()


def _middles(starts: _Applicants, stops: _Applicants) -> _Applicants:
    """An applicant between each two: with half of the differing cells swapped or, if only one
    differs, halfway along it."""
    middles = starts.copy()
    for middle, stop in zip(middles, stops, strict=True):
        differing = np.flatnonzero(middle != stop)
        if len(differing) > 1:
            half = differing[: len(differing) // 2]
            middle[half] = stop[half]
        elif len(differing):
            a, b = middle[differing[0]], stop[differing[0]]
            if isinstance(a, float) and isinstance(b, float):
                middle[differing[0]] = float(round_between(np.array(a), np.array(b)))
    return middles

"""Which changes account for a diff's effect. Each is made alone, and the rows scored again."""

from collections.abc import Hashable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fuzzylang.analysis.diff.edits import FileEdit, apply_edits
from fuzzylang.analysis.diff.file_pair import FilePair
from fuzzylang.analysis.diff.findings import FoundChange
from fuzzylang.analysis.diff.records import Attribution
from fuzzylang.analysis.diff.results import ResultPair, decision_name, main_number_name
from fuzzylang.analysis.outcomes.reading import Mask
from fuzzylang.engine.scorer import Scorer, Scores
from fuzzylang.model.rulebase import Input
from fuzzylang.progress import advance
from fuzzylang.tables.results import Scored

MOST_ROWS = 10_000
# Each trial compiles a whole file, so a large file gets fewer trials.
_RULES_IN_ALL_TRIALS = 30_000
_FEWEST_TRIALS, _MOST_TRIALS = 24, 200

_Edits = Sequence[tuple[int, FileEdit]]  # each with the index of its change


class _TrialResult(NamedTuple):
    """As in `Attribution`, except that `movement` is still a total and not a share."""

    movement: float
    decisions: float
    results: float
    rows: float


class ChangeTrials:
    """Makes each change alone, and scores the rows whose `actual` results differ."""

    def __init__(self, files: FilePair, old: Scored, new: Scored, actual: ResultPair) -> None:
        self.files = files
        self.main_number, self.decision = main_number_name(files, actual), decision_name(files)
        redecided, scored_by_one = actual.move(self.decision) != 0, actual.gained | actual.lost
        masks = actual.changed, redecided, scored_by_one
        rows = np.unique(np.hstack([_sample(mask) for mask in masks]))
        self.rows = len(rows)
        self.redecided, self.scored_by_one = redecided[rows], scored_by_one[rows]
        self.before = Scores(
            outputs={name: values[rows] for name, values in old.scores.outputs.items()},
            lets={},
            remarks=old.scores.remarks,
            pattern=old.scores.pattern[rows],
        )
        self.cells = {
            _how_read(input): scored.inputs[input.name][rows]
            for scored in (old, new)
            for input in scored.encoder.base.inputs
        }

    def causes(self, findings: list[FoundChange]) -> tuple[tuple[Attribution, ...], int]:
        """The changes that have an effect, the largest first, and how many were not tried alone."""
        edits = [(at, found.edit) for at, found in enumerate(findings) if found.edit]
        if not self.rows:
            return (), 0
        tried = [(group, effect) for group, effect in self._run_trials(edits) if effect]
        total = sum(effect.movement for _, effect in tried)
        causes = [
            Attribution(
                change=group[0][0],
                movement=effect.movement / total if total else None,
                decisions=effect.decisions if self.redecided.any() else None,
                rows=effect.rows,
                results=effect.results if self.scored_by_one.any() else None,
            )
            for group, effect in tried
            if len(group) == 1 and any(effect)
        ]
        causes.sort(
            key=lambda c: (-max(c.movement or 0, c.decisions or 0, c.results or 0), -c.rows)
        )
        return tuple(causes), len(edits) - sum(len(group) == 1 for group, _ in tried)

    def _run_trials(self, edits: _Edits) -> list[tuple[_Edits, _TrialResult | None]]:
        """Try each edit alone. If there are too many, keep halving the group with most effect."""
        affordable = _RULES_IN_ALL_TRIALS // (len(self.files.old.rules) + 1)
        trials = min(max(affordable, _FEWEST_TRIALS), _MOST_TRIALS)
        if len(edits) <= trials:
            return [([edit], self._effect([edit])) for edit in edits]
        tried: list[tuple[_Edits, _TrialResult | None]] = [(edits, None)]
        for _ in range(trials // 2):
            divisible = [at for at, (group, _) in enumerate(tried) if len(group) > 1]
            group, _ = tried.pop(max(divisible, key=lambda at: _mean_effect(*tried[at])))
            halves = group[: len(group) // 2], group[len(group) // 2 :]
            tried += [(half, self._effect(half)) for half in halves]
        return tried

    def _effect(self, group: _Edits) -> _TrialResult | None:
        advance("trying each change alone")
        base = apply_edits(self.files, [edit for _, edit in group])
        if base is None or any(_how_read(input) not in self.cells for input in base.inputs):
            return None
        cells = {input.name: self.cells[_how_read(input)] for input in base.inputs}
        found = ResultPair(self.files.old, self.before, base, Scorer(base).score(cells, self.rows))
        return _TrialResult(
            movement=float(abs(found.move(self.main_number)).sum()),
            decisions=_share(found.move(self.decision) != 0, self.redecided),
            results=_share(found.gained | found.lost, self.scored_by_one),
            rows=float(found.changed.mean()),
        )


def _how_read(input: Input) -> Hashable:
    """A key that is the same for two inputs if they turn a table's cells into the same numbers."""
    words = frozenset(
        c for c in input.missing_codes if isinstance(c, str) or input.type != "number"
    )
    meanings = input.values, input.has_others, input.reads, words
    return input.column, input.unit, input.date, input.date_format, meanings


def _mean_effect(group: _Edits, effect: _TrialResult | None) -> tuple[float, ...]:
    """The effect for each edit: infinite if the group could not be tried, to split it first."""
    return tuple(size / len(group) for size in effect) if effect else (np.inf,)


def _sample(mask: Mask) -> NDArray[np.intp]:
    """Some of the marked rows, at random, since every nth row of a sorted table may be alike."""
    rows = np.flatnonzero(mask)
    return np.random.default_rng(0).choice(rows, min(len(rows), MOST_ROWS), replace=False)


def _share(hits: Mask, among: Mask) -> float:
    return float(hits[among].mean()) if among.any() else 0.0

"""The thorough test of an edited file: only its fit may be worse than the original's."""

from collections import Counter
from collections.abc import Collection, Iterator
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from fuzzylang.analysis.check import check
from fuzzylang.analysis.testing import run_tests
from fuzzylang.engine.scorer import Scorer, Scores
from fuzzylang.engine.status import State
from fuzzylang.errors import counted
from fuzzylang.learn.arrays import Floats
from fuzzylang.learn.refit.blanks import BlankCaps
from fuzzylang.learn.refit.constraints import allowed_subset, terms_kept, with_values
from fuzzylang.learn.refit.level import is_unreached_cutoff
from fuzzylang.learn.refit.objective import Problem
from fuzzylang.learn.refit.observed import Observed
from fuzzylang.learn.refit.parameters import rewrite
from fuzzylang.model.build import build
from fuzzylang.model.rulebase import RuleBase
from fuzzylang.progress import advance
from fuzzylang.syntax import spelling
from fuzzylang.syntax.diagnostics import RuleFileError
from fuzzylang.syntax.source import Source

MOST_DRIFT = 0.05


class SafetyCheck:
    """Says whether an edited file is worse than `base` in anything but its fit.

    `tolerated` are the codes of findings that `check` may newly give. A score with `odds` may
    follow the true bad rate even if that takes it past a cut-off.
    """

    def __init__(
        self, base: RuleBase, observed: Observed, tolerated: Collection[str] = ("unused-input",)
    ) -> None:
        self._base, self._columns = base, observed.scored.inputs
        self._kept_scales, self._tolerated = observed.prediction.kept_scales, tolerated
        self._rows = len(observed.scored.batch)
        self._scores = observed.rescored(base).scores
        self._blank_caps = BlankCaps(base, observed)
        self._failures = (
            [len(result.failures) for result in run_tests(Scorer(base))] if base.tests else []
        )
        self._last_allowed = base
        self._verdicts: dict[str, str | None] = {base.source.text: None}

    def objection(self, edited: Source) -> str | None:
        """Why the edited file will not do, or None if it will."""
        advance("checking the edit")
        if edited.text not in self._verdicts:
            self._verdicts[edited.text] = self._verdict(edited)
        return self._verdicts[edited.text]

    def _verdict(self, edited: Source) -> str | None:
        try:
            base = build(edited)
        except RuleFileError:
            return "the file would have a mistake"
        if not (why := next(self._objections(base), None)):
            self._last_allowed = base
        return why

    def built(self, edited: Source) -> RuleBase:
        """The edited file's rule base. The last one allowed is reused, since parsing is slow."""
        return (
            self._last_allowed if edited.text == self._last_allowed.source.text else build(edited)
        )

    def allowed(self, problem: Problem, values: Floats, notes: list[str]) -> Floats:
        """The values with each unsafe change undone. The first few of those go into `notes`."""

        def objection(moved: list[int]) -> str | None:
            trial = with_values(problem.start, values, moved)
            return self.objection(rewrite(problem.base.source, problem.parameters, trial))

        moved = problem.moved(values).tolist()
        kept = allowed_subset(moved, lambda some: not objection(some))
        refused = sorted(set(moved) - set(kept))
        for index in refused[:3]:
            if why := objection([*kept, index]):
                notes.append(f"did not change {problem.parameters[index].label}: {why}")
        return with_values(values, problem.start, refused)

    def _objections(self, base: RuleBase) -> Iterator[str]:
        """Each way in which an edited file is worse than the original, the quickest to find
        first."""
        yield from self._terms(base)
        scorer = Scorer(base)
        for failures, result in zip(self._failures, run_tests(scorer), strict=True):
            if len(result.failures) > failures:
                yield f"the test {spelling.text(result.test.name)} would fail"
        scores = scorer.score(self._columns, self._rows)
        if lost := int(self._lost(scores).sum()):
            yield f"{counted(lost, 'row')} would lose a result"
        yield from self._drifts(scores)
        yield from self._blank_caps.breaches(scorer)
        findings = [f for f in check(base, notes=False) if f.code not in self._tolerated]
        findings = [f for f in findings if not is_unreached_cutoff(f, base, self._base)]
        extra = Counter(f.code for f in findings) - self._findings if findings else Counter[str]()
        yield from (f"`check` would say: {f.message}" for f in findings if f.code in extra)

    @cached_property
    def _findings(self) -> Counter[str]:
        return Counter(finding.code for finding in check(self._base, notes=False))

    def _terms(self, base: RuleBase) -> Iterator[str]:
        for name, variable in base.variables.items():
            olds = self._base.variables[name].terms if name in self._base.variables else {}
            shapes = ((olds[n].shape, t.shape) for n, t in variable.terms.items() if n in olds)
            pairs = [(old, new) for old, new in shapes if old and new]
            if any(old != new for old, new in pairs) and not terms_kept(variable, pairs):
                yield f"the terms of `{name}` would lose their order or leave a gap"

    def _lost(self, scores: Scores) -> NDArray[np.bool_]:
        """The rows that lose an output, or newly fall back on a default."""
        before, after = (
            np.array([max(remarks.worst, State.FILLED) for remarks in side.remarks])[side.pattern]
            for side in (self._scores, scores)
        )
        emptied = [
            np.isnan(scores.outputs[n]) > np.isnan(x) for n, x in self._scores.outputs.items()
        ]
        return np.asarray(np.any([after > before, *emptied], axis=0))

    def _drifts(self, scores: Scores) -> Iterator[str]:
        for name in self._kept_scales:
            known = ~np.isnan(self._scores.outputs[name])
            old, new = self._scores.outputs[name][known], scores.outputs[name][known]
            drift = max(abs(new.mean() - old.mean()), abs(new.std() - old.std()))
            if drift > MOST_DRIFT * old.std() + 1e-9 * abs(old.mean()):
                yield f"`{name}` would not keep its mean and spread"

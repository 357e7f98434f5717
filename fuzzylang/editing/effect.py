"""What an edit does to a table's approvals, bad rate and AUC, and who swaps."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from fuzzylang.analysis.diff.performance import ACCEPTED
from fuzzylang.analysis.explain.words import as_cell, shown
from fuzzylang.analysis.outcomes import metrics
from fuzzylang.analysis.outcomes.approval import approved, approving_value, deciding_output
from fuzzylang.analysis.outcomes.ranking import bad_sign, choose, choose_output, known_sign
from fuzzylang.analysis.outcomes.reading import Mask
from fuzzylang.analysis.records import known
from fuzzylang.editing.cached_table import CachedTable
from fuzzylang.engine.plan import Floats
from fuzzylang.engine.scorer import Scorer
from fuzzylang.errors import FuzzyError
from fuzzylang.model.rulebase import Output
from fuzzylang.tables.table import as_text

_MOST_LISTED = 200


@dataclass(frozen=True, kw_only=True)
class VersionFigures:
    """The figures of one version of the file. `bad_rate` is that of the approved rows."""

    unscored: int
    approval_rate: float | None
    bad_rate: float | None
    auc: float | None


@dataclass(frozen=True)
class Swapped:
    rows: int
    bad_rate: float | None


@dataclass(frozen=True, kw_only=True)
class SwappedRow:
    """`row` counts from 1, and `first_cell` often names the applicant."""

    row: int
    first_cell: str | None
    swapped_in: bool
    before: str
    after: str
    bad: bool | None


@dataclass(frozen=True, kw_only=True)
class Effect:
    """`approval` says in words who counts as approved. It is `assumed` if the file decides nothing.

    `no_outcomes` says why there is no bad rate. `listed` has the first rows that swap.
    """

    rows: int
    approval: str
    assumed: bool
    no_outcomes: str | None
    before: VersionFigures | None
    after: VersionFigures
    swapped_in: Swapped | None
    swapped_out: Swapped | None
    first_column: str
    listed: list[SwappedRow]


class Version:
    """One version of a rule file, on a table."""

    def __init__(self, cached: CachedTable, scorer: Scorer) -> None:
        self.base, self.scored = scorer.base, cached.scored(scorer)
        self.results, self.decision = self.scored.scores.outputs, deciding_output(self.base)
        self.bad: Floats = np.full(len(self.scored.batch), np.nan)
        self.no_outcomes: str | None = None
        try:
            if not any(output.predicts for output in self.base.outputs):
                raise FuzzyError("the file does not say which column holds the outcome")
            self.bad = cached.bad(choose(self.base).predicts)
        except FuzzyError as error:
            self.no_outcomes = str(error).partition("\n")[0]

    @cached_property
    def ranked(self) -> Output | None:
        """The output that puts applicants in order of risk."""
        try:
            output = choose_output(self.base)
        except FuzzyError:
            return None
        return output if known_sign(output) else None

    @cached_property
    def risk(self) -> Floats:
        if self.ranked is None:
            return np.full(len(self.bad), np.nan)
        return self.results[self.ranked.name] * bad_sign(self.ranked, "AUC")

    @cached_property
    def approved(self) -> Mask | None:
        """Which rows are approved. With no decision, the best share of them is, as in `diff`."""
        if self.decision:
            return approved(self.base, self.scored.scores)
        present = self.risk[~np.isnan(self.risk)]
        return self.risk <= np.quantile(present, ACCEPTED, method="lower") if len(present) else None

    @cached_property
    def figures(self) -> VersionFigures:
        measured = ~np.isnan(self.bad + self.risk)
        return VersionFigures(
            unscored=int((~self.scored.scores.scored).sum()),
            approval_rate=None
            if self.approved is None
            else known(metrics.mean(self.approved.astype(float))),
            bad_rate=None if self.approved is None else self.bad_rate(self.approved),
            auc=known(metrics.auc(self.bad[measured], self.risk[measured])),
        )

    @property
    def approval(self) -> str:
        if self.decision:
            return f"{self.decision.label} is “{approving_value(self.decision)}”"
        return f"the best {ACCEPTED:.0%}" if self.ranked else "nobody"

    def bad_rate(self, rows: Mask) -> float | None:
        return known(metrics.mean(self.bad[rows & ~np.isnan(self.bad)]))

    def words(self, row: int) -> str:
        """A row's decision and score."""
        outputs = {o.name: o for o in (self.decision, self.ranked) if o}.values()
        cells = ((o, as_cell(o, float(self.results[o.name][row]))) for o in outputs)
        said = [shown(self.base, output, cell, 4) for output, cell in cells if cell is not None]
        return ", ".join(said) or "not scored"


def effect(old: Version | None, new: Version) -> Effect:
    gained = lost = None
    listed = []
    first = new.scored.batch.frame.columns[0]
    if old and old.approved is not None and new.approved is not None:
        swaps = (new.approved & ~old.approved, old.approved & ~new.approved)
        gained, lost = (Swapped(int(rows.sum()), new.bad_rate(rows)) for rows in swaps)
        rows = np.flatnonzero(new.approved != old.approved)[:_MOST_LISTED]
        names = as_text(new.scored.batch.frame[first].gather(rows))
        listed = [
            SwappedRow(
                row=row + 1,
                first_cell=name,
                swapped_in=bool(new.approved[row]),
                before=old.words(row),
                after=new.words(row),
                bad=None if np.isnan(new.bad[row]) else bool(new.bad[row]),
            )
            for row, name in zip(rows.tolist(), names, strict=True)
        ]
    return Effect(
        rows=len(new.bad),
        approval=new.approval,
        assumed=new.decision is None,
        no_outcomes=new.no_outcomes,
        before=old.figures if old else None,
        after=new.figures,
        swapped_in=gained,
        swapped_out=lost,
        first_column=first,
        listed=listed,
    )

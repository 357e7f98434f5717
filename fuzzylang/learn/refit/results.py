"""What `tune`, `transfer` and `reduce` return."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

import numpy as np

from fuzzylang.analysis.diff import Diff, diff
from fuzzylang.analysis.outcomes.reading import Target
from fuzzylang.analysis.outcomes.records import Figures
from fuzzylang.errors import FuzzyError
from fuzzylang.learn.arrays import Floats, Rows
from fuzzylang.learn.fitting.search import Generation
from fuzzylang.learn.refit.conclusions import Prior
from fuzzylang.learn.refit.fates import RuleFate
from fuzzylang.learn.refit.level import LevelShift
from fuzzylang.learn.refit.observed import Observed
from fuzzylang.model.build import parse
from fuzzylang.model.rulebase import RuleBase
from fuzzylang.tables.table import Table

Candidate = Literal["source", "scratch", "transfer"]


class Moves(NamedTuple):
    """Of the `rows` that have a grade both before and after, how many get a better and a worse."""

    rows: int
    better: int
    worse: int


@dataclass(frozen=True, kw_only=True)
class BeforeAndAfter:
    """`before` and `after` are measured on the `held_out` rows, and the rest on all rows.

    `moves` covers each output with values. `scales` has the mean and the standard deviation,
    before and after, of each output that must keep them.
    """

    output: str
    outcomes: str
    unscored: int
    held_out: int
    before: Figures
    after: Figures
    moves: Mapping[str, Moves]
    scales: Mapping[str, tuple[float, float, float, float]]

    @property
    def ranks_worse(self) -> bool:
        """Whether the edit lowers the AUC, or else the accuracy, or else raises the RMSE."""

        def merit(figures: Figures) -> float:
            found = figures.auc, figures.accuracy, -(figures.rmse or 0.0)
            return next(figure for figure in found if figure is not None)

        return merit(self.after) < merit(self.before) - 1e-9


@dataclass(frozen=True, kw_only=True)
class Refitted:
    """The `original` file and the new one, `base`. `notes` log the edits made and refused."""

    original: RuleBase
    base: RuleBase
    table: Table
    target: Target
    notes: Sequence[str] = ()
    interrupted: bool = False
    shift: LevelShift | None = None

    @property
    def text(self) -> str:
        return self.base.source.text

    @property
    def changed(self) -> bool:
        return self.text != self.original.source.text

    def diff(self, name: str = "new") -> Diff:
        """The edit, with its effect on the table. `name` is what to call the new file."""
        new = parse(self.text, name)
        try:
            return diff(self.original, new, self.table, self.target, fitted=True)
        except FuzzyError:  # before a transfer, the file may be unable to read the table
            return diff(self.original, new)


@dataclass(frozen=True, kw_only=True)
class Tuned(Refitted):
    """`curve` is the progress of the search that comes before the gradient steps."""

    comparison: BeforeAndAfter
    curve: Sequence[Generation] = ()


@dataclass(frozen=True, kw_only=True)
class Reduced(Refitted):
    """`rules` were merged or dropped. `loss_change` is the relative change in held-out loss.

    `rare` has the rules that were kept for firing too seldom to judge, with their counts of rows.
    """

    rules: list[RuleFate]
    rare: Mapping[str, int]
    comparison: BeforeAndAfter
    loss_change: float


@dataclass(frozen=True, kw_only=True)
class TransferFit:
    """How a transfer refitted the rules. Validation over so many `subsets` chose the `prior`.

    `outcomes` sums up the outcome column, and `unscored` rows were left out for having no result.
    `sample` is the number of rows fitted, if not all were. `kept_scale` names an output that is no
    probability, and so kept its mean and spread.
    """

    outcomes: str
    unscored: int
    sample: int | None
    subsets: int
    prior: Prior
    gained: bool
    kept_scale: str | None


class NewValueTreatment(NamedTuple):
    """The values that an input gained. Those `held` score no better than the average old value,
    by the `rule` if one was needed. The rows of those `earned` are clearly better."""

    input: str
    held: Sequence[str]
    earned: Sequence[str]
    rule: str


@dataclass(frozen=True, kw_only=True)
class Transferred(Refitted):
    """`figures` are cross-validated: of the original, a model from scratch, and the new file.

    An output with classes has a `comparison` on held-out rows in place of those and of the `fit`.
    `no_outcomes` says why only columns and scales were changed, if that is so.
    """

    no_outcomes: str | None = None
    new_values: Sequence[NewValueTreatment] = ()
    fit: TransferFit | None = None
    comparison: BeforeAndAfter | None = None
    rules: list[RuleFate] = field(default_factory=list)
    figures: Mapping[Candidate, Figures] = field(default_factory=dict)

    @property
    def best(self) -> Candidate | None:
        """The best model by Brier score, or else RMSE, or else AUC. Transfer wins a tie."""

        def cost(candidate: Candidate) -> float:
            own = self.figures[candidate]
            return next(x for x in (own.brier, own.rmse, -(own.auc or 0.0)) if x is not None)

        candidates: list[Candidate] = ["transfer", "source", "scratch"]
        return min(candidates, key=cost) if self.figures else None


def compared(observed: Observed, edited: RuleBase, held_out: Rows) -> BeforeAndAfter:
    """Measure an edited file against the one that `observed` was read with."""
    scored = observed.rescored(edited)
    old, new = observed.scored.scores.outputs, scored.scores.outputs
    unscored = np.isnan(old[observed.output.name]) & ~np.isnan(observed.outcomes.y)
    return BeforeAndAfter(
        output=observed.output.name,
        outcomes=observed.outcomes.summary(),
        unscored=int(unscored.sum()),
        held_out=len(held_out),
        before=observed.sample(observed.scored).figures(held_out),
        after=observed.sample(scored).figures(held_out),
        moves={o.name: _moves(old[o.name], new[o.name]) for o in edited.outputs if o.values},
        scales={n: (*_scale(old[n]), *_scale(new[n])) for n in observed.prediction.kept_scales},
    )


def _moves(old: Floats, new: Floats) -> Moves:
    return Moves(int((~np.isnan(old + new)).sum()), int((new < old).sum()), int((new > old).sum()))


def _scale(results: Floats) -> tuple[float, float]:
    return float(np.nanmean(results)), float(np.nanstd(results))

"""What `learn` returns."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from fuzzylang.learn.figures import Figures
from fuzzylang.learn.fitting.search import Generation

if TYPE_CHECKING:
    from fuzzylang.learn.refit.results import Tuned


@dataclass(frozen=True, kw_only=True)
class Learned:
    """A rule file's `text`, and its `figures` on rows that it never saw, if there are any.

    If `folds` is not 0, the text was learned from every row, and the figures come from
    cross-validation with that many folds. With a `time` column, they are from the latest rows.
    `shortfall` says how they miss `min_auc` or `min_accuracy`, if they do. `curves` has the
    progress of each model's search, under a title. After a `start`, `figures_before` are that
    file's, on the same rows, and `tuned` says what the edit does to its level and decisions.
    """

    text: str
    rules: int
    inputs: int
    figures: Figures
    folds: int
    time: str | None
    notes: list[str]
    warnings: list[str]
    ranking: list[tuple[str, float]]
    interrupted: bool
    shortfall: str
    curves: Mapping[str, Sequence[Generation]]
    figures_before: Figures | None = None
    tuned: "Tuned | None" = None

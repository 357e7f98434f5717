"""What a method is given."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Self

from fuzzylang.learn.arrays import Rows
from fuzzylang.learn.data.feature import Feature
from fuzzylang.learn.fitting.ridge import Loss
from fuzzylang.learn.stages import Progress


@dataclass(frozen=True, kw_only=True, eq=False)
class TrainingSet:
    """Rows to learn from, and limits on the model. `loss.y` is 1 for bad, 0 for good, or a number.

    Rows with the same number in `groups` belong on the same side of any split. `monotone` has 1 for
    each feature with which the estimate must never fall, and -1 where it must never rise. `worse`
    is 1 if a higher `y` is worse, -1 if a lower one is, and 0 if neither. A name that starts with
    `prefix` is free for a let. `named` has a feature for each column that the method's settings
    name; a date is only there, and not in `features`.

    A `sole_model` has its file to itself, so it may add lets and choose what a blank is scored as.
    Where these rows are one segment of a table, `whole` has them all.
    """

    features: tuple[Feature, ...]
    loss: Loss
    groups: Rows
    max_rules: int
    max_clauses: int = 3
    monotone: Mapping[str, int] = field(default_factory=dict)
    named: Mapping[str, Feature] = field(default_factory=dict)
    worse: int = 1
    sole_model: bool = False
    whole: "TrainingSet | None" = None
    seed: int = 0
    prefix: str = "unit_"
    progress: Progress = field(default_factory=Progress)

    def take(self, rows: Rows) -> Self:
        return replace(
            self,
            features=tuple(feature.take(rows) for feature in self.features),
            named={column: feature.take(rows) for column, feature in self.named.items()},
            loss=self.loss.take(rows),
            groups=self.groups[rows],
        )

"""The options of `learn` that every method has."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, get_args

from fuzzylang.errors import FuzzyError
from fuzzylang.learn.settings import within

MethodName = Literal["points", "ga-fnn", "ga-bp", "cfis"]
METHODS: tuple[MethodName, ...] = get_args(MethodName)
# How a caller may give an option that takes several values. A mapping is for KEY:VALUE entries.
Several = str | float | Sequence[str | float] | Mapping[str, str | float]


@dataclass(frozen=True, kw_only=True)
class Options:
    """The common options. Each is a YAML key and, with hyphens, a flag."""

    target: str | None = None
    bad: tuple[str, ...] = ()
    good: tuple[str, ...] = ()
    outcome: Literal["binary", "classes", "grades", "number"] | None = None
    order: tuple[str, ...] = ()
    method: MethodName = "points"
    preset: str | None = None
    max_rules: int | None = None
    max_inputs: int | None = None
    drop: tuple[str, ...] = ()
    keep: tuple[str, ...] = ()
    category: tuple[str, ...] = ()
    by: str | None = None
    min_segment: int = 100
    monotone: tuple[str, ...] = ()
    weight: str | None = None
    group: str | None = None
    time: str | None = None
    holdout: float | None = None
    folds: int = 5
    restarts: int = 1
    attempts: int | None = None
    min_auc: float | None = None
    min_accuracy: float | None = None
    seed: int = 0

    def __post_init__(self) -> None:
        within(self, "max_rules", 1, 1000)
        within(self, "max_inputs", 1)
        within(self, "min_segment", 30)
        within(self, "holdout", 0, 0.5)
        within(self, "folds", 0, 20)
        within(self, "restarts", 1, 1000)
        within(self, "attempts", 1, 1000)
        within(self, "min_auc", 0, 1)
        within(self, "min_accuracy", 0, 1)
        within(self, "seed", 0, 2**32 - 1)
        if self.folds == 1:
            raise FuzzyError("`folds` must be from 2 to 20, or 0 for no cross-validation")
        if self.attempts and (self.min_auc, self.min_accuracy) == (None, None):
            raise FuzzyError("`attempts` needs a minimum to meet: `min_accuracy` or `min_auc`")
        if self.time and self.holdout == 0:
            raise FuzzyError("`time` holds out the latest rows, so `holdout` must be above 0")
        self.directions()

    def directions(self) -> list[tuple[str, int]]:
        """Each `monotone` column, with 1 for up and -1 for down."""
        found = []
        for entry in self.monotone:
            column, _, word = entry.rpartition(":")
            if not column or word.strip().lower() not in ("up", "down"):
                raise FuzzyError(
                    f"`monotone` takes COLUMN:up or COLUMN:down, not `{entry}`\n"
                    "  hint: `up` says that risk never falls as the column rises"
                )
            found.append((column, 1 if word.strip().lower() == "up" else -1))
        return found

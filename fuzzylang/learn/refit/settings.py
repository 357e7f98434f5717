"""The settings of `tune`, `transfer` and `reduce`."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, Self

from fuzzylang.analysis.outcomes.evaluation import wanted_columns
from fuzzylang.analysis.outcomes.reading import Target
from fuzzylang.errors import FuzzyError, option
from fuzzylang.learn.fitting.search import SearchSettings
from fuzzylang.learn.settings import build, keys, read, within
from fuzzylang.model.rulebase import RuleBase


@dataclass(frozen=True, kw_only=True)
class RefitSettings:
    """`weight` and `group` name columns. The last four override the file's `predicts` line."""

    seed: int = 0
    weight: str | None = None
    group: str | None = None
    target: str | None = None
    bad: tuple[str, ...] = ()
    good: tuple[str, ...] = ()
    output: str | None = None

    def __post_init__(self) -> None:
        within(self, "seed", 0)

    @classmethod
    def of(cls, keywords: Mapping[str, Any]) -> Self:
        """Settings from a call's keywords, which override any YAML file that `config` names."""
        saved = read(Path(keywords["config"])) if keywords["config"] else {}
        given = {key: keywords[key] for key in keys(cls) if keywords[key] not in (None, ())}
        return build(cls, saved | given)

    @property
    def stated(self) -> Target:
        return Target(column=self.target, bad=self.bad, good=self.good, output=self.output)

    def wanted(self, base: RuleBase) -> list[str]:
        """The headers that the table should have."""
        return wanted_columns(base, self.stated, self.weight, self.group)


@dataclass(frozen=True, kw_only=True)
class TuneSettings(SearchSettings, RefitSettings):
    """A changed number must save `min_gain` of log-loss a row, and more than chance would.

    `add_weights` lets a rule with no `WEIGHT` get one. With `only`, nothing but the level moves.
    """

    population: int = 30
    generations: int = 40
    min_gain: float = 0.0005
    add_weights: bool = False
    add_rules: int = 0
    drop_rules: bool = False
    only: Literal["level"] | None = None

    def __post_init__(self) -> None:
        SearchSettings.__post_init__(self)
        RefitSettings.__post_init__(self)
        within(self, "min_gain", 0, 1)
        within(self, "add_rules", 0, 100)
        for key in ("add_weights", "add_rules", "drop_rules"):
            if self.only and getattr(self, key):
                only = option("only", self.only)
                raise FuzzyError(f"{only} changes nothing else, so leave out {option(key)}")


@dataclass(frozen=True, kw_only=True)
class ReduceSettings(RefitSettings):
    """The loss may grow by a share of `tolerance`. Rules merge from a Dice `similarity` up."""

    tolerance: float = 0.01
    similarity: float = 0.9

    def __post_init__(self) -> None:
        super().__post_init__()
        within(self, "tolerance", 0, 0.5)
        within(self, "similarity", 0.5, 1)


@dataclass(frozen=True, kw_only=True)
class TransferSettings(RefitSettings):
    """`scale` holds `input=factor`, and `map` holds `input=header`.

    New rules may also read the columns in `add_input`; one that looks protected or like a leak
    must also be in `keep`. The inputs in `without` are taken out. With no `folds` there are no
    figures.
    """

    scale: tuple[str, ...] = ()
    match_quantiles: tuple[str, ...] = ()
    map: tuple[str, ...] = ()
    add_input: tuple[str, ...] = ()
    keep: tuple[str, ...] = ()
    without: tuple[str, ...] = ()
    add_rules: int = 10
    subsets: int = 5
    folds: int = 5

    def __post_init__(self) -> None:
        super().__post_init__()
        within(self, "add_rules", 0, 100)
        within(self, "subsets", 2, 20)
        within(self, "folds", 2 if self.folds else 0, 20)

    @property
    def renamings(self) -> list[tuple[str, str]]:
        return list(_pairs(self.map, option("map", "income=salary")))

    @property
    def factors(self) -> list[tuple[str, str]]:
        return list(_pairs(self.scale, option("scale", "income=0.92")))

    def wanted(self, base: RuleBase) -> list[str]:
        """The headers that the new population's table may have."""
        outcomes = [output.predicts.column for output in base.outputs if output.predicts]
        named = filter(None, (self.target, self.weight, self.group, *self.add_input))
        renamed = [new for _, new in self.renamings]
        return [*(i.column for i in base.inputs), *outcomes, *named, *renamed]


def _pairs(texts: Iterable[str], example: str) -> Iterator[tuple[str, str]]:
    """Each `a=b` as its two sides. A mapping gives `a:b`."""
    for text in texts:
        left, _, right = text.partition("=" if "=" in text else ":")
        if not (left.strip() and right.strip()):
            raise FuzzyError(f"`{text}` needs two sides, as in {example}")
        yield left.strip(), right.strip()

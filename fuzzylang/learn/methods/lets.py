"""Derived inputs that a person would think of: ratios of amounts, and summaries of a run."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import reduce
from itertools import combinations

import numpy as np

from fuzzylang.learn.arrays import Floats
from fuzzylang.learn.data.feature import Feature
from fuzzylang.learn.data.headers import plain_label, words
from fuzzylang.learn.data.runs import Run, runs
from fuzzylang.learn.fitting.model import Condition, FittedLet
from fuzzylang.learn.rounding import step_for
from fuzzylang.learn.writing import naming
from fuzzylang.model import runs as summaries
from fuzzylang.syntax import spelling

Cells = Mapping[str, Floats]

_MOST_AMOUNTS = 16
_MONEY = re.compile(
    r"\b(?:amo?u?nt|amt|inc|bal|value|price|cash|rent|ebit\w*|sales|debts?|loan|limit)\b|income|"
    r"salary|balance|asset|liabilit|equity|revenue|turnover|expens|payment|instal|saving|capital"
)
_NO_MONEY = re.compile(
    r"\b(?:ratio|rate|share|pct|per|to|num|number|count|id|code|age|years?|days?|months?|mths|m)\b|"
    r"percent|fraction|score|util|since|margin|return|multiple"
)
_LOAN_TERM = re.compile(r"\b(?:term|duration|tenor|maturity|laufzeit|duree|plazo|prazo)\b")


@dataclass(frozen=True, eq=False)
class Derived:
    """A quantity that follows from some columns. `signs` has the way in which each moves it.

    A column moves it only within `span`.
    """

    name: str
    label: str
    expression: str
    signs: Mapping[str, int]
    compute: Callable[[Cells], Floats]
    span: tuple[float, float] = (-np.inf, np.inf)

    @property
    def let(self) -> FittedLet:
        return FittedLet(self.name, self.expression, tuple(self.signs), self.label)

    def feature(self, features: Mapping[str, Feature]) -> Feature:
        """Its values. A row counts as missing where a column that it reads is blank."""
        return Feature(
            name=self.name,
            column=self.label,
            x=self.compute({name: features[name].x for name in self.signs}),
            missing=reduce(np.logical_or, (features[name].blank for name in self.signs)),
            fill=0.0,
            scores_blanks=False,
        )


def possible_lets(features: Sequence[Feature]) -> list[Derived]:
    """The ratios and summaries worth trying. None reads a protected column."""
    numbers = [f for f in features if not (f.values or f.permitted or f.missing.all())]
    names = naming.UniqueNames([*naming.OUTPUTS, *(feature.name for feature in features)])
    found, amounts, in_runs = [], [], set[str]()
    for run in runs(numbers):
        own = list(_summaries(run, names))
        found += own
        in_runs |= {feature.name for feature in run.features}
        if _is_amount(run.features[0]):
            amounts += [(own[0], run.features[0])]
            amounts += [(_itself(end), end) for end in (run.features[0], run.features[-1])]
    amounts += [(_itself(f), f) for f in numbers if f.name not in in_runs and _is_amount(f)]
    amounts = sorted(amounts[:_MOST_AMOUNTS], key=lambda pair: _typical(pair[1]))
    terms = [f for f in numbers if _LOAN_TERM.search(_said(f)) and f.x.min() > 0]
    for (smaller, top), (larger, bottom) in combinations(amounts, 2):
        if smaller.signs.keys().isdisjoint(larger.signs):
            if re.search(r"income|salary|\binc\b", _said(top)):
                found.append(_ratio(larger, smaller, top, names))
            else:
                found.append(_ratio(smaller, larger, bottom, names))
    loans = [amount for amount, f in amounts if re.search("loan|credit|principal", _said(f))]
    return found + [_ratio(loan, _itself(term), term, names) for loan in loans for term in terms]


def _said(feature: Feature) -> str:
    return " ".join(words(feature.label or feature.column))


def _typical(feature: Feature) -> float:
    known = feature.x[~feature.missing]
    return float(np.median(known[known > 0])) if (known > 0).any() else 0.0


def _is_amount(feature: Feature) -> bool:
    """Whether it looks like a sum of money: large and widely spread, or named as one."""
    known, said = feature.x[~feature.missing][:20_000], _said(feature)
    if feature.percent or _NO_MONEY.search(said) or len(np.unique(known)) < 20:
        return False
    low, high = np.quantile(known, (0.1, 0.9))
    return bool(_typical(feature) >= (5 if _MONEY.search(said) else 500) and high > 2 * low)


def _itself(feature: Feature) -> Derived:
    name, label = feature.name, feature.label or plain_label(feature.column)
    return Derived(name, label, name, {name: 1}, lambda cells: cells[name])


def _ratio(top: Derived, bottom: Derived, sample: Feature, names: naming.UniqueNames) -> Derived:
    """One amount over another. Both are kept from going negative, so it is monotone in each."""
    least = min(step_for(_typical(sample)), 1.0)
    return Derived(
        names.take(naming.slug(f"{top.name} to {bottom.name}", "ratio", most=12)),
        f"{top.label} relative to {within_a_phrase(bottom.label)}",
        f"max({top.expression}, 0) / max({bottom.expression}, {spelling.number(least)})",
        {**top.signs, **dict.fromkeys(bottom.signs, -1)},
        lambda cells: np.maximum(top.compute(cells), 0) / np.maximum(bottom.compute(cells), least),
    )


def _summaries(run: Run, names: naming.UniqueNames) -> Iterator[Derived]:
    """Summaries of a monthly series: the mean first, then extremes, slope and count above 0."""
    members, said = [feature.name for feature in run.features], within_a_phrase(run.label)

    def summary(
        function: str, label: str, signs: Sequence[int], limit: str = "", **limits: float
    ) -> Derived:
        def compute(cells: Cells) -> Floats:
            run = [(cells[name], 0.0) for name in members]
            return np.asarray(getattr(summaries, function)(run, **limits), dtype=np.float64)

        return Derived(
            names.take(naming.slug(f"{function} {run.label}", function)),
            label,
            f"{function}({', '.join(members)}{limit})",
            dict(zip(members, signs, strict=True)),
            compute,
            (0.0, np.nextafter(0, 1)) if limits else (-np.inf, np.inf),
        )

    rising, places = [1] * len(members), np.arange(len(members))
    yield summary("mean", f"Average {said}", rising)
    yield summary("highest", f"Highest {said}", rising)
    yield summary("lowest", f"Lowest {said}", rising)
    ends = " to ".join(within_a_phrase(_itself(run.features[at]).label) for at in (0, -1))
    yield summary(
        "slope", f"Trend from {ends}", np.sign(places - places.mean()).astype(int).tolist()
    )
    if 0.02 < np.mean([(feature.x > 0).mean() for feature in run.features]) < 0.98:
        yield summary(
            "count", f"Number of periods with {said} over 0", rising, ", above: 0", above=0.0
        )


def within_a_phrase(label: str) -> str:
    return label if label[:2].isupper() else label[:1].lower() + label[1:]


def kept_directions(rules: Mapping[Condition, float], lets: Sequence[Derived]) -> dict[str, int]:
    """The direction of each number that all its rules and lets move in the same way."""
    through = {let.name: let.signs for let in lets}
    ways: dict[str, set[int]] = {}
    for condition, points in rules.items():
        for clause in condition:
            for name, sign in through.get(clause.variable, {clause.variable: 1}).items():
                ways.setdefault(name, set()).add(int(np.sign(points)) * clause.direction * sign)
    return {name: sum(found) for name, found in ways.items() if sum(found)}

"""A blank or a rare category never earns more than the average known value, whatever the method.

The written file is run on training rows whose value is known: as they are, and with that value
blank or rare. Where the second does better on average, the file is changed until it does not.
"""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

import numpy as np

from fuzzylang.analysis.search.rounding import roundest
from fuzzylang.engine.scorer import Scorer
from fuzzylang.learn.arrays import Floats
from fuzzylang.learn.data.feature import Feature
from fuzzylang.learn.data.quantiles import knots
from fuzzylang.learn.data.target import BINARY, LearningTarget
from fuzzylang.learn.fitting.model import FittedClause, FittedLet
from fuzzylang.learn.writing.layout import SegmentModel
from fuzzylang.model import build
from fuzzylang.syntax import spelling

Features = dict[str, Feature]  # by header
Write = Callable[[Features, Sequence[SegmentModel]], str]

_MOST_ROWS = 10_000
_PASSES = 5
_TOLERANCE = 1e-9


def capped(
    target: LearningTarget, features: Features, parts: Sequence[SegmentModel], write: Write
) -> tuple[Features, list[SegmentModel]]:
    """The features and models, changed until no blank or rare value beats the average."""
    features, parts = dict(features), list(parts)
    at_risk = [h for h, f in features.items() if _caps_blanks(f) or _caps_others(f)]
    for _ in range(_PASSES if at_risk and target.kind.worse else 0):
        trial = _Trial(target, features, write(features, parts))
        settled = True
        for header in (header for header in at_risk if features[header].name in trial.inputs):
            feature = features[header]
            if _caps_others(feature) and trial.gain(feature, len(feature.values) - 1) > _TOLERANCE:
                like = int(trial.nearest_no_better(feature, 0.0)[0])
                parts = [_with_others_like(part, feature, like) for part in parts]
                settled = False
            elif _caps_blanks(feature) and (gain := trial.gain(feature, np.nan)) > _TOLERANCE:
                reward = gain - trial.gain(feature, trial.fill(feature))
                fill, enough = trial.nearest_no_better(feature, reward)
                if not enough:
                    parts = [_without_rules_on_blank(part, feature) for part in parts]
                    fill = trial.nearest_no_better(feature, 0.0)[0]
                features[header], settled = replace(feature, blank_fill=fill), False
                parts = [_without_fill(part, feature) for part in parts]
        if settled:
            break
    return features, parts


def encoded(feature: Feature) -> Floats:
    """The feature's cells as the engine takes them."""
    cells = np.where(feature.missing, np.nan, feature.x)
    for place, code in enumerate(feature.codes):
        if feature.code is not None and not isinstance(code, str):
            cells[feature.code == place] = code
    return cells


def _caps_blanks(feature: Feature) -> bool:
    return feature.capped and feature.scores_blanks and not feature.missing.all()


def _caps_others(feature: Feature) -> bool:
    return feature.others and not feature.accepts_all


class _Trial:
    """A written file, run on training rows with one input changed."""

    def __init__(self, target: LearningTarget, features: Features, text: str) -> None:
        base = build.parse(text)
        self._scorer, self._kind = Scorer(base), target.kind
        self.inputs = {input.name: input for input in base.inputs}
        self._has_score = "score" in base.variables
        count = len(next(iter(features.values())).x)
        self._rows = np.random.default_rng(0).permutation(count)[:_MOST_ROWS]
        used = (feature for feature in features.values() if feature.name in self.inputs)
        self._cells = {feature.name: encoded(feature)[self._rows] for feature in used}
        self._as_they_are = self._risks(self._cells)

    def fill(self, feature: Feature) -> float:
        """What the file scores a blank as."""
        return float(self.inputs[feature.name].fill or 0.0)

    def gain(self, feature: Feature, value: float) -> float:
        """How much better the rows with a known value do, on average, if it is `value` instead."""
        known = ~feature.missing[self._rows]
        if feature.others and value == len(feature.values) - 1:
            known &= self._cells[feature.name] != value
        changed = self._risks({**self._cells, feature.name: np.full(len(known), float(value))})
        gains = (self._as_they_are - changed)[:, known]
        gains = gains[:, ~np.isnan(gains).any(axis=0)]
        return float(gains.mean(axis=1).max()) if gains.size else 0.0

    def nearest_no_better(self, feature: Feature, reward: float) -> tuple[float, bool]:
        """The best value that gains nothing even with `reward` added, and True.

        If every value gains, it is the worst one, and False.
        """
        if feature.values:
            values = np.arange(len(feature.values) - feature.others, dtype=np.float64)
        else:
            known = feature.x[~feature.missing]
            values = np.union1d(knots(known), [known.min(), known.max()])
        gains = {value: self.gain(feature, value) + reward for value in values.tolist()}
        if not feature.values and not feature.date and len(values) > 2:
            for low, high in zip(values.tolist(), values[1:].tolist(), strict=False):
                if gains[low] * gains[high] < 0:
                    steps = np.linspace(low, high, 6)
                    for value in roundest(steps[:-1], steps[1:]).tolist():
                        gains[value] = self.gain(feature, value) + reward
        allowed = [value for value, gain in gains.items() if gain <= _TOLERANCE]
        if not allowed:
            return min(gains, key=gains.__getitem__), False
        return max(allowed, key=lambda v: (round(gains[v], 9), -abs(v - feature.fill))), True

    def _risks(self, cells: Mapping[str, Floats]) -> Floats:
        """Each row's risk on each scale that the file shows: its score, or else log-odds and pd."""
        outputs = self._scorer.score(cells, len(self._rows)).outputs
        if self._has_score or self._kind is not BINARY:
            return -outputs["score"][None]
        pd = np.clip(outputs["pd"], 1e-12, 1 - 1e-12)
        return np.stack([np.log(pd / (1 - pd)), pd])


def _without_fill(part: SegmentModel, feature: Feature) -> SegmentModel:
    fills = {name: fill for name, fill in part.model.fills.items() if name != feature.name}
    return replace(part, model=replace(part.model, fills=fills))


def _without_rules_on_blank(part: SegmentModel, feature: Feature) -> SegmentModel:
    def tests_blank(clause: FittedClause) -> bool:
        is_code = clause.term is not None and clause.term.shape == "code"
        return clause.variable == feature.name and clause.tests_absence and not is_code

    rules = tuple(r for r in part.model.rules if not any(map(tests_blank, r.condition)))
    return replace(part, model=replace(part.model, rules=rules))


def _with_others_like(part: SegmentModel, feature: Feature, like: int) -> SegmentModel:
    """The model with `others` scored as the listed value in that place is."""

    def clause(old: FittedClause) -> FittedClause:
        if old.variable != feature.name or old.term is None or old.tests_absence:
            return old
        grades = (*old.term.numbers[:-1], old.term.numbers[like])
        return replace(old, term=replace(old.term, numbers=grades))

    def let(old: FittedLet) -> FittedLet:
        listed = [
            re.escape(spelling.text(value)) + r": ([^,)]+),\s*" for value in feature.values[:-1]
        ]
        lookup = rf"(lookup\({feature.name},\s*{''.join(listed)}others: )[^)]+"
        return replace(old, expression=re.sub(lookup, rf"\1\g<{like + 2}>", old.expression))

    def is_empty(new: FittedClause) -> bool:
        return new.term is not None and new.term.shape == "among" and not any(new.term.numbers)

    model = part.model
    changed = (replace(rule, condition=tuple(map(clause, rule.condition))) for rule in model.rules)
    rules = tuple(rule for rule in changed if not any(map(is_empty, rule.condition)))
    return replace(part, model=replace(model, rules=rules, lets=tuple(map(let, model.lets))))

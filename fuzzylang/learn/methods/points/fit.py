"""The fuzzy scorecard: log-odds = base + Σ strength * points.

The search runs on binned data, and on a sample of a large table. The last fit uses every row's own
values, and then no blank is left better off than a known value.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from fuzzylang.learn.arrays import Floats, Rows
from fuzzylang.learn.fitting.directions import Direction, directions
from fuzzylang.learn.fitting.model import Condition, FittedModel, FittedRule, grades
from fuzzylang.learn.fitting.ridge import Loss, effective, newton
from fuzzylang.learn.fitting.training_set import TrainingSet
from fuzzylang.learn.methods.bins import with_named_grades
from fuzzylang.learn.methods.lets import Derived, kept_directions, possible_lets
from fuzzylang.learn.methods.method import Method
from fuzzylang.learn.methods.points.blanks import blank_clause, filled, fillings
from fuzzylang.learn.methods.points.scorecard import Scorecard
from fuzzylang.learn.methods.points.search import search
from fuzzylang.learn.settings import within
from fuzzylang.model.kinds import POINTS

MAX_RULES = 30
_SEARCH_ROWS = 40_000
_SEARCH_CELLS = 4_000_000
# Numbers are searched at the spread of log-odds, for which the ridge and the penalties are set.
_SPREAD = 2.0


@dataclass(frozen=True)
class PointsSettings:
    max_clauses: int = 3
    shrinkage: float = 1.0
    rounds: int = 12
    max_lets: int = 6

    def __post_init__(self) -> None:
        within(self, "max_clauses", 1, 3)
        within(self, "shrinkage", 0.001, 1000)
        within(self, "rounds", 1, 1000)
        within(self, "max_lets", 0, 100)


def fit(train: TrainingSet, settings: PointsSettings) -> FittedModel:
    allowed = directions(train)
    lets = possible_lets(train.features) if train.sole_model and settings.max_lets else []
    loss, centre, unit = _standardised(train)
    train = replace(train, loss=loss, max_clauses=min(train.max_clauses, settings.max_clauses))
    card = _search(train, allowed, lets, settings)
    if not loss.binary and (noise := _noise(card)) < 0.5 and not train.progress.stopped:
        train = replace(train, loss=replace(loss, weight=loss.weight / max(noise, 0.003)))
        card = min(_search(train, allowed, lets, settings), card, key=_noise)
    while True:
        used = {clause.variable for condition in card.conditions for clause in condition}
        lets = [let for let in lets if let.name in used]
        rules, effects, fills = _last_fit(train, card, lets)
        if len(rules) - 1 <= train.max_rules:
            break
        card = card.keeping(np.delete(np.arange(len(card.points)), 1 + card.savings[1:].argmin()))
    conditions = with_named_grades(list(rules), train.worse)
    points = unit * np.array([*rules.values()])
    return replace(
        _model(conditions[1:], points[1:], centre + points[0], effects[1:]),
        lets=tuple(let.let for let in lets),
        monotone=kept_directions(rules, lets),
        fills=fills,
        notes=tuple(card.space.signs.notes()),
    )


def _last_fit(
    train: TrainingSet, card: Scorecard, lets: Sequence[Derived]
) -> tuple[dict[Condition, float], list[float], dict[str, float]]:
    """Fit the points on all rows. Returns each rule's points, its effect, and the blanks' fills.

    A rule on blanks is added or strengthened where no fill alone keeps a blank to its cap.
    """
    found = fillings(train, lets, card.conditions, card.points)
    features = {
        f.name: filled(f, found[f.name].fill) if f.name in found else f for f in train.features
    }
    train = replace(train, features=tuple(features.values()))
    derived = [let.feature(features) for let in lets]
    design = strengths(replace(train, features=(*train.features, *derived)), card.conditions)
    signs = np.array([card.space.signs.of(condition) for condition in card.conditions])
    points, _ = newton(design, train.loss, card.ridge, card.points, signs=signs)
    rules = dict(zip(card.conditions, points.tolist(), strict=True))
    found = fillings(train, lets, card.conditions, points)
    for name, filling in found.items():
        if filling.shortfall:
            condition = (blank_clause(features[name]),)
            rules[condition] = rules.get(condition, 0.0) + train.worse * filling.shortfall
    fills = {name: filling.fill for name, filling in found.items() if train.sole_model}
    effects = (np.abs(points) * design.std(axis=1)).tolist()
    return rules, effects + [0.0] * (len(rules) - len(effects)), fills


def strengths(train: TrainingSet, conditions: Sequence[Condition]) -> Floats:
    """Each condition's strength, as (conditions, rows)."""
    features = {feature.name: feature for feature in train.features}
    design = np.ones((len(conditions), len(train.groups)))
    for vector, condition in zip(design, conditions, strict=True):
        for clause in condition:
            feature = features[clause.variable]
            vector *= grades(clause, feature.x, feature.missing, feature.code)
    return design


def _standardised(train: TrainingSet) -> tuple[Loss, float, float]:
    """The loss on a standard scale, with the centre and unit of `y` that undo it.

    Its weights sum to the effective sample size.
    """
    loss = train.loss
    weight = effective(loss, train.groups)
    if loss.binary:
        return replace(loss, weight=weight), 0.0, 1.0
    y = loss.y if loss.offset is None else loss.y - loss.offset
    centre = float(np.average(y, weights=weight))
    unit = float(np.average((y - centre) ** 2, weights=weight)) ** 0.5 / _SPREAD or 1.0
    return Loss((y - centre) / unit, weight / _SPREAD**2, binary=False), centre, unit


def _noise(card: Scorecard) -> float:
    """The share of a numeric outcome's variance that the rules do not explain."""
    loss = card.space.loss
    return float(np.average((loss.y - card.score) ** 2, weights=loss.weight)) / _SPREAD**2


def _search(
    train: TrainingSet,
    allowed: Mapping[str, Direction],
    lets: Sequence[Derived],
    settings: PointsSettings,
) -> Scorecard:
    return search(
        train.take(_sample(train)),
        allowed,
        lets,
        shrinkage=settings.shrinkage,
        rounds=settings.rounds,
        max_lets=settings.max_lets,
    )


def _sample(train: TrainingSet) -> Rows:
    """The rows to search on. The rarer outcome is kept first, which only shifts the base."""
    y = train.loss.y
    most = int(np.clip(_SEARCH_CELLS // len(train.features), _SEARCH_ROWS // 8, _SEARCH_ROWS))
    order = np.random.default_rng(train.seed).permutation(len(y))
    if train.loss.binary:
        rarer = np.flatnonzero(y[order] == (y.mean() < 0.5))[: most // 2]
        commoner = np.flatnonzero(y[order] != (y.mean() < 0.5))
        order = order if len(y) <= most else order[np.concatenate([rarer, commoner])]
    return np.sort(order[:most])


def _model(
    conditions: Sequence[Condition], points: Floats, base: float, effects: Sequence[float]
) -> FittedModel:
    """The fitted model: single clauses and then products, the most influential first.

    Points for `NOT a AND NOT b` are written as their opposite for `a OR b`.
    """
    weight = Counter[str]()
    for condition, effect in zip(conditions, effects, strict=True):
        weight.update({clause.variable: effect for clause in condition})
    place = {name: at for at, (name, _) in enumerate(weight.most_common())}
    rules = []
    for condition, value in zip(conditions, points.tolist(), strict=True):
        clauses = sorted(condition, key=lambda clause: (clause.negated, place[clause.variable]))
        if either := all(clause.negated for clause in clauses):
            clauses = [replace(clause, negated=False) for clause in clauses]
            base, value = base + value, -value
        rules.append(FittedRule(tuple(clauses), value, adverse=value > 0, either=either))
    rules.sort(key=lambda rule: (len(rule.condition), [place[c.variable] for c in rule.condition]))
    return FittedModel(POINTS, tuple(rules), float(base))


METHOD = Method(PointsSettings, fit, max_rules=MAX_RULES)

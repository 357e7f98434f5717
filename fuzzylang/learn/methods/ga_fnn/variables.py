"""What ga-fnn's rules may read, and in which direction: the columns, and a few lets."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from fuzzylang.learn.arrays import Floats
from fuzzylang.learn.fitting.directions import Direction
from fuzzylang.learn.fitting.model import FittedTerm
from fuzzylang.learn.fitting.ridge import Loss
from fuzzylang.learn.fitting.training_set import TrainingSet
from fuzzylang.learn.methods.additive import AdditiveFit, additive_fit
from fuzzylang.learn.methods.bins import Binned
from fuzzylang.learn.methods.lets import Derived, possible_lets
from fuzzylang.learn.methods.signs import Signs

# A let is offered if it saves this much more log-likelihood than its best column does alone, or
# this much beside all the columns.
_LEAST_GAIN = 5.0


@dataclass(frozen=True, eq=False)
class Variables:
    """`signs` has the columns and the `lets`, each with one direction or one turn. `gains` has the
    log-likelihood that each could save."""

    signs: Signs
    lets: list[Derived]
    gains: dict[str, float]
    additive: AdditiveFit


def variables(train: TrainingSet, found: Mapping[str, Direction], max_lets: int) -> Variables:
    """The columns and the lets worth offering. An unclear direction in `found` is made fixed."""
    ways = {name: way if way.clear else way.one_way(way.sign) for name, way in found.items()}
    turns = {name: way.turn for name, way in ways.items()}
    binned = {f.name: Binned.of(f, turns.get(f.name)) for f in train.features}
    additive = additive_fit(train.loss, Signs(train, binned, ways))
    flat = np.full(len(train.groups), train.loss.level)
    gains = {name: best_clause(each, train.loss, flat).gain for name, each in binned.items()}
    features, offers = {feature.name: feature for feature in train.features}, []
    for let in possible_lets(train.features) if train.sole_model and max_lets else []:
        bins = Binned.of(let.feature(features))
        if len(bins.knots) > 1:
            alone, _, sign = best_clause(bins, train.loss, flat)
            beside, _, same = best_clause(bins, train.loss, additive.score)
            lead = max(alone - max(gains[name] for name in let.signs), beside * (same == sign))
            offers.append((lead, alone, sign, let, bins))
    lets, settled = list[Derived](), {name for name, way in found.items() if way.clear}
    for lead, alone, sign, let, bins in sorted(offers, key=lambda offer: -offer[0]):
        needs = {name: sign * way for name, way in let.signs.items() if way and name in ways}
        agrees = all(ways[name].sign == needs[name] for name in settled & needs.keys())
        if agrees and lead > _LEAST_GAIN and len(lets) < max_lets:
            ways |= {name: ways[name].one_way(way) for name, way in needs.items()}
            ways[let.name], binned[let.name], gains[let.name] = Direction(sign), bins, alone
            settled.update(needs)
            lets.append(let)
    return Variables(Signs(train, binned, ways), lets, gains, additive)


class BestClause(NamedTuple):
    """About what a feature's best clause would save; its best `ramp`, and which way that acts."""

    gain: float
    ramp: FittedTerm | None
    sign: int


def best_clause(binned: Binned, loss: Loss, score: Floats) -> BestClause:
    residual, curvature = map(binned.sums, loss.slopes(score))
    centred = binned.table - (binned.table @ curvature / curvature.sum())[:, None]
    pulls = centred @ residual
    gains = pulls**2 / (centred**2 @ curvature + 1) / 2
    ramps = np.array([clause.direction for clause in binned.clauses])
    best = int(np.argmax(gains * abs(ramps)))
    ramp = binned.clauses[best].term if ramps[best] else None
    return BestClause(float(gains.max()), ramp, 1 if pulls[best] * ramps[best] >= 0 else -1)

"""From the votes that the search found to a complex Mamdani rule base.

Each rule votes for `high` or `low`, two singletons far to either side of any likely estimate. Two
rules that always hold set the level. They outweigh the rest, so votes never cancel, and the
weighted mean is close to the sum that the search fitted. The weights are fitted again to the mean.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from fuzzylang.learn.arrays import Floats
from fuzzylang.learn.data.headers import words
from fuzzylang.learn.fitting.directions import clear_gain
from fuzzylang.learn.fitting.model import (
    Condition,
    FittedClause,
    FittedModel,
    FittedRule,
    FittedTerm,
)
from fuzzylang.learn.fitting.ridge import Loss, newton
from fuzzylang.learn.methods.bins import with_named_grades
from fuzzylang.learn.methods.cfis.phases import Phase, Trend
from fuzzylang.learn.methods.cfis.premises import Premises
from fuzzylang.learn.methods.cfis.votes import RIDGE, SignedPremise, Votes
from fuzzylang.learn.rounding import outward, significant
from fuzzylang.learn.writing import naming
from fuzzylang.model.kinds import COMPLEX_MAMDANI

LEVEL_RULES = 2
# How far the singletons lie from 0, in log-odds.
_REACH = 20.0
_FAINTEST = 0.01


@dataclass(frozen=True, eq=False)
class _Settled:
    """A vote with its phase written as `clause`. `force` is its effect per unit of weight.

    A `steady` one never counts against its side. A `paired` one is made steady by a plain rule
    beside it.
    """

    vote: SignedPremise
    side: int
    force: Floats
    clause: FittedClause | None = None
    steady: bool = True
    paired: bool = False

    @property
    def conditions(self) -> list[Condition]:
        premise = self.vote.premise
        if not self.clause:
            return [premise]
        phased = (*premise, self.clause)
        return [premise, phased] if self.paired else [phased]


def model(fit: Votes, most: int, worse: int, centre: float, unit: float) -> FittedModel:
    """The model of at most `most` rules. An estimate is `centre` plus `unit` times `fit`'s."""
    settled = _with_directions_kept(fit, most)
    level, values, _ = _weights(fit.loss, settled)
    kept = [pair for pair in zip(settled, values.tolist(), strict=True) if pair[1] > _FAINTEST]
    low, high = outward(centre - _REACH * unit, centre + _REACH * unit)
    if not kept:
        usual = FittedTerm("singleton", (significant(centre + unit * level, 6),))
        always = FittedRule((), "usual", adverse=False)
        return FittedModel(COMPLEX_MAMDANI, (always,), terms={"usual": usual}, range=(low, high))
    reach = (high - low) / 2 / unit
    middle = ((low + high) / 2 - centre) / unit
    level, values, _ = _weights(fit.loss, [each for each, _ in kept], reach, middle)
    share = float(np.clip(round((1 + level / reach) / 2, 4), 0.01, 0.99))
    rules = [
        FittedRule((), "high", True, share, "level_high"),
        FittedRule((), "low", False, round(1 - share, 4), "level_low"),
    ]
    weights: dict[tuple[Condition, int], float] = defaultdict(float)
    for (each, _), value in zip(kept, values.tolist(), strict=True):
        for condition in each.conditions:
            weights[condition, each.side] += max(value, _FAINTEST) / reach
    named = with_named_grades([condition for condition, _ in weights], worse)
    for condition, ((plain, side), weight) in zip(named, weights.items(), strict=True):
        term, weight = "high" if side > 0 else "low", min(significant(weight), 1.0)
        name = phased_name(plain)
        rules.append(FittedRule(plain if name else condition, term, side > 0, weight, name))
    phases = (each.vote.phase for each, _ in kept if each.vote.phase)
    return FittedModel(
        COMPLEX_MAMDANI,
        tuple(rules),
        lets=tuple(dict.fromkeys(phase.let for phase in phases if phase.let)),
        terms={"low": FittedTerm("singleton", (low,)), "high": FittedTerm("singleton", (high,))},
        range=(low, high),
        monotone=_kept_directions(fit.premises, [each for each, _ in kept]),
    )


def phase_clause(
    premises: Premises, premise: Condition, phase: Phase, weights: Floats
) -> tuple[FittedClause, Floats]:
    """As `Phase.clause`. The term is named after the first value of a category in the premise."""
    values = (
        premises.features[clause.variable].values[clause.term.numbers.index(1)]
        for clause in premise
        if clause.term and clause.term.shape == "among"
    )
    name = " ".join(words(next(values, ""))[:2])
    return phase.clause(weights, naming.slug(name, "for") if name else "")


def phased_name(condition: Condition) -> str:
    """For a rule whose last clause has a phase: `season_farm_peak`. For any other, ""."""
    if not (term := condition[-1].term) or not term.phase:
        return ""
    return f"{term.phase.partition('(')[0]}_{term.name}"


def facing(clause: FittedClause) -> FittedClause:
    """A ramp with NOT as the opposite ramp."""
    if not (clause.negated and clause.term and clause.direction):
        return clause
    shape = "rising" if clause.direction > 0 else "falling"
    return FittedClause(clause.variable, replace(clause.term, shape=shape))


def _settled(fit: Votes, vote: SignedPremise, side: int = 0) -> _Settled:
    """Fix a vote's phase. Given a `side`, it is paired with a plain rule on that side."""
    amplitude = fit.premises.amplitude(vote.premise)
    if not vote.phase:
        return _Settled(vote, vote.side, amplitude)
    wanted, paired = fit.weights(vote), bool(side)
    one_sided = vote.phase.side * int(np.sign(wanted[0])) if isinstance(vote.phase, Trend) else 0
    side = side or one_sided or 1
    clause, weights = phase_clause(fit.premises, vote.premise, vote.phase, side * wanted)
    force = amplitude * (weights @ vote.phase.lines + paired)
    vote = vote._replace(premise=tuple(map(facing, vote.premise)), side=int(np.sign(weights[0])))
    return _Settled(vote, side, force, clause, paired or bool(one_sided), paired)


def _with_directions_kept(fit: Votes, most: int) -> list[_Settled]:
    """The votes, paired with plain rules where that keeps a number monotone.

    A phase on a ramp makes that number act both ways. It is paired where the direction is required,
    and wherever else that does not clearly harm the fit.
    """
    premises = fit.premises
    order = sorted(fit.votes, key=lambda v: (bool(v.phase), len(v.premise), -fit.saving(v)))
    found = {vote: _settled(fit, vote) for vote in order}
    for vote in (vote for vote in order if vote.phase and vote.premise):
        moves = premises.moves(vote.premise[0]).items()
        known = [(way, d) for name, way in moves if (d := premises.directions.get(name))]
        required = {way * d.sign for way, d in known if d.required}
        sides = required or {way * d.sign for way, d in known if d.turn is None}
        if found[vote].steady and sides <= {found[vote].side}:
            continue
        paired = found | {vote: _settled(fit, vote, min(sides, default=0))}
        fits = len(sides) == 1 and _count(paired) + LEVEL_RULES <= most
        if required:
            found = paired if fits else {v: each for v, each in found.items() if v != vote}
        elif fits:
            cost, before = (_weights(fit.loss, list(f.values()))[2] for f in (paired, found))
            found = paired if cost - before < clear_gain(fit.loss.weight.sum()) else found
    return list(found.values())


def _count(settled: dict[SignedPremise, _Settled]) -> int:
    return sum(len(each.conditions) for each in settled.values())


def _weights(
    loss: Loss, settled: Sequence[_Settled], reach: float = np.inf, middle: float = 0.0
) -> tuple[float, Floats, float]:
    """The level, the weights and their cost, if the singletons lie `reach` from `middle`."""
    forces = np.array([np.zeros(len(loss.y)), *(each.force for each in settled)])
    lines = forces * np.array([0, *(each.side for each in settled)])[:, None]
    lines[0] = 1
    signs = np.minimum(np.arange(len(lines), dtype=np.float64), 1)
    values = np.eye(len(lines))[0] * (loss.level - middle)
    for _ in range(4 if np.isfinite(reach) else 1):
        total = 1 + values @ forces / reach
        score = values @ lines / total
        slopes = (lines - forces * (score / reach)) / total
        offset = middle + score - values @ slopes
        values, cost = newton(slopes, loss, RIDGE * signs, values, offset=offset, signs=signs)
    return float(values[0]), values[1:], cost


def _kept_directions(premises: Premises, settled: Sequence[_Settled]) -> dict[str, int]:
    """The numbers that all their rules, lets and phases move in the same way."""
    ways: dict[str, set[int]] = defaultdict(set)
    for each in settled:
        for name, way in _ways(premises, each):
            ways[name].add(way)
    return {name: found.pop() for name, found in ways.items() if found in ({1}, {-1})}


def _ways(premises: Premises, settled: _Settled) -> Iterator[tuple[str, int]]:
    """Which way a vote moves the estimate with each input: 1, -1, or 0 for both."""
    vote = settled.vote
    for clause in vote.premise:
        for name, way in premises.moves(clause).items():
            yield name, settled.side * way * settled.steady
    if vote.phase:
        for name in vote.phase.let.reads if vote.phase.let else [vote.phase.variable]:
            yield name, settled.side * vote.side * vote.phase.moves.get(name, 0)

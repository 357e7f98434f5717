"""A complex Mamdani rule base, whose rules may follow a season or a trend.

Each round tries the phases, adds the plain rules that gain most, and drops those that have become
needless. The first rounds add only single clauses, so that no product stands in for a phase.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from fuzzylang.errors import FuzzyError, listing
from fuzzylang.learn.data.runs import runs
from fuzzylang.learn.fitting.directions import directions
from fuzzylang.learn.fitting.model import FittedModel
from fuzzylang.learn.fitting.ridge import Loss, effective
from fuzzylang.learn.fitting.sampling import sampled
from fuzzylang.learn.fitting.training_set import TrainingSet
from fuzzylang.learn.methods.cfis import finding, phased, plain, writing
from fuzzylang.learn.methods.cfis.partitions import Placing
from fuzzylang.learn.methods.cfis.phases import Phase, Season
from fuzzylang.learn.methods.cfis.premises import Premises
from fuzzylang.learn.methods.cfis.votes import Votes
from fuzzylang.learn.methods.lets import Derived, possible_lets
from fuzzylang.learn.methods.method import Method
from fuzzylang.learn.settings import within
from fuzzylang.learn.writing import naming

_MOST_ROWS, _MOST_CELLS = 30_000, 750_000
_ADDITIONS, _SINGLE_ROUNDS, _PHASES_A_ROUND = 8, 3, 3
# A number is searched at the spread of log-odds, for which the ridge is set.
_SPREAD, _LEAST_NOISE = 2.0, 0.02


@dataclass(frozen=True)
class CfisSettings:
    """`support` is the least sum of amplitudes over the rows that a premise must have."""

    season: tuple[str, ...] = ()
    trend: tuple[str, ...] = ()
    terms: Placing = "quantiles"
    max_terms: int = 5
    max_clauses: int = 3
    support: int = 10

    def __post_init__(self) -> None:
        within(self, "max_terms", 2, 9)
        within(self, "max_clauses", 1, 3)
        within(self, "support", 1)
        names = [finding.read_trend(text)[0] for text in self.trend]
        names += [finding.read_season(text)[0] for text in self.season]
        if twice := [name for name in names if names.count(name) > 1]:
            raise FuzzyError(f"`{twice[0]}` is given twice as a season or a trend")

    @property
    def columns(self) -> tuple[str, ...]:
        trends = (column for text in self.trend for column in finding.read_trend(text)[1:])
        return (*(finding.read_season(text)[0] for text in self.season), *trends)


def fit(train: TrainingSet, settings: CfisSettings) -> FittedModel:
    rows = np.clip(_MOST_CELLS // len(train.features), _MOST_ROWS // 10, _MOST_ROWS)
    allowed = directions(train)
    train, centre, unit = _standardised(sampled(train, int(rows)))
    lets = _lets(train)
    taken = [f.name for f in (*train.features, *train.named.values())] + [let.name for let in lets]
    names = naming.UniqueNames([*taken, *naming.OUTPUTS])
    phases, notes = finding.offered(train, names, settings.season, settings.trend)
    cyclic = {train.named[finding.read_season(text)[0]].name for text in settings.season}
    for season in (phase for phase in phases if isinstance(phase, Season)):
        sources = season.let.reads if season.let else [season.variable]
        cyclic |= {f.name for f in train.features if f.name in sources and not f.values}
    train = replace(train, features=tuple(f for f in train.features if f.name not in cyclic))
    lets = [let for let in lets if cyclic.isdisjoint(let.signs)]
    count = min(max(int(math.log(len(train.groups) / 10)), 3), settings.max_terms)
    found = _search(train, Premises(train, allowed, lets, settings.terms, count), phases, settings)
    model = writing.model(found, train.max_rules, train.worse, centre, unit)
    used = [let.let for let in lets if let.name in model.reads]
    scope = "" if train.sole_model or not phases else "for one segment or class, "
    notes += [scope + verdict for verdict in _verdicts(model, phases, found.premises)]
    notes += found.premises.signs.notes()
    return replace(model, lets=(*used, *model.lets), notes=tuple(notes))


def _lets(train: TrainingSet) -> list[Derived]:
    """Ratios and summaries, but none that sets one period against another: that is for a trend."""
    members = [{feature.name for feature in run.features} for run in runs(train.features)]

    def is_trend(let: Derived) -> bool:
        return any({1, -1} <= {let.signs.get(name) for name in run} for run in members)

    lets = possible_lets(train.features) if train.sole_model else []
    return [let for let in lets if not is_trend(let)]


def _standardised(train: TrainingSet) -> tuple[TrainingSet, float, float]:
    """The training set on a standard scale, with the centre and unit of `y` that undo it."""
    loss = replace(train.loss, weight=effective(train.loss, train.groups))
    if loss.binary:
        return replace(train, loss=loss), 0.0, 1.0
    errors = loss.y - loss.level
    unit = float(np.average(errors**2, weights=loss.weight)) ** 0.5 / _SPREAD or 1.0
    return replace(train, loss=replace(loss, y=errors / unit)), loss.level, unit


def _search(
    train: TrainingSet, premises: Premises, phases: Sequence[Phase], settings: CfisSettings
) -> Votes:
    seasons = [phase for phase in phases if isinstance(phase, Season)]
    drifts = [line for season in {s.title: s for s in seasons}.values() for line in season.drifts]
    found = Votes(premises, train.loss, np.ones((1, premises.rows)))
    longest, most = min(train.max_clauses, settings.max_clauses), train.max_rules
    rounds = most // _ADDITIONS + _SINGLE_ROUNDS + 2
    for done in range(rounds):
        before = found = _with_noise_allowed_for(found, train.loss)
        tried = phases if done else seasons
        found = found.beside(drifts)  # only while phases are tried, since they are not written
        for _ in range(_PHASES_A_ROUND if tried else 0):
            more = phased.with_phase(found, tried, settings.support, gated=longest > 1)
            if more is found:
                break
            found = phased.reshaped(more, phases)
        found = phased.without_idle(found).beside([])
        if done < _SINGLE_ROUNDS:
            found = plain.regrouped(found)
        additions = min(4 * (done + 1), max(_ADDITIONS, most // 10))
        clauses = longest if done >= _SINGLE_ROUNDS else 1
        found = plain.with_more(found, additions, clauses, settings.support)
        if done == _SINGLE_ROUNDS:
            found = phased.reshaped(found, phases)
        found = phased.without_idle(plain.pruned(found, max(most - writing.LEVEL_RULES, 0)))
        train.progress.report((done + 1) / rounds, found.cost / found.loss.weight.sum())
        if train.progress.stopped or (done >= _SINGLE_ROUNDS and before.cost - found.cost < 1):
            break
    return found


def _with_noise_allowed_for(found: Votes, loss: Loss) -> Votes:
    """The fit with a numeric outcome's weights divided by the variance left unexplained."""
    if loss.binary:
        return found
    noise = float(np.average((loss.y - found.score) ** 2, weights=loss.weight))
    return found.changed(loss=replace(loss, weight=loss.weight / max(noise, _LEAST_NOISE)))


def _verdicts(model: FittedModel, phases: Sequence[Phase], premises: Premises) -> Iterator[str]:
    """Which phases are used, and with what; and which were tried in vain."""
    titles = {phase.variable: phase.title for phase in phases}
    used: dict[str, dict[str, None]] = {}
    for rule in (rule for rule in model.rules if rule.condition):
        *premise, last = rule.condition
        if last.term and last.term.phase:
            ways = used.setdefault(titles[last.variable], {})
            for clause in premise:
                column = f'"{premises.features[clause.variable].column}"'
                level = {1: "high", -1: "low"}.get(clause.direction)
                ways[f"where {column} is {level}" if level else f"by {column}"] = None
    for title, ways in used.items():
        yield f"used {title}" + (f", {listing(ways, 'and')}" if ways else "")
    required = {name for name, direction in premises.directions.items() if direction.required}
    barred = {phase.title for phase in phases if len(required & phase.moves.keys()) > 1}
    unused = [title for title in dict.fromkeys(titles.values()) if title not in used]
    if idle := [title for title in unused if title not in barred]:
        yield f"tried, and did not pay: {listing(idle, 'and', limit=40)}"
    for title in (title for title in unused if title in barred):
        yield f"did not use {title}: it would go against the direction that its columns must keep"
    if not phases:
        yield "found no dates and no run of monthly columns, so no rule has a phase"


METHOD = Method(CfisSettings, fit, max_rules=60, reads_dates=True)

"""GA-FNN: a search for rules, then gradient training of the fuzzy neural network that they make."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np

from fuzzylang.analysis.search.rounding import roundest
from fuzzylang.learn.fitting.directions import Direction, directions
from fuzzylang.learn.fitting.model import FittedClause, FittedModel, FittedRule, FittedTerm
from fuzzylang.learn.fitting.optimisers import minimise
from fuzzylang.learn.fitting.sampling import sampled, set_aside, standardised
from fuzzylang.learn.fitting.search import Generation, SearchSettings, Selection
from fuzzylang.learn.fitting.training_set import TrainingSet
from fuzzylang.learn.methods.bins import with_named_grades
from fuzzylang.learn.methods.ga_fnn.exchange import Exchange
from fuzzylang.learn.methods.ga_fnn.fitness import Fitness, Premise
from fuzzylang.learn.methods.ga_fnn.genome import Genome
from fuzzylang.learn.methods.ga_fnn.network import FuzzyNetwork, NetworkRules, Structure
from fuzzylang.learn.methods.ga_fnn.terms import Family, written
from fuzzylang.learn.methods.ga_fnn.variables import Variables, variables
from fuzzylang.learn.methods.lets import Derived, kept_directions
from fuzzylang.learn.methods.method import Method
from fuzzylang.learn.rounding import significant, step_for, to_step
from fuzzylang.learn.settings import within
from fuzzylang.model.kinds import SUGENO

_SEARCH_ROWS, _TRAINING_ROWS = 20_000, 40_000
_USUAL_NOISE = 0.35  # the unexplained share of variance for which the penalties are set
_LOG_ODDS = (-8.0, 8.0)


@dataclass(frozen=True, kw_only=True)
class GaFnnSettings(SearchSettings):
    """`sweeps` of a local search follow the genetic one. Then come `steps` of gradient training,
    and a `validation` share of the rows may pick the best of them.

    `ridge` keeps the rules' weights small."""

    terms: Family = "triangular"
    max_lets: int = 6
    sweeps: int = 6
    steps: int = 20
    ridge: float = 2.0
    validation: float = 0.0
    population: int = 40
    generations: int = 100
    patience: int = 20
    mutation: float = 0.02
    selection: Selection = "tournament"

    def __post_init__(self) -> None:
        super().__post_init__()
        within(self, "max_lets", 0, 100)
        within(self, "sweeps", 0, 1000)
        within(self, "steps", 0, 100_000)
        within(self, "ridge", 0.001)
        within(self, "validation", 0, 0.5)


def fit(train: TrainingSet, settings: GaFnnSettings) -> FittedModel:
    found = directions(train)
    ends = _LOG_ODDS if train.loss.binary else _extremes(train.whole or train)
    train, centre, spread = standardised(train)
    train = train if train.loss.binary else _weighted_by_noise(train, found)
    fitting, validation = set_aside(train, settings.validation)
    few = sampled(fitting, _SEARCH_ROWS)
    offered = variables(few, found, settings.max_lets)
    premises, curve = _search(few, offered, settings)
    scale = (ends[0] - centre) / spread, (ends[1] - centre) / spread
    structure = Structure(offered.signs, settings.terms, scale, settings.ridge)
    part = _with_lets(sampled(fitting, _TRAINING_ROWS), offered.lets)
    rules = FuzzyNetwork(part, structure, NetworkRules(premises, part.loss.level)).fitted()[0]
    aside = validation and _with_lets(validation, offered.lets)
    rules = _worthwhile(part, structure, _trained(part, structure, rules, settings.steps, aside))
    rules = FuzzyNetwork(_with_lets(train, offered.lets), structure, rules).fitted()[0]
    usual = to_step(centre + spread * rules.usual, step_for(spread))
    model = _model(rules.premises, (ends[0], usual, ends[1]), settings.terms, train.worse)
    lets = [let for let in offered.lets if let.name in model.reads]
    signs = {premise.condition: float(premise.sign) for premise in rules.premises}
    return replace(
        model,
        lets=tuple(let.let for let in lets),
        monotone=kept_directions(signs, lets),
        notes=tuple(offered.signs.notes()),
        curve=curve,
    )


def _extremes(train: TrainingSet) -> tuple[float, float]:
    """Round numbers at or just inside the outcome's ends.

    Every segment must conclude the same two, or no direction could be proved.
    """
    low, high = float(train.loss.y.min()), float(train.loss.y.max())
    slack = (high - low) / 200
    return float(roundest(low, low + slack)), float(roundest(high - slack, high))


def _weighted_by_noise(train: TrainingSet, found: Mapping[str, Direction]) -> TrainingSet:
    """Weight the rows more where the columns leave little of a numeric outcome unexplained."""
    part = sampled(train, _SEARCH_ROWS)
    errors = part.loss.y - variables(part, found, max_lets=0).additive.score
    noise = float(np.average(errors**2, weights=part.loss.weight))
    weight = train.loss.weight / np.clip(noise / _USUAL_NOISE, 0.02, 1)
    return replace(train, loss=replace(train.loss, weight=weight))


def _with_lets(train: TrainingSet, lets: Sequence[Derived]) -> TrainingSet:
    features = {feature.name: feature for feature in train.features}
    return replace(train, features=(*train.features, *(let.feature(features) for let in lets)))


def _search(
    train: TrainingSet, offered: Variables, settings: GaFnnSettings
) -> tuple[list[Premise], list[Generation]]:
    room = train.max_rules - 1, train.max_clauses
    if not room[0]:
        return [], []
    fitness, rng = Fitness(train.loss, offered, settings.ridge), np.random.default_rng(train.seed)
    genome = Genome(offered, fitness, *room)
    starts = rng.random((settings.population, genome.size))
    found = minimise(genome.loss, starts, settings, rng, train.progress.stage(0, 3), genome.block)
    exchange, rules = Exchange(offered, fitness, *room), genome.rules(found.best)
    rules = exchange.improved(rules, settings.sweeps, train.progress.stage(1, 3))
    return [rule.premise for rule in rules], found.curve


def _trained(
    train: TrainingSet,
    structure: Structure,
    rules: NetworkRules,
    steps: int,
    aside: TrainingSet | None,
) -> NetworkRules:
    """The rules with their terms moved. With rows set `aside`, from the step that is best there."""
    progress = train.progress.stage(2, 3)
    if not steps or progress.stopped:
        return rules
    network, path = FuzzyNetwork(train, structure, rules, moving=True), []
    for taken, (values, loss) in enumerate(islice(network.steps(), 1 + steps)):
        path.append(values)
        progress.report(taken / steps, loss / float(train.loss.weight.sum()))
        if progress.stopped:
            break
    return network.rules(min(path, key=lambda x: network.loss_on(aside, x)) if aside else path[-1])


def _worthwhile(train: TrainingSet, structure: Structure, rules: NetworkRules) -> NetworkRules:
    """The distinct rules that lower the loss by their penalty, the weakest tried first."""
    distinct = {
        (frozenset(p.clauses), p.inverted and len(p.clauses) > 1): p for p in rules.premises
    }
    rules = replace(rules, premises=list(distinct.values()))
    rules, best = FuzzyNetwork(train, structure, rules).fitted()
    for weakest in sorted(rules.premises, key=lambda premise: premise.weight):
        others = [other for other in rules.premises if other.condition != weakest.condition]
        fewer, loss = FuzzyNetwork(train, structure, replace(rules, premises=others)).fitted()
        if loss < best + weakest.penalty:
            rules, best = fewer, loss
    return rules


def _model(
    premises: Sequence[Premise], conclusions: tuple[float, float, float], family: Family, worse: int
) -> FittedModel:
    """The rules that raise the estimate, those that lower it, and the one that always holds."""

    def clause(ramp: FittedClause) -> FittedClause:
        return (
            replace(ramp, term=written(family, ramp.term)) if ramp.term and ramp.direction else ramp
        )

    premises = sorted((p for p in premises if p.weight), key=lambda p: (not p.raises, -p.weight))
    largest = max([1.0, *(premise.weight for premise in premises)])
    conditions = with_named_grades(
        [tuple(map(clause, premise.clauses)) for premise in premises], worse
    )
    rules = [
        FittedRule(
            condition,
            "high" if premise.raises else "low",
            adverse=premise.raises,
            weight=significant(premise.weight / largest, 2),
            either=premise.inverted and len(condition) > 1,
        )
        for condition, premise in zip(conditions, premises, strict=True)
    ]
    rules.append(FittedRule((), "baseline", False, significant(1 / largest, 2)))
    values = zip(("low", "baseline", "high"), conclusions, strict=True)
    used = {rule.conclusion for rule in rules}
    terms = {name: FittedTerm("constant", (value,)) for name, value in values if name in used}
    return FittedModel(SUGENO, tuple(rules), terms=terms)


METHOD = Method(GaFnnSettings, fit, max_rules=12)

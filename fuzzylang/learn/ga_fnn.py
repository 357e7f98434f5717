"""GA-FNN: a search for rules, then gradient training of the fuzzy neural network that they make.

Its five layers are inputs, memberships, rule strengths, their normalisation, and the output: a
zero-order Sugeno system. A promise cannot be kept through the normalisation, so a task with
promises does without that layer, and its rules add points.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, pairwise

import numpy as np
from scipy.optimize import Bounds, OptimizeResult, minimize

from fuzzylang.learn.draft import Clause, Model, Rule, Term
from fuzzylang.learn.fitting import Floats, newton
from fuzzylang.learn.genome import Family, Genome, Premise, grade, support
from fuzzylang.learn.gradients import Function, Tracer
from fuzzylang.learn.optimisers import Search, Selection, minimise
from fuzzylang.learn.rounding import roundest, significant, step_for, to_step
from fuzzylang.learn.sampling import sampled, standardised
from fuzzylang.learn.settings import within
from fuzzylang.learn.task import Feature, Progress, Task
from fuzzylang.model.primitives import Value

MAX_RULES = 12

_SEARCH_ROWS, _TRAINING_ROWS = 6_000, 30_000
_STRAYING = 4.0
_RULE_PRICE = 1.0


@dataclass(frozen=True, kw_only=True)
class Settings(Search):
    """`steps` of gradient training follow the search. `ridge` holds conclusions near the average."""

    terms: Family = "triangular"
    steps: int = 60
    ridge: float = 0.3
    population: int = 40
    generations: int = 200
    patience: int = 30
    mutation: float = 0.02
    selection: Selection = "tournament"

    def __post_init__(self) -> None:
        super().__post_init__()
        within(self, "steps", 0, 100_000)
        within(self, "ridge", 1e-6)


def fit(task: Task, settings: Settings) -> Model:
    rng = np.random.default_rng(task.seed)
    task, centre, spread = standardised(task)
    premises = _search(sampled(task, _SEARCH_ROWS), settings, rng)
    network = _Network(sampled(task, _TRAINING_ROWS), premises, settings.ridge)
    premises = network.trained(settings.steps, task.progress.stage(1, 2))
    premises, conclusions = _concluded(task, premises, settings.ridge)
    if task.monotone:
        rules = [
            Rule(premise.condition, premise.weight * points * spread, points > 0)
            for premise, points in zip(premises, conclusions.tolist(), strict=True)
        ]
        base = centre + spread * task.loss.level + float(rules.pop().conclusion)
        note = "to keep its promises, the network adds up its rules and does not average them"
        return Model("points", tuple(rules), base, notes=(note,))
    values = centre + spread * (task.loss.level + conclusions)
    rules = [
        Rule(
            premise.condition, to_step(value, step_for(spread)), value > values[-1], premise.weight
        )
        for premise, value in zip(premises, values.tolist(), strict=True)
    ]
    return Model("sugeno", tuple(rules))


def _search(task: Task, settings: Settings, rng: np.random.Generator) -> list[Premise]:
    genome = Genome(task, settings.terms, settings.ridge)
    starts = rng.random((settings.population, genome.size))
    if not genome.size:
        return genome.premises(starts[0])
    stage = task.progress.stage(0, 2)
    return genome.premises(minimise(genome.loss, starts, settings, rng, stage, genome.block).best)


def _shares(task: Task, premises: Sequence[Premise]) -> Floats:
    """Each rule's part in each row's result: the fourth layer."""
    features = {feature.name: feature for feature in task.features}
    shares = np.ones((len(premises), len(task.loss.y)))
    for share, premise in zip(shares, premises, strict=True):
        for clause in premise.condition:
            share *= grade(clause, features[clause.variable].x, features[clause.variable].missing)
        share *= premise.weight if support(share) or not premise.condition else 0.0
    return shares if task.monotone else shares / shares.sum(axis=0)


def _solved(task: Task, premises: Sequence[Premise], ridge: float) -> tuple[Floats, float]:
    """The best conclusions, as distances from the average outcome, and their loss."""
    signs = np.array([premise.sign for premise in premises], dtype=np.float64)
    ridges = np.full(len(premises), ridge)
    return newton(_shares(task, premises), task.loss, ridges, offset=task.loss.level, signs=signs)


def _concluded(task: Task, premises: list[Premise], ridge: float) -> tuple[list[Premise], Floats]:
    """The rules that pay their way, with their conclusions."""
    premises = list({frozenset(premise.condition): premise for premise in premises}.values())
    part = sampled(task, _TRAINING_ROWS)
    best = _solved(part, premises, ridge)[1]
    for premise in premises[:-1]:
        others = [other for other in premises if other is not premise]
        if (loss := _solved(part, others, ridge)[1]) < best + _RULE_PRICE:
            premises, best = others, loss
    return premises, _solved(task, premises, ridge)[0]


class _Network:
    """The five layers on a tape. Its parameters are the conclusions, and how far the rules' weights
    and the terms have moved from where the search left them."""

    def __init__(self, task: Task, premises: list[Premise], ridge: float) -> None:
        self._task, self._premises, self._ridge = task, premises, ridge
        self._features = {feature.name: feature for feature in task.features}
        self._columns = {name: feature.x for name, feature in self._features.items()}
        self._columns |= {f"`{name}": f.missing * 1.0 for name, f in self._features.items()}
        self._tracer = tracer = Tracer()
        conclusions = [tracer.parameter(0.0) for _ in premises]
        weights = [premise.weight * np.exp(tracer.parameter(0.0)) for premise in premises]
        self._moves: dict[tuple[str, Term], slice] = {}
        self._numbers: dict[tuple[str, Term | None], tuple[Value, ...]] = {}
        for name, term in dict.fromkeys(
            (c.variable, c.term) for p in premises for c in p.condition
        ):
            if term and term.shape != "among":
                start = len(tracer.start)
                self._moves[name, term] = slice(start, start + len(term.numbers))
                self._numbers[name, term] = _moved(
                    term, [tracer.parameter(0.0) for _ in term.numbers]
                )
        strengths = [
            math.prod(map(self._membership, premise.condition), start=weight)
            for weight, premise in zip(weights, premises, strict=True)
        ]
        total = sum(s * conclusion for s, conclusion in zip(strengths, conclusions, strict=True))
        score = task.loss.level + (total if task.monotone else total / sum(strengths))
        self._function = Function(tracer, {"score": score})

    def trained(self, steps: int, progress: Progress) -> list[Premise]:
        """The rules after L-BFGS, with their numbers rounded."""
        rules, values = len(self._premises), np.array(self._tracer.start)
        values[:rules] = _solved(self._task, self._premises, self._ridge)[0]
        signs = np.zeros_like(values)
        signs[:rules] = [premise.sign for premise in self._premises]
        reach = np.where(np.arange(len(values)) < rules, np.inf, 2.0)
        bounds = Bounds(np.where(signs > 0, 0, -reach), np.where(signs < 0, 0, reach))
        taken = iter(range(1, steps + 1))

        def watch(intermediate_result: OptimizeResult) -> None:
            progress.report(next(taken) / steps, intermediate_result.fun)
            if progress.stopped:
                raise StopIteration

        if steps and not progress.stopped:
            options = {"maxiter": steps, "gtol": 1e-7, "ftol": 1e-7}
            values = minimize(
                self._loss, values, jac=True, bounds=bounds, callback=watch, options=options
            ).x
        return self._rounded(values)

    def _membership(self, clause: Clause) -> Value:
        numbers = self._numbers.get((clause.variable, clause.term))
        x, missing = self._tracer.input(clause.variable), self._tracer.input(f"`{clause.variable}")
        return grade(clause, x, missing, numbers)

    def _loss(self, values: Floats) -> tuple[float, Floats]:
        loss, rules = self._task.loss, len(self._premises)
        ridge = np.where(np.arange(len(values)) < rules, self._ridge, _STRAYING)
        score = self._function(values, self._columns)["score"]
        slope = (
            ridge * values
            - self._function.slopes("score", values, self._columns) @ loss.slopes(score)[0]
        )
        rows = loss.weight.sum()
        return (loss(score) + ridge @ values**2 / 2) / rows, slope / rows

    def _rounded(self, values: Floats) -> list[Premise]:
        rules = len(self._premises)
        weights = np.array([p.weight for p in self._premises]) * np.exp(values[rules : 2 * rules])
        terms = {
            (name, term): _tidy(term, _moved(term, values[at].tolist()), self._features[name])
            for (name, term), at in self._moves.items()
        }
        return [
            Premise(
                tuple(replace(c, term=terms.get((c.variable, c.term), c.term)) for c in condition),
                significant(weight / weights.max(), 2),
                sign,
            )
            for (condition, _, sign), weight in zip(self._premises, weights, strict=True)
        ]


def _moved(term: Term, moves: Sequence[Value]) -> tuple[Value, ...]:
    """A term's numbers, shifted by the first move and stretched by the others, so still in order."""
    first, second, *_ = term.numbers
    if term.shape in ("gaussian", "sigmoid"):
        width = second if term.shape == "gaussian" else 2 / abs(second)
        return first + width * moves[0], second * np.exp(moves[1])
    gaps = [
        (b - a) * np.exp(m) for (a, b), m in zip(pairwise(term.numbers), moves[1:], strict=True)
    ]
    return tuple(accumulate(gaps, initial=first + (second - first) / 2 * moves[0]))


def _tidy(term: Term, numbers: Sequence[float], feature: Feature) -> Term:
    """Round numbers, each within a twentieth of the term's width, and no foot out of range."""
    if term.shape in ("gaussian", "sigmoid"):
        slack = (numbers[1] if term.shape == "gaussian" else 2 / abs(numbers[1])) / 20
        centre = roundest(numbers[0] - slack, numbers[0] + slack)
        return Term(term.shape, (centre, significant(numbers[1], 2)))
    inside = np.clip(numbers, *feature.range or (None, None))
    numbers = inside.tolist() if (np.diff(inside) > 0).all() else term.numbers
    slack = float(np.diff(numbers).min()) / 20
    return Term(term.shape, tuple(roundest(x - slack, x + slack) for x in numbers))

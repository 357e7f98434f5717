"""Reasons for a vote, or a number other than points: the gain from improving one variable."""

import math
from collections.abc import Iterator
from functools import cache, reduce
from itertools import chain
from typing import NamedTuple, cast

import numpy as np

from fuzzylang.analysis.explain.reasons.best import given
from fuzzylang.analysis.explain.reasons.factors import (
    Context,
    Factor,
    above,
    add,
    most_to_blame,
    shared,
    strongest,
)
from fuzzylang.analysis.explain.reasons.wordings import Wording
from fuzzylang.analysis.outcomes.ranking import known_sign, probability_of, upstream
from fuzzylang.analysis.search.breakpoints import Breakpoints, subdivided
from fuzzylang.engine.graph import Graph
from fuzzylang.engine.outputs import (
    Firing,
    concluded_amount,
    concluded_code,
    concluded_term,
    weighted,
)
from fuzzylang.engine.plan import Floats
from fuzzylang.engine.readings import VariableValue
from fuzzylang.model.primitives import Value, both, either, is_constant, select
from fuzzylang.model.rulebase import Output
from fuzzylang.model.shapes import Shape, Singleton
from fuzzylang.syntax import nodes

# Shares of a result below which a gain may be no more than the error in working it out.
_NOISE, _MAMDANI_NOISE = 1e-9, 1e-5


class _Influence(NamedTuple):
    """A rule draws the result toward its `value`, as far as its `force` allows."""

    firing: Firing
    force: Value
    value: Value


class _MovedGraph(Graph):
    """A graph with one variable changed. Only what lies between it and an output is redone."""

    def __init__(self, graph: Graph, name: str, value: Value, output: Output) -> None:
        self._original, self._changed = graph, {name}
        self._wanted = {output.name} | upstream(graph.base, output.name)
        super().__init__(graph.base, graph.tape, lambda n, old: given(value) if n == name else old)

    def _read(self, name: str) -> VariableValue:
        if name not in self._wanted or self._changed.isdisjoint(self.base.reads[name]):
            return self._original.readings[name]
        self._changed.add(name)
        return super()._read(name)

    def _fire(self, output: Output) -> Iterator[Firing]:
        """The output's firings after the move. For Mamdani, those that the move leaves alone come
        first, so that all moves of a variable share steps; those that cannot fire are left out."""
        firings = list(super()._fire(output))
        if not output.kind.cuts_shapes:
            return iter(firings)
        before = self._original.firings[output.name]
        same = [new.strength is old.strength for new, old in zip(firings, before, strict=True)]
        kept = (firing for firing, alike in zip(firings, same, strict=True) if alike)
        moved = (firing for firing, alike in zip(firings, same, strict=True) if not alike)
        return chain(kept, (firing for firing in moved if not self._is_silent(firing, output)))

    def _is_silent(self, firing: Firing, output: Output) -> bool:
        condition = firing.rule.condition
        parts = condition.operands if isinstance(condition, nodes.And) else (condition,)
        fails = any(is_constant(self.row.grade(part, output).amplitude, 0.0) for part in parts)
        return fails and is_constant(firing.grade.undefined, 0.0)


def gains(context: Context, output: Output) -> Iterator[Factor]:
    """A factor for each variable behind an output, costing what its best value would gain.

    A let among `Context.mixtures`, or an output with no factors of its own, is replaced by the
    variables that it reads.
    """
    base = context.base
    if (score := probability_of(output)) and context.can_follow(score):
        yield Factor(context.total(score), follows={score: 1.0})
        return
    opened, movable = {output.name}, set[str]()
    for name in reversed(base.order):
        if name in opened:
            for read in base.reads[name]:
                bare = isinstance(base.variables[read], Output) and not context.can_follow(read)
                (opened if bare or read in context.mixtures else movable).add(read)
    breakpoints = Breakpoints.behind(base, opened)
    influences = _influences(context.graph, output)
    factors = [
        _gain(context, output, influences, name, targets)
        for name in base.variables
        if name in movable and (targets := _best_places(context, breakpoints, name))
    ]
    yield from factors
    if not output.kind.adds_points:
        stuck = np.equal(sum(factor.cost for factor in factors), 0.0) * 1.0
        yield from _when_nothing_helps(context, output, influences, stuck)


def _gain(
    context: Context, output: Output, influences: list[_Influence], name: str, targets: list[Value]
) -> Factor:
    graph, sign = context.graph, known_sign(output)
    now, noise = _graded_result(graph, output, influences), _noise(graph, output)
    gains, blames = [], []
    for target in targets:
        moved = _MovedGraph(graph, name, target, output)
        after = _influences(moved, output)
        level = _graded_result(moved, output, after)
        gains.append(
            above(select(_is_better(context, name, target), now - level, 0.0) * sign, noise)
        )
        blames.append(_blames(context, output, influences, after, level))
    cost = reduce(np.maximum, gains)
    if output.values:
        cost = select(graph.results[output.name] > 0, cost, 0.0)
    best = strongest(gains)
    blame = {
        wording: _value_at(best, [found.get(wording, 0.0) for found in blames])
        for wording in dict.fromkeys(wording for found in blames for wording in found)
    }
    wordings, rest = most_to_blame(blame, noise * 1e-3)
    return Factor(
        cost, wordings, {name: rest}, {name: 1.0} if context.can_follow(name) else {}, name
    )


def _value_at(place: Value, values: list[Value]) -> Value:
    found = values[0]
    for index, value in enumerate(values[1:], 1):
        found = select(np.equal(place, float(index)), value, found)
    return found


def _blames(
    context: Context,
    output: Output,
    before: list[_Influence],
    after: list[_Influence],
    level: Value,
) -> dict[Wording, Value]:
    """Each wording's part in the gain of a weighted mean, which has come to `level`.

    A rule that concludes better than usual is worded for those who miss it, and any other for
    those who meet it. It takes no blame where its words would be untrue, or rest on a blank.
    """
    blames: dict[Wording, Value] = {}
    sign, level = known_sign(output), 0.0 if output.defuzzifier == "sum" else level
    worded = [(old, new) for old, new in zip(before, after, strict=True) if old.firing.rule.because]
    baseline, middle = _usual_conclusions(output, before) if worded else (None, None)
    for old, new in worded:
        if not (wording := context.because(old.firing)):
            continue
        least, most = context.evidence.bounds(old.firing.rule.condition, output)
        if not _same(old.value, new.value):
            then, now = (weighted(rule.force, rule.value - level) for rule in (old, new))
            unknown = concluded_amount(output, old.firing, context.evidence).unknown
            add(blames, wording, select(either(unknown, least < most), 0.0, (then - now) * sign))
        elif not _same(old.force, new.force):
            drop = _support(old) - _support(new)
            met = both(least > 0, 1.0 - _is_reward(old, baseline, sign, otherwise=0.0))
            missed = both(most < 1, _is_reward(old, middle, sign, otherwise=1.0))
            true = select(drop > 0, met, missed)
            add(blames, wording, select(true, drop * (old.value - level) * sign, 0.0))
    return blames


def _usual_conclusions(
    output: Output, rules: list[_Influence]
) -> tuple[float | None, float | None]:
    """Two marks for telling rewards from penalties: what the one rule that always holds concludes,
    if there is one; and the same or, failing that, the middle of the rules' conclusions."""
    if output.defuzzifier == "sum":
        return 0.0, 0.0
    fixed = [rule for rule in rules if is_constant(rule.value)]
    always = [rule.value for rule in fixed if isinstance(rule.firing.rule.condition, nodes.Always)]
    if len(always) == 1:
        return always[0], always[0]
    values = {rule.value for rule in fixed}
    return None, (min(values) + max(values)) / 2 if len(values) > 1 else None


def _is_reward(rule: _Influence, usual: float | None, sign: int, otherwise: float) -> Value:
    return otherwise if usual is None else 1.0 * ((rule.value - usual) * sign < 0)


def _support(rule: _Influence) -> Value:
    """A complex rule that counts against its own conclusion gives its wording no support."""
    return rule.force if is_constant(rule.firing.grade.lag, 0.0) else np.maximum(rule.force, 0.0)


def _same(a: Value, b: Value) -> bool:
    return a is b or (is_constant(a) and is_constant(b, a))


def _when_nothing_helps(
    context: Context, output: Output, influences: list[_Influence], stuck: Value
) -> list[Factor]:
    """Where no single change helps, the factors are the rules that conclude a bad value."""
    if not influences or not all(is_constant(rule.value) for rule in influences):
        return []
    values, sign = [rule.value for rule in influences], known_sign(output)
    middle = 0.0 if output.values else (min(values) + max(values)) / 2
    result = context.graph.results[output.name]
    bad = both(stuck, (result - middle) * sign > _noise(context.graph, output))
    factors = []
    for firing, force, value in influences:
        if (value - middle) * sign > 0 and (names := context.reads(firing)):
            harm = select(bad, above(force * ((value - middle) * sign), 0.0), 0.0)
            follows = dict.fromkeys(filter(context.can_follow, names), 1.0)
            factors.append(Factor(harm, *_words(context, output, firing), follows))
    return factors


def _words(
    context: Context, output: Output, firing: Firing
) -> tuple[dict[Wording, Value], dict[str, Value]]:
    """A rule's BECAUSE where it surely fired, and otherwise the variables that made it fire."""
    condition, because = firing.rule.condition, context.because(firing)
    least, most = context.evidence.bounds(condition, output)
    if because and least is most:
        return {because: 1.0}, {}
    blames: dict[str, Value] = {}
    for name, flag in context.responsible(output, condition, held=True):
        add(blames, name, both(flag, context.evidence.readings[name].unknown if because else 1.0))
    if because:
        return {because: least > 0}, shared(blames, least <= 0)
    return {}, shared(blames)


def _influences(graph: Graph, output: Output) -> list[_Influence]:
    """A complex rule counts with the part of its strength that is in phase."""
    influences = []
    for firing in graph.firings[output.name]:
        if output.values:
            value: Value = float(concluded_code(output, firing.conclusion))
        elif output.kind.cuts_shapes:
            value = _centre(concluded_term(output, firing.conclusion).shape, output.range)
        else:
            value = concluded_amount(output, firing, graph.row).value
        influences.append(_Influence(firing, firing.strength * np.cos(firing.grade.lag), value))
    return influences


@cache
def _centre(shape: Shape, ends: tuple[float, float]) -> float:
    if isinstance(shape, Singleton):
        return shape.parameters[0]
    xs = subdivided(np.unique(np.clip([*ends, *shape.knots], *ends)), 64)
    with np.errstate(all="ignore"):
        grades = np.nan_to_num(shape.grade(xs) + 0.0 * xs)
    area = np.trapezoid(grades, xs)
    return float(np.trapezoid(grades * xs, xs) / area if area else np.mean(ends))


def _graded_result(graph: Graph, output: Output, influences: list[_Influence]) -> Value:
    """The result; for a vote, which moves only in jumps, the mean of the values voted for."""
    result = graph.results[output.name]
    if not output.values:
        return result
    votes = sum(rule.force for rule in influences)
    return select(votes > 0, np.divide(sum(p.force * p.value for p in influences), votes), result)


def _noise(graph: Graph, output: Output) -> Value:
    if output.range:
        share = _MAMDANI_NOISE if output.kind.cuts_shapes else _NOISE
        return share * (output.range[1] - output.range[0])
    return _NOISE * (1.0 if output.values else abs(graph.results[output.name]))


def _is_better(context: Context, name: str, target: Value) -> Value:
    """Whether `target` counts as an improvement. An output may move only in its good direction."""
    if not context.can_follow(name):
        return 1.0
    sign = known_sign(cast(Output, context.base.variables[name]))
    return (context.graph.results[name] - target) * sign > 0


def _best_places(context: Context, breakpoints: Breakpoints, name: str) -> list[Value]:
    """Where a variable might do best: in each term, out of it, and beside each cut-off."""
    variable, ends = context.base.variables[name], context.extent(name)
    places = breakpoints.of(name, ends)
    if variable.values:
        return list(places.tolist())
    found = {
        *_peaks_and_feet(breakpoints, name, places),
        *np.clip(list(breakpoints.numbers[name]), *ends).tolist(),
    }
    if name not in breakpoints.arithmetic:
        return sorted(found or places[:1].tolist())
    if not context.can_follow(name):
        return sorted(found | set(filter(math.isfinite, ends)))
    sign = known_sign(cast(Output, variable))
    return [*sorted(found), context.graph.results[name] - sign * context.total(name)]


def _peaks_and_feet(breakpoints: Breakpoints, name: str, places: Floats) -> Iterator[float]:
    """Each term's peak, where it overlaps least; and its foot, unless another term peaks there."""
    shapes = [cast(Shape, term.shape) for term in breakpoints.terms[name].values()]
    if not shapes:
        return
    with np.errstate(all="ignore"):
        grades = np.nan_to_num([shape.grade(places) + 0.0 * places for shape in shapes])
    overlap = grades.sum(axis=0)
    tops = [int(np.lexsort((overlap, -grade))[0]) for grade in grades]
    feet = [int(grade.argmin()) for grade in grades if grade[tops].min() > grade.min() + 0.05]
    yield from places[tops + feet].tolist()

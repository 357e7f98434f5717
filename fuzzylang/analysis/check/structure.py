"""Facts for proofs that single steps of arithmetic do not show, as that an AND never falls."""

import math
from collections.abc import Iterator
from itertools import accumulate
from typing import NamedTuple, cast

from fuzzylang.engine import centroids
from fuzzylang.engine.conditions import Row
from fuzzylang.engine.graph import Graph
from fuzzylang.engine.outputs import Firing, concluded_amount, concluded_code, concluded_term
from fuzzylang.engine.turns import turn
from fuzzylang.model.expressions import Formula
from fuzzylang.model.operators import ANDS, ORS, Binary, at_least
from fuzzylang.model.primitives import Value, is_constant
from fuzzylang.model.rulebase import Output
from fuzzylang.model.shapes import Singleton
from fuzzylang.syntax import nodes


class Connective(NamedTuple):
    """An AND or an OR of two grades. Every one of them rises with both."""

    result: Value
    operator: Binary
    grades: tuple[Value, Value]


class StrengthEffect(NamedTuple):
    """Whether a rise in one rule's `strength` can raise an output, and whether it can lower it."""

    strength: Value
    lowers: bool
    raises: bool


def connectives(graph: Graph) -> Iterator[Connective]:
    """The ANDs and ORs that take more than one step of arithmetic, such as probor."""
    for output in graph.base.outputs:
        for firing in graph.firings[output.name]:
            yield from _connectives(firing.rule.condition, output, graph.row, False)


def _connectives(
    node: nodes.Condition, output: Output, row: Row, hopeful: bool
) -> Iterator[Connective]:
    if isinstance(node, nodes.Not):
        yield from _connectives(node.operand, output, row, not hopeful)
    elif isinstance(node, nodes.And | nodes.Or):
        for operand in node.operands:
            yield from _connectives(operand, output, row, hopeful)
        is_and = isinstance(node, nodes.And)
        name = output.conjunction if is_and else output.disjunction
        if name not in ("min", "max", "product"):
            operator = (ANDS if is_and else ORS)[name]
            joined, *others = (row.grade(part, output, hopeful).amplitude for part in _flat(node))
            for other in others:
                yield Connective(result := operator(joined, other), operator, (joined, other))
                joined = result


def _flat(node: nodes.And | nodes.Or) -> Iterator[nodes.Condition]:
    for operand in node.operands:
        if isinstance(node, nodes.Or) and isinstance(operand, nodes.Or):
            yield from _flat(operand)
        else:
            yield operand


def effects(graph: Graph, output: Output) -> list[StrengthEffect]:
    """How each rule's strength can move the output.

    Empty unless the output is a `first`, or a weighted mean of fixed numbers with no default.
    """
    firings = graph.firings[output.name]
    default = [] if output.default is None or math.isnan(output.default) else [output.default]
    if output.kind.first_rule_decides:
        codes = [concluded_code(output, firing.conclusion) for firing in firings]
        least, most = ([*accumulate([*codes, *default][::-1], end)][::-1] for end in (min, max))
        return [
            StrengthEffect(at_least(firing.strength, 0.5), code < high, code > low)
            for firing, code, low, high in zip(firings, codes, least, most, strict=False)
        ]
    if default or not (places := centres(graph, output)):
        return []
    low, high = min(places), max(places)
    strengths = [(f.strength, place) for f, place in zip(firings, places, strict=True)]
    if output.kind.has_phases:
        strengths = _net_votes(firings, places)
    return [StrengthEffect(strength, place < high, place > low) for strength, place in strengths]


def _net_votes(firings: list[Firing], places: list[float]) -> list[tuple[Value, float]]:
    """Each term's votes for less its votes against, as the engine adds them, and its place."""
    net: dict[tuple[nodes.Expression, float], Value] = {}
    for firing, place in zip(firings, places, strict=True):
        key = firing.conclusion.value, place
        net[key] = net.get(key, 0.0) + firing.strength * turn(firing.grade.lag)[0]
    return [(votes, place) for (_, place), votes in net.items()]


def cosines(graph: Graph) -> Iterator[tuple[Value, Value]]:
    """The cosine of each phased clause's lag, and that lag. A trend's angle is its own lag."""
    for output in (output for output in graph.base.outputs if output.kind.has_phases):
        parts = (part for f in graph.firings[output.name] for part in f.rule.condition.walk())
        for clause in (part for part in parts if isinstance(part, nodes.IsTerm)):
            if phase := graph.base.variables[clause.variable.text].terms[clause.term.text].phase:
                is_trend = isinstance(phase, nodes.Call) and phase.function == "trend"
                lag = graph.row.grade(clause, output).lag
                yield turn(lag)[0], graph.row.amount(phase).value if is_trend else lag


def centres(graph: Graph, output: Output) -> list[float]:
    """If the output is a weighted mean of fixed numbers, the number of each of its firings."""
    firings = graph.firings[output.name]
    if output.defuzzifier == "average":
        amounts = [concluded_amount(output, firing, graph.row).value for firing in firings]
        return [*map(float, amounts)] if all(map(is_constant, amounts)) else []
    if not output.kind.cuts_shapes or output.defuzzifier != "centroid":
        return []
    by_term = {firing.conclusion.value: firing for firing in firings}
    places = {name: _centre(output, firing) for name, firing in by_term.items()}
    if any(map(math.isnan, places.values())):
        return []
    return [places[firing.conclusion.value] for firing in firings]


def _centre(output: Output, firing: Firing) -> float:
    shape = concluded_term(output, firing.conclusion).shape
    if isinstance(shape, Singleton):
        return shape.parameters[0]
    keeps_its_shape = (output.implication, output.aggregation) == ("product", "sum")
    if not shape or isinstance(shape, Formula) or not keeps_its_shape:
        return math.nan
    low, high = cast(tuple[float, float], output.range)
    area, moment = centroids.scaled(shape, 1.0, (low, high))
    return float(low + (high - low) * moment / area) if area else math.nan

"""The rules that fired for one applicant, and what each did to its output."""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import cast

import numpy as np

from fuzzylang.analysis.explain import words
from fuzzylang.analysis.explain.records import FiredRule
from fuzzylang.analysis.records import known, quoted, rule_line, rule_name
from fuzzylang.engine import mamdani
from fuzzylang.engine.graph import Graph
from fuzzylang.engine.outputs import Firing, concluded_amount, concluded_code, concluded_term
from fuzzylang.engine.plan import Plan
from fuzzylang.model.operators import AGGREGATIONS, at_least
from fuzzylang.model.primitives import Tape, Value, is_constant, select
from fuzzylang.model.rulebase import Cell, Output

Evaluate = Callable[[Value], float]

# Each rule left out of a Mamdani output takes a defuzzification, so the weakest are not tried.
_MOST_LEFT_OUT = 200


def fired_rules(graph: Graph, output: Output, at: Evaluate) -> list[FiredRule]:
    """In file order for `points` and `first`, and otherwise the strongest first."""
    if output.kind.first_rule_decides:
        return list(_tried(graph, output, at))
    firings = [firing for firing in graph.firings[output.name] if at(firing.strength) > 0]
    if not output.kind.adds_points:
        firings.sort(key=lambda firing: -at(firing.strength))
    rules = [_record(graph, output, firing, at) for firing in firings]
    if output.kind.cuts_shapes:
        parts = _effects(graph, output, firings, at)
    elif output.kind.counts_votes:
        parts = [rule.strength for rule in rules]
    else:
        summed = output.kind.adds_points or output.defuzzifier == "sum"
        total = 1.0 if summed else sum(rule.strength for rule in rules)
        amounts = (math.nan if r.concludes is None else cast(float, r.concludes) for r in rules)
        parts = [r.strength * amount / total for r, amount in zip(rules, amounts, strict=True)]
    return [replace(r, contribution=known(part)) for r, part in zip(rules, parts, strict=True)]


def levels(output: Output, rules: list[FiredRule]) -> dict[str, float]:
    """The height of each term of a Mamdani output, or the votes for each value of a `vote`.

    For a complex output it is a term's support less its opposition, or their modulus.
    """
    if not (output.kind.cuts_shapes or output.kind.counts_votes):
        return {}
    summed = output.kind.has_phases or output.kind.counts_votes
    join = AGGREGATIONS["sum" if summed else output.aggregation]
    found = dict.fromkeys(output.values or output.terms, 0.0)
    for rule in rules:
        turn = np.exp(1j * math.radians(rule.phase.lag)) if rule.phase else 1.0
        found[str(rule.concludes)] = join(found[str(rule.concludes)], rule.strength * turn)
    size = abs if output.defuzzifier == "modulus" else np.real
    return {name: max(float(size(level)), 0.0) for name, level in found.items()}


def _record(graph: Graph, output: Output, firing: Firing, at: Evaluate) -> FiredRule:
    base, rule, strength = graph.base, firing.rule, at(firing.strength)
    lagging = not is_constant(firing.grade.lag, 0.0)
    return FiredRule(
        name=rule_name(base, rule),
        line=rule_line(base, rule),
        condition=quoted(base, rule.condition),
        conclusion=quoted(base, firing.conclusion),
        because=rule.because.text if rule.because else None,
        concludes=_concluded(graph, output, firing, at),
        strength=strength,
        phase=words.phase(strength, at(firing.grade.lag)) if lagging else None,
    )


def _concluded(graph: Graph, output: Output, firing: Firing, at: Evaluate) -> Cell | None:
    if output.values:
        return output.values[concluded_code(output, firing.conclusion)]
    if output.kind.cuts_shapes:
        return concluded_term(output, firing.conclusion).name
    amount = concluded_amount(output, firing, graph.row)
    return None if at(amount.unknown) or at(amount.undefined) else known(at(amount.value))


def _tried(graph: Graph, output: Output, at: Evaluate) -> Iterator[FiredRule]:
    decided = False
    for firing in graph.firings[output.name]:
        hope = graph.row.grade(firing.rule.condition, output, hopeful=True).amplitude
        if at_least(at(firing.strength), 0.5) and not at(firing.grade.undefined):
            yield replace(
                _record(graph, output, firing, at), role="overruled" if decided else "decided"
            )
            decided = True
        elif not decided and (at_least(at(hope), 0.5) or at(firing.grade.undefined)):
            yield replace(_record(graph, output, firing, at), role="in doubt")


def _effects(graph: Graph, output: Output, firings: list[Firing], at: Evaluate) -> list[float]:
    """The result less what it would be without each rule; NaN where there would then be none."""
    if not firings:
        return []
    tape, tried = Tape(), min(len(firings), _MOST_LEFT_OUT)
    without: Value = tape.input("without")
    votes = [
        mamdani.Vote(
            term := concluded_term(output, firing.conclusion),
            select(np.equal(without, min(place, tried)), 0.0, at(firing.strength)),
            at(firing.grade.lag),
            at(graph.row.lag(term.phase).value),
        )
        for place, firing in enumerate(firings)
    ]
    value, fired = mamdani.defuzzify(output, votes)
    plan = Plan.of(tape, {0: select(fired, value, math.nan)})
    (results,) = plan.run_block({"without": np.arange(-1.0, tried)})
    whole, *others = np.broadcast_to(results, tried + 1).tolist()
    return [whole - other for other in others] + [math.nan] * (len(firings) - tried)

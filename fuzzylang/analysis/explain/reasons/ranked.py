"""Ranking reasons: each text's cost, traced back from the decision, as steps on the tape."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from fuzzylang.analysis.explain.reasons.decisions import grounds
from fuzzylang.analysis.explain.reasons.factors import Context, Factor, add
from fuzzylang.analysis.explain.reasons.moves import gains
from fuzzylang.analysis.explain.reasons.points import shortfalls
from fuzzylang.analysis.explain.reasons.wordings import Wording
from fuzzylang.analysis.outcomes.approval import best_first
from fuzzylang.analysis.outcomes.ranking import (
    bad_sign,
    known_sign,
    last,
    named_output,
    probability_of,
    upstream,
)
from fuzzylang.engine.graph import Graph
from fuzzylang.errors import FuzzyError
from fuzzylang.model.primitives import Value, both, either, is_constant, select
from fuzzylang.model.rulebase import Output, RuleBase
from fuzzylang.syntax import spelling

MOST_REASONS = 20

# Each output has a weight, which is shared among its factors in proportion to their costs. These
# multiples rank first a rule that decided, then a missed reward, and last what decided nothing.
_DECIDED, _MISSED, _UNDECISIVE = 1e6, 2.0, 1e-6

# A cost's last bits give way to its wording's place, in steps of 2 to the minus this. It is well
# short of a float's 53, so that databases and spreadsheets come to the same places.
_BITS = 44


@dataclass(frozen=True)
class Ranking:
    """`places[k]` is the place in `wordings` of a row's reason k + 1, or -1 where it has none.

    `codes` has each wording's code, or is None if the file has no reason codes.
    """

    wordings: tuple[str, ...]
    places: tuple[Value, ...]
    codes: tuple[str | None, ...] | None = None

    def columns(self) -> Iterator[tuple[str, int, Sequence[str | None]]]:
        """Each column's name, which of the `places` it shows, and its text for each place."""
        for k in range(len(self.places)):
            yield f"reason_{k + 1}", k, self.wordings
            if self.codes is not None:
                yield f"reason_code_{k + 1}", k, self.codes


def rank_reasons(graph: Graph, count: int, output: str | None = None) -> Ranking:
    """The first `count` reasons, on the graph's tape, for one output or else for the last ones."""
    if not 1 <= count <= MOST_REASONS:
        raise FuzzyError(f"ask for 1 to {MOST_REASONS} reasons, not {count}")
    with np.errstate(all="ignore"):
        costs = wording_costs(graph, output)
        places = _places_of_largest(list(costs.values()), count)
    codes = tuple(wording.code for wording in costs) if graph.base.reasons else None
    return Ranking(tuple(wording.text for wording in costs), places, codes)


def _places_of_largest(costs: Sequence[Value], count: int) -> tuple[Value, ...]:
    """In each row, the places of the `count` largest costs. A tie goes to the earlier.

    Each cost is rounded, and carries its place in the bits that this frees, so one pass is enough.
    """
    step, splitter = 2.0**-_BITS, 2.0 ** (55 - _BITS + len(costs).bit_length()) + 1

    def rounded(value: Value) -> Value:
        """Veltkamp's splitting, which keeps a float's leading bits whatever its size."""
        scaled = value * splitter
        return scaled - (scaled - value)

    largest: list[Value] = [0.0] * count
    for place, cost in enumerate(costs):
        key = rounded(cost) * (1 + (len(costs) - place) * step)
        for k, held in enumerate(largest[: place + 1]):
            largest[k], key = select(held < key, key, held), select(key < held, key, held)
    tags = (np.floor((np.divide(key, rounded(key)) - 1) / step + 0.5) for key in largest)
    return tuple(
        select(key > 0, len(costs) - tag, -1.0) for key, tag in zip(largest, tags, strict=True)
    )


def wording_costs(graph: Graph, output: str | None = None) -> dict[Wording, Value]:
    """The cost of each wording in a row, in the order that breaks ties. 0 is no reason."""
    base, context = graph.base, Context(graph)
    roots = _roots(base, output)
    behind = {root.name for root in roots} | upstream(base, *(root.name for root in roots))
    outputs = [v for n in base.order if n in behind and isinstance(v := base.variables[n], Output)]
    _require_directions(base, outputs)
    for each in outputs:
        if known_sign(each) and not each.kind.first_rule_decides:
            find = shortfalls if each.kind.adds_points else gains
            context.factors[each.name] = [f for f in find(context, each) if not _is_free(f.cost)]
    deciding = any(root.values for root in roots)
    weights: dict[str, Value] = {}
    scored = 1.0 - either(graph.stopped, *(graph.readings[root.name].failed for root in roots))
    for root in roots:
        applies = both(scored, 1.0 - graph.readings[root.name].unknown)
        weights[root.name] = applies * (_UNDECISIVE if deciding and not root.values else 1.0)
    costs: dict[Wording, Value] = {}
    firsts = _latest_first(base, outputs)
    for each in reversed(outputs):
        if each.name in weights and each.kind.first_rule_decides:
            _decide(context, each, len(firsts) - firsts.index(each.name), weights, costs)
        elif each.name in weights:
            _share(context, context.factors[each.name], weights[each.name], weights, costs)
    return {wording: cost for wording, cost in costs.items() if not _is_free(cost)}


def _is_free(cost: Value) -> bool:
    return is_constant(cost, 0.0)


def _roots(base: RuleBase, name: str | None) -> list[Output]:
    if name is not None:
        output = named_output(base, name)
        bad_sign(output, "reasons")
        return [output]
    directed = [output for output in base.outputs if known_sign(output)]
    roots = last(base, [output for output in directed if not probability_of(output)])
    used = upstream(base, *(root.name for root in roots))
    for output in reversed(base.outputs):
        if not roots or (output.name not in used and _is_worded(base, output)):
            bad_sign(output, "reasons")
    return roots


def _require_directions(base: RuleBase, outputs: list[Output]) -> None:
    """Refuse an output that does not say which way is bad, since no rule can be blamed for it."""
    cut: set[str] = set()
    for output in reversed(outputs):
        if (order := best_first(output)) != output.values:
            raise FuzzyError(
                f"reasons need the `values` of `{output.name}` from best to worst\n"
                f"  hint: write `values {', '.join(map(spelling.text, order))}`"
            )
        if output.kind.has_rules and (output.name in cut or _is_worded(base, output)):
            bad_sign(output, "reasons")
        if output.kind.first_rule_decides or (output.name in cut and not known_sign(output)):
            cut.update(base.reads[output.name])


def _is_worded(base: RuleBase, output: Output) -> bool:
    return any(rule.because for rule, _ in base.conclusions(output.name))


def _latest_first(base: RuleBase, outputs: Iterable[Output]) -> list[str]:
    """`first` outputs, each before those that it reads, and otherwise from the end of the file."""
    names = [output.name for output in outputs if output.kind.first_rule_decides]
    depth = {name: len(upstream(base, name).intersection(names)) for name in names}
    return sorted(
        (n for n in reversed(list(base.variables)) if n in depth), key=lambda n: -depth[n]
    )


def _decide(
    context: Context,
    output: Output,
    rank: int,
    weights: dict[str, Value],
    costs: dict[Wording, Value],
) -> None:
    weight, found = weights[output.name], grounds(context, output)
    for wording, flag in found.decided.items():
        add(costs, wording, select(weight > 0, flag * (_DECIDED * rank), 0.0))
    for wording, flag in found.missed.items():
        add(costs, wording, flag * weight * select(found.unopposed, _MISSED, _UNDECISIVE**2))
    for name, flag in found.behind.items():
        add(weights, name, weight * select(flag, 1.0, _UNDECISIVE))


def _share(
    context: Context,
    factors: list[Factor],
    weight: Value,
    weights: dict[str, Value],
    costs: dict[Wording, Value],
) -> None:
    total = sum(factor.cost for factor in factors)
    rate = select(total > 0, np.divide(weight, total), 0.0)
    named = cache(lambda name: context.named(name, factors))
    for factor in factors:
        share = factor.cost * rate
        for wording, flag in factor.wordings.items():
            add(costs, wording, share * flag)
        for name, part in factor.unworded.items():
            for wording, flag in () if _is_free(part) else named(name).items():
                add(costs, wording, share * part * flag)
        for name, flag in factor.follows.items():
            add(weights, name, share * flag / len(factor.follows))

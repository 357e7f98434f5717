"""What counted against an applicant in one output, and the words for it."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, reduce
from typing import TypeVar

import numpy as np

from fuzzylang.analysis.explain.reasons.best import Extents
from fuzzylang.analysis.explain.reasons.evidence import KnownRow
from fuzzylang.analysis.explain.reasons.wordings import Wording, Wordings
from fuzzylang.engine.graph import Graph
from fuzzylang.engine.outputs import Firing
from fuzzylang.model.dependencies import conclusion_reads, condition_reads
from fuzzylang.model.expressions import names_in
from fuzzylang.model.operators import TOLERANCE, at_least
from fuzzylang.model.primitives import Value, both, is_constant, select
from fuzzylang.model.rulebase import Let, Output
from fuzzylang.syntax import nodes

Key = TypeVar("Key")

_CLEARLY = 1 + TOLERANCE


@dataclass(frozen=True)
class Factor:
    """Something that made a result worse, by a `cost` of 0 or more in the output's own units.

    `wordings` flags the rows in which each rule's text is the reason. In the rest, `unworded` has
    each variable's share of the cost. `follows` flags the rows in which the cause lies in an
    earlier output, whose own factors then share the cost. `about` names its one variable, if any.
    """

    cost: Value
    wordings: Mapping[Wording, Value] = field(default_factory=dict)
    unworded: Mapping[str, Value] = field(default_factory=dict)
    follows: Mapping[str, Value] = field(default_factory=dict)
    about: str | None = None


class Context:
    """A graph, with the `factors` of the numbers and votes worked out so far."""

    def __init__(self, graph: Graph) -> None:
        self.graph, self.base = graph, graph.base
        self.extent = Extents(graph.base)
        self.evidence = KnownRow(graph)
        self.wordings = Wordings(graph.base)
        self.factors: dict[str, list[Factor]] = {}

    def can_follow(self, name: str) -> bool:
        """Whether a variable is an output with factors of its own, to which a cost can pass."""
        variable = self.base.variables[name]
        decided = isinstance(variable, Output) and variable.kind.first_rule_decides
        return bool(self.graph.firings[name] if decided else self.factors.get(name))

    def sources(self, name: str) -> list[str]:
        """The nearest outputs that can be followed, among all that a variable comes from."""
        wanted, found = set(self.base.reads[name]), []
        for other in reversed(self.base.order):
            if other in wanted and self.can_follow(other):
                found.append(other)
            elif other in wanted:
                wanted.update(self.base.reads[other])
        return found

    def total(self, name: str) -> Value:
        return sum(factor.cost for factor in self.factors[name])

    def reads(self, firing: Firing) -> tuple[str, ...]:
        variables = self.base.variables
        tested = condition_reads(firing.rule.condition, variables)
        names = (*tested, *conclusion_reads(firing.conclusion, variables))
        return tuple(dict.fromkeys(name.text for name in names))

    def because(self, firing: Firing) -> Wording | None:
        return self.wordings.of_rule(firing.rule)

    @cached_property
    def mixtures(self) -> set[str]:
        """Lets that add up several variables, as a network's hidden unit does, and that neither a
        label nor a BECAUSE puts into words. They are no characteristic of an applicant."""
        firings = (firing for firings in self.graph.firings.values() for firing in firings)
        worded = {name for firing in firings if self.because(firing) for name in self.reads(firing)}
        return {let.name for let in self.base.lets if _is_unlabelled_sum(let)} - worded

    def responsible(
        self, output: Output, condition: nodes.Condition, held: bool, rows: Value = 1.0
    ) -> Iterator[tuple[str, Value]]:
        """The variables whose clauses made a condition hold, or fail: of `a OR b`, perhaps `a`."""
        match condition:
            case nodes.Not(operand):
                yield from self.responsible(output, operand, not held, rows)
            case nodes.And(operands) | nodes.Or(operands):
                shares = [self._share(output, part, held) for part in operands]
                enough = np.minimum(reduce(np.maximum, shares), 0.5)
                needs_all = isinstance(condition, nodes.And) == held
                for part, share in zip(operands, shares, strict=True):
                    counts = rows if needs_all else both(rows, at_least(share, enough))
                    yield from self.responsible(output, part, held, counts)
            case _:
                for name in condition_reads(condition, self.base.variables):
                    yield name.text, rows

    def _share(self, output: Output, condition: nodes.Condition, held: bool) -> Value:
        grade = self.graph.row.grade(condition, output).amplitude
        return grade if held else 1.0 - grade

    def named(self, name: str, factors: Sequence[Factor] = ()) -> dict[Wording, Value]:
        """The wordings that stand for one variable alone, each with flags for its rows.

        They say that it is missing, if it is; or else are those of its own among these factors; or
        else its label. An output with factors has none.
        """
        if self.can_follow(name):
            return {}
        found, label = self.blanks(name), self.wordings.of_label(self.base.variables[name])
        known = 1.0 - self.evidence.readings[name].unknown
        _add_own_words(found, name, factors, known, label)
        return found

    def blanks(self, name: str) -> dict[Wording, Value]:
        """Where a variable is unknown, flags for the words that say what is missing."""
        found: dict[Wording, Value] = {}
        for source, rows in self.evidence.missing(name).items():
            if not is_constant(rows, 0.0):
                factors = [factor for factors in self.factors.values() for factor in factors]
                otherwise = self.wordings.of_blank(self.base.variables[source])
                _add_own_words(found, source, factors, rows, otherwise)
        return found


def _add_own_words(
    found: dict[Wording, Value], name: str, factors: Iterable[Factor], rows: Value, rest: Wording
) -> None:
    """Flag in these rows what the rules on this variable alone hold against the applicant."""
    for factor in factors:
        for wording, flag in factor.wordings.items() if factor.about == name else ():
            said = both(rows, flag, factor.cost > 0) * 1.0
            add(found, wording, said)
            rows = rows - said
    add(found, rest, rows)


def _is_unlabelled_sum(let: Let) -> bool:
    formula = let.expression
    adds = isinstance(formula, nodes.Arithmetic) and formula.operators[0] in "+-"
    return adds and let.label == let.name and len(set(names_in(formula))) > 1


def above(value: Value, noise: Value) -> Value:
    """The value where it is more than noise, and otherwise 0, even if it is NaN."""
    return select(value > noise, value, 0.0)


def strongest(values: Sequence[Value], noise: Value = 0.0) -> Value:
    """The place of the largest value, or -1 if none is above noise. A tie goes to the earlier."""
    place: Value = -1.0
    for index, value in enumerate(values):
        beats = value > noise
        place, noise = select(beats, float(index), place), select(beats, value * _CLEARLY, noise)
    return place


def most_to_blame(blames: Mapping[Key, Value], noise: Value) -> tuple[dict[Key, Value], Value]:
    """Flags for the rows where each is most to blame, and for those where none is."""
    place = strongest(list(blames.values()), noise)
    flags = {key: np.equal(place, float(index)) * 1.0 for index, key in enumerate(blames)}
    return flags, np.equal(place, -1.0) * 1.0


def shared(blames: Mapping[Key, Value], rows: Value = 1.0) -> dict[Key, Value]:
    """Each key's share of all the blame, in the flagged rows."""
    total = sum(blames.values())
    rate = select(total > 0, np.divide(rows, total), 0.0)
    return {key: blame * rate for key, blame in blames.items()}


def add(totals: dict[Key, Value], key: Key, value: Value) -> None:
    totals[key] = totals[key] + value if key in totals else value

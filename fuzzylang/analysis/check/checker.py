"""What several checks need to know of a rule base, worked out once."""

import math
from collections.abc import Iterable, Iterator
from functools import cache, cached_property
from itertools import islice

import numpy as np

from fuzzylang.analysis.check.proofs import Prover
from fuzzylang.analysis.check.regions import Box, Regions
from fuzzylang.analysis.outcomes.ranking import upstream
from fuzzylang.analysis.search.clauses import (
    Quantity,
    is_category,
)
from fuzzylang.analysis.search.climbing import Extreme, plainest
from fuzzylang.analysis.search.inputs import Calculator, InputSearch
from fuzzylang.analysis.search.partitions import Flags, Partition
from fuzzylang.analysis.search.probes import Applicant, Probes, cells_of, thinned
from fuzzylang.engine.graph import Graph
from fuzzylang.engine.plan import Floats
from fuzzylang.model.expressions import names_in
from fuzzylang.model.primitives import Value, either, select
from fuzzylang.model.rulebase import Let, Output, RuleBase
from fuzzylang.syntax import nodes

_SAMPLE = 2048
_MOST_AIMED = 40
_MOST_FOR_RULES = 2000
_TRIES = 64


class Checker:
    """What the checks share: made-up applicants, searches, and where each rule can fire.

    Applicants are rows of an array, as `Probes` makes them. `regions.py` explains boxes.
    """

    def __init__(self, base: RuleBase, graph: Graph | None = None) -> None:
        self.base = base
        self.graph = graph or Graph(base)
        self.probes = Probes(base)
        self.breakpoints = self.probes.breakpoints
        self.search = cache(self._search)
        self.extremes = cache(self._extremes)
        self.sources = cache(self._sources)
        self.partition = cache(self._partition)

    @cached_property
    def prover(self) -> Prover:
        return Prover(self.base)

    @cached_property
    def regions(self) -> Regions:
        return Regions(
            self.base, {quantity: self.partition(quantity) for quantity in self.breakpoints}
        )

    @cached_property
    def possible(self) -> dict[str, list[list[Box]]]:
        """For each output and each of its rules, the boxes in which that rule can fire."""
        return {
            output.name: [
                self.regions.possible(rule, output)
                for rule, _ in self.base.conclusions(output.name)
            ]
            for output in self.base.outputs
        }

    @cached_property
    def sample(self) -> Floats:
        """Applicants drawn at random, and some for whom each rule's clauses on inputs hold."""
        boxes = [box for rules in self.possible.values() for rule in rules for box in rule[:4]]
        chosen = thinned(np.arange(len(boxes)), _MOST_FOR_RULES)
        count = min(_MOST_FOR_RULES // max(len(chosen), 1), 16)
        rng = np.random.default_rng(1)
        firing = self.probes.sample(2 * count * len(chosen), 1)[: count * len(chosen)]
        for place, number in enumerate(chosen):
            self._put(firing[place * count : (place + 1) * count], boxes[number], rng)
        return np.vstack([self.probes.sample(_SAMPLE), firing])

    @cached_property
    def derived(self) -> list[Quantity]:
        """The numeric lets, outputs and expressions that rules test, up to a limit."""
        worked_out = (
            q for q in self.breakpoints if not self.is_input(q) and not is_category(q, self.base)
        )
        return [*islice(worked_out, _MOST_AIMED)]

    @cached_property
    def applicants(self) -> Floats:
        """Made-up applicants who fire each rule, and cover the values of each derived quantity."""
        later = filter(self.reads_an_output, self.derived)
        return np.vstack(
            [self._covering_facts, *(rows for q in later for rows in self._covering(q))]
        )

    @cached_property
    def _covering_facts(self) -> Floats:
        """The sample, and applicants that cover each quantity which reads no output."""
        earlier = (q for q in self.derived if not self.reads_an_output(q))
        return np.vstack([self.sample, *(rows for q in earlier for rows in self._covering(q))])

    def measure(self, *values: Value) -> Calculator:
        return Calculator(self.graph, self.probes, *values)

    def value(self, quantity: Quantity) -> Value:
        """A quantity on the graph's tape, with NaN where it has no value."""
        with np.errstate(all="ignore"):
            value, unknown, undefined = self.graph.row.amount(quantity)
        failed = (self.graph.readings[name.text].failed for name in names_in(quantity))
        return select(either(self.graph.stopped, unknown, undefined, *failed), math.nan, value)

    def is_input(self, quantity: Quantity) -> bool:
        return isinstance(quantity, nodes.Name) and quantity.text in self.probes.places

    def inputs_of(self, quantity: Quantity) -> list[str]:
        sources = self.sources(quantity)
        return [name for name in self.probes.places if name in sources]

    def reads_an_output(self, quantity: Quantity) -> bool:
        return any(isinstance(self.base.variables[name], Output) for name in self.sources(quantity))

    def example(self, rows: Floats) -> tuple[Applicant, ...]:
        """The applicant who is simplest to read among these."""
        return (self.probes.applicant(rows[plainest(rows)]),)

    def inside(self, box: Box) -> Floats:
        """Applicants who have been moved into a box, as far as that could be done."""
        rng = np.random.default_rng(2)
        quantities = self.regions.quantities
        derived = [key for key in box if not self.is_input(quantities[key])]
        rows = self.probes.sample(2 * _TRIES)
        if derived:
            met = sum(self.within(self.applicants, key, box[key]) * 1 for key in derived)
            rows = np.vstack([rows, self.applicants[np.argsort(-met, kind="stable")[:_TRIES]]])
        self._put(rows, box, rng)
        fixed = {q.text for q in map(quantities.__getitem__, box) if isinstance(q, nodes.Name)}
        for key in derived:
            partition, search = self.regions.partitions[key], self.search(quantities[key])
            wanted = np.flatnonzero(partition.flags(box[key] & partition.stated))
            outside = np.flatnonzero(~self.within(rows, key, box[key]))
            if len(wanted) and not is_category(quantities[key], self.base):
                free = [name for name in search.names if name not in fixed] or search.names
                targets = rng.choice(wanted, len(outside))
                others = InputSearch(self.probes, search.measure, free)
                rows[outside], _ = others.aim(
                    rows[outside], partition.lows[targets], partition.highs[targets]
                )
                fixed.update(free if len(free) == 1 else ())
        return rows

    def within(self, rows: Floats, key: int, points: int) -> Flags:
        """Flags for the applicants whose value of a quantity is at one of these points."""
        partition = self.regions.partitions[key]
        (values,) = self.search(self.regions.quantities[key]).measure(rows)
        stated = np.flatnonzero(~partition.blank)
        if not len(stated):
            return np.asarray(np.isnan(values))
        place = np.minimum(np.searchsorted(partition.highs[stated], values), len(stated) - 1)
        place += (
            (values == partition.highs[place])
            & (values != partition.points[place])
            & (place < stated[-1])
        )
        return np.where(
            np.isnan(values), bool(points & ~partition.stated), partition.flags(points)[place]
        )

    def _put(self, rows: Floats, box: Box, rng: np.random.Generator) -> None:
        """Give the inputs that a box limits cells which it allows."""
        for key, points in box.items():
            quantity, partition = self.regions.quantities[key], self.regions.partitions[key]
            if isinstance(quantity, nodes.Name) and self.is_input(quantity):
                place = self.probes.places[quantity.text]
                allowed = np.flatnonzero(partition.flags(points))
                chosen = allowed[rng.integers(len(allowed), size=len(rows))]
                if len(between := allowed[partition.lows[allowed] < partition.highs[allowed]]):
                    chosen[: len(rows) // 2] = rng.choice(between, len(rows) // 2)
                cells = cells_of(self.base.inputs[place], partition.points[chosen])
                rows[:, place] = np.where(partition.blank[chosen], partition.codes[chosen], cells)

    def _covering(self, quantity: Quantity) -> Iterator[Floats]:
        """Applicants spread over a quantity's values, from its lowest to its highest."""
        rng = np.random.default_rng(3)
        lowest, highest = (extreme.row for extreme in self.extremes(quantity))
        share = np.linspace(0, 1, _TRIES)[:, None]
        blends = np.where(rng.random((_TRIES, len(lowest))) < share, highest, lowest)
        yield blends
        partition = self.partition(quantity)
        targets = np.repeat(thinned(np.flatnonzero(partition.lows < partition.highs), _TRIES), 16)
        starts = rng.choice(np.vstack([blends, self.sample[:_TRIES]]), len(targets))
        aimed, hit = self.search(quantity).aim(
            starts, partition.lows[targets], partition.highs[targets]
        )
        yield aimed[hit]

    def _search(self, quantity: Quantity) -> InputSearch:
        return InputSearch(
            self.probes, self.measure(self.value(quantity)), self.inputs_of(quantity)
        )

    def _extremes(self, quantity: Quantity) -> tuple[Extreme, Extreme]:
        """A quantity's lowest and highest value, as far as a search finds."""
        rows = self._covering_facts if self.reads_an_output(quantity) else self.sample
        search = self.search(quantity)
        return search.highest(rows, -1.0), search.highest(rows, 1.0)

    def _sources(self, quantity: Quantity) -> set[str]:
        """The variables in a quantity, and all that they are worked out from."""
        names = {name.text for name in names_in(quantity)}
        return names | upstream(self.base, *names)

    def _partition(self, quantity: Quantity) -> Partition:
        if isinstance(quantity, nodes.Name) and self.is_input(quantity):
            return self.probes.partitions[quantity.text]
        low, high = self.prover.bounds(quantity)
        blanks = [*self._blanks(quantity)]
        if is_category(quantity, self.base):
            return Partition.of(np.arange(low, high + 1), blanks)
        return Partition.through(self.breakpoints.get(quantity, ()), low, high, blanks)

    def _blanks(self, quantity: Quantity) -> Iterable[float]:
        if self.prover.may_be_unknown(quantity):
            yield math.nan
        if isinstance(quantity, nodes.Name) and self.prover.may_be_blank(quantity.text):
            let = self.base.variables[quantity.text]
            if isinstance(let, Let) and let.when_missing == "use":
                yield let.fill

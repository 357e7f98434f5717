"""Scoring rows whose cells have been read as numbers."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache, reduce

import numpy as np
from numpy.typing import NDArray

from fuzzylang.engine.graph import Graph
from fuzzylang.engine.plan import Floats
from fuzzylang.engine.readings import VariableValue, usual_cells
from fuzzylang.engine.runner import Runner
from fuzzylang.engine.status import Remarks, State, missing_limit
from fuzzylang.model.primitives import is_constant, select
from fuzzylang.model.rulebase import Fact, RuleBase

# The states of 13 variables, four bits each, fit exactly in one float.
_PER_WORD = 13


@dataclass(frozen=True)
class Scores:
    """`outputs` has NaN for an empty cell, and a category's number for its value. `lets` has those
    with a range, before any clamping. A row's remarks are `remarks[pattern[row]]`."""

    outputs: dict[str, Floats]
    lets: dict[str, Floats]
    remarks: list[Remarks]
    pattern: NDArray[np.uint32]

    @property
    def scored(self) -> NDArray[np.bool_]:
        """Which rows have a result."""
        return np.array([remarks.scored for remarks in self.remarks], dtype=bool)[self.pattern]


class Scorer:
    """A rule base, compiled once. Cells are encoded as `readings.read_input` describes.

    With `row_after_row`, the first `score_row` makes machine code, so that the rest are quick.
    """

    def __init__(
        self, base: RuleBase, jobs: int | None = None, *, row_after_row: bool = False
    ) -> None:
        self.base, self._row_after_row = base, row_after_row
        graph = Graph(base, adjust=_without_nan)
        limit = {missing_limit(base.most_missing): graph.too_many_missing * float(State.MISSING)}
        states = limit | graph.states
        names = [name for name, state in states.items() if not is_constant(state, State.OK)]
        self._words = [names[i : i + _PER_WORD] for i in range(0, len(names), _PER_WORD)]
        words = {
            word: sum(states[name] * 16.0**place for place, name in enumerate(names))
            for word, names in enumerate(self._words)
        }
        self._lets = {let.name: graph.unsettled[let.name] for let in base.lets if let.range}
        plan = graph.plan({**graph.results, **self._lets, **words})
        self._run = Runner(plan, jobs, usual_cells(base))
        self._remarks = lru_cache(maxsize=4096)(self._unpack)

    @cached_property
    def graph(self) -> Graph:
        """Every value that scoring involves, to cut other plans from."""
        return Graph(self.base)

    def expect(self, rows: float) -> None:
        """Say how many rows a job has in all, so that a large one is compiled from the start."""
        self._run.expect(rows)

    def score(self, columns: Mapping[str, Floats], rows: int) -> Scores:
        values = self._run(columns, rows)
        packed, pattern = _distinct([values[word] for word in range(len(self._words))], rows)
        return Scores(
            outputs={output.name: values[output.name] for output in self.base.outputs},
            lets={name: values[name] for name in self._lets},
            remarks=[Remarks(), *map(self._remarks, packed)],
            pattern=pattern,
        )

    def score_row(self, row: Mapping[str, float]) -> tuple[Mapping[str | int, float], Remarks]:
        """One row's outputs and lets by name, as in `Scores`, and its remarks."""
        plan = self._run.plan
        found = self._run.one_row(row) if self._row_after_row else [*plan.run_row(row).values()]
        words = tuple(found[len(found) - len(self._words) :])
        return dict(zip(plan.results, found, strict=True)), self._remarks(words)

    def _unpack(self, words: tuple[float, ...]) -> Remarks:
        states = tuple(
            (name, State(state))
            for word, names in zip(words, self._words, strict=True)
            for place, name in enumerate(names)
            if (state := int(word) >> 4 * place & 15)
        )
        facts = (state for name, state in states if isinstance(self.base.variables.get(name), Fact))
        return Remarks(states, stopped=any(state >= State.MISSING for state in facts))


def _without_nan(_: str, reading: VariableValue) -> VariableValue:
    """A value that is NaN is never used, and machine code is quicker if it need not pass one on."""
    value = reading.value
    return replace(reading, value=select(np.equal(value, value), value, 0.0))


def _distinct(
    words: Sequence[Floats], rows: int
) -> tuple[list[tuple[float, ...]], NDArray[np.uint32]]:
    """The distinct rows that are not all zero, and each row's place among them, from 1."""
    noted = np.flatnonzero(reduce(np.logical_or, [word != 0 for word in words] or [False]))
    group = np.zeros(len(noted), dtype=np.intp)
    for place, word in enumerate(words):
        values, inverse = np.unique(word[noted], return_inverse=True)
        group = (
            np.unique(group * len(values) + inverse, return_inverse=True)[1] if place else inverse
        )
    example = np.zeros(group.max(initial=-1) + 1, dtype=np.intp)
    example[group] = noted
    pattern = np.zeros(rows, dtype=np.uint32)  # as Polars takes places, with no copy
    pattern[noted] = group + 1
    return list(zip(*(word[example].tolist() for word in words), strict=True)), pattern

"""A graph in which the terms of a Mamdani output may have symbols for numbers.

The engine works out its tables for a centroid from the terms' own numbers. So here the last step,
from the rules' strengths to the result, is one `call`. When an output's term moves, that step alone
is traced again, and the rules are not.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache, reduce
from typing import cast

import numpy as np

from fuzzylang.engine import mamdani
from fuzzylang.engine.graph import Graph
from fuzzylang.engine.outputs import concluded_term
from fuzzylang.engine.plan import Plan
from fuzzylang.engine.readings import VariableValue
from fuzzylang.learn.arrays import Floats
from fuzzylang.model.primitives import Symbol, Tape, Value, call, finite, select
from fuzzylang.model.rulebase import Output, RuleBase, Term
from fuzzylang.model.shapes import Shape


class MovableTermsGraph(Graph):
    """A graph whose Mamdani output terms can be fitted.

    `written` has each output whose terms hold symbols, as the file has it. Whether a row has a
    result is decided by the terms as they are written.
    """

    def __init__(
        self,
        base: RuleBase,
        tape: Tape,
        adjust: Callable[[str, VariableValue], VariableValue],
        written: Mapping[str, Output],
    ) -> None:
        self._written = written
        super().__init__(base, tape, adjust)

    def _output(self, output: Output, emptied: Value) -> VariableValue:
        if output.name not in self._written:
            return super()._output(output, emptied)
        written = self._written[output.name]
        reading = super()._output(written, emptied)
        defuzzify = _Defuzzification(output, list(self._votes(output)))
        value = call(defuzzify, *defuzzify.numbers, *defuzzify.varying)
        return replace(reading, value=select(finite(value), value, reading.value))

    def _votes(self, output: Output) -> Iterator[mamdani.Vote]:
        """Under `max`, only the strongest of a term's rules counts, so one vote stands for all."""
        firings = self.firings[output.name]
        if output.aggregation == "max" and not output.kind.has_phases:
            for term in output.terms.values():
                own = [f.strength for f in firings if concluded_term(output, f.conclusion) is term]
                if own:
                    yield mamdani.Vote(term, reduce(np.maximum, own), 0.0, 0.0)
            return
        for firing in firings:
            term = concluded_term(output, firing.conclusion)
            lag, unknown, undefined = self.row.lag(term.phase)
            lag = select(unknown, 0.0, select(undefined, 0.0, lag))
            yield mamdani.Vote(term, firing.strength, firing.grade.lag, lag)


class _Defuzzification:
    """An output's result, as a function of the symbols in its terms and then those in the votes.

    Where no rule fires it is NaN.
    """

    def __init__(self, output: Output, votes: Sequence[mamdani.Vote]) -> None:
        self._output, self._votes = output, votes
        shapes = [cast(Shape, term.shape) for term in output.terms.values()]
        self.numbers = _symbols([number for shape in shapes for number in shape.parameters])
        self.varying = _symbols([value for vote in votes for value in vote[1:]])
        self._plan = lru_cache(maxsize=64)(self._trace)

    def __call__(self, *arrays: Floats) -> Floats:
        count = len(self.numbers)
        plan = self._plan(tuple(float(array.flat[0]) for array in arrays[:count]))
        columns = {str(s.index): a for s, a in zip(self.varying, arrays[count:], strict=True)}
        return np.broadcast_to(plan.run_block(columns)[0], arrays[0].shape)

    def _trace(self, numbers: tuple[float, ...]) -> Plan[str]:
        tape = Tape()
        given: dict[int, Value] = {s.index: n for s, n in zip(self.numbers, numbers, strict=True)}
        given |= {symbol.index: tape.input(str(symbol.index)) for symbol in self.varying}

        def filled(values: Sequence[Value]) -> tuple[Value, ...]:
            return tuple(given[v.index] if isinstance(v, Symbol) else v for v in values)

        def moved(term: Term) -> Term:
            shape = cast(Shape, term.shape)
            return replace(term, shape=replace(shape, parameters=filled(shape.parameters)))

        terms = {name: moved(term) for name, term in self._output.terms.items()}
        votes = (mamdani.Vote(terms[vote.term.name], *filled(vote[1:])) for vote in self._votes)
        value, fired = mamdani.defuzzify(replace(self._output, terms=terms), votes)
        return Plan.of(tape, {"result": select(fired, value, np.nan)})


def _symbols(values: Sequence[Value]) -> list[Symbol]:
    return list({value.index: value for value in values if isinstance(value, Symbol)}.values())

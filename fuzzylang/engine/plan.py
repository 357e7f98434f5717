"""A flat list of primitive steps, and its interpreters for arrays and for one row."""

import math
import operator
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Generic, TypeVar

import numpy as np
from numpy.typing import NDArray

from fuzzylang.engine.lookups import Lookup
from fuzzylang.model.primitives import UFUNCS, Routine, Step, Tape, Value, is_constant, select

Floats = NDArray[np.float64]
Key = TypeVar("Key", bound=Hashable)

_ON_FLOATS: dict[str, Callable[..., float]] = {
    "add": operator.add,
    "subtract": operator.sub,
    "multiply": operator.mul,
    "divide": lambda a, b: a / b if b else a * math.copysign(math.inf, b),
    "min": lambda a, b: a if a < b or a != a else b,
    "max": lambda a, b: a if a > b or a != a else b,
    "less": lambda a, b: 1.0 if a < b else 0.0,
    "less_equal": lambda a, b: 1.0 if a <= b else 0.0,
    "equal": lambda a, b: 1.0 if a == b else 0.0,
    "abs": abs,
    "sqrt": lambda a: math.sqrt(a) if a >= 0 else math.nan,
    "select": lambda flag, then, otherwise: then if flag else otherwise,
}


def apply(step: Step, arguments: Sequence[Any]) -> Floats:
    """One step on arrays of rows, with constants as plain numbers."""
    if step.op == "select":
        return np.asarray(np.where(*arguments))
    if step.op == "call":
        return np.asarray(step.detail(*np.broadcast_arrays(*arguments)))
    return np.asarray(UFUNCS[step.op](*arguments), dtype=np.float64)


def replay(step: Step, arguments: Sequence[Value], tape: Tape) -> Value:
    """Record a step on another tape, with a `Routine` spelt out and constants worked out."""
    op, _, detail = step
    if not arguments:
        return tape.input(detail) if op == "input" else detail
    if op == "select":
        return select(*arguments)
    if not (isinstance(detail, Routine) or all(map(is_constant, arguments))):
        return tape.record(op, *arguments, detail=detail)
    with np.errstate(all="ignore"):
        if isinstance(detail, Routine):
            return detail(*arguments)
        return apply(step, [np.array([argument]) for argument in arguments]).item()


@dataclass(frozen=True, eq=False)
class Plan(Generic[Key]):
    """The steps that some wanted values need, and the step that gives each."""

    steps: tuple[Step, ...]
    results: Mapping[Key, int]

    @classmethod
    def of(cls, tape: Tape, wanted: Mapping[Key, Value]) -> "Plan[Key]":
        results = {key: tape.index(value) for key, value in wanted.items()}
        needed = set(results.values())
        for index in reversed(range(len(tape.steps))):
            if index in needed:
                needed.update(tape.steps[index].arguments)
        moved = {old: new for new, old in enumerate(sorted(needed))}
        steps = tuple(
            Step(op, tuple(moved[argument] for argument in arguments), detail)
            for op, arguments, detail in map(tape.steps.__getitem__, moved)
        )
        return cls(steps, {key: moved[index] for key, index in results.items()})

    def inlined(self) -> "Plan[Key]":
        """The same plan with each `Routine` replaced by its own steps."""
        if not any(isinstance(step.detail, Routine) for step in self.steps):
            return self
        tape = Tape()
        values: list[Value] = []
        for step in self.steps:
            values.append(replay(step, [values[index] for index in step.arguments], tape))
        return Plan.of(tape, {key: values[index] for key, index in self.results.items()})

    @cached_property
    def spent(self) -> list[list[int]]:
        """For each step, the values that nothing after it needs."""
        last = {a: index for index, step in enumerate(self.steps) for a in step.arguments}
        kept = set(self.results.values())
        spent: list[list[int]] = [[] for _ in self.steps]
        for argument, index in last.items():
            if argument not in kept:
                spent[index].append(argument)
        return spent

    @cached_property
    def width(self) -> int:
        """The most values that are alive at once."""
        births = [step.op != "constant" for step in self.steps]
        deaths = [sum(births[index] for index in spent) for spent in self.spent]
        return int(np.cumsum(np.subtract(births, deaths)).max(initial=1))

    def run_block(self, columns: Mapping[str, Floats]) -> list[Any]:
        """The results, in order, for one block of rows. One that is constant is a plain number."""
        values: list[Any] = []
        for step, spent in zip(self.steps, self.spent, strict=True):
            if step.arguments:
                values.append(apply(step, [values[argument] for argument in step.arguments]))
            else:
                values.append(columns[step.detail] if step.op == "input" else step.detail)
            for index in spent:
                values[index] = None
        return [values[index] for index in self.results.values()]

    def run_row(self, row: Mapping[str, float]) -> dict[Key, float]:
        """The results for one row, to the same bits, without the overhead of arrays."""
        constants, inputs, program = self._for_rows
        values = constants.copy()
        for index, name in inputs:
            values[index] = row[name]
        with np.errstate(all="ignore"):
            for index, function, a, b, arguments in program:
                if arguments:
                    values[index] = function(*[values[argument] for argument in arguments])
                else:
                    values[index] = function(values[a], values[b])
        return {key: values[index] + 0.0 for key, index in self.results.items()}

    @cached_property
    def _for_rows(self) -> tuple[list[Any], list[tuple[int, str]], list[Any]]:
        """Steps with two arguments, nearly all of them, are laid out to need no inner loop."""
        steps = list(enumerate(self.steps))
        constants = [step.detail if step.op == "constant" else None for step in self.steps]
        inputs = [(index, step.detail) for index, step in steps if step.op == "input"]
        program = [
            (index, _ON_FLOATS.get(step.op) or self._through_arrays(step))
            + ((*step.arguments, ()) if len(step.arguments) == 2 else (0, 0, step.arguments))
            for index, step in steps
            if step.arguments
        ]
        return constants, inputs, program

    def _through_arrays(self, step: Step) -> Callable[..., float]:
        """NumPy's `exp` and the like can differ from Python's in the last bit, so keep to them."""
        if isinstance(step.detail, Lookup):
            return step.detail.of_one
        fixed = [self.steps[argument].op == "constant" for argument in step.arguments]

        def function(*values: float) -> float:
            arguments = [v if f else np.array([v]) for v, f in zip(values, fixed, strict=True)]
            return float(apply(step, arguments)[0])

        return function

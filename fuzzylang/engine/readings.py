"""What an input or a let is worth in a row, once its missing and range lines have had their say."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from fuzzylang.engine.bounds import Bounds
from fuzzylang.engine.status import State
from fuzzylang.model.operators import less
from fuzzylang.model.primitives import Value, both, clip, either, select
from fuzzylang.model.rulebase import Fact, Input, RuleBase
from fuzzylang.model.shapes import interpolate

_WHEN_MISSING = {"stop": State.MISSING, "use": State.FILLED, "skip": State.SKIPPED}
_WHEN_OUTSIDE = {"stop": State.OUTSIDE, "clamp": State.CLAMPED, "keep": State.OK}
_LARGEST_USUAL = 1e50  # small enough that a product of several is finite


@dataclass(frozen=True)
class VariableValue:
    """A variable as rules see it. Where it is `unknown` or has `failed`, `value` means nothing.

    `blank` is what `IS missing` tests. `failed` is set where it, or anything it reads, has no
    result; `state` then speaks only of the variable's own fault. `codes` has, for each of an
    input's special codes, where the cell held it.
    """

    value: Value
    state: Value
    unknown: Value
    blank: Value
    failed: Value
    codes: Mapping[float, Value] = field(default_factory=dict)


def read_input(variable: Input, cell: Value) -> VariableValue:
    """A cell is NaN if missing, infinite if invalid, and -1 for a category that is not listed."""
    codes = {code: np.equal(cell, code) for code in variable.special_codes}
    coded = either(*codes.values())
    missing = either(1.0 - np.equal(cell, cell), 0.0 if variable.when_code else coded)
    if isinstance(variable.scale, tuple):
        value, invalid = interpolate(cell, variable.scale), np.equal(abs(cell), math.inf)
    else:
        value = cell * variable.scale
        invalid = np.equal(abs(value), math.inf)
    reading = settle(variable, value, missing)
    if variable.when_code:
        skipped = variable.when_code == "skip"
        reading = replace(
            reading,
            value=reading.value if skipped else select(coded, variable.code_fill, reading.value),
            state=select(coded, _WHEN_MISSING[variable.when_code], reading.state),
            unknown=select(coded, float(skipped), reading.unknown),
            blank=either(reading.blank, coded),
        )
    state = select(invalid, State.INVALID, reading.state)
    return replace(reading, state=state, failed=state >= State.MISSING, codes=codes)


def usual_cells(base: RuleBase) -> dict[str, Bounds]:
    """For each input, bounds on the cells that do not stop a row. They serve only for speed."""
    found = {}
    for variable in base.inputs:
        ends = [-_LARGEST_USUAL, _LARGEST_USUAL]
        if variable.range and variable.when_outside == "stop" and variable.scale == 1:
            ends = [*variable.range, *variable.special_codes]
        found[variable.name] = Bounds(min(ends), max(ends), variable.when_missing != "stop")
    return found


def unrescued(reading: VariableValue, rows: Value) -> VariableValue:
    """An input that, in these rows, stops the row if it is missing, whatever its lines say."""
    stops = both(rows, reading.blank)
    state = select(both(stops, 1.0 - reading.failed), State.MISSING, reading.state)
    return replace(reading, state=state, failed=either(reading.failed, stops))


def settle(fact: Fact, value: Value, missing: Value, excused: Value = 0.0) -> VariableValue:
    """Apply `when missing` and `when outside`, except in `excused` rows, which have no value."""
    outside: Value = 0.0
    if fact.values:
        outside = value < 0
    elif fact.range:
        outside = either(less(value, fact.range[0]), less(fact.range[1], value))
    if fact.when_outside == "missing":
        missing, state = either(missing, outside), 0.0
    else:
        state = select(outside, _WHEN_OUTSIDE[fact.when_outside], State.OK)
    if fact.when_outside == "clamp" and fact.range:
        value = clip(value, *fact.range)
    missing = both(missing, 1.0 - excused)
    state = select(excused, State.OK, select(missing, _WHEN_MISSING[fact.when_missing], state))
    return VariableValue(
        value=select(missing, fact.fill, value) if fact.when_missing == "use" else value,
        state=state,
        unknown=missing if fact.when_missing == "skip" else 0.0,
        blank=0.0 if fact.when_missing == "stop" else missing,
        failed=state >= State.MISSING,
    )

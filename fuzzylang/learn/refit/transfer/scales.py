"""A `scale` line that brings the new population's numbers to the scale of the file's terms."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

import numpy as np

from fuzzylang.errors import FuzzyError, counted, listing, option
from fuzzylang.learn.arrays import Floats
from fuzzylang.learn.refit import trimming
from fuzzylang.learn.refit.constraints import known_numbers
from fuzzylang.learn.refit.observed import FEWEST_ROWS
from fuzzylang.learn.refit.transfer.columns import set_line
from fuzzylang.learn.rounding import significant
from fuzzylang.model import literals
from fuzzylang.model.build import build
from fuzzylang.model.rulebase import Input, RuleBase
from fuzzylang.syntax import edits, nodes, spelling
from fuzzylang.tables.columns import Encoder
from fuzzylang.tables.table import Batch, Table

Scale = float | tuple[tuple[float, float], ...]

_LEVELS = (0.02, 0.1, 0.25, 0.5, 0.75, 0.9, 0.98)
_FAR = 1000


def by_factor(variable: Input, text: str) -> Scale:
    """The input's scale, with its cells first multiplied by the factor in `text`."""
    try:
        factor = float(text)
    except ValueError:
        factor = 0.0
    if not 1e-15 < factor < 1e15:
        raise FuzzyError(
            f"the scale of `{variable.name}` must be a number above 0, such as 0.92, not `{text}`"
        )
    if isinstance(variable.scale, tuple):
        return tuple((significant(x / factor, 12), y) for x, y in variable.scale)
    return significant(variable.scale * factor, 15)


def by_quantiles(
    base: RuleBase, variable: Input, target: Table, old: Input, source: Table
) -> Scale:
    """A scale that maps the target's quantiles to the source's, as the `old` input reads them.

    A scale is flat beyond its ends, so it gets a far point at each, and no extreme is hidden.
    """
    xs, ys = (
        np.quantile(_numbers(base, *side), _LEVELS) for side in ((variable, target), (old, source))
    )
    xs, ys = np.array(
        [[significant(value) for value in side] for side in (xs, _through(old.scale, ys))]
    )
    points = {float(x): significant(float(np.median(ys[xs == x]))) for x in np.unique(xs)}
    (left, low), *_, (right, high) = *points.items(), max(points.items())
    if low == high:
        raise FuzzyError(
            f"`{variable.name}` has nearly one value only, so it has no quantiles to match"
        )
    if left > 0 and low > 0:
        points[0.0] = left = low = 0.0
    for side in (-_FAR, _FAR):
        points[significant(left + side * (right - left))] = significant(low + side * (high - low))
    return tuple(sorted(points.items()))


def scaled(base: RuleBase, scales: Mapping[str, Scale], notes: list[str]) -> RuleBase:
    """The file with these scales. Tests that they would break are restated in the new units."""
    changes = []
    for variable in (variable for variable in base.inputs if variable.name in scales):
        text = _spelt(scales[variable.name])
        changes.append(set_line(base, variable, "scale", text))
        was = f", and had `scale {_spelt(variable.scale)}`" if variable.scale != 1 else ""
        notes.append(f"`{variable.name}` has `scale {text}`{was}")
    if not changes:
        return base
    edited = build(edits.apply(base.source, changes))
    if not (broken := trimming.broken_expectations(edited, base)):
        return edited
    for digits in (4, 17):
        edited = build(edits.apply(base.source, [*changes, *_restated(base, scales, digits)]))
        if not (broken := trimming.broken_expectations(edited, base)):
            notes.append("the tests' applicants are restated in the new units")
            return edited
    tests = listing(map(spelling.text, dict.fromkeys(broken.values())), "and")
    raise FuzzyError(f"under the new scale, these tests would fail: {tests}; change them first")


def out_of_range(base: RuleBase, table: Table, batch: Batch) -> Iterator[str]:
    """A remark on each input of which many values, once scaled, are outside its range."""
    cells = Encoder(base, table).encode(batch)
    for variable in (variable for variable in base.inputs if variable.range):
        values = _through(variable.scale, known_numbers(variable, cells[variable.name]))
        count = int((np.clip(values, *variable.range or ()) != values).sum())
        if count > len(values) / 5:
            yield (
                f"`{variable.name}` is outside its range in {counted(count, 'row')}: "
                f"if its units differ, see {option('scale')}; if not, widen the range"
            )


def _restated(base: RuleBase, scales: Mapping[str, Scale], digits: int) -> Iterator[edits.Edit]:
    inputs = {variable.name: variable for variable in base.inputs if variable.name in scales}
    for node in (node for test in base.tests for node in test.node.walk()):
        if isinstance(node, nodes.Assignment) and node.value and node.name.text in inputs:
            variable, cell = inputs[node.name.text], literals.cell(node.value)
            if not isinstance(cell, str) and cell not in variable.missing_codes:
                value = _through(
                    _inverse(scales[variable.name]), _through(variable.scale, np.array(cell))
                )
                yield edits.Edit(
                    node.value.span, spelling.number(significant(float(value), digits))
                )


def _numbers(base: RuleBase, variable: Input, table: Table) -> Floats:
    encoder = Encoder(replace(base, variables={variable.name: variable}), table)
    cells = np.concatenate([encoder.encode(batch)[variable.name] for batch in table.batches()])
    if len(cells := known_numbers(variable, cells)) < FEWEST_ROWS:
        raise FuzzyError(
            f"{table.name} has {counted(len(cells), 'number')} for `{variable.name}`; "
            f"matching quantiles needs at least {FEWEST_ROWS}"
        )
    return np.asarray(cells)


def _through(scale: Scale, x: Floats) -> Floats:
    return np.interp(x, *np.transpose(scale)) if isinstance(scale, tuple) else x * scale


def _inverse(scale: Scale) -> Scale:
    return tuple(sorted((y, x) for x, y in scale)) if isinstance(scale, tuple) else 1 / scale


def _spelt(scale: Scale) -> str:
    if not isinstance(scale, tuple):
        return spelling.number(scale)
    return f"points({', '.join(f'{spelling.number(x)}: {spelling.number(y)}' for x, y in scale)})"

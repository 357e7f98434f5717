"""Cutting a variable's values into named bins."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from fuzzylang.analysis.outcomes.columns import Rows
from fuzzylang.engine.plan import Floats
from fuzzylang.model.rulebase import Input, Variable
from fuzzylang.tables.results import Scored

_BINS = 10


class Bins:
    """A bin for each value of a category, or for each tenth of the numbers in `reference`. Then
    come one for invalid cells and one for missing values."""

    def __init__(self, variable: Variable, reference: Floats) -> None:
        values = variable.values
        self._edges = np.arange(len(values) - 1.0) if values else _edges(reference)
        missing = "missing" if isinstance(variable, Input) else "no result"
        self.names = [*(values or _spans(variable, self._edges)), "invalid", missing]

    def places(self, values: Floats) -> Rows:
        odd = len(self._edges) + 1 + np.isnan(values)
        return np.where(np.isfinite(values), np.searchsorted(self._edges, values), odd)

    def tally(self, values: Floats, weights: Floats) -> Floats:
        return np.bincount(self.places(values), weights, len(self.names)).astype(float)


def values_of(variable: Variable, scored: Scored) -> Floats:
    """A variable's value in each row: NaN if blank or coded as missing, infinite if invalid."""
    if not isinstance(variable, Input):
        return scored.scores.outputs[variable.name]
    values = scored.inputs[variable.name]
    if variable.values:
        return np.where(values < 0, np.inf, values)
    return np.where(np.isin(values, variable.special_codes), np.nan, values)


def _edges(values: Floats) -> Floats:
    """The deciles of the values, as edges. A value that fills a tenth or more gets its own bin."""
    values = values[np.isfinite(values)]
    if not values.size:
        return values
    cuts, repeats = np.unique(np.quantile(values, np.arange(1, _BINS) / _BINS), return_counts=True)
    common = cuts[(repeats > 1) | (cuts == values.max())]
    return np.unique(np.r_[cuts, np.nextafter(common, -np.inf)])


def _spans(variable: Variable, edges: Floats) -> Iterator[str]:
    def shown(x: float) -> str:
        return str(np.datetime64(round(x), "D")) if variable.type == "date" else f"{x:.6g}"

    for low, high in pairwise([-np.inf, *edges, np.inf]):
        if high == np.inf:
            yield f"over {shown(low)}" if edges.size else "any value"
        elif np.nextafter(low, np.inf) == high:
            yield shown(high)
        else:
            below = np.nextafter(high, np.inf) in edges
            end = f"under {shown(np.nextafter(high, np.inf))}" if below else shown(high)
            start = "" if below else "up to "
            yield f"{start}{end}" if low == -np.inf else f"{shown(low)} to {end}"

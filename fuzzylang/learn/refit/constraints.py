"""A quick test of whether values for the parameters leave a file sound, for use inside a search.

Terms must keep their order and coverage, and tests must pass. Made-up applicants show whether a
promise breaks or anybody loses a result. `SafetyCheck` is the thorough test, for the final file.
"""

import math
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import TypeVar

import numpy as np

from fuzzylang.analysis.testing import holds
from fuzzylang.engine.graph import Graph
from fuzzylang.engine.status import State
from fuzzylang.learn.arrays import Floats
from fuzzylang.learn.refit.parameters import SHAPE_ROLES, Parameter
from fuzzylang.learn.refit.traced import Columns, TracedRules, by_place, reshaped
from fuzzylang.model.primitives import Value
from fuzzylang.model.rulebase import Input, RuleBase, Variable
from fuzzylang.model.shapes import Role, Shape, Singleton
from fuzzylang.tables.cells import read_cell

_Item = TypeVar("_Item")

# Made-up applicants: so many at random and, for each promise, so many sweeps of so many steps.
_MIXED, _SWEEPS, _STEPS = 600, 24, 24
_NARROWEST = 0.1  # the share of its width that a slope must keep
_LEVELS = (0.01, 0.5, 0.99)
_LOST = "`lost or defaulted"


def allowed_subset(items: Sequence[_Item], allowed: Callable[[list[_Item]], bool]) -> list[_Item]:
    """As many of the items as are allowed together, preferring the first; found by halving."""
    kept: list[_Item] = []
    pending = [list(items)] if len(items) else []
    while pending:
        part = pending.pop()
        if allowed(kept + part):
            kept += part
        elif len(part) > 1:
            pending += [part[len(part) // 2 :], part[: len(part) // 2]]
    return kept


def with_values(values: Floats, others: Floats, places: Sequence[int]) -> Floats:
    """A copy of `values` that takes its entries at these places from `others`."""
    return np.where(np.isin(np.arange(len(values)), places), others, values)


def watched(graph: Graph) -> dict[str, Value]:
    """The values that `Constraints` reads: each result, and a count of lost or default ones."""
    states = (graph.states[name] for name in graph.results)
    lost = sum((state >= State.DEFAULT) + 1.0 * (state > State.DEFAULT) for state in states)
    return {_LOST: lost, **graph.results}


class Constraints:
    """A test of values for the parameters: calling it says whether they keep the file sound.

    Only what held for the file's own values, `start`, is required. `traced` must give at least the
    values that `watched` picks.
    """

    def __init__(
        self,
        base: RuleBase,
        parameters: Sequence[Parameter],
        columns: Columns,
        traced: TracedRules,
        start: Floats,
    ) -> None:
        self._base, self._parameters = base, parameters
        self._shaping: dict[str, list[int]] = {}
        for index, parameter in enumerate(parameters):
            if parameter.role in SHAPE_ROLES:
                self._shaping.setdefault(parameter.variable, []).append(index)
        self._kept = lru_cache(maxsize=4096)(self._terms_kept)
        self._traced = traced
        self._promises = [p for p in base.promises if p.variable.text in columns]
        self._probes = self._made_up(columns)
        self._held_at_start = self._what_holds(start)

    def __call__(self, values: Floats) -> bool:
        return self.terms_are_sound(values) and bool(
            (self._what_holds(values) >= self._held_at_start).all()
        )

    def terms_are_sound(self, values: Floats) -> bool:
        """The quickest part: whether the terms keep their order and coverage."""
        return all(self._kept(name, tuple(values[at])) for name, at in self._shaping.items())

    def _terms_kept(self, name: str, values: tuple[float, ...]) -> bool:
        variable = self._base.variables[name]
        places = by_place([self._parameters[index] for index in self._shaping[name]], values)
        pairs = [(term.shape, reshaped(variable, term, places)) for term in variable.terms.values()]
        return terms_kept(variable, [(old, new) for old, new in pairs if old and new])

    def _made_up(self, columns: Columns) -> dict[str, Floats]:
        """Applicants to try values on: the tests', sweeps of each promised input, and random
        ones."""
        rng, probes = np.random.default_rng(0), {}
        for variable in self._base.inputs:
            cells = columns[variable.name]
            parts = [
                np.array(
                    [read_cell(variable, t.given.get(variable.name)) for t in self._base.tests]
                )
            ]
            for promise in self._promises:
                if promise.variable.text == variable.name:
                    parts.append(np.tile(_sweep(variable, cells), _SWEEPS))
                else:
                    parts.append(np.repeat(_random_cells(rng, cells, _SWEEPS), _STEPS))
            probes[variable.name] = np.concatenate([*parts, _random_cells(rng, cells, _MIXED)])
        rows = len(self._base.tests) + len(self._promises) * _SWEEPS * _STEPS + _MIXED
        return dict.fromkeys(columns, np.zeros(rows)) | probes

    def _what_holds(self, values: Floats) -> Floats:
        """A number for each promise, expectation and applicant, which falls if the promise breaks,
        the expectation fails or the applicant loses a result."""
        found = self._traced(values, self._probes)
        start, kept = len(self._base.tests), []
        for promise in self._promises:
            sweeps = found[promise.output.text][start : start + _SWEEPS * _STEPS]
            steps = np.diff(sweeps.reshape(_SWEEPS, _STEPS)) * (1 if promise.rises else -1)
            kept.append(not (steps < -1e-10 * np.nan_to_num(np.abs(sweeps)).max()).any())
            start += _SWEEPS * _STEPS
        for row, test in enumerate(self._base.tests):
            for expected in test.expectations:
                output = self._base.variables[expected.output]
                kept.append(holds(expected, _shown(output, float(found[output.name][row]))))
        return np.append(kept, -found[_LOST])


def terms_kept(variable: Variable, pairs: Sequence[tuple[Shape, Shape]]) -> bool:
    """Whether a variable's shapes, each given as old and new, keep their order and coverage."""
    if any(new.problem() or _too_steep(old, new) for old, new in pairs):
        return False
    if not (placed := [pair for pair in pairs if pair[0].knots]):
        return True
    olds, news = zip(*placed, strict=True)
    if (_order(olds, 1e-9) > _order(news, 0)).any():
        return False
    knots = [knot for shape in (*olds, *news) for knot in shape.knots]
    places = np.unique(np.clip([*knots, *(variable.range or ())], *variable.range or (None, None)))
    places = np.union1d(places, (places[1:] + places[:-1]) / 2)
    before, after = (np.max([s.grade(places) for s in shapes], axis=0) for shapes in (olds, news))
    points = all(isinstance(shape, Singleton) for shape in olds)
    return bool(points or (_gaps(after) <= _gaps(before) and after.min() >= before.min() / 2))


def _too_steep(old: Shape, new: Shape) -> bool:
    """Whether a slope has become all but a vertical edge."""
    if not {Role.POSITION, Role.GRADE}.issuperset(old.roles):
        return False
    placed = np.array([role is Role.POSITION for role in old.roles], dtype=bool)
    before, after = (np.diff(np.array(shape.parameters)[placed]) for shape in (old, new))
    return bool((after < _NARROWEST * before).any())


def _order(shapes: Sequence[Shape], margin: float) -> Floats:
    """Which shapes lie below which: by their tops, their middles and, if alike, their feet."""
    with np.errstate(all="ignore"):
        marks = np.array([[np.mean(s.crossings(y) or s.knots) for s in shapes] for y in _LEVELS])
    below = marks[:, :, None] < (marks - margin * abs(marks))[:, None, :]
    names = np.array([shape.name for shape in shapes])
    below[0] &= names[:, None] == names
    return np.asarray(below * 1.0)


def known_numbers(variable: Input, cells: Floats) -> Floats:
    """The cells that are neither blank, invalid nor a code for missing."""
    return cells[np.isfinite(cells) & ~np.isin(cells, variable.special_codes)]


def _gaps(cover: Floats) -> int:
    return int((np.diff(cover == 0, prepend=False) & (cover == 0)).sum())


def _sweep(variable: Input, cells: Floats) -> Floats:
    """Rising values, spread over those in the data."""
    known = known_numbers(variable, cells)
    if variable.range:
        known = known[(variable.range[0] <= known) & (known <= variable.range[1])]
    distinct = np.unique(known) if len(known) else np.array([math.nan])
    return np.quantile(distinct, np.linspace(0, 1, _STEPS), method="nearest")


def _random_cells(rng: np.random.Generator, cells: Floats, count: int) -> Floats:
    """Cells at random: half as they come in the data, and half with every value as likely."""
    common, rare = rng.choice(cells, count), rng.choice(np.unique(cells), count)
    return np.where(rng.random(count) < 0.5, common, rare)


def _shown(output: Variable, value: float) -> float | str | None:
    return None if math.isnan(value) else output.values[int(value)] if output.values else value

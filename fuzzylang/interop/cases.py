"""Made-up applicants at and around every breakpoint, with which to prove a copy of the rules."""

import math
from collections.abc import Iterable, Iterator, Mapping

import numpy as np
import polars as pl

from fuzzylang.analysis.records import quoted
from fuzzylang.analysis.search.inputs import Calculator, InputSearch
from fuzzylang.analysis.search.probes import Applicant, Probes, cells_of, spelt
from fuzzylang.engine.graph import Graph
from fuzzylang.engine.plan import Floats
from fuzzylang.interop.sql.results import input_headers
from fuzzylang.model.expressions import names_in
from fuzzylang.model.rulebase import Cell, Input, RuleBase
from fuzzylang.syntax import nodes, spelling
from fuzzylang.tables.percentages import likely_limit, written_in_percent
from fuzzylang.tables.results import kept_names

_SAMPLE, _BACKGROUNDS, _MIXED = 2000, 48, 40
_STEP = 1e-4
_HUGE = 1e15  # an end of a range past this stands for no end


def made_up_applicants(base: RuleBase, columns: Mapping[str, str]) -> pl.DataFrame:
    """A first column says what each applicant is there to try, and the others are the data's."""
    with np.errstate(all="ignore"):
        cases = list(_Cases(base).cases()) if base.inputs else [("the only case", {})]
    for input, largest in written_in_percent(base):  # an export does not score what is past this
        limit = likely_limit(largest)
        cases = [case for case in cases if not _is_past(input, case[1][input.name], limit)]
    headers = input_headers(base, columns)
    (title,) = kept_names(["case"], [*headers.values(), *(each.name for each in base.outputs)])
    frame = {title: pl.Series([words for words, _ in cases])}
    for name, header in headers.items():
        cells = [applicant[name] for _, applicant in cases]
        if any(isinstance(cell, str) for cell in cells):
            cells = [spelling.number(c) if isinstance(c, float) else c for c in cells]
        frame.setdefault(header, pl.Series(cells))
    return pl.DataFrame(frame)


def _is_past(input: Input, cell: Cell | None, limit: float) -> bool:
    return isinstance(cell, float) and abs(cell) > limit and cell not in input.special_codes


class _Cases:
    def __init__(self, base: RuleBase) -> None:
        self.base, self.graph, self.probes = base, Graph(base), Probes(base)
        self.results = Calculator(self.graph, self.probes, *self.graph.results.values())
        sample = self._drawn(_SAMPLE)
        given = np.isfinite(self.results(sample)).sum(axis=0)
        for input, largest in written_in_percent(base):
            given[abs(sample[:, self.probes.places[input.name]]) > likely_limit(largest)] = 0
        self.sample = sample[given == given.max()]
        self.backgrounds = self.sample[:_BACKGROUNDS]

    def cases(self) -> Iterator[tuple[str, Applicant]]:
        for input in self.base.inputs:
            yield from self._of_input(input)
        inputs = {nodes.Name(input.name) for input in self.base.inputs}
        for quantity, points in self.probes.breakpoints.items():
            if quantity not in inputs:
                yield from self._of_quantity(quantity, points)
        yield from self._of_rules()
        if (most := self.base.most_missing) is not None:
            spared = [input.name for input in self.base.inputs if input.when_missing != "stop"]
            for count in (most, most + 1):
                blanks = dict.fromkeys(spared[:count])
                yield f"{len(blanks)} missing", self.probes.applicant(self.sample[0]) | blanks
        for row in self._drawn(_MIXED, seed=1):
            yield "a mix of values", self.probes.applicant(row)

    def _edges(self, input: Input) -> set[float]:
        """An input's breakpoints and the ends of its range."""
        points = (*self.probes.breakpoints.get(nodes.Name(input.name), ()), *(input.range or ()))
        return {point for point in points if abs(point) < _HUGE} or {0.0, 1.0}

    def _drawn(self, count: int, seed: int = 0) -> Floats:
        """Random applicants, with no number so large that a loan system could not hold it."""
        rows = self.probes.sample(count, seed)
        for input, cells in zip(self.base.inputs, rows.T, strict=True):
            beyond = 2 * max(map(abs, self._edges(input))) or 1.0
            huge = abs(cells) >= _HUGE
            cells[huge] = cells_of(input, np.sign(cells[huge]) * beyond)
        return rows

    def _of_input(self, input: Input) -> Iterator[tuple[str, Applicant]]:
        name, groups = input.name, list[list[tuple[str, float]]]()
        if input.values:
            codes = range(-1 + input.has_others, len(input.values))
            groups.append([(f"is {spelt(input, code)}", code) for code in codes])
        elif input.date:
            groups.append([(f"is {spelt(input, day)}", day) for day in self.probes.points[name]])
        else:
            for group in _around(self._edges(input)):
                cells = cells_of(input, np.array([value for _, value in group]))
                groups.append([(words, c) for (words, _), c in zip(group, cells, strict=True)])
        place = self.probes.places[name]
        row = self.backgrounds[0]
        for group in groups:
            row = self._telling(place, [cell for _, cell in group])
            for words, cell in group:
                applicant = self.probes.applicant(row) | {name: spelt(input, float(cell))}
                yield f"{name} {words}", applicant
        others: list[Cell | None] = [None, *input.missing_codes, *(c for c, _ in input.reads)]
        for other in others:
            yield f"{name} is {spelling.cell(other)}", self.probes.applicant(row) | {name: other}

    def _telling(self, place: int, cells: list[float]) -> Floats:
        """The applicant for whom these cells change the most results, so that a slip shows."""
        rows = np.repeat(self.backgrounds, len(cells), axis=0)
        rows[:, place] = np.tile(cells, len(self.backgrounds))
        results = np.nan_to_num(self.results(rows)).reshape(-1, len(self.backgrounds), len(cells))
        changes = (np.diff(results, axis=2) != 0).sum(axis=(0, 2))
        row: Floats = self.backgrounds[changes.argmax()]
        return row

    def _of_quantity(
        self, quantity: nodes.Expression, points: Iterable[float]
    ) -> Iterator[tuple[str, Applicant]]:
        """A let, an output or a sum is brought to its breakpoints by moving one input at a time."""
        targets = [target for group in _around(points) for target in group]
        if not targets:
            return
        behind, waiting = set[str](), {name.text for name in names_in(quantity)}
        while waiting:
            behind |= waiting
            waiting = {other for name in waiting for other in self.base.reads[name]} - behind
        measure = Calculator(self.graph, self.probes, self.graph.row.amount(quantity).value)
        search = InputSearch(self.probes, measure, [n for n in self.probes.places if n in behind])
        values, title = measure(self.sample)[0], quoted(self.base, quantity)
        for words, target in targets:
            nearest = self.sample[np.argsort(abs(values - target))[:_BACKGROUNDS]]
            point = float(words.split()[-1])
            room = abs(target - point) / 2 or 1e-13 * abs(point)
            lows, highs = (np.full(len(nearest), target + way * room) for way in (-1, 1))
            rows, hit = search.aim(nearest, lows, highs)
            hit &= np.isfinite(self.results(rows)).any(axis=0)
            misses = (measure(rows)[0] - point) * np.sign(target - point)
            if hit.any():
                yield f"{title} {words}", self.probes.applicant(rows[hit.argmax()])
            elif (misses > 0).any():  # it moves in steps
                row = rows[np.where(misses > 0, misses, np.inf).argmin()]
                yield f"{title} {words.removeprefix('just ')}", self.probes.applicant(row)
            elif (exact := values == target).any():
                yield f"{title} {words}", self.probes.applicant(self.sample[exact.argmax()])

    def _of_rules(self) -> Iterator[tuple[str, Applicant]]:
        firings = {id(f.rule): f for each in self.graph.firings.values() for f in each}.values()
        if not firings:
            return
        strengths = Calculator(self.graph, self.probes, *(each.strength for each in firings))
        for firing, found in zip(firings, np.nan_to_num(strengths(self.sample)), strict=True):
            if found.max() > 0:
                line = self.base.source.position(firing.rule.span.start)[0]
                title = firing.rule.name.text if firing.rule.name else f"on line {line}"
                yield f"the rule {title} fires", self.probes.applicant(self.sample[found.argmax()])


def _around(points: Iterable[float]) -> Iterator[list[tuple[str, float]]]:
    """For each point, the values just below it, at it and just above it, and words for each."""
    ordered = sorted(points)
    for place, point in enumerate(ordered):
        gaps = (abs(point - other) / 4 for other in ordered[max(place - 1, 0) : place + 2])
        step = max(_STEP * min(abs(point) or 1.0, 1.0), abs(point) * 1e-9)
        step = 10.0 ** math.floor(math.log10(min([step, *filter(None, gaps)])))
        figure = spelling.number(point)
        yield [
            (f"just below {figure}", float(f"{point - step:.15g}")),
            (f"at {figure}", point),
            (f"just above {figure}", float(f"{point + step:.15g}")),
        ]

"""A rule base with any data, and every chart that can be drawn of them."""

from collections.abc import Iterator, Sequence
from functools import cache, cached_property
from typing import Any

import numpy as np

from fuzzylang.analysis.outcomes.cutoff_records import StrategyRow
from fuzzylang.analysis.outcomes.records import Evaluation
from fuzzylang.analysis.search.breakpoints import Breakpoints
from fuzzylang.analysis.search.probes import cells_of
from fuzzylang.engine.plan import Floats
from fuzzylang.engine.runner import Runner
from fuzzylang.engine.scorer import Scorer
from fuzzylang.engine.status import State
from fuzzylang.errors import FuzzyError
from fuzzylang.progress import advance
from fuzzylang.render.cutoff_charts import cutoff_charts
from fuzzylang.render.hiding import Hiding
from fuzzylang.render.outcome_charts import fairness_charts, outcome_charts, period_charts
from fuzzylang.render.pictures import Chart, Picture
from fuzzylang.render.responses import Responses
from fuzzylang.render.scales import LARGEST, Scale, marks_of
from fuzzylang.render.slices import hides_approvals
from fuzzylang.render.terms import polar_chart, terms_chart
from fuzzylang.render.validation import Validation, ValidationRequest
from fuzzylang.render.views.strategy import rows_apart
from fuzzylang.render.wording import term_meanings
from fuzzylang.tables.cells import read_cell
from fuzzylang.tables.reading import AS_FOUND, Reading
from fuzzylang.tables.results import Scored

_FEWEST_APPLICANTS, _MOST_APPLICANTS = 30, 300
_MOST_STEPS = 400_000  # of the engine, for all of those applicants together


class ReportData:
    """What a report draws on, each part computed on demand. `data` is a path, a frame or None."""

    def __init__(
        self,
        scorer: Scorer,
        data: Any = None,
        asked: ValidationRequest | None = None,
        reading: Reading = AS_FOUND,
        show_rows: bool = False,
    ) -> None:
        if data is None and asked:
            raise FuzzyError("outcomes, cut-offs and a challenger need a table of applicants")
        self.scorer, self.base, self._show_rows = scorer, scorer.base, show_rows
        self.validation = self.table = self.scored = self.weights = None
        self.scale = cache(self._scale)
        if data is not None:
            asked = ValidationRequest() if asked is None else asked
            self.validation = found = Validation(scorer, data, asked, reading)
            self.table, self.scored = found.table, found.scored
            self.weights = found.weights if asked.weight else None

    def notes(self) -> list[str]:
        """Remarks on how the data was read and what was skipped. They are not part of the page."""
        return self.validation.notes() if self.validation else []

    @property
    def evaluation(self) -> Evaluation | None:
        return self.validation.evaluation if self.validation else None

    @cached_property
    def hiding(self) -> Hiding | None:
        return Hiding(self.base, self.evaluation, self._show_rows) if self.evaluation else None

    @cached_property
    def cutoffs(self) -> list[StrategyRow]:
        """The rows of the strategy table that the page may show."""
        if not (found := self.validation and self.validation.strategy):
            return []
        if self._show_rows:
            return list(found.table)
        secret = self.hiding.approvals() if self.hiding else set()
        if found.today and self.evaluation and hides_approvals(self.evaluation):
            secret.add(found.today.approved)
        # Today's count stands in the tables by rule and by decision, with or without its row here.
        public = {found.today.approved} if found.today else set()
        grades, tenths = self.hiding.edges() if self.hiding else (set(), set())
        return rows_apart(found, secret, public | grades, tenths)

    @property
    def labels(self) -> dict[str, str]:
        return {output.name: output.label for output in self.base.outputs}

    @cached_property
    def scored_rows(self) -> Any:
        """The places of the rows that are scored."""
        return np.flatnonzero(self.scored.scores.scored if self.scored else [])

    @cached_property
    def applicants(self) -> tuple[dict[str, Floats], str]:
        """The applicants over whom a response is averaged, by input, and a description of them."""
        rng, inputs = np.random.default_rng(0), self.base.inputs
        affordable = _MOST_STEPS // (len(self.scorer.graph.tape.steps) + 1)
        size = min(max(affordable, _FEWEST_APPLICANTS), _MOST_APPLICANTS)
        if self.scored and len(self.scored_rows) >= _FEWEST_APPLICANTS:
            rows = rng.permutation(self.scored_rows)[:size]
            if self.weights is not None and (weights := self.weights[self.scored_rows]).any():
                rows = rng.choice(self.scored_rows, size, p=weights / weights.sum())
            cells = {name: column[rows] for name, column in self.scored.inputs.items()}
            return cells, f"{len(rows)} applicants drawn from the data"
        spread = {i.name: cells_of(i, self.scale(i.name).points(100)) for i in inputs}
        cells = {name: rng.choice(points, size) for name, points in spread.items()}
        for test in self.base.tests:
            row = {input.name: read_cell(input, test.given.get(input.name)) for input in inputs}
            if self.scorer.score_row(row)[1].scored:
                cells = {n: np.where(rng.random(size) < 1 / 3, cells[n], row[n]) for n in cells}
                return cells, f"{size} made-up applicants, variations on the test “{test.name}”"
        return cells, f"{size} made-up applicants, spread along every input"

    @cached_property
    def responses(self) -> Responses:
        return Responses(self.scorer.graph, self.applicants[0], self.scale)

    def term_charts(self) -> Iterator[Chart]:
        """Each variable's terms and histogram, if it has either, and each complex term."""
        for variable in self.base.variables.values():
            scale, terms = self.scale(variable.name), variable.terms.values()
            if scale.histogram or any(term.shape for term in terms):
                yield terms_chart(scale, term_meanings(self.base, variable))
            yield from (polar_chart(scale, t, self.scale) for t in terms if t.phase and t.shape)

    def picture(self, names: Sequence[str] = ()) -> Picture:
        """The named charts; with no names, the terms and the responses to single inputs."""
        charts = list(self.term_charts())
        for output in self.base.outputs:
            advance(f"plotting {output.name}")
            if names:
                charts += self.responses.charts_by_name(output, names)
            else:
                charts += self.responses.main_charts(output, None, 0)
        if names and self.evaluation:
            charts += outcome_charts(self.evaluation, self.labels)
            charts += [*period_charts(self.evaluation), *fairness_charts(self.evaluation)]
        if names and self.validation and self.validation.strategy:
            charts += cutoff_charts(self.validation.strategy, self.cutoffs)
        return Picture(charts, names, self.notes())

    @cached_property
    def _breakpoints(self) -> Breakpoints:
        return Breakpoints(self.base.variables, (rule.condition for rule in self.base.rules))

    def _scale(self, name: str) -> Scale:
        variable = self.base.variables[name]
        values = weights = None
        if self.scored:
            values = self._values(self.scored, name)
            drawn = abs(values) < LARGEST
            values, weights = values[drawn], None if self.weights is None else self.weights[drawn]
        numbers = self._breakpoints.numbers[name]
        if variable.type == "date" or (name in self._breakpoints.arithmetic and values is not None):
            numbers = set()
        marks = marks_of(variable.terms.values(), numbers)
        if variable.type == "number" and not marks and values is None:
            given = (test.given.get(name) for test in self.base.tests)
            marks = marks_of((), (cell for cell in given if isinstance(cell, float)))
        rounded = bool(self.hiding and name in self.hiding.variables)
        return Scale(self.base, variable, marks, values, weights, rounded)

    def _values(self, scored: Scored, name: str) -> Floats:
        """A variable's values as the rules saw them, with NaN for a blank, filled or not."""
        if name in scored.scores.outputs:
            return scored.scores.outputs[name]
        reading = self.scorer.graph.readings[name]
        wanted = {part: getattr(reading, part) for part in ("value", "state", "unknown", "failed")}
        found = Runner(self.scorer.graph.plan(wanted))(scored.inputs, len(scored.batch))
        known = (found["state"] <= State.CLAMPED) & (found["unknown"] + found["failed"] == 0)
        return np.where(known, found["value"], np.nan)

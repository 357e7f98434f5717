"""A scored table kept in memory, to sort, filter and read a page at a time."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache, partial
from pathlib import Path
from typing import Literal

import numpy as np
import polars as pl
from numpy.typing import NDArray

from fuzzylang.editing.criteria import matching
from fuzzylang.engine.plan import Floats
from fuzzylang.engine.scorer import Scorer
from fuzzylang.engine.status import State
from fuzzylang.errors import FuzzyError, counted
from fuzzylang.progress import advance
from fuzzylang.tables import dates
from fuzzylang.tables.cells import read_cell
from fuzzylang.tables.columns import Encoder, read_column, read_dates, survey_numbers
from fuzzylang.tables.reader import open_table
from fuzzylang.tables.reading import Reading
from fuzzylang.tables.results import Extra, Scored, score_batch
from fuzzylang.tables.run import beside, writing_for
from fuzzylang.tables.style import Style
from fuzzylang.tables.table import BATCH_CELLS, Batch, Table, as_text, joined
from fuzzylang.tables.writers import write_table
from fuzzylang.tables.writing import Writing

Places = NDArray[np.intp]
CellKind = Literal["number", "date", "text"]

_SAMPLE_ROWS = 300


@dataclass(frozen=True)
class RowSelection:
    """Which rows, and in what order. `criteria` are by column, and `remark` is a `RowRemark.key`.

    `order` has columns, each with whether it descends. Blanks come last either way.
    """

    criteria: Mapping[str, str] = field(default_factory=dict)
    remark: str | None = None
    order: Sequence[tuple[str, bool]] = ()

    def __hash__(self) -> int:
        return hash(repr(self))


@dataclass(frozen=True)
class ScoredColumn:
    """A column of the results. `letters` is the length of its longest cell, in a sample."""

    name: str
    kind: CellKind
    is_result: bool
    letters: int


@dataclass(frozen=True)
class RowRemark:
    """What happened to a `variable` in so many `rows`, and the `note` of the first of them.

    The variable is empty for rows that could not be split into cells.
    """

    key: str
    state: str
    variable: str
    scored: bool
    rows: int
    note: str


@dataclass(frozen=True)
class Overview:
    """A scored table in sum. `tallies` count the rows by value, for each output with values.

    `read_as` has remarks on how the table was read.
    """

    rows: int
    unscored: int
    columns: list[ScoredColumn]
    tallies: dict[str, list[tuple[str, int]]]
    remarks: list[RowRemark]
    read_as: list[str]


@dataclass(frozen=True)
class RowsPage:
    """Some of the `total` rows selected: each has its number, from 1, and then its cells."""

    total: int
    rows: list[list[object]]


class ScoredTable:
    """A table's rows with their results, exactly as `infer` gives them. Threads may share it."""

    def __init__(self, scorer: Scorer, table: Table, extras: Sequence[Extra] = ()) -> None:
        self._encoder = encoder = Encoder(scorer.base, table)
        parts, rows, self._unscored = [], 0, 0
        remarked: defaultdict[tuple[State, str], list[Places]] = defaultdict(list)
        for batch in table.batches():
            scored = score_batch(scorer, encoder, batch)
            parts.append(beside(batch, scored.frame(extras)))
            for what, places in _remarked(scored):
                remarked[what].append(places + rows)
            self._unscored += int((~scored.scores.scored).sum())
            rows += len(batch)
            advance(f"scoring: {counted(rows, 'row')}", batch.done)
        self._batch = joined(parts)
        self._own = dict(zip(self._batch.frame.columns, table.columns, strict=False))
        self._remarked = {what: np.concatenate(places) for what, places in remarked.items()}
        # Only its input can read a column of cells such as "10+ years", or of dates in a format.
        special = (i for i in scorer.base.inputs if not i.values and (i.reads or i.date_format))
        by_column = {encoder.columns[input.name]: input for input in special}
        self._inputs = {name: by_column[own] for name, own in self._own.items() if own in by_column}
        self._kinds = {name: self._kind(name) for name in self._batch.frame.columns}
        self._values = lru_cache(maxsize=8)(self._read_values)
        self._selected = lru_cache(maxsize=4)(self._select)

    def overview(self) -> Overview:
        frame, outputs = self._batch.frame, self._encoder.base.outputs
        sample = frame.gather_every(len(frame) // _SAMPLE_ROWS + 1)
        remarks = [
            RowRemark(
                key=_key(state, name),
                state=state.word,
                variable=name,
                scored=state <= State.DEFAULT,
                rows=len(places),
                note=frame["note"][int(places[0])],
            )
            for (state, name), places in self._remarked.items()
        ]
        return Overview(
            rows=len(frame),
            unscored=self._unscored,
            columns=[
                ScoredColumn(name, kind, name not in self._own, _longest(sample[name]))
                for name, kind in self._kinds.items()
            ],
            tallies={
                output.name: [(v, int((frame[output.name] == v).sum())) for v in output.values]
                for output in outputs
                if output.values
            },
            remarks=sorted(remarks, key=lambda remark: (remark.scored, -remark.rows)),
            read_as=list(self._encoder.table.remarks.values()),
        )

    def page(self, selection: RowSelection, start: int, end: int) -> RowsPage:
        """The selected rows from `start` to `end`. The table's own cells come as text."""
        places = self._selected(selection)
        shown = places[start:end]
        columns = [
            (as_text(cells) if cells.name in self._own else cells).to_list()
            for cells in self._batch.frame[shown]
        ]
        rows = zip((shown + 1).tolist(), *columns, strict=True)
        return RowsPage(len(places), [list(row) for row in rows])

    def write(self, target: Path, selection: RowSelection) -> None:
        """Save the selected rows as `infer_to` would."""
        places, step = self._selected(selection), BATCH_CELLS // self._batch.frame.width + 1

        def batches() -> Iterator[Batch]:
            for start in range(0, len(places) or 1, step):
                advance("writing the rows", start / (len(places) or 1))
                some = places[start : start + step]
                typed = {name: marks.gather(some) for name, marks in self._batch.typed.items()}
                yield Batch(self._batch.frame[some], typed)

        write_table(target, batches(), writing_for(self._encoder, target, Writing()))

    def _select(self, selection: RowSelection) -> Places:
        frame = self._batch.frame
        for name in (*selection.criteria, *(name for name, _ in selection.order)):
            if name not in self._kinds:
                raise FuzzyError(f'the results have no column "{name}"')
        kept = np.full(len(frame), selection.remark is None)
        for what, places in self._remarked.items():
            if _key(*what) == selection.remark:
                kept[places] = True
        for name, criterion in selection.criteria.items():
            read = partial(self._read_typed, name)
            kept &= matching(criterion, self._batch.text(name), self._values(name), read)
        places = np.flatnonzero(kept)
        if not selection.order:
            return places
        order = dict(selection.order)
        keys = pl.DataFrame([self._sort_key(name).gather(places) for name in order])
        ranks = pl.int_range(pl.len()).sort_by(
            [pl.nth(place) for place in range(len(order))],
            descending=list(order.values()),
            nulls_last=True,
            maintain_order=True,
        )
        return places.take(keys.select(ranks).to_series().to_numpy())

    def _sort_key(self, name: str) -> pl.Series:
        if (values := self._values(name)) is not None:
            return pl.Series(name, values, nan_to_null=True)
        return self._batch.text(name).str.to_lowercase().replace("", None)

    def _kind(self, name: str) -> CellKind:
        """What a column holds, judged by a sample of its cells. An ambiguous one is text."""
        if input := self._inputs.get(name):
            return "date" if input.date else "number"
        cells = self._batch.frame[name]
        if cells.dtype.is_numeric() or name not in self._own:
            return "number" if cells.dtype.is_numeric() else "text"
        sample = self._own_cells(name, len(cells) // _SAMPLE_ROWS + 1)
        kinds: tuple[CellKind, ...] = ("number", "date")
        for kind in kinds:
            with suppress(FuzzyError):
                values = _read(sample, kind, self._encoder.style)
                if np.isfinite(values).sum() > 2 * np.isinf(values).sum():
                    return kind
        return "text"

    def _own_cells(self, name: str, every: int = 1) -> Batch:
        """One column as a batch, under its header in the table; `every` takes a sample."""
        column, marks = self._own.get(name, name), self._batch.typed.get(name)
        cells = self._batch.frame[name].gather_every(every).to_frame(column)
        return Batch(cells, {} if marks is None else {column: marks.gather_every(every)})

    def _read_values(self, name: str) -> Floats | None:
        if self._kinds[name] == "text":
            return None
        cells, style = self._own_cells(name), self._encoder.style
        if input := self._inputs.get(name):
            values = read_column(input, cells, self._own[name], style)
        else:
            values = _read(cells, self._kinds[name], style)
        return np.where(np.isinf(values), np.nan, values)

    def _read_typed(self, name: str, typed: str) -> float:
        """A filter's number or date, which is written as the column's own are."""
        style, column = self._encoder.style, self._own.get(name, "")
        if self._kinds[name] == "date":
            value = dates.by_spelling(typed, style.orders.get(column, ("dmy",))[0])
        else:
            mark = "comma" if style.marks.get(column, ".")[0] == "," else "point"
            alone = open_table(pl.DataFrame({"typed": [typed]}), [], Reading(decimal=mark))
            value = _read(alone.read(), "number", Style(alone))[0]
        if name in self._inputs and not np.isfinite(value):
            value = read_cell(self._inputs[name], typed)
        return float(value) if np.isfinite(value) else np.nan


def _read(batch: Batch, kind: CellKind, style: Style) -> Floats:
    """Read a batch's only column: NaN for a blank, and infinite for a cell of another kind."""
    (column,) = batch.frame.columns
    if kind == "date":
        return read_dates(batch, column, style)
    return survey_numbers(batch, column, style).values


def _longest(cells: pl.Series) -> int:
    return max(map(len, as_text(cells).drop_nulls()), default=0)


def _remarked(scored: Scored) -> Iterator[tuple[tuple[State, str], Places]]:
    """For each state and variable, such as a missing income, the rows that have it.

    An unscored row is listed only under what stopped it.
    """
    patterns = defaultdict(list)
    for pattern, remarks in enumerate(scored.scores.remarks):
        for name, state in remarks.states:
            if remarks.scored or state > State.DEFAULT:
                patterns[state, name].append(pattern)
    for what, found in patterns.items():
        if len(places := np.flatnonzero(np.isin(scored.scores.pattern, found))):
            yield what, places


def _key(state: State, name: str) -> str:
    return f"{state.word}: {name}"

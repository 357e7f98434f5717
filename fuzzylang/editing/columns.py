"""A table's cells as the controls need them: a column as a new input, and a row as an applicant."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import date

import numpy as np
import polars as pl

from fuzzylang.analysis.explain.words import as_cell
from fuzzylang.editing.cached_table import CachedTable
from fuzzylang.editing.declaring import NewInput
from fuzzylang.errors import FuzzyError, counted, option
from fuzzylang.learn.data.headers import plain_label
from fuzzylang.learn.data.profile import Unusable, survey
from fuzzylang.model.rulebase import Input
from fuzzylang.render.scales import round_ends
from fuzzylang.syntax import spelling
from fuzzylang.tables.cells import read_cell, show_cell
from fuzzylang.tables.columns import Encoder
from fuzzylang.tables.numbers import two_ways
from fuzzylang.tables.reading import Reading
from fuzzylang.tables.results import Scored
from fuzzylang.tables.style import Ambiguous, Style
from fuzzylang.tables.table import as_text

_MOST_VALUES, _MOST_COMMON = 200, 20


@dataclass(frozen=True)
class ColumnSummary:
    """The `input` that would read the column, the share of its cells that are `missing`, and its
    `common` cells, the commonest first."""

    input: NewInput
    missing: float
    common: list[str]


def summarise(cached: CachedTable, header: str) -> ColumnSummary:
    column = cached.table.find(header)
    batch = cached.cells([column])
    try:
        found = survey(batch, column, Style(cached.table), keep=True)
    except Unusable as why:
        raise FuzzyError(f'the column "{column}" cannot be used: {why}') from None
    if len(found.values) > _MOST_VALUES:
        raise FuzzyError(
            f'the column "{column}" has {len(found.values):,} different values, too many to list'
        )
    input = NewInput(label=plain_label(column), column=column, missing_codes=found.codes)
    present = found.cells[~np.isnan(found.cells)]
    if found.values or found.date:
        input = replace(input, type="date" if found.date else "category", values=found.values)
    else:
        ends = round_ends(min(present.min(), 0), present.max(), 4)
        input = replace(
            input, range=ends, percent=found.percent, unit=found.unit, reads=found.reads
        )
    tally = batch.text(column).rename("cell").drop_nulls().value_counts(sort=True)
    return ColumnSummary(
        input, 1 - len(present) / len(batch), tally["cell"][:_MOST_COMMON].to_list()
    )


def applicant_in(scored: Scored, row: int) -> dict[str, str]:
    """A row's cells by input, respelt where need be to mean the same outside their table."""
    batch, table = scored.batch, scored.encoder.table
    if not 1 <= row <= len(batch):
        raise FuzzyError(f"there is no row {row:,}: {table.name} has {counted(len(batch), 'row')}")
    if fault := batch.faults.get(row - 1):
        raise FuzzyError(f"row {row:,} could not be split into cells: {fault}")
    cells = {}
    for input in scored.encoder.base.inputs:
        column = scored.encoder.columns[input.name]
        cell = as_text(batch.frame[column][row - 1 : row])[0]
        cell = _standing_alone(input, cell or "", scored.inputs[input.name][row - 1])
        if input.type == "number" and re.match(two_ways("."), cell):
            mark, doubts = scored.encoder.style.mark_of(column)
            if mark == "," or doubts:  # beside this table, 1.125 could be over a thousand
                cell = re.sub(r"\.\d{3}", r"\g<0>0", cell)
        cells[input.name] = cell
    return cells


def typed_beside(encoder: Encoder, typed: Mapping[str, str]) -> dict[str, str]:
    """Cells by input, typed as the table writes them, and respelt to mean the same outside it."""
    cells = dict(typed)
    for input in encoder.base.inputs:
        if (cell := typed.get(input.name)) and not (input.values or input.date_format):
            number = read_cell(input, cell, _reading_of(encoder, input, cell))
            if math.isfinite(number):
                cells[input.name] = _standing_alone(input, cell, number)
    return cells


def _reading_of(encoder: Encoder, input: Input, cell: str) -> Reading:
    """The decimal mark or the order of dates that a cell would have in its input's column."""
    style, cells = encoder.style, pl.Series(encoder.columns[input.name], [cell])
    try:
        if input.date:
            return Reading(dates=style.date_order(cells))
        return Reading(decimal="comma" if style.decimal_mark(cells) == "," else "point")
    except Ambiguous:
        marks = f"add {option('decimal', 'point')} or {option('decimal', 'comma')}"
        raise FuzzyError(
            f"{input.label} is {show_cell(cell)}, which reads two ways, and the table does not "
            f"settle which\n  hint: {'write a date as 2026-03-31' if input.date else marks}"
        ) from None


def _standing_alone(input: Input, cell: str, number: float) -> str:
    if math.isnan(number):
        return ""
    if input.values and 0 <= number < len(input.values) - input.has_others:
        return input.values[int(number)]
    if read_cell(input, cell) == number:
        return cell
    if math.isinf(number):
        return f"{cell} (unreadable)"
    if input.date:
        day = date.fromisoformat(str(as_cell(input, number)))
        return day.strftime(input.date_format) if input.date_format else day.isoformat()
    return spelling.number(number)

"""The one applicant to explain: a row of a table, values given by name, or both."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace

import numpy as np
import polars as pl

from fuzzylang.analysis.applicant import match_keys
from fuzzylang.errors import FuzzyError, counted, listing, nearest, option
from fuzzylang.model.rulebase import RuleBase
from fuzzylang.progress import advance
from fuzzylang.tables.cells import read_cell, show_cell
from fuzzylang.tables.columns import Encoder
from fuzzylang.tables.headers import key
from fuzzylang.tables.reading import AS_FOUND, Reading
from fuzzylang.tables.table import Batch, Table
from fuzzylang.tables.values import spelled


@dataclass(frozen=True, kw_only=True)
class ApplicantCells:
    """`cells` has each input as it was written, and `values` as the engine takes it.

    `fault` says why the row could not be split. `fractional` names the inputs that are known to
    take other values than whole numbers.
    """

    cells: Mapping[str, str | None]
    values: Mapping[str, float]
    row: int | None = None
    fault: str | None = None
    fractional: frozenset[str] = field(default_factory=frozenset)


def from_values(
    base: RuleBase,
    given: Mapping[str, object],
    over: ApplicantCells | None = None,
    reading: Reading = AS_FOUND,
) -> ApplicantCells:
    """Values by input name or by column. An input not given is as in `over`, or else missing."""
    names = [variable.name for variable in base.inputs]
    over = over or ApplicantCells(cells=dict.fromkeys(names), values=dict.fromkeys(names, math.nan))
    keys = match_keys(base, list(given))
    cells = {name: spelled(given[found]) for name, found in keys.items()}
    values = {
        v.name: read_cell(v, given[keys[v.name]], reading) for v in base.inputs if v.name in keys
    }
    return replace(over, cells={**over.cells, **cells}, values={**over.values, **values})


def typed_values(base: RuleBase, typed: Mapping[str, object]) -> dict[str, object]:
    """Values may be written as in a test: `missing`, or text between quotes."""
    inputs = {key(name): input for input in base.inputs for name in (input.column, input.name)}
    given = dict(typed)
    for name, text in typed.items():
        if key(name) not in inputs:
            names = [input.name for input in base.inputs]
            slip = nearest(name, names)
            hint = f"did you mean `{slip}`?" if slip else f"the inputs are {listing(names, 'and')}"
            where = option("set", name)
            raise FuzzyError(f"{where}: {base.source.name} has no such input\n  hint: {hint}")
        if isinstance(text, str):
            blank = text.strip().lower() == "missing" and "missing" not in inputs[key(name)].codes
            given[name] = None if blank else text.removeprefix('"').removesuffix('"')
    return given


def from_row(base: RuleBase, table: Table, row: int) -> ApplicantCells:
    """The applicant in a row of the table, where 1 is the first row under the header."""
    encoder, rows = Encoder(base, table), 0
    encoder.check_percentages()
    for start, batch in _numbered(table):
        rows = start + len(batch)
        if start < row <= rows:
            return _applicant(encoder, batch, row - start - 1, row)
    raise FuzzyError(f"there is no row {row:,}: {table.name} has {counted(rows, 'row')}")


def column_of(base: RuleBase, table: Table, name: str) -> str:
    """The column with this header, or else that of the input with this name."""
    columns = {variable.name: variable.column for variable in base.inputs}
    if name in columns and name not in table.headers:
        return table.find_all({name: columns[name]})[name]
    return table.find(name)


def find_row(base: RuleBase, table: Table, where: Mapping[str, object]) -> int:
    """The only row with these values in these columns, ignoring case and outer spaces."""
    texts = _loose(pl.Series([*map(spelled, where.values())], dtype=pl.String))
    wanted = dict(zip((column_of(base, table, name) for name in where), texts, strict=True))
    rows: list[int] = []
    for start, batch in _numbered(table):
        alike = [(_loose(batch.text(c)) == value).to_numpy() for c, value in wanted.items()]
        rows += (np.flatnonzero(np.all(alike, axis=0)) + start + 1).tolist()
    said = " and ".join(f"{column} = {show_cell(value)}" for column, value in where.items())
    if not rows:
        raise FuzzyError(f"no row of {table.name} has {said}")
    if len(rows) > 1:
        raise FuzzyError(
            f"{counted(len(rows), 'row')} of {table.name} have {said}\n"
            f"  hint: add another {option('where')}, "
            f"or use {option('row')} {listing(map(str, rows), limit=5)}"
        )
    return rows[0]


def _loose(cells: pl.Series) -> pl.Series:
    text = cells.fill_null("").str.normalize("NFC").str.strip_chars().str.to_lowercase()
    return text.str.replace(r"^(-?[0-9]+)\.0$", "${1}")


def _numbered(table: Table) -> Iterator[tuple[int, Batch]]:
    start = 0
    for batch in table.batches():
        advance("looking for the row", batch.done)
        yield start, batch
        start += len(batch)


def _applicant(encoder: Encoder, batch: Batch, place: int, row: int) -> ApplicantCells:
    columns = encoder.encode(batch)
    return ApplicantCells(
        cells={name: batch.text(column)[place] for name, column in encoder.columns.items()},
        values={name: float(values[place]) for name, values in columns.items()},
        row=row,
        fault=batch.faults.get(place),
        fractional=frozenset(name for name, xs in columns.items() if (np.floor(xs) < xs).any()),
    )

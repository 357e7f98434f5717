"""A scored table in memory, for a front that shows it a page at a time."""

from collections.abc import Mapping
from typing import Any

from fuzzylang.analysis.explain.reasons import Reasons
from fuzzylang.api.loaded import Loaded
from fuzzylang.editing.browsing import RowSelection, ScoredTable
from fuzzylang.errors import FuzzyError
from fuzzylang.tables.reader import open_table
from fuzzylang.tables.reading import Reading

__all__ = ["RowSelection", "ScoredTable", "scored_table"]


def scored_table(
    rules: Loaded,
    frame: Any,
    *,
    reasons: int = 0,
    sheet: str | None = None,
    encoding: str | None = None,
    separator: str | None = None,
    header: bool | None = None,
    decimal: str | None = None,
    dates: str | None = None,
    columns: Mapping[str, str] | None = None,
) -> ScoredTable:
    """Score a table into memory, as `infer` does. Rules that can give no reasons give none."""
    reading = Reading(sheet, encoding, separator, header, decimal, dates, columns)
    table = open_table(frame, (input.column for input in rules.base.inputs), reading)
    try:
        extras = [Reasons(rules.base, reasons)] if reasons else []
    except FuzzyError as error:
        extras, table.remarks["reasons"] = [], f"there are no reasons: {error}"
    return ScoredTable(rules.scorer, table, extras)

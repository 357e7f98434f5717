"""Python values of mixed types, as JSON, YAML, workbooks and object columns hold them."""

import json
import numbers
from collections.abc import Mapping, Sequence
from datetime import date, datetime, time
from decimal import Decimal

import numpy as np
import polars as pl

from fuzzylang.tables.table import Batch

# A reader gives `bytes` for a cell that is no text but whose spelling it knows, such as the JSON
# number 1.50, so that no digit of it changes on the way through.
Literal = bytes


def spelled(value: object) -> str | None:
    """A value as a cell shows it, or None if it stands for nothing."""
    match value:
        case None:
            return None
        case str():
            return value if value.isascii() else value.encode(errors="replace").decode()
        case bytes():
            return value.decode(errors="replace")
        case bool() | np.bool_():
            return "true" if value else "false"
        case int():
            return format(Decimal(value), "f")  # `str` refuses very long numbers
        case np.integer():
            return str(value)
        case Decimal():
            return None if value.is_nan() else str(value)
        case float() | np.floating():
            return None if value != value else str(value).removesuffix(".0")
        case numbers.Rational():
            return str(Decimal(int(value.numerator)) / int(value.denominator))
        case list() | dict():
            return spelled(_as_json(value))
        case np.datetime64():
            return None if np.isnat(value) else str(value.astype("datetime64[D]"))
    if type(value).__name__ in ("NAType", "NaTType", "MaskedConstant"):
        return None
    if isinstance(value, datetime) and value.time() == time():
        value = value.date()
    return value.isoformat() if isinstance(value, date) else spelled(str(value))


def _as_json(value: object) -> str:
    if isinstance(value, list):
        return f"[{', '.join(map(_as_json, value))}]"
    if isinstance(value, dict):
        pairs = (f"{_as_json(str(name))}: {_as_json(item)}" for name, item in value.items())
        return f"{{{', '.join(pairs)}}}"
    text = spelled(value)
    if isinstance(value, str | date):
        return json.dumps(text, ensure_ascii=False)
    return "null" if text is None else text


def column_of(values: Sequence[object]) -> tuple[pl.Series, pl.Series | None]:
    """Values as text, and which of them were no text, if any."""
    kinds = set(map(type, values)) - {type(None)}
    if kinds == {Literal}:
        cells = pl.Series(values=values, dtype=pl.Binary)
        try:
            return cells.cast(pl.String), cells.is_not_null()
        except pl.exceptions.PolarsError:
            pass  # a caller's own bytes need not be UTF-8
    cells = pl.Series(values=[spelled(value) for value in values], dtype=pl.String)
    if kinds <= {str}:
        return cells, None
    return cells, pl.Series([not isinstance(value, str) for value in values]) & cells.is_not_null()


def batch_of(
    columns: Mapping[str, Sequence[object] | pl.Series],
    rows: int,
    faults: Mapping[int, str] | None = None,
    done: float = 1.0,
) -> Batch:
    """A batch from columns that are lists of any values, or series already."""
    cells, typed = {}, {}
    for name, values in columns.items():
        cells[name], marks = (values, None) if isinstance(values, pl.Series) else column_of(values)
        if marks is not None:
            typed[name] = marks
    frame = pl.DataFrame(cells) if cells else pl.DataFrame(height=rows)
    return Batch(frame, typed, faults or {}, done)

"""Filters as a spreadsheet's COUNTIF takes them: `>=600`, `<>decline`, `500..600` or some words."""

import operator
import re
from collections.abc import Callable

import numpy as np
import polars as pl
from numpy.typing import NDArray

from fuzzylang.engine.plan import Floats
from fuzzylang.errors import FuzzyError

_COMPARISONS = {">=": operator.ge, "<=": operator.le, ">": operator.gt, "<": operator.lt}
_CRITERION = re.compile(r"\s*(>=|<=|<>|>|<|=)?(.*)", re.DOTALL)


def matching(
    criterion: str, cells: pl.Series, values: Floats | None, read: Callable[[str], float]
) -> NDArray[np.bool_]:
    """Which of a column's text `cells` meet the criterion. `=` alone finds the blanks.

    A column of numbers or dates also has `values`, and `read` gives the value of what was typed.
    Both are NaN for anything else.
    """
    found = _CRITERION.fullmatch(criterion)
    assert found
    sign, words = found[1], found[2].strip()
    if values is not None:
        if sign in _COMPARISONS and not words:  # it is still being typed
            return np.full(len(cells), True)
        low, dots, high = words.partition("..")
        if dots and not sign:
            lowest = _value(low, cells.name, read) if low else -np.inf
            highest = _value(high, cells.name, read) if high else np.inf
            return (values >= lowest) & (values <= highest)
        if sign in _COMPARISONS:
            return np.asarray(_COMPARISONS[sign](values, _value(words, cells.name, read)))
        if words and not np.isnan(value := read(words)):
            return np.asarray((values == value) != (sign == "<>"))
    lowered = cells.fill_null("").str.strip_chars().str.to_lowercase()
    if sign in ("=", "<>"):
        return np.asarray((lowered == words.lower()).to_numpy() != (sign == "<>"))
    # Among words, `< 1 year` is a value, and no comparison.
    holding = lowered.str.contains(criterion.strip().lower(), literal=True).to_numpy()
    if sign and words and not holding.any():
        raise FuzzyError(f'the filter on "{cells.name}" cannot compare: its cells are words')
    return holding


def _value(typed: str, column: str, read: Callable[[str], float]) -> float:
    if np.isnan(value := read(typed.strip())):
        raise FuzzyError(f'the filter on "{column}" cannot compare its cells with "{typed}"')
    return value

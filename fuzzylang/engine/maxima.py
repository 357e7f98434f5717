"""Searching any outline for the mean, the smallest and the largest of its maxima."""

from functools import partial
from typing import Any, NamedTuple

import numpy as np

from fuzzylang.engine.geometry import Ends
from fuzzylang.engine.outline import Cells, Union, Weights, concatenate
from fuzzylang.engine.plan import Floats
from fuzzylang.model.operators import TOLERANCE
from fuzzylang.model.shapes import Shape

_FIFTHS = np.arange(5) / 4
_TIE = 1 - TOLERANCE
_MOST_ROUNDS = 18
# Rounding makes any smooth peak look flat from close enough, so a plateau must show early.
_PLATEAU_ROUNDS = 6


class _Maxima(NamedTuple):
    """Stretches and single points at each row's greatest height, in order along the range."""

    cells: Cells
    plateau: Any
    height: Floats


def _true_top(ends: Ends, shape: Shape, y: Floats) -> Any:
    """The grade, held just below the peak everywhere but on the shape's closed-form top."""
    grade = shape.grade(y)
    if shape.top is None or shape.straight:
        return grade
    start, stop = np.clip(shape.top, *ends)
    ceiling = shape.grade(np.array([start])) * (1 - 10 * TOLERANCE)
    return np.where((start <= y) & (y <= stop), grade, np.minimum(grade, ceiling))


def _find(outline: Union, weights: Weights) -> _Maxima:
    low, high = outline.ends
    grade = partial(_true_top, outline.ends)
    cells = outline.cells(weights)
    rows = np.arange(weights[0].shape[1])
    row, y = np.append(cells.row, rows), np.append(cells.start, np.full(len(rows), high))
    found = [[row, y, y, outline.height(weights, row, y, grade), np.zeros(len(row), dtype=bool)]]
    best = np.zeros(len(rows))
    np.maximum.at(best, row, found[0][3])
    for round_ in range(_MOST_ROUNDS):
        heights = outline.heights(weights, cells, _FIFTHS, grade)
        most, least = heights.max(axis=0), heights.min(axis=0)
        np.maximum.at(best, cells.row, most)
        flat = least >= most * _TIE
        wide = (cells.stop - cells.start > 1e-9 * (high - low)) & (round_ < _PLATEAU_ROUNDS)
        found.append([*cells.only(flat), most[flat], wide[flat]])
        hopeful = ~flat & (2 * most - least >= best[cells.row] * _TIE)
        if not hopeful.any() or round_ == _MOST_ROUNDS - 1:
            places = cells.sample(_FIFTHS, outline.ends)
            y = places[heights.argmax(axis=0), np.arange(len(most))][hopeful]
            found.append([cells.row[hopeful], y, y, most[hopeful], np.zeros(len(y), dtype=bool)])
            break
        top = (heights >= most * _TIE)[:, hopeful]
        cells = cells.only(hopeful).quarters().only((top[:-1] | top[1:]).T.ravel())
    row, start, stop, heights, plateau = concatenate(found)
    kept = np.flatnonzero(heights >= best[row] * _TIE)
    kept = kept[np.lexsort((stop[kept], start[kept], row[kept]))]
    return _Maxima(Cells(row, start, stop).only(kept), plateau[kept], best)


def _where_there_is_height(result: Floats, maxima: _Maxima) -> Floats:
    return np.where(np.isnan(maxima.height), np.inf, np.where(maxima.height > 0, result, np.nan))


def smallest(outline: Union, weights: Weights) -> Floats:
    maxima = _find(outline, weights)
    result = np.full(len(maxima.height), np.inf)
    np.minimum.at(result, maxima.cells.row, maxima.cells.start)
    return _where_there_is_height(result, maxima)


def largest(outline: Union, weights: Weights) -> Floats:
    maxima = _find(outline, weights)
    result = np.full(len(maxima.height), -np.inf)
    np.maximum.at(result, maxima.cells.row, maxima.cells.stop)
    return _where_there_is_height(result, maxima)


def mean(outline: Union, weights: Weights) -> Floats:
    """Plateaus count by their length; lone peaks count, equally, only where there is none."""
    maxima = _find(outline, weights)
    row, start, stop = maxima.cells
    rows, middle = len(maxima.height), (start + stop) / 2
    apart = start[1:] - stop[:-1] > 1e-6 * (outline.ends[1] - outline.ends[0])
    run = np.cumsum(np.append(False, apart | (row[1:] != row[:-1])))[: len(row)]
    length = (stop - start) * (np.bincount(run, maxima.plateau) > 0)[run]
    has_plateau = np.bincount(row, length, rows) > 0
    share = np.where(has_plateau[row], length, 1 / np.bincount(run)[run])
    result = np.bincount(row, share * middle, rows) / np.bincount(row, share, rows)
    return _where_there_is_height(result, maxima)

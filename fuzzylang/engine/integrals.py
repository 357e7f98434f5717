"""The centroid and the bisector of any outline, by adaptive Gauss-Lobatto quadrature."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from fuzzylang.engine.outline import Cells, Outline, Weights, concatenate
from fuzzylang.engine.plan import Floats
from fuzzylang.model.operators import TOLERANCE

# Lobatto's four points and Kronrod's three between them, on 0 to 1, with the weights of each rule.
_INNER, _OUTER = 1 / np.sqrt(5), np.sqrt(2 / 3)
_POINTS = (1 + np.array([-1, -_OUTER, -_INNER, 0, _INNER, _OUTER, 1])) / 2
_FINE = np.array([77, 432, 625, 672, 625, 432, 77]) / 2940
_COARSE = np.array([1, 0, 5, 0, 5, 0, 1]) / 12
_ANTIDERIVATIVE = np.linalg.inv(np.vander(_POINTS, increasing=True)) / np.arange(1, 8)[:, None]
_MOST_ROUNDS = 22
_MOST_CELLS_OF_A_ROW = 20_000


def _dot(factors: Floats, heights: Floats) -> Floats:
    """In a fixed order, which a matrix product does not promise."""
    return np.asarray(sum(factor * height for factor, height in zip(factors, heights, strict=True)))


def _pieces(outline: Outline, weights: Weights) -> tuple[Cells, Floats, Floats]:
    """Cells on which the outline is smooth, with their areas and moments on a range of 0 to 1."""
    low, high = outline.ends
    rows = weights[0].shape[1]
    tolerance = 1e-11 if outline.straight else 1e-7
    cells, settled, pieces = outline.cells(weights), np.zeros(rows), []
    for rounds_left in reversed(range(_MOST_ROUNDS)):
        heights = outline.height(weights, cells.row, cells.sample(_POINTS, outline.ends))
        width = (cells.stop - cells.start) / (high - low)
        area = width * _dot(_FINE, heights)
        moment = area * (cells.start - low) / (high - low) + width**2 * _dot(
            _FINE * _POINTS, heights
        )
        error = width * sum(abs(_dot((_FINE - _COARSE) * f, heights)) for f in (1, _POINTS))
        total = settled + np.bincount(cells.row, area, rows)
        few = np.bincount(cells.row, minlength=rows) < _MOST_CELLS_OF_A_ROW
        rough = (error > np.maximum(tolerance * total, 1e-305)[cells.row]) & few[cells.row]
        done = ~rough if rounds_left else slice(None)
        settled += np.bincount(cells.row[done], area[done], rows)
        pieces.append([*cells.only(done), area[done], moment[done]])
        if not rough.any():
            break
        cells = cells.only(rough).quarters()
    row, start, stop, areas, moments = concatenate(pieces)
    return Cells(row, start, stop), areas, moments


def _where_there_is_area(result: Floats, total: NDArray[Any]) -> Floats:
    return np.where(np.isnan(total), np.inf, np.where(total > 1e-300, result, np.nan))


def centroid(outline: Outline, weights: Weights) -> Floats:
    low, high = outline.ends
    cells, areas, moments = _pieces(outline, weights)
    area, moment = np.bincount(cells.row, areas), np.bincount(cells.row, moments)
    return _where_there_is_area(low + (high - low) * (moment / area), area)


def bisector(outline: Outline, weights: Weights) -> Floats:
    cells, areas, _ = _pieces(outline, weights)
    order = np.lexsort((cells.start, cells.row))
    cells, areas = cells.only(order), areas[order]
    counts = np.bincount(cells.row)
    firsts, rows = np.cumsum(counts) - counts, np.arange(len(counts))
    passed = np.zeros((len(counts), counts.max() + 1))
    passed[cells.row, np.arange(len(areas)) - firsts[cells.row] + 1] = areas
    passed = np.cumsum(passed, axis=1)
    half = passed[:, -1:] / 2
    # The cell that first brings the area up to half, and the one that first takes it beyond.
    reaches = np.minimum((passed[:, 1:] < half * (1 - TOLERANCE)).sum(axis=1), counts - 1)
    exceeds = np.minimum((passed[:, 1:] <= half * (1 + TOLERANCE)).sum(axis=1), counts - 1)
    cell = cells.only(firsts + reaches)
    inside = _place_of_area(outline, weights, cell, half[:, 0] - passed[rows, reaches])
    in_gap = (cell.stop + cells.start[firsts + exceeds]) / 2
    return _where_there_is_area(np.where(reaches < exceeds, in_gap, inside), half[:, 0])


def _place_of_area(outline: Outline, weights: Weights, cells: Cells, area: Floats) -> Floats:
    """The place in each smooth cell that has this much of its area to the left."""
    heights = outline.height(weights, cells.row, cells.sample(_POINTS, outline.ends))
    coefficients = np.array([_dot(factors, heights) for factors in _ANTIDERIVATIVE])
    width = cells.stop - cells.start
    wanted = area * (outline.ends[1] - outline.ends[0]) / width
    s = np.zeros(len(area))
    for step in 0.5 ** np.arange(1, 46):
        further = s + step
        short = further * np.polynomial.polynomial.polyval(further, coefficients, False) <= wanted
        s = np.where(short, further, s)
    return np.asarray(cells.start + s * width)

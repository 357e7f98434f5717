"""Hill climbing: finding the row of numbers for which a function is highest."""

import math
from collections.abc import Callable, Collection, Mapping
from typing import NamedTuple

import numpy as np

from fuzzylang.analysis.search.partitions import Flags
from fuzzylang.analysis.search.rounding import round_between
from fuzzylang.engine.plan import Floats
from fuzzylang.model.operators import less

# A choice this large stands for "without limit".
FAR = 1e12
_ROUNDS = 25
_ZOOMS = 8
_RANDOM_MOVES = 64
# A climb ends when a round gains less than this share of the height.
_LEAST_GAIN = 1e-5
# The budget of one climb, in steps of arithmetic times rows.
_WORK = 6e8


class Extreme(NamedTuple):
    row: Floats
    value: float


def plainest(rows: Floats) -> int:
    """The position of the row with the fewest blanks, negative numbers and then digits."""
    oddities = 2 * np.isnan(rows).sum(axis=1) + (rows < 0).sum(axis=1)
    places = np.flatnonzero(oddities == oddities.min())[:200]
    return int(min(places, key=lambda place: len(repr(rows[place].tolist()))))


class Climber:
    """Climbs to the row with the greatest `height`, which costs about `cost` steps a row.

    `choices` has the values to try in each column that may change, with NaN for a blank.
    The `continuous` columns may also lie between their choices. One round
    tries at most `most_choices` for a column.
    """

    def __init__(
        self,
        height: Callable[[Floats], Floats],
        cost: int,
        choices: Mapping[int, Floats],
        continuous: Collection[int],
        most_choices: int = 64,
    ) -> None:
        self._height, self._cost = height, cost
        self._choices, self._most_choices = choices, most_choices
        self._continuous = {column: _ordinary(choices[column]) for column in continuous}
        self._random = np.random.default_rng(0)

    def climb(self, rows: Floats, most_starts: int = 12) -> Extreme:
        """Start from the highest of these rows. The value is NaN if no row was found with one."""
        moves = sum(min(len(values), self._most_choices) for values in self._choices.values())
        affordable = int(_WORK / ((moves + _RANDOM_MOVES) * (self._cost + 5 * rows.shape[1] + 1)))
        starts = min(max(affordable // _ROUNDS, 1), most_starts)
        rounds = min(max(affordable // starts, 2), _ROUNDS)
        heights = self._heights(rows)
        below_top = np.where(_rose(heights, heights.max()), -heights, -math.inf)
        best = np.argsort(below_top, kind="stable")[:starts]
        rows, heights, rising = rows[best], heights[best], np.arange(len(best))
        for _ in range(rounds if self._choices else 0):
            choices = {column: self._some(values) for column, values in self._choices.items()}
            before = heights[rising]
            rows[rising], after = self._step(rows[rising], before, choices, _RANDOM_MOVES)
            heights[rising] = after
            rising = rising[after > before + _LEAST_GAIN * np.nan_to_num(abs(after), posinf=0)]
            if not len(rising):
                break
        tops = np.flatnonzero(heights == heights.max())
        top = tops[[plainest(rows[tops])]]
        (row,), (height,) = self._zoom(rows[top], heights[top], min(rounds, _ZOOMS))
        return Extreme(row, float(height) if math.isfinite(height) else math.nan)

    def _heights(self, rows: Floats) -> Floats:
        return np.asarray(np.fmax(self._height(rows), -math.inf))

    def _some(self, values: Floats) -> Floats:
        """The ends and any blank, with a random few of the rest if they are too many."""
        blank, stated = values[np.isnan(values)], values[~np.isnan(values)]
        if len(stated) <= self._most_choices:
            return values
        some = self._random.choice(stated, self._most_choices - 2, replace=False)
        return np.hstack([stated.min(), stated.max(), some, blank])

    def _step(
        self, rows: Floats, heights: Floats, choices: Mapping[int, Floats], random_moves: int
    ) -> tuple[Floats, Floats]:
        """Find each column's best value alone. Then try the best 1, 2, 4… changes together."""
        values, tops = self._best_alone(rows, choices)
        ranks = np.argsort(np.argsort(-tops, axis=1, kind="stable"), axis=1)
        columns = list(choices)
        counts = 2 ** np.arange(len(columns).bit_length() + 1)
        tried = np.repeat(rows[None], len(counts), axis=0)
        for changed, count in zip(tried, counts, strict=True):
            worthwhile = (ranks < count) & _rose(heights[:, None], tops)
            changed[:, columns] = np.where(worthwhile, values, rows[:, columns])
        tried = np.concatenate([tried, self._moved_at_random(rows, random_moves)])
        results = self._heights(np.vstack([*tried])).reshape(len(tried), -1)
        best, reached = tried[results.argmax(axis=0), np.arange(len(rows))], results.max(axis=0)
        rose = _rose(heights, reached)
        return np.where(rose[:, None], best, rows), np.where(rose, reached, heights)

    def _best_alone(self, rows: Floats, choices: Mapping[int, Floats]) -> tuple[Floats, Floats]:
        """For each row and column, its best choice with the rest unchanged, and the height then."""
        lines = [varied(rows, column, values) for column, values in choices.items()]
        parts = np.split(self._heights(np.vstack(lines)), np.cumsum([*map(len, lines)])[:-1])
        parts = [part.reshape(len(rows), -1) for part in parts]
        best = [xs[part.argmax(axis=1)] for xs, part in zip(choices.values(), parts, strict=True)]
        return np.column_stack(best), np.column_stack([part.max(axis=1) for part in parts])

    def _moved_at_random(self, rows: Floats, count: int) -> Floats:
        """Copies with a few numbers moved together, which can follow a ridge between choices."""
        moved = np.repeat(rows[None], count, axis=0)
        size = 10 ** self._random.uniform(-2.5, 0, moved.shape[:2])
        for column, values in self._continuous.items():
            if count and len(values) > 1:
                fifth = len(values) // 5
                step = size * (values[-1 - fifth] - values[fifth])
                near = moved[..., column] + step * self._random.normal(size=size.shape)
                near = np.clip(round_between(near - step / 5, near + step / 5), *values[[0, -1]])
                moves = self._random.random(size.shape) < 2.5 / len(self._choices)
                moved[..., column] = np.where(moves, near, moved[..., column])
        return moved

    def _zoom(self, rows: Floats, heights: Floats, times: int) -> tuple[Floats, Floats]:
        """Try ever finer choices around one row, since a curve may peak between two of them."""
        choices = {c: xs for c, xs in self._continuous.items() if abs(rows[0, c]) < FAR}
        first = heights
        for _ in range(times if choices else 0):
            choices = {column: _finer(rows[0, column], xs) for column, xs in choices.items()}
            rows, heights = self._step(rows, heights, choices, random_moves=0)
            if heights == first:
                break
        return rows, heights


def varied(rows: Floats, column: int, values: Floats) -> Floats:
    """Each row once for each value, with that value in one column."""
    copies = np.repeat(rows, values.shape[-1], axis=0)
    copies[:, column] = np.broadcast_to(values, (len(rows), values.shape[-1])).ravel()
    return copies


def _rose(before: Floats, after: Floats) -> Flags:
    """Whether each value rose by more than rounding could account for."""
    with np.errstate(all="ignore"):
        return np.where(np.isfinite(before + after), less(before, after) > 0, before < after)


def _ordinary(values: Floats) -> Floats:
    return np.sort(values[abs(values) < FAR])


def _finer(x: float, values: Floats) -> Floats:
    """Round numbers from the choice below x to the one above it."""
    below, above = values[values < x], values[values > x]
    edges = np.linspace(below.max() if below.size else x, above.min() if above.size else x, 33)
    return round_between(edges[:-1], edges[1:], margin=0.0)

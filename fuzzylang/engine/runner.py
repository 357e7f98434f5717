"""Running a plan over any number of rows: in blocks, on all cores, compiled once that pays."""

import os
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from threading import Lock
from typing import TYPE_CHECKING, Generic

import numpy as np
from numpy.typing import NDArray

from fuzzylang.engine.bounds import Bounds, specialised
from fuzzylang.engine.lookups import Lookup
from fuzzylang.engine.plan import Floats, Key, Plan

if TYPE_CHECKING:
    from fuzzylang.engine.compiled import Compiled

# Compiling a step takes as long as NumPy needs for tens of thousands of rows of it, and loading
# the compiler as long as a hundred million steps on one row.
_ROWS_TO_COMPILE = 50_000
_WORK_TO_COMPILE = 1e8
# On one row, Python runs this many steps in the time that it takes to call machine code.
_STEPS_TO_COMPILE = 100
# A shorter plan pays if it keeps at most this share of the steps, and fits this share of the rows.
_MOST_STEPS_KEPT, _FEWEST_ROWS_FITTING = 0.9, 0.99
_SAMPLE_ROWS = 1_000

_BLOCK_ROWS = 16_384
_BLOCK_VALUES = 4_000_000
_CACHED_VALUES = 400_000


class Runner(Generic[Key]):
    """Small jobs never wait for the compiler. The results are the same with it and without.

    `usual` has bounds that most rows' inputs should keep within. Where it pays, a large job runs a
    shorter plan that relies on them, and then the whole plan on the other rows.
    """

    def __init__(
        self, plan: Plan[Key], jobs: int | None = None, usual: Mapping[str, Bounds] | None = None
    ) -> None:
        self.plan = plan.inlined()
        self._jobs = jobs or os.cpu_count() or 1
        self._usual = usual or {}
        self._shortens: bool | None = None
        self._rows_seen = 0
        self._row_lock = Lock()

    def expect(self, rows: float) -> None:
        """Say how many rows are coming, if that is more than have come."""
        self._rows_seen = max(self._rows_seen, int(rows))

    def __call__(self, columns: Mapping[str, Floats], rows: int) -> dict[Key, Floats]:
        self._rows_seen += rows
        enough = max(_ROWS_TO_COMPILE, _WORK_TO_COMPILE / (len(self.plan.steps) or 1))
        large = rows > 0 and self._rows_seen >= enough
        if large and self._shortens is None:
            self._shortens = self._shortening_pays(columns, rows)
        short = self._compiled_short if large and self._shortens else None
        compiled = short or (self._compiled if large else None)
        size = self._block_rows(rows, (compiled or self.plan).width)
        results = {key: np.empty(rows) for key in self.plan.results}
        unusual: list[NDArray[np.intp]] = []

        def run(start: int) -> None:
            stop = min(start + size, rows)
            block = {n: np.ascontiguousarray(c[start:stop], float) for n, c in columns.items()}
            with np.errstate(all="ignore"):
                if compiled:
                    values = compiled.run_block(block, stop - start)
                else:
                    values = self.plan.run_block(block)
                if short and not np.all(fits := values.pop()):
                    unusual.append(start + np.flatnonzero(fits == 0))
                for result, value in zip(results.values(), values, strict=True):
                    np.add(value, 0.0, out=result[start:stop])  # adding 0 turns -0 into 0

        starts = range(0, rows, size)
        if self._jobs > 1 and len(starts) > 1:
            with ThreadPoolExecutor(self._jobs) as pool:
                list(pool.map(run, starts))
        else:
            for start in starts:
                run(start)
        if unusual:
            places = np.concatenate(unusual)
            redone = self._for_any_row({n: c[places] for n, c in columns.items()}, len(places))
            for key, result in results.items():
                result[places] = redone[key]
        return results

    def _shortening_pays(self, columns: Mapping[str, Floats], rows: int) -> bool:
        """Whether the shorter plan saves enough steps, and fits enough of a sample of the rows.

        A numerical method outweighs any saving, and must not get the nonsense of an unusual row.
        """
        steps = self.plan.steps
        numerical = any(step.op == "call" and not isinstance(step.detail, Lookup) for step in steps)
        if numerical or not self._usual or len(self._short.steps) > _MOST_STEPS_KEPT * len(steps):
            return False
        sample = {name: column[:: rows // _SAMPLE_ROWS + 1] for name, column in columns.items()}
        with np.errstate(all="ignore"):
            return bool(np.mean(self._short.run_block(sample)[-1]) >= _FEWEST_ROWS_FITTING)

    def _block_rows(self, rows: int, width: int) -> int:
        """How many rows to score at a time, for a plan that holds `width` values for each row.

        Threads wait for each other between blocks, so a narrow plan gets larger ones, as long as
        every thread has several.
        """
        larger = min(_CACHED_VALUES // width, rows // (4 * self._jobs))
        return min(max(_BLOCK_ROWS, larger), max(_BLOCK_VALUES // width, 256))

    def one_row(self, row: Mapping[str, float]) -> list[float]:
        """The results in order, for row after row. A long plan is compiled at the first call."""
        with self._row_lock:
            return self._for_one_row(row)

    @cached_property
    def _for_one_row(self) -> Callable[[Mapping[str, float]], list[float]]:
        if len(self.plan.steps) > _STEPS_TO_COMPILE and self._compiled:
            return self._compiled.for_one_row()
        return lambda row: list(self.plan.run_row(row).values())

    @cached_property
    def _compiled(self) -> "Compiled | None":
        return compiled(self.plan)

    @cached_property
    def _short(self) -> Plan[object]:
        return specialised(self.plan, self._usual)

    @cached_property
    def _compiled_short(self) -> "Compiled | None":
        return compiled(self._short, self._usual)

    @cached_property
    def _for_any_row(self) -> "Runner[Key]":
        return Runner(self.plan, self._jobs)


def compiled(plan: Plan[Key], assumed: Mapping[str, Bounds] | None = None) -> "Compiled | None":
    """None where the system forbids executable memory, or the compiler's own library."""
    try:
        from fuzzylang.engine.compiled import Compiled

        return Compiled(plan, assumed)
    except OSError:
        return None

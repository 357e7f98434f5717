"""Running a plan over any number of rows: in blocks, on all cores, compiled once that pays."""

import os
import sys
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from typing import TYPE_CHECKING, Generic

import numpy as np

from fuzzylang.engine.plan import Floats, Key, Plan

if TYPE_CHECKING:
    from fuzzylang.engine.compiled import Compiled

# Work is counted in steps times rows. NumPy does about 2e9 of it while the kernel loads.
PATIENCE = 2e9
_BLOCK_ROWS = 16_384
_BLOCK_VALUES = 4_000_000


class Runner(Generic[Key]):
    """After `patience` work in NumPy it loads the kernel. The results are the same either way."""

    def __init__(
        self, plan: Plan[Key], jobs: int | None = None, patience: float = PATIENCE
    ) -> None:
        self.plan = plan
        self._jobs = jobs or os.cpu_count() or 1
        self._patience = patience
        self._rows_seen = 0

    def __call__(self, columns: Mapping[str, Floats], rows: int) -> dict[Key, Floats]:
        self._rows_seen += rows
        compiled = self._compiled if self._kernel_pays() else None
        size = min(max(_BLOCK_VALUES // (compiled or self.plan).width, 256), _BLOCK_ROWS)
        results = {key: np.empty(rows) for key in self.plan.results}

        def run(start: int) -> None:
            stop = min(start + size, rows)
            block = {name: np.ascontiguousarray(c[start:stop]) for name, c in columns.items()}
            with np.errstate(all="ignore"):
                values = (
                    compiled.run_block(block, stop - start)
                    if compiled
                    else self.plan.run_block(block)
                )
            for result, value in zip(results.values(), values, strict=True):
                np.add(value, 0.0, out=result[start:stop])  # adding 0 turns -0 into 0

        starts = range(0, rows, size)
        if self._jobs > 1 and len(starts) > 1:
            with ThreadPoolExecutor(self._jobs) as pool:
                list(pool.map(run, starts))
        else:
            for start in starts:
                run(start)
        return results

    def _kernel_pays(self) -> bool:
        if "fuzzylang.engine.kernel" in sys.modules and self._rows_seen >= _BLOCK_ROWS:
            return True
        return self._rows_seen * len(self.plan.steps) >= self._patience

    @cached_property
    def _compiled(self) -> "Compiled":
        from fuzzylang.engine.compiled import Compiled

        return Compiled(self.plan)

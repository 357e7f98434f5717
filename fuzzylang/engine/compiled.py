"""A plan laid out for the kernel.

Steps that the kernel lacks (`exp`, `call` and the like) divide the plan into stages, and NumPy
runs them in between. A value that crosses stages has a row in the block; the others live only
in registers of the tile.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import count
from typing import Any

import numpy as np

from fuzzylang.engine import kernel
from fuzzylang.engine.plan import Floats, Plan, apply

_CODES = {op: code for code, op in enumerate(kernel.OPS)}


@dataclass(frozen=True)
class _Stage:
    code: Any
    constants: Floats
    registers: int
    between: list[int]


class Compiled:
    def __init__(self, plan: Plan[Any]) -> None:
        self._plan = plan
        steps = plan.steps
        inside = [step.op in _CODES for step in steps]
        stage_of: list[int] = []
        for step in steps:
            ready = (
                stage_of[a] + (not inside[a] and bool(steps[a].arguments)) for a in step.arguments
            )
            stage_of.append(max(ready, default=0))
        crossing = {*plan.results.values()} | {
            argument
            for index, step in enumerate(steps)
            for argument in step.arguments
            if not (inside[index] and inside[argument] and stage_of[index] == stage_of[argument])
        }
        stored = [index for index in sorted(crossing) if steps[index].op != "constant"]
        self._row = {index: row for row, index in enumerate(stored)}
        self._inputs = [(self._row[i], steps[i].detail) for i in stored if steps[i].op == "input"]
        members: list[list[int]] = [[] for _ in range(max(stage_of, default=0) + 1)]
        for index, step in enumerate(steps):
            if step.arguments:
                members[stage_of[index]].append(index)
        self._stages = [
            self._stage([i for i in indices if inside[i]], [i for i in indices if not inside[i]])
            for indices in members
        ]
        self.width = max(len(stored), 1)

    def _stage(self, indices: list[int], between: list[int]) -> _Stage:
        steps = self._plan.steps
        last_use = {argument: index for index in indices for argument in steps[index].arguments}
        code: list[tuple[int, ...]] = []
        constants: list[float] = []
        held: dict[int, int] = {}
        free: list[int] = []
        fresh = count()

        def hold(index: int) -> int:
            held[index] = free.pop() if free else next(fresh)
            return held[index]

        def operand(index: int, op: str) -> int:
            if steps[index].op == "constant" and (op != "select" or index not in held):
                constants.append(steps[index].detail)
                if op != "select":
                    return -len(constants)
                code.append((kernel.FILL, hold(index), -len(constants), 0, 0))
            elif index not in held:
                code.append((kernel.LOAD, hold(index), self._row[index], 0, 0))
            return held[index]

        for index in indices:
            op, arguments, _ = steps[index]
            operands = [operand(argument, op) for argument in arguments]
            code.append((_CODES[op], hold(index), *operands, 0, 0)[:5])
            if index in self._row:
                code.append((kernel.STORE, self._row[index], held[index], 0, 0))
            for value in (*arguments, index):
                if value in held and last_use.get(value, index) == index:
                    free.append(held.pop(value))
        table = np.array(code, dtype=np.int64).reshape(-1, 5)
        return _Stage(table, np.array(constants[::-1], dtype=np.float64), next(fresh), between)

    def run_block(self, columns: Mapping[str, Floats], rows: int) -> list[Any]:
        """As `Plan.run_block`."""
        steps = self._plan.steps
        block = _aligned(self.width, -(-rows // kernel.TILE) * kernel.TILE)
        block[:, rows:] = 0.0

        def value(index: int) -> Any:
            return block[self._row[index], :rows] if index in self._row else steps[index].detail

        for row, name in self._inputs:
            block[row, :rows] = columns[name]
        for stage in self._stages:
            tile = _aligned(stage.registers, kernel.TILE)
            kernel.run(stage.code, stage.constants, tile, block, rows)
            for index in stage.between:
                value(index)[:] = apply(steps[index], [value(a) for a in steps[index].arguments])
        return [value(index) for index in self._plan.results.values()]


def _aligned(rows: int, columns: int) -> Floats:
    """An empty array that starts on a cache line, so that no vector load straddles two."""
    spare = np.empty(rows * columns + 8)
    skip = -spare.ctypes.data % 64 // 8
    return spare[skip : skip + rows * columns].reshape(rows, columns)

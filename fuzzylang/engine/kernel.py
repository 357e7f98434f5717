"""The compiled interpreter: many steps of a plan over a tile of rows that stays in the cache.

One kernel serves every rule base, so it is compiled once and kept on disk. It has only the
operations that IEEE 754 rounds exactly, in the plan's order, and so gives NumPy's bits.
"""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numpy as np
from numba import njit

TILE = 256
OPS = (
    *("add", "subtract", "multiply", "divide", "min", "max", "less", "less_equal", "equal"),
    *("abs", "floor", "sqrt", "select", "load", "store", "fill"),
)
(
    (ADD, SUBTRACT, MULTIPLY, DIVIDE, MIN, MAX, LESS, LESS_EQUAL, EQUAL),
    (ABS, FLOOR, SQRT, SELECT, LOAD, STORE, FILL),
) = range(9), range(9, len(OPS))

_inline: Callable[[Any], Any] = njit(inline="always", error_model="numpy")


@_inline
def _binary(op: int, a: float, b: float) -> float:
    if op == ADD:
        return a + b
    if op == SUBTRACT:
        return a - b
    if op == MULTIPLY:
        return a * b
    if op == DIVIDE:
        return a / b
    if op == MIN:
        return a if (a < b) | (a != a) else b
    if op == MAX:
        return a if (a > b) | (a != a) else b
    if op == LESS:
        return 1.0 if a < b else 0.0
    if op == LESS_EQUAL:
        return 1.0 if a <= b else 0.0
    return 1.0 if a == b else 0.0


@_inline
def _sweep(op: int, tile: Any, to: int, a: int, b: int, constants: Any) -> None:
    """An operand is a register of the tile or, if negative, a constant counted from the end."""
    if b < 0:
        right = constants[b]
        for i in range(TILE):
            tile[to, i] = _binary(op, tile[a, i], right)
    elif a < 0:
        left = constants[a]
        for i in range(TILE):
            tile[to, i] = _binary(op, left, tile[b, i])
    else:
        for i in range(TILE):
            tile[to, i] = _binary(op, tile[a, i], tile[b, i])


@njit(nogil=True, error_model="numpy")
def run(code: Any, constants: Any, tile: Any, block: Any, rows: int) -> None:
    """Run `code` on each tile of a block. Each operation is named in its own branch, so that the
    compiler makes one vector loop for each."""
    for start in range(0, rows, TILE):
        for line in range(len(code)):
            op, to, a, b, c = (
                code[line, 0],
                code[line, 1],
                code[line, 2],
                code[line, 3],
                code[line, 4],
            )
            if op == MIN:
                _sweep(MIN, tile, to, a, b, constants)
            elif op == MAX:
                _sweep(MAX, tile, to, a, b, constants)
            elif op == ADD:
                _sweep(ADD, tile, to, a, b, constants)
            elif op == MULTIPLY:
                _sweep(MULTIPLY, tile, to, a, b, constants)
            elif op == SUBTRACT:
                _sweep(SUBTRACT, tile, to, a, b, constants)
            elif op == DIVIDE:
                _sweep(DIVIDE, tile, to, a, b, constants)
            elif op == LESS:
                _sweep(LESS, tile, to, a, b, constants)
            elif op == LESS_EQUAL:
                _sweep(LESS_EQUAL, tile, to, a, b, constants)
            elif op == EQUAL:
                _sweep(EQUAL, tile, to, a, b, constants)
            elif op == SELECT:
                for i in range(TILE):
                    then, otherwise = tile[b, i], tile[c, i]
                    tile[to, i] = then if tile[a, i] != 0 else otherwise
            elif op == ABS:
                for i in range(TILE):
                    tile[to, i] = abs(tile[a, i])
            elif op == FLOOR:
                for i in range(TILE):
                    tile[to, i] = np.floor(tile[a, i])
            elif op == SQRT:
                for i in range(TILE):
                    tile[to, i] = np.sqrt(tile[a, i])
            elif op == LOAD:
                for i in range(TILE):
                    tile[to, i] = block[a, np.uint64(start + i)]
            elif op == STORE:
                for i in range(TILE):
                    block[to, np.uint64(start + i)] = tile[a, i]
            else:
                value = constants[a]
                for i in range(TILE):
                    tile[to, i] = value


with suppress(RuntimeError):  # with nowhere to write, it is compiled in each process
    run.enable_caching()

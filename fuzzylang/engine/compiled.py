"""A plan as a chain of kernels.

Steps that a kernel cannot do (`exp`, `call` and the like) divide the plan into stages, and NumPy
runs them in between. Only a value that crosses from one stage to another needs an array.
"""

from collections.abc import Callable, Mapping
from contextvars import copy_context
from functools import partial
from typing import Any

import numpy as np

from fuzzylang.engine.bounds import Bounds, bounds_of
from fuzzylang.engine.kernel import LANES, Kernel, can_compile
from fuzzylang.engine.plan import Floats, Plan, apply
from fuzzylang.model.primitives import UFUNCS

# LLVM's time grows faster than a function's length.
_MOST_STEPS = 12_000


class Compiled:
    """A plan as machine code. Given `assumed` bounds on inputs, it is right only within them."""

    def __init__(self, plan: Plan[Any], assumed: Mapping[str, Bounds] | None = None) -> None:
        self._plan = plan
        steps = plan.steps
        inside = list(map(can_compile, steps))
        safe = [not bounds.may_be_nan for bounds in bounds_of(steps, assumed or {})]
        stage_of: list[int] = []
        members: dict[int, list[int]] = {}
        for index, step in enumerate(steps):
            ready = (stage_of[a] + (not inside[a]) for a in step.arguments if steps[a].arguments)
            stage_of.append(max([index // _MOST_STEPS, *ready]))
            if step.arguments:
                members.setdefault(stage_of[index], []).append(index)
        crossing = {*plan.results.values()} | {
            argument
            for index, step in enumerate(steps)
            for argument in step.arguments
            if not (inside[index] and inside[argument] and stage_of[index] == stage_of[argument])
        }
        self.width = max(sum(bool(steps[index].arguments) for index in crossing), 1)
        self._stages: list[Kernel | int] = []
        for _, indices in sorted(members.items()):
            if own := [index for index in indices if inside[index]]:
                self._stages.append(Kernel(steps, own, [i for i in own if i in crossing], safe))
            self._stages += [index for index in indices if not inside[index]]
        self._leaves = [(index, step) for index, step in enumerate(steps) if not step.arguments]

    def run_block(self, columns: Mapping[str, Floats], rows: int) -> list[Any]:
        """As `Plan.run_block`."""
        if rows < LANES:
            return self._plan.run_block(columns)
        values = {
            index: columns[step.detail] if step.op == "input" else step.detail
            for index, step in self._leaves
        }
        for stage in self._stages:
            if isinstance(stage, Kernel):
                values.update(zip(stage.writes, np.empty((len(stage.writes), rows)), strict=True))
                stage.bound([values[i] for i in (*stage.reads, *stage.writes)], rows)()
            else:
                step = self._plan.steps[stage]
                result = apply(step, [values[argument] for argument in step.arguments])
                values[stage] = np.ascontiguousarray(result, dtype=float)
        return [values[index] for index in self._plan.results.values()]

    def for_one_row(self) -> Callable[[Mapping[str, float]], list[float]]:
        """A function from a row to its results. It reuses its memory, so serves one at a time."""
        steps, results = self._plan.steps, list(self._plan.results.values())
        names = [step.detail for _, step in self._leaves if step.op == "input"]
        inputs = [index for index, step in self._leaves if step.op == "input"]
        made = (i for s in self._stages for i in (s.writes if isinstance(s, Kernel) else [s]))
        places = {i: place for place, i in enumerate(dict.fromkeys([*inputs, *made, *results]))}
        memory = np.zeros((len(places), LANES))
        values: dict[int, Any] = {index: memory[place] for index, place in places.items()}
        for index, step in self._leaves:
            if step.op == "constant":
                if index in places:
                    memory[places[index]] = step.detail
                values[index] = step.detail

        def in_numpy(index: int) -> Callable[[], object]:
            step, out = steps[index], values[index]
            arguments = [values[argument] for argument in step.arguments]
            if ufunc := UFUNCS.get(step.op):
                return partial(ufunc, *arguments, out=out)
            return lambda: np.copyto(out, apply(step, arguments))

        with np.errstate(all="ignore"):
            quietly = copy_context().run  # far quicker than setting NumPy's errors at each call
        calls = [
            stage.bound([values[i] for i in (*stage.reads, *stage.writes)], LANES)
            if isinstance(stage, Kernel)
            else partial(quietly, in_numpy(stage))
            for stage in self._stages
        ]
        # The row takes the first lane, and NumPy's indexing would take longer than the kernels.
        first_lane: Any = memory.reshape(-1).data[::LANES]
        wanted = [places[index] for index in results]

        def run(row: Mapping[str, float]) -> list[float]:
            for place, name in enumerate(names):
                first_lane[place] = row[name]
            for call in calls:
                call()
            return [first_lane[place] + 0.0 for place in wanted]

        return run

"""A plan as a chain of kernels.

Steps that a kernel cannot do (`exp`, `call` and the like) divide the plan into stages, and NumPy
runs them in between. Only a value that crosses from one stage to another needs an array.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np

from fuzzylang.engine.kernel import INSTRUCTIONS, LANES, Kernel
from fuzzylang.engine.plan import Floats, Plan, apply

# LLVM's time grows faster than a function's length.
_MOST_STEPS = 12_000


class Compiled:
    def __init__(self, plan: Plan[Any]) -> None:
        self._plan = plan
        steps = plan.steps
        inside = [step.op in INSTRUCTIONS for step in steps]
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
                self._stages.append(Kernel(steps, own, [i for i in own if i in crossing]))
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
                stage([values[index] for index in (*stage.reads, *stage.writes)], rows)
            else:
                step = self._plan.steps[stage]
                result = apply(step, [values[argument] for argument in step.arguments])
                values[stage] = np.ascontiguousarray(result, dtype=float)
        return [values[index] for index in self._plan.results.values()]

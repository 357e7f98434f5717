"""What happened to a run's rows, counted by status and by variable."""

from collections import Counter
from collections.abc import Iterator

import numpy as np

from fuzzylang.engine.status import State
from fuzzylang.errors import counted
from fuzzylang.tables.results import WHOLE_ROW, Scored

_FAULTS_SHOWN = 3


class Summary:
    def __init__(self) -> None:
        self.rows = 0
        self.unscored = 0
        self.states: Counter[tuple[State, str]] = Counter()
        self.faults: list[str] = []

    def add(self, scored: Scored) -> None:
        remarks = scored.scores.remarks
        counts = np.bincount(scored.scores.pattern, minlength=len(remarks)).tolist()
        self.rows += len(scored.batch)
        for remark, count in zip(remarks, counts, strict=True):
            self.unscored += 0 if remark.scored else count
            for name, state in remark.states:
                if count and (state >= State.DEFAULT or not remark.stopped):
                    self.states[state, name] += count
        self.faults = [*self.faults, *scored.batch.faults.values()][:_FAULTS_SHOWN]

    def lines(self) -> Iterator[str]:
        """The totals, then each state from the worst, with its commonest variables first."""
        scored = self.rows - self.unscored
        yield f"{counted(self.rows, 'row')}: {scored:,} scored, {self.unscored:,} unscored"
        for state in reversed(State):
            counts = [
                f"{'malformed rows' if name == WHOLE_ROW else name} {count:,}"
                for (found, name), count in self.states.most_common()
                if found == state
            ]
            if counts:
                yield f"  {state.word}: {', '.join(counts)}"
        yield from (f"  {fault.partition(': ')[0]}" for fault in self.faults)

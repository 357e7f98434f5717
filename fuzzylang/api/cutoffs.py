"""Choose a cut-off, and write it into the file."""

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

from fuzzylang.api.loaded import Loaded
from fuzzylang.model.rulebase import Cell
from fuzzylang.progress import IsCancelled, OnProgress, reporting_to
from fuzzylang.tables.reading import Reading

if TYPE_CHECKING:
    from fuzzylang.analysis.outcomes.cutoff_records import Strategy


class ChoosingCutoffs(Loaded):
    def cutoff(
        self,
        frame: Any,
        *,
        approve: float | str | None = None,
        bad_rate: float | str | None = None,
        gain: float | str | None = None,
        loss: float | str | None = None,
        at: float | str | None = None,
        target: str | None = None,
        bad: Cell | Iterable[Cell] = (),
        good: Cell | Iterable[Cell] = (),
        output: str | None = None,
        weight: str | None = None,
        outcomes: bool = True,
        sheet: str | None = None,
        encoding: str | None = None,
        separator: str | None = None,
        header: bool | None = None,
        decimal: str | None = None,
        dates: str | None = None,
        columns: Mapping[str, str] | None = None,
        progress: OnProgress | None = None,
        cancelled: IsCancelled | None = None,
    ) -> "Strategy":
        """The strategy table: what each cut-off approves of a table, and how many of those go bad.

        `approve` and `bad_rate`, as 0.7 or "70%", choose the most approvals within those limits.
        `at` gives the cut-off itself. `gain` and `loss`, each a number, a column or an output, add
        the profit, and choose the most of it if nothing else chooses. The result's `text` is the
        file with the choice, and `save` writes that. The other keywords are those of `evaluate`.
        """
        from fuzzylang.analysis.outcomes.cutoff_goal import Goal
        from fuzzylang.analysis.outcomes.cutoffs import strategy
        from fuzzylang.analysis.outcomes.evaluation import open_with_outcomes
        from fuzzylang.analysis.outcomes.reading import Target

        goal, said = (
            Goal.of(approve, bad_rate, gain, loss, at),
            Target.of(target, bad, good, output),
        )
        reading = Reading(sheet, encoding, separator, header, decimal, dates, columns)
        with reporting_to(progress, cancelled):
            table = open_with_outcomes(self.base, frame, said, weight, reading)
            return strategy(self.scorer, table, goal, said, weight=weight, outcomes=outcomes)

    def with_cutoff(self, cutoff: float, *, output: str | None = None) -> str:
        """The file's text with this cut-off, and with a `decision` output if it had none."""
        from fuzzylang.analysis.outcomes.cutoff_finding import find_line
        from fuzzylang.analysis.outcomes.ranking import choose_output
        from fuzzylang.analysis.outcomes.reading import Target

        line = find_line(self.base, choose_output(self.base, Target(output=output)))
        return line.written(cutoff).text

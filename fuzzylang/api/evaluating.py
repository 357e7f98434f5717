"""Measure a rule file against outcomes, or against an earlier population."""

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

from fuzzylang.api.loaded import Loaded
from fuzzylang.model.rulebase import Cell
from fuzzylang.progress import IsCancelled, OnProgress, reporting_to
from fuzzylang.tables.reading import Reading

if TYPE_CHECKING:
    from fuzzylang.analysis.outcomes.records import Drift, Evaluation


class Evaluating(Loaded):
    def evaluate(
        self,
        frame: Any,
        *,
        target: str | None = None,
        bad: Cell | Iterable[Cell] = (),
        good: Cell | Iterable[Cell] = (),
        output: str | None = None,
        weight: str | None = None,
        by: str | Iterable[str] | None = None,
        reference: str | Iterable[str] | Mapping[str, object] | None = None,
        baseline: Any = None,
        baseline_reading: Mapping[str, Any] | None = None,
        period: str | None = None,
        fail_on: str | Iterable[str] | Mapping[str, float] = (),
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
    ) -> "Evaluation":
        """Score a table, which is a path or a frame, and measure the results against its outcomes.

        `target`, `bad`, `good` and `output` override the file's `predicts` line, and
        `outcomes=False` reads none. `weight` names a column. `baseline` is an earlier table to
        measure drift from; it needs no outcomes. It is read as the table is, unless
        `baseline_reading` has its own keywords, such as {"decimal": "comma"}.

        `by` is one column or several, each as "sex", "age:25,62" or "branch:each". `reference`
        names the group to compare with: "male", "sex=male" or {"sex": "male"}. `period` is a
        column of dates, as "opened", "opened:quarter" or "opened:year". `fail_on` has limits, as
        "psi=0.25" or {"psi": 0.25}, and the result's `passed` says whether they are kept.
        """
        from fuzzylang.analysis.outcomes.evaluation import (
            evaluate,
            open_baseline,
            open_with_outcomes,
        )
        from fuzzylang.analysis.outcomes.reading import Target

        reading = Reading(sheet, encoding, separator, header, decimal, dates, columns)
        said = Target.of(target, bad, good, output)
        with reporting_to(progress, cancelled):
            return evaluate(
                self.scorer,
                open_with_outcomes(self.base, frame, said, weight, reading),
                said,
                weight=weight,
                by=by,
                reference=reference,
                baseline=open_baseline(self.base, baseline, reading, baseline_reading),
                period=period,
                fail_on=fail_on,
                outcomes=outcomes,
            )

    def drift(
        self,
        frame: Any,
        baseline: Any,
        *,
        weight: str | None = None,
        sheet: str | None = None,
        encoding: str | None = None,
        separator: str | None = None,
        header: bool | None = None,
        decimal: str | None = None,
        dates: str | None = None,
        columns: Mapping[str, str] | None = None,
        progress: OnProgress | None = None,
        cancelled: IsCancelled | None = None,
    ) -> "Drift":
        """How far each output and input has moved since the baseline. It needs no outcomes."""
        from fuzzylang.analysis.outcomes.stability import drift
        from fuzzylang.tables.reader import open_table

        reading = Reading(sheet, encoding, separator, header, decimal, dates, columns)
        inputs = [variable.column for variable in self.base.inputs]
        with reporting_to(progress, cancelled):
            table, earlier = (open_table(data, inputs, reading) for data in (frame, baseline))
            return drift(self.scorer, table, earlier, weight)

"""Pages and plots of a rule file."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from fuzzylang.api.loaded import Loaded
from fuzzylang.files import refuse_overwrite, write_text
from fuzzylang.model import build
from fuzzylang.model.rulebase import Cell
from fuzzylang.progress import IsCancelled, OnProgress, reporting_to
from fuzzylang.tables.reading import Reading

if TYPE_CHECKING:
    from fuzzylang.render.pictures import Picture


@dataclass(frozen=True)
class Report:
    """A whole page. `notes` say how the data was read, and why any outcomes were not measured.

    `failures` has a sentence for each limit in `fail_on` that is not kept.
    """

    html: str = field(repr=False)
    notes: list[str]
    failures: list[str]


class Reporting(Loaded):
    def report(
        self,
        path: str | PathLike[str] | None = None,
        frame: Any = None,
        *,
        all: bool = False,
        show_rows: bool = False,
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
        approve: float | str | None = None,
        bad_rate: float | str | None = None,
        gain: float | str | None = None,
        loss: float | str | None = None,
        at: float | str | None = None,
        challenger: "Loaded | str | PathLike[str] | None" = None,
        sheet: str | None = None,
        encoding: str | None = None,
        separator: str | None = None,
        header: bool | None = None,
        decimal: str | None = None,
        dates: str | None = None,
        columns: Mapping[str, str] | None = None,
        progress: OnProgress | None = None,
        cancelled: IsCancelled | None = None,
    ) -> Report:
        """One offline HTML page, which is also written to `path` if there is one.

        `frame` is a table, which makes it a validation report. The keywords of `evaluate` and
        `cutoff` add their sections, and `challenger` is another rule file to compare with. `all`
        draws every plot and folds no table. Only `show_rows` shows small counts and real cells.
        """
        from fuzzylang.analysis.outcomes.cutoff_goal import Goal
        from fuzzylang.analysis.outcomes.evaluation import several
        from fuzzylang.analysis.outcomes.reading import Target
        from fuzzylang.render.provenance import provenance
        from fuzzylang.render.report_data import ReportData
        from fuzzylang.render.report_page import report_page
        from fuzzylang.render.validation import ValidationRequest

        if isinstance(challenger, str | PathLike):
            challenger = Loaded(build.load(challenger))
        if path:
            read = [
                self.base.source.name,
                frame,
                baseline,
                challenger and challenger.base.source.name,
            ]
            refuse_overwrite(Path(path), [Path(f) for f in read if isinstance(f, str | PathLike)])
        asked = ValidationRequest(
            target=Target.of(target, bad, good, output),
            weight=weight,
            by=several(by),
            reference=several(reference),
            baseline=baseline,
            baseline_reading=baseline_reading,
            period=period,
            fail_on=fail_on,
            outcomes=outcomes,
            goal=Goal.of(approve, bad_rate, gain, loss, at),
            challenger=challenger.scorer if challenger else None,
        )
        reading = Reading(sheet, encoding, separator, header, decimal, dates, columns)
        with reporting_to(progress, cancelled):
            report = ReportData(self.scorer, frame, asked, reading, show_rows)
            facts = provenance(self.base.source, frame, baseline)
            html = report_page(report, facts, all, show_rows) + "\n"
        if path:
            write_text(Path(path), html)
        limits = report.evaluation.limits if report.evaluation else ()
        return Report(html, report.notes(), [limit.words for limit in limits if not limit.passed])

    def plot(
        self,
        *names: str,
        data: Any = None,
        target: str | None = None,
        bad: Cell | Iterable[Cell] = (),
        good: Cell | Iterable[Cell] = (),
        output: str | None = None,
        weight: str | None = None,
        by: str | Iterable[str] | None = None,
        period: str | None = None,
        sheet: str | None = None,
        encoding: str | None = None,
        separator: str | None = None,
        header: bool | None = None,
        decimal: str | None = None,
        dates: str | None = None,
        columns: Mapping[str, str] | None = None,
        progress: OnProgress | None = None,
        cancelled: IsCancelled | None = None,
    ) -> "Picture":
        """The named plots, or the terms and responses: a notebook shows it, `save` writes it."""
        from fuzzylang.analysis.outcomes.evaluation import several
        from fuzzylang.analysis.outcomes.reading import Target
        from fuzzylang.render.report_data import ReportData
        from fuzzylang.render.validation import ValidationRequest

        said = Target.of(target, bad, good, output)
        asked = ValidationRequest(target=said, weight=weight, by=several(by), period=period)
        reading = Reading(sheet, encoding, separator, header, decimal, dates, columns)
        with reporting_to(progress, cancelled):
            return ReportData(self.scorer, data, asked, reading).picture(names)

    def _repr_html_(self) -> str:
        from fuzzylang.render.report_data import ReportData
        from fuzzylang.render.report_page import notebook_view

        return notebook_view(ReportData(self.scorer))

"""An evaluation, with each figure's meaning beside it. A report shows parts of the same view.

A page is for passing on, so it hides small counts. Text and workbooks have every count.
"""

from collections.abc import Iterable, Iterator, Mapping
from typing import TYPE_CHECKING

from fuzzylang.analysis.outcomes.kinds import OutcomeKind
from fuzzylang.analysis.outcomes.records import Assessment, Evaluation
from fuzzylang.errors import counted, listing, option
from fuzzylang.render.breakdowns import show_fairness, show_inputs, show_periods
from fuzzylang.render.figures import amount, decimal, percent
from fuzzylang.render.sheet import Sheet
from fuzzylang.render.slices import (
    interval,
    p_value,
    show_slices,
    slice_cells,
    slice_headers,
    with_hidden_counts,
)
from fuzzylang.render.views.drift import show_stability
from fuzzylang.syntax import spelling

if TYPE_CHECKING:
    from fuzzylang.render.document import Document

_MOST_RULES = 40
LEVELS = {"pass": "pass", "watch": "WATCH", "fail": "FAIL", "unknown": "not judged"}


def show(found: Evaluation, sheet: Sheet) -> None:
    _opening(found, sheet, hide=False)
    if found.kind:
        sheet.heading("Figures")
        sheet.table(["", ">", ""], figures(found))
        show_cutoff(found, sheet)
    _auc_test(found, sheet)
    if found.kind and found.kind.has_classes:
        _confusion(sheet, found)
    _calibration(found, sheet, hide=False)
    _rules(sheet, found)
    show_inputs(found, sheet, hide=False, with_bands=sheet.everything)
    for column in found.fairness:
        show_fairness(found, column, sheet, hide=False)
    if found.stability:
        show_stability(found.stability, sheet)
    show_periods(found, sheet, hide=False)


def show_page(found: Evaluation, page: "Document") -> None:
    page.page_kind = "Evaluation"
    _opening(found, page, hide=not page.show_rows)
    show_sections(found, page)
    show_input_section(found, page)


def show_sections(
    found: Evaluation, page: "Document", labels: Mapping[str, str] | None = None
) -> None:
    """Write every section but the verdicts and the inputs. `labels` name the outputs."""
    from fuzzylang.render import outcome_charts as charts

    hide = not page.show_rows
    page.section("Against outcomes" if found.kind else "Results")
    if found.kind:
        page.tiles(figures(found))
        show_cutoff(found, page)
        page.charts(charts.outcome_charts(found, labels))
    _calibration(found, page, hide)
    if found.auc_test:
        page.section("Development against out-of-time")
        page.line("The baseline stands for development, and this table for what came later.")
        _auc_test(found, page)
    if found.stability or found.periods:
        page.section("Stability")
    if found.stability:
        show_stability(found.stability, page, with_hidden_counts(found) if hide else ())
    if found.periods:
        page.charts(charts.period_charts(found))
        show_periods(found, page, hide)
    if found.fairness:
        page.section("Fairness")
        page.charts(charts.fairness_charts(found))
    for column in found.fairness:
        show_fairness(found, column, page, hide)


def show_input_section(found: Evaluation, page: "Document") -> None:
    if found.inputs:
        page.section("Each input alone")
        show_inputs(found, page, not page.show_rows, with_bands=True)


def show_verdicts(verdicts: Iterable[Assessment], sheet: Sheet) -> None:
    rows = (
        [each.topic[0].upper() + each.topic[1:], LEVELS[each.level], each.words]
        for each in verdicts
    )
    sheet.table(["", "", ""], rows)


def subject(found: Evaluation, output: str) -> str:
    if not found.kind:
        return f"{output}, with no outcomes"
    bad = f" (bad: {listing(map(spelling.cell, found.bad))})" if found.bad else ""
    return f'{output} against "{found.target}"{bad}'


def row_counts(found: Evaluation, hide: bool = False) -> Iterator[str]:
    """Lines on how many rows were measured, unscored or left out. `hide` omits counts by cause."""
    left_out = sum(found.left_out.values())
    usable = (
        f"{found.measured:,} measured" if found.kind else f"{found.rows - found.unscored:,} scored"
    )
    said = f"{counted(found.rows, 'row')}: {usable}, {found.unscored:,} unscored"
    yield said + (f", {left_out:,} left out" if left_out else "")
    if found.unscored:
        rate = found.unscored_observed if found.has_bad_rate and not hide else None
        bad_rate = "" if rate is None else f"; their bad rate is {percent(rate)}"
        yield f"unscored: {_causes(found.unscored_causes, hide)}{bad_rate}"
    if left_out:
        yield f"left out: {_causes(found.left_out, hide)}"
    if found.undated:
        yield f"in no period: {_causes(found.undated, hide)}"
    for state, variables in found.substitutions.items():
        counts = (name if hide else f"{name} {rows:,}" for name, rows in variables.items())
        yield f"{state}: {', '.join(counts)}"
    if found.weight:
        yield f'Rates and figures are weighted by "{found.weight}"; counts of rows are not.'


def figures(found: Evaluation) -> Iterator[tuple[str, str, str]]:
    """Each figure's name, value and meaning."""
    if found.training_table and found.held_out and "auc" in found.held_out_figures:
        auc, rows = decimal(found.held_out.figures["auc"]), found.held_out.rows
        yield "Held-out AUC", auc, f"on {rows}; the rest are on the training table"
    if found.kind:
        yield from _FIGURES[found.kind](found)


def show_cutoff(found: Evaluation, sheet: Sheet) -> None:
    if found.cutoff:
        sheet.line(f"A row counts as predicted bad where {found.cutoff}.", "dim")


def _opening(found: Evaluation, sheet: Sheet, hide: bool) -> None:
    sheet.title(subject(found, found.output))
    leading = 1 if found.training_table else 0
    for verdict in found.verdicts[:leading]:
        sheet.line(verdict.words, "bold")
    for line in row_counts(found, hide):
        sheet.line(line)
    if found.verdicts[leading:]:
        sheet.heading("Verdicts")
        show_verdicts(found.verdicts[leading:], sheet)


def _auc_test(found: Evaluation, sheet: Sheet) -> None:
    if not (test := found.auc_test):
        return
    sheet.heading("The baseline against this table")
    tables = {
        "baseline": (test.baseline_measured, test.baseline_figures),
        "this": (found.measured, found.figures),
    }
    rows = [
        [
            name,
            f"{rows:,}",
            percent(f.bad_rate),
            percent(f.predicted_bad_rate),
            decimal(f.gini),
            decimal(f.ks),
            decimal(f.auc),
            interval(f.auc_interval),
            "",
        ]
        for name, (rows, f) in tables.items()
    ]
    change = [f"{test.difference:+.3f}", interval(test.difference_interval), p_value(test.p)]
    sheet.table(
        [
            "Table",
            ">Rows",
            ">Bad rate",
            ">Predicted",
            ">Gini",
            ">KS",
            ">AUC",
            ">95% interval",
            ">p",
        ],
        [*rows, ["difference", *[""] * 5, *change]],
    )
    if test.baseline_is_training:
        said = "The file was learned from the baseline, whose figures flatter it."
        if found.held_out and (auc := found.held_out_figures.get("auc")):
            said += f" Its held-out AUC was {decimal(auc)}, on {found.held_out.rows}."
        sheet.line(said, "dim")


def _calibration(found: Evaluation, sheet: Sheet, hide: bool) -> None:
    if found.calibration:
        sheet.heading(f"By tenth of {found.output}")
        bands = [(_span(band.low, band.high), band) for band in found.calibration]
        # On a page a band goes by its number, since its ends are two applicants' own results.
        numbered = [(str(at), band) for at, band in enumerate(found.calibration, 1)]
        title = "Band, the best first" if hide and found.has_bad_rate else found.output
        show_slices(found, sheet, title, numbered if hide else bands, hide)
    for output, grades in found.grades.items():
        sheet.heading(f"By {output}")
        show_slices(found, sheet, output, grades.items(), hide)
    if found.figures.jeffreys_p is not None:
        allows = "Each verdict allows for the number of tests in its table."
        sheet.line(f"Jeffreys p is small where risk is understated. {allows}", "dim")


def _causes(counts: Mapping[str, int], hide: bool) -> str:
    causes = (cause if hide else f"{rows:,} ({cause})" for cause, rows in counts.items())
    return listing(causes, "and", limit=6)


def _binary(found: Evaluation) -> Iterator[tuple[str, str, str]]:
    f = found.figures
    predicted = f"{percent(f.predicted_bad_rate)} was predicted"
    yield "Bad rate", percent(f.bad_rate), "" if f.predicted_bad_rate is None else predicted
    yield "AUC", decimal(f.auc), "how often a bad row ranks worse than a good one; 0.5 is chance"
    yield "Gini", decimal(f.gini), "the same, from 0 for chance to 1"
    yield "KS", decimal(f.ks), "the widest gap between the shares of bad and of good rows cut off"
    if f.brier is None or f.bad_rate is None:
        yield "Brier", "none", f"{found.output} has no probability; an `odds` line gives it one"
    else:
        flat = decimal(f.bad_rate * (1 - f.bad_rate), 4)
        yield "Brier", decimal(f.brier, 4), f"lower is better; the bad rate for all gets {flat}"
    yield from _accuracies(found)


def _accuracies(found: Evaluation) -> Iterator[tuple[str, str, str]]:
    f, sizes = found.figures, [sum(row) for row in found.confusion]
    always = f'always saying "{found.classes[sizes.index(max(sizes))]}" gets'
    yield "Accuracy", percent(f.accuracy), f"{always} {percent(f.majority_accuracy)}"
    if f.within_one is not None:
        majority = percent(f.majority_within_one)
        yield "Within one grade", percent(f.within_one), f"{always} {majority}"
    chance = percent(1 / sum(size > 0 for size in sizes))
    yield "Balanced accuracy", percent(f.balanced_accuracy), f"{always} {chance}"


def _errors(found: Evaluation) -> Iterator[tuple[str, str, str]]:
    f = found.figures
    yield "MAE", amount(f.mae), "the mean size of an error"
    yield "RMSE", amount(f.rmse), "the same, with large errors counting more"
    yield "Bias", amount(f.bias), "the mean result less the mean outcome"
    yield "R²", decimal(f.r2), "1 is perfect; the mean outcome for all gets 0"


_FIGURES = {
    OutcomeKind.BINARY: _binary,
    OutcomeKind.CLASSES: _accuracies,
    OutcomeKind.NUMBERS: _errors,
}


def _confusion(sheet: Sheet, found: Evaluation) -> None:
    sheet.heading("What happened (down) and what was predicted (across)")
    rows = zip(found.classes, found.confusion, strict=True)
    sheet.table(
        ["", *(f">{name}" for name in found.classes)],
        ([name, *map(amount, row)] for name, row in rows),
    )


def _span(low: float, high: float) -> str:
    return amount(low) if low == high else f"{amount(low)} to {amount(high)}"


def _rules(sheet: Sheet, found: Evaluation) -> None:
    if not found.rules:
        return
    sheet.heading("By rule, in the rows where it fires")
    shown = found.rules if sheet.everything else found.rules[:_MOST_RULES]
    sheet.table(
        ["Rule", "For", *slice_headers(found), ">Strength"],
        ([r.name, r.output, *slice_cells(found, r), decimal(r.strength, 2)] for r in shown),
    )
    if more := len(found.rules) - len(shown):
        advice = f"{option('everything', True)} shows them"
        sheet.line(f"and {counted(more, 'more rule')}; {advice}", "dim")

"""An evaluation by input, by period and by group. With `hide`, small counts are hidden."""

from fuzzylang.analysis.outcomes.records import Evaluation, Fairness, Figures, Group, InputUse
from fuzzylang.analysis.small_counts import FEWEST, hidden
from fuzzylang.errors import option
from fuzzylang.render.figures import amount, decimal, percent
from fuzzylang.render.sheet import Sheet
from fuzzylang.render.slices import (
    OBSERVED,
    hides_approvals,
    interval,
    p_value,
    rate,
    show_parts,
    show_parts_of_column,
    shown_in_full,
)


def show_inputs(found: Evaluation, sheet: Sheet, hide: bool, with_bands: bool) -> None:
    inputs = sorted(found.inputs, key=lambda input: -(input.information_value or 0))
    if any(input.verdict for input in inputs):
        sheet.heading("By input")
        sheet.table(
            ["Input", ">Information value", "Alone, it is"],
            ([i.name, decimal(i.information_value), i.verdict or ""] for i in inputs),
        )
        if not with_bands:
            more = "each input's bands, with their bad rates and points"
            sheet.line(f"{option('everything', True)} shows {more}.", "dim")
    if with_bands and inputs:
        sheet.heading("Each input's bands")
        sheet.line(
            "A band includes its upper end. Points are what the input adds to the score.", "dim"
        )
        # Two tables of one column could hide different neighbours, and so give each other away.
        grouped = {column.by: [group.rows for group in column.groups] for column in found.fairness}
        for input in inputs:
            groups, bands = grouped.get(input.column), [band.rows for band in input.bands]
            if not (hide and groups and (hidden(groups).any() or hidden(bands).any())):
                _bands(found, input, sheet, hide)


def _bands(found: Evaluation, input: InputUse, sheet: Sheet, hide: bool) -> None:
    bands = input.bands
    if hide and any(band.mean_result is not None for band in bands):
        # The total of unscored rows is public, so it could not stay hidden as a band's count.
        bands = tuple(band for band in bands if band.mean_result is not None or band.rows >= FEWEST)
    headers = [">Rows", ">Share", ">Bad rate", ">WoE", ">Mean points", f">Mean {found.output}"]
    rows = (
        [
            band.name,
            f"{band.rows:,}",
            percent(band.share),
            percent(band.bad_rate),
            decimal(band.woe, 2),
            amount(band.mean_points),
            amount(band.mean_result),
        ]
        for band in bands
    )
    show_parts(sheet, [input.name.lstrip(">"), *headers], rows, [b.rows for b in bands], hide)


def show_periods(found: Evaluation, sheet: Sheet, hide: bool) -> None:
    if not found.periods:
        return
    sheet.heading(f"By period of {found.period}")
    secret, most = hide and hides_approvals(found), None if sheet.everything or hide else 1
    headers = ["Period", ">Rows", ">PSI", "Verdict", ">Approved", ">Predicted"]
    rows = (
        [
            period.period,
            f"{period.rows:,}",
            decimal(period.psi),
            period.verdict,
            "" if secret else percent(period.approval_rate),
            rate(found, period.predicted),
            rate(found, period.observed),
            decimal(period.auc),
            ", ".join(f"{input.name} {input.psi:.2f}" for input in period.moved[:most]),
        ]
        for period in found.periods
    )
    headers += [f">{OBSERVED[found.kind]}", ">AUC", "Moved most"]
    show_parts_of_column(sheet, headers, rows, [period.rows for period in found.periods], hide)
    if any(period.psi is not None for period in found.periods):
        against = found.reference_period or "the baseline"
        sheet.line(f"PSI is of {found.output}, and of each input, against {against}.", "dim")


def show_fairness(found: Evaluation, column: Fairness, sheet: Sheet, hide: bool) -> None:
    groups, secret = column.groups, hide and hides_approvals(found)
    counts = [group.rows for group in groups]
    sheet.heading(f"By {column.by}")
    figures = [f">{header}" for header in _figures(found.figures)]
    approval = [f">{found.approving or ''}", ">Ratio", ">95% interval"]
    rows = (
        [
            group.name,
            f"{group.rows:,}",
            f"{group.unscored:,}" if group.unscored and not hide else "",
            *_figures(group.figures).values(),
            "" if found.kind and found.decision else amount(group.mean_result),
            *([""] * len(approval) if secret else _approval(group)),
            group.verdict or "",
        ]
        for group in groups
    )
    headers = ["Group", ">Rows", ">Unscored", *figures, f">Mean {found.output}", *approval]
    headers.append("Verdict")
    show_parts_of_column(sheet, headers, rows, counts, hide)
    unnamed = hide and any(g.name == column.reference and g.rows < FEWEST for g in groups)
    if found.decision and not unnamed:
        rows_with = f'share of rows where {found.decision} is "{found.approving}"'
        sheet.line(f'Ratio: the {rows_with}, over that in "{column.reference}".', "dim")
        sheet.line("Four fifths is a customary screen. No ratio settles what is lawful.", "dim")
    shown = shown_in_full(groups) if hide else list(groups)
    _errors(found, shown, sheet, secret)
    _gaps(found, column, shown, sheet)


def _approval(group: Group) -> list[str]:
    ratio = decimal(group.approval_ratio, 2)
    return [percent(group.approval_rate), ratio, interval(group.approval_ratio_interval, 2)]


def _figures(f: Figures) -> dict[str, str]:
    classes = f.within_one is not None
    return {
        "Bad rate": percent(f.bad_rate),
        "AUC": decimal(f.auc),
        "KS": decimal(f.ks),
        "Brier": decimal(f.brier, 4),
        "Accuracy": percent(f.accuracy) if classes else "",
        "Majority": percent(f.majority_accuracy) if classes else "",
        "Within one": percent(f.within_one),
        "MAE": amount(f.mae),
        "RMSE": amount(f.rmse),
        "Bias": amount(f.bias),
    }


def _errors(found: Evaluation, groups: list[Group], sheet: Sheet, secret: bool) -> None:
    if not found.has_bad_rate or not (found.decision or found.figures.jeffreys_p is not None):
        return
    sheet.line("Error rates and calibration", "bold")
    errors = [">Good not approved", ">Bad approved"]
    sheet.table(
        ["Group", *errors, ">Predicted", ">Bad rate", ">Jeffreys p", "Verdict"],
        (
            [
                group.name,
                "" if secret else percent(group.good_refused),
                "" if secret else percent(group.bad_approved),
                percent(group.figures.predicted_bad_rate),
                percent(group.figures.bad_rate),
                p_value(group.figures.jeffreys_p),
                group.calibration or "",
            ]
            for group in groups
        ),
    )


def _gaps(found: Evaluation, column: Fairness, groups: list[Group], sheet: Sheet) -> None:
    rows = [
        [
            group.name if not at else "",
            "" if at else _signed(group.result_gap),
            gap.name,
            _signed(gap.result),
            "" if gap.approval_rate is None else f"{gap.approval_rate:+.1%}",
        ]
        for group in groups
        for at, gap in enumerate(group.gap_inputs[: None if sheet.everything else 3])
    ]
    if rows:
        sheet.line(f'What makes the gap from "{column.reference}"', "bold")
        gap, effect = f">Gap in {found.output}", f">Effect on {found.output}"
        sheet.table(["Group", gap, "Input", effect, ">Effect on approval rate"], rows)


def _signed(number: float | None) -> str:
    return "" if number is None else f"{'+' if number > 0 else ''}{amount(float(f'{number:.3g}'))}"

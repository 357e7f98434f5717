"""A diff for a reviewer: the changes, and then their effect."""

from dataclasses import replace
from typing import TYPE_CHECKING

from fuzzylang.analysis.diff.records import ComparedApplicant, Diff, DiffEntry, Impact
from fuzzylang.errors import counted, listing, option
from fuzzylang.render.sheet import Sheet
from fuzzylang.render.views.impact import result_words, show_impact, show_performance
from fuzzylang.syntax import spelling

if TYPE_CHECKING:
    from fuzzylang.render.document import Document

_MOST_RULE_NAMES = 6
_MOST_CHARTS = 36


def show(found: Diff, sheet: Sheet) -> None:
    if found.impact and not sheet.show_rows:
        found = replace(found, impact=found.impact.without_rows())
    total = counted(len(found.changes), "change") if found.changes else "no change in meaning"
    verdict = "different models" if found.different_models else total
    sheet.title(f"{found.old.source.name} → {found.new.source.name}: {verdict}")
    _warnings(found, sheet)
    quality = found.impact.quality if found.impact else None
    if found.different_models:
        sheet.line(f"Most of their rules are in only one of the files. {_advice(found)}")
        if quality:
            show_performance(quality, sheet)
        _effect(found, sheet)
        sheet.heading(total)
        _changes(found.changes, sheet)
    else:
        _changes(found.changes, sheet)
        _effect(found, sheet)
        if quality and found.impact and _has_moves(found.impact):
            show_performance(quality, sheet)


def show_page(found: Diff, page: "Document") -> None:
    from fuzzylang.render.change import change_charts
    from fuzzylang.render.document import without_folders

    found = replace(found, old=without_folders(found.old), new=without_folders(found.new))
    page.page_kind = "Change of rules"
    show(found, page)
    charts = list(change_charts(found))
    page.charts(charts[:_MOST_CHARTS], early=not found.different_models)
    if charts[_MOST_CHARTS:]:
        page.line(f"Only the first {_MOST_CHARTS} of {len(charts):,} plots are drawn.", "dim")
    page.heading("The files")
    sources = ("Old", found.old.source), ("New", found.new.source)
    page.facts((side, f"{source.name}, SHA-256 {source.sha256}") for side, source in sources)


def _warnings(found: Diff, sheet: Sheet) -> None:
    if alerts := sum(bool(change.alert) for change in found.changes):
        verb = "touches a lock or weakens" if alerts == 1 else "touch a lock or weaken"
        sheet.line(f"{counted(alerts, 'change')} {verb} a promise.", "bold red")
    for breach in found.breaches:
        sheet.line(f"The new file {breach}", "bold red")


def _has_moves(impact: Impact) -> bool:
    """Whether performance may differ, as it cannot if the only change is to add a decision."""
    moved = any(output.up or output.down for output in impact.outputs)
    return moved or bool(impact.changed and (impact.uncompared or impact.gained or impact.lost))


def _advice(found: Diff) -> str:
    """How to judge between different models."""
    if found.impact and found.impact.quality:
        return "Judge them by their performance, on rows that neither was fitted to."
    return (
        "To compare their performance, run diff with data that has outcomes and that neither was "
        f"fitted to: {option('frame', 'holdout.csv')}."
    )


def _effect(found: Diff, sheet: Sheet) -> None:
    if found.impact:
        show_impact(found, found.impact, sheet)
    elif found.example:
        _example(found, found.example, sheet)
    elif found.searched:
        sheet.heading("Effect")
        sheet.line(
            "A search found no applicant whose result differs in an output of both files. "
            f"That is no proof: try {option('frame', 'applicants.csv')}."
        )
    elif found.changes and not found.can_alter_results:
        sheet.heading("Effect")
        sheet.line("None of this can alter a result.")


def _changes(changes: tuple[DiffEntry, ...], sheet: Sheet) -> None:
    most = sheet.most_items or len(changes)
    listed = [(at, change) for at, change in enumerate(changes, 1) if at <= most or change.alert]
    for number, change in listed:
        rules = listing(change.rules, "and", _MOST_RULE_NAMES)
        sheet.item(
            number, f"{change.summary} (used by {rules})" if rules else change.summary, change.alert
        )
    if rest := len(changes) - len(listed):
        sheet.line(f"… and {rest:,} more, which the text and JSON formats list.")


def _example(found: Diff, example: ComparedApplicant, sheet: Sheet) -> None:
    sheet.heading("A made-up applicant on whom they differ")
    cells = (f"{spelling.name(name)} = {spelling.cell(c)}" for name, c in example.inputs.items())
    sheet.line(", ".join(cells))  # as a test's `given` line has them
    names = [name for name in example.new if name in example.old]
    sheet.table(
        ["", ">old", ">new"],
        (
            [name, *result_words(found.new, name, example.old[name], example.new[name])]
            for name in names
            if example.old[name] != example.new[name]
        ),
    )

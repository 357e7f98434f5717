"""What the views of `tune`, `transfer`, `reduce` and `learn --start` share."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from fuzzylang.analysis.outcomes.records import Figures
from fuzzylang.analysis.outcomes.sample import reading_remarks
from fuzzylang.errors import counted, listing
from fuzzylang.learn.refit.fates import RuleFate
from fuzzylang.learn.refit.level import LevelShift
from fuzzylang.learn.refit.results import BeforeAndAfter, Refitted
from fuzzylang.render.sheet import Sheet

NO_GAIN = "no gain: no edit improved the fit on rows that it was not fitted to"
_FIGURES = {
    "auc": "AUC",
    "brier": "Brier score",
    "log_loss": "log-loss",
    "accuracy": "accuracy",
    "majority_accuracy": "majority class",
    "within_one": "within one class",
    "mae": "mean error",
    "rmse": "RMS error",
    "r2": "R²",
}


def show_notes(found: Refitted, sheet: Sheet, findings: Iterable[str] = ()) -> None:
    """How the table was read, the edits that were made, any further `findings`, and the level."""
    for note in (*reading_remarks(found.table), *found.notes, *findings):
        sheet.plain(note)
    if found.shift:
        show_shift(found.shift, sheet)


def show_shift(shift: LevelShift, sheet: Sheet) -> None:
    points = _rounded(shift.mean_shift)
    sheet.plain(
        f"the base of {shift.output} moves from {shift.old_base:g} to {shift.new_base:g}, and the "
        f"mean {shift.output} {'falls' if points < 0 else 'rises'} by {abs(points):g}"
    )
    if shift.readers and points:
        side = "below" if points < 0 else "above"
        sheet.plain(
            f"the cut-offs of {listing(shift.readers, 'and')} are as they were: each stands for "
            f"the same odds, and more applicants now score {side} it"
        )
    if shift.readers and shift.cutoffs and points:
        pairs = zip(shift.cutoffs, map(_rounded, shift.cutoff_shifts), strict=True)
        moves = listing((f"{cut:g} to {cut + by:g}" for cut, by in pairs), "and", limit=12)
        sheet.plain(f"to pass about as many as before, at their true risk, move {moves}")
    if shift.unreached:
        sheet.plain(f"nobody can now reach the cut-off in {listing(shift.unreached, 'and')}")


def _rounded(points: float) -> float:
    return round(points, 0 if abs(points) >= 5 else 1)


def show_comparison(found: BeforeAndAfter, sheet: Sheet) -> None:
    unscored = f"; {found.unscored:,} left out with no result" if found.unscored else ""
    sheet.plain(found.outcomes + unscored)
    sheet.plain(f"{found.output}, on {counted(found.held_out, 'held-out row')}:")
    show_figures({"before": found.before, "after": found.after}, sheet)
    for name, (mean, spread, new_mean, new_spread) in found.scales.items():
        sheet.plain(
            f"{name} keeps its scale: mean {new_mean:.4g}, was {mean:.4g}; "
            f"standard deviation {new_spread:.3g}, was {spread:.3g}"
        )
    show_moves(found, sheet)


def show_moves(found: BeforeAndAfter, sheet: Sheet) -> None:
    for name, moves in found.moves.items():
        sheet.plain(
            f"{name} moves in {moves.better + moves.worse:,} of {counted(moves.rows, 'row')}: "
            f"{moves.better:,} better, {moves.worse:,} worse"
        )


def show_figures(columns: Mapping[Any, Figures], sheet: Sheet) -> None:
    """The figures that apply, with a column for each of several files."""
    rows = []
    for key, title in _FIGURES.items():
        values = [getattr(figures, key) for figures in columns.values()]
        if None not in values:
            rows.append([title, *(f"{x:.4f}" if abs(x) < 100 else f"{x:,.0f}" for x in values)])
    sheet.table(["", *(f">{title}" for title in columns)], rows)


def show_fates(rules: Sequence[RuleFate], sheet: Sheet) -> None:
    if not rules:
        return
    tally = Counter(rule.fate for rule in rules)
    counts = ", ".join(f"{count} {fate}" for fate, count in tally.items())
    sheet.plain(f"rules, with the rows in which each fires: {counts}")
    by_fate = sorted(rules, key=lambda rule: list(tally).index(rule.fate))
    sheet.table(["", "", ">", ""], ([r.fate, r.rule, f"{r.support:,}", r.detail] for r in by_fate))

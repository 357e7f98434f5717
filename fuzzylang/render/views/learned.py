"""What `learn` found in the table, and how well its rule file does on held-out rows."""

import math
from collections.abc import Mapping

from fuzzylang.errors import counted
from fuzzylang.learn.learned import Learned
from fuzzylang.render.refits import NO_GAIN, show_moves, show_shift
from fuzzylang.render.sheet import Sheet
from fuzzylang.render.views import data_remarks

# An accuracy means little without that of always predicting the commonest class.
_FIGURES = {
    "auc": "AUC {auc:.3f}",
    "brier": "Brier {brier:.4f}",
    "accuracy": "accuracy {accuracy:.1%} (majority class {majority_accuracy:.1%})",
    "within_one": "within one grade {within_one:.1%} (majority {majority_within_one:.1%})",
    "rmse": "RMSE {rmse:.4g}",
    "mae": "MAE {mae:.4g}",
    "r2": "R² {r2:.3f}",
}


def show(result: Learned, sheet: Sheet) -> None:
    data_remarks.show(result, sheet)
    if result.ranking:
        sheet.plain("Inputs in the order picked, with the share of the loss that each removes:")
    for place, (column, share) in enumerate(result.ranking, 1):
        sheet.plain(f"{place:4}. {share:6.1%}  {column}")
    if result.figures:
        known, said = result.figures, _said(result.figures)
        if known["unscored"]:
            said.append(f"{known['unscored']:,} not scored")
        how = f"Held out in turn, {result.folds} folds of" if result.folds else "Held out,"
        how += " the latest" if result.time else ""
        sheet.plain(f"{how} {counted(int(known['rows']), 'row')}: {', '.join(said)}")
    if result.figures_before:
        sheet.plain(f"The file it started from: {', '.join(_said(result.figures_before))}")
    if (tuned := result.tuned) and not tuned.changed:
        sheet.plain(NO_GAIN)
    elif tuned:
        show_moves(tuned.comparison, sheet)
        if tuned.shift:
            show_shift(tuned.shift, sheet)
    if result.shortfall:
        sheet.plain(f"Not good enough: {result.shortfall}.", "red")


def _said(figures: Mapping[str, float]) -> list[str]:
    known = {name: value for name, value in figures.items() if not math.isnan(value)}
    return [words.format(**known) for name, words in _FIGURES.items() if name in known]

"""A challenger against the champion: two models, whatever their rules, on the same rows."""

from dataclasses import dataclass

from fuzzylang.analysis.diff.performance import compare_performance
from fuzzylang.analysis.diff.records import PerformanceChange
from fuzzylang.analysis.diff.results import OutputPair
from fuzzylang.analysis.outcomes import metrics
from fuzzylang.analysis.outcomes.approval import approved
from fuzzylang.analysis.outcomes.reading import Target
from fuzzylang.analysis.outcomes.records import Assessment, Level
from fuzzylang.analysis.provenance import is_training_table
from fuzzylang.engine.plan import Floats
from fuzzylang.model.rulebase import RuleBase
from fuzzylang.tables.results import Scored
from fuzzylang.tables.table import Table

# The measures on which a higher figure is the better one.
HIGHER_IS_BETTER = ("auc", "accuracy")
MEASURE_NAMES = {
    "auc": "AUC",
    "brier": "Brier score",
    "accuracy": "accuracy",
    "mae": "mean absolute error",
}


@dataclass(frozen=True, kw_only=True)
class Contender:
    """One of the two files. `approved` counts rows, and is None if the file decides nothing."""

    base: RuleBase
    approved: int | None
    approval_rate: float | None
    training_table: bool


@dataclass(frozen=True)
class Challenge:
    """In `quality`, which needs outcomes, `old` is the champion and `new` the challenger."""

    champion: Contender
    challenger: Contender
    quality: PerformanceChange | None

    @property
    def verdict(self) -> Assessment:
        return Assessment("challenger", *self._said())

    def _said(self) -> tuple[Level, str]:
        if not self.quality:
            return "unknown", "There are no outcomes on which to compare the two files."
        measure = self.quality.measures[0]
        figure = f"{MEASURE_NAMES[measure.name]} {measure.new:.3f} against {measure.old:.3f}"
        for who in ("challenger", "champion"):
            if getattr(self, who).training_table:
                flatter = f"The {who} was learned from these rows, which flatter it"
                return "unknown", f"{flatter}. The challenger has {figure}."
        if not measure.low < measure.high and measure.new != measure.old:
            return "unknown", "There are too few good or bad rows to compare the two files."
        figure += f" (difference, 95%: {measure.low:+.3f} to {measure.high:+.3f})"
        if measure.low <= 0 <= measure.high:
            return "pass", f"The challenger is not shown to be better or worse: {figure}."
        if (measure.low > 0) == (measure.name in HIGHER_IS_BETTER):
            return "watch", f"The challenger does better than the champion: {figure}."
        return "pass", f"The challenger does worse than the champion: {figure}."


def challenge(
    table: Table, champion: Scored, challenger: Scored, weights: Floats, target: Target | None
) -> Challenge:
    """Compare two files' results for the same rows. With no `target`, no outcomes are read."""
    was, now = (approved(each.encoder.base, each.scores) for each in (champion, challenger))
    quality = decision = None
    if was is not None and now is not None:
        before, after = (~was).astype(float), (~now).astype(float)
        decision = OutputPair("decision", before, after, ("approval", "no approval"))
    if target:
        quality = compare_performance(table, target, champion, challenger, decision, weights)[0]
    old, new = (
        Contender(
            base=scored.encoder.base,
            approved=None if flags is None else int(flags.sum()),
            approval_rate=None if flags is None else metrics.mean(flags.astype(float), weights),
            training_table=is_training_table(scored.encoder.base, table),
        )
        for scored, flags in ((champion, was), (challenger, now))
    )
    return Challenge(old, new, quality)

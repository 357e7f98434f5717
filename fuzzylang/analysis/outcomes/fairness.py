"""How the rules treat each group, against a reference group."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from fuzzylang.analysis.outcomes import inference
from fuzzylang.analysis.outcomes.columns import Rows
from fuzzylang.analysis.outcomes.gaps import gap_inputs
from fuzzylang.analysis.outcomes.groups import NOT_A_NUMBER, Groups
from fuzzylang.analysis.outcomes.ranking import decision_output, known_sign
from fuzzylang.analysis.outcomes.records import FOUR_FIFTHS, Fairness, Group
from fuzzylang.analysis.outcomes.sample import Sample
from fuzzylang.engine.scorer import Scorer
from fuzzylang.errors import FuzzyError, listing, option
from fuzzylang.model.rulebase import fold
from fuzzylang.progress import advance
from fuzzylang.tables.results import Scored

# A handful of rows must not set the approval rate against which all groups are judged.
_SIZEABLE = 0.02
_MOST_EXPLAINED = 12

BELOW, PERHAPS_BELOW = "under four fifths", "may be under four fifths"


def references(columns: Sequence[Groups], asked: Iterable[str]) -> dict[Groups, str]:
    """The reference group of each column, from texts `VALUE` or `COL=VALUE`.

    A `VALUE` alone must occur in only one of the columns.
    """
    found: dict[Groups, str] = {}
    for text in asked:
        name, _, value = text.partition("=")
        named = [groups for groups in columns if value and fold(groups.column) == fold(name)]
        value = value if named else text
        matches = {g: group for g in named or columns if (group := g.find(value)) is not None}
        if not matches:
            names = (f'"{name}"' for groups in named or columns for name in groups.rows if name)
            raise FuzzyError(
                f'there is no group "{value}" to be the reference\n  hint: '
                + (
                    f"there are {listing(names, 'and')}"
                    if columns
                    else f"add {option('by', 'COL')}"
                )
            )
        if len({groups.column for groups in matches}) > 1:
            example = option("reference", f"{next(iter(matches)).column}={value}")
            raise FuzzyError(f'"{value}" is a group of several columns\n  hint: write {example}')
        if twice := matches.keys() & found.keys():
            raise FuzzyError(f'"{twice.pop().column}" can have only one reference group')
        found |= matches
    return found


def fairness(
    scorer: Scorer, scored: Scored, sample: Sample, groups: Groups, named: str | None
) -> Fairness:
    found = [
        _group(scored, sample, value, rows, len(groups.rows)) for value, rows in groups.rows.items()
    ]
    reference = next(g for g in found if g.value == named) if named else _best(sample, found)
    sizes = {v: inference.effective_rows(sample.weights[rows]) for v, rows in groups.rows.items()}
    found = [_against(g, sizes[g.value], reference, sizes[reference.value]) for g in found]
    enough = {value for value, size in sizes.items() if size >= inference.ENOUGH_FOR_A_RATE}
    others = [g for g in found if g.value in enough - {reference.value}]
    others.sort(key=lambda group: _treatment(sample, group))
    explained = {g.value: groups.rows[g.value] for g in others[:_MOST_EXPLAINED]}
    if reference.value in enough:
        gaps = gap_inputs(scorer, scored, sample, explained, groups.rows[reference.value])
        found = [replace(group, gap_inputs=gaps.get(group.value, ())) for group in found]
    return Fairness(by=groups.column, reference=reference.name, groups=tuple(found))


def _group(scored: Scored, sample: Sample, value: str | None, rows: Rows, tests: int) -> Group:
    advance("measuring each group")
    shares, interval, approved = {}, None, sample.approved
    decision = decision_output(scored.encoder.base)
    if decision:
        codes = scored.scores.outputs[decision.name]
        decided = rows[~np.isnan(codes[rows])]
        tally = np.bincount(
            codes[decided].astype(int), sample.weights[decided], len(decision.values)
        )
        shares = {
            name: float(weight / tally.sum()) if tally.any() else None
            for name, weight in zip(decision.values, tally, strict=True)
        }
    if approved is not None:
        interval = inference.rate_interval(approved[rows].astype(np.float64), sample.weights[rows])
    good, bad = (rows[(sample.y[rows] == y) & (sample.kind.has_bad_rate)] for y in (0, 1))
    good_approved = sample.mean(approved, good)
    return Group(
        value=value,
        rows=len(rows),
        unscored=int(np.isnan(sample.result[rows]).sum()),
        figures=sample.figures(rows),
        decisions=shares,
        approval_rate=sample.mean(approved, rows),
        approval_rate_interval=interval,
        good_refused=None if good_approved is None else 1 - good_approved,
        bad_approved=sample.mean(approved, bad),
        calibration=sample.slice(rows, tests).verdict,
        mean_result=None if sample.output.values else sample.mean(sample.result, rows),
    )


def _treatment(sample: Sample, group: Group) -> float:
    """Higher for a group that is treated better."""
    if group.approval_rate is not None:
        return group.approval_rate
    if group.mean_result is None:
        return -np.inf
    return -known_sign(sample.output) * group.mean_result


def _best(sample: Sample, groups: list[Group]) -> Group:
    """The default reference: the best treated sizeable group. Blanks are the last resort."""
    groups = [g for g in groups if g.value not in (None, NOT_A_NUMBER)] or groups
    least = min(_SIZEABLE * len(sample.y), max(group.rows for group in groups))
    sizeable = (group for group in groups if group.rows >= least)
    return max(sizeable, key=lambda group: (_treatment(sample, group), group.rows))


def _against(group: Group, rows: float, reference: Group, reference_rows: float) -> Group:
    if group.mean_result is not None and reference.mean_result is not None:
        group = replace(group, result_gap=group.mean_result - reference.mean_result)
    is_reference = group.value == reference.value
    rate, theirs = group.approval_rate, reference.approval_rate
    if rate is None or not theirs:
        return replace(group, verdict="reference" if is_reference else None)
    ratio = rate / theirs
    if is_reference:
        return replace(group, approval_ratio=ratio, verdict="reference")
    interval = inference.ratio_interval(rate, rows, theirs, reference_rows)
    if interval is None or min(rows, reference_rows) < inference.ENOUGH_FOR_A_RATE:
        verdict = "too few rows"
    elif interval[1] < FOUR_FIFTHS:
        verdict = BELOW
    elif interval[0] < FOUR_FIFTHS:
        verdict = PERHAPS_BELOW
    else:
        verdict = "lower" if interval[1] < 1 else "higher" if interval[0] > 1 else "similar"
    return replace(group, approval_ratio=ratio, approval_ratio_interval=interval, verdict=verdict)

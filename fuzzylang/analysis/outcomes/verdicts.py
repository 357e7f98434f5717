"""What an evaluation's figures mean, in plain words. No verdict points to a few rows."""

from collections.abc import Iterator

from fuzzylang.analysis.outcomes import inference
from fuzzylang.analysis.outcomes.fairness import BELOW, PERHAPS_BELOW
from fuzzylang.analysis.outcomes.records import (
    NOT_APPLICABLE,
    STABLE,
    Assessment,
    Evaluation,
    Fairness,
    Group,
    Level,
)
from fuzzylang.analysis.outcomes.stability import ENOUGH_FOR_PSI
from fuzzylang.analysis.small_counts import FEWEST
from fuzzylang.errors import counted, listing

_LevelAndWords = tuple[Level, str]

_WEAK_AUC = 0.6
_LARGE_AUC_DROP = 0.05
# With many rows any miss is significant. It fails only if it is also this share of the prediction.
_LARGE_MISS = 0.2
_MANY_UNSCORED = 0.01
_SHIFTS: dict[str, Level] = {"shifted": "watch", "large shift": "fail"}
_HELD_OUT = {"auc": "AUC", "accuracy": "accuracy", "rmse": "RMSE"}
_CHANGED = {
    "rules": "that is of an earlier version, and the rules have been edited since",
    "outcomes": "that was measured on other outcomes than these",
}


def verdicts(found: Evaluation, rows: float, baseline_rows: float | None) -> Iterator[Assessment]:
    """A verdict on each topic that was measured.

    `rows` and `baseline_rows` are the effective numbers of rows in the two tables.
    """
    if found.training_table:
        yield Assessment("training table", *_training(found))
    for limit in found.limits:
        yield Assessment(f"limit on {limit.name}", "pass" if limit.passed else "fail", limit.words)
    share = (found.unscored - found.unscored_causes.get(NOT_APPLICABLE, 0)) / found.rows
    if share >= _MANY_UNSCORED:
        said = f"{share:.0%} of rows have no result, so they are neither approved nor measured."
        yield Assessment("coverage", "fail" if share > 0.5 else "watch", said)
    if found.unscored == found.rows:  # a score that nobody has is stable and fair to no purpose
        return
    if found.kind is None:
        said = "There are no outcomes, so ranking and calibration are not measured."
        yield Assessment("outcomes", "unknown", said)
    if found.has_bad_rate:
        yield Assessment("ranking", *_ranking(found))
        if baseline_rows is not None:
            yield Assessment("ranking against baseline", *_auc_test(found))
        yield Assessment("calibration", *_calibration(found))
        for output in found.grades if found.figures.jeffreys_p is not None else ():
            yield Assessment(f"calibration by {output}", *_grades(found, output))
        if any(input.verdict for input in found.inputs):
            yield Assessment("inputs", *_inputs(found))
    if baseline_rows is not None:
        yield Assessment("stability", *_stability(found, min(rows, baseline_rows)))
    if found.period:
        yield Assessment("stability by period", *_periods(found))
        if any(period.calibration for period in found.periods):
            yield Assessment("calibration by period", *_period_calibration(found))
    for column in found.fairness:
        yield Assessment(f"fairness by {column.by}", *_fairness(found, column))
        if any(group.calibration for group in column.groups):
            parts = {group.name: group.calibration for group in column.groups}
            yield Assessment(f"calibration by {column.by}", *_parts(parts, "group"))


def _training(found: Evaluation) -> _LevelAndWords:
    said = "This is the training table, so the figures measured on it tend to flatter the rules."
    figures = found.held_out.figures if found.held_out else {}
    if not found.held_out or not (key := next((k for k in _HELD_OUT if k in figures), None)):
        return "watch", f"{said} Measure it on other rows."
    held_out = f"{_HELD_OUT[key]} {figures[key]:.3f} on held-out rows ({found.held_out.rows})"
    if changed := found.held_out.changed:
        said = "This table has the applicants that the file was learned from."
        stale = f"Its header's {held_out} no longer holds: {_CHANGED[changed]}."
        return "watch", f"{said} {stale} Measure it on other rows."
    return "watch", f"The figure to trust is {held_out}, from when the file was learned. {said}"


def _ranking(found: Evaluation) -> _LevelAndWords:
    auc, interval = found.figures.auc, found.figures.auc_interval
    if auc == 1 and found.measured >= ENOUGH_FOR_PSI:
        return "watch", "The ranking is perfect. Check that no input gives the outcome away."
    if auc == 0.5 and not interval and found.measured >= ENOUGH_FOR_PSI:
        return "fail", "The rules rank no better than chance: AUC 0.500."
    if auc is None or not interval or found.measured < inference.ENOUGH_FOR_A_RATE:
        return "unknown", "There are too few good or bad rows to judge the ranking."
    low, high = interval
    figure = f"AUC {auc:.3f} (95%: {low:.3f} to {high:.3f})"
    if high < 0.5:
        return "fail", f"The rules rank the wrong way round: {figure}. Check which value is bad."
    if low <= 0.5:
        return "fail", f"The rules are not shown to rank better than chance: {figure}."
    if auc < _WEAK_AUC:
        return "watch", f"The rules tell bad rows from good only weakly: {figure}."
    if found.training_table:
        return "unknown", f"On the rows that they were learned from, the rules reach {figure}."
    return "pass", f"The rules tell bad rows from good: {figure}."


def _auc_test(found: Evaluation) -> _LevelAndWords:
    if not (test := found.auc_test):
        return "unknown", "The two tables do not both have enough outcomes to compare their AUCs."
    figure = f"AUC {found.figures.auc:.3f} against {test.baseline_auc:.3f} ({_p(test.p)})"
    if test.p >= inference.SIGNIFICANT:
        return "pass", f"The ranking differs from the baseline's by no more than chance: {figure}."
    if test.difference > 0:
        return "pass", f"The ranking is better than on the baseline: {figure}."
    said = f"The ranking is worse than on the baseline: {figure}."
    if test.baseline_is_training:
        said += " The file was learned from the baseline, so some fall is to be expected."
    return "fail" if -test.difference >= _LARGE_AUC_DROP else "watch", said


def _calibration(found: Evaluation) -> _LevelAndWords:
    f = found.figures
    p, predicted, observed = f.jeffreys_p, f.predicted_bad_rate, f.bad_rate
    if p is None or predicted is None or not observed:
        return "unknown", f"{found.output} has no probability; an `odds` line gives it one."
    verdict = inference.calibration(p, found.measured)
    if verdict == "too few rows":
        return "unknown", "There are too few rows to judge the predicted bad rate."
    figure = f"{predicted:.2%} were predicted to go bad and {observed:.2%} did (Jeffreys {_p(p)})"
    if verdict == "in line":
        return "pass", f"The predicted bad rate is in line with outcomes: {figure}."
    ratio = predicted / observed
    size = "about half" if 0.45 <= ratio <= 0.55 else f"{ratio:.2f} times"
    said = f"{figure}. The prediction is {size} the true bad rate."
    if verdict == "risk overstated":
        return "watch", f"The rules overstate risk: {said}"
    large = observed > predicted * (1 + _LARGE_MISS)
    return "fail" if large else "watch", f"The rules understate risk: {said}"


def _grades(found: Evaluation, output: str) -> _LevelAndWords:
    return _parts({name: part.verdict for name, part in found.grades[output].items()}, "value")


def _period_calibration(found: Evaluation) -> _LevelAndWords:
    level, said = _parts({period.period: period.calibration for period in found.periods}, "period")
    if young := [p.period for p in found.periods if p.calibration and 2 * p.measured < p.rows]:
        said += f" Most outcomes are unknown in {_some(young)}, so those known may mislead."
    return level, said


def _parts(parts: dict[str, inference.Calibration | None], noun: str) -> _LevelAndWords:
    judged = {name: v for name, v in parts.items() if v not in (None, "too few rows")}
    if not judged:
        return "unknown", f"No {noun} has enough outcomes to judge its predicted bad rate."
    said = [
        f"Risk is {way} for {_some(names)}."
        for way in ("understated", "overstated")
        if (names := [f'"{name}"' for name, verdict in judged.items() if verdict == f"risk {way}"])
    ]
    if said:
        return "watch", " ".join(said)
    return "pass", f"The predicted bad rate is in line for each {noun} with enough outcomes."


def _inputs(found: Evaluation) -> _LevelAndWords:
    ranked = sorted(found.inputs, key=lambda input: -(input.information_value or 0))
    said = (
        f"{ranked[0].name} is the strongest (information value {ranked[0].information_value:.2f})."
    )
    if idle := [
        input.name for input in ranked if input.verdict in ("not predictive", "within chance")
    ]:
        return "watch", f"{said} Not shown to be predictive alone: {_some(idle)}."
    return "pass", f"{said} Every input is predictive alone."


def _stability(found: Evaluation, rows: float) -> _LevelAndWords:
    if rows < ENOUGH_FOR_PSI:
        return "unknown", f"A table has under {ENOUGH_FOR_PSI} rows, so its PSI is mostly chance."
    own = next(each for each in found.stability if each.name == found.output)
    beyond_chance = [
        each
        for each in sorted(found.stability, key=lambda each: -each.psi)
        if each.psi >= max(STABLE, inference.psi_by_chance(len(each.bins), rows, rows))
    ]
    moved = [f"{e.name} ({e.psi:.2f})" for e in beyond_chance if e.role == "input"]
    inputs = f"Inputs that moved: {_some(moved)}." if moved else "No input has shifted."
    if own in beyond_chance:
        said = f"{own.name} has {_shifted(own.verdict)} from the baseline (PSI {own.psi:.3f})."
        return _SHIFTS[own.verdict], f"{said} {inputs}"
    state = "is stable" if own.verdict == "stable" else "has moved no more than chance allows"
    return "watch" if moved else "pass", f"{own.name} {state} (PSI {own.psi:.3f}). {inputs}"


def _periods(found: Evaluation) -> _LevelAndWords:
    judged = [p for p in found.periods if p.psi is not None and p.verdict != "reference"]
    notes = ""
    if few := {p.period: p.rows for p in found.periods if p.verdict == "too few rows"}:
        notes += f" Too few rows to judge: {_small_unnamed(few, 'period')}."
    if found.undated:
        notes += f" Some rows are in no period ({listing(found.undated, 'and')})."
    if not judged:
        needs = f"A PSI needs {ENOUGH_FOR_PSI} rows in a period, and as many in the reference."
        return "unknown", needs + notes
    against = found.reference_period or "the baseline"
    if not (shifted := [period for period in judged if period.verdict in _SHIFTS]):
        last = judged[-1]
        moved = [f"{each.name} ({each.psi:.2f})" for each in last.moved if each.psi >= STABLE]
        inputs = f" Inputs that had moved by {last.period}: {_some(moved)}." if moved else ""
        said = (
            f"{found.output} has not shifted from {against} by more than chance or custom allows."
        )
        return "watch" if moved else "pass", said + inputs + notes
    worst = max(shifted, key=lambda period: period.psi or 0)
    names = [input.name for input in worst.moved]
    said = (
        f"{found.output} has shifted from {against} in {len(shifted)} of "
        f"{counted(len(judged), 'period')}, most in {worst.period} (PSI {worst.psi:.3f})"
    )
    said += f", where {_some(names)} moved most." if names else "."
    return _SHIFTS[worst.verdict], said + notes


def _fairness(found: Evaluation, column: Fairness) -> _LevelAndWords:
    if not found.decision:
        said = "The file makes no decision, so there are no approval rates to compare."
        if explained := [group for group in column.groups if group.gap_inputs and group.result_gap]:
            group = max(explained, key=lambda group: abs(group.result_gap or 0))
            said += (
                f' The mean {found.output} of "{group.name}" differs most from that of '
                f'"{column.reference}", by {group.result_gap:+.3g}.{_causes(group)}'
            )
        return "unknown", said
    judged = [g for g in column.groups if g.verdict not in (None, "reference", "too few rows")]
    if not judged:
        return "unknown", "No two groups have enough rows and approvals to compare."
    flagged = [g for g in judged if g.verdict == BELOW] or [
        g for g in judged if g.verdict == PERHAPS_BELOW
    ]
    worst = min(flagged or judged, key=lambda group: group.approval_ratio or 0)
    low, high = worst.approval_ratio_interval or (0, 0)
    said = (
        f'"{worst.name}" is approved {worst.approval_ratio:.2f} times as often as '
        f'"{column.reference}" (95%: {low:.2f} to {high:.2f})'
    )
    notes = _causes(worst) if high < 1 else ""
    if few := {g.name: g.rows for g in column.groups if g.verdict == "too few rows"}:
        notes += f" Too few rows: {_small_unnamed(few, 'group')}."
    if not flagged:
        return "pass", f"No group's approval ratio is under four fifths. {said}.{notes}"
    also = [group.name for group in flagged if group is not worst]
    notes = (f" The same holds for {_some(also)}." if also else "") + notes
    if worst.verdict == BELOW:
        return "fail", f"{said}, which is under four fifths and calls for a closer look.{notes}"
    return "watch", f"{said}, which may be under four fifths.{notes}"


def _causes(group: Group) -> str:
    """A sentence that names the inputs which do most to make a group's gap, if there are any."""
    by_approval = group.approval_ratio is not None
    gap = (group.approval_ratio or 0) - 1 if by_approval else group.result_gap or 0
    pushes = {
        each.name: gap * ((each.approval_rate if by_approval else each.result) or 0)
        for each in group.gap_inputs
    }
    names = [name for name, push in pushes.items() if push > max(0, *pushes.values()) / 4]
    return f" The gap comes mostly from {listing(names[:3], 'and')}." if names else ""


def _shifted(verdict: str) -> str:
    return "shifted far" if verdict == "large shift" else "shifted"


def _some(names: list[str]) -> str:
    return listing(names, "and", limit=5)


def _small_unnamed(rows: dict[str, int], noun: str) -> str:
    """The parts with these `rows`, by name unless that would point to a few applicants."""
    names = [name for name, count in rows.items() if count >= FEWEST]
    if len(names) < len(rows):
        names.append(f"any {noun} of under {FEWEST} rows")
    return _some(names)


def _p(p: float) -> str:
    return "p < 0.001" if p < 0.001 else "p > 0.999" if p > 0.999 else f"p = {p:.3f}"

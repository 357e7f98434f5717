"""A rule base's results, measured against what really happened, over time and by group."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from fuzzylang.analysis.outcomes import breakdowns
from fuzzylang.analysis.outcomes.approval import approving_value, deciding_output
from fuzzylang.analysis.outcomes.columns import read_weights
from fuzzylang.analysis.outcomes.fairness import fairness, references
from fuzzylang.analysis.outcomes.groups import GroupColumn, read_group_rows
from fuzzylang.analysis.outcomes.inference import effective_rows
from fuzzylang.analysis.outcomes.inputs import by_input
from fuzzylang.analysis.outcomes.kinds import OutcomeKind
from fuzzylang.analysis.outcomes.limits import FailOn, checked, read_limits
from fuzzylang.analysis.outcomes.periods import PeriodColumn, by_period, read_calendar
from fuzzylang.analysis.outcomes.ranking import choose, choose_output, known_sign
from fuzzylang.analysis.outcomes.reading import AS_WRITTEN, Outcomes, Target, read_outcomes
from fuzzylang.analysis.outcomes.records import AucTest, Evaluation
from fuzzylang.analysis.outcomes.sample import Sample, reading_remarks, score_whole
from fuzzylang.analysis.outcomes.stability import Population, compare, population
from fuzzylang.analysis.outcomes.verdicts import verdicts
from fuzzylang.analysis.provenance import held_out, is_training_table
from fuzzylang.engine.scorer import Scorer
from fuzzylang.errors import FuzzyError, option
from fuzzylang.model.rulebase import Output, Predicts, RuleBase, fold
from fuzzylang.tables import headers
from fuzzylang.tables.numbers import BLANKS
from fuzzylang.tables.reader import open_table
from fuzzylang.tables.reading import Reading
from fuzzylang.tables.results import Scored
from fuzzylang.tables.table import Table


def wanted_columns(base: RuleBase, target: Target, *others: str | None) -> list[str]:
    """The headers to give `open_table`."""
    column = choose(base, target).predicts.column
    return [*(variable.column for variable in base.inputs), column, *filter(None, others)]


def open_with_outcomes(
    base: RuleBase, data: Any, target: Target, weight: str | None, reading: Reading
) -> Table:
    """Open a path or a frame, expecting the inputs and any outcome and weight columns."""
    said = [output.predicts.column for output in base.outputs if output.predicts]
    others = [*([target.column] if target.column else said), *filter(None, [weight])]
    return open_table(data, [*(variable.column for variable in base.inputs), *others], reading)


def open_baseline(
    base: RuleBase, data: Any, reading: Reading, own: Mapping[str, Any] | None
) -> Table | None:
    """Open the baseline, if any, with its `own` reading keywords or else the main table's."""
    if data is None:
        return None
    inputs = [variable.column for variable in base.inputs]
    return open_table(data, inputs, reading if own is None else Reading(**own))


def evaluate(
    scorer: Scorer,
    table: Table,
    target: Target = AS_WRITTEN,
    *,
    weight: str | None = None,
    by: str | Iterable[str] | None = None,
    reference: str | Iterable[str] | Mapping[str, object] | None = None,
    baseline: Table | None = None,
    period: str | None = None,
    fail_on: FailOn = (),
    outcomes: bool = True,
    scored: Scored | None = None,
) -> Evaluation:
    """The keywords are those of `Rules.evaluate`. `scored` saves scoring the table again."""
    base, limits = scorer.base, read_limits(fail_on)
    columns = [GroupColumn.of(base, table, asked) for asked in dict.fromkeys(several(by))]
    when = PeriodColumn.of(base, table, period) if period else None
    _require_options(limits, by=bool(columns), period=bool(when), baseline=bool(baseline))
    # Outcomes that only the file names may be absent, if there is something else to measure.
    needed = target.names_outcomes or not (columns or when or baseline)
    output, predicts = (
        _output_and_outcomes(base, table, target, needed) if outcomes else (None, None)
    )
    output = output or _output_without_outcomes(base, target, any_will_do=not (columns or when))
    kept = [
        weight,
        predicts and predicts.column,
        when and when.column,
        *(c.column for c in columns),
    ]
    scored = scored or score_whole(scorer, table, [name for name in kept if isinstance(name, str)])
    if not len(scored.batch):
        raise FuzzyError(f"{table.name} has no rows")
    if predicts and not needed and all_blank(table, scored, predicts.column):
        predicts = None
    try:
        happened = outcomes_for(table, scored, output, predicts, target) if predicts else None
    except FuzzyError as error:
        if needed:
            raise
        hint = f"{option('outcomes', False)} measures the rest without outcomes"
        raise FuzzyError(f"{error}\n  hint: {hint}") from None
    weights = read_weights(table, scored.batch, weight)
    sample = Sample(scored, output, happened or _no_outcomes(output, len(weights)), weights)
    if sample.kind.has_amounts and not happened:
        sample.predicted = None
    found = _measured(table, scored, sample, happened)
    found = replace(found, weight=weight and table.find(weight))

    groupings = [read_group_rows(table, scored, column) for column in columns]
    named = references(groupings, several(reference))
    if fair := tuple(fairness(scorer, scored, sample, g, named.get(g)) for g in groupings):
        found = replace(found, fairness=fair, by=fair[0].by, groups=fair[0].groups)
    earlier = None
    if baseline:
        theirs = [happened.column] if happened and has_column(baseline, happened.column) else []
        earlier = population(scorer, baseline, weight, *theirs)
        test = _auc_test(baseline, earlier, sample, happened) if happened and theirs else None
        found = replace(found, stability=compare(earlier, (scored, weights)), auc_test=test)
    remarks: tuple[str, ...] = ()
    if when:
        calendar = read_calendar(table, scored, when)
        periods, first = by_period(scored, sample, calendar, earlier)
        found = replace(found, period=when.column, periods=periods, reference_period=first)
        found, remarks = replace(found, undated=calendar.undated), calendar.remarks

    found = replace(found, limits=tuple(checked(found, limits)))
    said = verdicts(found, effective_rows(weights), effective_rows(earlier[1]) if earlier else None)
    return replace(found, verdicts=tuple(said), remarks=reading_remarks(table, baseline) + remarks)


def several(asked: object) -> list[str]:
    """None, one text or several as a list. A mapping gives `NAME=VALUE` for each of its items."""
    if isinstance(asked, Mapping):
        return [f"{name}={value}" for name, value in asked.items()]
    if isinstance(asked, Iterable) and not isinstance(asked, str):
        return [str(each) for each in asked]
    return [] if asked is None or asked == "" else [str(asked)]


def _require_options(limits: Mapping[str, float], by: bool, period: bool, baseline: bool) -> None:
    earlier = option("baseline", "DATA")
    either = period or baseline, f"{option('period', 'COL')} or {earlier}"
    needs = {"psi": either, "input_psi": either, "auc_drop": (baseline, earlier)}
    needs["approval_ratio"] = by, option("by", "COL")
    for name, (given, missing) in needs.items():
        if name in limits and not given:
            raise FuzzyError(f"a limit on {name} needs {missing}")


def _output_and_outcomes(
    base: RuleBase, table: Table, target: Target, needed: bool
) -> tuple[Output | None, Predicts | None]:
    if not needed and not any(output.predicts for output in base.outputs):
        return None, None
    output, predicts = choose(base, target)
    return output, predicts if needed or has_column(table, predicts.column) else None


def _output_without_outcomes(base: RuleBase, target: Target, any_will_do: bool) -> Output:
    """The output to report on when there are no outcomes.

    With `any_will_do`, a file with several gives its last, since a baseline gives each its own PSI.
    """
    try:
        return choose_output(base, target)
    except FuzzyError:
        if any_will_do and base.outputs and target.output is None:
            return base.outputs[-1]
        raise


def has_column(table: Table, column: str) -> bool:
    stated = column in (table.reading.columns or {})
    return stated or bool(headers.candidates(column, table.headers, {column}))


def all_blank(table: Table, scored: Scored, column: str) -> bool:
    cells = scored.batch.text(table.find(column)).drop_nulls().unique()
    return all(fold(cell) in BLANKS for cell in cells)


def _no_outcomes(output: Output, rows: int) -> Outcomes:
    """Outcomes that are all unknown. They count as good or bad if the output has a bad direction,
    so that its predicted bad rate is still given."""
    return Outcomes(
        kind=OutcomeKind.BINARY if known_sign(output) else OutcomeKind.NUMBERS,
        column="",
        predicts=Predicts(""),
        y=np.full(rows, np.nan),
    )


def _measured(
    table: Table, scored: Scored, sample: Sample, outcomes: Outcomes | None
) -> Evaluation:
    """The evaluation without its optional parts: groups, baseline, periods and limits."""
    base, output = scored.encoder.base, sample.output
    unscored, everyone = np.isnan(sample.result), np.arange(len(sample.result))
    causes = breakdowns.unscored_causes(scored, unscored)
    if outcomes:
        _require_measurable(table, output, sample, causes)
    decision = deciding_output(base)
    if decision is output and sample.kind.has_classes:  # a class that is predicted approves nobody
        decision = sample.approved = None
    classes = sample.classes if outcomes else ()
    training = is_training_table(base, table)
    return Evaluation(
        output=output.name,
        target=outcomes.column if outcomes else None,
        kind=outcomes.kind if outcomes else None,
        training_table=training,
        held_out=held_out(base, (scored.inputs, outcomes.y) if training and outcomes else None),
        bad=outcomes.predicts.bad if outcomes else (),
        weight=None,
        rows=len(unscored),
        measured=int(sample.measured.sum()),
        unscored=int(unscored.sum()),
        unscored_causes=causes,
        unscored_observed=sample.slice(np.flatnonzero(unscored)).observed,
        left_out=outcomes.left_out_of(~unscored) if outcomes else {},
        substitutions=breakdowns.substitutions(scored),
        figures=sample.figures(everyone),
        cutoff=sample.cutoff if outcomes else None,
        classes=classes,
        confusion=tuple(map(tuple, sample.confusion(sample.measured).tolist())) if classes else (),
        roc=sample.roc() if outcomes else (),
        calibration=sample.bands() if outcomes else (),
        grades=breakdowns.by_grade(scored, sample),
        rules=tuple(breakdowns.by_rule(scored, sample)),
        inputs=tuple(by_input(scored, sample)),
        decision=decision.name if decision else None,
        approving=approving_value(decision) if decision else None,
        approval_rate=sample.mean(sample.approved, everyone),
    )


def _auc_test(
    baseline: Table, earlier: Population, sample: Sample, outcomes: Outcomes
) -> AucTest | None:
    """Compare the AUC with the baseline's, taking the tables to share no rows.

    None unless both have enough good and bad rows.
    """
    scored, weights = earlier
    before, everyone = None, np.arange(len(weights))
    if now := sample.auc(np.arange(len(sample.y))):
        with suppress(FuzzyError):  # a baseline is not required to have outcomes
            theirs = read_outcomes(baseline, scored.batch, outcomes.predicts)
            then = Sample(scored, sample.output, theirs, weights)
            before = then.auc(everyone)
    if not now or not before:
        return None
    change = now.minus(before)
    return AucTest(
        baseline_measured=int(then.measured.sum()),
        baseline_figures=then.figures(everyone),
        baseline_is_training=is_training_table(scored.encoder.base, baseline),
        baseline_auc=before.value,
        baseline_auc_interval=before.interval(0.0, 1.0),
        difference=change.value,
        difference_interval=change.interval(),
        p=change.p(),
    )


def outcomes_for(
    table: Table, scored: Scored, output: Output, predicts: Predicts, target: Target
) -> Outcomes:
    """Read the outcomes that an output is measured against.

    For a numeric output they are read as numbers, unless they are good and bad and either the
    output has a bad direction or the user named the column.
    """
    if output.values or known_sign(output) or target.column:
        outcomes = read_outcomes(table, scored.batch, predicts, classes=output.values)
        if output.values or not outcomes.kind.has_classes:
            return outcomes
    return read_outcomes(table, scored.batch, predicts, OutcomeKind.NUMBERS)


def _require_measurable(
    table: Table, output: Output, sample: Sample, causes: dict[str, int]
) -> None:
    left = np.unique(sample.y[sample.measured & (sample.weights > 0)])
    if len(left) < 2:
        why = ", ".join(f"{rows:,} {cause}" for cause, rows in causes.items())
        raise FuzzyError(
            f"the rows of {table.name} that have a `{output.name}` and a weight above 0 have "
            f"{'only one outcome' if left.size else 'no outcomes'}; at least two different ones "
            "are needed" + (f"\n  unscored: {why}" if why else "")
        )

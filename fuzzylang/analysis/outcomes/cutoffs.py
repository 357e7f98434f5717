"""The strategy table: what each cut-off approves, what that costs, and which one to choose."""

import difflib
import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from fuzzylang.analysis.outcomes.approval import approved, approving_value, deciding_output
from fuzzylang.analysis.outcomes.columns import read_weights
from fuzzylang.analysis.outcomes.cutoff_curve import Stakes, TradeOff
from fuzzylang.analysis.outcomes.cutoff_finding import find_line
from fuzzylang.analysis.outcomes.cutoff_goal import Amount, Goal, as_number
from fuzzylang.analysis.outcomes.cutoff_line import BEYOND, CutoffLine
from fuzzylang.analysis.outcomes.cutoff_records import Strategy, StrategyRow
from fuzzylang.analysis.outcomes.evaluation import all_blank, has_column
from fuzzylang.analysis.outcomes.inference import ENOUGH_FOR_A_RATE
from fuzzylang.analysis.outcomes.kinds import OutcomeKind
from fuzzylang.analysis.outcomes.ranking import (
    bad_probability,
    choose,
    choose_output,
    is_probability,
)
from fuzzylang.analysis.outcomes.reading import AS_WRITTEN, Mask, Outcomes, Target, read_outcomes
from fuzzylang.analysis.outcomes.sample import reading_remarks, score_whole
from fuzzylang.analysis.provenance import is_training_table
from fuzzylang.analysis.records import rule_name
from fuzzylang.engine.graph import Graph
from fuzzylang.engine.plan import Floats, Plan
from fuzzylang.engine.runner import Runner
from fuzzylang.engine.scorer import Scorer
from fuzzylang.errors import FuzzyError, counted, listing, option
from fuzzylang.model import build
from fuzzylang.model.primitives import Tape, either, select
from fuzzylang.model.rulebase import Output, Predicts, RuleBase
from fuzzylang.progress import advance
from fuzzylang.tables.columns import survey_numbers
from fuzzylang.tables.results import Scored
from fuzzylang.tables.style import Style
from fuzzylang.tables.table import Table

_FEWEST_ROWS = 10
_FEWEST_BAD = 5


def strategy(
    scorer: Scorer,
    table: Table,
    goal: Goal,
    target: Target = AS_WRITTEN,
    *,
    weight: str | None = None,
    outcomes: bool = True,
    scored: Scored | None = None,
) -> Strategy:
    """The keywords are those of `Rules.cutoff`. `scored` saves scoring the table again."""
    base = scorer.base
    output = choose_output(base, target)
    line = find_line(base, output)
    predicts = _predicts(base, table, target) if outcomes else None
    kept = filter(None, [weight, predicts.column if predicts else None])
    scored = scored or score_whole(scorer, table, [*kept, *amount_columns(base, goal)])
    weights = read_weights(table, scored.batch, weight) if len(scored.batch) else np.zeros(0)

    advance("trying each cut-off")
    result = _results(scorer, scored, line.name)
    passing, failing = _approvals(line, scored, line.sign * BEYOND, -line.sign * BEYOND)
    usable = (passing | failing) & (weights > 0)
    _require_rows(table, line, int((~np.isnan(result) & (weights > 0)).sum()), passing != failing)
    happened = _outcomes(table, scored, predicts, target, usable)
    bad = happened.y if happened else _probabilities(base, output, scored, goal, usable)
    counting = usable & ~np.isnan(bad)
    gain = _amounts("gain", goal.gain, table, scored, counting)
    loss = _amounts("loss", goal.loss, table, scored, counting)
    stakes = Stakes(weights, bad, gain, loss)
    curve = TradeOff(line.sign * result, passing, failing, stakes, line.ties_approved)

    ends = _ends(line)
    rows = [curve.row_at(step, line.sign * at) for step, at in curve.spread(ends).items()]
    today = chosen = before = after = text = None
    if line.today is not None and (before := approved(base, scored.scores)) is not None:
        today = replace(curve.row_of(before, line.today), today=True)
    if goal.words:
        cutoff = line.sign * goal.cutoff(curve, ends) if goal.at is None else goal.at
        after = _approvals(line, scored, cutoff)[0]
        if today and before is not None and goal.at is None and (before == after).all():
            cutoff = today.cutoff
        chosen, text = replace(curve.row_of(after, cutoff), chosen=True), line.written(cutoff).text
    if today and chosen and today.cutoff == chosen.cutoff:
        today = chosen = replace(chosen, today=True)
    marked = list(dict.fromkeys(filter(None, [today, chosen])))
    rows = [row for row in rows if all(row.approved != mark.approved for mark in marked)] + marked
    swap_in = swap_out = None
    if before is not None and after is not None and today is not chosen:
        swap_in, swap_out = curve.swap(after & ~before), curve.swap(before & ~after)
    unscored = np.isnan(result) & ~passing
    found = Strategy(
        output=line.name,
        approve_if=line.approve_if,
        decision=line.decision.name if line.decision else None,
        approving=approving_value(line.decision) if line.decision else None,
        basis="outcomes" if happened else "model" if counting.any() else None,
        target=happened.column if happened else None,
        weight=weight and table.find(weight),
        rows=len(weights),
        unscored=int(unscored.sum()),
        knocked_out=int((~passing & ~unscored).sum()),
        overrides=int(failing.sum()),
        without_outcome=int(np.isnan(bad).sum()) if happened else 0,
        training_table=is_training_table(base, table),
        goal=goal.words,
        table=tuple(sorted(rows, key=lambda row: line.sign * row.cutoff)),
        today=today,
        chosen=chosen,
        swap_in=swap_in,
        swap_out=swap_out,
        changes=_changes(base.source.text, text),
        warnings=(),
        text=text,
        remarks=reading_remarks(table),
    )
    bad_rows = int(np.nansum(bad[usable])) if happened else None
    return replace(found, warnings=tuple(_warnings(found, line, goal, bad_rows)))


def amount_columns(base: RuleBase, goal: Goal) -> list[str]:
    return [a for a in (goal.gain, goal.loss) if isinstance(a, str) and _is_column(base, a)]


def _predicts(base: RuleBase, table: Table, target: Target) -> Predicts | None:
    """Where the outcomes are, or None if the user named none and the table lacks the file's."""
    if not target.names_outcomes and not any(output.predicts for output in base.outputs):
        return None
    predicts = choose(base, target).predicts
    return predicts if target.names_outcomes or has_column(table, predicts.column) else None


def _outcomes(
    table: Table, scored: Scored, predicts: Predicts | None, target: Target, usable: Mask
) -> Outcomes | None:
    if not predicts or (not target.names_outcomes and all_blank(table, scored, predicts.column)):
        return None
    hint = f"\n  hint: {option('outcomes', False)} uses the model's probability in their place"
    try:
        found = read_outcomes(table, scored.batch, predicts, OutcomeKind.BINARY)
    except FuzzyError as error:
        raise FuzzyError(f"{error}{hint}") from None
    if len(seen := np.unique(found.y[usable & ~np.isnan(found.y)])) < 2:
        have = f"are all {'bad' if seen[0] else 'good'}" if len(seen) else "have no outcomes"
        raise FuzzyError(
            f"the rows of {table.name} that a cut-off could approve {have}; a bad rate needs both "
            f"good and bad outcomes{hint}"
        )
    return found


def _probabilities(
    base: RuleBase, output: Output, scored: Scored, goal: Goal, usable: Mask
) -> Floats:
    """The model's probability of a bad outcome, or NaN throughout if it has none."""
    found = bad_probability(base, output, scored.scores.outputs)
    if found is not None and not ((found[usable] < 0) | (found[usable] > 1)).any():
        return np.asarray(found)
    if goal.bad_rate is not None or goal.loss is not None:
        raise FuzzyError(
            f"a bad rate or a loss needs outcomes, since `{output.name}` has no probability\n"
            f"  hint: add {option('target', 'COLUMN')} {option('bad', 'VALUE')}, or an `odds` line"
        )
    return np.full(len(usable), np.nan)


def _is_column(base: RuleBase, amount: Amount) -> bool:
    return as_number(amount) is None and not isinstance(base.variables.get(str(amount)), Output)


def _amounts(
    keyword: str, amount: Amount | None, table: Table, scored: Scored, needed: Mask
) -> Floats | None:
    """A number, an output or a column, for each row. It is 0 in rows that do not count."""
    if amount is None:
        return None
    base = scored.encoder.base
    if (number := as_number(amount)) is not None:
        values = np.full(len(needed), number)
    elif _is_column(base, amount):
        column = table.find(str(amount))
        values = survey_numbers(scored.batch, column, Style(table, [column])).values
    elif base.variables[str(amount)].values:
        raise FuzzyError(f"{option(keyword, amount)} is a category, and an amount is a number")
    else:
        values = scored.scores.outputs[str(amount)]
    if (lacking := np.flatnonzero(needed & ~np.isfinite(values))).size:
        raise FuzzyError(
            f"{option(keyword, amount)} is not a number in {counted(len(lacking), 'row')} of "
            f"{table.name} that could be approved, the first being row {lacking[0] + 1:,}"
        )
    if keyword == "loss" and (negative := np.flatnonzero(needed & (values < 0))).size:
        raise FuzzyError(
            f"{option(keyword, amount)} is below 0 in row {negative[0] + 1:,} of {table.name}\n"
            "  hint: give what is lost as a positive amount"
        )
    return np.where(needed, values, 0.0)


def _results(scorer: Scorer, scored: Scored, name: str) -> Floats:
    """An output or a let, with NaN where it has no value."""
    if name in scored.scores.outputs:
        return scored.scores.outputs[name]
    let = scorer.graph.readings[name]
    value = select(either(scorer.graph.stopped, let.failed, let.unknown), math.nan, let.value)
    return Runner(scorer.graph.plan({name: value}))(scored.inputs, len(scored.batch))[name]


def _approvals(line: CutoffLine, scored: Scored, *cutoffs: float) -> list[Mask]:
    """Which rows the file approves, as it would be written for each of these cut-offs."""
    tape, wanted = Tape(), {}
    for cutoff in cutoffs:
        base = build.parse(line.written(cutoff).text, line.base.source.name)
        decision = deciding_output(base)
        assert decision
        wanted[cutoff] = Graph(base, tape).results[decision.name]
        code = decision.values.index(approving_value(decision))
    found = Runner(Plan.of(tape, wanted))(scored.inputs, len(scored.batch))
    return [found[cutoff] == code for cutoff in cutoffs]


def _require_rows(table: Table, line: CutoffLine, scored: int, movable: Mask) -> None:
    if scored < _FEWEST_ROWS:
        raise FuzzyError(
            f"too few rows to choose a cut-off: {table.name} has {counted(scored, 'row')} with a "
            f"`{line.name}`, and at least {_FEWEST_ROWS} are needed"
        )
    if not movable.any():
        raise FuzzyError(
            f"other rules decide every row of {table.name}, so no cut-off changes any approval"
        )


def _ends(line: CutoffLine) -> tuple[float, float]:
    """The lowest and highest possible cut-off, on the scale of risk."""
    cut = line.base.variables[line.name]
    is_share = isinstance(cut, Output) and is_probability(cut)
    low, high = cut.range or ((0.0, 1.0) if is_share else (-math.inf, math.inf))
    return (low, high) if line.sign > 0 else (-high, -low)


def _changes(old: str, new: str | None) -> tuple[str, ...]:
    lines = difflib.unified_diff(old.splitlines(), (new or old).splitlines(), n=0, lineterm="")
    return tuple(line for line in list(lines)[2:] if line[0] in "+-")


def _warnings(found: Strategy, line: CutoffLine, goal: Goal, bad: int | None) -> Iterator[str]:
    if found.training_table and found.basis == "outcomes":
        yield (
            "This is the table that the file was learned from, so new applicants will do worse "
            "than these bad rates. Choose the cut-off on other rows if you can."
        )
    if bad is not None and (bad < _FEWEST_BAD or found.rows < ENOUGH_FOR_A_RATE):
        yield (
            f"There are too few rows to rely on: under {ENOUGH_FOR_A_RATE}, or under "
            f"{_FEWEST_BAD} that went bad. Read the intervals, and not the rates."
        )
    if not (chosen := found.chosen):
        return
    if chosen.approved < ENOUGH_FOR_A_RATE <= found.rows:
        yield f"The choice approves under {ENOUGH_FOR_A_RATE} rows, too few to rely on."
    if goal.approve is not None and goal.bad_rate is None:
        yield from _shortfall(chosen, found.table[-1], goal.approve)
    highest = chosen.bad_rate_interval[1] if chosen.bad_rate_interval else 0.0
    if goal.bad_rate is not None and highest > goal.bad_rate:
        yield f"By chance alone, the bad rate of new applicants could be up to {highest:.1%}."
    if pushed := line.pushed(chosen.cutoff):
        rules = listing(dict.fromkeys(rule_name(line.base, each.rule) for each in pushed), "and")
        yield f"The choice lies past the number in {rules}, which moves too, so a band is closed."


def _shortfall(chosen: StrategyRow, loosest: StrategyRow, asked: float) -> Iterator[str]:
    if chosen.approval_rate < asked - 0.01:
        why = "the next rows have the same result, and together would pass the limit"
        if chosen.approved >= loosest.approved:
            why = "the rest are unscored, or refused by other rules"
        yield f"The nearest approval rate is {chosen.approval_rate:.1%}: {why}."

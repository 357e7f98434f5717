"""What a report measures on a table: the evaluation, the strategy table and any challenger."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from fuzzylang.analysis.diff.challenge import Challenge, challenge
from fuzzylang.analysis.outcomes.columns import read_weights
from fuzzylang.analysis.outcomes.cutoff_goal import Goal
from fuzzylang.analysis.outcomes.cutoff_records import Strategy
from fuzzylang.analysis.outcomes.cutoffs import amount_columns, strategy
from fuzzylang.analysis.outcomes.evaluation import (
    evaluate,
    has_column,
    open_baseline,
    open_with_outcomes,
)
from fuzzylang.analysis.outcomes.groups import GroupColumn
from fuzzylang.analysis.outcomes.limits import FailOn
from fuzzylang.analysis.outcomes.periods import PeriodColumn
from fuzzylang.analysis.outcomes.reading import AS_WRITTEN, Target
from fuzzylang.analysis.outcomes.records import Evaluation
from fuzzylang.analysis.outcomes.sample import reading_remarks, score_whole
from fuzzylang.analysis.small_counts import FEWEST
from fuzzylang.engine.scorer import Scorer
from fuzzylang.errors import FuzzyError
from fuzzylang.progress import Cancelled, advance
from fuzzylang.render.document import file_name
from fuzzylang.tables.columns import Encoder
from fuzzylang.tables.reading import AS_FOUND, Reading
from fuzzylang.tables.results import score_batch


@dataclass(frozen=True, kw_only=True)
class ValidationRequest:
    """What is asked of a table, under the names of `Rules.evaluate`'s keywords."""

    target: Target = AS_WRITTEN
    weight: str | None = None
    by: Sequence[str] = ()
    reference: Sequence[str] = ()
    baseline: Any = None
    baseline_reading: Mapping[str, Any] | None = None
    period: str | None = None
    fail_on: FailOn = ()
    outcomes: bool = True
    goal: Goal | None = None
    challenger: Scorer | None = None

    def __bool__(self) -> bool:
        return bool(self.need_evaluation or self.weight or self.goal or self.challenger)

    @property
    def need_evaluation(self) -> bool:
        slices = self.by or self.reference or self.period or self.baseline is not None
        return bool(slices or self.fail_on or self.target != AS_WRITTEN)


class Validation:
    """Scores a table once, and measures each part of the report on demand.

    A part that cannot be measured is an error if it was asked for, and is otherwise left out.
    """

    def __init__(
        self, scorer: Scorer, data: Any, asked: ValidationRequest, reading: Reading = AS_FOUND
    ) -> None:
        advance("scoring the applicants")
        self.scorer, self.asked, base = scorer, asked, scorer.base
        table = open_with_outcomes(base, data, asked.target, asked.weight, reading)
        self.table = table = replace(table, name=file_name(table.name))
        self.baseline = open_baseline(base, asked.baseline, reading, asked.baseline_reading)
        self.scored = score_whole(scorer, table, list(self._columns()))
        self.weights = read_weights(table, self.scored.batch, asked.weight)
        self._skipped: list[str] = []

    def notes(self) -> list[str]:
        """Remarks on how the data was read and what was skipped. They are not part of the page."""
        remarks = self.evaluation.remarks if self.evaluation else reading_remarks(self.table)
        return [*self._skipped, *remarks]

    @cached_property
    def evaluation(self) -> Evaluation | None:
        asked = self.asked
        if not (asked.need_evaluation or any(o.predicts for o in self.scorer.base.outputs)):
            return None
        with self._optional(not asked.need_evaluation, "no outcomes are measured"):
            found = evaluate(
                self.scorer,
                self.table,
                asked.target,
                weight=asked.weight,
                by=asked.by,
                reference=asked.reference,
                baseline=self.baseline,
                period=asked.period,
                fail_on=asked.fail_on,
                outcomes=asked.outcomes,
                scored=self.scored,
            )
            if found.measured < FEWEST and found.kind:
                raise FuzzyError(f"fewer than {FEWEST} rows have both a result and an outcome")
            return found
        return None

    @cached_property
    def strategy(self) -> Strategy | None:
        """The strategy table, if asked for or if there are bad outcomes or a probability."""
        asked, kind = self.asked, self.evaluation.kind if self.evaluation else None
        if not asked.goal and kind and not kind.has_bad_rate:
            return None
        with self._optional(not asked.goal, "there is no strategy table" if kind else None):
            found = strategy(
                self.scorer,
                self.table,
                asked.goal or Goal(),
                asked.target,
                weight=asked.weight,
                outcomes=asked.outcomes,
                scored=self.scored,
            )
            return found if found.basis or asked.goal else None
        return None

    @cached_property
    def challenge(self) -> Challenge | None:
        if not (challenger := self.asked.challenger):
            return None
        advance("scoring the challenger")
        theirs = score_batch(challenger, Encoder(challenger.base, self.table), self.scored.batch)
        target = None
        if (found := self.evaluation) and found.kind:
            target = self.asked.target
        return challenge(self.table, self.scored, theirs, self.weights, target)

    def _columns(self) -> Iterator[str]:
        """The columns to keep besides the file's own inputs."""
        base, table, asked = self.scorer.base, self.table, self.asked
        said = [output.predicts.column for output in base.outputs if output.predicts]
        for outcome in [asked.target.column] if asked.target.column else said:
            with suppress(FuzzyError):  # whatever needs it will say what is wrong
                yield from [table.find(outcome)] if has_column(table, outcome) else []
        yield from filter(None, [asked.weight])
        yield from (GroupColumn.of(base, table, by).column for by in asked.by)
        if asked.period:
            yield PeriodColumn.of(base, table, asked.period).column
        if asked.goal:
            yield from amount_columns(base, asked.goal)
        if asked.challenger:
            yield from Encoder(asked.challenger.base, table).columns.values()

    @contextmanager
    def _optional(self, optional: bool, without: str | None) -> Iterator[None]:
        """If the part is `optional`, turn its error into a note that starts with `without`."""
        try:
            yield
        except FuzzyError as error:
            if not optional or isinstance(error, Cancelled):
                raise
            self._skipped += [f"{without}: {error}"] if without else []

"""What the changes do to the rows of a table."""

from contextlib import suppress
from dataclasses import replace
from typing import Literal

import numpy as np

from fuzzylang.analysis.diff.attribution import MOST_ROWS, ChangeTrials
from fuzzylang.analysis.diff.file_pair import FilePair
from fuzzylang.analysis.diff.findings import FoundChange
from fuzzylang.analysis.diff.performance import OutcomeComparison, choose_outcomes
from fuzzylang.analysis.diff.records import (
    ComparedApplicant,
    Impact,
    Migration,
    NumberShift,
    OutputImpact,
)
from fuzzylang.analysis.diff.results import OutputPair, ResultPair, result_of
from fuzzylang.analysis.outcomes.breakdowns import unscored_causes
from fuzzylang.analysis.outcomes.reading import Target
from fuzzylang.analysis.outcomes.sample import read_columns
from fuzzylang.engine.plan import Floats
from fuzzylang.errors import FuzzyError
from fuzzylang.model.rulebase import RuleBase
from fuzzylang.tables.columns import Encoder
from fuzzylang.tables.results import Scored, score_batch
from fuzzylang.tables.table import Table

_MOST_MOVERS = 5


def wanted_columns(old: RuleBase, new: RuleBase, target: Target) -> list[str]:
    """The headers to give `open_table`."""
    columns = [input.column for base in (new, old) for input in base.inputs]
    with suppress(FuzzyError):
        columns.append(choose_outcomes(old, new, target).predicts.column)
    return list(dict.fromkeys(columns))


def find_impact(
    files: FilePair, findings: list[FoundChange], table: Table, target: Target, fitted: bool
) -> Impact:
    outcomes = OutcomeComparison(files, table, target, fitted)
    old, new = _score_both(files, table, outcomes.columns)
    found = ResultPair(files.old, old.scores, files.new, new.scores)
    trials = ChangeTrials(files, old, new, found)
    quality, bad = outcomes.measure(old, new, found.outputs.get(trials.decision or ""))
    causes, untried = trials.causes(findings)
    movers = _movers(found, trials.main_number, trials.decision)
    names = (output.name for base in (files.old, files.new) for output in base.outputs)
    compared = found.outputs | {output.name: output for output in found.lone_decisions}
    return Impact(
        rows=len(found.changed),
        changed=int(found.changed.sum()),
        gained=unscored_causes(old, found.gained),
        lost=unscored_causes(new, found.lost),
        outputs=tuple(_output_impact(output, bad) for output in compared.values()),
        uncompared=tuple(name for name in dict.fromkeys(names) if name not in compared),
        lead=trials.main_number,
        decision=trials.decision,
        movers=tuple(_applicant(old, new, row) for row in movers),
        causes=causes,
        sampled=bool(found.changed.sum() > MOST_ROWS),
        untried=untried,
        quality=quality,
        notes=tuple(outcomes.notes),
    )


def _score_both(files: FilePair, table: Table, others: list[str]) -> tuple[Scored, Scored]:
    """Read the table once, keeping only the files' inputs and the `others`, and score it twice."""
    encoders = [Encoder(base, table) for base in (files.old, files.new)]
    used = [*(column for encoder in encoders for column in encoder.columns.values()), *others]
    batch = read_columns(table, used)
    old, new = (score_batch(*pair, batch) for pair in zip(files.scorers, encoders, strict=True))
    return old, new


def _output_impact(output: OutputPair, bad: Floats | None) -> OutputImpact:
    return OutputImpact(
        name=output.name,
        changed=int(output.changed.sum()),
        up=int((output.move > 0).sum()),
        down=int((output.move < 0).sum()),
        gained=int((output.only_one & np.isnan(output.old)).sum()),
        lost=int((output.only_one & np.isnan(output.new)).sum()),
        shift=_shift(output) if output.both.any() and not output.values else None,
        moves=_migrations(output, bad) if output.values else (),
    )


def _shift(output: OutputPair) -> NumberShift:
    move = output.move[output.both]
    return NumberShift(
        old_mean=float(output.old[output.both].mean()),
        new_mean=float(output.new[output.both].mean()),
        mean_move=float(abs(move).mean()),
        largest_fall=max(0.0, float(-move.min())),
        largest_rise=max(0.0, float(move.max())),
    )


def _migrations(output: OutputPair, bad: Floats | None) -> tuple[Migration, ...]:
    labels = (*output.values, None)
    old, new = (np.fmin(side, len(output.values)) for side in (output.old, output.new))
    cells, places, counts = np.unique(
        (old * len(labels) + new).astype(np.intp), return_inverse=True, return_counts=True
    )
    y = np.full(len(places), np.nan) if bad is None else bad
    bads, outcomes = (np.bincount(places, marks) for marks in (y == 1, ~np.isnan(y)))
    return tuple(
        Migration(
            old=labels[cell // len(labels)],
            new=labels[cell % len(labels)],
            rows=int(counts[at]),
            bad_rate=float(bads[at] / outcomes[at]) if outcomes[at] else None,
            direction=_direction(cell // len(labels), cell % len(labels), len(output.values)),
        )
        for at, cell in enumerate(cells.tolist())
    )


def _direction(old: int, new: int, no_result: int) -> Literal["better", "worse"] | None:
    if old == new or no_result in (old, new):
        return None
    return "better" if new < old else "worse"


def _movers(found: ResultPair, number: str | None, decision: str | None) -> list[int]:
    """The rows that move most: in the main number, then in the decision, then in anything else."""
    outputs_changed = np.zeros(len(found.changed)) + sum(o.changed for o in found.outputs.values())
    rows = np.flatnonzero(outputs_changed)
    sizes = outputs_changed, abs(found.move(decision)), abs(found.move(number))
    return [*rows[np.lexsort([-size[rows] for size in sizes])][:_MOST_MOVERS].tolist()]


def _applicant(old: Scored, new: Scored, row: int) -> ComparedApplicant:
    one = replace(new.batch, frame=new.batch.frame.slice(row, 1))
    headers = old.encoder.columns | new.encoder.columns
    return ComparedApplicant(
        row=row + 1,
        inputs={name: one.text(header)[0] for name, header in headers.items()},
        old=result_of(old.encoder.base, old.scores, row),
        new=result_of(new.encoder.base, new.scores, row),
    )

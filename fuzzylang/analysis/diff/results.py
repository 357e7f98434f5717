"""Two files' results for the same rows, made comparable."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from fuzzylang.analysis.diff.file_pair import FilePair
from fuzzylang.analysis.outcomes.approval import best_first, deciding_output
from fuzzylang.analysis.outcomes.ranking import decision_output, is_probability
from fuzzylang.analysis.outcomes.reading import Mask
from fuzzylang.engine.plan import Floats
from fuzzylang.engine.scorer import Scores
from fuzzylang.model.operators import TOLERANCE
from fuzzylang.model.rulebase import Cell, Output, RuleBase


@dataclass(frozen=True)
class OutputPair:
    """One output's results from each file: NaN for none, and a category's index in `values`."""

    name: str
    old: Floats
    new: Floats
    values: tuple[str, ...]

    @cached_property
    def both(self) -> Mask:
        return np.asarray(~np.isnan(self.old) & ~np.isnan(self.new))

    @cached_property
    def move(self) -> Floats:
        """New less old; 0 where they are equal as the language has it, or either is missing."""
        with np.errstate(over="ignore"):
            step = self.new - self.old
        return np.where(abs(step) > TOLERANCE * np.maximum(abs(self.old), abs(self.new)), step, 0.0)

    @cached_property
    def only_one(self) -> Mask:
        """The rows for which only one of the files has a result."""
        return np.asarray(np.isnan(self.old) != np.isnan(self.new))

    @cached_property
    def changed(self) -> Mask:
        return np.asarray(self.only_one | (self.move != 0))


class ResultPair:
    """What two rule bases give for the same rows. `outputs` are those that both have.

    `lone_decisions` has a decision that was added or removed, with no results in the other file.
    """

    def __init__(self, old: RuleBase, before: Scores, new: RuleBase, after: Scores) -> None:
        shared = _shared_outputs(old, new)
        self.outputs = {now.name: pair_output(was, before, now, after) for was, now in shared}
        self.lone_decisions: list[OutputPair] = []
        absent = np.full(len(after.pattern), np.nan)
        if (was := deciding_output(old)) and was.name not in new.variables:
            alone = pair_output(was, before, was, before)
            self.lone_decisions.append(replace(alone, new=absent))
        if (now := deciding_output(new)) and now.name not in old.variables:
            alone = pair_output(now, after, now, after)
            self.lone_decisions.append(replace(alone, old=absent))
        was_scored, now_scored = before.scored, after.scored
        self.gained, self.lost = now_scored & ~was_scored, was_scored & ~now_scored
        # With no output in common, no row is as it was.
        self.changed = np.full(len(after.pattern), not shared)
        for output in (*self.outputs.values(), *self.lone_decisions):
            self.changed |= output.changed

    def move(self, name: str | None) -> Floats:
        """How far each row moves in an output; 0 if the files do not share it."""
        return self.outputs[name].move if name in self.outputs else np.zeros(len(self.changed))


def pair_output(old: Output, before: Scores, new: Output, after: Scores) -> OutputPair:
    """Categories are matched by their text, and numbered from the new file's best."""
    values = tuple(dict.fromkeys((*best_first(new), *old.values)))

    def numbered(output: Output, scores: Scores) -> Floats:
        results = scores.outputs[output.name]
        if not values:
            return results
        places = np.array([*map(values.index, output.values), np.nan])
        return places[np.fmin(results, len(output.values)).astype(np.intp)]

    return OutputPair(new.name, numbered(old, before), numbered(new, after), values)


def _shared_outputs(old: RuleBase, new: RuleBase) -> list[tuple[Output, Output]]:
    pairs = ((old.variables.get(output.name), output) for output in new.outputs)
    return [(was, now) for was, now in pairs if isinstance(was, Output) and was.type == now.type]


def decision_name(files: FilePair) -> str | None:
    """The new file's decision if both files have it, or else the last category that they share."""
    decision = decision_output(files.new)
    shared = [now.name for _, now in _shared_outputs(files.old, files.new) if now.values]
    return decision.name if decision and decision.name in shared else next(reversed(shared), None)


def main_number_name(files: FilePair, found: ResultPair) -> str | None:
    """The numeric output to measure movement by.

    Of those that move, it is the one with `predicts`, or else a probability, or else the last.
    """
    moving = [
        (bool(now.predicts), is_probability(now), files.new.order.index(now.name), now.name)
        for _, now in _shared_outputs(files.old, files.new)
        if not now.values and found.move(now.name).any()
    ]
    return max(moving)[-1] if moving else None


def result_of(base: RuleBase, scores: Scores, row: int) -> dict[str, Cell | None]:
    """One row's outputs and status."""
    result: dict[str, Cell | None] = {}
    for output in base.outputs:
        value = float(scores.outputs[output.name][row])
        if math.isnan(value):
            result[output.name] = None
        else:
            result[output.name] = output.values[int(value)] if output.values else value
    return result | {"status": scores.remarks[scores.pattern[row]].status}

"""What a learned file's header says of its training table, and of its figures on held-out rows."""

import math
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from fuzzylang.analysis.digest import rules_digest
from fuzzylang.engine.plan import Floats
from fuzzylang.model.rulebase import RuleBase
from fuzzylang.tables.columns import Encoder
from fuzzylang.tables.table import Batch, Table

_NAMES = {
    "auc": "AUC",
    "brier": "Brier",
    "accuracy": "accuracy",
    "within_one": "within one grade",
    "rmse": "RMSE",
    "mae": "MAE",
    "r2": "R²",
}
_HELD_OUT = re.compile(
    r"^# Held out \(((?:the latest |\d+ folds of )?[\d,]+ rows?)\): (.*)"
    r"(?:\n# Measured with: rules (\w+), outcomes ([\w ]+))?",
    re.M,
)
_FINGERPRINT = re.compile(r"^# Training table: (\d[\d,]*) rows, fingerprint ([0-9a-f ]+)", re.M)
_MOST_MARKS, _OUTCOME_MARKS = 5, 2


@dataclass(frozen=True)
class HeldOut:
    """The `figures` that the file had when it was learned, under the keys that `learn` uses.

    `rows` says what they were measured on: "5 folds of 1,000 rows", or "the latest 200 rows".
    `changed` is "rules" if an edit since then could alter a prediction, and "outcomes" if the
    training table's applicants now have other outcomes. Either way the figures no longer hold.
    """

    figures: dict[str, float]
    rows: str
    changed: Literal["rules", "outcomes"] | None = None


def held_out(
    base: RuleBase, training: tuple[Mapping[str, Floats], Floats] | None = None
) -> HeldOut | None:
    """The figures in a learned file's header, if it has any.

    `training` has the inputs and the outcomes of a table that `is_training_table`.
    """
    if not (line := _HELD_OUT.search(base.source.text)):
        return None
    number = r"-?\d+(?:\.\d+)?(?:e[-+]\d+)?"
    found = ((key, re.search(rf"{name} ({number})", line[2])) for key, name in _NAMES.items())
    figures = {key: float(match[1]) for key, match in found if match}
    if not figures:
        return None
    if line[3] != rules_digest(base):
        return HeldOut(figures, line[1], "rules")
    if training and not {*line[4].split()} & {*_outcome_marks(base, *training)}:
        return HeldOut(figures, line[1], "outcomes")
    return HeldOut(figures, line[1])


def is_training_table(base: RuleBase, table: Table) -> bool:
    """Whether the file was fitted to this table, in any format and any order of rows or columns.

    The header has a fingerprint for the table that it was learned from, and for each that it was
    fitted to again. Only most of one's marks must match, so the file may have been edited since.
    """
    for rows, fingerprint in _FINGERPRINT.findall(base.source.text):
        stated = fingerprint.split()
        found = _marks(base, table, table.batches(), int(rows.replace(",", ""))).values()
        if 2 * sum(mark in found for mark in stated) > len(stated):
            return True
    return False


def held_out_lines(
    base: RuleBase, table: Table, batch: Batch, y: Floats, figures: Mapping[str, float], how: str
) -> list[str]:
    """The header's lines for `held_out` to read. `how` is "", "the latest" or "5 folds of"."""
    known = (key for key in _NAMES if not math.isnan(figures.get(key, math.nan)))
    said = ", ".join(f"{_NAMES[key]} {figures[key]:.4g}" for key in known)
    marks = _outcome_marks(base, Encoder(base, table).encode(batch), y)[:_OUTCOME_MARKS]
    return [
        f"Held out ({how}{' ' if how else ''}{int(figures['rows']):,} rows): {said}",
        f"Measured with: rules {rules_digest(base)}, outcomes {' '.join(marks)}",
    ]


def fingerprint_line(base: RuleBase, table: Table, batch: Batch) -> str:
    """The header's line for `is_training_table` to read: a mark for each of a few inputs."""
    marks = _marks(base, table, [batch], len(batch))
    chosen = [marks[name] for name in _numbers_first(base)[:_MOST_MARKS]]
    return f"Training table: {len(batch):,} rows, fingerprint {' '.join(chosen) or 'none'}"


def _marks(base: RuleBase, table: Table, batches: Iterable[Batch], rows: int) -> dict[str, str]:
    """For each input, the sum of a hash of each cell. Empty unless there are that many rows."""
    encoder, sums = Encoder(base, table), dict.fromkeys((input.name for input in base.inputs), 0)
    for batch in batches:
        if (rows := rows - len(batch)) < 0:
            break
        for name, cells in encoder.encode(batch).items():
            sums[name] += int(_hashes(cells).sum())
    return {} if rows else {name: f"{total % 2**32:08x}" for name, total in sums.items()}


def _outcome_marks(base: RuleBase, inputs: Mapping[str, Floats], y: Floats) -> list[str]:
    """For each input, the sum of a hash of each cell with its row's outcome."""
    outcomes = _hashes(y)
    sums = [(outcomes * _hashes(inputs[name]) >> 16).sum() for name in _numbers_first(base)]
    return [f"{int(total) % 2**32:08x}" for total in sums or [outcomes.sum()]]


def _numbers_first(base: RuleBase) -> list[str]:
    return [input.name for input in sorted(base.inputs, key=lambda input: bool(input.values))]


def _hashes(cells: Floats) -> NDArray[np.uint64]:
    """32 bits for each cell, from single precision, since formats differ in their last digits."""
    with np.errstate(over="ignore"):
        single = (np.nan_to_num(cells, nan=np.inf) + 0.0).astype(np.float32)
    mixed = (single.view(np.uint32).astype(np.uint64) + 1) * np.uint64(0x9E3779B97F4A7C15)
    return np.asarray((mixed ^ mixed >> 29) * np.uint64(0xBF58476D1CE4E5B9) >> 32, np.uint64)

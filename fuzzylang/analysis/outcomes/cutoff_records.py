"""What `cutoff` finds. A figure is None where it does not apply or the rows cannot give it."""

from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from typing import Any, Literal

from fuzzylang.analysis.outcomes.inference import Interval
from fuzzylang.analysis.records import plain
from fuzzylang.errors import FuzzyError, option
from fuzzylang.files import write_text

Operator = Literal["<", "<=", ">", ">="]


@dataclass(frozen=True, kw_only=True)
class StrategyRow:
    """What one cut-off gives. `approved` counts rows, and every other figure is weighted.

    `approval_rate` is a share of all rows. The rest are of the approved: `expected_loss` is the
    total loss on those that go bad, and `profit` the total gain on the others less that.
    """

    cutoff: float
    approved: int
    approval_rate: float
    approval_rate_interval: Interval | None
    bad_rate: float | None
    bad_rate_interval: Interval | None
    expected_loss: float | None
    expected_loss_interval: Interval | None
    profit: float | None
    profit_interval: Interval | None
    today: bool = False
    chosen: bool = False


@dataclass(frozen=True, kw_only=True)
class Swap:
    """The rows that only one of two cut-offs approves, and their `share` of all rows."""

    rows: int
    share: float
    bad_rate: float | None
    bad_rate_interval: Interval | None
    profit: float | None


@dataclass(frozen=True, kw_only=True)
class Strategy:
    """The `table` runs from the strictest cut-off on `output`, and includes `today` and `chosen`.

    A row passes where `output approve_if cutoff`, as in `score >= 580`. If the file has a
    `decision`, its value `approving` is approval. `basis` says where bad rates come from.
    Whatever the cut-off, `unscored` and `knocked_out` rows are not approved, and `overrides` are.
    `swap_in` and `swap_out` are against today's. `text` is the file with the chosen cut-off, and
    `changes` are the lines that differ. `remarks` say how the table was read.
    """

    output: str
    approve_if: Operator
    decision: str | None
    approving: str | None
    basis: Literal["outcomes", "model"] | None
    target: str | None
    weight: str | None
    rows: int
    unscored: int
    knocked_out: int
    overrides: int
    without_outcome: int
    training_table: bool
    goal: str | None
    table: tuple[StrategyRow, ...]
    today: StrategyRow | None
    chosen: StrategyRow | None
    swap_in: Swap | None
    swap_out: Swap | None
    changes: tuple[str, ...]
    warnings: tuple[str, ...]
    text: str | None = field(repr=False)
    remarks: tuple[str, ...] = ()

    def save(self, path: str | PathLike[str]) -> None:
        """Write the rule file with the chosen cut-off."""
        if self.text is None:
            ways = f"{option('approve', '70%')}, {option('bad_rate', '5%')}, {option('at', 'N')}"
            amounts = f"{option('gain', 'G')} with {option('loss', 'L')}"
            raise FuzzyError(f"no cut-off was chosen to write\n  hint: add {ways} or {amounts}")
        write_text(Path(path), self.text)

    def to_dict(self) -> dict[str, Any]:
        """Plain data for JSON."""
        return {k: v for k, v in plain(self).items() if k not in ("text", "remarks")}

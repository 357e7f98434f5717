"""What a diff finds. Names are the new file's, except for what only the old file has."""

from dataclasses import dataclass, field, replace
from typing import Any, Literal

from fuzzylang.analysis.records import plain
from fuzzylang.analysis.small_counts import FEWEST, hidden
from fuzzylang.model.rulebase import Cell, RuleBase, Term

ChangeKind = Literal[
    "title_changed",
    "declaration_changed",
    "variable_added",
    "variable_removed",
    "variable_renamed",
    "definition_changed",
    "setting_changed",
    "term_added",
    "term_removed",
    "term_renamed",
    "term_moved",
    "rule_added",
    "rule_removed",
    "rule_renamed",
    "rule_reweighted",
    "rule_edited",
    "rules_reordered",
    "reason_changed",
    "lock_changed",
    "promise_added",
    "promise_removed",
    "promise_reversed",
    "test_added",
    "test_removed",
    "test_renamed",
    "test_changed",
]


@dataclass(frozen=True, kw_only=True)
class DiffEntry:
    """One change. `name` is that of the term, rule or test, or a setting's keyword.

    `old` and `new` quote the files, and `rules` are those that use the term. `alert` says why a
    reviewer should look twice.
    """

    kind: ChangeKind
    summary: str
    variable: str | None = None
    name: str | None = None
    old: str | None = None
    new: str | None = None
    old_line: int | None = None
    new_line: int | None = None
    rules: tuple[str, ...] = ()
    alert: str | None = None


@dataclass(frozen=True)
class TermPair:
    """A term as each file has it, or None. `old_variable` is its variable's name in the old one."""

    variable: str
    old_variable: str | None
    old: Term | None
    new: Term | None
    moved: bool


@dataclass(frozen=True, kw_only=True)
class NumberShift:
    """How a number moves, among the rows that have it in both files."""

    old_mean: float
    new_mean: float
    mean_move: float
    largest_fall: float
    largest_rise: float


@dataclass(frozen=True, kw_only=True)
class Migration:
    """The rows that go from one value to another, or stay. None is no result."""

    old: str | None
    new: str | None
    rows: int
    bad_rate: float | None
    direction: Literal["better", "worse"] | None = None


@dataclass(frozen=True, kw_only=True)
class OutputImpact:
    """Counts of rows for one output. `up` is to a higher number, or to a worse value."""

    name: str
    changed: int
    up: int
    down: int
    gained: int
    lost: int
    shift: NumberShift | None
    moves: tuple[Migration, ...]


@dataclass(frozen=True, kw_only=True)
class ComparedApplicant:
    """Cells by input, and each file's outputs and `status`. `row` counts data rows from 1; it is
    None for a made-up applicant."""

    row: int | None
    inputs: dict[str, Cell | None]
    old: dict[str, Cell | None]
    new: dict[str, Cell | None]


@dataclass(frozen=True, kw_only=True)
class Attribution:
    """The effect of `changes[change]` if it is the only change made to the old file.

    `movement` is its share of the main number's movement, over all changes made alone. `decisions`,
    `results` and `rows` are the shares that it also changes of the rows with another decision, with
    a result gained or lost, and with any change.
    """

    change: int
    movement: float | None
    decisions: float | None
    results: float | None
    rows: float


@dataclass(frozen=True, kw_only=True)
class PairedMeasure:
    """A measure of both files. `low` and `high` are the 95% interval of `new - old`."""

    name: str
    old: float
    new: float
    low: float
    high: float


@dataclass(frozen=True, kw_only=True)
class SwapSet:
    """The rows that only one of the files approves, or gives the better decision."""

    rows: int
    bad_rate: float | None


@dataclass(frozen=True, kw_only=True)
class PerformanceChange:
    """Both files against outcomes, on the `rows` that have an outcome and both results.

    `old_output` differs from `output` only between different models. `swap` says in words what it
    is to be swapped in or out.
    """

    output: str
    old_output: str
    target: str
    rows: int
    bad_rate: float | None = None
    measures: tuple[PairedMeasure, ...] = ()
    swap: str | None = None
    swapped_in: SwapSet | None = None
    swapped_out: SwapSet | None = None


@dataclass(frozen=True, kw_only=True)
class Impact:
    """What the changes do to a table."""

    rows: int
    changed: int  # rows in which any output differs
    gained: dict[str, int]  # rows that only the new file scores, by why the old one does not
    lost: dict[str, int]  # and the other way round
    outputs: tuple[OutputImpact, ...]
    uncompared: tuple[str, ...]  # outputs that only one file has, other than its decision
    lead: str | None  # the main number: the output by which movement is measured
    decision: str | None
    movers: tuple[ComparedApplicant, ...] = field(repr=False)  # the real rows that move most
    causes: tuple[Attribution, ...]
    sampled: bool  # whether `causes` come from a sample of the changed rows
    untried: int  # changes that could not be made alone
    quality: PerformanceChange | None
    notes: tuple[str, ...]

    def without_rows(self) -> "Impact":
        """A copy with no real applicant, and no bad rate that shows what happened to only a few."""
        outputs = tuple(replace(o, moves=_withheld(o.moves)) for o in self.outputs)
        if (quality := self.quality) and quality.swapped_in and quality.swapped_out:
            swapped_in, swapped_out = (
                replace(swap, bad_rate=None) if swap.rows < FEWEST else swap
                for swap in (quality.swapped_in, quality.swapped_out)
            )
            quality = replace(quality, swapped_in=swapped_in, swapped_out=swapped_out)
        return replace(self, movers=(), outputs=outputs, quality=quality)


def _withheld(moves: tuple[Migration, ...]) -> tuple[Migration, ...]:
    """The moves, without the bad rates of small ones or of those that would reveal them.

    The totals that a reader knows are those of all rows, and of all moves to better or to worse.
    """
    secret, uncovered = set(), False
    for direction in ("better", "worse", None):
        alike = [move for move in moves if move.direction == direction]
        flags = hidden([move.rows for move in alike])
        flagged = [move for move, flag in zip(alike, flags, strict=True) if flag]
        secret.update(flagged)
        uncovered |= 0 < sum(move.rows for move in flagged) < FEWEST
    if uncovered:
        staying = [move for move in moves if not move.direction and move.rows >= FEWEST]
        secret.update(staying[:1] or moves)
    return tuple(replace(move, bad_rate=None) if move in secret else move for move in moves)


@dataclass(frozen=True, kw_only=True)
class Diff:
    """The changes between two files, with their `impact` on a table or else an `example`."""

    old: RuleBase = field(repr=False)
    new: RuleBase = field(repr=False)
    changes: tuple[DiffEntry, ...]
    terms: tuple[TermPair, ...] = field(repr=False)  # every term of both files
    can_alter_results: bool
    different_models: bool  # so little is shared that performance says more than the changes
    breaches: tuple[str, ...] = ()  # the tests that the new file fails, and promises that it breaks
    impact: Impact | None = None
    reading_remarks: tuple[str, ...] = ()  # what was guessed in reading the table
    searched: bool = False  # whether an example was looked for
    example: ComparedApplicant | None = None

    def to_dict(self, show_rows: bool = False) -> dict[str, Any]:
        """The diff as JSON has it. It holds real applicants' cells only with `show_rows`."""
        impact = self.impact if show_rows or not self.impact else self.impact.without_rows()
        return {
            "old": self.old.source.name,
            "new": self.new.source.name,
            "different_models": self.different_models,
            "changes": plain(self.changes),
            "breaches": plain(self.breaches),
            "impact": plain(impact),
            "example": plain(self.example),
        }


@dataclass(frozen=True)
class TextDiff:
    """A unified diff of two named files, and the `reason` that their meanings were not compared."""

    old: str
    new: str
    reason: str
    lines: list[str]

    def to_dict(self) -> dict[str, Any]:
        change = {"kind": "text_changed", "summary": self.reason, "lines": self.lines}
        return {"old": self.old, "new": self.new, "changes": [change], "impact": None}

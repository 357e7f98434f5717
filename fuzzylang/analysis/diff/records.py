"""What a diff finds. Names are the new file's, except for what only the old file has."""

from dataclasses import dataclass, field
from typing import Any, Literal

from fuzzylang.analysis.records import plain
from fuzzylang.model.rulebase import Cell, RuleBase, Term

Kind = Literal[
    "title_changed",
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
class Change:
    """One edit. `name` is that of the term, rule or test, or a setting's keyword; `old` and `new`
    quote the files; `rules` use the term; `alert` says why a reviewer should look twice."""

    kind: Kind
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
class Shift:
    """How a number moves, among the rows that have it in both files."""

    old_mean: float
    new_mean: float
    mean_move: float
    largest_fall: float
    largest_rise: float


@dataclass(frozen=True, kw_only=True)
class Move:
    """The rows that go from one value to another, or stay. None is no result."""

    old: str | None
    new: str | None
    rows: int
    bad_rate: float | None


@dataclass(frozen=True, kw_only=True)
class OutputImpact:
    """Counts of rows. `up` is to a higher number, or to a later and so a worse value."""

    name: str
    changed: int
    up: int
    down: int
    gained: int
    lost: int
    shift: Shift | None
    moves: tuple[Move, ...]


@dataclass(frozen=True, kw_only=True)
class Applicant:
    """Cells by input, and each file's outputs and `status`. `row` counts data rows from 1; it is
    None for a made-up applicant."""

    row: int | None
    inputs: dict[str, Cell | None]
    old: dict[str, Cell | None]
    new: dict[str, Cell | None]


@dataclass(frozen=True, kw_only=True)
class Cause:
    """What `changes[change]` does to the old file on its own. `movement` is its share of all the
    movement that changes make on their own in the lead output. `decisions` is the share of the
    moved decisions, `results` of the results gained or lost, and `rows` of the changed rows, that
    it also changes."""

    change: int
    movement: float | None
    decisions: float | None
    results: float | None
    rows: float


@dataclass(frozen=True, kw_only=True)
class Measure:
    """`low` and `high` bound new less old: a paired 95% interval."""

    name: str
    old: float
    new: float
    low: float
    high: float


@dataclass(frozen=True, kw_only=True)
class Swap:
    rows: int
    bad_rate: float | None


@dataclass(frozen=True, kw_only=True)
class Quality:
    """Both files against outcomes, on the `rows` that have an outcome and both results.
    `swap` says what it is to be swapped in or out."""

    output: str
    target: str
    rows: int
    bad_rate: float | None
    measures: tuple[Measure, ...]
    swap: str | None = None
    swapped_in: Swap | None = None
    swapped_out: Swap | None = None


@dataclass(frozen=True, kw_only=True)
class Impact:
    """`changed` counts the rows in which any output differs. `gained` and `lost` count those that
    only one file scores, by the other's cause. `lead` is the number by which movement is measured.
    `uncompared` outputs are in one file only, and `untried` changes could not be made alone."""

    rows: int
    changed: int
    gained: dict[str, int]
    lost: dict[str, int]
    outputs: tuple[OutputImpact, ...]
    uncompared: tuple[str, ...]
    lead: str | None
    decision: str | None
    movers: tuple[Applicant, ...]
    causes: tuple[Cause, ...]
    untried: int
    quality: Quality | None
    notes: tuple[str, ...]


@dataclass(frozen=True, kw_only=True)
class Diff:
    """With data there is an `impact`. Without, and where some change `can_alter_results`, there is
    an `example` if a search finds one. `terms` holds every term of both files. `breaches` are
    the tests that the new file fails and the promises that it breaks."""

    old: RuleBase = field(repr=False)
    new: RuleBase = field(repr=False)
    changes: tuple[Change, ...]
    terms: tuple[TermPair, ...] = field(repr=False)
    can_alter_results: bool
    breaches: tuple[str, ...] = ()
    impact: Impact | None = None
    example: Applicant | None = None

    def to_dict(self) -> dict[str, Any]:
        names = {"old": self.old.source.name, "new": self.new.source.name}
        keys = ("changes", "breaches", "impact", "example")
        return names | {key: plain(getattr(self, key)) for key in keys}

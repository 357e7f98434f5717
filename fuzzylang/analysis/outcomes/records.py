"""What `evaluate` finds. A figure is None where it does not apply or the rows cannot give it."""

from dataclasses import dataclass, field
from typing import Any, Literal

from fuzzylang.analysis.outcomes.inference import Calibration, Interval
from fuzzylang.analysis.outcomes.kinds import OutcomeKind
from fuzzylang.analysis.provenance import HeldOut
from fuzzylang.analysis.records import plain

# The customary limits on the population stability index (PSI).
STABLE, LARGE_SHIFT = 0.1, 0.25
NOT_APPLICABLE = "not applicable"
# An approval ratio under this customarily calls for a closer look.
FOUR_FIFTHS = 0.8

Shift = Literal["stable", "shifted", "large shift"]
Level = Literal["pass", "watch", "fail", "unknown"]


@dataclass(frozen=True)
class Assessment:
    """A verdict on one topic, such as "calibration", in a sentence or two."""

    topic: str
    level: Level
    words: str


@dataclass(frozen=True, kw_only=True)
class Figures:
    """The measures of a set of rows. `bias` is the mean prediction less the mean outcome.

    `jeffreys_p` is small if the `bad_rate` exceeds the `predicted_bad_rate` by more than chance.
    """

    bad_rate: float | None = None
    predicted_bad_rate: float | None = None
    jeffreys_p: float | None = None
    auc: float | None = None
    auc_interval: Interval | None = None
    gini: float | None = None
    ks: float | None = None
    brier: float | None = None
    log_loss: float | None = None
    accuracy: float | None = None
    balanced_accuracy: float | None = None
    majority_accuracy: float | None = None
    within_one: float | None = None
    majority_within_one: float | None = None
    mae: float | None = None
    rmse: float | None = None
    r2: float | None = None
    bias: float | None = None


@dataclass(frozen=True, kw_only=True)
class Slice:
    """Some of a table's rows, such as those of one grade, and their `share` of the total weight.

    `observed` is their bad rate, mean outcome or share of right classes, and `predicted` is what
    the rules predicted for it.
    """

    rows: int
    share: float | None
    observed: float | None
    predicted: float | None
    jeffreys_p: float | None = None
    verdict: Calibration | None = None


@dataclass(frozen=True, kw_only=True)
class Band(Slice):
    """About a tenth of the measured rows, whose results run from `low` to `high`."""

    low: float
    high: float


@dataclass(frozen=True, kw_only=True)
class RuleUse(Slice):
    """The rows in which a rule fires or, for a `first` output, decides.

    `strength` is the rule's mean strength in them, and `observed_by_strength` weights each row's
    outcome by that strength.
    """

    name: str
    line: int
    output: str
    text: str
    strength: float | None
    observed_by_strength: float | None


@dataclass(frozen=True, kw_only=True)
class AucTest:
    """The AUC less the baseline table's, and the two-sided p-value of that `difference`."""

    baseline_measured: int
    baseline_figures: Figures
    baseline_is_training: bool
    baseline_auc: float
    baseline_auc_interval: Interval
    difference: float
    difference_interval: Interval
    p: float


@dataclass(frozen=True, kw_only=True)
class InputBand:
    """The rows with an input in one range. `mean_points` is what that input adds to their score,
    and `woe` is the weight of evidence: the log of their share of the good over that of the bad."""

    name: str
    rows: int
    share: float
    bad_rate: float | None
    woe: float | None
    mean_points: float | None
    mean_result: float | None


@dataclass(frozen=True, kw_only=True)
class InputUse:
    """How well one input tells good rows from bad, and what the rules make of it."""

    name: str
    column: str
    information_value: float | None
    verdict: str | None
    bands: tuple[InputBand, ...]


@dataclass(frozen=True)
class InputGap:
    """How much a group's mean result and approval rate differ from the reference group's because
    of one input: they would change by minus this if that input were spread as in the reference."""

    name: str
    result: float | None
    approval_rate: float | None


@dataclass(frozen=True, kw_only=True)
class Group:
    """The rows with one value of a column, or in one band of it.

    `decisions` are shares of the rows that have one, and `approval_rate` is a share of all rows.
    The ratio, `result_gap` and `gap_inputs` are against the reference group. `good_refused` is
    the share of good rows that are not approved, and `bad_approved` that of bad rows that are.
    """

    value: str | None
    rows: int
    unscored: int
    figures: Figures
    decisions: dict[str, float | None]
    approval_rate: float | None
    approval_rate_interval: Interval | None
    approval_ratio: float | None = None
    approval_ratio_interval: Interval | None = None
    good_refused: float | None
    bad_approved: float | None
    calibration: Calibration | None
    mean_result: float | None
    result_gap: float | None = None
    gap_inputs: tuple[InputGap, ...] = ()
    verdict: str | None = None

    @property
    def name(self) -> str:
        return "(blank)" if self.value is None else self.value


@dataclass(frozen=True, kw_only=True)
class Fairness:
    """The groups of one column. `reference` names the one that the others are set against."""

    by: str
    reference: str
    groups: tuple[Group, ...]


@dataclass(frozen=True)
class InputShift:
    name: str
    psi: float


@dataclass(frozen=True, kw_only=True)
class Period:
    """A month, a quarter or a year. `psi` is the output's, and `moved` has the inputs that moved
    most. `predicted` is of the `measured` rows if `observed` is given, or else of all scored."""

    period: str
    rows: int
    measured: int
    psi: float | None
    verdict: Shift | Literal["reference", "within chance", "too few rows"]
    approval_rate: float | None
    predicted: float | None
    observed: float | None
    jeffreys_p: float | None
    calibration: Calibration | None
    auc: float | None
    auc_interval: Interval | None
    moved: tuple[InputShift, ...]


@dataclass(frozen=True, kw_only=True)
class Limit:
    """The test of one `fail_on` limit: the figure's worst `value`, and `where` it was found."""

    name: str
    limit: float
    value: float | None
    where: str
    passed: bool
    words: str


@dataclass(frozen=True)
class Bin:
    """A range or a value, with its share of the rows in each of two tables."""

    name: str
    baseline: float
    current: float


@dataclass(frozen=True, kw_only=True)
class Stability:
    """How far an input or an output has moved from the baseline."""

    name: str
    role: str
    psi: float
    verdict: Shift
    bins: tuple[Bin, ...]


@dataclass(frozen=True)
class Drift:
    """The stability of every output and input. `remarks` say how the tables were read."""

    stability: tuple[Stability, ...]
    remarks: tuple[str, ...]

    def to_dict(self) -> dict[str, Any]:
        """Plain data for JSON."""
        return {"stability": plain(self.stability)}


@dataclass(frozen=True, kw_only=True)
class Evaluation:
    """Each of `rows` is `unscored`, `left_out` for want of an outcome, or `measured`.

    `substitutions` counts the rows in which a variable was clamped, skipped, filled or given its
    default, as in `substitutions["filled"]["income"]`. `remarks` say how the tables were read.

    `confusion` has a row for each of the `classes` that happened and a column for each predicted.
    For good and bad outcomes, `cutoff` says which rows count as predicted bad, and `roc` has
    points (share of good rows refused, share of bad rows refused). `calibration` runs best to
    worst. `grades` has a slice for each value of each output with values.

    With no outcomes, `target` and `kind` are None. `training_table` says that the file was learned
    from these rows, so that any `held_out_figures` are the ones to trust. A row is approved where
    the output `decision` has the value `approving`. `by` and `groups` repeat the first `fairness`.
    `undated` counts, by cause, the rows that are in no period, and `reference_period` is None
    where the baseline is the reference.
    """

    output: str
    target: str | None
    kind: OutcomeKind | None
    verdicts: tuple[Assessment, ...] = ()
    training_table: bool = False
    held_out: HeldOut | None = None
    bad: tuple[float | str, ...]
    weight: str | None
    rows: int
    measured: int
    unscored: int
    unscored_causes: dict[str, int]
    unscored_observed: float | None
    left_out: dict[str, int]
    substitutions: dict[str, dict[str, int]]
    figures: Figures
    cutoff: str | None
    classes: tuple[str, ...]
    confusion: tuple[tuple[float, ...], ...]
    roc: tuple[tuple[float, float], ...]
    calibration: tuple[Band, ...]
    grades: dict[str, dict[str, Slice]]
    rules: tuple[RuleUse, ...]
    inputs: tuple[InputUse, ...] = ()
    decision: str | None = None
    approving: str | None = None
    approval_rate: float | None = None
    auc_test: AucTest | None = None
    period: str | None = None
    reference_period: str | None = None
    periods: tuple[Period, ...] = ()
    undated: dict[str, int] = field(default_factory=dict)
    fairness: tuple[Fairness, ...] = ()
    limits: tuple[Limit, ...] = ()
    by: str | None = None
    groups: tuple[Group, ...] = ()
    stability: tuple[Stability, ...] = ()
    remarks: tuple[str, ...] = ()

    @property
    def has_bad_rate(self) -> bool:
        """Whether it was measured against good and bad outcomes."""
        return bool(self.kind and self.kind.has_bad_rate)

    @property
    def held_out_figures(self) -> dict[str, float]:
        """The figures in the file's header, unless they no longer hold."""
        return self.held_out.figures if self.held_out and not self.held_out.changed else {}

    @property
    def all_scored(self) -> bool:
        """Whether every row has a result, but for those to which the output does not apply."""
        return self.unscored_causes.keys() <= {NOT_APPLICABLE}

    @property
    def passed(self) -> bool:
        """Whether every limit that was given in `fail_on` is kept."""
        return all(limit.passed for limit in self.limits)

    def to_dict(self) -> dict[str, Any]:
        """Plain data for JSON. The figures stand at the top level, here and in each group."""
        found = _flattened(plain(self))
        del found["remarks"]
        for part in (found, *found["fairness"]):
            part["groups"] = [_flattened(group) for group in part["groups"]]
        return found


def _flattened(record: dict[str, Any]) -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for key, value in record.items():
        flat |= value if key == "figures" else {key: value}
    return flat

"""A table month by month, or by quarter or year."""

import re
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from fuzzylang.analysis.explain.applicants import column_of
from fuzzylang.analysis.outcomes import inference, metrics
from fuzzylang.analysis.outcomes.binning import Bins, values_of
from fuzzylang.analysis.outcomes.columns import Rows, split, with_suffix
from fuzzylang.analysis.outcomes.records import STABLE, InputShift, Period, Shift
from fuzzylang.analysis.outcomes.sample import Sample
from fuzzylang.analysis.outcomes.stability import ENOUGH_FOR_PSI, Population, shift
from fuzzylang.engine.plan import Floats
from fuzzylang.errors import FuzzyError, counted, listing, option
from fuzzylang.model.rulebase import RuleBase, Variable
from fuzzylang.progress import advance
from fuzzylang.tables.cells import show_cell
from fuzzylang.tables.columns import read_dates
from fuzzylang.tables.dates import by_format
from fuzzylang.tables.results import Scored
from fuzzylang.tables.style import Style
from fuzzylang.tables.table import Table

_MONTHS = {"month": 1, "quarter": 3, "year": 12}
# Cells that name a period and no day, each with the months that it spans.
_PERIOD_CELLS = (
    (r"(?P<year>(?:19|20)\d\d)[m.]?(?P<part>0[1-9]|1[0-2])", 1),
    (r"(?P<part>0?[1-9]|1[0-2])[-/.](?P<year>(?:19|20)\d\d)", 1),
    (r"(?P<year>(?:19|20)\d\d)[- ]?q(?P<part>[1-4])", 3),
    (r"q(?P<part>[1-4])[- /]?(?P<year>(?:19|20)\d\d)", 3),
    (r"(?P<year>(?:19|20)\d\d)(?:\.0)?", 12),
)
MOST_PERIODS = 1200
_MOST_UNREADABLE = 0.05
_AMPLE_REFERENCE = 500
_MOST_MOVED = 3
# With fewer bad or good rows than this, a period's AUC swings too far to be worth following.
_FEWEST_FOR_AUC = 10


class PeriodColumn(NamedTuple):
    column: str
    unit: str

    @classmethod
    def of(cls, base: RuleBase, table: Table, asked: str) -> "PeriodColumn":
        """Read the option's text: `COL`, `COL:month`, `COL:quarter` or `COL:year`."""
        name, unit = with_suffix(table, asked)
        if (unit := (unit or "month").lower()) not in _MONTHS:
            raise FuzzyError(
                f'a period is a {listing(_MONTHS)}, and not "{unit}"\n'
                f"  hint: write {option('period', f'{name}:quarter')}, say"
            )
        return cls(column_of(base, table, name), unit)


@dataclass(frozen=True)
class Calendar:
    """The periods that have rows, in order, and each row's place among them, or -1."""

    names: list[str]
    places: Rows
    undated: dict[str, int]
    remarks: tuple[str, ...]


def read_calendar(table: Table, scored: Scored, asked: PeriodColumn) -> Calendar:
    """Put each row in its period. Unreadable dates are left out if few, and an error if many."""
    column, length = asked.column, _MONTHS[asked.unit]
    months = _months(table, scored, column, length)
    dated, unreadable = np.isfinite(months), np.flatnonzero(np.isinf(months))
    remarks: tuple[str, ...] = ()
    if unreadable.size:
        cell = scored.batch.text(column)[int(unreadable[0])] or ""
        said = (
            f'{counted(unreadable.size, "cell")} in the column "{column}" of {table.name} cannot '
            f"be read as a date or a {asked.unit}; the first is {show_cell(cell)}, "
            f"in row {unreadable[0] + 1:,}"
        )
        if unreadable.size > _MOST_UNREADABLE * (dated.sum() + unreadable.size):
            raise FuzzyError(f"{said}\n  hint: write dates as 2026-03-31, 2026-03 or Mar 2026")
        remarks = (said,)
    if not dated.any():
        raise FuzzyError(f'the column "{column}" of {table.name} has no dates')
    numbers, found = np.unique(months[dated].astype(np.intp) // length, return_inverse=True)
    if len(numbers) > MOST_PERIODS:
        raise FuzzyError(
            f'the column "{column}" spans {len(numbers):,} periods, and there may be '
            f"{MOST_PERIODS:,}"
        )
    places = np.full(len(months), -1)
    places[dated] = found
    undated = {"no date": int(np.isnan(months).sum()), "unreadable date": unreadable.size}
    names = [_name(number * length, asked.unit) for number in numbers.tolist()]
    return Calendar(names, places, {why: n for why, n in undated.items() if n}, remarks)


def _months(table: Table, scored: Scored, column: str, length: int) -> Floats:
    """Months since the year 0, with NaN for a blank and infinity for an unreadable cell."""
    encoder, batch = scored.encoder, scored.batch
    own = [i.name for i in encoder.base.inputs if i.date and encoder.columns[i.name] == column]
    days = scored.inputs[own[0]] if own else read_dates(batch, column, Style(table, (), [column]))
    months = _months_of(days)
    if (rest := np.flatnonzero(np.isinf(days))).size:
        cells = batch.text(column).gather(rest).fill_null("")
        read = {cell: _first_month(cell, length) for cell in cells.unique()}
        months[rest] = cells.replace_strict(read).to_numpy()
    months[list(batch.faults)] = np.nan
    return months


def _first_month(cell: str, longest: int) -> float:
    """The month that starts a period such as `2026Q1` or `Mar-26`, or else infinity."""
    for pattern, length in _PERIOD_CELLS:
        if length <= longest and (match := re.fullmatch(pattern, cell.strip().lower())):
            return int(match["year"]) * 12.0 + (int(match.groupdict().get("part", 1)) - 1) * length
    return float(_months_of(np.array([by_format(cell, "%b-%y")]))[0])


def _months_of(days: Floats) -> Floats:
    """Days since 1970 as months since the year 0. NaN and infinity stay as they are."""
    months, dated = days.copy(), np.isfinite(days)
    since_1970 = days[dated].astype(np.int64).astype("datetime64[D]").astype("datetime64[M]")
    months[dated] = since_1970.astype(np.int64) + 1970 * 12
    return months


def _name(months: int, unit: str) -> str:
    year, month = divmod(months, 12)
    return f"{year}" + {"month": f"-{month + 1:02}", "quarter": f"-Q{month // 3 + 1}"}.get(unit, "")


def by_period(
    scored: Scored, sample: Sample, calendar: Calendar, baseline: Population | None
) -> tuple[tuple[Period, ...], str | None]:
    """The periods, and the name of the one that is the reference if there is no baseline."""
    parts = split(calendar.places, len(calendar.names))
    sizes = np.array([inference.effective_rows(sample.weights[rows]) for rows in parts])
    first = None if baseline else _first_with_enough_rows(sizes)
    reference = baseline
    if first is not None:
        reference = scored, np.where(calendar.places == first, sample.weights, 0.0)
    shifts = None
    if reference and inference.effective_rows(reference[1]) >= ENOUGH_FOR_PSI:
        variables = (sample.output, *scored.encoder.base.inputs)
        shifts = [
            _Shifts(v, reference, (scored, sample.weights), calendar, sizes) for v in variables
        ]
    periods = tuple(
        _period(sample, calendar, at, rows, shifts if sizes[at] >= ENOUGH_FOR_PSI else None, first)
        for at, rows in enumerate(parts)
    )
    return periods, None if first is None else calendar.names[first]


def _first_with_enough_rows(sizes: Floats) -> int | None:
    """The period to use as the reference. Its noise enters every PSI, so the small periods with
    which a loan book starts are skipped."""
    enough = max(ENOUGH_FOR_PSI, min(_AMPLE_REFERENCE, float(np.median(sizes)) / 2))
    return next((at for at, size in enumerate(sizes) if size >= enough), None)


class _Shifts:
    """A variable's PSI in each period, and the PSI that chance alone could give there."""

    def __init__(
        self,
        variable: Variable,
        reference: Population,
        current: Population,
        calendar: Calendar,
        sizes: Floats,
    ) -> None:
        advance("measuring each period")
        counts = reference[1] > 0
        before, weights = values_of(variable, reference[0])[counts], reference[1][counts]
        bins = Bins(variable, before)
        expected, width = bins.tally(before, weights), len(bins.names)
        cells = (calendar.places + 1) * width + bins.places(values_of(variable, current[0]))
        tallies = np.bincount(cells, current[1], (len(sizes) + 1) * width).reshape(-1, width)[1:]
        rows = inference.effective_rows(weights)
        self.name = variable.name
        self.psi = [metrics.psi(expected, tally.astype(float)) for tally in tallies]
        self.by_chance = [
            inference.psi_by_chance(int(np.count_nonzero(expected + tally)), rows, max(size, 1))
            for tally, size in zip(tallies, sizes, strict=True)
        ]

    def is_chance(self, at: int) -> bool:
        return self.psi[at] <= self.by_chance[at]

    def verdict(self, at: int) -> Shift | Literal["within chance"]:
        if self.psi[at] >= STABLE and self.is_chance(at):
            return "within chance"
        return shift(self.psi[at])


def _period(
    sample: Sample,
    calendar: Calendar,
    at: int,
    rows: Rows,
    shifts: list[_Shifts] | None,
    reference: int | None,
) -> Period:
    measured = rows[sample.measured[rows]]
    enough = len(measured) >= inference.ENOUGH_FOR_A_RATE
    part = sample.slice(measured, len(calendar.names)) if enough else None
    rarer = min(np.count_nonzero(sample.y[measured] == y) for y in (0, 1))
    auc = sample.auc(measured) if enough and rarer >= _FEWEST_FOR_AUC else None
    own, inputs = (shifts[0], shifts[1:]) if shifts else (None, [])
    moved = [InputShift(i.name, i.psi[at]) for i in inputs if not i.is_chance(at)]
    return Period(
        period=calendar.names[at],
        rows=len(rows),
        measured=len(measured),
        psi=own.psi[at] if own else None,
        verdict="reference" if at == reference else own.verdict(at) if own else "too few rows",
        approval_rate=sample.mean(sample.approved, rows),
        predicted=part.predicted if part else sample.mean(sample.predicted, rows),
        observed=part.observed if part else None,
        jeffreys_p=part.jeffreys_p if part else None,
        calibration=part.verdict if part else None,
        auc=auc.value if auc else None,
        auc_interval=auc.interval(0.0, 1.0) if auc else None,
        moved=tuple(sorted(moved, key=lambda input: -input.psi)[:_MOST_MOVED]),
    )

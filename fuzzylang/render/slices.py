"""Tables whose lines are parts of the data, such as grades or bands, with small counts hidden."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import TypeVar

from fuzzylang.analysis.outcomes.inference import Interval
from fuzzylang.analysis.outcomes.kinds import OutcomeKind
from fuzzylang.analysis.outcomes.records import Evaluation, Group, Period, Slice
from fuzzylang.analysis.small_counts import FEWEST, HIDDEN, WHY_HIDDEN, hidden
from fuzzylang.render.figures import amount, decimal, percent
from fuzzylang.render.sheet import Sheet

_Part = TypeVar("_Part", Group, Period)

OBSERVED = {
    OutcomeKind.BINARY: "Bad rate",
    OutcomeKind.CLASSES: "Share right",
    OutcomeKind.NUMBERS: "Mean outcome",
    None: "",
}
# With this many rows, a whole percentage is uncertain by more than a small count.
_ROWS_TO_ROUND = 1_000
_NOT_FROM_COUNTS = (">AUC", ">KS", ">PSI", ">Ratio", ">95% interval")


def show_parts(
    sheet: Sheet,
    headers: Sequence[str],
    rows: Iterable[Sequence[str]],
    counts: Sequence[int],
    hide: bool,
) -> None:
    """Write a table whose rows start with a name and a count. `hide` hides the small ones."""
    flags = hidden(counts) & hide
    parts = zip(rows, counts, flags, strict=True)
    sheet.table(
        headers,
        (
            [row[0], *hidden_cells(headers[1:], row[1:], count)] if flag else row
            for row, count, flag in parts
        ),
    )
    if flags.any():
        sheet.line(WHY_HIDDEN, "dim")


def show_parts_of_column(
    sheet: Sheet,
    headers: Sequence[str],
    rows: Iterable[Sequence[str]],
    counts: Sequence[int],
    hide: bool,
) -> None:
    """As `show_parts`, where the names come from applicants' cells, as those of groups do.

    With `hide`, the small parts have one line between them, with no name and no figures.
    """
    lines = list(rows)
    if hide:
        pooled = _pooled(counts)
        name, blanks = f"(those of under {FEWEST} rows)", [""] * (len(headers) - 2)
        lines = [[name, f"{n:,}", *blanks] if at is None else lines[at] for at, n in pooled.items()]
        counts = list(pooled.values())
    show_parts(sheet, headers, lines, counts, hide)


def shown_in_full(parts: Sequence[_Part]) -> list[_Part]:
    """The groups or periods that `show_parts_of_column` neither pools nor hides."""
    pooled = _pooled([part.rows for part in parts])
    flags = zip(pooled, hidden(list(pooled.values())), strict=True)
    return [parts[at] for at, flag in flags if at is not None and not flag]


def _pooled(counts: Sequence[int]) -> Counter[int | None]:
    """Each count by its place, but for the small ones, which are added up under None."""
    pooled = Counter[int | None]()
    for at, count in enumerate(counts):
        pooled[at if count >= FEWEST else None] += count
    return pooled


def hidden_cells(headers: Sequence[str], cells: Sequence[str], rows: int) -> list[str]:
    """The cells of a row whose count is hidden. A large part keeps some rounded figures."""

    def coarse(header: str, cell: str) -> str:
        if rows < _ROWS_TO_ROUND:
            return ""
        if not header.startswith(">") or header in _NOT_FROM_COUNTS:
            return cell
        return f"{float(cell.strip('<%')):.0f}%" if cell.endswith("%") else ""

    return [HIDDEN, *map(coarse, headers[1:], cells[1:])]


def show_slices(
    found: Evaluation, sheet: Sheet, title: str, slices: Iterable[tuple[str, Slice]], hide: bool
) -> None:
    parts = list(slices)
    show_parts(
        sheet,
        [title.lstrip(">"), *slice_headers(found), ">Jeffreys p", "Verdict"],
        (
            [name, *slice_cells(found, part), p_value(part.jeffreys_p), part.verdict or ""]
            for name, part in parts
        ),
        [part.rows for _, part in parts],
        hide,
    )


def slice_headers(found: Evaluation) -> list[str]:
    return [">Rows", ">Share", f">{OBSERVED[found.kind]}", ">Predicted"]


def slice_cells(found: Evaluation, part: Slice) -> list[str]:
    rates = (rate(found, part.observed), rate(found, part.predicted))
    return [f"{part.rows:,}", percent(part.share), *rates]


def rate(found: Evaluation, value: float | None) -> str:
    return amount(value) if found.kind and found.kind.has_amounts else percent(value)


def p_value(p: float | None) -> str:
    return "<0.001" if p is not None and p < 0.001 else decimal(p)


def interval(ends: Interval | None, places: int = 3) -> str:
    return "" if ends is None else f"{ends[0]:.{places}f} to {ends[1]:.{places}f}"


def with_hidden_counts(found: Evaluation) -> set[str]:
    """The inputs and outputs that have a band or a value whose count is hidden."""
    counts = {input.name: [band.rows for band in input.bands] for input in found.inputs}
    counts |= {name: [part.rows for part in parts.values()] for name, parts in found.grades.items()}
    return {name for name, rows in counts.items() if hidden(rows).any()}


def hides_approvals(found: Evaluation) -> bool:
    """Whether approval rates must be hidden, because they would reveal a decision's count."""
    return found.decision in with_hidden_counts(found)

"""The strategy table, the chosen cut-off, and who swaps in and out.

A page is for passing on, so no two of its cut-offs are only a few applicants apart.
"""

from collections.abc import Collection, Iterator, Sequence
from decimal import Decimal
from typing import TYPE_CHECKING

from fuzzylang.analysis.outcomes.cutoff_records import Strategy, StrategyRow
from fuzzylang.analysis.outcomes.inference import Interval
from fuzzylang.analysis.small_counts import FEWEST, HIDDEN
from fuzzylang.errors import counted, listing, option
from fuzzylang.render.figures import percent
from fuzzylang.render.sheet import Sheet

if TYPE_CHECKING:
    from fuzzylang.render.document import Document

_LISTED = 20
_BASES = {
    "outcomes": 'Bad rates are of the outcomes in "{}".',
    "model": "There are no outcomes, so bad rates and amounts come from the model's probability.",
    None: "There are no outcomes, and the model has no probability, so there are no bad rates.",
}


def show(found: Strategy, sheet: Sheet) -> None:
    sheet.title(f"Cut-offs on {found.output}")
    _opening(found, sheet, hide=False)
    _table(found, found.table, sheet)
    _choice(found, found.table, sheet)


def show_page(found: Strategy, page: "Document") -> None:
    page.page_kind = "Strategy table"
    page.title(f"Cut-offs on {found.output}")
    show_section(found, found.table if page.show_rows else rows_apart(found), page)


def show_section(found: Strategy, rows: Sequence[StrategyRow], page: "Document") -> None:
    """Write the charts and tables on a page. `rows` are the cut-offs that may be shown."""
    from fuzzylang.render.cutoff_charts import cutoff_charts

    _opening(found, page, hide=not page.show_rows)
    page.charts(cutoff_charts(found, rows))
    _choice(found, rows, page)
    _table(found, rows, page)
    if len(rows) < len(found.table):
        page.line(f"Cut-offs that would single out under {FEWEST} applicants are left out.", "dim")


def rows_apart(
    found: Strategy,
    secret: Collection[int] = (),
    public: Collection[int] = (),
    tenths: Collection[int] = (),
) -> list[StrategyRow]:
    """The cut-offs that a page may show without singling out a few applicants.

    Their counts differ by at least `FEWEST` from each `secret` count. They equal, or differ as much
    from, each other, none, all and each `public` count, which the page gives elsewhere. The same
    goes for the edges of the `tenths`, but for today's cut-off and the chosen one.
    """
    counts, kept = [0, found.rows, found.rows - found.unscored, *public], set()
    for row in sorted(found.table, key=lambda row: (not row.chosen, not row.today)):
        others = counts if row.chosen or row.today else [*counts, *tenths]
        near = any(0 < abs(row.approved - count) < FEWEST for count in others)
        if not near and all(abs(row.approved - count) >= FEWEST for count in secret):
            counts.append(row.approved)
            kept.add(row)
    return [row for row in found.table if row in kept]


def summary(found: Strategy, row: StrategyRow, with_figures: bool = True) -> str:
    """Such as "score >= 580 approves 70.0%, with a bad rate of 4.1%"."""
    said = f"{found.output} {found.approve_if} {_number(row.cutoff)}"
    if not with_figures:
        return said
    said += f" approves {percent(row.approval_rate)}"
    if row.bad_rate is not None:
        predicted = "predicted " if found.basis == "model" else ""
        said += f", with a {predicted}bad rate of {percent(row.bad_rate)}"
    return said + ("" if row.profit is None else f" and a profit of {_money(row.profit)}")


def _opening(found: Strategy, sheet: Sheet, hide: bool) -> None:
    sheet.line(_BASES[found.basis].format(found.target))
    fixed = {
        "unscored and never approved": found.unscored,
        "refused or referred by other rules": found.knocked_out,
        "approved by other rules": found.overrides,
    }
    parts = [f"{'some' if hide else f'{n:,}'} {words}" for words, n in fixed.items() if n]
    whatever = f"; whatever the cut-off, {listing(parts, 'and')}" if parts else ""
    sheet.line(f"{counted(found.rows, 'row')}{whatever}.")
    for line in _cautions(found, hide):
        sheet.line(line)
    for warning in found.warnings:
        sheet.line(warning, "yellow")


def _cautions(found: Strategy, hide: bool) -> Iterator[str]:
    if found.decision:
        yield f'A row is approved where {found.decision} is "{found.approving}".'
    if found.without_outcome:
        rows = "Rows" if hide else counted(found.without_outcome, "row")
        yield f"{rows} with no outcome: counted in approval rates, and not in bad rates or amounts."
    if found.weight:
        yield f'Rates and amounts are weighted by "{found.weight}"; counts of rows are not.'


def _table(found: Strategy, rows: Sequence[StrategyRow], sheet: Sheet) -> None:
    if not rows:
        return
    listed = rows
    if len(rows) > _LISTED and not sheet.everything:
        rates = (step / _LISTED for step in range(1, _LISTED + 1))
        nearest = {min(rows, key=lambda row: abs(row.approval_rate - rate)) for rate in rates}
        listed = [row for row in rows if row in nearest or row.today or row.chosen]
    sheet.heading(f"Approving where {found.output} {found.approve_if} the cut-off")
    sheet.table(
        [
            ">Cut-off",
            "",
            ">Approved",
            ">Approval rate",
            ">Bad rate",
            ">95% interval",
            ">Expected loss",
            ">Profit",
        ],
        (
            [
                _number(row.cutoff),
                ", ".join(mark for mark in ("today", "chosen") if getattr(row, mark)),
                f"{row.approved:,}",
                percent(row.approval_rate),
                percent(row.bad_rate),
                _between(row.bad_rate_interval, True),
                _money(row.expected_loss),
                _money(row.profit),
            ]
            for row in listed
        ),
    )


def _choice(found: Strategy, shown: Sequence[StrategyRow], sheet: Sheet) -> None:
    if not (chosen := found.chosen):
        return
    sheet.heading(f"Chosen: {found.goal}")
    sheet.line(f"{summary(found, chosen, chosen in shown)}.", "bold")
    today = found.today if found.today in shown and found.today is not chosen else None
    if chosen in shown:
        figures = {
            "Approval rate": "approval_rate",
            "Bad rate": "bad_rate",
            "Expected loss": "expected_loss",
            "Profit": "profit",
        }
        sheet.table(
            ["", ">Chosen", ">95% interval", ">Today"],
            (
                _figure(name, key, chosen, today)
                for name, key in figures.items()
                if getattr(chosen, key) is not None
            ),
        )
    else:
        said = f"Its figures would single out under {FEWEST} applicants"
        sheet.line(f"{said}; {option('show_rows', True)} shows them.", "dim")
    if found.swap_in and found.swap_out:
        swaps = {
            "Swap in: newly approved": found.swap_in,
            "Swap out: no longer approved": found.swap_out,
        }
        sheet.heading("Against today's cut-off")
        sheet.table(
            ["", ">Rows", ">Share", ">Bad rate", ">95% interval", ">Profit"],
            (
                [
                    name,
                    f"{swap.rows:,}",
                    percent(swap.share),
                    percent(swap.bad_rate),
                    _between(swap.bad_rate_interval, True),
                    _money(swap.profit),
                ]
                if today and chosen in shown
                else [name, HIDDEN, "", "", "", ""]
                for name, swap in swaps.items()
            ),
        )
    if found.changes:
        sheet.heading("The change to the file")
        sheet.code(found.changes)
    else:
        sheet.line("The file has this cut-off already.")


def _figure(name: str, key: str, chosen: StrategyRow, today: StrategyRow | None) -> list[str]:
    shown = percent if (is_rate := key.endswith("rate")) else _money
    ends = _between(getattr(chosen, f"{key}_interval"), is_rate)
    return [name, shown(getattr(chosen, key)), ends, shown(getattr(today, key, None))]


def _between(ends: Interval | None, is_rate: bool) -> str:
    return " to ".join(map(percent if is_rate else _money, ends or ()))


def _money(total: float | None) -> str:
    return "" if total is None else f"{total:,.{0 if abs(total) >= 100 or not total else 2}f}"


def _number(cutoff: float) -> str:
    """A cut-off with every digit, since it is to be written in a rule."""
    return f"{Decimal(repr(cutoff)).normalize():f}" if 1e-9 < abs(cutoff) < 1e15 else f"{cutoff:g}"

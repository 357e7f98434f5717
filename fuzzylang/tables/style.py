"""How one table writes its numbers and dates: decided once, when a cell first needs it.

The first 1,000 rows that read only one way vote, wherever in the table they are, so the size of a
batch has no say. The columns in use vote first; the others are asked only if those leave it open.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import polars as pl

from fuzzylang.errors import FuzzyError
from fuzzylang.tables import dates, numbers
from fuzzylang.tables.table import Table

VOTERS = 1_000
_SLICE = 2_000


class Ambiguous(FuzzyError):
    """A cell reads two ways, and nothing in its table says which."""


@dataclass(frozen=True)
class _Decision:
    """The choice, and the test for cells that it was not sure enough to read."""

    choice: str
    doubtful: Callable[[pl.Expr], pl.Expr] | None = None


class Style:
    def __init__(self, table: Table, numeric: Sequence[str] = (), dated: Sequence[str] = ()):
        self.table = table
        self._numeric, self._dated = numeric, dated
        self._decimal: _Decision | None = None
        self._order: _Decision | None = None

    def decimal_mark(self, cells: pl.Series) -> str:
        """The mark with which to read these text cells."""
        if self._decimal is None:
            if not cells.str.contains("[.,\uff0c\uff0e]").any():
                return "."
            self._decimal = self._decide_decimal()
            if self._decimal.choice == ",":
                self.table.remarks["decimal"] = "numbers have decimal commas"
        if cell := _first_doubtful(cells, self._decimal):
            raise self._ambiguous(
                cells.name,
                cell,
                "may have thousands or decimals",
                "--decimal point or --decimal comma",
            )
        return self._decimal.choice

    def date_order(self, cells: pl.Series) -> str:
        """`dmy` or `mdy`, with which to read these text cells."""
        if self._order is None:
            if not cells.str.contains(dates.YEAR_LAST).any():
                return "dmy"
            self._order = self._decide_order()
            first = "day" if self._order.choice == "dmy" else "month"
            self.table.remarks["dates"] = f"dates have the {first} first"
        if cell := _first_doubtful(cells, self._order):
            raise self._ambiguous(
                cells.name,
                cell,
                "may have the day or the month first",
                '--dates dmy or --dates mdy, or give the input a line such as date "%d/%m/%Y"',
            )
        return self._order.choice

    def _decide_decimal(self) -> _Decision:
        table = self.table
        if table.reading.decimal:
            return _Decision("," if table.reading.decimal == "comma" else ".")
        lead = self._poll(self._numeric, _point_vote)
        if lead:
            unsure = lead > 0 and not table.point and self._only_percentages_have_points()
            return _Decision("." if lead > 0 else ",", _two_ways(".") if unsure else None)
        if lead is None and (lead := self._poll(table.columns, _bystander_point_vote)):
            # Columns that nothing reads may hold codes, and cannot overrule the file's own format.
            contested = lead < 0 and table.point and self._numeric
            return _Decision("." if lead > 0 else ",", _two_ways(".") if contested else None)
        if table.point:
            return _Decision(".", _two_ways(","))
        return _Decision("," if lead == 0 else ".", _two_ways(",."))

    def _only_percentages_have_points(self) -> bool:
        """A percentage pasted in as text keeps its point, even where points group thousands."""
        asked = (self._numeric, self.table.columns)
        return all((self._poll(columns, _amount_vote) or 0) <= 0 for columns in asked)

    def _decide_order(self) -> _Decision:
        if self.table.reading.dates:
            return _Decision(self.table.reading.dates)
        lead = self._poll(self._dated, _day_first_vote)
        if lead is None:
            lead = self._poll(self.table.columns, _day_first_vote)
        return _Decision("dmy" if lead > 0 else "mdy") if lead else _Decision("dmy", _either_order)

    def _poll(self, columns: Sequence[str], vote: Callable[[pl.Expr], pl.Expr]) -> int | None:
        """By how many cells the ayes lead, or None if no cell has a view."""
        ballots: list[int] = []
        for batch in self.table.batches() if columns else ():
            written = [cells for column in columns if (cells := batch.written(column)).count()]
            for part in pl.DataFrame(written).iter_slices(_SLICE):
                votes = part.select(vote(pl.all()).fill_null(0).name.keep()).to_numpy()
                ballots += votes[votes.any(axis=1)].sum(axis=1).tolist()
                if len(ballots) >= VOTERS:
                    return sum(ballots[:VOTERS])
        return sum(ballots) if ballots else None

    def _ambiguous(self, column: str, cell: str, why: str, option: str) -> Ambiguous:
        row = 1
        for batch in self.table.batches():
            if (found := batch.written(column).index_of(cell)) is not None:
                row += found
                break
            row += len(batch)
        return Ambiguous(
            f'{self.table.name} is ambiguous: "{cell}" (row {row:,}, column "{column}") {why}, '
            f"and no other cell settles it\n  hint: add {option}"
        )


def _first_doubtful(cells: pl.Series, decision: _Decision) -> str | None:
    if decision.doubtful is None:
        return None
    found = cells.to_frame("text").filter(decision.doubtful(pl.col("text")))
    return str(found[0, 0]) if found.height else None


def _lead(aye: pl.Expr, no: pl.Expr) -> pl.Expr:
    return aye.cast(pl.Int8) - no.cast(pl.Int8)


def _point_vote(text: pl.Expr) -> pl.Expr:
    text = numbers.bare(text, None)
    return _lead(*(text.str.contains(f"^[^0-9.,]*{numbers.digits(m)}[^0-9.,]*$") for m in ".,"))


def _amount_vote(text: pl.Expr) -> pl.Expr:
    return _point_vote(text) * (~text.str.contains("%")).cast(pl.Int8)


def _bystander_point_vote(text: pl.Expr) -> pl.Expr:
    """Only what is clearly an amount with decimals: not `v1.2`, nor the id `123.456.789`."""
    before, after = r"^\s*(?:\p{Lu}{3}\s)?[-+(\s\p{Sc}]*", r"[-%)\s\p{Sc}]*(?:\s\pL+)?\s*$"
    amounts = (text.str.contains(before + numbers.digits(mark, "") + after) for mark in ".,")
    return _lead(*amounts) * (~text.str.contains(numbers.two_ways(".,"))).cast(pl.Int8)


def _two_ways(marks: str) -> Callable[[pl.Expr], pl.Expr]:
    return lambda text: numbers.bare(text, None).str.contains(numbers.two_ways(marks))


def _day_and_month(text: pl.Expr) -> tuple[pl.Expr, pl.Expr]:
    first, second = (text.str.extract(dates.YEAR_LAST, at).cast(pl.Int8) for at in (1, 2))
    return first, second


def _day_first_vote(text: pl.Expr) -> pl.Expr:
    first, second = _day_and_month(text)
    return _lead(
        first.is_between(13, 31) & second.is_between(1, 12),
        second.is_between(13, 31) & first.is_between(1, 12),
    )


def _either_order(text: pl.Expr) -> pl.Expr:
    """Nobody writes `03.04.2011` with the month first, so only slashes and hyphens are in doubt."""
    first, second = _day_and_month(text)
    both = first.is_between(1, 12) & second.is_between(1, 12) & (first != second)
    return both & text.str.contains(dates.SLASHED)

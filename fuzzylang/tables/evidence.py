"""What a column's cells show of its decimal mark, and of the order of its dates.

Only a cell that reads one way is evidence: `2,5` and `31/12/2011` are, `1.250` and `03/04/2011`
are not. Evidence is weighed against all the column's cells, so that an odd one decides nothing.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import polars as pl

from fuzzylang.tables import dates, numbers

# For each way to read a column, the test for cells that can be read only that way.
Tests = Callable[[pl.Expr], Mapping[str, pl.Expr]]


@dataclass(frozen=True)
class StyleEvidence:
    """Of a column's `rows`, `filled` have figures. `cells` show one choice, in `distinct` ways."""

    cells: int
    distinct: int
    filled: int
    rows: int

    @property
    def most(self) -> bool:
        return self.cells * 2 >= self.filled

    @property
    def real(self) -> bool:
        if self.distinct > 1:
            return self.cells * 20 >= self.filled
        return self.most and (self.cells > 1 or self.rows <= 2)

    @property
    def strong(self) -> bool:
        """Enough to go against a convention, or to speak from a column that nothing reads."""
        return self.distinct > 1 and self.cells * 4 >= self.filled and self.cells * 20 >= self.rows


def weigh(counts: pl.DataFrame, tests: Tests) -> dict[str, StyleEvidence]:
    """The evidence for each choice that has any, given each distinct `text` and its `count`."""
    text, count = pl.col("text"), pl.col("count")
    shown = counts.select(**tests(text))
    filled = counts.filter(text.str.contains(r"\d")).select(count.sum()).item()
    cells = {choice: counts["count"].filter(shown[choice]) for choice in shown.columns}
    return {
        choice: StyleEvidence(int(found.sum()), len(found), filled, int(counts["count"].sum()))
        for choice, found in cells.items()
        if len(found)
    }


def leader(evidence: Mapping[str, StyleEvidence]) -> str | None:
    """The choice that more cells show than any other."""
    most = max((each.cells for each in evidence.values()), default=0)
    leaders = [choice for choice, each in evidence.items() if each.cells == most]
    return leaders[0] if len(leaders) == 1 else None


def decimal_marks(text: pl.Expr) -> dict[str, pl.Expr]:
    text = numbers.bare(text, None)
    point, comma = (text.str.contains(f"^[^0-9.,]*{numbers.digits(m)}[^0-9.,]*$") for m in ".,")
    return {".": point & ~comma, ",": comma & ~point}


def decimal_marks_of_amounts(text: pl.Expr) -> dict[str, pl.Expr]:
    """For a column that may hold anything: not `v1.2`, nor the id `123.456.789`."""
    one_way = ~text.str.contains(numbers.two_ways(".,"))
    return {m: one_way & text.str.contains(numbers.amount(numbers.digits(m, ""))) for m in ".,"}


def sizes_suggest_thousands(text: pl.Series, two_ways: pl.Series) -> bool:
    """Whether most of the figures beside those that read two ways are large, as `950` is beside
    `1.250`. Zeros and codes such as 999 say nothing of a column's size."""
    others = text.filter(~two_ways & text.str.contains("[1-8]"))
    large = int(others.str.contains(r"^[^0-9.,]*[1-9](?:[0-9]{2}|[0-9]?[., ][0-9]{3}[., ])").sum())
    return large * 2 > len(others) and large * 20 >= two_ways.sum()


def date_orders(text: pl.Expr) -> dict[str, pl.Expr]:
    first, second, _ = date_parts(text)
    return {
        "dmy": first.is_between(13, 31) & second.is_between(1, 12),
        "mdy": second.is_between(13, 31) & first.is_between(1, 12),
    }


def year_last(text: pl.Expr) -> dict[str, pl.Expr]:
    """Cells such as `4/23/11` and `23/04/98`, which cannot start with their year."""
    short_year = text.str.extract(dates.YEAR_LAST, 3).str.len_chars() == 2
    return {"year last": short_year & ~text.str.contains(dates.YEAR_FIRST)}


def days_beside_names(text: pl.Expr) -> dict[str, pl.Expr]:
    """Cells whose day must come `first`, as in `5-Jun-15`, or `last`, as in `98-Jun-15`."""
    first, _, last = date_parts(text, dates.MONTH_NAMED)
    one_digit = text.str.contains(r"^\s*[0-9][^0-9]")
    return {
        "first": first.is_between(1, 31) & (one_digit | ~last.is_between(1, 31)),
        "last": (first > 31) & last.is_between(1, 31),
    }


def place_of_days(text: pl.Series, pattern: str = dates.YEAR_LAST) -> str | None:
    """Whether these dates' `first` or `last` part runs through a month's days, unlike a year.

    A few dates are enough where the last part is spread over a month and the first is bunched, as
    recent years are. Days too may be bunched, but at the start or the end of the month.
    """
    parts = date_parts(pl.lit(text), pattern)
    first, _, last = (set(pl.select(part.drop_nulls().unique()).to_series()) for part in parts)
    for place, days, other in (("first", first, last), ("last", last, first)):
        if len(days) > max(len(other), 20) and max(days) in (30, 31):
            return place
    if len(last) >= 5 and last <= set(range(1, 32)) and first <= set(range(2, 30)):
        spread, times = max(last) - min(last), 2 if len(last) >= 10 else 4
        return "last" if spread >= max(20, times * (max(first) - min(first))) else None
    return None


def half_swapped(text: pl.Series, typed: pl.Series) -> bool:
    """Whether a spreadsheet has made dates of just the cells that it could read the wrong way."""
    written = text.filter(~typed & text.str.contains(dates.YEAR_LAST)).unique().to_frame("text")
    if len(written) < 2:
        return False
    days = text.filter(typed).unique().str.extract(r"^\d{4}-\d\d-(\d\d)").drop_nulls()
    one_way = written.select(**date_orders(pl.col("text")))
    return len(days) >= 5 and bool((days <= "12").all()) and any(map(pl.Series.all, one_way))


def date_parts(text: pl.Expr, pattern: str = dates.YEAR_LAST) -> list[pl.Expr]:
    return [text.str.extract(pattern, at).cast(pl.Int16, strict=False) for at in (1, 2, 3)]

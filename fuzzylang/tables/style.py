"""How each column writes its numbers and dates: decided once, when a cell first needs it.

A column's own cells speak first, then the other columns in use, then the rest. A cell that reads
two ways is read only where they agree and their evidence is enough. Otherwise it stops the job.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

import polars as pl

from fuzzylang.errors import FuzzyError, option
from fuzzylang.tables import dates, evidence, numbers
from fuzzylang.tables.evidence import StyleEvidence, Tests, leader
from fuzzylang.tables.table import Batch, Table, joined

SAMPLE_ROWS = 5_000

_ENOUGH_CELLS = 20  # with less evidence than this in the sample, the whole column is read
_MOST_OTHER_COLUMNS = 200
_COMMA = "[,\uff0c]"
_MARK = "[.,\uff0c\uff0e]"
_MARK_IN_NUMBER = f"[0-9]{_MARK}|{_MARK}[0-9\uff10-\uff19]"
_POINT_TWO_WAYS = numbers.two_ways(".")
_CODE = r"^\s*[0-9]{2}\.[0-9]{2}(?:[0-9]{2})?\s*$"  # an industry's 47.11, or the month 03.2020
_FIRST = {"dmy": "day", "mdy": "month", "ymd": "year"}


class Ambiguous(FuzzyError):
    """A cell reads two ways, and its table does not settle which."""


class Decision(NamedTuple):
    """A column's decimal mark or order of dates, and the kinds of cell that it leaves in doubt.

    Those are `.` for `1.250`, `,` for `1,250`, `day` for `03/04/2011`, `year` for `24-03-15` and
    `name` for `24-Mar-15`.
    """

    choice: str
    doubts: Sequence[str] = ()


class Style:
    """`numeric` and `dated` are the columns in use. `marks` and `orders` hold the decisions."""

    def __init__(self, table: Table, numeric: Sequence[str] = (), dated: Sequence[str] = ()):
        self.table = table
        self._numeric, self._dated = numeric, dated
        self.marks: dict[str, Decision] = {}
        self.orders: dict[str, Decision] = {}
        self._weighed: dict[tuple[str, Tests], dict[str, StyleEvidence]] = {}
        self._whole_columns: dict[str, pl.DataFrame] = {}
        self._usual_mark = {",": ".", ";": ","}.get(table.separator)

    @cached_property
    def sample(self) -> Batch:
        """The table's first rows."""
        parts: list[Batch] = []
        for batch in self.table.batches():
            parts.append(batch.head(SAMPLE_ROWS - sum(map(len, parts))))
            if sum(map(len, parts)) == SAMPLE_ROWS:
                break
        return joined(parts) if parts else Batch(pl.DataFrame(schema=self.table.columns))

    @cached_property
    def _plainly_points(self) -> bool:
        """Whether this is a small table with no comma in any cell, so nothing needs weighing."""
        if self._usual_mark != "." or self.table.reading.decimal or len(self.sample) == SAMPLE_ROWS:
            return False
        return not any(self.sample.written(c).str.contains(_COMMA).any() for c in self._others(()))

    def decide_all(self) -> None:
        """Fill `marks` and `orders` now, for a job whose parts will not see the whole table."""
        self.marks = {column: self._decide_mark(column) for column in self._numeric}
        self.orders = {column: self._decide_order(column) for column in self._dated}

    def mark_of(self, column: str) -> Decision:
        if column not in self.marks:
            self.marks[column] = self._decide_mark(column)
        return self.marks[column]

    def decimal_mark(self, cells: pl.Series) -> str:
        """The mark with which to read these text cells of the column that they are named after."""
        if cells.name not in self.marks and not cells.str.contains(_COMMA).any():
            if not cells.str.contains(_MARK).any():
                return "."
            if self._plainly_points:
                reads_two_ways = cells.str.contains(_POINT_TWO_WAYS).any()
                if not (reads_two_ways and self._points_may_group(cells.name)):
                    return "."
        mark, doubts = self.mark_of(cells.name)
        if doubts:
            two_ways = numbers.two_ways("".join(doubts))
            self._refuse(
                cells,
                numbers.bare(pl.col("text"), None).str.contains(two_ways),
                "may have thousands or decimals",
                f"{option('decimal', 'point')} or {option('decimal', 'comma')}",
            )
        if mark == "," and cells.str.contains(_MARK_IN_NUMBER).any():
            self.table.remarks["decimal"] = "numbers have decimal commas"
        return mark

    def date_order(self, cells: pl.Series) -> str:
        """`dmy`, `mdy` or `ymd`, with which to read these text cells."""
        if cells.name not in self.orders:
            if not cells.str.contains(f"{dates.YEAR_LAST}|{dates.MONTH_NAMED}").any():
                return "dmy"
            self.orders[cells.name] = self._decide_order(cells.name)
        order, doubts = self.orders[cells.name]
        text = pl.col("text")
        first, second, last = evidence.date_parts(text)
        day_or_month = first.is_between(1, 12) & second.is_between(1, 12) & (first != second)
        choices = f"{option('dates', 'dmy')} or {option('dates', 'mdy')}"
        if "year" in doubts:
            self._refuse(
                cells,
                text.str.contains(dates.YEAR_FIRST) & (first != last),
                "may have the year first or last",
                f"{option('dates', 'ymd')}, {choices}, or give the input a line such as "
                'date "%y-%m-%d"',
            )
        if "name" in doubts:
            start, _, end = evidence.date_parts(text, dates.MONTH_NAMED)
            self._refuse(
                cells,
                end.is_between(1, 31) & (start != end),
                "may have the year first or last",
                f"{option('dates', 'ymd')} or {option('dates', 'dmy')}, or give the input a line "
                'such as date "%y-%b-%d"',
            )
        if "day" in doubts:
            self._refuse(
                cells,
                day_or_month,
                "may have the day or the month first",
                f'{choices}, or give the input a line such as date "%d/%m/%Y"',
            )
        self.table.remarks["dates"] = f"dates have the {_FIRST[order]} first"
        return order

    def reconsider(self, cells: pl.Series) -> None:
        """Stop if these cells show another mark or order than the first rows did, and one of them
        reads two ways. That is so where files from two sources were joined."""
        column, reading = cells.name, self.table.reading
        if len(self.sample) < SAMPLE_ROWS:
            return

        def contradict(decision: Decision | None, tests: Tests) -> bool:
            shown = evidence.weigh(_tally(cells), tests).items()
            return any(decision and each.real and decision.choice != it for it, each in shown)

        if not reading.decimal and contradict(self.marks.get(column), evidence.decimal_marks):
            self.marks[column] = Decision(self.marks[column].choice, ".,")
            self.decimal_mark(cells)
        if not reading.dates and contradict(self.orders.get(column), evidence.date_orders):
            order, doubts = self.orders[column]
            self.orders[column] = Decision(order, [*doubts, "day"])
            self.date_order(cells)

    def table_mark(self) -> str | None:
        """The decimal mark that the user gave or most cells show, if any do."""
        if self.table.reading.decimal:
            return "," if self.table.reading.decimal == "comma" else "."
        if self._plainly_points:
            return "."
        for columns in (self._numeric, self._others(self._numeric)):
            cells: Counter[str] = Counter()
            for column in columns:
                for mark, found in self._marks_for_others(column).items():
                    if self._usual_mark != "." or mark == "." or found.most or found.strong:
                        cells[mark] += found.cells
            if cells:
                return cells.most_common(1)[0][0]
        return None

    def shows_plainly(self, mark: str) -> bool:
        """Whether the table settles this decimal mark, whichever of its columns are read."""
        found = [
            pair
            for column in self._others(())
            for pair in self._marks_for_others(column, evidence.decimal_marks_of_amounts).items()
        ]
        agreed = all(shown == mark for shown, each in found if each.real)
        return agreed and any(each.strong for _, each in found)

    def _decide_mark(self, column: str) -> Decision:
        if self.table.reading.decimal:
            return Decision(self.table_mark() or ".")
        usual = self._usual_mark

        def enough(mark: str, each: StyleEvidence) -> bool:
            return each.strong or (each.real and usual in (None, mark))

        own = self._own(column, evidence.decimal_marks)
        found = list(own.items())
        for other in (other for other in self._numeric if other != column):
            pairs = self._marks_for_others(other).items()
            found += [(mark, each) for mark, each in pairs if each.cells > 1 or each.rows == 1]
        if not any(enough(*pair) for pair in own.items()):
            for other in self._others([column, *self._numeric]):
                found += [pair for pair in self._marks_for_others(other).items() if pair[1].strong]

        shown = {mark for mark, each in found if each.real}
        settled = {mark for mark, each in found if enough(mark, each)}
        lead = leader(own)
        if lead and (own[lead].most or enough(lead, own[lead])):
            mark = lead
        elif len(settled) == 1:
            (mark,) = settled
        else:
            mark = "." if usual == "." else lead or usual or "."

        if shown - {mark}:
            return Decision(mark, ".,")
        doubts = set() if mark in settled and lead in (None, mark) else {".", ","}
        if usual == ".":
            # Here `1.250` has a decimal point, unless its own column shows that it has not.
            commas = "," in own and own[","].strong and own[","].most
            in_doubt = not commas if mark == "," else self._points_may_group(column)
            doubts = doubts | {"."} if in_doubt else doubts - {"."}
        return Decision(mark, sorted(doubts))

    def _points_may_group(self, column: str) -> bool:
        """Whether a column's other figures are large, and its text shows no decimal point."""
        two_ways = self.sample.written(column).str.contains(_POINT_TWO_WAYS).fill_null(False)
        points = self._own(column, evidence.decimal_marks).get(".")
        if points and points.cells * 20 > two_ways.sum():
            return False
        return evidence.sizes_suggest_thousands(self.sample.text(column), two_ways)

    def _marks_for_others(
        self, column: str, tests: Tests | None = None
    ) -> dict[str, StyleEvidence]:
        """Percentages pasted in as text, and codes, have a point whatever other columns have."""
        in_use = column in self._numeric
        tests = tests or (evidence.decimal_marks if in_use else evidence.decimal_marks_of_amounts)
        found = self._in_sample(column, tests)
        if "." in found and self._usual_mark != ".":
            silent = self.sample.written(column).str.contains("%" if in_use else f"%|{_CODE}")
            if silent.sum() >= found["."].cells:
                return {mark: each for mark, each in found.items() if mark != "."}
        return found

    def _decide_order(self, column: str) -> Decision:
        stated = self.table.reading.dates
        if stated == "ymd" and self._day_beside_name(column) == "first":
            in_digits = self.sample.written(column).str.contains(dates.YEAR_FIRST).any()
            return Decision(stated if in_digits else "dmy")  # or the option is for other columns
        if stated:
            return Decision(stated)
        own = self._own(column, evidence.date_orders)
        shown = {order for order, each in own.items() if each.real}
        cells = self._counts(column)["text"]
        days, dotted = evidence.place_of_days(cells), not cells.str.contains(dates.SLASHED).any()
        year_last = any(each.real for each in self._own(column, evidence.year_last).values())
        year_last |= days == "first" or (dotted and days != "last")
        year_doubt = [] if year_last else ["year"]
        year_doubt += ["name"] if self._day_beside_name(column) == "last" else []
        if dotted and not shown:
            return Decision("dmy", year_doubt)  # nobody writes `03.04.2011` with the month first
        lead = leader(own)
        order = lead if shown else None
        for other in self._dated if shown else dict.fromkeys([*self._dated, *self._others(())]):
            for choice, each in self._in_sample(other, evidence.date_orders).items():
                if each.real if other in self._dated else each.strong:
                    shown.add(choice)
        order = order or (min(shown) if len(shown) == 1 else lead or "dmy")
        doubts = [] if shown == {order} and lead in (None, order) else ["day"]
        return Decision(order, doubts + year_doubt)

    def _day_beside_name(self, column: str) -> str | None:
        """Whether dates such as `20-Jun-15` show that their day comes `first` or `last`."""
        if not self.sample.written(column).str.contains(dates.MONTH_NAMED).any():
            return None
        own = self._own(column, evidence.days_beside_names)
        shown = [place for place in ("last", "first") if place in own and own[place].real]
        if shown:
            return shown[0]
        return evidence.place_of_days(self._counts(column)["text"], dates.MONTH_NAMED)

    def _others(self, used: Sequence[str]) -> list[str]:
        return [name for name in self.table.columns[:_MOST_OTHER_COLUMNS] if name not in used]

    def _in_sample(self, column: str, tests: Tests) -> dict[str, StyleEvidence]:
        if (column, tests) not in self._weighed:
            cells = self.sample.written(column)
            telling = cells.str.contains(f"{_MARK}|[0-9][-/]|{dates.MONTH_NAMED}").any()
            self._weighed[column, tests] = evidence.weigh(_tally(cells), tests) if telling else {}
        return self._weighed[column, tests]

    def _own(self, column: str, tests: Tests) -> dict[str, StyleEvidence]:
        """A column's evidence for itself, from further down if the sample has too little."""
        found = self._in_sample(column, tests)
        enough = sum(each.cells for each in found.values()) >= _ENOUGH_CELLS
        if enough or len(self.sample) < SAMPLE_ROWS:
            return found
        if column not in self._whole_columns:
            self._whole_columns[column] = _tally_column(self.table.batches(), column)
        return evidence.weigh(self._whole_columns[column], tests)

    def _counts(self, column: str) -> pl.DataFrame:
        whole = self._whole_columns.get(column)
        return _tally(self.sample.written(column)) if whole is None else whole

    def _refuse(self, cells: pl.Series, doubtful: pl.Expr, why: str, remedy: str) -> None:
        """Stop at the first of these cells that is in doubt."""
        found = cells.to_frame("text").filter(doubtful)
        if found.is_empty():
            return
        cell, row = found[0, 0], 1
        for batch in self.table.batches():
            if (place := batch.written(cells.name).index_of(cell)) is not None:
                row += place
                break
            row += len(batch)
        raise Ambiguous(
            f'{self.table.name} is ambiguous: "{cell}" (row {row:,}, column "{cells.name}") {why}, '
            f"and the other cells do not settle it\n  hint: add {remedy}"
        )


def _tally(cells: pl.Series) -> pl.DataFrame:
    return cells.fill_null("").rename("text").value_counts()


def _tally_column(batches: Iterator[Batch], column: str) -> pl.DataFrame:
    """Each distinct cell and its count. Whole numbers show nothing, so they all count as `0`."""
    counts = _tally(pl.Series(dtype=pl.String))
    for batch in batches:
        part = _tally(batch.written(column).str.replace(r"^-?[0-9]+$", "0"))
        counts = pl.concat([counts, part]).group_by("text").sum()
        if counts.height > 20 * SAMPLE_ROWS:
            break
    return counts

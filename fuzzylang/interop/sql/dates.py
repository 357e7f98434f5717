"""Dates in a column of any type, as days since 1970-01-01."""

import math
import re
from collections.abc import Iterator
from itertools import product

import numpy as np

from fuzzylang.interop.sql.bounds import Bounds
from fuzzylang.interop.sql.cells import Column
from fuzzylang.interop.sql.terms import Operand, Term
from fuzzylang.model.functions import FUNCTIONS
from fuzzylang.model.primitives import Value, both, select
from fuzzylang.model.rulebase import Input
from fuzzylang.tables import dates

_ISO = "%Y-%m-%d"
_UNMISTAKABLE = (_ISO, "%Y/%m/%d", "%Y-%m", "%b-%Y", "%d-%b-%Y")
_DATE_TYPES = (
    *("date", "timestamp", "timestamp_ns", "timestamp_ms", "timestamp_s", "timestamp_ntz"),
    *("timestamp with time zone", "timestamp without time zone"),
)
_MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec"
_DIGIT = "[0-9]"
_WIDTHS = {"%Y": (4,), "%y": (2,), "%m": (2, 1), "%b": (3,), "%d": (2, 1)}
_FIELDS = {
    "%Y": "{} * 10000",
    "%y": "(({} + 31) % 100 + 1969) * 10000",
    "%m": "{} * 100",
    "%d": "{}",
}
_TIME = re.compile(r"[ T]%H:%M.*")
_CLOCK = "[ t][0-2][0-9]:[0-5][0-9]"

Layout = list[tuple[str, int]]  # each directive or character, and its width


def obstacle(input: Input) -> str | None:
    """A part of the input's date format that the query cannot read."""
    parts = _parts(input.date_format or "")
    return next((part for part in parts if len(part) > 1 and part not in _WIDTHS), None)


def read_date(column: Column) -> Term:
    terms, input = column.terms, column.input
    day_text = _without_time(column)
    formats = [input.date_format] if input.date_format else _UNMISTAKABLE
    branches = [_branch(column, day_text, each) for form in formats for each in _layouts(form)]
    if not input.date_format:
        compact, stamp = _branch(column, day_text, next(_layouts("%Y%m%d")))
        branches.append((terms.sql("{0} AND {1}", compact, _recent(column)), stamp))
    elif terms.dialect.tested and input.date_format != _ISO:
        iso, stamp = _branch(column, day_text, next(_layouts(_ISO)))
        branches.append((terms.sql("{0} AND {1}", column.has_type(*_DATE_TYPES), iso), stamp))
    stamp = terms.sql("CAST({0} AS DOUBLE)", terms.cases(branches, 0), bounds=Bounds(0, 1e9, 1))
    stamp.label = f"{input.name} as yyyymmdd"
    day = terms.call(_day_number, stamp)
    blanks = [column.is_blank(), column.numeric_codes()]
    if days := list(_coded_days(input)):
        blanks.append(terms.among(day, days))
    value = terms.cases([(blank, math.nan) for blank in blanks if blank], day)
    value.bounds = day.bounds | Bounds.exactly(math.nan)
    return value


def _parts(form: str) -> list[str]:
    return re.findall(r"%.|.", _TIME.sub("", form).strip())


def _layouts(form: str) -> Iterator[Layout]:
    """A day or a month may lack its leading 0, unless only its width tells where it ends."""
    parts = _parts(form)
    packed = re.search(r"%[Yymd]%[Yymd]", form) or form == "%Y-%m"
    widths = [_WIDTHS.get(part, (1,))[: 1 if packed else None] for part in parts]
    return (list(zip(parts, chosen, strict=True)) for chosen in product(*widths))


def _matches(column: Column, text: Term, pattern: str, whole: bool = True) -> Term:
    """A pattern of letters and bracketed classes means the same to GLOB and to a regex."""
    dialect = column.terms.dialect
    forms = ("{}*", "{}") if dialect.name == "sqlite" else ("^{}", "^{}$")
    return column.sql(dialect.matches, text, forms[whole].format(pattern))


def _recent(column: Column) -> Term:
    return column.terms.among(column.sql("SUBSTRING({0}, 1, 2)", column.text), ["19", "20"])


def _without_time(column: Column) -> Term:
    """The first colon, if it is a time's, stands four places after the date ends."""
    colon = "STRPOS({0}, ':')" if column.terms.dialect.name != "spark" else "INSTR({0}, ':')"
    time = column.sql(f"SUBSTRING({{0}}, {colon} - 3)", column.text)
    text = column.sql(
        f"CASE WHEN {colon} > 4 AND {{1}} THEN SUBSTRING({{0}}, 1, {colon} - 4) ELSE {{0}} END",
        column.text,
        _matches(column, time, _CLOCK, whole=False),
    )
    text.label = f"{column.input.name} day"
    return text


def _branch(column: Column, text: Term, layout: Layout) -> tuple[Term, Operand]:
    """Whether the text has this layout, and if so its date as the number yyyymmdd."""
    pattern, addends, place = "", [], 1
    for part, width in layout:
        piece = f"SUBSTRING({{0}}, {place}, {width})"
        if part == "%b":
            pattern += "[a-z]" * width
            addends.append(f"(POSITION({piece} IN '   {_MONTHS}')) * 25")
        elif part in _FIELDS:
            pattern += _DIGIT * width
            addends.append(_FIELDS[part].format(f"CAST({piece} AS INT)"))
        else:
            pattern += part.lower() if part.isalnum() or part in " -/,:" else f"[{part}]"
        place += width
    given = {part for part, _ in layout}
    defaults = (({"%Y", "%y"}, "19000000"), ({"%m", "%b"}, "100"), ({"%d"}, "1"))
    addends += [number for parts, number in defaults if not parts & given]
    fits = _matches(column, text, pattern)
    return fits, column.sql(f"CASE WHEN {{1}} THEN {' + '.join(addends)} END", text, fits)


def _day_number(stamp: Value) -> Value:
    """Years are counted from March. A date that does not exist lands in another month."""
    year = np.floor(stamp / 10_000)
    month = np.floor(stamp / 100) - 100 * year
    day = stamp - 100 * np.floor(stamp / 100)
    years, months = year - (month < 3), month + select(month < 3, 9.0, -3.0)
    leap_days = np.floor(years / 4) - np.floor(years / 100) + np.floor(years / 400)
    days = 365 * years + leap_days + np.floor((153 * months + 2) / 5) + day - 719_469
    exists = both(np.equal(FUNCTIONS["month"].compute(days), month), year > 0)
    return select(exists, days, math.inf)


def _coded_days(input: Input) -> Iterator[float]:
    """The days that missing codes such as "1900-01-01" name, however a cell spells them."""
    for code in input.missing_codes:
        if isinstance(code, str):
            days = [dates.by_format(code, input.date_format)] if input.date_format else []
            if (day := dates.by_spelling(code, "dmy")) == dates.by_spelling(code, "mdy"):
                days.append(day)
            yield from filter(math.isfinite, days)

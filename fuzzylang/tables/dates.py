"""Dates as people write them, as days since 1970-01-01."""

import math
import re
import unicodedata
from datetime import date, datetime

EPOCH = date(1970, 1, 1).toordinal()

# These are read by Polars as well as by `re`.
TIME = (
    r"(?i)(?:T|,?\s+|:)(?:[01]?[0-9]|2[0-3]):[0-5][0-9](?::[0-6][0-9](?:[.,][0-9]+)?)?"
    r"\s*(?:[ap]m)?\s*(?:Z|UTC|GMT|[-+][0-9]{2}(?::?[0-9]{2})?)?\s*$"
)
YEAR_LAST = r"^\s*([0-9]{1,2})[-/.] ?([0-9]{1,2})[-/.] ?([0-9]{4}|[0-9]{2})(?:[\s,T]|$)"
YEAR_FIRST = r"^\s*[0-9]{2}[-/.](?:0?[1-9]|1[0-2])[-/.](?:0[1-9]|[12][0-9]|3[01])(?:[\s,T]|$)"
SLASHED = r"^\s*[0-9]{1,2}[-/] ?[0-9]"
MONTH_NAMED = r"^\s*([0-9]{1,2})[-/. ]?([A-Za-z]{3,9})[-/. ]?([0-9]{4}|[0-9]{2})(?:[\s,T:]|$)"

_NAMES = "january february march april may june july august september october november december"
_MONTHS = {
    spelling: number
    for number, name in enumerate(_NAMES.split(), 1)
    for spelling in (name, name[:3], name[:4])
}
_DAY = r"(?P<d>[0-9]{1,2})(?:st|nd|rd|th)?"
_YEAR = r"(?P<y>[0-9]{4}|[0-9]{2})"
_NAME = r"(?P<m>[a-z]{3,9})"
_GAP = r"[-/., ]{1,2}"
_SPELLINGS = (
    r"(?P<y>[0-9]{4})[-/.](?P<m>[0-9]{1,2})[-/.](?P<d>[0-9]{1,2})",
    r"(?P<y>(?:19|20)[0-9]{2})(?P<m>[0-9]{2})(?P<d>[0-9]{2})",
    r"(?P<y>[0-9]{4})[-/](?P<m>[0-9]{2})",
    rf"{_DAY}(?:{_GAP})?{_NAME}(?:{_GAP})?{_YEAR}",
    rf"{_NAME}{_GAP}{_DAY}{_GAP}{_YEAR}",
    rf"{_NAME}{_GAP}(?P<y>[0-9]{{4}})",
    rf"(?P<y>[0-9]{{4}}){_GAP}{_NAME}{_GAP}{_DAY}",
)
_ORDERS = {
    "dmy": [rf"(?P<d>[0-9]{{1,2}})[-/.] ?(?P<m>[0-9]{{1,2}})[-/.] ?{_YEAR}"],
    "mdy": [rf"(?P<m>[0-9]{{1,2}})[-/.] ?(?P<d>[0-9]{{1,2}})[-/.] ?{_YEAR}"],
    "ymd": [
        rf"{_YEAR}[-/.] ?(?P<m>[0-9]{{1,2}})[-/.] ?(?P<d>[0-9]{{1,2}})",
        rf"(?P<y>[0-9]{{2}})[-/. ]?{_NAME}[-/. ]?{_DAY}",
    ],
}


def day_number(day: date) -> float:
    return float(day.toordinal() - EPOCH)


def by_format(text: str, pattern: str) -> float:
    """A date in the format that its input states. A time of day after it is ignored."""
    for attempt in (text, re.sub(TIME, "", text[:100])):
        try:
            return day_number(datetime.strptime(attempt.strip(), pattern))
        except (ValueError, re.error):
            continue
    return math.inf


def by_spelling(text: str, order: str) -> float:
    """A date in any usual spelling. `order`, such as `dmy`, is for those that read two ways."""
    text = re.sub(TIME, "", unicodedata.normalize("NFKC", text.strip()[:100])).lower()
    for pattern in (*_ORDERS[order], *_SPELLINGS):
        if match := re.fullmatch(pattern, text):
            month = int(match["m"]) if match["m"].isdigit() else _MONTHS.get(match["m"], 0)
            try:
                return day_number(
                    date(_year(match["y"]), month, int(match.groupdict().get("d", 1)))
                )
            except ValueError:
                break
    return math.inf


def _year(digits: str) -> int:
    """Two digits name a year only where Excel and POSIX agree on its century. 0 is no year."""
    year = int(digits)
    if len(digits) == 4:
        return year
    return 2000 + year if year < 30 else 1900 + year if year >= 69 else 0

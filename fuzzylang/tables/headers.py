"""Finding the header row, and the header that a name means."""

import re
import unicodedata
from collections.abc import Collection, Iterable, Sequence
from statistics import median_low

from fuzzylang.errors import FuzzyError, listing, nearest

SAMPLE_ROWS = 100
MAX_COLUMNS = 20_000

_IGNORED = re.compile(r"[\s_\u200b-\u200f\ufeff]+")
_FIGURE = re.compile(r"[-+]?[\d.,/:% -]+")


def key(header: str) -> str:
    """A header without what people vary: case, spaces, underscores and how accents are stored."""
    return _IGNORED.sub("", unicodedata.normalize("NFC", header).casefold())


def unique(headers: Sequence[str]) -> list[str]:
    """Headers as a frame can hold them: a repeat of `a` becomes `a_2`."""
    taken, count, names = set(headers), dict.fromkeys(headers, 0), []
    for header in headers:
        count[header] += 1
        while count[header] > 1 and f"{header}_{count[header]}" in taken:
            count[header] += 1
        names.append(f"{header}_{count[header]}" if count[header] > 1 else header)
        taken.add(names[-1])
    return names


def check_width(source: str, columns: int) -> None:
    if columns > MAX_COLUMNS:
        raise FuzzyError(f"{source} has more than {MAX_COLUMNS:,} columns, which is the limit")


def matches(row: Iterable[str], wanted: Collection[str]) -> int:
    """How many of the wanted names a row holds."""
    return len(({key(cell) for cell in row} & {key(name) for name in wanted}) - {""})


def header_row(rows: Sequence[Sequence[str]], wanted: Collection[str]) -> int | None:
    """The first row with the most wanted names. A title is told from it by having fewer cells."""
    filled = {at: sum(bool(cell.strip()) for cell in row) for at, row in enumerate(rows)}
    filled = {at: count for at, count in filled.items() if count}
    if not filled:
        return None
    usual = median_low(filled.values())

    def merit(at: int) -> tuple[int, bool]:
        row = rows[at]
        full = filled[at] + (not row[0].strip()) >= usual  # an index column has no name
        worded = not all(_FIGURE.fullmatch(cell) for cell in row if cell)
        return matches(row, wanted), full and worded

    return max(filled, key=merit)


def candidates(name: str, headers: Sequence[str], claimed: Collection[str] = ()) -> list[int]:
    """The places of the headers that match a name, less those that are exactly another's."""
    wanted = key(name)
    return [
        at
        for at, header in enumerate(headers)
        if key(header) == wanted and (header == name or header not in claimed)
    ]


def chosen(choice: str, headers: Sequence[str]) -> list[int]:
    """The places of the headers that `--column NAME=choice` may mean."""
    exact = [at for at, header in enumerate(headers) if header == choice]
    placed = [at for at in range(len(headers)) if choice == f"#{at + 1}"]
    return exact or placed or candidates(choice, headers)


def complaint(source: str, name: str, sought: str, found: list[int], headers: Sequence[str]) -> str:
    """Why no single header could be taken for a name, and what settles it."""
    if found:
        both = listing((f'"{headers[at]}" (#{at + 1})' for at in found), "and")
        return (
            f"{source} has more than one column for `{name}`: {both}\n"
            f'  hint: choose one, as in --column "{name}=#{found[0] + 1}"'
        )
    problem = f'{source} has no column "{sought}"' + (f" for `{name}`" if name != sought else "")
    if near := nearest(sought, (header for header in headers if header), cutoff=0.5):
        return (
            f'{problem}\n  hint: the nearest is "{near}"; to use it, add --column "{name}={near}"'
        )
    shown = listing((f'"{header[:60]}"' for header in headers), "and")
    return f"{problem}\n  hint: its columns are {shown}" if headers else problem

"""A characteristic's bands together: each value must fall in one of them, and in one only."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise

from fuzzylang.errors import listing, option
from fuzzylang.interop.scorecards.bands import (
    BandCell,
    Edge,
    Stretch,
    UnclearBand,
    parts_of,
    read_band,
    unit_of_time,
)
from fuzzylang.interop.scorecards.points_table import CardRow, PointsTable
from fuzzylang.model.rulebase import fold
from fuzzylang.syntax import spelling
from fuzzylang.tables import headers

_NINES = re.compile(r"9+[5-9]")  # as bureaus write codes: 98, 999


@dataclass
class Attribute:
    """One row of the table, and all the values that get its points."""

    row: CardRow
    stretches: list[Stretch] = field(default_factory=list)
    values: list[str] = field(default_factory=list)
    codes: list[float] = field(default_factory=list)
    missing: bool = False
    other: bool = False


@dataclass(frozen=True)
class ScorecardCharacteristic:
    name: str
    attributes: list[Attribute]

    @property
    def stretches(self) -> list[Stretch]:
        found = (stretch for each in self.attributes for stretch in each.stretches)
        return sorted(found, key=_start)


def characteristics(
    table: PointsTable, special: Mapping[str, Sequence[float]]
) -> tuple[list[ScorecardCharacteristic], list[str]]:
    """The table's characteristics, and notes on what it leaves open."""
    special = {fold(name): codes for name, codes in special.items()}
    groups: dict[str, list[tuple[CardRow, BandCell]]] = {}
    unnamed = []
    for row in table.rows:
        band = _band(table, row, special)
        if band.codes == []:
            unnamed.append(row)
        else:
            name = row.characteristic
            key = name if table.tool else headers.key(name).rstrip(".:")
            groups.setdefault(key, []).append((row, band))
    notes = []
    if unnamed:
        _require_unused(table, unnamed)
        names = listing(dict.fromkeys(f'"{row.band}"' for row in unnamed), "and")
        notes.append(
            f"the {names} rows name no codes and are left out: "
            f"if the data has special codes, give them with {option('special')}"
        )
    found = [_characteristic(table, rows) for rows in groups.values()]
    edges = (edge for each in found for s in each.stretches for edge in (s.low, s.high))
    decimals = [len(edge.text.partition(".")[2]) for edge in edges]
    if table.tool == "optbinning" and max(decimals, default=0) == 2:
        notes.append(
            "optbinning rounds the edges that it prints, so a value very near one may change "
            "band: fit with show_digits=8 to print them in full"
        )
    return found, notes


def _band(table: PointsTable, row: CardRow, special: Mapping[str, Sequence[float]]) -> BandCell:
    if fold(row.band) in special:
        return BandCell(codes=list(map(float, special[fold(row.band)])))
    try:
        band = read_band(row.band, table.figures, table.tool)
    except UnclearBand as error:
        raise table.error(row, str(error)) from None
    if table.tool == "optbinning" and band.items == [row.band] and row.band[0] not in "[(":
        name = row.characteristic  # every characteristic has a row for each named special code
        others = {each.characteristic for each in table.rows} - {name}
        if others <= {each.characteristic for each in table.rows if each.band == row.band}:
            return BandCell(codes=[])
    return band


def _require_unused(table: PointsTable, rows: list[CardRow]) -> None:
    """optbinning writes a special row whether or not there are codes, with neutral points. One
    with points of its own was earned by codes, which would be scored as ordinary numbers."""
    blanks = [row for row in table.rows if fold(row.band) == "missing"]
    for row in rows:
        alike = (abs(each.points - row.points) < 1e-9 for each in rows + blanks if each is not row)
        neutral = row.points == 0 or any(alike) or len(rows) == len(blanks) == 1
        if row.count.strip("0.") if row.count else not neutral:
            hint = f'type them in the cell, as in "Special: -9, -8", or give {option("special")}'
            raise table.error(row, "does not say which codes it means", hint)


def _characteristic(
    table: PointsTable, rows: list[tuple[CardRow, BandCell]]
) -> ScorecardCharacteristic:
    attributes = [
        Attribute(row, [], band.items, band.codes or [], band.missing, band.other)
        for row, band in rows
    ]
    read = {item: _stretch(table, each.row, item) for each in attributes for item in each.values}
    if any(stretch and not stretch.single for stretch in read.values()):
        for each in attributes:
            for item in each.values:
                if stretch := read[item]:
                    each.stretches.append(stretch)
                elif fold(item) == "unknown":
                    each.missing = True
                else:
                    hint = "write it as 25-39, [25, 40), < 25, 40+, missing, other or special: -9"
                    raise table.error(each.row, "is no band of numbers, as the others are", hint)
            each.values = []
        _require_one_unit(table, [row for row, _ in rows])
        _find_codes(table, attributes)
        _join(table, attributes)
    else:
        for each in attributes:
            each.values, each.codes = [*each.values, *map(spelling.number, each.codes)], []
        if not table.tool:
            _add_parts(attributes)
        if not any(each.values for each in attributes):
            raise table.error(rows[0][0], "has no band of numbers or categories beside it")
    _require_once(table, attributes)
    return ScorecardCharacteristic(rows[0][0].characteristic, attributes)


def _add_parts(attributes: list[Attribute]) -> None:
    """`own / rent` may be one category or two, so its row takes all three, if no other has them."""
    parts = [[part for value in each.values for part in parts_of(value)] for each in attributes]
    claims = Counter(fold(value) for each in attributes for value in each.values)
    claims.update(fold(part) for own in parts for part in set(own))
    for each, own in zip(attributes, parts, strict=True):
        each.values += [part for part in own if claims[fold(part)] == 1]


def _stretch(table: PointsTable, row: CardRow, item: str) -> Stretch | None:
    """A library's categories may look like typed bands, as in "0 <= ... < 200 DM"."""
    listed = table.tool == "optbinning" and item != row.band
    if listed or (table.tool and not re.fullmatch(r"[\[(].*,.*[)\]]|[-\d.e+]+", item)):
        return None
    try:
        stretch = table.figures.stretch(item)
    except UnclearBand as error:
        raise table.error(row, str(error)) from None
    if stretch and not stretch.single and stretch.low.value >= stretch.high.value:
        hint = "fit with show_digits=8, as optbinning rounds its edges" if table.tool else ""
        raise table.error(row, "holds no number: it must run from low to high", hint)
    return stretch


def _require_one_unit(table: PointsTable, rows: list[CardRow]) -> None:
    timed = [(row, unit) for row in rows if (unit := unit_of_time(row.band))]
    for (above, unit), (row, other) in pairwise(timed):
        if unit != other:
            raise table.error(row, f"is not in the same unit as cell {above.cell}")


def _find_codes(table: PointsTable, attributes: list[Attribute]) -> None:
    """A lone number is a special code if a library says so, or it is like -9 or 999 and lies well
    beyond the edges of the bands."""
    wide = [s for each in attributes for s in each.stretches if not s.single]
    edges = [edge.value for s in wide for edge in (s.low, s.high) if not edge.infinite]

    def is_code(edge: Edge) -> bool:
        if table.tool:
            return True
        if _NINES.fullmatch(edge.text):
            return edge.value > max(edges, default=0) + 1
        return edge.value < 0 <= min(edges, default=0)

    for each in attributes:
        coded = [s for s in each.stretches if s.single and is_code(s.low)]
        each.codes += [stretch.low.value for stretch in coded]
        each.stretches = [stretch for stretch in each.stretches if stretch not in coded]


def _join(table: PointsTable, attributes: list[Attribute]) -> None:
    """Run each whole-number band up to the next one's start, and stop at any gap or overlap."""
    placed = [(s, each) for each in attributes for s in each.stretches]
    placed.sort(key=lambda pair: _start(pair[0]))
    for (below, owner), (above, next_owner) in pairwise(placed):
        end, start, row = below.high, above.low, next_owner.row
        neighbour = f'"{owner.row.band}" in cell {owner.row.cell}'
        if end.value == start.value and end.closed and start.closed:
            raise table.error(
                row,
                f"overlaps {neighbour}: it is unclear which of them has {start.text}",
                "write the bands as in 25-39 and 40-54, or [25, 40) and [40, 55)",
            )
        if end.value > start.value:
            raise table.error(row, f"overlaps {neighbour}")
        if end.value == start.value and (end.closed or start.closed):
            continue
        if _follows(end, start):
            longer = replace(below, high=Edge(start.text, False))
            owner.stretches[owner.stretches.index(below)] = longer
        elif _is_sliver(end, start) or not any(each.other for each in attributes):
            lacking = f"values between {end.text} and {start.text} have"
            lacking = f"{end.text} has" if end.value == start.value else lacking
            raise table.error(row, f"leaves a gap after {neighbour}: {lacking} no points")


def _is_sliver(end: Edge, start: Edge) -> bool:
    """Whether a gap is too narrow to be meant for an Other row, as from 0.29 to 0.30."""
    places = max(len(edge.text.removesuffix("%").partition(".")[2]) for edge in (end, start))
    step = 10.0**-places / (100 if end.text.endswith("%") else 1)
    return end.closed and start.value - end.value < 1.5 * step


def _follows(end: Edge, start: Edge) -> bool:
    """Whether these are whole numbers in a row, as the 39 and the 40 of 25-39 and 40-54."""
    last, first = (edge.text.removesuffix("%") for edge in (end, start))
    whole = all(re.fullmatch(r"-?\d+", text) for text in (last, first))
    same_unit = end.text.endswith("%") == start.text.endswith("%") or last == "0"
    return whole and same_unit and end.closed and start.closed and int(first) == int(last) + 1


def _require_once(table: PointsTable, attributes: list[Attribute]) -> None:
    first: dict[str, CardRow] = {}
    for each in attributes:
        for what in _claims(each):
            if (row := first.setdefault(what, each.row)) is not each.row:
                raise table.error(each.row, f"overlaps cell {row.cell}: both have {what}")


def _claims(attribute: Attribute) -> Iterator[str]:
    yield from (f'"{fold(value)}"' for value in attribute.values)
    yield from (f"the code {spelling.number(code)}" for code in attribute.codes)
    if attribute.missing:
        yield "missing values"
    if attribute.other:
        yield "all other values"


def _start(stretch: Stretch) -> tuple[float, bool, float]:
    return stretch.low.value, not stretch.low.closed, stretch.high.value

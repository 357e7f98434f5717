"""The directions that a model must keep: 1 if risk never falls as a column rises, or else -1."""

import re
from collections.abc import Mapping

import numpy as np

from fuzzylang.analysis.protected import Characteristic, plain_words
from fuzzylang.errors import FuzzyError, option
from fuzzylang.learn.data.column import ColumnProfile
from fuzzylang.learn.data.column_sheet import ColumnSetting
from fuzzylang.learn.data.selection import Selection
from fuzzylang.learn.data.target import CLASSES, LearningTarget
from fuzzylang.learn.options import Options
from fuzzylang.tables.table import Table

_YOUNGER = re.compile(r"under|below|young|minor|\b(?:lt|le|less|up to|unter)\b|[<≤]")
_OLDER = re.compile(r"over|above|senior|elder|older|\b(?:gt|ge|plus|uber)\b|[>+≥]")
_NEGATED = re.compile(r"\bno[nt]?\b")
_ELAPSED = re.compile(r"\b(?:age|days|months|years|since)\b")


def stated_directions(table: Table, options: Options) -> dict[str, int]:
    found: dict[str, int] = {}
    for name, direction in options.directions():
        if found.setdefault(table.find(name), direction) != direction:
            raise FuzzyError(f'{option("monotone")} says both up and down for "{name}"')
    return found


def all_directions(
    stated: dict[str, int],
    sheet: Mapping[str, ColumnSetting],
    selection: Selection,
    columns: Mapping[str, ColumnProfile],
    target: LearningTarget,
) -> dict[str, int]:
    """Those `stated` as options, those of the sheet, and the one that the law sets for age."""
    signs = {"up": 1, "down": -1}
    said = {h: signs[row.direction] for h, (row, _) in sheet.items() if row.direction in signs}
    found = {header: said[header] for header in columns if header in said} | stated
    if found and target.kind is CLASSES:
        who = option("monotone") if stated else "a direction"
        raise FuzzyError(f"{who} needs an ordered outcome; for grades, add {option('order')}")
    for header in found:
        if header not in columns or not columns[header].is_number:
            who = option("monotone") if header in stated else "a direction"
            raise FuzzyError(f'{who} needs a column of numbers, and "{header}" is not one')
    for header, column in selection.usable.items():
        kind = selection.protected.get(header)
        if kind in (Characteristic.AGE, Characteristic.BIRTH_DATE) and target.kind.worse:
            lawful = _direction_of_age(column, kind) if header in columns else None
            if lawful and found.setdefault(header, lawful) == lawful:
                continue
            if lawful:
                hint = f"give it the direction {'up' if lawful > 0 else 'down'}, or none"
            else:
                hint = "give the age as a plain input, in years or in bands such as 18-25 and 62+"
            raise FuzzyError(
                f'"{header}" looks like {kind}, and a model may not put people of 62 and over '
                f"below anyone younger (US Regulation B)\n  hint: {hint}"
            )
    return found


def _direction_of_age(column: ColumnProfile, kind: Characteristic | None) -> int | None:
    """1 if larger numbers are younger, -1 if they are older, and None if that cannot be told."""
    if not column.is_number:
        return None
    known = column.cells[~np.isnan(column.cells)]
    name = " ".join([*plain_words(column.header), *re.findall("[<>+≤≥]", column.header)])
    younger, older = (bool(words.search(name)) for words in (_YOUNGER, _OLDER))
    if np.isin(known, (0, 1)).all():
        clear = kind is Characteristic.AGE and younger != older and not _NEGATED.search(name)
        return (1 if younger else -1) if clear else None
    if np.isin(known, (1, 2)).all():  # either may mean yes
        return None
    middle = np.median(known)
    if middle < -10:  # days or years counted back to the birth
        return 1
    if kind is Characteristic.AGE or _ELAPSED.search(name):
        return -1
    return 1 if middle > 1800 else None  # a year, or a date as a number

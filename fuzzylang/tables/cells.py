"""One Python value at a time: the same reading as a column gets, without the cost of one."""

import json
import math
import re

from fuzzylang.model.rulebase import Input
from fuzzylang.tables.columns import read_category, read_column
from fuzzylang.tables.reading import AS_FOUND, Reading
from fuzzylang.tables.style import Ambiguous, Style
from fuzzylang.tables.table import Table
from fuzzylang.tables.values import batch_of, spelled

_PLAIN = re.compile(r"-?[0-9]{1,300}(\.[0-9]+)?")
_FIGURE = re.compile(r"[-+]?[0-9]+(\.[0-9]+)?([eE][-+]?[0-9]+)?%?")
_LONGEST = 80


def read_cell(input: Input, value: object, reading: Reading = AS_FOUND) -> float:
    """A value as the engine takes it. One that reads two ways, such as "1,250", is invalid."""
    if value is None:
        return math.nan
    if input.values:
        text = value if type(value) is str else spelled(value)
        return math.nan if text is None else read_category(input, text)
    if not input.date and not (input.missing_codes and str in map(type, input.missing_codes)):
        if isinstance(value, float):
            return float(value) if value != -math.inf else math.inf
        if type(value) is int and value.bit_length() < 1000:
            return float(value)
        if type(value) is str and not reading.decimal and _PLAIN.fullmatch(value):
            return float(value)
    batch = batch_of({input.name: [value]}, 1)
    table = Table("the value", [input.name], lambda: iter([batch]), reading)
    try:
        return float(read_column(input, batch, input.name, Style(table, [input.name]))[0])
    except Ambiguous:
        return math.inf


def show_cell(value: object) -> str:
    """A value as a note shows it: `212`, or `"abc"`."""
    text = spelled(value) or ""
    if len(text) > _LONGEST:
        text = text[:_LONGEST] + "..."
    return text.strip() if _FIGURE.fullmatch(text.strip()) else json.dumps(text, ensure_ascii=False)

"""The layout of a line in a learned file, and the spelling of its numbers."""

from collections.abc import Sequence
from decimal import Decimal

from fuzzylang.learn.data.feature import Feature
from fuzzylang.syntax import spelling

WIDTH = 100
INDENT = "    "


def wrapped(prefix: str, items: Sequence[str], end: str = "") -> str:
    """An indented line with a list, broken after commas where it is too long."""
    lines = [INDENT + prefix]
    for place, item in enumerate(items):
        item += "," if place < len(items) - 1 else end
        if place and len(lines[-1]) + len(item) >= WIDTH:
            lines.append(2 * INDENT + item)
        else:
            lines[-1] += f" {item}" if place else item
    return "\n".join(lines)


def amount(number: float, feature: Feature | None) -> str:
    """A number for a rule file, as a percentage if the feature's cells are."""
    return spelt_number(number, percent=bool(feature and feature.percent))


def spelt_number(number: float, percent: bool) -> str:
    """A number for a rule file. With `percent`, 0.35 is written 35%."""
    if percent and number:
        return f"{Decimal(spelling.number(number)).scaleb(2):f}%"
    return spelling.number(number)

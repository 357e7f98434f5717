"""The `input` statements of a learned file. They accept only what training gave evidence on."""

from collections.abc import Iterator, Sequence
from datetime import date, timedelta

import numpy as np

from fuzzylang.learn.data.codes import unseen_codes
from fuzzylang.learn.data.feature import Feature
from fuzzylang.learn.writing.lines import INDENT, amount, wrapped
from fuzzylang.syntax import spelling

_RARE = 0.005


def input_lines(feature: Feature) -> list[str]:
    lines = [f"column {spelling.text(feature.column)}"] if feature.column != feature.name else []
    lines.append(f"label {spelling.text(feature.label or feature.column)}")
    if feature.permitted:
        lines.append(f"permitted {spelling.text(feature.permitted)}")
    lines += [*_valid_cells(feature), *_gaps(feature)]
    return [f"input {feature.name}", *(INDENT + line for line in lines)]


def missing_limit(name: str, inputs: Sequence[Feature]) -> str:
    """A `rulebase` statement with `at most N missing`, or "" if none is needed.

    It refuses far more gaps than any training row had, and an empty application unless training had
    many.
    """
    tolerant = [f for f in inputs if (f.scores_blanks or f.missing.any()) and not f.accepts_all]
    if len(tolerant) < 2:
        return ""
    gaps = np.sum([feature.missing for feature in tolerant], axis=0)
    most = int(gaps.max()) + 1
    if (gaps == len(inputs)).mean() < _RARE:
        most = min(most, len(inputs) - 1)
    return f"rulebase {name}\n{INDENT}at most {most} missing\n\n" if most < len(tolerant) else ""


def _valid_cells(feature: Feature) -> Iterator[str]:
    if feature.values:
        yield wrapped("values ", list(map(spelling.text, feature.values))).lstrip()
    if feature.date:
        yield "date"
    if ends := feature.range if feature.accepts_all else feature.limits:
        yield "range " + " to ".join(amount(end, feature) for end in ends)
    if feature.unit:
        yield f"unit {spelling.text(feature.unit)}"
    if feature.reads:
        cells = [f"{spelling.text(cell)} as {amount(n, feature)}" for cell, n in feature.reads]
        yield wrapped("reads ", cells).lstrip()
    if codes := list(_codes(feature)):
        yield f"missing codes {', '.join(map(spelling.cell, codes))}"


def _codes(feature: Feature) -> Iterator[float | str]:
    """The missing codes to declare. One that no training row held is left to the range to refuse.

    A run of nines inside the range is declared, so that it is never taken for an amount. Beside
    codes that are scored it would be scored too, so there it is left to the range.
    """
    low, high = feature.limits or (-np.inf, np.inf)
    for place, code in enumerate(feature.codes):
        if isinstance(code, str) or low <= code <= high or np.any(feature.code == place):
            yield code
    if feature.limits and not feature.accepts_all and not _has_codes(feature):
        unseen = unseen_codes(feature.x[~feature.missing], feature.limits)
        yield from (code for code in unseen if code not in feature.codes)


def _has_codes(feature: Feature) -> bool:
    """Whether some training row held a special code."""
    return feature.code is not None and bool((feature.code >= 0).any())


def _gaps(feature: Feature) -> Iterator[str]:
    """The `when` lines for blanks, codes and values outside. With none, those go unscored."""
    blank_fill = feature.fill if feature.blank_fill is None else feature.blank_fill
    if feature.scores_blanks:
        yield f"when missing use {value_text(blank_fill, feature)}"
    coded = _has_codes(feature)
    if coded and (not feature.scores_blanks or blank_fill != feature.fill):
        yield f"when code use {value_text(feature.fill, feature)}"
    declared = any(not isinstance(code, str) for code in _codes(feature))
    if declared and not coded and feature.scores_blanks and not feature.accepts_all:
        yield "when code stop"
    if feature.accepts_all and (feature.range or (feature.values and not feature.others)):
        yield f"when outside {'missing' if feature.values else 'clamp'}"


def value_text(number: float, feature: Feature) -> str:
    if feature.values:
        return spelling.text(feature.values[int(number)])
    if feature.date:
        return spelling.text((date(1970, 1, 1) + timedelta(number)).isoformat())
    return amount(number, feature)

"""Catching a column that holds 22.5 where the rules expect 22.5%, which is 0.225."""

from collections import defaultdict

import numpy as np

from fuzzylang.errors import FuzzyError
from fuzzylang.model.rulebase import Input, RuleBase
from fuzzylang.syntax import nodes
from fuzzylang.tables.numbers import Floats

_FAR = 10  # times the largest number that the rules compare the input with


def written_in_percent(base: RuleBase) -> list[tuple[Input, float]]:
    """The inputs that are compared with percentages, each with the largest number that it meets.

    An input with a `range` or a `scale` is left out: its author has said what its values are.
    """
    text = base.source.text
    if "%" not in text:
        return []
    met: defaultdict[str, list[nodes.Node]] = defaultdict(list)
    for node in (node for rule in base.rules for node in rule.walk()):
        if isinstance(node, nodes.Comparison):
            names = [part.text for part in node.operands if isinstance(part, nodes.Name)]
            for name in names:
                met[name] += (
                    p for p in node.operands if isinstance(p, nodes.Number | nodes.Negative)
                )
    found = []
    for input in base.inputs:
        if input.range or input.scale != 1 or input.unit not in (None, "%"):
            continue
        parts = [*met[input.name], *(term.node.definition for term in input.terms.values())]
        numbers = [n for part in parts for n in part.walk() if isinstance(n, nodes.Number)]
        if any(text[number.span.start : number.span.end].endswith("%") for number in numbers):
            found.append((input, max(abs(number.value) for number in numbers)))
    return found


def likely_limit(largest: float) -> float:
    """The size past which a value is likely a percentage that has lost its sign."""
    return max(_FAR * largest, 1.0)


def refuse_whole_percentages(source: str, input: Input, largest: float, values: Floats) -> None:
    """Stop if most of the values, apart from zeros and missing codes, lie far past the rules."""
    codes = [code for code in input.missing_codes if not isinstance(code, str)]
    known = values[np.isfinite(values) & ~np.isin(values, codes)]
    far = known[np.abs(known) > likely_limit(largest)]
    if len(far) * 2 > np.count_nonzero(known) and len(far) * 10 > len(known):
        raise FuzzyError(
            f"the rules compare `{input.name}` with percentages up to {largest * 100:g}%, but "
            f"{source} has values such as {far[0]:g}, which is {far[0] * 100:,g}%\n"
            f'  hint: if that means {far[0]:g}%, give the input the lines `unit "%"` and '
            "`scale 0.01`; if not, give it a `range`"
        )

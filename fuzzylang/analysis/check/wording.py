"""How findings name rules, numbers and intervals."""

from collections.abc import Iterator

import numpy as np

from fuzzylang.analysis import records
from fuzzylang.analysis.search.clauses import (
    Quantity,
)
from fuzzylang.analysis.search.partitions import UNLIMITED, Partition
from fuzzylang.analysis.search.probes import spelt
from fuzzylang.errors import listing
from fuzzylang.model.rulebase import Input, RuleBase, Variable
from fuzzylang.syntax import nodes, spelling


def rule_name(rule: nodes.Rule, base: RuleBase) -> str:
    line = records.rule_line(base, rule)
    return f"`{rule.name.text}` on line {line}" if rule.name else f"the rule on line {line}"


def quoted(node: nodes.Node, base: RuleBase) -> str:
    """Part of the file, on one line. A difference that no rule spells out reads "a less b"."""
    if isinstance(node, nodes.Arithmetic) and node.span == nodes.NOWHERE:
        return " less ".join(quoted(operand, base) for operand in node.operands)
    return f"`{node.text if isinstance(node, nodes.Name) else records.quoted(base, node)}`"


def figure(number: float, digits: int = 6) -> str:
    return spelling.number(float(f"{number:.{digits}g}"))


def shown(variable: Variable, *values: float) -> list[str]:
    """Values of a variable, with enough digits to tell them apart."""
    if variable.values:
        listed = [*map(spelling.text, variable.values), "not listed"]
        return [listed[int(value)] for value in values]
    if isinstance(variable, Input) and variable.date:
        return [spelling.cell(spelt(variable, value)) for value in values]
    digits = next(n for n in range(6, 18) if len({figure(v, n) for v in values}) == len({*values}))
    return [figure(value, digits) for value in values]


def place(quantity: Quantity, partition: Partition, points: int, base: RuleBase) -> str:
    """Some points of a partition in words, such as "`debt` is from 40 to 60"."""
    variable = base.variables[quantity.text] if isinstance(quantity, nodes.Name) else None
    stated = np.flatnonzero(partition.flags(points & partition.stated))
    codes = partition.codes[partition.flags(points & ~partition.stated)]
    parts = ["blank" if np.isnan(code) else f"code {figure(code, 15)}" for code in codes]
    if variable and variable.values:
        parts = [*shown(variable, *partition.points[stated]), *parts]
    elif len(stated):
        parts.insert(0, _run(partition, stated[0], stated[-1]))
    return f"{quoted(quantity, base)} is {listing(parts)}"


def _run(partition: Partition, first: int, last: int) -> str:
    low, high = partition.lows[first], partition.highs[last]
    if low == high:
        return figure(low, 15)
    closed = low == partition.points[first], high == partition.points[last]
    if all(closed):
        return f"from {figure(low, 15)} to {figure(high, 15)}"

    def sides() -> Iterator[str]:
        if low > -UNLIMITED:
            yield f"{'at least' if closed[0] else 'above'} {figure(low, 15)}"
        if high < UNLIMITED:
            yield f"{'at most' if closed[1] else 'below'} {figure(high, 15)}"

    return " and ".join(sides()) or "any number"

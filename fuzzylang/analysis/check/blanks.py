"""Inputs for which a blank gets a better result than an answer."""

import math
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

import numpy as np

from fuzzylang.analysis.check.checker import Checker
from fuzzylang.analysis.check.usage import Findings
from fuzzylang.analysis.check.wording import shown
from fuzzylang.analysis.outcomes.ranking import known_sign
from fuzzylang.analysis.records import settings_of
from fuzzylang.analysis.search.blanks import missing_cells
from fuzzylang.analysis.search.clauses import (
    clauses,
)
from fuzzylang.analysis.search.climbing import plainest
from fuzzylang.analysis.search.probes import thinned
from fuzzylang.engine.plan import Floats
from fuzzylang.model import literals
from fuzzylang.model.rulebase import Input, Output
from fuzzylang.syntax import nodes, spelling
from fuzzylang.syntax.diagnostics import Diagnostic, warning

_WORK = 5e7


def rewarded_blanks(checker: Checker) -> Findings:
    if skipped := [*_without_a_rule_for_blanks(checker)]:
        measure = checker.measure(*checker.graph.results.values())
        stated = thinned(checker.applicants, max(int(_WORK / (measure.steps * len(skipped))), 200))
        before = measure(stated)
        for input, cell in skipped:
            blank = stated.copy()
            blank[:, checker.probes.places[input.name]] = cell
            results = np.stack([before, measure(blank)], axis=1)
            yield from islice(_rewards(checker, input, np.array([stated, blank]), results), 1)


def _without_a_rule_for_blanks(checker: Checker) -> Iterator[tuple[Input, float]]:
    """Each input with a skipped blank or code that no rule tests, with that cell.

    An `IS missing` on a let that reads the input counts as a test.
    """
    tested: dict[str, set[float | None]] = {}
    for clause in (c for rule in checker.base.rules for c in clauses(rule.condition)):
        if isinstance(clause, nodes.IsMissing) and not checker.reads_an_output(clause.variable):
            for input in (
                i for i in checker.base.inputs if i.name in checker.sources(clause.variable)
            ):
                cells = tested.setdefault(input.name, set())
                cells.add(literals.number(clause.code) if clause.code else None)
                if not (clause.code or (clause.blank and checker.is_input(clause.variable))):
                    cells.update(input.special_codes)
    for input in checker.base.inputs:
        skipped = (way.cell for way in missing_cells(input) if math.isnan(way.value))
        decided = tested.get(input.name, set())
        left = (cell for cell in skipped if (None if math.isnan(cell) else cell) not in decided)
        yield from ((input, cell) for cell in islice(left, 1))


def _rewards(checker: Checker, input: Input, pairs: Floats, results: Floats) -> Findings:
    """A finding for each output that a blank improves, or moves if none has a bad direction."""
    moved = [
        (output, result)
        for output, result in zip(checker.base.outputs, results, strict=True)
        if _gains(result, 0).any()
    ]
    for output, result in [(o, result) for o, result in moved if known_sign(o)] or moved:
        if (gains := _gains(result, known_sign(output))).any():
            large = np.flatnonzero(gains >= gains.max() / 2)
            chosen = large[plainest(pairs[0, large])]
            example = tuple(map(checker.probes.applicant, pairs[:, chosen]))
            cell = pairs[1, chosen, checker.probes.places[input.name]]
            yield replace(_finding(input, cell, output, result[:, chosen]), example=example)


def _gains(results: Floats, bad_sign: int) -> Floats:
    stated, blank = results
    gains = (stated - blank) * bad_sign if bad_sign else abs(stated - blank)
    return np.where(gains > 1e-9 * abs(stated), gains, 0.0)


def _finding(input: Input, cell: float, output: Output, results: Floats) -> Diagnostic:
    verb, change = "improve" if known_sign(output) else "move", " to ".join(shown(output, *results))
    what, doing, test = f"a blank `{input.name}`", "leaving it blank", "missing"
    if not math.isnan(cell):
        test = f"code {spelling.number(cell)}"
        what, doing = f"{test} of `{input.name}`", "it"
    message = (
        f"no rule says what {what} is worth, and {doing} can {verb} `{output.name}` from {change}"
    )
    hint = f"add a rule `IF {spelling.name(input.name)} IS {test} THEN …`, or fill the blank"
    line = "when code" if input.when_code and not math.isnan(cell) else "when missing"
    return warning("blank-rewarded", settings_of(input)[line].span, message, hint)

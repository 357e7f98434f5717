"""Finding what is wrong with a rule base that parses: gaps, dead rules and broken promises.

Every function gives the same result each time for the same file.
"""

from bisect import bisect_right
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np

from fuzzylang.analysis.check import lending, promises, ranges, usage
from fuzzylang.analysis.check.bands import band_slips
from fuzzylang.analysis.check.blanks import rewarded_blanks
from fuzzylang.analysis.check.checker import Checker
from fuzzylang.analysis.check.data import in_data
from fuzzylang.analysis.check.extremes import closed_ends
from fuzzylang.analysis.check.gaps import cancelling_votes, uncovered
from fuzzylang.analysis.check.promises import Verdict
from fuzzylang.analysis.check.ranges import Range
from fuzzylang.analysis.check.reach import unreachable
from fuzzylang.model.rulebase import RuleBase
from fuzzylang.progress import advance
from fuzzylang.syntax.diagnostics import Diagnostic
from fuzzylang.syntax.source import Source, Span
from fuzzylang.tables.results import Scored
from fuzzylang.tables.table import Table

__all__ = ["CheckRun", "Range", "Verdict", "attainable_ranges", "check", "promise_verdicts"]

_QUICK = (*usage.QUICK, lending.protected_inputs, lending.values_out_of_order, lending.reason_codes)
_SEARCHES = (uncovered, cancelling_votes, unreachable, band_slips, closed_ends, rewarded_blanks)


class CheckRun(list[Diagnostic]):
    """The findings for the file `source`, in file order."""

    def __init__(self, findings: Iterable[Diagnostic], source: Source) -> None:
        super().__init__(sorted(findings, key=lambda finding: finding.span))
        self.source = source

    @property
    def errors(self) -> list[Diagnostic]:
        return [finding for finding in self if finding.severity == "error"]

    @property
    def warnings(self) -> list[Diagnostic]:
        return [finding for finding in self if finding.severity == "warning"]

    def to_dicts(self) -> list[dict[str, Any]]:
        """The findings as JSON has them."""
        return [_as_dict(finding, self.source) for finding in self]


def check(
    base: RuleBase,
    *,
    table: Table | None = None,
    strict: bool = False,
    quick: bool = False,
    notes: bool = True,
    scored: Scored | None = None,
) -> CheckRun:
    """The keywords are those of `Rules.check`. `scored` saves scoring the table again."""
    found = [finding for look in _QUICK for finding in look(base)]
    if not quick:
        checker, repeated = Checker(base), {finding.span for finding in found}
        with np.errstate(all="ignore"):
            for done, search in enumerate(_SEARCHES):
                advance("checking the rules", done / len(_SEARCHES))
                found += [finding for finding in search(checker) if finding.span not in repeated]
            found += [verdict.finding(base) for verdict in promises.verdicts(checker)]
            found += [r.finding(base) for r in ranges.ranges(checker).values()] if notes else []
    if table is not None:
        dead = {_rule_at(base, f) for f in found if f.code in ("never-fires", "out-of-reach")}
        found += [f for f in in_data(base, table, scored) if f.span not in dead]
    if strict:
        found = [replace(f, severity="error") if f.severity == "warning" else f for f in found]
    distinct = {(f.span, f.code, f.message): f for f in found if notes or f.severity != "note"}
    return CheckRun(distinct.values(), base.source)


def _as_dict(finding: Diagnostic, source: Source) -> dict[str, Any]:
    line, column = source.position(finding.span.start)
    optional = {"hint": finding.hint, "example": [*map(dict, finding.example)]}
    return {
        "severity": finding.severity,
        "code": finding.code,
        "message": finding.message,
        "file": source.name,
        "line": line,
        "column": column,
        **{key: value for key, value in optional.items() if value},
    }


def promise_verdicts(base: RuleBase) -> list[Verdict]:
    """A verdict for each `expect … rises with …` and `falls with`, in file order."""
    with np.errstate(all="ignore"):
        return promises.verdicts(Checker(base)) if base.promises else []


def attainable_ranges(base: RuleBase) -> dict[str, Range]:
    """By name, for each numeric output."""
    with np.errstate(all="ignore"):
        return ranges.ranges(Checker(base))


def _rule_at(base: RuleBase, finding: Diagnostic) -> Span:
    place = bisect_right(base.rules, finding.span.start, key=lambda rule: rule.span.start)
    return base.rules[place - 1].span

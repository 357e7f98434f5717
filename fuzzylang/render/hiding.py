"""Which figures a report must hide, because a small count could be worked out from them.

Rules, bands, grades, histograms and cut-offs all count the same rows in different ways. So once one
count that depends on a variable is hidden, its other counts are hidden or rounded too.
"""

from collections.abc import Iterator
from itertools import accumulate, combinations

from fuzzylang.analysis.outcomes.ranking import upstream
from fuzzylang.analysis.outcomes.records import Evaluation, RuleUse
from fuzzylang.analysis.small_counts import FEWEST, hidden
from fuzzylang.model.dependencies import condition_reads
from fuzzylang.model.rulebase import Let, RuleBase
from fuzzylang.render.slices import hidden_cells, slice_cells, slice_headers, with_hidden_counts
from fuzzylang.syntax import nodes


class Hiding:
    """What one report hides. `variables` are those on which some hidden count depends."""

    def __init__(self, base: RuleBase, found: Evaluation, show_rows: bool) -> None:
        self._found, self._show_rows = found, show_rows
        uses = {o.name: [use for use in found.rules if use.output == o.name] for o in base.outputs}
        self._depends_on = {
            use: _variables(base, rule, output)
            for output, own in uses.items()
            for use, (rule, _) in zip(own, base.conclusions(output), strict=True)
        }
        self.variables: set[str] = set()
        if not show_rows:
            small = (names for use, names in self._depends_on.items() if self._is_small(use))
            self.variables = with_hidden_counts(found).union(*small, self._nearly_alike())

    def hides(self, use: RuleUse) -> bool:
        if self._show_rows or not use.rows:
            return False
        return self._is_small(use) or bool(self._depends_on[use] & self.variables)

    def rule_cells(self, use: RuleUse) -> list[str]:
        """A rule's rows, their share, and their observed and predicted rates."""
        cells, headers = slice_cells(self._found, use), slice_headers(self._found)
        return hidden_cells(headers, cells, use.rows) if self.hides(use) else cells

    def approvals(self) -> set[int]:
        """The counts of approved rows that would reveal a hidden grade or band by subtraction."""
        found, secret = self._found, set()
        for parts in [*(grades.values() for grades in found.grades.values()), found.calibration]:
            counts = [part.rows for part in parts]
            flags = [] if self._show_rows else hidden(counts).nonzero()[0].tolist()
            if flags:
                inner = list(accumulate(counts))[flags[0] : flags[-1]]
                secret |= {*inner, *(sum(counts) - count for count in inner)}
        return secret

    def edges(self) -> tuple[set[int], set[int]]:
        """How many rows are better than each edge between two grades, and between two tenths."""
        grades = (
            accumulate(p.rows for p in parts.values()) for parts in self._found.grades.values()
        )
        return set().union(*grades), set(accumulate(band.rows for band in self._found.calibration))

    def _is_small(self, use: RuleUse) -> bool:
        """Whether a rule fires in only a few rows, or in all but a few."""
        rows = self._found.rows
        return any(0 < n < FEWEST for n in (use.rows, rows - use.rows, self._scored - use.rows))

    @property
    def _scored(self) -> int:
        return self._found.rows - self._found.unscored

    def _nearly_alike(self) -> Iterator[str]:
        """Variables that are the only input of two rules whose counts differ by only a few."""
        counts: dict[str, set[int]] = {}
        for use, names in self._depends_on.items():
            if len(names) == 1:
                counts.setdefault(min(names), set()).add(use.rows)
        for name, rows in counts.items():
            if any(abs(a - b) < FEWEST for a, b in combinations(rows, 2)):
                yield name


def _variables(base: RuleBase, rule: nodes.Rule, output: str) -> set[str]:
    """The variables that a rule's count depends on: those that it tests, the inputs of any let
    among them, and its output if that has values."""
    names = {name.text for name in condition_reads(rule.condition, base.variables)}
    names |= upstream(base, *(name for name in names if isinstance(base.variables[name], Let)))
    return names | ({output} if base.variables[output].values else set())

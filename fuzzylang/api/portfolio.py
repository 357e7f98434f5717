"""A table in memory, on which to see at once what each edit of a rule file does."""

from collections.abc import Mapping
from functools import lru_cache, partial
from typing import Any

import numpy as np

from fuzzylang.api.loaded import Loaded
from fuzzylang.editing.cached_table import CachedTable
from fuzzylang.editing.changes import variable_named
from fuzzylang.editing.columns import ColumnSummary, applicant_in, summarise, typed_beside
from fuzzylang.editing.declaring import NewInput
from fuzzylang.editing.drawing import Drawing, draw
from fuzzylang.editing.effect import Effect, Version, effect
from fuzzylang.editing.firing import RuleFiring, rule_firings
from fuzzylang.editing.new_rules import NewClause
from fuzzylang.errors import FuzzyError
from fuzzylang.tables.columns import Encoder
from fuzzylang.tables.reader import open_table
from fuzzylang.tables.reading import Reading

__all__ = ["NewClause", "NewInput", "Portfolio"]


class Portfolio:
    """A table kept in memory, to score with one version of the rules after another.

    The columns that the `rules` read help to find the header row and the sheet. Threads may share
    it.
    """

    def __init__(
        self,
        frame: Any,
        rules: Loaded | None = None,
        *,
        sheet: str | None = None,
        encoding: str | None = None,
        separator: str | None = None,
        header: bool | None = None,
        decimal: str | None = None,
        dates: str | None = None,
        columns: Mapping[str, str] | None = None,
    ) -> None:
        reading = Reading(sheet, encoding, separator, header, decimal, dates, columns)
        wanted = [input.column for input in rules.base.inputs] if rules else []
        self._cached = CachedTable(open_table(frame, wanted, reading))
        self._version = lru_cache(maxsize=3)(partial(Version, self._cached))
        self._encoder = lru_cache(maxsize=1)(partial(Encoder, table=self._cached.table))

    def lacking(self, rules: Loaded) -> list[str]:
        """The inputs for which the table has no column, or several."""
        return self._cached.lacking({input.name: input.column for input in rules.base.inputs})

    def effect(self, old: Loaded | None, new: Loaded) -> Effect:
        """Approval rate, bad rate and AUC before and after, and the applicants who swap.

        There is no before if the `old` rules are None, or cannot read this table.
        """
        try:
            before = self._version(old.scorer) if old and not self.lacking(old) else None
        except FuzzyError:
            before = None
        return effect(before, self._version(new.scorer))

    def firings(self, rules: Loaded) -> list[RuleFiring]:
        """How often each rule fires, and the bad rate where it does."""
        return rule_firings(self._cached, rules.scorer, self._version(rules.scorer))

    def drawing(
        self, rules: Loaded, variable: str, *, ends: tuple[float, float] | None = None
    ) -> Drawing:
        """As `Rules.drawing`, with the histogram of the values as the rules see them."""
        drawn, version = variable_named(rules.base, variable), self._version(rules.scorer)
        values = version.results.get(variable)
        if values is None:
            reading = rules.scorer.graph.readings[variable]
            wanted = (reading.value, reading.blank, reading.unknown, reading.failed)
            value, *gaps = self._cached.values(rules.scorer, dict(enumerate(wanted))).values()
            values = np.where(np.any(gaps, axis=0), np.nan, value)
        return draw(rules.base, drawn, ends, values, version.bad)

    def column(self, header: str) -> ColumnSummary:
        """What a column holds, and the input that would read it."""
        return summarise(self._cached, header)

    def applicant(self, rules: Loaded, row: int) -> dict[str, str]:
        """A row's cells by input, to give to `explain`. The first row is 1."""
        return applicant_in(self._cached.scored(rules.scorer), row)

    def typed(self, rules: Loaded, cells: Mapping[str, str]) -> dict[str, str]:
        """Cells typed with the table's decimal mark and order of dates, to give to `explain`."""
        return typed_beside(self._encoder(rules.base), cells)

"""Ranked reasons for each row's result, compiled and run as the scoring itself is."""

from collections.abc import Mapping
from functools import cached_property

import numpy as np
import polars as pl

from fuzzylang.analysis.explain.reasons.ranked import MOST_REASONS, Ranking, rank_reasons
from fuzzylang.analysis.explain.reasons.wordings import Wording
from fuzzylang.engine.graph import Graph
from fuzzylang.engine.readings import usual_cells
from fuzzylang.engine.runner import Runner
from fuzzylang.errors import FuzzyError
from fuzzylang.model.rulebase import RuleBase
from fuzzylang.tables.results import Labels, Scored

__all__ = ["MOST_REASONS", "Ranking", "Reasons", "rank_reasons"]


class Reasons:
    """The first `count` reasons, about one `output` or else about the file's last results."""

    def __init__(
        self,
        base: RuleBase,
        count: int,
        output: str | None = None,
        jobs: int | None = None,
    ) -> None:
        graph = Graph(base)
        self.ranking = ranking = rank_reasons(graph, count, output)
        self._columns = [(name, k, (None, *texts)) for name, k, texts in ranking.columns()]
        outputs = {output.name for output in base.outputs}
        if taken := next((name for name, *_ in self._columns if name in outputs), None):
            raise FuzzyError(f"the output `{taken}` has the name of an added column; rename it")
        plan = graph.plan({k: at + 1.0 for k, at in enumerate(ranking.places)})
        self._run = Runner(plan, jobs, usual_cells(base))

    def __call__(self, scored: Scored) -> dict[str, Labels]:
        """`reason_1`, any `reason_code_1` and so on for a batch, null where a row has no more."""
        found = self._run(scored.inputs, len(scored.batch))
        places = [at.astype(np.uint32) for at in found.values()]
        return {name: Labels(self._series[name], places[k]) for name, k, _ in self._columns}

    def cells(self, row: Mapping[str, float]) -> dict[str, str | None]:
        """The reason columns for one row. The first call is slow, so that later ones are quick."""
        places = self._run.one_row(row)
        return {name: texts[int(places[k])] for name, k, texts in self._columns}

    def of_row(self, row: Mapping[str, float]) -> list[Wording]:
        texts, codes = self.ranking.wordings, self.ranking.codes
        places = (int(place) - 1 for place in self._run.plan.run_row(row).values() if place)
        return [Wording(texts[place], codes[place] if codes else None) for place in places]

    @cached_property
    def _series(self) -> dict[str, pl.Series]:
        return {name: pl.Series(texts, dtype=pl.String) for name, _, texts in self._columns}

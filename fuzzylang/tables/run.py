"""A table scored and written batch by batch, so that its size does not matter."""

from collections.abc import Callable, Iterator, Mapping
from pathlib import Path

import polars as pl

from fuzzylang.engine.scorer import Scorer
from fuzzylang.errors import FuzzyError
from fuzzylang.tables.results import Scored, kept_names, score_table
from fuzzylang.tables.summary import Summary
from fuzzylang.tables.table import Batch, Table
from fuzzylang.tables.writers import Writing, write_table

STAMP = "rules_sha256"

# Gives more result columns for a batch: the same names, of the same types, for every batch.
Extra = Callable[[Scored], Mapping[str, pl.Series]]


class Run:
    """The table's own columns come first, then the results, then the columns of each extra."""

    def __init__(self, scorer: Scorer, table: Table):
        self.base, self.table = scorer.base, table
        self.extras: list[Extra] = []
        self.summary = Summary()
        self._scored = score_table(scorer, table)

    def stamp(self) -> None:
        digest = self.base.source.sha256
        self.extras.append(lambda scored: {STAMP: pl.repeat(digest, len(scored.batch), eager=True)})

    def write(
        self,
        target: Path | None,
        *,
        decimals: int | None = None,
        verbatim: bool = False,
        progress: Callable[[int, float], None] = lambda rows, done: None,
    ) -> None:
        def batches() -> Iterator[Batch]:
            for scored in self._scored:
                self.summary.add(scored)
                progress(self.summary.rows, scored.batch.done)
                yield self._joined(scored)

        table = self.table
        writing = Writing(
            headers=dict(zip(table.columns, table.headers, strict=True)),
            verbatim=verbatim,
            decimals=decimals,
            rounded=tuple(output.name for output in self.base.outputs if not output.values),
        )
        write_table(target, batches(), writing)

    def _joined(self, scored: Scored) -> Batch:
        results = scored.frame().to_dict()
        for extra in self.extras:
            for name, cells in extra(scored).items():
                if name in results:
                    raise FuzzyError(f"the output `{name}` has the name of an added column")
                results[name] = cells
        batch = scored.batch
        names = dict(
            zip(batch.frame.columns, kept_names(batch.frame.columns, results), strict=True)
        )
        own = {names[cells.name]: cells for cells in batch.frame.get_columns()}
        typed = {names[column]: marks for column, marks in batch.typed.items()}
        return Batch(pl.DataFrame(own | results), typed)

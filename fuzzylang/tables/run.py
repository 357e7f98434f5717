"""A table scored and written batch by batch, so that its size does not matter."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import polars as pl

from fuzzylang.engine.scorer import Scorer
from fuzzylang.tables.columns import Encoder
from fuzzylang.tables.results import Extra, kept_names, score_batch
from fuzzylang.tables.summary import Summary
from fuzzylang.tables.table import Batch, Table
from fuzzylang.tables.writers import Writing, write_table


def score_to_file(
    scorer: Scorer,
    table: Table,
    target: Path | None,
    writing: Writing,
    extras: Sequence[Extra] = (),
    progress: Callable[[int, float], None] = lambda rows, done: None,
) -> Summary:
    """Write the table's own columns and then the results. Reading, scoring and writing overlap."""
    # Once glibc has freed a block this large, it reuses smaller ones instead of mapping each anew.
    bytes(30_000_000)
    encoder, summary = Encoder(scorer.base, table), Summary()

    def batches() -> Iterator[Batch]:
        for batch in _read_ahead(table.batches()):
            scored = score_batch(scorer, encoder, batch)
            summary.add(scored)
            progress(summary.rows, batch.done)
            yield _beside(batch, scored.frame(extras))

    outputs = scorer.base.outputs
    results = {"status", "note", *(output.name for output in outputs)}
    headers = zip(table.columns, table.headers, strict=True)
    writing = replace(
        writing,
        headers={
            name: f"input_{head}" if head in results else head
            for name, head in headers
            if name != head
        },
        rounded=tuple(output.name for output in outputs if not output.values),
    )
    write_table(target, batches(), writing)
    return summary


def _read_ahead(batches: Iterator[Batch]) -> Iterator[Batch]:
    with ThreadPoolExecutor(1) as pool:
        coming = pool.submit(next, batches, None)
        while (batch := coming.result()) is not None:
            coming = pool.submit(next, batches, None)
            yield batch


def _beside(batch: Batch, results: pl.DataFrame) -> Batch:
    columns = batch.frame.columns
    names = dict(zip(columns, kept_names(columns, results.columns), strict=True))
    own = {names[cells.name]: cells for cells in batch.frame.get_columns()}
    typed = {names[column]: marks for column, marks in batch.typed.items()}
    return Batch(pl.DataFrame(own | results.to_dict()), typed)

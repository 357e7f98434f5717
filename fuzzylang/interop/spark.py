"""Scoring a Spark frame where it lies: each worker runs the engine on batches of Arrow."""

import json
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING, Any

import polars as pl

from fuzzylang.engine.scorer import Scorer
from fuzzylang.model import build
from fuzzylang.model.rulebase import RuleBase
from fuzzylang.tables.columns import Encoder
from fuzzylang.tables.percentages import written_in_percent
from fuzzylang.tables.reading import AS_FOUND, Reading
from fuzzylang.tables.results import Extra, kept_names, score_batch
from fuzzylang.tables.style import Ambiguous, Decision
from fuzzylang.tables.table import Batch, Table

if TYPE_CHECKING:
    from pyarrow import RecordBatch
    from pyspark.sql import DataFrame

_NAME = "the Spark frame"
_SAMPLE_ROWS = 100_000
_STYLE = "style"


def is_spark_frame(frame: object) -> bool:
    return any(kind.__module__.startswith("pyspark.sql.") for kind in type(frame).__mro__)


def score_spark(
    base: RuleBase,
    frame: "DataFrame",
    reading: Reading = AS_FOUND,
    reasons: int = 0,
    output: str | None = None,
) -> "DataFrame":
    """A lazy frame with the caller's columns, then each output, `status`, `note` and any reasons.

    Absent columns are reported at once, though no row is read until an action asks for it.
    """
    from pyspark.sql.types import DoubleType, StringType, StructType

    job = _WorkerTask(base.source.text, base.source.name, reasons, output, frame.columns, reading)
    results = job.score([pl.Series(dtype=pl.Null)] * len(frame.columns)).schema
    plain = frame.toDF(*(f"c{place}" for place in range(len(frame.columns))))
    schema = StructType(list(plain.schema.fields))
    for place, kind in enumerate(results.values()):
        schema.add(f"r{place}", DoubleType() if kind.is_float() else StringType())
    local_times = {  # Spark knows time zones that Polars does not, such as GMT+9
        f"local{place}": plain[place].cast("timestamp_ntz")
        for place, field in enumerate(plain.schema.fields)
        if field.dataType.typeName() == "timestamp"
    }
    scored = _with_style(base, job, plain).withColumns(local_times).mapInArrow(job.run, schema)
    return scored.toDF(*kept_apart(frame.columns, results), *results)


def _with_style(base: RuleBase, job: "_WorkerTask", frame: "DataFrame") -> "DataFrame":
    """Every row with how the whole frame writes numbers and dates, where that can matter."""
    from pyspark.sql.functions import broadcast, lit

    texts = [field.dataType.typeName() == "string" for field in frame.schema.fields]
    if frame.isStreaming or not (unsettled := job.unsettled(base, texts)):
        return frame
    cells = (frame[at] if text or at in unsettled else lit(0) for at, text in enumerate(texts))
    sample = frame.select(*cells).toDF(*frame.columns).limit(_SAMPLE_ROWS).repartition(1)
    return frame.crossJoin(broadcast(sample.mapInArrow(job.poll, f"{_STYLE} string")))


def kept_apart(columns: Sequence[str], results: Iterable[str]) -> list[str]:
    """As `kept_names`, for an engine that ignores the case of a name."""
    taken = {name.lower() for name in results}
    return kept_names(columns, [name for name in columns if name.lower() in taken])


@lru_cache(maxsize=8)
def _engine(text: str, name: str, reasons: int, output: str | None) -> tuple[Scorer, list[Extra]]:
    """Built once in each Python worker, which Spark keeps from task to task."""
    base = build.parse(text, name)
    if not reasons:
        return Scorer(base, jobs=1), []
    from fuzzylang.analysis.explain.reasons import Reasons

    return Scorer(base, jobs=1), [Reasons(base, reasons, output, jobs=1)]


@dataclass(frozen=True)
class _WorkerTask:
    """All that is sent to the workers: the rule file as text, and how to read the frame."""

    text: str
    name: str
    reasons: int
    output: str | None
    headers: list[str]
    reading: Reading

    def run(self, batches: Iterable["RecordBatch"]) -> Iterator["RecordBatch"]:
        import pyarrow as pa

        for batch in batches:
            if not batch.num_rows:
                continue
            own = batch.select(range(len(self.headers)))
            style = batch[_STYLE][0].as_py() if _STYLE in batch.column_names else None
            named = dict(zip(batch.column_names, batch.columns, strict=True))
            columns = [named.get(f"local{at}", cells) for at, cells in enumerate(own.columns)]
            results = self.score(columns, style)
            for place, cells in enumerate(results.rechunk()):
                kind = pa.float64() if cells.dtype.is_float() else pa.string()
                own = own.append_column(f"r{place}", cells.to_arrow().cast(kind))
            yield own

    def score(self, columns: Sequence[Any], style: str | None = None) -> pl.DataFrame:
        """No cell has a say in how another is read, so a row's result is the same in any batch."""
        scorer, extras = _engine(self.text, self.name, self.reasons, self.output)
        encoder = Encoder(scorer.base, self._table(lambda: iter(()), self.reading))
        if style:
            encoder.style.marks, encoder.style.orders = (
                {column: Decision(*decision) for column, decision in decided.items()}
                for decided in json.loads(style)
            )
        cells = dict(zip(encoder.style.table.columns, columns, strict=True))
        frame = pl.DataFrame({name: pl.Series(cells[name]) for name in encoder.columns.values()})
        batch = Batch(frame if frame.width else pl.DataFrame(height=len(columns[0])))
        try:
            return score_batch(scorer, encoder, batch).frame(extras)
        except Ambiguous as error:  # a Spark frame's rows have no numbers
            raise Ambiguous(re.sub(r"\(row 1, ", "(", str(error))) from None

    def unsettled(self, base: RuleBase, texts: Sequence[bool]) -> list[int]:
        """The places of the columns that could be misread: text, and what may be percentages."""
        table = self._table(lambda: iter(()), self.reading)
        columns = Encoder(base, table).columns
        open_ = {"number": not self.reading.decimal, "date": self.reading.dates in (None, "ymd")}
        inputs = (i for i in base.inputs if open_.get(i.type) and not i.date_format)
        places = {name: table.columns.index(column) for name, column in columns.items()}
        written = [places[i.name] for i in inputs if texts[places[i.name]]]
        return written + [places[input.name] for input, _ in written_in_percent(base)]

    def poll(self, batches: Iterable["RecordBatch"]) -> Iterator["RecordBatch"]:
        """One row, with each column's decimal mark and order of dates as JSON."""
        import pyarrow as pa

        names = self._table(lambda: iter(()), self.reading).columns
        parts = [Batch(pl.DataFrame(batch.rename_columns(names))) for batch in batches]
        scorer, _ = _engine(self.text, self.name, self.reasons, self.output)
        encoder = Encoder(scorer.base, self._table(lambda: iter(parts), self.reading))
        encoder.check_percentages()
        encoder.style.decide_all()
        yield pa.record_batch([[json.dumps([encoder.style.marks, encoder.style.orders])]], [_STYLE])

    def _table(self, batches: Callable[[], Iterator[Batch]], reading: Reading) -> Table:
        return Table(_NAME, self.headers, batches, reading)

"""Batches out to a file, whole or not at all. The extension chooses the format."""

import gzip
import json
import sys
import tempfile
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from io import BytesIO
from pathlib import Path
from typing import IO, cast

import polars as pl
import polars.selectors as cs

from fuzzylang.errors import FuzzyError
from fuzzylang.files import replacing
from fuzzylang.tables.table import Batch, as_text

# What a spreadsheet would run, unless it is only a number or a lone sign.
_RUNS = r"^(?:[\t\r]|\s*[-=+@\uff0b\uff0d\uff1d\uff20])"
_HARMLESS = r"^ *[-+][\d\s.,'\u2019\p{Sc}]*(?:\d[eE][-+]?\d+)?\s*%?\s*$"
_JSON_LITERAL = r"^(?:true|false|-?(?:0|[1-9][0-9]*)(?:\.[0-9]+)?(?:[eE][-+]?[0-9]+)?|[\[{].*)$"


@dataclass(frozen=True, kw_only=True)
class Writing:
    """`headers` gives a column's header where it is not the column's name, as for a repeat.

    `decimals` fixes the places that the `rounded` columns show.
    """

    headers: Mapping[str, str] = field(default_factory=dict)
    verbatim: bool = False
    decimals: int | None = None
    rounded: tuple[str, ...] = ()


PLAIN = Writing()
Writer = Callable[[IO[bytes], Iterable[Batch], Writing], None]


def write_frame(target: Path | None, frame: pl.DataFrame, writing: Writing = PLAIN) -> None:
    write_table(target, [Batch(frame)], writing)


def write_table(target: Path | None, batches: Iterable[Batch], writing: Writing = PLAIN) -> None:
    """Write batches that have the same columns. With no target, CSV goes to standard output."""
    write = _writer(target)
    with _opened(target) as stream:
        write(stream, (_round(batch, writing) for batch in batches), writing)


def _writer(target: Path | None) -> Writer:
    match Path(target.name.lower().removesuffix(".gz")).suffix if target else "":
        case ".xlsx":
            from fuzzylang.tables.workbook_writer import write_workbook

            return write_workbook
        case ".parquet":
            return _write_parquet
        case ".jsonl" | ".ndjson":
            return _write_json_lines
        case ".json":
            return _write_json
        case ".tsv":
            return partial(_write_csv, separator="\t")
        case ".xls" | ".xlsm" | ".xlsb" | ".ods" | ".yaml" | ".yml" | ".zip" | ".fuzz" as suffix:
            raise FuzzyError(
                f"cannot write a table as {suffix}\n"
                "  hint: end the name in .csv, .tsv, .xlsx, .parquet, .jsonl or .json"
            )
    return _write_csv


@contextmanager
def _opened(target: Path | None) -> Iterator[IO[bytes]]:
    if target is None or str(target) == "-":
        yield sys.stdout.buffer
        sys.stdout.buffer.flush()
        return
    with replacing(target) as stream:
        if target.suffix.lower() != ".gz":
            yield stream
            return
        with gzip.GzipFile("", "wb", 3, stream, mtime=0) as packed:
            yield cast(IO[bytes], packed)


def _round(batch: Batch, writing: Writing) -> Batch:
    if writing.decimals is None:
        return batch
    rounded = pl.col(writing.rounded).round(writing.decimals, "half_away_from_zero")
    return Batch(batch.frame.with_columns(rounded.replace(-0.0, 0.0)), batch.typed)


def _pipe(
    stream: IO[bytes], batches: Iterable[Batch], render: Callable[[Batch, bool], bytes | memoryview]
) -> None:
    """Render each batch on another thread while the next is read and scored."""
    with ThreadPoolExecutor(1) as pool:
        pending = None
        for batch in batches:
            previous, pending = pending, pool.submit(render, batch, pending is None)
            if previous:
                stream.write(previous.result())
        if pending:
            stream.write(pending.result())


def _write_csv(
    stream: IO[bytes], batches: Iterable[Batch], writing: Writing, separator: str = ","
) -> None:
    def render(batch: Batch, first: bool) -> memoryview:
        frames = [batch.frame]
        if first:
            names = {name: [writing.headers.get(name, name)] for name in batch.frame.columns}
            frames.insert(0, pl.DataFrame(names))
        buffer = BytesIO()
        for frame in frames:
            pl.DataFrame([_for_csv(cells, writing) for cells in frame.get_columns()]).write_csv(
                buffer, include_header=False, separator=separator, float_precision=writing.decimals
            )
        return buffer.getbuffer()

    _pipe(stream, batches, render)


def _for_csv(cells: pl.Series, writing: Writing) -> pl.Series:
    if cells.dtype.is_numeric():
        exact = writing.decimals is None or cells.name in writing.rounded
        return cells if exact else cells.cast(pl.String)
    text = as_text(cells)
    least, most = text.min(), text.max()
    if not isinstance(least, str) or not isinstance(most, str):
        return text
    if not least:
        text = text.replace("", None)  # or Polars would write it as ""
    if writing.verbatim or (least >= "." and most < "=") or (least >= "A" and most < "\x7f"):
        return text
    runs = text.str.contains(_RUNS)
    if not runs.any():
        return text
    return ("'" + text).zip_with(runs & ~text.str.contains(_HARMLESS), text).alias(text.name)


def _json_lines(batch: Batch) -> bytes:
    """Cells that came as JSON numbers go back as they were spelled."""
    frame = batch.frame.with_columns(map(as_text, batch.frame.select(cs.binary()).get_columns()))
    if not batch.typed:
        return frame.write_ndjson().encode()
    pieces = []
    for at, cells in enumerate(frame.get_columns()):
        encoded = pl.DataFrame({"v": cells}).to_struct().struct.json_encode()
        value = encoded.str.strip_prefix('{"v":').str.strip_suffix("}")
        if cells.name in batch.typed:
            literal = batch.typed[cells.name] & cells.str.contains(_JSON_LITERAL).fill_null(False)
            value = cells.zip_with(literal, value)
        pieces += [
            pl.lit(f"{',' if at else '{'}{json.dumps(cells.name, ensure_ascii=False)}:"),
            value,
        ]
    return "".join(pl.select(pl.concat_str(*pieces, pl.lit("}\n"))).to_series().to_list()).encode()


def _write_json_lines(stream: IO[bytes], batches: Iterable[Batch], _: Writing) -> None:
    _pipe(stream, batches, lambda batch, _: _json_lines(batch))


def _write_json(stream: IO[bytes], batches: Iterable[Batch], _: Writing) -> None:
    def render(batch: Batch, first: bool) -> bytes:
        return (b"\n" if first else b",\n") + _json_lines(batch).rstrip().replace(b"\n", b",\n")

    stream.write(b"[")
    _pipe(stream, filter(len, batches), render)
    stream.write(b"\n]\n")


def _write_parquet(stream: IO[bytes], batches: Iterable[Batch], _: Writing) -> None:
    """Polars cannot add to a Parquet file, but it can stream many into one."""
    with tempfile.TemporaryDirectory(prefix="fuzzylang-") as folder:
        parts = []
        for number, batch in enumerate(batches):
            parts.append(Path(folder, f"{number}.parquet"))
            batch.frame.write_parquet(parts[-1], compression="lz4", statistics=False)
        try:
            scan = pl.scan_parquet(parts, glob=False, hive_partitioning=False)
            scan.sink_parquet(stream, row_group_size=50_000)
        except pl.exceptions.PolarsError as error:  # how Polars passes on a full disk
            raise OSError(str(error).partition("\n")[0]) from error

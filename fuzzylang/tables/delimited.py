"""CSV and its kin.

Polars pads a short row without a word and stumbles on stray quotes. So it gets only blocks of text
that are provably regular, and the `csv` module goes through the others row by row.
"""

import csv
import io
import re
from collections import Counter, deque
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import TextIO

import numpy as np
import polars as pl

from fuzzylang.errors import FuzzyError, counted
from fuzzylang.tables import headers
from fuzzylang.tables.reading import Reading
from fuzzylang.tables.source import BLOCK, MAX_LINE, Source
from fuzzylang.tables.table import Batch, Table

MAX_ROW_LINES = 1_000
_SEPARATORS = ",;\t|"


@dataclass(frozen=True)
class _Row:
    """`line` counts from 1. `broken` marks a line whose quotes do not pair up."""

    cells: list[str]
    line: int
    lines: list[str]
    broken: bool = False


@dataclass(frozen=True)
class _Layout:
    """The header ends with line `start`. `spaced` files have a space after each separator."""

    separator: str
    spaced: bool
    header: list[str]
    above: int
    start: int


def open_delimited(source: Source, wanted: Collection[str], reading: Reading) -> Table:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE))
    layout = _find_layout(source, wanted, reading.separator)
    remarks = source.remarks
    if layout.above:
        remarks["title"] = f"{counted(layout.above, 'row')} above the header left out"
    return Table(
        source.name,
        layout.header,
        lambda: _Reader(source, layout, remarks).batches(),
        reading,
        point=layout.separator == "," or len(layout.header) == 1,
        remarks=remarks,
    )


def _find_layout(source: Source, wanted: Collection[str], separator: str | None) -> _Layout:
    with source.text() as stream:
        lines = [source.line(stream)]
        size = 0
        while len(lines) < headers.SAMPLE_ROWS and size < BLOCK and (line := source.line(stream)):
            lines.append(line)
            size += len(line)
    if stated := re.fullmatch(r'"?sep=([^\r\n"])"?[,;\t]*\s*', lines[0], re.IGNORECASE):
        separator, lines[0] = separator or stated[1], "\n"
    tried = [found for mark in separator or _SEPARATORS if (found := _try(lines, mark, wanted))]
    if not tried:
        raise FuzzyError(f"{source.name} is empty: a table needs at least a header")
    return max(tried, key=lambda found: found[0])[1]


def _try(
    lines: list[str], separator: str, wanted: Collection[str]
) -> tuple[tuple[float, ...], _Layout] | None:
    """The layout under one separator, and how well it fits."""
    sample, skipping = (list(_rows(deque(lines), iter(()), 1, separator, s)) for s in (False, True))
    spaced = [len(row.cells) for row in sample] != [len(row.cells) for row in skipping]
    sample = skipping if spaced else sample
    at = headers.header_row([row.cells[: headers.MAX_COLUMNS] for row in sample], wanted)
    if at is None:
        return None
    top = sample[at]
    if len(top.cells) > 1 and all(cell.startswith(" ") for cell in top.cells[1:]):
        spaced, top = True, skipping[at]
    below = [row.cells for row in sample[at + 1 :] if not _blank(row.cells)]
    header = _fitted(top.cells, below)
    fit = sum(len(cells) == len(header) for cells in below) / max(len(below), 1)
    above = sum(not _blank(row.cells) for row in sample[:at])
    merit = (headers.matches(header, wanted), len(header) > 1, fit, len(header))
    if len(header) == 1:
        separator = "\t"  # so that `1,5` is one cell
    return merit, _Layout(separator, spaced, header, above, top.line + len(top.lines) - 1)


def _fitted(header: list[str], below: list[list[str]]) -> list[str]:
    """The header, allowing for a separator that ends it alone, or ends every row but it."""
    widths = Counter(map(len, below))
    if not widths:
        return header
    width = widths.most_common(1)[0][0]
    if width < len(header) and _blank(header[width:]):
        return header[:width]
    if len(widths) == 1 < len(below) and all(_blank(cells[len(header) :]) for cells in below):
        return header + [""] * (width - len(header))
    return header


def _blank(cells: list[str]) -> bool:
    return not "".join(cells).strip()


def _rows(
    lines: deque[str], more: Iterator[str], line: int, separator: str, spaced: bool
) -> Iterator[_Row]:
    """The rows that begin in `lines`; the last may run on into `more`.

    A quote that is never closed spoils its own line only: the lines it swallowed are read again.
    """
    taken: list[str] = []

    def take() -> str | None:
        text = lines.popleft() if lines else next(more, None)
        if text is not None:
            taken.append(text)
        return text if len(taken) <= MAX_ROW_LINES else None

    reader = None
    while lines:
        reader = reader or csv.reader(
            iter(take, None), delimiter=separator, skipinitialspace=spaced, strict=True
        )
        try:
            yield _Row(next(reader), line, taken)
        except csv.Error:
            lines.extendleft(reversed(taken[1:]))
            del taken[1:]
            reader = None
            yield _Row(taken[0].rstrip("\r\n").split(separator), line, taken, broken=True)
        line += len(taken)
        taken = []


class _Reader:
    """One pass over the rows."""

    def __init__(self, source: Source, layout: _Layout, remarks: dict[str, str]):
        self.source, self.layout, self.remarks = source, layout, remarks
        self.schema = dict.fromkeys(headers.unique(layout.header), pl.String)
        self.line = layout.start + 1
        self.empty = 0

    def batches(self) -> Iterator[Batch]:
        with self.source.text() as stream:
            deque(islice(stream, self.layout.start), maxlen=0)
            block = self.source.block(stream)
            while True:
                frame, faults = self._regular(block), dict[int, str]()
                if frame is None:
                    frame, faults = self._irregular(block, stream)
                yield Batch(frame, faults=faults, done=self.source.done(stream))
                if not (block := self.source.block(stream)):
                    break
        if self.empty:
            self.remarks["empty"] = f"{counted(self.empty, 'empty row')} left out"

    def _regular(self, block: str) -> pl.DataFrame | None:
        """The block's rows, if each has every cell and none is empty."""
        separator, width = self.layout.separator, len(self.schema)
        if self.layout.spaced or not separator.isascii() or (width == 1 and self.empty):
            return None
        # A first line of our own keeps Polars from taking the rows for a header or a packed file.
        data = f"{separator.join('x' * width)}\n{block}".encode()
        if (counts := _count(data if data.endswith(b"\n") else data + b"\n", separator)) is None:
            return None
        try:
            frame = pl.read_csv(data, has_header=False, separator=separator, schema=self.schema)
        except pl.exceptions.PolarsError:
            return None
        separators, rows, lines = counts
        if frame.height != rows or separators != rows * (width - 1):
            return None
        frame = frame[1:]
        if b'"' in data:
            frame = frame.select(pl.all().replace("", None))
        if _has_empty_row(frame):
            return None
        self.line += lines - 1
        return frame

    def _irregular(self, block: str, stream: TextIO) -> tuple[pl.DataFrame, dict[int, str]]:
        lines = deque(io.StringIO(block, newline=""))
        more = iter(lambda: self.source.line(stream), "")
        width = len(self.schema)
        kept: list[list[str]] = []
        faults = {}
        for row in _rows(lines, more, self.line, self.layout.separator, self.layout.spaced):
            self.line += len(row.lines)
            if _blank(row.cells) and not (width == 1 and '"' in row.lines[0]):
                self.empty += 1
                continue
            if width == 1 and self.empty:  # with one column, an empty line is an empty cell
                kept += [[""]] * self.empty
                self.empty = 0
            if len(row.cells) == width and not row.broken:
                kept.append(row.cells)
            else:  # only the first cell is sure to be in its own column
                faults[len(kept)] = _fault(row, width)
                kept.append(row.cells[:1] + [""] * (width - 1))
        columns = zip(*kept, strict=True) if kept else [()] * width
        frame = pl.DataFrame(dict(zip(self.schema, columns, strict=True)), self.schema)
        return frame.select(pl.all().replace("", None)), faults


def _fault(row: _Row, width: int) -> str:
    text = "".join(row.lines).rstrip("\r\n")
    if row.broken:
        return f"line {row.line} has a quote mark out of place: {text}"
    return f"line {row.line} has {counted(len(row.cells), 'cell')}, not {width}: {text}"


def _has_empty_row(frame: pl.DataFrame) -> bool:
    for cells in frame.get_columns():
        least = cells.min()
        if not cells.null_count() and isinstance(least, str) and least >= "!":
            return False
    blank = pl.all().str.strip_chars().fill_null("") == ""
    return bool(frame.select(pl.all_horizontal(blank).any()).item())


def _count(data: bytes, separator: str) -> tuple[int, int, int] | None:
    """A block's separators, rows and lines, or None if it has a stray quote or carriage return."""
    codes = np.frombuffer(data, np.uint8)
    breaks, marks = codes == ord("\n"), codes == ord(separator)
    if b"\r" in data and not breaks[np.flatnonzero(codes == ord("\r")) + 1].all():
        return None
    lines = np.count_nonzero(breaks)
    if b'"' in data:
        quoted = codes == ord('"')
        quotes = np.flatnonzero(quoted)
        edges = breaks | marks | quoted | (codes == ord("\r"))
        if len(quotes) % 2 or not (edges[quotes[::2] - 1].all() and edges[quotes[1::2] + 1].all()):
            return None
        outside = ~np.logical_xor.accumulate(quoted)
        breaks &= outside
        marks &= outside
    return int(np.count_nonzero(marks)), int(np.count_nonzero(breaks)), int(lines)

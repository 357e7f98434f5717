"""The Score screen: every row's result, a page at a time or as a file."""

import threading
from functools import lru_cache
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec

from fuzzylang.api.browsing import RowSelection, ScoredTable, scored_table
from fuzzylang.api.texts import parse_named
from fuzzylang.workbench.folder import Folder, stamp
from fuzzylang.workbench.jobs import Download
from fuzzylang.workbench.routing import call, job
from fuzzylang.workbench.scratch import written
from fuzzylang.workbench.work import Work

_REASONS = 4
_SCORING = threading.Lock()  # so that two pages of rows do not each score the whole table


class OfRows(Work, kw_only=True):
    selection: RowSelection = msgspec.field(default_factory=RowSelection)
    start: Annotated[int, msgspec.Meta(ge=0)] = 0
    count: Annotated[int, msgspec.Meta(ge=0, le=1000)] = 100
    format: Literal["xlsx", "csv"] = "xlsx"


def score_table(folder: Folder, ask: Work) -> object:
    return _results(folder, ask).overview()


def scored_rows(folder: Folder, ask: OfRows) -> object:
    return _results(folder, ask).page(ask.selection, ask.start, ask.start + ask.count)


def download_rows(folder: Folder, ask: OfRows) -> Download:
    results, name = _results(folder, ask), f"{ask.data(folder).stem} scored.{ask.format}"
    return Download(name, written(folder, name, lambda path: results.write(path, ask.selection)))


def _results(folder: Folder, ask: Work) -> ScoredTable:
    source, table = ask.rules(folder).base.source, ask.data(folder)
    reading = msgspec.json.encode(ask.reading)
    with _SCORING:
        return _scored(source.text, source.name, table, stamp(table), reading)


@lru_cache(maxsize=2)
def _scored(text: str, name: str, table: Path, stamp: str, reading: bytes) -> ScoredTable:
    """The scored table, cached. `stamp` is unused, but makes a changed table miss the cache."""
    options: dict[str, Any] = msgspec.json.decode(reading)
    return scored_table(parse_named(text, name), table, reasons=_REASONS, **options)


ROUTES = [job(score_table), call(scored_rows), job(download_rows)]

"""Tables whose rows name their own cells: JSON and JSON Lines."""

import json
import re
from collections.abc import Callable, Iterator
from itertools import islice
from typing import Any

from fuzzylang.errors import FuzzyError
from fuzzylang.tables import headers
from fuzzylang.tables.reading import Reading
from fuzzylang.tables.source import Source
from fuzzylang.tables.table import BATCH_CELLS, Batch, Table
from fuzzylang.tables.values import batch_of, spelled

MAX_DEPTH = 100

# A row's cells by name, or why it has none; and the share of the file read so far.
Record = tuple[dict[str, Any] | str, float]


class Doubled(dict[str, Any]):
    """An object that gives `name` twice, so that neither value can be trusted."""

    name: str


def mapping(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found = dict(pairs)
    if len(found) == len(pairs):
        return found
    doubled = Doubled(found)
    doubled.name = next(name for name, _ in pairs if found.pop(name, doubled) is doubled)
    return doubled


_DECODER = json.JSONDecoder(
    object_pairs_hook=mapping, parse_float=str.encode, parse_int=str.encode, parse_constant=str
)


def open_json(source: Source, reading: Reading) -> Table:
    """One document, or one object a line: the text says which, whatever the extension."""
    with source.text() as stream:
        head = stream.read(1 << 20)
        if source.suffix not in (".jsonl", ".ndjson") and not re.match(
            r"\s*\{.*\}\s*\n\s*\{", head
        ):
            return open_document(source, _document(source, head + stream.read()), reading)
    return _table(source, lambda: _lines(source), reading)


def _document(source: Source, text: str) -> object:
    try:
        return _DECODER.decode(text)
    except json.JSONDecodeError as error:
        place = f"line {error.lineno}, column {error.colno}"
        raise FuzzyError(f"{source.name} is not valid JSON at {place}: {error.msg}") from error
    except RecursionError:
        raise too_deep(source) from None


def too_deep(source: Source) -> FuzzyError:
    return FuzzyError(f"{source.name} is nested more than {MAX_DEPTH} deep, which is the limit")


def _lines(source: Source) -> Iterator[Record]:
    with source.text() as stream:
        done = 0.0
        for number, line in enumerate(iter(lambda: source.line(stream), ""), 1):
            if line.isspace():
                continue
            if number % 1024 == 0:
                done = source.done(stream)
            try:
                yield _record(_DECODER.decode(line), "line", number), done
            except (json.JSONDecodeError, RecursionError):
                yield f"line {number} is not valid JSON: {line.strip()}", done


def _record(item: object, noun: str, number: int) -> dict[str, Any] | str:
    if isinstance(item, Doubled):
        return f'{noun} {number} gives "{item.name}" twice'
    return item if isinstance(item, dict) else f"{noun} {number} is not a set of names and values"


def open_document(source: Source, document: object, reading: Reading) -> Table:
    items = _items(document)
    if items is None:
        raise FuzzyError(f"{source.name} must be a list of applicants, each with names and values")

    def records() -> Iterator[Record]:
        for number, item in enumerate(items, 1):
            yield _record(item, "item", number), number / len(items)

    return _table(source, records, reading)


def _items(document: object) -> list[Any] | None:
    """A list of applicants; or an object that is one, holds such a list, or holds columns."""
    if not isinstance(document, dict):
        return document if isinstance(document, list) else None
    values = list(document.values())
    lists = [value for value in values if isinstance(value, list)]
    tables = [value for value in lists if value and isinstance(value[0], dict)]
    if len(tables) == 1 and (len(values) == 1 or _LIST_NAMES & set(map(headers.key, document))):
        return tables[0]
    if values and len(lists) == len(values) and len(set(map(len, lists))) == 1:
        return [dict(zip(document, row, strict=True)) for row in zip(*lists, strict=True)]
    return None if all(isinstance(value, dict | list) for value in values) else [document]


_LIST_NAMES = {"applicants", "data", "items", "records", "rows"}


def _table(source: Source, records: Callable[[], Iterator[Record]], reading: Reading) -> Table:
    """A name may first appear in the last row, so one pass collects them all."""
    seen: dict[str, Any] = {}
    fault = None
    for record, _ in records():
        if isinstance(record, str):
            fault = fault or record
        else:
            seen.update(record)
            headers.check_width(source.name, len(seen))
    if not seen:
        raise FuzzyError(f"{source.name} has no applicants" + (f": {fault[:200]}" if fault else ""))
    names = [spelled(name) or "" for name in seen]
    keys = dict(zip(headers.unique(names), seen, strict=True))

    def batches() -> Iterator[Batch]:
        stream = records()
        while part := list(islice(stream, BATCH_CELLS // 4 // len(keys) + 1)):
            faults = {
                at: spelled(row) or "" for at, (row, _) in enumerate(part) if isinstance(row, str)
            }
            rows = [row if isinstance(row, dict) else {} for row, _ in part]
            columns = {column: [row.get(key) for row in rows] for column, key in keys.items()}
            try:
                yield batch_of(columns, len(rows), faults, part[-1][1])
            except RecursionError:
                raise too_deep(source) from None

    return Table(source.name, names, batches, reading, remarks=source.remarks)

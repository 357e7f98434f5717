"""A table kept in memory, so that one version of a rule file after another can be scored on it."""

import threading
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import fields, replace
from functools import lru_cache

from fuzzylang.analysis.outcomes.reading import read_outcomes
from fuzzylang.analysis.outcomes.sample import read_columns
from fuzzylang.engine.plan import Floats, Key
from fuzzylang.engine.runner import Runner
from fuzzylang.engine.scorer import Scorer
from fuzzylang.errors import FuzzyError
from fuzzylang.model.primitives import Value
from fuzzylang.model.rulebase import Input, Predicts
from fuzzylang.tables.columns import Encoder
from fuzzylang.tables.results import Scored, score_batch
from fuzzylang.tables.style import Style
from fuzzylang.tables.table import Batch, Table


class CachedTable:
    """A table in memory. It holds only the columns asked for, and reads their cells only once."""

    def __init__(self, table: Table) -> None:
        self.table = table
        self._batch: Batch | None = None
        self._encodings: dict[Hashable, tuple[Style, list[Floats]]] = {}
        self._lock = threading.RLock()
        self._scored = lru_cache(maxsize=3)(self._score)
        self.bad = lru_cache(maxsize=2)(self._read_bad)

    def cells(self, columns: Iterable[str]) -> Batch:
        """Every row of these columns and of the first, which often names the applicant."""
        with self._lock:
            held = self._batch.frame.columns if self._batch is not None else []
            wanted = list(dict.fromkeys([self.table.columns[0], *held, *columns]))
            if self._batch is None or len(wanted) > len(held):
                self._batch = read_columns(self.table, wanted)
            return self._batch

    def lacking(self, sought: Mapping[str, str]) -> list[str]:
        """Of these inputs and their headers, the inputs that have no column. It reads no rows."""
        headers_only = replace(self.table, batches=lambda: iter(()))

        def has(some: Mapping[str, str]) -> bool:
            try:
                headers_only.find_all(some)
            except FuzzyError:
                return False
            return True

        return [] if has(sought) else [name for name in sought if not has({name: sought[name]})]

    def scored(self, scorer: Scorer) -> Scored:
        """The results, exactly as `infer` gives them."""
        with self._lock:
            return self._scored(scorer)

    def values(self, scorer: Scorer, wanted: Mapping[Key, Value]) -> dict[Key, Floats]:
        """Intermediate values of the scorer's graph, such as rules' strengths, for every row."""
        scored = self.scored(scorer)
        return Runner(scorer.graph.plan(wanted))(scored.inputs, len(scored.batch))

    def _score(self, scorer: Scorer) -> Scored:
        encoder = _RememberingEncoder(scorer.base, self.table)
        batch = self.cells([*encoder.columns.values(), *self._outcome_columns(scorer)])
        key = tuple(_how_it_is_read(i, encoder.columns[i.name]) for i in scorer.base.inputs)
        if key in self._encodings:
            encoder.style, encoder.encoded = self._encodings.pop(key)
        scored = score_batch(scorer, encoder, batch)
        last = list(self._encodings.items())[-1:]  # enough for a saved file beside its draft
        self._encodings = dict([*last, (key, (encoder.style, list(scored.inputs.values())))])
        return scored

    def _outcome_columns(self, scorer: Scorer) -> list[str]:
        """The outcome columns, to read with the inputs and spare a second pass."""
        named = {output.predicts.column for output in scorer.base.outputs if output.predicts}
        return [column for column in self.table.columns if column in named]

    def _read_bad(self, predicts: Predicts) -> Floats:
        """1 for a bad outcome, 0 for a good one, and NaN for neither."""
        outcomes = read_outcomes(
            self.table, self.cells([self.table.find(predicts.column)]), predicts
        )
        if not outcomes.kind.has_bad_rate:
            raise FuzzyError(
                f'"{outcomes.column}" holds {outcomes.kind}, not good and bad outcomes'
            )
        return outcomes.y


class _RememberingEncoder(Encoder):
    encoded: list[Floats] | None = None

    def encode(self, batch: Batch) -> dict[str, Floats]:
        if self.encoded is None:
            return super().encode(batch)
        return dict(zip((input.name for input in self.base.inputs), self.encoded, strict=True))


def _how_it_is_read(input: Input, column: str) -> Hashable:
    """A cache key: those of an input's settings that decide how its cells become numbers."""
    later = {"name", "label", "terms", "range", "node"}
    said = (getattr(input, field.name) for field in fields(input) if field.name not in later)
    return column, input.has_others, *said

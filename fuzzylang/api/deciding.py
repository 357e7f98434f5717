"""Decide on applicants who arrive as JSON, one after another, as a service does."""

from collections.abc import Mapping
from datetime import UTC, datetime
from functools import lru_cache, partial
from itertools import islice
from random import Random
from typing import Any

from fuzzylang.analysis.applicant import row_results
from fuzzylang.analysis.explain.reasons import MOST_REASONS, Reasons
from fuzzylang.analysis.requests.decoding import as_applicant, decode
from fuzzylang.analysis.requests.keys import sort_keys
from fuzzylang.analysis.requests.reading import RequestReader
from fuzzylang.analysis.requests.recording import Recorder
from fuzzylang.analysis.requests.schemas import STATUSES, Schema, applicant_schema, results_schema
from fuzzylang.api.rules import Rules
from fuzzylang.engine.scorer import Scorer
from fuzzylang.errors import FuzzyError
from fuzzylang.tables import headers

__all__ = ["STATUSES", "Decider", "Schema", "decode"]

# Fewer reasons are the first of more, so two rankings serve every request.
_RANKINGS = (4, MOST_REASONS)
_STAMPS = ("decision_id", "decided_at", "rules_sha256")


class Decider:
    """Decides on applicants by one version of the rules, compiled before any request comes."""

    def __init__(self, rules: Rules) -> None:
        self.rules, base = rules, rules.base
        self.sha256 = base.source.sha256
        _refuse_stamp_names(rules)
        self._keys = lru_cache(maxsize=256)(partial(sort_keys, base))
        self._random = Random()  # seeded by the system; an identifier is no secret
        self._read = RequestReader(base)
        self._scorer = Scorer(base, row_after_row=True)
        blank = self._read({})
        self._scorer.score_row(blank)
        self._rankings: list[Reasons] = []
        self._reason_columns: list[str] = []
        self.why_no_reasons: str | None = None
        try:
            self._rankings = [Reasons(base, count) for count in _RANKINGS]
        except FuzzyError as error:
            self.why_no_reasons = str(error)
        self.most_reasons = MOST_REASONS if self._rankings else 0
        for ranking in self._rankings:
            self._reason_columns = list(ranking.cells(blank))
        self._recorder = Recorder(base, [*_STAMPS, *results_schema(base), *self._reason_columns])

    def decide(
        self, item: object, reasons: int = 0, log: list[bytes] | None = None
    ) -> dict[str, Any]:
        """The reply for an applicant from `decode`, with up to `most_reasons` reasons.

        The decision's line for a log is added to `log`.
        """
        sent = as_applicant(item)
        keys = self._keys(tuple(sent))
        cells = {name: sent[key] for name, key in keys.inputs.items()}
        row = self._read(cells)
        reply = row_results(self._scorer, row, cells)
        if reasons:
            reply.update(self._reasons(row, reasons))
        reply["rules_sha256"] = self.sha256
        reply["decision_id"] = identifier = self._random.randbytes(16).hex()
        if log is not None:
            stamps = {"decision_id": identifier, "decided_at": datetime.now(UTC)}
            log.append(self._recorder.line(sent, keys, row, stamps | reply))
        return reply

    def applicant_schema(self) -> Schema:
        return applicant_schema(self.rules.base)

    def reply_schema(self) -> Schema:
        always = results_schema(self.rules.base) | {
            "rules_sha256": {"type": "string", "pattern": "^[0-9a-f]{64}$"},
            "decision_id": {"type": "string", "pattern": "^[0-9a-f]{32}$"},
        }
        reasons = {column: {"type": ["string", "null"]} for column in self._reason_columns}
        return {"type": "object", "properties": always | reasons, "required": list(always)}

    def _reasons(self, row: Mapping[str, float], count: int) -> Mapping[str, str | None]:
        cells = self._rankings[count > _RANKINGS[0]].cells(row)
        if count in _RANKINGS:
            return cells
        return dict(islice(cells.items(), len(self._reason_columns) // MOST_REASONS * count))


def _refuse_stamp_names(rules: Rules) -> None:
    base = rules.base
    for name in (*(input.column for input in base.inputs), *(out.name for out in base.outputs)):
        if headers.key(name) in map(headers.key, _STAMPS):
            raise FuzzyError(f"`{name}` has the name of a key that each decision gets; rename it")

"""What `fuzzylang.load` returns: a thin front that imports each part when it is first used."""

from collections.abc import Mapping
from functools import cached_property, lru_cache, partial
from typing import Any

from fuzzylang.analysis.applicant import match_keys, score_applicant
from fuzzylang.analysis.testing import TestResult, run_tests
from fuzzylang.engine.scorer import Scorer
from fuzzylang.model import build
from fuzzylang.model.rulebase import RuleBase
from fuzzylang.tables.frames import score_frame


class Rules:
    """A checked rule base. It never changes, so threads may share it."""

    def __init__(self, base: RuleBase) -> None:
        self.base = base
        self._keys = lru_cache(maxsize=64)(partial(match_keys, base))

    def __reduce__(self) -> tuple[Any, ...]:
        return _rebuilt, (self.text, self.base.source.name)

    def __repr__(self) -> str:
        return f"<Rules {self.base.name or self.base.source.name}: {len(self.base.rules)} rules>"

    @property
    def text(self) -> str:
        return self.base.source.text

    @cached_property
    def scorer(self) -> Scorer:
        return Scorer(self.base)

    def infer(self, frame: Any) -> Any:
        """Score a pandas, Polars or Arrow table or a dict of arrays. The same kind comes back,
        with a column for each output, then `status` and `note`."""
        return score_frame(self.scorer, frame)

    def infer_one(self, applicant: Mapping[str, object]) -> dict[str, Any]:
        """Score one applicant, given by column or by input name. An input not given is missing."""
        keys = self._keys(tuple(applicant.keys())).items()
        return score_applicant(self.scorer, {name: applicant[key] for name, key in keys})

    def test(self) -> list[TestResult]:
        """Run the file's `test` blocks."""
        return run_tests(self.scorer)


def _rebuilt(text: str, name: str) -> Rules:
    return Rules(build.parse(text, name))

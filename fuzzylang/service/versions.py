"""Taking a version of the rule file into service."""

import time
from pathlib import Path

import fuzzylang
from fuzzylang.api.deciding import Decider
from fuzzylang.errors import FuzzyError
from fuzzylang.render import render

_SECONDS_UNCHANGED = 0.25


def load_version(path: Path, serving: Decider | None = None, sha256: str | None = None) -> Decider:
    """Load the rule file for serving, if it has no errors and its tests pass.

    Half of a file can be a valid file, so `sha256` may say which version is meant.
    """
    settled_at = time.monotonic() + _SECONDS_UNCHANGED
    rules = fuzzylang.load(path)
    found = rules.base.source.sha256
    if sha256 and found != sha256:
        raise FuzzyError(f"{path} has the SHA-256 {found}, and not {sha256}")
    if serving and serving.sha256 == found:
        return serving
    if serving and serving.rules.base.tests and not rules.base.tests and not sha256:
        raise FuzzyError(
            f"{path} has lost all its tests, so it may be cut short\n"
            f"  hint: if it is whole, reload with ?rules_sha256={found}"
        )
    if (checked := rules.check()).errors:
        raise FuzzyError(f"{path} has errors\n{render(checked).strip()}")
    if (tested := rules.test()).failures:
        raise FuzzyError(f"{path} fails its tests\n{render(tested).strip()}")
    decider = Decider(rules)
    if not sha256:
        time.sleep(max(settled_at - time.monotonic(), 0))
        if path.read_bytes() != rules.text.encode():
            raise FuzzyError(f"{path} is still being written; try again when it is whole")
    return decider

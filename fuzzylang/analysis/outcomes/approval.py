"""What "approved" means, wherever an approval rate is given.

A row is approved if it was scored and the file's decision approves it. A referral, a knock-out and
a row with no result are not approvals, and all of them count among the applicants.
"""

import re
from enum import IntEnum

import numpy as np

from fuzzylang.analysis.outcomes.ranking import decision_output
from fuzzylang.analysis.outcomes.reading import Mask
from fuzzylang.engine.scorer import Scores
from fuzzylang.errors import FuzzyError
from fuzzylang.model.rulebase import Output, RuleBase, fold

_APPROVING = {"approve", "approved", "accept", "accepted"}
_REFERRING = {"refer", "referred", "referral", "review"}
_REFUSING = {
    *("decline", "declined", "reject", "rejected", "refuse", "refused"),
    *("deny", "denied", "fail", "failed", "ineligible"),
}
_GRADING = ("grade", "rating", "band", "tier", "class")
_MOST_DECISIONS = 3


class _Meaning(IntEnum):
    """What a value's words say, from best to worst."""

    APPROVAL = 0
    UNKNOWN = 1
    REFERRAL = 2
    REFUSAL = 3


def _meaning(output: Output, value: str) -> _Meaning:
    if fold(value) in _APPROVING:
        return _Meaning.APPROVAL
    words = set(re.findall("[a-z]+", fold(value)))
    if words & {"no", "not"}:
        # A plain "no" answers the output's name: it refuses for `approved`, and not for `fraud`.
        denied = words - {"no", "not"} or set(fold(output.name).split("_"))
        refuses = denied & {*_APPROVING, "eligible", "decision"}
        return _Meaning.REFUSAL if refuses else _Meaning.UNKNOWN
    if words & _REFUSING:
        return _Meaning.REFUSAL
    return _Meaning.REFERRAL if words & _REFERRING else _Meaning.UNKNOWN


def best_first(output: Output) -> tuple[str, ...]:
    """The values as listed, unless a refusal or a referral comes before the best of them.

    Then their words put them in order.
    """
    meanings = {value: _meaning(output, value) for value in output.values}
    ranked = tuple(sorted(meanings, key=meanings.__getitem__))
    ahead = output.values[: output.values.index(ranked[0])] if ranked else ()
    misplaced = any(meanings[value] >= _Meaning.REFERRAL for value in ahead)
    return ranked if misplaced and not _predicts_classes(output) else output.values


def approving_value(decision: Output) -> str:
    """The value that says "approve" or "accept", or else the best. Never one that refuses."""
    meanings = {value: _meaning(decision, value) for value in decision.values}
    best, first = min(meanings, key=meanings.__getitem__), decision.values[0]
    possible = [value for value in meanings if meanings[value] is _Meaning.UNKNOWN]
    if meanings[best] is _Meaning.APPROVAL or first in possible or len(possible) == 1:
        return best
    raise FuzzyError(
        f'nothing says which value of `{decision.name}` approves: the first is "{first}"\n'
        '  hint: list its `values` from best to worst, or call one of them "approve"'
    )


def deciding_output(base: RuleBase) -> Output | None:
    """The output that approves or declines. None if the file only grades its applicants."""
    output = decision_output(base)
    if not output or output.name == "decision" or _APPROVING & output.codes.keys():
        return output
    graded = len(output.values) > _MOST_DECISIONS or any(w in fold(output.name) for w in _GRADING)
    return None if graded or _predicts_classes(output) else output


def approved(base: RuleBase, scores: Scores) -> Mask | None:
    """Which rows the file approves, or None if it makes no decision."""
    if (decision := deciding_output(base)) is None:
        return None
    code = decision.values.index(approving_value(decision))
    return np.asarray(scores.outputs[decision.name] == code)


def _predicts_classes(output: Output) -> bool:
    return bool(output.predicts and not (output.predicts.bad or output.predicts.good))

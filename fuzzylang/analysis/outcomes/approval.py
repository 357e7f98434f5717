"""What "approved" means, wherever an approval rate is given.

A row is approved if it was scored and the file's decision approves it. A referral, a knock-out and
a row with no result are not approvals, and all of them count among the applicants.
"""

import numpy as np

from fuzzylang.analysis.outcomes.ranking import decision_output
from fuzzylang.analysis.outcomes.reading import Mask
from fuzzylang.engine.scorer import Scores
from fuzzylang.model.rulebase import Output, RuleBase, fold

_APPROVING = ("approve", "approved", "accept", "accepted")
_GRADING = ("grade", "rating", "band", "tier", "class")
_MOST_DECISIONS = 3


def approving_value(decision: Output) -> str:
    """The value that says "approve" or "accept", or else the first, which is the best."""
    return next((v for v in decision.values if fold(v) in _APPROVING), decision.values[0])


def deciding_output(base: RuleBase) -> Output | None:
    """The output that approves or declines. None if the file only grades its applicants."""
    output = decision_output(base)
    if not output or output.name == "decision" or fold(approving_value(output)) in _APPROVING:
        return output
    graded = len(output.values) > _MOST_DECISIONS or any(w in fold(output.name) for w in _GRADING)
    return None if graded else output


def approved(base: RuleBase, scores: Scores) -> Mask | None:
    """Which rows the file approves, or None if it has no output with values to decide by."""
    if (decision := decision_output(base)) is None:
        return None
    code = decision.values.index(approving_value(decision))
    return np.asarray(scores.outputs[decision.name] == code)

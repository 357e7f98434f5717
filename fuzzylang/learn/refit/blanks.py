"""An edit must not let a blank, or an unlisted category, beat the average known value."""

from collections.abc import Iterator

import numpy as np

from fuzzylang.analysis.outcomes.ranking import known_sign
from fuzzylang.engine.scorer import Scorer
from fuzzylang.learn.refit.header import is_learned
from fuzzylang.learn.refit.observed import Observed
from fuzzylang.model.rulebase import RuleBase

_MOST_ROWS = 5_000
# In standard deviations of the output. A learned file held its caps on another table, so on this
# one it may be a little over. A larger gain is the expert's wish: a blank that means "none".
_OVER_BY_CHANCE = 0.25
_TOLERANCE = 0.002


class Substitutions:
    """Measures what giving every row one cell, such as a blank, would do to the result."""

    def __init__(self, base: RuleBase, observed: Observed) -> None:
        self._output, self._sign = observed.fitted_output.name, known_sign(observed.fitted_output)
        rows = np.random.default_rng(0).permutation(observed.usable)[:_MOST_ROWS]
        self._cells = {name: cells[rows] for name, cells in observed.scored.inputs.items()}
        self._codes = {each.name: each.special_codes for each in base.inputs}
        self._rows = len(rows)

    def gains(self, scorer: Scorer, cases: list[tuple[str, float]]) -> Iterator[float]:
        """For each input and cell, the mean gain in the result if known values became that cell."""
        if not cases:
            return
        as_they_are = scorer.score(self._cells, self._rows).outputs[self._output]
        for name, cell in cases:
            cells = self._cells[name]
            known = ~(np.isnan(cells) | np.isin(cells, [cell, *self._codes[name]]))
            changed = scorer.score(self._cells | {name: np.full(self._rows, cell)}, self._rows)
            gains = self._sign * (as_they_are - changed.outputs[self._output])[known]
            gains = gains[~np.isnan(gains)]
            yield float(gains.mean()) if len(gains) else 0.0


class BlankCaps:
    """Limits on what a blank, or an unlisted category, may gain after an edit to `base`.

    Rows with a known value are scored as they are, and again with that value blank or unlisted. If
    they do no better that way on average under `base`, an edit must not make them do better.
    """

    def __init__(self, base: RuleBase, observed: Observed) -> None:
        self._caps: dict[tuple[str, float], float] = {}
        self._trials, output = Substitutions(base, observed), observed.fitted_output
        cases = [(each.name, np.nan) for each in base.inputs if each.when_missing != "stop"]
        cases += [(each.name, len(each.values) - 1.0) for each in base.inputs if each.has_others]
        if cases and known_sign(output) and not output.values:
            spread = float(observed.scored.scores.outputs[output.name][observed.usable].std())
            most = spread * (_OVER_BY_CHANCE if is_learned(base) else _TOLERANCE)
            gains = zip(cases, self._trials.gains(Scorer(base), cases), strict=True)
            self._caps = {
                c: max(gain, 0) + _TOLERANCE * spread for c, gain in gains if gain <= most
            }

    def breaches(self, edited: Scorer) -> Iterator[str]:
        gains = self._trials.gains(edited, list(self._caps))
        for ((name, cell), cap), gain in zip(self._caps.items(), gains, strict=True):
            if gain > cap:
                what = "a blank" if np.isnan(cell) else "an unlisted"
                yield f"{what} `{name}` would do better than the average known value"

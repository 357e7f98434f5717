"""An edit must not let a blank, or an unlisted category, gain on the known values."""

from collections.abc import Iterator, Sequence

import numpy as np

from fuzzylang.analysis.outcomes.ranking import known_sign
from fuzzylang.engine.scorer import Scorer
from fuzzylang.learn.arrays import Floats
from fuzzylang.learn.data.quantiles import knots
from fuzzylang.learn.refit.constraints import known_numbers
from fuzzylang.learn.refit.header import is_learned
from fuzzylang.learn.refit.observed import Observed
from fuzzylang.model.rulebase import RuleBase

_MOST_ROWS, _MOST_CELLS = 5_000, 10_000
# In standard deviations of the output. A learned file held its caps on another table, so on this
# one it may be a little over. A larger gain is the expert's wish: a blank that means "none".
_OVER_BY_CHANCE = 0.25
_TOLERANCE = 0.002
_LEVELS = np.linspace(0, 1, 21)


class Substitutions:
    """Measures what giving every row one cell, such as a blank, would do to the result.

    That is the fitted `output` or, if the file does not say which way that is bad, the output that
    follows from it. `sign` is 1 if high is bad, -1 if low is, and 0 if neither output says.
    """

    def __init__(self, base: RuleBase, observed: Observed) -> None:
        fitted = observed.fitted_output
        self.output = fitted if known_sign(fitted) else observed.output
        self.sign = known_sign(self.output)
        self.spread = float(observed.scored.scores.outputs[self.output.name][observed.usable].std())
        rows = np.random.default_rng(0).permutation(observed.usable)[:_MOST_ROWS]
        self._cells = {name: cells[rows] for name, cells in observed.scored.inputs.items()}
        self._inputs = {each.name: each for each in base.inputs}
        self._rows = len(rows)

    def gains(self, scorer: Scorer, cases: list[tuple[str, float]]) -> Iterator[float]:
        """For each input and cell, the mean gain in the result if known values became that cell."""
        if not cases:
            return
        as_they_are = scorer.score(self._cells, self._rows).outputs[self.output.name]
        for name, cell in cases:
            cells = self._cells[name]
            known = ~(np.isnan(cells) | np.isin(cells, [cell, *self._inputs[name].special_codes]))
            changed = scorer.score(self._cells | {name: np.full(self._rows, cell)}, self._rows)
            gains = self.sign * (as_they_are - changed.outputs[self.output.name])[known]
            gains = gains[~np.isnan(gains)]
            yield float(gains.mean()) if len(gains) else 0.0

    def merits(self, scorer: Scorer, name: str, cells: Sequence[float]) -> Floats:
        """The results if an input had each of these cells, as (cells, sampled rows).

        Their sign is set so that higher is better.
        """
        rows = min(self._rows, _MOST_CELLS // len(cells) + 1)
        trials = {other: np.tile(own[:rows], len(cells)) for other, own in self._cells.items()}
        trials[name] = np.repeat(np.array(cells, dtype=np.float64), rows)
        results = scorer.score(trials, rows * len(cells)).outputs[self.output.name]
        return -self.sign * results.reshape(len(cells), rows)

    def lead(self, scorer: Scorer, name: str, cell: float) -> float:
        """How far a cell beats the best known value of an input, as a mean over the rows."""
        variable = self._inputs[name]
        if variable.values:
            known = np.arange(len(variable.values) - variable.has_others, dtype=np.float64)
        elif len(known := known_numbers(variable, self._cells[name])):
            known = np.union1d(np.quantile(known, _LEVELS, method="nearest"), knots(known))
        own, *others = self.merits(scorer, name, [cell, *known])
        return float(np.fmax(own - np.fmax.reduce(others, initial=np.nan), 0).mean())


class BlankCaps:
    """Limits on what a blank, or an unlisted category, may gain after an edit to `base`.

    Rows with a known value are scored as they are, and again with that value blank or unlisted. If
    they do no better that way on average under `base`, an edit must not make them do better. If
    they do, as where a blank means "none", it must not lift them above the best known value. Nor
    may it lift a special code there, unless the table has rows with that code to earn it.
    """

    def __init__(self, base: RuleBase, observed: Observed) -> None:
        self._base = base
        self._trials = trials = Substitutions(base, observed)
        scorer, slack = Scorer(base), _TOLERANCE * trials.spread
        inputs = {each.name: each for each in base.inputs if trials.sign}
        cases = [(name, np.nan) for name, each in inputs.items() if each.when_missing != "stop"]
        cases += [
            (name, len(each.values) - 1.0) for name, each in inputs.items() if each.has_others
        ]
        most = trials.spread * (_OVER_BY_CHANCE if is_learned(base) else _TOLERANCE)
        averaged = [] if trials.output.values else cases
        gains = zip(averaged, trials.gains(scorer, averaged), strict=True)
        self._caps = {case: max(gain, 0) + slack for case, gain in gains if gain <= most}
        cases += [
            (name, code)
            for name, each in inputs.items()
            for code in each.special_codes
            if each.code_handling[0] != "stop" and code not in observed.scored.inputs[name]
        ]
        self._leads = {
            (name, cell): trials.lead(scorer, name, cell) + slack
            for name, cell in cases
            if (name, cell) not in self._caps
        }

    def breaches(self, edited: Scorer) -> Iterator[str]:
        gains = self._trials.gains(edited, list(self._caps))
        for (case, cap), gain in zip(self._caps.items(), gains, strict=True):
            if gain > cap:
                yield f"{self._named(*case)} would do better than the average known value"
        for case, cap in self._leads.items():
            if self._trials.lead(edited, *case) > cap:
                yield f"{self._named(*case)} would do better than the best known value"

    def _named(self, name: str, cell: float) -> str:
        if np.isnan(cell):
            return f"a blank `{name}`"
        is_category = bool(self._base.variables[name].values)
        return f"an unlisted `{name}`" if is_category else f"code {cell:g} of `{name}`"

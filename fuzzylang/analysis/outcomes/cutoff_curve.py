"""What every possible cut-off gives, from one sort of the rows.

Results here are turned into risk, so that higher is worse and a row passes by being below the
cut-off. A step is one of the distinct places for a cut-off, counted from the strictest.
"""

import math
from dataclasses import dataclass

import numpy as np

from fuzzylang.analysis.outcomes.cutoff_records import StrategyRow, Swap
from fuzzylang.analysis.outcomes.inference import Estimate, Interval, jeffreys_interval
from fuzzylang.analysis.outcomes.reading import Mask
from fuzzylang.analysis.search.rounding import roundest
from fuzzylang.engine.plan import Floats
from fuzzylang.model.operators import TOLERANCE

# Results closer than this, relatively, are tied: no number between them is safe to write.
_TIED = 1e-9
_STEPS = 100


@dataclass(frozen=True)
class Stakes:
    """What each row brings if approved. `bad` is its outcome or probability of default, or NaN."""

    weights: Floats
    bad: Floats
    gain: Floats | None
    loss: Floats | None

    def parts(self) -> dict[str, Floats]:
        """What each row adds to the totals from which all figures and intervals are worked out."""
        known = ~np.isnan(self.bad)
        weights, bad = self.weights * known, np.where(known, self.bad, 0.0)
        found = {
            "rows": np.ones(len(bad)),
            "weight": self.weights,
            "known": weights,
            "known_squared": weights**2,
            "bad": weights * bad,
        }
        if self.loss is not None:
            loss = weights * self.loss
            found |= {"loss": bad * loss, "loss_squared": bad * loss**2}
        if self.gain is not None:
            gain = weights * self.gain
            found["profit"] = (1 - bad) * gain - found["loss"]
            found["profit_squared"] = (1 - bad) * gain**2 + found["loss_squared"]
        return found


class TradeOff:
    """The totals over the approved rows at each step, as `sums[name][step]`.

    `passing` marks the rows that the file approves if they pass the cut-off, and `failing` those
    that it approves if they fail. `ties` says, for each of the file's thresholds, whether a row
    that equals it passes.
    """

    def __init__(
        self, risk: Floats, passing: Mask, failing: Mask, stakes: Stakes, ties: set[bool]
    ) -> None:
        self._parts, self._ties = stakes.parts(), ties
        self.total = float(stakes.weights.sum())
        self._effective = self.total**2 / float((stakes.weights**2).sum())
        rows = np.flatnonzero((passing != failing) & ~np.isnan(risk))
        rows = rows[np.argsort(risk[rows])]
        self._risk = risk = risk[rows]
        apart = np.flatnonzero(np.diff(risk) > _TIED * np.abs(risk[1:]) + 1e-300) + 1
        self._passed = np.unique(np.concatenate([[0], apart, [len(rows)]]))
        change = np.where(passing[rows], 1.0, -1.0)
        self.sums = {
            name: part[failing].sum() + np.append(0.0, np.cumsum(part[rows] * change))[self._passed]
            for name, part in self._parts.items()
        }

    def __len__(self) -> int:
        return len(self._passed)

    def number(self, step: int, ends: tuple[float, float]) -> float:
        """The roundest cut-off for a step, kept within the output's range `ends` if possible."""
        risk, passed = self._risk, self._passed[step]
        room = (risk[-1] - risk[0]) / 20 or abs(risk[0]) / 20 or 1.0
        low = risk[passed - 1] if passed else risk[0] - room
        high = risk[passed] if passed < len(risk) else risk[-1] + room
        low = ends[0] if not passed and low < ends[0] < high else low
        high = ends[1] if passed == len(risk) and low < ends[1] < high else high
        margin = (high - low) / 100
        low += margin if False in self._ties and passed else 0.0
        high -= margin if True in self._ties and passed < len(risk) else 0.0
        return float(roundest(low, high))

    def spread(self, ends: tuple[float, float]) -> dict[int, float]:
        """The cut-offs to list, by step: all of them, or about one for each 1% of the rows."""
        if len(self) <= _STEPS + 1:
            return {step: self.number(step, ends) for step in range(1, len(self))}
        found = {len(self) - 1: self.number(len(self) - 1, ends)}
        moved = np.maximum.accumulate(self.sums["weight"] - self.sums["weight"][0])
        for middle in range(1, _STEPS):
            around = np.searchsorted(moved, moved[-1] * (middle + np.array([-0.45, 0.45])) / _STEPS)
            first, last = (int(step) for step in np.clip(around, 1, len(self) - 1))
            number = float(roundest(self.number(first, ends), self.number(last, ends)))
            if step := self.step_of(number):
                found.setdefault(step, number)
            else:
                found.setdefault(first, self.number(first, ends))
        return found

    def step_of(self, cutoff: float) -> int | None:
        """The step of a cut-off. None if a row equals it and the file's rules disagree on ties."""
        slack = TOLERANCE * abs(cutoff) + 1e-300
        edges = [cutoff + slack if approved else cutoff - slack for approved in self._ties]
        passed = set(np.searchsorted(self._risk, edges).tolist())
        step = int(np.searchsorted(self._passed, min(passed)))
        return step if passed == {self._passed[step]} else None

    def row_at(self, step: int, cutoff: float) -> StrategyRow:
        return self._row({name: float(sums[step]) for name, sums in self.sums.items()}, cutoff)

    def row_of(self, approved: Mask, cutoff: float) -> StrategyRow:
        return self._row(
            {n: float(part[approved].sum()) for n, part in self._parts.items()}, cutoff
        )

    def swap(self, rows: Mask) -> Swap:
        row = self.row_of(rows, math.nan)
        return Swap(
            rows=row.approved,
            share=row.approval_rate,
            bad_rate=row.bad_rate,
            bad_rate_interval=row.bad_rate_interval,
            profit=row.profit,
        )

    def _row(self, sums: dict[str, float], cutoff: float) -> StrategyRow:
        rate = min(sums["weight"] / self.total, 1.0)
        bad_rate = interval = None
        if sums["known"] > 0:
            bad_rate = min(sums["bad"] / sums["known"], 1.0)
            interval = jeffreys_interval(bad_rate, sums["known"] ** 2 / sums["known_squared"])
        return StrategyRow(
            cutoff=cutoff + 0.0,
            approved=round(sums["rows"]),
            approval_rate=rate,
            approval_rate_interval=jeffreys_interval(rate, self._effective),
            bad_rate=bad_rate,
            bad_rate_interval=interval,
            expected_loss=sums.get("loss"),
            expected_loss_interval=self._interval(sums, "loss", 0.0),
            profit=sums.get("profit"),
            profit_interval=self._interval(sums, "profit", -math.inf),
        )

    def _interval(self, sums: dict[str, float], name: str, lowest: float) -> Interval | None:
        """The 95% interval of a total, for a new table of this size. A refusal adds 0."""
        if name not in sums:
            return None
        rows = len(self._parts["rows"])
        variance = (sums[f"{name}_squared"] - sums[name] ** 2 / rows) * rows / (rows - 1)
        return Estimate(sums[name], math.sqrt(max(variance, 0.0))).interval(lowest)

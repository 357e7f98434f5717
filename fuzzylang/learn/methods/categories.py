"""Grades for a category's values that make sense to a reader."""

import numpy as np
from scipy.optimize import isotonic_regression

from fuzzylang.learn.arrays import Floats
from fuzzylang.learn.fitting import meanings
from fuzzylang.learn.fitting.directions import CLEAR_Z, Direction
from fuzzylang.learn.methods.bins import Binned


class Categories:
    """Limits on the grades of one category's values.

    Ordered values keep their order. Rare values are no better than the average. A value that shows
    past delinquency is no better than the average, or than a clean one. `z_scores` says how each
    value alone goes with a higher `y`.
    """

    def __init__(
        self, binned: Binned, direction: Direction | None, worse: int, z_scores: Floats
    ) -> None:
        self._feature, self._direction, self._worse = binned.feature, direction, worse
        self._shares = binned.known_shares + 1e-6
        self._alone = np.sign(z_scores) * (np.abs(z_scores) > CLEAR_Z)
        self._positions = meanings.positions(self._feature)
        self._order = np.argsort(self._positions)[: np.isfinite(self._positions).sum()]
        judged = worse and not (self._feature.turns or self._feature.accepts_all)
        self._admit, self._deny = meanings.delinquent_values(self._feature) if judged else ([], [])
        rare = [len(self._shares) - 1] if self._feature.others and self._feature.capped else []
        self._capped = np.isin(np.arange(len(self._shares)), [*self._admit, *rare])

    @property
    def rewards_delinquency(self) -> bool:
        """Whether the data clearly favours a value that admits past delinquency."""
        return bool((self._worse * self._alone[self._admit] < 0).any())

    def allows(self, effects: Floats) -> bool:
        sides = np.where(self._capped, float(self._worse), 0.0)
        return bool(np.allclose(self._nearest(effects, sides), effects, atol=1e-3))

    def grades(self, effects: Floats) -> Floats:
        """Grades in tenths, from 0 for the least effect to 1 for the greatest. No value lies on
        the other side of the average from where it clearly lies alone."""
        effects = self._nearest(
            effects, np.where(self._capped & bool(self._worse), self._worse, self._alone)
        )
        if np.ptp(effects) < 1e-3:
            return np.zeros(len(effects))
        tenths = np.round(10 * (effects - effects.min()) / np.ptp(effects))
        while (short := self._capped & (self._worse * self._above_average(tenths) < -1e-9)).any():
            tenths[short] += self._worse
        return np.asarray(tenths / 10)

    def _above_average(self, effects: Floats) -> Floats:
        return effects - float(effects @ self._shares / self._shares.sum())

    def _nearest(self, effects: Floats, sides: Floats) -> Floats:
        """The nearest effects within the limits.

        `sides` has 1 for a value that must not be below the average, and -1 for one not above it.
        """
        order, shares, effects = self._order, self._shares, effects.copy()
        for _ in range(100):
            before = effects.copy()
            above = self._above_average(effects)
            effects -= np.where(sides * above < 0, above, 0)
            if self._admit and self._deny:
                ranked = [
                    place
                    for group in (self._deny, self._admit)
                    for place in sorted(group, key=lambda place: self._worse * effects[place])
                ]
                effects[ranked] = isotonic_regression(
                    effects[ranked], weights=shares[ranked], increasing=self._worse > 0
                ).x
            if self._direction and len(order):
                effects[order] = self._direction.shaped(
                    self._positions[order], effects[order], shares[order]
                )
            if np.abs(effects - before).max() < 1e-5:
                break
        return effects

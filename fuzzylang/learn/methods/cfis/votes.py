"""Rules during the search, and their fit. Until writing, the estimate is the sum of their votes."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from fuzzylang.learn.arrays import Floats, Rows
from fuzzylang.learn.fitting.model import Condition
from fuzzylang.learn.fitting.ridge import Loss, gram, newton
from fuzzylang.learn.methods.cfis.phases import Phase
from fuzzylang.learn.methods.cfis.premises import Premises

RIDGE = 0.5


class SignedPremise(NamedTuple):
    """A premise that raises the estimate (`side` 1) or lowers it (-1), or follows a phase."""

    premise: Condition
    side: int = 1
    phase: Phase | None = None

    def lines(self, premises: Premises) -> Floats:
        """What a unit of each of its weights adds to each row's estimate."""
        amplitude = self.side * premises.amplitude(self.premise)
        return amplitude * self.phase.lines if self.phase else amplitude[None]


class Votes:
    """Votes with their best weights. `fixed` are lines that are fitted too, but are no rules.

    `places` has each vote's places in `values`, and `cost` is what the fit minimised.
    """

    def __init__(
        self,
        premises: Premises,
        loss: Loss,
        fixed: Floats,
        votes: Sequence[SignedPremise] = (),
        earlier: "Votes | None" = None,
    ) -> None:
        self.premises, self.loss, self._fixed = premises, loss, fixed
        self.places: dict[SignedPremise, Rows] = {}
        lines, signs = [fixed], [0.0] * len(fixed)
        start = [earlier.values[: len(fixed)] if earlier else loss.level * np.eye(len(fixed))[0]]
        for vote in dict.fromkeys(votes):
            if earlier and vote in earlier.places:
                lines.append(earlier.design[earlier.places[vote]])
                start.append(earlier.weights(vote))
            else:
                lines.append(vote.lines(premises))
                start.append(np.zeros(len(lines[-1])))
            self.places[vote] = len(signs) + np.arange(len(lines[-1]))
            signs += [float(vote.phase is None)] * len(lines[-1])
        self.design: Floats = np.vstack(lines)
        self._ridge: Floats = np.where(np.arange(len(signs)) > 0, RIDGE, 0.0)
        self.values: Floats
        self.values, self.cost = newton(
            self.design, loss, self._ridge, np.hstack(start), signs=np.array(signs)
        )
        self.score = self.values @ self.design
        self.residual, self.curvature = loss.slopes(self.score)

    @property
    def votes(self) -> list[SignedPremise]:
        return list(self.places)

    def weights(self, vote: SignedPremise) -> Floats:
        return self.values[self.places[vote]]

    def changed(
        self,
        dropped: Sequence[SignedPremise] = (),
        added: Sequence[SignedPremise] = (),
        loss: Loss | None = None,
    ) -> "Votes":
        if not (dropped or added or loss):
            return self
        votes = [*(vote for vote in self.places if vote not in dropped), *added]
        return Votes(self.premises, loss or self.loss, self._fixed, votes, self)

    def beside(self, lines: Sequence[Floats]) -> "Votes":
        """The same votes, refitted with these `lines` in place of any earlier fixed ones."""
        if not lines and len(self._fixed) == 1:
            return self
        return Votes(self.premises, self.loss, np.array([self._fixed[0], *lines]), self.votes)

    @cached_property
    def covariance(self) -> Floats:
        matrix = gram(self.design, self.curvature) + np.diag(self._ridge + 1e-9)
        return np.linalg.inv(matrix).astype(np.float64)

    def saving(self, *votes: SignedPremise) -> float:
        """The log-likelihood that would be lost without these votes, with the rest refitted."""
        places = np.hstack([self.places[vote] for vote in votes])
        return _half_square(self.values[places], self.covariance[np.ix_(places, places)])

    def difference(self, one: SignedPremise, other: SignedPremise) -> float:
        """The log-likelihood that would be lost if two votes had the same weights."""
        unit = np.eye(len(self.values))
        contrast = unit[self.places[one]] - unit[self.places[other]]
        return _half_square(contrast @ self.values, contrast @ self.covariance @ contrast.T)

    def information(self, lines: Floats) -> Floats:
        """The curvature in the weights of new lines, beyond what the present ones can imitate."""
        shared = (lines * self.curvature) @ self.design.T
        own = gram(lines, self.curvature) + RIDGE * np.eye(len(lines))
        return np.asarray(own - shared @ self.covariance @ shared.T)

    def gain(self, vote: SignedPremise) -> float:
        """The log-likelihood that one more vote would gain, with weights of any sign."""
        lines = vote.lines(self.premises)
        return _half_square(lines @ self.residual, self.information(lines))


def _half_square(vector: Floats, matrix: Floats) -> float:
    return float(vector @ np.linalg.solve(matrix, vector)) / 2

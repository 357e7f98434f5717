"""A network with one hidden layer, and batch backpropagation with momentum and a variable rate."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from fuzzylang.learn.arrays import Floats
from fuzzylang.learn.fitting.ridge import Loss
from fuzzylang.learn.settings import within
from fuzzylang.learn.stages import Progress

_GROWTH, _SHRINKAGE, _TOLERATED_RISE = 1.05, 0.7, 1.04
_START = 0.25
_LOOK_EVERY, _PATIENCE = 10, 300


@dataclass(frozen=True, kw_only=True)
class BackpropagationSettings:
    """It ends after `steps`, or once the mean squared error is down to `goal`. `decay` is the
    ridge on the weights."""

    steps: int = 1500
    rate: float = 0.8
    momentum: float = 0.9
    goal: float = 0.001
    decay: float = 1.0

    def __post_init__(self) -> None:
        within(self, "steps", 0, 1_000_000)
        within(self, "rate", 1e-9, 1000)
        within(self, "momentum", 0, 0.999)
        within(self, "goal", 0, 1)
        within(self, "decay", 0)


class Network:
    """A network on some rows. Its weights are one vector: for each unit, those of its inputs, its
    bias and its weight in the output; then the output's bias.

    Inputs count from their `centres`, which makes training quicker. If any input has a sign, its
    weights keep that sign and the units' are positive, so the output is monotone in it.
    """

    def __init__(
        self, design: Floats, centres: Floats, signs: Floats, loss: Loss, units: int
    ) -> None:
        self.loss, self.rows = loss, float(loss.weight.sum())
        self.genes = units * (len(design) + 2)
        self._centres, self._units = centres, units
        self._design = np.vstack([design - centres[:, None], np.ones(len(loss.y))]).astype(
            np.float32
        )
        self._signs = np.append(np.tile([*signs, 0, signs.any()], units), 0)
        self._decays = np.append(np.tile([*np.ones(len(design)), 0, 1], units), 0)

    def decoded(self, point: Floats) -> Floats:
        """Small weights for a point in the unit cube, and a bias for the average outcome."""
        weights = np.append(_START * (2 * point - 1), self.loss.level)
        return np.where(self._signs, self._signs * abs(weights), weights)

    def allowed(self, weights: Floats) -> Floats:
        return np.where(self._signs * weights < 0, 0.0, weights)

    def unscaled(self, weights: Floats) -> tuple[Floats, Floats, Floats, float]:
        """For inputs from 0 to 1 and plain sigmoids: the units' weights, their biases, their
        weights in the output, and its bias."""
        table = weights[:-1].reshape(self._units, -1)
        into, out = table[:, :-2], table[:, -1]
        return into, table[:, -2] - into @ self._centres, out, weights[-1] - out.sum() / 2

    def error(self, weights: Floats) -> float:
        """The mean loss."""
        return self.loss(self._forward(weights)[1]) / self.rows

    def backward(self, weights: Floats, decay: float) -> tuple[float, Floats, float]:
        """The mean loss with its ridge, the gradient of that, and the mean squared error."""
        hidden, score = self._forward(weights)
        residual = self.loss.slopes(score)[0].astype(np.float32)
        out = weights[:-1].reshape(self._units, -1)[:, -1:]
        into = out * (((0.25 - hidden * hidden) * residual) @ self._design.T)
        slope = np.append(np.column_stack([into, hidden @ residual]), residual.sum())
        ridge = decay * self._decays * weights
        whole = score if self.loss.offset is None else score + self.loss.offset
        misses = self.loss.y - (expit(whole) if self.loss.binary else whole)
        return (
            (self.loss(score) + float(ridge @ weights) / 2) / self.rows,
            (ridge - slope) / self.rows,
            float(self.loss.weight @ misses**2) / self.rows,
        )

    def _forward(self, weights: Floats) -> tuple[NDArray[np.floating], Floats]:
        """Each unit's sigmoid less a half, which is tanh(z / 2) / 2, and the output."""
        table = weights[:-1].reshape(self._units, -1).astype(np.float32)
        hidden = np.tanh(table[:, :-1] / 2 @ self._design) / 2
        return hidden, weights[-1] + (table[:, -1] @ hidden).astype(np.float64)


def backpropagate(
    network: Network,
    weights: Floats,
    settings: BackpropagationSettings,
    progress: Progress,
    validation: Network | None,
) -> tuple[Floats, int]:
    """The trained weights, and the steps taken. With `validation`, those best on its rows.

    The rate grows while the error falls. A step that raises it too far is undone, and shrinks it.
    """
    rate, velocity = settings.rate, np.zeros_like(weights)
    error, slope, squared = network.backward(weights, settings.decay)
    best, least, best_step, step = weights, np.inf, 0, 0
    while step < settings.steps and squared > settings.goal and not progress.stopped:
        step += 1
        velocity = settings.momentum * velocity - (1 - settings.momentum) * rate * slope
        trial = network.allowed(weights + velocity)
        found = network.backward(trial, settings.decay)
        if found[0] <= _TOLERATED_RISE * error:
            rate *= _GROWTH if found[0] < error else 1.0
            weights, (error, slope, squared) = trial, found
        else:
            rate, velocity = rate * _SHRINKAGE, np.zeros_like(weights)
        if step % _LOOK_EVERY == 0:
            if (seen := validation.error(weights) if validation else error) < least:
                best, least, best_step = weights, seen, step
            progress.report(step / settings.steps, least)
            if validation and step - best_step >= _PATIENCE:
                break
    last = validation.error(weights) if validation else error
    return weights if last < least else best, step

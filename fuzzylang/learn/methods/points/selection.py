"""Choosing among a scorecard's rules and the candidates, on a quadratic model of the loss."""

from collections.abc import Sequence

import numpy as np

from fuzzylang.learn.arrays import Floats
from fuzzylang.learn.fitting.model import Condition
from fuzzylang.learn.fitting.ridge import gram
from fuzzylang.learn.methods.bins import is_graded
from fuzzylang.learn.methods.points.scorecard import (
    Scorecard,
    likely_points,
    student_prior,
    terms_of,
)

# A near copy of a rule would share its points, and so halve its ridge, while saying nothing new.
# So a rule must also pay its penalty when the ridge on the others is only this share of itself.
_WEAK_RIDGE = 0.2


def reselect(card: Scorecard, offered: Sequence[Condition], additions: int) -> Scorecard:
    """Add the best candidates one by one, each time dropping rules that no longer pay; refit."""
    pool = _Candidates(card, offered)
    selected = pool.pruned(list(range(len(card.conditions))))
    tried = list(selected)
    for _ in range(additions):
        gains = pool.gains(selected)
        gains[tried] = -np.inf
        if gains.max() == -np.inf:
            break
        tried.append(int(gains.argmax()))
        selected = pool.pruned([*selected, tried[-1]])
    start = np.linalg.solve(pool.matrix[np.ix_(selected, selected)], pool.target[selected])
    return card.space.fit([pool.conditions[i] for i in selected], pool.strengths[selected], start)


class _Candidates:
    """A quadratic model of the objective, for choosing among the old rules and those offered.

    With points w on any of them, the objective is near ½ wᵀ·matrix·w - targetᵀ·w.
    """

    def __init__(self, card: Scorecard, offered: Sequence[Condition]) -> None:
        space, (residual, curvature) = card.space, card.slopes
        self.most = space.train.max_rules
        self.conditions = [*card.conditions, *offered]
        self.strengths = np.vstack([card.strengths, space.strengths(offered)])
        plain = gram(self.strengths, curvature)
        self.target = self.strengths @ residual + plain[:, : len(card.points)] @ card.points
        plain += 1e-6 * np.eye(len(self.conditions))
        full = np.array([space.ridge(condition) for condition in self.conditions])
        count = len(card.points)
        alone = plain + np.diag(np.append(card.ridge, np.zeros(len(offered))))
        points = likely_points(*_remaining(alone, self.target, list(range(count))), full)
        self.ridge, rest = student_prior(full, np.append(card.points, points[count:]))
        self.matrix = plain + np.diag(self.ridge)
        self.weak = plain + np.diag(_WEAK_RIDGE * self.ridge)
        self.signs = np.array([space.signs.of(condition) for condition in self.conditions])
        terms = {clause: place for place, clause in enumerate(terms_of(self.conditions))}
        self.uses = np.zeros((len(self.conditions), len(terms)))
        for vector, condition in zip(self.uses, self.conditions, strict=True):
            vector[[terms[clause] for clause in terms_of([condition])]] = 1
        self.rule_penalties = rest + np.array(
            [space.rule_penalty(condition) for condition in self.conditions]
        )
        self.term_penalties = np.array([space.term_penalty(clause) for clause in terms])

    def gains(self, selected: list[int]) -> Floats:
        """What adding each rule would save, less its penalty."""
        gradient, spread = _remaining(self.matrix, self.target, selected)
        weak_gradient, weak_spread = _remaining(self.weak, self.target, selected)
        weak_spread += (1 - _WEAK_RIDGE) * self.ridge
        saved = np.minimum(gradient**2 / spread, weak_gradient**2 / weak_spread) / 2
        gains: Floats = saved - self._penalties(selected, users=0)
        gains[(self.signs * gradient < 0) | (gradient * weak_gradient <= 0)] = -np.inf
        return gains

    def pruned(self, selected: list[int]) -> list[int]:
        """The selection without rules that have the wrong sign, do not pay, or are too many."""
        while len(selected) > 1:
            points, saved = _savings(self.matrix, self.target, selected)
            saved = np.minimum(saved, _savings(self.weak, self.target, selected)[1])
            worth = np.where(self.signs[selected] * points < 0, -1, 1) * saved
            worth -= self._penalties(selected, users=1)[selected]
            worth[self._covered(selected)] = -np.inf
            weakest = 1 + int(worth[1:].argmin())
            if worth[weakest] > 0 and len(selected) - 1 <= self.most:
                break
            selected = selected[:weakest] + selected[weakest + 1 :]
        return selected

    def _covered(self, selected: list[int]) -> list[bool]:
        """Which rules pick out one category of a feature whose categories another rule grades."""
        lone = [self.conditions[i][0] if len(self.conditions[i]) == 1 else None for i in selected]
        graded = {clause.variable for clause in lone if clause and is_graded(clause)}
        return [bool(c and c.term and c.variable in graded and not is_graded(c)) for c in lone]

    def _penalties(self, selected: list[int], users: int) -> Floats:
        """Each rule's penalty, plus that of its terms that exactly `users` selected rules use."""
        owed = self.term_penalties * (self.uses[selected].sum(0) == users)
        penalties: Floats = self.rule_penalties + self.uses @ owed
        return penalties


def _remaining(matrix: Floats, target: Floats, selected: list[int]) -> tuple[Floats, Floats]:
    """For each rule, the gradient and the curvature left once the selected ones are fitted."""
    through = np.linalg.solve(matrix[np.ix_(selected, selected)], matrix[selected])
    spread = np.diag(matrix) - (matrix[selected] * through).sum(0)
    return target - target[selected] @ through, np.maximum(spread, 1e-9)


def _savings(matrix: Floats, target: Floats, selected: list[int]) -> tuple[Floats, Floats]:
    """The selected rules' points, and what dropping each alone would cost."""
    inverse = np.linalg.inv(matrix[np.ix_(selected, selected)])
    points = inverse @ target[selected]
    return points, points**2 / np.diag(inverse) / 2

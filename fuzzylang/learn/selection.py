"""Choosing among a scorecard's rules and the candidates, on a quadratic model of the loss."""

from collections.abc import Sequence

import numpy as np

from fuzzylang.learn.draft import Condition
from fuzzylang.learn.fitting import Floats, gram
from fuzzylang.learn.scorecard import Scorecard, is_graded, terms_of

# Two copies of a rule share its points and so halve its ridge. A rule that the others reproduce
# but for this share of its variance is such a copy, unless its own data outweigh its ridge.
_LEAST_NOVELTY = 0.2


def reselect(card: Scorecard, offered: Sequence[Condition], additions: int) -> Scorecard:
    """Add the best candidates one by one, each time dropping rules that no longer pay; refit."""
    pool = _Pool(card, offered)
    chosen = pool.pruned(list(range(len(card.conditions))))
    tried = list(chosen)
    for _ in range(additions):
        gains = pool.gains(chosen)
        gains[tried] = -np.inf
        if gains.max() == -np.inf:
            break
        tried.append(int(gains.argmax()))
        chosen = pool.pruned([*chosen, tried[-1]])
    start = np.linalg.solve(pool.matrix[np.ix_(chosen, chosen)], pool.target[chosen])
    return card.space.fit([pool.conditions[i] for i in chosen], pool.strengths[chosen], start)


class _Pool:
    """With points w on any of these rules, the objective is near ½ wᵀ·matrix·w - targetᵀ·w."""

    def __init__(self, card: Scorecard, offered: Sequence[Condition]) -> None:
        space, (pull, curvature) = card.space, card.slopes
        self.most = space.task.max_rules
        self.conditions = [*card.conditions, *offered]
        self.strengths = np.vstack([card.strengths, space.strengths(offered)])
        self.plain = gram(self.strengths, curvature)
        self.target = self.strengths @ pull + self.plain[:, : len(card.points)] @ card.points
        self.plain += 1e-6 * np.eye(len(self.conditions))
        self.ridge = np.array([space.ridge(condition) for condition in self.conditions])
        self.matrix = self.plain + np.diag(self.ridge)
        self.signs = np.array([space.sign(condition) for condition in self.conditions])
        terms = {clause: place for place, clause in enumerate(terms_of(self.conditions))}
        self.uses = np.zeros((len(self.conditions), len(terms)))
        for line, condition in zip(self.uses, self.conditions, strict=True):
            line[[terms[clause] for clause in terms_of([condition])]] = 1
        self.rule_prices = np.array([space.rule_price(condition) for condition in self.conditions])
        self.contrary = np.array([space.contrary_prices(c) for c in self.conditions]).T
        self.term_prices = np.array([space.term_price(clause) for clause in terms])

    def gains(self, chosen: list[int]) -> Floats:
        """What adding each rule would save, less its price."""
        through, spread = _regress(self.matrix, chosen)
        lift = self.target - self.target[chosen] @ through
        gains: Floats = lift**2 / spread / 2 - self._prices(chosen, users=0)
        gains -= np.where(lift > 0, self.contrary[1], self.contrary[0])
        least = np.minimum(_LEAST_NOVELTY * _regress(self.plain, [0])[1], self.ridge) + 1e-3
        gains[(self.signs * lift < 0) | (_regress(self.plain, chosen)[1] < least)] = -np.inf
        return gains

    def pruned(self, chosen: list[int]) -> list[int]:
        """The choice without rules that have the wrong sign, do not pay, or are too many."""
        while len(chosen) > 1:
            inverse = np.linalg.inv(self.matrix[np.ix_(chosen, chosen)])
            points = inverse @ self.target[chosen]
            allowed = np.where(self.signs[chosen] * points < 0, -1, 1)
            worth = allowed * points**2 / np.diag(inverse) / 2 - self._prices(chosen, 1)[chosen]
            worth -= np.where(points > 0, self.contrary[1, chosen], self.contrary[0, chosen])
            worth[self._covered(chosen)] = -np.inf
            weakest = 1 + int(worth[1:].argmin())
            if worth[weakest] > 0 and len(chosen) - 1 <= self.most:
                break
            chosen = chosen[:weakest] + chosen[weakest + 1 :]
        return chosen

    def _covered(self, chosen: list[int]) -> list[bool]:
        """Which rules pick out one category of a feature whose categories another rule grades."""
        lone = [self.conditions[i][0] if len(self.conditions[i]) == 1 else None for i in chosen]
        graded = {clause.variable for clause in lone if clause and is_graded(clause)}
        return [bool(c and c.term and c.variable in graded and not is_graded(c)) for c in lone]

    def _prices(self, chosen: list[int], users: int) -> Floats:
        """Each rule's price, with that of its terms that just so many chosen rules use."""
        owed = self.term_prices * (self.uses[chosen].sum(0) == users)
        prices: Floats = self.rule_prices + self.uses @ owed
        return prices


def _regress(matrix: Floats, chosen: list[int]) -> tuple[Floats, Floats]:
    """Every rule as a mix of the chosen ones, and the variance that this leaves."""
    through = np.linalg.solve(matrix[np.ix_(chosen, chosen)], matrix[chosen]).astype(np.float64)
    return through, np.maximum(np.diag(matrix) - (matrix[chosen] * through).sum(0), 1e-9)

"""Which way each rule may move the estimate, so that a scorecard makes sense."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from fuzzylang.errors import option
from fuzzylang.learn.arrays import Floats
from fuzzylang.learn.fitting.directions import CLEAR_Z, Direction
from fuzzylang.learn.fitting.model import Condition, FittedClause
from fuzzylang.learn.fitting.training_set import TrainingSet
from fuzzylang.learn.methods.bins import Binned, is_graded
from fuzzylang.learn.methods.categories import Categories


class Signs:
    """The signs that rules' points may have.

    No rule goes against a column's direction, or against what one of its clauses does alone. A
    blank, a rare category and past delinquency are never rewarded. `fix` narrows a direction during
    the search.
    """

    def __init__(
        self, train: TrainingSet, binned: Mapping[str, Binned], directions: Mapping[str, Direction]
    ) -> None:
        self.directions, self.binned, self._worse = dict(directions), binned, train.worse
        errors = train.loss.y - np.average(train.loss.y, weights=train.loss.weight)
        spread = float(np.average(errors**2, weights=train.loss.weight)) ** 0.5 or 1.0
        self._by_row = train.loss.weight * errors / spread, train.loss.weight
        self._by_bin: dict[str, list[Floats]] = {}
        self._signs: dict[FittedClause, float] = {}
        self.categories = {
            name: Categories(
                each, directions.get(name), train.worse, self._z_scores(name, np.eye(each.blank))
            )
            for name, each in binned.items()
            if each.feature.values
        }

    def fix(self, name: str, sign: int) -> None:
        """From now on, the column acts only this way."""
        self.directions[name] = self.directions.get(name, Direction(sign)).one_way(sign)
        self._signs = {c: known for c, known in self._signs.items() if c.variable != name}

    def of(self, condition: Condition) -> float:
        """The sign that a rule's points must have: 0 if any will do, NaN if none."""
        for clause in condition:
            if clause not in self._signs:
                plain = FittedClause(clause.variable, clause.term)
                self._signs[clause] = (-1 if clause.negated else 1) * self._sign(plain)
        signs = {self._signs[clause] for clause in condition} - {0}
        return np.nan if len(signs) > 1 else float(sum(signs))

    def turns(self, clause: FittedClause) -> bool:
        """Whether the clause lies beyond a turn, where its column acts against its main sign."""
        direction = self.directions.get(clause.variable)
        if not direction or direction.turn is None or not clause.term or not clause.direction:
            return False
        return direction.between(*clause.term.numbers) == -direction.sign

    def reverse_their_column(self, ramps: Sequence[FittedClause]) -> bool:
        """Whether all of a column's ramps lie beyond its turn, and so make it act one way only,
        against a clear trend or against what one of them does alone."""
        if not all(map(self.turns, ramps)):
            return False
        against = (self.z_score(ramp) * self.of((ramp,)) < 0 for ramp in ramps)
        return self.directions[ramps[0].variable].trends or any(against)

    def z_score(self, clause: FittedClause) -> float:
        """By how many standard errors the clause, on its own, goes with a higher `y`."""
        binned = self.binned[clause.variable]
        grades = binned.grades(clause)[: None if clause.tests_absence else binned.blank]
        return float(self._z_scores(clause.variable, grades[None])[0])

    def notes(self) -> Iterator[str]:
        """Where the data would reward past delinquency, and so was not followed."""
        for name, categories in self.categories.items():
            if categories.rewards_delinquency:
                yield (
                    f'in "{self.binned[name].feature.column}" the data favours past delinquency, '
                    "which no rule may reward. To follow the data, give it the direction `any` in "
                    f"{option('columns', 'FILE')}"
                )

    def _z_scores(self, name: str, table: Floats) -> Floats:
        """The z-score of each row of grades in `table`, over as many bins as it has columns."""
        if name not in self._by_bin:
            self._by_bin[name] = [*map(self.binned[name].sums, self._by_row)]
        errors, weights = (part[: table.shape[1]] for part in self._by_bin[name])
        centred = table - (table @ weights / (weights.sum() + 1e-9))[:, None]
        return np.asarray(centred @ errors / (centred**2 @ weights + 1e-9) ** 0.5)

    def _sign(self, clause: FittedClause) -> float:
        direction, z_score = self.directions.get(clause.variable), self.z_score(clause)
        alone = float(np.sign(z_score)) if abs(z_score) > CLEAR_Z else 0.0
        if clause.term is None or clause.tests_absence:
            sign = self._absence_sign(clause, z_score)
        elif clause.variable in self.categories:
            sign = self._category_sign(clause, np.array(clause.term.numbers), z_score)
        elif direction is None:
            return 0.0
        elif (way := direction.between(*clause.term.numbers)) is None:
            return np.nan
        elif direction.required or direction.turn is not None:
            return way * clause.direction
        else:
            sign = way * clause.direction or float(np.sign(z_score))
        return np.nan if sign * alone < 0 else sign

    def _absence_sign(self, clause: FittedClause, z_score: float) -> float:
        binned = self.binned[clause.variable]
        feature = binned.feature
        if not feature.scores_blanks and not feature.codes:
            return np.nan
        capped = feature.scores_blanks and feature.capped and binned.grades(clause)[binned.blank]
        return self._worse if capped and self._worse else float(np.sign(z_score))

    def _category_sign(self, clause: FittedClause, grades: Floats, z_score: float) -> float:
        """The sign for a clause on a category, or NaN. A graded term always rises with `y`."""
        categories = self.categories[clause.variable]
        sign = 1.0 if is_graded(clause) else float(np.sign(z_score))
        allowed = is_graded(clause) or categories.allows(sign * grades)
        return sign if allowed else np.nan

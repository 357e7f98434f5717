"""A table as a rule file reads it, with what really happened to each row."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from fuzzylang.analysis.outcomes.columns import read_groups, read_weights
from fuzzylang.analysis.outcomes.evaluation import outcomes_for
from fuzzylang.analysis.outcomes.ranking import choose
from fuzzylang.analysis.outcomes.reading import Outcomes
from fuzzylang.analysis.outcomes.sample import Sample, score_whole
from fuzzylang.engine.scorer import Scorer
from fuzzylang.errors import FuzzyError, counted
from fuzzylang.learn.arrays import Floats, Rows
from fuzzylang.learn.data import splits
from fuzzylang.learn.refit.objective import Objective, Problem
from fuzzylang.learn.refit.parameters import Parameter
from fuzzylang.learn.refit.prediction import CLASS, Prediction
from fuzzylang.learn.refit.settings import RefitSettings
from fuzzylang.model.rulebase import Output, RuleBase
from fuzzylang.tables.columns import Encoder
from fuzzylang.tables.results import Scored, score_batch
from fuzzylang.tables.table import Table

FEWEST_ROWS, FEWEST_OF_EACH = 30, 5


@dataclass(frozen=True, kw_only=True, eq=False)
class Observed:
    """A table scored by a rule file, with each row's outcome and weight.

    `usable` lists the rows with a result, an outcome and a weight. Rows with the same number in
    `groups` stay on one side of every split.
    """

    table: Table
    scored: Scored
    output: Output
    outcomes: Outcomes
    weights: Floats
    groups: Rows
    prediction: Prediction
    usable: Rows

    @classmethod
    def read(
        cls, base: RuleBase, table: Table, settings: RefitSettings, through_cutoffs: bool = False
    ) -> Self:
        """Score the table and read its outcomes. Too few rows to learn from is an error.

        `through_cutoffs` is passed to `Prediction.of`.
        """
        target, weight, group = settings.stated, settings.weight, settings.group
        output, predicts = choose(base, target)
        others = [predicts.column, *filter(None, (weight, group))]
        scored = score_whole(Scorer(base), table, others)
        outcomes = outcomes_for(table, scored, output, predicts, target)
        weights, results = read_weights(table, scored.batch, weight), scored.scores.outputs
        usable = np.flatnonzero(~np.isnan(outcomes.y + results[output.name]) & (weights > 0))
        _require_enough(table, output, outcomes, usable)
        prediction = Prediction.of(scored, output, outcomes.kind, through_cutoffs)
        return cls(
            table=table,
            scored=scored,
            output=output,
            outcomes=outcomes,
            weights=weights,
            groups=read_groups(table, scored.batch, group),
            prediction=prediction,
            usable=usable[~np.isnan(results[prediction.output.name][usable])],
        )

    @property
    def fitted_output(self) -> Output:
        """`output` or, if that only follows from cut-offs, the number that they cut."""
        return self.prediction.output

    def problem(self, base: RuleBase, parameters: Sequence[Parameter], rows: Rows) -> Problem:
        """The problem of fitting these rows, for this file or an edited one with the same
        inputs."""
        y, weights = self.outcomes.y[rows], self.weights[rows]
        columns = {name: column[rows] for name, column in self.scored.inputs.items()}
        # Scaled so that they add up to the effective sample size.
        weights = weights * (weights.sum() / (weights @ weights))
        loss = self.prediction.loss(y, weights, self.outcomes.kind.has_bad_rate)
        return Problem(base, self.prediction, parameters, columns | {CLASS: y}, loss)

    def scores(self, base: RuleBase, seen: Rows, unseen: Rows) -> Floats:
        """A file's log-odds or estimates for the `unseen` rows, calibrated on those `seen`."""
        observed = replace(self, scored=self.rescored(base))
        fitted, measured = (observed.problem(base, [], rows) for rows in (seen, unseen))
        return Objective(measured, np.arange(len(unseen))).scores(fitted.start)

    def folds(self, count: int, seed: int) -> Rows:
        """Each usable row's fold."""
        groups = self.groups[self.usable]
        if (found := len(np.unique(groups))) < count:
            raise FuzzyError(f"the rows fall into {counted(found, 'group')}; {count} are needed")
        return splits.folds(self.outcomes.y[self.usable], groups, count, seed)

    def rescored(self, base: RuleBase) -> Scored:
        """Every row, scored by an edited file."""
        if base is self.scored.encoder.base:
            return self.scored
        return score_batch(Scorer(base), Encoder(base, self.table), self.scored.batch)

    def sample(self, scored: Scored) -> Sample:
        output = scored.encoder.base.variables[self.output.name]
        assert isinstance(output, Output)
        return Sample(scored, output, self.outcomes, self.weights)


def _require_enough(table: Table, output: Output, outcomes: Outcomes, usable: Rows) -> None:
    y = outcomes.y[usable]
    found = f"{table.name} has {counted(len(y), 'row')} with both an outcome and a `{output.name}`"
    if len(y) < FEWEST_ROWS:
        some_unscored = int((~np.isnan(outcomes.y)).sum()) > len(y)
        hint = "\n  hint: `infer` says why a row has no result" if some_unscored else ""
        raise FuzzyError(f"{found}; at least {FEWEST_ROWS} are needed{hint}")
    if outcomes.kind.has_bad_rate and min(y.sum(), len(y) - y.sum()) < FEWEST_OF_EACH:
        raise FuzzyError(
            f"{found}, {int(y.sum()):,} of them bad; at least {FEWEST_OF_EACH} good and "
            f"{FEWEST_OF_EACH} bad are needed"
        )
    if y.min() == y.max():
        raise FuzzyError(f"{found}, all with the same outcome; at least two are needed")

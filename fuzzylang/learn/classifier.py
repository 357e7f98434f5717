"""Learning from labels and predicting their probabilities, for the scikit-learn estimator."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fuzzylang.engine.scorer import Scorer
from fuzzylang.errors import FuzzyError, listing
from fuzzylang.learn.arrays import Floats, Rows
from fuzzylang.learn.data.dataset import read_dataset
from fuzzylang.learn.learned import Learned
from fuzzylang.learn.pipeline import learn_dataset
from fuzzylang.learn.recipe import Recipe
from fuzzylang.learn.stages import Progress
from fuzzylang.learn.writing.layout import class_outputs
from fuzzylang.tables import headers
from fuzzylang.tables.columns import Encoder
from fuzzylang.tables.frames import frame_table


@dataclass(frozen=True, eq=False)
class LearnedClassifier:
    """A learned file as a classifier. `outputs` names each class's chance, if there are over two.

    `order` puts the file's classes in the order of the labels.
    """

    learned: Learned
    outputs: list[str]
    order: Rows

    def probabilities(self, scorer: Scorer, columns: Mapping[str, Any]) -> Floats:
        """Each row's probability of each label. A cell that cannot be read counts as blank."""
        table = frame_table(columns)
        batch = table.read()
        cells = Encoder(scorer.base, table).encode(batch)
        cells = {name: np.where(np.isinf(x), np.nan, x) for name, x in cells.items()}
        outputs = scorer.score(cells, len(batch)).outputs
        chances = np.column_stack(
            [outputs[name] for name in self.outputs] or [1 - outputs["pd"], outputs["pd"]]
        )
        if self.outputs:
            chances = (chances + 1e-300) / (chances + 1e-300).sum(axis=1, keepdims=True)
        return np.asarray(chances[:, self.order])


def learn_classifier(
    columns: Mapping[str, Any], labels: NDArray[np.str_], codes: Rows, settings: Mapping[str, Any]
) -> LearnedClassifier:
    """Learn from however few rows. Each row's label is `labels[code]`, and `settings` are the
    keywords of `learn`, whose `target` is the name to give the labels."""
    target = settings["target"]
    while headers.key(target) in map(headers.key, columns):
        target += "_y"
    recipe = Recipe.of({**settings, "target": target})
    table = frame_table({**columns, target: labels[codes]})
    data = read_dataset(table, recipe.options, recipe.columns, accepts_all=True)
    order = data.target.y[np.unique(codes, return_index=True)[1]]
    if np.isnan(order).any() or len(set(order)) < len(order):
        raise FuzzyError(f"a rule file cannot tell these classes apart: {listing(labels, 'and')}")
    learned = learn_dataset(data, recipe, Progress())
    return LearnedClassifier(learned, class_outputs(data.target), order.astype(np.intp))

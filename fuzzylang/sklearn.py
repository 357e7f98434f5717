"""`learn` as a scikit-learn classifier."""

from collections.abc import Mapping
from typing import Any, Self

import narwhals.dependencies as nw
import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import check_random_state
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import (
    check_array,
    check_consistent_length,
    check_is_fitted,
    column_or_1d,
    validate_data,
)

import fuzzylang
from fuzzylang.errors import FuzzyError
from fuzzylang.learn import learn_classifier


class FuzzyClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """Learns a rule file from every row that it is given, and predicts by running that file.

    As a general estimator, it leaves out no column for looking protected or like a leak, and it
    predicts for every row. For a model to lend on, use `learn`.

    `X` is an array, whose columns are called `x0`, `x1` and so on, or a raw pandas or Polars frame,
    with categories and blanks. Of two classes, `bad` is the one whose probability the file calls
    `pd`: by default "bad", or else the later one. `monotone` maps columns to "up" or "down".
    `settings` takes any other key of `learn`'s YAML.

    After `fit`, `source_` is the rule file's text, `rules_` is that text loaded, and `notes_` has
    what `learn` would have said of the data.
    """

    def __init__(
        self,
        method: str = "points",
        *,
        max_rules: int | None = None,
        max_inputs: int | None = None,
        monotone: Mapping[str, str] | None = None,
        by: str | None = None,
        bad: Any = None,
        restarts: int = 1,
        settings: Mapping[str, Any] | None = None,
        random_state: Any = 0,
    ) -> None:
        self.method = method
        self.max_rules = max_rules
        self.max_inputs = max_inputs
        self.monotone = monotone
        self.by = by
        self.bad = bad
        self.restarts = restarts
        self.settings = settings
        self.random_state = random_state

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = True
        return tags

    def fit(self, X: Any, y: Any) -> Self:
        columns = self._columns(X, reset=True)
        target = getattr(y, "name", None)
        if not isinstance(target, str) or not target.strip():
            target = "outcome"
        y = check_array(column_or_1d(y, warn=True), ensure_2d=False, dtype=None, input_name="y")
        check_consistent_length(X, y)
        check_classification_targets(y)
        self.classes_, codes = np.unique(y, return_inverse=True)
        if len(self.classes_) < 2:
            raise FuzzyError("y has only one class; at least two are needed")
        labels = np.array([str(label) for label in self.classes_])
        settings = self._settings(labels) | {"target": target}
        self._classifier = learn_classifier(columns, labels, codes, settings)
        learned = self._classifier.learned
        self.source_, self.rules_ = learned.text, fuzzylang.parse(learned.text)
        self.notes_ = learned.notes + learned.warnings
        return self

    def predict_proba(self, X: Any) -> NDArray[np.float64]:
        check_is_fitted(self)
        return self._classifier.probabilities(self.rules_.scorer, self._columns(X, reset=False))

    def predict(self, X: Any) -> NDArray[Any]:
        likeliest = self.predict_proba(X).argmax(axis=1)
        return np.asarray(self.classes_[likeliest])

    def _columns(self, X: Any, reset: bool) -> dict[str, Any]:
        """The columns of X by name. Those of a frame keep their own types."""
        if nw.is_pandas_dataframe(X) or nw.is_polars_dataframe(X):
            validate_data(self, X, reset=reset, skip_check_array=True)
            cells = X.get_columns() if nw.is_polars_dataframe(X) else [c for _, c in X.items()]
        else:
            cells = list(validate_data(self, X, reset=reset, dtype=None, ensure_all_finite=False).T)
        names = getattr(self, "feature_names_in_", [f"x{at}" for at in range(len(cells))])
        return dict(zip(names, cells, strict=True))

    def _settings(self, labels: NDArray[np.str_]) -> dict[str, Any]:
        seed = self.random_state
        if not isinstance(seed, int | np.integer):
            seed = check_random_state(seed).randint(2**31 - 1)
        keys = ("method", "max_rules", "max_inputs", "monotone", "by", "restarts")
        given = {key: value for key in keys if (value := getattr(self, key)) is not None}
        given = {"holdout": 0, "folds": 0, "seed": seed, **given, **(self.settings or {})}
        if len(labels) > 2:
            if self.bad is not None:
                raise FuzzyError(f"`bad` is for two classes, and y has {len(labels)}")
            return given | {"outcome": "classes"}
        custom = labels[0] if labels[0].lower() == "bad" else labels[1]
        return given | {"bad": custom if self.bad is None else self.bad}

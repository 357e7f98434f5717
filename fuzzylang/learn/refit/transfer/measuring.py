"""The source, a model from scratch and the transfer, on rows that none of them was fitted to."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from scipy.special import expit

from fuzzylang.analysis.outcomes import metrics
from fuzzylang.analysis.outcomes.records import Figures
from fuzzylang.learn.arrays import Floats, Rows
from fuzzylang.learn.fitting.ridge import Loss
from fuzzylang.learn.fitting.training_set import TrainingSet
from fuzzylang.learn.methods.points import fit as points
from fuzzylang.learn.refit.prediction import PredictionForm
from fuzzylang.learn.refit.results import Candidate
from fuzzylang.learn.refit.transfer.adapting import Adapter
from fuzzylang.learn.refit.transfer.additions import firings
from fuzzylang.learn.stages import Progress
from fuzzylang.model.rulebase import RuleBase


def cross_validated(
    adapter: Adapter, as_is: RuleBase, places: Rows, count: int, progress: Progress
) -> dict[Candidate, Figures]:
    """The three models' figures, as means over the folds. Each fold adapts the file afresh."""
    if not count:
        return {}
    observed, training = adapter.observed, adapter.training
    folds, chances = (
        observed.folds(count, training.seed)[places],
        observed.prediction.form is PredictionForm.PROBABILITY,
    )
    found: dict[Candidate, list[dict[str, float]]] = {"source": [], "scratch": [], "transfer": []}
    for fold in np.unique(folds):
        seen, unseen = places[folds != fold], places[folds == fold]
        rows, loss = (observed.usable[seen], observed.usable[unseen]), training.loss.take(unseen)
        moved = observed.scores(adapter.adapt(seen).base, *rows)
        scratch = _from_scratch(training.take(seen), training.take(unseen))
        for title, score in zip(
            found, (observed.scores(as_is, *rows), scratch, moved), strict=True
        ):
            found[title].append(_figures(loss, score, chances))
        progress.report((fold + 1) / count, loss(moved) / loss.weight.sum())
        if progress.stopped:
            return {}
    return {title: _mean(figures) for title, figures in found.items()}


def _from_scratch(seen: TrainingSet, unseen: TrainingSet) -> Floats:
    """The `unseen` rows' scores by a scorecard learned on the `seen`, from the same inputs."""
    if not seen.features:
        return np.full(len(unseen.groups), seen.loss.level)
    model = points.fit(replace(seen, max_rules=points.MAX_RULES), points.PointsSettings())
    amounts = np.array([rule.conclusion for rule in model.rules], dtype=np.float64)
    return model.base + amounts @ firings(unseen, model.rules)


def _figures(loss: Loss, score: Floats, chances: bool) -> dict[str, float]:
    if not loss.binary:
        return {f.__name__: f(loss.y, score, loss.weight) for f in (metrics.mae, metrics.rmse)}
    losses = (metrics.brier, metrics.log_loss) if chances else ()
    found = {f.__name__: f(loss.y, expit(score), loss.weight) for f in losses}
    return found | {"auc": metrics.auc(loss.y, score, loss.weight)}


def _mean(folds: Sequence[dict[str, float]]) -> Figures:
    sound = {key: [f[key] for f in folds if not math.isnan(f[key])] for key in folds[0]}
    means: dict[str, Any] = {key: float(np.mean(found)) for key, found in sound.items() if found}
    return Figures(**means)

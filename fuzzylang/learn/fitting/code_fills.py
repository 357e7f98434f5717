"""What a special code is scored as: the value whose rows turned out as the code's rows did.

So "never late" counts as the longest time since a late payment, and not as the median one.
"""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from fuzzylang.learn.arrays import Rows
from fuzzylang.learn.data.feature import Feature
from fuzzylang.learn.data.quantiles import knots
from fuzzylang.learn.fitting.directions import CLEAR_Z, direction_alone
from fuzzylang.learn.fitting.meanings import delinquency
from fuzzylang.learn.fitting.ridge import Loss, effective

_SAME_ROWS = 0.8  # two columns share a code if this share of either's rows are the other's too


def with_code_fills(
    features: Mapping[str, Feature], loss: Loss, groups: Rows
) -> dict[str, Feature]:
    """The features, each with the fill that its commonest code has earned.

    A code that several columns hold on the same rows is one fact, so each gets its share.
    """
    coded = {
        header: feature.code == np.bincount(feature.code[feature.code >= 0]).argmax()
        for header, feature in features.items()
        if feature.code is not None and (feature.code >= 0).any() and not feature.missing.all()
    }
    found = dict(features)
    for header, rows in coded.items():
        columns = sum(
            int((rows & other).sum() >= _SAME_ROWS * max(rows.sum(), other.sum()))
            for other in coded.values()
        )
        feature = features[header]
        if (fill := _earned_fill(feature, rows, columns, loss, groups)) != feature.fill:
            found[header] = replace(
                feature,
                x=np.where(feature.missing & ~feature.blank, fill, feature.x),
                fill=fill,
                blank_fill=feature.fill if feature.blank_fill is None else feature.blank_fill,
            )
    return found


def _earned_fill(
    feature: Feature, rows: NDArray[np.bool_], columns: int, loss: Loss, groups: Rows
) -> float:
    """The nearest value to the median whose outcomes go as far as those of the code's rows.

    It stays the median unless the column acts one way, and the code clearly differs.
    """
    weight, known = effective(loss, groups), ~feature.missing
    direction = direction_alone(feature, loss, groups)
    if not direction or not (direction.clear if direction.turn is None else delinquency(feature)):
        return feature.fill
    errors = loss.y - weight[known] @ loss.y[known] / (weight[known].sum() + 1e-9)
    count = weight[rows].sum() + 1e-9
    excess = weight[rows] @ errors[rows] / count
    if excess**2 * count <= CLEAR_Z**2 * np.average(errors**2, weights=weight):
        return feature.fill
    places = knots(feature.x[known])
    bins = np.searchsorted((places[:-1] + places[1:]) / 2, feature.x[known])
    sums = np.bincount(bins, (weight * errors)[known], len(places))
    sizes = np.bincount(bins, weight[known], len(places)).astype(np.float64) + 1e-9
    effects = direction.one_way(direction.sign).shaped(places, sums / sizes, sizes)
    reached, distance = effects / (excess / columns), abs(places - feature.fill)
    if (reached >= 1).any():
        return float(places[np.where(reached >= 1, distance, np.inf).argmin()])
    return float(places[np.lexsort((distance, reached))[-1]])  # the code goes beyond every value

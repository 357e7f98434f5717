"""The last step for classes and grades: rules that turn estimates into one `prediction`."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from fuzzylang.analysis.search.rounding import roundest
from fuzzylang.learn.arrays import Floats
from fuzzylang.learn.fitting.ridge import Loss, newton
from fuzzylang.learn.writing import naming
from fuzzylang.syntax import spelling

_SLACK = 5.0


@dataclass(frozen=True)
class PredictionRules:
    """The `values` that some training row gets, and a condition for each but the last."""

    values: Sequence[str]
    conditions: Sequence[str]

    def rules(self) -> list[str]:
        names = naming.UniqueNames()
        lines = []
        for value, condition in zip(self.values, self.conditions or ["always"], strict=False):
            worded = f"choose {value}".replace("+", " plus ") + (
                " minus" if value.endswith("-") else ""
            )
            name = names.take(naming.slug(worded, "choose"))
            lines.append(f"{name}: IF {condition} THEN prediction IS {spelling.text(value)}")
        return lines


def likeliest(
    classes: Sequence[str], outputs: Sequence[str], chances: Sequence[Floats]
) -> PredictionRules:
    """Rules that pick the class with the greatest chance. A class that never wins gets none."""
    winners = np.unique(np.argmax(chances, axis=0)).tolist()
    conditions = []
    for place, winner in enumerate(winners[:-1]):
        later = [outputs[rival] for rival in winners[place + 1 :]]
        best = f"max({', '.join(later)})" if len(later) > 1 else later[0]
        conditions.append(f"{outputs[winner]} >= {best}")
    return PredictionRules([classes[winner] for winner in winners], conditions)


def graded(grades: Sequence[str], score: Floats, loss: Loss) -> PredictionRules:
    """Rules that cut the score into grades.

    Each grade begins at the score where it or a better one becomes more likely than not. A grade
    that no row reaches gets no cut-off.
    """
    seen, count = np.unique(score), len(grades)
    ideals = np.sort(
        [_score_at_even_odds(score, loss, 100 * (count - g)) for g in range(count - 1)]
    )[::-1]
    reached_grades = np.unique((seen[:, None] < ideals).sum(axis=1))
    cut_offs = _rounded(ideals[reached_grades[:-1]], seen)
    conditions = [f"score >= {spelling.number(cut_off)}" for cut_off in cut_offs]
    return PredictionRules([grades[grade] for grade in reached_grades], conditions)


def _score_at_even_odds(score: Floats, loss: Loss, least: float) -> float:
    """The score at which `y` is as likely as not to be at least this."""
    spread = score.std() or 1.0
    lines = np.vstack([np.ones(len(score)), (score - score.mean()) / spread])
    reached = Loss(np.where(loss.y >= least, 1.0, 0.0), loss.weight, binary=True)
    (level, slope), _ = newton(lines, reached, np.array([0.01, 0.01]))
    return float(score.mean() - spread * level / max(slope, 1e-9))


def _rounded(ideals: Floats, seen: Floats) -> list[float]:
    """Round, falling cut-offs near the ideal ones, with an observed score between any two."""
    cut_offs, above = [], len(seen)
    for place, ideal in enumerate(ideals):
        floor, ceiling = seen[len(ideals) - 1 - place], seen[above - 1]
        near = np.clip(ideal, floor, ceiling)
        slack = min(_SLACK, float(np.ptp(seen)) / 200)
        cut_offs.append(_between(max(near - slack, floor), min(near + slack, ceiling)))
        above = int(np.searchsorted(seen, cut_offs[-1]))
    return cut_offs


def _between(low: float, high: float) -> float:
    margin = (high - low) / 100
    return float(roundest(low + margin, high - margin))

"""How an output's result is read as a prediction of the outcome, for a loss to measure."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto
from typing import Self

import numpy as np

from fuzzylang.analysis.outcomes.kinds import OutcomeKind
from fuzzylang.analysis.outcomes.ranking import (
    bad_probability,
    bad_sign,
    known_sign,
    last,
    upstream,
)
from fuzzylang.engine.graph import Graph
from fuzzylang.engine.outputs import concluded_code
from fuzzylang.errors import FuzzyError, listing, option
from fuzzylang.learn.arrays import Floats
from fuzzylang.learn.fitting.ridge import Loss, newton
from fuzzylang.learn.refit.cutoffs import Cutoffs
from fuzzylang.learn.refit.parameters import tunable_outputs
from fuzzylang.model.kinds import FORMULA
from fuzzylang.model.primitives import Value, clip
from fuzzylang.model.rulebase import Output, RuleBase
from fuzzylang.tables.results import Scored

# The column that holds each row's true class. No input's name holds a backtick.
CLASS = "`class"
_LEAST_CHANCE = 1e-4
_LEAST_SLOPE = 0.25
_COST_OF_LEVEL = 0.1
# The logarithms of the sharpness that cut-offs may have, per standard deviation.
LOG_SHARPNESS = np.linspace(-1, 6, 15)


class PredictionForm(Enum):
    PROBABILITY = auto()  # the output gives the probability of a bad outcome
    ESTIMATE = auto()  # it is in the outcome's own units
    CALIBRATED = auto()  # a + b (output - centre) / spread, with a and b fitted
    VOTES = auto()  # the share of its votes that go toward the worst value
    CLASS = auto()  # the probability that it gives to the row's true class


@dataclass(frozen=True, kw_only=True)
class Prediction:
    """Turns `output` into the score that a `Loss` takes: log-odds, or the estimate of a number.

    A calibration's slope b has the given `sign`, unless that is 0. It would let the output's own
    scale wander, so the output is then among the `kept_scales`: those that must keep their mean
    and standard deviation on the data, for the sake of the cut-offs that read them.

    A `first` output has either `cutoffs` on the numbers above it or, if it picks the likeliest
    class, `chances`: the name of an output for each of its values.

    `free_level` is for a file that cannot move its base. The log-odds may then shift at a tenth
    of the true cost, so that terms are not bent out of shape to make up for the base.
    """

    output: Output
    form: PredictionForm
    kept_scales: tuple[str, ...] = ()
    chances: tuple[str, ...] = ()
    cutoffs: Cutoffs | None = None
    free_level: bool = False
    sign: int = 0
    centre: float = 0.0
    spread: float = 1.0

    @classmethod
    def of(cls, scored: Scored, output: Output, kind: OutcomeKind, through_cutoffs: bool) -> Self:
        """Choose the output to fit, and how to read it as a prediction of this kind of outcome.

        With `through_cutoffs`, classes are fitted through the cut-offs that give them.
        """
        base, results = scored.encoder.base, scored.scores.outputs
        found = _fitted_outputs(base, output)
        names = tuple(each.name for each in found)
        fitted = found[0] if len(found) == 1 else output
        if kind.has_classes and len(found) > 1 and _picks_likeliest(output, names, results):
            prediction = cls(output=output, form=PredictionForm.CLASS, chances=names)
        elif kind.has_classes and through_cutoffs and not any(each.values for each in found):
            cutoffs = Cutoffs.of(base, output, scored.inputs)
            prediction = cls(output=fitted, form=PredictionForm.CLASS, cutoffs=cutoffs)
        elif len(found) > 1:
            sources = listing((f"`{name}`" for name in names), "and")
            hint = f"add {option('output', 'NAME')} for the one that predicts the outcomes"
            raise FuzzyError(f"`{output.name}` follows from {sources}\n  hint: {hint}")
        elif fitted.values:
            form = PredictionForm.VOTES if kind.has_bad_rate else PredictionForm.CLASS
            prediction = cls(output=fitted, form=form)
        elif kind.has_bad_rate and _has_probability(base, fitted, results):
            prediction = cls(output=fitted, form=PredictionForm.PROBABILITY)
        elif kind.has_amounts and fitted is output:
            prediction = cls(output=fitted, form=PredictionForm.ESTIMATE)
        else:
            needs_sign = kind.has_bad_rate and fitted is output
            prediction = cls(
                output=fitted,
                form=PredictionForm.CALIBRATED,
                sign=bad_sign(fitted, "tuning") if needs_sign else known_sign(fitted),
                centre=float(np.nanmean(results[fitted.name])),
                spread=float(np.nanstd(results[fitted.name])) or 1.0,
            )
        return replace(prediction, kept_scales=_kept_scales(base, prediction))

    def score(self, graph: Graph, extras: Sequence[Value]) -> Value:
        result = graph.results[self.output.name]
        match self.form:
            case PredictionForm.PROBABILITY:
                return _logit(bad_probability(graph.base, self.output, graph.results)) + sum(extras)
            case PredictionForm.CALIBRATED:
                return extras[0] + extras[1] * ((result - self.centre) / self.spread)
            case PredictionForm.ESTIMATE:
                return result
        return _logit(self._share(graph, extras)) + 0.0 * result  # NaN where there is no result

    def loss(self, y: Floats, weight: Floats, binary: bool) -> Loss:
        """The loss to minimise. For classes a score is the log-odds of the row's true class, so
        every outcome is 1."""
        if self.form is PredictionForm.CLASS:
            return Loss(np.ones_like(y), weight, True)
        return Loss(y, weight, binary)

    def extras(self, result: Floats, loss: Loss) -> Floats:
        """The numbers that are fitted but not written, a column each: start, low, high and scale.

        A calibration's slope keeps away from 0, where no change to the file could gain anything.
        """
        if self.free_level:
            scale = (_COST_OF_LEVEL * loss.weight.sum() * loss.y.var()) ** -0.5
            return np.array([[0.0], [-np.inf], [np.inf], [scale]])
        if self.cutoffs:
            return np.array([[0.0], [LOG_SHARPNESS[0]], [LOG_SHARPNESS[-1]], [2.0]])
        if self.form is not PredictionForm.CALIBRATED:
            return np.empty((4, 0))
        least = _LEAST_SLOPE * (1.0 if loss.binary else float(loss.y.std()))
        lows = [-np.inf, least if self.sign > 0 else -np.inf]
        highs = [np.inf, -least if self.sign < 0 else np.inf]
        design = np.stack([np.ones_like(result), (result - self.centre) / self.spread])
        starts = np.clip(newton(design, loss, np.array([0.0, 1.0]))[0], lows, highs)
        return np.array([starts, lows, highs, [10 * (1 + abs(starts).sum())] * 2])

    def _share(self, graph: Graph, extras: Sequence[Value]) -> Value:
        """The share of the votes that go to the row's true class, or toward the worst value."""
        if self.cutoffs:
            votes = list(enumerate(self.cutoffs.chances(graph, np.exp(extras[0]))))
        elif self.chances:
            votes = [(code, graph.results[name]) for code, name in enumerate(self.chances)]
        else:
            firings = graph.firings[self.output.name]
            votes = [(concluded_code(self.output, f.conclusion), f.strength) for f in firings]
        if self.form is PredictionForm.CLASS:
            true: Value = graph.tape.input(CLASS)
            won = sum(vote * np.equal(true, code) for code, vote in votes)
        else:
            won = sum(vote * (code / max(len(self.output.values) - 1, 1)) for code, vote in votes)
        return won / sum((vote for _, vote in votes), _LEAST_CHANCE)


def _fitted_outputs(base: RuleBase, output: Output) -> list[Output]:
    """The output itself or, if it only follows from cut-offs, the numbers that they cut."""
    above = upstream(base, output.name) if _is_stepped(base, output) else set()
    cut = [other for other in base.outputs if other.name in above and not _is_stepped(base, other)]
    return last(base, cut) or [output]


def _picks_likeliest(output: Output, names: Sequence[str], results: Mapping[str, Floats]) -> bool:
    known = ~np.isnan(results[output.name])
    chances = np.array([results[name][known] for name in names])
    agree = chances.argmax(axis=0) == results[output.name][known]
    return len(names) == len(output.values) and chances.min() >= 0 and agree.mean() > 0.9


def _is_stepped(base: RuleBase, output: Output) -> bool:
    """Whether it is a `first` output, or a formula that reaches no other kind but through one."""
    if output.kind.has_rules:
        return output.kind.first_rule_decides
    pending = list(base.reads[output.name])
    seen = set(pending)
    while pending:
        read = base.variables[pending.pop()]
        kind = read.kind if isinstance(read, Output) else FORMULA
        if not kind.has_rules:
            pending += set(base.reads[read.name]) - seen
            seen.update(pending)
        elif not kind.first_rule_decides:
            return False
    return True


def _has_probability(base: RuleBase, output: Output, results: Mapping[str, Floats]) -> bool:
    found = bad_probability(base, output, results)
    pd = base.variables.get("pd")
    stepped = found is results.get("pd") and isinstance(pd, Output) and _is_stepped(base, pd)
    return found is not None and not stepped


def _kept_scales(base: RuleBase, prediction: Prediction) -> tuple[str, ...]:
    """The outputs that must keep their mean and spread: a calibrated one, and any that the fitted
    output follows from and that other outputs read too."""
    name = prediction.output.name
    end = prediction.cutoffs.output.name if prediction.cutoffs else name
    chain = upstream(base, end) | {end}
    read_by_others = {
        read
        for output in base.outputs
        if output.name not in chain or (output.kind.first_rule_decides and not prediction.cutoffs)
        for read in base.reads[output.name]
    }
    others = [
        output.name
        for output in tunable_outputs(base, prediction.output)
        if output.name in read_by_others - {name} and not (output.values or output.odds)
    ]
    return (name, *others) if prediction.form is PredictionForm.CALIBRATED else tuple(others)


def _logit(chance: Value) -> Value:
    chance = _LEAST_CHANCE + (1 - 2 * _LEAST_CHANCE) * clip(chance, 0.0, 1.0)
    return np.log(chance / (1 - chance))

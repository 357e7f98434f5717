"""A whole rule file from fitted models: its outputs, their scale, and its `expect` lines."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from fuzzylang.learn.data.feature import Feature
from fuzzylang.learn.data.target import BINARY, CLASSES, GRADES, NUMBER, LearningTarget
from fuzzylang.learn.fitting.model import FittedClause, FittedModel, FittedRule
from fuzzylang.learn.rounding import step_for, to_step
from fuzzylang.learn.writing import naming
from fuzzylang.learn.writing.lines import INDENT, wrapped
from fuzzylang.learn.writing.prediction import PredictionRules
from fuzzylang.learn.writing.reasons import ReasonCodes
from fuzzylang.learn.writing.text import RuleWriter, term_line
from fuzzylang.syntax import spelling

_DOUBLING = 20
_ODDS = f"odds 50 at 600 doubling {_DOUBLING}"
_POINTS_PER_LOG_ODDS = _DOUBLING / math.log(2)
_SCORE_AT_EVEN_ODDS = 600 - _POINTS_PER_LOG_ODDS * math.log(50)


@dataclass(frozen=True)
class SegmentModel:
    """The model of one segment, and the clause that picks out its rows, if there are segments."""

    model: FittedModel
    selector: FittedClause | None = None


def class_outputs(target: LearningTarget) -> list[str]:
    """For unordered classes, the name of the output that gives each one's chance."""
    names = naming.UniqueNames()
    classes = target.classes if target.kind is CLASSES else ()
    return [names.take(naming.slug(f"chance {name}", "chance")) for name in classes]


def rule_file(
    target: LearningTarget,
    features: Sequence[Feature],
    fitted: Sequence[Sequence[SegmentModel]],
    monotone: Mapping[str, int],
    prediction: PredictionRules | None = None,
) -> str:
    """The text of a learned file, without its header.

    `fitted` has the segments' models for each number that is estimated, and `monotone` has the
    directions that the user required. Classes and grades get their last output from `prediction`.
    """
    results = class_outputs(target) or [target.kind.estimate]
    outputs = [_OutputWriter(target, *pair) for pair in zip(results, fitted, strict=True)]
    models = [part.model for parts in fitted for part in parts]
    rules = [
        (rule, selector, output.prefix) for output in outputs for rule, selector in output.rules
    ]
    fills = {name: fill for model in models for name, fill in model.fills.items()}
    features = [replace(f, blank_fill=fills.get(f.name, f.blank_fill)) for f in features]
    codes = ReasonCodes() if target.kind.worse else None
    writer = RuleWriter(features, [let for model in models for let in model.lets], rules, codes)
    kept = _kept_by_all(target, models)
    promised = {**{name: kept[name] for name in writer.reads() & kept.keys()}, **monotone}
    promised = {name: promised[name] for name in writer.features if name in promised}
    blocks = writer.declarations(promised)
    for output in outputs:
        blocks += output.declarations()
    if prediction:
        lines = ["output prediction using first"]
        lines.append(wrapped("values ", list(map(spelling.text, target.classes))))
        lines.append(f"{INDENT}default {spelling.text(prediction.values[-1])}")
        blocks.append("\n".join([*lines, *_predicts(target)]))
    blocks += ["\n".join(output.rule_lines(writer)) for output in outputs]
    blocks.append("\n".join(prediction.rules() if prediction else ()))
    blocks.append("\n".join(codes.lines() if codes else ()))
    blocks.append("\n".join(outputs[0].expectation(name, sign) for name, sign in promised.items()))
    return "\n\n".join(filter(None, blocks)) + "\n"


def _kept_by_all(target: LearningTarget, models: Sequence[FittedModel]) -> dict[str, int]:
    """The directions that hold in every model that reads the input, as a user would state them."""
    if target.kind is CLASSES:
        return {}
    signs: dict[str, set[int]] = {}
    for model in models:
        for name in model.reads:
            signs.setdefault(name, set()).add(model.monotone.get(name, 0))
    agreed = {name: found.pop() for name, found in signs.items() if found in ({1}, {-1})}
    return {name: sign * (target.kind.worse or 1) for name, sign in agreed.items()}


def _within(ends: tuple[float, float] | None, bounds: tuple[float, float]) -> bool:
    return ends is not None and bounds[0] <= ends[0] and ends[1] <= bounds[1]


def _predicts(target: LearningTarget) -> list[str]:
    predicts = target.outcomes.predicts
    line = f"{INDENT}predicts {spelling.text(target.outcomes.column)}"
    if not predicts.bad:
        return [line]
    good = [wrapped("good ", list(map(spelling.cell, predicts.good)))] if predicts.good else []
    return [f"{line} = {', '.join(map(spelling.cell, predicts.bad))}", *good]


class _OutputWriter:
    """Writes the output that the rules conclude, and the formula that turns it into `result`."""

    def __init__(self, target: LearningTarget, result: str, parts: Sequence[SegmentModel]) -> None:
        self.target, self.result, self.model = target, result, parts[0].model
        self.name, self.factor, zero, self.formula = result, 1.0, 0.0, ""
        if target.kind.estimates_chances and not self.model.probability:
            own = "" if target.kind is BINARY else result.removeprefix("chance")
            if not self.model.kind.adds_points:
                self.name = f"log_odds{own}"
                self.formula = f"1 / (1 + exp(-{self.name}))"
            elif target.kind is BINARY:
                self.name, self.factor, zero = "score", -_POINTS_PER_LOG_ODDS, _SCORE_AT_EVEN_ODDS
                self.formula = "probability(score)"
            else:
                self.name, self.factor = f"score{own}", _POINTS_PER_LOG_ODDS
                self.formula = f"1 / (1 + 2^(-{self.name} / {_DOUBLING}))"
        elif target.bounds and not _within(self.model.range, target.bounds):
            self.name, most = "score", target.bounds[1]
            self.formula = f"clip(score, 0, {most:g})" if most < math.inf else "max(score, 0)"
        self.prefix = result.removeprefix("chance_") if target.kind is CLASSES else ""
        self.ends = [end for part in parts for end in part.model.range or ()]
        self.terms: dict[str, str] = {}
        self.rules = [
            (rule, part.selector) for part in parts for rule in self._own_terms(part.model)
        ]
        if self.model.kind.adds_points:
            self._put_on_scale(parts, zero)
        if target.kind.worse <= 0:  # a higher estimate does not count against anyone
            self.rules = [
                (replace(rule, adverse=not target.kind.worse or not rule.adverse), selector)
                for rule, selector in self.rules
            ]

    def _own_terms(self, model: FittedModel) -> Iterator[FittedRule]:
        """A model's rules, with any output term renamed that another segment defines otherwise."""
        renamed = {}
        for name, term in model.terms.items():
            same = self.terms.get(name) == term_line(name, term)
            renamed[name] = new = name if same else naming.UniqueNames(self.terms).take(name)
            self.terms[new] = term_line(new, term)
        for rule in model.rules:
            named = isinstance(rule.conclusion, str)
            yield replace(rule, conclusion=renamed[str(rule.conclusion)]) if named else rule

    def _put_on_scale(self, parts: Sequence[SegmentModel], zero: float) -> None:
        """Turn the fitted amounts into whole points, or three digits for a number.

        A segment's difference from the common base becomes a rule.
        """
        bases = [part.model.base for part in parts]
        common = sum(bases) / len(bases)
        largest = max((abs(float(rule.conclusion)) for rule, _ in self.rules), default=common)
        step = step_for(largest) if self.target.kind is NUMBER else 1.0
        if any(not let.label for let in self.model.lets):
            step /= 100  # the weights of a network's hidden units are not for reading
        self.base = to_step(zero + self.factor * common, step)
        fitted, self.rules = self.rules, []
        for part in parts:
            shift = part.model.base - common
            own = [rule for rule, selector in fitted if selector == part.selector]
            for rule in (FittedRule((), shift, adverse=shift > 0), *own):
                if points := to_step(self.factor * float(rule.conclusion), step):
                    self.rules.append((replace(rule, conclusion=points), part.selector))
        if not self.rules:
            self.rules, self.base = [(FittedRule((), self.base, adverse=False), None)], 0.0

    def declarations(self) -> list[str]:
        lines = [f"base {spelling.number(self.base)}"] if self.model.kind.adds_points else []
        if self.ends:
            lines.append(
                f"range {spelling.number(min(self.ends))} to {spelling.number(max(self.ends))}"
            )
        if self.factor < 0:
            lines.append(_ODDS)
        elif self.target.kind.worse:
            lines.append(f"adverse {'high' if self.target.kind.worse > 0 else 'low'}")
        lines = [
            f"output {self.name} using {self.model.kind.name}",
            *(INDENT + line for line in lines),
        ]
        formula = [f"output {self.result} = {self.formula}"] if self.formula else []
        if not self.target.classes:
            (formula if formula and self.target.bounds else lines).extend(_predicts(self.target))
        return ["\n".join([*lines, *self.terms.values()]), "\n".join(formula)]

    def rule_lines(self, writer: RuleWriter) -> Iterator[str]:
        for place, (rule, selector) in enumerate(self.rules):
            if place and selector != self.rules[place - 1][1]:
                yield ""
            yield writer.rule(rule, self._conclusion(rule.conclusion), selector, self.prefix)

    def _conclusion(self, value: float | str) -> str:
        if isinstance(value, str):
            return f"{self.name} IS {value}"
        if not self.model.kind.adds_points:
            return f"{self.name} = {spelling.number(value)}"
        return f"{self.name} {'-' if value < 0 else '+'}= {spelling.number(abs(value))}"

    def expectation(self, name: str, direction: int) -> str:
        falls = (direction < 0) != (self.factor < 0 or self.target.kind is GRADES)
        return f"expect {self.name} {'falls' if falls else 'rises'} with {name}"

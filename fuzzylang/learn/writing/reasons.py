"""The words of BECAUSE lines, and their codes.

A reason names one characteristic, and is true of everybody who loses points by its rule. So a ramp
is worded by the number at which points begin to be lost. A rule on several columns has no wording
of its own: at scoring time its cost goes to the columns that are to blame, and each of them has a
`reason` line for that.
"""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import count

import numpy as np

from fuzzylang.analysis.explain.reasons.wordings import missing_text
from fuzzylang.learn.data.feature import Feature
from fuzzylang.learn.data.headers import plain_label
from fuzzylang.learn.fitting.model import FittedClause, FittedLet, FittedRule
from fuzzylang.learn.writing.lines import amount
from fuzzylang.model.rulebase import fold
from fuzzylang.syntax import spelling

_MOST_BEYOND = 2 / 3


class ReasonWriter:
    """Words the reasons of one file. An `adverse` rule counts against those for whom it fires."""

    def __init__(
        self,
        features: Mapping[str, Feature],
        lets: Mapping[str, FittedLet],
        rules: Iterable[FittedRule],
    ) -> None:
        self._features, self._lets = features, lets
        self._onsets: dict[tuple[str, int], float] = {}
        self._sides: dict[str, int] = {}
        self._costs: dict[str, set[int]] = {}
        self._unworded: set[str] = set()
        self._swayed: set[str] = set()  # numbers that a phase can make count either way
        for rule in rules:
            phased = [c.term for c in rule.condition if c.term and c.term.phase]
            for clause in rule.condition:
                if phased:
                    self._unworded.add(clause.variable)
                if clause.direction and any(not term.direction for term in phased):
                    self._swayed.add(clause.variable)
                    self._costs.setdefault(clause.variable, set()).update((-1, 1))
                rewarded = clause.tests_absence and clause.negated == rule.adverse
                if rewarded or not clause.tests_absence:
                    # Every known value, high or low, misses the reward for a blank or a code.
                    sides = (-1, 1) if rewarded else (_costly_side(clause, rule.adverse),)
                    if len(rule.condition) > 1 or not rewarded:
                        self._costs.setdefault(clause.variable, set()).update(sides)
                    if len(rule.condition) > 1:
                        self._unworded.add(clause.variable)
                if side := _costly_side(clause, rule.adverse):
                    self._sides.setdefault(clause.variable, side)
                if side and _is_ramp(clause) and len(rule.condition) == 1:
                    onset, key = _onset(clause, side), (clause.variable, side)
                    self._onsets[key] = side * min(
                        side * onset, side * self._onsets.get(key, onset)
                    )

    def label(self, variable: str) -> str:
        """What a reason calls an input or a let. It is "" for a let that only holds workings."""
        if feature := self._features.get(variable):
            return feature.label or plain_label(feature.column) or plain_label(variable)
        return self._lets[variable].label if variable in self._lets else plain_label(variable)

    def own_line(self, variable: str) -> str:
        """The text of a variable's `reason` line, or "" if each of its rules has its own reason."""
        feature, label = self._features.get(variable), self.label(variable)
        if variable not in self._unworded or not label:
            return ""
        sides = self._costs[variable]
        if feature and feature.reason and not sides >= {-1, 1}:
            return feature.reason
        if feature and feature.values:
            return _term_phrase(label, "risky", negated=False)
        if sides not in ({1}, {-1}):
            return f"{label} is not ideal"
        if feature and np.isin(feature.x, (0, 1)).all():
            return _term_phrase(label, "yes", negated=sides == {-1})
        return _relative_phrase(label, max(sides))

    def fallbacks(self, rule: FittedRule, worded: bool) -> Iterator[str]:
        """The reasons that scoring may give in place of a rule's own. They need codes too."""
        for clause in rule.condition:
            let = self._lets.get(clause.variable)
            sources = let.reads if let else (clause.variable,)
            if not worded:
                for name in sources if let and not let.label else [clause.variable]:
                    if name != clause.variable or name in self._costs:
                        yield self.own_line(name) or self.label(name)
            for feature in filter(None, map(self._features.get, sources)):
                if feature.scores_blanks or feature.codes:
                    yield missing_text(self.label(feature.name))

    def because(self, rule: FittedRule, term_name: str) -> str:
        """A rule's reason, or "": its condition or, if it awards points, the opposite."""
        if len(rule.condition) != 1 or not (label := self.label(rule.condition[0].variable)):
            return ""
        (clause,) = rule.condition
        feature, negated = self._features.get(clause.variable), clause.negated == rule.adverse
        if clause.term is None or clause.tests_absence:
            return f"{label} is on record" if negated else missing_text(label)
        if clause.term.phase or clause.variable in self._swayed:
            return ""
        side = _costly_side(clause, rule.adverse)
        if feature and feature.reason and side in (0, self._sides.get(clause.variable)):
            return feature.reason
        if feature and (value := only_value(clause, feature)) is not None:
            return _category_phrase(label, value, feature.values, negated)
        if (clause.variable, side) in self._onsets and term_name not in ("yes", "no"):
            onset = self._onsets[clause.variable, side]
            return _ramp_phrase(label, side, onset, feature)
        if side and term_name not in ("yes", "no"):  # a smooth term has no point where it begins
            return _ramp_phrase(label, side, 0.0, None)
        return _term_phrase(label, term_name, negated)


class ReasonCodes:
    """Gives each wording a code, in the order of first use. `declared` has a file's, by code."""

    def __init__(self, declared: Mapping[str, str] | None = None) -> None:
        self._declared = declared or {}
        self._codes = {_key(text): spelling.name(code) for code, text in self._declared.items()}
        self._new: dict[str, str] = {}

    def code(self, wording: str) -> str:
        if _key(wording) not in self._codes:
            numbered = (f"R{number:02}" for number in count(len(self._codes) + 1))
            code = next(c for c in numbered if c not in self._declared and c not in self._new)
            self._codes[_key(wording)], self._new[code] = code, wording
        return self._codes[_key(wording)]

    def lines(self) -> list[str]:
        """The `reason` lines for the codes that the file did not declare already."""
        return [f"reason {code} {spelling.text(text)}" for code, text in self._new.items()]


def _key(wording: str) -> str:
    return " ".join(fold(wording).split())


def only_value(clause: FittedClause, feature: Feature | None) -> str | None:
    """The one category that a clause tests for, if it needs no term."""
    term = clause.term
    if not feature or not term or term.shape != "among" or term.phase or term.name:
        return None
    alone = sorted(term.numbers)[-2:] in ([0, 1], [1])
    return feature.values[term.numbers.index(1)] if alone else None


def _costly_side(clause: FittedClause, adverse: bool) -> int:
    """1 if higher values cost points by this clause, -1 if lower ones do, and 0 if neither."""
    return clause.direction if adverse else -clause.direction


def _is_ramp(clause: FittedClause) -> bool:
    term = clause.term
    return term is not None and term.shape in ("rising", "falling") and not term.phase


def _onset(clause: FittedClause, side: int) -> float:
    """The end of a ramp beyond which it costs points."""
    assert clause.term
    return clause.term.numbers[0 if side > 0 else 1]


def _ramp_phrase(label: str, side: int, onset: float, feature: Feature | None) -> str:
    """`Debt is above 40%`. If most applicants are past that limit, `is higher than ideal`."""
    if feature and np.mean(side * feature.x[~feature.missing] > side * onset) <= _MOST_BEYOND:
        return f"{label} is {'above' if side > 0 else 'below'} {_quantity(onset, feature)}"
    return _relative_phrase(label, side)


def _relative_phrase(label: str, side: int) -> str:
    return f"{label} is {'higher' if side > 0 else 'lower'} than ideal"


def _quantity(number: float, feature: Feature) -> str:
    if not number:
        return "zero"
    if feature.percent:
        return amount(number, feature)
    digits = f"{number:,.0f}" if 10_000 <= abs(number) < 1e15 and not number % 1 else ""
    unit = f" {feature.unit}" if feature.unit else ""
    return (digits or spelling.number(number)) + unit


def _category_phrase(label: str, value: str, values: Sequence[str], negated: bool) -> str:
    """`Housing is not 'own'`. Where there are two values, the other one is named instead."""
    if negated and len(values) == 2:
        value, negated = values[1] if values[0] == value else values[0], False
    if isinstance(value, spelling.AnyOther):
        return f"{label} is of {'a common' if negated else 'an uncommon'} kind"
    return f"{label} is {'not ' if negated else ''}'{value}'"


def _term_phrase(label: str, term_name: str, negated: bool) -> str:
    """A clause in plain words: `Income is not medium`."""
    match term_name:
        case "yes" | "no":
            return f"{label} {'applies' if (term_name == 'yes') != negated else 'does not apply'}"
        case "some":
            return f"{label} is {'low' if negated else 'above zero'}"
        case "risky" | "safe":
            riskier = (term_name == "risky") != negated
            return f"{label} is {'not ' if riskier else ''}in the lowest-risk group"
        case "raising" | "lowering":
            raises = (term_name == "raising") != negated
            return f"{label} is of a kind that {'raises' if raises else 'lowers'} the estimate"
    plain = re.sub(r"(?<=\d)_(?=\d)", ".", term_name).replace("_", " ")
    return f"{label} is {'not ' if negated else ''}{plain}"

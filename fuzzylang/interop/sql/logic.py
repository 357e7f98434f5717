"""Comparisons and choices in SQL, with NULL for NaN and conditions for flags."""

import math
import operator
from dataclasses import replace

from fuzzylang.interop.sql.bounds import Bounds
from fuzzylang.interop.sql.terms import Term, Terms

_COMPARE = {"<": operator.lt, "<=": operator.le, "=": operator.eq}
_MIRRORED = {"<": ">", "<=": ">=", "=": "="}
_OPPOSITE = {
    f"{{0}} {one} {{1}}": f"{{0}} {other} {{1}}"
    for pair in (("<", ">="), ("<=", ">"), ("=", "<>"))
    for one, other in (pair, pair[::-1])
} | {"{0} IS NULL": "{0} IS NOT NULL", "{0} IS NOT NULL": "{0} IS NULL"}
_NOT = ("NOT {0}", "NOT COALESCE({0}, FALSE)")
_UNLESS = "CASE WHEN {0} THEN NULL ELSE {1} END"


class Logic(Terms):
    def condition(self, template: str, *operands: Term, null: bool) -> Term:
        return self.sql(template, *operands, bounds=Bounds(0.0, 1.0, 1.0, null), flag=True)

    def as_flag(self, term: Term) -> Term:
        if term.flag:
            return term
        return self.negation(self.compare("=", term, self.number(0.0)))

    def as_number(self, term: Term) -> Term:
        return self.select(term, self.number(1.0), self.number(0.0), True) if term.flag else term

    def settled(self, term: Term) -> Term:
        """A number that is never NaN, which databases sort above infinity and equal to itself."""
        term = self.as_number(term)
        if not term.bounds.nan or self.dialect.nan_is_null:
            return term
        return self.sql(self.dialect.nan_to_null, term, bounds=replace(term.bounds, nan=False))

    def negation(self, term: Term) -> Term:
        if term.value is not None:
            return self.number(1.0 - term.value)
        if term.template in _NOT:
            return term.operands[0]
        if term.template in _OPPOSITE and not term.bounds.null:
            return self.condition(_OPPOSITE[term.template], *term.operands, null=False)
        return self.condition(_NOT[term.bounds.null], term, null=False)

    def junction(self, word: str, a: Term, b: Term) -> Term:
        """AND or OR, of flags or of the numbers 0 and 1."""
        for one, other in ((a, b), (b, a)):
            if one.value is not None:
                return other if bool(one.value) == (word == "AND") else one
        template = f"{{0}} {word} {{1}}"
        if a is b or (a.template == template and b in a.operands):
            return a
        return self.condition(template, a, b, null=a.bounds.null or b.bounds.null)

    def compare(self, sign: str, a: Term, b: Term) -> Term:
        holds = _COMPARE[sign]
        if a.flag and b.value is not None:
            return self.select(a, self.number(holds(1, b.value)), self.number(holds(0, b.value)))
        if b.flag and a.value is not None:
            return self.select(b, self.number(holds(a.value, 1)), self.number(holds(a.value, 0)))
        a, b = self.settled(a), self.settled(b)
        x, y = a.bounds, b.bounds
        if a is b and sign == "=":
            return self._defined(a)
        if not _COMPARE["<=" if sign == "=" else sign](x.low, y.high):
            return self.number(0.0)
        if (sign == "=" and y.low > x.high) or any(_is_null(term) for term in (a, b)):
            return self.number(0.0)
        if holds(x.high, y.low) and holds(x.low, y.high):
            return self.junction("AND", self._defined(a), self._defined(b))
        if a.value is not None:
            sign, a, b = _MIRRORED[sign], b, a
        return self.condition(f"{{0}} {sign} {{1}}", a, b, null=x.null or y.null)

    def select(self, flag: Term, then: Term, otherwise: Term, numeric: bool = False) -> Term:
        flag = self.as_flag(flag)
        if flag.value is not None:
            return then if flag.value else otherwise
        if then is otherwise:
            return then
        if not numeric and is_truth(then) and is_truth(otherwise):
            return self._select_truth(flag, then, otherwise)
        if flag.template in _NOT:
            flag, then, otherwise = flag.operands[0], otherwise, then
        then, otherwise = self.as_number(then), self.as_number(otherwise)
        if then.value is not None and otherwise.value is not None:
            then = self.number(then.value, typed=True)
        return self.sql(
            "CASE WHEN {0} THEN {1} ELSE {2} END",
            *(flag, then, otherwise),
            bounds=then.bounds | otherwise.bounds,
        )

    def extreme(self, least: bool, a: Term, b: Term) -> Term:
        """The lesser or the greater, and undefined if either is."""
        if is_truth(a) and is_truth(b):
            return self.junction("AND" if least else "OR", a, b)
        a, b = self.settled(a), self.settled(b)
        for one, other in ((a, b), (b, a)):
            x, y = one.bounds, other.bounds
            if _is_null(one) or (not y.null and (x.high <= y.low if least else x.low >= y.high)):
                return one
        pick, x, y = min if least else max, a.bounds, b.bounds
        bounds = replace(x | y, low=pick(x.low, y.low), high=pick(x.high, y.high))
        template = self.dialect.least if least else self.dialect.greatest
        result = self.sql(template, unguarded(a), unguarded(b), bounds=bounds)
        if self.dialect.nan_is_null:
            return result
        undefined = self.junction("OR", self._undefined(a), self._undefined(b))
        return (
            result if undefined.value == 0 else self.sql(_UNLESS, undefined, result, bounds=bounds)
        )

    def _undefined(self, term: Term) -> Term:
        return term.operands[0] if term.template == _UNLESS else self.negation(self._defined(term))

    def _defined(self, term: Term) -> Term:
        if term.value is not None or not term.bounds.null:
            return self.number(not term.bounds.null)
        return self.condition("{0} IS NOT NULL", term, null=False)

    def _select_truth(self, flag: Term, then: Term, otherwise: Term) -> Term:
        if then.value == 1:
            return self.junction("OR", flag, otherwise)
        if otherwise.value == 1:
            return self.junction("OR", self.negation(flag), then)
        rest = self.junction("AND", self.negation(flag), otherwise)
        return self.junction("OR", self.junction("AND", flag, then), rest)


def is_truth(term: Term) -> bool:
    return term.flag or term.value in (0.0, 1.0)


def unguarded(term: Term) -> Term:
    """The same value wherever it is defined."""
    return term.operands[1] if term.template == _UNLESS else term


def _is_null(term: Term) -> bool:
    return term.value is not None and math.isnan(term.value)

"""Names for inputs, terms and rules."""

import re
from collections.abc import Iterable, Sequence

import numpy as np

from fuzzylang.learn.data.feature import Feature
from fuzzylang.learn.data.headers import words
from fuzzylang.learn.fitting.model import FittedTerm
from fuzzylang.model.shapes import SHAPES
from fuzzylang.syntax import spelling

OUTPUTS = frozenset({"score", "pd", "prediction", "log_odds", "status", "note"})

_FILLER = re.compile("an?|and|at|being|by|for|i[ns]|num|number|o[fnr]|per|the|this|to|with")
_RAMP_NAMES = {
    1: [["high"], ["raised", "high"], ["raised", "high", "highest"]],
    -1: [["low"], ["modest", "low"], ["modest", "low", "lowest"]],
}
_FIFTHS = ("lowest", "low", "medium", "high", "highest")


class UniqueNames:
    """Hands out names that need no backticks, each only once."""

    def __init__(self, taken: Iterable[str] = ()) -> None:
        self._taken = set(taken)

    def take(self, *preferred: str) -> str:
        """The first of these names that is free, or else the last with a number after it."""
        numbered = (f"{preferred[-1]}_{number}" for number in range(2, len(self._taken) + 4))
        for choices in (preferred, numbered):
            for name in choices:
                if name not in self._taken and spelling.name(name) == name:
                    self._taken.add(name)
                    return name
        raise AssertionError(f"{preferred[-1]} is no name")


def slug(text: str, fallback: str, most: int = 8) -> str:
    """A name made of the text's first words."""
    name = "_".join(words(text)[:most])
    return name if name.isidentifier() else f"{fallback}_{name}".rstrip("_")


def input_names(headers: Sequence[str], outputs: Iterable[str] = ()) -> dict[str, str]:
    """An input's name for each header. A header that is a valid, free name is kept."""
    reserved = OUTPUTS.union(outputs)
    plain = {h for h in headers if spelling.name(h) == h == spelling.read_name(h)} - reserved
    names = UniqueNames(reserved | plain)
    preferred = {header: slug(header, "column") for header in headers if header not in plain}
    return {
        header: header
        if header in plain
        else names.take(preferred[header], f"input_{preferred[header]}")
        for header in headers
    }


def short_names(names: Iterable[str]) -> dict[str, str]:
    """Short forms for use in rules' names: as few of each name's words as tell it apart."""
    significant = {n: [w for w in words(n) if not _FILLER.fullmatch(w)] or words(n) for n in names}

    def shortest(name: str) -> str:
        own = significant[name]
        for count in range(len(own) if len(own) <= 3 else 2, len(own) + 1):
            unique = sum(other[:count] == own[:count] for other in significant.values()) == 1
            if unique and not own[count - 1].isdigit():
                return slug(" ".join(own[:count]), "column")
        return slug(" ".join(own), "column")

    return {name: shortest(name) for name in significant}


def term_names(
    terms: Sequence[FittedTerm], feature: Feature | None, taken: Iterable[str] = ()
) -> dict[FittedTerm, str]:
    """A name for each of one variable's terms, from its shape and its place in the data."""
    preferred = {term: [term.name] if term.name else [] for term in terms}
    for direction, names_by_count in _RAMP_NAMES.items():
        ramps = [term for term in terms if term.direction == direction and not term.name]
        ramps.sort(key=lambda term: (direction * middle(term), direction * term.numbers[0]))
        if 0 < len(ramps) <= len(names_by_count):
            for term, word in zip(ramps, names_by_count[len(ramps) - 1], strict=True):
                preferred[term].append(word)
    for term in terms:
        if feature and not term.name:
            preferred[term][:0] = _names_from_data(term, feature, terms)
        if term.shape != "among":
            side = {1: "above", -1: "below", 0: "near"}[term.direction]
            place = middle(term) if term.shape != "rising" else term.numbers[0]
            place = term.numbers[1] if term.shape == "falling" else place
            place *= 100 if feature and feature.percent else 1
            digits = f"{abs(place):.3g}" if abs(place) < 1000 else f"{abs(place):.0f}"
            preferred[term].append(slug(f"{side} {'minus ' if place < 0 else ''}{digits}", side))
    names = UniqueNames(taken)
    return {term: names.take(*preferred[term]) for term in terms}


def middle(term: FittedTerm) -> float:
    """The value around which a term lies."""
    if term.shape == "gaussian2" and term.direction:
        return term.numbers[0 if term.direction > 0 else 2]
    if term.shape in ("gaussian", "sigmoid", "bell"):
        return term.numbers[0]
    return float(np.median(term.numbers[::2] if term.shape == "points" else term.numbers))


def _names_from_data(term: FittedTerm, feature: Feature, others: Sequence[FittedTerm]) -> list[str]:
    if term.shape == "among":
        graded = sorted(zip(term.numbers, feature.values, strict=True), key=lambda pair: -pair[0])
        members = [" ".join(words(value)[:3]) for grade, value in graded if grade]
        return [slug(" or ".join(members[:2]) + (" etc" if len(members) > 2 else ""), "kind")]
    if term.shape in ("rising", "falling") and np.isin(feature.x, (0, 1)).all():
        return ["yes" if term.shape == "rising" else "no"] if term.numbers == (0, 1) else []
    if term.direction:
        counts = (
            (feature.x == 0).mean() > 0.5 and feature.x.min() == 0 and not (feature.x % 1).any()
        )
        first = min((t for t in others if t.direction == term.direction), key=middle)
        some = term == first and term.shape == "rising" and term.numbers[0] == 0
        return ["some"] if counts and some and term.numbers[1] <= 10 else []
    x = np.sort(feature.x)
    grade = np.asarray(SHAPES[term.shape](term.numbers).grade(x))
    place = float(np.average(np.linspace(0, 1, len(x)), weights=grade + 1e-12))
    broad = "low" if place < 0.36 else "high" if place > 0.64 else "medium"
    return [broad, _FIFTHS[min(int(place * 5), 4)]]

"""What each kind of output takes."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Kind:
    """`lines` are the settings it accepts, and `needs` the one it cannot do without.
    `conclusion` shows how its rules end; the first of `defuzzifiers` is the default."""

    conjunction: str
    disjunction: str
    conclusion: str
    operators: tuple[str, ...]
    lines: frozenset[str]
    needs: str | None = None
    defuzzifiers: tuple[str, ...] = ("centroid",)


_ANY = frozenset({"label", "predicts", "good"})
_RULED = _ANY | {"and", "or", "default"}
_NUMERIC = frozenset({"range", "odds", "adverse"})
_DEFUZZIFIED = _RULED | _NUMERIC | {"defuzzify"}

KINDS = {
    "mamdani": Kind(
        *("min", "max", "{} IS high", ("IS",)),
        lines=_DEFUZZIFIED | {"implication", "aggregation"},
        needs="range",
        defuzzifiers=("centroid", "bisector", "mom", "som", "lom"),
    ),
    "complex_mamdani": Kind(
        *("product", "probor", "{} IS high", ("IS",)),
        lines=_DEFUZZIFIED,
        needs="range",
        defuzzifiers=("centroid", "modulus"),
    ),
    "sugeno": Kind(
        *("product", "probor", "{} = 12", ("IS", "=")),
        lines=_DEFUZZIFIED,
        defuzzifiers=("average", "sum"),
    ),
    "tsukamoto": Kind("min", "max", "{} IS high", ("IS",), _RULED | _NUMERIC),
    "points": Kind("product", "probor", "{} += 12", ("+=", "-="), _RULED | _NUMERIC | {"base"}),
    "vote": Kind("product", "probor", '{} IS "value"', ("IS", "="), _RULED | {"values"}, "values"),
    "first": Kind("min", "max", '{} IS "value"', ("IS", "="), _RULED | {"values"}, "values"),
}

FORMULA = Kind("min", "max", "", (), _ANY | _NUMERIC)

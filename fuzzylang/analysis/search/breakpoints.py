"""Breakpoints: the values at which what the rules say changes, such as corners and cut-offs."""

import math
from collections.abc import Iterable, Iterator, Mapping
from datetime import date
from typing import cast

import numpy as np

from fuzzylang.analysis.search.clauses import Quantity, clauses, hedged, thresholds
from fuzzylang.engine.plan import Floats
from fuzzylang.model import literals
from fuzzylang.model.expressions import Evaluator, Formula, names_in
from fuzzylang.model.rulebase import Output, RuleBase, Term, Variable
from fuzzylang.model.shapes import Shape
from fuzzylang.syntax import nodes

Ends = tuple[float, float]

NO_ENDS = (-math.inf, math.inf)
EPOCH = date(1970, 1, 1)
# A date has no breakpoints. These days stand in for them: each month, and years far apart.
DAYS = [
    *((date(2024, month, 15) - EPOCH).days for month in range(1, 13)),
    *((date(year, 7, 1) - EPOCH).days for year in (1920, 1975, 2000, 2015, 2023, 2030, 2065)),
]
_BEND_GRADES = (0.01, 0.5, 0.99)
_END_GRADES = (1e-13, 0.5, 1 - 1e-13)
_JUST_BESIDE = 1e-9


class Breakpoints:
    """The values at which some conditions and expressions change their answers.

    `quantities` has the breakpoints of each quantity that a clause tests. By variable, `terms` has
    the terms that are named, and `numbers` those that it is compared with. The variables in
    `arithmetic` matter at every value. `blanks` has the special codes that are tested for, with
    NaN for any other missing cell.
    """

    def __init__(self, variables: Mapping[str, Variable], parts: Iterable[nodes.Node]) -> None:
        self.variables = variables
        self.quantities: dict[Quantity, set[float]] = {}
        self.terms: dict[str, dict[str, Term]] = {name: {} for name in variables}
        self.numbers: dict[str, set[float]] = {name: set() for name in variables}
        self.arithmetic: set[str] = set()
        self.blanks: dict[str, list[float]] = {name: [] for name in variables}
        for clause in dict.fromkeys(clause for part in parts for clause in clauses(part)):
            self._visit(clause)

    @classmethod
    def behind(cls, base: RuleBase, names: Iterable[str]) -> "Breakpoints":
        """The breakpoints of the formulas and rules that give these lets and outputs."""
        return cls(base.variables, (part for name in names for part in _definition(base, name)))

    def of(self, name: str, ends: Ends) -> Floats:
        """A variable's breakpoints between the ends, and the ends, in order."""
        if values := self.variables[name].values:
            return np.arange(len(values), dtype=float)
        corners = (x for term in self.terms[name].values() for x in _corners(term, ends))
        usual = (0.0, 1.0) if name in self.arithmetic or not self.terms[name] else ()
        days = DAYS if self.variables[name].type == "date" else ()
        found = np.clip([*corners, *self.numbers[name], *usual, *days, *ends], *ends)
        return np.unique(found[np.isfinite(found)])

    def _add(self, quantity: Quantity, values: Iterable[float] = ()) -> None:
        self.quantities.setdefault(quantity, set()).update(filter(math.isfinite, values))

    def _visit(self, node: nodes.Node) -> None:
        match node:
            case nodes.IsTerm(nodes.Name(name) as variable, _, nodes.Name(word)):
                term = self.terms[name][word] = self.variables[name].terms[word]
                shape = cast(Shape, term.shape)
                bends = () if shape.straight else _crossings(shape, _BEND_GRADES)
                self._add(variable, [*shape_breakpoints(shape), *_to_digits(bends, 4)])
                if term.phase:
                    self._phase(term.phase)
            case nodes.IsMissing(variable, code):
                self._add(variable)
                self.blanks[variable.text].append(literals.number(code) if code else math.nan)
            case nodes.IsIn(nodes.Name(name) as variable) if self.variables[name].values:
                self._add(variable)
            case nodes.Comparison(sides) | nodes.IsIn(_, sides):
                for threshold in thresholds(node):
                    self._add(threshold.quantity, [threshold.number])
                self._compared(node, sides)
            case _:
                self.arithmetic.update(name.text for name in names_in(node))
                for name, number in turning_points(node):
                    self.numbers[name].add(number)

    def _compared(self, clause: nodes.Node, sides: Iterable[nodes.Node]) -> None:
        fixed = [side for side in sides if not names_in(side) and not isinstance(side, nodes.Text)]
        numbers = {x for side in fixed for x in _around(literals.number(side))}
        names = [name.text for name in names_in(clause)]
        if len(names) > 1 or not any(isinstance(c, nodes.Name) for c in clause.children()):
            self.arithmetic.update(names)
            numbers.update(x for n in _numbers_in(clause) for x in (-2 * n, n, 2 * n + 1))
        for name in names:
            self.numbers[name] |= numbers

    def _phase(self, phase: nodes.Expression) -> None:
        """Add a phase's breakpoints: a season's peak and trough, or a trend's full change."""
        self._add(phase, (quarter * math.pi / 2 for quarter in range(-4, 5)))
        numbers = set(_numbers_in(phase))
        if isinstance(phase, nodes.Call) and phase.function == "season":
            named = {
                cast(nodes.Name, pair.key).text.lower(): literals.number(pair.value)
                for pair in phase.arguments
                if isinstance(pair, nodes.Pair) and not names_in(pair.value)
            }
            peak, period = named.get("peak", 0.0), named.get("period", 0.0)
            numbers = {peak + period * turns for turns in (-1, -0.5, 0, 0.5, 1)}
        else:
            numbers |= {-number for number in numbers}
        for name in names_in(phase):
            self.numbers[name.text] |= numbers
            if name not in phase.children():
                self.arithmetic.add(name.text)


def rule_breakpoints(base: RuleBase) -> dict[Quantity, set[float]]:
    """Each quantity that a rule tests, in file order, with its breakpoints.

    A rule of a `first` output fires at a strength of one half, so its terms break there too.
    """
    found = Breakpoints(base.variables, (rule.condition for rule in base.rules)).quantities
    firsts = [output.name for output in base.outputs if output.kind.first_rule_decides]
    conditions = (rule.condition for name in firsts for rule, _ in base.conclusions(name))
    for clause in {clause for condition in conditions for clause in clauses(condition)}:
        if isinstance(clause, nodes.IsTerm):
            shape = base.variables[clause.variable.text].terms[clause.term.text].shape
            half = 0.5 ** (math.log(0.5) / math.log(hedged(clause, 0.5) or 1e-300))
            found[clause.variable].update(_to_digits(_crossings(cast(Shape, shape), [half]), 15))
    order: dict[Quantity, int] = {nodes.Name(name): n for n, name in enumerate(base.variables)}
    return dict(sorted(found.items(), key=lambda item: order.get(item[0], len(order))))


def turning_points(formula: nodes.Node) -> Iterator[tuple[str, float]]:
    """The fixed limits at which a function such as `clip` or `count` turns, by variable."""
    for call in formula.walk():
        if isinstance(call, nodes.Call) and call.function in ("clip", "min", "max", "count"):
            parts = [
                part.value if isinstance(part, nodes.Pair) else part for part in call.arguments
            ]
            limits = [float(Evaluator()(part)) for part in parts if not names_in(part)]
            names = (part.text for part in parts if isinstance(part, nodes.Name))
            yield from ((name, x) for name in names for x in limits if math.isfinite(x))


def shape_breakpoints(shape: Shape, grades: Iterable[float] = ()) -> list[float]:
    """A shape's corners, and where a curve has these grades. For a formula, the numbers in it."""
    if isinstance(shape, Formula):
        return [0.0, *_numbers_in(shape.expression)]
    return [*map(float, shape.knots), *_crossings(shape, () if shape.straight else grades)]


def subdivided(values: Floats, parts: int) -> Floats:
    """The values, and so many even steps between each two."""
    steps = np.linspace(values[:-1], values[1:], parts, endpoint=False)
    return np.unique(np.r_[steps.ravel(), values])


def _definition(base: RuleBase, name: str) -> Iterator[nodes.Node]:
    variable = base.variables[name]
    yield from filter(None, [variable.node.expression])
    for rule, conclusion in base.conclusions(name):
        yield rule.condition
        if conclusion.operator != "IS":
            yield conclusion.value
    if isinstance(variable, Output):
        yield from filter(None, (term.value or term.phase for term in variable.terms.values()))


def _crossings(shape: Shape, grades: Iterable[float]) -> list[float]:
    if isinstance(shape, Formula):
        return []
    with np.errstate(all="ignore"):
        found = [float(x) for grade in grades for x in shape.crossings(np.float64(grade))]
    return [x for x in found if math.isfinite(x)]


def _to_digits(numbers: Iterable[float], digits: int) -> list[float]:
    return [float(f"{number:.{digits}g}") for number in numbers]


def _corners(term: Term, ends: Ends) -> Iterator[float]:
    shape = cast(Shape, term.shape)
    found = shape_breakpoints(shape, _END_GRADES)
    if isinstance(shape, Formula):
        yield from subdivided(np.unique([*found, *filter(math.isfinite, ends)]), 8)
        return
    yield from found
    for knot in shape.knots:
        beside = np.array(_around(knot))
        if np.ptp(shape.grade(beside) * 1.0) > 1e-3:  # a vertical edge
            yield from beside


def _around(number: float) -> tuple[float, float, float]:
    step = _JUST_BESIDE * (abs(number) or 1.0)
    return number - step, number, number + step


def _numbers_in(node: nodes.Node) -> Iterator[float]:
    return (part.value for part in node.walk() if isinstance(part, nodes.Number))

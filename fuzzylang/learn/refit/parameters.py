"""The numbers of a rule file that a learner may change, and writing new values in their place."""

import math
import re
from collections.abc import Collection, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto
from typing import cast

from fuzzylang.analysis.outcomes.ranking import upstream
from fuzzylang.analysis.records import settings_of
from fuzzylang.model.rulebase import Output, RuleBase, Term, Variable, fold
from fuzzylang.model.shapes import Role, Singleton
from fuzzylang.syntax import edits, nodes, spelling
from fuzzylang.syntax.source import Source, Span

TermKey = tuple[str, str]
_NUMBER = re.compile(r"(?<![\w.])(-?\d+(?:,\d{3})*(?:\.\d+)?)(%?)(?!\w)")


class ParameterRole(Enum):
    BREAKPOINT = auto()  # a position in a term's shape
    WIDTH = auto()  # a shape's width or slope, or the change at which a trend is full
    GRADE = auto()
    PEAK = auto()  # of a season
    AMOUNT = auto()  # a rule's points, or a constant that it concludes
    BASE = auto()
    WEIGHT = auto()


SHAPE_ROLES = (ParameterRole.BREAKPOINT, ParameterRole.WIDTH, ParameterRole.GRADE)
CONCLUSION_ROLES = (ParameterRole.AMOUNT, ParameterRole.BASE, ParameterRole.WEIGHT)
_FROM_SHAPE = {Role.POSITION: ParameterRole.BREAKPOINT, Role.GRADE: ParameterRole.GRADE}


@dataclass(frozen=True, kw_only=True, eq=False)
class Parameter:
    """One number of `variable` that may move from `low` to `high`. `label` is only for messages.

    `owners` are the spans of the terms, the phase, the rule or the output that it is part of.
    Terms that share a breakpoint share a parameter, so it may be written in several `places`.
    A `WEIGHT` or a `base` that the file leaves out has none; `unwritten` says where it would go.
    One that `shapes_output` is in a Mamdani output's term, which makes it slower to move.
    """

    role: ParameterRole
    label: str
    variable: str
    owners: tuple[Span, ...]
    value: float
    low: float = -math.inf
    high: float = math.inf
    places: tuple[nodes.Number, ...] = ()
    unwritten: nodes.Rule | nodes.Declaration | None = None
    shapes_output: bool = False

    @property
    def part(self) -> Hashable:
        """A key shared by the numbers that a reviewer sees as one edit, such as one term's."""
        return self.owners, self.role is ParameterRole.WEIGHT

    def edits(self, source: Source, value: float) -> Iterator[edits.Edit]:
        if self.role is ParameterRole.PEAK and self.value > 0:
            period = self.high - self.low
            value = round(value % period, 9) or period
        yield from (edits.set_number(source, place, value) for place in self.places)
        if isinstance(self.unwritten, nodes.Rule):
            yield edits.add_weight(self.unwritten, value)
        elif self.unwritten:
            yield edits.add_line(source, self.unwritten, f"base {spelling.number(value)}")


def rewrite(source: Source, parameters: Sequence[Parameter], values: Iterable[float]) -> Source:
    """The file with these values for the parameters. Unmoved ones keep their spelling."""
    moved = [(k, float(v)) for k, v in zip(parameters, values, strict=False) if v != k.value]
    return edits.apply(
        source, (e for parameter, value in moved for e in parameter.edits(source, value))
    )


def tunable_outputs(base: RuleBase, output: Output) -> list[Output]:
    """The output and those that it follows from, but for formulas and `first` outputs."""
    chain = upstream(base, output.name) | {output.name}
    return [
        o
        for o in base.outputs
        if o.name in chain and o.kind.has_rules and not o.kind.first_rule_decides
    ]


def free_rules(base: RuleBase, outputs: Collection[Output]) -> list[nodes.Rule]:
    """The rules that are not locked, and conclude nothing but these outputs."""
    names = {output.name for output in outputs}
    return [
        rule
        for rule in base.rules
        if not rule.locked and all(c.output.text in names for c in rule.conclusions)
    ]


def terms_used(rule: nodes.Rule) -> Iterator[TermKey]:
    for node in rule.walk():
        match node:
            case nodes.IsTerm(variable, _, term) | nodes.Conclusion(
                variable, "IS", nodes.Name() as term
            ):
                yield variable.text, term.text


def rule_label(base: RuleBase, rule: nodes.Rule) -> str:
    line, _ = base.source.position(rule.span.start)
    return spelling.name(rule.name.text) if rule.name else f"the rule on line {line}"


def find_parameters(base: RuleBase, output: Output, unwritten: bool = False) -> list[Parameter]:
    """Every number that may move for the sake of an output; on request, unwritten ones too.

    A term stays fixed if it is locked, or if any rule that is not free uses it: moving it would
    then change a knock-out, or an output that is not being fitted.
    """
    outputs = tunable_outputs(base, output)
    rules = free_rules(base, outputs)
    free = {rule.span for rule in rules}
    fixed = {key for rule in base.rules if rule.span not in free for key in terms_used(rule)}
    used = {key for rule in rules for key in terms_used(rule)} - fixed
    quoted = _quoted_numbers(base)
    parameters = [parameter for output in outputs for parameter in _base(output)]
    for variable in base.variables.values():
        terms = [t for t in variable.terms.values() if (variable.name, t.name) in used]
        tied = _tied(k for term in terms if not term.locked for k in _of_term(variable, term))
        bounded = (_keeping_reasons_true(parameter, quoted) for parameter in tied)
        parameters += [parameter for parameter in bounded if parameter.low < parameter.high]
    parameters += [parameter for rule in rules for parameter in _of_rule(base, rule)]
    return [parameter for parameter in parameters if parameter.places or unwritten]


def level_parameters(
    base: RuleBase, output: Output, parameters: Sequence[Parameter]
) -> list[Parameter]:
    """The parameters that shift every result: a `base` or, where several rules always hold and
    balance one another, the weight of the first."""
    bases = [parameter for parameter in parameters if parameter.role is ParameterRole.BASE]
    rules = (rule for rule, _ in base.conclusions(output.name))
    always = [rule.span for rule in rules if isinstance(rule.condition, nodes.Always)]
    weights = (parameter for parameter in parameters if parameter.role is ParameterRole.WEIGHT)
    return bases or [weight for weight in weights if len(always) > 1 and always[0] in weight.owners]


def _quoted_numbers(base: RuleBase) -> dict[Span, set[float]]:
    """By a term's span, the numbers in the reasons of the rules that test it."""
    found: dict[Span, set[float]] = {}
    for rule in (rule for rule in base.rules if rule.reason):
        numbers = set()
        for digits, percent in _NUMBER.findall(rule.reason or ""):
            number = float(digits.replace(",", ""))
            numbers |= {number, number / 100} if percent else {number}
        for clause in (c for c in rule.condition.walk() if isinstance(c, nodes.IsTerm)):
            term = base.variables[clause.variable.text].terms[clause.term.text]
            found.setdefault(term.node.span, set()).update(numbers)
    return found


def _keeping_reasons_true(parameter: Parameter, quoted: dict[Span, set[float]]) -> Parameter:
    """The parameter, bounded so that it cannot cross a number that a reason quotes ("above 40")."""
    if parameter.role is not ParameterRole.BREAKPOINT:
        return parameter
    numbers = [number for owner in parameter.owners for number in quoted.get(owner, ())]
    low = max([parameter.low, *(number for number in numbers if number <= parameter.value)])
    high = min([parameter.high, *(number for number in numbers if number >= parameter.value)])
    return replace(parameter, low=low, high=high)


def shape_numbers(variable: Variable, term: Term) -> Iterator[tuple[int, nodes.Number]]:
    """Each plain number in a term's shape, with its place among the shape's parameters."""
    if term.shape is None:
        return
    found: list[tuple[int, nodes.Node]] = []
    for index, argument in enumerate(cast(nodes.Call, term.node.definition).arguments):
        match argument:
            case nodes.Pair(nodes.Text(category), grade):
                found.append((variable.codes[fold(category)], grade))
            case nodes.Pair(x, grade):
                found += [(2 * index, x), (2 * index + 1, grade)]
            case _ if term.shape.signature:
                found.append((index, argument))
    yield from ((index, node) for index, node in found if isinstance(node, nodes.Number))


def _parameter(
    role: ParameterRole, label: str, variable: Variable, owner: nodes.Node, number: nodes.Number
) -> Parameter:
    value, ends = number.value, (-math.inf, math.inf)
    if role is ParameterRole.WIDTH:
        ends = min(value / 10, value * 10), max(value / 10, value * 10)
    elif role in (ParameterRole.GRADE, ParameterRole.WEIGHT):
        ends = min(value, 0.01), 1.0
    elif variable.range:
        ends = min(value, variable.range[0]), max(value, variable.range[1])
    return Parameter(
        role=role,
        label=label,
        variable=variable.name,
        owners=(owner.span,),
        value=value,
        low=ends[0],
        high=ends[1],
        places=(number,),
    )


def _of_term(variable: Variable, term: Term) -> Iterator[Parameter]:
    label = f"{spelling.name(variable.name)} {spelling.name(term.name)}"
    of_output = isinstance(variable, Output)
    shapes_output = of_output and cast(Output, variable).kind.cuts_shapes
    if isinstance(term.value, nodes.Number):
        yield _parameter(ParameterRole.AMOUNT, label, variable, term.node, term.value)
    if term.shape and (of_output or not isinstance(term.shape, Singleton)):
        roles = [_FROM_SHAPE.get(role, ParameterRole.WIDTH) for role in term.shape.roles]
        for index, number in shape_numbers(variable, term):
            if roles[index] is not ParameterRole.GRADE or 0 < number.value < 1:
                parameter = _parameter(roles[index], label, variable, term.node, number)
                yield replace(parameter, shapes_output=shapes_output)
    if isinstance(term.phase, nodes.Call):
        yield from _of_phase(label, variable, term.phase)


def _of_phase(label: str, variable: Variable, phase: nodes.Call) -> Iterator[Parameter]:
    """A season's peak, within half a period either way, and the change at which a trend is full."""
    named = {
        cast(nodes.Name, pair.key).text.lower(): pair.value
        for pair in phase.arguments
        if isinstance(pair, nodes.Pair) and isinstance(pair.value, nodes.Number)
    }
    if phase.function == "trend" and "full" in named:
        yield _parameter(ParameterRole.WIDTH, f"{label} full", variable, phase, named["full"])
    if phase.function == "season" and {"peak", "period"} <= named.keys():
        peak = _parameter(ParameterRole.PEAK, f"{label} peak", variable, phase, named["peak"])
        half = abs(named["period"].value) / 2
        yield replace(peak, low=peak.value - half, high=peak.value + half)


def _tied(parameters: Iterable[Parameter]) -> list[Parameter]:
    """One parameter for equal breakpoints, so that terms that meet go on meeting."""
    found: dict[object, Parameter] = {}
    for each in parameters:
        key = each.value if each.role is ParameterRole.BREAKPOINT else each
        if first := found.get(key):
            if each.owners[0] not in first.owners:
                label = f"{first.label}, {each.label}"
                first = replace(first, label=label, owners=first.owners + each.owners)
            each = replace(first, places=first.places + each.places)
        found[key] = each
    return list(found.values())


def _base(output: Output) -> Iterator[Parameter]:
    if not output.kind.adds_points:
        return
    label = f"{spelling.name(output.name)} base"
    line = settings_of(output).get("base")
    if not line:
        zero = _parameter(ParameterRole.BASE, label, output, output.node, nodes.Number(0.0))
        yield replace(zero, low=-math.inf, high=math.inf, places=(), unwritten=output.node)
    elif isinstance(number := line.arguments[0], nodes.Number):
        yield _parameter(ParameterRole.BASE, label, output, output.node, number)


def _of_rule(base: RuleBase, rule: nodes.Rule) -> Iterator[Parameter]:
    """A rule's parameters: the numbers that it concludes and, unless those are points, its weight.

    Points keep their sign, so that the rule's reason stays true.
    """
    needs_weight = False
    for conclusion in rule.conclusions:
        output, number = base.variables[conclusion.output.text], conclusion.value
        adds = conclusion.operator in ("+=", "-=")
        needs_weight |= not (adds and isinstance(number, nodes.Number))
        if isinstance(number, nodes.Number):
            amount = _parameter(ParameterRole.AMOUNT, rule_label(base, rule), output, rule, number)
            low = 0 if number.value > 0 else -math.inf
            high = 0 if number.value < 0 else math.inf
            yield replace(amount, low=low, high=high) if adds else amount
    if needs_weight and (weight := weight_parameter(base, rule)) and weight.value:
        yield weight


def weight_parameter(base: RuleBase, rule: nodes.Rule) -> Parameter | None:
    """A rule's weight, written or not; None if it is no plain number."""
    number = rule.weight or nodes.Number(1.0)
    if not isinstance(number, nodes.Number):
        return None
    output, label = base.variables[rule.conclusions[-1].output.text], rule_label(base, rule)
    weight = _parameter(ParameterRole.WEIGHT, f"{label} weight", output, rule, number)
    return weight if rule.weight else replace(weight, places=(), unwritten=rule)

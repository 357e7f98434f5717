"""Rules and declarations in plain words."""

from collections.abc import Iterator

from fuzzylang.analysis.explain.words import as_cell, shown
from fuzzylang.analysis.records import quoted
from fuzzylang.errors import listing
from fuzzylang.model.rulebase import Fact, Input, Output, RuleBase, Variable
from fuzzylang.model.shapes import Falling, Rising
from fuzzylang.syntax import nodes, spelling
from fuzzylang.tables.headers import key

_MOST_TERMS = 12
_COMPARED = {
    "<": ("is below", "is above"),
    "<=": ("is at most", "is at least"),
    ">": ("is above", "is below"),
    ">=": ("is at least", "is at most"),
    "=": ("is", "is"),
    "!=": ("is not", "is not"),
}
_READINGS = {
    "modulus": "centroid",
    "mom": "mean maximum",
    "som": "first maximum",
    "lom": "last maximum",
}
_MISSING = {"stop": "the row is not scored", "skip": "it counts as unknown", "use": "{} is used"}
_OUTSIDE = {
    "stop": "the row is not scored",
    "clamp": "the nearest end is used",
    "missing": "it counts as missing",
    "keep": "it is kept",
}


def condition_words(base: RuleBase, node: nodes.Node, verb: str = "is") -> str:
    match node:
        case nodes.And(parts) | nodes.Or(parts):
            joiner = " and " if isinstance(node, nodes.And) else " or "
            return joiner.join(_bracketed(base, part) for part in parts)
        case nodes.Not(nodes.IsTerm() | nodes.IsMissing() | nodes.IsIn() as clause):
            return condition_words(base, clause, "is not")
        case nodes.Not(inner):
            return f"it is not so that ({condition_words(base, inner)})"
        case nodes.IsTerm(variable, hedges, term):
            return " ".join([_amount(base, variable), verb, *(h.text for h in hedges), term.text])
        case nodes.IsMissing(variable, code, blank):
            what = f"code {quoted(base, code)}" if code else "blank" if blank else "missing"
            return f"{_amount(base, variable)} {verb} {what}"
        case nodes.IsIn(subject, options):
            words = listing((_amount(base, option) for option in options), limit=len(options))
            return f"{_amount(base, subject)} {verb} {'any of ' if options[1:] else ''}{words}"
        case nodes.Comparison(sides, operators):
            return " and ".join(
                f"{_amount(base, b)} {_COMPARED[operator][1]} {_amount(base, a)}"
                if isinstance(a, nodes.Number)
                else f"{_amount(base, a)} {_COMPARED[operator][0]} {_amount(base, b)}"
                for a, operator, b in zip(sides, operators, sides[1:], strict=False)
            )
    return "always"


def conclusion_words(base: RuleBase, rule: nodes.Rule, conclusion: nodes.Conclusion) -> str:
    value = conclusion.value
    if conclusion.operator == "IS" and isinstance(value, nodes.Name):
        term = base.variables[conclusion.output.text].terms[value.text]
        words = term.name + (f" ({quoted(base, term.value)})" if term.value else "")
    else:
        words = _amount(base, value)
    words = {"+=": "add ", "-=": "subtract "}.get(conclusion.operator, "") + words
    return words + (f", with weight {quoted(base, rule.weight)}" if rule.weight else "")


def term_meanings(base: RuleBase, variable: Variable) -> list[str]:
    terms = list(variable.terms.values())
    lines = []
    for term in terms[:_MOST_TERMS]:
        meaning = quoted(base, term.node.definition)
        if type(term.shape) in (Rising, Falling):
            assert term.shape
            a, b = (_number(base, variable, x) for x in term.shape.parameters)
            ends = ("not at all", "fully")[:: 1 if isinstance(term.shape, Rising) else -1]
            meaning = meaning if a == b else f"{ends[0]} up to {a}, {ends[1]} from {b}"
        lines.append(f"{term.name}: {meaning}" + (" (locked)" if term.locked else ""))
    if more := len(terms) - len(lines):
        lines.append(f"and {more:,} more terms")
    return lines


def full_name(variable: Variable) -> str:
    same = key(variable.label) == key(variable.name)
    return variable.label if same else f"{variable.label} ({variable.name})"


def fact_row(base: RuleBase, fact: Fact) -> list[str]:
    """An input's or a let's name, source and valid values, and what is done with any other."""
    missing = _MISSING[fact.when_missing].format(_number(base, fact, fact.fill))
    valid = listing(fact.values, limit=30) or f"any {fact.type}"
    if fact.range:
        valid = " to ".join(_number(base, fact, end) for end in fact.range)
    if isinstance(fact, Input):
        scaled = f" times {fact.scale:g}" if isinstance(fact.scale, float) else ", rescaled"
        source = fact.column + ("" if fact.scale == 1.0 else scaled)
        apart = fact.special_codes if fact.when_code else ()
        if alike := [code for code in fact.missing_codes if code not in apart]:
            missing += f"; so too for {listing(map(spelling.cell, alike))}"
        if apart:
            done = _MISSING[fact.code_handling[0]].format(_number(base, fact, fact.code_fill))
            missing += f"; for {listing(map(spelling.cell, apart))}, {done}"
        if fact.reads:
            cells = (f"“{cell}” as {_number(base, fact, number)}" for cell, number in fact.reads)
            source += f", reading {listing(cells, 'and')}"
    else:
        source = f"= {quoted(base, fact.node.expression or fact.node)}"
    limited = fact.range or (fact.values and not fact.has_others)
    outside = _OUTSIDE[fact.when_outside] if limited else ""
    return [full_name(fact), source, valid, outside, missing]


def method_words(base: RuleBase, output: Output) -> Iterator[str]:
    """Sentences that say how an output reaches its result."""
    if output.expression:
        yield f"Worked out as {quoted(base, output.expression)}."
        return
    if output.kind.adds_points:
        yield f"It starts at {_number(base, output, output.base)}."
    yield output.kind.explanation.format(reading_words(output))
    conditions = (rule.condition for rule, _ in base.conclusions(output.name))
    if any(isinstance(part, nodes.And | nodes.Or) for c in conditions for part in c.walk()):
        yield f"“And” is worked out by {output.conjunction}, and “or” by {output.disjunction}."
    if output.default is not None:
        default = _number(base, output, output.default)
        default = f"“{default}”" if default and output.values else default
        yield f"If no rule applies, it {f'is {default}' if default else 'is left empty'}."
    if odds := output.odds:
        yield (
            f"The odds are {odds.odds:g} good to 1 bad at {odds.at:g} points, "
            f"and double with every {odds.doubling:g}."
        )
    elif output.adverse:
        yield f"{output.adverse.capitalize()} is bad."


def reading_words(output: Output) -> str:
    return _READINGS.get(output.defuzzifier, output.defuzzifier)


def _number(base: RuleBase, variable: Variable, number: float) -> str:
    return shown(base, variable, as_cell(variable, number), 12)


def _amount(base: RuleBase, node: nodes.Node) -> str:
    if isinstance(node, nodes.Name):
        return base.variables[node.text].label
    return f"“{node.text}”" if isinstance(node, nodes.Text) else quoted(base, node)


def _bracketed(base: RuleBase, node: nodes.Node) -> str:
    chained = isinstance(node, nodes.Comparison) and len(node.operators) > 1
    words = condition_words(base, node)
    return f"({words})" if chained or isinstance(node, nodes.And | nodes.Or) else words

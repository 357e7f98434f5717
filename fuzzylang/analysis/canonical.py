"""Parts of a rule file in canonical form: two are equal in it only if they mean the same.

It drops the spelling of numbers, and the order of operands where no result depends on it.
"""

from collections.abc import Hashable, Iterable, Iterator
from contextlib import suppress
from typing import NamedTuple, cast

from fuzzylang.model import literals
from fuzzylang.model.expressions import Formula, names_in
from fuzzylang.model.rulebase import Output, RuleBase, Term, Variable, fold
from fuzzylang.model.rules import weight
from fuzzylang.model.shapes import Among
from fuzzylang.syntax import nodes
from fuzzylang.syntax.diagnostics import Mistake

_MIRRORED = {"<": ">", ">": "<", "<=": ">=", ">=": "<=", "=": "=", "!=": "!="}


class CanonicalRule(NamedTuple):
    """A rule in canonical form. `conclusions` pair each output with what is concluded.

    `because` has a quoted reason. A rule with a `code` has none, since rewording a code is a change
    to its `reason` line.
    """

    condition: str
    conclusions: tuple[tuple[str, str], ...]
    weight: float
    because: str | None
    code: str | None
    locked: bool


def canonical_rule(rule: nodes.Rule, base: RuleBase) -> CanonicalRule:
    def sort_key(conclusion: tuple[str, str]) -> tuple[str, str]:
        """Of two conclusions about a `first` output the earlier wins, so they keep their order."""
        name, value = conclusion
        return name, "" if cast(Output, base.variables[name]).kind.first_rule_decides else value

    conclusions = sorted(
        ((c.output.text, canonical_conclusion(c)) for c in rule.conclusions), key=sort_key
    )
    return CanonicalRule(
        condition=canonical_condition(rule.condition),
        conclusions=tuple(conclusions),
        weight=weight(rule),
        because=None if rule.code else rule.reason,
        code=rule.reason_code,
        locked=rule.locked,
    )


def canonical_term(term: Term, owner: Variable) -> tuple[Hashable, str | None]:
    """A term's shape or value, and its phase."""
    phase = canonical_expression(term.phase) if term.phase else None
    match term.shape:
        case None:
            return canonical_expression(cast(nodes.Expression, term.value)), phase
        case Formula(_, expression):
            return (Formula.name, canonical_expression(expression)), phase
        case Among(grades):
            graded = zip(map(fold, owner.values), grades, strict=True)
            return frozenset((value, grade) for value, grade in graded if grade), phase
    return term.shape, phase


def canonical_condition(condition: nodes.Node) -> str:
    match condition:
        case nodes.IsTerm(variable, hedges, term):
            return f"{variable.text!r} IS {' '.join(h.text for h in hedges)} {term.text!r}"
        case nodes.And() | nodes.Or():
            return _unordered(
                type(condition).__name__, map(canonical_condition, _flattened(condition))
            )
        case nodes.Not(operand):
            return f"Not({canonical_condition(operand)})"
        case nodes.IsMissing(variable, code, blank):
            return f"Missing({variable.text!r}, {code and canonical_expression(code)}, {blank})"
        case nodes.IsIn(subject, options):
            return _unordered(
                f"{canonical_expression(subject)} IN", {*map(canonical_expression, options)}
            )
        case nodes.Comparison(operands, operators):
            parts = [*map(canonical_expression, operands)]
            mirrored = [_MIRRORED[operator] for operator in reversed(operators)]
            return min(_ordered(parts, operators), _ordered(parts[::-1], mirrored))
    return "Always"


def canonical_expression(node: nodes.Expression | nodes.Pair) -> str:
    match node:
        case nodes.Name(name):
            return repr(name)
        case nodes.Text(text):
            return f"Text({fold(text)!r})"
        case nodes.Pair(key, value):
            named = key.text.lower() if isinstance(key, nodes.Name) else canonical_expression(key)
            return f"{named}: {canonical_expression(value)}"
    if (number := constant(node)) is not None:
        return repr(number + 0.0)
    if isinstance(node, nodes.Call):
        return _call(node)
    if isinstance(node, nodes.Arithmetic) and node.operators[0] == "^":
        return _ordered([*map(canonical_expression, node.operands)], node.operators)
    if isinstance(node, nodes.Arithmetic) and node.operators[0] in "*/":
        return _unordered("Product", _factors(node))
    return _unordered("Sum", _summands(node, 1))


def constant(node: nodes.Expression) -> float | None:
    """The value of an expression that reads no variable and has one."""
    if isinstance(node, nodes.Number):
        return node.value
    with suppress(Mistake):
        return None if names_in(node) else literals.number(node)
    return None


def canonical_conclusion(conclusion: nodes.Conclusion) -> str:
    operator, value = conclusion.operator, conclusion.value
    if operator in ("+=", "-="):
        return _unordered("+=", _summands(value, 1 if operator == "+=" else -1))
    is_term = operator == "IS" and isinstance(value, nodes.Name)
    return f"{'IS' if is_term else '='} {canonical_expression(value)}"


def _flattened(condition: nodes.And | nodes.Or) -> Iterator[nodes.Condition]:
    """The operands without inner brackets, which make no difference to any fuzzy AND or OR."""
    for operand in condition.operands:
        if isinstance(operand, nodes.And | nodes.Or) and type(operand) is type(condition):
            yield from _flattened(operand)
        else:
            yield operand


def _summands(node: nodes.Expression, sign: int) -> Iterator[str]:
    if (number := constant(node)) is not None:
        yield repr(sign * number + 0.0)
    elif isinstance(node, nodes.Negative):
        yield from _summands(node.operand, -sign)
    elif isinstance(node, nodes.Arithmetic) and node.operators[0] in "+-":
        for operator, operand in zip(("+", *node.operators), node.operands, strict=True):
            yield from _summands(operand, sign if operator == "+" else -sign)
    else:
        yield f"{'+' if sign > 0 else '-'}{canonical_expression(node)}"


def _factors(node: nodes.Arithmetic) -> Iterator[str]:
    """A product's factors. A divisor stays whole, since `a / (b / c)` fails where `c` is 0."""
    for operator, operand in zip(("*", *node.operators), node.operands, strict=True):
        nested = operator == "*" and constant(operand) is None
        if nested and isinstance(operand, nodes.Arithmetic) and operand.operators[0] in "*/":
            yield from _factors(operand)
        else:
            yield operator + canonical_expression(operand)


def _call(call: nodes.Call) -> str:
    if call.function in ("min", "max", "lowest", "highest", "total", "mean", "count"):
        return _unordered(call.function, map(canonical_expression, call.arguments))
    plain = [canonical_expression(a) for a in call.arguments if not isinstance(a, nodes.Pair)]
    named = [canonical_expression(a) for a in call.arguments if isinstance(a, nodes.Pair)]
    return f"{call.function}({', '.join(plain + sorted(named))})"


def _unordered(head: str, parts: Iterable[str]) -> str:
    return f"{head}({', '.join(sorted(parts))})"


def _ordered(parts: list[str], operators: Iterable[str]) -> str:
    return f"({' '.join(f'{a} {b}' for a, b in zip(('', *operators), parts, strict=True))})"

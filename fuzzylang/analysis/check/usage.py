"""What can be seen by reading the file: things unused, things said twice, and common slips."""

from collections.abc import Hashable, Iterator

import numpy as np

from fuzzylang.analysis.check.wording import quoted, rule_name
from fuzzylang.analysis.records import settings_of
from fuzzylang.analysis.search.clauses import (
    clauses,
)
from fuzzylang.engine.geometry import knots
from fuzzylang.model.expressions import Evaluator, names_in
from fuzzylang.model.rulebase import Fact, Input, Output, RuleBase, Term, fold
from fuzzylang.model.shapes import Singleton
from fuzzylang.syntax import nodes
from fuzzylang.syntax.diagnostics import Diagnostic, warning

Findings = Iterator[Diagnostic]


def unused_facts(base: RuleBase) -> Findings:
    read = _in_use(base)
    for fact in (*base.inputs, *base.lets):
        if fact.name not in read:
            hint = "use it or delete it: a bad value in it can still leave a row unscored"
            code = f"unused-{fact.node.keyword}"
            yield warning(code, fact.node.name.span, f"nothing reads `{fact.name}`", hint)


def unused_terms(base: RuleBase) -> Findings:
    """Terms that no rule uses, except those of a variable that is reported as unused itself."""
    read = _in_use(base)
    used = {
        (clause.variable.text, clause.term.text)
        for rule in base.rules
        for clause in clauses(rule.condition)
        if isinstance(clause, nodes.IsTerm)
    }
    used |= {(o.name, term.name) for o in base.outputs for term in concluded_terms(base, o)}
    for variable in base.variables.values():
        for term in variable.terms.values():
            in_use = variable.name in read or isinstance(variable, Output)
            if in_use and (variable.name, term.name) not in used:
                message = f"no rule uses the term `{term.name}` of `{variable.name}`"
                hint = "add the rule that it was meant for, or delete it"
                yield warning("unused-term", term.node.name.span, message, hint)


def outputs_without_rules(base: RuleBase) -> Findings:
    for output in base.outputs:
        if not output.expression and not any(base.conclusions(output.name)):
            message = f"no rule concludes `{output.name}`"
            yield warning("no-rules", output.node.name.span, message, "add a rule, or delete it")


def terms_without_area(base: RuleBase) -> Findings:
    for output in base.outputs:
        for term in concluded_terms(base, output):
            if not has_area(term, output):
                message = f"`{term.name}` has no area within the range of `{output.name}`"
                hint = "rules that conclude it count for nothing: move it, or give it some width"
                yield warning("no-area", term.node.name.span, message, hint)


def needless_outside_lines(base: RuleBase) -> Findings:
    facts: tuple[Fact, ...] = (*base.inputs, *base.lets)
    for fact in facts:
        if not (fact.range or fact.values) and (line := settings_of(fact).get("when outside")):
            message = f"`{fact.name}` has no `range` or `values` to be outside of"
            yield warning("nothing-outside", line.span, message, "add one, or delete this line")


def percents_against_units(base: RuleBase) -> Findings:
    for input, expression in _set_against_inputs(base):
        number = expression.operand if isinstance(expression, nodes.Negative) else expression
        text = base.source[number.span]
        if isinstance(number, nodes.Number) and number.value and text.endswith("%"):
            message = (
                f'`{text}` means {number.value:g}, but `{input.name}` has `unit "%"`, '
                f"so its cell {text} is read as {text[:-1]}"
            )
            hint = f"write `{text[:-1]}`"
            yield Diagnostic("warning", "percent-unit", number.span, message, hint, text[:-1])


def repeats(base: RuleBase) -> Findings:
    """Rules with the same condition, in whatever order its clauses stand."""
    for output in base.outputs:
        said: dict[tuple[Hashable, Hashable], nodes.Rule] = {}
        agreed: dict[Hashable, tuple[Hashable, nodes.Rule, nodes.Conclusion]] = {}
        for rule, conclusion in base.conclusions(output.name):
            condition, concluded = _canonical(rule.condition), _concluded(conclusion)
            if twin := said.get((condition, concluded)):
                message = f"this repeats what {rule_name(twin, base)} says of `{output.name}`"
                yield warning("duplicate-rule", rule.span, message, "delete one of them")
                continue
            said[condition, concluded] = rule
            if (claim := _agreement(output, rule, conclusion)) is not None:
                held, other, opposite = agreed.setdefault(condition, (claim, rule, conclusion))
                if held != claim:
                    message = (
                        f"{rule_name(other, base)} has the same condition, "
                        f"but concludes {quoted(opposite, base)}"
                    )
                    yield warning("contradiction", rule.span, message, "keep the one that is right")


def concluded_terms(base: RuleBase, output: Output) -> list[Term]:
    names = {
        conclusion.value.text
        for _, conclusion in base.conclusions(output.name)
        if conclusion.operator == "IS" and isinstance(conclusion.value, nodes.Name)
    }
    return [term for term in output.terms.values() if term.name in names]


def has_area(term: Term, output: Output) -> bool:
    """Whether concluding the term counts for anything."""
    shape, ends = term.shape, output.range
    if not (shape and ends and output.kind.cuts_shapes) or isinstance(shape, Singleton):
        return True
    places = np.union1d(knots([shape], ends), np.linspace(*ends, 4097))
    with np.errstate(all="ignore"):
        return bool(np.any(shape.grade(places[:-1] / 2 + places[1:] / 2) > 0))


def _in_use(base: RuleBase) -> set[str]:
    """The variables that are read or promised. A promise guards against rules added later."""
    promised = {promise.variable.text for promise in base.promises}
    return promised.union(*base.reads.values())


def _set_against_inputs(base: RuleBase) -> Iterator[tuple[Input, nodes.Node]]:
    """The numbers in the file that stand for values of an input with `unit "%"`."""
    inputs = {i.name: i for i in base.inputs if (i.unit or "").strip() == "%"}
    unscaled = {name: i for name, i in inputs.items() if not _scales_to_shares(i)}
    for input in unscaled.values():
        for line in input.node.lines:
            if isinstance(line, nodes.Setting) and line.key in (
                "range",
                "when missing",
                "when code",
            ):
                yield from ((input, argument) for argument in line.arguments)
            elif isinstance(line, nodes.TermLine) and isinstance(line.definition, nodes.Call):
                for argument in line.definition.arguments:
                    yield input, argument.key if isinstance(argument, nodes.Pair) else argument
    for clause in (c for rule in base.rules if inputs for c in clauses(rule.condition)):
        sides = [*clause.children()] if isinstance(clause, nodes.Comparison | nodes.IsIn) else []
        for name in (side.text for side in sides if isinstance(side, nodes.Name)):
            yield from ((unscaled[name], side) for side in sides if name in unscaled)
    for given in (node for test in base.tests if inputs for node in test.node.walk()):
        if isinstance(given, nodes.Assignment) and given.value and given.name.text in inputs:
            yield inputs[given.name.text], given.value


def _scales_to_shares(input: Input) -> bool:
    return isinstance(input.scale, tuple) or abs(input.scale) < 0.1


def _canonical(node: nodes.Node) -> Hashable:
    match node:
        case nodes.And(operands) | nodes.Or(operands):
            return isinstance(node, nodes.And), len(operands), frozenset(map(_canonical, operands))
        case nodes.Not(operand):
            return nodes.Not, _canonical(operand)
        case nodes.IsIn(subject, options):
            return subject, frozenset(map(_canonical, options))
        case nodes.Text(text):
            return fold(text)
    return node


def _concluded(conclusion: nodes.Conclusion) -> Hashable:
    """What a rule concludes: its number, if that is fixed."""
    value, sign = conclusion.value, -1.0 if conclusion.operator == "-=" else 1.0
    if isinstance(value, nodes.Text) or names_in(value):
        return sign, _canonical(value)
    with np.errstate(all="ignore"):
        return sign * float(Evaluator()(value))


def _agreement(output: Output, rule: nodes.Rule, conclusion: nodes.Conclusion) -> Hashable | None:
    """What two rules with the same condition must agree on, or None if they cannot clash.

    Rules with a weight may share a case on purpose, and points clash only in their sign.
    """
    concluded = _concluded(conclusion)
    if output.kind.adds_points or output.defuzzifier == "sum":
        return concluded > 0 if isinstance(concluded, float) and concluded else None
    return None if rule.weight else concluded


QUICK = (
    unused_facts,
    unused_terms,
    outputs_without_rules,
    terms_without_area,
    needless_outside_lines,
    percents_against_units,
    repeats,
)

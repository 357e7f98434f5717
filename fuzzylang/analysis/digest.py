"""A short hash of all that a file's predictions depend on, to tell whether they were edited."""

import hashlib
from collections.abc import Iterator

from fuzzylang.analysis.canonical import (
    canonical_conclusion,
    canonical_condition,
    canonical_expression,
)
from fuzzylang.analysis.outcomes.ranking import upstream
from fuzzylang.analysis.records import settings_of
from fuzzylang.analysis.renaming import Renaming
from fuzzylang.model.rulebase import Input, Output, RuleBase, Variable
from fuzzylang.model.rules import weight
from fuzzylang.syntax import nodes

_LEFT_OUT = ("label", "reason", "permitted", "fixed", "column")


def rules_digest(base: RuleBase) -> str:
    """The hash of the outputs that have a `predicts` line, or else of all, with what they read.

    It ignores comments, layout, names, labels, reasons, locks, tests and promises, and whatever
    only follows from those outputs, such as a decision.
    """
    predicting = [o.name for o in base.outputs if o.predicts] or [o.name for o in base.outputs]
    needed = {*predicting, *upstream(base, *predicting)}
    used = [variable for variable in base.variables.values() if variable.name in needed]
    # An input goes by its column, any other variable by its place, and a term by its definition.
    names = {v.name: f"column {v.column}" for v in used if isinstance(v, Input)}
    names |= {name: str(at) for at, name in enumerate(v.name for v in used if v.name not in names)}
    variables = Renaming(names)
    terms = {
        (variable.name, term.name): _formulas(variables, term.node.definition, term.phase)
        for variable in used
        for term in variable.terms.values()
    }
    renaming = Renaming(names, terms)
    parts = sorted([names[v.name], *_definition(base, v, renaming)] for v in used)
    return hashlib.sha256(ascii([parts, base.most_missing]).encode()).hexdigest()[:8]


def _definition(base: RuleBase, variable: Variable, renaming: Renaming) -> Iterator[str]:
    """A variable's formula, settings and rules, each in canonical form."""
    yield _formulas(renaming, variable.node.expression)
    for key, line in sorted(settings_of(variable).items()):
        if key not in _LEFT_OUT:
            yield " ".join([key, *line.words, *map(canonical_expression, line.arguments)])
    if isinstance(variable, Output):
        rules = [
            f"{canonical_condition(renaming.node(rule.condition))} "
            f"{canonical_conclusion(renaming.node(conclusion))} {weight(rule)}"
            for rule, conclusion in base.conclusions(variable.name)
        ]
        yield variable.kind.name
        yield from rules if variable.kind.first_rule_decides else sorted(rules)


def _formulas(renaming: Renaming, *formulas: nodes.Expression | None) -> str:
    return " ".join(canonical_expression(renaming.node(each)) for each in formulas if each)

"""Adding rules on the terms that a file already has, and dropping rules that do nothing for it."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from itertools import compress, count
from typing import cast

import numpy as np

from fuzzylang.analysis.outcomes.ranking import upstream
from fuzzylang.analysis.protected import protected_characteristic
from fuzzylang.engine.graph import Graph
from fuzzylang.learn.arrays import Floats
from fuzzylang.learn.fitting.directions import CLEAR_Z
from fuzzylang.learn.fitting.ridge import Loss
from fuzzylang.learn.refit import trimming
from fuzzylang.learn.refit.objective import Objective
from fuzzylang.learn.refit.parameters import (
    Parameter,
    free_rules,
    terms_used,
    tunable_outputs,
    weight_parameter,
)
from fuzzylang.learn.refit.traced import Columns, computed
from fuzzylang.model.build import build
from fuzzylang.model.rulebase import Fact, Input, Output, RuleBase, Variable
from fuzzylang.syntax import edits, nodes, parser, spelling
from fuzzylang.syntax.source import Source

FEWEST_FIRINGS = 20
_MOST_CLAUSES = 400


def without_rules(base: RuleBase, dropped: Collection[nodes.Rule]) -> Source:
    """The file without these rules, nor the unlocked terms and reason codes that only they used."""
    gone = {rule.span for rule in dropped}
    needed = {key for rule in base.rules if rule.span not in gone for key in terms_used(rule)}
    orphans = {key for rule in dropped for key in terms_used(rule)} - needed
    terms = (base.variables[variable].terms[term] for variable, term in orphans)
    lines: list[nodes.Rule | nodes.TermLine] = [*dropped]
    lines += [term.node for term in terms if not term.locked]
    fewer = edits.apply(base.source, (edits.remove(base.source, line) for line in lines))
    return trimming.without_idle_reasons(build(fewer), base).source if base.reasons else fewer


def open_to_new_rules(base: RuleBase, variable: Variable) -> bool:
    """Whether a new rule may read the variable: neither it nor any source of it is protected."""
    names = {variable.name} | upstream(base, variable.name)
    inputs = (each for name in names if isinstance(each := base.variables[name], Input))
    return not any(
        each.permitted
        or protected_characteristic([each.name, each.column, each.label], each.values)
        for each in inputs
    )


def with_rule(base: RuleBase, output: Output, rule: str) -> tuple[RuleBase, str]:
    """The file with one more rule for the output, and the name that it was given."""
    taken = {other.name.text for other in base.rules if other.name}
    name = next(name for n in count(1) if (name := f"added_{n}") not in taken)
    return build(edits.apply(base.source, [appending(base, output, [f"{name}: {rule}"])])), name


def appending(base: RuleBase, output: Output, lines: list[str]) -> edits.Edit:
    """The edit that puts lines after an output's last rule."""
    above: list[nodes.Node] = [output.node, *output.node.lines]
    above += [rule for rule, _ in base.conclusions(output.name)]
    return edits.add_after(base.source, above[-1], lines)


def parameters_of(base: RuleBase, name: str, parameters: Iterable[Parameter]) -> list[Parameter]:
    """Those of the parameters that belong to the rule with this name."""
    rule = next(rule for rule in base.rules if rule.name and rule.name.text == name)
    return [parameter for parameter in parameters if rule.span in parameter.owners]


def rule_weights(base: RuleBase, output: Output) -> dict[nodes.Rule, Parameter]:
    """The weight of each free rule, allowed to reach 0, to try the file without it."""
    return {
        rule: replace(weight, low=0)
        for rule in free_rules(base, tunable_outputs(base, output))
        if (weight := weight_parameter(base, rule))
    }


def grades(
    base: RuleBase, output: Output, conditions: list[nodes.Condition], columns: Columns
) -> Floats:
    """How far each condition holds in each row, as a rule for the output would have it."""
    graph, rows = Graph(base), len(next(iter(columns.values())))
    wanted = dict(enumerate(graph.row.grade(each, output).amplitude for each in conditions))
    found = computed(graph, wanted, columns)
    return np.asarray(np.nan_to_num(list(found.values()))).reshape(len(conditions), rows)


def proposals(objective: Objective, values: Floats, most: int) -> tuple[list[str], int]:
    """The conditions, of one clause or two, that best match what the values get wrong, and the
    number that were tried. None would act against what one of its clauses clearly does alone."""
    problem = objective.problem
    base, output = problem.base, problem.prediction.output
    clauses = list(_clauses(base, output))[:_MOST_CLAUSES]
    # A clause that hardly ever fails on a known value only says that the cell was not left blank.
    opposites = [_condition(f"NOT ({text})") for _, text in clauses]
    fails = grades(base, output, opposites, objective.columns).sum(axis=1)
    clauses = list(compress(clauses, fails >= FEWEST_FIRINGS))
    texts = [text for _, text in clauses]
    lines = grades(base, output, list(map(_condition, texts)), objective.columns)
    lines = np.vstack([np.ones(lines.shape[1]), lines])
    pull, curvature = objective.loss.slopes(objective.scores(values))
    pull -= curvature * pull.sum() / curvature.sum()
    means = (lines * curvature) @ lines.T
    variances = (lines**2 * curvature) @ lines.T**2 - means**2 / curvature.sum()
    gains = ((lines * pull) @ lines.T) ** 2 / np.maximum(variances, 1e-9)
    gains[0] *= 1.5  # one clause is preferred to two
    names = np.array(["", *(name for name, _ in clauses)])
    usable = np.triu(names[:, None] != names) & (lines @ lines.T >= FEWEST_FIRINGS)
    against = _signs_alone(lines, objective.loss)[:, None] * ((lines * pull) @ lines.T) < 0
    usable &= ~against & ~against.T
    pairs = np.argwhere(usable)[np.argsort(-gains[usable], kind="stable")]
    best = [" AND ".join(texts[at - 1] for at in pair if at) for pair in pairs[:most]]
    return best, len(pairs)


def _signs_alone(lines: Floats, loss: Loss) -> Floats:
    """1 for each line of grades that clearly goes with a higher outcome, -1 a lower, else 0."""
    errors = loss.y - np.average(loss.y, weights=loss.weight)
    centred = lines - np.average(lines, axis=1, weights=loss.weight)[:, None]
    products = centred * (loss.weight * errors)
    sums = products.sum(axis=1)
    return np.asarray(np.sign(sums) * (sums**2 > CLEAR_Z**2 * (products**2).sum(axis=1) + 1e-9))


def faint_conclusions(base: RuleBase, output: Output) -> list[str]:
    """Ways for a new rule to end, each too weak to matter until it has been fitted."""
    name, faint = spelling.name(output.name), " WEIGHT 0.01"
    if output.kind.adds_points:
        return [f"{name} += 1e-9", f"{name} -= 1e-9"]
    used = [conclusion for _, conclusion in base.conclusions(output.name)]
    numbers = sorted({c.value.value for c in used if isinstance(c.value, nodes.Number)})
    ends = [f"= {spelling.number(number)}" for number in numbers[:1] + numbers[-1:]]
    ends += [f"IS {base.source[c.value.span]}" for c in used if c.operator == "IS" or output.values]
    return [f"{name} {end}{faint}" for end in dict.fromkeys(ends)]


def _clauses(base: RuleBase, output: Output) -> Iterator[tuple[str, str]]:
    """Clauses on the variables that the output reads already, and those that nothing reads.

    An input that is only for a knock-out, such as age, must not find its way into the score.
    """
    read = {name for names in base.reads.values() for name in names}
    above = upstream(base, output.name)
    for variable in base.variables.values():
        unread = isinstance(variable, Fact) and variable.name not in read
        if (variable.name in above or unread) and open_to_new_rules(base, variable):
            name = spelling.name(variable.name)
            yield from ((name, f"{name} IS {test}") for test in _tests(variable, output))


def _tests(variable: Variable, output: Output) -> Iterator[str]:
    for term in variable.terms.values():
        if term.shape and (term.phase is None or output.kind.has_phases):
            yield from (spelling.name(term.name), f"NOT {spelling.name(term.name)}")
    yield from map(spelling.text, variable.values)
    if isinstance(variable, Fact) and variable.when_missing != "stop":
        yield "missing"
    if isinstance(variable, Input) and variable.code_handling[0] != "stop":
        yield from (f"code {spelling.cell(code)}" for code in variable.special_codes)


def _condition(text: str) -> nodes.Condition:
    return cast(nodes.Rule, parser.parse(f"IF {text} THEN y += 0").statements[0]).condition

"""How a rule file uses protected characteristics, and which uses only ask for the legal age."""

from collections.abc import Iterator

import numpy as np

from fuzzylang.analysis.outcomes.ranking import upstream
from fuzzylang.analysis.protected import Characteristic, protected_characteristic
from fuzzylang.analysis.search.clauses import Quantity, clauses, hedged, thresholds
from fuzzylang.engine.outputs import concluded_code
from fuzzylang.model.dependencies import conclusion_reads, condition_reads
from fuzzylang.model.expressions import names_in
from fuzzylang.model.operators import COMPARISONS
from fuzzylang.model.rulebase import Input, Let, Output, RuleBase, Variable
from fuzzylang.syntax import nodes

# Every country lets a person sign a loan from one of these ages.
_LEGAL_AGES = np.arange(15.0, 22.0)
_AGES = np.r_[14.0, _LEGAL_AGES, np.arange(22.0, 100.0, 0.5)]
_AGE_OR_BIRTH = (Characteristic.AGE, Characteristic.BIRTH_DATE)
_DAYS_IN_A_YEAR = 365.25


def characteristic(variable: Variable) -> Characteristic | None:
    column = variable.column if isinstance(variable, Input) else None
    return protected_characteristic([variable.name, column, variable.label], variable.values)


def protected_uses(base: RuleBase) -> dict[str, tuple[Characteristic, Output]]:
    """Each protected input that bears on a result other than by the legal age, with an output."""
    kinds = {input.name: kind for input in base.inputs if (kind := characteristic(input))}
    found: dict[str, tuple[Characteristic, Output]] = {}
    for output in base.outputs if kinds else ():
        pending, seen = [*_reads_beyond_legal_age(base, output)], set()
        while pending:
            if (name := pending.pop()) not in seen:
                seen.add(name)
                pending += base.reads[name] if isinstance(base.variables[name], Let) else ()
        found |= {name: (kinds[name], output) for name in kinds.keys() & seen - found.keys()}
    return found


def legal_ages(base: RuleBase, name: str) -> list[float]:
    """The ages from which this input passes the file's knock-outs of minors."""
    found = (pair for output in base.outputs for pair in _knock_outs(base, output))
    return sorted({age for clause, age in found if _tested(clause) == nodes.Name(name)})


def unchangeable(base: RuleBase) -> set[str]:
    """The inputs that nobody may be told to change: `fixed` ones, protected ones, and those that
    would change a protected value, as the date of an application changes an age."""
    protected = {v.name for v in (*base.inputs, *base.lets) if characteristic(v)}
    found = protected | upstream(base, *protected) | {i.name for i in base.inputs if i.fixed}
    dates = {input.name for input in base.inputs if input.date}
    formulas = [v.node.expression for v in base.variables.values() if v.node.expression]
    conditions = (clause for rule in base.rules for clause in clauses(rule.condition))
    for part in (*formulas, *conditions) if dates & protected else ():
        if (names := {name.text for name in names_in(part)}) & dates & protected:
            found |= names & dates
    return found


def _reads_beyond_legal_age(base: RuleBase, output: Output) -> Iterator[str]:
    yield from (name.text for name in (names_in(output.expression) if output.expression else ()))
    exempt = {id(clause) for clause, _ in _knock_outs(base, output)}
    for rule, conclusion in base.conclusions(output.name):
        yield from (name.text for name in conclusion_reads(conclusion, base.variables))
        for clause in clauses(rule.condition):
            asks_for_age = isinstance(clause, nodes.IsMissing) and _is_age(base, clause.variable)
            if id(clause) not in exempt and not (asks_for_age and output.values):
                yield from (name.text for name in condition_reads(clause, base.variables))


def _knock_outs(base: RuleBase, output: Output) -> Iterator[tuple[nodes.Node, float]]:
    """The clauses of a decision that only tell minors from adults, each with its legal age.

    Being a minor must be enough for a worse value, or being an adult be needed by the rule.
    """
    for rule, conclusion in base.conclusions(output.name) if output.values else ():
        for clause, negated, enough, needed in _parts(rule.condition):
            if (grades := _by_age(base, clause)) is None:
                continue
            grades = 1 - grades if negated else grades
            refuses = grades[0] > grades[-1] and enough and concluded_code(output, conclusion) > 0
            admits = grades[0] < grades[-1] and needed
            age = float(_AGES[np.flatnonzero(grades != grades[-1]).max(initial=-1) + 1])
            if (refuses or admits) and age in _LEGAL_AGES:
                yield clause, age


def _parts(
    node: nodes.Node, negated: bool = False, enough: bool = True, needed: bool = True
) -> Iterator[tuple[nodes.Node, bool, bool, bool]]:
    """Each clause, with whether it is negated, is enough for the condition, and is needed by it."""
    if isinstance(node, nodes.Not):
        yield from _parts(node.operand, not negated, enough, needed)
    elif isinstance(node, nodes.And | nodes.Or):
        every = isinstance(node, nodes.And) != negated
        for part in node.operands:
            yield from _parts(part, negated, enough and not every, needed and every)
    else:
        yield node, negated, enough, needed


def _by_age(base: RuleBase, clause: nodes.Node) -> np.ndarray | None:
    """How far a clause holds at each of `_AGES`, if it tests an age and nothing else."""
    quantity = _tested(clause)
    if quantity is None or not _is_age(base, quantity):
        return None
    if isinstance(clause, nodes.IsTerm):
        shape = base.variables[clause.variable.text].terms[clause.term.text].shape
        return np.asarray(hedged(clause, shape.grade(_AGES))) if shape else None
    assert isinstance(clause, nodes.Comparison)
    tests = thresholds(clause)
    in_days = any(test.number > 5000 for test in tests)
    ages = np.ceil(_AGES * _DAYS_IN_A_YEAR) + 1 if in_days else _AGES
    return np.asarray(np.prod([COMPARISONS[t.operator](ages, t.number) for t in tests], axis=0))


def _tested(clause: nodes.Node) -> Quantity | None:
    if isinstance(clause, nodes.IsTerm):
        return clause.variable
    if isinstance(clause, nodes.Comparison):
        first, *others = dict.fromkeys(test.quantity for test in thresholds(clause))
        return None if others else first
    return None


def _is_age(base: RuleBase, quantity: Quantity) -> bool:
    """Whether it comes from an age alone, or from a date of birth and other dates."""
    names = {name.text for name in names_in(quantity)}
    sources = (base.variables[name] for name in names | upstream(base, *names))
    inputs = [source for source in sources if not isinstance(source, Let)]
    others = [source for source in inputs if characteristic(source) not in _AGE_OR_BIRTH]
    numeric = not any(source.values for source in inputs)
    return numeric and len(others) < len(inputs) and all(o.type == "date" for o in others)

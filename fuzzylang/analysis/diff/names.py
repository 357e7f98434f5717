"""Which variable and which term of the new file each of the old file's became."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cache, cached_property
from itertools import product
from typing import NamedTuple

import numpy as np

from fuzzylang.analysis.diff.forms import clauses_of, expression_form, term_form
from fuzzylang.analysis.diff.pairing import Pairing
from fuzzylang.analysis.diff.renaming import Renaming
from fuzzylang.engine.plan import Floats
from fuzzylang.engine.scorer import Scorer
from fuzzylang.model.rulebase import Input, Output, RuleBase, Term, Variable, fold
from fuzzylang.syntax import nodes

Uses = dict[tuple[str, str], list[nodes.Rule]]

_LEAST_OVERLAP = 0.5
_NAME_BONUS = 0.2
_MOST_SHAPE_PAIRS = 10_000
_MOST_KNOTS = 200


class _Owned(NamedTuple):
    term: Term
    owner: Variable
    base: RuleBase


class Sides:
    """The two files. `old` is the `original` in the new file's names, as far as it has them."""

    def __init__(self, original: RuleBase, new: RuleBase) -> None:
        self.original, self.new = original, new
        self.uses = cache(_term_uses)
        renamed = _renamed_variables(original, new)
        old = Renaming(renamed).base(original)
        self.old = Renaming(terms=dict(self._renamed_terms(old))).base(old)

    @cached_property
    def scorers(self) -> tuple[Scorer, Scorer]:
        return Scorer(self.old), Scorer(self.new)

    @cached_property
    def was(self) -> dict[str, Variable]:
        """Each variable of `old`, as the original has it."""
        return dict(zip(self.old.variables, self.original.variables.values(), strict=True))

    def _renamed_terms(self, old: RuleBase) -> Iterator[tuple[tuple[str, str], str]]:
        for name in old.variables.keys() & self.new.variables.keys():
            for before, after in self._paired_terms(old, name):
                if before and after and before.term.name != after.term.name:
                    yield (name, before.term.name), after.term.name
                elif before and not after and before.term.name in self.new.variables[name].terms:
                    # Another term has taken its name, and no file's name can hold a backtick.
                    yield (name, before.term.name), f"`{before.term.name}"

    def _paired_terms(self, old: RuleBase, name: str) -> Pairing[_Owned]:
        def terms(base: RuleBase) -> list[_Owned]:
            owner = base.variables[name]
            return [_Owned(term, owner, base) for term in owner.terms.values()]

        pairing = Pairing(terms(old), terms(self.new))
        pairing.by(lambda t: (t.term.name, term_form(t.term, t.owner)))
        pairing.by(lambda t: t.term.name if self._serves_the_same_rule(old, t) else None)
        pairing.by(lambda t: term_form(t.term, t.owner))
        pairing.by_likeness(_overlaps(pairing))
        pairing.by(lambda t: t.term.name)
        return pairing

    def _serves_the_same_rule(self, old: RuleBase, owned: _Owned) -> bool:
        """Then the term has moved, however like another one it now looks."""
        key = owned.owner.name, owned.term.name
        before, after = (
            {(r.name or r.conclusions, r.condition) for r in self.uses(b).get(key, ())}
            for b in (old, self.new)
        )
        return bool(before & after)


def _term_uses(base: RuleBase) -> Uses:
    """The rules that test or conclude each term."""
    uses: Uses = defaultdict(list)
    for rule in base.rules:
        clauses = clauses_of(rule.condition)
        keys = {(c.variable.text, c.term.text) for c in clauses if isinstance(c, nodes.IsTerm)}
        for conclusion in rule.conclusions:
            if conclusion.operator == "IS" and isinstance(conclusion.value, nodes.Name):
                keys.add((conclusion.output.text, conclusion.value.text))
        for key in keys:
            uses[key].append(rule)
    return uses


def _renamed_variables(old: RuleBase, new: RuleBase) -> dict[str, str]:
    pairing = Pairing(*([base.variables[name] for name in base.order] for base in (old, new)))
    pairing.by(lambda v: v.name)
    pairing.by(lambda v: fold(v.column) if isinstance(v, Input) else None)
    pairing.by(lambda v: (v.node.keyword, v.node.kind, v.node.lines), only_if_sole=True)
    pairing.by(lambda v: (v.kind, v.values) if isinstance(v, Output) else None, only_if_sole=True)
    _pair_formulas(pairing)
    pairing.by(lambda v: v.type if isinstance(v, Output) else None, only_if_sole=True)
    return {a.name: b.name for a, b in pairing if a and b and a.name != b.name}


def _pair_formulas(pairing: Pairing[Variable]) -> None:
    """Each variable comes after those that it reads, so their new names are known by then."""
    names = {a.name: b.name for a, b in pairing if a and b}
    news = {
        (new.node.keyword, expression_form(new.node.expression)): place
        for place, new in pairing.free_new.items()
        if new.node.expression
    }
    for place, old in list(pairing.free_old.items()):
        if old.node.expression:
            form = expression_form(Renaming(names).node(old.node.expression))
            if (partner := news.pop((old.node.keyword, form), None)) is not None:
                pairing.join(place, partner)
                names[old.name] = pairing.new[partner].name


def _overlaps(pairing: Pairing[_Owned]) -> Iterator[tuple[float, int, int]]:
    """Two terms are as alike as the share of their union that is in both."""
    if not 0 < len(pairing.free_old) * len(pairing.free_new) <= _MOST_SHAPE_PAIRS:
        return
    terms = [*pairing.old, *pairing.new]
    values = sorted({value for owned in terms for value in owned.owner.codes})
    with np.errstate(all="ignore"):
        places = _places(terms)
        olds, news = (
            {at: _grades(owned, values, places) for at, owned in free.items()}
            for free in (pairing.free_old, pairing.free_new)
        )
    for (old, a), (new, b) in product(olds.items(), news.items()):
        overlap = np.minimum(a, b).sum() / (np.maximum(a, b).sum() or 1.0)
        overlap += _NAME_BONUS * (pairing.old[old].term.name == pairing.new[new].term.name)
        if overlap >= _LEAST_OVERLAP:
            yield float(overlap), old, new


def _places(terms: list[_Owned]) -> Floats:
    """Evenly between the terms' own breakpoints, so that a long tail does not decide."""
    shapes = [owned.term.shape for owned in terms if owned.term.shape]
    marks = [x for shape in shapes for x in (*shape.knots, *shape.crossings(0.1))]
    knots = np.unique([x for x in marks if np.isfinite(x)] or [0.0])
    steps = np.linspace(0, len(knots) - 1, 4 * min(len(knots), _MOST_KNOTS) - 3)
    return np.asarray(np.interp(steps, np.arange(len(knots)), knots))


def _grades(owned: _Owned, values: list[str], places: Floats) -> Floats:
    """At each value of a category, then at each place of a number."""
    grades = np.zeros(len(values) + len(places))
    if owned.term.shape and owned.owner.values:
        codes = np.array([owned.owner.codes.get(value, -1.0) for value in values])
        grades[: len(values)] = owned.term.shape.grade(codes)
    elif owned.term.shape:
        grades[len(values) :] = owned.term.shape.grade(places)
    return np.nan_to_num(grades)

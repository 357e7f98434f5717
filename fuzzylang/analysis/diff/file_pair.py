"""Two rule files in one set of names, found by pairing their variables and their terms."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cache, cached_property
from itertools import product
from typing import NamedTuple

import numpy as np

from fuzzylang.analysis.canonical import canonical_expression, canonical_term
from fuzzylang.analysis.diff.pairing import Pairing
from fuzzylang.analysis.renaming import Renaming
from fuzzylang.analysis.search.clauses import clauses
from fuzzylang.engine.plan import Floats
from fuzzylang.engine.scorer import Scorer
from fuzzylang.model.rulebase import Input, Output, RuleBase, Term, Variable, fold
from fuzzylang.syntax import nodes

_LEAST_OVERLAP = 0.5
_SAME_NAME_BONUS = 0.2
_MOST_SHAPE_PAIRS = 10_000
_MOST_KNOTS = 200


class _TermOfVariable(NamedTuple):
    term: Term
    owner: Variable


class FilePair:
    """The files to compare. In `old`, whatever was renamed already has its new name."""

    def __init__(self, original: RuleBase, new: RuleBase) -> None:
        self.new = new
        self._uses = cache(_rules_using_terms)
        renamed = _renamed_variables(original, new)
        old = Renaming(renamed).base(original)
        self.old = Renaming(terms=dict(self._renamed_terms(old))).base(old)
        # Each variable of `old`, as the old file has it: with its own name and its terms' names.
        self.originals = dict(zip(self.old.variables, original.variables.values(), strict=True))

    @cached_property
    def scorers(self) -> tuple[Scorer, Scorer]:
        return Scorer(self.old), Scorer(self.new)

    def rules_using(self, base: RuleBase, variable: str, term: str) -> list[nodes.Rule]:
        """The rules of one of the files that test or conclude a term."""
        return self._uses(base).get((variable, term), [])

    def _renamed_terms(self, old: RuleBase) -> Iterator[tuple[tuple[str, str], str]]:
        for name in old.variables.keys() & self.new.variables.keys():
            for before, after in self._paired_terms(old, name):
                if before and after and before.term.name != after.term.name:
                    yield (name, before.term.name), after.term.name
                elif before and not after and before.term.name in self.new.variables[name].terms:
                    # Another term has taken its name, and no file's name can hold a backtick.
                    yield (name, before.term.name), f"`{before.term.name}"

    def _paired_terms(self, old: RuleBase, name: str) -> Pairing[_TermOfVariable]:
        def terms(base: RuleBase) -> list[_TermOfVariable]:
            owner = base.variables[name]
            return [_TermOfVariable(term, owner) for term in owner.terms.values()]

        pairing = Pairing(terms(old), terms(self.new))
        pairing.by(lambda t: (t.term.name, canonical_term(t.term, t.owner)))
        pairing.by(lambda t: t.term.name if self._has_a_rule_in_both(old, t) else None)
        pairing.by(lambda t: canonical_term(t.term, t.owner))
        pairing.by_similarity(_overlaps(pairing))
        pairing.by(lambda t: t.term.name)
        return pairing

    def _has_a_rule_in_both(self, old: RuleBase, item: _TermOfVariable) -> bool:
        """Whether one rule uses the term in both files, which makes it the same term, moved."""
        key = item.owner.name, item.term.name
        before, after = (
            {(r.name or r.conclusions, r.condition) for r in self.rules_using(b, *key)}
            for b in (old, self.new)
        )
        return bool(before & after)


def _rules_using_terms(base: RuleBase) -> dict[tuple[str, str], list[nodes.Rule]]:
    uses = defaultdict(list)
    for rule in base.rules:
        tested = clauses(rule.condition)
        keys = {(c.variable.text, c.term.text) for c in tested if isinstance(c, nodes.IsTerm)}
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
    pairing.by(lambda v: (v.node.keyword, v.node.kind, v.node.lines), only_if_unique=True)
    pairing.by(lambda v: (v.kind, v.values) if isinstance(v, Output) else None, only_if_unique=True)
    _pair_formulas(pairing)
    pairing.by(lambda v: v.type if isinstance(v, Output) else None, only_if_unique=True)
    return {a.name: b.name for a, b in pairing if a and b and a.name != b.name}


def _pair_formulas(pairing: Pairing[Variable]) -> None:
    """Pair by formula. A variable comes after those it reads, so their new names are known."""
    names = {a.name: b.name for a, b in pairing if a and b}
    news = {
        (new.node.keyword, canonical_expression(new.node.expression)): place
        for place, new in pairing.free_new.items()
        if new.node.expression
    }
    for place, old in list(pairing.free_old.items()):
        if old.node.expression:
            formula = canonical_expression(Renaming(names).node(old.node.expression))
            if (partner := news.pop((old.node.keyword, formula), None)) is not None:
                pairing.join(place, partner)
                names[old.name] = pairing.new[partner].name


def _overlaps(pairing: Pairing[_TermOfVariable]) -> Iterator[tuple[float, int, int]]:
    """For unpaired old and new terms, the area under both shapes over the area under either."""
    if not 0 < len(pairing.free_old) * len(pairing.free_new) <= _MOST_SHAPE_PAIRS:
        return
    terms = [*pairing.old, *pairing.new]
    values = sorted({value for item in terms for value in item.owner.codes})
    with np.errstate(all="ignore"):
        places = _places(terms)
        olds, news = (
            {at: _grades(item, values, places) for at, item in free.items()}
            for free in (pairing.free_old, pairing.free_new)
        )
    for (old, a), (new, b) in product(olds.items(), news.items()):
        overlap = np.minimum(a, b).sum() / (np.maximum(a, b).sum() or 1.0)
        overlap += _SAME_NAME_BONUS * (pairing.old[old].term.name == pairing.new[new].term.name)
        if overlap >= _LEAST_OVERLAP:
            yield float(overlap), old, new


def _places(terms: list[_TermOfVariable]) -> Floats:
    """Where to compare shapes: evenly between their breakpoints, so that no long tail decides."""
    shapes = [item.term.shape for item in terms if item.term.shape]
    marks = [x for shape in shapes for x in (*shape.knots, *shape.crossings(0.1))]
    knots = np.unique([x for x in marks if np.isfinite(x)] or [0.0])
    steps = np.linspace(0, len(knots) - 1, 4 * min(len(knots), _MOST_KNOTS) - 3)
    return np.asarray(np.interp(steps, np.arange(len(knots)), knots))


def _grades(item: _TermOfVariable, values: list[str], places: Floats) -> Floats:
    """A term's grade for each of a category's `values`, and then for each of the `places`."""
    grades = np.zeros(len(values) + len(places))
    if item.term.shape and item.owner.values:
        codes = np.array([item.owner.codes.get(value, -1.0) for value in values])
        grades[: len(values)] = item.term.shape.grade(codes)
    elif item.term.shape:
        grades[len(values) :] = item.term.shape.grade(places)
    return np.nan_to_num(grades)

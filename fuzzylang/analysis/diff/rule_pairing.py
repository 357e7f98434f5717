"""Pairing each rule of the old file with the one that it became in the new."""

from collections import defaultdict
from collections.abc import Hashable, Iterator
from dataclasses import dataclass

import numpy as np

from fuzzylang.analysis.canonical import (
    CanonicalRule,
    canonical_condition,
    canonical_rule,
)
from fuzzylang.analysis.diff.pairing import Pairing
from fuzzylang.analysis.search.clauses import clauses
from fuzzylang.model.expressions import names_in
from fuzzylang.model.rulebase import RuleBase
from fuzzylang.syntax import nodes

_LEAST_SIMILARITY = 0.45
_CANDIDATES = 4
# Comparing all unpaired rules takes quadratic time. Past this, they count as added and removed.
_MOST_PAIRS = 50_000_000


@dataclass(frozen=True, eq=False)
class ComparedRule:
    """A rule, its index among its file's rules, and its canonical form."""

    place: int
    rule: nodes.Rule
    meaning: CanonicalRule

    @property
    def name(self) -> str | None:
        return self.rule.name.text if self.rule.name else None

    @property
    def outputs(self) -> tuple[str, ...]:
        return tuple(output for output, _ in self.meaning.conclusions)


def pair_rules(old: RuleBase, new: RuleBase) -> Pairing[ComparedRule]:
    """Pair the files' rules, by meaning before name, since a learner may reuse a name."""
    pairing = Pairing(_compared_rules(old), _compared_rules(new))
    pairing.by(lambda r: (r.name, r.meaning), only_if_unique=True)
    _pair_duplicates(pairing)
    pairing.by(lambda r: (r.name, r.meaning))
    pairing.by(lambda r: r.name and (r.name, r.meaning.condition))
    pairing.by(lambda r: r.meaning)
    pairing.by(lambda r: (r.meaning.condition, r.meaning.conclusions))
    pairing.by(lambda r: (r.meaning.condition, r.outputs))
    pairing.by_similarity(_similarities(pairing))
    pairing.by(lambda r: r.name)
    pairing.by(lambda r: r.meaning.condition, only_if_unique=True)
    _pair_in_place(pairing)
    return pairing


def _compared_rules(base: RuleBase) -> list[ComparedRule]:
    return [ComparedRule(n, rule, canonical_rule(rule, base)) for n, rule in enumerate(base.rules)]


def share_in_common(pairing: Pairing[ComparedRule]) -> float:
    """Of all rules in either file, the share that both have, with equal condition and outputs."""
    pairs = ((old, new) for old, new in pairing if old and new)
    same = sum(
        a.meaning.condition == b.meaning.condition and a.outputs == b.outputs for a, b in pairs
    )
    either = len(pairing.old) + len(pairing.new) - same
    return same / either if either else 1.0


def _pair_duplicates(pairing: Pairing[ComparedRule]) -> None:
    """Pair identical rules by their neighbours, or by standing at the same end of the file."""
    ends = {-1: -1, len(pairing.old): len(pairing.new)}
    for step in (1, -1):
        for place, old in list(pairing.free_old.items())[::step]:
            beside = pairing.partners.get(place - step, ends.get(place - step))
            new = None if beside is None else pairing.free_new.get(beside + step)
            if new and (new.name, new.meaning) == (old.name, old.meaning):
                pairing.join(place, new.place)


def _pair_in_place(pairing: Pairing[ComparedRule]) -> None:
    """Pair rules in the same place with the same conclusion: their condition was edited."""
    for place, old in list(pairing.free_old.items()):
        before = pairing.partners.get(place - 1) if place else -1
        new = None if before is None else pairing.free_new.get(before + 1)
        if new and new.name == old.name and new.meaning.conclusions == old.meaning.conclusions:
            pairing.join(place, new.place)


def _similarities(pairing: Pairing[ComparedRule]) -> Iterator[tuple[float, int, int]]:
    """For each unpaired old rule, the new ones nearest by the Jaccard index of their features."""
    if not 0 < len(pairing.free_old) * len(pairing.free_new) <= _MOST_PAIRS:
        return
    places = list(pairing.free_new)
    features = [_features(new) for new in pairing.free_new.values()]
    sizes = np.array([len(own) for own in features])
    rules_with = defaultdict(list)
    for at, own in enumerate(features):
        for feature in own:
            rules_with[feature].append(at)
    index = {feature: np.array(ats) for feature, ats in rules_with.items()}
    for place, old in pairing.free_old.items():
        own = _features(old)
        if found := [index[feature] for feature in own if feature in index]:
            shared = np.bincount(np.concatenate(found), minlength=len(places))
            similarity = shared / (sizes + len(own) - shared)
            near = np.flatnonzero(similarity >= _LEAST_SIMILARITY)
            for at in near[np.argsort(-similarity[near], kind="stable")[:_CANDIDATES]].tolist():
                yield float(similarity[at]), place, places[at]


def _features(compared: ComparedRule) -> set[Hashable]:
    condition, meaning = compared.rule.condition, compared.meaning
    found: set[Hashable] = {*map(canonical_condition, clauses(condition)), *meaning.conclusions}
    found |= {("reads", name.text) for name in names_in(condition)}
    found |= {("sets", output) for output in compared.outputs}
    wordings = (("name", compared.name), ("because", compared.rule.reason))
    return found | {wording for wording in wordings if wording[1]}

"""Which rule of the new file each of the old file's became."""

from collections import defaultdict
from collections.abc import Hashable, Iterator
from dataclasses import dataclass

import numpy as np

from fuzzylang.analysis.diff.forms import RuleForm, clauses_of, condition_form, rule_form
from fuzzylang.analysis.diff.pairing import Pairing
from fuzzylang.model.expressions import names_in
from fuzzylang.model.rulebase import RuleBase
from fuzzylang.syntax import nodes

_LEAST_LIKENESS = 0.45
_CANDIDATES = 4
# Weighing every free rule against every other is quadratic. Past this they are added and removed.
_MOST_PAIRS = 50_000_000


@dataclass(frozen=True, eq=False)
class Stated:
    """A rule, its place in its file, and its form."""

    place: int
    rule: nodes.Rule
    form: RuleForm

    @property
    def name(self) -> str | None:
        return self.rule.name.text if self.rule.name else None

    @property
    def outputs(self) -> tuple[str, ...]:
        return tuple(output for output, _ in self.form.conclusions)


def pair_rules(old: RuleBase, new: RuleBase) -> Pairing[Stated]:
    """What a rule says counts for more than its name, which a learner may give to another."""
    olds, news = (
        [Stated(place, rule, rule_form(rule, base)) for place, rule in enumerate(base.rules)]
        for base in (old, new)
    )
    pairing = Pairing(olds, news)
    pairing.by(lambda s: (s.name, s.form), only_if_sole=True)
    _extend_runs(pairing)
    pairing.by(lambda s: (s.name, s.form))
    pairing.by(lambda s: s.name and (s.name, s.form.condition))
    pairing.by(lambda s: s.form)
    pairing.by(lambda s: (s.form.condition, s.form.conclusions))
    pairing.by(lambda s: (s.form.condition, s.outputs))
    pairing.by_likeness(_likenesses(pairing))
    pairing.by(lambda s: s.name)
    pairing.by(lambda s: s.form.condition, only_if_sole=True)
    _pair_in_place(pairing)
    return pairing


def _extend_runs(pairing: Pairing[Stated]) -> None:
    """Of several identical rules, take the one beside the same neighbour or end of the file."""
    ends = {-1: -1, len(pairing.old): len(pairing.new)}
    for step in (1, -1):
        for place in list(pairing.free_old)[::step]:
            beside = pairing.partners.get(place - step, ends.get(place - step))
            new = None if beside is None else pairing.free_new.get(beside + step)
            if new and (new.name, new.form) == (pairing.old[place].name, pairing.old[place].form):
                pairing.join(place, new.place)


def _pair_in_place(pairing: Pairing[Stated]) -> None:
    """A rule that stands where one stood, and concludes the same, has had its condition edited."""
    for place, old in list(pairing.free_old.items()):
        before = pairing.partners.get(place - 1) if place else -1
        new = None if before is None else pairing.free_new.get(before + 1)
        if new and new.name == old.name and new.form.conclusions == old.form.conclusions:
            pairing.join(place, new.place)


def _likenesses(pairing: Pairing[Stated]) -> Iterator[tuple[float, int, int]]:
    """Two rules are as alike as the share of their features that both have."""
    if not 0 < len(pairing.free_old) * len(pairing.free_new) <= _MOST_PAIRS:
        return
    places = list(pairing.free_new)
    features = [_features(new) for new in pairing.free_new.values()]
    sizes = np.array([len(own) for own in features])
    holders = defaultdict(list)
    for at, own in enumerate(features):
        for feature in own:
            holders[feature].append(at)
    index = {feature: np.array(ats) for feature, ats in holders.items()}
    for place, old in pairing.free_old.items():
        own = _features(old)
        if found := [index[feature] for feature in own if feature in index]:
            shared = np.bincount(np.concatenate(found), minlength=len(places))
            likeness = shared / (sizes + len(own) - shared)
            near = np.flatnonzero(likeness >= _LEAST_LIKENESS)
            for at in near[np.argsort(-likeness[near], kind="stable")[:_CANDIDATES]].tolist():
                yield float(likeness[at]), place, places[at]


def _features(stated: Stated) -> set[Hashable]:
    condition, form = stated.rule.condition, stated.form
    found: set[Hashable] = {*map(condition_form, clauses_of(condition)), *form.conclusions}
    found |= {("reads", name.text) for name in names_in(condition)}
    found |= {("sets", output) for output in stated.outputs}
    wordings = (("name", stated.name), ("because", form.because))
    return found | {wording for wording in wordings if wording[1]}

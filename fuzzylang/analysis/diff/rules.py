"""Rules that were added, removed, edited or, where order counts, moved."""

from bisect import bisect_left
from collections.abc import Iterator
from itertools import accumulate
from typing import cast

from fuzzylang.analysis.canonical import constant
from fuzzylang.analysis.diff.edits import Reordering, Replacement
from fuzzylang.analysis.diff.file_pair import FilePair
from fuzzylang.analysis.diff.findings import FoundChange, change, locked_rules, spelt_name
from fuzzylang.analysis.diff.pairing import Pairing
from fuzzylang.analysis.diff.records import ChangeKind, DiffEntry
from fuzzylang.analysis.diff.rule_pairing import ComparedRule
from fuzzylang.analysis.records import quoted, rule_line
from fuzzylang.errors import listing
from fuzzylang.model.rulebase import RuleBase
from fuzzylang.syntax import nodes, spelling

_RulePair = tuple[ComparedRule, ComparedRule]
_LOCKED = "a locked rule"
_ALTERING_RESULTS = ("rule_edited", "rule_reweighted")


def rule_changes(files: FilePair, pairing: Pairing[ComparedRule]) -> Iterator[FoundChange]:
    pairs = [(old, new) for old, new in pairing if old and new]
    ordered = {
        output.name: [p for p in pairs if all(output.name in s.outputs for s in p)]
        for output in files.new.outputs
        if output.kind.first_rule_decides
    }
    last: nodes.Rule | None = None
    for old, new in pairing:
        if old and new:
            last = old.rule
            if (old.name, old.meaning) != (new.name, new.meaning):
                yield _edited(files, old, new)
        elif new:
            yield _added(files, new, ordered, last)
        elif old:
            yield _removed(files, old)
    for output, kept in ordered.items():
        yield from _reordered(files, output, kept)


def _added(
    files: FilePair,
    new: ComparedRule,
    ordered: dict[str, list[_RulePair]],
    after: nodes.Rule | None,
) -> FoundChange:
    """An added rule. For a `first` output, where it stands is part of what it means."""
    later = [
        pair
        for output in new.outputs
        for pair in ordered.get(output, ())
        if pair[1].place > new.place
    ]
    place = f", tried before {spelt_name(files.new, later[0][1].rule)}" if later else ""
    locked = [
        b.rule
        for a, b in later
        if a.meaning.locked and a.meaning.conclusions != new.meaning.conclusions
    ]
    summary = f"added rule {quoted(files.new, new.rule)}{place}"
    alert = f"it overrides {locked_rules(files.new, locked)}" if locked else None
    edit = Replacement(None, new.rule, after=after)
    return change(files, "rule_added", summary, None, new.rule, edit, name=new.name, alert=alert)


def _removed(files: FilePair, old: ComparedRule) -> FoundChange:
    summary = f"removed rule {quoted(files.old, old.rule)}"
    alert = _LOCKED if old.meaning.locked else None
    edit = Replacement(old.rule, None)
    return change(files, "rule_removed", summary, old.rule, None, edit, name=old.name, alert=alert)


def _edited(files: FilePair, old: ComparedRule, new: ComparedRule) -> FoundChange:
    kinds, words = zip(*_differences(files, old, new), strict=True)
    subject = f"rule {spelling.name(old.name)}" if old.name else _unnamed(files, old, new)
    summary = f"{subject} {'; '.join(words)}"
    alert = _LOCKED if old.meaning.locked else None
    edit = Replacement(old.rule, new.rule) if kinds[0] in _ALTERING_RESULTS else None
    return change(files, kinds[0], summary, old.rule, new.rule, edit, name=new.name, alert=alert)


def _unnamed(files: FilePair, old: ComparedRule, new: ComparedRule) -> str:
    """Words for a rule with no name: its line, and the half of it that has not changed."""
    half = _conclusions(files.new, new.rule)
    if old.meaning.condition == new.meaning.condition:
        half = f"IF {quoted(files.new, new.rule.condition)}"
    return f"the rule on line {rule_line(files.new, new.rule)} ({half})"


def _differences(
    files: FilePair, old: ComparedRule, new: ComparedRule
) -> Iterator[tuple[ChangeKind, str]]:
    """How a rule differs. The most important way comes first, and gives the change its kind."""

    def now(words: str, field: str, absent: str = "none") -> str:
        after, before = (
            quoted(base, node) if (node := getattr(compared.rule, field)) else absent
            for base, compared in ((files.new, new), (files.old, old))
        )
        return f"now {words} {after}, was {before}"

    if old.meaning.condition != new.meaning.condition:
        yield "rule_edited", now("fires if", "condition")
    if old.meaning.conclusions != new.meaning.conclusions:
        points = old.outputs == new.outputs and _gives_points(old) and _gives_points(new)
        after, before = _conclusions(files.new, new.rule), _conclusions(files.old, old.rule)
        yield "rule_reweighted" if points else "rule_edited", f"now gives {after}, was {before}"
    if old.meaning.weight != new.meaning.weight:
        yield "rule_reweighted", now("has weight", "weight", "1")
    if (old.meaning.because, old.meaning.code) != (new.meaning.because, new.meaning.code):
        after, before = _reason(new.rule), _reason(old.rule)
        yield "reason_changed", f"now has the reason {after}, was {before}"
    if old.name != new.name:
        yield "rule_renamed", f"is renamed {spelling.name(new.name)}" if new.name else "has no name"
    if old.meaning.locked != new.meaning.locked:
        yield "lock_changed", "is now locked" if new.meaning.locked else "is no longer locked"


def _reason(rule: nodes.Rule) -> str:
    words = "none" if rule.reason is None else spelling.text(rule.reason)
    return f"{spelling.code(rule.code.text)} {words}" if rule.code else words


def _gives_points(compared: ComparedRule) -> bool:
    conclusions = compared.rule.conclusions
    return all(c.operator in ("+=", "-=") and constant(c.value) is not None for c in conclusions)


def _conclusions(base: RuleBase, rule: nodes.Rule) -> str:
    return " AND ".join(quoted(base, conclusion) for conclusion in rule.conclusions)


def _reordered(files: FilePair, output: str, pairs: list[_RulePair]) -> Iterator[FoundChange]:
    """A new order among `pairs`, the rules that both files have for a `first` output.

    It counts even between rules of one value, since the earlier gives the reason.
    """
    before = sorted(pairs, key=lambda pair: pair[0].place)
    if before == pairs:
        return
    staying = _longest_increasing([old.place for old, _ in pairs])
    moved = [at for at, (old, _) in enumerate(pairs) if old.place not in staying]
    names = [spelt_name(files.new, new.rule) for _, new in pairs]
    moves = (
        f"{names[at]} now comes {f'before {names[at + 1]}' if at + 1 < len(names) else 'last'}"
        for at in moved
    )
    latest = accumulate((old.place for old, _ in pairs), max)
    locked = [
        new.rule
        for (old, new), ahead in zip(pairs, latest, strict=True)
        if old.meaning.locked and ahead > old.place
    ]
    found = DiffEntry(
        kind="rules_reordered",
        summary=f"{spelling.name(output)} tries its rules in a new order: {listing(moves, 'and')}",
        variable=output,
        old=", ".join(spelt_name(files.old, old.rule) for old, _ in before),
        new=", ".join(names),
        alert=f"a rule now overrides {locked_rules(files.new, locked)}" if locked else None,
    )
    was, now = (tuple(old.rule for old, _ in order) for order in (before, pairs))
    yield FoundChange(found, Reordering(was, now))


def _longest_increasing(places: list[int]) -> set[int]:
    """A longest increasing subsequence: the rules that stayed, while the others moved past."""
    ends: list[int] = []
    previous: dict[int, int | None] = {}
    for place in places:
        length = bisect_left(ends, place)
        previous[place] = ends[length - 1] if length else None
        ends[length : length + 1] = [place]
    found, last = set(), cast(int | None, ends[-1])
    while last is not None:
        found.add(last)
        last = previous[last]
    return found

"""Terms that were added, removed, renamed, moved, locked or unlocked."""

from collections.abc import Iterable, Iterator
from itertools import repeat
from typing import cast

from fuzzylang.analysis.canonical import canonical_expression, canonical_term
from fuzzylang.analysis.diff.edits import Replacement
from fuzzylang.analysis.diff.file_pair import FilePair
from fuzzylang.analysis.diff.findings import FoundChange, change, locked_rules, spelt_name
from fuzzylang.analysis.diff.records import ChangeKind, TermPair
from fuzzylang.analysis.records import quoted
from fuzzylang.model.rulebase import Term, Variable, fold
from fuzzylang.model.shapes import Among
from fuzzylang.syntax import nodes, spelling

_RISES, _FALLS = ("starts at", "is full from"), ("is full up to", "ends at")
# Words for each parameter of a shape. A shape that is not here is quoted whole.
_PARAMETERS: dict[str, Iterable[str]] = {
    "rising": _RISES,
    "s_curve": _RISES,
    "falling": _FALLS,
    "z_curve": _FALLS,
    "trapezoid": _RISES + _FALLS,
    "pi_curve": _RISES + _FALLS,
    "triangle": ("starts at", "peaks at", "ends at"),
    "gaussian": ("peaks at", "has sd"),
    "gaussian2": ("is full from", "has left sd", "is full up to", "has right sd"),
    "bell": ("peaks at", "has width", "has slope"),
    "sigmoid": ("is half true at", "has slope"),
    "singleton": ("stands at",),
    "points": repeat("has the point"),
}


def term_pairs(files: FilePair, variable: str) -> Iterator[tuple[TermPair, Term | None]]:
    """A variable's terms in both files, each with the old term as `files.old` has it."""
    old, new = files.old.variables.get(variable), files.new.variables.get(variable)
    was = files.originals.get(variable)
    olds, news = old.terms if old else {}, new.terms if new else {}
    originals = dict(zip(olds, was.terms.values() if was else (), strict=True))
    for name in {**news, **olds}:
        before, after, moved = olds.get(name), news.get(name), False
        if old and new and before and after:
            moved = canonical_term(before, old) != canonical_term(after, new)
        yield (
            TermPair(variable, was.name if was else None, originals.get(name), after, moved),
            before,
        )


def term_changes(files: FilePair, variable: str) -> Iterator[FoundChange]:
    for pair, old in term_pairs(files, variable):
        if not (found := _describe(files, pair, old)):
            continue
        new, (kind, summary) = pair.new, found
        base, term = (files.new, new) if new else (files.old, cast(Term, old))
        edit = Replacement(old.node if old else None, new.node if new else None, variable)
        uses = files.rules_using(base, variable, term.name)
        yield change(
            files,
            kind,
            summary,
            edit.old,
            edit.new,
            edit if pair.moved else None,
            variable=variable,
            name=(new or pair.old or term).name,
            rules=tuple(spelt_name(base, rule) for rule in uses),
            alert=_alert(files, variable, old, kind) if old else None,
        )


def _describe(files: FilePair, pair: TermPair, old: Term | None) -> tuple[ChangeKind, str] | None:
    owner, original, new = spelling.name(pair.variable), pair.old, pair.new
    if not (old and original):
        return "term_added", f"{owner} has a new term: {quoted(files.new, cast(Term, new).node)}"
    if not new:
        return "term_removed", f"{owner} no longer has the term {quoted(files.old, old.node)}"
    parts: dict[ChangeKind, str] = {}
    if pair.moved:
        parts["term_moved"] = "; ".join(_moves(files, pair.variable, old, new))
    if original.name != new.name:
        parts["term_renamed"] = f"is renamed {spelling.name(new.name)}"
    if old.locked != new.locked:
        parts["lock_changed"] = "is now locked" if new.locked else "is no longer locked"
    words = f"{owner} {spelling.name(original.name)} {'; '.join(parts.values())}"
    return (next(iter(parts)), words) if parts else None


def _moves(files: FilePair, variable: str, old: Term, new: Term) -> Iterator[str]:
    owners = files.old.variables[variable], files.new.variables[variable]
    shape_before, phase_before = canonical_term(old, owners[0])
    shape_after, phase_after = canonical_term(new, owners[1])
    if shape_before != shape_after:
        now, was = quoted(files.new, new.node.definition), quoted(files.old, old.node.definition)
        parts = [*_moved_numbers(files, old, new), *_moved_grades(old, new, *owners)]
        yield f"now {'; '.join(parts)}" if parts else f"is now {now}, was {was}"
    if phase_before != phase_after:
        now = f"phase {quoted(files.new, new.phase)}" if new.phase else "no phase"
        yield f"now has {now}, was {quoted(files.old, old.phase) if old.phase else 'none'}"


def _moved_numbers(files: FilePair, old: Term, new: Term) -> Iterator[str]:
    """Words for each parameter that moved, if both terms have the same kind of shape."""
    before, after = old.node.definition, new.node.definition
    if not (isinstance(before, nodes.Call) and isinstance(after, nodes.Call) and new.shape):
        return
    if (before.function, len(before.arguments)) == (after.function, len(after.arguments)):
        names = _PARAMETERS.get(after.function, ())
        for words, a, b in zip(names, before.arguments, after.arguments, strict=False):
            if canonical_expression(a) != canonical_expression(b):
                yield f"{words} {quoted(files.new, b)}, was {quoted(files.old, a)}"


def _moved_grades(old: Term, new: Term, was: Variable, now: Variable) -> Iterator[str]:
    if isinstance(old.shape, Among) and isinstance(new.shape, Among):
        before = dict(zip(was.codes, old.shape.parameters, strict=True))
        after = dict(zip(now.codes, new.shape.parameters, strict=True))
        for key, value in {fold(value): value for value in (*was.values, *now.values)}.items():
            a, b = (spelling.number(grades.get(key, 0.0)) for grades in (before, after))
            if a != b:
                yield f"grades {spelling.text(value)} {b}, was {a}"


def _alert(files: FilePair, variable: str, old: Term, kind: ChangeKind) -> str | None:
    if old.locked:
        return "a locked term"
    rules = [rule for rule in files.rules_using(files.old, variable, old.name) if rule.locked]
    matters = rules and kind in ("term_moved", "term_removed")
    return f"used by {locked_rules(files.old, rules)}" if matters else None

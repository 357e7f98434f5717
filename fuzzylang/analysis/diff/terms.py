"""Terms that were added, removed, renamed, moved, locked or unlocked."""

from collections.abc import Iterator
from typing import cast

from fuzzylang.analysis.diff.findings import Finding, Swap, called, change, locked_rules
from fuzzylang.analysis.diff.forms import expression_form, term_form
from fuzzylang.analysis.diff.names import Sides
from fuzzylang.analysis.diff.records import Kind, TermPair
from fuzzylang.analysis.records import quoted
from fuzzylang.model.rulebase import Term, Variable, fold
from fuzzylang.model.shapes import Among
from fuzzylang.syntax import nodes, spelling

_RISES, _FALLS = ("starts at", "is full from"), ("is full up to", "ends at")
_PARAMETERS = {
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
}


def term_pairs(sides: Sides, variable: str) -> Iterator[tuple[TermPair, Term | None]]:
    """Each pair, with its old term in the new file's names."""
    old, new = sides.old.variables.get(variable), sides.new.variables.get(variable)
    olds, news = old.terms if old else {}, new.terms if new else {}
    was = sides.was.get(variable)
    originals = dict(zip(olds, was.terms.values() if was else (), strict=True))
    for name in {**news, **olds}:
        before, after = olds.get(name), news.get(name)
        moved = before and after and old and new and term_form(before, old) != term_form(after, new)
        pair = TermPair(
            variable, was.name if was else None, originals.get(name), after, bool(moved)
        )
        yield pair, before


def term_changes(sides: Sides, variable: str) -> Iterator[Finding]:
    for pair, old in term_pairs(sides, variable):
        if not (found := _words(sides, pair, old)):
            continue
        new, (kind, summary) = pair.new, found
        base, term = (sides.new, new) if new else (sides.old, cast(Term, old))
        edit = Swap(old.node if old else None, new.node if new else None, variable)
        uses = sides.uses(base).get((variable, term.name), ())
        record = change(
            sides,
            kind,
            summary,
            edit.old,
            edit.new,
            variable=variable,
            name=(new or pair.old or term).name,
            rules=tuple(called(base, rule) for rule in uses),
            alert=_alert(sides, variable, old, kind) if old else None,
        )
        yield Finding(record, edit if pair.moved else None)


def _words(sides: Sides, pair: TermPair, old: Term | None) -> tuple[Kind, str] | None:
    owner, original, new = spelling.name(pair.variable), pair.old, pair.new
    if not (old and original):
        return "term_added", f"{owner} has a new term: {quoted(sides.new, cast(Term, new).node)}"
    if not new:
        return "term_removed", f"{owner} no longer has the term {quoted(sides.old, old.node)}"
    parts: dict[Kind, str] = {}
    if pair.moved:
        parts["term_moved"] = "; ".join(_moves(sides, pair.variable, old, new))
    if original.name != new.name:
        parts["term_renamed"] = f"is renamed {spelling.name(new.name)}"
    if old.locked != new.locked:
        parts["lock_changed"] = "is now locked" if new.locked else "is no longer locked"
    words = f"{owner} {spelling.name(original.name)} {'; '.join(parts.values())}"
    return (next(iter(parts)), words) if parts else None


def _moves(sides: Sides, variable: str, old: Term, new: Term) -> Iterator[str]:
    owners = sides.old.variables[variable], sides.new.variables[variable]
    (shape_before, phase_before), (shape_after, phase_after) = map(term_form, (old, new), owners)
    if shape_before != shape_after:
        now, was = quoted(sides.new, new.node.definition), quoted(sides.old, old.node.definition)
        parts = [*_moved_numbers(sides, old, new), *_moved_grades(old, new, *owners)]
        yield f"now {'; '.join(parts)}" if parts else f"is now {now}, was {was}"
    if phase_before != phase_after:
        now = f"phase {quoted(sides.new, new.phase)}" if new.phase else "no phase"
        yield f"now has {now}, was {quoted(sides.old, old.phase) if old.phase else 'none'}"


def _moved_numbers(sides: Sides, old: Term, new: Term) -> Iterator[str]:
    """Nothing unless both have the same shape, with as many numbers."""
    before, after = old.node.definition, new.node.definition
    if not (isinstance(before, nodes.Call) and isinstance(after, nodes.Call) and new.shape):
        return
    if (before.function, len(before.arguments)) == (after.function, len(after.arguments)):
        points = ["has the point"] * len(after.arguments) * (after.function == "points")
        names = _PARAMETERS.get(after.function, points)
        for words, a, b in zip(names, before.arguments, after.arguments, strict=False):
            if expression_form(a) != expression_form(b):
                yield f"{words} {quoted(sides.new, b)}, was {quoted(sides.old, a)}"


def _moved_grades(old: Term, new: Term, was: Variable, now: Variable) -> Iterator[str]:
    if isinstance(old.shape, Among) and isinstance(new.shape, Among):
        before = dict(zip(was.codes, old.shape.parameters, strict=True))
        after = dict(zip(now.codes, new.shape.parameters, strict=True))
        for key, value in {fold(value): value for value in (*was.values, *now.values)}.items():
            a, b = (spelling.number(grades.get(key, 0.0)) for grades in (before, after))
            if a != b:
                yield f"grades {spelling.text(value)} {b}, was {a}"


def _alert(sides: Sides, variable: str, old: Term, kind: Kind) -> str | None:
    if old.locked:
        return "a locked term"
    rules = [rule for rule in sides.uses(sides.old).get((variable, old.name), ()) if rule.locked]
    matters = rules and kind in ("term_moved", "term_removed")
    return f"used by {locked_rules(sides.old, rules)}" if matters else None

"""Changes to inputs, lets and outputs, and to the lines that describe them."""

import math
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator

from fuzzylang.analysis.canonical import canonical_expression
from fuzzylang.analysis.diff.edits import Replacement
from fuzzylang.analysis.diff.file_pair import FilePair
from fuzzylang.analysis.diff.findings import FoundChange, change, locked_rules
from fuzzylang.analysis.diff.terms import term_changes
from fuzzylang.analysis.outcomes.ranking import upstream
from fuzzylang.analysis.records import quoted, settings_of
from fuzzylang.analysis.renaming import column_line
from fuzzylang.errors import listing
from fuzzylang.model.dependencies import condition_reads
from fuzzylang.model.rulebase import Cell, Fact, Input, Output, RuleBase, Variable, fold, squeezed
from fuzzylang.model.settings import READERS
from fuzzylang.syntax import nodes, spelling

# The lines whose meaning is one field of the variable.
_FIELDS = {
    **{
        key: key
        for key in ("column", "label", "range", "unit", "scale", "permitted", "fixed", "reason")
    },
    **{key: key for key in ("implication", "aggregation", "base", "odds", "adverse")},
    "when outside": "when_outside",
    "and": "conjunction",
    "or": "disjunction",
    "defuzzify": "defuzzifier",
}
_NO_EFFECT_ON_RESULTS = ("label", "adverse", "predicts", "good", "permitted", "fixed", "reason")
_WITHOUT_THE_LINE = {
    "range": "any number is valid",
    "when missing": "a row without it is not scored",
    "when outside": "a row outside is not scored",
    "base": "it starts from 0",
    "when code": "a missing code is treated as a blank is",
    "permitted": "no ground is given for using it",
    "fixed": "an applicant may be told to change it",
}


def _meaning(variable: Variable, key: str) -> Hashable:
    """What a variable's line means, however it is spelt, or what holds if it has no such line.

    Any line not known here is compared as written, so that a new setting is never missed.
    """
    match key, variable:
        case "values", Output():  # their order ranks them, and results have their spelling
            return variable.values
        case "values", _:
            return _folded(variable.values), variable.has_others
        case "reads", Input():
            return frozenset((squeezed(cell), _value(variable, n)) for cell, n in variable.reads)
        case "when code", Input():
            return variable.when_code, variable.code_fill
        case "date", Input():
            return variable.date, variable.date_format
        case "missing codes", Input():
            return _folded(variable.missing_codes)
        case "when missing", Fact(when_missing=action):
            return action, action == "use" and _value(variable, variable.fill)
        case "default", Output():
            return _value(variable, variable.default)
        case "predicts", Output(predicts=predicts) if predicts:
            return predicts.column, _folded(predicts.bad)
        case "good", Output(predicts=predicts) if predicts:
            return _folded(predicts.good)
    if key in _FIELDS:
        return getattr(variable, _FIELDS[key], None)
    return settings_of(variable).get(key)


def _folded(cells: Iterable[Cell]) -> frozenset[Cell]:
    return frozenset(fold(cell) if isinstance(cell, str) else cell for cell in cells)


def _value(variable: Variable, number: float | None) -> Hashable:
    """A value to compare: a category's text, since its number is only its place in `values`."""
    if number is None or math.isnan(number):
        return str(number)
    return fold(variable.values[int(number)]) if variable.values else number


def variable_changes(files: FilePair) -> Iterator[FoundChange]:
    read_by_locked = _read_by_locked_rules(files.old)
    for name, new in files.new.variables.items():
        if name in files.old.variables:
            rules = read_by_locked.get(name)
            alert = f"read by {locked_rules(files.old, rules)}" if rules else None
            yield from _first_line_changes(files, new, alert)
            yield from _setting_changes(files, new, alert)
            yield from term_changes(files, name)
        else:
            summary, edit = f"added {_whole(files.new, new)}", Replacement(None, new.node)
            yield change(files, "variable_added", summary, None, new.node, edit, variable=name)
    for name, old in files.old.variables.items():
        if name not in files.new.variables:
            summary, edit = f"removed {_whole(files.old, old)}", Replacement(old.node, None)
            alert = "it had a locked term" if any(t.locked for t in old.terms.values()) else None
            yield change(
                files, "variable_removed", summary, old.node, None, edit, variable=name, alert=alert
            )


def _whole(base: RuleBase, variable: Variable) -> str:
    """A variable's whole declaration, on one line."""
    first, lines = quoted(base, variable.node), [quoted(base, n) for n in variable.node.lines]
    return f"{first}: {'; '.join(lines)}" if lines else first


def _first_line_changes(files: FilePair, new: Variable, alert: str | None) -> Iterator[FoundChange]:
    old, original = files.old.variables[new.name], files.originals[new.name]
    name, both = spelling.name(new.name), (old.node, new.node)
    if original.name != new.name:
        summary = f"{new.node.keyword} {spelling.name(original.name)} is renamed {name}"
        edit = None
        if _column_follows_name(original, new):
            summary += f", so it now reads the column {spelling.text(new.name)}"
            edit = Replacement(settings_of(old)["column"], column_line(new.name), new.name)
        yield change(
            files, "variable_renamed", summary, *both, edit, variable=new.name, alert=edit and alert
        )
    if _definition(old) != _definition(new):
        now, was = _differing_part(files.new, new, old), _differing_part(files.old, old, new)
        verb = "now uses" if old.node.kind and new.node.kind else "is now"
        summary, edit = f"{name} {verb} {now}, was {was}", Replacement(*both)
        yield change(
            files, "definition_changed", summary, *both, edit, variable=new.name, alert=alert
        )


def _column_follows_name(original: Variable, new: Variable) -> bool:
    stated = "column" in settings_of(original) | settings_of(new)
    return isinstance(original, Input) and isinstance(new, Input) and not stated


def _definition(variable: Variable) -> Hashable:
    node = variable.node
    return node.keyword, node.kind, node.expression and canonical_expression(node.expression)


def _differing_part(base: RuleBase, variable: Variable, other: Variable) -> str:
    """The part of its first line that differs from the other's."""
    node, theirs = variable.node, other.node
    if node.kind and theirs.kind:
        return node.kind.text
    if node.expression and theirs.expression and node.keyword == theirs.keyword:
        return quoted(base, node.expression)
    return quoted(base, node)


def _setting_changes(files: FilePair, new: Variable, alert: str | None) -> Iterator[FoundChange]:
    """Changes to the lines under a variable. A changed default is not one of them."""
    original = files.originals[new.name]
    before, after = settings_of(original), settings_of(new)
    for key in sorted({**before, **after}, key=list(READERS).index):
        if _meaning(original, key) != _meaning(new, key):
            matters = key not in _NO_EFFECT_ON_RESULTS
            replaced = settings_of(files.old.variables[new.name]).get(key)
            yield change(
                files,
                "setting_changed",
                _setting_words(files, key, new),
                before.get(key),
                after.get(key),
                Replacement(replaced, after.get(key), new.name) if matters else None,
                variable=new.name,
                name=key,
                alert=alert if matters else None,
            )


def _setting_words(files: FilePair, key: str, new: Variable) -> str:
    name, original = spelling.name(new.name), files.originals[new.name]
    before, after = settings_of(original).get(key), settings_of(new).get(key)
    if before and after and key == "values":
        return f"{name} {_values_words(original, new)}"
    if before and after:
        return f"{name} now has {quoted(files.new, after)}, was {quoted(files.old, before)}"
    if before:
        return f"{name} no longer has {quoted(files.old, before)}{_without(key, new, 'so')}"
    assert after
    return f"{name} now has {quoted(files.new, after)}{_without(key, original, 'where before')}"


def _without(key: str, variable: Variable, link: str) -> str:
    """The end of a sentence, after `link`, on what holds where a variable has no such line."""
    meaning = _meaning(variable, key)
    if isinstance(meaning, str) and key not in ("default", "label", "reason"):
        implied = f"{key} {spelling.text(meaning) if key == 'column' else meaning}"
        return f", {link} {_WITHOUT_THE_LINE.get(key, f'{implied} applies')}"
    return f", {link} {_WITHOUT_THE_LINE[key]}" if key in _WITHOUT_THE_LINE else ""


def _values_words(old: Variable, new: Variable) -> str:
    if isinstance(new, Output):
        now, was = (", ".join(map(spelling.text, v.values)) for v in (new, old))
        return f"now has values {now} from best to worst, was {was}"
    parts = []
    for when, a, b in (("now", new, old), ("no longer", old, new)):
        named = a.values[:-1] if a.has_others else a.values
        if only := [spelling.text(value) for value in named if fold(value) not in b.codes]:
            verb = "lists" if b.has_others else "accepts"
            parts.append(f"{when} {verb} {listing(only, 'and', len(only))}")
        if a.has_others and not b.has_others:
            parts.append(f"{when} accepts any other value")
    return "; ".join(parts) or "is a category as before"


def _read_by_locked_rules(base: RuleBase) -> dict[str, list[nodes.Rule]]:
    """The locked rules that test each input or let, directly or through other lets."""
    found = defaultdict(list)
    for rule in (rule for rule in base.rules if rule.locked):
        read = {name.text for name in condition_reads(rule.condition, base.variables)}
        facts = {name for name in read if isinstance(base.variables[name], Fact)}
        for name in facts | upstream(base, *facts):
            found[name].append(rule)
    return found

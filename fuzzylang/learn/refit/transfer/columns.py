"""Fitting a file to a new table's columns: renamed or absent ones, and new categories."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

import numpy as np

from fuzzylang.analysis.records import settings_of
from fuzzylang.errors import FuzzyError, counted, listing, nearest, option
from fuzzylang.learn.data import profile
from fuzzylang.learn.refit import trimming
from fuzzylang.learn.refit.parameters import rule_label
from fuzzylang.model.build import build
from fuzzylang.model.rulebase import Input, Let, Output, RuleBase, Variable
from fuzzylang.syntax import edits, nodes, spelling
from fuzzylang.syntax.source import Span
from fuzzylang.tables import headers
from fuzzylang.tables.cells import show_cell
from fuzzylang.tables.columns import UNLISTED, Encoder
from fuzzylang.tables.table import Batch, Table

FEWEST_OF_A_CATEGORY = 5
_OUTSIDE = {"stop": "get no result", "missing": "count as missing", "keep": "match no term"}


def set_line(base: RuleBase, variable: Variable, key: str, text: str) -> edits.Edit:
    """The edit that rewrites a variable's setting, or else adds it above the terms."""
    if old := settings_of(variable).get(key):
        return edits.Edit(old.span, f"{key} {text}")
    others = tuple(line for line in variable.node.lines if isinstance(line, nodes.Setting))
    node = replace(variable.node, lines=others or variable.node.lines)
    return edits.add_line(base.source, node, f"{key} {text}")


def named_input(base: RuleBase, word: str) -> Input:
    """The input with this name, or that reads this column."""
    key = headers.key(word)
    found = [i for i in base.inputs if i.name == word] or [
        i for i in base.inputs if key in (headers.key(i.name), headers.key(i.column))
    ]
    if not found:
        names = [variable.name for variable in base.inputs]
        similar = nearest(word, names)
        hint = f"did you mean `{similar}`?" if similar else f"it has {listing(names, 'and')}"
        raise FuzzyError(f"{base.source.name} has no input `{word}`\n  hint: {hint}")
    return found[0]


def renamed(
    base: RuleBase, table: Table, names: Iterable[tuple[str, str]], notes: list[str]
) -> RuleBase:
    """The file reading other columns. `names` pairs an input or outcome column with its header."""
    changes: dict[str, edits.Edit] = {}
    for old, new in names:
        header = spelling.text(table.find(new))
        outputs = (o for o in base.outputs if o.predicts)
        said = [
            o for o in outputs if o.predicts and headers.key(o.predicts.column) == headers.key(old)
        ]
        variables: Sequence[Variable] = said or [named_input(base, old)]
        for variable in variables:
            if variable.name in changes:
                raise FuzzyError(f"{option('map')} names `{old}` twice")
            line = settings_of(variable).get("predicts")
            changes[variable.name] = (
                edits.Edit(line.arguments[0].span, header)
                if line
                else set_line(base, variable, "column", header)
            )
        notes.append(f"`{old}` is now read from {header}")
    return build(edits.apply(base.source, changes.values())) if changes else base


def absent(base: RuleBase, table: Table) -> list[Input]:
    chosen = table.reading.columns or {}
    return [
        variable
        for variable in base.inputs
        if not ({variable.name, variable.column} & chosen.keys())
        and not headers.candidates(variable.column, table.headers)
    ]


def absence_message(variable: Input, base: RuleBase, table: Table) -> str:
    """A message that the table lacks an input, and what to do if it only has another name."""
    taken = {headers.key(other.column) for other in base.inputs}
    near = nearest(variable.column, (h for h in table.headers if headers.key(h) not in taken), 0.5)
    fix = option("map", f"{variable.name}={near or 'HEADER'}")
    return f"{table.name} has no column for `{variable.name}` (if it has another name: {fix})"


def without_inputs(
    base: RuleBase, table: Table, names: Sequence[str], notes: list[str]
) -> RuleBase:
    """The file without these inputs, nor the rules that need them.

    Any other input that the table lacks is an error.
    """
    edited, unwanted = base, dict.fromkeys(named_input(base, name).name for name in names)
    if lacking := [each for each in absent(base, table) if each.name not in unwanted]:
        said = [absence_message(each, base, table) for each in lacking]
        fix = option("without", [e.name for e in lacking] if len(lacking) > 1 else lacking[0].name)
        hint = f"hint: to take an input out, with its rules and promises, add {fix}"
        raise FuzzyError("\n  ".join([*said, hint]))
    for name in unwanted:
        edited, rules = _without_input(edited, name, f"`{name}` cannot be taken out")
        of_rules = f" of {listing(rules, 'and')}" if rules else ""
        promised = any(promise.variable.text == name for promise in base.promises)
        notes.append(f"`{name}` is taken out{of_rules}{', with its promises' if promised else ''}")
    if edited is base:
        return base
    edited = trimming.tidied(edited, base)
    broken = trimming.broken_expectations(edited, base)
    if tests := listing(map(spelling.text, dict.fromkeys(broken.values())), "and"):
        notes.append(f"removed the `expect` lines that needed those rules, from {tests}")
    return build(edits.apply(edited.source, (trimming.cut(edited.source, s, s) for s in broken)))


def _without_input(base: RuleBase, name: str, refusal: str) -> tuple[RuleBase, list[str]]:
    """The file without an input, and the rules that this changed.

    A rule loses the alternatives of an OR that need the input, or else goes whole.
    """
    gone = {name, *(let.name for let in base.lets if _needs(base, let, name))}
    source, changes, labels = base.source, [], []
    for variable in (v for v in base.variables.values() if v.name not in gone):
        if isinstance(variable, Output) and _reads(base, variable.expression, gone):
            raise FuzzyError(f"{refusal}: the formula of `{variable.name}` needs it")
        terms = variable.terms.values()
        changes += [
            edits.remove(source, t.node) for t in terms if _reads(base, t.phase or t.value, gone)
        ]
    for rule in (rule for rule in base.rules if _reads(base, rule, gone)):
        labels.append(rule_label(base, rule))
        if _is_fixed(base, rule):
            raise FuzzyError(f"{refusal}: {labels[-1]}, which only you may change, needs it")
        either = rule.condition.operands if isinstance(rule.condition, nodes.Or) else ()
        left = [source[part.span] for part in either if not _reads(base, part, gone)]
        if left and not any(_reads(base, each, gone) for each in rule.conclusions):
            changes.append(edits.Edit(rule.condition.span, " OR ".join(left)))
        else:
            changes.append(edits.remove(source, rule))
    return trimming.without(base, gone, changes), labels


def _needs(base: RuleBase, let: Let, name: str) -> bool:
    """Whether a let's own expression reads an input, if need be through other lets."""
    names = (n.text for n in let.expression.walk() if isinstance(n, nodes.Name))
    others = (base.variables.get(other) for other in names)
    return any(
        v and (v.name == name or (isinstance(v, Let) and _needs(base, v, name))) for v in others
    )


def _reads(base: RuleBase, node: nodes.Node | None, names: set[str]) -> bool:
    """Whether a rule or a part of one reads any of these, itself or through a term."""
    match node:
        case nodes.Name(text):
            return text in names
        case nodes.IsTerm(variable, _, term) | nodes.Conclusion(
            variable, "IS", nodes.Name() as term
        ):
            found = base.variables[variable.text].terms[term.text]
            return variable.text in names or _reads(base, found.phase or found.value, names)
        case nodes.Rule(_, condition, conclusions):
            return any(_reads(base, part, names) for part in (condition, *conclusions))
        case nodes.Pair(_, value):
            return _reads(base, value, names)
    return node is not None and any(_reads(base, child, names) for child in node.children())


def _is_fixed(base: RuleBase, rule: nodes.Rule) -> bool:
    """Whether only the author may change a rule: it is locked, a knock-out or a cut-off."""
    outputs = (base.variables[conclusion.output.text] for conclusion in rule.conclusions)
    return rule.locked or any(isinstance(o, Output) and o.kind.first_rule_decides for o in outputs)


def with_categories(
    base: RuleBase, table: Table, batch: Batch, known: np.ndarray, notes: list[str]
) -> RuleBase:
    """The file with each new category listed that has enough rows with a `known` outcome.

    One that a `lookup`, a knock-out or a locked rule would read is left for the author.
    """
    encoder, changes = Encoder(base, table), []
    cells = encoder.encode(batch)
    for variable in (variable for variable in base.inputs if variable.values):
        found = profile.categories(batch, encoder.columns[variable.name])
        new = (cells[variable.name] == UNLISTED) & ~np.isnan(found.cells)
        rows, with_outcome = (
            Counter(found.values[int(c)] for c in found.cells[m]) for m in (new, new & known)
        )
        listed = sorted(
            value for value, count in with_outcome.items() if count >= FEWEST_OF_A_CATEGORY
        )
        if listed and _may_grow(base, variable) and (line := settings_of(variable).get("values")):
            end = line.arguments[-1].span.end
            changes.append(
                edits.Edit(Span(end, end), "".join(f", {spelling.text(v)}" for v in listed))
            )
            rows -= Counter({value: rows[value] for value in listed})
        if rows:
            fate = _OUTSIDE[variable.when_outside]
            notes.append(f"`{variable.name}` does not list {_tally(rows)}: those rows {fate}")
    return build(edits.apply(base.source, changes)) if changes else base


def _may_grow(base: RuleBase, variable: Input) -> bool:
    fixed = any(
        _is_fixed(base, rule) and _reads(base, rule, {variable.name}) for rule in base.rules
    )
    statements: list[nodes.Node] = [*base.rules, *(v.node for v in base.variables.values())]
    calls = (n for statement in statements for n in statement.walk() if isinstance(n, nodes.Call))
    looked_up = any(c.function == "lookup" and _reads(base, c, {variable.name}) for c in calls)
    return not (fixed or looked_up)


def _tally(rows: Mapping[str, int]) -> str:
    most = sorted(rows, key=lambda value: (-rows[value], value))
    return listing(
        (f"{show_cell(value)} ({counted(rows[value], 'row')})" for value in most), "or", 6
    )

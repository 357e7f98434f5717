"""Fitting a file to a new table's columns, where they are renamed or absent."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from fuzzylang.analysis.records import settings_of
from fuzzylang.errors import FuzzyError, listing, nearest, option
from fuzzylang.learn.refit import trimming
from fuzzylang.learn.refit.parameters import rule_label
from fuzzylang.model.build import build
from fuzzylang.model.rulebase import Input, Let, Output, RuleBase, Variable
from fuzzylang.syntax import edits, nodes, spelling
from fuzzylang.tables import headers
from fuzzylang.tables.table import Table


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
        if isinstance(variable, Output) and reads(base, variable.expression, gone):
            raise FuzzyError(f"{refusal}: the formula of `{variable.name}` needs it")
        terms = variable.terms.values()
        changes += [
            edits.remove(source, t.node) for t in terms if reads(base, t.phase or t.value, gone)
        ]
    for rule in (rule for rule in base.rules if reads(base, rule, gone)):
        labels.append(rule_label(base, rule))
        if _is_fixed(base, rule):
            raise FuzzyError(f"{refusal}: {labels[-1]}, which only you may change, needs it")
        either = rule.condition.operands if isinstance(rule.condition, nodes.Or) else ()
        left = [source[part.span] for part in either if not reads(base, part, gone)]
        if left and not any(reads(base, each, gone) for each in rule.conclusions):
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


def reads(base: RuleBase, node: nodes.Node | None, names: set[str]) -> bool:
    """Whether a rule or a part of one reads any of these, itself or through a term."""
    match node:
        case nodes.Name(text):
            return text in names
        case nodes.IsTerm(variable, _, term) | nodes.Conclusion(
            variable, "IS", nodes.Name() as term
        ):
            found = base.variables[variable.text].terms[term.text]
            return variable.text in names or reads(base, found.phase or found.value, names)
        case nodes.Rule(_, condition, conclusions):
            return any(reads(base, part, names) for part in (condition, *conclusions))
        case nodes.Pair(_, value):
            return reads(base, value, names)
    return node is not None and any(reads(base, child, names) for child in node.children())


def _is_fixed(base: RuleBase, rule: nodes.Rule) -> bool:
    """Whether only the author may change a rule: it is locked, a knock-out or a cut-off."""
    outputs = (base.variables[conclusion.output.text] for conclusion in rule.conclusions)
    return rule.locked or any(isinstance(o, Output) and o.kind.first_rule_decides for o in outputs)

"""Edits to the old file, and the rule base that results from making only some of them."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from fuzzylang.analysis.diff.file_pair import FilePair
from fuzzylang.analysis.outcomes.ranking import upstream
from fuzzylang.model.build import resolve
from fuzzylang.model.rulebase import RuleBase
from fuzzylang.syntax import nodes
from fuzzylang.syntax.parser import Parsed


@dataclass(frozen=True)
class Replacement:
    """`new` takes the place of `old`: a statement, or a line under the variable `owner`.

    An added rule goes in `after` an old rule, or else first.
    """

    old: nodes.Node | None
    new: nodes.Node | None
    owner: str | None = None
    after: nodes.Rule | None = None


@dataclass(frozen=True)
class Reordering:
    """Some of the old file's rules, in their old order and in their new."""

    old: tuple[nodes.Rule, ...]
    new: tuple[nodes.Rule, ...]


FileEdit = Replacement | Reordering


def is_other_statement(node: nodes.Node | None) -> bool:
    """Whether no module of `diff` knows this kind of statement, so it is compared as written."""
    compared = nodes.Title | nodes.Declaration | nodes.Rule | nodes.Promise | nodes.TestBlock
    return node is not None and not isinstance(node, compared | nodes.Reason | nodes.Line)


def apply_edits(files: FilePair, edits: Sequence[FileEdit]) -> RuleBase | None:
    """The old file with these edits, or None if they make no valid file without others.

    It borrows from the new file any added terms and variables that the edits use.
    """
    swaps = [edit for edit in edits if isinstance(edit, Replacement)]
    written = [node for swap in swaps if swap.new for node in swap.new.walk()]
    used = {node.text for node in written if isinstance(node, nodes.Name)}
    added = files.new.variables.keys() - files.old.variables.keys()
    borrowed = (used | upstream(files.new, *used & added)) & added
    replaced = {id(swap.old) for swap in swaps}
    kept = [statement for statement in files.old.statements if id(statement) not in replaced]
    edited = [*kept, *(swap.new for swap in swaps)]
    statements: list[Any] = [
        *(node for node in edited if isinstance(node, nodes.Title) or is_other_statement(node)),
        *_declarations(files, swaps, used),
        *(variable.node for name, variable in files.new.variables.items() if name in borrowed),
        *_rules(files.old, edits, borrowed),
        *(
            replace(rule, name=None, code=None, conclusions=(conclusion,))
            for name in sorted(borrowed)
            for rule, conclusion in files.new.conclusions(name)
        ),
    ]
    base, mistakes = resolve(files.old.source, Parsed(statements))
    return None if mistakes else base


def _declarations(
    files: FilePair, swaps: list[Replacement], used: set[str]
) -> Iterator[nodes.Declaration]:
    """The old variables after the replacements, with any new terms whose names are `used`."""
    new_nodes: dict[int, Any] = {id(swap.old): swap.new for swap in swaps}
    for name, variable in files.old.variables.items():
        lines: list[Any] = [line for line in variable.node.lines if id(line) not in new_nodes]
        lines += [swap.new for swap in swaps if swap.owner == name and swap.new]
        if newer := files.new.variables.get(name):
            lines += [
                newer.terms[t].node for t in used & newer.terms.keys() - variable.terms.keys()
            ]
        if head := new_nodes.get(id(variable.node), variable.node):
            yield replace(head, lines=tuple(lines))


def _rules(old: RuleBase, edits: Sequence[FileEdit], borrowed: set[str]) -> Iterator[nodes.Rule]:
    """The edited rules, without conclusions about `borrowed`.

    They have no names, which could clash, and no reason codes, which could be lacking.
    """
    rules = list(old.rules)
    replaced: dict[int, Any] = {}
    added: dict[int, list[Any]] = defaultdict(list)
    for edit in edits:
        if isinstance(edit, Reordering):
            places = dict(zip(map(id, edit.old), edit.new, strict=True))
            rules = [places.get(id(rule), rule) for rule in rules]
        elif edit.old:
            replaced[id(edit.old)] = edit.new
        elif isinstance(edit.new, nodes.Rule):
            added[id(edit.after)].append(edit.new)
    for place in (None, *rules):
        for rule in filter(None, (replaced.get(id(place), place), *added.get(id(place), ()))):
            kept = tuple(c for c in rule.conclusions if c.output.text not in borrowed)
            yield replace(rule, name=None, code=None, conclusions=kept)

"""A rule base in other names. Nodes keep their places, so they still quote the original file."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar, cast

from fuzzylang.analysis.records import settings_of
from fuzzylang.model.build import resolve
from fuzzylang.model.expressions import Formula
from fuzzylang.model.rulebase import Input, RuleBase
from fuzzylang.syntax import nodes
from fuzzylang.syntax.parser import Parsed

Node = TypeVar("Node", bound=nodes.Node)


def column_line(column: str) -> nodes.Setting:
    return nodes.Setting("column", (), (nodes.Text(column),))


@dataclass(frozen=True)
class Renaming:
    """New names for variables, and for terms by their variable's name and their own."""

    variables: Mapping[str, str] = field(default_factory=dict)
    terms: Mapping[tuple[str, str], str] = field(default_factory=dict)

    def base(self, base: RuleBase) -> RuleBase:
        if not self.variables and not self.terms:
            return base
        statements = [self.node(self._with_column(base, each)) for each in base.statements]
        return resolve(base.source, Parsed(statements))[0]

    def node(self, node: Node) -> Node:
        return cast(Node, self._renamed(node))

    def _with_column(self, base: RuleBase, node: nodes.Statement) -> nodes.Statement:
        """A renamed input gets a `column` line, so that it goes on reading the same column."""
        if isinstance(node, nodes.Declaration) and node.name.text in self.variables:
            variable = base.variables[node.name.text]
            if isinstance(variable, Input) and "column" not in settings_of(variable):
                return replace(node, lines=(*node.lines, column_line(variable.column)))
        return node

    def _renamed(self, node: Any) -> Any:
        match node:
            case nodes.Name(name):
                return replace(node, text=self.variables[name]) if name in self.variables else node
            case nodes.IsTerm(variable, hedges, term):
                term = self._term(variable, term)
                return nodes.IsTerm(self._renamed(variable), hedges, term, span=node.span)
            case nodes.Conclusion(output, "IS", nodes.Name() as term):
                return replace(node, output=self._renamed(output), value=self._term(output, term))
            case nodes.Declaration(_, name, _, _, lines):
                lines = tuple(self._line(name, line) for line in lines)
                return replace(self._renamed_fields(node, "name", "expression"), lines=lines)
            case nodes.Rule():
                return self._renamed_fields(node, "condition", "conclusions")
            case nodes.Pair():
                return self._renamed_fields(node, "value")
            case nodes.Title() | nodes.Reason():
                return node
            case nodes.Call(Formula.name) | nodes.Number() | nodes.Text():
                return node
            case nodes.Node():
                return self._renamed_fields(node, *vars(node))
        return tuple(map(self._renamed, node)) if type(node) is tuple else node

    def _renamed_fields(self, node: Any, *fields: str) -> Any:
        return replace(node, **{name: self._renamed(getattr(node, name)) for name in fields})

    def _line(self, owner: nodes.Name, line: nodes.Line) -> Any:
        if not isinstance(line, nodes.TermLine):
            return line
        return replace(
            self._renamed_fields(line, "definition", "phase"), name=self._term(owner, line.name)
        )

    def _term(self, owner: nodes.Name, term: nodes.Name) -> nodes.Name:
        name = self.terms.get((owner.text, term.text))
        return term if name is None else nodes.Name(name, span=term.span)

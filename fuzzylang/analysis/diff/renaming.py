"""A rule base in other names. Nodes keep their places, so they still quote the original file."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar, cast

from fuzzylang.model.build import resolve
from fuzzylang.model.expressions import Formula
from fuzzylang.model.rulebase import Input, RuleBase
from fuzzylang.syntax import nodes
from fuzzylang.syntax.parser import Parsed

Node = TypeVar("Node", bound=nodes.Node)


@dataclass(frozen=True)
class Renaming:
    """New names for variables, and for terms by their variable's name and their own."""

    variables: Mapping[str, str] = field(default_factory=dict)
    terms: Mapping[tuple[str, str], str] = field(default_factory=dict)

    def base(self, base: RuleBase) -> RuleBase:
        if not self.variables and not self.terms:
            return base
        tests = [test.node for test in base.tests]
        statements: Iterable[Any] = [*self._declarations(base), *base.rules, *base.promises, *tests]
        renamed, _ = resolve(base.source, Parsed([*map(self.node, statements)]))
        return replace(renamed, name=base.name)

    def node(self, node: Node) -> Node:
        return cast(Node, self._renamed(node))

    def _declarations(self, base: RuleBase) -> Iterable[nodes.Declaration]:
        """An input goes on reading its column, even if that went by its name."""
        for variable in base.variables.values():
            lines = variable.node.lines
            stated = any(isinstance(line, nodes.Setting) and line.key == "column" for line in lines)
            if isinstance(variable, Input) and variable.name in self.variables and not stated:
                lines += (nodes.Setting("column", (), (nodes.Text(variable.column),)),)
            yield replace(variable.node, lines=lines)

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
                return replace(self._within(node, "name", "expression"), lines=lines)
            case nodes.Rule():
                return self._within(node, "condition", "conclusions")
            case nodes.Pair():
                return self._within(node, "value")
            case nodes.Call(Formula.name) | nodes.Number() | nodes.Text():
                return node
            case nodes.Node():
                return self._within(node, *vars(node))
        return tuple(map(self._renamed, node)) if type(node) is tuple else node

    def _within(self, node: Any, *fields: str) -> Any:
        return replace(node, **{name: self._renamed(getattr(node, name)) for name in fields})

    def _line(self, owner: nodes.Name, line: nodes.Line) -> Any:
        if not isinstance(line, nodes.Term):
            return line
        return replace(self._within(line, "definition", "phase"), name=self._term(owner, line.name))

    def _term(self, owner: nodes.Name, term: nodes.Name) -> nodes.Name:
        name = self.terms.get((owner.text, term.text))
        return term if name is None else nodes.Name(name, span=term.span)

"""What can be written at a place: the grammar says which sorts of word, and the file which ones."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

from lark import Token, UnexpectedInput
from lsprotocol.types import CompletionItemKind as Kind

from fuzzylang.lsp.document import Snapshot
from fuzzylang.model.functions import FUNCTIONS
from fuzzylang.model.kinds import FORMULA, KINDS
from fuzzylang.model.operators import AGGREGATIONS, ANDS, HEDGES, ORS
from fuzzylang.model.rulebase import Input, Output, RuleBase, Variable
from fuzzylang.model.settings import INPUT_LINES, LET_LINES
from fuzzylang.model.shapes import SHAPES
from fuzzylang.model.terms import shape_names
from fuzzylang.syntax import layout, parser, spelling
from fuzzylang.syntax.diagnostics import Mistake
from fuzzylang.syntax.source import Span

_NAMES = ("NAME", "QUOTED_NAME")
_BETWEEN_VALUES = {"TEXT", "NUMBER", "COMMA", "COLON", "OPEN", "NOT", "IS", "IN", "EQUALS"}
_CHOICES: dict[str, Iterable[str]] = {
    "AND": ANDS,
    "OR": ORS,
    "IMPLICATION": ANDS,
    "AGGREGATION": AGGREGATIONS,
    "ADVERSE": ("high", "low"),
}


class Offer(NamedTuple):
    text: str
    kind: Kind
    detail: str = ""


@cache
def keywords() -> frozenset[str]:
    """The grammar's keywords, in capitals: the terminals that spell their own names."""
    terminals = parser.grammar().terminals
    return frozenset(t.name for t in terminals if f"(?i:{t.name.lower()})" in t.pattern.value)


def complete(document: Snapshot, offset: int) -> tuple[Span, list[Offer]]:
    """The word that is being typed, and what could stand in its place, likeliest first."""
    text = document.source.text
    word = _word_at(text, offset)
    if word is None:
        return Span(offset, offset), []
    # A stand-in for the word settles which statement and which line it will belong to.
    before = text[: word.start] + "_"
    statement = layout.statements(before)[-1]
    *_, line = layout.lines(before, statement)
    indented = line.start > statement.start
    reading = parser.grammar().parse_interactive(
        text[line.start : word.start], start="line" if indented else "statement"
    )
    try:
        tokens = list(reading.iter_parse())
    except (UnexpectedInput, Mistake):
        return word, []
    variables = document.base.variables.values()
    owner = {document.placed(v.node.span).start: v for v in variables}.get(statement.start)
    in_title = text[statement.start : statement.start + 8].lower() == "rulebase"
    offers = _Place(document.base, tokens, owner, indented, in_title).offers(reading.accepts())
    in_quotes = text.startswith('"', word.start, offset)
    return word, [offer for offer in offers if not in_quotes or offer.text[0] == '"']


def _word_at(text: str, offset: int) -> Span | None:
    """The word at the cursor, with any quotes around it. None in a comment."""
    start = text.rfind("\n", 0, offset) + 1
    last = ["", *layout.PIECE.findall(text, start, offset)][-1]
    if last.startswith("#"):
        return None
    if re.fullmatch(r'"(?:[^"\\]|\\.)*+|`[^`]*', last):
        rest = re.compile(rf"\w*{last[0]}").match(text, offset)
        return Span(offset - len(last), rest.end() if rest else offset)
    start = offset
    while start and f"_{text[start - 1]}".isidentifier():
        start -= 1
    return Span(start, offset)


@dataclass(frozen=True)
class _Place:
    """A place after a line's first `tokens`. `owner` is what its statement declares."""

    base: RuleBase
    tokens: list[Token]
    owner: Variable | None
    indented: bool
    in_title: bool

    @property
    def types(self) -> list[str]:
        return [token.type for token in self.tokens]

    def offers(self, accepted: set[str]) -> Iterator[Offer]:
        if self.types[-1:] == ["BECAUSE"]:
            for code, words in self.base.reasons.items():
                yield Offer(spelling.code(code), Kind.Constant, words)
            return
        values = self._values() if "TEXT" in accepted else []
        yield from (Offer(spelling.text(value), Kind.EnumMember) for value in values)
        if "NAME" in accepted and self.tokens:
            yield from self._after_is() if self._tested() else () if values else self._names()
        yield from (Offer(word, Kind.Keyword) for word in sorted(self._keywords(accepted)))

    def _keywords(self, accepted: set[str]) -> Iterable[str]:
        if self.indented and not self.tokens:
            if isinstance(self.owner, Output):
                return self.owner.kind.settings
            if self.owner:
                return INPUT_LINES if isinstance(self.owner, Input) else LET_LINES
            return ("at most",) if self.in_title else ("given", "expect")
        words = accepted & keywords()
        if self._tested():
            words -= {"CODE"}  # which is offered with each of its numbers
        capitals = words - {"MISSING", "ALWAYS"} if "IF" in self.types else {"IF", "IS"}
        return (word if word in capitals else word.lower() for word in words)

    def _variable(self, token: Token) -> Variable | None:
        return self.base.variables.get(spelling.read_name(token)) if token.type in _NAMES else None

    def _values(self) -> Iterable[str]:
        if self.types[-1:] == ["LIKE"]:
            return [test.name for test in self.base.tests]
        for token in reversed(self.tokens):
            if token.type in ("DEFAULT", "USE", "AS") or (
                token.lower() == "among" and self.indented
            ):
                return self.owner.values if self.owner else ()
            if token.type not in _BETWEEN_VALUES and token != "!=":
                defined = self.owner and token is self.tokens[0]  # a term, whatever its name
                variable = None if defined else self._variable(token)
                return variable.values if variable else ()
        return ()

    def _tested(self) -> Token | None:
        """The name before `IS`, if only `NOT` and hedges have followed."""
        for at, token in reversed(list(enumerate(self.tokens))):
            if token.type == "IS":
                return self.tokens[at - 1]
            if token.type not in ("NOT", *_NAMES):
                break
        return None

    def _after_is(self) -> Iterator[Offer]:
        tested, last = self._tested(), self.tokens[-1]
        variable = self._variable(tested) if tested else None
        if variable and (last.type in ("IS", "NOT") or last.lower() in HEDGES):
            for term in variable.terms.values():
                shape = self.base.source[term.node.definition.span]
                yield Offer(spelling.name(term.name), Kind.Constant, shape)
            if variable.terms and "THEN" not in self.types:
                yield from (Offer(hedge, Kind.Keyword, "hedge") for hedge in HEDGES)
        if isinstance(variable, Input) and variable.special_codes and last.type in ("IS", "NOT"):
            for code in variable.special_codes:
                yield Offer(f"code {spelling.number(code)}", Kind.Keyword, "this missing code")
            yield Offer("blank", Kind.Keyword, "missing, and none of its codes")

    def _names(self) -> Iterable[Offer]:
        base, types = self.base, self.types
        kind = self.owner.kind if isinstance(self.owner, Output) else FORMULA
        match types:
            case [*_, "USING"]:
                return _choices(KINDS)
            case ["DEFUZZIFY"]:
                return _choices(kind.defuzzifiers)
            case [setting] if setting in _CHOICES:
                return _choices(_CHOICES[setting])
            case ["EXPECT"]:
                return _variables(base.outputs)
            case [*_, "WITH"]:
                return _variables(v for v in (*base.inputs, *base.lets) if not v.values)
            case ["GIVEN"] | ["GIVEN", *_, "COMMA"]:
                return _variables(base.inputs)
            case [*_, "THEN" | "AND"] if "THEN" in types:
                return _variables(output for output in base.outputs if not output.expression)
            case ["NAME" | "QUOTED_NAME", "EQUALS"] if not kind.has_value_terms:
                return _shapes(self.owner)
            case ["NAME" | "QUOTED_NAME", "EQUALS", *_] if kind.has_value_terms or "PHASE" in types:
                return [*_variables(base.variables.values()), *_functions()]
            case [_, _, "EQUALS", *_] if not self.indented:
                others = (v for v in base.variables.values() if v is not self.owner)
                return [*_variables(others), *_functions()]
        in_rule = "IF" in types and "WEIGHT" not in types
        return [*_variables(base.variables.values()), *_functions()] if in_rule else ()


def _choices(words: Iterable[str]) -> Iterator[Offer]:
    return (Offer(word, Kind.EnumMember) for word in words)


def _variables(variables: Iterable[Variable]) -> Iterator[Offer]:
    for variable in variables:
        label = f": {variable.label}" if variable.label != variable.name else ""
        yield Offer(spelling.name(variable.name), Kind.Variable, variable.node.keyword + label)


def _shapes(owner: Variable | None) -> Iterator[Offer]:
    for name in shape_names():
        if (name == "among") == bool(owner and owner.values):
            signature = ", ".join(SHAPES[name].signature) if name in SHAPES else ""
            yield Offer(name, Kind.Function, f"{name}({signature or '…'})")


def _functions() -> Iterator[Offer]:
    yield from (Offer(name, Kind.Function, function.usage) for name, function in FUNCTIONS.items())
    yield Offer("lookup", Kind.Function, 'lookup(grade, "A": 0.02, "B": 0.035)')
    yield Offer("probability", Kind.Function, "probability(score)")

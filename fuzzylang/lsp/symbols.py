"""What a rule file names, and every place where it does."""

import re
from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple

from fuzzylang.model.rulebase import fold
from fuzzylang.syntax import nodes
from fuzzylang.syntax.source import Source, Span

_WORD = re.compile(r'#[^\n]*|("(?:[^"\\\n]|\\.)*"|`[^`\n]+`|[^\s()+#]+)')


class Identifier(NamedTuple):
    """A term or a value has an `owner`, its variable. A value's name is folded."""

    kind: Literal["variable", "term", "value", "rule", "reason", "test"]
    name: str
    owner: str = ""


class Mention(NamedTuple):
    symbol: Identifier
    span: Span
    defines: bool = False


def bare(source: Source, span: Span) -> Span:
    """A name or a text, without the brackets and plus signs that its node's span takes in."""
    if source.text[span.start] not in "(+":
        return span
    return next(Span(*match.span()) for match in _WORD.finditer(source.text, *span) if match[1])


def mentions(node: nodes.Node | None, owner: nodes.Name | None = None) -> Iterator[Mention]:
    """Each mention of a name within a node. Any quoted value or term line belongs to `owner`."""

    def below(parts: Iterable[nodes.Node | None], subject: nodes.Node | None) -> Iterator[Mention]:
        for part in parts:
            yield from mentions(part, subject if isinstance(subject, nodes.Name) else None)

    match node:
        case nodes.Name(name):
            yield Mention(Identifier("variable", name), node.span)
        case nodes.Text(text) if owner:
            yield Mention(Identifier("value", fold(text), owner.text), node.span)
        case nodes.IsTerm(variable, _, term) | nodes.Conclusion(
            variable, "IS", nodes.Name() as term
        ):
            yield from mentions(variable)
            yield Mention(Identifier("term", term.text, variable.text), term.span)
        case (
            nodes.IsIn(subject)
            | nodes.Conclusion(subject)
            | nodes.Assignment(subject)
            | nodes.Expect(subject)
            | nodes.Call("lookup", (subject, *_))
        ):
            yield from below(node.children(), subject)
        case nodes.Pair(nodes.Name(), value):  # as in `peak: 1`
            yield from mentions(value)
        case nodes.Declaration(_, name, _, expression, lines):
            yield Mention(Identifier("variable", name.text), name.span, True)
            yield from below((expression, *lines), name)
        case nodes.TermLine(name, definition, phase) if owner:
            yield Mention(Identifier("term", name.text, owner.text), name.span, True)
            yield from below((definition, phase), owner)
        case nodes.Setting("values" | "default" | "when missing" as key, _, arguments):
            yield from (m._replace(defines=key == "values") for m in below(arguments, owner))
        case nodes.Setting("reads", _, arguments):
            yield from below(arguments[1::2], owner)
        case nodes.Rule(name, condition, conclusions):
            if name:
                yield Mention(Identifier("rule", name.text), name.span, True)
            if node.code:
                yield Mention(Identifier("reason", node.code.text), node.code.span)
            yield from below((condition, *conclusions), None)
        case nodes.Reason(code):
            yield Mention(Identifier("reason", code.text), code.span, True)
        case nodes.TestBlock(title, like, lines):
            yield Mention(Identifier("test", title.text), title.span, True)
            if like:
                yield Mention(Identifier("test", like.text), like.span)
            yield from below(lines, None)
        case None | nodes.Title() | nodes.Setting() | nodes.Call("formula"):
            return  # the `x` of a formula is its own, and `min` in `and min` is no variable
        case _:
            yield from below(node.children(), owner)

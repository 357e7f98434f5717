"""The canonical layout. It keeps every comment and line break, and respells only keywords."""

import re
from collections.abc import Iterator

from lark import Token

from fuzzylang.syntax import nodes, parser
from fuzzylang.syntax.builder import span_of
from fuzzylang.syntax.diagnostics import RuleFileError
from fuzzylang.syntax.source import Source

INDENT = "    "
_RULE_WORDS = frozenset(
    {"IF", "THEN", "AND", "OR", "NOT", "IS", "IN", "WEIGHT", "BECAUSE", "LOCKED"}
)
_AS_TYPED = frozenset({"NAME", "QUOTED_NAME", "NUMBER", "TEXT"})
_OPERAND_ENDS = _AS_TYPED | {"CLOSE"}


def format_source(source: Source) -> str:
    """The file in canonical layout. Its line endings and byte-order mark stay as they are."""
    parsed = parser.parse(source.text)
    if parsed.diagnostics:
        raise RuleFileError(source, parsed.diagnostics)
    text = "".join(_pieces(source.text, parsed)).strip("\n")
    text = text and text + "\n"
    if parser.parse(text).statements != parsed.statements:
        raise AssertionError(f"formatting would change the meaning of {source.name}")
    mark = "\ufeff" if source.text.startswith("\ufeff") else ""
    return mark + (text.replace("\n", "\r\n") if "\r\n" in source.text else text)


def format_text(text: str) -> str:
    return format_source(Source(text))


def _pieces(text: str, parsed: parser.Parsed) -> Iterator[str]:
    statements = {statement.span.start: statement for statement in parsed.statements}
    any_case = _any_case(parsed.statements)
    end = int(text.startswith("\ufeff"))
    above: nodes.Statement | None = None
    for tokens in parsed.tokens:
        line = span_of(tokens[0], tokens[-1])
        statement = statements.get(line.start)
        gap = text[end : line.start]
        if statement:
            yield _gap(gap, "", above is None, _apart(above, statement))
            above = statement
        else:
            yield _gap(gap, INDENT)
        yield from _line(text, tokens, any_case, isinstance(above, nodes.Rule), not statement)
        end = line.end
    yield _gap(text[end:] + "\n", "", above is None)


def _any_case(statements: list[nodes.Statement]) -> set[int]:
    """Where the functions, shapes and hedges start: names, but not case-sensitive ones."""
    starts = set()
    for node in (node for statement in statements for node in statement.walk()):
        if isinstance(node, nodes.Call):
            starts.add(node.function_span.start)
        elif isinstance(node, nodes.IsTerm):
            starts.update(hedge.span.start for hedge in node.hedges)
    return starts


def _apart(above: nodes.Statement | None, below: nodes.Statement) -> bool:
    """A blank line stands around a statement with indented lines, and between different kinds."""
    return type(above) is not type(below) or any(getattr(s, "lines", ()) for s in (above, below))


def _gap(gap: str, indent: str, at_top: bool = False, apart: bool = False) -> str:
    """What stands between two lines of code: comments, and at most one blank line in a row."""
    trailing, *between, _ = (("\n" if at_top else "") + gap).split("\n")
    rows = [_own_line(row, indent) for row in between]
    if apart and "" not in rows:
        owned_above = max((i + 1 for i, row in enumerate(rows) if row[0] == " "), default=0)
        rows.insert(owned_above, "")
    if at_top:
        rows = [row.lstrip() for row in rows]
    comment = trailing.strip() and "  " + trailing.strip()
    return re.sub(r"\n{3,}", "\n\n", "\n".join([comment, *rows, indent]))


def _own_line(row: str, indent: str) -> str:
    """A comment in the first column stays there; an indented one takes the usual indent."""
    if not row.strip():
        return ""
    return ((indent or INDENT) if row[0].isspace() else "") + row.strip()


def _line(
    text: str, tokens: list[Token], any_case: set[int], in_rule: bool, indented: bool
) -> Iterator[str]:
    depth, tight = 0, True
    previous = None
    for token in tokens:
        depth -= token.type == "CLOSE"
        gap = text[previous.end_pos : token.start_pos] if previous else ""
        if "\n" in gap:
            closing = token.type == "CLOSE" and indented
            levels = indented + depth + (in_rule or not (depth or closing))
            yield _gap(gap, INDENT * levels)
        elif not (tight or _clings(token, previous)):
            yield " "
        yield _spelt(token, in_rule, token.start_pos in any_case)
        is_sign = token.type == "SIGN" and not (previous and previous.type in _OPERAND_ENDS)
        tight = is_sign or token.type == "OPEN"
        depth += token.type == "OPEN"
        previous = token


def _clings(token: Token, previous: Token | None) -> bool:
    if token.type == "OPEN":
        return previous is not None and previous.type in ("NAME", "QUOTED_NAME")
    return token.type in ("CLOSE", "COMMA", "COLON")


def _spelt(token: Token, in_rule: bool, any_case: bool) -> str:
    if token.type == "IS" or (in_rule and token.type in _RULE_WORDS):
        return token.type
    return str(token) if token.type in _AS_TYPED and not any_case else token.lower()

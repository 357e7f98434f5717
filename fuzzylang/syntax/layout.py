"""Cutting a file into statements, and a statement into the lines that are parsed one by one."""

import re
from collections.abc import Iterator

from fuzzylang.syntax.source import Span

_STATEMENT = re.compile(r"(?:^\ufeff|^(?!\ufeff))([^\s#])", re.MULTILINE)
_GAP = r"(?:\s|#[^\n]*+)*+"
_RULE = re.compile(rf"(?:`[^`\n]*`|[^\s:#]++){_GAP}:|if(?!\w)", re.IGNORECASE)

# Text and quoted names come whole, so that a `#` or a bracket inside one is not taken for itself.
PIECE = re.compile(r'"(?:[^"\\\n]|\\.)*+"?|`[^`\n]*`?|#[^\n]*|[(),\n]|[^\s"`#(),]+')


def statements(text: str) -> list[Span]:
    """Each statement with the comments and blanks after it; first, anything before them all."""
    starts = [match.start(1) for match in _STATEMENT.finditer(text)]
    edges = [int(text.startswith("\ufeff")), *starts, len(text)]
    return list(map(Span, edges, edges[1:]))


def lines(text: str, statement: Span) -> Iterator[Span]:
    """A rule is one line. Any other line runs on only inside brackets or after a comma."""
    is_rule = _RULE.match(text, *statement) is not None
    start, end, depth, last = -1, 0, 0, ""
    for match in PIECE.finditer(text, *statement):
        piece = match[0]
        if piece == "\n":
            if start >= 0 and not is_rule and depth <= 0 and last != ",":
                yield Span(start, end)
                start, depth = -1, 0
        elif piece[0] != "#":
            start = match.start() if start < 0 else start
            end, last = match.end(), piece
            depth += (piece == "(") - (piece == ")")
    if start >= 0:
        yield Span(start, end)

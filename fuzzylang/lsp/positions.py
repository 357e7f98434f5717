"""Between offsets in a text and the protocol's lines and columns."""

import re
from bisect import bisect_left, bisect_right

from lsprotocol import types as lsp

from fuzzylang.syntax.edits import Edit
from fuzzylang.syntax.source import Span

_CODECS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}


class Positions:
    """Columns count units of the agreed encoding. Only CR and LF end a line: pygls's own
    conversions also break at form feeds and U+2028, which editors do not."""

    def __init__(self, text: str, encoding: str) -> None:
        self.text = text
        self._codec, self._width = _CODECS[encoding]
        self.starts = [0, *(match.end() for match in re.finditer(r"\r\n?|\n", text))]

    def units(self, text: str) -> int:
        return len(text.encode(self._codec, "surrogatepass")) // self._width

    def line(self, number: int) -> str:
        end = self.starts[number + 1] if number + 1 < len(self.starts) else None
        return self.text[self.starts[number] : end].rstrip("\r\n")

    def offset(self, position: lsp.Position) -> int:
        """A position past the end of a line, or of the text, stands for that end."""
        if position.line >= len(self.starts):
            return len(self.text)
        line = self.line(position.line)
        column = bisect_left(
            range(len(line)), position.character, key=lambda n: self.units(line[:n])
        )
        return self.starts[position.line] + column

    def position(self, offset: int) -> lsp.Position:
        line = bisect_right(self.starts, offset) - 1
        return lsp.Position(line, self.units(self.text[self.starts[line] : offset]))

    def range(self, span: Span) -> lsp.Range:
        return lsp.Range(self.position(span.start), self.position(span.end))

    def edit(self, edit: Edit) -> lsp.TextEdit:
        return lsp.TextEdit(self.range(edit.span), edit.text)

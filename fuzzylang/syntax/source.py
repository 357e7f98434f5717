"""A rule file's text, and places in it."""

import hashlib
import re
from bisect import bisect_right
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from fuzzylang.errors import FuzzyError

MAX_SIZE = 10_000_000


class Span(NamedTuple):
    """Offsets of characters in `Source.text`; `end` is one past the last."""

    start: int
    end: int


@dataclass(frozen=True)
class Source:
    """The text exactly as saved, with any byte-order mark and its own line endings."""

    text: str
    name: str = "<text>"

    @classmethod
    def read(cls, path: Path) -> "Source":
        with path.open("rb") as stream:
            return cls.decode(stream.read(MAX_SIZE + 1), str(path))

    @classmethod
    def decode(cls, data: bytes, name: str) -> "Source":
        if len(data) > MAX_SIZE:
            raise FuzzyError(f"{name} is larger than the {MAX_SIZE:,} bytes a rule file may have")
        try:
            return cls(data.decode(), name)
        except UnicodeDecodeError as error:
            line = data.count(b"\n", 0, error.start) + 1
            raise FuzzyError(
                f"{name}:{line}: this is not UTF-8 text; save it again with the encoding UTF-8"
            ) from None

    def __getitem__(self, span: Span) -> str:
        return self.text[span.start : span.end]

    @cached_property
    def sha256(self) -> str:
        """Of the text with LF line endings, so that it is the same however git checks it out."""
        text = self.text.replace("\r\n", "\n")
        return hashlib.sha256(text.encode(errors="replace")).hexdigest()

    @property
    def newline(self) -> str:
        """The line ending for lines that are added to this text."""
        return "\r\n" if "\r\n" in self.text else "\n"

    @cached_property
    def line_starts(self) -> list[int]:
        first = int(self.text.startswith("\ufeff"))
        return [first, *(match.end() for match in re.finditer("\n", self.text))]

    def position(self, offset: int) -> tuple[int, int]:
        """The line and column of an offset, both from 1."""
        line = max(bisect_right(self.line_starts, offset), 1)
        return line, max(offset - self.line_starts[line - 1], 0) + 1

    def line(self, number: int) -> str:
        starts = self.line_starts
        end = starts[number] if number < len(starts) else len(self.text)
        return self.text[starts[number - 1] : end].rstrip("\r\n")

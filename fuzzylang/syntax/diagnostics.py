"""The one record of anything wrong with a rule file, and how it is shown."""

import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from fuzzylang.errors import FuzzyError, listing, nearest
from fuzzylang.syntax.source import Source, Span

_CONTEXT = 100


@dataclass(frozen=True)
class Diagnostic:
    """`fix` is text to put in place of the span; `example` holds applicants who show the fault."""

    severity: Literal["error", "warning", "note"]
    code: str
    span: Span
    message: str
    hint: str = ""
    fix: str | None = None
    example: tuple[Mapping[str, float | str | None], ...] = ()

    def render(self, source: Source) -> str:
        number, column = source.position(self.span.start)
        line = source.line(number)
        start = column - 1
        end = start + min(self.span.end - self.span.start, _CONTEXT)
        before = _printable(line[max(start - _CONTEXT, 0) : start]).lstrip()
        marked = _printable(line[start:end])
        lines = [
            f"{self.severity}[{self.code}]: {_printable(self.message)}",
            f"  {source.name}:{number}:{column}",
            f"  {before}{marked}{_printable(line[end : end + _CONTEXT])}",
            f"  {' ' * _width(before)}{'^' * max(_width(marked), 1)}",
        ]
        if self.hint:
            lines.append(f"  hint: {_printable(self.hint)}")
        return "\n".join(lines)


def error(code: str, span: Span, message: str, hint: str) -> Diagnostic:
    return Diagnostic("error", code, span, message, hint)


def warning(code: str, span: Span, message: str, hint: str) -> Diagnostic:
    return Diagnostic("warning", code, span, message, hint)


def unknown(
    code: str, span: Span, message: str, word: str, known: Iterable[str], otherwise: str = ""
) -> Diagnostic:
    """An error about a word that is none of the `known` ones, which are spelt as in a file."""
    choices = list(known)
    if guess := nearest(word, choices):
        return Diagnostic("error", code, span, message, f"did you mean {_quoted(guess)}?", guess)
    return error(code, span, message, otherwise or f"use {listing(map(_quoted, choices))}")


class Mistake(Exception):
    """Abandons one line of a file; whoever catches it carries on with the next."""

    def __init__(self, diagnostic: Diagnostic) -> None:
        super().__init__(diagnostic.message)
        self.diagnostic = diagnostic


class RuleFileError(FuzzyError):
    """A rule file has mistakes. `diagnostics` holds them all."""

    def __init__(self, source: Source, diagnostics: Sequence[Diagnostic]) -> None:
        super().__init__(source, diagnostics)
        self.source = source
        self.diagnostics = tuple(diagnostics)

    def __str__(self) -> str:
        return "\n\n".join(found.render(self.source) for found in self.diagnostics)


def _quoted(word: str) -> str:
    return word if word[:1] in '`"' else f"`{word}`"


def _printable(text: str) -> str:
    return "".join(c if c.isprintable() else " " if c.isspace() else "\ufffd" for c in text)


def _width(text: str) -> int:
    """How many cells of a terminal the text takes."""
    return sum(
        0 if unicodedata.combining(c) else 1 + (unicodedata.east_asian_width(c) in "WF")
        for c in text
    )

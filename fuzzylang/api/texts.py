"""A rule file's text, for a front that holds the text itself, mistakes and all."""

from os import PathLike
from pathlib import Path

from fuzzylang.api.rules import Rules
from fuzzylang.errors import FuzzyError
from fuzzylang.model import build
from fuzzylang.syntax.diagnostics import RuleFileError
from fuzzylang.syntax.source import Source


def read_text(path: str | PathLike[str]) -> str:
    """A rule file's text, exactly as saved. One that is too large, or not UTF-8, is refused."""
    return Source.read(Path(path)).text


def parse_named(text: str, name: str) -> Rules:
    """As `fuzzylang.parse`, with the `name` that messages and reports give the file."""
    return Rules(build.parse(text, name))


def mistakes_in(error: FuzzyError) -> list[tuple[int, str]]:
    """The line and message of each mistake that stopped a text from being parsed."""
    if not isinstance(error, RuleFileError):
        raise error
    return [(error.source.position(d.span.start)[0], d.message) for d in error.diagnostics]

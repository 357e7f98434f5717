"""Fuzzy IF-THEN rule bases as text: `load` or `parse` one, then `infer` with it."""

from os import PathLike
from typing import TYPE_CHECKING

from fuzzylang.errors import FuzzyError

if TYPE_CHECKING:
    from fuzzylang.api import Rules

__all__ = ["FuzzyError", "load", "parse"]
__version__ = "0.1.0"


def load(path: str | PathLike[str]) -> "Rules":
    """Read a rule file. If it has mistakes, a FuzzyError lists them all."""
    from fuzzylang.api import Rules
    from fuzzylang.model import build

    return Rules(build.load(path))


def parse(text: str) -> "Rules":
    """As `load`, from the text itself."""
    from fuzzylang.api import Rules
    from fuzzylang.model import build

    return Rules(build.parse(text))

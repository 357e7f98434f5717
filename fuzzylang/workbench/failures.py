"""Any failure as a sentence for the page, with options worded as the page's controls are."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import TypeVar

from fuzzylang.errors import FuzzyError, option_spelling
from fuzzylang.workbench.folder import Folder

_Result = TypeVar("_Result")

# The labels of the page's controls, where they are not simply the keyword in words.
_CONTROLS = {
    "decimal": "Decimal mark",
    "dates": "Order of dates",
    "header": "First row has names",
    "target": "Outcome column",
    "bad": "Bad outcome",
    "good": "Good outcome",
    "frame": "Table",
    "outcome": "Kind of outcome",
    "order": "Grades from best to worst",
    "drop": "Leave out",
    "keep": "Use",
    "by": "Segments",
    "max_rules": "Most rules",
    "add_rules": "Most new rules",
    "only": "What may change",
    "map": "Read from",
    "scale": "Multiply by",
    "without": "Do without",
    "match_quantiles": "Match to the old table",
    "source": "Old table",
    "add_input": "New columns",
    "outcomes": "Use the outcomes",
    "special": "Special codes",
}
# In a message, these only stand for what the user is to type.
_PLACEHOLDERS = ("COLUMN", "COL", "VALUE", "NAME", "DATA", "FILE", "G", "L", "N")
_VALUES = {"dmy": "day first", "mdy": "month first", "ymd": "year first"}


@dataclass(frozen=True)
class OfferedOption:
    """An option that a message names, so that the page can offer it as a control."""

    keyword: str
    value: object
    label: str


@dataclass
class Failure(Exception):
    """`kind` is the class of the error, such as `Cancelled` or `RuleFileError`."""

    message: str
    kind: str
    choices: list[OfferedOption] = field(default_factory=list)


def attempt(folder: Folder, action: Callable[[], _Result]) -> _Result:
    """The action's result. Whatever goes wrong in it is raised as a `Failure`."""
    with options_as_controls() as failure:
        try:
            return action()
        except Exception as error:
            raise failure(folder.shortened(_sentence(error)), type(error).__name__) from error


@contextmanager
def options_as_controls() -> Iterator[Callable[[str, str], Failure]]:
    """Within the block, messages name options as the page's controls.

    It yields a function that makes a `Failure`, with the options that its message names as choices.
    """
    named: dict[str, OfferedOption] = {}

    def spell(keyword: str, value: object) -> str:
        label = control_words(keyword, value)
        named[f"“{label}”"] = OfferedOption(keyword, value, label)
        return f"“{label}”"

    def failure(message: str, kind: str) -> Failure:
        return Failure(message, kind, [each for words, each in named.items() if words in message])

    before = option_spelling.set(spell)
    try:
        yield failure
    finally:
        option_spelling.reset(before)


def control_words(keyword: str, value: object) -> str:
    """An option as the page labels it, such as `Decimal mark: comma`."""
    if isinstance(value, dict):
        return ", ".join(f"Read {name} from {header}" for name, header in value.items())
    label = _CONTROLS.get(keyword, keyword.replace("_", " ").capitalize())
    if isinstance(value, bool):
        return f"{label}: {'yes' if value else 'no'}"
    if isinstance(value, list):
        return f"{label}: {', '.join(map(str, value))}"
    if value is None or value in _PLACEHOLDERS:
        return label
    return f"{label}: {_VALUES.get(str(value), value)}"


def _sentence(error: Exception) -> str:
    if isinstance(error, FuzzyError):
        return str(error)
    if isinstance(error, OSError):
        return f"{error.filename or 'a file'} cannot be used: {error.strerror or error}"
    if isinstance(error, MemoryError):
        return "this needs more memory than the computer has free"
    logging.getLogger(__name__).exception("a request failed")
    return (
        f"fuzzylang itself failed here ({type(error).__name__}: {error}). Your work is unharmed; "
        "the window that runs the workbench has the details"
    )

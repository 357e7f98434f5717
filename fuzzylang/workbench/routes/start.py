"""The Start screen: the shipped examples, and a first look at a table."""

from dataclasses import dataclass

import msgspec

from fuzzylang.api.examples import copy_example, example_summaries
from fuzzylang.api.previewing import preview_table, sheet_names
from fuzzylang.errors import FuzzyError
from fuzzylang.workbench.failures import options_as_controls
from fuzzylang.workbench.folder import Folder
from fuzzylang.workbench.routes.files import Nothing
from fuzzylang.workbench.routing import call
from fuzzylang.workbench.work import Work


class Example(msgspec.Struct):
    name: str


@dataclass(frozen=True)
class Copied:
    file: str
    table: str


def examples(folder: Folder, ask: Nothing) -> dict[str, str]:
    return example_summaries()


def use_example(folder: Folder, ask: Example) -> Copied:
    """Copy an example into a new folder of its own name."""
    if ask.name not in example_summaries():
        raise FuzzyError(f"no example is called {ask.name}")
    home = folder.root / folder.unused(ask.name)
    home.mkdir()
    return Copied(*(f"{home.name}/{path.name}" for path in copy_example(ask.name, home)))


def preview(folder: Folder, ask: Work) -> dict[str, object]:
    """A table's first rows. Its `doubt` says what is ambiguous, with options to settle it."""
    with options_as_controls() as failure:
        found = preview_table(ask.data(folder), ask.rules_if_valid(folder), **ask.options)
    return vars(found) | {
        "doubt": found.doubt and failure(folder.shortened(found.doubt), "Ambiguous")
    }


def sheets(folder: Folder, ask: Work) -> list[str]:
    return sheet_names(ask.data(folder))


ROUTES = [call(examples), call(use_example), call(preview), call(sheets)]

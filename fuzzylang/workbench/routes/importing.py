"""Importing a scorecard, or a model from another tool."""

import re
from typing import Literal

import msgspec

from fuzzylang import convert_model
from fuzzylang.errors import FuzzyError, option
from fuzzylang.workbench.folder import MODELS, TABLES, Folder
from fuzzylang.workbench.keywords import Keywords
from fuzzylang.workbench.routing import call


class ImportKeywords(Keywords):
    sheet: str | None = None
    decimal: Literal["point", "comma"] | None = None
    special: str | None = None
    dialect: str | None = None
    block: str | None = None
    encoding: str | None = None


class OfModel(msgspec.Struct):
    file: str
    options: ImportKeywords = msgspec.field(default_factory=ImportKeywords)


def import_model(folder: Folder, ask: OfModel) -> dict[str, object]:
    """The text of the rule file that importing would give, with notes. Nothing is written."""
    options = ask.options.given
    options["special"] = _codes(ask.options.special or "") or None
    found = convert_model(folder.path(ask.file, MODELS + TABLES), **options)
    return {"text": found.text, "notes": [folder.shortened(note) for note in found.notes]}


def _codes(typed: str) -> list[float]:
    try:
        return [float(code) for code in re.findall(r"[^;,\s]+", typed.replace("\u2212", "-"))]
    except ValueError:
        raise FuzzyError(f"{option('special')} must be numbers, such as -9; -8") from None


ROUTES = [call(import_model)]

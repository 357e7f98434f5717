"""From another tool's model to a rule file."""

import re
import unicodedata
from pathlib import Path

from fuzzylang.errors import FuzzyError
from fuzzylang.interop.foreign import Converted, Refusal, System
from fuzzylang.interop.importing import fcl, fis, fll
from fuzzylang.interop.importing.rule_file import write_rule_file
from fuzzylang.syntax.source import MAX_SIZE
from fuzzylang.tables.source import Source

_OPENINGS = {
    "fis": r"\[System\]",
    "fcl": r"FUNCTION_BLOCK\b",
    "fll": r"(?:Engine|InputVariable)[ \t]*:",
}


def import_file(
    path: Path, encoding: str | None = None, dialect: str | None = None, block: str | None = None
) -> Converted:
    source = Source(path, encoding)
    with source.text() as stream:
        text = stream.read(MAX_SIZE + 1)
    converted = import_text(text, source.name, dialect, block)
    return Converted(converted.text, (*source.remarks.values(), *converted.notes))


def import_text(
    text: str, name: str, dialect: str | None = None, block: str | None = None
) -> Converted:
    """The format is the one that the name ends in or, failing that, the one the text opens with.

    `dialect` is the tool whose meaning an FCL or FIS file has, where the file itself misleads.
    `block` chooses among an FCL file's function blocks.
    """
    if len(text) > MAX_SIZE:
        raise FuzzyError(f"{name} is longer than the {MAX_SIZE:,} characters a model may have")
    text = re.sub(r"\r\n?", "\n", text.removeprefix("\ufeff")).removesuffix("\x1a")
    text = unicodedata.normalize("NFC", text)
    try:
        return write_rule_file(_read(text, name, dialect, block), Path(name).name)
    except Refusal as refusal:
        raise FuzzyError(refusal.render(name)) from None


def _read(text: str, name: str, dialect: str | None, block: str | None) -> System:
    suffix = Path(name).suffix[1:].lower()
    opened = (f for f, opening in _OPENINGS.items() if re.search(rf"(?im)^[ \t]*{opening}", text))
    format_ = suffix if suffix in _OPENINGS else next(opened, None)
    if format_ is None:
        raise Refusal(0, "this is not an FLL, FIS or FCL model")
    reader = {"fll": fll, "fis": fis, "fcl": fcl}[format_]
    if dialect and dialect not in reader.TOOLS:
        raise Refusal(0, f"{dialect} is not a dialect of {format_.upper()}")
    if format_ == "fcl":
        return fcl.read(text, dialect, block)
    if block:
        raise Refusal(0, "only an FCL file has function blocks to choose from")
    return fis.read(text, dialect) if format_ == "fis" else fll.read(text)

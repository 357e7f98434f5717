"""Reading and saving a rule file. The page sees plain line feeds; the file keeps its own style."""

import hashlib
import os
import re
import threading
from dataclasses import dataclass
from pathlib import Path

from fuzzylang.api.texts import read_text
from fuzzylang.errors import FuzzyError
from fuzzylang.files import replacing

_MARK = "\ufeff"
_SAVING = threading.Lock()


class ChangedOnDisk(FuzzyError):
    """The file is no longer the one that the edits began from."""


@dataclass(frozen=True)
class Saved:
    """A file's text as the page shows it. Its `version` is None if there is no such file."""

    text: str
    version: str | None


def read(path: Path) -> Saved:
    exact = _exact(path)
    if exact is None:
        return Saved("", None)
    return Saved(as_shown(exact), hashlib.sha256(exact.encode()).hexdigest())


def as_saved(path: Path, text: str) -> str:
    """The page's text with the file's byte-order mark and line endings."""
    exact = _exact(path) or ""
    if as_shown(exact) == text:
        return exact
    mark = _MARK if exact.startswith(_MARK) else ""
    return mark + as_shown(text).replace("\n", "\r\n" if "\r\n" in exact else "\n")


def save(path: Path, text: str, over: str | None) -> Saved:
    """Replace the file whole, if it is still the version `over`."""
    with _SAVING:
        now = read(path)
        if now.version is not None and now.text == text:
            return now
        if now.version is not None and now.version != over:
            raise ChangedOnDisk(f"{path.name} was changed elsewhere, so it was not overwritten")
        if now.version is not None and not os.access(path, os.W_OK):
            raise FuzzyError(f"{path.name} is read-only; save a copy under another name")
        write_durably(path, as_saved(path, text).encode())
        return read(path)


def write_durably(path: Path, content: bytes) -> None:
    """Replace a file so that, even after a power cut, it is either the old one or the new."""
    with replacing(path) as stream:
        stream.write(content)
        stream.flush()
        os.fsync(stream.fileno())


def _exact(path: Path) -> str | None:
    try:
        return read_text(path)
    except FileNotFoundError:
        return None


def as_shown(text: str) -> str:
    """A file's text as the page shows it: with plain line feeds, and no byte-order mark."""
    return re.sub(r"\r\n?", "\n", text.removeprefix(_MARK))

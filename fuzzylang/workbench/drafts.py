"""Unsaved work, kept in the folder. Each browser tab has a draft of its own for each file."""

import hashlib
from pathlib import Path

import msgspec

from fuzzylang.workbench.folder import Folder
from fuzzylang.workbench.saving import write_durably


class UnsavedWork(msgspec.Struct):
    """`text` was edited from the saved version `base`, at `time` in milliseconds since 1970."""

    file: str
    tab: str
    text: str
    base: str | None
    time: float


def keep(folder: Folder, draft: UnsavedWork) -> None:
    write_durably(_path(folder, draft.file, draft.tab), msgspec.json.encode(draft))


def drop(folder: Folder, file: str, tab: str) -> None:
    if folder.has_own("drafts"):
        _path(folder, file, tab).unlink(missing_ok=True)


def drafts(folder: Folder) -> list[UnsavedWork]:
    """Every draft in the folder, the newest first."""
    found = []
    for path in folder.own("drafts").glob("*.json") if folder.has_own("drafts") else ():
        try:
            content = folder.own("drafts", path.name).read_bytes()
            found.append(msgspec.json.decode(content, type=UnsavedWork))
        except (ValueError, FileNotFoundError):  # not one of ours, or dropped just now
            continue
    return sorted(found, key=lambda draft: -draft.time)


def _path(folder: Folder, file: str, tab: str) -> Path:
    name = hashlib.sha256(msgspec.json.encode([file, tab])).hexdigest()[:32]
    return folder.own("drafts", f"{name}.json")

"""The folder that the workbench was opened on. Every file that a request names is found here."""

import hashlib
import os
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, count, islice
from pathlib import Path, PurePosixPath

from fuzzylang.errors import FuzzyError, listing

RULES = (".fuzz",)
TABLES = (
    *(".csv", ".tsv", ".txt", ".xlsx", ".xlsm", ".xlsb", ".xls", ".ods", ".parquet"),
    *(".json", ".jsonl", ".ndjson", ".yaml", ".yml", ".gz"),
)
MODELS = (".fll", ".fis", ".fcl", ".pmml", ".xml")

_DEEPEST, _MOST_FOLDERS, _MOST_LISTED = 3, 2_000, 2_000


@dataclass(frozen=True)
class Entry:
    """A file, by its path within the folder. Its `stamp` changes whenever it does."""

    name: str
    stamp: str


class Folder:
    """The served folder. `identity` lets a tab notice that the server is now on another one."""

    def __init__(self, root: Path) -> None:
        self.root = root.resolve()
        self.identity = hashlib.sha256(bytes(self.root)).hexdigest()[:16]

    def path(self, name: str, suffixes: tuple[str, ...] = RULES + TABLES + MODELS) -> Path:
        """The real path of a file that the page names, which need not exist.

        One that is hidden, or is outside the folder once links are followed, is refused.
        """
        parts = PurePosixPath(name.replace("\\", "/")).parts
        if not parts or "\0" in name or parts[0].startswith("/") or any(map(_is_hidden, parts)):
            raise self._outside(name)
        path = self._within(self.root.joinpath(*parts), name)
        if any(map(_is_hidden, path.relative_to(self.root).parts)):
            raise self._outside(name)
        if path.suffix.lower() not in suffixes:
            endings = listing(suffixes, limit=len(suffixes))
            raise FuzzyError(f"{name} cannot be used here: its name must end in {endings}")
        if path.exists() and not path.is_file():
            raise FuzzyError(f"{name} is not an ordinary file")
        return path

    def unused(self, name: str) -> str:
        """This name if nothing has it, or else the first of `name 2.csv`, `name 3.csv`, ..."""
        wanted = PurePosixPath(name)
        others = (str(wanted.with_stem(f"{wanted.stem} {number}")) for number in count(2))
        return next(one for one in chain([name], others) if not os.path.lexists(self.root / one))

    def own(self, *parts: str) -> Path:
        """A path within `.fuzzylang`, the workbench's own folder, which git is told to ignore."""
        home = self._within(self.root / ".fuzzylang", ".fuzzylang")
        path = self._within(home.joinpath(*parts), ".fuzzylang")
        path.parent.mkdir(parents=True, exist_ok=True)
        if not os.path.lexists(home / ".gitignore"):
            (home / ".gitignore").write_text("*\n")
        return path

    def has_own(self, name: str) -> bool:
        """Whether `own(name)` exists. It creates nothing, so a read-only folder can be used."""
        return (self.root / ".fuzzylang" / name).exists()

    def shortened(self, message: str) -> str:
        """A message with its paths made relative to the folder."""
        return message.replace(f"{self.root}{os.sep}", "")

    def entries(self, suffixes: tuple[str, ...]) -> list[Entry]:
        """The files of these kinds, those at the top first."""
        found = islice(self._walk(suffixes), _MOST_LISTED)
        return sorted(found, key=lambda entry: (entry.name.count("/"), entry.name.casefold()))

    def _walk(self, suffixes: tuple[str, ...]) -> Iterator[Entry]:
        for place, folders, files in islice(os.walk(self.root), _MOST_FOLDERS):
            here = Path(place).relative_to(self.root)
            deeper = folders if len(here.parts) < _DEEPEST else []
            folders[:] = [name for name in deeper if not _is_hidden(name)]
            for file in files:
                if file.lower().endswith(suffixes) and not file.startswith("~$"):  # Excel's locks
                    name = (here / file).as_posix()
                    try:
                        name.encode()
                        yield Entry(name, stamp(self.path(name, suffixes)))
                    except (FuzzyError, OSError, UnicodeEncodeError):
                        continue

    def _within(self, path: Path, name: str) -> Path:
        real = Path(os.path.realpath(path))
        if not real.is_relative_to(self.root):
            raise self._outside(name)
        return real

    def _outside(self, name: str) -> FuzzyError:
        return FuzzyError(
            f"{name} is hidden or outside the folder {self.root.name}, "
            "so the workbench does not touch it"
        )


def stamp(path: Path) -> str:
    found = path.stat()
    return f"{found.st_mtime_ns}-{found.st_size}"


def _is_hidden(part: str) -> bool:
    """Whether a part of a path is a dot file or, on Windows, a drive or a file's stream."""
    return part.startswith(".") or (os.name == "nt" and ":" in part)

"""The bytes of a file that the library can only write to disk."""

from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

from fuzzylang.workbench.folder import Folder


def written(folder: Folder, name: str, write: Callable[[Path], object]) -> bytes:
    """The bytes that `write` puts in a temporary file of this name."""
    with TemporaryDirectory(dir=folder.own("scratch").parent) as place:
        path = Path(place, name)
        write(path)
        return path.read_bytes()

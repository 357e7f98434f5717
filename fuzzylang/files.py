"""Replacing a file whole or not at all."""

import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from fuzzylang.errors import FuzzyError


def refuse_overwrite(target: Path, data: Iterable[Path]) -> None:
    """Stop a command from writing over a file that it reads, also through `-`."""
    read = (Path("/dev/stdin") if str(path) == "-" else path for path in data)
    if target.is_file() and any(path.exists() and target.samefile(path) for path in read):
        raise FuzzyError(f"{target} is a file that this command reads; give -o another name")


@contextmanager
def replacing(target: Path) -> Iterator[BinaryIO]:
    """A stream whose bytes take the place of `target` only if the block ends without an error."""
    if target.exists() and not target.is_file():  # a device or a pipe has nothing to keep
        with target.open("wb") as stream:
            yield stream
        return
    real = target.resolve()
    draft = real.with_name(f".{real.name[:100]}.{os.urandom(4).hex()}.tmp")
    try:
        with draft.open("xb") as stream:
            if real.exists():
                shutil.copymode(real, draft)
            yield stream
        draft.replace(real)
    except OSError as error:
        if error.filename not in (None, str(draft)):
            raise
        raise FuzzyError(f"cannot write {target}: {error.strerror or error}") from error
    finally:
        draft.unlink(missing_ok=True)


def write_text(target: Path, text: str) -> None:
    """Replace a file with UTF-8 text, line endings as they are."""
    with replacing(target) as stream:
        stream.write(text.encode())

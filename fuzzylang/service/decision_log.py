"""The log of decisions: readable by its owner alone, only appended to, and made of whole lines."""

import json
import os
import stat
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from fuzzylang.errors import FuzzyError

if sys.platform != "win32":
    import fcntl

_LINE_START = b'{"decision_id":'
_OWNER_ONLY = 0o600
_BLOCK = 1 << 16


class DecisionLog:
    """Appends to the log. Each write opens it by name, so it may be rotated by renaming.

    Several copies of the service may share one file, since each write takes a lock.
    """

    def __init__(self, path: Path) -> None:
        self.path = path
        self._left_at: tuple[int, int] | None = None  # the file, and its size, after our last write
        try:
            self.append(b"")
        except OSError as error:
            raise FuzzyError(f"cannot write {path}: {error.strerror}") from None

    def append(self, lines: bytes) -> None:
        """Hand all of the lines to the operating system, or else none and raise an error."""
        with self._opened() as file:
            found = os.fstat(file)
            if not stat.S_ISREG(found.st_mode):  # a pipe or a device is not ours to mend
                _write_all(file, lines)
                return
            size = found.st_size
            if (found.st_ino, size) != self._left_at:
                size = self._mend(file, size)
            if found.st_mode & 0o077 and sys.platform != "win32":
                os.fchmod(file, _OWNER_ONLY)
            try:
                _write_all(file, lines)
            except OSError:
                with suppress(OSError):  # if this fails too, the next write mends the file
                    os.ftruncate(file, size)
                raise
            self._left_at = found.st_ino, size + len(lines)

    @contextmanager
    def _opened(self) -> Iterator[int]:
        flags = os.O_WRONLY | os.O_APPEND | os.O_CREAT | getattr(os, "O_BINARY", 0)
        file = os.open(self.path, flags, _OWNER_ONLY)
        try:
            if sys.platform != "win32":
                fcntl.flock(file, fcntl.LOCK_EX)
            yield file
        finally:
            os.close(file)

    def _mend(self, file: int, size: int) -> int:
        """Remove a last line that a crash left incomplete, and return the file's size.

        Nothing is lost, since a decision is sent only after its line is written.
        """
        with self.path.open("rb") as stream:
            if not os.path.sameopenfile(file, stream.fileno()):
                return size  # it was rotated just now
            if not _LINE_START.startswith(stream.read(len(_LINE_START))):
                raise FuzzyError(f"{self.path} is not a log of decisions; choose another name")
            whole, tail = size, b""
            while whole and b"\n" not in tail:
                step = min(whole, _BLOCK)
                whole = stream.seek(whole - step)
                tail = stream.read(step) + tail
        last = tail.rpartition(b"\n")[2]
        if not last:
            return size
        try:
            json.loads(last)
        except ValueError:
            os.ftruncate(file, size - len(last))
            return size - len(last)
        return size + os.write(file, b"\n")


def _write_all(file: int, data: bytes) -> None:
    while data:
        data = data[os.write(file, data) :]

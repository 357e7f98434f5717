"""A file's bytes and text, to be read from the start as often as needed."""

import codecs
import gzip
import io
import shutil
import signal
import sys
import tempfile
import weakref
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import IO, TextIO, cast

import chardet

from fuzzylang.errors import FuzzyError, option

MAX_LINE = 16_000_000
BLOCK = 4_000_000
_BYTES = 1 << 20
_BYTES_EXAMINED = 100_000_000

# What Excel and Windows save as: Unicode, and each language's "ANSI" code page. Those for Central
# Europe, the Baltic and Thai are left out, as the library would prefer them for a Western ñ or £.
_ENCODINGS = ["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "gb18030"]
_ENCODINGS += [f"cp{page}" for page in (932, 949, 950, *range(1251, 1257), 1258)]


class DataFile:
    """Standard input and pipes can be read only once, so they are kept in a temporary file."""

    def __init__(self, path: Path, encoding: str | None = None):
        piped = str(path) == "-"
        self.name = "standard input" if piped else str(path)
        self.path, self._stated = path, encoding
        self.byte_order_mark = False  # known once `text` has been called
        if piped:
            self.path = self._keep(sys.stdin.buffer)
        elif not path.is_file():
            with path.open("rb") as stream:
                self.path = self._keep(stream)
        with self.path.open("rb") as stream:
            self.gzipped = stream.read(2) == b"\x1f\x8b"
        self.suffix = Path(path.name.lower().removesuffix(".gz")).suffix
        self._size = max(self.path.stat().st_size, 1)

    def _keep(self, stream: IO[bytes]) -> Path:
        if sys.platform != "win32":  # or Polars' handler would leave Ctrl-C waiting for input
            signal.siginterrupt(signal.SIGINT, True)
        folder = tempfile.mkdtemp(prefix="fuzzylang-")
        weakref.finalize(self, shutil.rmtree, folder, ignore_errors=True)
        with (path := Path(folder, "data")).open("wb") as copy:
            shutil.copyfileobj(stream, copy, _BYTES)
        return path

    def plain_path(self) -> Path:
        """A file with the bytes unpacked, for libraries that read out of order."""
        if not self.gzipped:
            return self.path
        with self.binary() as stream:
            return self._keep(stream)

    @contextmanager
    def binary(self) -> Iterator[IO[bytes]]:
        try:
            with self.path.open("rb") as raw:
                yield cast(IO[bytes], gzip.GzipFile(fileobj=raw)) if self.gzipped else raw
        except (EOFError, zlib.error, gzip.BadGzipFile) as error:
            raise FuzzyError(f"{self.name} is a damaged gzip file: {error}") from error

    @contextmanager
    def text(self) -> Iterator[TextIO]:
        """The text after any byte-order mark, with line ends as they are."""
        with self.binary() as stream:
            try:
                text = io.TextIOWrapper(stream, self.encoding, newline="")
                self.byte_order_mark = text.read(1) == "\ufeff"
                if not self.byte_order_mark:
                    text.seek(0)
                yield text
            except UnicodeError as error:
                raise FuzzyError(
                    f"{self.name} is not {self.encoding} text throughout\n"
                    f"  hint: name its encoding, as in {option('encoding', 'cp1252')}"
                ) from error

    def done(self, stream: TextIO) -> float:
        """The share of the file that a stream from `text` has passed."""
        return float(getattr(stream.buffer, "fileobj", stream.buffer).tell() / self._size)

    def block(self, stream: TextIO) -> str:
        """A batch's worth of whole lines."""
        return stream.read(BLOCK) + self.line(stream)

    def line(self, stream: TextIO) -> str:
        line = stream.readline(MAX_LINE)
        if len(line) == MAX_LINE:
            raise FuzzyError(f"{self.name} has a line past the limit of {MAX_LINE:,} characters")
        return line

    @cached_property
    def encoding(self) -> str:
        if self._stated:
            try:
                io.TextIOWrapper(io.BytesIO(), self._stated)
            except LookupError:
                raise FuzzyError(f"there is no text encoding called {self._stated}") from None
            return codecs.lookup(self._stated).name.removesuffix("-sig")
        with self.binary() as stream:
            found = chardet.detect(
                stream.read(_BYTES_EXAMINED),
                max_bytes=sys.maxsize,  # with a lower limit, it would copy the bytes twice
                include_encodings=_ENCODINGS,
                no_match_encoding=None,
                compat_names=False,
            )["encoding"]
        return "utf-8" if found in (None, "ascii", "utf-8-sig") else codecs.lookup(found).name

    @property
    def remarks(self) -> dict[str, str]:
        if self.encoding == "utf-8":
            return {}
        guessed = not self._stated and not self.encoding.startswith("utf")
        doubt = f" (a guess, which {option('encoding')} overrides)" if guessed else ""
        return {"encoding": f"read as {self.encoding}{doubt}"}

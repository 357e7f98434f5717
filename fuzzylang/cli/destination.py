"""What `-o` means to a command that can print words, a page or a picture."""

import io
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, redirect_stdout
from pathlib import Path

from fuzzylang.errors import FuzzyError
from fuzzylang.files import refuse_overwrite, write_text

_FORMATS = {
    **{".txt": "text", ".md": "markdown", ".json": "json", ".html": "html", ".htm": "html"},
    **{".svg": "picture", ".png": "picture"},
}
_NEVER = (".pdf", ".jpg", ".jpeg", ".gif", ".docx", ".xlsx", ".csv", ".fuzz")


def format_of(out: Path | None, otherwise: str) -> str:
    """The format that a file's name asks for, or `otherwise`."""
    suffix = out.suffix.lower() if out else ""
    if suffix in _NEVER:
        raise FuzzyError(
            f"this command writes no {suffix} file, so it leaves {out} alone\n"
            "  hint: end the name in .html, .svg or .png; a browser prints the page to PDF"
        )
    return _FORMATS.get(suffix, otherwise)


@contextmanager
def written_to(out: Path | None, read: Iterable[Path]) -> Iterator[None]:
    """What is printed goes to `out`, which must not be a file that is `read`. A picture prints
    nothing, and saves itself."""
    refuse_overwrite(out, read)
    if out is None:
        yield
        return
    with redirect_stdout(io.StringIO()) as written:
        yield
    if written.tell():
        write_text(out, written.getvalue())

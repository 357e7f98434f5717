"""Rule files at git revisions, and `fuzzylang` as git's diff driver."""

import shlex
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from fuzzylang.errors import FuzzyError
from fuzzylang.files import replacing
from fuzzylang.syntax.source import MAX_SIZE, Source

ATTRIBUTE = "*.fuzz diff=fuzzylang"


def read_source(spec: str) -> Source:
    """A file or, where there is none of that name, `REVISION:PATH`."""
    path = Path(spec)
    if ":" not in spec or path.drive or path.exists():
        return Source.read(path)
    blob = _blob(spec)
    if _git("cat-file", "-t", blob).strip() != b"blob":
        raise FuzzyError(f"{spec} is not a file")
    if int(_git("cat-file", "-s", blob)) > MAX_SIZE:
        raise FuzzyError(f"{spec} is larger than the {MAX_SIZE:,} bytes a rule file may have")
    return Source.decode(_git("cat-file", "blob", blob), spec)


def _blob(spec: str) -> str:
    """To git a path starts at the top of the repository; to most people, in the current folder."""
    revision, _, path = spec.rpartition(":")
    nearby = f"{revision}:./{path}"
    found = {blob for name in (spec, nearby) if (blob := _resolved(name))}
    if len(found) > 1:
        top = _git("rev-parse", "--show-cdup").decode().strip()
        raise FuzzyError(
            f"{spec} could be either of two files\n  hint: write {nearby} for the one in this "
            f"folder, or {revision}:{top}{path} for the one from the top of the repository"
        )
    if not found:
        _git("rev-parse", "--git-dir", failure=f"there is no file {spec}, and git says")
        known = not revision or _resolved(revision)
        lack = f"{revision or 'the index'} has no {path}" if known else f"no revision {revision}"
        raise FuzzyError(f"there is no file {spec}, and in git {'there is ' * (not known)}{lack}")
    return found.pop()


def _resolved(name: str) -> str:
    return (
        _run("rev-parse", "--quiet", "--verify", "--end-of-options", name).stdout.decode().strip()
    )


def install_driver() -> Path:
    """Name the driver in the repository's own settings, and choose it in `.gitattributes`."""
    top = _git("rev-parse", "--show-cdup", failure="this needs a git repository, and git says")
    attributes = Path(top.decode().strip(), ".gitattributes")
    # -P keeps Python from importing what a branch under review has put in the working folder.
    python = shlex.quote(Path(sys.executable).as_posix())
    _git("config", "--local", "diff.fuzzylang.command", f"{python} -P -m fuzzylang diff --git --")
    text = attributes.read_bytes() if attributes.exists() else b""
    if ATTRIBUTE.encode().split() not in map(bytes.split, text.splitlines()):
        end = b"\r\n" if b"\r\n" in text else b"\n"
        with replacing(attributes) as stream:
            stream.write(text + end * (text[-1:] not in b"\n") + ATTRIBUTE.encode() + end)
    return attributes


@dataclass(frozen=True)
class Version:
    """One side of what git hands its driver. `file` is None where that side has no such file."""

    name: str
    file: Path | None

    def read(self) -> bytes:
        return self.file.read_bytes() if self.file else b""


def driver_versions(arguments: tuple[str, ...]) -> tuple[Version, Version]:
    """Git gives a path, then a file, hash and mode for each side, and for a rename the new path."""
    if len(arguments) < 7:
        raise FuzzyError("--git is for git to call; to set that up, use --install-git-driver")
    path, old, _, old_mode, new, _, new_mode, *renamed = arguments
    return (
        Version(f"a/{path}", None if old_mode == "." else Path(old)),
        Version(f"b/{renamed[0] if renamed else path}", None if new_mode == "." else Path(new)),
    )


def _git(*arguments: str, failure: str = "git says") -> bytes:
    done = _run(*arguments)
    if done.returncode:
        said = done.stderr.decode(errors="replace").strip().removeprefix("fatal: ")
        raise FuzzyError(f"{failure}: {said}")
    return done.stdout


def _run(*arguments: str) -> subprocess.CompletedProcess[bytes]:
    try:
        return subprocess.run(["git", *arguments], capture_output=True, check=False)
    except FileNotFoundError:
        raise FuzzyError("this needs git, which is not installed or not on the PATH") from None

"""A launcher that opens the workbench on its own folder with a double click."""

import shlex
import sys
from pathlib import Path

from fuzzylang.errors import FuzzyError
from fuzzylang.files import write_text

_PURPOSE = "Opens the fuzzylang workbench on this folder. Close its window to stop it."


def write_shortcut(place: Path, port: int | None = None, platform: str = sys.platform) -> Path:
    """Write the launcher for a folder, or beside a rule file for that file, and return its path.

    It names this Python, and finds the folder from its own place, so the folder may be moved.
    """
    folder, file = (place, "") if place.is_dir() else (place.parent, place.name)
    options = "" if port is None else f" --port {port}"
    suffix = {"win32": ".cmd", "darwin": ".command"}.get(platform, ".sh")
    launcher = folder / f"Open workbench{suffix}"
    if launcher.is_symlink() or (
        launcher.exists() and _PURPOSE.encode() not in launcher.read_bytes()
    ):
        raise FuzzyError(f"{launcher} is there already and is not ours, so it was left as it is")
    write_text(launcher, (_batch if platform == "win32" else _shell)(file, options))
    launcher.chmod(0o755)
    return launcher


# In both, -P keeps Python from importing what somebody has put in the folder.


def _shell(file: str, options: str) -> str:
    place = f'"$(dirname "$0")"/{shlex.quote(file) if file else ""}'
    command = f"{shlex.quote(sys.executable)} -P -m fuzzylang workbench {place}{options}"
    return f"#!/bin/sh\n# {_PURPOSE}\nexec {command}\n"


def _batch(file: str, options: str) -> str:
    """A batch file. `chcp` makes accents in paths work, and `pause` keeps an error on show."""
    python, file = (text.replace("%", "%%") for text in (sys.executable, file or "."))
    lines = [
        "@echo off",
        f"rem {_PURPOSE}",
        '"%SystemRoot%\\System32\\chcp.com" 65001 >nul',
        f'"{python}" -P -m fuzzylang workbench "%~dp0{file}"{options}',
        "if errorlevel 1 pause",
    ]
    return "".join(f"{line}\r\n" for line in lines)

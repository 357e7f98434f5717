"""Reporting a user's mistake, and carrying on to the next of several files."""

import errno
import sys
from collections.abc import Callable, Iterable
from pathlib import Path

import click

from fuzzylang.errors import FuzzyError
from fuzzylang.render.plain import printable_lines


def complain(error: FuzzyError | OSError) -> None:
    """Print an error, unless it only means that whoever read the output has stopped reading."""
    if isinstance(error, OSError) and _is_closed_pipe(error):
        raise BrokenPipeError(errno.EPIPE, error.strerror) from error  # Click exits quietly on it
    message = str(error)
    if isinstance(error, OSError) and error.strerror:
        message = f"{error.filename}: {error.strerror}" if error.filename else error.strerror
    message = message if message.startswith("error[") else f"error: {message}"
    click.echo(printable_lines(message), err=True)


def _is_closed_pipe(error: OSError) -> bool:
    """Whether the reader closed the pipe, which Windows reports as EINVAL with no file name."""
    invalid = error.errno == errno.EINVAL and error.filename is None
    return isinstance(error, BrokenPipeError) or (invalid and sys.platform == "win32")


def for_each(paths: Iterable[Path], job: Callable[[Path], int]) -> int:
    """The worst exit code of a job on each file. A file that cannot be used counts as 2."""
    worst = 0
    for path in paths:
        try:
            worst = max(worst, job(path))
        except (FuzzyError, OSError) as error:
            complain(error)
            worst = 2
    return worst

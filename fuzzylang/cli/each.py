"""Reporting a user's mistake, and carrying on to the next of several files."""

from collections.abc import Callable, Iterable
from pathlib import Path

import click

from fuzzylang.errors import FuzzyError


def complain(error: FuzzyError | OSError) -> None:
    message = str(error)
    if isinstance(error, OSError) and error.strerror:
        message = f"{error.filename}: {error.strerror}" if error.filename else error.strerror
    click.echo(message if message.startswith("error[") else f"error: {message}", err=True)


def for_each(paths: Iterable[Path], job: Callable[[Path], int]) -> int:
    """The worst exit code of a job on each file. A file that cannot be used counts as 2."""
    worst = 0
    for path in paths:
        try:
            worst = max(worst, job(path))
        except BrokenPipeError:
            raise
        except (FuzzyError, OSError) as error:
            complain(error)
            worst = 2
    return worst

"""`--curve`, for the commands that search."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import click

from fuzzylang.cli.options import FILE
from fuzzylang.render.plain import printable


def _picture_path(_: click.Context, __: click.Parameter, path: Path | None) -> Path | None:
    """Refuse a name that is no picture's now, and not after the search."""
    if path and path.suffix.lower() not in (".svg", ".png"):
        raise click.BadParameter("a picture's name ends in .svg or .png")
    return path


curve_option = click.option(
    "--curve",
    type=FILE,
    metavar="FILE.svg",
    callback=_picture_path,
    help="Draw the search's progress by generation.",
)


def save_curve(path: Path, curves: Mapping[str, Any]) -> None:
    """Draw each search's generations, under its title."""
    from fuzzylang.render.search_curve import search_picture

    search_picture(curves).save(path)
    click.echo(printable(f"Wrote {path}."), err=True)

"""`fuzzylang export`"""

from pathlib import Path

import click

from fuzzylang.cli.converting import deliver, out_option
from fuzzylang.model.build import load


@click.command()
@click.argument("rules", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option(
    "--to",
    required=True,
    type=click.Choice(["fll", "fis", "fcl"], case_sensitive=False),
    help="The format to write.",
)
@out_option
def command(rules: Path, to: str, out: Path) -> None:
    """Write a rule file in another tool's format, or list what that format cannot hold."""
    from fuzzylang.interop.exporting import export_model

    deliver(export_model(load(rules), to), rules, out)

"""`fuzzylang check`"""

import sys
from pathlib import Path

import click

from fuzzylang.cli.each import for_each
from fuzzylang.errors import counted
from fuzzylang.model.build import resolve
from fuzzylang.syntax import parser
from fuzzylang.syntax.source import Source


@click.command()
@click.argument("rules", nargs=-1, required=True, type=click.Path(path_type=Path))
def command(rules: tuple[Path, ...]) -> None:
    """Show every mistake in rule files."""
    sys.exit(for_each(rules, _check))


def _check(path: Path) -> int:
    source = Source.read(path)
    _, mistakes = resolve(source, parser.parse(source.text))
    for mistake in mistakes:
        click.echo(mistake.render(source) + "\n")
    click.echo(f"{path}: {counted(len(mistakes), 'error')}", err=True)
    return int(bool(mistakes))

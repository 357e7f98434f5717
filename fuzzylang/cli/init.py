"""`fuzzylang init`"""

from importlib.resources import files
from pathlib import Path

import click

from fuzzylang.errors import FuzzyError, listing, nearest
from fuzzylang.files import replacing

_SHIPPED = files("fuzzylang.rulebases")
_FILES = ("rules.fuzz", "applicants.csv")
NAMES = sorted(folder.name for folder in _SHIPPED.iterdir() if (folder / _FILES[0]).is_file())


@click.command(epilog=f"NAME is {listing(NAMES)}. The default is consumer.")
@click.argument("name", default="consumer")
def command(name: str) -> None:
    """Copy a shipped rule base and its synthetic applicants into this folder."""
    if name not in NAMES:
        guess = nearest(name, NAMES)
        hint = f"did you mean {guess}?" if guess else f"choose {listing(NAMES)}"
        raise FuzzyError(f"no rule base is called {name}; {hint}")
    if taken := [file for file in _FILES if Path(file).exists() or Path(file).is_symlink()]:
        raise FuzzyError(
            f"this folder already has {listing(taken, 'and')}, so nothing was written; "
            "run init in an empty folder"
        )
    for file in _FILES:
        with replacing(Path(file)) as stream:
            stream.write((_SHIPPED / name / file).read_bytes())
    click.echo("Wrote rules.fuzz and applicants.csv. The applicants are synthetic.", err=True)
    click.echo("Next: fuzzylang infer rules.fuzz applicants.csv", err=True)

"""`fuzzylang test`"""

import sys
from pathlib import Path

import click

from fuzzylang.analysis.testing import run_tests
from fuzzylang.cli.each import for_each
from fuzzylang.engine.scorer import Scorer
from fuzzylang.errors import counted
from fuzzylang.model.build import load


@click.command()
@click.argument("rules", nargs=-1, required=True, type=click.Path(path_type=Path))
def command(rules: tuple[Path, ...]) -> None:
    """Run the tests in rule files."""
    sys.exit(for_each(rules, _test))


def _test(path: Path) -> int:
    base = load(path)
    results = run_tests(Scorer(base))
    for result in results:
        for failure in result.failures:
            click.echo(failure.render(base.source) + "\n")
    failed = sum(not result.passed for result in results)
    summary = f"{counted(len(results) - failed, 'test')} passed, {failed:,} failed"
    click.echo(f"{path}: {summary if results else 'no tests'}")
    return int(failed > 0)

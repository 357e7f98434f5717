"""`fuzzylang infer`: score a table."""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from time import monotonic
from typing import TYPE_CHECKING

import click

from fuzzylang.cli.options import DATA, reading_options
from fuzzylang.files import refuse_overwrite
from fuzzylang.tables.reading import Reading

if TYPE_CHECKING:
    from rich.progress import Progress

_PATIENCE = 1.0  # seconds before a run counts as long


@click.command("infer")
@click.argument("rules", type=click.Path(dir_okay=False, path_type=Path))
@click.argument("data", type=DATA)
@click.option(
    "-o",
    "--out",
    type=click.Path(dir_okay=False, allow_dash=True, readable=False, path_type=Path),
    help="Write to this .csv, .tsv, .xlsx, .parquet, .jsonl or .json file.",
)
@click.option(
    "--decimals", type=click.IntRange(0, 15), metavar="N", help="Round results to N places."
)
@click.option("--stamp", is_flag=True, help="Add the rule file's SHA-256 to every row.")
@click.option("--verbatim", is_flag=True, help="Do not guard text that a spreadsheet would run.")
@click.option("--jobs", type=click.IntRange(1, 1024), metavar="N", help="Use at most N cores.")
@reading_options
def command(
    rules: Path,
    data: Path,
    out: Path | None,
    decimals: int | None,
    stamp: bool,
    verbatim: bool,
    jobs: int | None,
    reading: Reading,
) -> None:
    """Score every row of DATA with RULES.

    DATA is CSV, TSV, Excel, Parquet, JSON, JSON Lines or YAML, or - for standard input.
    Results go to standard output as CSV, and a summary to standard error.
    """
    if jobs:
        os.environ["POLARS_MAX_THREADS"] = str(jobs)  # read when Polars is imported
    from fuzzylang.engine.scorer import Scorer
    from fuzzylang.model.build import load
    from fuzzylang.tables.reader import open_table
    from fuzzylang.tables.run import Run

    if out:
        refuse_overwrite(out, [rules, Path("/dev/stdin") if str(data) == "-" else data])
    base = load(rules)
    table = open_table(data, (input.column for input in base.inputs), reading)
    run = Run(Scorer(base, jobs=jobs), table)
    if stamp:
        run.stamp()
    with _progress(wanted=bool(out) or not sys.stdout.isatty()) as show:
        run.write(out, decimals=decimals, verbatim=verbatim, progress=show)
    for line in run.summary.lines():
        click.echo(line, err=True)
    click.echo(f"data: {'; '.join([table.name, *table.remarks.values()])}", err=True)
    click.echo(f"rules: {rules}; SHA-256 {base.source.sha256}", err=True)
    sys.exit(1 if run.summary.unscored else 0)


@contextmanager
def _progress(wanted: bool) -> Iterator[Callable[[int, float], None]]:
    """A function that shows the rows and the share done, on a terminal, once a run proves long."""
    start = monotonic()
    bar: Progress | None = None

    def show(rows: int, done: float) -> None:
        nonlocal bar
        if bar is None and wanted and sys.stderr.isatty() and monotonic() - start > _PATIENCE:
            bar = _bar()
        if bar is not None:
            bar.update(bar.task_ids[0], completed=done, description=f"{rows:,} rows")

    try:
        yield show
    finally:
        if bar is not None:
            bar.stop()


def _bar() -> "Progress":
    from rich.console import Console
    from rich.progress import Progress

    bar = Progress(console=Console(stderr=True), transient=True, redirect_stdout=False)
    bar.add_task("", total=1)
    bar.start()
    return bar

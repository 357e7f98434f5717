"""`fuzzylang infer`: score a table."""

import os
import sys
from contextlib import nullcontext
from pathlib import Path
from typing import Any

import click

import fuzzylang
from fuzzylang.cli.options import DATA, FILE, table_options
from fuzzylang.cli.output import show
from fuzzylang.cli.progress import progress_bar


@click.command("infer")
@click.argument("rules", type=FILE)
@click.argument("data", type=DATA)
@click.option(
    "-o",
    "--out",
    type=click.Path(dir_okay=False, allow_dash=True, readable=False, path_type=Path),
    help="Write to this .csv, .tsv, .xlsx, .parquet, .jsonl or .json file.",
)
@click.option(
    "--reasons", type=click.IntRange(1, 20), metavar="N", help="Add each row's N main reasons."
)
@click.option("--output", metavar="NAME", help="The output that the reasons are about.")
@click.option(
    "--decimals", type=click.IntRange(0, 15), metavar="N", help="Round results to N places."
)
@click.option("--stamp", is_flag=True, help="Add the rule file's SHA-256 to every row.")
@click.option("--verbatim", is_flag=True, help="Do not guard text that a spreadsheet would run.")
@click.option("--jobs", type=click.IntRange(1, 1024), metavar="N", help="Use at most N cores.")
@table_options
def command(rules: Path, data: Path, out: Path | None, jobs: int | None, **options: Any) -> None:
    """Score every row of DATA with RULES.

    DATA is CSV, TSV, Excel, Parquet, JSON, JSON Lines or YAML, or - for standard input.
    A terminal shows the first rows, and a pipe gets all of them as CSV. A summary goes to
    standard error.
    """
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # scoring has no use for NumPy's threads
    if jobs and "polars" not in sys.modules:
        os.environ["POLARS_MAX_THREADS"] = str(jobs)  # read when Polars is imported
    if out is None and not sys.stdout.isatty():
        out = Path("-")
    rows_on_terminal = str(out) == "-" and sys.stdout.isatty()  # a bar would be drawn over them
    with nullcontext() if rows_on_terminal else progress_bar() as progress:
        run = fuzzylang.load(rules).infer_to(data, out, jobs=jobs, progress=progress, **options)
    if run.first_rows:
        show(run.first_rows)
    show(run, err=True)
    sys.exit(1 if run.unscored else 0)

"""`fuzzylang transfer`: adapt a rule file to a new population."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click

from fuzzylang.cli.learn import say
from fuzzylang.cli.options import DATA, reading_options
from fuzzylang.cli.target import target_options
from fuzzylang.files import refuse_overwrite, write_text
from fuzzylang.tables.reading import Reading

if TYPE_CHECKING:
    from fuzzylang.analysis.outcomes import Target
    from fuzzylang.model.rulebase import RuleBase
    from fuzzylang.tables.table import Table

FILE = click.Path(dir_okay=False, path_type=Path)
_Settings = TypeVar("_Settings")


def fitting_options(command: Any) -> Any:
    """The arguments and options of a command that fits RULES to DATA and writes another file."""
    options = (
        click.argument("rules", type=FILE),
        click.argument("data", type=DATA),
        click.option(
            "-o", "--out", type=FILE, required=True, help="The new file. It may be RULES."
        ),
        click.option(
            "--weight", metavar="COL", help="The column that says how much each row counts."
        ),
        click.option("--group", metavar="COL", help="Keep rows with the same value here together."),
        click.option("--seed", type=int, metavar="N", help="Sets the splits."),
        click.option(
            "--config", type=FILE, metavar="YAML", help="Settings. Options override them."
        ),
    )
    for option in reversed(options):
        command = option(command)
    return command


def chosen(
    kind: type[_Settings],
    out: Path,
    read: Iterable[Path | None],
    target: "Target",
    flags: dict[str, Any],
) -> _Settings:
    """The settings, once it is sure that `out` is none of the files that are `read`."""
    from fuzzylang.learn import settings

    config = flags.pop("config")
    paths = filter(None, (*read, config))
    refuse_overwrite(out, [Path("/dev/stdin") if str(path) == "-" else path for path in paths])
    flags |= {
        "target": target.column,
        "bad": target.bad,
        "good": target.good,
        "output": target.output,
    }
    given = {key: value for key, value in flags.items() if value not in (None, ())}
    return settings.build(kind, (settings.read(config) if config else {}) | given)


def deliver(
    old: "RuleBase", text: str, out: Path, lines: Iterable[str], table: "Table", target: "Target"
) -> None:
    """Write the file, the summary, and the diff, with its effect if the old file can score."""
    from fuzzylang.cli.views.diff import show_rewrite
    from fuzzylang.learn.transfer.columns import absent
    from fuzzylang.model.build import parse

    write_text(out, text)
    for line in (f"data: {'; '.join([table.name, *table.remarks.values()])}", *lines):
        say(line)
    say(f"Wrote {out}{' unchanged' * (text == old.source.text)}.")
    if text != old.source.text:
        show_rewrite(old, parse(text, str(out)), None if absent(old, table) else table, target)


@click.command("transfer")
@fitting_options
@click.option("--scale", metavar="INPUT=FACTOR", multiple=True, help="Multiply the new values.")
@click.option(
    "--match-quantiles", metavar="INPUT", multiple=True, help="Map the new values onto the old."
)
@click.option("--source", type=DATA, help="The old data, for --match-quantiles.")
@click.option("--map", metavar="OLD=NEW", multiple=True, help="An input's column has a new name.")
@click.option("--add-input", metavar="COL", multiple=True, help="New rules may read this too.")
@click.option("--add-rules", type=int, metavar="N", help="Add at most N rules. The default is 10.")
@click.option("--subsets", type=int, metavar="N", help="Validate across N subsets, not 5.")
@click.option("--folds", type=int, metavar="N", help="Folds for the figures: 5, or 0 for none.")
@target_options
@reading_options
def command(
    rules: Path,
    data: Path,
    out: Path,
    source: Path | None,
    target: "Target",
    reading: Reading,
    **flags: Any,
) -> None:
    """Adapt RULES to the population in DATA, from as few as some hundred outcomes.

    OUT is RULES with only what the new rows changed. Locks, promises and tests hold.
    Without outcomes, only --scale, --match-quantiles and --map apply.
    """
    from fuzzylang.cli.watching import watching
    from fuzzylang.learn.transfer.run import Settings, transfer
    from fuzzylang.model.build import load
    from fuzzylang.tables.reader import open_table

    settings = chosen(Settings, out, (data, source), target, flags)
    base = load(rules)
    table = open_table(data, settings.wanted(base), reading)
    earlier = open_table(source, settings.wanted(base)) if source else None
    with watching("transferring") as progress:
        found = transfer(base, table, settings, progress, earlier)
    stopped = ["Interrupted, so there are no figures."] * progress.stopped
    deliver(base, found.text, out, [*found.lines(), *stopped], table, settings.stated)

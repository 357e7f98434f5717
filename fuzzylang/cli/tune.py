"""`fuzzylang tune`: improve a rule file on data, changing little."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from fuzzylang.cli.learn import say
from fuzzylang.cli.options import DATA, reading_options
from fuzzylang.cli.target import target_options
from fuzzylang.files import refuse_overwrite, write_text
from fuzzylang.tables.reading import Reading

if TYPE_CHECKING:
    from fuzzylang.analysis.outcomes import Target

_FILE = click.Path(dir_okay=False, path_type=Path)


@click.command("tune")
@click.argument("rules", type=_FILE)
@click.argument("data", type=DATA)
@click.option("-o", "--out", type=_FILE, required=True, help="The tuned file. It may be RULES.")
@click.option(
    "--optimizer",
    type=click.Choice(["ga", "pso", "sa", "none"], case_sensitive=False),
    help="The search before the gradient steps: genetic (the default), swarm, annealing or none.",
)
@click.option("--add-weights", is_flag=True, default=None, help="Let a rule gain a WEIGHT.")
@click.option("--add-rules", type=int, metavar="N", help="Add up to N rules that pay.")
@click.option("--drop-rules", is_flag=True, default=None, help="Drop rules that do not pay.")
@click.option("--weight", metavar="COL", help="The column that says how much each row counts.")
@click.option("--group", metavar="COL", help="Keep rows with the same value here on one side.")
@click.option("--seed", type=int, metavar="N", help="Sets the splits and the search.")
@click.option("--config", type=_FILE, metavar="YAML", help="Settings. Options override them.")
@target_options
@reading_options
def command(
    rules: Path,
    data: Path,
    out: Path,
    config: Path | None,
    target: "Target",
    reading: Reading,
    **flags: Any,
) -> None:
    """Fit the unlocked numbers of RULES to the outcomes in DATA.

    Only numbers that earn it change, and every other byte stays. Locks, promises and tests hold.
    With no gain, OUT is a copy of RULES.
    """
    from fuzzylang.analysis.evaluation import wanted_columns
    from fuzzylang.cli.views.diff import show_rewrite
    from fuzzylang.cli.watching import watching
    from fuzzylang.learn import settings
    from fuzzylang.learn.tuning.tuner import Settings, tune
    from fuzzylang.model.build import load, parse
    from fuzzylang.tables.reader import open_table

    read = [Path("/dev/stdin") if str(data) == "-" else data, *filter(None, [config])]
    refuse_overwrite(out, read)
    flags |= {"target": target.column, "bad": target.bad, "good": target.good}
    flags |= {"output": target.output}
    given = {key: value for key, value in flags.items() if value not in (None, ())}
    chosen = settings.build(Settings, (settings.read(config) if config else {}) | given)
    base = load(rules)
    wanted = wanted_columns(base, chosen.stated, chosen.weight, chosen.group)
    table = open_table(data, wanted, reading)
    with watching("tuning") as progress:
        tuned = tune(base, table, chosen, progress)
    write_text(out, tuned.text)
    for line in (f"data: {'; '.join([table.name, *table.remarks.values()])}", *tuned.lines()):
        say(line)
    if progress.stopped:
        say("Interrupted: this is the best that was found so far.")
    say(f"Wrote {out}." if tuned.changed else f"Wrote {out} unchanged.")
    if tuned.changed:
        show_rewrite(base, parse(tuned.text, str(out)), table, chosen.stated)

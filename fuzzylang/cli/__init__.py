"""The `fuzzylang` command. Each module of this package holds one `command`, loaded when asked for."""

import sys
from importlib import import_module
from typing import Any

import click

from fuzzylang import __version__
from fuzzylang.errors import FuzzyError

COMMANDS = ("init", "infer", "check", "test", "fmt")


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        module = import_module(f"{__name__}.{'import_' if cmd_name == 'import' else cmd_name}")
        command: click.Command = module.command
        return command

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise
        except FuzzyError as error:
            message = str(error)
        except OSError as error:
            message = ": ".join(str(part) for part in (error.filename, error.strerror or error) if part)
        except KeyboardInterrupt:
            message = "interrupted"
        click.echo(message if message.startswith("error[") else f"error: {message}", err=True)
        sys.exit(2)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, message="fuzzylang %(version)s")
def main() -> None:
    """Score applicants with fuzzy IF-THEN rules.

    Exit 0: fine. Exit 1: it ran and found something. Exit 2: it could not run.
    """

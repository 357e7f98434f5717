"""`fuzzylang lsp`"""

import click


@click.command()
@click.option("--stdio", is_flag=True, expose_value=False, help="Implied; some editors pass it.")
def command() -> None:
    """Serve an editor, on standard input and output."""
    from fuzzylang.lsp.server import server

    server.start_io()

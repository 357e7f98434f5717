"""`python -m fuzzylang`."""

from fuzzylang.cli import main

main(prog_name="fuzzylang")

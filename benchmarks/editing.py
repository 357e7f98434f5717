"""CPU time of the language server's quick diagnostics, beside a full parse. Prints Markdown.

python benchmarks/editing.py [--repeats 9]
"""

import argparse
import gc
import statistics
import time
from collections.abc import Callable
from pathlib import Path

from fuzzylang.lsp import views
from fuzzylang.lsp.positions import Positions
from fuzzylang.lsp.reparsing import Reparser
from fuzzylang.syntax import parser

TEXT = (Path(__file__).resolve().parent / "models" / "mamdani3000.fuzz").read_text()
MIDDLE = TEXT.index("\nIF", len(TEXT) // 2) + 1
EDITS = {
    "a comment at the top, which moves every rule": "# why\n" + TEXT,
    "a new term of the first input": TEXT.replace(
        "\n    low", "\n    t = rising(1, 2)\n    low", 1
    ),
    "a half-written rule in the middle": TEXT[:MIDDLE] + "IF x0 IS\n" + TEXT[MIDDLE:],
    "a new rule at the end": TEXT + "IF x0 IS low THEN y IS l\n",
}


def seconds(job: Callable[..., object], *arguments: object) -> float:
    start = time.process_time()
    job(*arguments)
    return time.process_time() - start


def diagnose(reparser: Reparser, text: str) -> list[object]:
    """All that the server does between receiving a text and sending its diagnostics."""
    document, places = reparser.read(text), Positions(text, "utf-16")
    return [views.diagnostic(finding, places) for finding in document.findings]


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("--repeats", type=int, default=9)
    repeats = range(options.parse_args().repeats)
    reparser, parses = Reparser(), []
    reparser.read(TEXT)
    gc.freeze()  # or the nodes that it keeps would slow the full parse's garbage collection
    edits: dict[str, list[float]] = {name: [] for name in EDITS}
    for _ in repeats:  # in turns, so that other work on the machine weighs on all alike
        for name, text in EDITS.items():
            reparser.read(TEXT)
            edits[name].append(seconds(diagnose, reparser, text))
        parses.append(seconds(parser.parse, TEXT))
    full = statistics.median(parses)
    print("| After | CPU ms | Share of a full parse |\n|---|---:|---:|")
    print(f"| (a full parse alone) | {1000 * full:,.0f} | |")
    for name, times in edits.items():
        quick = statistics.median(times)
        print(f"| {name} | {1000 * quick:,.0f} | {quick / full:.0%} |")


if __name__ == "__main__":
    main()

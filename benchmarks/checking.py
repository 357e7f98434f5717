"""CPU time of `check` on large rule bases, apart from reading them. Prints Markdown.

python benchmarks/checking.py
"""

import random
import time
from collections.abc import Callable
from pathlib import Path

from fuzzylang.analysis.check import check
from fuzzylang.model.build import parse

SIZES = (3_000, 10_000)
MAMDANI = (Path(__file__).resolve().parent / "models/mamdani3000.fuzz").read_text()
INPUTS = MAMDANI.partition("output ")[0]
VALUES = 'output y using first\n    values "a", "b", "c"\n    default "a"\n'


def table(head: str, conclusions: list[str]) -> Callable[[int], str]:
    """Rules of six clauses each, over ten inputs."""

    def text(rules: int) -> str:
        rng = random.Random(0)
        lines = []
        for _ in range(rules):
            names = rng.sample(range(10), 6)
            clauses = (f"x{n} IS {rng.choice(['low', 'mid', 'high'])}" for n in names)
            lines.append(f"IF {' AND '.join(clauses)} THEN y {rng.choice(conclusions)}\n")
        return head + "".join(lines) + "expect y rises with x0\n"

    return text


def ladder(rules: int) -> str:
    lines = (f'IF x < {n} THEN y IS "{"bc"[n % 2]}"\n' for n in range(rules))
    return "input x\n" + VALUES + "".join(lines)


FILES = {
    "`mamdani`": table(MAMDANI.partition("\nIF ")[0] + "\n", ["IS l", "IS m", "IS h"]),
    "`points`": table(INPUTS + "output y using points\n", ["+= 5", "-= 20"]),
    "`first`": table(INPUTS + VALUES, ['IS "b"', 'IS "c"']),
    "`first`, a cut-off to each rule on one input": ladder,
}


def seconds(text: str) -> str:
    base = parse(text)
    start = time.process_time()
    check(base)
    return f"{time.process_time() - start:.1f} s"


def main() -> None:
    print(f"| Output | {' | '.join(f'{size:,} rules' for size in SIZES)} |\n|---|---|---|")
    for name, text in FILES.items():
        print(f"| {name} | {' | '.join(seconds(text(size)) for size in SIZES)} |", flush=True)


if __name__ == "__main__":
    main()

"""Whole-process speed and memory of `fuzzylang infer` on files. Prints Markdown.

    python benchmarks/files.py [--rows 2000000] [--only large,start,scale,workbooks,fuzzylite]

`fuzzylite` takes a minute and needs that command (`apt-get install fuzzylite`): ask for it by name.
`workbooks` takes a twentieth of the rows, and needs the `benchmarks` extra.
Run it on a quiet machine. It needs Linux, for a child process's peak memory.
"""

import argparse
import contextlib
import os
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

MODEL = Path(__file__).resolve().parent / "models" / "mamdani50"
Command = tuple[object, ...]

# Data is made in a child process: a child's peak memory starts from its parent's.
MAKE = """
import sys, numpy as np, polars as pl
rows, path = int(sys.argv[1]), sys.argv[2]
random = np.random.default_rng(0)
frame = pl.DataFrame({f"x{i}": random.uniform(0, 10, rows).round(6) for i in range(10)})
match path.rpartition(".")[2]:
    case "csv": frame.write_csv(path, float_scientific=False)
    case "fld": frame.write_csv(path, separator=" ", include_header=False)
    case "parquet": frame.write_parquet(path)
    case "jsonl": frame.write_ndjson(path)
    case "xlsx": frame.write_excel(path, column_formats={"x0": "0.0%"})
"""
POLARS = """
import sys, polars as pl
pl.read_csv(sys.argv[1]).with_columns(y=pl.col("x0") / 3).write_csv(sys.argv[2])
"""
READ_EXCEL = """
import sys, polars as pl
pl.read_excel(sys.argv[1]).write_csv(sys.argv[2])
"""
XLSXWRITER = """
import sys, polars as pl, xlsxwriter
frame = pl.read_csv(sys.argv[1])
with xlsxwriter.Workbook(sys.argv[2], {"constant_memory": True}) as book:
    sheet = book.add_worksheet()
    sheet.write_row(0, 0, frame.columns)
    for at, row in enumerate(frame.iter_rows(), 1):
        sheet.write_row(at, 0, row)
"""


@dataclass(frozen=True, order=True)
class Cost:
    seconds: float
    cpu_seconds: float
    megabytes: float


def run(*command: object) -> Cost:
    start = time.perf_counter()
    child = subprocess.Popen(list(map(str, command)), stderr=subprocess.PIPE, text=True)
    said = child.stderr.read()
    _, status, usage = os.wait4(child.pid, 0)
    child.returncode = os.waitstatus_to_exitcode(status)
    if child.returncode and not (child.returncode == 1 and "unscored" in said):
        sys.exit(f"{command[0]} failed:\n{said}")
    cpu = usage.ru_utime + usage.ru_stime
    return Cost(time.perf_counter() - start, cpu, usage.ru_maxrss / 1024)


def make(rows: int, kind: str) -> Path:
    path = Path(f"{rows}.{kind}")
    if not path.exists():
        run(*python(MAKE, rows, path))
    return path


def infer(data: Path, *options: str, to: str = "") -> Command:
    rules, out = MODEL.with_suffix(".fuzz"), f"out{to or data.suffix}"
    return sys.executable, "-m", "fuzzylang", "infer", rules, data, "-o", out, *options


def python(code: str, *arguments: object) -> Command:
    return sys.executable, "-c", code, *arguments


def table(title: str, header: str, rows: list[str]) -> None:
    rule = "|---" * (header.count("|") + 1)
    print(f"\n### {title}\n\n| {header} |\n{rule}|", *(f"| {row} |" for row in rows), sep="\n")


def compare(title: str, commands: dict[str, Command], times: int) -> None:
    """The quickest run of each. They take turns, so that a slow spell falls on all alike."""
    rounds = [[run(*command) for command in commands.values()] for _ in range(times)]
    costs = [min(runs) for runs in zip(*rounds, strict=True)]
    rows = [
        f"{name} | {cost.seconds:.2f} | {cost.cpu_seconds:.2f} | {cost.megabytes:.0f} "
        f"| {cost.seconds / costs[-1].seconds:.2f}"
        for name, cost in zip(commands, costs, strict=True)
    ]
    table(title, "Program | Seconds | CPU seconds | Peak MB | Time over the last one's", rows)


def with_and_without_detection(data: Path) -> dict[str, Command]:
    return {
        "`fuzzylang infer`": infer(data),
        "with `--encoding utf-8`": infer(data, "--encoding", "utf-8"),
    }


def large(rows: int) -> None:
    data = make(rows, "csv")
    polars = {"Polars: read, add a column, write": python(POLARS, data, "out.csv")}
    compare(f"{rows:,} rows, CSV to CSV", with_and_without_detection(data) | polars, times=7)


def fuzzylite(rows: int) -> None:
    model = ("-i", MODEL.with_suffix(".fll"), "-if", "fll")
    files = ("-d", make(rows, "fld"), "-o", "out.fld", "-of", "fld", "-decimals", 6)
    commands = {
        "`fuzzylite`": ("fuzzylite", *model, *files),
        "`fuzzylang infer`": infer(make(rows, "csv")),
    }
    compare(f"{rows:,} rows, FLD to FLD and CSV to CSV", commands, times=1)


def start(_: int) -> None:
    imports = "import polars, numpy, lark, click"
    bare = {f'`python -c "{imports}"`': python(imports)}
    compare("Ten rows", with_and_without_detection(make(10, "csv")) | bare, times=15)


def scale(rows: int) -> None:
    lines = []
    for kind in ("csv", "parquet", "jsonl"):
        few, many = (run(*infer(make(count, kind))) for count in (rows // 10, rows))
        lines.append(
            f"{kind} | {few.seconds:.2f} | {many.seconds:.2f} | {many.seconds / few.seconds:.1f} "
            f"| {few.megabytes:.0f} | {many.megabytes:.0f} | {many.megabytes / few.megabytes:.2f}"
        )
    header = "In and out | Seconds | at ten times | Ratio | Peak MB | at ten times | Ratio"
    table(f"{rows // 10:,} rows, and ten times as many", header, lines)


def workbooks(rows: int) -> None:
    rows //= 20
    book = make(rows, "xlsx")
    commands = {
        "`fuzzylang infer`": infer(book, to=".csv"),
        "`polars.read_excel`, then `write_csv`": python(READ_EXCEL, book, "plain.csv"),
    }
    compare(f"{rows:,} rows, workbook to CSV", commands, times=3)
    commands = {
        "`fuzzylang infer`": infer(make(rows, "csv"), to=".xlsx"),
        "XlsxWriter in constant-memory mode, given the results": python(
            XLSXWRITER, "out.csv", "plain.xlsx"
        ),
    }
    compare(f"{rows:,} rows, CSV to workbook", commands, times=3)


def main() -> None:
    parts = {"large": large, "start": start, "scale": scale, "workbooks": workbooks}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=2_000_000)
    parser.add_argument("--only", default=",".join(parts))
    parts["fuzzylite"] = fuzzylite
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        # Both sides get compiled bytecode, as pip leaves it; their first runs write it.
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
        os.environ["PYTHONPYCACHEPREFIX"] = str(Path(folder, "bytecode"))
        run(*infer(make(10, "csv")))
        for name in options.only.split(","):
            parts[name](options.rows)


if __name__ == "__main__":
    main()

"""Rows a second through `rules.infer` on Spark, and what a billion would take.

    python benchmarks/spark.py [ROWS]

Synthetic applicants for the consumer rule base are written as Parquet. Two executor processes of
one core each then read, score and write them, and for comparison only read and write them.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import polars as pl

import fuzzylang

ROOT = Path(__file__).parents[1]
FILE_ROWS = 1_000_000
CORES = 2


def applicants(rows: int, seed: int) -> pl.DataFrame:
    rng = np.random.default_rng(seed)
    income = np.where(rng.random(rows) < 0.2, np.nan, rng.lognormal(8.5, 0.7, rows).round())
    columns = {
        "id": np.arange(rows) + seed * FILE_ROWS,
        "age": rng.integers(17, 90, rows),
        "RevolvingUtilizationOfUnsecuredLines": rng.exponential(0.35, rows),
        "NumberOfTime30-59DaysPastDueNotWorse": rng.poisson(0.25, rows),
        "NumberOfTime60-89DaysPastDueNotWorse": rng.poisson(0.07, rows),
        "NumberOfTimes90DaysLate": rng.poisson(0.09, rows),
        "MonthlyIncome": income,
        "DebtRatio": rng.exponential(0.4, rows),
        "NumberOfOpenCreditLinesAndLoans": rng.poisson(8, rows),
        "NumberRealEstateLoansOrLines": rng.poisson(1, rows),
    }
    return pl.DataFrame(columns, nan_to_null=True)


def cpu_seconds(pid: int) -> float:
    """Of a process and all that it has started, as Linux counts them."""
    folder = Path(f"/proc/{pid}")
    ticks = sum(map(int, (folder / "stat").read_text().rpartition(")")[2].split()[11:15]))
    listing = subprocess.run(["pgrep", "-P", str(pid)], capture_output=True).stdout.split()
    children = (int(child) for child in listing if Path(f"/proc/{int(child)}").exists())
    return ticks / os.sysconf("SC_CLK_TCK") + sum(map(cpu_seconds, children))


def main(rows: int = 20_000_000) -> None:
    sys.path.insert(0, str(ROOT))
    from tests.sql.engines import spark

    rules = fuzzylang.load(ROOT / "rulebases/consumer/rules.fuzz")
    cluster = spark(f"local-cluster[{CORES},1,2048]", java="")
    with tempfile.TemporaryDirectory() as folder, cluster as engine:
        data, out = Path(folder, "data"), str(Path(folder, "out"))
        data.mkdir()
        for part, start in enumerate(range(0, rows, FILE_ROWS)):
            applicants(min(FILE_ROWS, rows - start), part).write_parquet(data / f"{part}.parquet")
        frame = engine.session.read.parquet(str(data))
        rules.infer(frame.limit(100_000).repartition(CORES)).write.parquet(
            out
        )  # starts the Python workers
        for job, result in (("copy", frame), ("score", rules.infer(frame))):
            started, used = time.perf_counter(), cpu_seconds(os.getpid())
            result.write.parquet(out, mode="overwrite")
            seconds, used = time.perf_counter() - started, cpu_seconds(os.getpid()) - used
            print(
                f"{job}: {rows:,} rows in {seconds:.0f} s at load {os.getloadavg()[0]:.1f}, "
                f"{used:.0f} CPU s; a billion take {used * 1e9 / rows / 3600:.1f} core-hours"
            )
        assert engine.session.read.parquet(out).filter("status = 'ok'").count() == rows


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))

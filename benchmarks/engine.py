"""Rows a second in memory, beside fuzzylite's C++ engine, pyfuzzylite and scikit-fuzzy.

    python benchmarks/engine.py [--pyfuzzylite PYTHON]

Needs Debian's `fuzzylite`. pyfuzzylite needs an older NumPy, so it is run by the Python of an
environment of its own. Inputs are uniform from 0 to 10; each figure is the best of three runs.
"""

import argparse
import re
import subprocess
import tempfile
import timeit
from pathlib import Path

import numpy as np
import polars as pl
from skfuzzy.control import ControlSystemSimulation

import fuzzylang

MODELS = Path(__file__).parent / "models"
PEER = """
import sys, timeit
import fuzzylite, numpy
engine = fuzzylite.FllImporter().from_file(sys.argv[1])
rows = numpy.loadtxt(sys.argv[2], skiprows=1)
def process(values):
    for variable, value in zip(engine.input_variables, values):
        variable.value = value
    engine.process()
few = rows[: max(len(rows) // 200, 3)]
print(len(few) / min(timeit.repeat(lambda: [process(row) for row in few], number=1, repeat=3)))
print(len(rows) / min(timeit.repeat(lambda: process(rows.T), number=1, repeat=3)))
"""
DEFUZZIFIERS = {
    "bisector": "Bisector",
    "mom": "MeanOfMaximum",
    "som": "SmallestOfMaximum",
    "lom": "LargestOfMaximum",
}
OPERATORS = {
    "product": "AlgebraicProduct",
    "min": "Minimum",
    "max": "Maximum",
    "sum": "UnboundedSum",
    "probor": "AlgebraicSum",
}


def model(name):
    return tuple((MODELS / f"{name}.{kind}").read_text() for kind in ("fuzz", "fll"))


def gaussian(fuzz, fll):
    """The same rules with each shape replaced by a Gaussian of about its place and width."""

    def fit(numbers):
        xs = [float(x) for x in re.findall(r"-?[\d.]+", numbers)]
        return (xs[1] + xs[-2]) / 2, (xs[-1] - xs[0]) / 5

    return (
        re.sub(r"tr\w+\((.*)\)", lambda m: "gaussian({}, {})".format(*fit(m[1])), fuzz),
        re.sub(r"Tr\w+ (.*)", lambda m: "Gaussian {} {}".format(*fit(m[1])), fll),
    )


def with_lines(fuzz, *lines):
    return fuzz.replace("using mamdani", "\n    ".join(["using mamdani", *lines]))


def variants():
    for name in ("mamdani3", "mamdani50", "sugeno50", "mamdani3000"):
        yield name, *model(name)
    for name in ("mamdani3", "mamdani50"):
        yield from settings(name, *model(name))
        yield f"{name}, Gaussian", *gaussian(*model(name))
        yield from settings(f"{name}, Gaussian", *gaussian(*model(name)))


def settings(title, fuzz, fll):
    for ours, theirs in DEFUZZIFIERS.items():
        yield (
            f"{title}, {ours}",
            with_lines(fuzz, f"defuzzify {ours}"),
            fll.replace("Centroid", theirs),
        )
    for imply, join in (
        ("product", "max"),
        ("product", "sum"),
        ("min", "sum"),
        ("product", "probor"),
    ):
        theirs = fll.replace("implication: Minimum", f"implication: {OPERATORS[imply]}")
        theirs = theirs.replace("aggregation: Maximum", f"aggregation: {OPERATORS[join]}")
        ours = with_lines(fuzz, f"implication {imply}", f"aggregation {join}")
        yield f"{title}, {imply} and {join}", ours, theirs


def best_rate(job, rows):
    return rows / min(timeit.repeat(job, number=1, repeat=3))


def inputs(rules, rows):
    rng = np.random.default_rng(0)
    return pl.DataFrame({v.name: rng.uniform(0, 10, rows) for v in rules.base.inputs})


def batch_rate(rules):
    """On as many rows as take about a second, up to two million."""
    few = inputs(rules, 2000)
    frame = inputs(rules, int(np.clip(best_rate(lambda: rules.infer(few), 2000) * 4, 2e4, 2e6)))
    return best_rate(lambda: rules.infer(frame), len(frame))


def row_rate(rules):
    rows = inputs(rules, 300).to_dicts()
    return best_rate(lambda: [rules.infer_one(row) for row in rows], len(rows))


def fuzzylite_rate(folder, rows):
    command = ["fuzzylite", "benchmark", "model.fll", "rows.fld", "3", "times.tsv"]
    subprocess.run(command, cwd=folder, check=True, capture_output=True)
    nanoseconds = (folder / "times.tsv").read_text().split()[-3:]
    return rows * 1e9 / min(map(float, nanoseconds))


def pyfuzzylite_rates(python, folder):
    command = [python, "-c", PEER, "model.fll", "rows.fld"]
    return map(float, subprocess.check_output(command, cwd=folder).split())


def scikit_fuzzy_rate(rules):
    """Row by row, on a few rows, with its cache off."""
    simulation = ControlSystemSimulation(rules.to_skfuzzy(), cache=False)
    rows = inputs(rules, 20).to_dicts()

    def score():
        for row in rows:
            simulation.inputs(row)
            simulation.compute()

    return best_rate(score, len(rows))


def peer_row(title, rules, python, folder):
    one, (alone, batch) = row_rate(rules), pyfuzzylite_rates(python, folder)
    scikit = f"{scikit_fuzzy_rate(rules):,.0f}" if title in ("mamdani3", "mamdani50") else ""
    return f"| {title} | {one:,.0f} | {alone:,.0f} | {one / alone:.0f} | {batch:,.0f} | {scikit} |"


def main():
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("--pyfuzzylite", metavar="PYTHON")
    python = options.parse_args().pyfuzzylite
    peers = []
    print("| Rule base | `rules.infer` | fuzzylite | Ratio |\n|---|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for title, fuzz, fll in variants():
            rules = fuzzylang.parse(fuzz)
            rows = 500 if len(rules.base.rules) > 1000 else 10_000
            (folder / "model.fll").write_text(fll)
            inputs(rules, rows).write_csv(folder / "rows.fld", separator=" ")
            ours, theirs = batch_rate(rules), fuzzylite_rate(folder, rows)
            print(f"| {title} | {ours:,.0f} | {theirs:,.0f} | {ours / theirs:,.1f} |", flush=True)
            if python and "," not in title:
                peers.append(peer_row(title, rules, python, folder))
    if peers:
        columns = "`infer_one` | pyfuzzylite by row | Ratio | pyfuzzylite in arrays | scikit-fuzzy"
        print(f"\n| Rule base | {columns} |\n|---|--:|--:|--:|--:|--:|", *peers, sep="\n")


if __name__ == "__main__":
    main()

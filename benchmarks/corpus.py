"""Import each model of ../shared/corpus, and compare its results with the other tools' table.

python benchmarks/corpus.py [PART OF A FILE NAME]
"""

import csv
import sys
from collections import Counter
from pathlib import Path

import numpy as np

import fuzzylang
from fuzzylang.errors import FuzzyError
from fuzzylang.interop.importing import import_file

CORPUS = Path(__file__).resolve().parents[2] / "shared" / "corpus"
TOLERANCE = 1.5e-4  # of an output's range: the corpus's own measure of agreement


def manifest():
    with (CORPUS / "MANIFEST.csv").open(encoding="utf-8") as stream:
        return list(csv.DictReader(stream))


def largest_error(rules, table):
    """As a share of the output's range. A result where the table has none is an infinite error,
    and so is none where the table has one."""
    with table.open(encoding="utf-8") as stream:
        header, *rows = csv.reader(stream)
    columns = np.array(rows, dtype=float).T
    inputs, outputs = rules.base.inputs, rules.base.outputs
    count = len(inputs)
    by_name = dict(zip(header, columns, strict=True))
    cells = {v.name: by_name.get(v.name, columns[place]) for place, v in enumerate(inputs)}
    scores = rules.scorer.score(cells, len(rows)).outputs
    worst = 0.0
    for place, name in enumerate(header[count:]):
        output = rules.base.variables.get(name, outputs[place])
        found, expected = scores[output.name], columns[count + place]
        low, high = output.range or (0, 1)
        errors = np.nan_to_num(abs(found - expected) / (high - low), nan=np.inf, posinf=np.inf)
        worst = max(worst, errors[~(np.isnan(found) & ~np.isfinite(expected))].max(initial=0))
    return worst


def judge(entry):
    """The verdict on one model, and what lies behind it."""
    model = CORPUS / entry["file"]
    try:
        rules = fuzzylang.parse(import_file(model).text)
    except FuzzyError as error:
        return "refused", str(error).splitlines()[0].removeprefix(str(model))
    if not entry["table"]:
        return "imported", ""
    tables = [CORPUS / entry["table"], *sorted(model.parent.glob(f"{model.name}.alt-*.csv"))]
    errors = [largest_error(rules, table) for table in tables]
    if errors[0] <= TOLERANCE:
        return "matches", f"{errors[0]:.0e}"
    if min(errors) <= 4 * TOLERANCE and entry["status"] == "disputed":
        return "matches another tool", tables[np.argmin(errors)].suffixes[-2]
    return "differs", f"by {errors[0]:.1e} of the range"


def main(wanted=""):
    if not CORPUS.is_dir():
        print("skipped: needs the models in ../shared/corpus, which is not part of the project")
        return
    tally = Counter()
    for entry in manifest():
        if wanted in entry["file"]:
            verdict, detail = judge(entry)
            status = "agreed" if entry["status"].startswith("agreed") else entry["status"]
            tally[status, verdict] += 1
            if verdict not in ("matches", "imported"):
                print(f"{status}, {verdict}: {entry['file']} {detail}")
    for (status, verdict), count in sorted(tally.items()):
        print(f"{count:4} {status}: {verdict}")


if __name__ == "__main__":
    main(*sys.argv[1:])

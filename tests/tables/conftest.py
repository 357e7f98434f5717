import csv
import io
from pathlib import Path

import pytest

from fuzzylang.tables import delimited, records, source

ECHO = "input x\noutput y = x\n"


@pytest.fixture
def infer(cli):
    """Scores text or bytes saved under a name. The result has the `rows` that were printed."""

    def run(data, *options, rules=ECHO, name="data.csv"):
        Path("rules.fuzz").write_text(rules, encoding="utf-8")
        if data is not None:
            Path(name).write_bytes(data if isinstance(data, bytes) else data.encode())
        result = cli("infer", "rules.fuzz", name, *options)
        result.text = result.stdout_bytes.decode()
        result.rows = list(csv.DictReader(io.StringIO(result.text, newline="")))
        result.ys = [float(row["y"]) if row.get("y") else row["status"] for row in result.rows]
        return result

    return run


@pytest.fixture
def small_batches(monkeypatch):
    monkeypatch.setattr(source, "BLOCK", 40)
    monkeypatch.setattr(records, "BATCH_CELLS", 4)
    assert delimited.BLOCK > 40  # the header is still looked for in as many lines

"""What the command writes, and what it leaves alone."""

import errno
import gzip
import hashlib
import json
import os
import pty
import select
import signal
import subprocess
import sys
import time
from pathlib import Path

import openpyxl
import polars as pl
import pytest

from fuzzylang.tables import run, workbook_writer

RULES = """
input age
    range 0 to 120
input income
    when missing use 10
input share
    range 0 to 1
    when outside clamp
let burden = share * income
    range 0 to 100
output y = burden
"""
ROWS = "age,income,share\n40,20,0.5\n40,,2\n212,NA,0\nold,abc,0\n,1,1\n40,300,0.5\n"
RISKY = ["=1+1", "+cmd", "-2+3", "@SUM(A1)", "\t=1", " =1", "{=1}", "<r>a</r>", "http://a.example"]
SAFE = ["-5", "+5", "-1,250.50", "-1e-5", "-5%", "-", "a=b", "007"]


def test_status_note_and_summary(infer):
    result = infer(ROWS, rules=RULES)
    assert [(row["y"], row["status"], row["note"]) for row in result.rows] == [
        ("10.0", "ok", ""),
        ("10.0", "ok", "filled income; clamped share"),
        ("", "outside", "age = 212"),
        ("", "invalid", 'age = "old"; income = "abc"'),
        ("", "missing", "age"),
        ("", "outside", "burden = 150"),
    ]
    assert result.exit_code == 1
    assert result.stderr.splitlines()[:6] == [
        "6 rows: 2 scored, 4 unscored",
        "  invalid: age 1, income 1",
        "  outside: age 1, burden 1",
        "  missing: age 1",
        "  filled: income 1",
        "  clamped: share 1",
    ]


def test_batches_change_nothing(infer, request):
    data = ROWS + ROWS.partition("\n")[2] * 9
    whole = infer(data, rules=RULES)
    request.getfixturevalue("small_batches")
    parts = infer(data, rules=RULES)
    assert parts.text == whole.text
    assert sorted(parts.stderr) == sorted(whole.stderr)


def test_a_column_with_the_name_of_a_result_is_kept(infer):
    header = infer("x,y,status,input_status,y\n1,a,b,c,d\n").text.splitlines()[0]
    assert header == "x,input_y,input_input_status,input_status,input_y,y,status,note"


def test_decimals_round_results_only(infer):
    pl.DataFrame({"x": [0.125, -0.001, 640.0]}).write_parquet("a.parquet")
    rows = infer(None, "--decimals", 2, name="a.parquet").rows
    assert [row["y"] for row in rows] == ["0.13", "0.00", "640.00"]
    assert [row["x"] for row in rows] == ["0.125", "-0.001", "640.0"]
    assert infer("x\n2.5\n", "--decimals", 0).rows[0]["y"] == "3"


def test_stamp(infer):
    result = infer("x\n1\n", "--stamp")
    digest = hashlib.sha256(Path("rules.fuzz").read_bytes()).hexdigest()
    assert result.rows[0]["rules_sha256"] == digest
    assert digest in infer("x\n1\n").stderr


def test_reasons(infer):
    rules = (
        'input x\noutput y using points\n  adverse low\nIF x > 1 THEN y -= 5 BECAUSE "=Too high"\n'
    )
    rows = infer("x\n2\n0\n", "--reasons", 2, rules=rules).rows
    assert [(row["reason_1"], row["reason_2"]) for row in rows] == [("'=Too high", ""), ("", "")]


def texts():
    return pl.DataFrame({"=head": RISKY + SAFE, "x": -1}).write_csv()


def test_csv_guards_text_that_a_spreadsheet_would_run(infer):
    guarded = [f"'{text}" for text in RISKY[:6]] + RISKY[6:] + SAFE
    assert [row["'=head"] for row in infer(texts()).rows] == guarded
    assert [row["=head"] for row in infer(texts(), "--verbatim").rows] == RISKY + SAFE


def test_a_workbook_holds_no_formulas_or_links(infer):
    infer(texts(), "-o", "out.xlsx")
    rows = list(openpyxl.load_workbook("out.xlsx").active.iter_rows())
    assert [str(row[0].value) for row in rows] == ["=head", *RISKY, *SAFE]
    assert [cell.value for cell in rows[1][1:]] == [-1, -1, "ok", None]
    assert not any(cell.data_type == "f" or cell.hyperlink for row in rows for cell in row)


def test_a_table_too_large_for_a_workbook_is_refused(infer, monkeypatch):
    assert "32,767 characters" in infer(f"a,x\n{'a' * 40_000},1\n", "-o", "out.xlsx").stderr
    monkeypatch.setattr(workbook_writer, "MAX_ROWS", 2)
    assert "too large for an Excel workbook" in infer("x\n1\n2\n3\n", "-o", "out.xlsx").stderr
    assert sorted(map(str, Path().iterdir())) == ["data.csv", "rules.fuzz"]


READERS = {
    "o.tsv": lambda path: pl.read_csv(path, separator="\t", schema_overrides={"id": pl.String}),
    "o.CSV.gz": lambda path: pl.read_csv(
        gzip.decompress(path.read_bytes()), schema_overrides={"id": pl.String}
    ),
    "o.parquet": pl.read_parquet,
    "o.jsonl": pl.read_ndjson,
    "o.json": lambda path: pl.DataFrame(json.loads(path.read_text())),
}


@pytest.mark.parametrize("name", READERS)
def test_each_format_holds_every_batch_in_order(infer, small_batches, name):
    infer("id,x\n007,\n" + "".join(f"0{n},{n / 3}\n" for n in range(40)), "-o", name)
    frame = READERS[name](Path(name))
    assert frame["y"].to_list() == [None, *(n / 3 for n in range(40))]
    assert frame["id"][0] == "007"


def test_it_never_writes_over_what_it_reads(infer):
    for name in ("data.csv", "rules.fuzz"):
        assert infer("x\n1\n", "-o", name).exit_code == 2
    assert Path("data.csv").read_text() == "x\n1\n"
    assert "cannot write a table as .xls" in infer(None, "-o", "out.xls").stderr


@pytest.mark.parametrize("name", ["o.csv", "o.parquet", "o.jsonl", "o.xlsx"])
@pytest.mark.parametrize("error", [KeyboardInterrupt(), OSError(errno.ENOSPC, "No space")])
def test_a_run_that_stops_leaves_the_old_file(infer, small_batches, monkeypatch, name, error):
    def add(summary, scored):
        summary.rows += 1
        if summary.rows == 3:
            raise error

    monkeypatch.setattr(run.Summary, "add", add)
    Path(name).write_text("old")
    assert infer("id,x\n" + "a,1\n" * 99, "-o", name).exit_code == 2
    assert Path(name).read_text() == "old"
    assert sorted(map(str, Path().iterdir())) == ["data.csv", name, "rules.fuzz"]


@pytest.fixture
def process(infer):
    infer("x\n1\n")
    Path("data.csv").write_text("id,x\n" + "".join(f"{n},1\n" for n in range(200_000)))
    command = [sys.executable, "-m", "fuzzylang", "infer", "rules.fuzz"]
    return lambda *words, **options: subprocess.Popen([*command, *words], **options)


@pytest.mark.slow
def test_a_closed_pipe_is_quiet(process):
    with process("data.csv", stdout=subprocess.PIPE, stderr=subprocess.PIPE) as child:
        assert child.stdout.readline() == b"id,x,y,status,note\n"
        child.stdout.close()
        assert child.stderr.read() == b""


@pytest.mark.slow
@pytest.mark.parametrize("name", ["o.csv", "o.parquet", "o.jsonl", "o.xlsx"])
def test_a_full_disk(process, name):
    resource = pytest.importorskip("resource")
    Path(name).write_text("old")

    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))

    with process("data.csv", "-o", name, stderr=subprocess.PIPE, preexec_fn=limit) as child:
        assert child.stderr.read().decode() == f"error: cannot write {name}: File too large\n"
    assert (child.returncode, Path(name).read_text()) == (2, "old")


@pytest.mark.slow
def test_a_terminal_shows_progress_and_ctrl_c_stops_cleanly(process):
    ours, theirs = pty.openpty()
    options = {
        "env": {**os.environ, "TERM": "xterm"},
        "preexec_fn": lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # a shell may mute it
    }

    def wait_for(text, times=1):
        shown, deadline = b"", time.monotonic() + 60
        while shown.count(text) < times:
            assert time.monotonic() < deadline and select.select([ours], [], [], 60)[0]
            shown += os.read(ours, 4096)

    with process("-", "-o", "o.csv", stdin=subprocess.PIPE, stderr=theirs, **options) as child:
        os.close(theirs)
        wait_for(b"working", 3)  # at the first a thread is starting, and may take the signal
        child.send_signal(signal.SIGINT)
        wait_for(b"error: interrupted")
    os.close(ours)
    assert (child.returncode, Path("o.csv").exists()) == (2, False)


def test_a_lenders_export_as_it_is(infer, shared):
    rules = 'input term\n  unit "months"\ninput revol_util\noutput y = term + revol_util\n'
    path = shared / "data" / "lending_club_as_exported.csv"
    result = infer(None, rules=rules, name=str(path))
    assert result.ys == [
        int(row["term"].split()[0]) + float(row["revol_util"].replace("%", "e-2"))
        if row["revol_util"]
        else "missing"
        for row in result.rows
    ]
    assert len(result.rows) == 39_786

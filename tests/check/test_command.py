import csv
import json
import re
from pathlib import Path

import numpy as np
import pytest

import fuzzylang
from fuzzylang.analysis.check.codes import Tally
from fuzzylang.api.checking import check_file
from fuzzylang.render import render

ROOT = Path(__file__).parents[2]
RULES = """input late
    range 0 to 200
    some = rising(0, 2)
input home
    values "own", "rent"
output score using points
IF late IS some THEN score -= 9
IF home IS "rent" THEN score -= 1
"""
GOOD_ROWS = "late,home\n" + "".join(f"{n % 7},{'own' if n % 3 else 'rent'}\n" for n in range(30))


@pytest.fixture
def run(cli):
    def run(rules, *options, data=None):
        Path("rules.fuzz").write_text(rules)
        Path("data.csv").write_text(data or "")
        return cli("check", "rules.fuzz", *options, *(["--data", "data.csv"] if data else []))

    return run


def faults(result):
    return [record for record in json.loads(result.stdout) if record["severity"] != "note"]


@pytest.mark.parametrize(
    "path", sorted(ROOT.glob("rulebases/*/rules.fuzz")), ids=lambda p: p.parent.name
)
def test_shipped_rule_bases_pass_strictly(cli, path):
    result = cli("check", path, "--strict")
    assert result.exit_code == 0, result.output


@pytest.mark.parametrize(
    "path", sorted(ROOT.glob("rulebases/*/rules.fuzz")), ids=lambda p: p.parent.name
)
def test_shipped_rule_bases_score_no_undeclared_code(path):
    rules = fuzzylang.load(path)
    with (path.parent / "applicants.csv").open() as table:
        applicant = next(csv.DictReader(table))
    assert rules.infer_one(applicant)["status"] == "ok"
    for input in (input for input in rules.base.inputs if input.type == "number"):
        for code in {-999, -9999, -99_999, -999_999, 999_999, 9_999_999} - {*input.missing_codes}:
            result = rules.infer_one(applicant | {input.column: code})
            assert result["status"] == "outside", (input.name, code)


def test_python_gets_what_the_command_prints(run):
    printed = run(RULES + "input age\n")
    assert render(check_file("rules.fuzz", notes=True)) == printed.stdout
    Path("bad.fuzz").write_text(RULES.replace("IS some", "IS sone"))
    assert [finding.code for finding in check_file("bad.fuzz").errors] == ["unknown-term"]


def test_a_check_reports_progress_and_can_be_cancelled():
    rules, steps = fuzzylang.parse(RULES), []
    rules.check(progress=lambda step, done: steps.append(done))
    assert steps == sorted(steps) and len(steps) > 1
    with pytest.raises(fuzzylang.Cancelled):
        rules.check(cancelled=lambda: True)


def test_a_warning_fails_only_under_strict(run):
    lenient, strict = (run(RULES + "input age\n", "--json", *more) for more in ([], ["--strict"]))
    assert (lenient.exit_code, strict.exit_code) == (0, 1)
    (record,) = faults(lenient)
    place = {
        "severity": "warning",
        "code": "unused-input",
        "file": "rules.fuzz",
        "line": 9,
        "column": 7,
    }
    assert record.items() >= place.items()
    assert faults(strict) == [record | {"severity": "error"}]
    assert "rules.fuzz: 0 errors, 1 warning" in lenient.stderr


def test_a_broken_promise_fails_and_shows_its_applicants(run):
    result = run(RULES + "expect score rises with late\n")
    assert result.exit_code == 1
    assert re.search(r'example: late = 0, home = "\w+"\n  then with: late = \d', result.stdout)
    assert "note[range]: `score` runs from -10 to 0\n" in result.stdout
    assert run(RULES + "expect score rises with late\n").stdout == result.stdout


def test_mistakes_are_findings_and_several_files_make_one_list(run, cli):
    Path("bad.fuzz").write_text(RULES.replace("IS some", "IS sone"))
    result = run(RULES + "input age\n", "bad.fuzz", "absent.fuzz", "--json")
    assert [(r["file"], r["code"]) for r in faults(result)] == [
        ("rules.fuzz", "unused-input"),
        ("bad.fuzz", "unknown-term"),
    ]
    assert (result.exit_code, cli("check", "bad.fuzz").exit_code) == (2, 1)


def test_a_flood_of_one_code_is_cut_short_except_in_json(run):
    rules = RULES + "".join(f"input spare{n}\n" for n in range(25))
    assert "5 more of [unused-input]" in run(rules).stdout
    assert len(faults(run(rules, "--json"))) == 25


def test_control_characters_do_not_reach_the_terminal(run):
    assert (
        "\x1b"
        not in run(RULES.replace("own", "\x1b]0;x") + "expect score rises with late\n").stdout
    )


def test_good_data_adds_nothing(run):
    assert run(RULES, "--strict", data=GOOD_ROWS).exit_code == 0


def test_a_rule_that_no_row_fires_is_reported_once(run):
    rules = RULES + "IF late > 50 THEN score -= 1\nIF late > 500 THEN score -= 1\n"
    found = faults(run(rules, "--json", data=GOOD_ROWS))
    assert [(r["code"], r["line"]) for r in found] == [("idle-rule", 9), ("never-fires", 10)]


def test_too_many_blanks_are_one_cause():
    inputs = "".join(f"input {name}\n    when missing use 0\n" for name in "ab")
    rules = fuzzylang.parse(f"rulebase r\n    at most 1 missing\n{inputs}output y = a + b\n")
    (found,) = rules.check({"a": [1, None, None], "b": [1, None, 3]})
    assert "1 of 3 rows" in found.message
    assert "they lack more than 1 input, first in row 2" in found.message


def test_unscored_rows_are_counted_by_cause_with_a_row_that_shows_it(run):
    data = GOOD_ROWS + "abc,own\n250,own\n300,rent\n,own\n1,boat\n1,own,extra\n"
    found = [r for r in faults(run(RULES, "--json", data=data)) if r["code"] == "unscored-rows"]
    rules = fuzzylang.parse(RULES)
    assert {
        (r["message"].split()[0], re.search(r"row (\d+)", r["message"])[1], scored["status"])
        for r in found
        for scored in map(rules.infer_one, r.get("example", []))
    } == {
        ("1", "31", "invalid"),
        ("2", "32", "outside"),
        ("1", "34", "missing"),
        ("1", "35", "outside"),
    }
    assert "cannot be split" in found[0]["message"]


def test_undeclared_codes_are_reported_until_they_are_declared(run):
    data = GOOD_ROWS + "98,own\n98,own\n96,rent\n"
    (record,) = faults(run(RULES, "--json", data=data))
    assert (record["code"], record["hint"]) == (
        "special-code",
        "if so, write `missing codes 96, 98`",
    )
    declared = RULES.replace(
        "    some", "    missing codes 96, 98\n    when missing use 0\n    some"
    )
    assert faults(run(declared, "--json", data=data)) == []


@pytest.mark.parametrize(
    ("cells", "codes"),
    [
        ([*range(18, 105), 98, 99, 99], []),
        ([*range(101)] * 3, []),
        ([-1, 0, 1] * 20, []),
        ([*range(-50, 50)] * 2, []),
        ([*range(0, 5000, 7), 999, 9999], []),
        ([*range(300, 850), -999], [-999]),
        ([*range(400), *[-1] * 90], [-1]),
        ([*range(0, 300_000, 1000), *[99_999] * 40], [99_999]),
    ],
)
def test_a_code_stands_out_from_the_other_numbers(cells, codes):
    tally = Tally()
    for part in np.array_split(np.array(cells, dtype=float), 3):
        tally.add(part)
    assert [*tally.likely()] == codes


def test_a_table_with_no_rows_or_without_a_column(run):
    assert [r["code"] for r in faults(run(RULES, "--json", data="late,home\n"))] == ["no-data"]
    result = run(RULES, data="late,hom\n1,own\n")
    assert result.exit_code == 2
    assert "home" in result.stderr


def test_the_manual_lists_every_code():
    folders = ("syntax", "model", "analysis/check")
    source = "".join(p.read_text() for f in folders for p in (ROOT / "fuzzylang" / f).glob("*.py"))
    codes = {*re.findall(r'"([a-z]+(?:-[a-z]+)+)"', source)} - {"utf-8"}
    manual = (ROOT / "docs/guides/check.md").read_text()
    assert len(codes) > 30
    assert {code for code in codes if f"`{code}`" not in manual} == set()

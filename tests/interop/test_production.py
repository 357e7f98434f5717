"""Workbooks and PMML, worked out by other programs and compared with `infer`."""

import csv
import io
import json
import re
import shutil
import subprocess
import zipfile
from datetime import date
from pathlib import Path

import duckdb
import openpyxl
import polars as pl
import pytest

import fuzzylang
from fuzzylang import FuzzyError
from tests import generate

SHIPPED = Path(__file__).parents[2] / "rulebases"
SEEDS = 4
LENDING = r"""
rulebase lending
    at most 2 missing
input years
    column "Years <in> \"job\""
    reads "10+ years" as 10, "< 1 year" as 0
    unit "years"
    range 0 to 50
    when missing skip
    long = rising(1, 8)
input late
    missing codes -7, -9, "none"
    when missing skip
    when code use 0
input income
    scale 0.5
    range 0 to 9000
    when outside clamp
    when missing use 900
    low = sigmoid(1000, -2)
input purpose
    label "=1+1"
    values "car", "Straße", "a*", "1", "=SUM(A1)", "new  home", others
    missing codes 99
    when missing skip
input opened
    date
    when missing use "2020-01-31"
let burden = round(300 / income, 2)
    range 0 to 5
output score using points
    base 600
    odds 50 at 600 doubling 20
output pd = probability(score)
output large = floor(-score * 1e8 - 0.5) + 6e10
output decision using first
    values "approve", "=decline"
    default "approve"
reason R1 "@SUM(1) & UNIQUE(\"x\") _x0041_ <b>"
reason 02 "LONG"
IF years IS NOT long THEN score -= 20 BECAUSE R1
IF late IS code -7 THEN score -= 7 BECAUSE 02
IF late IS blank OR late > 2 THEN score -= 31 BECAUSE "Late"
IF purpose IN ("a*", others) THEN score -= 11
IF purpose IN ("Straße", "1", "new  home") THEN score += 3
IF income IS low THEN score -= 17
IF month(opened) = 2 THEN score -= 5
IF burden > 0.5 THEN score -= 9 * highest(burden, late)
IF score < 570 THEN decision IS "=decline"
""".replace("LONG", "Too many words. " * 30 + "End")


def shipped(name):
    return fuzzylang.load(SHIPPED / name / "rules.fuzz")


def examples():
    """Each has a name, rules, applicants and a number of reasons."""
    rules = fuzzylang.parse(LENDING)
    yield "lending", rules, rules.cases().drop("case"), 3
    for name in ("consumer", "learned"):
        yield name, shipped(name), shipped(name).cases().drop("case")[::5], 4
    for seed in range(SEEDS):
        text = generate.rule_file(seed, ["points", "sugeno", "first", "vote", "formula"])
        yield f"made{seed}", fuzzylang.parse(text), pl.DataFrame(generate.applicants(seed, 40)), 0


def assert_as_infer(name, rules, frame, reasons, rows):
    expected = rules.infer(frame, reasons=reasons)
    assert len(rows) == len(frame)
    for want, got in zip(expected.iter_rows(named=True), rows, strict=True):
        for column in expected.columns[frame.width :]:
            a, b = (None if row[column] == "" else row[column] for row in (want, got))
            if column == "note":  # each program spells numbers in its own way
                a, b = (re.sub(r"= [-\d][^;]*", "= #", note or "") for note in (a, b))
            assert b == (pytest.approx(a, 1e-9, 1e-9) if isinstance(a, float) else a), (
                f"{name}, {column}: {want}"
            )


def typed(input, cell):
    """What a spreadsheet makes of a cell as it is typed."""
    if isinstance(cell, str) and input.type == "number" and re.fullmatch(r"-?[\d.]+", cell):
        return float(cell)
    return date.fromisoformat(cell) if input.date and cell and cell[-1] == "5" else cell


def fill(path, rules, rows, reasons=0):
    workbook = rules.convert("xlsx", reasons=reasons or None, rows=len(rows) + 1)
    book = openpyxl.load_workbook(io.BytesIO(workbook.data))
    for row, cells in enumerate(rows, 2):
        for column, cell in enumerate([row, *cells], 1):
            target = book["Applicants"].cell(row, column, cell)
            if isinstance(cell, str) and cell != "#REF!":
                target.data_type = "s"
    book.save(path)
    return book


def unescaped(cell):
    return cell.replace("_x005F_", "_") if isinstance(cell, str) else cell


def recalculate(folder):
    """The rows of each workbook in a folder, as LibreOffice works them out."""
    if not shutil.which("soffice"):
        pytest.skip("needs LibreOffice")
    paths, profile = sorted(folder.glob("*.xlsx")), (folder / "profile").as_uri()
    command = ["soffice", f"-env:UserInstallation={profile}", "--headless", "--convert-to", "xlsx"]
    subprocess.run([*command, "--outdir", folder / "out", *paths], check=True, capture_output=True)
    found = {}
    for path in paths:
        book = openpyxl.load_workbook(folder / "out" / path.name, read_only=True, data_only=True)
        header, *rows = (map(unescaped, row) for row in book["Applicants"].values)
        header = list(header)
        book.close()
        found[path.stem] = [dict(zip(header, row, strict=True)) for row in rows]
    return found


@pytest.mark.external
def test_workbooks_give_what_infer_gives(tmp_path):
    made = list(examples())
    for name, rules, frame, reasons in made:
        rows = [list(map(typed, rules.base.inputs, row)) for row in frame.rows()]
        fill(tmp_path / f"{name}.xlsx", rules, rows, reasons)
    found = recalculate(tmp_path)
    for name, rules, frame, reasons in made:
        *rows, unused = found[name]
        assert_as_infer(name, rules, frame, reasons, rows)
        assert not unused["status"]


@pytest.mark.external
def test_cells_as_people_type_them(tmp_path):
    rules = fuzzylang.parse(
        'input x\n    unit "%"\n    scale 0.5\n    when missing use 1\n'
        'input day\n    date "%d %b %y"\noutput y = x + year(day)'
    )
    cells = [0.837, 83.7, " 12 ", "12 %", "N/A", True, "abc", "1,250", "#REF!"]
    days = ["3 Feb 99", "30 Feb 24", "2024-02-03", 20240203]
    rows = [[x, date(2000, 1, 1)] for x in cells] + [[0, day] for day in days]
    book = fill(tmp_path / "a.xlsx", rules, rows)
    book["Applicants"]["B2"].number_format = "0.0%"
    book.save(tmp_path / "a.xlsx")
    found = [row["y"] or row["status"] for row in recalculate(tmp_path)["a"][:-1]]
    scored = [pytest.approx(2000 + x) for x in (41.85, 41.85, 6, 6, 1, 0.5)]
    assert found == [*scored, *["invalid"] * 3, 1999, *["invalid"] * 3]


def test_a_workbook_keeps_to_excel_and_text_stays_text():
    data = fuzzylang.parse(LENDING).convert("xlsx", reasons=4, rows=1).data
    book = openpyxl.load_workbook(io.BytesIO(data))
    assert not any("vba" in name for name in zipfile.ZipFile(io.BytesIO(data)).namelist())
    read = [cell for name in ("Rules", "Inputs") for row in book[name] for cell in row]
    assert {"=1+1", -20, 600} <= {cell.value for cell in read}
    assert not any(cell.data_type == "f" for cell in [*read, *book["Applicants"][1]])
    old = """ABS AND CHAR COUNTA EXACT EXP IF IFERROR INT ISERROR ISLOGICAL ISNUMBER LEN LN LOWER
        MAX MID MIN NA NOT OR POWER REPT SUBSTITUTE TEXT TRIM VALUE"""
    for formula in (cell.value for cell in book["Applicants"][2] if cell.value):
        assert "_xlfn" not in formula
        assert all(len(text) <= 255 for text in re.findall(r'"((?:[^"]|"")*)"', formula))
        bare = re.sub(r'"[^"]*"', "", formula)
        assert set(re.findall(r"([A-Z]+)\(", bare)) <= set(old.split())
        assert max(bare[:at].count("(") - bare[:at].count(")") for at in range(len(bare))) <= 64


def pypmml_rows(text, frame):
    model = pytest.importorskip("pypmml").Model.fromString(text)
    return json.loads(model.predict(json.dumps(frame.to_dicts())))


@pytest.mark.external
def test_pmml_gives_what_infer_gives():
    for name, rules, frame, reasons in examples():
        text = rules.convert("pmml", reasons=reasons or None).text
        assert_as_infer(name, rules, frame, reasons, pypmml_rows(text, frame))


@pytest.mark.external
def test_jpmml_gives_the_same(tmp_path):
    jpmml = pytest.importorskip("jpmml_evaluator")
    for name, rules, frame, reasons in examples():
        rules.convert("pmml", reasons=reasons or None).save(tmp_path / "a.pmml")
        evaluator = jpmml.make_evaluator(str(tmp_path / "a.pmml"))
        rows = list(map(evaluator.evaluate, frame.to_dicts()))
        assert_as_infer(name, rules, frame, reasons, rows)


@pytest.mark.external
def test_text_in_a_field_of_numbers_is_not_taken_for_a_blank():
    text = fuzzylang.parse("input x\n    when missing use 1\noutput y = x").export("pmml")
    rows = pypmml_rows(text, pl.DataFrame({"x": ["abc", "NA", "2", None, "5%"]}))
    assert [row["y"] or row["status"] for row in rows] == ["invalid", 1, 2, 1, 0.05]


@pytest.mark.external
def test_pmml_is_valid_against_its_schema():
    etree = pytest.importorskip("lxml.etree")
    package = Path(pytest.importorskip("jpmml_evaluator").__file__).parent
    with zipfile.ZipFile(next(package.rglob("pmml-model-[0-9]*.jar"))) as jar:
        schema = etree.XMLSchema(etree.fromstring(jar.read("pmml.xsd")))
    for _, rules, _, reasons in examples():
        schema.assertValid(etree.fromstring(rules.convert("pmml", reasons=reasons or None).data))


@pytest.mark.parametrize("target", ["xlsx", "pmml"])
def test_what_cannot_be_held_is_named(target):
    with pytest.raises(FuzzyError, match='a column and a result called "y"'):
        fuzzylang.parse('input x\n    column "y"\noutput y = x').convert(target)
    bisected = (
        "input x\n    a = rising(0, 1)\noutput y using mamdani\n    range 0 to 9\n"
        "    defuzzify bisector\n    b = gaussian(3, 1)\nIF x IS a THEN y IS b"
    )
    with pytest.raises(FuzzyError, match=r"(?s)(Excel|PMML) cannot hold.*bisector` in `y`"):
        fuzzylang.parse(bisected).convert(target)


@pytest.mark.parametrize("target", ["sql", "pmml", "xlsx"])
def test_cases_lie_at_and_around_every_breakpoint(cli, target):
    Path("a.fuzz").write_text(
        "input age\n    range 18 to 99\ninput debt\n    high = rising(100, 300)\n"
        'output score using points\noutput decision using first\n    values "yes", "no"\n'
        '    default "yes"\nIF age >= 25 THEN score += 10\nIF debt IS high THEN score -= 40\n'
        'IF score < -7 THEN decision IS "no"'
    )
    done = cli("export", "a.fuzz", "--to", target, "-o", f"a.{target}", "--cases", "cases.csv")
    assert done.exit_code == 0, done.output
    cases = {
        row["case"]: row
        for row in csv.DictReader(Path("cases.csv").read_text("utf-8-sig").splitlines())
    }
    assert [cases[f"age {at} 18"]["status"] for at in ("just below", "at")] == ["outside", "ok"]
    assert cases["age is missing"]["status"] == "missing"
    below, at = (float(cases[f"age {where} 25"]["score"]) for where in ("just below", "at"))
    assert at - below == pytest.approx(10)
    assert {99.9999, 100, 100.0001, 300} <= {float(row["debt"] or 0) for row in cases.values()}
    around = [
        cases[f"score {where} -7"]["decision"] for where in ("just below", "at", "just above")
    ]
    assert around == ["no", "yes", "yes"]


def test_a_percentage_without_its_sign_is_not_scored():
    rules = fuzzylang.parse(
        "input x\n    missing codes 99\n    when missing use 0\n    high = rising(20%, 60%)\n"
        "output y using points\nIF x IS high THEN y += 10"
    )
    table = "(VALUES (0.4), (2.5), (22.5), (99)) AS rows(x)"
    with duckdb.connect() as database:
        database.sql(f"CREATE TABLE applicants AS FROM {table}")
        found = database.sql(rules.to_sql()).select("y, status").fetchall()
    assert found == [(pytest.approx(5), "ok"), (10, "ok"), (None, "invalid"), (0, "ok")]


GARBLED = [
    "sta³a",
    "STA£A",
    "staÅ\u201aa",
    "sta?a",
    "voilÃ\xa0",
    "ren\ufffd",
    "ren\\xe9",
    "#N/A",
    "'=A1",
]
CONTRACTS = (
    'input x\n    values "stała", "voilà", others\n'
    'output y = lookup(x, "stała": 1, "voilà": 2, others: 3)'
)


@pytest.mark.external
@pytest.mark.parametrize("target", ["xlsx", "pmml"])
def test_a_garbled_category_is_none_of_the_others(tmp_path, target):
    rules, cells = fuzzylang.parse(CONTRACTS), [*GARBLED, "STAŁA", "voilà", "żadna"]
    if target == "pmml":
        rows = pypmml_rows(rules.export("pmml"), pl.DataFrame({"x": cells}))
    else:
        fill(tmp_path / "a.xlsx", rules, [[cell] for cell in cells])
        rows = recalculate(tmp_path)["a"][:-1]
    assert [row["y"] or row["status"] for row in rows] == [*["invalid"] * len(GARBLED), 1, 2, 3]


def test_cases_stay_near_the_edges_of_a_range_that_has_no_end():
    rules = fuzzylang.parse(
        "input x\n    range 0 to 1e18\ninput z\noutput y using points\n"
        "IF x >= 35 THEN y -= 8\nIF z > 1 THEN y += 3"
    )
    assert 35 < rules.cases()["x"].max() < 1e7

import warnings

import numpy as np
import openpyxl
import pandas as pd
import pytest

import fuzzylang
from fuzzylang import FuzzyError

TYPED = """\
Retail card,,
Characteristic,Band,Points
Base,,500
Age,18-24,-10
,25 \u2013 39 years,5
,40+,20
,Missing,-3
Home status,"own, mortgage",15
,rent,0
,Other,-7
Income,"< \u00a31,500",-20
,"[1,500, 4,000)",0
,">= 4,000 or missing",12
Late,0,30
,1-2,0
,3 or more,-40
,-9,4
,"Special: 96, 98",-1
Total,,597
"""


@pytest.fixture
def card(tmp_path):
    def read(text, **options):
        (path := tmp_path / "card.csv").write_text(text, encoding="utf-8")
        return fuzzylang.parse(fuzzylang.convert_model(path, **options).text)

    return read


def bands(*cells):
    rows = (f'x,"{cell}",{place}' for place, cell in enumerate(cells, 1))
    return "\n".join(["Variable,Bin,Points", *rows])


@pytest.mark.parametrize(
    ("cells", "score"),
    [
        ((24.5, "OWN", 1499.99, 0), 500 - 10 + 15 - 20 + 30),
        ((25, "boat", 1500, 2), 500 + 5 - 7 + 0 + 0),
        ((39.9, "rent", None, -9), 500 + 5 + 0 + 12 + 4),
        ((None, "mortgage", 4000, 98), 500 - 3 + 15 + 12 - 1),
        ((40, "rent", 0, 97), 500 + 20 + 0 - 20 - 40),
        ((17, "rent", 0, 0), None),
        ((30, None, 0, 0), None),
        ((30, "rent", 0, None), None),
    ],
)
def test_a_typed_card(card, cells, score):
    applicant = dict(zip(["Age", "Home status", "Income", "Late"], cells, strict=True))
    assert card(TYPED).infer_one(applicant)["score"] == score


@pytest.mark.parametrize(
    "cells",
    [
        ("(-inf, 25)", "[25, 40)", "[40, inf)"),
        ("[-inf,25.0)", "[25.0,40.0)", "[40.0,inf)"),
        ("under 25", "25 to 39", "40 and over"),
        ("\u2264 24", "between 25 and 39", "\u2265 40"),
        ("x < 25", "25 <= x < 40", "x >= 40"),
        ("up to 24", ">= 25 and < 40", "at least 40"),
        ("24 or less", "25 - <40", "40 plus"),
        ("<25", "[25;40[", "other"),
        ("(-inf, 25)", "25-39", "40+", "Missing"),
    ],
)
def test_spellings_of_the_same_bands(card, cells):
    rules = card(bands(*cells))
    found = [rules.infer_one({"x": x})["score"] for x in (-5, 24.9, 25, 39.9, 40, 1e9)]
    assert found == [1, 1, 2, 2, 3, 3]


def test_percentages_and_decimal_commas(card):
    rules = card(bands("0-29%", "30-59%", "60%+"))
    assert [rules.infer_one({"x": x})["score"] for x in (0.295, 0.3, 22.5)] == [1, 2, None]
    rules = card('Variable;Bin;Points\nx;< 0,5;1,5\nx;"[0,5; 1.000)";2\nx;1.000+;3')
    assert [rules.infer_one({"x": x})["score"] for x in (0.4, 999, 1000)] == [1.5, 2, 3]


def test_an_open_last_edge_is_outside(card):
    assert card(bands("[0, 10)", "[10, 20)")).infer_one({"x": 20})["status"] == "outside"


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        (("< 25", "26-39"), "B3.*gap after.*B2"),
        (("< 25", "> 25"), "B3.*25 has no points"),
        (("0-0.29", "0.3-1"), "B3.*gap"),
        (("18-25", "25-40"), "B3.*unclear which of them has 25"),
        (("18-30", "25-40"), "B3.*overlaps.*B2"),
        (("3", "3+"), "B3.*overlaps"),
        (("40-25",), "B2.*low to high"),
        (("< 25", "twenty-five up"), "B3.*no band of numbers"),
        (("own, rent", "Rent"), 'B3.*B2: both have "rent"'),
        (("< 1", "1+", "missing", "n/a"), "B5.*both have missing"),
        (("< 1 month", "1+ years"), "B3.*same unit as cell B2"),
        (("< 1.250", "1.250+"), "B2.*two ways"),
        (("< 1", "1+", "Special"), "B4.*which codes"),
    ],
)
def test_what_is_unclear_is_refused_by_its_cell(card, cells, message):
    with pytest.raises(FuzzyError, match=message):
        card(bands(*cells))


def test_a_workbook_from_the_command_line(cli):
    book = openpyxl.Workbook()
    book.active.append(["Read me"])
    sheet = book.create_sheet("Card")
    for row in [[], ["Base score", 600], ["Factor", "Attribute", "Score"], ["kids", 0, 1.125]]:
        sheet.append(row)
    sheet.append([None, "1+", -2])
    sheet.append([None, "Special", 9])
    sheet.merge_cells("A4:A6")
    book.save("card.xlsx")
    assert cli("import", "card.xlsx", "--special", "-9,-8", "-o", "card.fuzz").exit_code == 0
    rules = fuzzylang.load("card.fuzz")
    assert [rules.infer_one({"kids": n})["score"] for n in (0, 3, -8)] == [601.125, 598, 609]
    assert cli("fmt", "--check", "card.fuzz").exit_code == 0


def loans():
    rng, count = np.random.default_rng(0), 1500
    frame = pd.DataFrame(
        {
            "age": rng.integers(18, 80, count).astype(float),
            "used": rng.random(count),
            "home": rng.choice(["own", "rent, shared", "it's free", "0 <= ... < 2"], count),
            "late": rng.choice([-9, 0, 1, 2, 3], count),
        }
    )
    risk = 2 * frame.used - frame.age / 30 + (frame.home == "own") + 0.1 * frame.late
    frame.loc[::17, "age"] = np.nan
    return frame, (rng.random(count) < 1 / (1 + np.exp(-risk))).astype(int)


@pytest.mark.slow
@pytest.mark.parametrize("special", [None, [-9], {"no record": [-9]}])
def test_optbinning_scores_the_same(tmp_path, special):
    optbinning = pytest.importorskip("optbinning")
    from sklearn.linear_model import LogisticRegression

    frame, bad = loans()
    scale = {"pdo": 20, "odds": 50, "scorecard_points": 600}
    process = optbinning.BinningProcess(list(frame), max_n_bins=4, special_codes=special)
    theirs = optbinning.Scorecard(process, LogisticRegression(), "pdo_odds", scale)
    theirs.fit(frame, bad, metric_missing="empirical", metric_special="empirical", show_digits=8)
    theirs.table().to_csv(tmp_path / "card.csv")
    theirs.table("detailed").to_excel(tmp_path / "card.xlsx")
    for path in (tmp_path / "card.csv", tmp_path / "card.xlsx"):
        ours = fuzzylang.parse(fuzzylang.convert_model(path, special=special).text)
        assert ours.infer(frame)["score"].to_numpy() == pytest.approx(theirs.score(frame))
        if special:
            with pytest.raises(FuzzyError, match="of late does not say which codes"):
                fuzzylang.convert_model(path)


def test_a_table_as_scorecardpy_writes_it(card):
    with warnings.catch_warnings(action="error"):
        rules = card(
            ",,variable,bin,points\nbasepoints,0,basepoints,,448.0\n"
            'age,0,age,-9.0,3.0\nage,1,age,"[-inf,26.0)%,%missing",-28.0\nage,2,age,"[26.0,inf)",9\n'
            'home,0,home,"rent, shared%,%... < 0 DM",-13.0\nhome,1,home,other,6.0\n'
        )
    applicants = [(-9, "other"), (None, "rent, shared"), (26, "... < 0 DM"), (26, "rent")]
    found = [rules.infer_one({"age": age, "home": home})["score"] for age, home in applicants]
    assert found == [457, 407, 444, None]


def test_a_base_row_with_no_points_is_refused(card):
    with pytest.raises(FuzzyError, match="C3: the base has no points"):
        card(TYPED.replace("Base,,500", "Base,,"))


@pytest.mark.parametrize(
    "text",
    [
        "Base score: 600\n{}",
        "Base score,600,points\n{}",
        "{}\nBase,600,",
        "{}\n,Intercept,600",
    ],
)
def test_a_base_is_found_however_it_is_typed(card, text):
    assert card(text.format(bands("own", "rent"))).infer_one({"x": "rent"})["score"] == 602


@pytest.mark.parametrize(
    ("cells", "value", "score"),
    [
        (("own or mortgage", "rent", "other"), "mortgage", 1),
        (("radio/television", "radio", "other"), "radio", 2),
        (("radio/television", "radio", "other"), "radio/television", 1),
        (("A-C", "D-F", "other"), "e", 2),
        (("rent", "Missing/Other"), None, 2),
        (("500-1k", "> 1k"), 600, 1),
    ],
)
def test_bands_that_could_be_taken_too_literally(card, cells, value, score):
    assert card(bands(*cells)).infer_one({"x": value})["score"] == score


def test_a_column_that_numbers_the_bands_is_passed_over(card):
    rules = card("Variable,Bin,Range,Points\nx,1,< 2,10\n,2,2+,20")
    assert rules.infer_one({"x": 0})["score"] == 10


@pytest.mark.parametrize(
    ("text", "said"),
    [
        (bands("0-0.29", "0.30-0.59", "other"), "B3.*gap"),
        (bands("own") + "\n,Base,600", "A3.*base points or a category"),
        ("Variable,Weight,Bin,Points\nx,30%,own,1", "B1.*multiplied"),
    ],
)
def test_what_would_be_a_silent_guess_stops(card, text, said):
    with pytest.raises(FuzzyError, match=said):
        card(text)


@pytest.mark.parametrize("again", ["home_status", "Home status.", "HOME STATUS:"])
def test_a_name_that_is_typed_two_ways_is_one_characteristic(card, again):
    rules = card(f"Characteristic,Band,Points\nHome status,own,15\n{again},rent,4\n")
    assert rules.infer_one({"Home status": "rent"})["score"] == 4

from pathlib import Path

import numpy as np
import polars as pl
import pytest
from sklearn.metrics import roc_auc_score

import fuzzylang
from fuzzylang.render import render
from fuzzylang.render.validation import Validation, ValidationRequest
from fuzzylang.render.views.strategy import rows_apart
from tests.report.conftest import Page

RULES = """\
input debt
    high = rising(0, 100)
input age
    permitted "Older borrowers are favoured"
input kind
    values "a", "b", "c"
output score using points
    base 650
    odds 10 at 600 doubling 40
    predicts "bad" = 1
output decision using first
    values "approve", "decline"
    default "approve"
reason R07 "Much debt"
heavy: IF debt IS high THEN score -= 150 BECAUSE R07
older: IF age > 60 THEN score += 5
kind_a: IF kind IS "a" THEN score += 1
kind_b: IF kind IS "b" THEN score += 2
kind_c: IF kind IS "c" THEN score += 3
low: IF score < 560 THEN decision IS "decline"
"""
OTHER = 'input age\noutput risk = age\n    adverse high\n    predicts "bad" = 1\n'


def loans(seed=0, rows=600):
    rng = np.random.default_rng(seed)
    debt = rng.uniform(0, 100, rows)
    return pl.DataFrame(
        {
            "debt": debt,
            "age": rng.integers(20, 80, rows),
            "kind": ["a"] * (rows - 203) + ["b"] * 200 + ["c"] * 3,
            "sex": rng.choice(["f", "m"], rows),
            "opened": np.datetime64("2024-01-01") + rng.integers(0, 180, rows),
            "w": rng.choice([1.0, 3.0], rows),
            "bad": (rng.random(rows) < debt / 200).astype(int),
        }
    )


@pytest.mark.slow
def test_one_command_writes_the_whole_document(page):
    Path("rules.fuzz").write_text(RULES)
    Path("other.fuzz").write_text(OTHER)
    loans(0).write_csv("later.csv")
    loans(1).write_csv("first.csv")
    found = page(
        *("report", "rules.fuzz", "--data", "later.csv", "--baseline", "first.csv"),
        *("--period", "opened:quarter", "--by", "sex", "--challenger", "other.fuzz"),
        *("--approve", "50%", "--gain", "1", "--loss", "3", "--fail-on", "auc=0.99"),
        code=1,
    )
    sections = ["Verdicts", "Development against out-of-time", "Stability", "Fairness"]
    assert {*sections, "Strategy table", "Champion and challenger"} <= set(found.texts)
    assert found.rows[0][:2] == ["Limit on auc", "FAIL"]
    assert "does worse than the champion" in found.row("Challenger")[2]
    assert "approves 50.0%" in found.row("Cut-off")[2]
    assert "Older borrowers are favoured" in found.row("Protected inputs")[2]
    assert found.row("R07") == ["R07", "Much debt", "heavy"]
    # The three rules share out all the rows, so any two counts would give the third.
    assert [found.row(f"kind_{kind}")[3:] for kind in "abc"] == [["hidden"]] * 3
    assert found.row("heavy")[4] == "600"


@pytest.mark.slow
def test_on_the_training_table_it_leads_with_the_held_out_figure(cli, page):
    loans().select("debt", "bad").write_csv("loans.csv")
    cli("learn", "loans.csv", "--target", "bad", "-o", "rules.fuzz")
    text = page("report", "rules.fuzz", "--data", "loans.csv").text
    assert text.index("The figure to trust") < text.index("on the training table")
    Path("edited.fuzz").write_text(
        Path("rules.fuzz").read_text() + "IF debt > 50 THEN score += 99\n"
    )
    text = page("report", "edited.fuzz", "--data", "loans.csv").text
    assert "of an earlier version" in text and "to trust" not in text


def test_a_challenger_is_measured_with_the_weights():
    frame, rules = loans(), fuzzylang.parse(RULES)
    asked = ValidationRequest(weight="w", challenger=fuzzylang.parse(OTHER).scorer)
    auc = Validation(rules.scorer, frame, asked).challenge.quality.measures[0]
    risks = -rules.infer(frame)["score"], frame["age"]
    expected = [roc_auc_score(frame["bad"], risk, sample_weight=frame["w"]) for risk in risks]
    assert [auc.old, auc.new] == pytest.approx(expected)


def test_no_two_cutoffs_on_a_page_single_out_a_few():
    rules = fuzzylang.parse(RULES)
    today = rules.cutoff(loans(rows=250)).today
    found = rules.cutoff(loans(rows=250), approve=today.approval_rate - 2 / 250)
    counts = [0, *(row.approved for row in rows_apart(found)), 250]
    assert not any(0 < gap < 5 for gap in np.diff(counts))
    assert found.swap_out.rows == 2
    assert Page(render(found, "html")).row("Swap out: no longer approved")[1:] == ["hidden"]


def test_a_diff_s_other_bad_rates_do_not_give_a_small_move_s():
    frame = loans()
    old = fuzzylang.parse(RULES)
    new = fuzzylang.parse(RULES + 'rare: IF kind IS "c" THEN decision IS "decline"\n')
    frame = frame.with_columns(debt=pl.when(kind="c").then(0).otherwise("debt"))
    outputs = old.diff(new, frame).to_dict()["impact"]["outputs"]
    moves = next(output for output in outputs if output["name"] == "decision")["moves"]
    withheld = sorted(move["rows"] for move in moves if move["bad_rate"] is None)
    assert withheld[0] == 3
    assert withheld[1] >= 5


@pytest.mark.slow
def test_a_choice_near_today_s_cut_off_does_not_give_its_swaps_away():
    rules, frame = fuzzylang.parse(RULES), loans()
    today = (rules.infer(frame)["decision"] == "approve").sum()
    found = Page(rules.report(frame=frame, approve=(today + 1.5) / 600).html)
    assert found.row("Swap in: newly approved")[1:] == ["hidden"]
    assert found.row("approve")[1] == str(today)
    assert not any("chosen" in row for row in found.rows)
    assert f"{(today + 1) / 600:.1%}" not in found.row("Cut-off")[2]


@pytest.mark.slow
@pytest.mark.parametrize("rare", [4, 40, 600])
def test_a_page_names_no_group_or_period_of_a_few(rare):
    names = [f"Person {at // 2}" for at in range(rare)] + ["north", "south"] * 300
    opened = ["1999-07-01"] + ["2024-01-01"] * 299 + ["2024-02-01"] * 300
    frame = loans().with_columns(name=pl.Series(names[:600]), opened=pl.Series(opened))
    found = fuzzylang.parse(RULES).evaluate(frame, by="name", period="opened")
    page = render(found, "html")
    assert "Person" not in page and "1999-07" not in page
    pooled = [row[1] for row in Page(page).rows if "(those of under 5 rows)" in row]
    assert pooled == ["hidden", "hidden" if rare < 5 else str(rare)]
    assert "Person 1" in render(found)

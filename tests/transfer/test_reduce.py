from pathlib import Path

import numpy as np
import pytest

import fuzzylang
from fuzzylang.analysis.outcomes import metrics
from fuzzylang.analysis.provenance import held_out
from fuzzylang.learn.refit.reduction import dice
from fuzzylang.render import render
from tests.transfer.populations import SOURCE, applicants, is_sound, with_outcomes

LEAN = SOURCE.replace("THEN score -= 5\n", "THEN score -= 5 LOCKED\n")
FRAME = with_outcomes(applicants(4000), 0.0)
# The source, with a rule that fires for a third of the applicants and does next to nothing.
SLIGHT = SOURCE.replace("jobs > 8", "jobs > 4").replace("-= 5\n", "-= 0.5\n")


def reduced(text, frame=FRAME, **settings):
    return fuzzylang.parse(text).reduce(frame, **settings)


def test_dice_is_the_real_part_of_the_inner_product():
    lines = np.array([[1, 1], [1, 0], [1j, 1j], [-1, -1], [0, 0]])
    assert dice(lines)[0] == pytest.approx([1, 2 / 3, 0, -1, 0])


def test_rules_that_fire_alike_merge_and_their_points_add_up():
    twins = "maxed: IF use IS high THEN score -= 45\nagain: IF use IS high THEN score += 5"
    found = reduced(LEAN.replace("maxed: IF use IS high THEN score -= 40", twins))
    assert found.text == LEAN
    assert [(r.rule, r.fate, r.detail) for r in found.rules] == [("again", "merged", "into maxed")]


def test_a_rule_that_does_not_pay_goes_with_its_input_and_the_level_stays():
    text = LEAN + "input other\n    big = rising(0, 1)\nnoise: IF other IS big THEN score -= 10\n"
    text = text.replace("age = 40", "age = 40, other = 0")
    found = reduced(text)
    assert "other" not in found.text
    assert [rule.rule for rule in found.rules] == ["noise"]
    assert found.base.variables["score"].base == pytest.approx(555, abs=1)
    assert is_sound(found.text)


@pytest.mark.parametrize("points", [200, 1])
def test_a_rule_for_a_case_that_the_data_lacks_stays(points):
    text = LEAN + f"veteran: IF jobs > 50 THEN score -= {points}\n"
    found = reduced(text)
    assert found.text == text
    assert "kept veteran: a rule that never fires" in render(found)


def test_the_held_out_figure_of_a_transferred_file_is_replaced():
    found = reduced("# Held out (5 folds of 400 rows): AUC 0.99\n" + SLIGHT)
    assert "# An earlier version, held out (5 folds of 400 rows): AUC 0.99" in found.text
    assert held_out(found.base).figures["auc"] == pytest.approx(
        found.comparison.after.auc, abs=1e-4
    )


def test_a_rule_that_a_test_needs_stays():
    text = (
        SLIGHT + 'test "x" like "a sound applicant"\n    given jobs = 9\n    expect score < 560\n'
    )
    assert reduced(text).text == text
    assert "restless" not in reduced(SLIGHT).text


def test_no_row_loses_its_result_and_opposite_phases_do_not_merge():
    text = """\
input use
    high = rising(0.3, 0.9)
    top = rising(0.3, 0.9) phase season(jobs, peak: 1, period: 6)
input jobs
output pd using complex_mamdani
    range 0 to 1
    adverse high
    predicts "bad" = 1
    low = singleton(0.05)
    high = singleton(0.9)
usual: IF always THEN pd IS low WEIGHT 0.5
plain: IF use IS high THEN pd IS high WEIGHT 0.25
twin: IF use IS high THEN pd IS high WEIGHT 0.25
swing: IF use IS top THEN pd IS high WEIGHT 0.5
"""
    frame = with_outcomes(applicants(3000), text=text)
    found = reduced(text, frame)
    assert [rule.name.text for rule in found.base.rules] == ["usual", "plain", "swing"]
    before, after = (fuzzylang.parse(t).infer(frame)["pd"].to_numpy() for t in (text, found.text))
    assert after == pytest.approx(before)


def test_the_loss_on_fresh_rows_stays_within_the_tolerance():
    steps = "".join(f"IF use > {n / 20} THEN score -= 3\n" for n in range(1, 20))
    text = SOURCE + steps
    found = reduced(text, with_outcomes(applicants(4000), text=text))
    fresh = with_outcomes(applicants(20_000, 9), text=text, seed=9)
    before, after = (
        metrics.log_loss(fresh["bad"].to_numpy(), fuzzylang.parse(t).infer(fresh)["pd"].to_numpy())
        for t in (text, found.text)
    )
    assert len(found.base.rules) <= 9
    assert after <= 1.01 * before


@pytest.mark.parametrize(
    ("text", "said"),
    [
        (SLIGHT, "4 of 5 rules left"),
        (LEAN, "unchanged"),
        (
            LEAN.replace("0\ntenant", "0 LOCKED\ntenant").replace('income"', 'income" LOCKED'),
            "unchanged",
        ),
    ],
)
def test_the_command_reports_the_cost_or_copies_the_file(cli, text, said):
    Path("rules.fuzz").write_text(text)
    FRAME.write_csv("data.csv")
    result = cli("reduce", "rules.fuzz", "data.csv", "--tolerance", "0.5%", "-o", "out.fuzz")
    assert result.exit_code == 0
    assert said in result.stderr
    assert (Path("out.fuzz").read_text() == text) == (said == "unchanged")

"""Tuning finds planted faults, leaves the rest alone, and keeps what the file promises."""

import re
from itertools import count
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from sklearn.metrics import roc_auc_score

import fuzzylang
from fuzzylang.analysis.check import check
from fuzzylang.analysis.provenance import held_out, is_training_table
from fuzzylang.errors import FuzzyError
from fuzzylang.learn.pipeline import learn
from fuzzylang.learn.refit.observed import Observed
from fuzzylang.learn.refit.safety import SafetyCheck
from fuzzylang.learn.refit.settings import RefitSettings
from fuzzylang.progress import Cancelled
from fuzzylang.render import render
from fuzzylang.render.search_curve import search_picture
from fuzzylang.syntax.source import Source
from fuzzylang.tables.frames import frame_table
from tests.tune.files import (
    INPUTS,
    POINTS,
    TRIANGLES,
    applicants,
    changed_lines,
    outcomes,
    risk_file,
    tuned,
)

DATA = outcomes(POINTS)
LATE = POINTS.replace("rising(30%, 60%)", "rising(60%, 90%)")
MILD = POINTS.replace("-= 40", "-= 5")
RAMPS = "    low = falling(10, 40)\n    high = rising(60, 90)\n"
GIVEN = '    given debt = 40%, income = 0, month = 1, housing = "own"\n'


def numbers(line):
    return [float(number) for number in re.findall(r"\d+\.?\d*", line.replace("_", ""))]


def auc(text, frame, output="risk"):
    return roc_auc_score(frame["bad"], fuzzylang.parse(text).infer(frame)[output])


@pytest.mark.parametrize("optimizer", ["ga", "sa"])
def test_a_misplaced_term_is_the_only_edit(optimizer):
    (line,) = changed_lines(LATE, tuned(LATE, DATA, optimizer=optimizer).text)
    assert re.fullmatch(r"    high = rising\([\d.]+%, [\d.]+%\)   # the committee's view", line)
    assert numbers(line) == pytest.approx([30, 60], abs=5)


def test_wrong_points_are_the_only_edit():
    result = tuned(MILD, DATA)
    (line,) = changed_lines(MILD, result.text)
    assert numbers(line) == pytest.approx([40], abs=6)
    assert result.comparison.after.log_loss < result.comparison.before.log_loss


@pytest.mark.parametrize("seed", range(3))
def test_a_sound_file_is_left_alone(seed):
    result = tuned(POINTS, outcomes(POINTS, 1000, seed), seed=seed)
    assert (result.text, result.changed) == (POINTS, False)
    assert "no gain" in render(result)


def test_an_edit_that_ranks_the_held_out_rows_worse_is_not_written(monkeypatch):
    first = tuned(MILD, DATA)
    observed = Observed.read(fuzzylang.parse(MILD).base, frame_table(DATA), RefitSettings())
    fifths = observed.folds(5, 0)
    monkeypatch.setattr(Observed, "folds", lambda *_: fifths)
    second = tuned(MILD, DATA.with_columns(bad=np.where(fifths == 4, 1 - DATA["bad"], DATA["bad"])))
    assert first.changed
    assert "ranks the held-out rows worse" in second.notes[0]
    assert all("base" in line for line in changed_lines(MILD, second.text))
    unseen = DATA.filter(fifths == 4)
    assert first.comparison.after.auc == pytest.approx(1 - auc(first.text, unseen, "score"))
    assert second.comparison.after.auc == pytest.approx(1 - first.comparison.before.auc)


def test_moved_decisions_are_counted():
    result = tuned(MILD, DATA)
    old, new = (fuzzylang.parse(text).infer(DATA)["decision"] for text in (MILD, result.text))
    moves = result.comparison.moves["decision"]
    assert (moves.better, moves.worse) == (0, (old != new).sum())


@pytest.mark.parametrize(
    "line", ["high = rising(60%, 90%) locked", 'score -= 70 BECAUSE "High debt" LOCKED']
)
def test_locks_hold(line):
    text = LATE.replace(line.rsplit(" ", 1)[0], line)
    after = tuned(text, DATA).text
    assert after != text
    assert line in after
    assert "rising(60%, 90%)" in after


@pytest.mark.parametrize("expect", ["score > 540", "score = 560 + 10 / 3 - 5 within 1e-9"])
def test_tests_still_pass(expect):
    text = MILD.replace("rising(30%, 60%)", "rising(40%, 60%)")
    text += f'test "a poor applicant"\n{GIVEN}    expect {expect}\n'
    assert all(result.passed for result in fuzzylang.parse(text).test())
    assert all(result.passed for result in fuzzylang.parse(tuned(text, DATA).text).test())


LEVEL_OFF = POINTS.replace("base 560", "base 700").replace("score < 500", "score < 620")


@pytest.mark.parametrize("only", [None, "level"])
def test_a_shift_of_level_goes_into_the_base_even_past_a_cutoff(only):
    result = tuned(LEVEL_OFF, DATA, only=only)
    (line,) = changed_lines(LEVEL_OFF, result.text)
    assert float(line.removeprefix("    base")) == pytest.approx(560, abs=5)
    assert (result.shift.cutoffs, result.shift.readers) == ((620,), ("decision",))
    assert f"move 620 to {620 + result.shift.mean_shift:.0f}" in render(result)


def test_only_level_leaves_a_wrong_rule_alone():
    text = POINTS.replace("-= 70", "-= 20")
    assert [
        line.split()[0] for line in changed_lines(text, tuned(text, DATA, only="level").text)
    ] == ["base"]
    with pytest.raises(FuzzyError, match="no level to correct"):
        tuned(risk_file(), DATA, only="level")


def test_a_breakpoint_does_not_make_its_reason_false():
    text = POINTS.replace("30%, 60%", "55%, 85%").replace('"High debt"', '"Debt is above 50%"')
    assert tuned(text, DATA).base.variables["debt"].terms["high"].shape.parameters[0] >= 0.5


def test_an_edit_may_not_let_a_blank_beat_the_average():
    text = POINTS.replace("input income\n", "input income\n    when missing use 40_000\n")
    base = fuzzylang.parse(text).base
    safety = SafetyCheck(base, Observed.read(base, frame_table(DATA), RefitSettings()))
    edited = fuzzylang.parse(text.replace("-= 40", "-= 400").replace("+= 20", "+= 1"))
    assert "a blank `income` would do better" in safety.objection(edited.base.source)


@pytest.mark.parametrize(
    ("lines", "said"),
    [
        ("when missing skip", "a blank `debt`"),
        ("missing codes 9\n    when code skip", "code 9 of `debt`"),
    ],
)
def test_an_edit_may_not_lift_a_blank_that_means_none_above_the_best_value(lines, said):
    text = POINTS.replace("input debt\n", f"input debt\n    {lines}\n")
    text = text.replace("IF debt IS low  THEN score += 10", "IF debt IS NOT low THEN score -= 10")
    base = fuzzylang.parse(text).base
    safety = SafetyCheck(base, Observed.read(base, frame_table(DATA), RefitSettings()))
    assert safety.objection(Source(text.replace("-= 70", "-= 90"))) is None
    everybody = Source(text + "IF debt IS NOT high THEN score -= 5\n")
    assert safety.objection(everybody) == f"{said} would do better than the best known value"


ONE_CUTOFF = """\
input x
    high = rising(0, 1) locked
output score using points
    base 0
    adverse high
output grade using first
    values "A", "B"
    default "A"
    predicts "class"
IF x IS high THEN score += 100 LOCKED
IF score > 50 THEN grade IS "B"
"""


@pytest.mark.parametrize("only", [None, "level"])
def test_the_base_does_not_move_if_fewer_rows_would_get_their_class(only):
    """The cut-off is at its most accurate. Stray Bs far below it pull a smooth fit off it."""
    x = np.linspace(0, 1, 1000)
    is_b = (x > 0.5) | ((x < 0.3) & (np.arange(1000) % 3 == 0))
    frame = pl.DataFrame({"x": x, "class": np.where(is_b, "B", "A")})
    rules = fuzzylang.parse(ONE_CUTOFF)
    assert rules.tune(frame, only=only, optimizer="none").text == ONE_CUTOFF
    found = rules.transfer(frame)
    assert found.text == ONE_CUTOFF
    assert "no gain" in render(found)


@pytest.mark.parametrize("origin", ["Learned from", "Transferred to"])
def test_the_header_of_a_fitted_file_stays_true(origin):
    text = f"# {origin} 900 rows.\n# Held out (100 rows): AUC 0.9999\n"
    text += "# Training table: 900 rows, fingerprint 0123abcd\n\n" + MILD
    result = tuned(text, DATA)
    assert held_out(result.base).figures["auc"] == pytest.approx(
        result.comparison.after.auc, abs=1e-4
    )
    assert "# An earlier version, held out (100 rows): AUC 0.9999" in result.text
    assert is_training_table(result.base, frame_table(DATA))


def test_the_curve_has_each_generation_and_never_rises():
    curve = tuned(MILD, DATA).curve
    assert len(curve) == 4
    assert [g.best for g in curve] == sorted((g.best for g in curve), reverse=True)
    assert all(g.mean >= g.best for g in curve)
    assert "best so far" in search_picture({"search": curve})._repr_svg_()


def test_a_level_that_a_test_pins_is_not_made_up_for():
    text = POINTS.replace("base 560", "base 575")
    text += f'test "t"\n{GIVEN.replace("40%", "0")}    expect score = 575 + 10 - 40\n'
    result = tuned(text, DATA)
    assert result.comparison.after.auc > result.comparison.before.auc - 0.002
    assert "tests leave no room to move score base" in result.notes[0]


def test_a_promise_holds_against_the_data():
    hump = POINTS.replace("    rich =", "    top = rising(40_000, 80_000)\n    rich =")
    hump += "top: IF income IS top THEN score -= 10\n"
    frame = outcomes(hump.replace("score -= 10", "score -= 70"))
    free = tuned(hump, frame).text + "expect score rises with income\n"
    kept = tuned(hump + "expect score rises with income\n", frame).text
    assert "broken-promise" in {finding.code for finding in check(fuzzylang.parse(free).base)}
    assert "broken-promise" not in {finding.code for finding in check(fuzzylang.parse(kept).base)}


def test_points_never_change_sign():
    text = POINTS.replace("score += 20", "score -= 20")
    after = tuned(text, DATA).text
    assert after != text
    assert re.search(r"rich THEN score -= \d", after)


@pytest.mark.parametrize(
    ("kind", "lines"),
    [
        ("sugeno", "    low = 20\n    high = 80\n"),
        pytest.param("tsukamoto", RAMPS, marks=pytest.mark.slow),
        ("mamdani", TRIANGLES),
        pytest.param("mamdani", TRIANGLES + "    defuzzify mom\n", marks=pytest.mark.slow),
        pytest.param("mamdani", TRIANGLES + "    defuzzify bisector\n", marks=pytest.mark.slow),
    ],
)
def test_a_risk_ranks_better_and_keeps_its_scale(kind, lines):
    truth = risk_file(kind, lines)
    text, fresh = truth.replace("30%, 60%", "55%, 85%"), outcomes(truth, seed=5)
    usual = {"population": 30, "generations": 40}  # `mom` has few slopes, so it needs the search
    after = tuned(text, outcomes(truth, 2000), **usual if "mom" in lines else {}).text
    assert auc(after, fresh) > auc(text, fresh) + 0.03
    assert re.sub(r"[\d_.]+", "", after) == re.sub(r"[\d_.]+", "", text)
    old, new = (fuzzylang.parse(side).infer(fresh)["risk"] for side in (text, after))
    assert new.null_count() == 0
    assert [new.mean(), new.std()] == pytest.approx([old.mean(), old.std()], abs=0.08 * old.std())


@pytest.mark.parametrize("method", ["centroid", pytest.param("modulus", marks=pytest.mark.slow)])
def test_the_peak_of_a_season_is_found(method):
    lean = "    lean = falling(50_000, 90_000) phase season(month, peak: 11, period: 12)\n"
    truth = risk_file("complex_mamdani", f"{TRIANGLES}    defuzzify {method}\n")
    truth = truth.replace("\ninput month", f"{lean}\ninput month")
    truth += "IF income IS lean THEN risk IS high WEIGHT 0.5\n"
    text = truth.replace("peak: 11", "peak: 2")
    (line,) = changed_lines(text, tuned(text, outcomes(truth)).text)
    assert numbers(line)[2] == pytest.approx(11, abs=0.6)


def test_a_number_is_fitted_on_its_own_scale():
    text = INPUTS + 'output loss using points\n    base 100\n    predicts "y"\n'
    text += "IF debt IS high THEN loss += 200\n"
    frame = applicants(600)
    noise = np.random.default_rng(0).normal(0, 20, 600)
    frame = frame.with_columns(y=100 + 900 * np.clip(frame["debt"] / 0.3 - 1, 0, 1) + noise)
    (line,) = changed_lines(text, tuned(text, frame).text)
    assert numbers(line) == pytest.approx([900], abs=10)


def test_votes_are_fitted_to_classes():
    text = INPUTS + 'output class using vote\n    values "safe", "risky"\n    predicts "y"\n'
    text += 'IF debt IS high THEN class IS "risky"\nIF debt IS NOT high THEN class IS "safe"\n'
    frame = applicants(600).with_columns(
        y=pl.when(pl.col("debt") > 0.7).then(pl.lit("risky")).otherwise(pl.lit("safe"))
    )
    comparison = tuned(text, frame).comparison
    assert comparison.before.accuracy < 0.8
    assert comparison.after.accuracy > 0.95


@pytest.mark.slow
@pytest.mark.parametrize("outcome", ["classes", "grades"])
def test_a_learned_file_of_classes_follows_new_data(outcome):
    def labelled(shift):
        frame = applicants(900, seed=1).select("debt", "income")
        level = frame["debt"] + shift * (frame["income"] / 100_000 - 0.5)
        level += np.random.default_rng(0).normal(0, 0.05, 900)
        return frame.with_columns(y=np.array(["a", "b", "c"])[np.digitize(level, [0.35, 0.65])])

    order = {"order": ["a", "b", "c"]} if outcome == "grades" else {}
    settings = {"outcome": outcome, "keep": ["debt"], "max_rules": 11, "folds": 0, **order}
    text = learn(labelled(0.2), target="y", **settings).text
    comparison = tuned(text, labelled(0.9)).comparison
    assert comparison.after.accuracy > comparison.before.accuracy + 0.05


@pytest.mark.slow
def test_rules_come_and_go_only_on_request():
    lacking = re.sub(r"poor: .*\n", "", POINTS)
    assert "added" not in tuned(lacking, DATA).text
    (added,) = set(tuned(lacking, DATA, add_rules=2).text.splitlines()) - set(lacking.splitlines())
    assert added.startswith("added_1: IF income IS poor THEN score -= ")
    assert numbers(added)[1] == pytest.approx(40, abs=8)

    spare = POINTS.replace("    range 1 to 12\n", "    range 1 to 12\n    late = rising(6, 12)\n")
    spare += "IF month IS late THEN score -= 30  # a hunch\n"
    assert "month IS late" in tuned(spare, DATA).text
    assert tuned(spare, DATA, drop_rules=True).text == POINTS


@pytest.mark.slow
def test_an_input_kept_for_knock_outs_stays_out_of_the_score():
    text = POINTS + 'IF housing IS "rent" AND debt > 99% THEN decision IS "decline"\n'
    frame = outcomes(POINTS + 'IF housing IS "rent" THEN score -= 40\n')
    assert "housing IS" in tuned(POINTS, frame, add_rules=1).text
    assert tuned(text, frame, add_rules=1).text.count("housing IS") == 1


def test_a_weight_is_written_only_on_request():
    truth = risk_file("sugeno", "    low = 20 locked\n    high = 80 locked\n")
    truth = re.sub(r"\)(?=\n|   #)", ") locked", truth).replace("WEIGHT 0.5", "WEIGHT 0.1")
    text, frame = truth.replace(" WEIGHT 0.1", ""), outcomes(truth)
    assert tuned(text, frame).text == text
    assert "WEIGHT" in tuned(text, frame, add_weights=True).text


def test_rows_count_by_their_weight():
    other = outcomes(MILD, seed=7).with_columns(w=0.0)
    frame = pl.concat([DATA.with_columns(w=1.0), other])
    assert tuned(MILD, frame, weight="w").text == tuned(MILD, DATA).text


def test_an_interrupted_run_gives_a_sound_file():
    steps = []
    result = tuned(
        LATE, DATA, progress=lambda *step: steps.append(step), finish_early=steps.__len__
    )
    assert result.interrupted
    assert result.comparison.after.log_loss <= result.comparison.before.log_loss
    assert not [finding for finding in check(result.base) if finding.severity == "error"]


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("rising(40_000, 80_000)", "rising(60_000, 80_000)", "leave a gap"),
        ("IF debt IS NOT high THEN risk IS low\n", "", "would lose a result"),
        ("high = 80", "high = 95", "mean and spread"),
        ("low = 20", "low = 20.01", 'the test "t" would fail'),
        ("IS rich THEN", "IS rich AND income < 0 THEN", "mean and spread"),
        ("rising(30%, 60%)", "rising(60%, 30%)", "a mistake"),
    ],
)
def test_the_safety_check_says_why(old, new, said):
    text = risk_file("sugeno", "    low = 20\n    high = 80\n").replace("20%, 50%", "20%, 40%")
    if "test" in said:
        text += f'test "t"\n{GIVEN.replace("0, m", "90_000, m")}    expect risk = 100 / 3\n'
    if "lose" in said:
        text = text.replace("IF income IS poor THEN risk IS high WEIGHT 0.5\n", "")
    rules = fuzzylang.parse(text)
    observed = Observed.read(rules.base, frame_table(DATA), RefitSettings())
    safety = SafetyCheck(rules.base, observed)
    assert safety.objection(rules.base.source) is None
    assert said in safety.objection(Source(text.replace(old, new)))


@pytest.mark.parametrize(
    ("frame", "settings", "said"),
    [
        (DATA.head(29), {}, "at least 30"),
        (DATA.with_columns(bad=pl.int_range(pl.len()) < 4), {}, "4 of them bad"),
        (DATA.with_columns(bad=0), {}, "only one outcome"),
        (DATA.drop("bad"), {}, "bad"),
        (DATA.with_columns(debt=7.0), {}, "`infer` says why"),
        (DATA, {"group": "housing"}, "2 groups"),
        (DATA, {"min_gain": -1}, "must be from 0 to 1"),
    ],
)
def test_what_cannot_be_tuned_is_refused(frame, settings, said):
    with pytest.raises(FuzzyError, match=said):
        tuned(POINTS, frame, **settings)


@pytest.mark.parametrize("verb", ["tune", "transfer", "reduce"])
def test_a_refit_can_be_cancelled_while_it_fits(verb):
    asked = count()
    with pytest.raises(Cancelled):
        getattr(fuzzylang.parse(MILD), verb)(DATA, cancelled=lambda: next(asked) >= 5)
    assert next(asked) == 6


def test_the_name_of_a_term_changes_nothing():
    text = MILD.replace("base 560", "base 575")
    text += f'test "t"\n{GIVEN.replace("40%", "0")}    expect score = 575 + 10 - 5\n'
    renamed = re.sub(r"\bhigh\b", "base", text)
    assert tuned(renamed, DATA).text == re.sub(r"\bhigh\b", "base", tuned(text, DATA).text)


GRADED = """
output score using points
    base 100
output burden using points
output grade using first
    values "A", "B", "C"
    default "A"
output decision using first
    values "approve", "decline"
    default "approve"
IF income IS poor THEN score -= 40
IF income IS rich THEN score += 20
IF debt IS high THEN burden += 50
IF score < 75 OR burden > 40 THEN grade IS "C"
IF score < 110 THEN grade IS "B"
IF grade IS "C" THEN decision IS "decline"
"""


@pytest.mark.parametrize("output", ["grade", "decision"])
def test_classes_are_fitted_through_cutoffs_on_several_numbers(output):
    truth = INPUTS + GRADED
    text = truth.replace("30%, 60%", "50%, 90%").replace("20_000, 50_000", "35_000, 70_000")
    frame = applicants(600)
    frame = frame.with_columns(y=fuzzylang.parse(truth).infer(frame)[output])
    comparison = tuned(text, frame, target="y", output=output).comparison
    assert comparison.before.accuracy < 0.9
    assert comparison.after.accuracy > 0.95


@pytest.mark.slow
def test_the_shipped_trade_finance_follows_classes_from_moved_terms():
    rules = fuzzylang.load(next(Path(__file__).parents[2].glob("rulebases/trade_finance/*.fuzz")))
    result = rules.tune(Path(__file__).with_name("classes.csv"), target="cls", output="risk")
    assert result.comparison.before.accuracy < 0.75
    assert result.comparison.after.accuracy >= 0.95


def test_a_direction_is_asked_for_and_not_guessed():
    with pytest.raises(FuzzyError, match="adverse high"):
        tuned(risk_file().replace("    adverse high\n", ""), DATA)

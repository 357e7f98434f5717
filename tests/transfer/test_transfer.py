import re
from pathlib import Path

import numpy as np
import polars as pl
import pytest

import fuzzylang
from fuzzylang.analysis.outcomes import metrics
from fuzzylang.errors import FuzzyError
from fuzzylang.learn.pipeline import learn
from fuzzylang.render import render
from tests.transfer.populations import (
    POINTS,
    SOURCE,
    applicants,
    changed_lines,
    is_sound,
    with_outcomes,
)

PEOPLE = applicants(1500)
SAME, WORSE = with_outcomes(PEOPLE), with_outcomes(PEOPLE, 1.0)


def moved(frame, text=SOURCE, **settings):
    return fuzzylang.parse(text).transfer(frame, **{"folds": 0} | settings)


def results(text, frame, output="pd"):
    return np.asarray(fuzzylang.parse(text).infer(frame)[output])


def test_the_same_population_changes_nothing():
    found = moved(SAME)
    assert found.text == SOURCE
    assert "no gain" in render(found)


@pytest.mark.parametrize("start", range(0, 400, 50))
def test_fifty_rows_do_not_spoil_a_right_model(start):
    gaps = results(moved(SAME.slice(start, 50)).text, PEOPLE) - results(SOURCE, PEOPLE)
    assert (gaps**2).mean() < 0.02


def test_a_shift_of_level_changes_only_the_base_and_keeps_every_other_byte():
    text = "\ufeff" + SOURCE.replace("\n", "\r\n")
    found = moved(WORSE, text)
    base = found.base.variables["score"].base
    assert base == pytest.approx(560 - POINTS, abs=4)
    lines = found.text.splitlines(keepends=True)
    assert lines[1].startswith("# Transferred to another population, from ")
    assert lines[2].startswith("# Training table:")
    assert "".join(lines[:1] + lines[3:]) == text.replace("base 560", f"base {base:.0f}")
    assert len(found.diff().changes) == 1


def test_a_rule_that_matters_more_is_changed_and_a_locked_one_is_not():
    truth = SOURCE.replace("-= 30", "-= 90").replace("-= 15", "-= 30")
    found = moved(with_outcomes(PEOPLE, text=truth), add_rules=0)
    assert int(re.search(r"low THEN score -= (\d+)", found.text)[1]) == pytest.approx(90, abs=15)
    fates = {rule.rule: (rule.fate, rule.support) for rule in found.rules}
    assert fates["poor"] == ("changed", (PEOPLE["income"] < 4000).sum())
    assert fates["tenant"] == ("kept", (PEOPLE["home"] == "rent").sum())
    assert fates["restless"] == ("kept", 0)


def test_a_rule_is_added_for_what_the_source_misses_but_not_on_a_knock_outs_input():
    shift = 1.5 * (PEOPLE["jobs"] >= 5) + 1.5 * (PEOPLE["age"] < 30) + 1.5 * (PEOPLE["other"] > 0.7)
    frame = with_outcomes(PEOPLE, shift)
    found = moved(frame)
    new = " ".join(changed_lines(SOURCE, found.text))
    assert re.search(r"added_\w+: IF jobs IS \w+\s+THEN score -= \d\d BECAUSE", new)
    assert not re.search(r"\b(age|other)\b", new)
    assert is_sound(found.text)
    wider = moved(frame, add_input=["other"])
    assert "IF other IS" in wider.text
    assert is_sound(wider.text)


def test_an_offered_input_that_no_rule_needs_is_not_written():
    assert not re.search(r"\bother\b", moved(WORSE, add_input=["other"]).text)


def test_a_promise_holds_against_the_data():
    found = moved(with_outcomes(PEOPLE, 1 - 3 * PEOPLE["use"]))
    assert found.text != SOURCE
    sweep = applicants(1).drop("use").join(pl.DataFrame({"use": np.linspace(0, 1)}), how="cross")
    assert (np.diff(results(found.text, sweep, "score")) <= 1e-9).all()


def test_a_test_that_pins_the_base_is_named_and_still_passes():
    found = moved(WORSE, SOURCE.replace("pd < 40%", "score = 560"))
    assert any("no room to move score base" in note for note in found.notes)
    assert is_sound(found.text)


def test_a_scale_comes_before_the_one_that_is_there():
    frame = PEOPLE.with_columns(pl.col("income") * 8)
    once = moved(frame, scale=["income=0.5"])
    assert changed_lines(SOURCE, once.text) == ["    scale 0.5"]
    assert "only stage 1" in render(once)
    twice = moved(frame, once.text, scale={"income": 0.25})
    assert results(twice.text, frame) == pytest.approx(results(SOURCE, PEOPLE))


def test_values_in_other_units_are_remarked_on():
    frame = PEOPLE.with_columns(pl.col("income") * 25_000)
    assert "`income` is outside its range in 1,500 rows" in moved(frame).notes[0]


def test_tests_that_a_scale_would_break_are_restated():
    text = SOURCE.replace("pd < 40%", "score = 560")
    found = moved(PEOPLE, text, scale=["income=0.001"])
    assert "income = 5000000," in found.text
    assert is_sound(found.text)


def test_matched_quantiles_undo_a_change_of_currency_even_beyond_the_sample():
    frame = PEOPLE.with_columns(pl.col("income") * 25)
    found = moved(frame, source=PEOPLE, match_quantiles=["income"])
    assert results(found.text, frame) == pytest.approx(results(SOURCE, PEOPLE), abs=0.002)
    wild = frame.head(2).with_columns(income=pl.Series([-5000.0, 5e7]))
    assert fuzzylang.parse(found.text).infer(wild)["status"].to_list() == ["outside"] * 2


def test_renamed_columns_are_written_into_the_file():
    frame = SAME.rename({"income": 'Pay "net"', "bad": "default"})
    found = moved(frame, map=['income=Pay "net"', "bad=default"])
    assert changed_lines(SOURCE, found.text) == [
        '    column "Pay \\"net\\""',
        '    predicts "default" = 1',
    ]


@pytest.mark.parametrize(("column", "left"), [("use", "IF jobs > 8 THEN"), ("income", "maxed:")])
def test_an_absent_input_is_taken_out_and_the_level_refitted(column, left):
    frame = SAME.drop(column)
    with pytest.raises(FuzzyError, match=f"(?s)no column for `{column}`.*without"):
        moved(frame)
    found = moved(frame, without=[column])
    assert column not in found.base.variables
    assert left in found.text
    assert f"`{column}` is taken out" in found.notes[0]
    assert results(found.text, frame).mean() == pytest.approx(SAME["bad"].mean(), abs=0.01)
    assert is_sound(found.text)


def test_a_new_category_is_listed_and_priced_and_a_stray_one_is_reported():
    text = SOURCE.replace(" LOCKED", "")
    boat = np.arange(len(PEOPLE)) % 5 == 0
    homes = np.where(boat, "Boat", PEOPLE["home"]).astype(object)
    homes[1] = "rnet"
    frame = with_outcomes(PEOPLE, 2.0 * boat).with_columns(home=pl.Series(homes.tolist()))
    found = moved(frame, text)
    assert found.base.variables["home"].values == ("own", "rent", "Boat")
    assert '`home` does not list "rnet" (1 row): those rows get no result' in found.notes
    assert results(found.text, frame)[boat].mean() == pytest.approx(
        frame["bad"].to_numpy()[boat].mean(), abs=0.06
    )


def test_a_category_is_not_let_past_a_locked_rule():
    frame = SAME.with_columns(
        home=pl.when(pl.col("jobs") == 1).then(pl.lit("boat")).otherwise("home")
    )
    assert moved(frame).base.variables["home"].values == ("own", "rent")


KINDS = {
    "mamdani": (
        "range 0 to 100\n a = triangle(0, 20, 60)\n b = triangle(40, 80, 100)",
        "IS a",
        "IS b",
    ),
    "complex_mamdani": ("range 0 to 100\n a = singleton(10)\n b = singleton(90)", "IS a", "IS b"),
    "sugeno": ("range 0 to 100", "= 20", "= 80"),
}


@pytest.mark.parametrize("kind", KINDS)
def test_other_kinds_rank_better_and_keep_their_scale(kind):
    lines, low, high = KINDS[kind]
    text = (
        "input use\n high = rising(0, 1)\ninput other\n high = rising(0, 1)\n"
        f'output risk using {kind}\n {lines}\n adverse high\n predicts "bad" = 1\n'
        f"IF always THEN risk {low} WEIGHT 0.5\nIF use IS high THEN risk {high} WEIGHT 0.2\n"
        f"IF other IS high THEN risk {high} WEIGHT 0.6\n"
    )
    frame, fresh = (with_outcomes(f, 3 * f["use"] - 1) for f in (PEOPLE, applicants(3000, 5)))
    before, after = (results(t, fresh, "risk") for t in (text, moved(frame, text).text))
    y = fresh["bad"].to_numpy()
    assert metrics.auc(y, after) > metrics.auc(y, before) + 0.05
    assert after.mean() == pytest.approx(before.mean(), abs=0.1 * before.std())


def test_a_learned_complex_file_follows_a_shift_of_level():
    text = learn(with_outcomes(applicants(3000, 7)), target="bad", method="cfis", folds=0).text
    found = moved(WORSE.head(500), text)
    assert results(found.text, WORSE).mean() == pytest.approx(WORSE["bad"].mean(), abs=0.04)
    assert is_sound(found.text)


def test_a_number_is_refitted_in_its_own_units():
    text = (
        'input use\n high = rising(0, 1)\noutput loss using points\n base 1000\n predicts "lost"\n'
    )
    text += "IF use IS high THEN loss += 2000\n"
    noise = np.random.default_rng(3).normal(0, 200, len(PEOPLE))
    frame = PEOPLE.with_columns(lost=1500 + 4000 * pl.col("use") + noise)
    found = moved(frame, text, folds=2)
    assert results(found.text, {"use": [0, 1]}, "loss") == pytest.approx([1500, 5500], abs=60)
    assert found.figures["transfer"].rmse == pytest.approx(200, rel=0.1)


def test_it_says_when_a_model_from_scratch_is_better():
    frame = with_outcomes(PEOPLE.head(500), 3.0 * (PEOPLE["jobs"].head(500) > 3) - 1)
    found = moved(frame, add_rules=0, folds=2)
    assert "transfer is not the best here: a model from scratch" in render(found)
    pd = results(SOURCE, frame)
    assert found.figures["source"].brier == pytest.approx(((pd - frame["bad"]) ** 2).mean(), 1e-3)


@pytest.mark.parametrize(
    ("frame", "options", "message"),
    [
        (WORSE.head(20), [], "at least 30"),
        (WORSE.head(0), [], "no outcomes"),
        (WORSE.with_columns(bad=0), [], '"bad"'),
        (WORSE.drop("age"), [], "--without age"),
        (WORSE.drop("age"), ["--without", "age"], "minor, which only you may change, needs it"),
        (PEOPLE.rename({"income": "incomes"}), [], '--map "income=incomes"'),
        (WORSE.rename({"income": "In-come"}), [], '--map "income=In-come"'),
        (WORSE, ["--target", "gone"], 'no column "gone"'),
        (WORSE, ["--scale", "incom=2"], "did you mean `income`"),
        (WORSE, ["--scale", "income=0,9"], "a number above 0"),
        (WORSE, ["--scale", "income"], "income=0.92"),
        (WORSE, ["--scale", "home=2"], "is a category"),
        (WORSE, ["--scale", "income=2", "--scale", "income=3"], "scaled twice"),
        (WORSE, ["--match-quantiles", "income"], "--source"),
        (WORSE, ["--map", "income=nothing"], 'no column "nothing"'),
        (WORSE, ["--add-input", "bad"], "is the outcome"),
        (WORSE, ["--folds", "1"], "`folds` must be"),
        (WORSE, ["-o", "new.csv"], "a file that this command reads"),
    ],
)
def test_a_mistake_is_named_and_nothing_is_written(cli, frame, options, message):
    Path("rules.fuzz").write_text(SOURCE)
    frame.head(200).write_csv("new.csv")
    out = [] if "-o" in options else ["-o", "out.fuzz"]
    result = cli("transfer", "rules.fuzz", "new.csv", *out, *options)
    assert result.exit_code == 2
    assert message in result.stderr
    assert not Path("out.fuzz").exists()


def test_a_vote_follows_the_new_population():
    text = 'input use\n high = rising(0, 1)\noutput y using vote\n values "a", "b"\n'
    text += ' predicts "cls"\nIF use IS NOT high THEN y IS "a"\nIF use IS high THEN y IS "b"\n'
    frame = PEOPLE.with_columns(cls=np.where(PEOPLE["use"] > 0.25, "b", "a"))
    found = moved(frame, text)
    assert found.comparison.before.accuracy == pytest.approx(0.75, abs=0.05)
    assert found.comparison.after.accuracy > 0.9
    assert found.text.startswith("# Transferred")


def test_a_term_moves_where_that_pays():
    truth = SOURCE.replace("rising(30%, 90%)", "rising(5%, 25%)").replace("-= 40", "-= 70")
    found = moved(with_outcomes(PEOPLE, text=truth), SOURCE.replace("-= 40", "-= 70"))
    shape = found.base.variables["use"].terms["high"].shape
    assert shape.parameters == pytest.approx((0.05, 0.25), abs=0.1)
    assert "moved use high" in found.notes


@pytest.mark.parametrize(
    ("header", "said"), [("sex", "protected"), ("recoveries", "may leak the outcome")]
)
def test_an_added_input_is_screened_as_learn_would(header, said):
    frame = with_outcomes(PEOPLE, 1.5 * (PEOPLE["other"] > 0.7)).rename({"other": header})
    with pytest.raises(FuzzyError, match=said):
        moved(frame, add_input=[header])
    found = moved(frame, add_input=[header], keep=[header])
    assert bool(found.base.variables[header].permitted) == (header == "sex")
    blank = fuzzylang.parse(found.text).infer(frame.head(1).with_columns(**{header: None}))
    assert blank["status"][0] == "missing"


def test_no_rule_is_added_on_a_protected_input_that_the_file_has():
    text = SOURCE.replace("input jobs", "input sex\n\ninput jobs")
    frame = with_outcomes(PEOPLE, 2.0 * (PEOPLE["other"] > 0.5)).rename({"other": "sex"})
    assert "IF sex" not in moved(frame, text).text


def test_the_command_prints_figures_and_the_diff_and_repeats_itself(cli):
    Path("rules.fuzz").write_text(SOURCE)
    Path("settings.yaml").write_text("folds: 2\nscale:\n  income: 1.01\n")
    WORSE.head(300).write_csv("new.csv")
    words = "transfer", "rules.fuzz", "new.csv", "--config", "settings.yaml", "-o"
    result = cli(*words, "out.fuzz")
    assert result.exit_code == 0
    assert re.search(r"source +scratch +transfer", result.stderr)
    assert "was base 560" in result.stdout
    assert "scale 1.01" in Path("out.fuzz").read_text()
    cli(*words, "rules.fuzz")
    assert Path("rules.fuzz").read_bytes() == Path("out.fuzz").read_bytes()


@pytest.mark.parametrize("frame", [PEOPLE, PEOPLE.with_columns(bad=pl.lit("NA"))])
def test_without_outcomes_the_command_runs_stage_1_and_says_so(cli, frame):
    Path("rules.fuzz").write_text(SOURCE)
    frame.head(10).write_csv("new.csv")
    result = cli("transfer", "rules.fuzz", "new.csv", "--scale", "income=0.92", "-o", "out.fuzz")
    assert result.exit_code == 0
    assert "only stage 1" in result.stderr
    assert changed_lines(SOURCE, Path("out.fuzz").read_text()) == ["    scale 0.92"]


@pytest.mark.parametrize("kind", ["number", "category"])
def test_a_blank_in_an_added_input_does_no_better_than_the_average_known_value(kind):
    people = applicants(2000, 8)
    known = with_outcomes(people, 2.5 * (people["other"] > 0.7).to_numpy())
    if kind == "category":
        known = known.with_columns(other=pl.Series(np.where(people["other"] > 0.7, "b", "a")))
    frame = known.with_columns(pl.when(pl.int_range(2000) % 40 > 0).then("other"))
    text = moved(frame, add_input="other").text
    assert "input other" in text
    blank = known.with_columns(pl.when(False).then("other"))
    as_known, as_blank = (fuzzylang.parse(text).infer(f)["score"].mean() for f in (known, blank))
    assert as_blank <= as_known


def test_a_rule_added_to_a_file_with_reason_codes_has_one():
    coded = SOURCE.replace('BECAUSE "Low income"', "BECAUSE R01") + '\nreason R01 "Low income"\n'
    people = applicants(2000, 8)
    text = moved(with_outcomes(people, 2 * people["other"]), coded, add_input="other").text
    assert "BECAUSE R02" in text
    assert 'reason R02 "Other is' in text
    assert is_sound(text)


def test_classes_that_follow_from_cut_offs_are_transferred():
    text = """\
input use
    high = rising(0.1, 0.5)
output risk using points
output grade using first
    values "A", "B"
    default "A"
    predicts "class"
IF use IS high THEN risk += 10
IF risk >= 5 THEN grade IS "B"
"""
    frame = applicants(600).with_columns(
        pl.when(pl.col("use") > 0.6).then(pl.lit("B")).otherwise(pl.lit("A")).alias("class")
    )
    grades = fuzzylang.parse(moved(frame, text).text).infer(frame)["grade"]
    assert (grades.cast(str) == frame["class"]).mean() > 0.95

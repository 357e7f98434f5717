"""What a validator asks of `evaluate`, against textbook formulas, SciPy and fairlearn."""

import io
import json
import re
from pathlib import Path

import numpy as np
import openpyxl
import polars as pl
import pytest
from scipy import stats
from sklearn.metrics import roc_auc_score

import fuzzylang
from fuzzylang.analysis.outcomes import inference
from fuzzylang.analysis.provenance import fingerprint_line, held_out_lines
from fuzzylang.errors import FuzzyError
from fuzzylang.render import render
from fuzzylang.tables.reader import open_table
from fuzzylang.tables.table import joined

SCORE = """
input debt
    high = rising(0, 10)
input years
    long = rising(0, 10)
output score using points
    base 600
    odds 4 at 600 doubling 20
    predicts "bad" = 1
output pd = probability(score)
IF debt IS high THEN score -= 60
IF years IS long THEN score += 40
"""
POLICY = f"""{SCORE}
output decision using first
    values "approve", "refer", "decline"
    default "approve"
IF score < 570 THEN decision IS "decline"
IF score < 585 THEN decision IS "refer"
"""
RULES = fuzzylang.parse(POLICY)


def make_loans(seed=0, rows=3000, times=1.0):
    """Women have more debt, and March has fewer years. The true PD is `times` the predicted."""
    random = np.random.default_rng(seed)
    sex, month = random.choice(["f", "m"], rows), random.integers(1, 4, rows)
    debt = (random.uniform(0, 7, rows) + 3 * (sex == "f")).round(1)
    years = (random.uniform(0, 10, rows) * np.where(month == 3, 0.2, 1)).round(1)
    pd = 1 / (1 + 4 * 2 ** ((4 * years - 6 * debt) / 20))
    columns = {"debt": debt, "years": years, "sex": sex, "age": random.integers(18, 80, rows)}
    columns |= {"opened": [f"2026-0{m}-15" for m in month], "w": random.uniform(0.5, 3, rows)}
    return pl.DataFrame(columns | {"bad": (random.random(rows) < times * pd) * 1})


@pytest.fixture(scope="module")
def loans():
    return RULES.infer(make_loans())


def verdict(found, topic):
    return next(each for each in found.verdicts if each.topic == topic)


def delong(y, risk):
    """From every pair of a bad and a good row."""
    wins = (np.sign(risk[y == 1, None] - risk[y == 0]) + 1) / 2
    return wins.mean(), sum(wins.mean(a).var(ddof=1) / wins.shape[1 - a] for a in (0, 1))


def psi(before, after):
    edges = np.quantile(before, np.arange(1, 10) / 10)
    e, a = (np.bincount(np.searchsorted(edges, x), minlength=10) / len(x) for x in (before, after))
    a = np.where(a > 0, a, 1e-4)
    return ((a - e) * np.log(a / e)).sum()


def test_auc_interval_and_the_test_against_the_baseline(loans):
    later = RULES.infer(make_loans(1).with_columns(pl.col("debt").shuffle(0)))
    found = RULES.evaluate(later, baseline=loans)
    (now, v), (before, w) = (
        delong(t["bad"].to_numpy(), -t["score"].to_numpy()) for t in (later, loans)
    )
    assert found.to_dict()["auc_interval"] == pytest.approx(stats.norm.interval(0.95, now, v**0.5))
    assert found.auc_test.difference == pytest.approx(now - before)
    assert found.auc_test.p == pytest.approx(2 * stats.norm.sf(abs(now - before) / (v + w) ** 0.5))
    assert verdict(found, "ranking against baseline").level == "fail"
    assert RULES.evaluate(later, baseline=loans.drop("bad")).auc_test is None


def test_the_weighted_error_of_the_auc_is_the_bootstraps(loans):
    y, risk, w = (loans[name].to_numpy()[:600] * 1.0 for name in ("bad", "pd", "w"))
    draws = np.random.default_rng(0).integers(0, 600, (300, 600))
    wins = (np.sign(risk[y == 1, None] - risk[y == 0]) + 1) / 2
    weights = [w * np.bincount(draw, minlength=600) for draw in draws]
    aucs = [u[y == 1] @ wins @ u[y == 0] / u[y == 1].sum() / u[y == 0].sum() for u in weights]
    found = inference.auc_estimate(y, risk, w)
    assert found.value == pytest.approx(roc_auc_score(y, risk, sample_weight=w))
    assert found.error == pytest.approx(np.std(aucs), rel=0.12)
    assert inference.auc_estimate(y, risk, w * 1e6) == pytest.approx(found)


@pytest.mark.parametrize("weight", [None, "w"])
def test_jeffreys_overall_and_by_grade(loans, weight):
    def expected(rows):
        w = rows["w"].to_numpy() if weight else np.ones(len(rows))
        n, rate = w.sum() ** 2 / (w**2).sum(), np.average(rows["bad"], weights=w)
        pd = np.average(rows["pd"], weights=w)
        return pytest.approx(stats.beta.cdf(pd, n * rate + 0.5, n - n * rate + 0.5))

    found = RULES.evaluate(loans, weight=weight).to_dict()
    assert found["jeffreys_p"] == expected(loans)
    for name, grade in found["grades"]["decision"].items():
        assert grade["jeffreys_p"] == expected(loans.filter(decision=name))


def test_a_policy_that_predicts_half_the_bad_rate_is_told_so():
    said = verdict(RULES.evaluate(make_loans(times=2)), "calibration")
    assert said.level == "fail"
    assert "about half the true bad rate" in said.words


def test_an_inputs_bands(loans):
    found = RULES.evaluate(loans, weight="w").inputs[0]
    band = np.searchsorted(np.quantile(loans["debt"], np.arange(1, 10) / 10), loans["debt"])
    w, y = loans["w"].to_numpy(), loans["bad"].to_numpy()
    good, bad = np.bincount(band, w * (1 - y)), np.bincount(band, w * y)
    g, b = good / good.sum(), bad / bad.sum()
    assert found.information_value == pytest.approx(((g - b) * np.log(g / b)).sum())
    assert [each.rows for each in found.bands] == np.bincount(band).tolist()
    assert [each.bad_rate for each in found.bands] == pytest.approx(bad / (good + bad))
    points = np.bincount(band, w * -6 * loans["debt"].to_numpy()) / (good + bad)
    assert [each.mean_points for each in found.bands] == pytest.approx(points)


def test_periods(loans):
    found = RULES.evaluate(loans, period="opened", fail_on="psi=0.25")
    assert [(p.period, p.verdict) for p in found.periods] == [
        ("2026-01", "reference"),
        ("2026-02", "stable"),
        ("2026-03", "large shift"),
    ]
    first, last = (loans.filter(opened=f"2026-0{month}-15") for month in (1, 3))
    march = found.periods[2]
    assert march.psi == pytest.approx(psi(first["score"], last["score"]))
    assert (march.rows, [input.name for input in march.moved]) == (len(last), ["years"])
    assert march.auc == pytest.approx(roc_auc_score(last["bad"], last["pd"]))
    rates = last["pd"].mean(), last["bad"].mean(), (last["decision"] == "approve").mean()
    assert (march.predicted, march.observed, march.approval_rate) == pytest.approx(rates)
    assert (found.passed, found.limits[0].where) == (False, "2026-03")
    against_march = RULES.evaluate(loans, period="opened", baseline=last)
    assert (against_march.reference_period, against_march.periods[2].psi) == (None, 0)


@pytest.mark.parametrize(
    "outcomes", [pl.exclude("bad"), [pl.exclude("bad"), pl.lit(None).alias("bad")]]
)
def test_periods_and_groups_need_no_outcomes(loans, outcomes):
    found = RULES.evaluate(loans.select(outcomes), period="opened:quarter", by="sex")
    (period,) = found.periods
    assert (found.kind, period.period, period.observed, period.auc) == (None, "2026-Q1", None, None)
    assert period.predicted == pytest.approx(loans["pd"].mean())
    assert found.groups[0].verdict == "under four fifths"
    assert "no outcomes" in render(found)


def test_a_thin_period_is_neither_the_reference_nor_judged(loans):
    opened = ["2025-12-01"] * 8 + [None, "soon"] + loans["opened"].to_list()[10:]
    found = RULES.evaluate(loans.with_columns(opened=pl.Series(opened)), period="opened")
    thin = found.periods[0]
    assert (thin.rows, thin.psi, thin.observed, thin.auc) == (8, None, None, None)
    assert found.reference_period == "2026-01"
    assert found.undated == {"no date": 1, "unreadable date": 1}
    assert '"soon", in row 10' in found.remarks[0]


@pytest.mark.parametrize(
    ("cell", "period", "name"),
    [
        ("Mar-2026", "d", "2026-03"),
        ("Jan-09", "d", "2009-01"),
        ("DEC-99", "d:quarter", "1999-Q4"),
        (202603, "d", "2026-03"),
        ("03/2026", "d", "2026-03"),
        ("31.12.1969", "d:quarter", "1969-Q4"),
        ("2026Q2", "d:quarter", "2026-Q2"),
        (2026, "d:year", "2026"),
    ],
)
def test_spellings_of_a_period(cell, period, name):
    found = RULES.evaluate({"debt": [1], "years": [1], "d": [cell]}, period=period)
    assert found.periods[0].period == name


@pytest.mark.slow
@pytest.mark.parametrize("weight", [None, "w"])
def test_fairness_agrees_with_fairlearn(loans, weight):
    fair = pytest.importorskip("fairlearn.metrics")
    rows = (1 - loans["bad"]).to_numpy(), (loans["decision"] == "approve").to_numpy() * 1
    w = loans["w"].to_numpy() if weight else np.ones(len(loans))
    sex = loans["sex"].to_numpy()
    women = RULES.evaluate(loans, by="sex", weight=weight).groups[0]
    ratio = fair.demographic_parity_ratio(*rows, sensitive_features=sex, sample_weight=w)
    assert women.approval_ratio == pytest.approx(ratio)
    theirs = [each[sex == "f"] for each in rows]
    rates = (fair.selection_rate, fair.false_negative_rate, fair.false_positive_rate)
    expected = [rate(*theirs, sample_weight=w[sex == "f"]) for rate in rates]
    assert [women.approval_rate, women.good_refused, women.bad_approved] == pytest.approx(expected)


def test_the_approval_ratio_has_an_interval_and_a_cause(loans):
    found = RULES.evaluate(loans, by="sex")
    counts = [loans.filter(sex=sex)["decision"] == "approve" for sex in "fm"]
    risk = stats.contingency.relative_risk(*(n for c in counts for n in (c.sum(), len(c))))
    women = found.groups[0]
    assert women.approval_ratio_interval == pytest.approx(tuple(risk.confidence_interval()))
    debts = [loans.filter(sex=sex)["debt"].mean() for sex in "fm"]
    assert women.gap_inputs[0].name == "debt"
    assert women.gap_inputs[0].result == pytest.approx(-6 * (debts[0] - debts[1]), abs=0.05)
    assert sum(gap.result for gap in women.gap_inputs) == pytest.approx(women.result_gap, abs=0.05)
    assert verdict(found, "fairness by sex").words.endswith("comes mostly from debt.")
    turned = RULES.evaluate(loans, by="sex", reference="F")
    assert turned.groups[1].approval_ratio == pytest.approx(1 / risk.relative_risk)


def test_a_knock_out_that_the_score_does_not_see_is_found(loans):
    text = POLICY.replace(
        "IF score < 570", 'input age\nIF age < 25 THEN decision IS "decline"\nIF score < 570'
    )
    young = fuzzylang.parse(text).evaluate(loans, by="age:25").groups[0]
    assert (young.approval_rate, young.gap_inputs[0].name) == (0, "age")
    assert young.approval_ratio_interval[0] == 0


def test_bands_of_a_number(loans):
    found = RULES.evaluate(loans, by=["age:25,62", "sex"], reference={"age": 40})
    ages, age = found.fairness[0], loans["age"]
    assert [(group.value, group.rows) for group in ages.groups] == [
        ("under 25", (age < 25).sum()),
        ("25 to under 62", age.is_between(25, 61).sum()),
        ("62 and over", (age >= 62).sum()),
    ]
    assert [each.reference for each in found.fairness] == ["25 to under 62", "m"]
    assert (found.by, found.groups) == ("age", ages.groups)
    assert [len(RULES.evaluate(loans, by=by).groups) for by in ("age", "age:each")] == [5, 62]


def test_a_file_with_no_decision_has_no_approval_rates(loans):
    found = fuzzylang.parse(SCORE).evaluate(loans, by="sex", fail_on={"approval_ratio": 0.8})
    assert (found.approval_rate, found.groups[0].approval_ratio, found.passed) == (
        None,
        None,
        False,
    )
    assert "comes mostly from debt" in verdict(found, "fairness by sex").words


def test_a_few_rows_get_no_verdict(loans):
    few = loans.head(9)
    found = RULES.evaluate(few, by="sex", period="opened", baseline=few)
    assert found.figures.auc_interval is None
    assert {each.level for each in found.verdicts} == {"unknown"}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"period": "sex"}, 'cannot be read as a date.*"[fm]", in row 1'),
        ({"period": "opened:week"}, "month, quarter or year"),
        ({"by": "age:62,25"}, "rising numbers"),
        ({"by": "sex:1"}, "not numbers"),
        ({"by": "sex", "reference": "x"}, 'no group "x"(?s:.*)"f" and "m"'),
        ({"by": "sex", "reference": ["f", "m"]}, "only one reference"),
        ({"fail_on": "psi=0.25"}, "needs period="),
        ({"fail_on": "aux=0.7"}, "the figures are psi"),
        ({"fail_on": "auc=70"}, "can never be 70"),
    ],
)
def test_mistakes(loans, options, message):
    with pytest.raises(FuzzyError, match=message):
        RULES.evaluate(loans, **options)


@pytest.fixture(scope="module")
def header(loans):
    """What `learn` would write above SCORE, with a held-out AUC of 0.6123."""
    table, base = open_table(loans, []), fuzzylang.parse(SCORE).base
    batch, y = joined(table.batches()), loans["bad"].to_numpy() * 1.0
    lines = held_out_lines(base, table, batch, y, {"auc": 0.6123, "rows": 600}, "")
    return "".join(f"# {line}\n" for line in [*lines, fingerprint_line(base, table, batch)])


@pytest.mark.parametrize(
    ("old", "new", "holds"),
    [
        ("\n", "\r\n", True),
        ("-= 60", '+= -60.0  BECAUSE "Much debt"  # agreed', True),
        ("input debt\n", 'input debt\n    label "Debt"\n    huge = rising(9, 10)\n', True),
        ("long", "settled", True),
        ("score", "points_earned", True),
        ("IF debt", "heavy: IF debt", True),
        ("< 570", "< 560", True),
        ("output pd", 'input age\nIF age < 18 THEN decision IS "decline"\noutput pd', True),
        (
            "output pd",
            'test "t"\n    given debt = 0, years = 0\n    expect pd < 1\noutput pd',
            True,
        ),
        ("-= 60", "+= 60", False),
        ("-= 60", "-= 60 WEIGHT 0.5", False),
        ("IS high", "IS very high", False),
        ("high = rising(0, 10)", "high = rising(0, 9)", False),
        ("input debt\n", "input debt\n    when missing use 0\n", False),
        ("base 600", "base 590", False),
        ("IF years IS long THEN score += 40", "", False),
    ],
)
def test_only_an_edit_to_the_score_retires_the_held_out_figure(loans, header, old, new, holds):
    found = fuzzylang.parse((header + POLICY).replace(old, new)).evaluate(loans)
    text = " ".join(render(found).split())
    assert found.held_out.changed == (None if holds else "rules")
    assert [words in text for words in ("to trust", "Held-out AUC", "flatter")] == [holds] * 3
    assert ("earlier version" in text) != holds


def test_other_outcomes_for_the_same_applicants_retire_it_too(loans, header):
    found = fuzzylang.parse(header + POLICY).evaluate(loans.with_columns(pl.col("bad").reverse()))
    assert (found.training_table, found.held_out.changed) == (True, "outcomes")
    assert "other outcomes" in found.verdicts[0].words and "to trust" not in render(found)


@pytest.mark.slow
def test_a_refit_s_new_figure_holds(header):
    later = make_loans(1, 1000, times=1.5)
    tuned = fuzzylang.parse(f"# Learned from 3,000 rows.\n{header}{SCORE}").tune(
        later, only="level"
    )
    found = fuzzylang.parse(tuned.text).evaluate(later)
    assert (found.training_table, found.held_out.changed) == (True, None)
    assert found.held_out.rows == "200 rows"


def test_on_the_training_table_a_limit_must_hold_on_held_out_rows(loans, header):
    learned = fuzzylang.parse(header + POLICY)
    auc, gini, ks = learned.evaluate(loans, fail_on="auc=0.65,gini=0.2,ks=0.01").limits
    assert (auc.value, auc.passed) == (0.6123, False)
    assert (gini.value, gini.passed) == (pytest.approx(0.2246), True)
    assert (ks.value, ks.passed) == (None, False)
    assert learned.evaluate(make_loans(1), fail_on="auc=0.65,ks=0.01").passed


@pytest.mark.parametrize("name", ["psi", "input_psi"])
@pytest.mark.parametrize(("thin", "passed"), [("2025-12-01", True), ("2026-04-01", False)])
def test_a_limit_fails_if_the_latest_period_is_too_thin_to_judge(loans, name, thin, passed):
    table = loans.with_columns(opened=pl.Series([thin] * 20 + loans["opened"].to_list()[20:]))
    assert RULES.evaluate(table, period="opened", fail_on={name: 99}).passed == passed


def test_the_training_table_is_recognised_and_the_held_out_figure_leads(loans, header):
    learned = fuzzylang.parse(header + POLICY)
    found = learned.evaluate(loans.reverse())
    assert found.to_dict()["held_out"]["figures"] == {"auc": 0.6123}
    assert "training table" in found.verdicts[0].words
    assert re.search(r"0\.\d{3}", render(found))[0] == "0.612"
    assert not learned.evaluate(make_loans(1)).training_table


@pytest.mark.slow
def test_a_page_gives_no_small_count_away(loans):
    branch = ["north"] * 1234 + ["south"] * 1763 + ["tiny"] * 3
    found = RULES.evaluate(
        loans.with_columns(b=pl.Series(branch)), by=["b", "sex"], period="opened"
    )
    page = render(found, "html")
    assert "1,234" in page and "1,763" not in page
    assert "PSI against 2026-01" in page and "Approval ratio by sex" in page


def test_a_workbook_has_numbers_and_keeps_text_as_text(loans):
    names = ["=1+1", "007", "<r>&</r>"]
    table = loans.with_columns(pl.Series("a/b", names * 1000))
    book = openpyxl.load_workbook(io.BytesIO(render(RULES.evaluate(table, by="a/b"), "xlsx")))
    rows = list(book["By a b"].iter_rows(min_row=3, max_row=5))
    assert {(row[0].value.strip(), row[0].data_type) for row in rows} == {(n, "s") for n in names}
    assert rows[0][1].value == 1000
    bad_rate = table.filter(pl.col("a/b") == "007")["bad"].mean()
    assert (rows[0][2].value, rows[0][2].number_format) == (pytest.approx(bad_rate), "0.0%")


def test_the_monthly_job(cli, loans):
    Path("r.fuzz").write_text(POLICY)
    make_loans().drop("bad").write_csv("d.csv")
    job = "evaluate", "r.fuzz", "d.csv", "--period", "opened"
    failed = cli(*job, "--fail-on", "psi=0.25", "-o", "out.json")
    assert (failed.exit_code, failed.stdout) == (1, "")
    assert "(2026-03), over the limit of 0.25" in failed.stderr
    assert len(json.loads(Path("out.json").read_text())["periods"]) == 3
    assert cli(*job, "--fail-on", "psi=9", "--fail-on", "unscored=1%", "-o", "o.md").exit_code == 0
    assert "| 2026-03 |" in Path("o.md").read_text()
    assert cli(*job, "--fail-on", "auc=0.6").exit_code == 1
    assert cli(*job, "-o", "d.csv").exit_code == 2


def test_noise_and_unscored_rows_are_not_passed_as_sound(loans):
    noise = RULES.evaluate(loans.head(300).with_columns(pl.col("bad").shuffle(0)))
    assert {input.verdict for input in noise.inputs} == {"within chance"}
    empty = RULES.evaluate(loans.with_columns(debt=None), period="opened", outcomes=False)
    assert [(each.topic, each.level) for each in empty.verdicts] == [("coverage", "fail")]


def test_one_outcome_is_an_error_that_says_how_to_go_on(loans):
    with pytest.raises(FuzzyError, match="outcomes=False"):
        RULES.evaluate(loans.with_columns(bad=0), period="opened")


def test_drift_needs_no_choice_among_outputs(loans):
    rules = fuzzylang.parse("input debt\noutput a = debt\noutput b = 2 * debt\n")
    found = rules.evaluate(loans, baseline=loans, outcomes=False)
    assert {each.name: each.psi for each in found.stability} == {"a": 0, "b": 0, "debt": 0}


@pytest.mark.slow
def test_a_second_table_of_a_column_gives_no_small_count_away(loans):
    rules = fuzzylang.parse('input b\n    values "c", "a", "b"\n' + POLICY)
    table = loans.with_columns(b=pl.Series(["a"] * 1234 + ["b"] * 1763 + ["c"] * 3))
    page = render(rules.evaluate(table, by="b", baseline=table.head(1500)), "html")
    assert "1,234" in page and "1,763" not in page and "58.8%" not in page

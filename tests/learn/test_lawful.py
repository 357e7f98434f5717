"""Protected columns, proxies and leaks, and figures that are honest about time and training."""

import numpy as np
import polars as pl
import pytest
from sklearn.metrics import roc_auc_score

import fuzzylang
from fuzzylang.analysis.provenance import held_out, is_training_table
from fuzzylang.errors import FuzzyError
from fuzzylang.learn import compare, learn
from fuzzylang.learn.data.suspects import named_for_after_the_loan, named_for_own_assessment
from fuzzylang.tables.reader import open_table
from tests.learn.synthetic import applicants

TABLE, _ = applicants(600, 4)
RNG = np.random.default_rng(0)
BAD = TABLE["defaulted"].to_numpy()
WOMAN = RNG.random(600) < 0.3 + 0.4 * BAD


def learned(table=TABLE, **settings):
    return learn(table, target="defaulted", **{"folds": 0, **settings})


def test_a_protected_column_is_left_out_and_named_until_it_is_kept():
    table = TABLE.with_columns(x7=np.where(WOMAN, "F", "M"))
    result = learned(table, category="x7")
    assert 'left out as protected: "age" (age) and "x7" (sex)' in "\n".join(result.notes)
    assert not {"age", "x7"} & fuzzylang.parse(result.text).base.variables.keys()
    variables = fuzzylang.parse(learned(table, keep="x7").text).base.variables
    assert variables["x7"].permitted == "kept on request; no reason given"
    assert "age" not in variables


@pytest.mark.parametrize("settings", [{"by": "sex"}, {"monotone": "age:down"}])
def test_no_other_option_brings_a_protected_column_back(settings):
    with pytest.raises(FuzzyError, match="protected"):
        learned(TABLE.with_columns(sex=WOMAN), **settings)


@pytest.mark.parametrize("method", ["points", "cfis"])
def test_the_old_are_never_put_below_the_young(method):
    table = TABLE.with_columns(age=RNG.integers(20, 60, 600) + 20 * BAD * WOMAN)
    rules = fuzzylang.parse(learned(table, keep="age", method=method).text)
    pd = rules.infer(pl.concat([table[:1]] * 60).with_columns(age=np.arange(20, 80)))["pd"]
    assert (np.diff(pd) <= 1e-12).all()
    with pytest.raises(FuzzyError, match="Regulation B"):
        learned(table, keep="age", monotone="age:up")


AGES = RNG.integers(20, 60, 600) + 25 * BAD


@pytest.mark.parametrize(
    ("header", "spelt"),
    [
        ("age_under_45", lambda age: (age < 45) * 1),
        ("age_over_45", lambda age: (age > 45) * 1),
        ("age_scaled", lambda age: (age - 55) / 15),
        ("birth_year", lambda age: 2020 - age),
        ("dob", lambda age: 43_831 - 365 * age),
        ("days_since_birth", lambda age: 365 * age),
    ],
)
def test_the_old_are_not_put_below_the_young_however_age_is_given(header, spelt):
    table = TABLE.drop("age").with_columns(pl.Series(header, spelt(AGES)))
    rules = fuzzylang.parse(learned(table, keep=header, max_rules=4).text)
    pair = pl.concat([table[:1]] * 2).with_columns(pl.Series(header, spelt(np.array([30, 70]))))
    young, old = rules.infer(pair)["pd"]
    assert old <= young


@pytest.mark.parametrize(
    ("header", "cells", "by"),
    [
        ("age", np.where(AGES > 61, "62+", "18-61"), "age"),
        ("age", AGES, "age"),
        ("age_25_34", (abs(AGES - 30) < 5) * 1, None),
        ("age_under_45", (AGES < 45) + 1, None),
    ],
)
def test_an_age_whose_direction_cannot_be_kept_is_refused(header, cells, by):
    with pytest.raises(FuzzyError, match="Regulation B"):
        learned(TABLE.drop("age").with_columns(pl.Series(header, cells)), keep=header, by=by)


def test_a_proxy_and_the_lenders_own_grade_are_warned_of():
    table = TABLE.with_columns(
        sex=WOMAN,
        height=(178 - 13 * WOMAN + RNG.normal(0, 6, 600)).round(),
        grade=RNG.choice(list("ABC"), 600),
    )
    circular, proxy = learned(table).warnings
    assert '"grade"' in circular and "circular" in circular
    assert '"height" is a close proxy for "sex"' in proxy


@pytest.mark.parametrize("call", [learn, compare])
def test_every_suspected_leak_stops_the_fit_until_it_is_settled(call):
    table = TABLE.with_columns(recoveries=RNG.random(600), x=BAD + RNG.random(600) / 2)
    few = {"folds": 2, "max_rules": 2} | ({"methods": "points"} if call is compare else {})
    with pytest.raises(FuzzyError, match=r'(?s)"recoveries" may leak.*"x" may leak.*drop='):
        call(table, target="defaulted", **few)
    assert not call(table, target="defaulted", drop="x", keep="recoveries", **few).interrupted


def test_headers_for_a_time_after_the_loan():
    after = "recoveries|total_rec_late_fee|last_pymnt_amnt|Last payment|ChgOffPrinGr|total_pymnt"
    after += "|LATEFEES|LASTPAYMENT|late_fee_count|last_pay_amt|recoveries_12m|total_paid|amt_paid"
    before = (
        "PAY_0|PAY_AMT1|chargeoff_within_12_mths|Months since last payment|late_payments|default"
    )
    before += "|num_charge_offs|late_fees_last_12m|next_pay_date|total_paid_off_accounts"
    assert all(map(named_for_after_the_loan, after.split("|")))
    assert not any(map(named_for_after_the_loan, before.split("|")))
    assert all(map(named_for_own_assessment, ["sub_grade", "int_rate", "APR", "Internal rating"]))
    assert not any(map(named_for_own_assessment, ["installment_rate", "ExternalRiskEstimate"]))


@pytest.mark.parametrize("spelling", ["15/{:02}/2024", "2024M{}", "2024{:02}"])
def test_time_holds_out_the_latest_rows(spelling):
    month = RNG.permutation(600) // 60 + 1
    table = TABLE.with_columns(opened=pl.Series([spelling.format(m) for m in month]))
    result, late = learned(table, time="opened"), month > 8
    pd = fuzzylang.parse(result.text).infer(table.filter(late))["pd"]
    assert result.figures["auc"] == pytest.approx(roc_auc_score(BAD[late], pd))
    assert (
        result.text.partition("\n\n")[2] == learned(TABLE.filter(~late)).text.partition("\n\n")[2]
    )
    assert held_out(fuzzylang.parse(result.text).base).rows == "the latest 120 rows"
    points = compare(table, target="defaulted", time="opened", methods="points").results[1]
    assert points.figures["auc"] == result.figures["auc"]
    with pytest.raises(FuzzyError, match="dates or numbers"):
        learned(time="housing")


def test_the_header_keeps_the_held_out_figure_and_knows_its_table(tmp_path):
    result = learned(folds=2)
    base = fuzzylang.parse(result.text).base
    assert held_out(base).figures["auc"] == pytest.approx(result.figures["auc"], abs=1e-4)
    TABLE.reverse().select(reversed(TABLE.columns)).write_excel(tmp_path / "same.xlsx")
    assert is_training_table(base, open_table(tmp_path / "same.xlsx"))
    for other in (applicants(600, 5)[0], TABLE[:599], pl.concat([TABLE, TABLE])):
        assert not is_training_table(base, open_table(other))

"""What a committee asks of a scorecard: sensible shapes, no gain from a blank, and true reasons."""

import re

import numpy as np
import polars as pl
import pytest
from sklearn.metrics import roc_auc_score

from fuzzylang.learn.data.feature import Feature
from fuzzylang.learn.data.runs import runs
from fuzzylang.learn.fitting import meanings
from fuzzylang.learn.pipeline import learn
from tests.learn.scorecards import drawn, fit

ROWS = 3_000
A, B, C, D = np.random.default_rng(0).random((4, ROWS)).round(3)


def table(log_odds, **columns):
    return pl.DataFrame(columns | {"defaulted": drawn(log_odds)}, nan_to_null=True)


def curve(rules, frame, column, values, rows=20):
    """The scores of some rows with each value in turn, as (values, rows)."""
    lines = [
        frame[:rows].with_columns(pl.lit(value, frame[column].dtype).alias(column))
        for value in values
    ]
    return rules.infer(pl.concat(lines))["score"].to_numpy().reshape(len(lines), rows)


def turns(scores):
    steps = np.diff(scores)
    return int((np.diff(np.sign(steps[np.abs(steps) > 1e-9])) != 0).sum())


def feature(column, x=(0, 0, 1, 2), values=()):
    x = np.array(x, dtype=float)
    return Feature(name=column, column=column, x=x, missing=np.isnan(x), fill=0, values=values)


def test_each_number_is_promised_one_direction():
    rules = fit(table(2 * A - 2 * B + 0.2 * np.sin(20 * A), a=A, b=B))
    assert rules.text.endswith("expect score falls with a\nexpect score rises with b\n")


def test_no_rule_goes_against_what_its_column_does_alone():
    twin = (A + 0.3 * B).round(3)  # beside `a`, a higher twin is safer; alone, it is riskier
    frame = table(9 * A - 6 * twin - 0.6, a=A, twin=twin)
    assert np.diff(curve(fit(frame), frame, "twin", np.linspace(0, 1.2, 13)), axis=0).max() <= 0


@pytest.mark.parametrize("shape", [12 * (A - 0.5) ** 2 - 1, 1.5 * np.sin(16 * A) + 2 * A - 1])
def test_a_turn_that_pays_is_kept_but_never_a_zigzag(shape):
    frame = table(shape + B, a=A, b=B)
    rules = fit(frame)
    assert {*map(turns, curve(rules, frame, "a", np.linspace(0, 1, 51)).T)} == {1}
    assert "with a\n" not in rules.text


def test_ordered_categories_do_not_zigzag():
    grades, level = np.array(list("ABCDEFG")), (A * 7).astype(int).clip(0, 6)
    frame = table(0.4 * level + 0.7 * (level % 2) - 1.5, risk_band=grades[level], b=B)
    steps = np.diff(curve(fit(frame), frame, "risk_band", grades.tolist()), axis=0)
    assert steps.max() <= 0 and steps.min() < 0


@pytest.mark.parametrize("column", ["times_late", "NumberOfTimes90DaysPastDue", "PAY_0"])
def test_past_delinquency_is_never_rewarded(column):
    count = (4 * A**2).astype(int)
    assert column not in {
        i.column for i in fit(table(2 * B - count, **{column: count}, b=B)).base.inputs
    }


def test_a_category_that_admits_delinquency_is_never_rewarded_and_the_user_is_told():
    history = np.where(A < 0.3, "delay in paying", np.where(A < 0.6, "paid duly", "no delays"))
    frame = table(2 * B - 2 * (A < 0.3), history=history, b=B)
    learned = learn(frame, target="defaulted", folds=0)
    assert "IF history" not in learned.text and "favours past delinquency" in " ".join(
        learned.notes
    )
    sheet = pl.DataFrame({"column": ["history"], "direction": ["any"]})
    assert "history IS" in fit(frame, column_sheet=sheet).text


def test_the_old_never_score_below_the_young():
    age = (18 + 70 * A).astype(int)
    frame = table(12 * (A - 0.6) ** 2 - 1 + B, age=age, b=B)
    scores = curve(fit(frame, keep="age"), frame, "age", range(18, 88))
    assert (scores[62 - 18 :].min(axis=0) >= scores[: 62 - 18].max(axis=0)).all()
    assert np.ptp(scores, axis=0).min() > 0


def test_segments_share_a_direction_unless_they_clearly_differ():
    rules = fit(
        table(2 * B + 1.2 * A * (C < 0.7), a=A, b=B, kind=np.where(C < 0.7, "x", "y")), by="kind"
    )
    assert "expect score falls with a\n" in rules.text


@pytest.mark.parametrize("settings", [{}, {"max_rules": 3}, {"by": "kind"}])
def test_a_blank_never_beats_the_average_even_through_products_and_lets(settings):
    income, debt, blank = (1_000 * 9**A).round(), (500 * 9**B).round(), D < 0.2
    truth = 1.5 * np.log(debt / income) + 3 * (A < 0.4) * (C > 0.5)
    columns = {"income": np.where(blank, np.nan, income), "debt": debt, "c": C}
    frame = table(np.where(blank, -3, truth), **columns, kind=["x", "y"] * (ROWS // 2))
    rules = fit(frame, **settings)
    known = curve(rules, frame, "income", np.quantile(income, np.arange(0.005, 1, 0.01)), rows=100)
    (blanks,) = curve(rules, frame, "income", [None], rows=100)
    assert (blanks <= np.minimum(known.mean(axis=0), np.median(known, axis=0)) + 1).all()
    assert blanks.mean() > known.mean() - 20
    assert len(rules.base.rules) <= settings.get("max_rules", 60)


def test_a_blank_gets_the_worse_points_that_it_earned():
    frame = table(np.where(D < 0.2, 2, 2 * A - 1), a=np.where(D < 0.2, np.nan, A), b=B)
    middle, blank = curve(fit(frame), frame, "a", [0.5, None])
    assert (middle - blank).mean() == pytest.approx(2 * 20 / np.log(2), abs=10)


def test_each_special_code_earns_its_own_points_even_above_the_average():
    months = np.select([D < 0.25, D < 0.4], [-7, -9], (80 * A).astype(int))
    frame = table(
        np.select([D < 0.25, D < 0.4], [-2.5, 2], 1 - 2 * A), months_since_late=months, b=B
    )
    never, unknown, recent, old = curve(fit(frame), frame, "months_since_late", [-7, -9, 0, 79])[
        :, 0
    ]
    assert never > old > recent > unknown


def test_rare_categories_are_no_better_than_the_average():
    rare = np.array([f"rare {number}" for number in range(40)])[np.arange(ROWS) % 40]
    job = np.select([A < 0.1, A < 0.4, A < 0.7], [rare, "clerk", "driver"], "nurse")
    frame = table(np.select([A < 0.1, A < 0.4, A < 0.7], [-3, 1, 0], -1), job=job, b=B)
    rules = fit(frame)
    assert curve(rules, frame, "job", ["astronaut"]).max() <= rules.infer(frame)["score"].mean() + 1


@pytest.mark.parametrize("blanks", [0, 0.1])
def test_nines_that_training_never_showed_are_no_amount(blanks):
    income = np.where(blanks > D, np.nan, (1_000 / (A + 0.0002)).round() + 7)
    frame = table(2 * A - 1, income=income, b=B)
    scores = curve(fit(frame), frame, "income", [999_999, 999_998], rows=1)
    assert np.isnan(scores[0]) and np.isfinite(scores[1])


def test_new_nines_are_not_scored_beside_a_code_that_is():
    income = np.where(D < 0.1, -9, (1_000 * 20**A).round())
    income[0] = 3_000_000
    frame = table(2 * A - 1, income=income, b=B)
    scores = curve(fit(frame), frame, "income", [999_999, 99_999, -9, 60_000], rows=1)
    assert np.isnan(scores[:2]).all() and np.isfinite(scores[2:]).all()


def test_nines_among_real_amounts_are_not_scored_as_another_code():
    income = np.where(D < 0.1, -9, (10_000 * 500**A).round())
    frame = table(2 * A - 1, income=income, b=B)
    scores = curve(fit(frame), frame, "income", [999_998, 999_999, 1_000_000], rows=1)
    assert scores[1] == pytest.approx(scores[[0, 2]].mean(), abs=1e-3)


def test_a_ratio_of_amounts_is_found_and_its_columns_keep_their_directions():
    income = (1_000 * 30**A).round()
    debt, truth = (income * 0.1 * 8**B).round(), 5 * B - 3
    frame = table(truth, income=income, debt=debt)
    rules = fit(frame)
    assert 'label "Debt relative to income"' in rules.text
    assert "expect score rises with income\nexpect score falls with debt" in rules.text
    y = frame["defaulted"]
    assert roc_auc_score(y, rules.infer(frame)["pd"]) > roc_auc_score(y, truth) - 0.01
    assert "\nlet " not in fit(frame, max_lets=0).text


@pytest.mark.parametrize(
    ("function", "truth"),
    [
        ("count", lambda x: (x > 0).sum(axis=0) - 2.5),
        ("highest", lambda x: x.max(axis=0) - 3.0),
        ("mean", lambda x: 2 * x.mean(axis=0) - 2),
        ("slope", lambda x: np.polyfit(np.arange(6), x, 1)[0] * 4),
    ],
)
def test_a_run_of_columns_is_summarised(function, truth):
    rng = np.random.default_rng(1)
    x = rng.geometric(0.4, (6, ROWS)) * (rng.random((6, ROWS)) < 0.4)
    rules = fit(table(truth(x), **{f"calls_{month + 1}": x[month] for month in range(6)}))
    assert f"let {function}_calls = {function}(calls_1, calls_2" in rules.text


def test_a_column_with_no_trend_of_its_own_does_not_go_against_its_run():
    last = (A + B) / 2  # alone it says nothing; beside `bill_1`, more of it is safer
    frame = table(4 * (A - B), bill_1=A, bill_2=C, bill_3=last)
    rules = fit(frame, max_lets=0)
    assert "expect score falls with bill_1" in rules.text and "score rises" not in rules.text


def test_runs_are_one_quantity_in_several_periods():
    headers = [
        "PAY_0",
        "PAY_3",
        "PAY_2",
        "x1",
        "x2",
        "x3",
        "bal_mar",
        "bal_jan",
        "bal_feb",
        "fee1",
        "fee2",
    ]
    sizes = [feature(f"size_{power}", [10**power]) for power in range(3)]
    found = runs([*map(feature, headers), *sizes])
    assert {run.label: [member.column for member in run.features] for run in found} == {
        "Pay": ["PAY_0", "PAY_2", "PAY_3"],
        "Bal": ["bal_jan", "bal_feb", "bal_mar"],
    }


def test_reasons_name_one_characteristic_are_true_and_have_codes():
    enquiries = (5 * C**3).astype(int)
    truth = 4 * np.maximum(A > 0.8, B < 0.2) + A + 0.5 * enquiries - 3
    frame = table(
        np.where(D < 0.1, 1, truth), a=A, b=np.where(D < 0.1, np.nan, B), enquiries=enquiries
    )
    rules = fit(frame)
    assert " OR " in rules.text or " AND " in rules.text
    for row in rules.infer(frame, reasons=3).iter_rows(named=True):
        given = [
            (row[f"reason_{n}"], row[f"reason_code_{n}"]) for n in (1, 2, 3) if row[f"reason_{n}"]
        ]
        assert len({text.split()[0] for text, _ in given}) == len(given)
        for text, code in given:
            name, claim, limit = re.fullmatch(r"(\w+) is (\w+) ?(.*)", text).groups()
            value = row[name.lower()]
            assert rules.base.reasons[code] == text and (value is None) == (claim == "missing")
            if claim in ("above", "below"):
                limit = float(limit.replace("zero", "0"))
                assert value > limit if claim == "above" else value < limit
            elif claim != "missing":
                assert (name, claim) in {("A", "higher"), ("B", "lower"), ("Enquiries", "higher")}


def test_the_experts_wording_is_given_also_for_a_rule_on_two_columns():
    frame = table(5 * (A > 0.6) * (B > 0.6) - 2.5, a=A, b=B)
    sheet = pl.DataFrame({"column": ["a", "b"], "reason": ["Too much of it", "Too many of them"]})
    scored = fit(frame, column_sheet=sheet, max_rules=2).infer(frame, reasons=2)
    assert {*scored["reason_1"], *scored["reason_2"]} - {None, ""} == {*sheet["reason"]}


@pytest.mark.parametrize(
    "values",
    [
        ("... < 100 DM", "100 <= ... < 500 DM", "... >= 500 DM"),
        ("under 6 months", "6-11 months", "1-2 years", "over 3 years"),
        ("< 500", "500-2,000", "2,000-9,000", "10k+"),
        ("low", "medium", "very high"),
        ("AA+", "AA", "A-", "BBB", "B"),
        ("A1", "A5", "B1", "C3"),
    ],
)
def test_the_order_of_categories_is_read(values):
    assert (np.diff(meanings.positions(feature("grade", values=values))) > 0).all()


def test_letters_and_codes_have_no_order_of_their_own():
    for values in (("A", "B", "C"), ("A11", "A12", "A14")):
        assert np.isnan(meanings.positions(feature("region", values=values))).all()


@pytest.mark.parametrize(
    ("column", "x", "sign"),
    [
        ("delinq_2yrs", (0, 0, 0, 3), 1),
        ("NumberOfTime30-59DaysPastDueNotWorse", (0, 0, 0, 3), 1),
        ("mths_since_last_delinq", (1, 20, 80), -1),
        ("PercentTradesNeverDelq", (50, 100, 100), -1),
        ("MaxDelqEver", (2, 6, 8, 8, 8), 0),
        ("latest_balance", (0, 0, 0, 3), 0),
        ("payment_1", (0, 250, 900), 0),
    ],
)
def test_delinquency_is_known_by_name(column, x, sign):
    assert meanings.delinquency(feature(column, x)) == sign


def test_the_far_side_of_a_turn_is_not_kept_against_the_columns_trend():
    """Alone, risk falls with `a` and then rises a little. Beside `b`, it only rises."""
    cause = (np.maximum(0.7 - A, 0) + 0.1 * B).round(3)
    frame = table(9 * cause + 9 * np.maximum(A - 0.7, 0) - 3, a=A, b=cause)
    assert roc_auc_score(frame["defaulted"], A) < 0.4
    assert "expect score falls with a\n" not in fit(frame).text


def months_since_late():
    """The code -7 is "never late", and goes with the least risk. `ever` says the same again."""
    never = B < 0.4
    months = np.where(never, -7, (60 * A).round())
    return table(np.where(never, -2.5, 1 - 3 * A), months=months, ever=1 * ~never)


def test_a_code_that_did_best_is_never_scored_below_a_known_value():
    frame = months_since_late()
    rules = fit(frame)
    never, *known = curve(rules, frame, "months", [-7, 0, 30, 60])
    assert (never >= np.max(known, axis=0)).all()
    assert (known[-1] > known[0]).all()
    told = rules.infer(frame.filter(months=-7), reasons=1)["reason_1"]
    assert told.null_count() == len(told)


def test_a_bad_code_costs_points_in_each_column_that_holds_it():
    coded, counts = C < 0.01, {"x": 4 * A**3 // 1, "y": 4 * B**3 // 1, "z": 4 * D**3 // 1}
    cells = {name: np.where(coded, 98, count) for name, count in counts.items()}
    frame = table(np.where(coded, 3, 0.8 * sum(counts.values()) - 3), **cells)
    rules = fit(frame)
    for column in counts:
        with_code, with_none = curve(rules, frame.filter(~coded), column, [98, 0])
        assert (with_code < with_none).all()


def test_missing_a_codes_reward_is_not_worded_as_a_low_value():
    months = np.where(B < 0.3, -7, (60 * A).round())
    frame = table(np.where(B < 0.3, -4, 2 - 2 * A), months=months)
    told = fit(frame).infer({"months": [60]}, reasons=1)["reason_1"]
    assert told.tolist() == ["Months is on record"]

"""A value that the source refused never beats the average known one, unless its rows earn that."""

import numpy as np
import polars as pl
import pytest

import fuzzylang
from fuzzylang.render import render
from tests.transfer.populations import POINTS, is_sound

HEAD = """\
input use
    high = rising(0, 1)
input home
    values "own", "rent"
    risky = among("rent")
"""
SCORE = """\
output score using points
    base 540
    odds 50 at 600 doubling 20
    predicts "bad" = 1
IF use IS high THEN score -= 40
"""
RISK = """\
output score using sugeno
    range 0 to 100
    adverse low
    predicts "bad" = 1
IF always THEN score = 80
IF use IS high THEN score = 0
"""
PARTS = """\
output housing using points
    base 40
output habits using points
output score = 500 + housing + habits
    adverse low
    predicts "bad" = 1
IF use IS high THEN habits -= 40
"""
GRADES = SCORE.replace('    predicts "bad" = 1\n', "") + (
    'output grade using first\n values "0", "1"\n default "0"\n predicts "bad"\n'
    'IF score < 490 THEN grade IS "1"\n'
)
RENT = 'IF home IS "rent" THEN score -= 20\n'
FILES = {
    "among": SCORE + "IF home IS risky THEN score -= 20\n",
    "is": SCORE + RENT,
    "is not": SCORE + 'IF home IS NOT "rent" THEN score += 20\n',
    "not among": SCORE + "IF home IS NOT risky THEN score += 20\n",
    "two clauses": SCORE + 'IF home IS "rent" AND use IS high THEN score -= 40\n',
    "sugeno": RISK + "IF home IS risky THEN score = 0 WEIGHT 0.5\n",
    "sub-scores": PARTS + "IF home IS risky THEN housing -= 20\n",
    "grades": GRADES + RENT,
}


def market(shifts, rows=600, rent=20):
    """Applicants with SCORE's odds. Each new home has a tenth of them, and loses so many points."""
    rng = np.random.default_rng(0)
    use, home = rng.random(rows).round(2), rng.choice(["own", "rent"], rows).astype(object)
    lost = rent * (home == "rent")
    for place, (value, points) in enumerate(shifts.items()):
        home[place::10], lost[place::10] = value, points
    chance = 1 / (1 + 50 * np.exp((540 - 40 * use - lost - 600) / POINTS))
    return pl.DataFrame({"use": use, "home": home.tolist(), "bad": 1 * (rng.random(rows) < chance)})


def transferred(text, frame, **settings):
    return fuzzylang.parse(HEAD + text).transfer(frame, folds=0, **settings)


def leads(found, frame, value):
    """How far the mean score with this home is above that with the known homes."""
    rules, known = fuzzylang.parse(found.text), frame.filter(pl.col("home").is_in(["own", "rent"]))
    moved = known.with_columns(home=pl.lit(value))
    return rules.infer(moved)["score"].mean() - rules.infer(known)["score"].mean()


@pytest.mark.parametrize("name", FILES)
def test_a_new_value_is_scored_no_better_than_the_average(name):
    frame = market({"boat": 12})
    found = transferred(FILES[name], frame)
    assert -20 < leads(found, frame, "boat") < 0.5
    assert '"boat" scores no better than the average known value: see the rule' in render(found)
    assert {finding.code for finding in fuzzylang.parse(found.text).check()} <= {"unused-term"}


def test_the_rule_concludes_the_worst_and_so_helps_nobody():
    text = (
        FILES["sugeno"]
        .replace("score = 80", "score IS usual")
        .replace("score = 0", "score IS worst")
    )
    text = text.replace("    adverse", "    usual = 45\n    worst = 0\n    best = 100\n    adverse")
    found = transferred(text + "IF use IS NOT high THEN score IS best\n", market({"boat": 12}))
    assert 'IF home IS "boat" THEN score IS worst' in found.text


def test_it_is_still_held_once_the_old_values_have_lost_more():
    frame = market({"boat": 30}, rows=2000, rent=80)
    assert leads(transferred(FILES["among"], frame, add_rules=0), frame, "boat") < 0.5


def test_it_is_held_beside_an_added_input():
    noise = np.random.default_rng(1).normal(size=600).round(1)
    frame = market({"boat": 12}).with_columns(debts=0.8 * pl.col("bad") + noise)
    found = transferred(FILES["among"], frame, add_input="debts")
    assert "input debts" in found.text
    assert leads(found, frame, "boat") < 0.5


def test_several_new_values_share_one_rule_with_a_reason_code():
    text = SCORE + 'IF home IS risky THEN score -= 20 BECAUSE R01\nreason R01 "Rents"\n'
    frame = market({"boat": 12, "van": 12})
    found = transferred(text.replace("-= 40", "-= 40 BECAUSE R01"), frame, add_rules=0)
    assert 'of_a_new_kind = among("boat", "van")' in found.text
    assert 'reason R02 "Home is of a new kind"' in found.text
    assert max(leads(found, frame, value) for value in ("boat", "van")) < 0.5
    assert is_sound(found.text)


def test_rows_that_are_clearly_better_earn_more():
    frame = market({"villa": -60})
    found = transferred(FILES["among"], frame)
    assert leads(found, frame, "villa") > 5
    assert '"villa" may score above the average' in render(found)


def test_a_few_good_rows_earn_nothing():
    few = pl.DataFrame({"use": [0.5] * 6, "home": ["boat"] * 6, "bad": [0] * 6})
    frame = pl.concat([market({}), few])
    assert leads(transferred(FILES["among"], frame), frame, "boat") < 0.5


def test_a_value_that_is_penalised_already_needs_no_rule():
    found = transferred(SCORE + 'IF home IS NOT "own" THEN score -= 20\n', market({"boat": 20}))
    assert len(found.base.rules) == 2
    assert found.base.variables["home"].values == ("own", "rent", "boat")


def test_a_market_of_nothing_but_the_new_value_gets_its_own_bad_rate():
    frame = market({}, rows=1000, rent=40).with_columns(home=pl.lit("boat"))
    rules = fuzzylang.parse(transferred(FILES["among"], frame).text)
    odds = 50 * np.exp((rules.infer(frame)["score"].to_numpy() - 600) / POINTS)
    assert (1 / (1 + odds)).mean() == pytest.approx(frame["bad"].mean(), abs=0.02)
    own, rent, boat = rules.infer({"use": [0] * 3, "home": ["own", "rent", "boat"]})["score"]
    assert boat <= (own + rent) / 2


@pytest.mark.parametrize(
    "lines",
    [
        'let cost = lookup(home, "own": 0, "rent": 1)\nIF cost > 0 THEN score -= 20\n',
        RENT + "output limit using points\n base 5000\nIF home IS risky THEN limit -= 2000\n",
        RENT + 'test "no boats"\n given use = 0, home = "boat"\n expect score IS missing\n',
    ],
    ids=["lookup", "another output", "a test"],
)
def test_what_the_outcomes_cannot_price_stays_outside(lines):
    found = transferred(SCORE + lines, market({"boat": 12}))
    assert found.base.variables["home"].values == ("own", "rent")
    assert '`home` does not list "boat" (60 rows): those rows get no result' in found.notes


def test_no_rule_is_written_on_a_protected_input():
    text = HEAD.replace("    risky", '    permitted "by law"\n    risky') + FILES["among"]
    found = fuzzylang.parse(text).transfer(market({"boat": 12}), folds=0)
    assert found.base.variables["home"].values == ("own", "rent")

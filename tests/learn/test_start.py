"""`learn` with a `start`: the expert's file, improved."""

from pathlib import Path

import numpy as np
import polars as pl
import pytest
from sklearn.metrics import roc_auc_score

import fuzzylang
from fuzzylang.analysis.check import check, promise_verdicts
from fuzzylang.errors import FuzzyError
from fuzzylang.learn import learn
from fuzzylang.render import render
from tests.learn.synthetic import applicants, deals

LOCKED = 'poor: IF income IS low THEN score -= 30 BECAUSE "Income is low" LOCKED'
EXPERT = f"""# Our policy
input utilisation
    range 0 to 300%
    high = rising(70%, 100%)  # agreed in March
input income
    when missing use 2000
    low = falling(1000, 3000)

output score using points
    base 540
    odds 50 at 600 doubling 20
    predicts "defaulted" = 1

maxed: IF utilisation IS high THEN score -= 20 BECAUSE "Cards are maxed out"
{LOCKED}

test "a clean applicant"
    given utilisation = 10%, income = 5000
    expect score > 500
"""
TRAIN, FRESH = applicants(2000, 1)[0], applicants(3000, 2)[0]
SHIPPED = Path(__file__).parents[2] / "rulebases" / "trade_finance"


def started(text=EXPERT, **settings):
    return learn(
        TRAIN, **{"method": "ga-fnn", "generations": 3} | settings, start=fuzzylang.parse(text)
    )


@pytest.mark.slow
def test_structure_and_numbers_improve_and_the_experts_words_stay():
    rules = fuzzylang.parse(started(max_rules=5).text)
    for kept in ("# Our policy", "# agreed in March", LOCKED, "low = falling(1000, 3000)"):
        assert kept in rules.text
    assert {r.name.text: r.reason for r in rules.base.rules}["maxed"] == "Cards are maxed out"
    assert 2 < len(rules.base.rules) <= 5
    assert "late_payments" in rules.base.variables and "age" not in rules.base.variables
    assert check(rules.base, notes=False) == [] and all(test.passed for test in rules.test())
    assert [verdict.status for verdict in promise_verdicts(rules.base)] == ["proved"] * 3
    before, after = (
        roc_auc_score(FRESH["defaulted"], -side.infer(FRESH)["score"].fill_null(540))
        for side in (fuzzylang.parse(EXPERT), rules)
    )
    assert after > before + 0.03


GUARDED = """\
input late
    when missing skip
    some = rising(0, 3)
    extreme = rising(20, 25)
output score using points
    base 600
    odds 50 at 600 doubling 20
    predicts "bad" = 1
output decision using first
    values "approve", "decline"
    default "approve"
IF late IS some THEN score -= 60 BECAUSE "Arrears"
IF late IS extreme THEN score -= 200 BECAUSE "Extreme arrears"
IF score < 570 THEN decision IS "decline"
"""


def test_safe_blanks_are_not_lifted_above_a_clean_record_and_a_new_level_is_reported():
    rng = np.random.default_rng(0)
    late = np.where(rng.random(2000) < 0.2, np.nan, rng.integers(0, 4, 2000))
    score = np.where(np.isnan(late), 620, 540 - 20 * late)
    bad = rng.random(2000) < 1 / (1 + 50 * 2 ** ((score - 600) / 20))
    frame = pl.DataFrame({"late": late, "bad": 1 * bad}, nan_to_null=True)
    found = learn(frame, method="ga-fnn", generations=3, start=fuzzylang.parse(GUARDED))
    clean, blank = fuzzylang.parse(found.text).infer({"late": [0, None]})["score"]
    assert blank <= clean
    for said in ("the base of score moves from 600 to", "decision moves in", "move 570 to"):
        assert said in render(found)


@pytest.mark.parametrize(
    ("settings", "said"),
    [
        ({"method": "ga-bp"}, "is for one method"),
        ({"by": "industry"}, "leave out"),
        ({"monotone": "utilisation:down"}, "breaks `expect score rises with utilisation`"),
    ],
)
def test_what_cannot_be_done_is_refused(settings, said):
    with pytest.raises(FuzzyError, match=said):
        started(**settings)


def test_the_shipped_deals_are_the_synthetic_ones():
    assert pl.read_csv(SHIPPED / "applicants.csv").equals(deals(1000, 0))

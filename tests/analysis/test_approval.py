"""Which value approves, however a decision's values are named and listed."""

import polars as pl
import pytest

import fuzzylang
from fuzzylang.editing.new_rules import NewClause
from fuzzylang.errors import FuzzyError
from fuzzylang.render import render

SCORE = """input age
output score = age
    adverse low
    predicts "bad" = 1
"""
# Ages 0 to 99, of which every fourth went bad.
LOANS = pl.DataFrame({"age": range(100), "bad": [1, 0, 0, 0] * 25, "sex": ["f", "m"] * 50})


def policy(values, yes, no, name="result", rule="age < 10"):
    return fuzzylang.parse(
        f'{SCORE}output {name} using first\n    values {values}\n    default "{yes}"\n'
        f'IF {rule} THEN {name} IS "{no}"\n'
    )


@pytest.mark.parametrize(
    ("values", "yes", "no", "name"),
    [
        ('"decline", "ok"', "ok", "decline", "result"),
        ('"reject", "refer", "pass"', "pass", "reject", "result"),
        ('"Not approved", "Funded"', "Funded", "Not approved", "result"),
        ('"decline", "refer", "approve"', "approve", "decline", "decision"),
        ('"no", "yes"', "yes", "no", "approved"),
        ('"no", "yes"', "no", "yes", "fraud"),
    ],
)
def test_a_refusal_is_never_approval(values, yes, no, name):
    rules = policy(values, yes, no, name)
    assert rules.evaluate(LOANS).approval_rate == 0.9
    found = rules.cutoff(LOANS, approve="60%")
    assert f'approved where {name} is "{yes}"' in render(found)
    assert fuzzylang.parse(found.text).infer(LOANS)[name].to_list() == [no] * 40 + [yes] * 60


@pytest.mark.parametrize("values", ['"decline", "check", "fine"', '"decline", "refer"'])
def test_it_asks_where_the_words_do_not_say(values):
    rules = policy(values, "decline", "decline")
    with pytest.raises(FuzzyError, match="nothing says which value of `result` approves"):
        rules.cutoff(LOANS, approve="60%")


def test_a_knock_out_is_not_overruled_where_values_run_backwards():
    rules = policy('"decline", "approve"', "decline", "approve", rule="score >= 20")
    edited = rules.with_rule([NewClause("age", "<", 30)], "result", "decline")
    assert edited.infer_one({"age": 25})["result"] == "decline"
    quality = rules.diff(edited, LOANS).impact.quality
    assert (quality.swapped_in.rows, quality.swapped_out.rows) == (0, 10)


def test_grades_approve_nobody():
    found = policy('"A", "B", "C", "D"', "A", "D", "grade").evaluate(LOANS, by="sex")
    assert (found.decision, found.approval_rate, found.groups[0].approval_rate) == (None,) * 3
    assert found.groups[0].decisions == {"A": 0.9, "B": 0, "C": 0, "D": 0.1}


def test_a_diff_counts_a_decision_that_is_added_or_removed():
    old = fuzzylang.parse(SCORE)
    new = fuzzylang.parse(old.cutoff(LOANS, approve="70%").text)
    added, removed = old.diff(new, LOANS), new.diff(old, LOANS)
    moves = [[(m.old, m.new, m.rows) for m in d.impact.outputs[-1].moves] for d in (added, removed)]
    assert moves[0] == [(None, "approve", 70), (None, "decline", 30)]
    assert moves[1] == [("approve", None, 70), ("decline", None, 30)]
    for found in (added, removed):
        assert "100 of 100 rows change" in render(found)
        assert "Swapped" not in render(found)


def test_the_hint_for_a_missing_cut_off_declines_the_bad_side():
    rules = policy('"approve", "decline"', "approve", "decline", rule="score * age > 9")
    with pytest.raises(FuzzyError, match='IF score > N THEN result IS "decline"'):
        fuzzylang.parse(rules.text.replace("adverse low", "adverse high")).cutoff(LOANS)

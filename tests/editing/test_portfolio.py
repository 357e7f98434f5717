"""The figures beside the editor, against ones worked out by hand or by scikit-learn."""

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

import fuzzylang
from fuzzylang import FuzzyError
from fuzzylang.api.portfolio import Portfolio

RULES = fuzzylang.parse("""
input x
    range 0 to 100
    high = rising(0, 100)
output score using points
    base 100
    adverse low
    predicts "bad" = 1
output decision using first
    values "approve", "decline"
    default "approve"
IF x IS high THEN score -= 100
IF score < 50 THEN decision IS "decline"
""")

# x is 0 to 99, then a blank and one out of range. Those from 60 went bad, and so did 10 and 45.
X = np.array([*range(100), np.nan, 500])
BAD = (X >= 60) | np.isin(X, (10, 45))
TABLE = {"id": [f"A{row}" for row in range(len(X))], "x": X, "bad": BAD.astype(int)}


def test_the_effect_of_an_edit():
    """Losing 125 points at 100 moves the last approved x from 50 to 40."""
    found = Portfolio(TABLE).effect(RULES, RULES.with_conclusion(0, -125))
    assert (found.before.approval_rate, found.after.approval_rate) == (51 / 102, 41 / 102)
    assert (found.before.bad_rate, found.after.bad_rate) == (2 / 51, 1 / 41)
    assert found.after.auc == pytest.approx(roc_auc_score(BAD[:100], X[:100]))
    assert found.after.unscored == 2
    assert (found.swapped_in.rows, found.swapped_out.rows) == (0, 10)
    assert found.swapped_out.bad_rate == 1 / 10
    first = found.listed[0]
    assert (first.row, first.first_cell, first.before) == (42, "A41", "approve, 59")


def test_without_outcomes_there_is_still_an_approval_rate():
    found = Portfolio({"x": X}).effect(RULES, RULES)
    assert (found.after.approval_rate, found.after.bad_rate, found.after.auc) == (0.5, None, None)
    assert "bad" in found.no_outcomes


def test_how_often_rules_fire():
    points, cutoff = Portfolio(TABLE).firings(RULES)
    assert (points.rows, points.share, points.bad_rate) == (99, 0.99, 42 / 99)
    assert (cutoff.rows, cutoff.bad_rate) == (49, 40 / 49)


def test_the_histogram_and_breakpoints():
    drawn = Portfolio(TABLE).drawing(RULES, "x")
    assert [(bar.low, bar.rows, bar.bad_rate) for bar in drawn.bars] == [
        (0, 20, 0.05),
        (20, 20, 0),
        (40, 20, 0.05),
        (60, 20, 1),
        (80, 20, 1),
    ]
    assert drawn.lacking.rows == 2
    corners = [(n.value, n.grade, n.least, n.most) for n in drawn.terms[0].numbers]
    assert corners == [(0, 0, None, 100), (100, 1, 0, None)]


def test_cells_are_read_again_when_an_input_says_something_else_of_them():
    portfolio = Portfolio({"x": ["10", "none", "70"], "y": ["90", "90", "90"]})
    reading = fuzzylang.parse(RULES.text.replace("input x", 'input x\n    reads "none" as 0'))
    versions = (RULES, reading, RULES.with_column("x", "y"), RULES.with_conclusion(0, -99))
    rates = [portfolio.effect(None, rules).after.approval_rate for rules in versions]
    assert rates == [1 / 3, 2 / 3, 0, 1 / 3]


def test_a_row_reads_in_the_form_as_it_does_in_its_table(tmp_path):
    (table := tmp_path / "t.csv").write_text("x;bad\n1,250;0\n;1\nlots;1\n1;2;3\n")
    portfolio = Portfolio(table, decimal="comma")
    results = [RULES.explain(portfolio.applicant(RULES, row)) for row in (1, 2, 3)]
    assert results[0].results["score"] == 98.75
    assert [result.status for result in results] == ["ok", "missing", "invalid"]
    for row, words in [(4, "could not be split"), (5, "there is no row 5"), (0, "no row 0")]:
        with pytest.raises(FuzzyError, match=words):
            portfolio.applicant(RULES, row)


def test_a_column_suggests_an_input_that_scores_all_its_rows():
    table = {"Used": ["12%", "80.5%", "7%"], "Home": ["own", "rent", "own"], "x": [1, 2, 3]}
    portfolio = Portfolio(table)
    used, home = (portfolio.column(header).input for header in ("Used", "Home"))
    assert (used.percent, used.range, home.values) == (True, (0, 1), ("own", "rent"))
    assert portfolio.effect(None, RULES.with_input(used).with_input(home)).after.unscored == 0


def test_grades_are_no_decision_so_the_best_four_fifths_count_as_approved():
    text = RULES.text.replace("decision", "grade").replace("approve", "A").replace("decline", "B")
    found = Portfolio(TABLE).effect(None, fuzzylang.parse(text))
    assert (found.assumed, found.after.approval_rate) == (True, 80 / 102)


@pytest.mark.parametrize(
    ("cells", "decimal", "typed", "x"),
    [
        ("3.500", "comma", "3.500", 3500),
        ("1,125", "comma", "1,125", 1.125),
        ("3.500", "comma", "0.35", 0.35),
        ("1.200,50", None, "3.500", 3500),
        ("1,200.50", None, "3.500", 3.5),
        ("1,200.50", None, "3,500", 3500),
    ],
)
def test_a_field_is_read_as_its_column_is(tmp_path, cells, decimal, typed, x):
    (table := tmp_path / "t.csv").write_text(f"x\tbad\n{cells}\t0\n{cells}\t1\n")
    rules, portfolio = fuzzylang.parse("input x\noutput y = x"), Portfolio(table, decimal=decimal)
    assert rules.infer_one(portfolio.typed(rules, {"x": typed}))["y"] == x
    form = portfolio.applicant(rules, 2)
    assert rules.infer_one(portfolio.typed(rules, form)) == rules.infer_one(form)


def test_a_field_that_the_table_leaves_in_doubt_is_refused(tmp_path):
    (table := tmp_path / "t.csv").write_text("x;bad\n1;0\n2;1\n")
    with pytest.raises(FuzzyError, match="reads two ways"):
        Portfolio(table).typed(RULES, {"x": "3.500"})

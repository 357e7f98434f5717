"""Each control's edit changes what it should, and no other byte."""

from difflib import ndiff

import pytest

import fuzzylang
from fuzzylang import FuzzyError
from fuzzylang.api.examples import copy_example, example_names
from fuzzylang.api.portfolio import NewClause, NewInput, Portfolio

TEXT = """\
# Opening words.

input debt
    range 0 to 200%
    high = rising(30%, 60%)  # the board's view
    odd = points(0: 0, 1 / 3: 0.5, 1: 1)

input home
    values "own", "rent", "other"
    when missing skip
    risky = among("rent", "other": 0.5)

output score using points
    base 600
    adverse low

output decision using first
    values "approve", "refer", "decline"
    default "approve"

reason R1 "Debt is high"
IF debt IS high THEN score -= 40 BECAUSE R1  # agreed in May
IF home IS risky THEN score += -5
# The cut-off.
IF score < 580 THEN decision IS "refer"
"""


@pytest.fixture(params=["\n", "\r\n"], ids=["lf", "crlf"])
def rules(request):
    return fuzzylang.parse(TEXT.replace("\n", request.param))


def changed(old, new):
    assert new.text.count("\r\n") == (new.text.count("\n") if "\r" in old.text else 0)
    return [line for line in ndiff(old.text.splitlines(), new.text.splitlines()) if line[0] in "+-"]


def added(old, new):
    return [line[2:].strip() for line in changed(old, new) if line[0] == "+" and line[2:]]


@pytest.mark.parametrize(
    ("edit", "line"),
    [
        (("debt", "high", 1, 0.57), "high = rising(30%, 57%)  # the board's view"),
        (("debt", "high", 0, -0.1), "high = rising(-10%, 60%)  # the board's view"),
        (("debt", "odd", 2, 0.4), "odd = points(0: 0, 0.4: 0.5, 1: 1)"),
        (("home", "risky", 0, 0.2), 'risky = among("rent", "other": 0.5, "own": 0.2)'),
        (("home", "risky", 1, 0.9), 'risky = among("rent": 0.9, "other": 0.5)'),
        (("home", "risky", 2, 0.0), 'risky = among("rent", "other": 0)'),
    ],
)
def test_a_term_s_number(rules, edit, line):
    assert added(rules, rules.with_term_number(*edit)) == [line]


@pytest.mark.parametrize(
    ("rule", "value", "line"),
    [
        (0, -25, "IF debt IS high THEN score -= 25 BECAUSE R1  # agreed in May"),
        (0, 7.5, "IF debt IS high THEN score += 7.5 BECAUSE R1  # agreed in May"),
        (1, -8, "IF home IS risky THEN score += -8"),
        (1, 8, "IF home IS risky THEN score += 8"),
        (2, "decline", 'IF score < 580 THEN decision IS "decline"'),
    ],
)
def test_a_rule_s_conclusion(rules, rule, value, line):
    edited = rules.with_conclusion(rule, value)
    assert added(rules, edited) == [line]
    assert edited.contents().rules[rule].conclusions[0].value == value


@pytest.mark.parametrize(
    ("edit", "words"),
    [
        (lambda r: r.with_term_number("debt", "high", 0, 0.9), "smallest to largest"),
        (lambda r: r.with_term_number("debt", "high", 0, float("nan")), "cannot hold"),
        (lambda r: r.with_term("debt", "high", "rising", [0, 1]), "nothing was changed"),
        (lambda r: r.with_term("home", "x", "among", ["boat"]), 'no value "boat"'),
        (lambda r: r.with_conclusion(2, "maybe"), "no term or value `maybe`"),
        (lambda r: r.without_rule(9), "no rule"),
        (lambda r: r.with_test({"debt": "lots"}), "not a number"),
    ],
)
def test_an_edit_that_would_break_the_file_is_refused(rules, edit, words):
    with pytest.raises(FuzzyError, match=words):
        edit(rules)


def test_a_new_input_term_and_rule_score_as_they_read(rules):
    rules = rules.with_input(NewInput(label="Monthly income", range=(0, 9000)))
    rules = rules.with_term("monthly_income", "very low", "falling", [1000, 3000])
    clauses = [NewClause("monthly_income", "is", "very_low"), NewClause("home", "is not", "own")]
    rules = rules.with_rule(clauses, "score", -10, reason="Debt is high")
    assert "-= 10 BECAUSE R1" in rules.text
    applicant = {"debt": 0, "home": "other", "Monthly income": 1500}
    assert rules.infer_one(applicant)["score"] == 600 - 5 * 0.5 - 10 * 0.75


def test_a_knock_out_goes_above_the_rules_that_would_overrule_it(rules):
    edited = rules.with_rule([NewClause("debt", ">", 1.5)], "decision", "decline")
    assert changed(rules, edited) == ['+ IF debt > 150% THEN decision IS "decline"']
    assert edited.text.index("150%") < edited.text.index("# The cut-off")
    assert edited.infer_one({"debt": 1.6})["decision"] == "decline"


@pytest.mark.parametrize("words", ['say "no"', "a # b", "back\\slash", "two\nlines", "if", "収入"])
def test_users_words_stay_words(rules, words):
    new = NewInput(label=words, column=words, type="category", values=(words,))
    edited = rules.with_input(new)
    name = edited.base.inputs[-1].name
    edited = edited.with_rule([NewClause(name, "is", words)], "score", -1, reason=words)
    assert edited.base.inputs[-1].column == edited.base.rules[2].reason == words
    assert edited.infer_one({"debt": 0, words: words})["score"] == 599


def test_a_file_with_only_an_output_gets_its_first_input_and_rule():
    rules = fuzzylang.parse("# Mine.\noutput score using points\n    base 5")
    rules = rules.with_input(NewInput(label="x")).with_rule([NewClause("x", "<", 1)], "score", 2)
    assert rules.text.startswith("# Mine.\ninput x")
    assert rules.infer_one({"x": 0})["score"] == 7


def test_a_column_and_an_outcome_are_set_once(rules):
    edited = rules.with_column("debt", "A").with_column("debt", "B")
    edited = edited.with_outcome("lost", "yes").with_outcome("bad", 1)
    assert added(rules, edited) == ['column "B"', 'predicts "bad" = 1']


def test_good_values_stay_only_with_their_own_column():
    rules = fuzzylang.parse('output y = 1\n    predicts "state" = "lost"\n    good "paid"\n')
    assert 'good "paid"' in rules.with_outcome("state", "late").text
    assert rules.with_outcome("bad", 1).text == 'output y = 1\n    predicts "bad" = 1\n'


def test_a_kept_case_states_the_decision_and_notices_a_change(rules):
    edited = rules.with_test({"debt": "60%", "home": ""}).with_test({"debt": "0.1"})
    assert added(rules, edited)[:3] == [
        'test "kept case"',
        "given debt = 60%, home = missing",
        'expect decision = "refer"',
    ]
    assert [test.passed for test in edited.test()] == [True, True]
    assert [test.passed for test in edited.with_conclusion(0, -1).test()] == [False, True]


@pytest.mark.parametrize("name", example_names())
def test_every_example_can_be_drawn_and_its_rows_kept_as_tests(name, tmp_path):
    path, table = copy_example(name, tmp_path)
    rules = fuzzylang.load(path)
    portfolio = Portfolio(table, rules)
    rows = portfolio.effect(None, rules).rows
    for variable in rules.contents().variables:
        drawn = portfolio.drawing(rules, variable.name)
        assert sum(bar.rows for bar in (*drawn.bars, drawn.beyond, drawn.lacking)) == rows
    assert len(portfolio.firings(rules)) == len(rules.base.rules)
    assert not rules.with_test(portfolio.applicant(rules, 2)).test().failures

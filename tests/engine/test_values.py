import math
from datetime import date, timedelta

import pytest

import fuzzylang


def score(text, **applicant):
    return fuzzylang.parse(text.replace("; ", "\n    ")).infer_one(applicant)


@pytest.mark.parametrize(
    ("expression", "x", "expected"),
    [
        ("-x ^ 2", 2, -4),
        ("x ^ 3 ^ 2", 2, 512),
        ("x ^ -1", 4, 0.25),
        ("10 - x - 3", 2, 5),
        ("12 / x / 3", 2, 2),
        ("x * 35%", 1, 0.35),
        ("x * 0.7% + 250_000 * 0", 1, 0.007),
        ("round(x)", 2.5, 3),
        ("round(x)", -2.5, -3),
        ("round(x)", 2.4999, 2),
        ("round(x, 2)", 2.675, 2.68),
        ("round(x, -2)", 1250, 1300),
        ("ceil(x) + floor(x)", -1.5, -3),
        ("MAX(x, 1, 7) + min(x, 3)", 2, 9),
        ("log(exp(x))", 0, 0),
        ("norm_cdf(x)", 0, 0.5),
        ("norm_inv(x)", 0.999, pytest.approx(3.090232306167813)),
        ("1 / (1 + exp(-x))", -1000, 0),
        ("1 / x", 0, None),
        ("min(1 / x, 5)", 0, None),
        ("x + 1 / 0", 1, None),
        ("max(sqrt(x), 0)", -1, None),
        ("log(x)", 0, None),
        ("x ^ 0.5", -1, None),
        ("exp(x)", 1000, None),
    ],
)
def test_expression(expression, x, expected):
    result = score(f"input x\noutput y = {expression}", x=x)
    assert (result["y"], result["status"]) == (expected, "missing" if expected is None else "ok")


def test_the_calendar_agrees_with_pythons():
    days = [date(1599, 1, 1) + timedelta(n) for n in range(0, 300_000, 13)]
    rules = fuzzylang.parse("input d\n  date\noutput y = year(d)\noutput m = month(d)")
    scored = rules.infer({"d": days})
    assert list(zip(scored["y"], scored["m"], strict=True)) == [(d.year, d.month) for d in days]


def test_dates_compare_and_subtract():
    text = 'input a; date\ninput b; date; when missing use "2024-03-01"\noutput y using points\n'
    assert score(text + "IF a < b THEN y += days(a, b)", a="2024-02-28")["y"] == 2


@pytest.mark.parametrize(
    ("condition", "holds"),
    [
        ("x = 0.3", 1),
        ("x > 0.3", 0),
        ("0.3 < x", 0),
        ("x <= 0.3", 1),
        ("x != 0.3", 0),
        ("x IN (0.3)", 1),
    ],
)
def test_numbers_that_differ_by_rounding_are_equal(condition, holds):
    text = f"input x; range 0 to 0.3\noutput y using points\nIF {condition} THEN y += 1"
    assert score(text, x=0.1 + 0.2)["y"] == holds


@pytest.mark.parametrize(
    ("lines", "x", "expected"),
    [
        ("range 0 to 9", 12, (None, "outside", "x = 12")),
        ("range 0 to 9", None, (None, "missing", "x")),
        ("when missing use 1", "abc", (None, "invalid", 'x = "abc"')),
        ("range 0 to 9; when outside clamp", math.inf, (None, "invalid", 'x = "inf"')),
        ("range 0 to 9; when outside clamp", 12, (9, "ok", "clamped x")),
        ("range 0 to 9; when outside keep", 12, (12, "ok", "")),
        ("range 0 to 9; when outside missing", 12, (None, "missing", "x")),
        ("range 0 to 9; when outside missing; when missing use 4", 12, (4, "ok", "filled x")),
        ("when missing skip", None, (None, "missing", "y; skipped x")),
        ("scale 0.5; range 0 to 9", 12, (6, "ok", "")),
        ("scale 0.5; missing codes 98; when missing use 4", 98, (4, "ok", "filled x")),
        ("scale points(0: 0, 10: 5, 20: 25)", 15, (15, "ok", "")),
        ("scale points(0: 0, 10: 5)", 99, (5, "ok", "")),
    ],
)
def test_input_lines(lines, x, expected):
    assert tuple(score(f"input x; {lines}\noutput y = x", x=x).values()) == expected


def test_a_bad_let_empties_every_output_and_names_itself():
    text = "input x\nlet r = 1 / x; range 0 to 1\noutput y = 5"
    assert score(text, x=0.25) == {"y": None, "status": "outside", "note": "r = 4"}
    assert score(text, x=0) == {"y": None, "status": "missing", "note": "r"}


def test_a_rule_that_does_not_fire_needs_no_value():
    assert score("input x\noutput y using points\nIF x > 0 THEN y += 1 / x", x=0)["y"] == 0


def test_a_decided_first_output_needs_no_later_rule():
    text = 'input x\noutput y using first; values "a", "b"\nIF x = 0 THEN y IS "b"\n'
    assert score(text + 'IF 1 / x > 2 THEN y IS "a"', x=0)["y"] == "b"


def test_a_tied_vote_goes_to_the_worse_value():
    rules = "".join(
        f'IF always THEN y IS "{v}" WEIGHT {w}\n'
        for v, w in zip("aab", (0.1, 0.2, 0.3), strict=True)
    )
    assert score('output y using vote; values "a", "b"\n' + rules)["y"] == "b"


def test_a_default_is_reported_and_feeds_other_outputs():
    text = "input x\noutput y using sugeno; default 50\noutput z = y + 1\nIF x > 1 THEN y = 2"
    assert score(text, x=0) == {"y": 50, "z": 51, "status": "default", "note": "y"}


@pytest.mark.parametrize(
    ("shape", "expected"),
    [
        ("s_curve(0, 8)", 2),
        ("z_curve(0, 8)", 6),
        ("sigmoid(1, 2)", 1 - math.log(7) / 2),
        ("triangle(0, 0, 8)", 7),
        ("points(0: 0, 2: 0, 4: 0.5, 9: 1)", 2.5),
    ],
)
def test_tsukamoto_inverts_each_monotone_shape(shape, expected):
    text = f"output y using tsukamoto; t = {shape}\nIF always THEN y IS t WEIGHT 0.125"
    assert score(text)["y"] == pytest.approx(expected)


def test_more_variables_than_fit_in_one_word_keep_their_own_notes():
    names = [f"x{i}" for i in range(30)]
    rules = fuzzylang.parse("".join(f"input {name}\n" for name in names) + "output y = 1")
    columns = {name: [None if name == other else 1.0 for other in names] for name in names}
    assert list(rules.infer(columns)["note"]) == names

"""Protected inputs, reason codes, closed ends, special codes, and proofs through lets."""

import pytest

import fuzzylang

SCORE = "output score using points\n    adverse low\n"
DECISION = 'output decision using first\n    values "approve", "decline"\n    default "approve"\n'
AGE = "input age\n    range 0 to 120\n"
BORN = "input dob\n    date\ninput applied\n    date\nlet years = days(dob, applied) / 365.25\n"


def findings(text, code):
    return [found for found in fuzzylang.parse(text).check(notes=False) if found.code == code]


@pytest.mark.parametrize(
    ("head", "condition", "warns"),
    [
        (AGE, "age < 18", False),
        (AGE, "age <= 20 OR debt > 5", False),
        (AGE, "NOT (age >= 18 AND debt < 5)", False),
        (AGE, "age IS missing", False),
        (AGE + "    minor = falling(17, 18)\n", "age IS minor", False),
        (BORN, "years < 18", False),
        (BORN, "days(dob, applied) < 6574", False),
        (AGE, "age < 25", True),
        (AGE, "age < 18 OR age > 75", True),
        (AGE, "age < 21 AND debt > 5", True),
        (AGE, "age / debt < 18", True),
        (BORN, "years > 70", True),
        (AGE + '    permitted "a loan for pensioners"\n', "age < 60", False),
        ('input g\n    values "male", "female"\n', 'g IS "male"', True),
        ("input age_of_oldest_account\n", "age_of_oldest_account < 30", False),
    ],
)
def test_a_protected_input_is_a_finding_unless_it_only_keeps_out_minors(head, condition, warns):
    text = head + "input debt\n" + DECISION + f'IF {condition} THEN decision IS "decline"\n'
    assert bool(findings(text, "protected-input")) == warns


def test_a_protected_input_is_traced_through_lets_and_outputs():
    text = AGE + "let a = age / 2\nlet b = a + 1\n" + SCORE
    assert not findings(text + "IF always THEN score += 1\n", "protected-input")
    assert findings(text + "IF always THEN score += b\n", "protected-input")
    assert findings(text + "output c = b\nIF c > 9 THEN score += 1\n", "protected-input")
    assert findings(text + "IF age < 18 THEN score -= 5\n", "protected-input")


def changes(text, **applicant):
    return [(c.input, c.value) for c in fuzzylang.parse(text).explain(applicant).changes]


def test_explain_suggests_no_change_to_what_is_protected_or_fixed():
    text = AGE + "input debt\ninput years_here\n    fixed\n" + DECISION
    text += 'IF age < 18 THEN decision IS "decline"\n'
    text += 'IF age + years_here - debt < 10 THEN decision IS "decline"\n'
    assert changes(text, age=30, debt=25, years_here=1) == [("debt", 21)]
    assert changes(text, age=17, debt=0, years_here=1) == [("age", 18)]
    assert changes(text, age=17, debt=25, years_here=1) == []
    text = BORN + DECISION + 'IF years < 30 THEN decision IS "decline"\n'
    assert changes(text, dob="2000-01-01", applied="2024-01-01") == []


def test_reason_codes_are_used_and_differ():
    text = 'input x\n    label "Debt"\n' + SCORE + "IF x > 1 THEN score -= 1 BECAUSE A\n"
    text += 'reason A "High"\nreason B "Debt"\nreason C "Debt is missing"\n'
    assert not findings(text, "unused-reason") + findings(text, "duplicate-reason")
    assert len(findings(text + 'reason D "Other"\n', "unused-reason")) == 1
    assert len(findings(text + 'reason D "high"\n', "duplicate-reason")) == 1


@pytest.mark.parametrize(
    ("top", "terms", "warns"),
    [
        (8, {"high = triangle(0, 2, 3)": -9}, True),
        (None, {"high = triangle(0, 2, 3)": -9}, True),
        (8, {"high = gaussian(3, 0.5)": 9}, True),
        (8, {"low = triangle(1, 2, 3)": 9}, True),
        (8, {"t = triangle(0, 2, 3)": -9}, True),
        (8, {"a = triangle(1, 2, 3)": 5, "b = triangle(2, 3, 4)": 9}, True),
        (8, {"some = rising(0, 1)": -5, "many = triangle(2, 4, 6)": -9}, True),
        (2, {"high = triangle(0, 2, 3)": -9}, False),
        (8, {"high = rising(0, 2)": -9}, False),
        (None, {"low = triangle(0, 0, 3)": 9}, False),
        (8, {"medium = triangle(0, 2, 3)": -9}, False),
        (8, {"prime = trapezoid(2, 3, 5, 6)": 9}, False),
        (8, {"summer = triangle(2, 4, 6)": -9}, False),
        (8, {"high = triangle(0, 2, 3)": -9, "higher = rising(2, 3)": -12}, False),
        (8, {"a = falling(1, 2)": -9, "b = triangle(1, 2, 3)": -5}, False),
        (8, {"a = falling(1, 2)": -9, "b = triangle(1, 2, 3)": 5}, False),
    ],
)
def test_an_extreme_value_that_falls_back_to_no_effect(top, terms, warns):
    text = "input x\n" + (f"    range 0 to {top}\n" if top else "")
    text += "".join(f"    {term}\n" for term in terms) + SCORE
    text += "".join(f"IF x IS {t.split()[0]} THEN score += {p}\n" for t, p in terms.items())
    found = findings(text, "closed-end")
    assert len(found) == warns
    for finding in found:
        peak, far = (fuzzylang.parse(text).infer_one(row)["score"] for row in finding.example)
        assert abs(far - peak) == pytest.approx(9, abs=0.1)


CODED = "input x\n    range 0 to 9\n    missing codes -7, -9\n    when missing skip\n"


def test_each_special_code_is_a_case_of_its_own():
    text = CODED + "output y using sugeno\nIF x >= 0 THEN y = 1\nIF x IS blank THEN y = 2\n"
    text += "IF x IS code -7 THEN y = 30\n"
    (gap,) = findings(text, "gap")
    assert "`x` is code -9" in gap.message and gap.example == ({"x": -9},)
    whole = fuzzylang.parse(text + "IF x IS code -9 THEN y = 4\n")
    assert not whole.check(notes=False)
    assert (whole.ranges()["y"].high, whole.ranges()["y"].exact) == (30, True)
    assert findings(text + "IF x IS code -7 AND x IS blank THEN y = 5\n", "never-fires")


def test_a_rule_for_one_code_does_not_price_the_other_blanks():
    text = CODED + SCORE + "IF x > 1 THEN score -= 5\nIF x IS code -7 THEN score += 1\n"
    assert findings(text, "blank-rewarded")[0].example[1] == {"x": None}
    text += "IF x IS blank THEN score -= 5\n"
    assert findings(text, "blank-rewarded")[0].example[1] == {"x": -9}


def test_a_breach_that_needs_a_special_code_is_found():
    text = CODED + "input z\n" + SCORE + "IF x IS code -7 AND z > 1 THEN score -= 5\n"
    assert findings(text + "expect score rises with z\n", "broken-promise")


def test_a_rule_that_needs_more_blanks_than_are_scored_never_fires():
    text = CODED + CODED.replace("x", "z") + SCORE
    text += "IF x IS missing AND z IS missing THEN score -= 5\n"
    assert findings("rulebase r\n    at most 1 missing\n" + text, "never-fires")
    assert not findings("rulebase r\n    at most 2 missing\n" + text, "never-fires")


def test_others_can_be_a_gap():
    text = 'input p\n    values "car", others\noutput y using sugeno\nIF p IS "car" THEN y = 1\n'
    (gap,) = findings(text, "gap")
    assert fuzzylang.parse(text).infer_one(gap.example[0])["status"] == "no rule fired"
    assert not findings(text + "IF p IS others THEN y = 2\n", "gap")


@pytest.mark.parametrize("blank", ["", "    when missing skip\n", "    when missing use 1\n"])
@pytest.mark.parametrize(
    ("formula", "raising", "lowering"),
    [
        ("a / max(b, 1)", "a", "b"),
        ("a / (b + 1)", "a", "b"),
        ("total(a, b) / max(c, 0.5)", "ab", "c"),
        ("a + b - c", "ab", "c"),
        ("max(a, b, c)", "abc", ""),
        ("highest(a, b, c)", "abc", ""),
        ("lowest(a, b, c)", "abc", ""),
        ("mean(a, b, c)", "abc", ""),
        ("count(a, b, c, above: 0)", "abc", ""),
        ("count(a, b, c, above: 2.5)", "abc", ""),
        ("count(a, b, c, below: 3)", "", "abc"),
        ("slope(a, b, c)", "c", "a"),
    ],
)
def test_directions_are_proved_through_lets(blank, formula, raising, lowering):
    text = "".join(f"input {x}\n    range 0 to 9\n{blank}    high = rising(1, 5)\n" for x in "abc")
    text += (
        f"let d = {formula}\n{blank}    high = rising(0.5, 2)\n    low = falling(0, 1)\n" + SCORE
    )
    text += "IF d IS high THEN score -= 9\nIF d IS low THEN score += 3\n"
    for names, sign, way in ((raising, "-", "falls"), (lowering, "+", "rises")):
        for x in names:
            text += f"IF {x} IS high THEN score {sign}= 2\nexpect score {way} with {x}\n"
    assert {verdict.status for verdict in fuzzylang.parse(text).promises()} == {"proved"}


@pytest.mark.parametrize(
    ("values", "right"),
    [
        ('"decline", "refer", "approve"', '"approve", "refer", "decline"'),
        ('"Auto-decline", "ok"', '"ok", "Auto-decline"'),
        ('"no", "yes"', '"yes", "no"'),
        ('"approve", "refer", "decline", "fraud"', None),
        ('"no referral", "refer"', None),
        ('"declining", "stable"', None),
    ],
)
def test_a_refusal_listed_before_approval(values, right):
    found = findings(f"output decision using first\n    values {values}\n", "values-order")
    assert [each.hint for each in found] == ([f"write `values {right}`"] if right else [])

import itertools
import random

import numpy as np
import polars as pl
import pytest

import fuzzylang
from fuzzylang.analysis.explain.applicants import from_values
from fuzzylang.analysis.explain.reasons import Reasons
from fuzzylang.errors import FuzzyError
from fuzzylang.tables.frames import score_frame

FACTS = """
input a
    label "Arrears"
    range 0 to 10
    high = rising(0, 10)
    low = falling(0, 10)
input b
    label "Burden"
    range 0 to 10
    high = rising(0, 10)
    low = falling(0, 10)
input home
    values "own", "mortgage", "rent"
"""
POINTS = FACTS + "output score using points\n    base 100\n    adverse low\n"
DECISION = 'output decision using first\n    values "approve", "refer", "decline"\n'
RISK = """
output risk using mamdani
    range 0 to 100
    adverse high
    low = triangle(0, 20, 40)
    high = triangle(60, 80, 100)
"""


def reasons(text, output=None, **given):
    base = fuzzylang.parse(text).base
    names = {variable.name for variable in base.inputs}
    usual = {name: v for name, v in {"a": 0, "b": 0, "home": "own"}.items() if name in names}
    found = Reasons(base, 6, output).of_row(from_values(base, usual | given).values)
    return [reason.text for reason in found]


def test_the_costliest_comes_first_and_what_cost_nothing_never():
    text = POINTS + (
        'IF a IS high THEN score -= 50 BECAUSE "A"\nIF b IS high THEN score -= 20 BECAUSE "B"\n'
    )
    assert reasons(text, a=5, b=10) == ["A", "B"]
    assert reasons(text, a=3, b=10) == ["B", "A"]
    assert reasons(text, a=0, b=1) == ["B"]
    assert reasons(text) == []
    assert reasons(text.replace("adverse low", "adverse high"), a=10, b=0) == ["B"]


def test_an_owner_loses_nothing_on_the_rule_for_mortgages():
    text = POINTS + (
        'IF home IS "mortgage" THEN score += 20 BECAUSE "No mortgage"\n'
        'IF home IS "own" THEN score += 30 BECAUSE "Not an owner"\n'
        'IF a IS high THEN score -= 20 BECAUSE "A"\n'
    )
    assert reasons(text, home="own") == []
    assert reasons(text, home="mortgage", a=10) == ["A", "Not an owner"]
    assert reasons(text, home="rent", a=10) == ["Not an owner", "A"]


def test_a_loss_that_nobody_can_avoid_is_no_reason():
    text = POINTS + (
        'IF a IS very high THEN score -= 10 BECAUSE "High"\n'
        'IF a IS very low THEN score -= 20 BECAUSE "Low"\n'
        'IF b IS high THEN score -= 0.001 BECAUSE "B"\n'
        'IF always THEN score -= 5 BECAUSE "Everyone"\n'
    )
    assert reasons(text, a=20 / 3, b=10)[0] == "B"
    assert reasons(text, a=6, b=10) == ["Low", "B"]
    assert reasons(text, a=10) == ["High"]


def test_equal_wordings_merge_and_labels_speak_for_the_unworded():
    text = POINTS + (
        'IF home IS "rent" THEN score -= 15\n'
        'IF a IS high THEN score -= 10 BECAUSE "Debts"\n'
        'IF b IS high THEN score -= 10 BECAUSE "Debts"\n'
        "IF a IS high AND b IS high THEN score -= 1\n"
    )
    assert reasons(text, a=10, b=10, home="rent") == ["Debts", "home"]


def test_a_rule_s_own_words_are_preferred_where_they_are_true():
    text = POINTS + 'IF a > 8 THEN score -= 1 BECAUSE "A"\nIF a IS low THEN score += 30\n'
    assert reasons(text, a=9) == ["A"]
    assert reasons(text, a=7) == ["Arrears"]


def test_a_tie_within_rounding_goes_to_the_earlier_rule():
    first = 'IF a IS high THEN score -= 0.3 BECAUSE "A"\n'
    second = 'IF b IS high THEN score -= 0.1 + 0.2 BECAUSE "B"\n'
    assert reasons(POINTS + first + second, a=10, b=10) == ["A", "B"]
    assert reasons(POINTS + second + first, a=10, b=10) == ["B", "A"]


def test_a_blank_is_best_only_where_a_rule_says_so():
    text = POINTS.replace('"Arrears"', '"Arrears"\n    when missing skip') + (
        'IF a IS high THEN score -= 20 BECAUSE "High"\nIF a IS NOT high THEN score -= 5\n'
    )
    assert reasons(text, a=0) == []
    worded = text + 'IF a IS missing THEN score -= 30 BECAUSE "Blank"\n'
    assert reasons(worded, a=None) == ["Blank"]


def test_points_from_arithmetic_are_measured_from_what_can_be_reached():
    text = POINTS + (
        "let capped = min(a, 4)\n"
        'IF always THEN score += 10 * capped BECAUSE "Little"\n'
        'IF b > 2 * a THEN score -= 15 BECAUSE "Lopsided"\n'
    )
    assert reasons(text, a=4) == []
    assert reasons(text, a=3, b=7) == ["Lopsided", "Little"]
    assert reasons(text, a=2, b=7) == ["Little", "Lopsided"]
    with pytest.raises(FuzzyError, match=r"`pay` can bring.*need a limit"):
        reasons(POINTS + "input pay\nIF always THEN score += pay / 100\n")


def test_the_deciding_rule_comes_first():
    text = POINTS + DECISION + (
        '    default "approve"\n'
        'IF a IS high THEN score -= 90 BECAUSE "A"\n'
        'IF home IS "mortgage" AND b = 1 THEN decision IS "approve" BECAUSE "Not a client"\n'
        'IF home IS "rent" THEN decision IS "decline" BECAUSE "Tenant"\n'
        'IF b > 8 OR a = 1 THEN decision IS "decline"\n'
        'IF score < 50 THEN decision IS "refer"\n'
    )  # fmt: skip
    assert reasons(text, a=10, home="rent") == ["Tenant", "A", "Not a client"]
    assert reasons(text, a=10, b=9)[:2] == ["Burden", "A"]
    assert reasons(text, a=10)[0] == "A"
    assert reasons(text, a=2, b=1, home="mortgage") == ["A"]
    assert reasons(text, "score", a=10, home="rent") == ["A"]
    assert reasons(text, a=11, home="rent") == []


def test_a_refusal_by_default_gives_what_was_lacking():
    text = FACTS + DECISION + '    default "decline"\n'
    text += 'IF a IS low AND b IS low THEN decision IS "approve"\n'
    assert reasons(text, b=9) == ["Burden"]
    assert reasons(text, a=9, b=9) == ["Arrears", "Burden"]
    assert reasons(text) == []


def test_chained_outputs_are_weighed_by_what_they_cost_at_the_end():
    text = POINTS + (
        "output conduct using points\n    adverse high\n"
        'IF a IS high THEN conduct += 1000 BECAUSE "A"\n'
        'IF home IS "rent" THEN conduct += 100 BECAUSE "Tenant"\n'
        "IF always THEN score -= conduct / 100\n"
        'IF b IS high THEN score -= 5 BECAUSE "B"\n'
    )
    assert reasons(text, a=10, b=10, home="rent") == ["A", "B", "Tenant"]
    assert reasons(text, a=4, b=10) == ["B", "A"]


def test_mamdani_ranks_by_the_gain_from_one_move():
    text = FACTS + RISK + (
        '    implication product\n    aggregation sum\n'
        'IF a IS high THEN risk IS high BECAUSE "A"\nIF a IS low THEN risk IS low\n'
        "IF b IS high THEN risk IS high\nIF b IS low THEN risk IS low\n"
    )  # fmt: skip
    assert reasons(text, a=6, b=5) == ["A", "Burden"]
    assert reasons(text, a=5, b=6) == ["Burden", "A"]
    assert reasons(text, a=5) == ["A"]
    assert reasons(text) == []


def test_the_worst_applicant_has_reasons_though_no_one_move_helps():
    text = FACTS + RISK + (
        'IF a IS high THEN risk IS high BECAUSE "A"\nIF b IS high THEN risk IS high BECAUSE "B"\n'
        "IF a IS low AND b IS low THEN risk IS low\n"
    )  # fmt: skip
    assert reasons(text, a=10, b=10) == ["A", "B"]


def test_sugeno_and_vote():
    sugeno = FACTS + "output cost using sugeno\n    adverse high\nIF always THEN cost = a - 2 * b\n"
    assert reasons(sugeno, a=5, b=7) == ["Burden", "Arrears"]
    assert reasons(sugeno, a=5, b=8) == ["Arrears", "Burden"]
    vote = FACTS + (
        'output class using vote\n    values "good", "poor"\n'
        'IF a IS high THEN class IS "poor" BECAUSE "A"\nIF a IS low THEN class IS "good"\n'
    )
    assert reasons(vote, a=6) == ["A"]
    assert reasons(vote, a=4) == []


def test_a_complex_rule_is_a_reason_only_while_it_counts_for_the_bad_conclusion():
    text = (
        "input change\n    range -1 to 1\n"
        "input a\n    range 0 to 10\n    surging = rising(0, 10) phase trend(change, full: 0.5)\n"
        + RISK.replace("mamdani", "complex_mamdani")
        + "IF always THEN risk IS low\nIF always THEN risk IS high\n"
        + 'IF a IS surging THEN risk IS high WEIGHT 0.5 BECAUSE "Surging"\n'
    )
    assert reasons(text, a=10, change=0.5) == ["Surging"]
    assert reasons(text, a=10, change=-0.5) == []
    assert "Surging" not in reasons(text, a=10, change=0)


def test_the_bad_direction_is_asked_for():
    text = FACTS + "output score using points\nIF a IS high THEN score -= 1\n"
    decided = text + DECISION + 'IF score < 0 THEN decision IS "refer"\n'
    for undirected in (text, decided):
        with pytest.raises(
            FuzzyError, match="`adverse high` or `adverse low` under `output score`"
        ):
            reasons(undirected)


@pytest.mark.parametrize("seed", range(8))
def test_points_agree_with_a_search_of_every_applicant(seed):
    """Ramps of different inputs that bend at whole numbers are best at whole numbers."""
    rng, names = random.Random(seed), "abcd"
    head = "".join(
        f"input {name}\n    range 0 to 6\n"
        + "".join(f"    t{k} = rising({k}, {rng.randint(k + 1, 6)})\n" for k in range(4))
        for name in names
    )
    head += "output score using points\n    adverse low\n"

    def rule(group):
        clauses = (f"{name} IS {rng.choice(['', 'NOT '])}t{rng.randrange(4)}" for name in group)
        points = rng.uniform(-40, 40)
        return f'IF {" AND ".join(clauses)} THEN score += {points:.3f} BECAUSE "{group}"\n'

    groups = {
        group: "".join(rule(group) for _ in range(rng.randint(1, 3)))
        for group in ["a", "b", "c", "ab", "cd", "bcd"]
    }
    grid = dict(zip(names, np.array([*itertools.product(range(7), repeat=4)]).T, strict=True))
    rows = {name: np.array([rng.uniform(0, 6) for _ in range(50)]) for name in names}
    alone = {name: fuzzylang.parse(head + rules) for name, rules in groups.items()}
    costs = {n: r.infer(grid)["score"].max() - r.infer(rows)["score"] for n, r in alone.items()}
    whole = fuzzylang.parse(head + "".join(groups.values()))
    found = score_frame(whole.scorer, pl.DataFrame(rows), extra=Reasons(whole.base, 6))
    for at, row in enumerate(found.select("^reason_.*$").rows()):
        expected = sorted((n for n in costs if costs[n][at] > 1e-9), key=lambda n: -costs[n][at])
        assert [reason for reason in row if reason] == expected


def test_infer_writes_reasons(cli):
    cli("init", "consumer")
    found = pl.read_csv(cli("infer", "rules.fuzz", "applicants.csv", "--reasons", 2).stdout_bytes)
    assert found.columns[-3:] == ["note", "reason_1", "reason_2"]
    assert found.filter(pl.col("age") < 18)["reason_1"].to_list() == ["Under 18"]
    assert found.filter(pl.col("decision") != "approve")["reason_1"].null_count() == 0


def test_a_decision_listed_from_worst_to_best_gets_no_backward_reasons():
    rules = fuzzylang.parse(
        "input debt\n    range 0 to 10\n"
        'output decision using first\n    values "decline", "approve"\n    default "approve"\n'
        'IF debt > 5 THEN decision IS "decline" BECAUSE "Too much debt"\n'
    )
    with pytest.raises(FuzzyError, match='write `values "approve", "decline"`'):
        rules.infer_one({"debt": 7}, reasons=1)
    assert not rules.explain({"debt": 2}).changes

"""Complex inference against the equations, evaluated literally with complex numbers."""

import cmath
import math
import random

import numpy as np
import pytest

import fuzzylang

Y = (np.arange(20_000) + 0.5) / 200
LOW, HIGH = np.interp(Y, [0, 20, 60], [0, 1, 0]), np.interp(Y, [40, 80, 100], [0, 1, 0])
TEXT = """
input a
    on = rising(0, 1) phase season(t, peak: 1, period: 12)
input b
    on = rising(0, 1) phase trend(change, full: 0.3)
    real = rising(0, 1)
input t
    when missing skip
input change
output y using complex_mamdani
    range 0 to 100
    defuzzify {method}
    low = triangle(0, 20, 60)
    high = triangle(40, 80, 100) {phase}
{rules}
"""
RULES = """
IF a IS on AND b IS very on THEN y IS high
IF a IS on OR (b IS on OR b IS real) THEN y IS low WEIGHT 0.5
IF b IS NOT on THEN y IS high
IF b IS real THEN y IS low
"""


def parse(rules=RULES, method="centroid", phase=""):
    return fuzzylang.parse(TEXT.format(rules=rules, method=method, phase=phase))


def mu(angle):
    return math.tau - abs((angle + math.pi) % math.tau - math.pi)


def firings(a, b, t, change):
    """Equations 1 and 2: each rule's amplitude, its phase, and the shape that it concludes."""
    mu_a = mu(math.tau * (t - 1) / 12)
    mu_b = mu(math.pi / 2 * (1 - max(-1, min(1, change / 0.3))))
    any_of = 1 - (1 - a) * (1 - b) * (1 - b)
    return [
        (a * b**2, min(mu_a, mu_b), "high"),
        (0.5 * any_of, (a * mu_a + b * mu_b + b * math.tau) / (a + 2 * b), "low"),
        (1 - b, mu_b, "high"),
        (b, math.tau, "low"),
    ]


def applicant(seed):
    rng = random.Random(seed)
    return {
        "a": rng.random(),
        "b": rng.random(),
        "t": rng.uniform(-20, 30),
        "change": rng.uniform(-0.5, 0.5),
    }


@pytest.mark.parametrize("seed", range(20))
def test_modulus_is_the_centroid_of_equation_5(seed):
    row = applicant(seed)
    terms = {"low": (LOW, math.tau), "high": (HIGH, mu(row["t"] / 3))}
    total = sum(
        tau
        * terms[name][0]
        * cmath.exp(1j * math.tau * (psi / math.tau) * (terms[name][1] / math.tau))
        for tau, psi, name in firings(**row)
    )
    result = parse(method="modulus", phase="phase t / 3").infer_one(row)
    assert result["y"] == pytest.approx(np.average(Y, weights=abs(total)), abs=1e-4)


@pytest.mark.parametrize("seed", range(20))
def test_centroid_weighs_each_term_by_the_real_part_of_its_votes(seed):
    row = applicant(seed)
    low, high = (
        max(0, sum(cmath.rect(tau, psi) for tau, psi, name in firings(**row) if name == term).real)
        for term in ("low", "high")
    )
    expected = np.average(Y, weights=low * LOW + high * HIGH) if low + high else None
    assert parse().infer_one(row)["y"] == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize("method", ["centroid", "modulus"])
def test_with_no_phases_it_is_product_and_sum_mamdani(method):
    rules = "IF b IS real THEN y IS low\nIF b IS NOT very real THEN y IS high WEIGHT 0.7"
    real = fuzzylang.parse(
        parse(rules).text.replace(
            "complex_mamdani", "mamdani\n    implication product\n    aggregation sum"
        )
    )
    for row in map(applicant, range(5)):
        expected = real.infer_one(row)["y"]
        assert parse(rules, method).infer_one(row)["y"] == pytest.approx(expected, abs=1e-7)


@pytest.mark.parametrize(
    ("row", "why"),
    [
        ({"a": 1, "b": 0, "t": 4}, "silent at 90 degrees"),
        ({"a": 0.5, "b": 0.5, "t": 7}, "the votes cancel"),
        ({"a": 1, "b": 0, "t": None}, "an unknown phase is not a lag of 0"),
    ],
)
def test_no_rule_fires_where_no_vote_is_left(row, why):
    rules = parse("IF a IS on THEN y IS high\nIF b IS real THEN y IS high")
    assert rules.infer_one(row | {"change": 0})["status"] == "no rule fired", why

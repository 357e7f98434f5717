"""Running Debian's fuzzylite, and making random models for it and for us."""

import random
import shutil
import subprocess

import numpy as np
import pytest

import fuzzylang
from fuzzylang.interop.importing import import_text

needs_fuzzylite = pytest.mark.skipif(not shutil.which("fuzzylite"), reason="needs fuzzylite")

ANDS = ("Minimum", "AlgebraicProduct", "EinsteinProduct", "HamacherProduct", "BoundedDifference")
ORS = ("Maximum", "AlgebraicSum", "EinsteinSum", "BoundedSum", "NormalizedSum")
HEDGES = ("not", "very", "somewhat", "extremely", "seldom")
ACTIVATIONS = ("First 2 0.2", "Last 1 0.1", "Proportional", "Threshold > 0.35", "Highest 2")


def imported(text, name="model.fll", **options):
    return fuzzylang.parse(import_text(text, name, **options).text)


def score(rules, rows, outputs):
    """Results as an array of (rows, outputs), for rows that have a number for each input."""
    columns = np.array(rows, dtype=float).T
    cells = {v.name: column.copy() for v, column in zip(rules.base.inputs, columns, strict=True)}
    results = rules.scorer.score(cells, len(rows)).outputs
    return np.column_stack([results[name] for name in outputs])


def fuzzylite(model, *options):
    done = subprocess.run(
        ["fuzzylite", "-i", model, "-decimals", "15", *options], capture_output=True, text=True
    )
    assert "error]" not in done.stdout, done.stdout
    return done.stdout


def fuzzylite_scores(model, rows):
    """With the resolution raised, for the formats that cannot state one."""
    if model.suffix != ".fll":
        text = fuzzylite(model, "-of", "fll").splitlines()
        model = model.with_suffix(".converted.fll")
        model.write_text("\n".join(t + "000" * t.endswith(" 100") for t in text))
    data = model.with_suffix(".fld")
    np.savetxt(data, rows, fmt="%.17g")
    table = fuzzylite(model, "-of", "fld", "-d", data, "-dheader", "false", "-dinputs", "false")
    return np.array([line.split() for line in table.splitlines()], dtype=float)


def _shape(pick):
    a, b, c, d = sorted(n / 2 for n in pick.sample(range(-2, 23), 4))
    wide = pick.randint(3, 6)
    shape = pick.choice(
        [
            *(f"Triangle {a} {b} {d}", f"Trapezoid {a} {b} {c} {d}", f"Trapezoid {a} {a} {c} {d}"),
            *(f"Ramp {a} {d}", f"Ramp {d} {a}", f"Rectangle {a} {d}", f"Binary {b} -inf"),
            *(f"Trapezoid -inf -inf {b} {d}", f"Discrete {a} 0.2 {b} 1 {c} 0.5 {d} 0.1"),
            *(f"Gaussian {b} {wide}", f"GaussianProduct {c} {wide} {b} 4", f"Bell {b} {wide} 1.5"),
            *(f"Sigmoid {b} -0.5", f"SShape {a} {d}", f"ZShape {a} {d}", f"Concave {c} {a}"),
            *(f"PiShape {a} {b} {c} {d}", f"PiShape {a} {c} {b} {d}", f"Concave {a} {c}"),
            *(f"Cosine {b} {2 * wide}", f"Spike {b} {5 * wide}", f"Bell {b} {wide} -1"),
            *(f"SigmoidProduct {a} 0.6 -0.4 {d}", f"SigmoidDifference {a} 0.5 0.7 {d}"),
        ]
    )
    if pick.random() < 0.05:
        return "Function 1 / (1 + (x - 4)^2)"
    return shape + " 0.75" * (pick.random() < 0.2)


def _hedges(pick, chance):
    return "".join(f"{pick.choice(HEDGES)} " for _ in range(2) if pick.random() < chance)


def _condition(pick, variables, depth=0):
    if depth == 2 or pick.random() < 0.35:
        return f"{pick.choice(variables)} is {_hedges(pick, 0.2)}t{pick.randrange(3)}"
    left, right = (_condition(pick, variables, depth + 1) for _ in range(2))
    text = f"{left} {pick.choice(['and', 'or'])} {right}"
    return f"({text})" if pick.random() < 0.5 else text


def _block(pick, variables, outputs, implication):
    yield from ("RuleBlock:", f"conjunction: {pick.choice(ANDS)}")
    yield from (f"disjunction: {pick.choice(ORS)}", f"implication: {implication}")
    yield f"activation: {pick.choice(ACTIVATIONS) if pick.random() < 0.3 else 'General'}"
    for place in range(4):
        concluded = pick.sample(outputs, pick.randint(1, len(outputs)))
        then = " and ".join(f"{y} is {_hedges(pick, 0.1)}t{pick.randrange(3)}" for y in concluded)
        yield f"rule: if {_condition(pick, variables)} then {then} with {1 - place / 7:.3f}"


def random_fll(seed):
    """Inputs a and b; Mamdani outputs y and z, where z reads y; and a Sugeno output s."""
    pick = random.Random(seed)
    lines = ["Engine: random"]
    for name in "abyz":
        lines += [f"{'Input' if name in 'ab' else 'Output'}Variable: {name}", "range: 0 10"]
        lines += [f"lock-range: {pick.choice(['true', 'false'])}"]
        lines += [f"term: t{place} {_shape(pick)}" for place in range(3)]
        if name in "yz":
            lines += [f"aggregation: {pick.choice(ORS)}", "defuzzifier: Centroid 10000"]
            lines += [f"default: {pick.choice(['nan', '3', '12'])}"]
    lines += ["OutputVariable: s", "range: 0 10", f"lock-range: {pick.choice(['true', 'false'])}"]
    lines += [f"defuzzifier: {pick.choice(['WeightedAverage', 'WeightedSum'])}"]
    lines += ["term: t0 Constant 4", "term: t1 Linear 1 -0.5 2"]
    lines += ["term: t2 Function ~a^2 / 20 + tanh(b) - gt(a, b) + b % 3"]
    implication = pick.choice(ANDS[:3])
    lines += _block(pick, ["a", "b"], ["y", "s"], implication)
    lines += _block(pick, ["a", "b"], ["y"], implication)
    lines += _block(pick, ["a", "b", "y"], ["z", "s"], implication)
    return "\n".join(lines)


def random_rows(seed, count=24):
    """Some beyond the range, and some exactly on corners."""
    rows = np.random.default_rng(seed).uniform(-1, 11, (count, 2))
    rows[::3] = np.round(rows[::3] * 2) / 2
    return rows


_OUR_SHAPES = (
    *("rising({0}, {3})", "falling({0}, {3})", "rising({1}, {1})", "triangle({0}, {1}, {3})"),
    *("trapezoid({0}, {0}, {2}, {3})", "gaussian({1}, 3.1415926535)", "bell({1}, 3, 1.5)"),
    *("gaussian2({2}, 3, {1}, 4)", "sigmoid({1}, -0.5)", "s_curve({0}, {3})", "z_curve({0}, {3})"),
    *("pi_curve({0}, {1}, {2}, {3})", "points({0}: 0.2, {1}: 1, {3}: 0.1)"),
)
_INTRICATE_SHAPES = (
    *("points({0}: 0.1, {1}: 0.2, {1}: 0.9, {3}: 0.3)", "formula(-x / -8 - 1e-1)"),
    "pi_curve({0}, {0}, {2}, {3})",
)
_INTRICATE_CLAUSES = (
    *("2 < a <= 7", "a + b > 9", "b IN (3, 4.5, 5)", "5 >= b", "ratio IS t1", "a IS extremely t0"),
    *("ratio IS NOT very t2", "NOT (a IS t0 OR b != 5)", "(b IS t1 AND a IS t2)"),
)
_KINDS = {
    "mamdani": ("y IS t0", "y IS t1", "y IS t2"),
    "sugeno": ("y = 2 * a - (b + 1) / 3", "y = -1e-7", "y = a * b", "y = 7"),
    "points": ("y += 12.5", "y -= 3", "y -= b / 2"),
    "tsukamoto": ("y IS up", "y IS down"),
}


def random_rules(seed, intricate):
    """A rule file that FLL can hold and, unless it is intricate, FIS too."""
    pick = random.Random(seed)
    kind = pick.choice(list(_KINDS))

    def terms():
        for place in range(3):
            shape = pick.choice(_OUR_SHAPES + _INTRICATE_SHAPES * intricate)
            corners = sorted(n / 2 for n in pick.sample(range(-2, 23), 4))
            yield f"  t{place} = {shape.format(*corners)}"

    def clause(name):
        if intricate and pick.random() < 0.4:
            return pick.choice(_INTRICATE_CLAUSES)
        hedge = pick.choice(["", "", "NOT", "very", "NOT somewhat", "very very"])
        return f"{name} IS {hedge} t{pick.randrange(3)}"

    lines = ["input a", *terms(), "input b", *terms()]
    lines += ["let ratio = clip(10 * a / (abs(b) + 5), 0, 9)", *terms()]
    lines += [f"output y using {kind}", "  range 0 to 10"]
    lines += ["  and {}\n  or {}".format(*pick.choice([("min", "max"), ("einstein", "einstein")]))]
    if kind == "mamdani":
        lines += [*terms(), f"  implication {pick.choice(['min', 'product'])}"]
        lines += [f"  aggregation {pick.choice(['max', 'sum', 'probor'])}"]
    elif kind == "tsukamoto":
        lines += ["  up = rising(2, 9)", "  down = falling(1, 6)"]
    lines += ["  base 600" if kind == "points" else pick.choice(["", "  default 4"])]
    lines += ["output z = sqrt(abs(y)) - min(a, b, 3)"] * intricate
    for place in range(5):
        condition = f"{clause('a')} {pick.choice(['AND', 'OR'])} {clause('b')}"
        condition = "always" if pick.random() < 0.05 else condition
        lines += [f"IF {condition} THEN {pick.choice(_KINDS[kind])} WEIGHT 1 - {place} / 7"]
    return "\n".join(lines)

import math
import random

import numpy as np
import pytest

import fuzzylang
from fuzzylang.engine.bounds import Bounds, bounds_of, specialised
from fuzzylang.engine.compiled import Compiled
from fuzzylang.engine.outputs import weighted
from fuzzylang.engine.plan import Plan
from fuzzylang.engine.readings import usual_cells
from fuzzylang.model.primitives import UFUNCS, Tape, select

EDGES = [-math.inf, -1e308, -3.0, -1.0, -5e-324, 0.0, 5e-324, 0.1, 1.0, 2.5, 1e308, math.inf]
CELLS = np.array([*EDGES, math.nan])
COLUMNS = dict(zip("abc", (grid.ravel() for grid in np.meshgrid(*[CELLS] * 3)), strict=True))
ROWS = len(CELLS) ** 3


def random_plan(rng):
    """Every step is a result. No division's sign is left to the sign of a zero."""
    tape = Tape()
    values = [tape.input(name) for name in COLUMNS]
    operations = [
        *(UFUNCS[op] for op in ("add", "subtract", "multiply", "min", "max", "min", "max")),
        *(UFUNCS[op] for op in ("less", "less_equal", "equal")),
        lambda a, b: abs(a / b),
        lambda a, _: abs(a),
        lambda a, _: np.floor(a),
        lambda a, _: np.exp(a),
        lambda a, b: select(np.equal(a, a), a, b),
        lambda a, b: select(a < b, rng.choice(values), b),
        lambda a, b: weighted(np.maximum(a, 0.0), b),
        weighted,
    ]
    for _ in range(40):
        other = rng.choice(values if rng.random() < 0.6 else EDGES)
        values.append(rng.choice(operations)(rng.choice(values), other))
    return Plan.of(tape, dict(enumerate(values)))


def within(values, bounds):
    inside = (values >= bounds.low) & (values <= bounds.high)
    return inside | (np.isnan(values) & bounds.may_be_nan)


@pytest.mark.parametrize("seed", range(60))
def test_bounds_hold_and_the_shorter_plan_agrees_wherever_the_inputs_fit(seed):
    rng = random.Random(seed)
    plan = random_plan(rng)
    inputs = {name: Bounds(*sorted(rng.sample(EDGES, 2)), rng.random() < 0.3) for name in COLUMNS}
    fit = np.all([within(COLUMNS[name], inputs[name]) for name in COLUMNS], axis=0)
    with np.errstate(all="ignore"):
        whole = np.array(np.broadcast_arrays(*plan.run_block(COLUMNS)))
        found = Compiled(specialised(plan, inputs), inputs).run_block(COLUMNS, ROWS)
    *short, fits = np.broadcast_arrays(*found)
    assert fits.tolist() == fit.tolist()
    np.testing.assert_array_equal(np.array(short)[:, fit], whole[:, fit])
    bounds = bounds_of(plan.steps, inputs)
    for values, index in zip(whole, plan.results.values(), strict=True):
        assert within(values[fit], bounds[index]).all()


def test_a_side_beyond_the_range_is_not_worked_out():
    rules = fuzzylang.parse(
        "input x\n    range 0 to 10\n    low = trapezoid(-10, -7, 3, 6)\n"
        "output y using points\nIF x IS low THEN y += 7\n"
    )
    graph = rules.scorer.graph
    whole = graph.plan(graph.results)
    short = specialised(whole, usual_cells(rules.base))
    assert [[step.op for step in plan.steps].count("divide") for plan in (whole, short)] == [2, 1]


@pytest.mark.parametrize("every", [1, 7, 5_003])
def test_a_large_job_stops_each_unusual_row_however_many_there_are(every):
    rules = fuzzylang.parse(
        "input x\n    range 0 to 10\n    high = rising(0, 8)\n"
        "output y using points\nIF x IS high THEN y += 16\n"
    )
    x = np.random.default_rng(0).uniform(0, 10, 60_000)
    expected, statuses = np.minimum(2 * x, 16), np.full(len(x), "ok", object)
    odd = slice(1, None, every)
    x[odd] = np.resize([math.nan, -0.001, 11, math.inf], len(x[odd]))
    statuses[odd] = np.resize(["missing", "outside", "outside", "invalid"], len(x[odd]))
    expected[odd] = math.nan
    rules.scorer.expect(1e9)
    found = rules.infer({"x": x})
    np.testing.assert_array_equal(found["y"], expected)
    assert found["status"].tolist() == statuses.tolist()

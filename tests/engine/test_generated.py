import numpy as np
import pytest

import fuzzylang
from fuzzylang.engine.bounds import specialised
from fuzzylang.engine.compiled import Compiled
from fuzzylang.engine.readings import usual_cells
from fuzzylang.engine.runner import Runner
from fuzzylang.engine.scorer import Scorer
from fuzzylang.tables.cells import read_cell
from tests import generate, textbook


@pytest.mark.parametrize("seed", range(150))
def test_agrees_with_the_textbook(seed):
    rules = fuzzylang.parse(generate.rule_file(seed, lending=seed % 2))
    compared = 0
    for applicant in generate.applicants(seed, 25, lending=seed % 2):
        try:
            expected = textbook.score(rules.base, applicant)
        except textbook.TooClose:
            continue
        result = rules.infer_one(applicant)
        for name, value in expected.items():
            close = pytest.approx(value, rel=1e-9, abs=1e-8) if type(value) is float else value
            assert result[name] == close, (name, applicant)
        compared += 1
    assert compared


def assert_same_bits_every_way(rules, applicants):
    """In one batch, backwards, in the kernel, shortened for usual rows, and each row alone."""
    graph, rows = rules.scorer.graph, len(applicants)
    plan = graph.plan(graph.results | {(name,): state for name, state in graph.states.items()})
    inlined = plan.inlined()
    columns = {
        variable.name: np.array([read_cell(variable, row[variable.name]) for row in applicants])
        for variable in rules.base.inputs
    }

    def bits(results):
        table = np.array([np.broadcast_to(result, rows) for result in results]) + 0.0
        return np.where(np.isnan(table), np.nan, table).tobytes()

    with np.errstate(all="ignore"):
        whole = bits(plan.run_block(columns))
        assert bits(Compiled(inlined).run_block(columns, rows)) == whole
        usual = usual_cells(rules.base)
        *short, fits = Compiled(specialised(inlined, usual), usual).run_block(columns, rows)
        pairs = zip(short, plan.run_block(columns), strict=True)
        assert bits(np.where(fits, *pair) for pair in pairs) == whole
    backwards = Runner(plan)({name: cells[::-1] for name, cells in columns.items()}, rows)
    assert bits(result[::-1] for result in backwards.values()) == whole
    alone = [
        inlined.run_row({name: float(c[i]) for name, c in columns.items()}) for i in range(rows)
    ]
    assert bits([row[key] for row in alone] for key in plan.results) == whole


@pytest.mark.parametrize("seed", range(40))
def test_a_row_scores_the_same_to_the_bit(seed):
    rules = fuzzylang.parse(generate.rule_file(seed, lending=seed % 2))
    assert_same_bits_every_way(rules, generate.applicants(seed, 300, lending=seed % 2))


@pytest.mark.parametrize("seed", range(30))
def test_every_defuzzifier_scores_a_row_the_same_to_the_bit(seed):
    text, applicants = generate.mamdani_file(seed, rows=12)
    assert_same_bits_every_way(fuzzylang.parse(text), applicants)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize(("defuzzify", "implication", "aggregation"), generate.TABULATED)
def test_tables_score_a_row_the_same_to_the_bit(seed, defuzzify, implication, aggregation):
    settings = {"defuzzify": defuzzify, "implication": implication, "aggregation": aggregation}
    text, applicants = generate.mamdani_file(seed, rows=40, **settings)
    assert_same_bits_every_way(fuzzylang.parse(text), applicants)


@pytest.mark.parametrize("seed", range(20))
def test_the_scorers_machine_code_gives_the_bits_of_the_plain_graph(seed):
    """The scorer records a graph of its own, in which no value is NaN."""
    rules = fuzzylang.parse(generate.rule_file(seed, lending=seed % 2))
    scorer, applicants = rules.scorer, generate.applicants(seed, 300, lending=seed % 2)
    columns = {
        variable.name: np.array([read_cell(variable, row[variable.name]) for row in applicants])
        for variable in rules.base.inputs
    }
    columns["a"][::50], columns["b"][::70] = np.inf, 1e308
    expected = Runner(scorer.graph.plan(scorer.graph.results))(columns, 300)
    scorer.expect(1e9)
    large, small = scorer.score(columns, 300), Scorer(rules.base).score(columns, 300)
    np.testing.assert_equal(large.outputs, expected)
    assert [large.remarks[at] for at in large.pattern] == [
        small.remarks[at] for at in small.pattern
    ]


def test_blocks_and_threads_change_no_bit():
    rules = fuzzylang.parse(generate.rule_file(3))
    plan = rules.scorer.graph.plan(rules.scorer.graph.results)
    rng = np.random.default_rng(0)
    columns = {name: rng.uniform(0, 10, 400_001) for name in "abc"} | {"home": np.ones(400_001)}
    with np.errstate(all="ignore"):
        whole = plan.run_block(columns)
    for jobs in (1, 3):
        results = Runner(plan, jobs)(columns, 400_001)
        np.testing.assert_array_equal(list(results.values()), whole)

import numpy as np
import pytest

import fuzzylang
from fuzzylang.analysis.outcomes import ranking
from fuzzylang.analysis.outcomes.kinds import OutcomeKind
from fuzzylang.analysis.outcomes.reading import Target, read_outcomes
from fuzzylang.errors import FuzzyError
from fuzzylang.model.rulebase import Predicts
from fuzzylang.tables.frames import frame_table
from fuzzylang.tables.reader import open_table

NAN = np.nan


def read(cells, bad=(), good=(), **options):
    table = frame_table({"y": cells})
    return read_outcomes(table, table.read(), Predicts("y", bad, good), **options)


@pytest.mark.parametrize(
    ("cells", "bad", "good", "y"),
    [
        ([0, 1, None], (), (), [0, 1, NAN]),
        ([True, False], (), (), [1, 0]),
        (["Good", " BAD", "NA"], (), (), [0, 1, NAN]),
        (["1.0", "0", "TRUE", "1,0"], (1.0,), (), [1, 0, 1, 1]),
        ([1.0, 2.0], ("2",), (), [0, 1]),
        ([0, 1], (), ("1",), [1, 0]),
        (["paid", "charged  off", "current"], ("Charged Off",), ("paid",), [0, 1, NAN]),
        (["paid", "lost"], ("lost", "fraud"), ("paid",), [0, 1]),
        (["NA", "EU"], ("NA",), (), [1, 0]),
    ],
)
def test_good_and_bad(cells, bad, good, y):
    outcomes = read(cells, bad, good)
    assert outcomes.kind == "binary"
    np.testing.assert_array_equal(outcomes.y, y)


def test_rows_left_out_are_counted_by_cause(tmp_path):
    (path := tmp_path / "d.csv").write_text("y,x\npaid,1\nlost,1\ncurrent,1\n,1\nlost,1,1,1\n")
    table = open_table(path, ["y", "x"])
    outcomes = read_outcomes(table, table.read(), Predicts("y", ("lost",), ("paid",)))
    assert outcomes.left_out == {"no outcome": 1, "neither good nor bad": 1, "malformed": 1}
    np.testing.assert_array_equal(outcomes.y, [0, 1, NAN, NAN, NAN])


def test_classes_and_numbers():
    assert read(["b", "A", "c", "a"]).classes == ("A", "b", "c")
    assert read(["10", "9", "8"], kind=OutcomeKind.CLASSES).classes == ("8", "9", "10")
    stated = read(["b", "a", "z"], classes=("B", "A"))
    np.testing.assert_array_equal(stated.y, [0, 1, NAN])
    numbers = read(["1.5", "20%", "3", "?"])
    assert (numbers.kind, numbers.left_out) == ("numbers", {"not a number": 1})
    np.testing.assert_array_equal(numbers.y, [1.5, 0.2, 3, NAN])


@pytest.mark.parametrize(
    ("cells", "bad", "good", "message"),
    [
        ([0, 0, None], (1.0,), (), "only one outcome, 0"),
        ([None, "NA"], (), (), "holds no outcomes"),
        (["yes", "no"], (), (), "nothing says which is bad"),
        (["a", "b", "c"], ("a",), (), "more than two values"),
        (["a", "b"], ("x",), (), 'never has the bad outcome "x"'),
        (["a", "b"], ("a", "b"), (), "some must be good"),
        (["charged off", "late", "paid"], ("charged of", "late"), ("paid",), "did you mean"),
        ([f"id{n}" for n in range(60)], (), (), "60 different values"),
    ],
)
def test_unusable_outcomes(cells, bad, good, message):
    with pytest.raises(FuzzyError, match=message):
        read(cells, bad, good)


def test_flags_override_the_file():
    line = Predicts("status", ("lost",), ("paid", "late"))
    assert Target().over(line) == line
    assert Target(bad=("late",)).over(line) == Predicts("status", ("late",), ("paid",))
    assert Target(column="state").over(line) == Predicts("state", line.bad, line.good)
    assert Target(column="flag", bad=("1",)).over(line) == Predicts("flag", ("1",))
    with pytest.raises(FuzzyError, match="both good and bad"):
        Target(bad=("1",), good=("1.0",)).over(line)
    with pytest.raises(FuzzyError, match="target="):
        Target().over(None)


def test_the_output_to_rank_by():
    text = "input x\noutput a = x\n    adverse high\noutput b = 2 * a\n    adverse low\n"
    assert ranking.choose_output(fuzzylang.parse(text).base).name == "b"
    base = fuzzylang.parse(text + "output c = x\n    adverse low\n").base
    with pytest.raises(FuzzyError, match="`b` or `c`"):
        ranking.choose_output(base)
    assert ranking.choose_output(base, Target(output="a")).name == "a"
    with pytest.raises(FuzzyError, match="no output `d`"):
        ranking.choose_output(base, Target(output="d"))

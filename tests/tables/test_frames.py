from datetime import date, datetime
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from fuzzylang.engine.scorer import Scorer
from fuzzylang.errors import FuzzyError
from fuzzylang.model.build import parse
from fuzzylang.tables.columns import Encoder
from fuzzylang.tables.frames import frame_table, score_frame

ECHO = Scorer(parse("input x\noutput y = x\n"))
GRADED = Scorer(
    parse(
        'input x\noutput y = 2 * x\noutput z using first\n  values "low", "high"\n'
        '  default "low"\nIF x > 1 THEN z IS "high"\n'
    )
)
KINDS = [dict, pd.DataFrame, pl.DataFrame, pl.LazyFrame, pa.table, pa.record_batch]


def listed(frame, name):
    column = frame.collect()[name] if isinstance(frame, pl.LazyFrame) else frame[name]
    values = column.to_pylist() if hasattr(column, "to_pylist") else list(column)
    return [None if pd.isna(value) else value for value in values]


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("rows", [0, 3])
def test_the_same_kind_comes_back(kind, rows):
    frame = kind({"X": [1.0, 2.0, None][:rows], "note": ["a", "b", "c"][:rows]})
    scored = score_frame(GRADED, frame)
    assert type(scored) is type(frame)
    expected = {
        "input_note": ["a", "b", "c"],
        "y": [2, 4, None],
        "z": ["low", "high", None],
        "status": ["ok", "ok", "missing"],
        "note": ["", "", "x"],
    }
    assert {name: listed(scored, name) for name in expected} == {
        name: values[:rows] for name, values in expected.items()
    }
    assert listed(frame, "note") == ["a", "b", "c"][:rows]


def test_pandas_keeps_its_index_and_is_left_alone():
    frame = pd.DataFrame({"x": [1.0, -np.inf, 3.0], 7: [{}, [], None]}, index=["b", "a", "a"])
    before = frame.copy()
    scored = score_frame(ECHO, frame)
    assert list(scored.columns) == ["x", 7, "y", "status", "note"]
    assert list(scored["status"].items()) == [("b", "ok"), ("a", "invalid"), ("a", "ok")]
    pd.testing.assert_frame_equal(frame, before)


@pytest.mark.parametrize(
    ("column", "expected"),
    [
        (pd.Series([1, "2.5", None, pd.NA, Decimal("0.1"), "x"]), [1, 2.5, None, None, 0.1, None]),
        (pd.Series([1, None], dtype="Int64"), [1, None]),
        (pd.Series([True, None], dtype="boolean"), [1, None]),
        (pd.Series([30, 10, None], dtype="category"), [30, 10, None]),
        (pd.Series(["30", 10, None], dtype="category"), [30, 10, None]),
        (pd.Series(["1,5", None], dtype="str"), [1.5, None]),
        (pd.Series([0.1, np.nan], dtype="float32"), [0.1, None]),
        (pd.Series([0.5, np.nan], dtype="Sparse[float]"), [0.5, None]),
        (pd.Series(pd.to_timedelta([1], unit="D")), [None]),
        (pd.Series(pd.to_datetime(["2011-01-01"])), [None]),
        (pd.Series(pd.period_range("2011-01", periods=1, freq="M")), [None]),
        (pl.Series(["30", "10"], dtype=pl.Categorical), [30, 10]),
        (pl.Series([Decimal("0.30")]), [0.3]),
        (pa.chunked_array([[1], [None, 2]]), [1, None, 2]),
        (np.array(["1", "2"]), [1, 2]),
        (np.array([1, 2], ">f8"), [1, 2]),
        (np.arange(6.0)[::3], [0, 3]),
        (np.ma.array([1.0, 2.0], mask=[False, True]), [1, None]),
        (range(2), [0, 1]),
    ],
)
def test_columns_of_any_type(column, expected):
    assert listed(score_frame(ECHO, {"x": column}), "y") == expected


@pytest.mark.parametrize(
    "column",
    [
        pd.Series(pd.to_datetime(["2011-04-30 23:30", None])),
        pd.Series(pd.to_datetime(["2011-04-30 23:30", None])).dt.tz_localize("America/New_York"),
        pl.Series([date(2011, 4, 30), None]),
        [datetime(2011, 4, 30, 23, 30), pd.NaT],
    ],
)
def test_a_date_is_the_local_one(column):
    scorer = Scorer(parse('input x\n  date "%d/%m/%Y"\noutput y = month(x)\n'))
    scored = score_frame(scorer, {"x": column})
    assert (listed(scored, "y"), listed(scored, "status")) == ([4, None], ["ok", "missing"])


@pytest.mark.parametrize("kind", [dict, pd.DataFrame, pl.DataFrame, pa.table])
def test_doubles_are_not_copied(kind):
    frame = kind({"x": np.array([1.0, np.nan, 3.0])})
    table = frame_table(frame)
    read = Encoder(ECHO.base, table).encode(table.read())["x"]
    assert np.shares_memory(read, np.asarray(frame["x"]))


@pytest.mark.parametrize(
    ("frame", "message"),
    [
        ({"x": [1], "z": [1, 2]}, '"z" has 2 values, but "x" has 1'),
        ({"x": 1}, "use infer_one"),
        ({"xx": [1]}, 'the nearest is "xx"'),
        (pd.DataFrame([[1, 2]], columns=["x", "x"]), "more than one column"),
        ([1, 2], "not a list"),
    ],
)
def test_mistakes(frame, message):
    with pytest.raises(FuzzyError, match=message):
        score_frame(ECHO, frame)

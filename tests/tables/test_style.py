"""A file's way of writing numbers and dates is decided once."""

import pytest

MONTH = "input x\n  date\noutput y = month(x)\n"


@pytest.mark.parametrize(
    ("data", "expected"),
    [
        ('id,x\na,"1,250"\nb,2.5\n', [1250, 2.5]),
        ('id,x\na,"1,250"\nb,"1,250,000"\n', [1250, 1250000]),
        ("id;x\na;1,250\nb;2,5\n", [1.25, 2.5]),
        ("id;x\na;1.250\nb;2,5\n", [1250, 2.5]),
        ("id;x\na;1.250\nb;0.125\n", [1.25, 0.125]),
        ("id,x\na,1.250\n", [1.25]),
        ("other;x\n2,5;1.250\n", [1250]),
        ('other,x\n2.5,"1,250"\n', [1250]),
        ('codes,x\n"1,2",2.5\n"3,4",1.250\n"5,6",3\n', [2.5, 1.25, 3]),
        ("ip,x\n192.168.100.200,1.250\n", [1.25]),
        ('id,x\na,"1,5"\nb,2.5\nc,3.5\n', ["invalid", 2.5, 3.5]),
        ("id;x\na;1.5\nb;2,5\nc;3,5\n", ["invalid", 2.5, 3.5]),
    ],
)
def test_other_cells_settle_the_decimal_mark(infer, data, expected):
    assert infer(data).ys == expected


@pytest.mark.parametrize(
    ("data", "point", "comma"),
    [
        ('id,x\na,7\nb,"1,250"\n', 1250, 1.25),
        ("id;x\na;7\nb;1,250\n", 1250, 1.25),
        ("id;x\na;7\nb;1.250\n", 1.25, 1250),
        ('codes,x\n"1,2",7\n"3,4",1.250\n', 1.25, 1250),
    ],
)
def test_a_number_that_nothing_settles_names_the_option(infer, data, point, comma):
    result = infer(data)
    assert (result.exit_code, result.text) == (2, "")
    assert '250" (row 2, column "x")' in result.stderr
    assert "--decimal comma" in result.stderr
    assert infer(data, "--decimal", "point").ys == [7, point]
    assert infer(data, "--decimal", "comma").ys == [7, comma]


def test_the_last_row_can_settle_the_first(infer, small_batches):
    assert infer("id;x\n" + "a;1.250\n" * 30 + "b;2,5\n").ys == [1250] * 30 + [2.5]
    dates = "id,x\n" + "a,03/04/2011\n" * 30 + "b,12/31/2011\n"
    assert infer(dates, rules=MONTH).ys == [3] * 30 + [12]


def test_a_late_cell_cannot_change_the_decision(infer):
    assert infer("id;x\n" + "a;2,5\n" * 1000 + "b;2.5\n" * 1500).ys[999:1001] == [2.5, "invalid"]


def test_dates_in_one_order(infer):
    data = "id,x\na,03/04/2011\nb,31/12/2011\nc,30/01/2011\nd,12/31/2011\n"
    result = infer(data, rules=MONTH)
    assert result.ys == [4, 12, 1, "invalid"]
    assert "day first" in result.stderr


def test_a_date_that_nothing_settles_names_the_option(infer):
    result = infer("id,x\na,05/05/2011\nb,03/04/2011\n", rules=MONTH)
    assert result.exit_code == 2
    assert '"03/04/2011" (row 2' in result.stderr
    assert "--dates dmy" in result.stderr
    assert infer(None, "--dates", "dmy", rules=MONTH).ys == [5, 4]
    assert infer(None, "--dates", "mdy", rules=MONTH).ys == [5, 3]
    assert infer("other,x\n25/12/2010,03/04/2011\n", rules=MONTH).ys == [4]


def test_json_numbers_ignore_the_style_of_text_cells(infer):
    data = '[{"x": 1.250}, {"x": "2,5"}, {"x": "1.250"}]'
    assert infer(data, name="data.json").ys == [1.25, 2.5, 1250]
    assert infer('[{"x": 2.5}, {"x": "1,250"}]', name="data.json").exit_code == 2

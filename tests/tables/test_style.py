"""A file's way of writing numbers and dates is decided once."""

import pytest

from fuzzylang.tables import style

MONTH = "input x\n  date\noutput y = month(x)\n"


@pytest.mark.parametrize(
    ("data", "expected"),
    [
        ('id,x\na,"1,250"\nb,2.5\n', [1250, 2.5]),
        ('id,x\na,"1,250"\nb,"1,250,000"\n', [1250, 1250000]),
        ("id;x\na;1,250\nb;2,5\n", [1.25, 2.5]),
        ("id;x\na;1.250\nb;2,5\n", [1250, 2.5]),
        ("id;x\na;1.250\nb;0.125\nc;0.5\n", [1.25, 0.125, 0.5]),
        ("id,x\na,1.250\n", [1.25]),
        ("other;x\n2,5;1.250\n3,5;7\n", [1250, 7]),
        ('other,x\n2.5,"1,250"\n3.5,7\n', [1250, 7]),
        ('codes,x\n"1,2",2.5\n"3,4",1.250\n"5,6",3.5\n', [2.5, 1.25, 3.5]),
        ('id,x\na,1.202\nb,2.204\nc,"4,10"\n', [1.202, 2.204, "invalid"]),
        ('id,x\na,1.250\nb,"2,5"\nc,"3,5"\n', [1250, 2.5, 3.5]),
        ("id;x\na;7\nb;8\nc;2.5\n", [7, 8, 2.5]),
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


TWO = "input x\ninput other\noutput y = x\n"


def test_an_odd_cell_is_invalid_and_decides_nothing(infer):
    data = "x,other\n" + "1.202,7942\n" * 40 + '1,"4,10"\n'
    assert infer(data, rules=TWO).ys == [1.202] * 40 + ["invalid"]


@pytest.mark.parametrize(
    "data",
    [
        "x;other\n1.125;2500,50\n0.450;1800,75\n1.250;900,25\n",
        "x;other\n1.125;2500,50\n0.450;1800,75\n0.250;900,25\n",
        "x;other\n" + "1.250;1\n" * 30 + "2,5;1\n",
        "x\tother\n" + "1,250\t1\n" * 30 + "2\t1.5\n",
        "x;other\n" + "1.250;\n" * 30 + "2;4,10\n",
        'x,other\n1.250,"2,5"\n1.500,"3,5"\n',
        "x;other\n1.250;1\n2,5;1\n3,5;1\n2.5;1\n3.5;1\n",
    ],
)
def test_thin_or_mixed_evidence_stops(infer, data):
    result = infer(data, rules=TWO)
    assert (result.exit_code, "--decimal point" in result.stderr) == (2, True)


def test_each_column_may_have_its_own_mark(infer):
    rules = "input x\ninput other\noutput y = x + other\n"
    assert infer("x;other\n0.5;2,25\n0.25;1,5\n", rules=rules).ys == [2.75, 1.75]


def test_rows_past_the_sample_can_settle_the_first(infer, small_batches, monkeypatch):
    monkeypatch.setattr(style, "SAMPLE_ROWS", 10)
    assert infer("id;x\n" + "a;1.250\n" * 30 + "b;2,5\nb;3,5\n").ys == [1250] * 30 + [2.5, 3.5]
    dates = "id,x\n" + "a,03/04/2011\n" * 30 + "b,12/31/2011\nb,11/30/2011\n"
    assert infer(dates, rules=MONTH).ys == [3] * 30 + [12, 11]


def test_a_late_cell_cannot_change_the_decision(infer, monkeypatch):
    monkeypatch.setattr(style, "SAMPLE_ROWS", 30)
    assert infer("id;x\n" + "a;2,5\n" * 30 + "b;2.5\n" * 50).ys[29:31] == [2.5, "invalid"]


@pytest.mark.parametrize(
    "data",
    [
        "x,exported\n03/04/2011,12/31/2024\n03/05/2011,12/31/2024\n",
        "x\n" + "03/04/2011\n" * 9 + "12/31/2011\n",
        "x\n03/04/2011\n30/04/2011\n29/04/2011\n04/30/2011\n04/29/2011\n04/28/2011\n",
        "x\n31/12/2011\n30/12/2011\n24-03-15\n",
        "x\n24-03-15\n23-11-02\n",
        "x\n24/03/15\n98/11/02\n",
    ],
)
def test_thin_or_mixed_evidence_on_dates_stops(infer, data):
    result = infer(data, rules=MONTH)
    assert (result.exit_code, "--dates dmy" in result.stderr) == (2, True)


def test_years_of_two_digits(infer):
    year = MONTH.replace("month", "year")
    assert infer("x\n24-03-15\n98-11-02\n", "--dates", "ymd", rules=year).ys == [2024, 1998]
    assert infer("x\n24-03-15\n", "--dates", "dmy", rules=year).ys == [2015]
    assert infer("x\n24.03.15\n", rules=year).ys == [2015]
    assert infer("x\n03/24/15\n03/04/15\n", rules=year).ys == [2015, 2015]
    every_day = "".join(f"{day:02}/03/15\n" for day in range(1, 32))
    assert infer("x\n" + every_day, rules=year).ys == [2015] * 31


PERCENT = "input x\n{}  high = rising(15%, 25%)\noutput y using points\nIF x IS high THEN y -= 10\n"


def test_whole_percentages_against_terms_in_percent_stop(infer):
    data = "x\n22.5\n20\n0\n"
    compared = "input x\noutput y using points\nIF x > 35% THEN y -= 10\n"
    for rules in (PERCENT.format(""), PERCENT.format('  unit "%"\n'), compared):
        result = infer(data, rules=rules)
        assert result.exit_code == 2
        assert 'unit "%"' in result.stderr and "scale 0.01" in result.stderr
    scaled = PERCENT.format('  unit "%"\n  scale 0.01\n')
    assert infer(data, rules=scaled).ys == pytest.approx([-7.5, -5, 0])
    assert infer("x\n0.2\n0.2\n22.5\n", rules=PERCENT.format("")).ys == pytest.approx([-5, -5, -10])
    assert infer("x\n900%\n", rules=PERCENT.format("")).ys == [-10]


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
    assert infer("other,x\n25/12/2010,03/04/2011\n26/12/2010,03/05/2011", rules=MONTH).ys == [4, 5]


def test_json_numbers_ignore_the_style_of_text_cells(infer):
    data = '[{"x": 1.250}, {"x": "2,5"}, {"x": "3,5"}, {"x": "1.250"}]'
    assert infer(data, name="data.json").ys == [1.25, 2.5, 3.5, 1250]
    assert infer('[{"x": 2.5}, {"x": "1,250"}]', name="data.json").exit_code == 2


@pytest.mark.parametrize(
    "data",
    [
        "industry;x\n47.11;59.373\n62.01;9.373\n10.71;1.250\n",
        "month;x\n03.2020;59.373\n04.2020;9.373\n",
        "remark;x\n4,10;1.202\n3,5;1.202\n" + ";1.202\n" * 98,
        'id,x\na,"4,10"\nb,"3,5"\n' + "c,1.202\n" * 4,
    ],
)
def test_codes_and_a_few_odd_cells_settle_no_mark(infer, data):
    assert "--decimal point or --decimal comma" in infer(data).stderr


def test_a_lone_cell_decides_nothing_for_another_rows_other_column(infer):
    rules = "input x\ninput z\noutput y = x + z\n"
    assert "ambiguous" in infer("x;z\n1.202;3000\n2.204;4,10\n", rules=rules).stderr
    assert infer("x;z\n1.202;4,5\n", rules=rules).ys == [1206.5]


@pytest.mark.parametrize(
    ("first", "later", "rules"),
    [
        (["1.5", "2.25"], ["1.250", "2,5", "3,5"], "input x\noutput y = x\n"),
        (["25/04/2011", "26/04/2011"], ["04/03/2011", "04/25/2011", "04/26/2011"], MONTH),
    ],
)
def test_files_of_two_styles_that_were_joined_stop(infer, monkeypatch, first, later, rules):
    monkeypatch.setattr(style, "SAMPLE_ROWS", 40)
    data = "id;x\n" + "".join(f"a;{cell}\n" for cell in first * 20 + later * 5)
    assert f'"{later[0]}" (row 41' in infer(data, rules=rules).stderr


def test_dotted_dates_that_end_with_the_days_stop(infer):
    data = "id,x\n" + "".join(f"a,20.03.{day:02}\n" for day in range(1, 32))
    assert "year first or last" in infer(data, rules=MONTH).stderr
    assert infer("id,x\na,20.03.19\n", rules=MONTH).ys == [3]


def test_a_timestamp_as_sas_writes_it(infer):
    assert infer("id,x\na,01OCT2019:13:30:00\n", rules=MONTH).ys == [10]


YEAR = MONTH.replace("month", "year")


@pytest.mark.parametrize(
    ("cells", "years"),
    [
        ("20-Jun-15 98-Nov-02 97-Jan-30", [2020, 1998, 1997]),
        ("24JUN15 23NOV02 24JAN28 23MAR09 24MAY21", [2024, 2023, 2024, 2023, 2024]),
        ("24.06.15 23.11.02 24.01.28 23.03.09 24.05.21", [2024, 2023, 2024, 2023, 2024]),
        (" ".join(f"{14 + day % 11}-Jul-{day:02}" for day in range(1, 29, 3)), [2015, 2018]),
        (" ".join(f"{day // 2:02}/Jul/{day:02}" for day in range(2, 32)), [2001, 2001, 2002]),
    ],
)
def test_dates_that_seem_to_start_with_their_year_stop(infer, cells, years):
    result = infer("\n".join(["x", *cells.split()]), rules=YEAR)
    assert (result.exit_code, "year first or last" in result.stderr) == (2, True)
    assert infer(None, "--dates", "ymd", rules=YEAR).ys[: len(years)] == years
    assert infer(None, "--dates", "dmy", rules=YEAR).ys[0] == 2000 + int(cells.split()[0][-2:])


@pytest.mark.parametrize(
    ("cells", "years"),
    [
        ("20-Jun-15", [2015]),
        ("20-JUN-15 03-NOV-02 28-JAN-26 11-MAR-09 17-MAY-21", [2015, 2002, 2026, 2009, 2021]),
        ("01-Jun-15 01-Nov-02 01-Jan-26 01-Mar-09 01-May-21", [2015, 2002, 2026, 2009, 2021]),
        ("30-Jun-15 30-Nov-02 28-Feb-26 31-Mar-09 31-May-21", [2015, 2002, 2026, 2009, 2021]),
        ("15-Jun-15 15-Nov-02 15-Jan-26 15-Mar-09 15-May-98", [2015, 2002, 2026, 2009, 1998]),
        ("20-Jun-15 21-Jun-15 45-Jun-15", [2015, 2015, "invalid"]),
    ],
)
def test_dates_with_a_named_month_otherwise_start_with_their_day(infer, cells, years):
    assert infer("\n".join(["x", *cells.split()]), rules=YEAR).ys == years


def test_the_year_comes_first_only_in_the_columns_that_allow_it(infer):
    rules = "input x\n  date\ninput z\n  date\noutput y = days(z, x)\n"
    data = "x,z\n15-06-22,20-Jun-15\n15-06-08,5-Jun-15\n15-06-08,7-Jun-15\n"
    assert infer(data, "--dates", "ymd", rules=rules).ys == [2, 3, 1]


def test_years_that_come_first_are_seen_past_the_sample(infer, monkeypatch):
    monkeypatch.setattr(style, "SAMPLE_ROWS", 10)
    data = "x\n" + "".join(f"24-Jan-{day:02}\n" * 5 for day in range(1, 32))
    assert "year first or last" in infer(data, rules=YEAR).stderr


@pytest.mark.parametrize(
    "cells", ["950 1.250", "1.250 12.500 0 800 3.100", "1.250 1.250.000 2.500"]
)
def test_a_point_among_large_whole_numbers_may_group_thousands(infer, cells):
    result = infer("id,x\n" + "".join(f"a,{cell}\n" for cell in cells.split()))
    assert (result.exit_code, "--decimal comma" in result.stderr) == (2, True)
    assert 1250 in infer(None, "--decimal", "comma").ys


@pytest.mark.parametrize("cells", ["1.250 2 3 400", "1.250 999 -999", "1.250 800 0.5", "1.250 0 0"])
def test_a_point_among_other_numbers_is_a_decimal_point(infer, cells):
    data = "id,x\n" + "".join(f"a,{cell}\n" for cell in cells.split())
    assert infer(data).ys == list(map(float, cells.split()))

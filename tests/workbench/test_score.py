import io
from datetime import date

import openpyxl
import polars as pl
import pytest

import fuzzylang
from fuzzylang.api.browsing import RowSelection, scored_table
from fuzzylang.tables.table import Batch
from fuzzylang.tables.writers import write_table
from fuzzylang.tables.writing import Writing

AWKWARD = """\
name;debt;owed;signed;status;term
=1+1;10,5;1.200,50;31/01/2024;old;< 1 year
<b>Bea</b>;;900,00;01/02/2023;new;long
carl;lots;10.000,00;15/06/2024;old;long
Dee;250;;;new;short
Eve;90;-5,00;01/12/2023;;long
"""


@pytest.fixture
def awkward(small_book, folder):
    (folder / "book.csv").write_text(AWKWARD)
    return small_book


@pytest.fixture
def numbers(awkward, folder):
    """The numbers of the rows that a selection has, in its order."""
    found = scored_table(fuzzylang.parse(awkward["text"]), folder / "book.csv")
    return lambda **chosen: [row[0] for row in found.page(RowSelection(**chosen), 0, 99).rows]


@pytest.mark.parametrize(
    ("column", "criterion", "rows"),
    [
        ("score", ">=10", [1, 5]),
        ("score", "<50", [5]),
        ("score", "89.5", [1]),
        ("score", "=", [2, 3, 4]),
        ("score", "<>", [1, 5]),
        ("score", ">", [1, 2, 3, 4, 5]),
        ("owed", ">1.000", [1, 3]),
        ("owed", "900..1200,5", [1, 2]),
        ("owed", "..0", [5]),
        ("debt", "lots", [3]),
        ("signed", ">=01/01/2024", [1, 3]),
        ("signed", "<2023-06-01", [2]),
        ("name", "E", [2, 4, 5]),
        ("name", "=DEE", [4]),
        ("name", ".*", []),
        ("term", "< 1", [1]),
        ("input_status", "<>old", [2, 4, 5]),
    ],
)
def test_filters_read_cells_as_the_table_writes_them(numbers, column, criterion, rows):
    assert numbers(criteria={column: criterion}) == rows


@pytest.mark.parametrize(
    ("order", "rows"),
    [
        ([("owed", False)], [5, 2, 1, 3, 4]),
        ([("owed", True)], [3, 1, 2, 5, 4]),
        ([("signed", False)], [2, 5, 1, 3, 4]),
        ([("name", True)], [5, 4, 3, 1, 2]),
        ([("input_status", False), ("owed", True)], [2, 4, 3, 1, 5]),
    ],
)
def test_sorting_goes_by_value_with_blanks_last(numbers, order, rows):
    assert numbers(order=order) == rows


def test_each_cause_of_going_unscored_leads_to_its_rows(server, awkward):
    found = server.job("score-table", **awkward)["result"]
    assert (found["rows"], found["unscored"]) == (5, 3)
    assert found["tallies"] == {"decision": [["approve", 1], ["refer", 0], ["decline", 1]]}
    rows = {
        remark["state"]: server("scored-rows", **awkward, selection={"remark": remark["key"]})
        for remark in found["remarks"]
        if not remark["scored"]
    }
    firsts = {state: [row[0] for row in page["rows"]] for state, page in rows.items()}
    assert firsts == {"missing": [2], "invalid": [3], "outside": [4]}


def test_rows_keep_their_numbers_across_batches(small_book, folder):
    frame = pl.DataFrame({"debt": [None if x % 250_000 == 7 else 1 for x in range(500_010)]})
    frame.write_parquet(folder / "long.parquet", row_group_size=100_000)
    found = scored_table(fuzzylang.parse(small_book["text"]), folder / "long.parquet")
    page = found.page(RowSelection(remark="missing: debt"), 1, 9)
    assert (page.total, [row[0] for row in page.rows]) == (3, [250_008, 500_008])


def test_a_filter_that_cannot_be_read_is_a_sentence(server, awkward):
    failure = server("scored-rows", 422, **awkward, selection={"criteria": {"score": ">high"}})
    assert failure["message"] == 'the filter on "score" cannot compare its cells with "high"'


def test_a_whole_download_is_what_infer_writes(download, awkward, folder, tmp_path):
    rules = fuzzylang.load(folder / "rules.fuzz")
    rules.infer_to(folder / "book.csv", tmp_path / "scored.csv", reasons=4)
    found = download("download-rows", **awkward, format="csv")
    assert found == (tmp_path / "scored.csv").read_bytes()
    assert [path.name for path in (folder / ".fuzzylang").iterdir()] == [".gitignore"]


def test_a_workbook_has_the_rows_on_show_and_runs_no_cell(download, awkward):
    selection = {"criteria": {"status": "ok"}, "order": [["score", False]]}
    content = download("download-rows", **awkward, selection=selection)
    names = openpyxl.load_workbook(io.BytesIO(content)).active["A"]
    assert [(cell.value, cell.data_type) for cell in names[1:]] == [("Eve", "s"), ("=1+1", "s")]


def test_the_results_follow_the_text_and_the_table(server, small_book, folder):
    def first_score(**changes):
        return server("scored-rows", **small_book | changes)["rows"][0][4]

    assert first_score() == 100
    assert first_score(text=small_book["text"].replace("base 100", "base 300")) == 300
    (folder / "book.csv").write_text("name,debt,bad\nx,25,0\n")
    assert first_score() == 75


def test_a_table_with_no_rows_has_an_empty_result(server, download, small_book, folder):
    (folder / "book.csv").write_text("name,debt\n")
    assert server.job("score-table", **small_book)["result"]["rows"] == 0
    assert download("download-rows", **small_book, format="csv").startswith(b"name,debt,score")


@pytest.mark.parametrize("suffix", [".csv", ".parquet", ".xlsx", ".jsonl"])
def test_any_column_of_any_table_can_be_sorted_and_filtered(small_book, folder, suffix):
    days = [date(2024, 1, 31), None, date(2023, 2, 1)]
    cells = {"debt": [30, 5, 100], "*": [10.0, None, 9.5], "^.*$": ["b", None, "A"], "day": days}
    path = folder / f"typed{suffix}"
    write_table(path, [Batch(pl.DataFrame(cells))], Writing())
    found = scored_table(fuzzylang.parse(small_book["text"]), path)
    for name in ("*", "^.*$", "day"):
        assert [row[0] for row in found.page(RowSelection(order=[(name, False)]), 0, 9).rows] == [
            3,
            1,
            2,
        ]
        assert found.page(RowSelection(criteria={name: "="}), 0, 9).total == 1


def test_repeated_headers_and_malformed_rows_are_shown(server, small_book, folder):
    (folder / "book.csv").write_text("x,debt,x\n1,10,b\n2,20,a,extra\n" + "3,30,c\n" * 30)
    found = server.job("score-table", **small_book)["result"]
    assert [(remark["variable"], remark["rows"]) for remark in found["remarks"]] == [("", 1)]
    order = [[found["columns"][2]["name"], True]]
    assert server("scored-rows", **small_book, selection={"order": order})["rows"][0][0] == 3


def test_a_filter_compares_cells_as_their_input_reads_them():
    rules = fuzzylang.parse(
        'input job\n    unit "years"\n    reads "< 1 year" as 0, "10+ years" as 10\n'
        'input opened\n    date "%b-%y"\noutput years = job\n'
    )
    cells = {"job": ["< 1 year", "6 years", "10+ years"], "opened": ["Jan-09", "Dec-11", "Mar-10"]}
    found = scored_table(rules, pl.DataFrame(cells | {"name": ["a", "b", "c"]}))

    def kept(**criteria):
        return [row[0] for row in found.page(RowSelection(criteria), 0, 9).rows]

    assert (kept(job=">5"), kept(job="10+"), kept(job="< 1 year")) == ([2, 3], [3], [1])
    assert kept(opened=">2010-01-01") == kept(opened=">Jan-10") == [2, 3]
    with pytest.raises(fuzzylang.FuzzyError, match="cannot compare"):
        kept(name=">5")


def test_the_form_is_read_with_the_table_s_decimal_mark(server, small_book):
    ask = small_book | {"reading": {"decimal": "comma"}, "applicant": {"debt": "1,250"}}
    assert "given debt = 1.25\n" in server("add-test", **ask)
    assert server("explain", **ask)["status"] == "ok"
    assert server("explain", **ask | {"applicant": {"debt": "1.250"}})["status"] != "ok"

"""Workbooks, read and written."""

import random
import re
import struct
import zipfile
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from pathlib import Path

import openpyxl
import polars as pl
import pytest
import xlsxwriter

from fuzzylang.errors import FuzzyError
from fuzzylang.tables.reader import open_table
from fuzzylang.tables.table import Batch
from fuzzylang.tables.workbook import parts, sheet, xlsx
from fuzzylang.tables.writers import write_table
from fuzzylang.tables.writing import Writing

FILLED = "input x\n  when missing use 0\noutput y = x\n"


def save(sheets, formats=()):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        page = book.create_sheet(title)
        for row in rows:
            page.append(row)
        for cell, number_format in formats:
            page[cell].number_format = number_format
    book.save("a.xlsx")


def test_a_percent_cell_reads_as_it_is_shown(infer):
    formats = [("A2", "000"), ("B2", "0.0%"), ("B3", '0.0"%"')]
    save({"s": [["id", "x"], [7, 0.837], [8, 83.7]]}, formats)
    result = infer(None, name="a.xlsx")
    assert result.ys == [0.837, 83.7]
    assert [result.rows[0]["id"], result.rows[0]["x"]] == ["007", "83.7%"]
    assert infer(None, name="a.xlsx", rules='input x\n  unit "%"\noutput y = x\n').ys == [83.7] * 2


def test_errors_and_uncalculated_formulas_are_invalid_not_missing(infer):
    save({"s": [["id", "x"], [1, "#DIV/0!"], [2, "=1+1"], [3, None], [4, 1.2345678912e-12]]})
    assert infer(None, name="a.xlsx", rules=FILLED).ys == [
        "invalid",
        "invalid",
        0,
        1.2345678912e-12,
    ]


def test_a_formula_gives_its_saved_result(infer):
    with xlsxwriter.Workbook("a.xlsx") as book:
        page = book.add_worksheet()
        page.write_column(2, 1, ["Report", None, "x"])
        page.write_formula(5, 1, "=1+1", None, 2)
    assert infer(None, name="a.xlsx").ys == [2]


def test_date_cells_need_no_format(infer):
    save({"s": [["x"], [date(2011, 4, 3)], [datetime(2011, 5, 3, 9)], ["03/06/2011"]]})
    rules = 'input x\n  date "%d/%m/%Y"\noutput y = month(x)\n'
    assert infer(None, name="a.xlsx", rules=rules).ys == [4, 5, 6]


def test_the_sheet_with_the_columns_is_taken(infer):
    save({"Notes": [["Read me"]], "May": [["Title"], [], ["id", "x"], [1, 5], [], [2, 6]]})
    result = infer(None, name="a.xlsx")
    assert result.ys == [5, 6]
    assert 'sheet "May"' in result.stderr


def test_two_sheets_with_the_columns_need_a_choice(infer):
    save({"May": [["x"], [5]], "June": [["x"], [6]]})
    assert "--sheet May" in infer(None, name="a.xlsx").stderr
    assert infer(None, "--sheet", "june", name="a.xlsx").ys == [6]
    assert infer(None, "--sheet", "1", name="a.xlsx").ys == [5]
    assert '"May" and "June"' in infer(None, "--sheet", "July", name="a.xlsx").stderr


@pytest.fixture(autouse=True)
def in_a_folder_of_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def rows_of(path="a.xlsx", wanted=()):
    table = open_table(path, wanted)
    return [list(table.headers), *map(list, table.read().frame.rows())]


def rewrite(change, part="xl/worksheets/sheet1.xml", path="a.xlsx"):
    with zipfile.ZipFile(path) as archive:
        contents = {name: archive.read(name) for name in archive.namelist()}
    changed = change(contents[part].decode())
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in (contents | {part: changed}).items():
            archive.writestr(name, data)


# A value, its number format, and the text that it reads as.
KINDS = [
    (0.135, "0.0%", "13.5%"),
    (-0.07, "0%;[Red]-0%", "-7%"),
    (83.7, '0.0"%"', "83.7"),
    (7, "000", "007"),
    (1234.5, '#,##0.00 "days"', "1234.5"),
    (0.00005, "General", "0.00005"),
    (1e20, "0.00E+00", "1e+20"),
    (date(2011, 4, 23), "dd/mm/yyyy", "2011-04-23"),
    (datetime(2020, 1, 2, 10, 30), "yyyy-mm-dd hh:mm", "2020-01-02T10:30:00"),
    (time(12, 0, 5), "hh:mm:ss", "12:00:05"),
    (timedelta(hours=36), "[h]:mm", "36:00:00"),
    (True, "General", "true"),
    ("123", "@", "123"),
    ("a  <b> &amp; é\nc", "General", "a  <b> &amp; é\nc"),
]


def save_kinds(**options):
    """`saved/kinds.*` are this workbook, recalculated and saved by LibreOffice."""
    with xlsxwriter.Workbook("a.xlsx", options) as book:
        hidden, page = book.add_worksheet("Old"), book.add_worksheet("Data")
        page.activate()
        hidden.write_column(0, 0, ["x", 1])
        hidden.hide()
        page.merge_range("A1:B1", "Applicants")
        page.write_row(2, 0, ["id", "x"])
        for row, (value, code, _) in enumerate(KINDS, 3):
            page.write(row, 0, row)
            page.write(row, 1, value, book.add_format({"num_format": code}))
        page.write_column("A18", [17, 18, 19, 20, 21])
        page.write_formula("B18", "=1/0", None, "#DIV/0!")
        page.write_formula("B19", "=1+1", None, 2)
        page.write_formula("B20", '="a"&"b"', None, "ab")
        page.merge_range("B21:B22", "rent")


READ = ["x", *(text for _, _, text in KINDS), "#DIV/0!", "2", "ab", "rent", "rent"]


@pytest.mark.parametrize("suffix", ["xlsx", "xls", "ods"])
def test_every_format_gives_the_same_cells(suffix):
    path = Path(__file__).parent / "saved" / f"kinds.{suffix}"
    assert [row[1] for row in rows_of(path, ["x"])] == READ


@pytest.mark.parametrize("options", [{}, {"date_1904": True}])
@pytest.mark.parametrize("block", [97, 450, 10**6])
def test_cells_are_the_same_wherever_a_block_ends(monkeypatch, options, block):
    monkeypatch.setattr(parts, "BLOCK", block)
    save_kinds(**options)
    assert [row[1] for row in rows_of(wanted=["x"])] == READ


@pytest.mark.parametrize(
    "change",
    [
        lambda xml: xml.replace("><", ">\n  <"),
        lambda xml: xml.replace('"', "'"),
        lambda xml: re.sub(r"<(/?)(?=\w)", r"<\1x:", xml).replace("xmlns=", "xmlns:x="),
        lambda xml: re.sub(r'<c (r="\w+") (s="\d+")', r"<c \2 \1", xml),
        lambda xml: re.sub(r'<c r="\w+"', "<c", xml),
        lambda xml: re.sub(r"<v>(.*?)</v>", r"<v><![CDATA[\1]]></v>", xml),
        lambda xml: xml.replace("</row>", '<!--<c r="B4"><v>9</v></c>--></row>'),
        lambda xml: xml.replace("UTF-8", "UTF-16").encode("utf-16"),
        lambda xml: xml.replace(
            "schemas.openxmlformats.org/spreadsheetml/2006", "purl.oclc.org/ooxml/spreadsheetml"
        ),
    ],
)
def test_xml_may_be_spelled_in_any_way(change):
    save_kinds()
    rewrite(change, "xl/worksheets/sheet2.xml")
    assert [row[1] for row in rows_of(wanted=["x"])] == READ


def save_binary(rows, merged=(), calculation=0x6A):
    """An .xlsb whose styles are General, a percentage and a date, with the shared text `x`."""

    def record(number, data=b""):
        head = [number] if number < 128 else [number % 128 + 128, number // 128]
        return bytes([*head, len(data)]) + data

    def links(**targets):
        kinds = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
        each = (
            f'<Relationship Id="{k}" Type="{kinds}/{k}" Target="{t}"/>' for k, t in targets.items()
        )
        space = "http://schemas.openxmlformats.org/package/2006/relationships"
        return f'<Relationships xmlns="{space}">{"".join(each)}</Relationships>'

    cells = record(129) + record(148, struct.pack("<4I", 0, len(rows), 0, 1)) + record(145)
    for at, row in enumerate(rows):
        cells += record(0, struct.pack("<I13x", at))
        for column, (number, style, data) in enumerate(row):
            cells += record(number, struct.pack("<II", column, style) + data)
    areas = b"".join(record(176, struct.pack("<4I", *area)) for area in merged)
    styles = b"".join(record(47, struct.pack("<HH12x", 0, number)) for number in (0, 164, 58))
    formats = record(615, struct.pack("<I", 1)) + record(44, b"\xa4\0" + wide("0.0%")) + record(616)
    styles = formats + record(617, struct.pack("<I", 3)) + styles + record(618)
    strings = record(159, struct.pack("<II", 1, 1)) + record(19, b"\0" + wide("x")) + record(160)
    sheets = record(143) + record(156, bytes(8) + wide("worksheet") + wide("Data")) + record(144)
    settings = record(157, struct.pack("<24xH", calculation))
    contents = {
        "_rels/.rels": links(officeDocument="xl/workbook.bin"),
        "xl/_rels/workbook.bin.rels": links(
            worksheet="worksheets/sheet1.bin",
            styles="styles.bin",
            sharedStrings="sharedStrings.bin",
        ),
        "xl/workbook.bin": record(131) + sheets + settings + record(132),
        "xl/styles.bin": record(278) + styles + record(279),
        "xl/sharedStrings.bin": strings,
        "xl/worksheets/sheet1.bin": cells
        + record(146)
        + record(177, bytes(4))
        + areas
        + record(178)
        + record(130),
    }
    with zipfile.ZipFile("a.xlsb", "w") as archive:
        for name, data in contents.items():
            archive.writestr(name, data)


def wide(text):
    return struct.pack("<I", len(text)) + text.encode("utf-16-le")


def test_a_binary_workbook():
    cases = [
        ((7, 0, bytes(4)), "x"),
        ((5, 1, struct.pack("<d", 0.135)), "13.5%"),
        ((2, 2, struct.pack("<i", 40656 << 2 | 2)), "2011-04-23"),
        ((2, 0, struct.pack("<i", -1234 << 2 | 3)), "-12.34"),
        ((2, 0, struct.pack("<d", 1.5)[4:]), "1.5"),
        ((3, 0, b"\x2a"), "#N/A"),
        ((4, 0, b"\1"), "true"),
        ((9, 0, struct.pack("<d10x", 2)), "2"),
        ((11, 0, b"\7" + bytes(10)), "#DIV/0!"),
        ((6, 0, wide("rent")), "rent"),
        ((1, 0, b""), "rent"),
    ]
    save_binary([[(6, 0, wide(f"r{at}")), c] for at, (c, _) in enumerate(cases)], [(9, 10, 1, 1)])
    assert [row[1] for row in rows_of("a.xlsb", ["x"])] == [text for _, text in cases]


def test_percentages_keep_every_digit():
    draw = random.Random(0)
    numbers = [0, 1, 100, -0.5, 1e-9, 1e22]
    numbers += [round(draw.uniform(-1, 1), draw.randint(1, 14)) for _ in range(200)]
    save({"s": [["x"], *([n] for n in numbers)]}, [(f"A{n + 2}", "0%") for n in range(206)])
    expected = [f"{Decimal(repr(number)).scaleb(2).normalize():f}%" for number in numbers]
    assert [row[0] for row in rows_of()[1:]] == [text.replace("-0%", "0%") for text in expected]


@pytest.mark.parametrize("number", [14, 22, 27, 31, 36, 50, 58, 71, 81])
def test_date_formats_that_have_only_a_number(number):
    with xlsxwriter.Workbook("a.xlsx") as book:
        page = book.add_worksheet()
        page.write(0, 0, "x")
        page.write(1, 0, 40656, book.add_format({"num_format": number}))
    assert rows_of() == [["x"], ["2011-04-23"]]


@pytest.mark.parametrize("mode", ["auto", "manual"])
def test_a_placeholder_is_not_a_formulas_result(infer, mode):
    with xlsxwriter.Workbook("a.xlsx") as book:
        book.set_calc_mode(mode)
        page = book.add_worksheet()
        page.write_column(0, 0, ["x", 0, "=800/1000"])
        page.write_array_formula("A4:A5", "{=ROW(A4:A5)}")
    assert infer(None, name="a.xlsx", rules=FILLED).ys == [0, *["invalid"] * 3]


def test_a_calculated_zero_is_zero_and_calculated_empty_text_is_missing(infer):
    save({"s": [["id", "x"], [1, "=1-1"], [2, '=""']]})
    rewrite(lambda xml: re.sub("<calcPr[^>]*>", "", xml), "xl/workbook.xml")
    rewrite(lambda xml: re.sub("<f>1-1</f>(<v ?/>|<v></v>)", "<f>1-1</f><v>0</v>", xml))
    rewrite(lambda xml: xml.replace('<c r="B3"', '<c r="B3" t="str"'))
    assert infer(None, name="a.xlsx").ys == [0, "missing"]


@pytest.mark.parametrize("out", ["o.xlsx", "o.csv"])
def test_an_error_in_a_category_is_never_filled(infer, out):
    rules = 'input c\n  values "a"\n  when outside missing\n  when missing use "a"\n'
    rules += 'output y = lookup(c, "a": 1)\n'
    save({"s": [["id", "c"], [1, "#N/A"], [2, "#REF!"], [3, "=A1"], [4, None]]})
    assert infer(None, name="a.xlsx", rules=rules).ys == [*["invalid"] * 3, 1]
    infer(None, "-o", out, name="a.xlsx", rules=rules)
    assert infer(None, name=out, rules=rules).ys == [*["invalid"] * 3, 1]


@pytest.mark.parametrize("inline", [False, True])
def test_escaped_text(inline):
    texts = ["debt\r\nratio", "_x000D_", "a\x01b", "😀 &lt;"]
    with xlsxwriter.Workbook("a.xlsx", {"constant_memory": inline}) as book:
        page = book.add_worksheet()
        page.write_column(0, 0, texts)
        page.write_rich_string(4, 0, "two ", book.add_format({"bold": True}), "fonts")
    assert rows_of() == [[text] for text in (*texts, "two fonts")]


def test_a_merged_cell_stands_in_every_place_it_covers():
    with xlsxwriter.Workbook("a.xlsx") as book:
        page = book.add_worksheet()
        page.merge_range("A1:C1", "x")
        page.write_row("A2", ["id", "x", "z"])
        page.write_column("A3", [1, 2])
        page.merge_range("B3:C4", 5)
    assert rows_of(wanted=["x", "z"]) == [["id", "x", "z"], ["1", "5", "5"], ["2", "5", "5"]]


@pytest.mark.parametrize(
    "notes",
    [
        [["Column notes"], [], ["region", "where they live"], ["bad", "1 if defaulted"]],
        [["bad", "outcome", 1], ["region", "where they live", 2], ["age", "in years", 3]],
        [["region", "age", "bad"]],
        [["region", "age", "bad"], ["where they live", "in years", "1 if defaulted"]],
    ],
)
def test_a_sheet_that_only_describes_the_columns_is_no_rival(notes):
    save({"Notes": notes, "Data": [["region", "age", "bad"], ["north", 30, 1], ["south", 40, 0]]})
    assert open_table("a.xlsx", ["bad"]).remarks["sheet"] == 'sheet "Data"'


def test_a_summary_is_never_preferred_to_the_data():
    data = [["home"], ["rent"], ["own"], ["rent"]]
    save({"Data": data, "Summary": [["home", "rent", "own"], ["count", 2, 1]]})
    with pytest.raises(FuzzyError, match="ambiguous"):
        open_table("a.xlsx", ["home"])


def test_rows_that_have_a_height_but_no_cells():
    save({"Empty": [], "Data": [["x"], [1]]})
    rows = '<sheetData><row r="1" ht="9"></row><row r="2"/><row r="3" ht="9"></row></sheetData>'
    rewrite(lambda xml: re.sub("<sheetData ?/>|<sheetData></sheetData>", rows, xml))
    assert rows_of() == [["x"], ["1"]]


@pytest.mark.parametrize(
    ("row", "limit"),
    [
        ('<row r="2000000000"><c r="A2000000000"><v>1</v></c></row>', "1,048,576 rows"),
        ('<row r="1048577"><c r="A1048577"><v>1</v></c></row>', "1,048,576 rows"),
        ('<row r="3"><c r="ZZZ3"><v>1</v></c></row>', "16,384 columns"),
        (f'<row r="3"><c r="A3" t="str"><v>{"a" * 40_000}</v></c></row>', "32,767 characters"),
        (f'<row r="3"><c r="A3" t="str"><v>{"a" * 25_000_000}</v></c></row>', "in one row or cell"),
        (
            "".join(
                f'<row r="{n}"><c r="{sheet.letters(n)}{n}"><v>1</v></c></row>'
                for n in range(3, 6000)
            ),
            "25,000,000 cells",
        ),
    ],
    ids=lambda value: value[:20],
)
def test_a_sheet_past_a_limit_is_refused(row, limit):
    save({"s": [["x"], [1]]})
    rewrite(lambda xml: xml.replace("</sheetData>", f"{row}</sheetData>"))
    with pytest.raises(FuzzyError, match=f"a.xlsx has more than .*{limit}"):
        rows_of(wanted=["x"])


def test_the_unpacked_size_is_checked_before_anything_is_unpacked():
    with zipfile.ZipFile("a.xlsx", "w") as archive:
        archive.writestr("part", "")
        archive.getinfo("part").file_size = sheet.MAX_BYTES + 1
    with pytest.raises(FuzzyError, match="1,000,000,000 bytes when unpacked"):
        rows_of()


def test_repeated_cells_count_towards_the_limits():
    Path("a.ods").write_bytes((Path(__file__).parent / "saved" / "kinds.ods").read_bytes())
    row = '<table:table-row table:number-rows-repeated="30000"><table:table-cell '
    row += 'table:number-columns-repeated="1000"><text:p>a</text:p></table:table-cell>'
    row += "</table:table-row>"
    rewrite(
        lambda xml: xml.replace("<table:table-row ", row + "<table:table-row ", 1),
        "content.xml",
        "a.ods",
    )
    with pytest.raises(FuzzyError, match="25,000,000 cells"):
        rows_of("a.ods")


@pytest.mark.parametrize("suffix", ["xlsx", "xls", "ods"])
def test_a_password_is_named_as_the_cause(suffix):
    with pytest.raises(FuzzyError, match="protected by a password"):
        rows_of(Path(__file__).parent / "saved" / f"password.{suffix}")


@pytest.mark.parametrize("suffix", ["xlsx", "xls", "ods"])
def test_a_damaged_file_is_refused_clearly(suffix):
    whole = (Path(__file__).parent / "saved" / f"kinds.{suffix}").read_bytes()
    for length in (4, 600, len(whole) // 2):
        Path(f"a.{suffix}").write_bytes(whole[:length])
        with pytest.raises(FuzzyError, match="cannot be read as a workbook"):
            rows_of(f"a.{suffix}")


def test_a_sheet_that_is_cut_short_is_refused():
    save({"s": [["x"], [1], [2]]})
    rewrite(lambda xml: xml[: xml.index('<row r="3"')])
    with pytest.raises(FuzzyError, match="cannot be read as a workbook"):
        rows_of()


def test_cells_keep_their_types_from_workbook_to_workbook():
    save_kinds()
    write_table(Path("o.xlsx"), open_table("a.xlsx", ["x"]).batches(), Writing())
    assert [row[1] for row in rows_of("o.xlsx", ["x"])] == READ
    cells = openpyxl.load_workbook("o.xlsx").active["B"][1 : len(KINDS) + 1]
    expected = [datetime(2011, 4, 23) if type(v) is date else v for v, _, _ in KINDS]
    assert [(cell.value, cell.data_type == "s") for cell in cells] == [
        (value, isinstance(value, str)) for value in expected
    ]
    assert [cells[0].number_format, cells[3].number_format] == ["0.0%", "000"]


def test_numbers_and_dates_are_read_back_as_they_were_written():
    draw = random.Random(0)
    numbers = [
        0.1 + 0.2,
        2.0**52 + 1,
        *(draw.random() * 10 ** draw.randint(-30, 30) for _ in range(98)),
    ]
    days = [date(1899, 12, 1) + timedelta(n) for n in range(100)]
    write_table(Path("a.xlsx"), [Batch(pl.DataFrame({"x": numbers, "day": days}))], Writing())
    assert [(float(x), day) for x, day in rows_of()[1:]] == [
        (x, day.isoformat()) for x, day in zip(numbers, days, strict=True)
    ]


@pytest.mark.parametrize(
    ("text", "cells", "ys"),
    [
        ("id,x\n007,1.251\n8,2.50\n", [("007", 1.251), (8, "2.50")], [1.251, 2.5]),
        (
            "id;x\n007;1.250\n8;4,10\n9;2,5%\n",
            [("007", 1250), (8, 4.1), (9, 0.025)],
            [1250, 4.1, 0.025],
        ),
    ],
)
def test_numbers_in_text_files_become_numbers(infer, text, cells, ys):
    options = ("--decimal", "comma") if ";" in text else ()
    infer(text, "-o", "o.xlsx", *options)
    assert [row[:2] for row in openpyxl.load_workbook("o.xlsx").active.values][1:] == cells
    assert infer(None, name="o.xlsx").ys == ys


def test_an_array_formula_may_start_with_empty_text():
    save({"s": [["id", "x"], [1, 7], [2, 5]]})
    array = '<c r="B2" t="str"><f t="array" ref="B2:B3">C2:C3</f><v></v></c>'
    rewrite(lambda xml: re.sub('<c r="B2".*?</c>', array, xml))
    assert rows_of() == [["id", "x"], ["1", None], ["2", "5"]]


@pytest.mark.parametrize("result", ["", 'office:value-type="float" office:value="0"'])
def test_an_uncalculated_formula_in_an_ods_file(result):
    Path("a.ods").write_bytes((Path(__file__).parent / "saved" / "kinds.ods").read_bytes())
    saved = r'(table:formula="of:=1\+1")[^>]*><text:p>2</text:p>'
    rewrite(lambda xml: re.sub(saved, rf"\1 {result}>", xml), "content.xml", "a.ods")
    assert rows_of("a.ods", ["x"])[-4][1] == "=1+1"


def test_a_large_sheet_with_too_many_rows_is_refused_before_a_cell_is_read(monkeypatch):
    save({"s": [["x"], *([row] for row in range(20))]})
    monkeypatch.setattr(xlsx, "_LARGE", 0)
    monkeypatch.setattr(xlsx, "MAX_ROWS", 20)
    monkeypatch.delattr(xlsx.XmlWorkbook, "_raw")
    with pytest.raises(FuzzyError, match="more than 20 rows"):
        rows_of(wanted=["x"])


def test_a_workbook_with_macros(infer):
    Path("macros.bin").write_bytes(b"\xd0\xcf\x11\xe0 never run")
    with xlsxwriter.Workbook("a.xlsm") as book:
        book.add_vba_project("macros.bin")
        book.add_worksheet().write_column(0, 0, ["x", 1.5, 7])
    assert infer(None, name="a.xlsm").ys == [1.5, 7]


def test_dates_that_a_spreadsheet_has_half_swapped_stop(infer):
    rules = "input x\n  date\noutput y = month(x)\n"
    swapped = [[date(2020, day, 3)] for day in range(1, 7)]
    save({"s": [["x"], *swapped, ["13/03/2020"], ["25/03/2020"]]})
    assert "days and months swapped" in infer(None, rules=rules, name="a.xlsx").stderr
    save({"s": [["x"], *swapped, [date(2020, 7, 20)], ["13/03/2020"], ["25/03/2020"]]})
    assert infer(None, rules=rules, name="a.xlsx").ys == [1, 2, 3, 4, 5, 6, 7, 3, 3]


def test_text_with_a_point_among_large_numbers_stops(infer):
    save({"s": [["x"], [800], [2300.5], ["1.250"]]})
    assert '"1.250" (row 3, column "x") may have thousands' in infer(None, name="a.xlsx").stderr
    assert infer(None, "--decimal", "comma", name="a.xlsx").ys == [800, 2300.5, 1250]
    save({"s": [["x"], [0.8], [2.3], ["1.250"]]})
    assert infer(None, name="a.xlsx").ys == [0.8, 2.3, 1.25]


@pytest.mark.parametrize(
    ("flags", "zero"), [(0x6A, 0), (0x6B, "invalid"), (0x7A, "invalid"), (0x4A, "invalid")]
)
def test_a_placeholder_in_a_binary_workbook(infer, flags, zero):
    cells = [(6, 0, wide("x")), (5, 0, bytes(8)), (9, 0, bytes(18))]
    cells.append((9, 0, struct.pack("<d10x", 2)))
    save_binary([[cell] for cell in cells], calculation=flags)
    assert infer(None, name="a.xlsb", rules=FILLED).ys == [0, zero, 2]


ZERO, TWO, EMPTY_TEXT = bytes(8), struct.pack("<d", 2), b"\3\0\0\0\0\0\xff\xff"


@pytest.mark.parametrize(
    ("name", "ys"),
    [("calculated", [7, 0, 0, 0]), ("uncalculated", [7, 0, "invalid", "invalid"])],
)
def test_a_placeholder_in_an_old_workbook(infer, name, ys):
    """Each holds 7, 0, =A2/2 or =A2-7, and =A3*2. LibreOffice saved one, and xlwt the other."""
    data = (Path(__file__).parent / "saved" / f"{name}.xls").read_bytes()
    assert infer(data, name="a.xls", rules=FILLED).ys == ys


def test_zeros_in_an_old_workbook_are_placeholders_unless_it_has_a_result(infer):
    data = (Path(__file__).parent / "saved" / "uncalculated.xls").read_bytes()
    zeros = data.replace(EMPTY_TEXT, ZERO)
    assert infer(zeros, name="a.xls").ys == [7, 0, "invalid", "invalid"]
    calculated = data.replace(EMPTY_TEXT, TWO, 1).replace(EMPTY_TEXT, ZERO)
    assert infer(calculated, name="a.xls").ys == [7, 0, 2, 0]
    calc_mode, uncalced = b"\x0d\0\2\0\1\0", b"\x5e\0\2\0\0\0"
    assert infer(calculated.replace(calc_mode, uncalced), name="a.xls").ys == [7, 0, 2, "invalid"]

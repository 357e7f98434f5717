"""A rule base as a workbook: its rules to read, and a sheet that scores typed applicants."""

import io
import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from itertools import pairwise
from typing import Any

import xlsxwriter

from fuzzylang.errors import FuzzyError, listing, option
from fuzzylang.interop.excel import ROW, RowFormulas, row_formulas
from fuzzylang.interop.formats import Conversion
from fuzzylang.interop.sql.results import percent_notes
from fuzzylang.model import literals
from fuzzylang.model.expressions import names_in
from fuzzylang.model.rulebase import Input, Output, RuleBase
from fuzzylang.model.rules import weight
from fuzzylang.render import wording
from fuzzylang.render.document import file_name
from fuzzylang.syntax import nodes
from fuzzylang.tables.percentages import written_in_percent
from fuzzylang.tables.workbook.sheet import MAX_TEXT
from fuzzylang.tables.workbook_writer import write_text

MOST_FORMULAS = 5_000_000
_USUAL_FORMULAS, _FEWEST_ROWS, _MOST_ROWS = 150_000, 100, 500
_LINE = 15  # the height of a line of text, in points
_CELL = {"text_wrap": True, "valign": "top", "bottom": 1, "bottom_color": "#D9D9D9"}
_HEADING = _CELL | {"bold": True, "font_color": "white", "bg_color": "#1F3864"}
_LOOKS: dict[str, dict[str, Any]] = {
    "title": {"bold": True, "font_size": 16},
    "section": {"bold": True, "font_size": 13},
    "words": {"text_wrap": True, "valign": "top"},
    "heading": _HEADING,
    "result heading": _HEADING | {"bg_color": "#375623"},
    "cell": _CELL,
    "points": _CELL | {"align": "center", "num_format": "+General;-General;0"},
    "result": {"bg_color": "#EEF5E9"},
    "number": {},
    "percent": {"num_format": "0.0#%"},
    "category": {"num_format": "@"},  # or a spreadsheet would take 1-2 for a date
    "date": {"num_format": "yyyy-mm-dd"},
}


def write(
    base: RuleBase,
    *,
    reasons: int | None = None,
    output: str | None = None,
    columns: Mapping[str, str] | None = None,
    rows: int | None = None,
) -> Conversion:
    """The rules as a workbook, with formulas for `rows` applicants."""
    formulas = row_formulas(base, reasons, output, columns)
    width = len(formulas.results) + len(formulas.workings)
    if rows is None:
        rows = min(max(_USUAL_FORMULAS // width, _FEWEST_ROWS), _MOST_ROWS)
    if not 1 <= rows <= (most := min(MOST_FORMULAS // width, 1_000_000)):
        raise FuzzyError(f"{option('rows', rows)} must be from 1 to {most:,} for these rules")
    stream = io.BytesIO()
    book = xlsxwriter.Workbook(stream, {"in_memory": True})
    book.set_properties({"created": datetime(2000, 1, 1)})  # the same rules give the same bytes
    looks = {name: book.add_format(look) for name, look in _LOOKS.items()}
    _rules(base, _ReadingSheet(book.add_worksheet("Rules"), looks, (26, 48, 14, 46, 38)), rows)
    _applicants(base, book.add_worksheet("Applicants"), looks, formulas, rows)
    _inputs(base, _ReadingSheet(book.add_worksheet("Inputs"), looks, (30, 34, 44, 26, 38)))
    book.close()
    return Conversion("xlsx", stream.getvalue(), percent_notes(base))


class _ReadingSheet:
    """A sheet to read and print, written from the top down."""

    def __init__(self, sheet: Any, looks: Mapping[str, Any], widths: Sequence[int]) -> None:
        self.sheet, self.looks, self.widths, self.row = sheet, looks, widths, 0
        sheet.hide_gridlines(2)
        sheet.set_landscape()
        sheet.fit_to_pages(1, 0)
        sheet.set_footer("&CPage &P of &N")
        for column, width in enumerate(widths):
            sheet.set_column(column, column, width)

    def line(self, text: str, look: str = "words") -> None:
        self.row += look == "section"
        self.sheet.merge_range(self.row, 0, self.row, len(self.widths) - 1, "", self.looks[look])
        _write_text(self.sheet, self.row, 0, text, self.looks[look])
        self._end_row(_lines(text, sum(self.widths)) if look == "words" else 1.5)

    def table(self, headings: Sequence[str], rows: Iterable[Sequence[str | float]]) -> None:
        for place, cells in enumerate([headings, *rows]):
            look = self.looks["cell" if place else "heading"]
            for column, cell in enumerate(cells):
                if isinstance(cell, str):
                    _write_text(self.sheet, self.row, column, cell, look)
                else:
                    self.sheet.write_number(self.row, column, cell, self.looks["points"])
            self._end_row(max(map(_lines, map(str, cells), self.widths)))

    def _end_row(self, lines: float) -> None:
        self.sheet.set_row(self.row, min(lines * _LINE + 2, 409))
        self.row += 1


def _rules(base: RuleBase, page: _ReadingSheet, rows: int) -> None:
    page.line(base.name or file_name(base.source.name), "title")
    page.line(
        f"Type or paste applicants on the Applicants sheet, one to a row. It has formulas for "
        f"{rows:,}; for more, copy a whole row down. The tables here describe the rules, and "
        "changing them changes no result: change the rule file, and export it again."
    )
    page.line(f"SHA-256 of the rule file: {base.source.sha256}")
    for output in base.outputs:
        page.line(wording.full_name(output), "section")
        page.line(" ".join(wording.method_words(base, output)))
        found = [_rule(base, output, *each) for each in base.conclusions(output.name)]
        if output.kind.adds_points:  # the order of its rules means nothing
            firsts = {row[0]: place for place, row in reversed(list(enumerate(found)))}
            found.sort(key=lambda row: firsts[row[0]])
            for above, row in reversed(list(pairwise(found))):
                row[0] = "" if row[0] == above[0] else row[0]
            found.insert(0, ["Base points", "always", output.base, "", ""])
        if found:
            then = "Points" if output.kind.adds_points else "Then"
            page.table(["Characteristic", "When", then, "What the words mean", "Reason"], found)


def _rule(
    base: RuleBase, output: Output, rule: nodes.Rule, conclusion: nodes.Conclusion
) -> list[str | float]:
    named = {name.text for name in names_in(rule.condition)}
    about = [variable.label for name, variable in base.variables.items() if name in named]
    then: str | float = wording.conclusion_words(base, rule, conclusion)
    if output.kind.adds_points and not names_in(conclusion.value):
        then = literals.number(conclusion.value) * weight(rule)
        then = -then if conclusion.operator == "-=" else then
    clauses = (node for node in rule.condition.walk() if isinstance(node, nodes.IsTerm))
    meanings = (_meaning(base, clause) for clause in clauses)
    reason = " ".join(filter(None, [rule.reason_code, rule.reason]))
    when = wording.condition_words(base, rule.condition)
    return [listing(about, "and"), when, then, "\n".join(dict.fromkeys(meanings)), reason]


def _meaning(base: RuleBase, clause: nodes.IsTerm) -> str:
    variable, word = base.variables[clause.variable.text], clause.term.text
    return wording.term_meanings(base, replace(variable, terms={word: variable.terms[word]}))[0]


def _inputs(base: RuleBase, page: _ReadingSheet) -> None:
    page.line("Inputs", "title")
    if base.most_missing is not None:
        page.line(f"An applicant may lack at most {base.most_missing} of the inputs.")
    headings = ["Input", "Comes from", "May be", "If it is anything else", "If it is missing"]
    page.table(headings, (wording.fact_row(base, fact) for fact in (*base.inputs, *base.lets)))


def _applicants(
    base: RuleBase, sheet: Any, looks: Mapping[str, Any], formulas: RowFormulas, rows: int
) -> None:
    names = [*formulas.inputs, *formulas.results, *formulas.workings]
    title = "Applicant"
    while title.casefold() in map(str.casefold, names):
        title += " name"
    sheet.freeze_panes(1, 1)
    sheet.set_landscape()
    sheet.set_row(0, 2 * _LINE + 2)
    for column, name in enumerate([title, *names]):
        look = "result heading" if name in formulas.results else "heading"
        _write_text(sheet, 0, column, name, looks[look])
    sheet.set_column(0, 0, 14)
    shares = {input.name for input, _ in written_in_percent(base) if not input.unit}
    for column, (name, input) in enumerate(formulas.inputs.items(), 1):
        look = "percent" if input.name in shares else input.type
        sheet.set_column(column, column, min(max(len(name) + 2, 12), 24), looks[look])
        if choices := _choices(input):
            offer = {"validate": "list", "source": choices, "show_error": False}
            sheet.data_validation(1, column, rows, column, offer)
    first = len(formulas.inputs) + 1
    for column, name in enumerate(formulas.results, first):
        wide = name == "note" or name.rstrip("0123456789") == "reason_"
        sheet.set_column(column, column, 36 if wide else 14)
    shown = first + len(formulas.results)
    if formulas.workings:
        sheet.set_column(shown, len(names), 14, None, {"level": 1, "hidden": True})
    sheet.print_area(0, 0, rows, shown - 1)
    sheet.repeat_rows(0)
    sheet.repeat_columns(0)
    for column, formula in enumerate(
        [*formulas.results.values(), *formulas.workings.values()], first
    ):
        shading = looks["result"] if column < shown else None
        for row in range(1, rows + 1):
            sheet.write_formula(row, column, formula.replace(ROW, str(row + 1)), shading, "")


def _choices(input: Input) -> list[str]:
    """A category's values, if Excel's list of up to 255 characters can offer them as they are."""
    values = list(input.values[: len(input.values) - input.has_others])
    plain = all(v.isprintable() and v[:1].isalnum() and not {*v} & {*',"'} for v in values)
    return values if plain and len(",".join(values)) < 250 else []


def _write_text(sheet: Any, row: int, column: int, text: str, look: Any) -> None:
    if text:
        write_text(sheet, row, column, text[:MAX_TEXT], look)
    else:
        sheet.write_blank(row, column, None, look)


def _lines(text: str, width: int) -> int:
    return sum(math.ceil(len(line) / width) or 1 for line in text.split("\n"))

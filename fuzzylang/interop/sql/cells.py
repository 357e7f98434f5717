"""Cells of any type as the engine takes them: NULL where missing, infinite where invalid.

A spelling that is not read here is invalid, so that no row is scored on a guess.
"""

import math
import unicodedata
from collections.abc import Iterable, Iterator
from functools import cache, cached_property

from sqlglot import exp

from fuzzylang.interop.sql.bounds import LARGEST, SMALLEST, Bounds
from fuzzylang.interop.sql.terms import Operand, Term
from fuzzylang.interop.sql.translation import Translator
from fuzzylang.model.rulebase import Input, fold
from fuzzylang.tables.columns import UNLISTED, read_category
from fuzzylang.tables.numbers import BLANKS, plain_number

_NUMBER = "^[-+]?([0-9]+[.]?[0-9]*|[.][0-9]+)(e[-+]?[0-9]{1,4})?$"
_GROUPED = "^-?[1-9][0-9]{0,2}(,[0-9]{3})+([.e][^,]*)?$"
_TEXT_TYPES = ("text", "varchar", "string", "character varying", "character")
_LONGEST_NUMBER = 1000
_LONGEST_QUOTED = 80
_INNER_SPACES = "\t\n\r\xa0\u202f\u3000"


class Column:
    """The column of the table that an input reads. `decimal` is `point`, `comma` or unstated."""

    def __init__(
        self, terms: Translator, input: Input, name: str, alias: str, decimal: str | None
    ) -> None:
        self.terms, self.input, self.sql, self.decimal = terms, input, terms.sql, decimal
        self.raw = terms.leaf((alias, name), exp.column(name, alias, quoted=True))
        self.raw.label = f"{input.name} cell"
        self.typed = self.sql("CAST({0} AS TEXT)", self.raw)
        self.words = [fold(code) for code in input.missing_codes if isinstance(code, str)]

    @cached_property
    def text(self) -> Term:
        """As `fold` gives it, for the letters that matter to this input."""
        text, input = self.typed, self.input
        for old, new in _foldings([*input.values, *self.words, input.unit or ""]):
            text = self.sql("REPLACE({0}, {1}, {2})", text, old, new)
        text = self.sql("LOWER({0})", self._trimmed(text))
        text.label = f"{input.name} text"
        return text

    def has_type(self, *names: str) -> Term:
        return self.terms.among(self.sql(self.terms.dialect.type_name, self.raw), names)

    def is_blank(self) -> Term:
        blank = self.terms.among(self.text, list(dict.fromkeys([*BLANKS, *self.words])))
        return self.sql("{0} IS NULL OR {1}", self.text, blank)

    def number(self) -> Term:
        """Missing codes that are numbers are left for the plan."""
        terms, dialect = self.terms, self.terms.dialect
        branches: list[tuple[Term, Operand]] = []
        if dialect.exact_types:
            exact = self.sql(dialect.exact, self.raw, bounds=Bounds(null=True, nan=True))
            branches.append((self.has_type(*dialect.exact_types), terms.settled(exact)))
        branches.append((self.is_blank(), math.nan))
        if dialect.tested and dialect.name != "sqlite":
            truth = terms.cases([("true", 1.0)], 0.0, self.text)
            branches.append((self.has_type("boolean"), truth))
        value = terms.cases(branches, self._parsed(self._figure()))
        if quoted := [code for word in self.words if (code := plain_number(word)) is not None]:
            value = terms.cases([(terms.among(value, quoted), math.nan)], value)
        return value

    def category(self) -> Term:
        """Every spelling that means something is listed, with what `infer` makes of it."""
        terms, input = self.terms, self.input
        spellings = [*(s for value in input.codes for s in _spellings(value)), *self.words]
        meanings = {text: read_category(input, text) for text in [*spellings, *BLANKS]}
        listed = [(text, code) for text, code in meanings.items() if code >= 0]
        blanks = [text for text, code in meanings.items() if math.isnan(code)]
        missing = self.sql("{0} IS NULL OR {1}", self.text, terms.among(self.text, blanks))
        if codes := self.numeric_codes():
            missing = self.sql("{0} OR {1}", missing, codes)
        code = terms.number(UNLISTED, typed=True)
        if any(" " in value for value in input.codes):
            spaced = [(text, code) for text, code in listed if " " in text]
            code = terms.cases(spaced, code, self._squeezed())
        value = terms.cases([(missing, math.nan)], terms.cases(listed, code, self.text))
        value.bounds = Bounds(UNLISTED, len(input.values) - 1, 1.0, null=True)
        return value

    def numeric_codes(self) -> Term | None:
        """Whether a cell that is not read as a number is a missing code that is one."""
        codes = [code for code in self.input.missing_codes if not isinstance(code, str)]
        return self.terms.among(self._parsed(self.text), codes) if codes else None

    def shown(self) -> Term:
        """The cell as a note quotes it."""
        figure = self._is_number(without_suffix(self.terms, self.text, "%"))
        escaped = self.typed
        for old, new in (("\\", "\\\\"), ('"', '\\"')):
            escaped = self.sql("REPLACE({0}, {1}, {2})", escaped, old, new)
        quoted = self.sql(f"'\"' || SUBSTRING({{0}}, 1, {_LONGEST_QUOTED}) || '\"'", escaped)
        return self.terms.cases([(figure, without_suffix(self.terms, self.text, ".0"))], quoted)

    def _trimmed(self, text: Term) -> Term:
        return self.sql(self.terms.dialect.trim, text, self._spaces)

    @cached_property
    def _spaces(self) -> Term:
        codes = [self._character(chr(code)) for code in range(0x3001) if chr(code).isspace()]
        spaces = self.sql(" || ".join(codes))
        spaces.label = "white space"
        return spaces

    def _character(self, character: str) -> str:
        """A template for a character that cannot be seen. Spark's CHR stops at 255."""
        if self.terms.dialect.name in ("spark", "databricks") and ord(character) > 0xFF:
            return f"DECODE(UNHEX('{character.encode().hex()}'), 'UTF-8')"
        return f"CHR({ord(character)})"

    def _squeezed(self) -> Term:
        text = self.text
        for space in _INNER_SPACES:
            text = self.sql(f"REPLACE({{0}}, {self._character(space)}, ' ')", text)
        for gap in (5, 3, 2, 2):  # which brings any run of up to 38 spaces down to one
            text = self.sql("REPLACE({0}, {1}, ' ')", text, " " * gap)
        return text

    def _bare(self) -> Term:
        """The text without its unit, and with a per cent sign as an exponent."""
        text, unit = self.text, fold(self.input.unit or "")
        units = [unit] if unit else []
        if len(unit) > 3 and unit.isalpha() and unit.endswith("s"):
            units.append(unit[:-1])
        branches = []
        for word in units:
            size, part = len(word), "SUBSTRING({{0}}, {})".format
            ends = self.sql(part(f"LENGTH({{0}}) - {size - 1}") + " = {1}", text, word)
            head = self.sql(f"SUBSTRING({{0}}, 1, ABS(LENGTH({{0}}) - {size}))", text)
            branches.append((ends, self._trimmed(head)))
            for sign in ("", "-"):
                starts = self.sql(part(f"1, {len(sign + word)}") + " = {1}", text, sign + word)
                tail = self._trimmed(self.sql(part(len(sign + word) + 1), text))
                branches.append((starts, self.sql("'-' || {0}", tail) if sign else tail))
        hundredths = self.sql("RTRIM(REPLACE(REPLACE({0}, ' %', '%'), '%', 'e-2 '))", text)
        return self.terms.cases(branches, hundredths)

    def _figure(self) -> Term:
        """The bare text with a decimal point, and without marks between thousands."""
        text, dialect = self._bare(), self.terms.dialect
        text.label = f"{self.input.name} bare"
        if self.decimal == "comma":
            swap = "REPLACE(REPLACE(REPLACE({0}, '.', CHR(1)), ',', '.'), CHR(1), ',')"
            text = self.terms.cases([(self.has_type(*_TEXT_TYPES), self.sql(swap, text))], text)
        if dialect.name == "sqlite":
            whole = self.sql("PRINTF('%,d%%', REPLACE({0}, ',', ''))", text)
            grouped = self.sql("{0} LIKE {1} AND {0} NOT LIKE ({1} || ',%')", text, whole)
        else:
            grouped = self.sql(dialect.matches, text, _GROUPED)
        sure = "{0} LIKE '%,%'" if self.decimal else "({0} LIKE '%,%.%' OR {0} LIKE '%,%,%')"
        figure = self.sql(
            f"CASE WHEN {sure} AND {{1}} THEN REPLACE({{0}}, ',', '') ELSE {{0}} END", text, grouped
        )
        figure.label = f"{self.input.name} figure"
        return figure

    def _is_number(self, text: Term) -> Term:
        if self.terms.dialect.name == "sqlite":  # the comparison converts only a whole number
            return self.sql("CAST({0} AS REAL) = {0}", text)
        return self.sql(self.terms.dialect.matches, text, _NUMBER)

    def _parsed(self, text: Term) -> Term:
        valid, value = self._is_number(text), "CAST({1} AS DOUBLE)"
        if not self.terms.dialect.traps_range:
            return self.sql(f"CASE WHEN {{0}} THEN {value} ELSE {{2}} END", valid, text, math.inf)
        size = "ABS(CAST({1} AS NUMERIC))"
        return self.sql(
            f"CASE WHEN NOT {{0}} OR LENGTH({{1}}) > {_LONGEST_NUMBER} THEN {{2}} "
            f"WHEN {size} > {{3}} THEN {{2}} WHEN {size} < {{4}} / 1.5 THEN 0 ELSE {value} END",
            *(valid, text, math.inf, LARGEST, SMALLEST),
        )


def without_suffix(terms: Translator, figure: Term, suffix: str) -> Term:
    return terms.sql("RTRIM(REPLACE({0} || ' ', {1}, ''))", figure, f"{suffix} ")


def _spellings(value: str) -> Iterator[str]:
    """A listed value and, if it is a whole number, how a column of numbers may spell it."""
    yield value
    if value.removeprefix("-").isdigit():
        yield from (value + ".0", value + ".00")


def _foldings(texts: Iterable[str]) -> list[tuple[str, str]]:
    """Replacements after which a LOWER that knows only ASCII folds any spelling of these texts."""
    wanted = " ".join(map(fold, texts))
    letters = {old: new for old, new in _foldable().items() if new in wanted}
    if "i" in wanted:
        letters["\u0130"] = fold("\u0130")  # which some databases would lower to a plain i
    accented = {c: c for c in sorted(set(wanted)) if not c.isascii()} | letters
    apart = {unicodedata.normalize("NFD", old): new for old, new in accented.items()}
    apart = {old: new for old, new in apart.items() if len(old) > 1}
    return [*sorted(apart.items(), key=lambda pair: -len(pair[0])), *letters.items()]


@cache
def _foldable() -> dict[str, str]:
    letters = (chr(code) for code in range(0x80, 0x1E922) if chr(code).isalpha())
    return {letter: fold(letter) for letter in letters if letter.casefold() != letter}

"""An input's cell as the engine takes it: null where missing, infinite where invalid.

A spelling that is not read here is invalid, so that no row is scored on a guess.
"""

import math
from abc import ABC, abstractmethod
from functools import cached_property, reduce

from sqlglot import exp

from fuzzylang.errors import FuzzyError
from fuzzylang.interop.calculation.builder import FormulaBuilder
from fuzzylang.interop.sql import dates
from fuzzylang.interop.sql.bounds import ValueRange
from fuzzylang.interop.sql.cells import foldings, spellings
from fuzzylang.interop.sql.fragments import Fragment, Operand
from fuzzylang.model.rulebase import Input, fold, squeezed
from fuzzylang.syntax import spelling
from fuzzylang.tables.columns import UNLISTED, garblings, read_category, unlisted
from fuzzylang.tables.numbers import BLANKS, ERRORS, plain_number

_LONGEST_QUOTED = 80
_ANY = ValueRange(null=True)


class InputCell(ABC):
    """A format says how to tell a cell that is a number already, and spells these functions:

    `text` (empty for a blank), `tidy` (in lower case, with single spaces), `substitute`, `length`,
    `substring`, `decimal` and `digits` (the number that text spells, or null), and `figure`.
    """

    def __init__(self, builder: FormulaBuilder, input: Input, header: str) -> None:
        self.builder, self.input, self.header = builder, input, header
        self.raw = builder.leaf(("column", header), exp.column(header, quoted=True))
        self.words = [fold(code) for code in input.missing_codes if isinstance(code, str)]
        self._garbled = sorted({" ".join(text.split()) for text in garblings(input.values)})
        self.codes = [code for code in input.missing_codes if not isinstance(code, str)]

    @abstractmethod
    def number(self) -> Fragment:
        """The cell of a number input."""

    def date(self) -> Fragment:
        """The cell of a date input."""
        return self.written_date()

    def read(self) -> Fragment:
        input, builder = self.input, self.builder
        value = {"number": self.number, "category": self._category, "date": self.date}[input.type]()
        blanks = [code for word in self.words if (code := plain_number(word)) is not None]
        blanks = {"number": blanks, "date": list(dates.coded_days(input))}.get(input.type, [])
        if blanks:
            value = builder.cases([(builder.among(value, blanks), math.nan)], value)
        value.bounds = ValueRange(UNLISTED, math.inf, 1.0, null=True) if input.values else _ANY
        builder.cells.add(value)
        return value

    def shown(self) -> Fragment:
        """The cell as a note quotes it."""
        builder, text = self.builder, self._as_typed
        escaped = self._substituted(text, [("\\", "\\\\"), ('"', '\\"')])
        quoted = builder.sql("'\"' || {0} || '\"'", self._part(escaped, 1, _LONGEST_QUOTED))
        number = self._decimal(self.text)
        return builder.cases([(builder.sql("{0} IS NULL", number), quoted)], builder.figure(number))

    @cached_property
    def _as_typed(self) -> Fragment:
        return self.builder.apply("text", "string", self.raw)

    @cached_property
    def text(self) -> Fragment:
        input = self.input
        known = [*input.values, *self.words, *(cell for cell, _ in input.reads), input.unit or ""]
        known += self._garbled
        # Lower case is right for most letters. Others, such as ß, fold to something else.
        odd = [(old, new) for old, new in foldings(known) if old.lower() != new]
        text = self.builder.apply("tidy", "string", self._substituted(self._as_typed, odd))
        text.label = f"{input.name} text"
        return text

    def written_number(self) -> Fragment:
        """Missing codes that are numbers are left for the plan."""
        builder, text = self.builder, self.text
        unit = fold(self.input.unit or "")
        forms = [unit] if unit else []
        if len(unit) > 3 and unit.isalpha() and unit.endswith("s"):
            forms.append(unit[:-1])
        figure = builder.cases((self._without(form, at) for form in forms for at in (0, 1)), text)
        figure = builder.apply("tidy", "string", figure) if forms else text
        number = self._decimal(self._substituted(figure, [("%", "e-2")]))
        unread = builder.sql("{0} IS NULL OR ABS({0}) >= {1}", number, math.inf)
        plain = builder.cases([(unread, math.inf)], number)
        plain = builder.cases([("true", 1.0), ("false", 0.0)], plain, text)
        blank = builder.among(text, list(dict.fromkeys([*BLANKS, *self.words])))
        return self._declared(builder.cases([(blank, math.nan)], plain))

    def written_date(self) -> Fragment:
        builder, input = self.builder, self.input
        if part := dates.time_directive(input):
            raise FuzzyError(
                f"{builder.dialect.title} cannot hold {part} in the date format of `{input.name}`"
            )
        layouts = list(dates.layouts(input.date_format or "%Y-%m-%d"))
        stamp = builder.cases(map(self._stamp, layouts if input.date_format else layouts[:1]), 0.0)
        stamp = builder.cases([(builder.sql("{0} IS NULL", stamp), 0.0)], stamp)
        stamp.bounds, stamp.label = ValueRange(0, 1e9, 1), f"{input.name} as yyyymmdd"
        blank = builder.among(self.text, [*BLANKS, *self.words, *self._code_spellings])
        return builder.cases([(blank, math.nan)], builder.call(dates.day_number, stamp))

    def _category(self) -> Fragment:
        """Every spelling that means something is listed, with what `infer` makes of it."""
        builder, input, text = self.builder, self.input, self.text
        listed = list(input.codes)[: len(input.values) - input.has_others]
        named = [*listed, *(fold(cell) for cell, _ in input.reads)]
        known = [*(s for value in named for s in spellings(value)), *self.words, *BLANKS]
        known += [*self._code_spellings, *(f"'{word}" for word in named if word[:1] in "-=+@")]
        meanings = {" ".join(word.split()): read_category(input, word) for word in known}
        for word in known:
            if (tidy := " ".join(word.split())) != word and tidy in known:
                raise FuzzyError(
                    f'{builder.dialect.title} cannot tell apart the values "{word}" and "{tidy}" '
                    f"of `{input.name}`, which differ only in their spaces"
                )
        lost = self._has_lost_its_value()
        rest = self._declared(builder.cases([(lost, math.inf)], unlisted(input)))
        blank = builder.among(text, [word for word, code in meanings.items() if math.isnan(code)])
        found = builder.cases(((w, c) for w, c in meanings.items() if c >= 0), rest, text)
        return builder.cases([(blank, math.nan)], found)

    def _has_lost_its_value(self) -> Fragment:
        """Whether the cell is a spreadsheet's error or formula, or text that was not decoded."""
        builder, text = self.builder, self.text
        decoded = self._substituted(text, [("\ufffd", ""), ("\\x", "")])
        return builder.sql(
            "{0} OR {1} = '=' OR {2} = {5} OR {3} < {4}",
            builder.among(text, [*ERRORS, *self._garbled]),
            *(self._part(text, 1, 1), self._part(text, 1, 2)),
            *(builder.apply("length", "double", decoded), self._length, "'="),
            flag=True,
        )

    @property
    def _code_spellings(self) -> list[str]:
        return [text for code in self.codes for text in spellings(spelling.number(code))]

    def _declared(self, otherwise: Fragment) -> Fragment:
        """What the `reads` line makes of the cell."""
        if not self.input.reads:
            return otherwise
        known = [(squeezed(cell), number) for cell, number in self.input.reads]
        return self.builder.cases(known, otherwise, self._substituted(self.text, [(" ", "")]))

    def _without(self, unit: str, after: int) -> tuple[Fragment, Fragment]:
        """Whether the text has this unit before or after it, and the text without it."""
        builder, size = self.builder, len(unit)
        rest = builder.sql("GREATEST({0} - {1}, 0)", self._length, size)
        start = builder.sql("{0} + 1", rest) if after else 1
        found = builder.sql("{0} = {1}", self._part(self.text, start, size), unit)
        return found, self._part(self.text, 1 if after else size + 1, rest)

    def _stamp(self, layout: dates.Layout) -> tuple[Fragment, Fragment]:
        """Whether the text has this layout, and if so its date as the number yyyymmdd."""
        builder, place, tests = self.builder, 1, []
        parts: dict[str, Operand] = {"year": 1900, "month": 1, "day": 1}
        for directive, width in layout:
            piece = self._part(self.text, place, width)
            place += width
            if directive == "%b":
                months = zip(dates.MONTHS.split(), range(1, 13), strict=True)
                parts["month"] = builder.cases(months, subject=piece)
            elif len(directive) == 1:
                tests.append(builder.sql("{0} = {1}", piece, directive.lower()))
            else:
                number = builder.apply("digits", "string", piece, null=True)
                number = builder.apply("number", "double", number, null=True)
                if directive == "%y":
                    century = "CASE WHEN {0} < 69 THEN {0} + 2000 ELSE {0} + 1900 END"
                    number = builder.sql(century, number)
                parts[{"%m": "month", "%d": "day"}.get(directive, "year")] = number
        fits = builder.sql("{0} = {1}", self._length, place - 1)
        fits = reduce(lambda a, b: builder.sql("{0} AND {1}", a, b), tests, fits)
        return fits, builder.sql("{0} * 10000 + {1} * 100 + {2}", *parts.values())

    @property
    def _length(self) -> Fragment:
        return self.builder.apply("length", "double", self.text)

    def _decimal(self, text: Fragment) -> Fragment:
        figure = self.builder.apply("decimal", "string", text, null=True)
        return self.builder.apply("number", "double", figure, null=True)

    def _part(self, text: Fragment, start: Operand, length: Operand) -> Fragment:
        return self.builder.apply("substring", "string", text, start, length)

    def _substituted(self, text: Fragment, pairs: list[tuple[str, str]]) -> Fragment:
        for old, new in pairs:
            text = self.builder.apply("substitute", "string", text, old, new)
        return text

"""The edits that the page's controls make. Each answers with the whole new text."""

from typing import Literal

from fuzzylang.api.portfolio import NewClause, NewInput
from fuzzylang.api.rules import Rules
from fuzzylang.errors import FuzzyError
from fuzzylang.workbench import saving
from fuzzylang.workbench.folder import Folder
from fuzzylang.workbench.routes.applicant import OfApplicant
from fuzzylang.workbench.routing import call
from fuzzylang.workbench.work import Work


class TermNumberEdit(Work, kw_only=True):
    variable: str
    term: str
    place: int
    value: float


class OfRule(Work, kw_only=True):
    """Names a rule by its place. `seen` is its condition on the page, to catch a stale place."""

    rule: int
    seen: str

    def rules(self, folder: Folder) -> Rules:
        rules = super().rules(folder)
        if self.seen not in (each.condition for each in rules.contents().rules[self.rule :][:1]):
            raise FuzzyError("the rules changed at the same moment, so this was not done")
        return rules


class ConclusionEdit(OfRule, kw_only=True):
    place: int
    value: float | str


class ColumnEdit(Work, kw_only=True):
    input: str
    column: str


class OutcomeEdit(Work, kw_only=True):
    column: str
    bad: float | str


class InputToAdd(Work, kw_only=True):
    input: NewInput


class TermToAdd(Work, kw_only=True):
    variable: str
    name: str
    shape: str
    arguments: list[float | str]


class RuleToAdd(Work, kw_only=True):
    clauses: list[NewClause]
    joiner: Literal["and", "or"]
    output: str
    value: float | str
    reason: str


class TestToAdd(OfApplicant, kw_only=True):
    name: str | None = None


def set_term_number(folder: Folder, ask: TermNumberEdit) -> str:
    return _text(ask.rules(folder).with_term_number(ask.variable, ask.term, ask.place, ask.value))


def set_conclusion(folder: Folder, ask: ConclusionEdit) -> str:
    return _text(ask.rules(folder).with_conclusion(ask.rule, ask.value, place=ask.place))


def set_column(folder: Folder, ask: ColumnEdit) -> str:
    return _text(ask.rules(folder).with_column(ask.input, ask.column))


def set_outcome(folder: Folder, ask: OutcomeEdit) -> str:
    return _text(ask.rules(folder).with_outcome(ask.column, ask.bad))


def add_input(folder: Folder, ask: InputToAdd) -> str:
    return _text(ask.rules(folder).with_input(ask.input))


def add_term(folder: Folder, ask: TermToAdd) -> str:
    return _text(ask.rules(folder).with_term(ask.variable, ask.name, ask.shape, ask.arguments))


def add_rule(folder: Folder, ask: RuleToAdd) -> str:
    rules = ask.rules(folder)
    return _text(
        rules.with_rule(ask.clauses, ask.output, ask.value, joiner=ask.joiner, reason=ask.reason)
    )


def remove_rule(folder: Folder, ask: OfRule) -> str:
    return _text(ask.rules(folder).without_rule(ask.rule))


def add_test(folder: Folder, ask: TestToAdd) -> str:
    return _text(ask.rules(folder).with_test(ask.cells(folder), name=ask.name))


def _text(rules: Rules) -> str:
    return saving.as_shown(rules.text)


ROUTES = [
    call(set_term_number),
    call(set_conclusion),
    call(set_column),
    call(set_outcome),
    call(add_input),
    call(add_term),
    call(add_rule),
    call(remove_rule),
    call(add_test),
]

"""The Edit screen: what the text says, and how it does on the table."""

from contextlib import suppress

from fuzzylang.api.texts import mistakes_in
from fuzzylang.errors import FuzzyError
from fuzzylang.workbench.folder import Folder
from fuzzylang.workbench.portfolios import any_portfolio, portfolio
from fuzzylang.workbench.routing import call
from fuzzylang.workbench.work import Work


class OfVariable(Work, kw_only=True):
    variable: str
    ends: tuple[float, float] | None = None


class OfColumn(Work, kw_only=True):
    column: str


def mistakes(folder: Folder, ask: Work) -> list[dict[str, object]]:
    try:
        ask.rules(folder)
    except FuzzyError as error:
        return [{"line": line, "message": message} for line, message in mistakes_in(error)]
    return []


def contents(folder: Folder, ask: Work) -> object:
    return ask.rules(folder).contents()


def drawing(folder: Folder, ask: OfVariable) -> object:
    """A variable's terms over the data, or alone if the table is unusable (`effect` says why)."""
    rules = ask.rules(folder)
    with suppress(FuzzyError, OSError):
        return portfolio(folder, ask, rules).drawing(rules, ask.variable, ends=ask.ends)
    return rules.drawing(ask.variable, ends=ask.ends)


def effect(folder: Folder, ask: Work) -> object:
    """What the edits do to the table's figures, against the saved file if that still loads."""
    rules, saved = ask.rules(folder), None
    with suppress(FuzzyError, FileNotFoundError):
        saved = ask.saved_rules(folder)
    return portfolio(folder, ask, rules).effect(saved, rules)


def firings(folder: Folder, ask: Work) -> object:
    rules = ask.rules(folder)
    return portfolio(folder, ask, rules).firings(rules)


def column(folder: Folder, ask: OfColumn) -> object:
    return any_portfolio(folder, ask, ask.rules_if_valid(folder)).column(ask.column)


ROUTES = [call(mistakes), call(contents), call(drawing), call(effect), call(firings), call(column)]

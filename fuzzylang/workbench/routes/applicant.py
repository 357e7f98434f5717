"""The Try screen: one applicant, from a form or from a row of the table."""

from fuzzylang.errors import FuzzyError
from fuzzylang.render.applicant import applicant_charts
from fuzzylang.workbench.folder import Folder
from fuzzylang.workbench.portfolios import portfolio
from fuzzylang.workbench.routing import call
from fuzzylang.workbench.work import Work

_MOST_CHARTS = 12


class OfRow(Work, kw_only=True):
    row: int


class OfApplicant(Work, kw_only=True):
    applicant: dict[str, str]

    def cells(self, folder: Folder) -> dict[str, str]:
        """The form's fields, read as the chosen table's cells are if it suits the rules."""
        rules = self.rules(folder)
        try:
            table = portfolio(folder, self, rules)
        except FuzzyError:
            return self.applicant
        return table.typed(rules, self.applicant)


def applicant(folder: Folder, ask: OfRow) -> dict[str, str]:
    rules = ask.rules(folder)
    return portfolio(folder, ask, rules).applicant(rules, ask.row)


def explain(folder: Folder, ask: OfApplicant) -> object:
    return ask.rules(folder).explain(ask.cells(folder)).to_dict()


def explain_charts(folder: Folder, ask: OfApplicant) -> list[dict[str, object]]:
    """The charts of an explanation. They have their own route, since drawing is slower."""
    found = ask.rules(folder).explain(ask.cells(folder))
    return [
        {"name": chart.name, "title": chart.title, "notes": chart.notes, "svg": chart.inline()}
        for chart in list(applicant_charts(found.base, found))[-_MOST_CHARTS:]
    ]


ROUTES = [call(applicant), call(explain), call(explain_charts)]

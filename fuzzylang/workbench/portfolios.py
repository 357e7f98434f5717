"""The table that the page has chosen, kept in memory from one request to the next."""

import threading
from collections.abc import Hashable

from fuzzylang.api.portfolio import Portfolio
from fuzzylang.api.rules import Rules
from fuzzylang.errors import FuzzyError, listing
from fuzzylang.workbench.folder import Folder, stamp
from fuzzylang.workbench.work import Work

_MOST_KEPT = 2

_kept: dict[Hashable, tuple[Portfolio, object]] = {}
_lock = threading.Lock()


class LacksColumns(FuzzyError):
    """The table lacks a column for some input. The page then lets the user match them up."""


def portfolio(folder: Folder, work: Work, rules: Rules) -> Portfolio:
    """The table, if it has a column for each of the rules' inputs."""
    found = any_portfolio(folder, work, rules)
    if lacking := found.lacking(rules):
        names = listing((f"`{name}`" for name in lacking), "and", limit=4)
        raise LacksColumns(f"{work.table} has no column, or more than one, for {names}")
    return found


def any_portfolio(folder: Folder, work: Work, rules: Rules | None) -> Portfolio:
    """The chosen table, even if it lacks columns that the rules need.

    It is read again if the file has changed, or if those columns may be on another sheet or row.
    """
    path = work.data(folder)
    key = (path, stamp(path), repr(work.reading), work.file)
    wanted = {input.column for input in rules.base.inputs} if rules else set()
    with _lock:
        found, opened_for = _kept.pop(key, (None, None))
        if found is None or (rules and wanted != opened_for and found.lacking(rules)):
            found, opened_for = Portfolio(path, rules, **work.options), wanted
        _kept[key] = found, opened_for
        for old in list(_kept)[:-_MOST_KEPT]:
            del _kept[old]
        return found

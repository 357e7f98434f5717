"""What a table of applicants shows: idle rules, rows without a result, and undeclared codes."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from fuzzylang.analysis.check.bands import band_slips
from fuzzylang.analysis.check.checker import Checker
from fuzzylang.analysis.check.codes import Tally
from fuzzylang.analysis.check.usage import Findings
from fuzzylang.analysis.search.probes import Applicant, spelt
from fuzzylang.engine.graph import Graph
from fuzzylang.engine.plan import Floats
from fuzzylang.engine.runner import Runner
from fuzzylang.engine.scorer import Scorer
from fuzzylang.engine.status import State, missing_limit
from fuzzylang.errors import counted, listing
from fuzzylang.model.operators import at_least
from fuzzylang.model.primitives import Value, both, either
from fuzzylang.model.rulebase import Input, Output, RuleBase
from fuzzylang.syntax import nodes, spelling
from fuzzylang.syntax.diagnostics import Diagnostic, warning
from fuzzylang.syntax.source import Span
from fuzzylang.tables.cells import show_cell
from fuzzylang.tables.results import WHOLE_ROW, Scored, score_table
from fuzzylang.tables.table import Table

_MOST_VALUES = 4_000_000
_CAUSES = {
    State.INVALID: ("{} cannot be read", "correct the cells, or list them under `missing codes`"),
    State.OUTSIDE: ("{} is outside what it allows", "widen it, or add a `when outside` line"),
    State.MISSING: ("{} is missing", "add a `when missing` line, or correct the cells"),
    State.NO_RULE_FIRED: ("no rule fires for {}", "add a rule for them, or a `default`"),
}


def in_data(base: RuleBase, table: Table, whole: Scored | None = None) -> Findings:
    """The findings on a table, read a batch at a time unless the `whole` is scored already."""
    scorer = Scorer(base)
    idle, unscored = IdleRules(scorer.graph), Unscored(base)
    tallies = {input.name: Tally() for input in base.inputs if input.type == "number"}
    fractional: set[str] = set()
    for scored in [whole] if whole else score_table(scorer, table):
        idle.add(scored.inputs, len(scored.batch))
        unscored.add(scored)
        for name, tally in tallies.items():
            tally.add(cells := scored.inputs[name])
            if (np.floor(cells) < cells).any():
                fractional.add(name)
    yield from unscored.findings(table.name)
    with np.errstate(all="ignore"):
        checker = Checker(base, scorer.graph)
        slips = list(band_slips(checker, fractional)) if fractional else []
    yield from slips
    breakpoints = checker.breakpoints
    for input in (input for input in base.inputs if input.name in tallies):
        yield from _codes(
            input, tallies[input.name], breakpoints.get(nodes.Name(input.name), set())
        )
    if not unscored.rows:
        message = f"{table.name} has no rows to check against"
        yield warning("no-data", Span(0, 0), message, "give a table with applicants in it")
    elif idle.rows:
        for rule in idle.rules():
            message = (
                f"this rule fires on none of the {counted(idle.rows, 'usable row')} of {table.name}"
            )
            hint = "check its units and cut-offs against the data; it may only guard a rare case"
            yield warning("idle-rule", rule.span, message, hint)


class IdleRules:
    """Finds the rules that fire on no row. One seen to fire is not worked out for later rows."""

    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self._fires: dict[Span, Value] = {}
        self.rows = 0
        for output in graph.base.outputs:
            failed = (graph.readings[name].failed for name in graph.base.reads[output.name])
            usable = 1.0 - either(graph.stopped, *failed)
            for rule, _, _, strength in graph.firings[output.name]:
                fires = at_least(strength, 0.5) if output.kind.first_rule_decides else strength > 0
                self._fires[rule.span] = either(
                    self._fires.get(rule.span, 0.0), both(fires, usable)
                )
        self._run = self._runner()

    def add(self, columns: Mapping[str, Floats], rows: int) -> None:
        start = 0
        while start < rows:
            stop = min(start + _MOST_VALUES // len(self._run.plan.results) + 1, rows)
            found = self._run(
                {name: cells[start:stop] for name, cells in columns.items()}, stop - start
            )
            self.rows += int(np.sum(found.pop(None) == 0))
            idle = {span: self._fires[span] for span in self._fires if not found[span].any()}
            if len(idle) < len(self._fires):
                self._fires = idle
                self._run = self._runner()
            start = stop

    def rules(self) -> list[nodes.Rule]:
        return [rule for rule in self._graph.base.rules if rule.span in self._fires]

    def _runner(self) -> Runner[Span | None]:
        wanted: dict[Span | None, Value] = {None: self._graph.stopped}
        return Runner(self._graph.plan(wanted | self._fires))


class Unscored:
    """For each variable and cause, how many rows it leaves unscored, and the first of them."""

    def __init__(self, base: RuleBase) -> None:
        self._base, self._limit = base, missing_limit(base.most_missing)
        self._counts: Counter[tuple[str, State]] = Counter()
        self._firsts: dict[tuple[str, State], tuple[str, tuple[Applicant, ...]]] = {}
        self.rows = 0

    def add(self, scored: Scored) -> None:
        found = np.unique(scored.scores.pattern, return_index=True, return_counts=True)
        patterns, firsts, counts = (part.tolist() for part in found)
        for row, pattern, count in sorted(zip(firsts, patterns, counts, strict=True)):
            for cause in self._causes(scored.scores.remarks[pattern].states):
                self._counts[cause] += count
                if cause not in self._firsts:
                    self._firsts[cause] = self._first(scored, row, *cause)
        self.rows += len(scored.batch)

    def _causes(self, states: Sequence[tuple[str, State]]) -> list[tuple[str, State]]:
        """The states that stopped a row. Past `at most N missing`, allowed blanks are left out."""
        allowed = []
        if (self._limit, State.MISSING) in states:
            allowed = [
                (i.name, State.MISSING) for i in self._base.inputs if i.when_missing != "stop"
            ]
        return [each for each in states if each[1] > State.DEFAULT and each not in allowed]

    def findings(self, table: str) -> Findings:
        for (name, state), count in self._counts.items():
            first, example = self._firsts[name, state]
            cause, hint = _CAUSES[state]
            variable = self._base.variables.get(name)
            if name == self._limit:
                cause, hint = f"they lack {name}", "correct the cells, or raise `at most`"
            elif variable is None:
                cause, hint = "they cannot be split into cells", "correct those lines"
            elif isinstance(variable, Output) and state == State.MISSING:
                hint = (
                    "it needs a value that is unknown, or its arithmetic fails: `explain` the row"
                )
            message = (
                f"{count:,} of {counted(self.rows, 'row')} in {table} cannot be scored: "
                f"{cause.format(f'`{name}`')}, first in {first}"
            )
            span = variable.node.name.span if variable else Span(0, 0)
            yield replace(warning("unscored-rows", span, message, hint), example=example)

    def _first(
        self, scored: Scored, row: int, name: str, state: State
    ) -> tuple[str, tuple[Applicant, ...]]:
        where = f"row {self.rows + row + 1:,}"
        if name == WHOLE_ROW:
            return where, ()
        cells = {input.name: _cell(scored, input, row) for input in self._base.inputs}
        quotes = name in cells and state != State.MISSING
        return f"{where} ({show_cell(cells[name])})" if quotes else where, (cells,)


def _cell(scored: Scored, input: Input, row: int) -> float | str | None:
    cell = float(scored.inputs[input.name][row])
    if math.isinf(cell) or (input.values and cell < 0):
        return str(scored.batch.text(scored.encoder.columns[input.name])[row])
    return spelt(input, cell)


def _codes(input: Input, tally: Tally, breakpoints: set[float]) -> list[Diagnostic]:
    """A warning on likely codes, other than the missing codes and breakpoints that the file has."""
    likely = {
        c: n for c, n in tally.likely().items() if c not in (*input.missing_codes, *breakpoints)
    }
    if not likely:
        return []
    found = listing(
        (f"{spelling.number(c)} in {counted(n, 'row')}" for c, n in likely.items()), "and"
    )
    message = (
        f"`{input.name}` has {found}, which may be a code for no value: "
        f"its other numbers run from {tally.low:g} to {tally.high:g}"
    )
    codes = ", ".join(map(spelling.cell, (*input.missing_codes, *likely)))
    return [
        warning(
            "special-code", input.node.name.span, message, f"if so, write `missing codes {codes}`"
        )
    ]

"""Moving the peaks of a file's seasons to where the new population has them."""

import calendar
import cmath
import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import timedelta
from typing import NamedTuple, cast

import numpy as np

from fuzzylang.analysis.outcomes.ranking import upstream
from fuzzylang.analysis.search.breakpoints import EPOCH
from fuzzylang.analysis.search.rounding import roundest
from fuzzylang.errors import listing
from fuzzylang.learn.arrays import Floats, Rows
from fuzzylang.learn.fitting.ridge import Loss, newton
from fuzzylang.learn.refit import trimming
from fuzzylang.learn.refit.objective import Objective, Problem
from fuzzylang.learn.refit.observed import Observed
from fuzzylang.learn.refit.parameters import Parameter, ParameterRole, find_parameters, rewrite
from fuzzylang.learn.refit.safety import SafetyCheck
from fuzzylang.learn.refit.transfer.inputs import with_capped_blanks
from fuzzylang.learn.refit.transfer.records import ComplexRule
from fuzzylang.model import literals
from fuzzylang.model.build import build
from fuzzylang.model.expressions import names_in
from fuzzylang.model.rulebase import Input, RuleBase
from fuzzylang.syntax import edits, nodes, spelling
from fuzzylang.tables import dates

# The log-likelihood that a move must gain, beyond what the best of so many would by chance.
_MARGIN = 3.5


class _Move(NamedTuple):
    """The peaks at `places` come later by `shift`."""

    net_gain: float
    places: list[int]
    shift: float


def with_moved_peaks(
    observed: Observed, base: RuleBase, rows: Rows, subsets: Rows
) -> tuple[RuleBase, list[str]]:
    """The file with each move of a peak that clearly pays in most subsets, and notes on them.

    The peaks of one season are tried together, as when a market lies in another climate, and then
    each alone.
    """
    found = find_parameters(base, observed.fitted_output)
    if not (peaks := [p for p in found if p.role is ParameterRole.PEAK]):
        return base, []
    problem = observed.problem(base, peaks, rows)
    seasons: dict[tuple[str, float], list[int]] = {}
    for place, peak in enumerate(peaks):
        seasons.setdefault((base.source[_time(base, peak).span], _period(peak)), []).append(place)
    groups = [(places, _MARGIN + math.log(len(seasons))) for places in seasons.values()]
    groups += [([place], _MARGIN + 1 + math.log(len(peaks))) for place in range(len(peaks))]
    values, moves = problem.start.copy(), []
    while groups:
        tried = [_move(problem, values, *group, subsets) for group in groups]
        if (best := max(tried)).net_gain <= 0:
            break
        values[best.places] += best.shift
        moves.append(best)
        del groups[tried.index(best)]
    if not moves:
        return base, []
    notes = [_said(peaks, move) for move in moves]
    moved = build(rewrite(base.source, peaks, values))
    peak, shift = peaks[moves[0].places[0]], moves[0].shift
    names = {name.text for name in names_in(_time(base, peak))}
    names |= upstream(base, *names)
    if trimming.broken_expectations(moved, base):
        moved = build(edits.apply(moved.source, _restated(moved, names, shift, _period(peak))))
        notes.append("the tests' applicants are moved with the season")
    # Over a whole period a moved peak keeps the output's scale, whatever months these rows have.
    whole_period = replace(observed, prediction=replace(observed.prediction, kept_scales=()))
    safety = SafetyCheck(base, whole_period)
    if why := safety.objection(moved.source):
        moved = build(with_capped_blanks(moved, names, observed))
        if safety.objection(moved.source):
            return base, [f"did not move {problem.labels(problem.moved(values))}: {why}"]
    return moved, notes


def _said(peaks: Sequence[Parameter], move: _Move) -> str:
    own = [peaks[place] for place in move.places]
    labels = (peak.label.removeprefix(spelling.name(peak.variable)) for peak in own)
    terms = listing((f"`{label.removesuffix(' peak').strip()}`" for label in labels), "and", 8)
    period, way = _period(own[0]), "later" if move.shift > 0 else "earlier"
    return f"moved the peak of {terms} {way} by {abs(move.shift):g}, in a period of {period:g}"


def _move(
    problem: Problem, values: Floats, places: list[int], penalty: float, subsets: Rows
) -> _Move:
    """The shift of these peaks that best fits the rows, and its gain less the `penalty`."""
    objective = Objective(problem, np.arange(len(subsets)))
    period, own = _period(problem.parameters[places[0]]), np.isin(np.arange(len(values)), places)
    now, later, opposite, earlier = (
        objective.scores(values + own * period * quarter / 4) for quarter in range(4)
    )
    lines = np.array([now - opposite, later - earlier]) / 2
    rest = (now + later + opposite + earlier) / 4
    loss, unit = _in_log_odds(problem.loss, now)
    if not np.isfinite(lines).all() or not lines.any():
        return _Move(0.0, places, 0.0)
    design = np.array([np.ones(len(rest)), rest - rest.mean()]) / unit
    fit, _ = newton(design, loss, np.array([0.0, 1e-3]))
    rule = ComplexRule.of(lines / unit, *loss.slopes(fit @ design), subsets)
    gain = rule.gain - max(rule.combined.real, 0) ** 2 * rule.information / 2
    angle, error = cmath.phase(rule.combined), (2 * rule.gain + 1) ** -0.5
    if not rule.holds_in_most(rule.combined - max(rule.combined.real, 0)):
        return _Move(0.0, places, 0.0)
    ends = (period * (angle + side * min(error, abs(angle)) / 2) / math.tau for side in (-1, 1))
    return _Move(gain - penalty, places, float(roundest(*ends)))


def _in_log_odds(loss: Loss, scores: Floats) -> tuple[Loss, float]:
    """A loss that is minus a log-likelihood, and the unit of its scores."""
    if loss.binary:
        return loss, 1.0
    error = float((loss.y - scores).std()) or 1.0
    return Loss(loss.y / error, loss.weight, binary=False), error


def _period(peak: Parameter) -> float:
    return round(peak.high - peak.low, 9)


def _time(base: RuleBase, peak: Parameter) -> nodes.Node:
    """The first argument of the peak's `season`."""
    phases = (term.phase for term in base.variables[peak.variable].terms.values())
    return next(cast(nodes.Call, p) for p in phases if p and p.span in peak.owners).arguments[0]


def _restated(base: RuleBase, names: set[str], shift: float, period: float) -> Iterator[edits.Edit]:
    """Edits that move the tests' values of these inputs on by the nearest whole step."""
    steps = round(shift)
    for node in (node for test in base.tests for node in test.node.walk()):
        if isinstance(node, nodes.Assignment) and node.value and node.name.text in names:
            cell = literals.cell(node.value)
            if cast(Input, base.variables[node.name.text]).type == "date":
                if (day := dates.by_spelling(str(cell), "dmy")) < math.inf:
                    yield edits.Edit(node.value.span, spelling.text(_months_later(day, steps)))
            elif not isinstance(cell, str) and 0 <= cell <= period:
                yield edits.Edit(
                    node.value.span, spelling.number((cell + steps) % period or period)
                )


def _months_later(day: float, months: int) -> str:
    old = EPOCH + timedelta(day)
    year, month = divmod(12 * old.year + old.month - 1 + months, 12)
    last = calendar.monthrange(year, month + 1)[1]
    return old.replace(year, month + 1, min(old.day, last)).isoformat()

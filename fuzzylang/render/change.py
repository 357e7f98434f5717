"""Pictures of a diff: old and new shapes together, and the rows that move between values."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import groupby

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba

from fuzzylang.analysis.diff.records import Diff, OutputImpact, TermPair
from fuzzylang.analysis.outcomes.approval import best_first
from fuzzylang.analysis.records import quoted
from fuzzylang.model.rulebase import Output, RuleBase, Term, Variable
from fuzzylang.model.shapes import Among, Shape
from fuzzylang.render.pictures import GREEN, GREY, RED, Chart, Picture
from fuzzylang.render.scales import Scale, marks_of, name_ticks
from fuzzylang.render.terms import Curve, colour, curves_chart

_MOST_VALUES = 12


def change_picture(found: Diff) -> Picture:
    return Picture(list(change_charts(found)))


def change_charts(found: Diff) -> Iterator[Chart]:
    for output in found.impact.outputs if found.impact else ():
        if output.changed and 0 < len(values := _values(found, output)) <= _MOST_VALUES:
            note = "Rows by old and new value. Red is a move to worse, and green to better."
            draw, size = (
                partial(_draw_migrations, output, values),
                max(2.6, 0.9 + 0.25 * len(values)),
            )
            yield Chart(
                f"moves:{output.name}", f"Who moves: {output.name}", draw, [note], 3.3, size
            )
    for _, pairs in groupby(found.terms, lambda pair: pair.variable):
        changed = [pair for pair in pairs if pair.moved or not (pair.old and pair.new)]
        if chart := changed and _overlay(found, changed):
            yield chart


def _overlay(found: Diff, pairs: list[TermPair]) -> Chart | None:
    """One variable's changed terms, with old and new shapes on the same axes."""
    before = found.old.variables.get(pairs[0].old_variable or "")
    after = found.new.variables.get(pairs[0].variable)
    base, variable = (found.new, after) if after else (found.old, before)
    assert variable
    curves: list[Curve] = []
    notes = [] if variable.values else ["Old shapes are dotted, and new ones solid."]
    for at, pair in enumerate(pairs):
        if before and pair.old and (shape := _on_new_variable(pair.old.shape, before, variable)):
            look = {"color": colour(at), "linestyle": (0, (1, 1.2)), "markerfacecolor": "white"}
            curves.append((shape, f"old {pair.old.name}", look))
        if pair.new and pair.new.shape:
            curves.append((pair.new.shape, f"new {pair.new.name}", {"color": colour(at)}))
        notes.append(f"{_line(found.old, pair.old)} → {_line(found.new, pair.new)}")
    marks = marks_of(term for pair in pairs for term in (pair.old, pair.new) if term)
    if before and before.range != variable.range:
        variable = replace(variable, range=None)
    chart = curves_chart(Scale(base, variable, marks), variable.label, curves, notes[:9])
    return chart if curves else None


def _on_new_variable(shape: Shape | None, old: Variable, new: Variable) -> Shape | None:
    """An old shape on the new variable, whose values may have another order, or be gone."""
    if not shape or old.type != new.type:
        return None
    if not isinstance(shape, Among):
        return shape
    grades = dict(zip(old.codes, shape.parameters, strict=True))
    return Among(tuple(grades.get(value, 0.0) for value in new.codes))


def _line(base: RuleBase, term: Term | None) -> str:
    return quoted(base, term.node) if term else "none"


def _values(found: Diff, output: OutputImpact) -> list[str | None]:
    """The output's values from best to worst, then those only in the old file, then None."""
    seen = dict.fromkeys(value for move in output.moves for value in (move.old, move.new))
    own = found.new.variables.get(output.name)
    listed = best_first(own) if isinstance(own, Output) else ()
    return [*listed, *sorted(seen.keys() - set(listed), key=lambda v: (v is None, v or ""))]


def _draw_migrations(output: OutputImpact, values: list[str | None], axes: Axes) -> None:
    tints = np.zeros((len(values), len(values), 4))
    most = max((move.rows for move in output.moves if move.old != move.new), default=1)
    for move in output.moves:
        old, new = values.index(move.old), values.index(move.new)
        depth = 0.12 if old == new else 0.15 + 0.45 * move.rows / most
        level = old == new or move.old is None
        tints[old, new] = to_rgba(GREY if level else RED if new > old else GREEN, depth)
        size = min(9, 45 / len(values))
        axes.text(new, old, f"{move.rows:,}", ha="center", va="center", size=size)
    axes.imshow(tints, aspect="auto", interpolation="none")
    for axis in (axes.xaxis, axes.yaxis):
        name_ticks(axis, ["no result" if value is None else value for value in values])
    axes.set(xlabel="new", ylabel="old")

"""Inputs for new rules to read, under the same screening as `learn` gives a column."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np

from fuzzylang.engine.scorer import Scorer
from fuzzylang.errors import FuzzyError, option
from fuzzylang.learn.data.feature import Feature
from fuzzylang.learn.data.quantiles import knots
from fuzzylang.learn.data.selection import Wishes, select
from fuzzylang.learn.data.suspects import named_for_after_the_loan
from fuzzylang.learn.fitting.screening import too_strong
from fuzzylang.learn.fitting.training_set import TrainingSet
from fuzzylang.learn.refit.blanks import Substitutions
from fuzzylang.learn.refit.constraints import known_numbers
from fuzzylang.learn.refit.observed import Observed
from fuzzylang.learn.writing import naming
from fuzzylang.learn.writing.inputs import input_lines, value_text
from fuzzylang.model.build import build
from fuzzylang.model.rulebase import Input, RuleBase
from fuzzylang.syntax import edits, nodes, spelling
from fuzzylang.syntax.source import Source, Span
from fuzzylang.tables.cells import show_cell
from fuzzylang.tables.columns import Encoder
from fuzzylang.tables.table import Batch, Table


def with_inputs(
    base: RuleBase, table: Table, batch: Batch, names: Sequence[str], keep: Sequence[str]
) -> RuleBase:
    """The file with an input for each of these columns. A protected one must be in `keep`."""
    read = Encoder(base, table).columns.values()
    wanted = [header for header in dict.fromkeys(map(table.find, names)) if header not in read]
    if not wanted:
        return base
    kept = [table.find(name) for name in keep]
    wishes = Wishes(
        sheet={}, dropped=(), kept=kept, needed=wanted, as_categories=(), by=None, accepts_all=False
    )
    taken, wished = (
        naming.UniqueNames({*base.variables, *naming.OUTPUTS}),
        naming.input_names(wanted),
    )
    features = [
        column.feature(taken.take(wished[header]), np.arange(len(batch)))
        for header, column in select(table, batch, wanted, wishes).usable.items()
    ]
    return declaring(base, features, {})


def declaring(
    base: RuleBase, features: Sequence[Feature], terms: Mapping[str, Sequence[str]]
) -> RuleBase:
    """The file with an input for each feature. `terms` has, by name, any lines to put under it."""
    blocks = (("", *input_lines(f), *terms.get(f.name, ())) for f in features)
    lines = "\n".join(line for block in blocks for line in block).split("\n")
    last = (base.inputs or base.outputs)[-1].node
    added = edits.add_after(base.source, (last, *last.lines)[-1], lines)
    return build(edits.apply(base.source, [added, *_given_in_tests(base, features)]))


def with_capped_blanks(base: RuleBase, names: Collection[str], observed: Observed) -> Source:
    """The file with a blank in each of these inputs scored as the best value that does no better
    than the known values do on average."""
    for name in (each.name for each in base.inputs if each.name in names):
        variable = base.variables[name]
        assert isinstance(variable, Input)
        if variable.when_missing == "use" and (fill := _capped_fill(base, variable, observed)):
            line = next(each for each in variable.node.lines if _is_fill(base, each))
            base = build(
                edits.apply(base.source, [edits.Edit(line.span, f"when missing use {fill}")])
            )
    return base.source


def _is_fill(base: RuleBase, line: nodes.Line) -> bool:
    return base.source[line.span].startswith("when missing")


def _capped_fill(base: RuleBase, variable: Input, observed: Observed) -> str:
    """The text of a fill that keeps a blank to its cap, or "" if the present one does."""
    known = known_numbers(variable, observed.scored.inputs[variable.name])
    if variable.values:
        values = np.arange(len(variable.values) - variable.has_others, dtype=np.float64)
    else:
        values = np.union1d(knots(known), [known.min(), known.max()])
    cases = [(variable.name, value) for value in (np.nan, variable.fill, *values.tolist())]
    blank, filled, *gains = Substitutions(base, observed).gains(Scorer(base), cases)
    if blank <= 0:
        return ""
    excess = np.array(gains) + blank - filled
    best = np.where(excess <= 0, excess, -np.inf).argmax() if excess.min() <= 0 else excess.argmin()
    feature = Feature(
        name=variable.name,
        column=variable.column,
        x=known,
        missing=np.isnan(known),
        fill=variable.fill,
        values=variable.values,
        date=variable.type == "date",
    )
    return value_text(float(values[best]), feature)


def refuse_leaks(
    training: TrainingSet, old: RuleBase, new: RuleBase, kept: Collection[str]
) -> None:
    """An added input that looks like a leak is an error, unless its column is among the `kept`."""
    added = {
        spelling.name(each.name): each.column
        for each in new.inputs
        if each.name not in old.variables and each.column not in kept
    }
    if not added:
        return
    features = [replace(feature, column=feature.name) for feature in training.features]
    strong = too_strong(features, [training.loss], training.groups)
    for name, header in added.items():
        late = "its name is for a time after the loan was made"
        if why := late if named_for_after_the_loan(header) else strong.get(name):
            raise FuzzyError(
                f"{show_cell(header)} may leak the outcome: {why}\n"
                f"  hint: if it is known when a loan is decided, add {option('keep', header)}"
            )


def _given_in_tests(base: RuleBase, features: Sequence[Feature]) -> Iterator[edits.Edit]:
    """Give each test's applicant the usual value of each new input."""
    text = ""
    for feature in features:
        text += f", {feature.name} = {value_text(feature.fill, feature)}"
    for test in base.tests:
        if given := [line for line in test.node.lines if isinstance(line, nodes.Given)]:
            end = given[-1].assignments[-1].span.end
            yield edits.Edit(Span(end, end), text)

"""`learn --start`: the GA-FNN paper's path from an expert's rules to fitted ones.

The file is first widened. It gets an input and a term for each lawful column that it does not read,
and a promise for each direction that it keeps already. The tuner then adds rules and moves numbers,
and whatever no rule came to use is taken out again.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from fuzzylang.analysis.check import promise_verdicts
from fuzzylang.analysis.outcomes.ranking import known_sign, upstream
from fuzzylang.errors import FuzzyError, counted
from fuzzylang.learn.data.dataset import Dataset
from fuzzylang.learn.data.feature import Feature
from fuzzylang.learn.data.target import NUMBER
from fuzzylang.learn.fitting import meanings
from fuzzylang.learn.fitting.directions import Direction, directions
from fuzzylang.learn.fitting.model import FittedTerm
from fuzzylang.learn.fitting.ridge import Loss
from fuzzylang.learn.fitting.sampling import sampled, standardised
from fuzzylang.learn.fitting.training_set import TrainingSet
from fuzzylang.learn.methods.bins import with_named_grades
from fuzzylang.learn.methods.ga_fnn.terms import Family, written
from fuzzylang.learn.methods.ga_fnn.variables import Variables, best_clause, variables
from fuzzylang.learn.refit import trimming
from fuzzylang.learn.refit.header import with_record
from fuzzylang.learn.refit.observed import Observed
from fuzzylang.learn.refit.parameters import terms_used
from fuzzylang.learn.refit.results import Tuned
from fuzzylang.learn.refit.settings import TuneSettings
from fuzzylang.learn.refit.transfer.inputs import declaring
from fuzzylang.learn.refit.tuning.run import improved
from fuzzylang.learn.stages import Progress
from fuzzylang.learn.writing import naming
from fuzzylang.learn.writing.text import term_line
from fuzzylang.model.build import build
from fuzzylang.model.rulebase import Output, RuleBase
from fuzzylang.syntax import edits, spelling
from fuzzylang.syntax.source import Span
from fuzzylang.tables.columns import Encoder

_MOST_ROWS = 20_000
_MOST_OFFERED = 20


@dataclass(frozen=True)
class Widening:
    """The shape of new terms, and the most inputs that the file may come to have."""

    family: Family
    max_inputs: int | None


def started_from(
    expert: RuleBase, data: Dataset, settings: TuneSettings, widening: Widening, progress: Progress
) -> Tuned:
    """The expert's file with better rules and numbers. Its other lines stay as they were."""
    output = Observed.read(expert, data.table, settings, through_cutoffs=True).fitted_output
    names = {header: name for name, header in Encoder(expert, data.table).columns.items()}
    train = _training_set(expert, data, names)
    ways = directions(train) if len(data.target.to_estimate()) == 1 else {}
    sign = 1 if data.target.kind is NUMBER else known_sign(output) * data.target.kind.worse
    wider = expert
    if sign and settings.add_rules and output.kind.has_rules and not output.values:
        new = tuple(feature for feature in train.features if feature.name not in expert.variables)
        wider = _with_inputs(expert, replace(train, features=new), ways, widening)
    wider = _with_promises(wider, expert, output, ways if sign else {}, sign, train.monotone)
    observed = Observed.read(wider, data.table, settings, through_cutoffs=True)
    found = improved(observed, wider, settings, progress)
    if not found.changed:
        return replace(found, original=expert, base=expert)
    base, comparison = _without_unused(found.base, expert), found.comparison
    record = f"Improved by ga-fnn on {counted(len(observed.usable) - comparison.held_out, 'row')}."
    base = with_record(base, observed, record, comparison.after, comparison.held_out)
    return replace(found, original=expert, base=base)


def _training_set(expert: RuleBase, data: Dataset, names: Mapping[str, str]) -> TrainingSet:
    """The usable columns, under the names that the file has for them or could give them."""
    free = naming.UniqueNames({*expert.variables, *naming.OUTPUTS})
    wished = naming.input_names([header for header in data.columns if header not in names])
    names = {**names, **{header: free.take(name) for header, name in wished.items()}}
    kind, rows = data.target.kind, data.rows
    return TrainingSet(
        features=tuple(column.feature(names[h], rows) for h, column in data.columns.items()),
        loss=Loss(data.target.to_estimate()[0][rows], data.weight[rows], kind.estimates_chances),
        groups=data.groups[rows],
        max_rules=1,
        monotone={names[h]: sign * (kind.worse or 1) for h, sign in data.monotone.items()},
        worse=kind.worse,
    )


def _with_inputs(
    expert: RuleBase, new: TrainingSet, ways: Mapping[str, Direction], widening: Widening
) -> RuleBase:
    """The file with the most telling of these features declared, each with one term."""
    room = (widening.max_inputs or len(expert.inputs) + _MOST_OFFERED) - len(expert.inputs)
    if not new.features or room < 1:
        return expert
    part = sampled(standardised(new)[0], _MOST_ROWS)
    offered = variables(part, ways, max_lets=0)
    ranked = sorted(part.features, key=lambda feature: -offered.gains[feature.name])
    terms = {f.name: term for f in ranked if (term := _term(f, part, offered, widening.family))}
    features = [_capped(f, part, offered) for f in ranked if f.name in terms][:room]
    lines = {
        f.name: [term_line(naming.term_names([term], f)[term], term, f)]
        for f in features
        if (term := terms[f.name])
    }
    return declaring(expert, features, lines) if features else expert


def _term(
    feature: Feature, train: TrainingSet, offered: Variables, family: Family
) -> FittedTerm | None:
    """A category's grades, or a number's best ramp. A category of past delinquency has none, since
    the tuner could reward one of its values."""
    if feature.values:
        graded = offered.additive.graded.get(feature.name)
        if not graded or meanings.delinquent_values(feature)[0]:
            return None
        return with_named_grades([(graded,)], train.worse)[0][0].term
    binned = offered.signs.binned[feature.name]
    ramp = best_clause(binned, train.loss, np.full(len(train.groups), train.loss.level)).ramp
    return written(family, ramp) if ramp else None


def _capped(feature: Feature, train: TrainingSet, offered: Variables) -> Feature:
    """The feature with a blank scored as its worst value, however the tuner then moves its term."""
    if not (feature.scores_blanks and feature.capped and train.worse):
        return feature
    if (graded := offered.additive.graded.get(feature.name)) and graded.term:
        listed = graded.term.numbers[: len(feature.values) - feature.others]
        return replace(feature, blank_fill=float(np.argmax(train.worse * np.array(listed))))
    way, knots = (
        offered.signs.directions.get(feature.name),
        offered.signs.binned[feature.name].knots,
    )
    return replace(feature, blank_fill=float(knots[-1 if way and way.sign == train.worse else 0]))


def _with_promises(
    wider: RuleBase,
    expert: RuleBase,
    output: Output,
    ways: Mapping[str, Direction],
    sign: int,
    required: Mapping[str, int],
) -> RuleBase:
    """The file with an `expect` line for each number that it is proved to follow in one direction.

    That is the data's direction, if it has one. With a `sign` of 1 the output rises with the
    estimate, and with -1 it falls. A `required` direction that the file breaks is an error.
    """
    promised = {p.variable.text for p in expert.promises if p.output.text == output.name}
    read = upstream(expert, output.name) | (wider.variables.keys() - expert.variables.keys())
    numbers = [i.name for i in wider.inputs if not i.values and i.name in read - promised]
    trial = _appended(wider, list(_promises(output, numbers, ways, sign)))
    kept: dict[str, list[str]] = {}
    for verdict in promise_verdicts(trial)[len(wider.promises) :]:
        name, line = verdict.promise.variable.text, trial.source[verdict.promise.span]
        if name in required and verdict.status == "refuted":
            raise FuzzyError(
                f"{expert.source.name} breaks `{line}`, which a learned model must keep"
                "\n  hint: add that line to it, and `check` will show two applicants who break it"
            )
        if name in required or verdict.status == "proved":
            kept.setdefault(name, []).append(line)
    return _appended(wider, [lines[0] for lines in kept.values() if len(lines) == 1])


def _promises(
    output: Output, numbers: Sequence[str], ways: Mapping[str, Direction], sign: int
) -> Iterator[str]:
    for name in numbers:
        way = ways.get(name)
        for own in (-1, 1) if not way else (sign * way.sign,) if way.turn is None else ():
            verb = "rises" if own > 0 else "falls"
            yield f"expect {spelling.name(output.name)} {verb} with {spelling.name(name)}"


def _appended(base: RuleBase, lines: Sequence[str]) -> RuleBase:
    """The file with these lines after its last promise, or else at its end."""
    if not lines:
        return base
    if base.promises:
        change = edits.add_after(base.source, base.promises[-1], lines)
    else:
        text, newline = base.source.text, base.source.newline
        added = newline * (1 if text.endswith("\n") else 2) + newline.join([*lines, ""])
        change = edits.Edit(Span(len(text), len(text)), added)
    return build(edits.apply(base.source, [change]))


def _without_unused(base: RuleBase, expert: RuleBase) -> RuleBase:
    """The file without the inputs and terms that were offered to it and that no rule took."""
    gone = trimming.unread(base) - expert.variables.keys()
    used = {key for rule in base.rules for key in terms_used(rule)}
    idle = [
        edits.remove(base.source, term.node)
        for name in base.variables.keys() - expert.variables.keys() - gone
        for term in base.variables[name].terms.values()
        if (name, term.name) not in used
    ]
    return trimming.without(base, gone, idle)

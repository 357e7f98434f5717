"""Rules for what the source misses: finding their conditions, and writing them into its text."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from fuzzylang.analysis.outcomes.ranking import known_sign, upstream
from fuzzylang.engine.graph import Graph
from fuzzylang.learn.arrays import Floats
from fuzzylang.learn.data.feature import Feature
from fuzzylang.learn.fitting.model import FittedLet, FittedRule
from fuzzylang.learn.fitting.training_set import TrainingSet
from fuzzylang.learn.methods.cfis import finding
from fuzzylang.learn.methods.cfis.phases import Phase, Season
from fuzzylang.learn.methods.points import fit as points
from fuzzylang.learn.refit.observed import Observed
from fuzzylang.learn.refit.rules import appending, open_to_new_rules
from fuzzylang.learn.refit.traced import computed
from fuzzylang.learn.refit.trimming import unread
from fuzzylang.learn.stages import Progress
from fuzzylang.learn.writing import naming
from fuzzylang.learn.writing.reasons import ReasonCodes
from fuzzylang.learn.writing.text import RuleWriter, term_line
from fuzzylang.model.build import build
from fuzzylang.model.rulebase import Fact, Output, RuleBase
from fuzzylang.progress import advance
from fuzzylang.syntax import edits, nodes, spelling


def training_set(
    observed: Observed, base: RuleBase, offered: Collection[str], most: int, seed: int
) -> TrainingSet:
    """The usable rows, with the inputs that the output reads and those that nothing reads.

    An input that is only for a knock-out, such as age, must not find its way into the score. Nor
    does a new rule read what is protected, unless it is among the inputs `offered` for the purpose.
    """
    output, rows = observed.fitted_output, observed.usable
    names = upstream(base, output.name) | unread(base)
    facts = [v for v in base.variables.values() if isinstance(v, Fact) and v.name in names]
    facts = [v for v in facts if v.name in offered or open_to_new_rules(base, v)]
    graph = Graph(base)
    wanted = {
        (v.name, key): getattr(graph.readings[v.name], key)
        for v in facts
        for key in ("value", "blank")
    }
    problem = observed.problem(base, [], rows)
    found = computed(graph, wanted, problem.columns)
    features = [_feature(v, found[v.name, "value"], found[v.name, "blank"]) for v in facts]
    worse = 1 if problem.loss.binary else known_sign(output)
    rising = (
        known_sign(output) or 1 if problem.loss.binary else np.sign(problem.start[1:].sum()) or 1
    )
    return TrainingSet(
        features=tuple(feature for feature in features if not feature.date),
        named={feature.name: feature for feature in features if feature.date},
        loss=problem.loss,
        groups=observed.groups[rows],
        max_rules=most,
        monotone=dict(_promises(base, output, int(rising))),
        worse=worse,
        seed=seed,
        progress=Progress("proposing rules", advance),
    )


def phases(base: RuleBase, training: TrainingSet) -> list[Phase]:
    """The seasons and trends in the training rows. One that a let has already keeps that let."""
    names = naming.UniqueNames([*naming.OUTPUTS, *map(spelling.name, base.variables)])
    lets = {"".join(base.source[let.expression.span].split()): let for let in base.lets}
    found: dict[tuple[str, float], Phase] = {}
    for phase in finding.offered(replace(training, sole_model=True), names)[0]:
        if phase.let and (let := lets.get("".join(phase.let.expression.split()))):
            phase = replace(phase, variable=spelling.name(let.name), let=None)
        found.setdefault((phase.variable, phase.period if isinstance(phase, Season) else 0), phase)
    return list(found.values())


def without_phase(rule: FittedRule) -> FittedRule:
    return replace(
        rule, condition=tuple(c for c in rule.condition if not (c.term and c.term.phase))
    )


def firings(training: TrainingSet, rules: Sequence[FittedRule]) -> Floats:
    """Each rule's strength on the training rows, one line each."""
    conditions = [
        tuple(replace(c, negated=c.negated != r.either) for c in r.condition) for r in rules
    ]
    lines = points.strengths(training, conditions)
    return np.where(np.reshape([rule.either for rule in rules], (-1, 1)), 1 - lines, lines)


def with_rules(
    base: RuleBase,
    output: Output,
    training: TrainingSet,
    rules: Sequence[tuple[FittedRule, str]],
    lets: Iterable[FittedLet] = (),
) -> tuple[RuleBase, list[str]]:
    """The file with these rules and conclusions after the output's last, and the rules' names.

    Those of the `lets` that they read are declared. In a file with reason codes, they get codes.
    """
    features = [*training.features, *training.named.values()]
    codes = ReasonCodes(base.reasons) if base.reasons else None
    writer = RuleWriter(features, lets, ((rule, None, "") for rule, _ in rules), codes)
    changes = [edit for feature in features for edit in _terms(base, writer, feature)]
    if blocks := [block for block in writer.declarations(()) if block.startswith("let ")]:
        last = (base.lets or base.inputs)[-1].node
        declared = "\n".join(f"\n{block}" for block in blocks).split("\n")
        changes.append(edits.add_after(base.source, (last, *last.lines)[-1], declared))
    taken, named = naming.UniqueNames(rule.name.text for rule in base.rules if rule.name), {}
    for rule, conclusion in rules:
        wish, _, rest = writer.rule(rule, conclusion, prefix="added").partition(":")
        named[taken.take(wish)] = rest
    lines = "\n".join(f"{name}:{rest}" for name, rest in named.items()).split("\n")
    changes.append(appending(base, output, lines))
    changes += _reason_lines(base, codes, [rule for rule, _ in rules]) if codes else ()
    return build(edits.apply(base.source, changes)), list(named)


def _reason_lines(
    base: RuleBase, codes: ReasonCodes, rules: Sequence[FittedRule]
) -> Iterator[edits.Edit]:
    """Declare the new codes. A rule with no wording gives the labels of its inputs as reasons."""
    unworded = (rule for rule in rules if len(rule.condition) > 1 or rule != without_phase(rule))
    names = {clause.variable for rule in unworded for clause in rule.condition}
    for fact in (*base.inputs, *base.lets):
        if spelling.name(fact.name) in names and not fact.reason:
            codes.code(fact.label)
    if lines := codes.lines():
        declared = [line for line in base.statements if isinstance(line, nodes.Reason)]
        yield edits.add_after(base.source, declared[-1], lines)


def _terms(base: RuleBase, writer: RuleWriter, feature: Feature) -> Iterator[edits.Edit]:
    """Declare the writer's terms, under names that are free. One that exists is used again."""
    variable = next(v for v in base.variables.values() if spelling.name(v.name) == feature.name)
    names, own = naming.UniqueNames(variable.terms), writer.terms.get(feature.name, {})
    shapes = {
        (old.shape.name, old.shape.parameters): spelling.name(old.name)
        for old in variable.terms.values()
        if old.shape and not old.phase
    }
    for term, wish in own.items():
        same = None if term.phase else shapes.get((term.shape, term.numbers))
        own[term] = same or names.take(wish, f"{wish}_here")
        if not same:
            first, *rest = term_line(own[term], term, feature).split("\n")
            yield edits.add_line(
                base.source, variable.node, " ".join(map(str.strip, [first, *rest]))
            )


def _feature(variable: Fact, x: Floats, blank: Floats) -> Feature:
    """A variable as a feature to learn from. A blank gets the file's fill, or else the median."""
    missing = (blank > 0) | ~np.isfinite(x) | ((x < 0) & bool(variable.values))
    middle = np.quantile(x[~missing], 0.5, method="nearest") if not missing.all() else 0.0
    fill = variable.fill if variable.when_missing == "use" else float(middle)
    return Feature(
        name=spelling.name(variable.name),
        column=variable.label,
        x=np.where(missing, fill, x),
        missing=missing & (variable.when_missing != "stop"),
        fill=fill,
        values=variable.values,
        date=variable.type == "date",
        scores_blanks=variable.when_missing != "stop" and bool(missing.any()),
    )


def _promises(base: RuleBase, output: Output, rising: int) -> Iterator[tuple[str, int]]:
    """For each input with an `expect` line, the direction in which it may move the fitted score.

    `rising` is 1 if that score rises with the output, and -1 if it falls.
    """
    for promise in base.promises:
        promised = base.variables[promise.output.text]
        assert isinstance(promised, Output)
        way = rising if promised.name == output.name else known_sign(promised)
        yield spelling.name(promise.variable.text), way * (1 if promise.rises else -1)

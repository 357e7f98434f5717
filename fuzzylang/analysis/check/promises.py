"""Each `expect … rises with …`: a proof, or a search for two applicants who break it."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

import numpy as np

from fuzzylang.analysis.check.checker import Checker
from fuzzylang.analysis.check.wording import shown
from fuzzylang.analysis.search.climbing import plainest, varied
from fuzzylang.analysis.search.inputs import Calculator, InputSearch
from fuzzylang.analysis.search.probes import Applicant, thinned
from fuzzylang.engine.graph import Graph
from fuzzylang.engine.plan import Floats
from fuzzylang.engine.readings import VariableValue
from fuzzylang.errors import counted
from fuzzylang.model.primitives import select
from fuzzylang.model.rulebase import Output, RuleBase
from fuzzylang.model.shapes import Singleton
from fuzzylang.progress import advance
from fuzzylang.syntax import nodes
from fuzzylang.syntax.diagnostics import Diagnostic

_WORK = 1e8
_LONG_PROOF = 2000
_FEWEST_LINES = 8
_MOST_LINES = 1000
_MOST_POINTS = 1000
_MOST_TARGETS = 24
_MOVED = "`moved"


@dataclass(frozen=True)
class Verdict:
    """A refuted promise has an `example`: two applicants who differ in one input, with the
    lower value of the cause first, and their `causes` and `results`."""

    promise: nodes.Promise
    status: Literal["proved", "refuted", "no breach found"]
    example: tuple[Applicant, ...] = ()
    causes: tuple[float, ...] = ()
    results: tuple[float, ...] = ()
    tried: int = 0

    def finding(self, base: RuleBase) -> Diagnostic:
        span, output, cause = (
            self.promise.span,
            self.promise.output.text,
            self.promise.variable.text,
        )
        wrong = "falls" if self.promise.rises else "rises"
        if self.status == "proved":
            message = f"proved: `{output}` never {wrong} as `{cause}` rises"
            return Diagnostic("note", "promise-proved", span, message)
        if self.status == "no breach found":
            message = (
                f"no breach found: `{output}` never {wrong} as `{cause}` rises, in a search of "
                f"{counted(self.tried, 'applicant')}; it is not certain for all"
            )
            return Diagnostic("note", "promise-searched", span, message)
        results = " to ".join(shown(base.variables[output], *self.results))
        causes = " to ".join(shown(base.variables[cause], *self.causes))
        message = f"refuted: `{output}` {wrong} from {results} as `{cause}` rises from {causes}"
        hint = "`explain` both applicants to see which rules do it"
        return Diagnostic("error", "broken-promise", span, message, hint, example=self.example)


class Pairs(NamedTuple):
    """Pairs of applicants. The first index of each array picks one of the two."""

    rows: Floats
    causes: Floats
    results: Floats


def verdicts(checker: Checker) -> list[Verdict]:
    found: list[Verdict] = []
    for promise in checker.base.promises:
        advance("checking the promises", len(found) / len(checker.base.promises))
        found.append(_verdict(checker, promise))
    return found


def _verdict(checker: Checker, promise: nodes.Promise) -> Verdict:
    """Prove or refute a promise. Before a long proof, a few applicants are tried for a breach."""
    output, cause = promise.output.text, promise.variable
    stated = select(checker.graph.readings[cause.text].blank, math.nan, checker.value(cause))
    measure = checker.measure(stated, checker.graph.results[output])
    names, breakpoints = checker.inputs_of(cause), checker.breakpoints.get(cause, ())
    few = checker.probes.sample(2 * _FEWEST_LINES)[:_FEWEST_LINES]
    breaches = (_breaches(checker, promise, measure, _lines(checker, few, name)) for name in names)
    if measure.steps > _LONG_PROOF and (pairs := next(filter(None, breaches), None)):
        return _refuted(checker, promise, pairs)
    if checker.prover.moves_one_way(output, cause.text, promise.rises, breakpoints):
        return Verdict(promise, "proved")
    tried = 0
    for name in names:
        cost = (measure.steps + 5 * len(checker.base.inputs)) * len(checker.probes.points[name])
        count = int(np.clip(_WORK / len(names) / cost, _FEWEST_LINES, _MOST_LINES))
        rows = thinned(checker.applicants, count)
        lines = _lines(checker, rows, name, *_crossings(checker, promise, name, rows))
        if pairs := _breaches(checker, promise, measure, lines):
            return _refuted(checker, promise, pairs)
        tried += lines.shape[0] * lines.shape[1]
    return Verdict(promise, "no breach found", tried=tried)


def _lines(checker: Checker, rows: Floats, name: str, *more: Floats) -> Floats:
    """For each row, a line: copies of that applicant in which only the named input changes."""
    points = np.tile(thinned(checker.probes.points[name], _MOST_POINTS), (len(rows), 1))
    lines = varied(rows, checker.probes.places[name], np.hstack([points, *more]))
    return lines.reshape(len(rows), -1, rows.shape[1])


def _crossings(
    checker: Checker, promise: nodes.Promise, name: str, rows: Floats
) -> Iterator[Floats]:
    """Values of an input that put the lets and outputs made from it between their breakpoints."""
    place, on_the_way = checker.probes.places[name], checker.sources(promise.output)
    between = [q for q in checker.derived if name in checker.sources(q) <= on_the_way]
    for quantity in between:
        partition = checker.partition(quantity)
        points = partition.points[~partition.blank]
        targets = thinned(np.arange(len(points) - 1), max(_MOST_TARGETS // len(between), 6))
        some = rows[: len(rows) // len(between) + 1]
        lows, highs = (np.tile(points[targets + end], len(some)) for end in (0, 1))
        search = InputSearch(checker.probes, checker.search(quantity).measure, [name])
        aimed, hit = search.aim(np.repeat(some, len(targets), axis=0), lows, highs)
        cells = np.full((len(rows), len(targets)), checker.probes.points[name][0])
        cells.ravel()[: len(hit)][hit] = aimed[hit, place]
        yield cells


def _breaches(
    checker: Checker, promise: nodes.Promise, measure: Calculator, lines: Floats
) -> Pairs | None:
    """On each line that has one, the two applicants who break the promise most."""
    causes, results = measure(np.vstack([*lines])).reshape(2, *lines.shape[:2])
    line = np.arange(len(lines))
    order = np.argsort(causes, axis=1, kind="stable")
    signed = np.where(np.isnan(causes), math.nan, results if promise.rises else -results)
    signed = np.take_along_axis(signed, order, axis=1)
    peaks = np.fmax.accumulate(signed, axis=1)
    later = np.fmax(peaks - signed, 0.0).argmax(axis=1)
    at_peak = (signed == peaks[line, later][:, None]) & (
        np.arange(order.shape[1]) <= later[:, None]
    )
    earlier = order.shape[1] - 1 - at_peak[:, ::-1].argmax(axis=1)
    places = order[line, np.array([earlier, later])]
    pairs = Pairs(lines[line, places], causes[line, places], results[line, places])
    pairs = _keeping(pairs, _broken(checker, promise, pairs))
    if pairs.causes.size and not checker.is_input(promise.variable):
        pairs = _due_to_the_let(checker, promise, pairs)
    return pairs if pairs.causes.size else None


def _due_to_the_let(checker: Checker, promise: nodes.Promise, pairs: Pairs) -> Pairs:
    """The pairs who would break the promise if only the let changed, and not its input too."""
    tape = checker.graph.tape

    def adjust(name: str, reading: VariableValue) -> VariableValue:
        return (
            replace(reading, value=tape.input(_MOVED)) if name == promise.variable.text else reading
        )

    moved = Graph(checker.base, tape, adjust).results[promise.output.text]
    (result,) = checker.measure(moved)(pairs.rows[0], **{_MOVED: pairs.causes[1]})
    alone = pairs._replace(results=np.array([pairs.results[0], result]))
    return _keeping(pairs, _broken(checker, promise, alone))


def _broken(checker: Checker, promise: nodes.Promise, pairs: Pairs) -> Floats:
    """How far each pair breaks the promise, beyond what the engine's rounding could explain."""
    before, after = pairs.results if promise.rises else -pairs.results
    variables = map(checker.base.variables.__getitem__, checker.sources(promise.output))
    noise = max((_accuracy(v) for v in variables if isinstance(v, Output)), default=0.0)
    margin = noise * np.maximum(abs(before), abs(after))
    output = checker.base.variables[promise.output.text]
    if isinstance(output, Output) and output.kind.cuts_shapes and output.range:
        margin = noise * (output.range[1] - output.range[0])
    return np.where(pairs.causes[0] < pairs.causes[1], before - after - margin - 1e-13, math.nan)


def _accuracy(output: Output) -> float:
    """The relative error of a result. Curves and unusual operators are integrated numerically."""
    if not output.kind.cuts_shapes:
        return 2e-9
    shapes = filter(None, (term.shape for term in output.terms.values()))
    straight = all(shape.straight or isinstance(shape, Singleton) for shape in shapes)
    usual = output.implication in ("min", "product") and output.aggregation in ("max", "sum")
    return 2e-9 if straight and usual and output.defuzzifier != "modulus" else 2e-5


def _keeping(pairs: Pairs, excess: Floats) -> Pairs:
    return Pairs(*(part[:, excess > 0] for part in pairs))


def _refuted(checker: Checker, promise: nodes.Promise, pairs: Pairs) -> Verdict:
    """Of the breaches at least half as large as the largest, the plainest."""
    sizes = abs(pairs.results[1] - pairs.results[0])
    large = np.flatnonzero(sizes >= sizes.max() / 2)
    chosen = large[plainest(np.hstack([*pairs.rows[:, large]]))]
    example = tuple(map(checker.probes.applicant, pairs.rows[:, chosen]))
    causes, results = (tuple(part[:, chosen].tolist()) for part in pairs[1:])
    return Verdict(promise, "refuted", example, causes, results)

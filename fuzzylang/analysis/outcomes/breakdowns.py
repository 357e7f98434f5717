"""Outcomes by grade and by rule."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from fuzzylang.analysis.explain.reasons.decisions import deciding
from fuzzylang.analysis.outcomes.reading import Mask
from fuzzylang.analysis.outcomes.records import NOT_APPLICABLE, RuleUse, Slice
from fuzzylang.analysis.outcomes.sample import Sample
from fuzzylang.analysis.records import quoted, rule_line, rule_name
from fuzzylang.engine.graph import Graph
from fuzzylang.engine.outputs import Firing
from fuzzylang.engine.plan import Floats
from fuzzylang.engine.runner import Runner
from fuzzylang.engine.status import Remarks, State
from fuzzylang.model.primitives import Value, select
from fuzzylang.model.rulebase import Output
from fuzzylang.progress import advance
from fuzzylang.tables.results import WHOLE_ROW, Scored
from fuzzylang.tables.summary import Summary

_STRENGTHS_AT_ONCE = 4_000_000


def unscored_causes(scored: Scored, rows: Mask) -> dict[str, int]:
    """The number of unscored rows for each cause. A row counts once, under its first cause."""
    remarks, causes = scored.scores.remarks, Counter[str]()
    for place, count in enumerate(np.bincount(scored.scores.pattern[rows]).tolist()):
        if count:
            causes[_cause(remarks[place])] += count
    return dict(causes.most_common())


def _cause(remarks: Remarks) -> str:
    if remarks.worst <= State.DEFAULT:
        return NOT_APPLICABLE
    name = next(name for name, state in remarks.states if state == remarks.worst)
    return "malformed row" if name == WHOLE_ROW else f"{remarks.status}: {name}"


def substitutions(scored: Scored) -> dict[str, dict[str, int]]:
    """The values that were clamped, skipped, filled or defaulted, counted as `infer` does."""
    summary = Summary()
    summary.add(scored)
    found: dict[str, dict[str, int]] = {}
    for state in (State.DEFAULT, State.FILLED, State.SKIPPED, State.CLAMPED):
        if rows := {name: n for (had, name), n in summary.states.most_common() if had == state}:
            found[state.word] = rows
    return found


def by_grade(scored: Scored, sample: Sample) -> dict[str, dict[str, Slice]]:
    return {
        output.name: {
            value: sample.slice(
                np.flatnonzero(scored.scores.outputs[output.name] == code), len(output.values)
            )
            for code, value in enumerate(output.values)
        }
        for output in scored.encoder.base.outputs
        if output.values
    }


def by_rule(scored: Scored, sample: Sample) -> Iterator[RuleUse]:
    base = scored.encoder.base
    graph = Graph(base)
    used = [use for output in base.outputs for use in _strengths(graph, output)]
    used.sort(key=lambda use: use[0].conclusion.span)
    strengths = [strength for _, strength in used]
    fired, by_strength = _sums_by_rule(graph, strengths, scored, _row_sums(sample))
    for (firing, _), whole, partial in zip(used, fired, by_strength, strict=True):
        rule, conclusion = firing.rule, firing.conclusion
        sums, weighed = _Sums(*whole), _Sums(*partial)
        yield RuleUse(
            name=rule_name(base, rule),
            line=rule_line(base, rule),
            output=conclusion.output.text,
            text=f"IF {quoted(base, rule.condition)} THEN {quoted(base, conclusion)}",
            rows=int(sums.rows),
            share=_ratio(sums.weight, sample.weights.sum()),
            strength=_ratio(weighed.weight, sums.weight),
            observed=_ratio(sums.observed, sums.with_observed),
            observed_by_strength=_ratio(weighed.observed, weighed.with_observed),
            predicted=_ratio(sums.predicted, sums.with_predicted),
        )


class _Sums(NamedTuple):
    """Weighted sums over rows. A `with_` field is the weight of those that have that value."""

    rows: Value
    weight: Value
    observed: Value
    with_observed: Value
    predicted: Value
    with_predicted: Value


def _row_sums(sample: Sample) -> Floats:
    """What each row adds to each field of `_Sums`, as (rows, fields)."""
    weights = sample.weights
    predicted = np.nan if sample.predicted is None else sample.predicted
    parts = [np.ones(len(weights)), weights]
    for values in (sample.observed, np.where(sample.known, predicted, np.nan)):
        parts += [np.nan_to_num(values) * weights, ~np.isnan(values) * weights]
    return np.stack(parts, axis=1)


def _ratio(part: float, whole: float) -> float | None:
    return float(part / whole) if whole else None


def _strengths(graph: Graph, output: Output) -> Iterator[tuple[Firing, Value]]:
    """Each of the output's rules with its strength, which is 0 where the output has no result."""
    result = graph.results[output.name]
    for firing, decides, _ in deciding(graph, output):
        strength = decides * firing.strength if output.kind.first_rule_decides else firing.strength
        yield firing, select(np.equal(result, result), strength, 0.0)


def _sums_by_rule(
    graph: Graph, strengths: list[Value], scored: Scored, row_sums: Floats
) -> tuple[Floats, Floats]:
    """For each rule, the columns of `row_sums` summed where it fires, and summed by strength."""
    fired, by_strength = np.zeros((2, len(strengths), row_sums.shape[1]))
    run = Runner(graph.plan(dict(enumerate(strengths))))
    step = max(_STRENGTHS_AT_ONCE // (len(strengths) or 1), 1024)
    for start in range(0, len(row_sums) if strengths else 0, step):
        advance("measuring each rule", start / len(row_sums))
        part = row_sums[start : start + step]
        inputs = {name: cells[start : start + step] for name, cells in scored.inputs.items()}
        found = np.nan_to_num(np.stack(list(run(inputs, len(part)).values())), copy=False)
        fired += (found > 0) @ part
        by_strength += found @ part
    return fired, by_strength

"""`reduce`: fewer rules that behave the same.

A rule goes by merging into one that fires alike, or because it adds little. The rest are then
refitted to the file's own results, so outcomes only choose the order and say when to stop.
Two fifths of the rows choose, two fifths more must agree, and the last fifth gives the figures.
"""

from dataclasses import replace
from typing import Any

import numpy as np

from fuzzylang.engine.graph import Graph
from fuzzylang.errors import counted
from fuzzylang.learn.arrays import Floats, Rows
from fuzzylang.learn.fitting.ridge import gram
from fuzzylang.learn.refit import refine, rules, trimming
from fuzzylang.learn.refit.conclusions import ConclusionFit, Prior, conclusions
from fuzzylang.learn.refit.constraints import with_values
from fuzzylang.learn.refit.fates import RuleFate, supports
from fuzzylang.learn.refit.header import has_record, with_record
from fuzzylang.learn.refit.observed import Observed
from fuzzylang.learn.refit.parameters import Parameter, ParameterRole, rewrite, rule_label
from fuzzylang.learn.refit.results import Reduced, compared
from fuzzylang.learn.refit.safety import SafetyCheck
from fuzzylang.learn.refit.settings import ReduceSettings
from fuzzylang.learn.refit.traced import computed
from fuzzylang.learn.stages import Progress
from fuzzylang.model.build import build
from fuzzylang.model.rulebase import RuleBase
from fuzzylang.model.rules import weight
from fuzzylang.syntax import nodes
from fuzzylang.tables.table import Table

_MOST_ROWS, _MOST_CELLS = 30_000, 3_000_000
_PATIENCE = 6


def reduce(base: RuleBase, table: Table, settings: ReduceSettings, progress: Progress) -> Reduced:
    observed = Observed.read(base, table, settings)
    fifths = observed.folds(5, settings.seed)
    most = int(np.clip(_MOST_CELLS // (len(base.rules) + 1), _MOST_ROWS // 6, _MOST_ROWS))
    seen = np.random.default_rng(settings.seed).permutation(np.flatnonzero(fifths < 4))[:most]
    reducer = _Reducer(observed, base, observed.usable[seen], fifths[seen] < 2, settings)
    reducer.merge(progress)
    reducer.drop(progress)
    unseen = observed.usable[fifths == 4]
    support, result = supports(observed, base), reducer.base
    gone = [
        replace(reducer.gone[at], support=support[reducer.rules[at].span])
        for at in sorted(reducer.gone)
    ]
    loss_change = 0.0
    if gone:
        loss = observed.problem(base, [], unseen).loss
        before, after = (
            loss(observed.scores(b, observed.usable[seen], unseen)) + 1e-12 for b in (base, result)
        )
        loss_change = after / before - 1
    rare = [reducer.rules[at] for at in reducer.rare if at not in reducer.gone]
    comparison = compared(observed, result, unseen)
    if gone and has_record(base):
        record = f"Reduced from {counted(len(base.rules), 'rule')} to {len(result.rules):,}."
        result = with_record(result, observed, record, comparison.after, len(unseen))
    return Reduced(
        original=base,
        base=result,
        table=table,
        target=settings.stated,
        interrupted=progress.stopped,
        rules=gone,
        rare={rule_label(base, rule): support[rule.span] for rule in rare},
        comparison=comparison,
        loss_change=loss_change,
    )


def dice(lines: Any) -> Floats:
    """2 Re<a, b> / (|a|² + |b|²) for each two lines, which may be complex; 0 if neither fires."""
    inner = (lines @ lines.conj().T).real
    return np.asarray(2 * inner / np.maximum(inner.diagonal() + inner.diagonal()[:, None], 1e-300))


class _Reducer:
    """Merges and drops rules. `values` starts with each rule's points or weight; 0 takes it out.

    A `rare` rule is never dropped: it fires in too few rows to show whether it is needed, and could
    matter much where it does fire. One that never fires may guard a rare case, so it is `rare`
    however small its points.
    """

    def __init__(
        self,
        observed: Observed,
        base: RuleBase,
        rows: Rows,
        choosing: Any,
        settings: ReduceSettings,
    ) -> None:
        self.original = self.base = base
        self.settings, self.gone = settings, dict[int, RuleFate]()
        output = observed.fitted_output
        parameters = conclusions(base, output)
        own = _strengths(parameters, rules.rule_weights(base, output))
        levels = [parameter for parameter in parameters if parameter.role is ParameterRole.BASE]
        self.rules, self.problem = list(own), observed.problem(base, [*own.values(), *levels], rows)
        self.refit = ConclusionFit(self.problem, np.arange(len(self.problem.start)))
        self.refit.set_prior(Prior(3, 0, 3))
        self.refit.imitate()
        self.values = self.problem.start
        self.sides = np.flatnonzero(choosing), np.flatnonzero(~choosing)
        self.ceilings = self._losses(self.values) * (1 + settings.tolerance) + 1e-9
        self.firings = _firings(base, self.rules, self.refit)
        counts, results = (self.firings != 0).sum(axis=1), observed.scored.scores.outputs
        self.rare = [
            at
            for at, (rule, strength) in enumerate(own.items())
            if counts[at] < rules.FEWEST_FIRINGS
            if not (counts[at] and _adds(rule))
            or abs(strength.value) > np.nanstd(results[strength.variable]) / 2
        ]
        self.safety = SafetyCheck(base, observed, tolerated=("unused-input", "unused-let"))

    def merge(self, progress: Progress) -> None:
        """Of two rules that fire and conclude alike, the broader takes on the other's points."""
        likeness, sizes = np.triu(dice(self.firings), 1), abs(self.firings).sum(axis=1)
        pairs = np.argwhere(likeness >= self.settings.similarity - 1e-9).tolist()
        for pair in sorted(pairs, key=lambda pair: -likeness[tuple(pair)]):
            kept, merged = sorted(pair, key=lambda at: -round(sizes[at], 6))
            rate = _exchange_rate(self.rules[kept], self.rules[merged])
            if rate and not ({kept, merged} & self.gone.keys() or progress.stopped):
                guess = self.values.copy()
                guess[kept] += rate * guess[merged]
                into = f"into {rule_label(self.original, self.rules[kept])}"
                self._try([merged], np.clip(guess, self.problem.low, self.problem.high), into)

    def drop(self, progress: Progress) -> None:
        """Drop the rules that cost least first, several at a time while that works."""
        needed, stride, misses = set(self.rare) - self.gone.keys(), len(self.rules) // 4 + 1, 0
        while misses < _PATIENCE and not progress.stopped:
            if not (cheapest := [at for at in self._cheapest() if at not in needed][:stride]):
                break
            too_costly = self._try(cheapest, self.values)
            if cheapest[0] in self.gone:
                misses = 0
            else:
                needed.update(cheapest if stride == 1 else ())
                misses, stride = misses + (too_costly and stride == 1), max(stride // 2, 1)
            done = (len(self.gone) + len(needed)) / len(self.rules)
            progress.report(done, self._losses(self.values).sum() / self.refit.rows)

    def _cheapest(self) -> list[int]:
        """The rules, by the cost of dropping each on the choosing rows, once the rest adjust."""
        free, rows = self._free(), self.sides[0]
        slopes = (
            self.refit.slopes(self.values, free) * self.refit.unit[free, None] / self.refit.error
        )
        pull, curvature = self.refit.scaled_loss(self.refit.scores(self.values)).slopes(np.zeros(1))
        inverse = np.linalg.inv(gram(slopes, curvature) + 0.1 * np.eye(len(free)))
        steps = -(inverse / inverse.diagonal() * (self.values / self.refit.unit)[free]).T
        moves = steps @ slopes[:, rows]
        costs = dict(
            zip(free.tolist(), moves**2 @ curvature[rows] / 2 - moves @ pull[rows], strict=True)
        )
        left = (at for at in range(len(self.rules)) if at not in self.gone)
        return sorted(left, key=lambda at: costs.get(at, 0.0))

    def _try(self, going: list[int], guess: Floats, into: str = "") -> bool:
        """Take these rules out if the loss and `safety` allow. True if the loss forbids it."""
        values = with_values(guess, np.zeros_like(guess), going)
        if refine.cost(self.refit, values) == np.inf:
            return False
        values = self.refit.fitted(values, np.setdiff1d(self._free(), going))
        values = with_values(
            self.refit.rounded(values), np.zeros_like(values), [*going, *self.gone]
        )
        if (self._losses(values) > self.ceilings).any():
            return True
        going = [at for at in range(len(self.rules)) if values[at] == 0 and at not in self.gone]
        base = self._written(values, [*going, *self.gone])
        if not self.safety.objection(base.source):
            self.values, self.base = values, base
            for at in going:
                label = rule_label(self.original, self.rules[at])
                self.gone[at] = RuleFate(label, "merged" if into else "dropped", 0, into)
        return False

    def _written(self, values: Floats, gone: list[int]) -> RuleBase:
        base = build(
            rewrite(
                self.original.source,
                self.problem.parameters,
                with_values(values, self.problem.start, gone),
            )
        )
        spans = {self.rules[at].span for at in gone}
        pairs = zip(self.original.rules, base.rules, strict=True)
        fewer = build(rules.without_rules(base, [new for old, new in pairs if old.span in spans]))
        return trimming.tidied(fewer, self.original)

    def _free(self) -> Rows:
        return np.setdiff1d(self.refit.free, list(self.gone)).astype(np.intp)

    def _losses(self, values: Floats) -> Floats:
        """The loss plus its change's standard error, on the choosing and the checking rows."""
        loss, before, after = self.problem.loss, self.refit.before, self.refit.scores(values)
        moves = loss.slopes(before)[0] * (after - before)
        return np.array([loss.take(r)(after[r]) + np.linalg.norm(moves[r]) for r in self.sides])


def _strengths(
    parameters: list[Parameter], rule_weights: dict[nodes.Rule, Parameter]
) -> dict[nodes.Rule, Parameter]:
    """The number that scales each free rule: its points if it only adds those, or its weight."""
    amounts = {parameter.places[0].span: parameter for parameter in parameters if parameter.places}
    return {
        rule: amounts.get(rule.conclusions[0].value.span, weighing) if _adds(rule) else weighing
        for rule, weighing in rule_weights.items()
    }


def _adds(rule: nodes.Rule) -> int:
    """1 or -1 for a rule whose one conclusion adds or takes a plain number of points."""
    first, *others = rule.conclusions
    plain = not others and isinstance(first.value, nodes.Number)
    return {"+=": 1, "-=": -1}.get(first.operator, 0) * plain


def _exchange_rate(kept: nodes.Rule, merged: nodes.Rule) -> float:
    """What a unit of `merged`'s strength adds to `kept`'s; 0 if they conclude differently."""
    if _adds(kept) and kept.conclusions[0].output == merged.conclusions[0].output:
        return _adds(kept) * _adds(merged) * weight(merged) / (weight(kept) or 1.0)
    return float(kept.conclusions == merged.conclusions)


def _firings(base: RuleBase, wanted: list[nodes.Rule], refit: ConclusionFit) -> Any:
    """Each rule's grade in each row, as a complex number."""
    graph, rows = Graph(base), len(refit.loss.y)
    grades = {f.rule.span: f.grade for firings in graph.firings.values() for f in firings}
    parts = {(r.span, part): grades[r.span][part] for r in wanted for part in (0, 1)}
    found = computed(graph, parts, refit.columns)
    lines = [found[r.span, 0] * np.exp(1j * found[r.span, 1]) for r in wanted]
    return np.nan_to_num(np.reshape(lines, (len(wanted), rows)))

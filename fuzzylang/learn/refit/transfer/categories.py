"""Values of a category that the source never saw: listing them, and what they may score.

No rule names a new value, so it would escape every penalty on the old ones. Unless its own rows
clearly do better than theirs, a rule therefore holds it to the average old value.
"""

import math
from bisect import bisect_left
from collections import Counter
from collections.abc import Collection, Iterator, Mapping

import numpy as np

from fuzzylang.analysis.outcomes.ranking import known_sign, upstream
from fuzzylang.analysis.records import settings_of
from fuzzylang.engine.scorer import Scorer
from fuzzylang.errors import counted, listing
from fuzzylang.learn.data import profile
from fuzzylang.learn.fitting.directions import CLEAR_Z
from fuzzylang.learn.fitting.model import FittedClause, FittedRule, FittedTerm
from fuzzylang.learn.refit import rules
from fuzzylang.learn.refit.blanks import Substitutions
from fuzzylang.learn.refit.observed import Observed
from fuzzylang.learn.refit.parameters import (
    Parameter,
    ParameterRole,
    find_parameters,
    free_rules,
    rewrite,
    tunable_outputs,
)
from fuzzylang.learn.refit.results import NewValueTreatment
from fuzzylang.learn.refit.transfer import additions
from fuzzylang.learn.refit.transfer.columns import reads
from fuzzylang.learn.rounding import significant
from fuzzylang.model.build import build
from fuzzylang.model.rulebase import Input, Output, RuleBase, fold
from fuzzylang.syntax import edits, nodes, spelling
from fuzzylang.syntax.source import Span
from fuzzylang.tables.cells import show_cell
from fuzzylang.tables.columns import UNLISTED, Encoder
from fuzzylang.tables.table import Batch, Table

FEWEST_OF_A_CATEGORY = 5
_OUTSIDE = {"stop": "get no result", "missing": "count as missing", "keep": "match no term"}
_MOST_STEPS = 1000  # of a rule's points: at least ten standard deviations of its output


def growable(base: RuleBase, output: Output) -> set[str]:
    """The categories that may gain values: those read only by the rules that a transfer refits.

    The outcomes cannot say what a new value is worth to a `lookup`, a knock-out, a locked rule or
    another output, so that is left for the author.
    """
    free = free_rules(base, tunable_outputs(base, output))
    fixed: list[nodes.Node] = [rule for rule in base.rules if rule not in free]
    statements: list[nodes.Node] = [*base.rules, *(v.node for v in base.variables.values())]
    calls = (n for statement in statements for n in statement.walk() if isinstance(n, nodes.Call))
    fixed += [call for call in calls if call.function == "lookup"]
    names = (each.name for each in base.inputs if each.values)
    return {name for name in names if not any(reads(base, node, {name}) for node in fixed)}


def with_categories(
    base: RuleBase, table: Table, batch: Batch, known: np.ndarray, growing: Collection[str]
) -> tuple[RuleBase, list[str]]:
    """Add the table's new categories to the `values` of the `growing` inputs.

    A category needs enough rows with a `known` outcome, and must not be given in a test. Returns
    the edited file, and notes on the categories that were not added.
    """
    encoder, changes, notes = Encoder(base, table), [], []
    cells = encoder.encode(batch)
    for variable in (variable for variable in base.inputs if variable.values):
        found = profile.categories(batch, encoder.columns[variable.name])
        new = (cells[variable.name] == UNLISTED) & ~np.isnan(found.cells)
        rows, with_outcome = (
            Counter(found.values[int(c)] for c in found.cells[m]) for m in (new, new & known)
        )
        tested = {fold(str(test.given.get(variable.name) or "")) for test in base.tests}
        common = (value for value, count in with_outcome.items() if count >= FEWEST_OF_A_CATEGORY)
        listed = sorted(value for value in common if fold(value) not in tested)
        if listed and variable.name in growing and (line := settings_of(variable).get("values")):
            end = line.arguments[-1].span.end
            changes.append(
                edits.Edit(Span(end, end), "".join(f", {spelling.text(v)}" for v in listed))
            )
            rows -= Counter({value: rows[value] for value in listed})
        if rows:
            fate = _OUTSIDE[variable.when_outside]
            notes.append(f"`{variable.name}` does not list {_tally(rows)}: those rows {fate}")
    return build(edits.apply(base.source, changes)) if changes else base, notes


def _tally(rows: Mapping[str, int]) -> str:
    most = sorted(rows, key=lambda value: (-rows[value], value))
    return listing(
        (f"{show_cell(value)} ({counted(rows[value], 'row')})" for value in most), "or", 6
    )


class NewValues:
    """The values that the `observed` file lists for an input, beyond those of the `old` input.

    `unproven` are the codes of those whose rows are not clearly better than the old values' rows.
    `rule` names the rule that holds them to the average, once there is one.
    """

    def __init__(self, old: Input, observed: Observed) -> None:
        base = observed.scored.encoder.base
        self.name, self.values, self.rule = old.name, base.variables[old.name].values, ""
        self._old = len(old.values)
        self.observe(observed)
        new = range(self._old, len(self.values)) if self._trials.sign else ()
        self.unproven = [code for code in new if not self._is_clearly_better(code)]

    def observe(self, observed: Observed) -> None:
        """Judge by these rows from now on, as is needed once the file has gained an input."""
        self._observed = observed
        self._trials = Substitutions(observed.scored.encoder.base, observed)
        self._cells = observed.scored.inputs[self.name][observed.usable]

    def held(self, base: RuleBase) -> RuleBase | None:
        """Add or strengthen a rule, so that no unproven value scores above the average old one.

        Of the conclusions that would do, it takes the one that needs the fewest points or the
        least weight. None if there is no such rule.
        """
        if not self._is_favoured(base):
            return base
        offers = [(base, self.rule)] if self.rule else list(self._with_faint_rules(base))
        strengths = [self._least_strength(*offer) for offer in offers]
        if min(strengths, default=math.inf) == math.inf:
            return None
        base, self.rule = offers[np.argmin(strengths)]
        return build(rewrite(base.source, [self._strength(base, self.rule)], [min(strengths)]))

    def treatment(self) -> NewValueTreatment:
        held = [self.values[code] for code in self.unproven]
        earned = [value for value in self.values[self._old :] if value not in held]
        return NewValueTreatment(self.name, held, earned if self._trials.sign else [], self.rule)

    def _is_clearly_better(self, code: int) -> bool:
        """A two-sample test of the outcomes, between this value's rows and the old values'."""
        observed, cells = self._observed, self._cells
        y, weights = observed.outcomes.y[observed.usable], observed.weights[observed.usable]
        sides = cells == code, (cells >= 0) & (cells < self._old)
        if min(side.sum() for side in sides) < FEWEST_OF_A_CATEGORY:
            return False
        own, old = (np.average(y[side], weights=weights[side]) for side in sides)
        shares = (weights[side] / weights[side].sum() for side in sides)
        variance = np.cov(y, aweights=weights) * sum(share @ share for share in shares)
        worse = known_sign(observed.output) if observed.outcomes.kind.has_amounts else 1
        return bool(worse * (old - own) > CLEAR_Z * math.sqrt(variance))

    def _is_favoured(self, base: RuleBase) -> bool:
        """Whether an unproven value beats the old ones, each counted by its rows and once more."""
        if not self.unproven:
            return False
        old = np.arange(self._old)
        merits = self._trials.merits(Scorer(base), self.name, [*old, *self.unproven])
        counts = 1 + (self._cells == old[:, None]).sum(axis=1)
        olds = np.ma.masked_invalid(merits[: self._old])
        gains = np.ma.masked_invalid(merits[self._old :]) - np.ma.average(olds, 0, counts)
        return bool(gains.mean(axis=1).filled(0).max() > 1e-9 * self._trials.spread)

    def _with_faint_rules(self, base: RuleBase) -> Iterator[tuple[RuleBase, str]]:
        """For each conclusion that a rule on the unproven values could have, the file with that
        rule, too weak to matter, and its name. A protected input gets none."""
        if not rules.open_to_new_rules(base, base.variables[self.name]):
            return
        training = additions.training_set(self._observed, base, offered=(), most=1, seed=0)
        grades = tuple(float(code in self.unproven) for code in range(len(self.values)))
        term = FittedTerm("among", grades, name="of_a_new_kind" if sum(grades) > 1 else "")
        rule = FittedRule((FittedClause(spelling.name(self.name), term),), 0.0, adverse=True)
        for output in tunable_outputs(base, self._observed.fitted_output):
            if self.name in upstream(base, output.name):
                for conclusion in rules.faint_conclusions(base, output):
                    edited, names = additions.with_rules(
                        base, output, training, [(rule, conclusion)]
                    )
                    yield edited, names[0]

    def _strength(self, base: RuleBase, rule: str) -> Parameter:
        """The points or the weight of the rule with this name."""
        parameters = find_parameters(base, self._observed.fitted_output, unwritten=True)
        return rules.parameters_of(base, rule, parameters)[-1]

    def _least_strength(self, base: RuleBase, rule: str) -> float:
        """The least round points or weight with which a rule holds the values, or else infinity."""
        strength = self._strength(base, rule)
        if strength.role is ParameterRole.WEIGHT:
            step, count = 0.01, 100
        else:
            spread = np.nanstd(self._observed.scored.scores.outputs[strength.variable]) or 1.0
            step, count = 10.0 ** math.floor(math.log10(spread / 10)), _MOST_STEPS
        steps = [significant(step * (at + 1), 4) for at in range(count)]

        def holds(value: float) -> bool:
            return not self._is_favoured(build(rewrite(base.source, [strength], [value])))

        return steps[bisect_left(steps, True, key=holds)] if holds(steps[-1]) else math.inf

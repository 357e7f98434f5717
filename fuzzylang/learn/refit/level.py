"""A shift in the level of a score with `odds`, and what it does to the cut-offs on that score."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from fuzzylang.analysis.check import check
from fuzzylang.analysis.outcomes.ranking import upstream
from fuzzylang.learn.refit.observed import Observed
from fuzzylang.learn.refit.parameters import rule_label
from fuzzylang.model.rulebase import Output, RuleBase
from fuzzylang.syntax import nodes
from fuzzylang.syntax.diagnostics import Diagnostic

_UNREACHED = ("out-of-reach", "never-fires", "unreachable-value")


@dataclass(frozen=True, kw_only=True)
class LevelShift:
    """The base of `output` moved, and its mean on the table moved by `mean_shift`.

    `cutoffs` are the numbers that rules compare it with, and `cutoff_shifts` say how far each must
    move to keep as many rows below it. `unreached` names the rules with a cut-off that nobody can
    reach any more, and `readers` the outputs that follow from it by cut-offs.
    """

    output: str
    old_base: float
    new_base: float
    mean_shift: float
    cutoffs: tuple[float, ...]
    cutoff_shifts: tuple[float, ...]
    readers: tuple[str, ...]
    unreached: tuple[str, ...]


def level_shift(observed: Observed, old: RuleBase, new: RuleBase) -> LevelShift | None:
    if not (shifted := _shifted(new, old)):
        return None
    name, before = shifted[0].name, old.variables[shifted[0].name]
    assert isinstance(before, Output)
    was, now = (observed.rescored(base).scores.outputs[name] for base in (old, new))
    readers = tuple(o.name for o in new.outputs if o.values and name in upstream(new, o.name))
    findings = check(new, notes=False) if readers else ()
    places = [f.span.start for f in findings if is_unreached_cutoff(f, new, old)]
    unreached = (r for r in new.rules if any(r.span.start <= at < r.span.end for at in places))
    cutoffs, known = _cutoffs(new, name), ~np.isnan(was + now)
    shares = [np.mean(was[known] < cut) for cut in cutoffs]
    return LevelShift(
        output=name,
        old_base=before.base,
        new_base=shifted[0].base,
        mean_shift=float(np.nanmean(now - was)),
        cutoffs=cutoffs,
        cutoff_shifts=tuple(np.quantile(now[known], shares) - np.quantile(was[known], shares)),
        readers=readers,
        unreached=tuple(rule_label(new, rule) for rule in unreached),
    )


def is_unreached_cutoff(finding: Diagnostic, new: RuleBase, old: RuleBase) -> bool:
    """Whether `check` says that a rule cannot fire, or that nobody gets one of an output's values,
    where that follows from a score whose base has moved."""
    if finding.code not in _UNREACHED:
        return False
    at = finding.span.start
    rules = (rule for rule in new.rules if rule.span.start <= at < rule.span.end)
    names = {n.text for rule in rules for n in rule.condition.walk() if isinstance(n, nodes.Name)}
    for output in (output for output in new.outputs if output.values):
        if output.node.span.start <= at < (output.node, *output.node.lines)[-1].span.end:
            names.add(output.name)
    read = names & new.variables.keys()
    return any(output.name in read | upstream(new, *read) for output in _shifted(new, old))


def _shifted(new: RuleBase, old: RuleBase) -> list[Output]:
    bases = {output.name: output.base for output in old.outputs}
    return [o for o in new.outputs if o.odds and o.base != bases.get(o.name, o.base)]


def _cutoffs(base: RuleBase, name: str) -> tuple[float, ...]:
    clauses = (node for rule in base.rules for node in rule.condition.walk())
    found = set()
    for clause in (clause for clause in clauses if isinstance(clause, nodes.Comparison)):
        for pair in pairwise(clause.operands):
            match pair:
                case (nodes.Name(read), nodes.Number(cut)) | (nodes.Number(cut), nodes.Name(read)):
                    found |= {cut} if read == name else set()
    return tuple(sorted(found))

"""How often each rule fires on a table, and how its rows turned out."""

from dataclasses import dataclass
from itertools import islice

from fuzzylang.editing.cached_table import CachedTable
from fuzzylang.editing.effect import Version
from fuzzylang.engine.scorer import Scorer
from fuzzylang.model.operators import at_least

_MOST_VALUES = 20_000_000  # in memory at once


@dataclass(frozen=True)
class RuleFiring:
    """The scored `rows` in which a rule fires. A `first` rule must hold at least halfway."""

    rows: int
    share: float | None
    bad_rate: float | None


def rule_firings(cached: CachedTable, scorer: Scorer, version: Version) -> list[RuleFiring]:
    """How often each rule fires, in file order. A rule is judged by its first conclusion."""
    base, scored = scorer.base, version.scored.scores.scored
    strengths = {
        (id(firing.rule), output): firing.strength
        for output, firings in scorer.graph.firings.items()
        for firing in firings
    }
    by_half = {output.name: output.kind.first_rule_decides for output in base.outputs}
    keys = ((id(rule), rule.conclusions[0].output.text) for rule in base.rules)
    found, total = [], int(scored.sum())
    while some := list(islice(keys, _MOST_VALUES // (len(scored) + 1) + 1)):
        values = cached.values(scorer, {str(key): strengths[key] for key in some})
        for key in some:
            strength = values[str(key)]
            fires = scored & (at_least(strength, 0.5) > 0 if by_half[key[1]] else strength > 0)
            rows = int(fires.sum())
            found.append(RuleFiring(rows, rows / total if total else None, version.bad_rate(fires)))
    return found

"""Reasons for a `first` output: the rule that decided, and the outputs behind it."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import accumulate

from fuzzylang.analysis.explain.reasons.factors import Context, Key
from fuzzylang.analysis.explain.reasons.wordings import Wording
from fuzzylang.engine.graph import Graph
from fuzzylang.engine.outputs import Firing, concluded_code
from fuzzylang.model.operators import at_least
from fuzzylang.model.primitives import Value, both, either
from fuzzylang.model.rulebase import Output
from fuzzylang.syntax import nodes


@dataclass
class Grounds:
    """Flags for rows, by wording: where a rule `decided`, and where a better rule was `missed`.

    `behind` flags, by name, the outputs that the result depended on. `unopposed` flags the rows
    that no adverse rule decided, so that their result is due to the missed rules.
    """

    decided: dict[Wording, Value] = field(default_factory=dict)
    missed: dict[Wording, Value] = field(default_factory=dict)
    behind: dict[str, Value] = field(default_factory=dict)
    unopposed: Value = 1.0


def deciding(graph: Graph, output: Output) -> Iterator[tuple[Firing, Value, Value]]:
    """Each rule, with flags for where it decides and for where it is tried and does not hold."""
    open_: Value = 1.0
    for firing in graph.firings[output.name]:
        fires = at_least(firing.strength, 0.5)
        decides, open_ = both(open_, fires), both(open_, 1.0 - fires)
        yield firing, decides, open_


def grounds(context: Context, output: Output) -> Grounds:
    """Find which rules and earlier outputs are the grounds for a `first` output's result.

    A rule is adverse if a later one or the default is milder. Otherwise it is a reward, which can
    be missed. The best value needs no reason.
    """
    found = Grounds(behind=dict.fromkeys(context.sources(output.name), 0.0))
    rules = list(deciding(context.graph, output))
    codes = [concluded_code(output, firing.conclusion) for firing, *_ in rules]
    ending = (
        code
        for (firing, *_), code in zip(rules, codes, strict=True)
        if isinstance(firing.rule.condition, nodes.Always)
    )
    default = output.default if output.default in range(len(output.values)) else 0
    mildest = list(accumulate(reversed(codes), min, initial=next(ending, default)))[-2::-1]
    rewards = []
    for (firing, decides, fails), code, below in zip(rules, codes, mildest, strict=True):
        if code > below:
            found.unopposed = both(found.unopposed, 1.0 - decides)
            _flag_rule(context, output, firing, decides, found.decided, found.behind)
        else:
            rewards.append((firing, both(fails, context.graph.results[output.name] > code)))
            if code and context.because(firing):
                _flag_rule(context, output, firing, decides, found.decided, {})
    lacking: dict[str, Value] = {}
    for firing, missed in rewards:
        _flag_rule(context, output, firing, missed, found.missed, lacking, held=False)
    for name, flag in lacking.items():
        _flag(found.behind, name, both(flag, found.unopposed))
    return found


def _flag_rule(
    context: Context,
    output: Output,
    firing: Firing,
    rows: Value,
    wordings: dict[Wording, Value],
    behind: dict[str, Value],
    held: bool = True,
) -> None:
    """Flag a rule's wording in these rows, and the outputs through which it held or did not.

    Where it did so only for want of a value, the reason is that the value is missing.
    """
    condition, because = firing.rule.condition, context.because(firing)
    least, most = context.evidence.bounds(condition, output)
    sure = at_least(least, 0.5) if held else 1.0 - at_least(most, 0.5)
    if least is most:
        sure = 1.0
    if because:
        _flag(wordings, because, both(rows, sure))
    for name, flag in context.responsible(output, condition, held, rows):
        words = context.blanks(name) if because else context.named(name)
        for wording, said in words.items():
            _flag(wordings, wording, both(flag, said, 1.0 - sure if because else 1.0))
        for source in [name] if context.can_follow(name) else context.sources(name):
            _flag(behind, source, flag)


def _flag(flags: dict[Key, Value], key: Key, rows: Value) -> None:
    flags[key] = either(flags.get(key, 0.0), rows)

"""Changes to what a file promises: its `expect` statements and its tests."""

import math
from collections.abc import Hashable, Iterator, Mapping

from fuzzylang.analysis.check import promise_verdicts
from fuzzylang.analysis.diff.findings import Finding, change
from fuzzylang.analysis.diff.names import Sides
from fuzzylang.analysis.diff.pairing import Pairing
from fuzzylang.analysis.records import quoted
from fuzzylang.analysis.testing import run_tests
from fuzzylang.model.rulebase import Cell, Expectation, RuleBase, Test, fold
from fuzzylang.syntax import nodes, spelling

_WEAKER = "a weakened promise"


def promise_changes(sides: Sides) -> Iterator[Finding]:
    pairing = Pairing(*(list(dict.fromkeys(base.promises)) for base in (sides.old, sides.new)))
    pairing.by(lambda promise: promise)
    pairing.by(lambda promise: (promise.output, promise.variable))
    for old, new in pairing:
        now, was = new and quoted(sides.new, new), old and quoted(sides.old, old)
        if not old:
            yield Finding(change(sides, "promise_added", f"added promise: {now}", old, new))
        elif not new:
            summary = f"removed promise: {was}"
            yield Finding(change(sides, "promise_removed", summary, old, new, alert=_WEAKER))
        elif old != new:
            summary = f"reversed promise: {now}, was {was}"
            yield Finding(change(sides, "promise_reversed", summary, old, new, alert=_WEAKER))


def changed_tests(sides: Sides) -> Iterator[Finding]:
    pairing = Pairing(sides.old.tests, sides.new.tests)
    pairing.by(lambda test: test.name)
    pairing.by(lambda test: (frozenset(_given(test).items()), frozenset(_expected(test))))
    for old, new in pairing:
        if old and new:
            yield from _edited(sides, old, new)
        elif new:
            summary = f"added {_whole(sides.new, new)}"
            yield Finding(change(sides, "test_added", summary, None, new.node, name=new.name))
        elif old:
            summary, more = (
                f"removed {_whole(sides.old, old)}",
                {"name": old.name, "alert": _WEAKER},
            )
            yield Finding(change(sides, "test_removed", summary, old.node, None, **more))


def breaches(sides: Sides) -> Iterator[str]:
    """The tests that the new file fails, and the promises that it is shown to break."""
    for result in run_tests(sides.scorers[1]) if sides.new.tests else ():
        for failure in result.failures:
            expected = " ".join(sides.new.source[failure.span].split())
            yield f"fails its test {spelling.text(result.test.name)}: {expected}"
    for verdict in promise_verdicts(sides.new) if sides.new.promises else ():
        if verdict.status == "refuted":
            yield f"breaks its promise: {quoted(sides.new, verdict.promise)}"


def _whole(base: RuleBase, test: Test) -> str:
    return f"{quoted(base, test.node)}: {'; '.join(quoted(base, n) for n in test.node.lines)}"


def _edited(sides: Sides, old: Test, new: Test) -> Iterator[Finding]:
    given = list(_given_changes(sides, old, new))
    before, after = _expected(old), _expected(new)
    dropped = [expected for key, expected in before.items() if key not in after]
    gained = [expected for key, expected in after.items() if key not in before]
    now, was = (
        " and ".join(quoted(base, e.node).partition(" ")[2] for e in lines)
        for base, lines in ((sides.new, gained), (sides.old, dropped))
    )
    parts = [*given]
    if now or was:
        parts += [f"now expects {now}{', was ' * bool(was)}{was}" if now else f"drops {was}"]
    edited = bool(parts)
    if old.name != new.name:
        parts += [f"is renamed {spelling.text(new.name)}"]
    weaker = any(not any(_implies(e, lost) for e in after.values()) for lost in dropped)
    if parts:
        found = change(
            sides,
            "test_changed" if edited else "test_renamed",
            f"test {spelling.text(old.name)} {'; '.join(parts)}",
            old.node,
            new.node,
            name=new.name,
            alert="it no longer tests what it did" if weaker or given else None,
        )
        yield Finding(found)


def _given_changes(sides: Sides, old: Test, new: Test) -> Iterator[str]:
    """What both take from the same test is that test's change, and not this one's."""
    before, after = _given(old), _given(new)
    own_before, own_after = _own(sides.old, old), _own(sides.new, new)
    inherits = old.node.like and old.node.like == new.node.like
    for name in {**before, **after}:
        inherited = inherits and name not in own_before and name not in own_after
        if before.get(name) != after.get(name) and not inherited:
            now = own_after.get(name, spelling.cell(after.get(name)))
            was = own_before.get(name, spelling.cell(before.get(name)))
            yield f"now gives {spelling.name(name)} = {now}, was {was}"


def _own(base: RuleBase, test: Test) -> dict[str, str]:
    lines = (line for line in test.node.lines if isinstance(line, nodes.Given))
    return {
        given.name.text: quoted(base, given.value) if given.value else "missing"
        for line in lines
        for given in line.assignments
    }


def _given(test: Test) -> Mapping[str, Cell]:
    return {name: cell for name, cell in test.given.items() if cell is not None}


def _expected(test: Test) -> dict[Hashable, Expectation]:
    return {
        (e.output, e.operator, fold(e.value) if isinstance(e.value, str) else e.value, e.within): e
        for e in test.expectations
    }


def _implies(new: Expectation, old: Expectation) -> bool:
    """Whether every number that passes the new line passes the old one."""
    inner, outer = _passing(new), _passing(old)
    if new.output != old.output or not inner or not outer:
        return False
    return outer[0] <= inner[0] and inner[1] <= outer[1]


def _passing(expected: Expectation) -> tuple[float, float] | None:
    value, within = expected.value, expected.within or 0.0
    if value is None or isinstance(value, str):
        return None
    return {
        "=": (value - within, value + within),
        "<=": (-math.inf, value),
        ">=": (value, math.inf),
        "<": (-math.inf, math.nextafter(value, -math.inf)),
        ">": (math.nextafter(value, math.inf), math.inf),
    }.get(expected.operator)

"""Taking inputs and lets out of a file, with every line that would be left dangling."""

from collections.abc import Collection, Iterator

from fuzzylang.analysis.check import check
from fuzzylang.analysis.outcomes.ranking import upstream
from fuzzylang.analysis.testing import run_tests
from fuzzylang.engine.scorer import Scorer
from fuzzylang.learn.refit.parameters import terms_used
from fuzzylang.model.build import build
from fuzzylang.model.rulebase import Fact, RuleBase
from fuzzylang.syntax import edits, nodes
from fuzzylang.syntax.source import Source, Span


def unread(base: RuleBase) -> set[str]:
    """The inputs and lets on which no output depends."""
    read = upstream(base, *(output.name for output in base.outputs))
    return {name for name, v in base.variables.items() if isinstance(v, Fact) and name not in read}


def tidied(base: RuleBase, original: RuleBase) -> RuleBase:
    """An edited file without the terms, inputs and lets that the edits left with no use."""
    gone = unread(base) - unread(original)
    changes = list(_removals(base, gone))
    for variable, name in _terms_used(original) - _terms_used(base):
        owner = base.variables.get(variable)
        if owner and variable not in gone and name in owner.terms and not owner.terms[name].locked:
            changes.append(edits.remove(base.source, owner.terms[name].node))
    edited = build(edits.apply(base.source, changes)) if changes else base
    return without_idle_reasons(edited, original)


def without_idle_reasons(base: RuleBase, original: RuleBase) -> RuleBase:
    """An edited file without the `reason` lines that the edits left with no use."""
    if not base.reasons or not (idle := _idle_reasons(base) - _idle_reasons(original)):
        return base
    lines = (s for s in base.statements if isinstance(s, nodes.Reason) and s.code.text in idle)
    return build(edits.apply(base.source, (cut(base.source, s.span, s.span) for s in lines)))


def _idle_reasons(base: RuleBase) -> set[str]:
    return {base.source[f.span] for f in check(base, quick=True) if f.code == "unused-reason"}


def without(base: RuleBase, gone: Collection[str], changes: Collection[edits.Edit]) -> RuleBase:
    """The file without these inputs and lets, given `changes` that stop anything reading them."""
    return build(edits.apply(base.source, [*changes, *_removals(base, gone)]))


def broken_expectations(base: RuleBase, original: RuleBase) -> dict[Span, str]:
    """The `expect` lines that held in the original and now fail, each with its test's name."""
    before, after = (run_tests(Scorer(side)) for side in (original, base))
    passed = {result.test.name for result in before if result.passed}
    failed = (result for result in after if result.test.name in passed)
    return {failure.span: result.test.name for result in failed for failure in result.failures}


def cut(source: Source, first: Span, last: Span) -> edits.Edit:
    """The edit that takes out every line from the `first` span to the `last`."""
    return edits.remove(source, nodes.Given((), span=Span(first.start, last.end)))


def _terms_used(base: RuleBase) -> set[tuple[str, str]]:
    return {key for rule in base.rules for key in terms_used(rule)}


def _removals(base: RuleBase, gone: Collection[str]) -> Iterator[edits.Edit]:
    source = base.source
    for node in (base.variables[name].node for name in gone):
        span, _ = cut(source, node.span, (node, *node.lines)[-1].span)
        below = source.text[span.end : source.text.find("\n", span.end) + 1]
        yield edits.Edit(Span(span.start, span.end + len(below) * below.isspace()), "")
    yield from (cut(source, p.span, p.span) for p in base.promises if p.variable.text in gone)
    for line in (line for test in base.tests for line in test.node.lines):
        given = line.assignments if isinstance(line, nodes.Given) else ()
        kept = [source[each.span] for each in given if each.name.text not in gone]
        if given and not kept:
            yield edits.remove(source, line)
        elif len(kept) < len(given):
            yield edits.Edit(Span(given[0].span.start, given[-1].span.end), ", ".join(kept))

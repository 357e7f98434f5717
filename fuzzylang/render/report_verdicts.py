"""A report's verdicts on the file itself and on its policy, beside those of the evaluation."""

from collections.abc import Iterator, Sequence

from fuzzylang.analysis.outcomes.cutoff_records import Strategy, StrategyRow
from fuzzylang.analysis.outcomes.records import Assessment
from fuzzylang.analysis.testing import TestResult
from fuzzylang.errors import counted, listing
from fuzzylang.model.rulebase import RuleBase
from fuzzylang.render.views.strategy import summary
from fuzzylang.syntax.diagnostics import Diagnostic


def file_verdicts(
    base: RuleBase, findings: Sequence[Diagnostic], tests: Sequence[TestResult]
) -> Iterator[Assessment]:
    errors, warnings = (sum(f.severity == word for f in findings) for word in ("error", "warning"))
    said = f"Checking the file finds {counted(errors, 'error')} and {counted(warnings, 'warning')}."
    yield Assessment("checks", "fail" if errors else "watch" if warnings else "pass", said)
    if failed := sum(not test.passed for test in tests):
        yield Assessment("tests", "fail", f"The file fails {failed:,} of its own tests.")
    elif tests:
        yield Assessment("tests", "pass", f"The file passes its {counted(len(tests), 'test')}.")
    else:
        yield Assessment("tests", "unknown", "The file has no tests of its own.")
    grounds = [f"{i.label}, because “{i.permitted}”" for i in base.inputs if i.permitted]
    said = f"Used by permission: {'; '.join(grounds)}. " if grounds else ""
    if names := dict.fromkeys(base.source[f.span] for f in findings if f.code == "protected-input"):
        said += f"Looks protected, and has no stated ground: {listing(names, 'and')}."
    if said:
        yield Assessment("protected inputs", "watch", said.strip())


def cutoff_verdict(found: Strategy, shown: Sequence[StrategyRow]) -> Assessment:
    """A line that states the cut-off without judging it. Only `shown` rows have their figures."""
    today, chosen = found.today, found.chosen
    said = "The file has no cut-off."
    if today:
        said = f"In the file, {summary(found, today, today in shown)}."
    if chosen and chosen is today:
        said += f" That is already the choice ({found.goal})."
    elif chosen:
        said += f" Proposed ({found.goal}): {summary(found, chosen, chosen in shown)}."
    return Assessment("cut-off", "unknown", said)

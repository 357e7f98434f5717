"""An explanation for a person: the answer first, then how it came about."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from fuzzylang.analysis.explain.records import (
    Explanation,
    FactValue,
    FiredRule,
    InputChange,
    OutputValue,
    PhaseEffect,
    ShownValue,
)
from fuzzylang.analysis.explain.words import figure
from fuzzylang.errors import counted, option
from fuzzylang.model.kinds import FORMULA, KINDS, Kind
from fuzzylang.render.sheet import Sheet
from fuzzylang.tables.headers import key

if TYPE_CHECKING:
    from fuzzylang.render.document import Document
    from fuzzylang.render.pictures import Picture

_HEADLINE, _REASONS, _CHANGES, _RULES, _CHARTS = 4, 5, 8, 25, 36
_COUNTS = {"for": "counts for", "against": "counts against", "silent": "is silent"}


def show(found: Explanation, page: Sheet) -> None:
    who = f"Row {found.row:,}" if found.row else "This applicant"
    if found.scored:
        page.title(f"{who}: {_headline(found)}")
    else:
        page.title(f"{who} is not scored ({found.status}: {found.note})", "bold red")
    _reasons(page, found)
    _changes(page, found)
    page.heading("The applicant")
    page.table(["Input", ">Value", "Reads as"], map(_fact, (*found.inputs, *found.lets)))
    if any(output.value is not None or output.state != "ok" for output in found.outputs):
        for output in found.outputs:
            _output(page, output)


def show_page(found: Explanation, page: "Document") -> None:
    from fuzzylang.render.applicant import applicant_charts
    from fuzzylang.render.document import file_name

    page.page_kind = "One applicant"
    show(found, page)
    page.charts(list(applicant_charts(found.base, found))[-_CHARTS:], early=True)
    page.heading("The rule file")
    source = found.base.source
    page.facts([("Name", file_name(source.name)), ("SHA-256", source.sha256)])


def picture(found: Explanation) -> "Picture":
    """A chart of how each output reached its result."""
    from fuzzylang.render.applicant import applicant_charts
    from fuzzylang.render.pictures import Picture

    return Picture(list(applicant_charts(found.base, found)))


def _headline(found: Explanation) -> str:
    """The results in a line, decision first. Of many, only the decision or else the last."""
    outputs = sorted(found.outputs, key=lambda output: output.name != found.decision)
    if len(outputs) > _HEADLINE:
        outputs = [outputs[0 if found.decision else -1]]
    return ", ".join(map(_result, outputs))


def _result(output: ShownValue) -> str:
    return f"{output.label} = {output.shown}" if output.shown else f"{output.label} has no result"


def _reasons(page: Sheet, found: Explanation) -> None:
    if found.no_reasons and found.scored:
        page.heading("Reasons")
        page.line(f"None can be given: {found.no_reasons}")
    elif found.reasons:
        page.heading("What counted against, most first")
        shown = found.reasons[: None if page.everything else _REASONS]
        texts = (f"{t} ({c})" if c else t for t, c in zip(shown, found.reason_codes, strict=False))
        page.table([">", ""], ((f"{k}.", text) for k, text in enumerate(texts, 1)))
        _more(page, len(found.reasons) - len(shown), "reason")


def _changes(page: Sheet, found: Explanation) -> None:
    if found.changes is None:
        return
    page.heading(f"One change that would alter {found.decision}")
    shown = found.changes[: None if page.everything else _CHANGES]
    page.table(["", ""], ((f"{change.result}:", _change(change)) for change in shown))
    _more(page, len(found.changes) - len(shown), "change")
    if not shown:
        page.line("None was found: no input is enough alone.")


def _change(change: InputChange) -> str:
    verb = {"raise": "rose", "lower": "fell", "set": "changed"}[change.direction]
    return f"if {change.label} {verb} from {change.now} to {change.shown}"


def _more(page: Sheet, count: int, noun: str) -> None:
    if count:
        advice = f"{option('everything', True)} shows them"
        page.line(f"and {counted(count, f'more {noun}')}; {advice}", "dim")


def _fact(fact: FactValue) -> list[str]:
    name = fact.label if key(fact.label) == key(fact.name) else f"{fact.label} ({fact.name})"
    value = (fact.given or "") if fact.treatment and not fact.formula else fact.shown
    treatment = f"scaled to {fact.shown}" if fact.treatment == "scaled" else fact.treatment
    lines = filter(None, [treatment, *_grades(fact)])
    return [f"{name} = {fact.formula}" if fact.formula else name, value, "\n".join(lines)]


def _grades(variable: ShownValue) -> Iterator[str]:
    """The real terms on one line, and each complex term that holds on a line of its own."""
    holding = [grade for grade in variable.grades if grade.grade != 0]
    plain = [grade for grade in holding if not grade.phase] if holding else variable.grades[:4]
    yield ", ".join(
        f"{grade.words} ({figure(grade.grade, 2)})"
        if grade.grade not in (None, 0, 1)
        else grade.words
        for grade in plain
    )
    yield from (f"{grade.words}: {_phase(grade.phase)}" for grade in holding if grade.phase)


def _phase(phase: PhaseEffect) -> str:
    return f"amplitude {figure(phase.amplitude, 2)}, lag {phase.lag:.0f}°, {_COUNTS[phase.counts]}"


def _output(page: Sheet, output: OutputValue) -> None:
    page.heading(_result(output))
    if output.formula:
        page.line(f"from {output.formula}")
    if output.treatment:
        page.line(output.treatment[0].upper() + output.treatment[1:] + ".")
    kept = sorted(output.rules, key=lambda rule: -_weight(output, rule))
    shown = {id(rule) for rule in kept[: None if page.everything else _RULES]}
    rows = [_rule(output, rule) for rule in output.rules if id(rule) in shown]
    if output.base is not None and output.value is not None and output.state == "ok":
        rest = sum(rule.contribution or 0.0 for rule in kept[len(shown) :])
        others = [["", "The other rules", "", _signed(rest)]] if len(shown) < len(kept) else []
        start, total = ["", "Start", "", figure(output.base)], ["", "Total", "", output.shown]
        rows = [start, *rows, *others, total]
    page.table(["Rule", "Says", ">Strength", _effect_header(_kind(output))], rows)
    _more(page, len(kept) - len(shown), "rule")
    levels = [f"{name} {figure(level, 3)}" for name, level in output.levels.items() if level]
    if levels:
        page.line(
            f"{'Votes' if _kind(output).counts_votes else 'Taken together'}: {', '.join(levels)}"
        )
    for grades in filter(None, _grades(output)):
        page.line(f"Reads as {grades}")
    if output.unfired and output.rules:
        page.line(f"{counted(output.unfired, 'other rule')} did not fire.", "dim")


def _kind(output: OutputValue) -> Kind:
    return KINDS.get(output.kind, FORMULA)


def _effect_header(kind: Kind) -> str:
    """The header over the rules' contributions, if this kind of output has any to show."""
    if kind.adds_points:
        return ">Points"
    if kind.cuts_shapes:
        return ">Moves it by"
    return ">Adds" if kind.has_value_terms or kind.inverts_shapes else ""


def _weight(output: OutputValue, rule: FiredRule) -> float:
    if _kind(output).first_rule_decides:
        return float(rule.role != "overruled")
    return abs(rule.contribution or 0.0) if _kind(output).adds_points else rule.strength


def _rule(output: OutputValue, rule: FiredRule) -> list[str]:
    says = f"IF {rule.condition} THEN {rule.conclusion}"
    if rule.phase:
        conclusion = "" if rule.phase.counts == "silent" else f" {rule.concludes}"
        says += f"\n{_phase(rule.phase)}{conclusion}"
    effect: str = "also holds" if rule.role == "overruled" else rule.role or ""
    if _effect_header(_kind(output)) and rule.contribution is not None:
        effect = _signed(rule.contribution)
    return [rule.name, says, figure(rule.strength, 3), effect]


def _signed(number: float) -> str:
    number = number if abs(number) > 1e-9 else 0.0
    return ("+" if number > 0 else "") + figure(number, 4)

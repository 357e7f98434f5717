"""A rule base for a committee: what it says, how it behaves, and how well it has done."""

import re
from collections.abc import Iterable
from itertools import islice, takewhile

from fuzzylang.analysis.check import check
from fuzzylang.analysis.outcomes.records import Evaluation
from fuzzylang.analysis.provenance import held_out
from fuzzylang.analysis.records import rule_name
from fuzzylang.analysis.small_counts import FEWEST
from fuzzylang.analysis.testing import TestResult, run_tests
from fuzzylang.errors import counted, listing, option
from fuzzylang.model.rulebase import Output, RuleBase
from fuzzylang.progress import advance
from fuzzylang.render import wording
from fuzzylang.render.document import Document, file_name, without_folders
from fuzzylang.render.hiding import Hiding
from fuzzylang.render.report_challenge import show_challenge
from fuzzylang.render.report_data import ReportData
from fuzzylang.render.report_verdicts import cutoff_verdict, file_verdicts
from fuzzylang.render.slices import hides_approvals, slice_headers
from fuzzylang.render.views import evaluation as view
from fuzzylang.render.views import strategy
from fuzzylang.syntax import spelling
from fuzzylang.syntax.diagnostics import Diagnostic

_MOST_CHARTS, _MOST_OUTPUTS, _MOST_IN_NOTEBOOK = 60, 20, 12
_MOST_REPEATED = 3
_SEVERITIES = ("error", "warning", "note")


def report_page(
    report: ReportData, provenance: Iterable[tuple[str, str]], everything: bool, show_rows: bool
) -> str:
    """The report as HTML. `provenance` has more facts on the files, as names and texts."""
    base, validation = report.base, report.validation
    measured = validation and (validation.evaluation or validation.strategy or validation.challenge)
    advance("checking the rules")
    findings = check(without_folders(base), table=report.table, scored=report.scored)
    tests = run_tests(report.scorer)
    page = Document("Validation report" if measured else "Rule base report", everything, show_rows)
    page.title(_title(base))
    _summary(page, report, findings, tests)
    if measured:
        _verdicts(page, report, findings, tests)
    rows = report.scored and counted(len(report.scored.batch), "row")
    data = f"{report.table.name}, {rows}" if report.table else ""
    baseline = file_name(validation.baseline.name) if validation and validation.baseline else ""
    file = [("Rule file", file_name(base.source.name)), ("SHA-256", base.source.sha256)]
    page.facts([*file, ("Data", data), ("Baseline", baseline), *provenance])
    if measured:
        page.signatures(["Prepared by", "Validated by", "Approved by"])
    page.section("The rules")
    _preamble(page, base)
    _rules(page, base, report.evaluation, hiding=report.hiding)
    _reason_codes(page, base)
    _measurements(page, report)
    _inputs(page, report, None if everything else _MOST_CHARTS)
    _responses(page, report)
    _findings(page, base, findings)
    _tests(page, tests)
    return page.html()


def notebook_view(report: ReportData) -> str:
    """The rules and their terms. Nothing is checked or scored, so it is quick."""
    page = Document("Rule base")
    page.title(_title(report.base))
    _rules(page, report.base, None, 50)
    page.heading("Terms")
    page.charts(islice(report.term_charts(), _MOST_IN_NOTEBOOK))
    return page.html(whole=False)


def _title(base: RuleBase) -> str:
    return base.name or file_name(base.source.name)


def _summary(
    page: Document, report: ReportData, findings: list[Diagnostic], tests: list[TestResult]
) -> None:
    base, failed = report.base, sum(not test.passed for test in tests)
    errors, warnings = (sum(f.severity == word for f in findings) for word in _SEVERITIES[:2])
    sizes = f"{counted(len(base.inputs), 'input')}, {counted(len(base.outputs), 'output')}"
    faults = f"{counted(errors, 'error')}, {counted(warnings, 'warning')}"
    tiles = [("Rules", f"{len(base.rules):,}", sizes)]
    tiles += [("Findings", f"{errors + warnings:,}", faults)]
    if tests:
        tiles.append(("Tests", f"{len(tests) - failed} of {len(tests)}", "pass"))
    if base.promises:
        proved = sum(finding.code == "promise-proved" for finding in findings)
        tiles.append(("Promises", f"{proved} of {len(base.promises)}", "proved"))
    if report.scored:
        total = counted(len(report.scored.batch), "row")
        tiles.append(("Scored", f"{len(report.scored_rows):,}", f"of {total}"))
    found = report.evaluation
    if found and (auc := found.figures.auc) is not None:
        where = "on the training table" if found.training_table else "on this data"
        tiles.append(("AUC", f"{auc:.3f}", where))
    if found and found.training_table:
        page.line(found.verdicts[0].words, "bold")
        if auc := found.held_out_figures.get("auc"):
            tiles.insert(0, ("Held-out AUC", f"{auc:.3f}", "the figure to trust"))
    page.tiles(tiles)
    if failed:
        page.line(f"The file fails {failed:,} of its own tests.", "bold red")
    if errors:
        page.line(f"Checking the file finds {counted(errors, 'error')}.", "bold red")


def _verdicts(
    page: Document, report: ReportData, findings: list[Diagnostic], tests: list[TestResult]
) -> None:
    found, validation = report.evaluation, report.validation
    assert validation
    verdicts = list(found.verdicts[found.training_table :]) if found else []
    if validation.challenge:
        verdicts.append(validation.challenge.verdict)
    if validation.strategy:
        verdicts.append(cutoff_verdict(validation.strategy, report.cutoffs))
    verdicts += file_verdicts(report.base, findings, tests)
    page.section("Verdicts")
    page.verdicts(
        (each.topic, each.level, view.LEVELS[each.level], each.words) for each in verdicts
    )
    said = "These are statistical screens for people to weigh. None says what is lawful."
    page.line(said, "dim")


def _measurements(page: Document, report: ReportData) -> None:
    found, validation = report.evaluation, report.validation
    if found:
        page.section("The data")
        page.line(f"{view.subject(found, f'“{report.labels[found.output]}”')}.")
        for line in view.row_counts(found, hide=not page.show_rows):
            page.line(line)
        if found.kind and not found.training_table:
            page.line("If the rules were fitted to these rows, the figures flatter them.", "dim")
        view.show_sections(found, page, report.labels)
    if validation and validation.strategy:
        page.section("Strategy table")
        strategy.show_section(validation.strategy, report.cutoffs, page)
        if validation.strategy.changes:
            page.line("The rest of this report is of the file without that change.", "dim")
    if validation and validation.challenge:
        secret = bool(found and not page.show_rows and hides_approvals(found))
        show_challenge(validation.challenge, page, secret)
    if found:
        view.show_input_section(found, page)


def _reason_codes(page: Document, base: RuleBase) -> None:
    if base.reasons:
        page.heading("Reason codes")
        rules = {code: [r for r in base.rules if r.reason_code == code] for code in base.reasons}
        page.table(
            ["Code", "Reason", "Given by"],
            (
                [code, text, listing((rule_name(base, rule) for rule in rules[code]), "and")]
                for code, text in base.reasons.items()
            ),
        )


def _preamble(page: Document, base: RuleBase) -> None:
    """The opening comment, which in a learned file says how it was made."""
    lines = base.source.text.removeprefix("\ufeff").lstrip().splitlines()
    if opening := [line.lstrip("#").strip() for line in takewhile(lambda s: s[:1] == "#", lines)]:
        page.code(opening[:40])
    if (figures := held_out(base)) and figures.changed:
        page.line(
            "The rules have been edited, so those held-out figures are of an earlier version."
        )


def _rules(
    page: Document,
    base: RuleBase,
    found: Evaluation | None,
    most: int | None = None,
    hiding: Hiding | None = None,
) -> None:
    if found:
        page.line("A rule's rows are those in which it fires, or those that it decides.", "dim")
    if found and hiding and any(map(hiding.hides, found.rules)):
        said = f"A count is hidden if it is under {FEWEST}, or if it could give such a count away."
        page.line(said, "dim")
    for output in base.outputs:
        page.heading(wording.full_name(output))
        page.line(" ".join(wording.method_words(base, output)))
        conclusions = list(base.conclusions(output.name))
        rows = [
            [
                rule_name(base, rule) + (" (locked)" if rule.locked else ""),
                wording.condition_words(base, rule.condition),
                wording.conclusion_words(base, rule, conclusion),
                ": ".join(filter(None, [rule.reason_code, rule.reason])),
            ]
            for rule, conclusion in conclusions[:most]
        ]
        headers = ["Rule", "When", "Then", "Reason given"]
        if found and hiding:
            headers += slice_headers(found)
            uses = (use for use in found.rules if use.output == output.name)
            rows = [r + hiding.rule_cells(use) for r, use in zip(rows, uses, strict=True)]
        page.table(headers, rows)
        if more := len(conclusions) - len(rows):
            page.line(f"and {counted(more, 'more rule')}", "dim")


def _inputs(page: Document, report: ReportData, most: int | None) -> None:
    base = report.base
    page.section("Inputs and terms")
    page.table(
        ["Input", "Read from", "Valid", "If outside that", "If missing"],
        (wording.fact_row(base, fact) for fact in (*base.inputs, *base.lets)),
    )
    if base.most_missing is not None:
        page.line(
            f"A row that lacks more than {counted(base.most_missing, 'input')} is not scored."
        )
    if grounds := [[wording.full_name(i), i.permitted] for i in base.inputs if i.permitted]:
        page.table(["Protected input", "Permitted because"], grounds)
    charts = list(report.term_charts())
    grey = f" Grey bars show where the data lies; none is drawn for fewer than {FEWEST} rows."
    if charts:
        page.line("A term is true to a degree, from 0 to 1." + (grey if report.table else ""))
    page.charts(charts[:most])
    if most and len(charts) > most:
        _left_out(page, counted(len(charts) - most, "more plot"))


def _responses(page: Document, report: ReportData) -> None:
    """The section on how outputs respond to inputs. If there are too many, the last are drawn."""
    base = report.base
    outputs = base.outputs if page.everything else base.outputs[-_MOST_OUTPUTS:]
    if not (outputs and base.inputs):
        return
    page.section("How the results respond")
    others = f"The others stay as they are: each plot is the mean over {report.applicants[1]}."
    page.line(
        "One input runs through its values, or two do. " + (others if base.inputs[1:] else "")
    )
    for output in outputs:
        _response(page, report, output, None if page.everything else _MOST_CHARTS // len(outputs))
    if more := len(base.outputs) - len(outputs):
        _left_out(page, counted(more, "earlier output"))


def _response(page: Document, report: ReportData, output: Output, most: int | None) -> None:
    if not (responses := report.responses.of(output.name)):
        return
    pairs = 0 if output.expression else 3 if most is None else max(min(most // 7, 3), 1)
    reads = [report.base.variables[name] for name in report.base.reads[output.name]]
    if most and len(reads) == 1 and isinstance(reads[0], Output):
        most, pairs = min(most, _MOST_REPEATED), min(pairs, 1)  # it mirrors that output's plots
    page.heading(output.label)
    page.charts(report.responses.main_charts(output, most, pairs))
    moving = [response.input.name for response in responses if response.swing]
    if most and (lesser := moving[most:]):
        _left_out(page, f"Moved less by {listing(lesser, 'and')}")
    if still := [response.input.name for response in responses if not response.swing]:
        page.line(f"For these applicants, {listing(still)} alone does not move it.", "dim")


def _left_out(page: Document, plots: str) -> None:
    page.line(f"{plots}: {option('all', True)} draws them.", "dim")


def _findings(page: Document, base: RuleBase, findings: list[Diagnostic]) -> None:
    page.section("Findings")
    if all(finding.severity == "note" for finding in findings):
        page.line("Checking finds no error and gives no warning.")
    page.table(
        ["Kind", ">Line", "Finding", "What to do"],
        (
            [
                f.severity,
                str(base.source.position(f.span.start)[0]),
                *map(_with_quotes, _finding_words(base, f, page.show_rows)),
            ]
            for f in sorted(findings, key=lambda finding: _SEVERITIES.index(finding.severity))
        ),
    )


def _with_quotes(words: str) -> str:
    return re.sub("`([^`]*)`", r"“\1”", words)


def _finding_words(base: RuleBase, finding: Diagnostic, show_rows: bool) -> tuple[str, str]:
    """A finding's message and hint, without the data's own cells unless `show_rows`."""
    message = finding.message
    if show_rows and finding.code in ("unscored-rows", "special-code"):
        return message, finding.hint
    if finding.code == "unscored-rows":
        said = message.partition(", first in row")[0]
        return re.sub(r"^[\d,]+ of", "Some of", said), finding.hint
    if finding.code == "special-code":
        said = f"`{base.source[finding.span]}` has a number that may be a code for no value"
        return said, f"{option('show_rows', True)} names it"
    if finding.severity != "note":
        for applicant in finding.example:
            cells = (f"{name} = {spelling.cell(cell)}" for name, cell in applicant.items())
            message += f"\nMade-up example: {', '.join(cells)}"
    return message, finding.hint


def _tests(page: Document, tests: list[TestResult]) -> None:
    page.section("Tests")
    if not tests:
        page.line("The file has no tests of its own.")
    page.table(
        ["Test", "Result", ""],
        (
            [
                t.test.name,
                "passes" if t.passed else "FAILS",
                "\n".join(f.message for f in t.failures),
            ]
            for t in sorted(tests, key=lambda test: test.passed)
        ),
    )

"""The Decide screen: the cut-off, the changes in words, and the files to hand over."""

from pathlib import Path
from typing import Any, Literal

import msgspec

from fuzzylang.api.git import load_revision
from fuzzylang.api.rules import Rules
from fuzzylang.api.texts import parse_named, read_text
from fuzzylang.errors import FuzzyError
from fuzzylang.progress import Cancelled
from fuzzylang.render import render
from fuzzylang.workbench.folder import RULES, TABLES, Folder
from fuzzylang.workbench.jobs import Download
from fuzzylang.workbench.keywords import Keywords
from fuzzylang.workbench.routing import call, job
from fuzzylang.workbench.saving import as_shown
from fuzzylang.workbench.scratch import written
from fuzzylang.workbench.wording import in_words
from fuzzylang.workbench.work import TableOptions, Work


class CutoffKeywords(Keywords):
    approve: float | None = None
    bad_rate: float | None = None
    at: float | None = None
    gain: str | None = None
    loss: str | None = None
    bad: list[str] = msgspec.field(default_factory=list)
    good: list[str] = msgspec.field(default_factory=list)
    output: str | None = None
    weight: str | None = None
    outcomes: bool = True


class OfCutoff(Work, kw_only=True):
    goal: CutoffKeywords = msgspec.field(default_factory=CutoffKeywords)


class Moving(Work, kw_only=True):
    cutoff: float
    output: str | None = None


class Reviewing(Work, kw_only=True):
    """`against` is `saved`, `commit`, or the name of another rule file."""

    against: str = "saved"


class ValidationKeywords(Keywords):
    by: list[str] | None = None
    period: str | None = None
    weight: str | None = None


class Validating(Work, kw_only=True):
    validation: ValidationKeywords = msgspec.field(default_factory=ValidationKeywords)
    baseline: str | None = None
    baseline_reading: TableOptions = msgspec.field(default_factory=TableOptions)
    challenger: str | None = None

    def keywords(self, folder: Folder) -> dict[str, Any]:
        keywords = self.options | self.validation.given
        if self.baseline:
            keywords["baseline"] = folder.path(self.baseline, TABLES)
            keywords["baseline_reading"] = msgspec.structs.asdict(self.baseline_reading)
        return keywords


class ExportRequest(Work, kw_only=True):
    to: Literal["xlsx", "pmml", "sql", "fll", "fis", "fcl"]
    reasons: int | None = None
    dialect: str | None = None
    database_table: str | None = None
    rows: int | None = None


def strategy(folder: Folder, ask: OfCutoff) -> object:
    return ask.rules(folder).cutoff(ask.data(folder), **ask.options, **ask.goal.given).to_dict()


def choose_cutoff(folder: Folder, ask: OfCutoff) -> object:
    """As `strategy`, but answered at once and not as a job, for a figure that is typed."""
    return strategy(folder, ask)


def move_cutoff(folder: Folder, ask: Moving) -> str:
    return as_shown(ask.rules(folder).with_cutoff(ask.cutoff, output=ask.output))


def review(folder: Folder, ask: Reviewing) -> dict[str, object]:
    found, without_table = _compared(folder, ask)
    return {
        "blocks": in_words(folder, found),
        "before": as_shown(found.old.source.text),
        "without_table": without_table,
    }


def download_review(folder: Folder, ask: Reviewing) -> Download:
    page = render(_compared(folder, ask)[0], "html")
    return Download(f"{ask.path(folder).stem} changes.html", page.encode())


def download_report(folder: Folder, ask: Validating) -> Download:
    name, rules = f"{ask.path(folder).stem} report.html", ask.rules(folder)
    if ask.table is None:
        found = rules.report()
    else:
        rival = folder.path(ask.challenger, RULES) if ask.challenger else None
        found = rules.report(None, ask.data(folder), challenger=rival, **ask.keywords(folder))
    return Download(name, found.html.encode(), [folder.shortened(note) for note in found.notes])


def download_figures(folder: Folder, ask: Validating) -> Download:
    found = ask.rules(folder).evaluate(ask.data(folder), **ask.keywords(folder))
    return Download(f"{ask.path(folder).stem} validation.xlsx", render(found, "xlsx"))


def download_export(folder: Folder, ask: ExportRequest) -> Download:
    found = ask.rules(folder).convert(
        ask.to, reasons=ask.reasons, dialect=ask.dialect, table=ask.database_table, rows=ask.rows
    )
    notes = [folder.shortened(note) for note in found.notes]
    return Download(f"{ask.path(folder).stem}.{ask.to}", found.data, notes)


def download_cases(folder: Folder, ask: ExportRequest) -> Download:
    """Made-up applicants with their results, on which to check an export."""
    name, rules = f"{ask.path(folder).stem} test cases.csv", ask.rules(folder)
    cases = written(folder, name, lambda to: rules.infer_to(rules.cases(), to, reasons=ask.reasons))
    return Download(name, cases)


def _compared(folder: Folder, ask: Reviewing) -> tuple[Any, str | None]:
    """The diff, and why it leaves out the table, if that could not be used."""
    new = parse_named(ask.rules(folder).base.source.text, ask.path(folder).name)
    old, why = _earlier(folder, ask), None
    if ask.table:
        try:
            return old.diff(new, ask.data(folder), **ask.options), None
        except Cancelled:
            raise
        except FuzzyError as error:
            why = folder.shortened(str(error))
    return old.diff(new), why


def _earlier(folder: Folder, ask: Reviewing) -> Rules:
    if ask.against == "commit":
        name, text = "the last commit", _committed(ask.path(folder))
    elif ask.against == "saved":
        name, text = "the saved file", read_text(ask.path(folder))
    else:
        path = folder.path(ask.against, RULES)
        name, text = path.name, read_text(path)
    try:
        return parse_named(text, name)
    except FuzzyError:
        raise FuzzyError(f"{name} has mistakes, so it has no meaning to compare with") from None


def _committed(path: Path) -> str:
    try:
        return load_revision(path).base.source.text
    except FuzzyError as error:
        raise FuzzyError(
            f"{path.name} has no last commit to compare with. That needs a folder that is kept in "
            f"git, with a working version of the file committed\n{error}"
        ) from None


ROUTES = [
    job(strategy),
    call(choose_cutoff),
    call(move_cutoff),
    job(review),
    job(download_review),
    job(download_report),
    job(download_figures),
    job(download_export),
    job(download_cases),
]

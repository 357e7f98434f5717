"""What `check` found: each fault with its place and an example, then a line for each note."""

from collections import Counter
from collections.abc import Iterator

from fuzzylang.analysis.check import CheckRun
from fuzzylang.render.sheet import Sheet
from fuzzylang.syntax import spelling
from fuzzylang.syntax.diagnostics import Diagnostic

_MOST_OF_A_CODE = 20


def show(run: CheckRun, sheet: Sheet) -> None:
    counts: Counter[str] = Counter()
    for finding in (finding for finding in run if finding.severity != "note"):
        counts[finding.code] += 1
        if sheet.everything or counts[finding.code] <= _MOST_OF_A_CODE:
            sheet.code([*finding.render(run.source).split("\n"), *_examples(finding), ""])
    for code, count in counts.items():
        if count > _MOST_OF_A_CODE and not sheet.everything:
            sheet.plain(f"{count - _MOST_OF_A_CODE:,} more of [{code}]; the JSON lists them all")
    for note in (finding for finding in run if finding.severity == "note"):
        sheet.plain(f"note[{note.code}]: {note.message}")


def _examples(finding: Diagnostic) -> Iterator[str]:
    """A finding's example applicants, as in `given` lines. A second shows only what differs."""
    for place, applicant in enumerate(finding.example):
        cells = [
            f"{spelling.name(name)} = {spelling.cell(cell)}"
            for name, cell in applicant.items()
            if not place or cell != finding.example[0][name]
        ]
        if cells:
            yield f"  {'then with' if place else 'example'}: {', '.join(cells)}"

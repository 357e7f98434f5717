"""`fuzzylang check`"""

import json
import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import click

from fuzzylang.analysis.check import as_json, check, strictly
from fuzzylang.cli.each import for_each
from fuzzylang.cli.options import DATA, reading_options
from fuzzylang.errors import FuzzyError, counted
from fuzzylang.model.build import resolve
from fuzzylang.syntax import parser, spelling
from fuzzylang.syntax.diagnostics import Diagnostic
from fuzzylang.syntax.source import Source
from fuzzylang.tables.reader import open_table
from fuzzylang.tables.reading import Reading

_MOST_OF_A_CODE = 20


@click.command()
@click.argument("rules", nargs=-1, required=True, type=click.Path(path_type=Path))
@click.option("--data", type=DATA, help="Also check the rules against this table of applicants.")
@click.option("--strict", is_flag=True, help="Count warnings as errors.")
@click.option("--json", "in_json", is_flag=True, help="Write the findings as a JSON list.")
@reading_options
def command(
    rules: tuple[Path, ...], data: Path | None, strict: bool, in_json: bool, reading: Reading
) -> None:
    """Find mistakes, gaps, conflicts and broken promises in rule files."""
    if str(data) == "-" and len(rules) > 1:
        raise FuzzyError("standard input can be read once: check one rule file, or name the data")
    records: list[dict[str, Any]] = []

    def job(path: Path) -> int:
        source = Source.read(path)
        findings = _findings(source, data, reading)
        findings = strictly(findings) if strict else findings
        if in_json:
            records.extend(map(partial(as_json, source=source), findings))
        else:
            for text in _rendered(findings, source):
                click.echo(text)
        counts = Counter(finding.severity for finding in findings)
        errors, warnings = counted(counts["error"], "error"), counted(counts["warning"], "warning")
        click.echo(f"{path}: {errors}, {warnings}", err=True)
        return int(counts["error"] > 0)

    worst = for_each(rules, job)
    if in_json:
        click.echo(json.dumps(records, indent=2, ensure_ascii=False))
    sys.exit(worst)


def _findings(source: Source, data: Path | None, reading: Reading) -> list[Diagnostic]:
    base, mistakes = resolve(source, parser.parse(source.text))
    if mistakes:
        return mistakes
    wanted = [input.column for input in base.inputs]
    return check(base, table=open_table(data, wanted, reading) if data else None)


def _rendered(findings: Sequence[Diagnostic], source: Source) -> Iterator[str]:
    """Faults with their places, then a line for each note."""
    counts: Counter[str] = Counter()
    for finding in (finding for finding in findings if finding.severity != "note"):
        counts[finding.code] += 1
        if counts[finding.code] <= _MOST_OF_A_CODE:
            yield "\n".join([finding.render(source), *map(_printable, _examples(finding)), ""])
    for code, count in counts.items():
        if count > _MOST_OF_A_CODE:
            yield f"{count - _MOST_OF_A_CODE:,} more of [{code}]; --json lists them all\n"
    for finding in (finding for finding in findings if finding.severity == "note"):
        yield _printable(f"note[{finding.code}]: {finding.message}")


def _examples(finding: Diagnostic) -> Iterator[str]:
    """As `given` lines take them. A second applicant is shown by how they differ."""
    for place, applicant in enumerate(finding.example):
        cells = [
            f"{spelling.name(name)} = {spelling.cell(cell)}"
            for name, cell in applicant.items()
            if not place or cell != finding.example[0][name]
        ]
        if cells:
            yield f"  {'then with' if place else 'example'}: {', '.join(cells)}"


def _printable(text: str) -> str:
    return "".join(letter if letter.isprintable() else "\ufffd" for letter in text)

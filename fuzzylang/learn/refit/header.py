"""Keeping the comment that opens a file true, once the file has been fitted again."""

import re
from dataclasses import asdict

from fuzzylang.analysis import provenance
from fuzzylang.analysis.outcomes.records import Figures
from fuzzylang.learn.refit.observed import Observed
from fuzzylang.model.build import build
from fuzzylang.model.rulebase import RuleBase
from fuzzylang.syntax import edits
from fuzzylang.syntax.source import Span

_OPENING_COMMENT = re.compile(r"\ufeff?((?:#.*\n)*)")
_HELD_OUT = re.compile(r"^# (Held out) \(", re.M)


def is_learned(base: RuleBase) -> bool:
    return bool(re.search(r"^\ufeff?# Learned from ", base.source.text, re.M))


def has_record(base: RuleBase) -> bool:
    """Whether its opening comment says how it was fitted, which a refit must then keep true."""
    return is_learned(base) or bool(_HELD_OUT.search(base.source.text))


def with_record(
    base: RuleBase,
    observed: Observed,
    record: str,
    figures: Figures | None,
    rows: int,
    how: str = "",
) -> RuleBase:
    """The file with the `record` of a refit at the end of its opening comment.

    A held-out figure that is there is marked as that of an earlier file. The new `figures`, from so
    many `rows`, take its place, unless the file had been fitted to this same table before.
    """
    table, batch, y = observed.table, observed.scored.batch, observed.outcomes.y
    lines = [record]
    if not provenance.is_training_table(base, table):
        known = {k: v for k, v in asdict(figures).items() if v is not None} if figures else {}
        if known:
            lines += provenance.held_out_lines(base, table, batch, y, known | {"rows": rows}, how)
        lines.append(provenance.fingerprint_line(base, table, batch))
    return with_comment(base, lines)


def with_comment(base: RuleBase, lines: list[str]) -> RuleBase:
    """The file with these lines after its opening comment. A held-out figure is marked as old."""
    text = base.source.text
    changes = [
        edits.Edit(Span(*line.span(1)), "An earlier version, held out")
        for line in _HELD_OUT.finditer(text)
    ]
    opening = _OPENING_COMMENT.match(text)
    assert opening
    newline = base.source.newline
    added = "".join(f"# {line}{newline}" for line in lines) + ("" if opening[1] else newline)
    changes.append(edits.Edit(Span(opening.end(), opening.end()), added))
    return build(edits.apply(base.source, changes))

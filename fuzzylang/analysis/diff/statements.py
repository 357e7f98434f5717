"""Changes to a file's name, limit and reasons, and to statements compared nowhere else."""

from collections.abc import Iterator
from typing import TypeVar

from fuzzylang.analysis.diff.edits import Replacement, is_other_statement
from fuzzylang.analysis.diff.file_pair import FilePair
from fuzzylang.analysis.diff.findings import FoundChange, change
from fuzzylang.analysis.diff.pairing import Pairing
from fuzzylang.analysis.diff.records import DiffEntry
from fuzzylang.analysis.records import quoted
from fuzzylang.model.rulebase import RuleBase
from fuzzylang.syntax import nodes, spelling

_Statement = TypeVar("_Statement")


def _each(kind: type[_Statement], base: RuleBase) -> Iterator[_Statement]:
    return (statement for statement in base.statements if isinstance(statement, kind))


def title_changes(files: FilePair) -> Iterator[FoundChange]:
    was, now = files.old.name, files.new.name
    if was != now:
        before, after = (spelling.name(name) if name else "unnamed" for name in (was, now))
        summary = f"the rule base is now {after}, was {before}"
        yield FoundChange(DiffEntry(kind="title_changed", summary=summary, old=was, new=now))
    if files.old.most_missing != files.new.most_missing:
        before, after = (
            "any number" if base.most_missing is None else f"at most {base.most_missing}"
            for base in (files.old, files.new)
        )
        summary = f"a row may now lack {after} of its inputs, was {before}"
        titles = [next(_each(nodes.Title, base), None) for base in (files.old, files.new)]
        old, new = (title.lines[0] if title and title.lines else None for title in titles)
        edit = Replacement(titles[0], titles[1])
        yield change(files, "setting_changed", summary, old, new, edit, name="at most")


def reason_changes(files: FilePair) -> Iterator[FoundChange]:
    """Each reason code that was added, removed or reworded. None of this alters a score."""
    olds, news = ({r.code.text: r for r in _each(nodes.Reason, b)} for b in (files.old, files.new))
    for code in news | olds:
        old, new = olds.get(code), news.get(code)
        if old != new:
            was, now = (reason and spelling.text(reason.text.text) for reason in (old, new))
            name = f"reason {spelling.code(code)}"
            summary = f"{name} now reads {now}, was {was}"
            if not (old and new):
                summary = f"added {name} {now}" if new else f"removed {name} {was}"
            yield change(files, "reason_changed", summary, old, new, name=code)


def other_changes(files: FilePair) -> Iterator[FoundChange]:
    """Changes to any other statement, compared as written so that a new kind is never missed."""
    olds, news = (list(filter(is_other_statement, b.statements)) for b in (files.old, files.new))
    pairing = Pairing(olds, news)
    pairing.by(lambda statement: statement)
    pairing.by(lambda statement: (type(statement).__name__, next(statement.children(), None)))
    for old, new in pairing:
        if old != new:
            now, was = new and quoted(files.new, new), old and quoted(files.old, old)
            summary = (
                f"added {now}" if not old else f"now {now}, was {was}" if new else f"removed {was}"
            )
            yield change(files, "declaration_changed", summary, old, new, Replacement(old, new))

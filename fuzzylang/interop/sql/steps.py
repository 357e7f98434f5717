"""Which terms become columns, what each is called, and in which step it is worked out."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass

from fuzzylang.errors import FuzzyError
from fuzzylang.interop.sql.terms import Term

MOST_STEPS = 250
MOST_COLUMNS = 1500  # PostgreSQL takes 1,664 and SQLite 2,000
_FEW_STEPS = 30
_FEW_COLUMNS = 300
_SIZES = (40, 240)  # of a column's expression: short to read, or else long to save steps
_REPEATABLE = 2
_DEEPEST = 35  # about the entries that it takes on SQLite's parser stack, which has 100
_FLAT = ("{0}", "CASE WHEN {0} THEN {1} ELSE {2}", "LEAST", "GREATEST", "MIN", "MAX")
_NAME_BYTES = 56


@dataclass(frozen=True)
class Step:
    """The columns that a step adds, and those that it passes on: None for all of them."""

    added: list[Term]
    passed: list[Term] | None


@dataclass(frozen=True)
class Layout:
    """The first step reads the table, and each of the others the step before it."""

    names: dict[Term, str]
    steps: list[Step]


def lay_out(results: Collection[Term], reserved: Iterable[str]) -> Layout:
    terms = _needed(results)
    for size in _SIZES:
        columns = _columns(terms, results, size)
        reads = _reads(terms, columns)
        level: dict[Term, int] = {}
        for term in columns:
            level[term] = 1 + max((level[read] for read in reads[term]), default=-1)
        if (count := max(level.values(), default=0) + 1) <= _FEW_STEPS:
            break
    last = dict.fromkeys(columns, 0)
    for term in columns:
        last.update((read, max(last[read], level[term])) for read in reads[term])
    for term in results:
        last.update(dict.fromkeys([term] if term in level else reads[term], count))
    steps = list(_steps(count, level, last))
    return Layout(_names([term for step in steps for term in step.added], reserved), steps)


def _steps(count: int, level: Mapping[Term, int], last: Mapping[Term, int]) -> Iterator[Step]:
    """Given the step that makes each column, and the last that reads it."""
    width = 0
    for number in range(count):
        added, passed = [term for term in level if level[term] == number], None
        if number and width + len(added) > _FEW_COLUMNS:
            passed = [term for term in level if level[term] < number < last[term]]
            width = len(passed)
        width += len(added)
        if width > MOST_COLUMNS or count > MOST_STEPS:
            raise FuzzyError(
                f"the rules are too large for one query, which takes at most {MOST_STEPS} steps "
                f"of {MOST_COLUMNS:,} columns"
            )
        yield Step(added, passed)


def _needed(results: Iterable[Term]) -> list[Term]:
    """Each term after its operands."""
    found, waiting = set(results), list(results)
    while waiting:
        fresh = set(waiting.pop().operands) - found
        found |= fresh
        waiting += fresh
    return sorted(found, key=lambda term: term.serial)


def _columns(terms: list[Term], results: Iterable[Term], longest: int) -> list[Term]:
    """Those that have a label, would be repeated, or have grown long or deep."""
    uses = Counter(results)
    for term in terms:
        uses.update(_mentions(term))
    columns: list[Term] = []
    size: dict[Term, int] = {}
    depth: dict[Term, int] = {}
    for term in terms:
        size[term] = 1 + sum(size[operand] for operand in _mentions(term))
        depth[term] = max(
            (depth[operand] + _nesting(term, place) for place, operand in enumerate(term.operands)),
            default=0,
        )
        repeated = uses[term] > 1 and size[term] > _REPEATABLE
        if term.label or repeated or size[term] > longest or depth[term] > _DEEPEST:
            columns.append(term)
            size[term], depth[term] = 1, 0
    return columns


def _mentions(term: Term) -> list[Term]:
    return [term.operands[int(place)] for place in re.findall(r"{(\d+)}", term.template)]


def _nesting(term: Term, place: int) -> int:
    """A chain of one operation is written flat, and an opening bracket costs little."""
    template = term.template
    link = len(term.operands) - 1 if template.startswith("CASE WHEN") else 0
    if place == link and term.operands[place].template == template and template.startswith(_FLAT):
        return 0
    return 1 if place == 0 and template.startswith("{0}") else 5


def _reads(terms: list[Term], columns: list[Term]) -> dict[Term, set[Term]]:
    """The columns that each term's expression mentions."""
    named, reads = set(columns), dict[Term, set[Term]]()
    for term in terms:
        parts = ({operand} if operand in named else reads[operand] for operand in term.operands)
        reads[term] = set().union(*parts)
    return reads


def _names(columns: list[Term], reserved: Iterable[str]) -> dict[Term, str]:
    """Names that stay apart where a database ignores case or cuts them short."""
    names, taken, count = {}, {name.casefold() for name in reserved}, Counter[str]()
    for term in columns:
        stem = re.sub(r"\W+", " ", term.label or "").strip()
        stem = stem.encode()[:_NAME_BYTES].decode(errors="ignore")
        name = stem
        while not name or name.casefold() in taken:
            count[stem] += 1
            name = f"{stem} {count[stem] + 1}" if stem else f"v{count[stem]}"
        taken.add(name.casefold())
        names[term] = name
    return names

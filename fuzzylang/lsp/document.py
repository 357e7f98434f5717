"""One version of an open file, parsed and checked."""

from bisect import bisect_right
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from fuzzylang.api.checking import Checking, TestResult
from fuzzylang.lsp.symbols import Identifier, Mention, bare, mentions
from fuzzylang.model.build import build, resolve
from fuzzylang.progress import IsCancelled
from fuzzylang.syntax.diagnostics import Diagnostic
from fuzzylang.syntax.nodes import Statement
from fuzzylang.syntax.parser import Parsed, parse
from fuzzylang.syntax.source import Source, Span


class Snapshot:
    """`base` is as much of the rule base as makes sense, however many `mistakes` there are.

    The spans of nodes and mistakes are in `base.source`, and `placed` finds them in `source`.
    Findings and mentions come already placed.
    """

    def __init__(
        self, source: Source, store: Source, parsed: Parsed, placed: Callable[[Span], Span]
    ) -> None:
        self.source, self.parsed, self.placed = source, parsed, placed
        self.base, self.mistakes = resolve(store, parsed)

    @classmethod
    def of(cls, text: str) -> "Snapshot":
        """Parse the whole text, so that no span needs moving."""
        source = Source(text)
        return cls(source, source, parse(text), lambda span: span)

    @cached_property
    def findings(self) -> list[Diagnostic]:
        """The findings that are quick enough to follow every keystroke."""
        found = self.mistakes or Checking(self.base).check(quick=True)
        return sorted((replace(f, span=self.placed(f.span)) for f in found), key=lambda f: f.span)

    @cached_property
    def mentions(self) -> list[Mention]:
        return self._mentions(self.base.statements)

    def mention_at(self, offset: int) -> Mention | None:
        statements = self.base.statements
        above = bisect_right(statements, offset, key=lambda node: self.placed(node.span).start)
        near = self._mentions(statements[max(above - 1, 0) : above])
        return next((m for m in near if m.span.start <= offset <= m.span.end), None)

    def _mentions(self, statements: Sequence[Statement]) -> list[Mention]:
        return [
            Mention(symbol, bare(self.source, self.placed(span)), defines)
            for statement in statements
            for symbol, span, defines in mentions(statement)
        ]

    def mentions_of(self, symbol: Identifier) -> list[Mention]:
        return [mention for mention in self.mentions if mention.symbol == symbol]


@dataclass(frozen=True)
class Review:
    """What `fuzzylang check` and `fuzzylang test` say of a file without mistakes."""

    findings: list[Diagnostic]
    tests: list[TestResult]

    @classmethod
    def of(cls, source: Source, cancelled: IsCancelled | None = None) -> "Review":
        """Check and test a file. It is parsed afresh, so that this can run beside further edits."""
        rules = Checking(build(source))
        tests = rules.test()
        return cls([*rules.check(notes=True, cancelled=cancelled), *tests.failures], tests)

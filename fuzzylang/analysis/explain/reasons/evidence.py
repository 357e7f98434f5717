"""What is really known of an applicant, as against what was filled in for them."""

from dataclasses import replace

from fuzzylang.engine.conditions import Grade, Row
from fuzzylang.engine.graph import Graph
from fuzzylang.model.primitives import Value, both, either
from fuzzylang.model.rulebase import Output
from fuzzylang.syntax import nodes


class KnownRow(Row):
    """A row in which a filled value is unknown, and so is every formula that reads one.

    What a condition comes to at least and at most in this row is true of the applicant.
    """

    def __init__(self, graph: Graph) -> None:
        super().__init__(graph.base.variables)
        self._reads = graph.base.reads
        filled: dict[str, Value] = {}
        for name in graph.base.order:
            variable, reading = self.variables[name], graph.readings[name]
            own = 0.0 if reading.blank is reading.unknown else reading.blank - reading.unknown
            sources = self._reads[name] if variable.node.expression else ()
            filled[name] = either(own, *map(filled.get, sources))
            self.add(name, replace(reading, unknown=either(reading.unknown, filled[name])))

    def bounds(self, condition: nodes.Condition, output: Output) -> tuple[Value, Value]:
        """The least and the greatest grade, whatever the missing values really are."""
        least, most = (self.grade(condition, output, hopeful) for hopeful in (False, True))
        return least.amplitude, most.amplitude

    def missing(self, name: str) -> dict[str, Value]:
        """Where a variable is unknown, flags for the first missing one that it comes from."""
        found: dict[str, Value] = {}
        left = self.readings[name].unknown
        for source in self._sources(name):
            found[source] = both(left, self.readings[source].unknown)
            left = left - found[source]
        return found

    def _sources(self, name: str) -> list[str]:
        """What a formula reads, directly or through other formulas, and then the formula."""
        found: dict[str, None] = {}
        pending = [(name, False)]
        while pending:
            name, opened = pending.pop()
            if opened or not self.variables[name].node.expression:
                found[name] = None
            elif name not in found:
                pending += [(name, True), *((read, False) for read in self._reads[name][::-1])]
        return list(found)

    def _clause(self, clause: nodes.Condition) -> tuple[Grade, Value]:
        """A clause's grade. A test for a special code, such as "never late", is unknown for a
        blank."""
        grade, unknown = super()._clause(clause)
        if isinstance(clause, nodes.IsMissing) and (clause.code or clause.blank):
            unknown = self.readings[clause.variable.text].blank - grade.amplitude
        return grade, unknown

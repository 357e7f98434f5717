"""Why one applicant got their result."""

import numpy as np

from fuzzylang.analysis.explain.applicants import ApplicantCells
from fuzzylang.analysis.explain.changes import smallest_changes
from fuzzylang.analysis.explain.reasons import MOST_REASONS, Reasons
from fuzzylang.analysis.explain.records import Explanation
from fuzzylang.analysis.explain.values import Trace
from fuzzylang.analysis.outcomes.approval import best_first
from fuzzylang.analysis.outcomes.ranking import decision_output, named_output
from fuzzylang.engine.scorer import Scorer
from fuzzylang.errors import FuzzyError
from fuzzylang.model.rulebase import Output
from fuzzylang.tables.cells import show_cell

__all__ = ["Explainer", "Explanation"]


class Explainer:
    """Explains applicants' results. Reasons and changes are about `output` if it is given, and
    otherwise about the file's last results."""

    def __init__(self, scorer: Scorer, output: str | None = None) -> None:
        self.scorer, self.base = scorer, scorer.base
        named = None if output is None else named_output(self.base, output)
        decision = named if named and named.values else decision_output(self.base)
        # With its values out of order, the changes suggested would lead to a worse one.
        self._decision = decision if decision and best_first(decision) == decision.values else None
        self._reasons: Reasons | None = None
        self._no_reasons: str | None = None
        try:
            self._reasons = Reasons(self.base, MOST_REASONS, output)
        except FuzzyError as error:
            self._no_reasons = str(error)

    def __call__(self, applicant: ApplicantCells) -> Explanation:
        with np.errstate(all="ignore"):
            return self._explain(applicant)

    def _explain(self, applicant: ApplicantCells) -> Explanation:
        base, decision = self.base, self._decision
        values, remarks = self.scorer.score_row(applicant.values)
        note = "; ".join(
            text + ("" if name is None else show_cell(applicant.cells.get(name, values.get(name))))
            for text, name in remarks.note()
        )
        trace = Trace(base, applicant)
        outputs = {output.name: trace.output(output) for output in base.outputs}
        refused = decision if decision and values[decision.name] > 0 else None
        reasons = self._reasons.of_row(applicant.values) if self._reasons else []
        return Explanation(
            base=base,
            row=applicant.row,
            status=remarks.status,
            note=applicant.fault or note,
            scored=remarks.scored,
            results={name: output.value for name, output in outputs.items()},
            inputs=tuple(map(trace.fact, base.inputs)),
            lets=tuple(map(trace.fact, base.lets)),
            outputs=tuple(outputs[output.name] for output in self._in_reading_order()),
            reasons=tuple(reason.text for reason in reasons),
            reason_codes=tuple(reason.code for reason in reasons),
            no_reasons=self._no_reasons,
            decision=decision.name if decision else None,
            changes=smallest_changes(self.scorer, applicant, refused) if refused else None,
        )

    def _in_reading_order(self) -> list[Output]:
        """The outputs in file order, except that each comes after those that it reads."""
        places = {name: place for place, name in enumerate(self.base.variables)}
        steps = {name: step for step, name in enumerate(self.base.order)}
        for name in self.base.order:
            places[name] = max(places[other] for other in (name, *self.base.reads[name]))
        return sorted(self.base.outputs, key=lambda o: (places[o.name], steps[o.name]))

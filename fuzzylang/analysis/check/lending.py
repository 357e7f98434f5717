"""What a lender must be able to defend: its use of protected inputs, its decisions and reasons."""

from fuzzylang.analysis.check.usage import Findings
from fuzzylang.analysis.explain.reasons.wordings import Wordings
from fuzzylang.analysis.lawful import protected_uses
from fuzzylang.analysis.outcomes.approval import best_first
from fuzzylang.analysis.records import settings_of
from fuzzylang.model.rulebase import RuleBase, fold
from fuzzylang.syntax import nodes, spelling
from fuzzylang.syntax.diagnostics import warning


def protected_inputs(base: RuleBase) -> Findings:
    uses = protected_uses(base)
    for input in base.inputs:
        if input.name in uses and not input.permitted:
            kind, output = uses[input.name]
            message = f"`{input.name}` looks like {kind}, and it bears on `{output.name}`"
            hint = 'take it out of the rules or, if the law allows it, add a line `permitted "why"`'
            yield warning("protected-input", input.node.name.span, message, hint)


def values_out_of_order(base: RuleBase) -> Findings:
    """Decisions that list a refusal before approval, so that reasons would take it for the best."""
    for output in base.outputs:
        if (ranked := best_first(output)) != output.values:
            first = spelling.text(output.values[0])
            message = (
                f"values run from best to worst, so {first} counts as the best `{output.name}`"
            )
            hint = f"write `values {', '.join(map(spelling.text, ranked))}`"
            yield warning("values-order", settings_of(output)["values"].span, message, hint)


def reason_codes(base: RuleBase) -> Findings:
    """Unused and repeated reason codes. One whose text is a label's or a blank's is in use."""
    wordings, first = Wordings(base), dict[str, str]()
    given = [*map(wordings.of_rule, base.rules)]
    for variable in base.variables.values():
        given += [wordings.of_label(variable), wordings.of_blank(variable)]
    used = {wording.code for wording in given if wording}
    for reason in (line for line in base.statements if isinstance(line, nodes.Reason)):
        code = reason.code.text
        if (twin := first.setdefault(" ".join(fold(reason.text.text).split()), code)) != code:
            message = f"`{code}` has the same text as `{twin}`"
            hint = "a letter could say the same twice: keep one code, or tell the texts apart"
            yield warning("duplicate-reason", reason.code.span, message, hint)
        if code not in used:
            hint = "name it after BECAUSE in the rule that it was meant for, or delete it"
            yield warning("unused-reason", reason.code.span, f"no rule gives `{code}`", hint)

"""Which output is measured against outcomes, which way is bad, and which gives a probability."""

from collections.abc import Mapping
from typing import NamedTuple, cast

from fuzzylang.analysis.outcomes.reading import AS_WRITTEN, Target
from fuzzylang.errors import FuzzyError, listing, nearest, option
from fuzzylang.model.expressions import probability
from fuzzylang.model.primitives import Value
from fuzzylang.model.rulebase import Output, Predicts, RuleBase, fold
from fuzzylang.syntax import nodes, spelling


class Choice(NamedTuple):
    """An output, and the line that says where its outcomes are."""

    output: Output
    predicts: Predicts


def choose(base: RuleBase, target: Target = AS_WRITTEN) -> Choice:
    """The output to measure, and where its outcomes are.

    An output with no `predicts` line uses that of an output that it reads, or the file's only one.
    """
    lines = {output.predicts for output in base.outputs if output.predicts}
    if not lines:
        target.over(None)
    output = choose_output(base, target)
    near = [
        o.predicts for o in base.outputs if o.predicts and o.name in upstream(base, output.name)
    ]
    line = output.predicts or next(iter(near or (lines if len(lines) == 1 else ())), None)
    return Choice(output, target.over(line))


def choose_output(base: RuleBase, target: Target = AS_WRITTEN) -> Output:
    """The output that the user named; or else the one with a `predicts` line; or else the last
    number with a bad direction."""
    if target.output is not None:
        return named_output(base, target.output)
    predicting = [output for output in base.outputs if output.predicts]
    column = fold(target.column or "")
    matching = [o for o in predicting if fold(cast(Predicts, o.predicts).column) == column]
    numbers = [output for output in base.outputs if not output.values]
    directed = [output for output in numbers if output.adverse]
    candidates = last(base, matching or predicting or directed or numbers or list(base.outputs))
    if len(candidates) != 1:
        names = listing(f"`{output.name}`" for output in candidates)
        raise FuzzyError(
            f"the output to use could be {names}\n  hint: add {option('output', 'NAME')}"
            if candidates
            else f"{base.source.name} has no output"
        )
    return candidates[0]


def named_output(base: RuleBase, name: str) -> Output:
    outputs = {output.name: output for output in base.outputs}
    if name not in outputs:
        similar = nearest(name, outputs)
        hint = f"did you mean `{similar}`?" if similar else f"it has {listing(outputs, 'and')}"
        raise FuzzyError(f"{base.source.name} has no output `{name}`\n  hint: {hint}")
    return outputs[name]


def upstream(base: RuleBase, *names: str) -> set[str]:
    """Every variable that these read, directly or through others."""
    found: set[str] = set()
    pending = [read for name in names for read in base.reads[name]]
    while pending:
        if (name := pending.pop()) not in found:
            found.add(name)
            pending += base.reads[name]
    return found


def last(base: RuleBase, outputs: list[Output]) -> list[Output]:
    """Those of the outputs that none of the others reads."""
    read = upstream(base, *(output.name for output in outputs))
    return [output for output in outputs if output.name not in read]


def known_sign(output: Output) -> int:
    """1 if high is bad, -1 if low is, and 0 if the file does not say. Later values are worse."""
    if output.adverse:
        return 1 if output.adverse == "high" else -1
    return int(bool(output.values or is_probability(output)))


def bad_sign(output: Output, need: str) -> int:
    """As `known_sign`, but an error in place of 0. `need` names what needs it, such as "AUC"."""
    if sign := known_sign(output):
        return sign
    raise FuzzyError(
        f"for {need}, the file must say whether a high or a low `{output.name}` is bad\n  hint: "
        f"add the line `adverse high` or `adverse low` under `output {spelling.name(output.name)}`"
    )


def bad_probability(base: RuleBase, output: Output, results: Mapping[str, Value]) -> Value | None:
    """The probability of the bad outcome that goes with an output, from the outputs' `results`.

    It is that of an `odds` line, the output itself, or an output `pd` that follows from it.
    """
    if output.odds:
        return probability(results[output.name], output.odds)
    if is_probability(output):
        return results[output.name]
    pd = base.variables.get("pd")
    if isinstance(pd, Output) and is_probability(pd) and output.name in upstream(base, "pd"):
        return None if output.values else results["pd"]
    return None


def is_probability(output: Output) -> bool:
    if output.values or output.adverse == "low":
        return False
    if output.name == "pd":
        return output.range is None or 0 <= output.range[0] < output.range[1] <= 1
    declared = output.range == (0, 1) and output.predicts and output.predicts.bad
    return bool(declared or probability_of(output))


def probability_of(output: Output) -> str | None:
    """The name of the score, if the output is `probability(score)`."""
    match output.expression:
        case nodes.Call("probability", (nodes.Name(score),)):
            return score
    return None


def decision_output(base: RuleBase) -> Output | None:
    """The output `decision`, or else the last with `values` that no other such output reads."""
    categories = [output for output in base.outputs if output.values]
    named = [output for output in categories if output.name == "decision"]
    return next(reversed(named or last(base, categories)), None)

"""Terms and rules as the text of a rule file."""

from collections.abc import Iterable, Mapping, Sequence

from fuzzylang.learn.data.feature import Feature
from fuzzylang.learn.data.headers import words
from fuzzylang.learn.fitting.model import FittedClause, FittedLet, FittedRule, FittedTerm
from fuzzylang.learn.writing import naming
from fuzzylang.learn.writing.inputs import input_lines
from fuzzylang.learn.writing.lines import INDENT, WIDTH, amount, wrapped
from fuzzylang.learn.writing.reasons import ReasonCodes, ReasonWriter, only_value
from fuzzylang.syntax import spelling


def term_line(name: str, term: FittedTerm, feature: Feature | None = None) -> str:
    if term.shape == "constant":
        return f"{INDENT}{name} = {spelling.number(term.numbers[0])}"
    if term.shape == "among" and feature:
        graded = sorted(zip(term.numbers, feature.values, strict=True), key=lambda pair: -pair[0])
        items = [
            spelling.text(value) + (f": {spelling.number(grade)}" if grade != 1 else "")
            for grade, value in graded
            if grade
        ]
    elif term.shape == "points":
        pairs = zip(term.numbers[::2], term.numbers[1::2], strict=True)
        items = [f"{amount(x, feature)}: {spelling.number(grade)}" for x, grade in pairs]
    else:
        plain = term.shape in ("sigmoid", "bell", "gaussian2")
        items = [amount(number, None if plain else feature) for number in term.numbers]
    return wrapped(f"{name} = {term.shape}(", items, f") phase {term.phase}" if term.phase else ")")


class RuleWriter:
    """Names the terms that these rules use, and then writes declarations and rules with them.

    Each rule comes with the `selector` and `prefix` that `rule` will be given. A term that only one
    segment or class uses has that scope in its name: `high_retail`. With `codes`, a rule gives the
    code of its reason, and not the words.
    """

    def __init__(
        self,
        features: Iterable[Feature],
        lets: Iterable[FittedLet],
        rules: Iterable[tuple[FittedRule, FittedClause | None, str]],
        codes: ReasonCodes | None = None,
    ) -> None:
        rules = list(rules)
        self.features = {feature.name: feature for feature in features}
        self.lets = {let.name: let for let in lets}
        self._codes = codes
        self._reasons = ReasonWriter(self.features, self.lets, (rule for rule, _, _ in rules))
        scopes: dict[str, dict[FittedTerm, str]] = {}
        for rule, selector, prefix in rules:
            for clause in (*rule.condition, *filter(None, [selector])):
                own = scopes.setdefault(clause.variable, {})
                scope = "" if clause is selector else self._scope(selector, prefix)
                if clause.term and not clause.tests_absence and self._value(clause) is None:
                    own[clause.term] = scope if own.get(clause.term, scope) == scope else ""
        self.terms: dict[str, dict[FittedTerm, str]] = {variable: {} for variable in scopes}
        self._words: dict[tuple[str, FittedTerm], str] = {}
        for variable, own in scopes.items():
            self._name_terms(variable, own)
        self._short = naming.short_names(scopes) | {name: name for name in self.lets}
        self._rule_names = naming.UniqueNames()

    def _scope(self, selector: FittedClause | None, prefix: str) -> str:
        segment = (
            self._value(selector) or (selector.term and selector.term.name) if selector else ""
        )
        return "_".join(filter(None, (prefix, *words(segment or "")[:3])))

    def _name_terms(self, variable: str, scopes: Mapping[FittedTerm, str]) -> None:
        names, distinct = naming.UniqueNames(), sorted(set(scopes.values()))
        for scope in distinct:
            terms = [term for term in scopes if scopes[term] == scope]
            for term, word in naming.term_names(terms, self.features.get(variable)).items():
                self._words[variable, term] = word
                name = f"{word}_{scope}" if scope and len(distinct) > 1 else word
                self.terms[variable][term] = names.take(name)

    def reads(self) -> set[str]:
        """The names in the rules, and in the lets that they use."""
        lets = (let for let in self.lets.values() if let.name in self.terms)
        return set(self.terms).union(*(let.reads for let in lets))

    def declarations(self, also: Iterable[str]) -> list[str]:
        """The `input` and then `let` blocks for all that the rules read, and those in `also`."""
        lets = [let for let in self.lets.values() if let.name in self.terms or let.name in also]
        used = {*self.terms, *also, *(name for let in lets for name in let.reads)}
        heads = {name: input_lines(f) for name, f in self.features.items() if name in used}
        for let in lets:
            heads[let.name] = [f"let {let.name} = {let.expression}"]
            heads[let.name] += [f"{INDENT}label {spelling.text(let.label)}"] if let.label else []
        for name, head in heads.items():
            if self._codes and (wording := self._reasons.own_line(name)):
                head.append(f"{INDENT}reason {spelling.text(wording)}")
        return ["\n".join([*head, *self._term_lines(name)]) for name, head in heads.items()]

    def _term_lines(self, variable: str) -> list[str]:
        named: Mapping[FittedTerm, str] = self.terms.get(variable, {})
        order = sorted(named, key=lambda term: (naming.middle(term), term.numbers))
        return [term_line(named[term], term, self.features.get(variable)) for term in order]

    def rule(
        self,
        rule: FittedRule,
        conclusion: str,
        selector: FittedClause | None = None,
        prefix: str = "",
    ) -> str:
        """A rule's text, with its name and reason.

        `selector` limits it to a segment, and `prefix` starts its name.
        """
        first, *rest = list(map(self._clause, rule.condition)) or [""]
        clauses = [first, *(f"{'OR' if rule.either else 'AND'} {clause}" for clause in rest)]
        if selector and rule.either:
            clauses = [f"({first}", *clauses[1:-1], f"{clauses[-1]})"]
        if selector:
            clauses = [
                self._clause(selector),
                *([f"AND {clauses[0]}"] if first else []),
                *clauses[1:],
            ]
        clauses[0] = f"{self._name(rule, selector, prefix)}: IF {clauses[0] or 'always'}"
        result = [f"THEN {conclusion}"]
        if rule.weight != 1:
            result.append(f"WEIGHT {spelling.number(rule.weight)}")
        if wording := self._because(rule, selector):
            said = self._codes.code(wording) if self._codes else spelling.text(wording)
            result.append(f"BECAUSE {said}")
        if self._codes:
            for fallback in self._reasons.fallbacks(rule, worded=bool(wording)):
                self._codes.code(fallback)
        whole = " ".join([*clauses, *result])
        return (
            whole
            if len(whole) <= WIDTH
            else f"{_wrap_clauses(clauses)}\n{_wrap_clauses(result, INDENT)}"
        )

    def _because(self, rule: FittedRule, selector: FittedClause | None) -> str:
        if rule.condition:
            return self._reasons.because(rule, self._word(rule.condition[0]))
        if selector:
            return f"{self._reasons.label(selector.variable)} has a bearing on the outcome"
        return ""

    def _value(self, clause: FittedClause) -> str | None:
        return only_value(clause, self.features.get(clause.variable))

    def _word(self, clause: FittedClause) -> str:
        """What a rule's name and its reason call the clause's term."""
        if (value := self._value(clause)) is not None:
            return "_".join(words(value)[:3])
        if clause.term and not clause.tests_absence:
            return self._words[clause.variable, clause.term]
        return "_".join(words(self._absence(clause)))

    def _absence(self, clause: FittedClause) -> str:
        if clause.term and clause.term.shape == "code":
            code = self.features[clause.variable].codes[int(clause.term.numbers[0])]
            return f"code {spelling.cell(code)}"
        return "blank" if clause.term else "missing"

    def _clause(self, clause: FittedClause) -> str:
        value = self._value(clause)
        if value is not None:
            said = spelling.text(value)
        elif clause.term and not clause.tests_absence:
            said = self.terms[clause.variable][clause.term]
        else:
            said = self._absence(clause)
        return f"{clause.variable} IS {'NOT ' if clause.negated else ''}{said}"

    def _name(self, rule: FittedRule, selector: FittedClause | None, prefix: str) -> str:
        parts = [
            "_".join(
                filter(None, (self._short[c.variable], "not" if c.negated else "", self._word(c)))
            )
            for c in rule.condition
        ]
        if len(parts) > 1 and len("_and_".join(parts)) > 40:
            parts = [self._short[clause.variable] for clause in rule.condition]
            parts = parts if len("_and_".join(parts)) <= 45 else [f"{parts[0]}_combined"]
        own = rule.name or ("_or_" if rule.either else "_and_").join(parts) or "baseline"
        name = "_".join(filter(None, (self._scope(selector, prefix), own)))
        return self._rule_names.take(name if name.isidentifier() else f"for_{name}")


def _wrap_clauses(parts: Sequence[str], indent: str = "") -> str:
    """The parts on as few lines as will hold them."""
    lines = [indent + parts[0]]
    for part in parts[1:]:
        if len(lines[-1] + part) < WIDTH:
            lines[-1] += f" {part}"
        else:
            lines.append(INDENT + part)
    return "\n".join(lines)

"""A fuzzy system as other tools hold one. Readers make it and writers take it.

Shapes have fuzzylite's names and order of parameters; operators have the rule language's names.
A `line` is in the file that the system came from.
"""

import math
import warnings
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal

FUZZYLITE, MATLAB, JFUZZYLOGIC, SCIKIT_FUZZY = "fuzzylite", "MATLAB", "jFuzzyLogic", "scikit-fuzzy"
UNBOUNDED = (-math.inf, math.inf)
VALUES = ("Constant", "Linear", "Function")


class Refusal(Exception):
    """Something that is malformed, or that cannot be carried over."""

    def __init__(self, line: int, message: str, hint: str = "") -> None:
        super().__init__(message)
        self.line, self.message, self.hint = line, message, hint

    def render(self, file: str) -> str:
        place = f"{file}:{self.line}" if self.line else file
        hint = f"\n  hint: {printable(self.hint)}" if self.hint else ""
        return f"{place}: {printable(self.message)}{hint}"


@dataclass(frozen=True)
class Converted:
    """The new file, and where it differs from the old in a way that its user should know."""

    text: str
    notes: tuple[str, ...]

    def warned(self) -> str:
        """The text, once each note has been given as a Python warning."""
        for note in self.notes:
            warnings.warn(note, stacklevel=3)
        return self.text


@dataclass(eq=False)
class Term:
    """Its grade is `height` times the shape's, to the `power`, and from 1 if `negated`."""

    name: str
    line: int
    shape: str
    parameters: tuple[float, ...] = ()
    formula: str = ""
    height: float = 1.0
    power: float = 1.0
    negated: bool = False


@dataclass(eq=False)
class Variable:
    """A value beyond the range is `clamped`, or else refused if `guarded`, or else kept."""

    name: str
    line: int
    range: tuple[float, float] = UNBOUNDED
    clamped: bool = False
    guarded: bool = False
    enabled: bool = True
    terms: list[Term] = field(default_factory=list)
    comments: list[str] = field(default_factory=list)


@dataclass(eq=False)
class Output(Variable):
    """`merge` joins the strengths of rules that share a conclusion, before anything else."""

    defuzzifier: str | None = None
    aggregation: str | None = None
    merge: str | None = None
    default: float = math.nan

    @property
    def weighted(self) -> bool:
        return self.defuzzifier in ("average", "sum")


@dataclass(frozen=True)
class Clause:
    variable: Variable
    term: Term


@dataclass(frozen=True)
class Certain:
    holds: bool


@dataclass(frozen=True)
class Not:
    operand: "Condition"


@dataclass(frozen=True)
class Hedged:
    """One of the rule language's own hedges."""

    word: str
    operand: "Condition"


@dataclass(frozen=True)
class Weighted:
    weight: float
    operand: "Condition"


@dataclass(frozen=True)
class Join:
    word: Literal["and", "or"]
    operator: str
    operands: tuple["Condition", ...]


@dataclass(frozen=True, eq=False)
class Named:
    """A grade that is worked out once, under this name if it is free."""

    name: str
    operand: "Condition"


@dataclass(frozen=True, eq=False)
class Computed:
    """Arithmetic on grades, which stand in the `template` as {0}, {1} and so on."""

    name: str
    template: str
    operands: tuple["Condition", ...]


Condition = Clause | Certain | Not | Hedged | Weighted | Join | Named | Computed


@dataclass(frozen=True)
class Conclusion:
    """The `hedges` change the rule's strength, the last of them first. A number is a power."""

    output: Output
    term: Term
    hedges: tuple[str | float, ...] = ()


@dataclass(frozen=True)
class Rule:
    line: int
    condition: Condition
    conclusions: tuple[Conclusion, ...]
    weight: float = 1.0
    name: str = ""


@dataclass(frozen=True)
class Activation:
    """Which of a block's rules fire: fuzzylite's method, with the parts that it takes."""

    method: str = "General"
    line: int = 0
    count: int = 1
    comparison: str = ">="
    threshold: float = 0.0


@dataclass
class Block:
    name: str
    line: int
    conjunction: str | None = None
    disjunction: str | None = None
    implication: str | None = None
    activation: Activation = Activation()
    enabled: bool = True
    rules: list[Rule] = field(default_factory=list)


@dataclass
class System:
    """`tool` is the one whose meaning it has; None where the file does not show it."""

    tool: str | None
    name: str = ""
    inputs: list[Variable] = field(default_factory=list)
    outputs: list[Output] = field(default_factory=list)
    blocks: list[Block] = field(default_factory=list)
    comments: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def joined(word: Literal["and", "or"], operator: str, operands: list[Condition]) -> Condition:
    """An AND or an OR, less the operands that cannot change it."""
    neutral = Certain(word == "and")
    kept = [operand for operand in operands if operand != neutral] or [neutral]
    return Join(word, operator, tuple(kept)) if len(kept) > 1 else kept[0]


def weighted(weight: float, condition: Condition) -> Condition:
    return condition if weight == 1 else Weighted(weight, condition)


def parts(condition: Condition) -> Iterator[Condition]:
    """A condition and the pieces that one rule would spell out with it."""
    yield condition
    if isinstance(condition, Not):
        yield from parts(condition.operand)
    elif isinstance(condition, Join):
        for operand in condition.operands:
            yield from parts(operand)


def printable(text: str) -> str:
    return "".join(c if c.isprintable() else " " for c in text)


class Names:
    """Hands out each name once."""

    def __init__(self, *taken: str) -> None:
        self._count = dict.fromkeys(taken, 1)

    def take(self, wanted: str) -> str:
        name = wanted
        while name in self._count:
            self._count[wanted] += 1
            name = f"{wanted}_{self._count[wanted]}"
        self._count[name] = 1
        return name

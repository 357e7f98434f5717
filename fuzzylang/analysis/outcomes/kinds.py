"""The kinds of outcome, and what can be measured against each."""

from enum import StrEnum


class OutcomeKind(StrEnum):
    """What an outcome column holds. The value is the `kind` that an evaluation's JSON gives."""

    BINARY = "binary"
    CLASSES = "classes"
    NUMBERS = "numbers"

    @property
    def has_bad_rate(self) -> bool:
        """Each row is good or bad, so ranking and calibration can be measured."""
        return self is OutcomeKind.BINARY

    @property
    def has_classes(self) -> bool:
        """The result names a class, so it is right, wrong, or some grades away."""
        return self is OutcomeKind.CLASSES

    @property
    def has_amounts(self) -> bool:
        """The result estimates a number, so its errors have a size."""
        return self is OutcomeKind.NUMBERS

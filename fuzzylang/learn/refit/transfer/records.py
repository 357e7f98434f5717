"""Complex rules from records: stages 3 and 4 of complex fuzzy transfer learning.

Each record gives a rule: what the file gets wrong about it, at the record's own place in the
season or the trend. That is a complex number. A subset's rule is the sum of its records', and the
subsets' rules are combined by adding them in turn. Records that disagree cancel out.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from fuzzylang.learn.arrays import Floats, Rows

Phasors = NDArray[np.complex128]


@dataclass(frozen=True)
class ComplexRule:
    """The sum of the records' rules, `by_subset`. `information` is the curvature of its loss."""

    by_subset: Phasors
    information: float

    @classmethod
    def of(cls, lines: Floats, residual: Floats, curvature: Floats, subsets: Rows) -> "ComplexRule":
        """`lines` has each record's amplitude times the cosine of its phase and, for a season, a
        second line with the sine."""
        lines = lines - (lines @ curvature / curvature.sum())[:, None]
        real, imaginary = (*lines, np.zeros(len(residual)))[:2]
        sums = [np.bincount(subsets, part * residual) for part in (real, imaginary)]
        information = float((lines**2 @ curvature).mean()) + 1e-9
        return cls(np.asarray(sums[0] + 1j * sums[1])[np.unique(subsets)], information)

    @property
    def combined(self) -> complex:
        """The rule's effect: its size is in log-odds, and its angle is where the rule peaks."""
        return complex(self.by_subset.sum() / self.information)

    @property
    def gain(self) -> float:
        """The log-likelihood that the rule gains over having none."""
        return abs(self.combined) ** 2 * self.information / 2

    def holds_in_most(self, direction: complex) -> bool:
        """Whether most subsets' rules point this way, to within a right angle."""
        return bool(np.mean((self.by_subset * direction.conjugate()).real > 0) > 0.5)

"""Numbers in a column that look like codes for "no value", such as -999 or 98."""

import math
from collections import Counter

import numpy as np

from fuzzylang.engine.plan import Floats

_RUNS = [10**digits - 1 for digits in range(2, 11)]
_LARGE = [
    *(nines - less for nines in _RUNS for less in range(5)),
    *(nines // 9 * digit for nines in _RUNS[1:] for digit in (7, 8)),
]
CANDIDATES = np.array([*_LARGE, *(-code for code in _LARGE), *range(-9, 0)], dtype=np.float64)


class Tally:
    """Counts a column's possible codes, batch by batch, and notes the span of its other numbers."""

    def __init__(self) -> None:
        self.counts: Counter[float] = Counter()
        self.others = 0
        self.low, self.high = math.inf, -math.inf

    def add(self, cells: Floats) -> None:
        cells = cells[np.isfinite(cells)]
        suspect = np.isin(cells, CANDIDATES)
        codes, counts = np.unique(cells[suspect], return_counts=True)
        self.counts.update(dict(zip(codes.tolist(), counts.tolist(), strict=True)))
        others = cells[~suspect]
        self.others += len(others)
        self.low = min(self.low, float(others.min(initial=math.inf)))
        self.high = max(self.high, float(others.max(initial=-math.inf)))

    def likely(self) -> dict[float, int]:
        """Each code, with how many cells hold it."""
        codes = sorted(self.counts) if self.others >= 3 else []
        return {code: self.counts[code] for code in codes if self._stands_out(code)}

    def _stands_out(self, code: float) -> bool:
        """Whether a number lies well beyond the others, or is a far too common run of nines."""
        count = self.counts[code]
        if abs(code) in _RUNS[2:] and count >= max(10, self.others / 50):
            return True
        if code > 0:
            return code > 2 * self.high and (count > 1 or code > 4 * self.high)
        if code < -9:
            return code < 2 * min(self.low, 0.0)
        few = sum(-9 <= other < 0 for other in self.counts) <= 3
        return few and count > 1 and self.low >= 0 and self.high >= 10 * max(-code / 3, 1)

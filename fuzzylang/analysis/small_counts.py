"""Which counts a page for others to read must hide, so that it points to no applicant.

Hiding only a small count is not enough, since the total less the other counts gives it back.
"""

import numpy as np
from numpy.typing import ArrayLike, NDArray

FEWEST = 5
HIDDEN = "hidden"
WHY_HIDDEN = f"A count under {FEWEST} is hidden, with a neighbour so that no subtraction gives it."


def hidden(counts: ArrayLike) -> NDArray[np.bool_]:
    """Flags for the counts to hide, in a list or a two-way table whose totals may be known.

    Show every flagged count as `HIDDEN`, small or not, and show no share or rate of its rows.
    A list whose total is itself too small to cover it comes back with every count but 0 flagged.
    """
    cells = np.asarray(counts)
    flags = (cells > 0) & (cells < FEWEST)
    table, marks = np.atleast_2d(cells), np.atleast_2d(flags)  # `marks` is a view of `flags`
    lines = list(zip(table, marks, strict=True))
    if cells.ndim == 2:
        lines += zip(table.T, marks.T, strict=True)
    while any(_hide_a_neighbour(line, flagged) for line, flagged in lines):
        pass
    return flags


def _hide_a_neighbour(counts: NDArray[np.integer], flags: NDArray[np.bool_]) -> bool:
    """Flag one more count if the sum of those flagged would reveal them. True if it did.

    The nearest is picked, since picking the next smallest would tell a reader how large it can be.
    """
    taken, free = np.flatnonzero(flags), np.flatnonzero(~flags & (counts > 0))
    # Small counts cannot cover each other: two that add up to 8 must both be 4.
    covered = len(taken) > 1 and counts[taken].max() >= FEWEST
    covered = covered and counts[taken].sum() >= len(taken) + FEWEST
    if covered or not len(taken) or not len(free):
        return False
    flags[free[np.abs(free - taken[0]).argmin()]] = True
    return True

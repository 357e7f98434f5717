"""What the user must know of the columns before any fit: leaks, proxies and circular inputs."""

import numpy as np

from fuzzylang.errors import FuzzyError, option
from fuzzylang.learn.arrays import Rows
from fuzzylang.learn.data.dataset import Dataset
from fuzzylang.learn.data.feature import Feature
from fuzzylang.learn.data.suspects import named_for_after_the_loan, named_for_own_assessment
from fuzzylang.learn.fitting.ridge import Loss
from fuzzylang.learn.fitting.screening import associations, too_strong
from fuzzylang.tables.cells import show_cell

_CLOSE = 0.6
_MOST_ROWS = 30_000


class ColumnReview:
    """What is suspected of the columns: `leaks` and `cautions` have the reasons, by header.

    `features` has every column that could be read, and `losses` the outcome, on a sample of rows.
    """

    def __init__(self, data: Dataset) -> None:
        order = np.random.default_rng(0).permutation(len(data.rows))
        rows: Rows = data.rows[np.sort(order[:_MOST_ROWS])]
        binary = data.target.kind.estimates_chances
        self.losses = [Loss(y[rows], data.weight[rows], binary) for y in data.target.to_estimate()]
        self.groups = data.groups[rows]
        self.features = {h: column.feature(h, rows) for h, column in data.selection.read.items()}
        inputs = [f for h, f in self.features.items() if h not in data.selection.left_out]
        inputs = [feature for feature in inputs if not feature.date]
        self.leaks = {h: why for h, why in self._leaks(inputs).items() if h not in data.kept}
        self.cautions = self._cautions(data, inputs)

    def _leaks(self, inputs: list[Feature]) -> dict[str, str]:
        named = {f.column: "its name is for a time after the loan was made" for f in inputs}
        named = {header: why for header, why in named.items() if named_for_after_the_loan(header)}
        rest = [feature for feature in inputs if feature.column not in named]
        return named | (too_strong(rest, self.losses, self.groups) if rest else {})

    def _cautions(self, data: Dataset, inputs: list[Feature]) -> dict[str, str]:
        found = {
            feature.column: "looks like the lender's own grade or rate, which is circular: it "
            "comes from the decision that the model is to make"
            for feature in inputs
            if named_for_own_assessment(feature.column)
        }
        protected = data.selection.protected
        known = [self.features[header] for header in protected if header in self.features]
        plain = [feature for feature in inputs if feature.column not in protected]
        if known and plain:
            for feature, row in zip(plain, associations(plain, known), strict=True):
                if row.max() >= _CLOSE:
                    header = known[int(row.argmax())].column
                    found[feature.column] = (
                        f"is a close proxy for {show_cell(header)}, which looks like "
                        f"{protected[header]}: their association is {row.max():.2f}, of at most 1"
                    )
        return found


def reviewed(data: Dataset) -> list[str]:
    """Warnings on the columns. It is an error if there is no column, or an undecided leak."""
    if not data.columns:
        said = [f"{data.table.name} has no column to learn from", *data.selection.notes]
        raise FuzzyError("\n  ".join(said))
    if all(column.accepts_all for column in data.columns.values()):
        return []
    review = ColumnReview(data)
    undecided = {
        header: 'the column sheet still says "decide"'
        for header, (row, _) in data.sheet.items()
        if row.use == "decide" and header in data.columns and header not in data.kept
    }
    if leaks := undecided | review.leaks:
        raise FuzzyError(_unsettled(leaks, bool(data.sheet)))
    return [
        f"{show_cell(header)} {caution}. To leave it out, add {option('drop', header)}"
        for header, caution in review.cautions.items()
    ]


def _unsettled(leaks: dict[str, str], has_sheet: bool) -> str:
    names = list(leaks) if len(leaks) > 1 else next(iter(leaks))
    which = "each" if len(leaks) > 1 else "it"
    lines = [f"{show_cell(header)} may leak the outcome: {why}" for header, why in leaks.items()]
    lines += [
        f"Nothing was learned, since only you can tell if {which} is known when a loan is decided.",
        f"hint: if not, add {option('drop', names)}",
        f"hint: if it is, add {option('keep', names)}",
        *(["hint: or set its use to no or yes in the column sheet"] if has_sheet else []),
    ]
    return "\n  ".join(lines)

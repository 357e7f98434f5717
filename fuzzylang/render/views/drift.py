"""How far each output and input has moved from the baseline."""

from collections.abc import Collection, Sequence

from fuzzylang.analysis.outcomes.records import LARGE_SHIFT, STABLE, Drift, Stability
from fuzzylang.render.figures import decimal, percent
from fuzzylang.render.sheet import Sheet


def show(found: Drift, sheet: Sheet) -> None:
    show_stability(found.stability, sheet)


def show_stability(found: Sequence[Stability], sheet: Sheet, private: Collection[str] = ()) -> None:
    """Write the PSI table. `private` variables get no shares, which could reveal a count."""
    sheet.heading("Stability against the baseline")
    sheet.table(
        ["Of", ">PSI", "", "Largest shift"],
        (
            [
                each.name,
                decimal(each.psi),
                each.verdict,
                "" if each.name in private else _largest_shift(each),
            ]
            for each in found
        ),
    )
    sheet.line(
        f"By custom, under {STABLE} is stable and over {LARGE_SHIFT} is a large shift.", "dim"
    )


def _largest_shift(found: Stability) -> str:
    if round(found.psi, 3) == 0:
        return ""
    most = max(found.bins, key=lambda bin: abs(bin.current - bin.baseline))
    return f"{most.name}: from {percent(most.baseline)} to {percent(most.current)} of rows"

"""Measured figures as text. One that does not apply is None, and is shown as nothing."""

from fuzzylang.analysis.explain.words import figure


def percent(share: float | None) -> str:
    if share is None:
        return ""
    return "<0.1%" if 0 < share < 0.0005 else f"{share:.1%}"


def percent_tick(share: float, _place: object = None) -> str:
    """A share on a chart's axis, with no needless zeros. Matplotlib also passes its place."""
    return figure(100 * share) + "%"


def amount_tick(number: float, _place: object = None) -> str:
    return figure(number)


def decimal(number: float | None, places: int = 3) -> str:
    return "" if number is None else f"{number:.{places}f}"


def amount(number: float | None) -> str:
    return "" if number is None else figure(number, 4)

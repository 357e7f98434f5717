"""What `tune` did."""

from fuzzylang.learn.refit.results import Tuned
from fuzzylang.render.refits import NO_GAIN, show_comparison, show_notes
from fuzzylang.render.sheet import Sheet


def show(found: Tuned, sheet: Sheet) -> None:
    show_comparison(found.comparison, sheet)
    show_notes(found, sheet)
    if found.interrupted:
        sheet.plain("Interrupted: this is the best that was found so far.")
    elif not found.changed:
        sheet.plain(NO_GAIN)

"""What `reduce` did."""

from fuzzylang.errors import counted, listing
from fuzzylang.learn.refit.results import Reduced
from fuzzylang.render.refits import show_comparison, show_fates, show_notes
from fuzzylang.render.sheet import Sheet


def show(found: Reduced, sheet: Sheet) -> None:
    show_fates(found.rules, sheet)
    show_comparison(found.comparison, sheet)
    show_notes(found, sheet)
    old, new = found.original, found.base
    if found.rules:
        sheet.plain(
            f"{len(new.rules):,} of {counted(len(old.rules), 'rule')} left; "
            f"the loss on those held-out rows changes by {found.loss_change:+.2%}"
        )
    if unread := [f"`{name}`" for name in old.variables if name not in new.variables]:
        sheet.plain(f"took out {listing(unread, 'and')}, which nothing reads any more")
    if never := [rule for rule, rows in found.rare.items() if not rows]:
        why = "a rule that never fires in this data may guard a rare case"
        sheet.plain(f"kept {listing(never, 'and')}: {why}")
    if seldom := [rule for rule, rows in found.rare.items() if rows]:
        sheet.plain(f"kept {listing(seldom, 'and')}: too few rows fire to judge by")
    if found.interrupted:
        sheet.plain("Interrupted: this is as far as it came.")
    elif not found.changed:
        sheet.plain(
            "no gain: no rule could go, within the tolerance and the file's tests and checks"
        )

"""A report's section on the champion against the challenger."""

from fuzzylang.analysis.diff.challenge import Challenge
from fuzzylang.analysis.provenance import held_out
from fuzzylang.analysis.small_counts import FEWEST, HIDDEN
from fuzzylang.render.document import Document, file_name
from fuzzylang.render.figures import decimal, percent
from fuzzylang.render.views.impact import measure_cells


def show_challenge(found: Challenge, page: Document, secret_approvals: bool) -> None:
    """Write the section. `secret_approvals` hides rates that would reveal a hidden count."""
    page.section("Champion and challenger")
    page.line(found.verdict.words, "bold")
    quality, both = found.quality, (found.champion, found.challenger)
    swaps = [s for s in (quality.swapped_in, quality.swapped_out) if s] if quality else []
    counts = [swap.rows for swap in swaps] + [each.approved or 0 for each in both]
    counts.append(abs(counts[-1] - counts[-2]) if not swaps else 0)
    few = not page.show_rows and any(0 < count < FEWEST for count in counts)
    rates = [percent(each.approval_rate) for each in both]
    if few or secret_approvals:
        rates = [HIDDEN if rate else "" for rate in rates]
    held = [held_out(each.base) for each in both]
    aucs = [each.figures.get("auc") if each and not each.changed else None for each in held]
    facts = [
        ["File", *(file_name(each.base.source.name) for each in both)],
        ["SHA-256 starts", *(each.base.source.sha256[:16] for each in both)],
        ["Inputs", *(f"{len(each.base.inputs):,}" for each in both)],
        ["Rules", *(f"{len(each.base.rules):,}" for each in both)],
        ["Held-out AUC when learned", *map(decimal, aucs)],
        ["Approval rate", *rates],
    ]
    page.table(["", "Champion", "Challenger"], (row for row in facts if any(row[1:])))
    if not quality:
        return
    page.heading("On the rows that both score")
    page.table(
        ["", ">Champion", ">Challenger", ">Difference", ">95% interval", "The challenger"],
        map(measure_cells, quality.measures),
    )
    if swaps:
        decided = all(each.approved is not None for each in both)
        page.heading(f"Who is approved by only one{'' if decided else f', {quality.swap}'}")
        page.table(
            ["", ">Rows", ">Bad rate"],
            (
                [name, *([HIDDEN, ""] if few else [f"{swap.rows:,}", percent(swap.bad_rate)])]
                for name, swap in zip(("The challenger", "The champion"), swaps, strict=True)
            ),
        )

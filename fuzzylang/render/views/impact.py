"""What a change of rules does to a table of applicants, for a reviewer."""

import math
import textwrap

from fuzzylang.analysis.diff.challenge import HIGHER_IS_BETTER, MEASURE_NAMES
from fuzzylang.analysis.diff.records import (
    Attribution,
    Diff,
    Impact,
    OutputImpact,
    PairedMeasure,
    PerformanceChange,
)
from fuzzylang.analysis.explain.words import shown
from fuzzylang.errors import counted, listing
from fuzzylang.model.rulebase import Cell, RuleBase
from fuzzylang.render.figures import percent
from fuzzylang.render.sheet import Sheet

_NONE = "no result"
_MOST_CAUSES = 5
_MOST_MOVES = 12
_LONGEST_CAUSE = 52


def show_impact(found: Diff, impact: Impact, sheet: Sheet) -> None:
    share = f" ({percent(impact.changed / impact.rows)})" if impact.changed else ""
    sheet.heading(f"Effect: {impact.changed:,} of {counted(impact.rows, 'row')} change{share}")
    for words, causes in (
        ("No longer scored: {} ({}).", impact.lost),
        ("Newly scored: {} (was {}).", impact.gained),
    ):
        if causes:
            why = listing((f"{count:,} {cause}" for cause, count in causes.items()), "and")
            sheet.line(words.format(counted(sum(causes.values()), "row"), why), "bold")
    if impact.uncompared:
        sheet.line(f"Not comparable between the files: {listing(impact.uncompared, 'and')}.")
    _numbers(found.new, impact, sheet)
    if same := [output.name for output in impact.outputs if impact.changed and not output.changed]:
        sheet.line(f"The same for every row: {listing(same, 'and')}.")
    for output in impact.outputs:
        if output.moves and output.changed:
            _migrations(output, sheet)
    _causes(found, impact, sheet)
    if impact.movers:
        _movers(found.new, impact, sheet)
    for note in impact.notes:
        sheet.line(note, "dim")


def result_words(base: RuleBase, name: str, old: Cell | None, new: Cell | None) -> list[str]:
    """Two results, with as many digits as it takes to tell them apart."""
    for digits in (4, 7, 15):
        words = [_result(base, name, cell, digits) for cell in (old, new)]
        if old == new or words[0] != words[1]:
            break
    return words


def _result(base: RuleBase, name: str, cell: Cell | None, digits: int = 3) -> str:
    if cell is None or isinstance(cell, str):
        return _NONE if cell is None else cell
    return shown(base, base.variables[name], cell, digits)


def _numbers(base: RuleBase, impact: Impact, sheet: Sheet) -> None:
    def row(output: OutputImpact) -> list[str]:
        counts = [
            f"{n:,}" if n else "" for n in (output.up, output.down, output.gained, output.lost)
        ]
        if not (shift := output.shift):
            return [output.name, *counts, "", "", "", ""]
        means = (_result(base, output.name, m, 4) for m in (shift.old_mean, shift.new_mean))
        sizes = shift.mean_move, shift.largest_rise, shift.largest_fall
        moves = (_result(base, output.name, size) if size else "" for size in sizes)
        return [output.name, *counts, " → ".join(means), *moves]

    sheet.table(
        ["", ">up", ">down", ">gained", ">lost", ">mean", ">mean move", ">most up", ">most down"],
        (row(output) for output in impact.outputs if output.changed and not output.moves),
    )


def _migrations(output: OutputImpact, sheet: Sheet) -> None:
    sheet.heading(f"{output.name}: {counted(output.changed, 'row')} change")
    moves = [move for move in output.moves if move.old != move.new]
    largest = sorted(moves, key=lambda move: -move.rows)[:_MOST_MOVES]
    sizes = {move.old: 0 for move in output.moves}
    for move in output.moves:
        sizes[move.old] += move.rows
    sheet.table(
        ["from", "to", ">rows", ">out of", ">went bad"],
        (
            [
                *(_NONE if value is None else value for value in (move.old, move.new)),
                *(f"{move.rows:,}", f"{sizes[move.old]:,}", percent(move.bad_rate)),
            ]
            for move in moves
            if move in largest
        ),
    )
    if rest := output.changed - sum(move.rows for move in largest):
        sheet.line(f"… and {counted(rest, 'row')} in rarer moves, which the JSON format lists.")


def _causes(found: Diff, impact: Impact, sheet: Sheet) -> None:
    def row(cause: Attribution) -> list[str]:
        words = textwrap.shorten(
            found.changes[cause.change].summary, _LONGEST_CAUSE, placeholder="…"
        )
        shares = [cause.movement, cause.decisions, cause.results]
        shares.append(cause.rows if shares == [None] * 3 else None)
        return [str(cause.change + 1), words, *(percent(share or None) for share in shares)]

    if len(found.changes) == 1 or not (impact.causes or impact.untried):
        return
    sheet.heading("What accounts for it, taking each change alone")
    moves = (f">{name} moves" for name in (impact.lead, impact.decision))
    sheet.table(
        [">", "change", *moves, ">scored or not", ">changed rows"],
        map(row, impact.causes[:_MOST_CAUSES]),
    )
    if impact.sampled:
        sheet.line("These shares are estimates, from a sample of the rows that change.", "dim")
    if impact.untried:
        sheet.line(f"{counted(impact.untried, 'change')} could not be tried alone.", "dim")


def _movers(base: RuleBase, impact: Impact, sheet: Sheet) -> None:
    def moved(name: str, old: Cell | None, new: Cell | None) -> str:
        return "" if old == new else " → ".join(result_words(base, name, old, new))

    names = [*(output.name for output in impact.outputs), "status"]
    sheet.heading("Who moves most")
    sheet.table(
        [">row", *(f">{name}" for name in names)],
        (
            [str(a.row), *(moved(n, a.old.get(n), a.new.get(n)) for n in names)]
            for a in impact.movers
        ),
    )


def show_performance(quality: PerformanceChange, sheet: Sheet) -> None:
    bad = "" if quality.bad_rate is None else f", {percent(quality.bad_rate)} bad"
    outputs = " → ".join(dict.fromkeys((quality.old_output, quality.output)))
    sheet.heading(f'{outputs} against "{quality.target}": {counted(quality.rows, "row")}{bad}')
    sheet.table(
        ["", ">old", ">new", ">change", ">95% interval", ""], map(measure_cells, quality.measures)
    )
    if quality.swapped_in and quality.swapped_out:
        swaps = (
            f"{way} {counted(swap.rows, 'row')}"
            + ("" if swap.bad_rate is None else f", {percent(swap.bad_rate)} bad")
            for way, swap in (("in", quality.swapped_in), ("out", quality.swapped_out))
        )
        sheet.line(f"Swapped {'; '.join(swaps)} ({quality.swap}).")


def measure_cells(measure: PairedMeasure) -> list[str]:
    name, sign = MEASURE_NAMES[measure.name], 1 if measure.name in HIGHER_IS_BETTER else -1
    step = measure.new - measure.old
    clear = measure.low > 0 or measure.high < 0
    verdict = ("better" if sign * step > 0 else "worse") if clear else "no clear change"
    interval = "" if math.isnan(measure.low) else f"{measure.low:+.4f} to {measure.high:+.4f}"
    return [name, f"{measure.old:.4f}", f"{measure.new:.4f}", f"{step:+.4f}", interval, verdict]

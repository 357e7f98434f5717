"""Tuning from end to end.

Three fifths of the rows fit the numbers, and one fifth decides which edits stay. Those that stay
are fitted again on both. The last fifth is seen by neither, and gives the figures. If the edits
rank worse there, none is written but a shift of level, and that only if it does no harm to classes.
"""

from dataclasses import replace

import numpy as np

from fuzzylang.analysis.provenance import is_training_table
from fuzzylang.learn.refit.header import has_record, with_record
from fuzzylang.learn.refit.level import level_shift
from fuzzylang.learn.refit.observed import Observed
from fuzzylang.learn.refit.results import Tuned
from fuzzylang.learn.refit.settings import TuneSettings
from fuzzylang.learn.refit.tuning.tuner import Tuner
from fuzzylang.learn.stages import Progress
from fuzzylang.model.rulebase import RuleBase
from fuzzylang.tables.table import Table

_LEAST_LEVEL_GAIN = 1.0  # in log-likelihood: a smaller one is noise


def tune(base: RuleBase, table: Table, settings: TuneSettings, progress: Progress) -> Tuned:
    observed = Observed.read(base, table, settings, through_cutoffs=True)
    found = improved(observed, base, settings, progress)
    notes, edited = list(found.notes), found.base
    if is_training_table(base, table):
        notes.append("the file was fitted to this table before, so no row is truly held out")
    if found.changed and has_record(base):
        held_out = found.comparison.held_out
        verb = "Recalibrated" if settings.only else "Tuned"
        record = f"{verb} on {len(observed.usable) - held_out:,} rows."
        edited = with_record(edited, observed, record, found.comparison.after, held_out)
    return replace(found, base=edited, notes=notes)


def improved(
    observed: Observed, base: RuleBase, settings: TuneSettings, progress: Progress
) -> Tuned:
    """The file with its numbers fitted to what was observed, and its header as it was."""
    rng = np.random.default_rng(settings.seed)
    fifths = observed.folds(5, settings.seed)
    seen, unseen = observed.usable[fifths < 4], observed.usable[fifths == 4]
    tuner = Tuner(observed, settings, progress, rng, base, seen, fifths[fifths < 4] == 3)
    if settings.only:
        tuner.require_level()
        tuner.move_level(_LEAST_LEVEL_GAIN, unseen)
    else:
        tuner.improve(unseen)
    return Tuned(
        original=base,
        base=tuner.base,
        table=observed.table,
        target=settings.stated,
        notes=tuner.notes,
        interrupted=progress.stopped,
        shift=level_shift(observed, base, tuner.base),
        comparison=tuner.comparison(unseen),
        curve=tuner.curve,
    )

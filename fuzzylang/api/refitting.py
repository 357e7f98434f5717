"""Fit a rule file to data again.

In each call, the table is a path or a frame. A setting left as None comes from the YAML file that
`config` names, or else has its default. Once `cancelled` returns True the call raises `Cancelled`.
Once `finish_early` does, it ends its search and returns the best safe file found so far.
"""

from collections.abc import Mapping, Sequence
from os import PathLike
from typing import TYPE_CHECKING, Any, Literal

from fuzzylang.api.loaded import Loaded
from fuzzylang.model.rulebase import Cell
from fuzzylang.progress import IsCancelled, OnProgress, reporting_to
from fuzzylang.tables.reading import Reading

if TYPE_CHECKING:
    from fuzzylang.learn.refit.results import Reduced, Transferred, Tuned


class Refitting(Loaded):
    def tune(
        self,
        frame: Any,
        *,
        only: Literal["level"] | None = None,
        add_weights: bool | None = None,
        add_rules: int | None = None,
        drop_rules: bool | None = None,
        min_gain: float | None = None,
        optimizer: Literal["ga", "pso", "sa", "none"] | None = None,
        population: int | None = None,
        generations: int | None = None,
        patience: int | None = None,
        crossover: float | None = None,
        mutation: float | None = None,
        selection: Literal["roulette", "tournament"] | None = None,
        adaptive: bool | None = None,
        target: str | None = None,
        bad: Cell | Sequence[Cell] = (),
        good: Cell | Sequence[Cell] = (),
        output: str | None = None,
        weight: str | None = None,
        group: str | None = None,
        seed: int | None = None,
        config: str | PathLike[str] | None = None,
        sheet: str | None = None,
        encoding: str | None = None,
        separator: str | None = None,
        header: bool | None = None,
        decimal: str | None = None,
        dates: str | None = None,
        columns: Mapping[str, str] | None = None,
        progress: OnProgress | None = None,
        cancelled: IsCancelled | None = None,
        finish_early: IsCancelled | None = None,
    ) -> "Tuned":
        """Fit the unlocked numbers to a table's outcomes, changing only those that gain.

        `only="level"` moves the base and nothing else.
        """
        keywords = dict(locals())
        from fuzzylang.learn.refit.settings import TuneSettings
        from fuzzylang.learn.refit.tuning.run import tune
        from fuzzylang.learn.stages import Progress
        from fuzzylang.tables.reader import open_table

        settings = TuneSettings.of(keywords)
        reading = Reading(sheet, encoding, separator, header, decimal, dates, columns)
        with reporting_to(None, cancelled):
            table = open_table(frame, settings.wanted(self.base), reading)
            return tune(self.base, table, settings, Progress("tuning", progress, finish_early))

    def transfer(
        self,
        frame: Any,
        source: Any = None,
        *,
        map: Mapping[str, str] | Sequence[str] = (),
        scale: Mapping[str, float] | Sequence[str] = (),
        match_quantiles: Sequence[str] = (),
        add_input: Sequence[str] = (),
        keep: Sequence[str] = (),
        without: Sequence[str] = (),
        add_rules: int | None = None,
        subsets: int | None = None,
        folds: int | None = None,
        target: str | None = None,
        bad: Cell | Sequence[Cell] = (),
        good: Cell | Sequence[Cell] = (),
        output: str | None = None,
        weight: str | None = None,
        group: str | None = None,
        seed: int | None = None,
        config: str | PathLike[str] | None = None,
        sheet: str | None = None,
        encoding: str | None = None,
        separator: str | None = None,
        header: bool | None = None,
        decimal: str | None = None,
        dates: str | None = None,
        columns: Mapping[str, str] | None = None,
        progress: OnProgress | None = None,
        cancelled: IsCancelled | None = None,
        finish_early: IsCancelled | None = None,
    ) -> "Transferred":
        """Adapt the rules to a new population. `source` is the old one, for `match_quantiles`."""
        keywords = dict(locals())
        from fuzzylang.learn.refit.settings import TransferSettings
        from fuzzylang.learn.refit.transfer.old_table import open_old_table
        from fuzzylang.learn.refit.transfer.run import transfer
        from fuzzylang.learn.stages import Progress
        from fuzzylang.tables.reader import open_table

        settings = TransferSettings.of(keywords)
        reading = Reading(sheet, encoding, separator, header, decimal, dates, columns)
        stages = Progress("transferring", progress, finish_early)
        with reporting_to(None, cancelled):
            table = open_table(frame, settings.wanted(self.base), reading)
            old = None if source is None else open_old_table(source, self.base, settings, reading)
            return transfer(self.base, table, settings, stages, old)

    def reduce(
        self,
        frame: Any,
        *,
        tolerance: float | None = None,
        similarity: float | None = None,
        target: str | None = None,
        bad: Cell | Sequence[Cell] = (),
        good: Cell | Sequence[Cell] = (),
        output: str | None = None,
        weight: str | None = None,
        group: str | None = None,
        seed: int | None = None,
        config: str | PathLike[str] | None = None,
        sheet: str | None = None,
        encoding: str | None = None,
        separator: str | None = None,
        header: bool | None = None,
        decimal: str | None = None,
        dates: str | None = None,
        columns: Mapping[str, str] | None = None,
        progress: OnProgress | None = None,
        cancelled: IsCancelled | None = None,
        finish_early: IsCancelled | None = None,
    ) -> "Reduced":
        """Merge the rules that fire alike on a table, and drop those that add little to the fit."""
        keywords = dict(locals())
        from fuzzylang.learn.refit.reduction import reduce
        from fuzzylang.learn.refit.settings import ReduceSettings
        from fuzzylang.learn.stages import Progress
        from fuzzylang.tables.reader import open_table

        settings = ReduceSettings.of(keywords)
        reading = Reading(sheet, encoding, separator, header, decimal, dates, columns)
        with reporting_to(None, cancelled):
            table = open_table(frame, settings.wanted(self.base), reading)
            return reduce(self.base, table, settings, Progress("reducing", progress, finish_early))

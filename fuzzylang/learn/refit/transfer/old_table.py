"""Opening the table that the rules were made for, which may be saved otherwise than the new one."""

from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from fuzzylang.errors import FuzzyError
from fuzzylang.learn.refit.settings import TransferSettings
from fuzzylang.learn.refit.transfer.columns import named_input
from fuzzylang.model.rulebase import RuleBase
from fuzzylang.tables import headers
from fuzzylang.tables.columns import Encoder
from fuzzylang.tables.reader import open_table
from fuzzylang.tables.reading import AS_FOUND, Reading
from fuzzylang.tables.table import Table


def open_old_table(
    data: Any, base: RuleBase, settings: TransferSettings, reading: Reading
) -> Table:
    """Open the old table with the new table's reading options, if it needs them.

    They are left out if the columns whose quantiles are matched give as many numbers without them.
    """
    wanted = settings.wanted(base)
    piped = isinstance(data, str | PathLike) and not Path(data).is_file()
    if piped or reading == AS_FOUND:  # a pipe can be opened only once
        return open_table(data, wanted, reading)
    renamed = {headers.key(new): old for old, new in settings.renamings}
    words = (renamed.get(headers.key(word), word) for word in settings.match_quantiles)
    inputs = (named_input(base, word) for word in words)
    matched = replace(base, variables={input.name: input for input in inputs})

    def count_numbers(reading: Reading) -> int:
        try:
            table = open_table(data, wanted, reading)
            batches = map(Encoder(matched, table).encode, table.batches())
            return sum(int(np.isfinite(x).sum()) for batch in batches for x in batch.values())
        except FuzzyError:
            return 0

    needs_none = count_numbers(AS_FOUND) >= max(count_numbers(reading), 1)
    return open_table(data, wanted, AS_FOUND if needs_none else reading)

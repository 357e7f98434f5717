"""The comment that opens a learned file, and says how well it did and how to learn it again."""

import json
import textwrap
from collections.abc import Mapping
from dataclasses import asdict, is_dataclass
from typing import Any

from fuzzylang.analysis.provenance import fingerprint_line, held_out_lines
from fuzzylang.learn.data.dataset import Dataset
from fuzzylang.learn.recipe import Recipe
from fuzzylang.model.rulebase import RuleBase


def file_header(
    data: Dataset,
    recipe: Recipe,
    base: RuleBase,
    figures: Mapping[str, float],
    held: int,
    interrupted: bool,
) -> str:
    def shown(value: Any) -> str:
        plain = asdict(value) if is_dataclass(value) and not isinstance(value, type) else value
        text = json.dumps(plain, ensure_ascii=False)
        return "".join(c if c.isprintable() else json.dumps(c)[1:-1] for c in text)

    stated = {key: value for key, value in recipe.stated().items() if value not in (None, ())}
    settings = ", ".join(f"{key}:\0{shown(value)}" for key, value in stated.items())
    rows = f"{len(data.rows) - held:,} rows" + (f", with {held:,} more held out" if held else "")
    how = (
        "the latest" if recipe.options.time else "" if held else f"{recipe.options.folds} folds of"
    )
    settings += ", and a column sheet" if data.sheet else ""
    table, batch = data.table, data.batch
    lines = [
        f"Learned from {rows}." + (" Interrupted: the best model so far." if interrupted else ""),
        *(held_out_lines(base, table, batch, data.target.y, figures, how) if figures else []),
        *textwrap.wrap(f"Settings: {settings}", 98, break_long_words=False, break_on_hyphens=False),
        f"Data: SHA-256 {data.digest()}",
        fingerprint_line(base, table, batch),
    ]
    return "".join(f"# {line}\n".replace("\0", " ") for line in lines) + "\n"

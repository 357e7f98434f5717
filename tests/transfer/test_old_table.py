"""The options on reading serve `source` too, where it needs them."""

import numpy as np
import polars as pl
import pytest

import fuzzylang

RULES = fuzzylang.parse("input income\noutput y = income\n")
INCOMES = np.arange(1001, 9001, 20)


def save(path, cells, separator, header="income"):
    lines = [f"id{separator}{header}", *(f"a{separator}{cell}" for cell in cells)]
    path.write_text("\n".join(lines))
    return path


@pytest.mark.parametrize(
    ("cells", "separator", "header"),
    [
        ([f"{income:,}".replace(",", ".") for income in INCOMES], ";", "pay"),
        ([f"{income}.0" for income in INCOMES], ",", "income"),
    ],
    ids=["saved alike", "saved otherwise"],
)
def test_the_old_table_gives_its_own_numbers(tmp_path, cells, separator, header):
    old = save(tmp_path / "old.csv", cells, separator, header)
    new = save(tmp_path / "new.csv", (f"{2 * income},0" for income in INCOMES), ";", "pay")
    found = RULES.transfer(
        new, old, match_quantiles=["income"], decimal="comma", columns={"income": "pay"}
    )
    scored = fuzzylang.parse(found.text).infer(pl.DataFrame({"income": [10_000]}))
    assert scored["y"][0] == pytest.approx(5000, rel=0.01)

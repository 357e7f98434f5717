"""Score the synthetic sample applicants as a Polars frame, and count the decisions by grade."""

from importlib.resources import files

import polars as pl

import fuzzylang

sample = files("fuzzylang.rulebases") / "consumer"
rules = fuzzylang.load(sample / "rules.fuzz")
scored = rules.infer(pl.read_csv(sample / "applicants.csv", null_values="NA"))

print(scored.group_by("grade", "decision").agg(pl.len(), pl.col("pd").mean()).sort("pd"))

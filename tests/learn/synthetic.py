"""Made-up applicants with a known risk. 800 of them, from seed 0, are in rulebases/learned."""

import numpy as np
import polars as pl

HOUSING = {"own": -0.5, "mortgage": -0.2, "rent": 0.6, "with parents": 0.3}
PURPOSE = {"car": -0.3, "home improvement": -0.2, "debt consolidation": 0.4, "business": 0.9}
INDUSTRY = ("services", "retail", "manufacturing", "farming", "mining")


def applicants(rows, seed):
    """A raw table, and each row's true log-odds of default."""
    rng = np.random.default_rng(seed)
    age = rng.triangular(19, 36, 75, rows).astype(int)
    income = np.round(rng.lognormal(8.1, 0.45, rows), -1)
    utilisation = np.round(rng.beta(1.3, 1.7, rows) * 1.1, 3)
    late = rng.poisson(rng.gamma(0.5, 1.1, rows))
    housing = rng.choice(list(HOUSING), rows, p=[0.25, 0.35, 0.3, 0.1])
    purpose = rng.choice(list(PURPOSE), rows, p=[0.35, 0.2, 0.3, 0.15])
    no_income, no_record = rng.random(rows) < 0.05, rng.random(rows) < 0.05
    log_odds = (
        -2.9
        + 2.4 * np.interp(utilisation, (0.3, 0.95), (0, 1))
        + np.where(no_record, 1.8, 2.2 * np.minimum(late, 3) / 3)
        + 1.5 * np.interp(income, (1800, 4500), (1, 0))
        - 1.0 * np.interp(age, (25, 55), (0, 1))
        + np.array([HOUSING[value] for value in housing])
        + np.array([PURPOSE[value] for value in purpose])
    )
    table = {
        "id": [f"A{number:04}" for number in range(1, rows + 1)],
        "age": age,
        "income": pl.Series(income, dtype=pl.Int64).scatter(np.flatnonzero(no_income), None),
        "utilisation": [f"{share:.1%}" for share in utilisation],
        "late_payments": np.where(no_record, 98, late),
        "housing": housing,
        "purpose": purpose,
        "industry": rng.choice(INDUSTRY, rows, p=[0.4, 0.3, 0.2, 0.06, 0.04]),
        "defaulted": (rng.logistic(size=rows) < log_odds).astype(int),
    }
    return pl.DataFrame(table), log_odds

"""Decide on one synthetic applicant, as a web service would: load once, then score each request."""

from importlib.resources import files

import fuzzylang

rules = fuzzylang.load(files("fuzzylang.rulebases") / "consumer/rules.fuzz")


def decide(applicant):
    result = rules.infer_one(applicant)
    return result["decision"] or f"no decision ({result['status']}: {result['note']})"


applicant = {
    "age": 41,
    "utilisation": "30%",
    "late_30": 0,
    "late_60": 0,
    "late_90": 0,
    "income": 5200,
    "debt_ratio": 0.31,
    "credit_lines": 6,
    "property_loans": 1,
}
print(decide(applicant))
print(decide(applicant | {"age": 410}))

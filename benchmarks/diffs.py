"""The time to diff two files of 3,000 rules, beside the time to parse them.

    python benchmarks/diffs.py

Each figure is CPU seconds, the best of three runs.
"""

import random
import re
import time
import timeit
from pathlib import Path

from fuzzylang.analysis.diff import diff
from fuzzylang.model.build import parse

TEXT = (Path(__file__).parent / "models" / "mamdani3000.fuzz").read_text()


def rewritten(edit):
    """The file with `edit` applied to its list of rules."""
    lines = TEXT.splitlines()
    rules = [line for line in lines if line.startswith("IF")]
    return "\n".join([*(line for line in lines if not line.startswith("IF")), *edit(rules)])


def unrelated(rng):
    """Other names for terms, the rules in another order, and one clause of each edited."""
    terms = sorted(set(re.findall(r"(?m)^ +(\w+) =", TEXT)))
    first = sorted(set(re.findall(r"(?m)^IF \w+ IS (\w+)", TEXT)))

    def edit(rules):
        rng.shuffle(rules)
        return [re.sub(r"IS \w+", f"IS {rng.choice(first)}", rule, count=1) for rule in rules]

    return re.sub(rf"\b({'|'.join(terms)})\b", r"\1_b", rewritten(edit))


def seconds(job):
    return min(timeit.repeat(job, timer=time.process_time, number=1, repeat=3))


def measure(name, text):
    parsing = seconds(lambda: (parse(TEXT), parse(text)))
    old, new = parse(TEXT), parse(text)
    meaning = seconds(lambda: diff(old, new, example=False))
    whole = seconds(lambda: diff(old, new))
    changes = len(diff(old, new, example=False).changes)
    ratios = [f"{(parsing + spent) / parsing:.1f}" for spent in (meaning, whole)]
    print(f"| {name} | {changes:,} | {parsing:.2f} s | {' | '.join(ratios)} |")


def main():
    rng = random.Random(0)
    print("| The new file | Changes | Parsing both | Parse and diff | With the example |")
    print("|---|--:|--:|--:|--:|")
    measure("rules shuffled", rewritten(lambda rules: rng.sample(rules, len(rules))))
    measure("one rule removed", rewritten(lambda rules: rules[1:]))
    measure("every rule reweighted", rewritten(lambda rules: [f"{r} WEIGHT 0.5" for r in rules]))
    inert = rewritten(lambda rules: [*rules, rules[0] + " WEIGHT 0"])
    measure("a rule that alters nothing, so every search runs", inert)
    measure("terms renamed, rules edited and shuffled", unrelated(rng))


if __name__ == "__main__":
    main()

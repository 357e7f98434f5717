"""However a model is damaged, the result is a valid rule file or a refusal with a line."""

import random
import re

import pytest

from fuzzylang.errors import FuzzyError
from fuzzylang.interop.importing import import_text
from tests.interop.models import NAMES
from tests.interop.peers import random_fll

JUNK = (
    *(
        "",
        "0",
        "-1",
        "1e999",
        "1e-320",
        "1e308",
        "-inf",
        "nan",
        "0.99",
        "2.3",
        "9" * 400,
        "1/0",
        "²",
    ),
    *"()[]{},;:='\"#%|~^*`\\\n\0\u2028\ufeff",
    *(":=", "..", "/*", "(*", "not", "any", "very", "x", "status", "if", "none", "{0}", "é"),
    *(
        "Function",
        "Linear",
        "Discrete",
        "Concave",
        "GAUSS",
        "SIGM",
        "'pimf'",
        "COG",
        "SUM",
        "wtsum",
    ),
)
WHOLE_FILE = "no output|not an FLL"


def damaged(text, seed):
    pick = random.Random(seed)
    by_lines = pick.random() < 0.25
    pieces = text.splitlines(True) if by_lines else re.findall(r"[\w.]+|\s+|.", text)
    numbers = [place for place, piece in enumerate(pieces) if piece[0].isdigit()]
    for _ in range(pick.randint(1, 3)):
        place = pick.choice(numbers) if numbers and pick.random() < 0.4 else None
        place = pick.randrange(len(pieces)) if place is None else place
        other = pick.choice(JUNK if pick.random() < 0.6 else pieces)
        pieces[place] = pick.choice([other, other, "", f"{pieces[place]} {other}"])
    return "".join(pieces[: pick.randrange(len(pieces))] if pick.random() < 0.05 else pieces)


def survives(text, name):
    """Whether it was imported; importing checks the rule file that it writes."""
    try:
        return bool(import_text(text, name).text)
    except FuzzyError as error:
        place = re.match(rf"{name}:(\d+): \S", str(error))
        assert place or re.search(WHOLE_FILE, str(error)), text
        assert not place or int(place[1]) <= text.count("\n") + 1
        return False


@pytest.mark.parametrize("model", NAMES, ids=NAMES.values())
def test_small_models(model):
    outcomes = {survives(damaged(model, seed), NAMES[model]) for seed in range(600)}
    assert outcomes == {True, False}


@pytest.mark.slow
def test_intricate_models():
    outcomes = {survives(damaged(random_fll(seed), seed), "a.fll") for seed in range(1000)}
    assert outcomes == {True, False}

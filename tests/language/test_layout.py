"""Files as people type them, and the formatter."""

import re
import unicodedata
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import fuzzylang
from fuzzylang.syntax import parser, spelling
from fuzzylang.syntax.formatter import format_text
from tests import generate

CASES = Path(__file__).parents[1] / "cases"
CARD = (CASES / "card_policy/rules.fuzz").read_text("utf-8")


def statements(text):
    parsed = parser.parse(text)
    assert not parsed.diagnostics
    return parsed.statements


@pytest.mark.parametrize(
    "retype",
    [
        lambda text: "\ufeff" + text,
        lambda text: "\ufeff" + text.partition("\n")[2],
        lambda text: text.replace("\n", "\r\n"),
        lambda text: text.replace("    ", "\t"),
        lambda text: text.replace("    ", "\u00a0 "),
        lambda text: text.replace("\n", "  \n\n# a remark\n"),
        lambda text: re.sub(r'(?<=["%\d]), ', ",\n ", text).replace("(", "(  # why\n  "),
        lambda text: text.replace(" THEN", "\n THEN").replace(" AND", "\n      AND"),
        lambda text: re.sub(
            r"\b(IF|THEN|IS|AND|input|range|very|rising|points)\b", lambda m: m[0].title(), text
        ),
        str.rstrip,
    ],
)
def test_layout_does_not_change_meaning(retype):
    text = retype(CARD)
    assert statements(text) == statements(format_text(text)) == statements(CARD)


KEYWORDS = re.findall(r'^\w+\.2: "(\w+)"i', parser.grammar().source_grammar, re.MULTILINE)


@pytest.mark.parametrize("word", sorted({*KEYWORDS, "very", "max", "rising"} - spelling.RESERVED))
def test_any_word_that_is_not_reserved_is_a_name_anywhere(word):
    text = """
input W
    W = rising(0, 2) locked
output y using sugeno
    W = W
W: IF W IS very W AND NOT W IS NOT W THEN y IS W WEIGHT 1 LOCKED
IF W > 5 OR W IN (7) THEN y = W BECAUSE "because"
expect y rises with W
test "t"
    given W = 1
    expect y = 1
"""
    text = re.sub(r"\bW\b", word, text).lstrip().replace("input", "INPUT", 1)
    assert [result.passed for result in fuzzylang.parse(text).test()] == [True]
    assert format_text(text).count(word) >= 14


@pytest.mark.parametrize("name", ["thấp", "आय", "ińcome", "înăuntru"])
def test_a_name_is_the_same_however_its_accents_are_stored(name):
    rules = fuzzylang.parse(f"input {unicodedata.normalize('NFD', name)}\noutput y = {name}")
    assert rules.infer_one({name: 2})["y"] == 2


MESSY = """

  # top
INPUT x   # the input
\tRANGE -1 TO +5


  #about high
  high=RISING( 1,2 )LOCKED
# the result
Output y Using POINTS
 AND Min
 predicts "z"=1,
 2
r :if x is not VERY high or not(x in(1,-2))

 # why
   then y-=-x^2*(1-x) because "a  #b" locked
if ALWAYS then y+=1
test "t"
 given x=MISSING
 expect y is MISSING


# end"""
TIDY = """# top
input x  # the input
    range -1 to +5

    #about high
    high = rising(1, 2) locked

# the result
output y using points
    and min
    predicts "z" = 1,
        2

r: IF x IS NOT very high OR NOT (x IN (1, -2))

    # why
    THEN y -= -x ^ 2 * (1 - x) BECAUSE "a  #b" LOCKED
IF always THEN y += 1

test "t"
    given x = missing
    expect y IS missing

# end
"""


def test_the_canonical_layout():
    assert format_text(MESSY) == TIDY


@settings(max_examples=40)
@given(st.integers(0, 1000), st.randoms(use_true_random=True))
def test_formatting_keeps_meaning_and_comments_and_is_idempotent(seed, rng):
    def remark(match):
        fillers = ["", "", " # c{} ", "\n\n\n", "\n#c{}", "\n   #  c{}\n", "\n  # c{}\n#c{}"]
        return rng.choice(fillers).replace("{}", str(match.start())) + match[0]

    text = generate.rule_file(seed)
    messy = re.sub(r"\n", remark, text.replace(" THEN", "\n THEN").replace(", ", ",\n "))
    tidy = format_text(messy)
    assert statements(tidy) == statements(text)
    assert re.findall(r"#.*\d", tidy) == re.findall(r"#.*\d", messy)
    assert format_text(tidy) == tidy


@given(st.text(), st.floats(allow_nan=False, allow_infinity=False))
def test_any_text_and_number_can_be_written_and_read_back(text, number):
    text = text.replace("\x00", "")
    name, label = spelling.name(text or "x"), spelling.text(text)
    (declaration,) = statements(f"let {name} = {spelling.number(number)}\n  label {label}")
    assert (declaration.expression.value, declaration.lines[0].arguments[0].text) == (number, text)

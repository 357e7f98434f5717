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


def test_keywords_are_names_where_no_keyword_can_stand():
    rules = fuzzylang.parse(
        "input always\n  range = rising(0, 2)\n  when = rising(0, 4)\ninput to\nlet let = to\n"
        "output output using points\n"
        "test: IF always IS range THEN output += to WEIGHT 1 LOCKED\n"
        "IF always THEN output += let\nIF always > 0 THEN output += always"
    )
    assert rules.infer_one({"always": 1, "to": 10})["output"] == 5 + 10 + 1


@pytest.mark.parametrize("name", ["thấp", "आय", "ińcome", "înăuntru"])
def test_a_name_is_the_same_however_its_accents_are_stored(name):
    rules = fuzzylang.parse(f"input {unicodedata.normalize('NFD', name)}\noutput y = {name}")
    assert rules.infer_one({name: 2})["y"] == 2


def test_the_canonical_layout():
    messy = (
        "\n\n  # top\nINPUT x   # the input\n\tRANGE -1 TO +5\n\n\n  #about high\n  high=RISING( 1,2 )LOCKED\n"
        '# the result\nOutput y Using POINTS\n AND Min\n predicts "z"=1,\n 2\n'
        'r :if x is not VERY high or not(x in(1,-2))\n\n # why\n   then y-=-x^2*(1-x) because "a  #b" locked\n'
        'if ALWAYS then y+=1\ntest "t"\n given x=MISSING\n expect y is MISSING\n\n\n# end'
    )
    assert format_text(messy) == (
        "# top\ninput x  # the input\n    range -1 to +5\n\n    #about high\n    high = rising(1, 2) locked\n\n"
        '# the result\noutput y using points\n    and min\n    predicts "z" = 1,\n        2\n\n'
        "r: IF x IS NOT very high OR NOT (x IN (1, -2))\n\n    # why\n"
        '    THEN y -= -x ^ 2 * (1 - x) BECAUSE "a  #b" LOCKED\n'
        'IF always THEN y += 1\n\ntest "t"\n    given x = missing\n    expect y IS missing\n\n# end\n'
    )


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
    (declaration,) = statements(
        f"let {spelling.name(text or 'x')} = {spelling.number(number)}\n  label {spelling.text(text)}"
    )
    assert (declaration.expression.value, declaration.lines[0].arguments[0].text) == (number, text)

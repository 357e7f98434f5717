"""Edits change what they are asked to, and no other byte."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fuzzylang.model.build import build, parse
from fuzzylang.syntax import edits

FILE = "input x\n\tt = sigmoid({}, 1)  # 5 is a guess\noutput y using points\nIF x IS t THEN y += 1"


def respelt(old, value):
    base = parse(FILE.format(old))
    number = base.variables["x"].terms["t"].node.definition.arguments[0]
    return edits.apply(base.source, [edits.set_number(base.source, number, value)])


@pytest.mark.parametrize(
    ("old", "value", "new"),
    [
        ("5", 7.5, "7.5"),
        ("60%", 0.575, "57.5%"),
        ("60%", 0.07, "7%"),
        ("250_000", 1_200_000, "1_200_000"),
        ("250_000", 9000, "9000"),
        ("1e3", 2000, "2000"),
        ("5", -2, "-2"),
        ("-5", 2, "2"),
        ("-5", 0, "0"),
        ("- 5", -6, "- 6"),
        ("+5", 6, "+6"),
        ("(-5%)", 0.1, "(10%)"),
        ("-(5)", 6, "(6)"),
        ("( # 3 - 1\n  5)", 6, "( # 3 - 1\n  6)"),
    ],
)
def test_a_number_keeps_its_style(old, value, new):
    assert respelt(old, value).text == FILE.format(new)


@given(
    st.sampled_from(["5", "-5%", "1_000", "--5", "-(+5)"]),
    st.floats(allow_nan=False, allow_infinity=False),
)
def test_a_number_reads_back_exactly(old, value):
    assert build(respelt(old, value)).variables["x"].terms["t"].shape.parameters[0] == value


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_lines_come_and_go_in_the_style_of_the_file(newline):
    def saved(text):
        return "\ufeff" + text.replace("\n", newline)

    base = parse(
        saved(
            "input x\n  t = rising(0, 1) # note\noutput y using points\n"
            "# above\nIF x IS t\n  THEN y += 1 # beside\nIF always THEN y += 2"
        )
    )
    source, (first, last) = base.source, base.rules
    edited = edits.apply(
        source,
        [
            edits.add_weight(last, 0.5),
            edits.add_after(source, last, ["IF x > 1 THEN y += 3"]),
            edits.add_line(source, base.variables["x"].node, "scale 2"),
            edits.add_line(source, base.variables["y"].node, "base 5"),
            edits.remove(source, first),
        ],
    )
    assert edited.text == saved(
        "input x\n  t = rising(0, 1) # note\n  scale 2\noutput y using points\n    base 5\n"
        "# above\nIF always THEN y += 2 WEIGHT 0.5\nIF x > 1 THEN y += 3"
    )

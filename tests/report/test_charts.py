"""What is drawn, against values worked out by hand."""

import math
from pathlib import Path
from xml.etree import ElementTree

import matplotlib
import numpy as np
import pytest

import fuzzylang
from fuzzylang.render.applicant import applicant_charts, outline
from fuzzylang.render.change import change_charts
from fuzzylang.render.report_data import ReportData
from fuzzylang.render.validation import ValidationRequest

TWO = """\
input a
    range 0 to 10
    high = rising(2, 6)
input b
    range 0 to 10
    high = rising(0, 10)
output y using points
    base 100
    adverse low
IF a IS high AND b IS high THEN y -= 40
IF a IS high THEN y += 8
"""
MAMDANI = """\
input x
    low = falling(0, 10)
    high = rising(0, 10)
output y using mamdani
    range 0 to 100
    implication {}
    aggregation {}
    low = triangle(0, 20, 70)
    high = gaussian(80, 15)
IF x IS low THEN y IS low
IF x IS high THEN y IS high
IF x IS very high THEN y IS high
"""
COMPLEX = """\
input month
input income
    lean = falling(1000, 5000) phase season(month, peak: 2, period: 12)
output risk using complex_mamdani
    range 0 to 100
    high = triangle(40, 80, 100)
IF income IS lean THEN risk IS high
"""


def test_a_response_is_the_mean_over_the_data(drawn):
    data = {"a": [5.0] * 40, "b": [2.0, 8.0] * 20}
    (chart,) = fuzzylang.parse(TWO).plot("y:a", data=data).charts
    a, y = drawn(chart).lines[0].get_data()
    assert y == pytest.approx(100 + np.clip((a - 2) / 4, 0, 1) * (8 - 40 * 0.5))


def test_without_data_most_cells_are_a_test_s():
    rules = fuzzylang.parse(TWO + 'test "t"\n  given a = 4.321, b = 0\n  expect y > 100\n')
    cells, words = ReportData(rules.scorer).applicants
    assert np.mean(cells["a"] == 4.321) == pytest.approx(2 / 3, abs=0.1)
    assert "made-up" in words


def test_a_pair_has_its_first_input_across(drawn):
    (image,) = drawn(fuzzylang.parse(TWO).plot("y:a:b").charts[0]).images
    a, b = np.meshgrid(*[(np.arange(36) + 0.5) / 3.6] * 2)
    assert image.get_extent() == pytest.approx([0, 10, 0, 10])
    assert np.allclose(image.get_array(), 100 + np.clip((a - 2) / 4, 0, 1) * (8 - 4 * b))


def test_a_value_on_a_round_edge_is_in_the_bar_that_starts_there():
    rules = fuzzylang.parse("input x\n    range 0 to 1\n    high = rising(0, 1)\noutput y = x")
    edges, shares = ReportData(rules.scorer, {"x": [0.3] * 200}).scale("x").histogram
    assert edges[shares.argmax()] == 0.3


def test_a_histogram_is_of_what_rules_see_and_hides_small_bars():
    text = "input x\n  range 0 to 10\n  scale 2\n  missing codes 4\n  when missing use 9\n"
    rules = fuzzylang.parse(text + "output y = x")
    data = {"x": [1] * 6 + [3] * 10 + [5] * 4 + [4] * 30 + [None] * 7 + [99] * 8}
    edges, shares = ReportData(rules.scorer, data).scale("x").histogram
    middles = (edges[:-1] + edges[1:]) / 2
    # The 6 rows are drawn as 10, or the whole less the bars would give the 4 that are not drawn.
    assert dict(zip(middles[shares > 0], shares[shares > 0], strict=True)) == {2: 0.5, 6: 0.5}


def test_a_season_points_right_at_its_peak_and_left_half_a_year_on(drawn):
    axes = drawn(fuzzylang.parse(COMPLEX).plot("income:lean").charts[0])
    angles = {label.get_text(): label.get_position()[0] for label in axes.get_xticklabels()}
    assert [math.cos(angles[month]) for month in "258"] == pytest.approx([1, 0, -1], abs=1e-9)


def test_a_waterfall_runs_from_the_base_to_the_result(drawn):
    rules = fuzzylang.parse(TWO)
    (chart,) = applicant_charts(rules.base, rules.explain({"a": 4, "b": 10}))
    assert [(bar.get_x(), bar.get_width()) for bar in drawn(chart).patches] == [(100, -20), (80, 4)]


@pytest.mark.parametrize("operators", [("min", "max"), ("product", "sum"), ("min", "probor")])
def test_the_drawn_shape_balances_at_the_result(operators):
    rules = fuzzylang.parse(MAMDANI.format(*operators))
    (result,), (output,) = rules.explain({"x": 6}).outputs, rules.base.outputs
    points = np.linspace(0, 100, 20_001)
    heights = outline(output, result, points, output.terms)
    centroid = np.trapezoid(points * heights) / np.trapezoid(heights)
    assert centroid == pytest.approx(result.value, abs=1e-3)


def test_old_and_new_shapes_are_overlaid(drawn):
    old, new = fuzzylang.parse(TWO), fuzzylang.parse(TWO.replace("2, 6", "3, 7"))
    (chart,) = change_charts(old.diff(new))
    assert [np.interp(4, *line.get_data()) for line in drawn(chart).lines] == [0.5, 0.25]


def test_pictures_are_saved_alike_whatever_the_caller_s_settings(cli):
    cli("init", "first")
    assert cli("report", "rules.fuzz", "-o", "a.svg").exit_code == 0
    with matplotlib.rc_context({"text.usetex": True, "font.size": 30}):
        fuzzylang.load("rules.fuzz").plot().save("b.svg")
        assert matplotlib.rcParams["font.size"] == 30
    assert Path("a.svg").read_bytes() == Path("b.svg").read_bytes()
    assert "score by debt_ratio" in ElementTree.parse("a.svg").getroot().itertext()
    cli("explain", "rules.fuzz", "--set", "debt_ratio=45%", "-o", "c.PNG")
    assert Path("c.PNG").read_bytes().startswith(b"\x89PNG")


def test_a_letter_that_no_font_has_is_kept_in_svg_and_refused_in_png(tmp_path):
    label = "\U0010fffd $a_$ <&>"
    picture = fuzzylang.parse(TWO.replace("input a", f'input a\n    label "{label}"')).plot("a")
    assert label in ElementTree.fromstring(picture._repr_svg_()).itertext()
    with pytest.raises(fuzzylang.FuzzyError, match=r"save the picture as \.svg"):
        picture.save(tmp_path / "a.png")


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("lines", "cells"),
    [
        ("", []),
        ("", [None] * 40),
        ("", [3.5] * 40),
        ("", np.linspace(-1.5, 1.5, 40) * 1e307),
        ("range 5 to 5", [5] * 40),
        ("range -1e300 to 1e300", [5] * 40),
        ("odd = formula(log(x))", np.linspace(-1, 1, 40)),
    ],
)
def test_odd_ranges_and_data_are_drawn_without_complaint(lines, cells, tmp_path):
    rules = fuzzylang.parse(f"input x\n    {lines}\noutput y = x\n")
    rules.report(tmp_path / "page.html", {"x": cells})
    assert f"{len(cells)} rows" in (tmp_path / "page.html").read_text(encoding="utf-8")


def test_a_row_s_weight_counts_in_histograms_and_responses():
    data = {"a": [5.0] * 40, "b": [2.0, 8.0] * 20, "w": [1.0, 0.0] * 20}
    report = ReportData(fuzzylang.parse(TWO).scorer, data, ValidationRequest(weight="w"))
    assert set(report.applicants[0]["b"]) == {2.0}
    edges, shares = report.scale("b").histogram
    assert shares[np.searchsorted(edges, 2.0, "right") - 1] == shares.sum() == 1

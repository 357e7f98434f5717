from html.parser import HTMLParser
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from matplotlib.figure import Figure


class Page(HTMLParser):
    """What a browser would make of some HTML: its tags, attributes, text and table rows."""

    def __init__(self, html):
        super().__init__()
        self.html, self.tags, self.attributes, self.texts, self.rows = html, [], [], [], []
        self._open = None
        self.feed(html)
        self.text = " ".join(self.texts)

    def handle_starttag(self, tag, attrs):
        self.tags.append(tag)
        self.attributes += attrs
        self._open = tag
        if tag == "tr":
            self.rows.append([])

    def handle_endtag(self, tag):
        self._open = None

    def handle_data(self, data):
        if self._open != "style" and data.strip():
            self.texts.append(data)
        if self._open == "td":
            self.rows[-1].append(data)

    def row(self, first):
        return next(row for row in self.rows if row[:1] == [first])


@pytest.fixture
def page(cli):
    """Runs a command with `-o`, and reads the page."""

    def written(*words, code=0):
        done = cli(*words, "-o", "out.html")
        assert done.exit_code == code, done.output
        return Page(Path("out.html").read_text(encoding="utf-8"))

    return written


@pytest.fixture
def drawn():
    def axes_of(chart):
        axes = Figure().add_subplot(polar=chart.polar)
        chart.draw(axes)
        return axes

    return axes_of


@pytest.fixture
def awkward(cli):
    """Files with markup, mathematics, long labels and several scripts in their names."""
    text = Path(__file__).with_name("awkward.fuzz").read_text(encoding="utf-8")
    Path("old.fuzz").write_text(text, encoding="utf-8")
    edited = text.replace("0.8, 0.2", "0.7, 0.2").replace('"mortgage": 0.8', '"mortgage"')
    Path("new.fuzz").write_text(edited, encoding="utf-8")
    rng, rows = np.random.default_rng(0), 200
    columns = {
        "change": rng.normal(0, 0.2, rows),
        "opened": [f"2023-{month:02}-15" for month in rng.integers(1, 13, rows)],
        "收入": rng.lognormal(15, 0.6, rows).round(),
        "utilisation": rng.random(rows),
        "housing": rng.choice(["own", "rent", "mortgage"], rows),
        "bad": rng.integers(0, 2, rows),
    }
    pl.DataFrame(columns).write_csv("data.csv")
    return [
        ("report", "old.fuzz", "--data", "data.csv"),
        ("diff", "old.fuzz", "new.fuzz", "--data", "data.csv"),
        ("explain", "old.fuzz", "data.csv", "--row", 1),
    ]

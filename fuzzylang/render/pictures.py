"""Charts, and turning them into SVG or PNG. Users' text is never read as mathematics."""

import io
import math
import re
import textwrap
import threading
import unicodedata
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib import font_manager, style
from matplotlib.axes import Axes
from matplotlib.backends.backend_svg import FigureCanvasSVG
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.text import Text

from fuzzylang.errors import FuzzyError, listing, nearest
from fuzzylang.files import replacing
from fuzzylang.render.plain import printable

INK, GREY, PALE = "#1f2a37", "#5d6877", "#d9dee5"
BLUE, RED, GREEN = "#1d5fa7", "#c2452d", "#14866d"
COLOURS = (BLUE, RED, GREEN, "#c98a00", "#8455a8", "#3aa6d0", "#c25c97", "#6b7d1f")

_MOST_CHARTS = 36
_ROOM = 37
_STYLE: dict[str, Any] = {
    "text.parse_math": False,
    "svg.fonttype": "none",  # the reader's own fonts then draw any script
    "svg.hashsalt": "fuzzylang",
    "font.size": 9,
    "font.sans-serif": ["DejaVu Sans", "Arial"],
    "text.color": INK,
    "axes.labelcolor": INK,
    "axes.edgecolor": "#9aa4b1",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "xtick.color": GREY,
    "ytick.color": GREY,
    "grid.color": "#e9ecf0",
    "lines.linewidth": 2,
    "legend.frameon": False,
    "legend.borderpad": 0,
    "legend.handlelength": 1.5,
    "legend.handletextpad": 0.4,
    "legend.columnspacing": 1,
}
_STYLE_LOCK = threading.RLock()  # Matplotlib's settings are global


@dataclass(frozen=True)
class Chart:
    """A chart, drawn only when it is shown. `name` picks it out; sizes are in inches."""

    name: str
    title: str
    draw: Callable[[Axes], None]
    notes: Sequence[str] = ()
    width: float = 3.3
    height: float = 2.3
    polar: bool = False

    def inline(self) -> str:
        """The chart as an `svg` element for an HTML page, without its title."""
        with _styled():
            layout = ConstrainedLayoutEngine()
            figure = Figure((self.width, self.height), dpi=72, layout=layout)
            FigureCanvasSVG(figure)
            self.draw(figure.add_subplot(polar=self.polar))
            # Laid out here, since saving would draw the whole figure once more to do it.
            layout.execute(figure)
            figure.set_layout_engine(None)
            svg = _saved(figure, "svg").decode()
        shapes = re.sub(r'(?<=<g) id="[^"]*"|<style.*?</style>|(?<=>)\s+(?=<)', "", svg)
        box = f"0 0 {self.width * 72:g} {self.height * 72:g}"
        return f'<svg viewBox="{box}">' + shapes[shapes.index("<defs>") :]


class Picture:
    """Charts side by side, under their titles. A notebook shows it, and `save` writes it."""

    def __init__(
        self, charts: Sequence[Chart], names: Sequence[str] = (), notes: Sequence[str] = ()
    ) -> None:
        """`names` pick charts: "score" picks "score" and "score:income". With none, all are drawn.

        `notes` say how any data was read, and are not drawn.
        """
        self.notes = list(notes)
        picked = [chart for name in names for chart in _named(charts, name)]
        self.charts = picked or list(charts)
        if not self.charts:
            raise FuzzyError("there is no plot to draw here\n  hint: write a page (.html)")
        if len(self.charts) > _MOST_CHARTS:
            raise FuzzyError(
                f"{len(self.charts):,} plots are more than the {_MOST_CHARTS} that one picture "
                "holds\n  hint: write a page (.html) or, for a report, name the plots that you want"
            )

    def save(self, path: str | PathLike[str]) -> None:
        path = Path(path)
        if path.suffix.lower() not in (".svg", ".png"):
            raise FuzzyError(f"cannot write {path}: a picture's name ends in .svg or .png")
        image = self._image(path.suffix.lower()[1:])
        with replacing(path) as stream:
            stream.write(image)

    def _repr_svg_(self) -> str:
        return self._image("svg").decode()

    def _image(self, form: str) -> bytes:
        columns = 2 if len(self.charts) == 4 else min(len(self.charts), 3)
        rows = math.ceil(len(self.charts) / columns)
        width = max(chart.width for chart in self.charts) + 0.2
        height = max(chart.height for chart in self.charts) + 0.4
        with _styled():
            figure = Figure((width * columns, height * rows), layout="constrained")
            places = figure.subfigures(rows, columns, squeeze=False, wspace=0.05).flat
            for chart, place in zip(self.charts, places, strict=False):
                place.suptitle(wrapped(chart.title, int(width * 10), 3), size=10.5)
                chart.draw(place.add_subplot(polar=chart.polar))
            if form == "png":
                _find_fonts(figure)
            return _saved(figure, form, bbox_inches="tight", dpi=200)


def wrapped(text: str, width: int, lines: int = 2) -> str:
    """A label broken into at most `lines` lines of about `width` Latin letters."""
    if any(map(_is_wide, text)):
        width = width * 3 // 5
    words = textwrap.wrap(printable(text), width)
    return "\n".join(words[:lines]) + ("…" if len(words) > lines else "")


def legend(axes: Axes, entries: Sequence[tuple[Any, str]], room: int = _ROOM) -> None:
    """Put a legend above the plot, in a width of `room` letters."""
    if entries:
        labels, columns = _arranged([label for _, label in entries], room)
        marks = [mark for mark, _ in entries]
        axes.legend(marks, labels, ncols=columns, loc="lower right", bbox_to_anchor=(1.02, 1))


def legend_height(names: Sequence[str], room: int = _ROOM) -> float:
    """The extra height, in inches, of a legend that needs more than one line."""
    return 0.19 * ((len(names) - 1) // _arranged(names, room)[1]) if names else 0.0


def _arranged(names: Sequence[str], room: int) -> tuple[list[str], int]:
    """The labels, and how many go side by side."""
    labels = [wrapped(name, 28, 1) for name in names]
    widths = [5 + len(label) + sum(map(_is_wide, label)) for label in labels]
    return labels, len(labels) if sum(widths) <= room else max(room // max(widths), 1)


def _is_wide(letter: str) -> bool:
    return unicodedata.east_asian_width(letter) in "WF"


def _named(charts: Sequence[Chart], name: str) -> list[Chart]:
    if found := [chart for chart in charts if f"{chart.name}:".startswith(f"{name}:")]:
        return found
    names = [chart.name for chart in charts]
    slip = nearest(name, names)
    hint = f"did you mean `{slip}`?" if slip else f"the plots are {listing(names, 'and', 30)}"
    raise FuzzyError(f"there is no plot `{name}`\n  hint: {hint}")


@contextmanager
def _styled() -> Iterator[None]:
    with (
        _STYLE_LOCK,
        style.context(["default", _STYLE]),
        warnings.catch_warnings(),
        np.errstate(all="ignore"),
    ):
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        yield


def _saved(figure: Figure, form: str, **options: Any) -> bytes:
    unsigned = ("Software",) if form == "png" else ("Creator", "Date", "Format", "Type")
    figure.savefig(stream := io.BytesIO(), format=form, metadata=dict.fromkeys(unsigned), **options)
    return stream.getvalue()


def _find_fonts(figure: Figure) -> None:
    """Give the figure installed fonts that have all its letters, since a PNG holds pixels."""
    texts = figure.findobj(Text)
    lacking = {ord(letter) for text in texts for letter in text.get_text()} - {ord("\n")}
    families = []
    installed = (f for f in font_manager.fontManager.ttflist if "Last Resort" not in f.name)
    for font in sorted(installed, key=lambda f: (f.name != "DejaVu Sans", f.name, f.fname)):
        if lacking and (found := lacking & font_manager.get_font(font.fname).get_charmap().keys()):
            lacking -= found
            families.append(font.name)
    if lacking:
        raise FuzzyError(
            f"Matplotlib knows no font that has {chr(min(lacking))!r}, so a PNG cannot show it\n"
            "  hint: save the picture as .svg, which the viewer's own fonts draw"
        )
    for text in texts:
        text.set_fontfamily(families)

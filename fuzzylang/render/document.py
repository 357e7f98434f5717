"""One offline HTML page, built a block at a time. Whatever it is given stays text."""

import re
from collections.abc import Iterable
from dataclasses import replace
from importlib.metadata import version
from pathlib import PureWindowsPath
from typing import TYPE_CHECKING

import jinja2
from markupsafe import Markup

from fuzzylang.model.rulebase import RuleBase
from fuzzylang.progress import advance
from fuzzylang.render.plain import printable_lines
from fuzzylang.render.sheet import BlockSheet, filled_columns

if TYPE_CHECKING:
    from fuzzylang.render.pictures import Chart

_OPEN_ROWS = 100


def _text(value: object) -> object:
    """Make a template's text printable, keeping its line breaks."""
    if isinstance(value, Markup) or not isinstance(value, str):
        return value
    return printable_lines(value)


_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("fuzzylang.render"),
    autoescape=True,
    finalize=_text,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)


class Document(BlockSheet):
    """A `Sheet` that also takes sections, tiles and charts. `page_kind` names the kind of page.

    The end of a long table is folded away, so that the page opens at once, unless `everything`.
    """

    def __init__(
        self, page_kind: str = "", everything: bool = False, show_rows: bool = False
    ) -> None:
        super().__init__()
        self.page_kind, self._title = page_kind, ""
        self.everything, self.show_rows = everything, show_rows
        self._open_rows = None if everything else _OPEN_ROWS

    def title(self, words: str, style: str = "") -> None:
        self._title = words

    def section(self, words: str) -> None:
        self._add("section", words=words)

    def facts(self, pairs: Iterable[tuple[str, str]]) -> None:
        self._add("facts", pairs=[(name, words) for name, words in pairs if words])

    def tiles(self, tiles: Iterable[tuple[str, str, str]]) -> None:
        """A row of headline figures, each given as a label, a figure and a remark."""
        self._add("tiles", tiles=list(tiles))

    def verdicts(self, rows: Iterable[tuple[str, str, str, str]]) -> None:
        """A table of verdicts, each given as a topic, a level, the level's word and a finding."""
        self._add("verdicts", rows=list(rows))

    def signatures(self, roles: Iterable[str]) -> None:
        """Lines to sign on. They appear only in print, where they end the sheet."""
        self._add("signatures", roles=list(roles))

    def table(self, headers: Iterable[str], rows: Iterable[Iterable[str]]) -> None:
        columns, cells = filled_columns(headers, rows)
        shown = cells[: self._open_rows]
        long = any(len(cell) > 24 for row in shown for cell in row)
        wordy = len(columns) > (3 if long else 5)
        if columns:
            self._add("table", columns=columns, rows=shown, more=cells[len(shown) :], wordy=wordy)

    def charts(self, charts: Iterable["Chart"], early: bool = False) -> None:
        """Add charts at the end or, with `early`, before the first heading."""
        drawn = []
        for chart in charts:
            advance("drawing the plots")
            drawn.append((chart, Markup(chart.inline())))
        kinds = [block["kind"] for block in self.blocks] + ["heading"]
        place = kinds.index("heading") if early else len(kinds)
        self.blocks.insert(place, {"kind": "charts", "charts": drawn})

    def html(self, whole: bool = True) -> str:
        """A whole file, or an element to put in another page."""
        return _TEMPLATES.get_template("page.html" if whole else "article.html").render(
            page_kind=self.page_kind,
            title=self._title,
            blocks=self.blocks,
            version=version("fuzzylang"),
        )


def file_name(name: str) -> str:
    """A file's name with any git revision, but without its folders, which may be private."""
    revision = re.match(r"[^:/\\]{2,}:(?=.*[/\\])", name)
    return (revision[0] if revision else "") + PureWindowsPath(name).name


def without_folders(base: RuleBase) -> RuleBase:
    return replace(base, source=replace(base.source, name=file_name(base.source.name)))

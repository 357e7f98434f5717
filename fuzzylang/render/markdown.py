"""A result as Markdown, for a pull request or a job summary."""

import re
from collections.abc import Iterable, Sequence

from fuzzylang.render.plain import printable
from fuzzylang.render.sheet import filled_columns

# GitHub makes a link, a mention or an emoji of these even when they are escaped, except in code.
_LIVE = re.compile(
    r"((?:[\w.+-]{0,64}@[\w./-]+|\w{1,16}://[\w./-]*|www\.[\w./-]+|(?:#|\bGH-)\d+|:[\w+-]+:)+)",
    re.IGNORECASE,
)
_MARKUP = re.compile(r"[\\*\[\]|~$#]|(?<![^\W_])_|_(?![^\W_])|^[-+=](?![\d.])|^\d+[.)](?= |$)")
_ENTITIES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;", "`": "&#96;"})


def escaped(text: str) -> str:
    """Markdown that shows this text and does nothing else."""
    return "".join(
        f"`{part}`" if at % 2 else _MARKUP.sub(_with_backslash, part).translate(_ENTITIES)
        for at, part in enumerate(_LIVE.split(printable(text).strip()))
    )


def _with_backslash(markup: re.Match[str]) -> str:
    return f"{markup[0][:-1]}\\{markup[0][-1]}"


class MarkdownSheet:
    """A `Sheet`. Every block ends in a blank line, so that one document can follow another."""

    # A job summary or a comment that is too long is refused whole.
    most_items: int | None = 300
    width = 100

    def __init__(self, everything: bool = False, show_rows: bool = False) -> None:
        self.everything, self.show_rows = everything, show_rows
        self._lines: list[str] = []
        self._in_list = False

    def text(self) -> str:
        return "".join(f"{line}\n" for line in self._lines)

    def title(self, words: str, style: str = "") -> None:
        self._block(f"### {escaped(words)}")

    def heading(self, words: str) -> None:
        self._block(f"#### {escaped(words)}")

    def line(self, words: str, style: str = "") -> None:
        self._block(f"**{escaped(words)}**" if "bold" in style else escaped(words))

    def plain(self, words: str, style: str = "") -> None:
        if words.strip():
            self.line(words, style)

    def item(self, number: int, words: str, alert: str | None) -> None:
        warning = f"**⚠ {escaped(alert)}:** " if alert else ""
        self._lines.append(f"- **{number}** {warning}{escaped(words)}")
        self._in_list = True

    def table(self, headers: Iterable[str], rows: Iterable[Iterable[str]]) -> None:
        columns, cells = filled_columns(headers, rows)
        lines = [
            [escaped(column.words) for column in columns],
            ["--:" if column.on_right else "---" for column in columns],
            *([escaped(cell) for cell in row] for row in cells),
        ]
        if columns:
            self._block("\n".join(f"| {' | '.join(line)} |" for line in lines))

    def code(self, lines: Sequence[str]) -> None:
        text = "\n".join(printable(line.expandtabs(4)) for line in lines)
        fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
        self._block(f"{fence}diff\n{text}\n{fence}")

    def _block(self, text: str) -> None:
        if self._in_list:
            self._lines.append("")
        self._lines.append(text + "\n")
        self._in_list = False

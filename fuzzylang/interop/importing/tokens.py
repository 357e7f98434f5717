"""A cursor over the words of a model file, which says where and why it could not go on."""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

from fuzzylang.interop.foreign import Refusal

MAX_DEPTH = 40
DIGITS = r"(?:[0-9]++(?:\.(?!\.)[0-9]*+)?|\.[0-9]++)(?:[eE][-+]?[0-9]++)?"
_NUMBER = re.compile(rf"[-+]?(?:{DIGITS}|inf|infinity|nan)", re.IGNORECASE)
_LETTERS = r"[\w\u0300-\u036f\u0900-\u0e7f]++"
WORD = rf"{DIGITS}(?!\w|\.\w)|{_LETTERS}(?:\.{_LETTERS})*+|:=|\.\.|\S"


class Token(NamedTuple):
    text: str
    line: int


def shown(text: str) -> str:
    """Users' text, short enough for a message."""
    return f"`{text[:60]}…`" if len(text) > 60 else f"`{text}`"


def is_number(text: str) -> bool:
    return _NUMBER.fullmatch(text) is not None


def read_number(text: str, line: int) -> float:
    if not is_number(text):
        hint = "write decimals with a point" if re.search(r"[0-9],[0-9]", text) else ""
        raise Refusal(line, f"expected a number, not {shown(text) if text else 'nothing'}", hint)
    return float(text)


class Tokens:
    """Keywords are asked for in lower case and match in any. After the last comes empty text."""

    def __init__(self, tokens: Iterable[Token], whole: str, last_line: int) -> None:
        self._tokens = list(tokens)
        self._whole, self._end = whole, Token("", last_line)
        self._place = self._depth = 0

    @classmethod
    def of_line(cls, text: str, line: int, whole: str, word: str = WORD) -> "Tokens":
        return cls((Token(found, line) for found in re.findall(word, text)), whole, line)

    def _token(self, ahead: int = 0) -> Token:
        place = self._place + ahead
        return self._tokens[place] if place < len(self._tokens) else self._end

    @property
    def line(self) -> int:
        return self._token().line

    def peek(self, ahead: int = 0) -> str:
        return self._token(ahead).text.lower()

    def take(self) -> str:
        text = self._token().text
        self._place += 1
        return text

    def accept(self, *words: str) -> str:
        return self.take().lower() if self.peek() in words else ""

    def expect(self, *words: str) -> str:
        if self.peek() not in words:
            raise self.unexpected(" or ".join(f"`{word.upper()}`" for word in words))
        return self.take().lower()

    def finish(self) -> None:
        if self.peek():
            raise self.unexpected(f"the end of the {self._whole}")

    def name(self, what: str) -> str:
        if not re.search(r"\w", self.peek()):
            raise self.unexpected(what)
        return self.take()

    def at_number(self) -> bool:
        return is_number(self.peek()) or self.peek() in ("-", "+")

    def number(self) -> float:
        sign = self.accept("-", "+")
        if not is_number(sign + self.peek()):
            raise self.unexpected("a number")
        return float(sign + self.take())

    def until(self, *words: str) -> "Tokens":
        """Takes all before the first of these words, to be read later."""
        start = self._place
        while self.peek() not in ("", *words):
            self._place += 1
        taken = self._tokens[start : self._place]
        return Tokens(taken, "statement", taken[-1].line if taken else self.line)

    def texts(self) -> list[str]:
        return [token.text for token in self._tokens[self._place :]]

    def unexpected(self, wanted: str) -> Refusal:
        text = self._token().text
        found = f"not {shown(text)}" if text else f"but the {self._whole} ends here"
        return Refusal(self.line, f"expected {wanted}, {found}")

    @contextmanager
    def deeper(self) -> Iterator[None]:
        self._depth += 1
        if self._depth > MAX_DEPTH:
            raise Refusal(self.line, f"this is nested more than {MAX_DEPTH} levels deep")
        yield
        self._depth -= 1

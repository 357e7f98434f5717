"""The error that a user can put right, and help in wording it."""

from collections.abc import Iterable
from difflib import get_close_matches


class FuzzyError(ValueError):
    """A mistake in a user's file, data or options. Its message names the place and the cause."""


def nearest(word: str, candidates: Iterable[str], cutoff: float = 0.6) -> str | None:
    """The candidate that `word` most likely misspells."""
    by_folded = {candidate.casefold(): candidate for candidate in candidates}
    matches = get_close_matches(word.casefold(), by_folded, n=1, cutoff=cutoff)
    return by_folded[matches[0]] if matches else None


def listing(words: Iterable[str], joiner: str = "or", limit: int = 12) -> str:
    """Words as a sentence lists them: `a, b or c`."""
    shown = list(words)
    if len(shown) > limit:
        shown[limit:] = [f"{len(shown) - limit} more"]
    return f"{', '.join(shown[:-1])} {joiner} {shown[-1]}" if len(shown) > 1 else "".join(shown)


def counted(number: int, noun: str) -> str:
    """`1 row`, `1,200 rows`."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"

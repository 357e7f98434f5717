"""How a long job tells its caller how far it is, and learns that it should stop."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from fuzzylang.errors import FuzzyError

# Takes what is being done, in words, and the share of it that is done, where that is known.
OnProgress = Callable[[str, float | None], None]
IsCancelled = Callable[[], bool]

_callbacks: ContextVar[tuple[OnProgress | None, IsCancelled | None]] = ContextVar(
    "callbacks", default=(None, None)
)


class Cancelled(FuzzyError):
    """The caller asked the job to stop."""


@contextmanager
def reporting_to(progress: OnProgress | None, cancelled: IsCancelled | None) -> Iterator[None]:
    """Send this block's `advance` calls to these callbacks, or else to an outer block's."""
    outer_progress, outer_cancelled = _callbacks.get()
    token = _callbacks.set((progress or outer_progress, cancelled or outer_cancelled))
    try:
        yield
    finally:
        _callbacks.reset(token)


def callbacks() -> tuple[OnProgress | None, IsCancelled | None]:
    """The current block's callbacks, to pass to a call that takes its own."""
    return _callbacks.get()


def advance(step: str, done: float | None = None) -> None:
    """Report progress, and raise `Cancelled` if the caller wants that. Call it in long loops."""
    progress, cancelled = _callbacks.get()
    if cancelled and cancelled():
        raise Cancelled("stopped on request")
    if progress:
        progress(step, done)

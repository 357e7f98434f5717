"""Progress through a fit that has several stages, and can stop early with a result."""

import math
from dataclasses import dataclass, replace
from typing import Self

from fuzzylang.progress import Cancelled, IsCancelled, OnProgress, callbacks


@dataclass(frozen=True)
class Progress:
    """One stage of a job: the part from `start` to `start + share` of the whole.

    A fit that finds `stopped` set returns its best model so far.
    """

    step: str = ""
    on_progress: OnProgress | None = None
    finish_early: IsCancelled | None = None
    start: float = 0.0
    share: float = 1.0

    @property
    def stopped(self) -> bool:
        return self.finish_early is not None and self.finish_early()

    def report(self, done: float, loss: float = math.nan) -> None:
        """Report the share of this stage that is done, and the best mean loss so far.

        Like `fuzzylang.progress.advance`, it raises `Cancelled` if the caller wants that.
        """
        _, cancelled = callbacks()
        if cancelled and cancelled():
            raise Cancelled("stopped on request")
        if self.on_progress:
            step = self.step if math.isnan(loss) else f"{self.step}, best loss {loss:.4f}"
            self.on_progress(step, self.start + self.share * done)

    def stage(self, place: int, count: int) -> Self:
        """The part of this stage at `place`, of `count` equal parts."""
        share = self.share / count
        return replace(self, start=self.start + place * share, share=share)


def either(*signals: IsCancelled | None) -> IsCancelled | None:
    """A signal that is true once any of those given is."""
    given = [signal for signal in signals if signal]
    return (lambda: any(signal() for signal in given)) if given else None

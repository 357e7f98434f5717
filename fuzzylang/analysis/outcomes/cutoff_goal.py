"""The goal that the user sets for a cut-off, and choosing the cut-off that meets it."""

import math
from dataclasses import astuple, dataclass
from decimal import Context

import numpy as np

from fuzzylang.analysis.outcomes.cutoff_curve import TradeOff
from fuzzylang.analysis.outcomes.reading import Mask
from fuzzylang.engine.plan import Floats
from fuzzylang.errors import FuzzyError, option
from fuzzylang.syntax import spelling

Amount = float | str
# Sums of weights are rounded, so a rate this close to its limit is within it.
_SLACK = 1 + 1e-12
_DIGITS = 5
_NEGLIGIBLE = 0.0005


@dataclass(frozen=True)
class Goal:
    """What a cut-off is chosen by: the limits `approve` and `bad_rate` if either is given, or else
    the number `at`, or else the most profit from `gain` and `loss`."""

    approve: float | None = None
    bad_rate: float | None = None
    gain: Amount | None = None
    loss: Amount | None = None
    at: float | None = None

    @classmethod
    def of(
        cls,
        approve: Amount | None,
        bad_rate: Amount | None,
        gain: Amount | None,
        loss: Amount | None,
        at: Amount | None,
    ) -> "Goal":
        """The goal from a call's keywords: a share is 0.7 or "70%"."""
        if gain is not None and loss is None:
            raise FuzzyError(
                f"a profit needs {option('loss', 'L')} too: what is lost on a loan that goes bad"
            )
        if at is not None and (approve is not None or bad_rate is not None):
            limit = option("approve" if approve is not None else "bad_rate")
            raise FuzzyError(f"{option('at')} and {limit} each choose the cut-off; give one")
        if at is not None and as_number(at) is None:
            raise FuzzyError(f"{option('at', at)} is not a number such as 580 or 8%")
        shares = _share("approve", approve), _share("bad_rate", bad_rate)
        return cls(*shares, gain, loss, None if at is None else as_number(at))

    def __bool__(self) -> bool:
        return any(part is not None for part in astuple(self))

    @property
    def words(self) -> str | None:
        """The goal in words, or None if no cut-off is to be chosen."""
        limits = {"an approval rate": self.approve, "a bad rate": self.bad_rate}
        said = [f"{n} of at most {100 * v:g}%" for n, v in limits.items() if v is not None]
        if said:
            return f"the most approvals with {' and '.join(said)}"
        if self.at is not None:
            return "as given"
        return None if self.gain is None else "the most profit"

    def cutoff(self, curve: TradeOff, ends: tuple[float, float]) -> float:
        """The best cut-off, on the scale of risk. Of equally good ones it is the strictest.

        A number of five digits is preferred to a longer one that is only negligibly better.
        """
        merits = self._merits(curve)
        best = curve.number(int(merits.argmax()), ends)
        short = Context(_DIGITS).create_decimal(repr(best))
        for near in (short, short.next_minus(Context(_DIGITS))):
            step = curve.step_of(float(near))
            if step is not None and merits[step] >= merits.max() * (1 - _NEGLIGIBLE):
                return float(near)
        return best

    def _merits(self, curve: TradeOff) -> Floats:
        """The figure to maximise at each step: profit, or the approval rate (-1 past a limit)."""
        sums = curve.sums
        rates, allowed = sums["weight"] / curve.total, sums["weight"] > 0
        if self.approve is None and self.bad_rate is None:
            if sums["profit"].max() <= 0 and not allowed[0]:
                raise FuzzyError("no cut-off makes a profit with this gain and this loss")
            return np.asarray(sums["profit"])
        if self.approve is not None:
            allowed &= _within("an approval rate", rates, self.approve, allowed)
        if self.bad_rate is not None:
            with np.errstate(invalid="ignore", divide="ignore"):
                bad_rates = sums["bad"] / sums["known"]
            allowed &= _within("a bad rate", bad_rates, self.bad_rate, allowed)
        return np.where(allowed, rates, -1.0)


def as_number(given: Amount) -> float | None:
    """A number, or text that a rule file would read as one. None for anything else."""
    try:
        number = spelling.read_number(given.replace(" ", "")) if isinstance(given, str) else given
    except ValueError:
        return None
    return float(number) if math.isfinite(number) else None


def _share(keyword: str, given: Amount | None) -> float | None:
    if given is None:
        return None
    if (share := as_number(given)) is None or not 0 <= share <= 1:
        raise FuzzyError(
            f"{option(keyword, given)} is not a share from 0% to 100%\n"
            "  hint: write it as 70% or as 0.7"
        )
    return share


def _within(what: str, rates: Floats, limit: float, allowed: Mask) -> Mask:
    within = rates <= limit * _SLACK
    if not (within & allowed).any():
        possible = rates[allowed & ~np.isnan(rates)]
        lowest = f"; the lowest is {possible.min():.2%}" if possible.size else ""
        raise FuzzyError(
            f"no cut-off that approves anyone has {what} of {100 * limit:g}% or less{lowest}"
        )
    return within

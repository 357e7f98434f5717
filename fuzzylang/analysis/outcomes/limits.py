"""Limits on an evaluation's figures (`fail_on`), so that a scheduled job can fail on a breach."""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import NamedTuple

from fuzzylang.analysis.outcomes.records import Evaluation, Limit
from fuzzylang.errors import FuzzyError, listing, option
from fuzzylang.tables.numbers import plain_number

FailOn = str | Iterable[str] | Mapping[str, float]
# Where a figure is found, and its value there, or None if it is needed and was not measured.
_Values = Iterable[tuple[str, float | None]]


class _Figure(NamedTuple):
    is_ceiling: bool
    values: Callable[[Evaluation], _Values]
    highest: float = 1.0


def _psi(found: Evaluation) -> _Values:
    yield from ((each.name, each.psi) for each in found.stability)
    judged = (each for each in found.periods if each.psi is not None)
    yield from ((each.period, each.psi) for each in judged if each.verdict != "reference")
    yield from _latest_unmeasured(found)


def _input_psi(found: Evaluation) -> _Values:
    yield from ((each.name, each.psi) for each in found.stability if each.role == "input")
    for period in found.periods:
        if period.psi is not None and period.verdict != "reference":
            yield period.period, 0.0
            yield from ((f"{each.name} in {period.period}", each.psi) for each in period.moved)
    yield from _latest_unmeasured(found)


def _latest_unmeasured(found: Evaluation) -> _Values:
    """Earlier periods do not stand in for the latest, which is what a scheduled job watches."""
    if found.periods and found.periods[-1].psi is None:
        yield "in the latest period, for too few rows", None


def _ratios(found: Evaluation) -> _Values:
    for column in found.fairness:
        judged = (g for g in column.groups if g.verdict not in (None, "too few rows", "reference"))
        yield from ((f"{column.by} {group.name}", group.approval_ratio) for group in judged)


def _overall(value: Callable[[Evaluation], float | None]) -> Callable[[Evaluation], _Values]:
    return lambda found: [("", value(found))]


def _of_fit(name: str) -> Callable[[Evaluation], _Values]:
    """Read a measure of fit. On the training table, the held-out figure must keep the limit too."""

    def values(found: Evaluation) -> _Values:
        yield "", getattr(found.figures, name)
        if found.training_table:
            held = dict(found.held_out_figures)
            held |= {"gini": 2 * held["auc"] - 1} if "auc" in held else {}
            yield "on held-out rows", held.get(name)

    return values


_FIGURES = {
    "psi": _Figure(True, _psi, math.inf),
    "input_psi": _Figure(True, _input_psi, math.inf),
    "auc": _Figure(False, _of_fit("auc")),
    "gini": _Figure(False, _of_fit("gini")),
    "ks": _Figure(False, _of_fit("ks")),
    "auc_drop": _Figure(True, _overall(lambda e: -e.auc_test.difference if e.auc_test else None)),
    "brier": _Figure(True, _of_fit("brier")),
    "jeffreys_p": _Figure(False, _overall(lambda e: e.figures.jeffreys_p)),
    "bad_rate": _Figure(True, _overall(lambda e: e.figures.bad_rate)),
    "approval_rate": _Figure(False, _overall(lambda e: e.approval_rate)),
    "approval_ratio": _Figure(False, _ratios),
    "unscored": _Figure(True, _overall(lambda e: e.unscored / e.rows)),
}


def read_limits(fail_on: FailOn) -> dict[str, float]:
    """Each figure's limit, from texts such as `psi=0.25,auc=70%` or from a mapping."""
    if isinstance(fail_on, Mapping):
        fail_on = [f"{name}={limit}" for name, limit in fail_on.items()]
    texts = [fail_on] if isinstance(fail_on, str) else list(fail_on)
    limits: dict[str, float] = {}
    for text in ",".join(texts).split(",") if texts else ():
        name, _, figure = (part.strip() for part in text.partition("="))
        name, number = name.lower().replace("-", "_"), plain_number(figure.removesuffix("%"))
        if name not in _FIGURES or number is None:
            raise FuzzyError(
                f'"{text}" is not a limit such as {option("fail_on", "psi=0.25")}\n'
                f"  hint: the figures are {listing(_FIGURES, 'and')}"
            )
        number /= 100 if figure.endswith("%") else 1
        if not 0 <= number <= _FIGURES[name].highest:
            raise FuzzyError(f"{name} can never be {figure}\n  hint: write 0.25 or 25%, say")
        if limits.setdefault(name, number) != number:
            raise FuzzyError(f"there are two limits on {name}; give one")
    return limits


def checked(found: Evaluation, limits: Mapping[str, float]) -> Iterator[Limit]:
    """Test each limit. One fails if its figure could not be measured."""
    for name, limit in limits.items():
        figure = _FIGURES[name]
        sign = 1 if figure.is_ceiling else -1
        wanted = list(figure.values(found)) or [("", None)]
        values = [(where, value) for where, value in wanted if value is not None]
        lacking = [where for where, value in wanted if value is None]
        if lacking and all(sign * value <= sign * limit for _, value in values):
            said = f"{name} could not be measured {lacking[0]}".strip()
            words = f"{said}, so its limit is not shown to be kept."
            yield Limit(name=name, limit=limit, value=None, where="", passed=False, words=words)
            continue
        where, value = max(values, key=lambda pair: sign * pair[1])
        passed = sign * value <= sign * limit
        side = "within" if passed else "over" if figure.is_ceiling else "under"
        place = f" at its worst ({where})" if where else ""
        words = f"{name} is {value:.4g}{place}, {side} the limit of {limit:g}."
        yield Limit(name=name, limit=limit, value=value, where=where, passed=passed, words=words)

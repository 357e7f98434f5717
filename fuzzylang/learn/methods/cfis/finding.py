"""The seasons and trends that a table offers: those that the user names, and those found in it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from fuzzylang.analysis.protected import plain_words
from fuzzylang.errors import FuzzyError
from fuzzylang.learn.arrays import Floats
from fuzzylang.learn.data.feature import Feature
from fuzzylang.learn.data.headers import plain_label
from fuzzylang.learn.data.runs import Run, runs
from fuzzylang.learn.fitting.model import FittedLet
from fuzzylang.learn.fitting.training_set import TrainingSet
from fuzzylang.learn.methods.cfis.phases import Phase, Season, Trend
from fuzzylang.learn.methods.lets import within_a_phrase
from fuzzylang.learn.rounding import step_for
from fuzzylang.learn.writing import naming
from fuzzylang.model.runs import slope
from fuzzylang.syntax import spelling

_CALENDARS = {
    12: ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"],
    7: ["mon", "tue", "wed", "thu", "fri", "sat", "sun"],
}
# By period, what a header says if its numbers are places in that cycle.
_CYCLES = {
    12: re.compile(r"\b(?:month|mth|mo|mon|monat|mois|mes|mese|maand)\b"),
    4: re.compile(r"\b(?:quarter|qtr|quartal|trimestre)\b"),
    52: re.compile(r"\b(?:week|woche|semaine|semana)\b"),
}
_DURATION = re.compile(r"\b(?:on book|since|term|tenor|duration|age|count|per|last|ago|\d+)\b")
_LEAST_OF_A_CYCLE = 0.75


def read_season(text: str) -> tuple[str, float]:
    """The column and the period in `month:12`."""
    column, _, period = text.rpartition(":")
    try:
        if column.strip() and 1e-6 < float(period) < 1e15:
            return column.strip(), float(period)
    except ValueError:
        pass
    raise FuzzyError(f"`season` takes COLUMN:PERIOD, such as month:12, not `{text}`")


def read_trend(text: str) -> tuple[str, str, str]:
    """The name and the two columns in `debt_change=debt_now,debt_before`."""
    name, _, columns = text.partition("=" if "=" in text else ":")
    parts = [part.strip() for part in (name, *columns.split(","))]
    if len(parts) != 3 or not all(parts) or parts[1] == parts[2]:
        raise FuzzyError(
            f"`trend` takes NAME=LATEST,EARLIER, such as growth=debt_now,debt_before, not `{text}`"
        )
    if not parts[0].isidentifier() or spelling.name(parts[0]) != parts[0]:
        raise FuzzyError(f"a trend's name is one word, such as debt_change, and not `{parts[0]}`")
    return parts[0], parts[1], parts[2]


def offered(
    train: TrainingSet,
    names: naming.UniqueNames,
    seasons: Sequence[str] = (),
    trends: Sequence[str] = (),
) -> tuple[list[Phase], list[str]]:
    """Every phase to try, and notes on the dates that cannot be tried. Lets take free `names`."""
    found: list[Phase] = [_named_trend(train, names, *read_trend(text)) for text in trends]
    periods = {train.named[column].name: period for column, period in map(read_season, seasons)}
    notes = []
    for feature in {f.name: f for f in (*train.features, *train.named.values())}.values():
        if period := periods.get(feature.name):
            if feature.name in train.monotone:
                raise FuzzyError(f'"{feature.column}" cannot be both a season and monotone')
            found.append(_season(feature, period, names))
        elif feature.name not in train.monotone and (period := _period(feature)):
            season = _season(feature, period, names)
            if len(np.unique(season.x[season.known])) >= _LEAST_OF_A_CYCLE * period:
                found += [season, replace(season, period=6)] if period == 12 else [season]
            elif feature.date:
                notes.append(f'"{feature.column}" covers too few months to show a season')
    for run in runs(feature for feature in train.features if not feature.permitted):
        found += _trends(run, names, train.sole_model)
    return found, notes


def _period(feature: Feature) -> int:
    """The length of the cycle in which the column is a place, or 0 if it is none."""
    known = feature.x[~feature.missing]
    if feature.permitted or len(known) < len(feature.x) / 2:
        return 0
    if feature.date or _holds_years_and_months(feature):
        return 12
    if feature.values:
        starts = {value[:3].lower() for value in feature.values}
        return next((period for period, all in _CALENDARS.items() if starts <= set(all)), 0)
    said = " ".join(plain_words(feature.column))
    period = next((period for period, words in _CYCLES.items() if words.search(said)), 0)
    fits = np.isin(known, np.arange(period + 1 + (period == 52))).all()
    return period if fits and not _DURATION.search(said) else 0


def _holds_years_and_months(feature: Feature) -> bool:
    """As 202403 does."""
    years, months = np.divmod(feature.x[~feature.missing], 100)
    return bool(len(years) and np.all((abs(years - 2000) < 100) & np.isin(months, range(1, 13))))


def _season(feature: Feature, period: float, names: naming.UniqueNames) -> Season:
    times, expression = _times(feature, period)
    label, let, days = feature.label or plain_label(feature.column), None, None
    if expression and feature.values:
        let = FittedLet(names.take(f"{feature.name}_number"), expression, (feature.name,), label)
    elif expression:
        name = names.take(f"{feature.name}_month")
        let = FittedLet(name, expression, (feature.name,), f"Month of {within_a_phrase(label)}")
        days = feature.x if feature.date else 365 * (feature.x // 100 + times / 12)
    return Season(
        title=f'the season of "{feature.column}"',
        variable=let.name if let else feature.name,
        x=times,
        known=~feature.missing,
        let=let,
        period=period,
        days=days,
    )


def _times(feature: Feature, period: float) -> tuple[Floats, str]:
    """Each row's place in the cycle, and the expression for it if the column is no number."""
    if feature.date and period == 12:
        months = np.floor(feature.x).astype(np.int64).astype("M8[D]").astype("M8[M]")
        return months.astype(np.int64).astype(np.float64) % 12 + 1, f"month({feature.name})"
    if feature.date:
        raise FuzzyError(f'"{feature.column}" holds dates, whose season is the month: give :12')
    if period == 12 and _holds_years_and_months(feature):
        return feature.x % 100, f"{feature.name} - 100 * floor({feature.name} / 100)"
    if not feature.values:
        return feature.x, ""
    names = _CALENDARS.get(int(period), [])
    if odd := [value for value in feature.values if value[:3].lower() not in names]:
        raise FuzzyError(
            f"a season needs numbers, dates, names of months (:12) or names of days (:7), "
            f'and "{feature.column}" has {spelling.text(odd[0])}'
        )
    places = {value: names.index(value[:3].lower()) + 1 for value in feature.values}
    pairs = ", ".join(
        f"{spelling.text(v)}: {places[v]}" for v in sorted(places, key=places.__getitem__)
    )
    times = np.array(list(places.values()), dtype=np.float64)[feature.x.astype(np.intp)]
    return times, f"lookup({feature.name}, {pairs})"


def _named_trend(
    train: TrainingSet, names: naming.UniqueNames, name: str, latest: str, earlier: str
) -> Trend:
    new, old = train.named[latest], train.named[earlier]
    if names.take(name) != name:
        raise FuzzyError(f"the trend `{name}` has the name of a column or a result; choose another")
    if wrong := [feature.column for feature in (new, old) if feature.values or feature.date]:
        raise FuzzyError(f'a trend needs columns of numbers, and "{wrong[0]}" is not one')
    return Trend(
        title=f"the trend `{name}`",
        variable=name,
        x=new.x - old.x,
        known=~(new.missing | old.missing),
        let=FittedLet(name, f"{new.name} - {old.name}", (new.name, old.name), plain_label(name)),
        moves={new.name: 1, old.name: -1},
    )


def _trends(run: Run, names: naming.UniqueNames, may_divide: bool) -> Iterator[Trend]:
    """The trends of a monthly series: its slope, its change from end to end, and its growth.

    A label names both ends, since nothing says whether the periods count forward or back.
    """
    first, last = run.features[0], run.features[-1]
    members, places = [feature.name for feature in run.features], np.arange(len(run.features))
    span = " to ".join(within_a_phrase(f.label or plain_label(f.column)) for f in (first, last))
    signs = np.sign(places - places.mean()).astype(int).tolist()

    def trend(word: str, expression: str, x: Floats, moves: dict[str, int]) -> Trend:
        name = names.take(naming.slug(f"{run.label} {word}", word))
        return Trend(
            title=f'the trend from "{first.column}" to "{last.column}"',
            variable=name,
            x=x,
            known=~np.any([f.missing for f in run.features if f.name in moves], axis=0),
            let=FittedLet(name, expression, tuple(moves), f"{word.capitalize()} from {span}"),
            moves=moves,
        )

    listed, cells = ", ".join(members), np.array([feature.x for feature in run.features])
    steps = np.asarray(slope([(x, 0.0) for x in cells]))
    yield trend("trend", f"slope({listed})", steps, dict(zip(members, signs, strict=True)))
    ends = {last.name: 1, first.name: -1}
    yield trend("change", f"{last.name} - {first.name}", last.x - first.x, ends)
    if may_divide and (typical := float(np.median(level := cells.mean(axis=0)))) > 0:
        least = step_for(typical, 2)
        expression = f"slope({listed}) / max(mean({listed}), {spelling.number(least)})"
        yield trend(
            "growth", expression, steps / np.maximum(level, least), dict.fromkeys(members, 0)
        )

"""The Learn screen: a table's columns, and rules that are learned from it or fitted to it."""

from dataclasses import dataclass, field
from typing import Any, Literal

import msgspec

from fuzzylang import learn as learning
from fuzzylang.progress import callbacks
from fuzzylang.render.blocks import Block
from fuzzylang.workbench.folder import TABLES, Folder
from fuzzylang.workbench.keywords import Keywords
from fuzzylang.workbench.routing import job
from fuzzylang.workbench.saving import as_shown
from fuzzylang.workbench.wording import in_words
from fuzzylang.workbench.work import Work


class OutcomeKeywords(Keywords):
    target: str | None = None
    bad: list[str] | None = None
    good: list[str] | None = None
    weight: str | None = None
    group: str | None = None


class ColumnKeywords(Keywords):
    outcome: str | None = None
    order: list[str] | None = None
    by: str | None = None
    time: str | None = None
    column_sheet: list[dict[str, str]] | None = None


class MethodKeywords(Keywords):
    method: str | None = None
    max_rules: int | None = None
    max_inputs: int | None = None
    season: list[str] | None = None


class TuneKeywords(Keywords):
    only: Literal["level"] | None = None
    add_rules: int | None = None
    drop_rules: bool | None = None


class TransferKeywords(Keywords):
    map: dict[str, str] | None = None
    scale: dict[str, float] | None = None
    match_quantiles: list[str] | None = None
    without: list[str] | None = None
    add_input: list[str] | None = None
    keep: list[str] | None = None
    add_rules: int | None = None


class Fitting(Work, kw_only=True):
    outcome: OutcomeKeywords = msgspec.field(default_factory=OutcomeKeywords)
    columns: ColumnKeywords = msgspec.field(default_factory=ColumnKeywords)
    method: MethodKeywords = msgspec.field(default_factory=MethodKeywords)
    tune: TuneKeywords = msgspec.field(default_factory=TuneKeywords)
    transfer: TransferKeywords = msgspec.field(default_factory=TransferKeywords)
    old_table: str | None = None

    @property
    def shared(self) -> dict[str, Any]:
        """The keywords that profile, learn, tune and transfer all take."""
        progress, cancelled = callbacks()
        return {"progress": progress, "cancelled": cancelled} | self.options | self.outcome.given


@dataclass(frozen=True)
class Proposed:
    """A `text` to accept or discard. `figures` are those of a learned file, on held-out rows."""

    text: str
    summary: list[Block]
    changes: list[Block] = field(default_factory=list)
    figures: dict[str, float] = field(default_factory=dict)


def profile_columns(folder: Folder, ask: Fitting) -> object:
    return learning.profile(ask.data(folder), **ask.shared, **ask.columns.given)


def learn_rules(folder: Folder, ask: Fitting) -> Proposed:
    found = learning.learn(ask.data(folder), **ask.shared, **ask.columns.given, **ask.method.given)
    figures = {**found.figures, "rules": found.rules, "inputs": found.inputs}
    return Proposed(found.text, in_words(folder, found), figures=figures)


def tune_rules(folder: Folder, ask: Fitting) -> Proposed:
    return _refitted(
        folder, ask.rules(folder).tune(ask.data(folder), **ask.shared, **ask.tune.given)
    )


def transfer_rules(folder: Folder, ask: Fitting) -> Proposed:
    old = folder.path(ask.old_table, TABLES) if ask.old_table else None
    found = ask.rules(folder).transfer(ask.data(folder), old, **ask.shared, **ask.transfer.given)
    return _refitted(folder, found)


def _refitted(folder: Folder, found: Any) -> Proposed:
    changes = in_words(folder, found.diff("the proposal")) if found.changed else []
    return Proposed(as_shown(found.text), in_words(folder, found), changes)


ROUTES = [job(profile_columns), job(learn_rules), job(tune_rules), job(transfer_rules)]

"""A method with its settings and the common options, from keywords, a YAML file or a preset."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from importlib import import_module
from pathlib import Path
from typing import Any

from fuzzylang.errors import FuzzyError, listing, option
from fuzzylang.learn import settings
from fuzzylang.learn.fitting.search import SearchSettings
from fuzzylang.learn.methods.method import Method
from fuzzylang.learn.options import METHODS, MethodName, Options
from fuzzylang.tables.reading import Reading


@dataclass(frozen=True)
class Recipe:
    """The common options, and the method's own settings."""

    options: Options
    settings: Any

    @classmethod
    def of(cls, given: Mapping[str, Any]) -> "Recipe":
        """Build a recipe from options and a method's settings, which override any preset."""
        common = settings.keys(Options)
        first = settings.build(Options, {key: given[key] for key in common if key in given})
        given = {**_preset(first), **given}
        kind = method(first.method).settings
        own = {key: value for key, value in given.items() if key not in common}
        _refuse_other_methods_settings(own, first.method)
        settings.refuse_unknown(own, common + settings.keys(kind))
        options = settings.build(Options, {key: given[key] for key in common if key in given})
        return cls(options, settings.build(kind, own))

    @property
    def method(self) -> Method:
        return method(self.options.method)

    @property
    def max_rules(self) -> int:
        return self.options.max_rules or self.method.max_rules

    @property
    def attempts(self) -> int:
        return self.options.attempts or self.method.attempts

    @property
    def searches(self) -> bool:
        """Whether the method runs a search that has generations."""
        return isinstance(self.settings, SearchSettings) and self.settings.optimizer != "none"

    @property
    def columns(self) -> tuple[str, ...]:
        """The columns that the method's settings name."""
        return tuple(getattr(self.settings, "columns", ()))

    def stated(self) -> dict[str, Any]:
        """All that is needed to learn the same model again, for the header of its file."""
        found: dict[str, Any] = {"method": self.options.method, "seed": self.options.seed}
        for field in fields(self.options):
            if (value := getattr(self.options, field.name)) != field.default:
                found[field.name] = value
        return {**found, **vars(self.settings)}


def method(name: MethodName) -> Method:
    """The method of this name, imported only now, since some need slow libraries."""
    found: Method = import_module(f"{__package__}.methods.{name.replace('-', '_')}.fit").METHOD
    return found


def setting_keywords(arguments: Mapping[str, Any]) -> dict[str, Any]:
    """Those of a call's arguments that are settings: all but the table and how to run."""
    others = {"frame", "methods", "config", "column_sheet", "progress", "cancelled"}
    others.update(("finish_early", "start", "output", "drop_rules", "curve"))
    others.update(settings.keys(Reading))
    return {key: value for key, value in arguments.items() if key not in others}


def own_keys(name: MethodName) -> list[str]:
    return settings.keys(method(name).settings)


def _preset(options: Options) -> dict[str, Any]:
    if options.preset is None:
        return {}
    folder = Path(__file__).with_name("methods") / options.method.replace("-", "_")
    known = {path.stem: path for path in folder.glob("*.yaml")}
    if options.preset not in known:
        hint = f"use {listing(sorted(known))}" if known else "it has none"
        raise FuzzyError(f"the method {options.method} has no preset `{options.preset}`; {hint}")
    return settings.read(known[options.preset])


def _refuse_other_methods_settings(own: Mapping[str, Any], name: MethodName) -> None:
    for key in (key for key in own if key not in own_keys(name)):
        if owners := [other for other in METHODS if key in own_keys(other)]:
            raise FuzzyError(
                f"`{key}` is a setting of {listing(owners, 'and')}, and the method is {name}"
                f"\n  hint: add {option('method', owners[0])}"
            )

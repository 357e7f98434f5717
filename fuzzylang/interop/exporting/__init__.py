"""From a rule base to another tool's model file."""

from fuzzylang.errors import FuzzyError, listing
from fuzzylang.interop.exporting import fis, fuzzylite
from fuzzylang.interop.exporting.flatten import flatten
from fuzzylang.interop.exporting.obstacles import Obstacles
from fuzzylang.interop.foreign import Converted, printable
from fuzzylang.model.rulebase import RuleBase

_WRITERS = {"fll": fuzzylite.write_fll, "fis": fis.write, "fcl": fuzzylite.write_fcl}


def export_model(base: RuleBase, to: str) -> Converted:
    """The model in one of the formats, or an error that lists all that the format cannot hold."""
    if to not in _WRITERS:
        raise FuzzyError(f"there is no format called {to}; choose {listing(_WRITERS)}")
    obstacles = Obstacles(base, to.upper())
    system = flatten(base, obstacles, can_clamp=to == "fll")
    obstacles.stop_if_any()
    text = "\n".join(_WRITERS[to](system, obstacles)) + "\n"
    obstacles.stop_if_any()
    return Converted(text, tuple(map(printable, dict.fromkeys(system.notes))))

"""Giving something another name, with every result left as it was."""

import re
import unicodedata

from fuzzylang.errors import FuzzyError
from fuzzylang.lsp.document import Snapshot
from fuzzylang.lsp.symbols import Identifier
from fuzzylang.model.rulebase import Input
from fuzzylang.syntax import edits, nodes, spelling
from fuzzylang.syntax.edits import Edit


def require_renamable(document: Snapshot, symbol: Identifier) -> None:
    if symbol.kind == "value":
        raise FuzzyError("a value is spelt as the data has it, so it cannot be renamed")
    for mistake in document.parsed.diagnostics:
        line, _ = document.base.source.position(mistake.span.start)
        raise FuzzyError(f"put line {line} right first: it cannot be read, and may use this name")


def rename(text: str, old: Identifier, typed: str) -> list[Edit]:
    """The edits, once the edited file has been read back and found to say the same."""
    document = Snapshot.of(text)
    require_renamable(document, old)
    new = old._replace(name=_name(typed, old))
    if new == old:
        return []
    for clash in document.mentions_of(new):
        line, _ = document.source.position(clash.span.start)
        raise FuzzyError(f"that name is already in use, on line {line}")
    reason = "the file would no longer say the same"
    for spelt in _spellings(new):
        changes = [Edit(mention.span, spelt) for mention in document.mentions_of(old)]
        changes += _keep_column(document, old)
        after = Snapshot.of(edits.apply(document.source, changes).text)
        if len(after.mistakes) > len(document.mistakes):
            known = {mistake.code for mistake in document.mistakes}
            reason = next((m.message for m in after.mistakes if m.code not in known), reason)
        elif [m.symbol for m in after.mentions] == [
            _renamed(m.symbol, old, new) for m in document.mentions
        ]:
            return changes
    raise FuzzyError(f"that name will not do: {reason}")


def _name(typed: str, old: Identifier) -> str:
    """The name meant, whether or not it was typed with its quotes or backticks."""
    name = typed.strip()
    if old.kind == "test":
        name = spelling.read_text(name) if re.fullmatch(r'"(?:[^"\\]|\\.)*"', name) else name
    elif match := re.fullmatch(r"(`?)([^`\r\n]*)\1", name):
        name = unicodedata.normalize("NFC", match[2])
    else:
        raise FuzzyError("a name cannot hold a backtick or a line break")
    if not name.strip():
        raise FuzzyError("a name cannot be empty")
    return name


def _spellings(symbol: Identifier) -> list[str]:
    """The ways to write a name: bare, then in backticks, which a keyword would need."""
    if symbol.kind == "test":
        return [spelling.text(symbol.name)]
    plain = spelling.code if symbol.kind == "reason" else spelling.name
    return list(dict.fromkeys([plain(symbol.name), f"`{symbol.name}`"]))


def _keep_column(document: Snapshot, old: Identifier) -> list[Edit]:
    """The edit that adds a `column` line, so that a renamed input reads the same column."""
    input = document.base.variables.get(old.name) if old.kind == "variable" else None
    if not isinstance(input, Input) or any(
        isinstance(line, nodes.Setting) and line.key == "column" for line in input.node.lines
    ):
        return []
    return [edits.add_line(document.source, input.node, f"column {spelling.text(input.column)}")]


def _renamed(symbol: Identifier, old: Identifier, new: Identifier) -> Identifier:
    if old.kind == "variable" and symbol.owner == old.name:
        return symbol._replace(owner=new.name)
    return new if symbol == old else symbol

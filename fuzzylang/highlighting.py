"""The Pygments lexer. It reads its patterns from the TextMate grammar, so both colour alike."""

import json
from importlib.resources import files
from typing import Any, ClassVar

from pygments.lexer import RegexLexer
from pygments.token import Comment, Keyword, Name, Number, Operator, Punctuation, String, Text

TOKENS = {
    "comment.line.number-sign.fuzz": Comment.Single,
    "string.quoted.double.fuzz": String,
    "entity.name.function.rule.fuzz": Name.Label,
    "keyword.control.fuzz": Keyword,
    "keyword.other.fuzz": Keyword,
    "storage.modifier.hedge.fuzz": Keyword.Pseudo,
    "support.function.fuzz": Name.Builtin,
    "constant.numeric.fuzz": Number,
    "variable.other.fuzz": Name,
    "keyword.operator.fuzz": Operator,
    "punctuation.other.fuzz": Punctuation,
}
_GRAMMAR = json.loads(files("fuzzylang.grammar").joinpath("fuzz.tmLanguage.json").read_bytes())


class FuzzLexer(RegexLexer):
    """Rule files, whole or half written."""

    name = "fuzzylang"
    aliases = ("fuzz", "fuzzylang")
    filenames = ("*.fuzz",)
    tokens: ClassVar[dict[str, Any]] = {
        "root": [
            *((pattern["match"], TOKENS[pattern["name"]]) for pattern in _GRAMMAR["patterns"]),
            (r"\s+", Text.Whitespace),
            (r".", Text),
        ]
    }

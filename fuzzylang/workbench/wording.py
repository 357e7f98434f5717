"""A result in words, as blocks for the page to lay out."""

from typing import cast

from fuzzylang.render.blocks import Block, as_blocks
from fuzzylang.workbench.folder import Folder


def in_words(folder: Folder, result: object) -> list[Block]:
    """A result's view as blocks, with paths relative to the folder."""
    blocks = as_blocks(result)
    for block in blocks:
        if "words" in block:
            block["words"] = folder.shortened(cast(str, block["words"]))
    return blocks

"""A result as plain data, for the workbench to lay out."""

from fuzzylang.render import view_of
from fuzzylang.render.sheet import Block, BlockSheet

__all__ = ["Block", "as_blocks"]


def as_blocks(result: object) -> list[Block]:
    """What the result's view writes. Each block's `kind` is the method of `Sheet` that made it."""
    sheet = BlockSheet()
    view_of(result).show(result, sheet)
    return sheet.blocks

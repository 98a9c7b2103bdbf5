"""One piece of a Markdown file."""

from typing import Literal, NamedTuple


class Block(NamedTuple):
    kind: Literal["heading", "item", "paragraph", "row"]
    text: str
    """Inline Markdown as written. Wrapped lines are separated by newlines."""
    line: int
    """1-based."""
    level: int = 0
    """A heading's level. Otherwise the number of list items that enclose the block."""
    marker: str = ""
    """An item's bullet or number, such as "-" or "3."."""
    cells: tuple[str, ...] = ()
    columns: tuple[str, ...] = ()
    """The header of the table that a row belongs to."""

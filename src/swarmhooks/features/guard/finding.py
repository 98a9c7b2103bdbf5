"""What the guard's rules answer."""

from __future__ import annotations

from typing import Literal, NamedTuple


class Finding(NamedTuple):
    rule: str
    decision: Literal["ask", "deny"]
    place: str
    """The command or path at fault."""
    reason: str = ""
    """The project's own words, or the limit that was passed."""
    exclusion: tuple[str, str] | None = None
    """For a search: how to leave the path out, and the text that does. Both are empty where nothing does."""

"""What the guard's rules answer."""

from __future__ import annotations

from typing import Literal, NamedTuple


class Loss(NamedTuple):
    """What would be lost. Without a kind, the guard could not look or had no need to."""

    kind: str = ""
    number: int = 0
    names: tuple[str, ...] = ()

    @classmethod
    def of(cls, kind: str, names: list[str]) -> Loss | None:
        return cls(kind, len(names), tuple(names)) if names else None


class Finding(NamedTuple):
    rule: str
    decision: Literal["ask", "deny"]
    place: str
    """The command or path at fault."""
    reason: str = ""
    """The project's own words, or the limit that was passed."""
    exclusion: tuple[str, str] | None = None
    """For a search: how to leave the path out, and the text that does. Both are empty where nothing does."""
    loss: Loss | None = None

"""What the guard's rules are given, and what they answer."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Literal, NamedTuple


class Site(NamedTuple):
    """Where a call would run."""

    roots: tuple[str, ...]
    """The work tree, then the project it borrows its .swarm/ from, if that is another folder."""
    env: Mapping[str, str]
    git: Callable[..., str | None]
    """Takes a folder and git's arguments; gives git's answer, or None where git fails."""

    def below_root(self, path: str) -> str | None:
        """The rest of a path that starts with one of the roots."""
        path = path.replace("\\", "/") + "/"
        prefixes = (root.replace("\\", "/").rstrip("/") + "/" for root in self.roots)
        return next((path[len(prefix) : -1] for prefix in prefixes if path.startswith(prefix)), None)


class Finding(NamedTuple):
    rule: str
    decision: Literal["ask", "deny"]
    place: str
    """The command or path at fault."""
    reason: str = ""
    """The project's own words, or the limit that was passed."""
    exclusion: tuple[str, str] | None = None
    """For a search: how to leave the path out, and the text that does. Both are empty where nothing does."""

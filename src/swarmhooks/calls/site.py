"""Where a call would run."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import NamedTuple

from swarmhooks.calls.paths import below


class Site(NamedTuple):
    roots: tuple[str, ...]
    """The work tree, then the project it borrows its .swarm/ from, if that is another folder."""
    env: Mapping[str, str]
    git: Callable[..., str | None]
    """Takes a folder and git's arguments; gives git's answer, or None where git fails."""

    def below_root(self, path: str) -> str | None:
        """The rest of a path that starts with one of the roots."""
        return next((rest for root in self.roots if (rest := below(path, root)) is not None), None)

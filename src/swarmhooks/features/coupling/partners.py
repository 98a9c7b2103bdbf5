"""Asks a mined history about the project's files, by their project-relative paths."""

import os
from functools import lru_cache
from pathlib import Path

from swarmhooks.features.coupling.history import Index, load_index
from swarmhooks.features.coupling.ranking import Coupling, Partner
from swarmhooks.system.files import Signature

MAX_SOURCE_BYTES = 64 * 1024
"""How much of a file is searched for imports."""


class Partners:
    def __init__(self, worktree: Path, index: Index) -> None:
        self._worktree = os.path.join(os.path.realpath(worktree), "")
        self._prefix = index.tip.prefix
        self._coupling = Coupling(index.history, self._read, self._exists)

    def of(self, path: str) -> list[Partner]:
        return [self._in_project(partner) for partner in self._coupling.partners(self._prefix + path)]

    def has_history(self, path: str) -> bool:
        return self._prefix + path in self._coupling.repository.ids

    def hidden(self, path: str, partner: Partner) -> bool:
        linked = self._coupling.linked(self._prefix + path, self._prefix + partner.path)
        return partner.record.together > 0 and not linked

    def advantage(self, path: str, higher: Partner, lower: Partner) -> dict[str, float]:
        return self._coupling.advantage(*(self._prefix + name for name in (path, higher.path, lower.path)))

    def hidden_pairs(self) -> list[tuple[str, Partner]]:
        return self.strongest_pairs(linked=False)

    def strongest_pairs(self, *, linked: bool) -> list[tuple[str, Partner]]:
        pairs = self._coupling.strongest_pairs(linked=linked)
        return [(path.removeprefix(self._prefix), self._in_project(partner)) for path, partner in pairs]

    def _in_project(self, partner: Partner) -> Partner:
        return partner._replace(path=partner.path.removeprefix(self._prefix))

    def _on_disk(self, path: str) -> str:
        return os.path.normpath(os.path.join(self._worktree, path.removeprefix(self._prefix)))

    def _exists(self, path: str) -> bool:
        located = self._on_disk(path)
        return located.startswith(self._worktree) and os.path.lexists(located)

    def _read(self, path: str) -> str:
        """Import statements are ASCII in any likely encoding, and a file we cannot read has none."""
        real = os.path.realpath(self._on_disk(path))
        if not (real.startswith(self._worktree) and os.path.isfile(real)):
            return ""
        try:
            with open(real, "rb") as file:
                return file.read(MAX_SOURCE_BYTES).decode("utf-8-sig", errors="replace")
        except OSError:
            return ""


@lru_cache(maxsize=2)
def stored_partners(worktree: Path, path: Path, version: Signature) -> Partners | None:
    """Loaded once for each `version` of the stored index."""
    index = load_index(path)
    return Partners(worktree, index) if index else None

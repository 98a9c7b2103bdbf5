"""The project folders that one resident process serves: one in each worktree that has called."""

import os
import threading

from swarmhooks.locate import has_rules, is_project


class Worktrees:
    def __init__(self, first: str) -> None:
        self.roots = frozenset([first])
        self.changed = threading.Event()
        self._lock = threading.Lock()

    def add(self, root: str) -> None:
        if root not in self.roots:
            with self._lock:
                self.roots |= {root}
            self.changed.set()

    def any_left(self) -> bool:
        """Drops those that have been removed."""
        if gone := {root for root in self.roots if not _is_there(root)}:
            with self._lock:
                self.roots -= gone
            self.changed.set()
        return bool(self.roots)


def _is_there(root: str) -> bool:
    return is_project(root) or (has_rules(root) and os.path.isdir(root))

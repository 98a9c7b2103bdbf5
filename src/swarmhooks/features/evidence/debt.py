"""How many answered events are not in the log yet, kept where it outlives a process that is killed."""

import os
import threading
from collections.abc import Callable
from contextlib import ExitStack, suppress
from pathlib import Path

from swarmhooks.system.locks import locked

_FILE = "events.owed"
_DIGITS = 12


class Debt:
    """One process at a time keeps the count. Its lock on the file dies with it."""

    def __init__(self, unwritten: Callable[[], int]) -> None:
        self._unwritten = unwritten
        self._descriptor: int | None = None
        self._held = ExitStack()
        self._turn = threading.Lock()

    @property
    def is_kept(self) -> bool:
        """Not in a file that has been deleted, as with a worktree that was removed and added again."""
        with self._turn:
            if self._descriptor is not None and not os.fstat(self._descriptor).st_nlink:
                self._held.close()
                self._descriptor = None
            return self._descriptor is not None

    def take_over(self, folder: Path) -> int:
        """What the last keeper died owing."""
        with self._turn, suppress(OSError):
            if self._descriptor is None:
                self._descriptor = self._held.enter_context(locked(os.fspath(folder / _FILE), wait=0))
                left = os.read(self._descriptor, _DIGITS)
                return int(left) if left.isdigit() else 0
        return 0

    def collect(self, folder: Path) -> int:
        """The same, for a process that keeps no count: no keeper may ever come again."""
        path = os.fspath(folder / _FILE)
        if os.path.exists(path):
            with suppress(OSError), locked(path, wait=0) as descriptor:
                left = os.read(descriptor, _DIGITS)
                os.ftruncate(descriptor, 0)
                return int(left) if left.isdigit() else 0
        return 0

    def note(self) -> None:
        with self._turn, suppress(OSError):
            if self._descriptor is not None:
                os.lseek(self._descriptor, 0, os.SEEK_SET)
                os.write(self._descriptor, b"%0*d" % (_DIGITS, self._unwritten()))

"""Sees to it that a clone has one courier, by small files beside its copy."""

from __future__ import annotations

import os
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from swarmhooks.core.team.address import VARIABLE
from swarmhooks.system import locks

if TYPE_CHECKING:
    from swarmhooks.core.team.remote import Remote

LOCK = ".courier"
PULSE = ".pulse"
"""Touched after each prompt answer from the server, and removed after any other."""
TURN = ".turn"
"""Names the latest courier. Any other leaves, as all do when it is gone."""
_START_SECONDS = 10.0
_REPLACE_SECONDS = 60.0
_PROMPT_SECONDS = 1.5


class Dispatch:
    def __init__(self, locate: Callable[[bool], Path], remote: Remote, env: Mapping[str, str]) -> None:
        self._locate = locate
        self._remote = remote
        self._path = ""
        self.env = env
        """The latest caller's, for libpq's own variables."""

    def ensure(self, *, is_failing: bool) -> None:
        """One that keeps failing is replaced now and then, since the password may have been put right."""
        path = self._path = self._path or os.fspath(self._locate(True))
        try:
            with locks.locked(path + LOCK, wait=0):
                if _age(path + TURN) > _START_SECONDS:
                    self._start(path)
        except TimeoutError:
            if is_failing and _age(path + TURN) > _REPLACE_SECONDS:
                self._start(path)

    def is_prompt(self) -> bool:
        return _age(self._path + PULSE) < _PROMPT_SECONDS

    def _start(self, path: str) -> None:
        from swarmhooks.system import jobs
        from swarmhooks.system.files import write_atomically

        turn, remote = os.urandom(8).hex(), self._remote
        write_atomically(Path(path + TURN), turn)
        # Any user can read a process's arguments, so the URL travels in its environment.
        env = {**self.env, VARIABLE: remote.url()}
        jobs.start("swarmhooks.core.team.courier:run", [path, remote.root, remote.name, turn], env=env)


def _age(path: str) -> float:
    with suppress(OSError):
        return abs(time.time() - os.stat(path).st_mtime)
    return float("inf")

"""Which store a project's team uses, and where its file lies."""

from __future__ import annotations

import os
import threading
import zlib
from collections.abc import Mapping
from contextlib import suppress
from functools import lru_cache, partial
from pathlib import Path
from typing import TYPE_CHECKING

from swarmhooks.core.team import address
from swarmhooks.core.team.settings import TEAM
from swarmhooks.core.team.sqlite import SqliteStore
from swarmhooks.core.team.store import TeamStore
from swarmhooks.locate import place_in_repository, repository_of
from swarmhooks.system import forks
from swarmhooks.system.files import is_own
from swarmhooks.system.folders import project_state_dir

if TYPE_CHECKING:
    from swarmhooks.core.project import Project
    from swarmhooks.core.settings.schema import Config
    from swarmhooks.core.team.joining import Membership


class Teams:
    """A resident process serves callers whose environments may name different servers, or none."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._locate = partial(_file_of, project.root)
        self._own = SqliteStore(self._locate)
        self._joined: dict[tuple[str, str], Membership] = {}
        self._thread = threading.local()
        forks.close_first(self._own, SqliteStore.close)
        project.closers[self._own] = SqliteStore.close

    @property
    def current(self) -> TeamStore:
        """That of this thread's latest event, or else of the process's own environment."""
        store: TeamStore | None = getattr(self._thread, "store", None)
        return store or self.use(os.environ, self._project.config(os.environ))

    def use(self, env: Mapping[str, str], config: Config) -> TeamStore:
        settings, store = config[TEAM], self._own
        if where := _address_in(env.get(address.VARIABLE, "")) or settings.url:
            if (key := (where, settings.name)) not in self._joined:
                from swarmhooks.core.team.joining import Membership

                self._joined.setdefault(key, Membership(self._project.root, self._locate, *key))
            store = self._joined[key].store(env)
        self._thread.store = store
        return store


@lru_cache(maxsize=16)
def _address_in(url: str) -> str:
    return url and address.split(url)[0]


def _file_of(root: Path, create: bool) -> Path:
    """In git's own folder, which every worktree finds, no clone fills and no `git clean` empties.

    Without one, or where it is read-only or another user's, the file is among the user's own.
    """
    if found := repository_of(os.fspath(root)):
        common, below = found
        folder = Path(common, "swarmhooks")
        name = "team.db" if below == "." else f"team-{zlib.crc32(os.fsencode(below)):08x}.db"
        if create and is_own(os.stat(common)):
            with suppress(OSError):
                folder.mkdir(mode=0o700, exist_ok=True)
        if os.path.isdir(folder) and is_own(folder.lstat()) and not folder.is_symlink():
            return folder / name
    own = project_state_dir(os.environ, Path(place_in_repository(os.fspath(root))))
    if create:
        own.mkdir(mode=0o700, parents=True, exist_ok=True)
    return own / "team.db"

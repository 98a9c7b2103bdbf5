"""Which store a project's team uses, and where its file lies."""

from __future__ import annotations

import os
import zlib
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from swarmhooks.core.team.sqlite import SqliteStore
from swarmhooks.core.team.store import TeamStore
from swarmhooks.locate import place_in_repository, repository_of
from swarmhooks.system import forks
from swarmhooks.system.files import is_own
from swarmhooks.system.folders import project_state_dir

if TYPE_CHECKING:
    from swarmhooks.core.project import Project


def open_store(project: Project) -> TeamStore:
    store = SqliteStore(partial(_file_of, project.root))
    forks.close_first(store, SqliteStore.close)
    return store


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

"""One project as the hooks see it: its folders, parsed files, settings and state."""

import os
import sqlite3
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import cached_property, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any
from weakref import WeakKeyDictionary

from swarmhooks.calls.paths import below
from swarmhooks.core.local import prepare_local
from swarmhooks.core.settings.loader import ConfigLoader, Settings
from swarmhooks.core.settings.schema import Config
from swarmhooks.core.state import Store
from swarmhooks.locate import find_project
from swarmhooks.system.database import Database
from swarmhooks.system.files import FileCache, Signature, is_settled, open_private, signature
from swarmhooks.text.scrubbing import scrub

if TYPE_CHECKING:
    from swarmhooks.core.team.place import Teams
    from swarmhooks.core.team.store import TeamStore

MAX_ERROR_LOG_BYTES = 1024 * 1024


class Project:
    """Constructing one writes nothing, and it need not have a .swarm/ until `local` is used."""

    def __init__(self, root: Path, worktree: Path | None = None) -> None:
        self.root = root
        self.worktree = worktree or root
        """Where the agent's files are: `root`, or a git worktree that borrows its .swarm/."""
        self.swarm = root / ".swarm"
        self.files = FileCache(self.worktree, root)
        self.database = Database(lambda: self.local, self._upgrade)
        self.shared = Store(self.database, "project")
        self.closers: WeakKeyDictionary[Any, Callable[[Any], None]] = WeakKeyDictionary()
        """Who else keeps a file of this project open, and how to make it let go."""
        self._config_loader = ConfigLoader(root, self.files)
        self._local = self.swarm / "local"
        self._inside = os.fspath(self._local)
        self._checked: Signature | None = None
        self._marker = ""

    @property
    def local(self) -> Path:
        """Our untracked folder, ready to be written to. It is among the user's own folders where
        .swarm/local is read-only, is another user's, or holds links, through which a clone could make us
        write elsewhere."""
        # A checkout can bring a link at any time, and changes the folder's signature when it does.
        found = signature(self._inside)
        if not (found == self._checked and os.access(self._marker, os.W_OK)):
            settled = found is None or is_settled(found)
            self._local = prepare_local(self.root)
            self._marker = os.fspath(self._local / ".gitignore")
            self._checked = found if settled else None
        return self._local

    @cached_property
    def teams(self) -> "Teams":
        from swarmhooks.core.team.place import Teams

        return Teams(self)

    @property
    def team(self) -> "TeamStore":
        """What this project shares with its twins in other worktrees, and on a server with other clones."""
        return self.teams.current

    def close_files(self) -> None:
        """A deleted file keeps its space while it is open. Each opens again when next used."""
        self.database.close()
        for holder, close in list(self.closers.items()):
            close(holder)

    def settings(self, env: Mapping[str, str]) -> Settings:
        return self._config_loader.load(env)

    def config(self, env: Mapping[str, str]) -> Config:
        return self.settings(env).config

    def relative(self, path: str | Path) -> str | None:
        """The path below the work tree with forward slashes, or None for one outside the project."""
        absolute = os.path.normpath(os.path.join(self.worktree, path))
        for resolve in (str, os.path.realpath):
            resolved = resolve(absolute)
            for folder in (self.worktree, self.root):
                if rest := below(resolved, os.fspath(folder)):
                    return rest
        return None

    def find(self, relative: str) -> Path:
        """A linked work tree has its own copy of tracked files, and borrows the rest from the main one."""
        own = _below(self.worktree, relative)
        return own if self.worktree == self.root or os.path.lexists(own) else self.root / relative

    def shown(self, relative: str) -> str:
        """What to call the file, so that an agent in the work tree opens this one and makes no copy."""
        if self.worktree == self.root:
            return relative
        found = self.find(relative)
        return relative if found == self.worktree / relative else found.as_posix()

    def log_error(self, message: str) -> None:
        """Appends to errors.log. A full disk loses the entry and nothing else."""
        with suppress(OSError):
            log = self.local / "errors.log"
            if log.exists() and log.stat().st_size > MAX_ERROR_LOG_BYTES:
                log.replace(log.with_name("errors.log.1"))
            with open(log, "a", encoding="utf-8", errors="backslashreplace", opener=open_private) as file:
                now = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())
                file.write(f"{now} {scrub(message).rstrip()}\n")

    def _upgrade(self, connection: sqlite3.Connection) -> None:
        from swarmhooks.core.upgrade import scrub_errors, scrub_rows

        scrub_rows(connection, self.worktree, self.config(os.environ))
        scrub_errors(self.local)


def open_project(start: str | Path) -> Project | None:
    """The project that `start` lies in. One object a process, so that its caches stay warm."""
    found = find_project(os.fspath(start))
    return _project_at(*found) if found else None


@lru_cache(maxsize=64)
def _project_at(root: str, worktree: str) -> Project:
    return Project(Path(root), Path(worktree))


@lru_cache(maxsize=256)
def _below(folder: Path, relative: str) -> Path:
    """Building a Path costs more than the stat that it is for."""
    return folder / relative

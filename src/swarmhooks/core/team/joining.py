"""Opens the store of a team on a server. What the clone had finished and learned before comes along."""

from __future__ import annotations

import os
import zlib
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import partial
from pathlib import Path

from swarmhooks.core.team import address
from swarmhooks.core.team.dispatch import Dispatch
from swarmhooks.core.team.presence import machine
from swarmhooks.core.team.remote import Remote, RemoteStore
from swarmhooks.core.team.sqlite import SqliteStore
from swarmhooks.core.team.sqlite_file import TeamFile
from swarmhooks.core.team.store import Agent, Unreachable
from swarmhooks.errors import SwarmError
from swarmhooks.system import forks
from swarmhooks.system.files import FileCache
from swarmhooks.system.folders import config_dir

_FILES = FileCache()


class Membership:
    def __init__(self, root: Path, own_file: Callable[[bool], Path], where: str, name: str) -> None:
        self._root, self._own_file, self._where = root, own_file, where
        self._digest = zlib.crc32(f"{where} {name}".encode(errors="replace"))
        remote = Remote(os.fspath(root), where, name, self._url)
        self._dispatch = Dispatch(self._copy, remote, {})
        self._store = RemoteStore(self._copy, remote, self._dispatch)
        self._is_open = False
        forks.close_first(self._store, RemoteStore.close)

    def store(self, env: Mapping[str, str]) -> RemoteStore:
        self._dispatch.env = env
        if not self._is_open:
            self._is_open = True
            if not self._store.link.seed:
                with suppress(Unreachable, OSError):
                    self._carry_over()
        return self._store

    def _copy(self, create: bool) -> Path:
        own = self._own_file(create)
        return own.with_name(f"{own.stem}.server-{self._digest:08x}.db")

    def _url(self) -> str:
        """Settings hold no password, so one that is in a config file is read from there when needed."""
        env = self._dispatch.env
        if url := env.get(address.VARIABLE, "").strip():
            return url if address.split(url)[0] == self._where else self._where
        for path in (self._root / ".swarm/config.toml", config_dir(env) / "config.toml"):
            with suppress(SwarmError, ValueError, LookupError, TypeError, AttributeError):
                url = _FILES.load(path, _url_in) or ""
                if url != self._where and address.split(url)[0] == self._where:
                    return url
        return self._where

    def _carry_over(self) -> None:
        """From team.db, and from the copies of other addresses, since a server may have moved."""
        own = self._own_file(False)
        for path in (own, *sorted(own.parent.glob(f"{own.stem}.server-*.db"), key=os.path.getmtime)):
            if path != self._copy(False):
                self._carry_posts(path, "" if path == own else "AND NOT arrived")
        earlier = SqliteStore(self._own_file)
        with self._store.hurried():
            for claim in earlier.claims().values():
                if claim.state == "done":
                    agent = Agent(claim.holder, "", claim.worktree, machine(), claim.branch)
                    self._store.complete(claim.task, agent, held=False)
        earlier.close()

    def _carry_posts(self, path: Path, condition: str) -> None:
        source = TeamFile(partial(_given, path))
        rows = source.read(list, f"SELECT kind, key, body, at FROM posts WHERE lasting {condition}")
        source.close()
        if rows:
            self._store.adopt(rows)


def _given(path: Path, create: bool) -> Path:
    return path


def _url_in(text: str) -> str:
    import tomllib

    return str(tomllib.loads(text)["team"]["url"])

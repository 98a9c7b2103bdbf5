"""The connection to team.db. Unlike state.db, nothing stands in for it and it is never deleted."""

from __future__ import annotations

import os
import sqlite3
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, TypeVar, cast

from swarmhooks.core.team.store import SCHEMA_VERSION, Unreachable
from swarmhooks.system.files import create_private

T = TypeVar("T")

HOOK_WAIT_SECONDS = 2.0
_RETRY_SECONDS = 0.02
_MAX_CACHED_READS = 256
_SCHEMA = f"""
PRAGMA journal_mode=WAL;
BEGIN IMMEDIATE;
{{tables}}
CREATE TABLE IF NOT EXISTS agents (id TEXT PRIMARY KEY, role TEXT, worktree TEXT, machine TEXT, branch TEXT,
    host TEXT, model TEXT, parent TEXT, ended INTEGER, seen REAL);
CREATE TABLE IF NOT EXISTS claims (task TEXT PRIMARY KEY, state TEXT, holder TEXT, worktree TEXT, branch TEXT,
    previous TEXT, at REAL, expires REAL, reopened INTEGER);
CREATE TABLE IF NOT EXISTS posts (number INTEGER PRIMARY KEY AUTOINCREMENT, kind TEXT, key TEXT, body TEXT,
    at REAL, lasting INTEGER, UNIQUE (kind, key));
CREATE INDEX IF NOT EXISTS agents_by_time ON agents (seen);
CREATE INDEX IF NOT EXISTS claims_by_holder ON claims (holder);
CREATE INDEX IF NOT EXISTS posts_in_order ON posts (kind, number);
CREATE INDEX IF NOT EXISTS posts_by_time ON posts (lasting, at);
PRAGMA user_version={SCHEMA_VERSION};
COMMIT;
"""


class TeamFile:
    def __init__(self, locate: Callable[[bool], Path], tables: str = "") -> None:
        """`locate(create)` gives the file's path, and on request makes its folder. `tables` go first."""
        self._schema = _SCHEMA.format(tables=tables)
        self._locate = locate
        self._lock = threading.RLock()
        self._connection: sqlite3.Connection | None = None
        self._path = ""
        self._inode: int | None = None
        self._version: object = None
        self._reads: dict[tuple[Any, ...], Any] = {}

    def read(self, shape: Callable[[list[Any]], T], sql: str, *values: Any) -> T:
        """`shape` of the rows, which is kept until somebody writes. Reading creates no file."""
        with self._guarded():
            connection = self._open(create=False)
            if connection is None:
                return shape([])
            version = connection.execute("PRAGMA data_version").fetchall()
            if version != self._version or len(self._reads) > _MAX_CACHED_READS:
                self._version, self._reads = version, {}
            if (key := (sql, *values)) not in self._reads:
                self._reads[key] = shape(connection.execute(sql, values).fetchall())
            return cast(T, self._reads[key])

    @contextmanager
    def writing(self, wait: float = HOOK_WAIT_SECONDS) -> Iterator[sqlite3.Connection]:
        """One transaction, which holds off every other writer."""
        with self._guarded():
            connection = cast(sqlite3.Connection, self._open(create=True, wait=wait))
            connection.execute(f"PRAGMA busy_timeout={wait * 1000:.0f}")
            self._reads = {}
            with connection:
                connection.execute("BEGIN IMMEDIATE")
                _check_version(connection)
                yield connection

    def close(self) -> None:
        with self._lock:
            if self._connection is not None:
                self._connection.close()
            self._connection, self._reads = None, {}

    @contextmanager
    def _guarded(self) -> Iterator[None]:
        with self._lock:
            try:
                yield
            except (sqlite3.DatabaseError, OSError, ValueError) as error:
                self.close()
                if _code(error) in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
                    raise Unreachable(f"the team's store was corrupt; {self._set_aside()}") from None
                raise Unreachable(f"the team's store cannot be used ({error})") from None

    def _open(self, *, create: bool, wait: float = HOOK_WAIT_SECONDS) -> sqlite3.Connection | None:
        if self._connection is not None and self._inode == _inode(self._path):
            return self._connection
        self.close()
        self._path = os.fspath(self._locate(create))
        if not (create or os.path.exists(self._path)):
            return None
        create_private(self._path)
        self._inode = _inode(self._path)
        connection = sqlite3.connect(self._path, wait, isolation_level=None, check_same_thread=False)
        self._connection = connection
        try:
            _prepare(connection, self._schema, wait)
        except Unreachable:
            self.close()
            raise
        return connection

    def _set_aside(self) -> str:
        kept = f"{self._path}.damaged-{time.time_ns()}"
        for suffix in ("-wal", "-shm", ""):
            with suppress(OSError):
                if suffix or self._inode == _inode(self._path):
                    os.rename(self._path + suffix, kept + suffix)
        return f"it is kept as {kept}, and a new one begins"


def _prepare(connection: sqlite3.Connection, schema: str, wait: float) -> None:
    deadline = time.monotonic() + wait
    while True:
        try:
            connection.execute("PRAGMA synchronous=NORMAL")
            if not _check_version(connection):
                connection.executescript(schema)
            return
        except sqlite3.OperationalError as error:
            # Two processes switching a new file to WAL get "busy" without SQLite waiting.
            if _code(error) != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                raise
            connection.rollback()
            time.sleep(_RETRY_SECONDS)


def _check_version(connection: sqlite3.Connection) -> int:
    version: int = connection.execute("PRAGMA user_version").fetchall()[0][0]
    if version > SCHEMA_VERSION:
        raise Unreachable("the team's store was written by a newer swarmhooks; upgrade this one")
    return version


def _code(error: Exception) -> int:
    return int(getattr(error, "sqlite_errorcode", 0)) & 0xFF


def _inode(path: str) -> int | None:
    try:
        return os.stat(path).st_ino
    except OSError:
        return None

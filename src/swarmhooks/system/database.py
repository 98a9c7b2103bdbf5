"""The connection to state.db, and what stands in when the file cannot be used."""

import os
import sqlite3
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path
from typing import Any

from swarmhooks.system.files import create_private

BUSY_SECONDS = 2.0
_RETRY_SECONDS = 0.05
_FRESH_SECONDS = 0.002
_MAX_CACHED_AREAS = 128
_MAX_CACHED_READS = 128
_MAX_CACHED_CHARS = 8192
_SPARE_PAGES = 16
_PAGES_A_STEP = 256
_SCRUBBED = 1
"""The `user_version` of a file that holds no secret. Earlier releases left it at 0."""
_MARKER = "-made"
"""An empty file beside it, which tells a deleted database from a first one."""
_SCHEMA = """
PRAGMA journal_mode=WAL; PRAGMA synchronous=OFF; PRAGMA temp_store=MEMORY; PRAGMA secure_delete=FAST;
PRAGMA wal_autocheckpoint=250; PRAGMA journal_size_limit=1100000;
CREATE TABLE IF NOT EXISTS state (area TEXT, key TEXT, value TEXT, UNIQUE (area, key));
CREATE TABLE IF NOT EXISTS undo (attempt TEXT, area TEXT, key TEXT, value TEXT);
CREATE TEMP TRIGGER IF NOT EXISTS added AFTER INSERT ON state WHEN attempt() NOTNULL
    BEGIN INSERT INTO undo VALUES (attempt(), new.area, new.key, NULL); END;
CREATE TEMP TRIGGER IF NOT EXISTS changed AFTER UPDATE ON state WHEN attempt() NOTNULL
    BEGIN INSERT INTO undo VALUES (attempt(), old.area, old.key, old.value); END;
CREATE TEMP TRIGGER IF NOT EXISTS removed AFTER DELETE ON state WHEN attempt() NOTNULL
    BEGIN INSERT INTO undo VALUES (attempt(), old.area, old.key, old.value); END;
"""
_SWAP = "UPDATE state SET value=? WHERE area=? AND key=? AND value=?"
_attempt: ContextVar[str | None] = ContextVar("attempt", default=None)


class Database:
    """Never raises: a corrupt file is replaced, and memory stands in for one that cannot be used."""

    def __init__(
        self, locate: Callable[[], Path] | None, upgrade: Callable[[sqlite3.Connection], None] | None = None
    ) -> None:
        """`locate` gives the file's folder; without it, the database is in memory from the start.
        `upgrade` takes the secrets out of the rows of a file that an earlier release wrote."""
        self._upgrade = upgrade
        self._locate = locate
        self._lock = threading.RLock()
        self._connection: sqlite3.Connection | None = None
        self._path = ""
        self._inode: int | None = None
        self._reads: dict[str, dict[Any, list[Any]]] = {}
        self._data_version: object = None
        self._fresh_until = 0.0
        self.problem: str | None = None
        """The latest fault, for whoever reports it to clear."""

    @property
    def in_memory(self) -> bool:
        return self._connection is not None and self._inode is None

    def refresh(self) -> None:
        """Before each event: see others' writes, notice a deleted file, and return to it after a fault."""
        with self._lock:
            self._fresh_until = 0.0
            if self.in_memory:
                # Without waiting, or every event would queue for a lock that nobody releases.
                with suppress(sqlite3.DatabaseError, OSError):
                    self._open(wait=_RETRY_SECONDS, prove_writable=True)
            elif self._connection is not None and self._inode != _inode(self._path):
                self.close()

    def close(self) -> None:
        self._use(None, None)

    def replace_damaged(self, error: ValueError) -> None:
        with self._lock:
            self._recover(error)

    def read(self, area: str, sql: str, *values: Any) -> list[Any]:
        """Rows of one area. An event asks for dozens, and each would cost two file locks."""
        with self._lock:
            if time.monotonic() > self._fresh_until:
                version = self.execute("PRAGMA data_version")
                if version != self._data_version or len(self._reads) > _MAX_CACHED_AREAS:
                    self._reads.clear()
                self._data_version, self._fresh_until = version, time.monotonic() + _FRESH_SECONDS
            rows = self._reads.get(area, {}).get((sql, values))
            if rows is None:
                rows = self.execute(sql, area, *values)
                if sum(len(row[-1]) for row in rows) <= _MAX_CACHED_CHARS:
                    if len(self._reads.setdefault(area, {})) > _MAX_CACHED_READS:
                        self._reads[area].clear()
                    self._reads[area][sql, values] = rows
            return rows

    def write(self, area: str, key: str | None, sql: str, *values: Any) -> None:
        """Changes one key of an area or, with None, any number of them."""
        with self._lock:
            self.execute(sql, area, *values)
            self._outdate(area, key)

    def _outdate(self, area: str, key: str | None) -> None:
        reads = self._reads.get(area, {})
        for read in [read for read in reads if key is None or len(read[1]) != 1 or read[1][0] == key]:
            del reads[read]

    def swap(self, area: str, key: str, old: str | None, new: str) -> bool:
        """Writes the value only if the key still holds `old`. One statement, so the lock is held least."""
        with self._lock:
            if old is None:
                self.execute("INSERT OR IGNORE INTO state VALUES (?, ?, ?)", area, key, new)
            else:
                self.execute(_SWAP, new, area, key, old)
            self._outdate(area, key)
            return self.execute("SELECT changes()") == [(1,)]

    def execute(self, sql: str, *values: Any) -> list[Any]:
        with self._lock:
            try:
                return (self._connection or self._open(wait=BUSY_SECONDS)).execute(sql, values).fetchall()
            except (sqlite3.DatabaseError, OSError) as error:
                if isinstance(error, sqlite3.ProgrammingError):
                    raise
                return self._recover(error).execute(sql, values).fetchall()

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Holds off every other writer, so keep it to microseconds."""
        with self._lock:
            if self._connection is not None and self._connection.in_transaction:
                yield
                return
            self.execute("BEGIN IMMEDIATE")
            self._fresh_until = 0.0
            try:
                yield
            finally:
                if self._connection is not None and self._connection.in_transaction:
                    try:
                        self._connection.commit()
                    except sqlite3.DatabaseError as error:
                        self._recover(error)

    @contextmanager
    def undoable(self, attempt: str | None) -> Iterator[None]:
        """Should this process die inside, `undo` takes back what it changed. Others are not held off."""
        token = _attempt.set(attempt)
        try:
            yield
        finally:
            _attempt.reset(token)
            if attempt:
                self.execute("DELETE FROM undo WHERE attempt=?", attempt)

    def undo(self, attempt: str) -> None:
        with self.transaction():
            changes = self.execute(
                "SELECT area, key, value FROM undo WHERE attempt=? ORDER BY rowid DESC", attempt
            )
            for area, key, value in changes:
                self.write(area, key, "DELETE FROM state WHERE area=? AND key=?", key)
                if value is not None:
                    self.write(area, key, "INSERT INTO state VALUES (?, ?, ?)", key, value)
            self.execute("DELETE FROM undo WHERE attempt=?", attempt)

    def give_space_back(self) -> None:
        """Shrinks the file and its write-ahead log, in steps between which others take their turn."""
        free = self.execute("PRAGMA freelist_count")[0][0]
        for _ in range(_SPARE_PAGES, free, _PAGES_A_STEP):
            self._unless_busy(f"PRAGMA incremental_vacuum({_PAGES_A_STEP})")
            time.sleep(_FRESH_SECONDS)
        if free > _SPARE_PAGES and self.execute("PRAGMA auto_vacuum") == [(0,)]:
            self._unless_busy("PRAGMA auto_vacuum=INCREMENTAL; VACUUM")  # Made before files could shrink.
        self._unless_busy("PRAGMA wal_checkpoint(TRUNCATE)")

    def _unless_busy(self, script: str) -> None:
        with self._lock:
            if (connection := self._connection) is None or connection.in_transaction:
                return
            with suppress(sqlite3.DatabaseError):
                connection.executescript(f"PRAGMA busy_timeout=0; {script}")
            connection.execute(f"PRAGMA busy_timeout={BUSY_SECONDS * 1000:.0f}")

    def _open(self, *, wait: float, prove_writable: bool = False) -> sqlite3.Connection:
        if self._locate is None:
            return self._open_in_memory()
        self._path = os.fspath(self._locate() / "state.db")
        existed = os.path.exists(self._path + _MARKER)
        if not os.path.exists(self._path):
            self._remove("-wal", "-shm")
            if existed and self.problem is None:
                self.problem = "state.db was deleted and has been replaced; agents get a fresh brief"
            create_private(self._path)
        with ExitStack() as on_failure:
            connection = on_failure.enter_context(closing(_connect(self._path, wait)))
            if not _prepare(connection, wait, _inode(self._path)):
                connection.close()
                self._remove(_MARKER, "", "-wal", "-shm")
                return self._open(wait=wait, prove_writable=prove_writable)
            if not existed:
                create_private(self._path + _MARKER)
            version = connection.execute("PRAGMA user_version").fetchall()[0][0]
            if version < _SCRUBBED and self._upgrade:
                _scrub(connection, self._upgrade)
            elif prove_writable:
                connection.execute(f"PRAGMA user_version={version}")
            connection.execute(f"PRAGMA busy_timeout={BUSY_SECONDS * 1000:.0f}")
            on_failure.pop_all()
        self._use(connection, _inode(self._path))
        return connection

    def _use(self, connection: sqlite3.Connection | None, inode: int | None) -> None:
        with self._lock:
            if self._connection is not None:
                self._connection.close()
            self._connection, self._inode = connection, inode
            self._reads.clear()
            self._fresh_until = 0.0

    def _recover(self, error: Exception) -> sqlite3.Connection:
        self.close()
        if _shows_corruption(error):
            self.problem = "state.db was corrupt and has been replaced; agents get a fresh brief"
            with suppress(sqlite3.DatabaseError, OSError):
                self._remove(_MARKER, "", "-wal", "-shm")
                return self._open(wait=BUSY_SECONDS)
        self.problem = (
            f"state.db cannot be used ({error}); the guard still works, but session state is not kept"
        )
        return self._open_in_memory()

    def _open_in_memory(self) -> sqlite3.Connection:
        if self._locate is None and self._connection is not None:
            return self._connection
        connection = _connect(":memory:", 0)
        connection.executescript(_SCHEMA)
        self._use(connection, None)
        return connection

    def _remove(self, *suffixes: str) -> None:
        for suffix in suffixes:
            Path(self._path + suffix).unlink(missing_ok=True)


def _connect(path: str, wait: float) -> sqlite3.Connection:
    connection = sqlite3.connect(path, timeout=wait, isolation_level=None, check_same_thread=False)
    connection.create_function("attempt", 0, _attempt.get)
    return connection


def _scrub(connection: sqlite3.Connection, upgrade: Callable[[sqlite3.Connection], None]) -> None:
    """The version is set last, so a scrub that is cut short starts again at the next opening."""
    with connection:
        connection.execute("BEGIN IMMEDIATE")
        upgrade(connection)
        connection.execute("DELETE FROM undo")
    # Old values live on in free pages and in the write-ahead log.
    connection.executescript("PRAGMA auto_vacuum=INCREMENTAL; VACUUM")
    is_blocked = connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchall()[0][0]
    if not is_blocked:
        connection.execute(f"PRAGMA user_version={_SCRUBBED}")


def _shows_corruption(error: Exception) -> bool:
    """SQLite checks its structure but not the values, so damage inside one shows only when it is decoded."""
    if isinstance(error, ValueError) or str(error).startswith("Could not decode"):
        return True
    return getattr(error, "sqlite_errorcode", 0) & 0xFF in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


def _inode(path: str) -> int | None:
    try:
        return os.stat(path).st_ino
    except OSError:
        return None


def _prepare(connection: sqlite3.Connection, wait: float, inode: int | None) -> bool:
    """False for a file made elsewhere: one that came with a clone could hold any text, and triggers."""
    deadline, stamp = time.monotonic() + wait, (inode or 0) % (2**31 - 1) + 1
    while True:
        try:
            connection.execute("PRAGMA synchronous=OFF")
            if not connection.execute("SELECT 1 FROM sqlite_master LIMIT 1").fetchall():
                connection.execute("PRAGMA auto_vacuum=INCREMENTAL")
                connection.execute(f"PRAGMA application_id={stamp}")
                connection.execute(f"PRAGMA user_version={_SCRUBBED}")
            elif connection.execute("PRAGMA application_id").fetchall() != [(stamp,)]:
                return False
            connection.executescript(_SCHEMA)
            return True
        except sqlite3.OperationalError as error:
            # Two processes switching a new file to WAL get "busy" without SQLite waiting.
            if error.sqlite_errorcode & 0xFF != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                raise
            time.sleep(_RETRY_SECONDS)

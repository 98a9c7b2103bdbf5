"""state.db: small JSON values that every hook process of a project shares. Safe to delete."""

import json
import os
import sqlite3
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path
from typing import Any, TypeVar

T = TypeVar("T")

BUSY_SECONDS = 2.0
_RETRY_SECONDS = 0.05
_SCHEMA = """
PRAGMA journal_mode=WAL; PRAGMA synchronous=OFF; PRAGMA temp_store=MEMORY;
CREATE TABLE IF NOT EXISTS state (area TEXT, key TEXT, value TEXT, UNIQUE (area, key));
CREATE TABLE IF NOT EXISTS undo (attempt TEXT, area TEXT, key TEXT, value TEXT);
CREATE TEMP TRIGGER IF NOT EXISTS added AFTER INSERT ON state WHEN attempt() NOTNULL
    BEGIN INSERT INTO undo VALUES (attempt(), new.area, new.key, NULL); END;
CREATE TEMP TRIGGER IF NOT EXISTS changed AFTER UPDATE ON state WHEN attempt() NOTNULL
    BEGIN INSERT INTO undo VALUES (attempt(), old.area, old.key, old.value); END;
CREATE TEMP TRIGGER IF NOT EXISTS removed AFTER DELETE ON state WHEN attempt() NOTNULL
    BEGIN INSERT INTO undo VALUES (attempt(), old.area, old.key, old.value); END;
"""
_attempt: ContextVar[str | None] = ContextVar("attempt", default=None)
_encode = json.JSONEncoder(separators=(",", ":")).encode
_decode = json.JSONDecoder().decode


class Database:
    """Never raises: a corrupt file is replaced, and memory stands in for one that cannot be used."""

    def __init__(self, locate: Callable[[], Path] | None) -> None:
        """`locate` gives the file's folder; without it, the database is in memory from the start."""
        self._locate = locate
        self._lock = threading.RLock()
        self._connection: sqlite3.Connection | None = None
        self._path = ""
        self._inode: int | None = None
        self.problem: str | None = None
        """The latest fault, for whoever reports it to clear."""

    @property
    def in_memory(self) -> bool:
        return self._connection is not None and self._inode is None

    def refresh(self) -> None:
        """Before each event: return to the file after a fault, and notice that it was deleted."""
        if self._connection is not None and (self._inode is None or self._inode != _inode(self._path)):
            self.close()

    def close(self) -> None:
        with self._lock:
            if self._connection is not None:
                self._connection.close()
            self._connection = None

    def execute(self, sql: str, *values: Any) -> list[Any]:
        with self._lock:
            try:
                return (self._connection or self._open()).execute(sql, values).fetchall()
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
                Store(self, area).delete(key) if value is None else Store(self, area).set(key, _decode(value))
            self.execute("DELETE FROM undo WHERE attempt=?", attempt)

    def _open(self) -> sqlite3.Connection:
        if self._locate is None:
            return self._open_in_memory()
        self._path = os.fspath(self._locate() / "state.db")
        if not os.path.exists(self._path):
            self._remove("-wal", "-shm")
        self._connection = connection = _connect(self._path)
        deadline = time.monotonic() + BUSY_SECONDS
        while True:
            try:
                connection.executescript(_SCHEMA)
                break
            except sqlite3.OperationalError as error:
                # Two processes switching a new file to WAL get "busy" without SQLite waiting.
                if error.sqlite_errorcode & 0xFF != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                    raise
                time.sleep(_RETRY_SECONDS)
        self._inode = _inode(self._path)
        return connection

    def _recover(self, error: Exception) -> sqlite3.Connection:
        self.close()
        if getattr(error, "sqlite_errorcode", 0) & 0xFF in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
            self.problem = "state.db was corrupt and has been replaced; agents get a fresh brief"
            with suppress(sqlite3.DatabaseError, OSError):
                self._remove("", "-wal", "-shm")
                return self._open()
        self.problem = (
            f"state.db cannot be used ({error}); the guard still works, but session state is not kept"
        )
        return self._open_in_memory()

    def _open_in_memory(self) -> sqlite3.Connection:
        self._inode = None
        self._connection = _connect(":memory:")
        self._connection.executescript(_SCHEMA)
        return self._connection

    def _remove(self, *suffixes: str) -> None:
        for suffix in suffixes:
            Path(self._path + suffix).unlink(missing_ok=True)


class Store:
    """One named area of the database. Values are JSON, so a tuple comes back as a list."""

    def __init__(self, database: Database, area: str) -> None:
        self._database = database
        self._area = _storable(area)

    def get(self, key: str, default: Any = None) -> Any:
        rows = self._database.execute(
            "SELECT value FROM state WHERE area=? AND key=?", self._area, _storable(key)
        )
        return _decode(rows[0][0]) if rows else default

    def set(self, key: str, value: Any) -> None:
        self._database.execute(
            "INSERT INTO state VALUES (?, ?, ?) ON CONFLICT (area, key) DO UPDATE SET value=excluded.value",
            self._area,
            _storable(key),
            _encode(value),
        )

    def claim(self, key: str, value: Any = True) -> bool:
        """True for exactly one caller, however many race."""
        with self._database.transaction():
            unclaimed = self.get(key) is None
            if unclaimed:
                self.set(key, value)
            return unclaimed

    def update(self, key: str, change: Callable[[Any], T], default: Any = None) -> T:
        """Read, change and write as one step. Returns the new value."""
        with self._database.transaction():
            value = change(self.get(key, default))
            self.set(key, value)
            return value

    def delete(self, key: str) -> None:
        self._database.execute("DELETE FROM state WHERE area=? AND key=?", self._area, _storable(key))

    def items(self, prefix: str = "") -> dict[str, Any]:
        """Values by the rest of their key, oldest first."""
        rows = self._database.execute(
            "SELECT key, value FROM state WHERE area=? AND key>=? AND key<? ORDER BY rowid",
            *self._range(prefix),
        )
        return {key[len(prefix) :]: _decode(value) for key, value in rows}

    def clear(self, prefix: str = "") -> None:
        self._database.execute("DELETE FROM state WHERE area=? AND key>=? AND key<?", *self._range(prefix))

    def _range(self, prefix: str) -> tuple[str, str, str]:
        return self._area, _storable(prefix), _storable(prefix) + "\U0010ffff"


def _connect(path: str) -> sqlite3.Connection:
    connection = sqlite3.connect(path, timeout=BUSY_SECONDS, isolation_level=None, check_same_thread=False)
    connection.create_function("attempt", 0, _attempt.get)
    return connection


def _inode(path: str) -> int | None:
    try:
        return os.stat(path).st_ino
    except OSError:
        return None


def _storable(text: str) -> str:
    """JSON payloads and file names can hold lone surrogates, which SQLite refuses."""
    return text if text.isascii() else text.encode(errors="backslashreplace").decode()

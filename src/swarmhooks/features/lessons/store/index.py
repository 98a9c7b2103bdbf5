"""lessons.db: an index of the lesson files, on disk so that no event has to load them. Safe to delete."""

import hashlib
import json
import os
import sqlite3
import threading
import time
from collections.abc import Callable, Collection, Mapping
from contextlib import closing, suppress
from functools import lru_cache
from pathlib import Path
from typing import Any, TypeVar

from swarmhooks import __version__
from swarmhooks.core.project import Project
from swarmhooks.errors import SwarmError
from swarmhooks.features.lessons.store import lines, team
from swarmhooks.features.lessons.store.places import Places, find_places, safe_path
from swarmhooks.features.lessons.store.records import Lesson
from swarmhooks.system import forks
from swarmhooks.system.files import create_private, is_settled, signature

T = TypeVar("T")

PATIENT_SECONDS = 120.0
NO_FTS5 = (
    "Lessons are neither stored nor used, as this Python's SQLite lacks FTS5.",
    "Install swarmhooks with another Python, such as one from `uv python install`.",
)
_BUSY_SECONDS = 0.5
_FORMAT = 4
"""Goes up with any change to the tables, or to how text becomes terms, fingerprints and anchors."""
_SCHEMA = """
CREATE TABLE origin (stamp TEXT);
CREATE TABLE files (source TEXT PRIMARY KEY, signature TEXT, digest TEXT, problem TEXT);
CREATE TABLE lines (source TEXT, digest BLOB, key TEXT, record BLOB);
CREATE INDEX lines_by_digest ON lines (source, digest);
CREATE INDEX lines_by_key ON lines (key);
CREATE TABLE due (key TEXT UNIQUE);
CREATE TABLE lessons (
    number INTEGER PRIMARY KEY AUTOINCREMENT, id TEXT UNIQUE, fingerprint TEXT, lesson TEXT
);
CREATE INDEX lessons_by_fingerprint ON lessons (fingerprint);
CREATE VIRTUAL TABLE search USING fts5 (terms, tokenize="ascii tokenchars '_~'");
CREATE TABLE frequencies (term TEXT PRIMARY KEY, count INTEGER) WITHOUT ROWID;
CREATE TABLE anchors (key TEXT, standing REAL, number INTEGER);
CREATE INDEX anchors_by_key ON anchors (key, standing, number);
CREATE INDEX anchors_by_number ON anchors (number)
"""


def open_index(project: Project, env: Mapping[str, str], seconds: float = PATIENT_SECONDS) -> "Index":
    """Up to date, unless indexing takes longer than `seconds`: it then goes on at the next call."""
    index = _index_of(project, find_places(project, env))
    team.mirror(project, index.places)
    index.refresh(seconds)
    return index


def has_fts5() -> bool:
    with closing(sqlite3.connect(":memory:")) as database, suppress(sqlite3.DatabaseError):
        database.execute("CREATE VIRTUAL TABLE probe USING fts5 (terms)")
        return True
    return False


@lru_cache(maxsize=64)
def _index_of(project: Project, places: Places) -> "Index":
    return Index(project, places)


class Index:
    def __init__(self, project: Project, places: Places) -> None:
        self.project = project
        self.places = places
        self.revision = ""
        """Changes with the lessons."""
        self.complete = False
        self.is_empty = True
        self.problems: list[str] = []
        self._lock = threading.RLock()
        self._database: sqlite3.Connection | None = None
        self._path = ""
        self._stamp = ""
        self._signatures: list[Any] | None = None
        forks.close_first(self, Index._close_file)
        project.closers[self] = Index._close_file

    def refresh(self, seconds: float = PATIENT_SECONDS) -> bool:
        """Whether it has caught up with the files."""
        signatures = [signature(path) for path in self.places.indexed.values()]
        if signatures == self._signatures:
            return True
        if not self._lock.acquire(timeout=seconds):
            return False
        try:
            if self._stamp != _stamp(self._path):
                self._close()
            settled = all(is_settled(found) for found in signatures if found)
            self.complete, deadline = False, time.monotonic() + seconds
            while True:
                with suppress(TimeoutError):
                    self.use(self._advance)
                if self.complete or time.monotonic() >= deadline:
                    break
            self._signatures = signatures if self.complete and settled else None
            return self.complete
        finally:
            self._lock.release()

    def hurry(self, text: str, seconds: float) -> None:
        """Goes on with an unfinished index, taking first what may bear on the text."""
        from swarmhooks.features.lessons.store import indexing

        with suppress(TimeoutError):
            self.use(lambda database: indexing.bring_forward(database, text))
        self.refresh(seconds)

    def use(self, work: Callable[[sqlite3.Connection], T]) -> T:
        """A damaged index is replaced, and memory stands in for one that cannot be written."""
        with self._lock:
            try:
                return work(
                    self._database or self._open(self.project.local / f"{self.places.prefix}lessons.db")
                )
            except (sqlite3.DatabaseError, json.JSONDecodeError) as error:
                code = getattr(error, "sqlite_errorcode", 0) & 0xFF
                if code == sqlite3.SQLITE_BUSY:
                    raise TimeoutError("another process holds lessons.db") from None
                self._close()
                self._signatures = None
                with suppress(OSError):
                    os.unlink(self._path)
                damaged = code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR, 0)
                database = self._open(Path(self._path) if damaged and self._path else None)
                self._advance(database)
                return work(database)

    def rows(self, query: str, *values: Any) -> list[Any]:
        return self.use(lambda database: database.execute(query, values).fetchall())

    def rows_with_lesson(self, query: str, *values: Any) -> list[Any]:
        """The last column is a stored lesson. Damage inside one shows only when it is decoded."""
        return self.use(
            lambda database: [
                (*rest, Lesson(*json.loads(stored))) for *rest, stored in database.execute(query, values)
            ]
        )

    def lessons(self, condition: str = "1", *values: Any) -> list[Lesson]:
        """In the order of indexing, which is that of the files unless a brief hurried some."""
        query = f"SELECT lesson FROM lessons WHERE {condition} ORDER BY number"
        return [lesson for (lesson,) in self.rows_with_lesson(query, *values)]

    def by_ids(self, ids: Collection[str]) -> list[Lesson]:
        return self.lessons("id IN (SELECT value FROM json_each(?))", json.dumps(list(ids)))

    def _advance(self, database: sqlite3.Connection) -> None:
        """One short transaction's worth. With nothing to do it takes no write lock and imports nothing."""
        if self._changed_files(database) or _has_work(database):
            from swarmhooks.features.lessons.store import indexing

            with database:
                database.execute("BEGIN IMMEDIATE")
                for source, mark in self._changed_files(database).items():
                    self._take_file(database, source, mark)
                indexing.index_some(database)
        files = database.execute("SELECT digest, problem FROM files ORDER BY source").fetchall()
        self.complete = not _has_work(database)
        self.is_empty = not database.execute("SELECT 1 FROM lessons LIMIT 1").fetchone()
        self.problems = [problem for _, problem in files if problem]
        self.revision = "".join(digest for digest, _ in files) + ("" if self.complete else str(time.time()))

    def _changed_files(self, database: sqlite3.Connection) -> dict[str, str | None]:
        known = dict(database.execute("SELECT source, signature FROM files").fetchall())
        found = {source: signature(path) for source, path in self.places.indexed.items()}
        return {
            source: str(now) if now is None or is_settled(now) else None
            for source, now in found.items()
            if known.get(source) != str(now)
        }

    def _take_file(self, database: sqlite3.Connection, source: str, mark: str | None) -> None:
        from swarmhooks.features.lessons.store import indexing

        content, refusal = b"", ""
        try:
            content = lines.read_content(safe_path(self.project, self.places, source))
        except SwarmError as error:
            refusal = str(error)
        except OSError as error:
            refusal = f"{source} cannot be read: {error.strerror}"
        digest = hashlib.sha256(content or ascii(refusal).encode()).hexdigest()[:12]
        same = "UPDATE files SET signature=? WHERE source=? AND digest=?"
        if not database.execute(same, (mark, source, digest)).rowcount:
            problem = indexing.take_lines(database, source, content) or refusal
            database.execute("REPLACE INTO files VALUES (?, ?, ?, ?)", (source, mark, digest, problem))

    def _open(self, path: Path | None) -> sqlite3.Connection:
        self._path = os.fspath(path or "")
        if path:
            create_private(path)
        database = sqlite3.connect(
            path or ":memory:", timeout=_BUSY_SECONDS, isolation_level=None, check_same_thread=False
        )
        # Without a stamp that can match, an index in memory is given up at the next change.
        self._stamp = _stamp(self._path) if path else "in memory"
        try:
            database.execute("PRAGMA synchronous=OFF")
            _prepare(database, self._stamp)
        except sqlite3.DatabaseError:
            database.close()
            if not has_fts5():
                raise SwarmError(" ".join(NO_FTS5)) from None
            raise
        self._database = database
        return database

    def _close_file(self) -> None:
        with self._lock:
            if self._path:
                self._close()
                self._signatures = None

    def _close(self) -> None:
        if self._database is not None:
            self._database.close()
        self._database = None


def _prepare(database: sqlite3.Connection, stamp: str) -> None:
    tables = "SELECT 1 FROM sqlite_master LIMIT 1"
    if not database.execute(tables).fetchone():
        with database:
            database.execute("BEGIN IMMEDIATE")
            if not database.execute(tables).fetchone():
                for statement in _SCHEMA.split(";"):
                    database.execute(statement)
                database.execute("INSERT INTO origin VALUES (?)", (stamp,))
    if database.execute("SELECT stamp FROM origin").fetchall() != [(stamp,)]:
        raise sqlite3.DatabaseError("made by another release, or copied from elsewhere")


def _stamp(path: str) -> str:
    """An index that came with a clone has another inode, so its unscreened content is never believed."""
    found = signature(path)
    return f"{__version__} {_FORMAT} {found and found[0]}"


def _has_work(database: sqlite3.Connection) -> bool:
    return database.execute("SELECT 1 FROM due LIMIT 1").fetchone() is not None

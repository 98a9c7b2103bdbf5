"""Reads the log, rotated files included, while others write to it."""

import heapq
import json
import os
from codecs import BOM_UTF8
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from operator import itemgetter
from pathlib import Path
from typing import BinaryIO

from swarmhooks.core.envelope import Record
from swarmhooks.core.log_files import (
    HEAD_FILE,
    LIVE_FILE,
    MAX_LINE_BYTES,
    Head,
    chain_id,
    read_head,
    read_link,
    rotated_files,
)
from swarmhooks.core.project import Project
from swarmhooks.system.folders import project_state_dir
from swarmhooks.system.locks import locked


@dataclass(frozen=True)
class LogFile:
    name: str
    size: int
    stream: BinaryIO

    def lines(self, offset: int = 0) -> Iterator[bytes]:
        """Up to the size the file had under the lock. A line past the limit comes in pieces."""
        self.stream.seek(offset)
        while offset < self.size and (line := self.stream.readline(min(MAX_LINE_BYTES, self.size - offset))):
            yield line if offset else line.removeprefix(BOM_UTF8)
            offset += len(line)


@contextmanager
def snapshot(folder: Path, after: int = 0) -> Iterator[tuple[Head | None, list[LogFile]]]:
    """The head, and the files that hold records past `after`, as they were at one moment."""
    with ExitStack() as opened:
        with ExitStack() as lock:
            head, files = None, []
            with suppress(FileNotFoundError):
                head = read_head(lock.enter_context(locked(folder / HEAD_FILE, writable=False)))
            rotated = rotated_files(folder) if folder.is_dir() else []
            for path in [*(path for last_seq, path in rotated if last_seq > after), folder / LIVE_FILE]:
                with suppress(FileNotFoundError):
                    stream = opened.enter_context(path.open("rb"))
                    files.append(LogFile(path.name, os.fstat(stream.fileno()).st_size, stream))
        yield head, files


def parse(line: bytes) -> Record | None:
    """None for a line that is not one of our records."""
    try:
        record = json.loads(line) if read_link(line) else None
    except (ValueError, RecursionError):
        return None
    if not record or not isinstance(record.get("metadata"), dict):
        return None
    named = ("event_id", "event_type", "timestamp", "source", "session_id")
    return record if all(isinstance(record.get(key), str) for key in named) else None


def seq_of(record: Record) -> int:
    return int(record["annotations"]["chain"]["seq"])


def listed(record: Record, key: str) -> list[str]:
    """A list in the metadata, whatever an edit has made of it."""
    return [str(item) for item in items] if isinstance(items := record["metadata"].get(key), list) else []


def log_folders(project: Project, env: Mapping[str, str]) -> list[Path]:
    """Where the project has a log. While .swarm/local is read-only, a second grows in the user's folder."""
    folders = (project.swarm / "local", project_state_dir(env, project.root) / "local")
    return [folder for folder in folders if _holds_a_log(folder)] or [project.local]


def _holds_a_log(folder: Path) -> bool:
    files = list(folder.glob("events.*"))
    if any(path.exists() and not os.access(path, os.R_OK) for path in files):
        return False  # Another user's.
    return bool(files) and not any(path.is_symlink() for path in (folder.parent, folder, *files))


def project_records(project: Project, env: Mapping[str, str]) -> Iterator[Record]:
    """The records of all the project's logs, oldest first."""
    return heapq.merge(*map(read_records, log_folders(project, env)), key=itemgetter("timestamp"))


def read_records(folder: Path) -> Iterator[Record]:
    """Every record, oldest first. Damaged lines are passed over: `verify` is what names them."""
    with snapshot(folder) as (_, files):
        for file in files:
            yield from filter(None, map(parse, file.lines()))


class Follower:
    """Yields each record once, across rotations, and starts over when the log does."""

    def __init__(self, folder: Path, chain: str = "", seq: int = 0) -> None:
        self._folder = folder
        self.chain = chain
        self.seq = seq
        self.missed = 0
        """Records that were gone before they could be read."""
        self._first_line = b""
        """Identifies the file being read, whose name changes on rotation."""
        self._offset = 0

    def fresh(self) -> Iterator[Record]:
        if (chain := chain_id(self._folder)) and chain != self.chain:
            self.chain, self.seq, self._first_line = chain, 0, b""
        with snapshot(self._folder, self.seq) as (_, files):
            for file in files:
                yield from self._unread(file)

    def _unread(self, file: LogFile) -> Iterator[Record]:
        first_line = next(file.lines(), b"")
        if first_line != self._first_line or file.size < self._offset:
            self._first_line, self._offset = first_line, 0
        for line in file.lines(self._offset):
            link = read_link(line)
            if line.endswith(b"\n"):
                self._offset = file.stream.tell()
            if link and link.seq > self.seq and (record := parse(line)):
                self.missed += link.seq - self.seq - 1 if self.seq else 0
                self.seq = link.seq
                yield record

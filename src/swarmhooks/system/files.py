"""Reading the user's files once for each change, and writing ours without tearing them."""

import os
import re
import stat
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar, cast

from swarmhooks.errors import SwarmError

T = TypeVar("T")
Signature = tuple[int, int, int, int]
_Key = tuple[str, Callable[[str], Any]]

MAX_FILE_BYTES = 4 * 1024 * 1024
_MAX_CACHED_FILES = 512
_READER_SECONDS = 2.0
_PRIVATE = re.compile(r"(?:^|/)(?:\.git(?:/|$)|\.env(?:rc|\.[^/]*)?$)", re.IGNORECASE)
# File times tick coarsely, so a second write within one tick can leave the signature unchanged.
_FINE_TICK_NS = 25_000_000
_COARSE_TICK_NS = 2_000_000_000


def signature(path: str | Path) -> Signature | None:
    """Changes when the file does. None where there is no such file."""
    try:
        return _signature(os.stat(path))
    except OSError:
        return None


def is_settled(found: Signature) -> bool:
    """Whether any later write is sure to change this signature."""
    changed_at = found[2 if sys.platform == "win32" else 3]  # There, ctime is the time of creation.
    tick = _FINE_TICK_NS if changed_at % 1_000_000_000 else _COARSE_TICK_NS
    return abs(time.time_ns() - changed_at) > tick


def decode(content: bytes, name: str) -> str:
    """Text with LF line ends."""
    try:
        text = content.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise SwarmError(f"{name} is not UTF-8 (byte {error.start}); save it as UTF-8") from None
    if "\0" in text:
        raise SwarmError(f"{name} is not UTF-8 text (it holds NUL bytes); save it as UTF-8")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def open_private(path: str, flags: int) -> int:
    """An `opener` whose new files only their owner can read."""
    return os.open(path, flags, 0o600)


def create_private(path: str | Path) -> None:
    """Ahead of SQLite, which makes files that all can read, and gives its journals the database's mode."""
    # Never opens one that exists: closing it would drop this process's locks on it.
    with suppress(FileExistsError):
        os.close(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600))


def is_own(status: os.stat_result) -> bool:
    return sys.platform == "win32" or status.st_uid == os.geteuid()


def _is_private(folder: Path) -> bool:
    return folder.parts[-2:] == (".swarm", "local") or not folder.stat().st_mode & 0o077


def write_atomically(path: Path, content: str | bytes, *, durable: bool = False) -> None:
    """Readers see the old content or the new, never part. `durable` also waits for the disk."""
    path.parent.mkdir(parents=True, exist_ok=True)
    temporary = path.with_name(f".{path.name}.{os.getpid()}.{threading.get_ident()}.tmp")
    try:
        with open(temporary, "xb", opener=open_private if _is_private(path.parent) else None) as file:
            with suppress(FileNotFoundError):
                temporary.chmod(stat.S_IMODE(path.stat().st_mode))
            file.write(content.encode() if isinstance(content, str) else content)
            if durable:
                file.flush()
                os.fsync(file.fileno())
        _replace(temporary, path)
    finally:
        temporary.unlink(missing_ok=True)


def _replace(new: Path, path: Path) -> None:
    """Windows refuses for as long as anyone reads the old file."""
    deadline = time.monotonic() + _READER_SECONDS
    while sys.platform == "win32" and time.monotonic() < deadline:
        with suppress(PermissionError):
            return os.replace(new, path)
        time.sleep(0.005)
    new.replace(path)
    return None


@dataclass
class _Entry:
    signature: Signature | None
    """None until the file has settled: its bytes are compared instead."""
    content: bytes
    value: Any
    problem: str | None


class FileCache:
    """Parsed files. With `within`, a file that resolves outside those folders is refused."""

    def __init__(self, *within: Path) -> None:
        self._within = within
        self._entries: dict[_Key, _Entry] = {}

    def load(
        self, path: str | Path, parse: Callable[[str], T], *, max_bytes: int = MAX_FILE_BYTES
    ) -> T | None:
        """`parse` of the file's text, or None if absent. `parse` is part of the cache key: pass no lambda."""
        key = (os.fspath(path), parse)
        entry = self._entries.get(key)
        try:
            status = os.stat(key[0])
            if entry is None or entry.signature != _signature(status):
                entry = self._read(key, status, entry, max_bytes)
        except (FileNotFoundError, NotADirectoryError):
            return None
        except OSError as error:
            raise SwarmError(f"{self.name(path)} cannot be read: {error.strerror}") from None
        if entry.problem:
            raise SwarmError(entry.problem)
        return cast(T, entry.value)

    def confine(self, path: str | Path) -> Path:
        """The real path, provided that it lies in the project. Check before writing, too."""
        real = Path(os.path.realpath(path))
        if self._within and not any(real.is_relative_to(folder) for folder in self._within):
            raise SwarmError(f"{self.name(path)} leads outside the project, so it is not used")
        # These lie in the project's folder, but are the user's and did not come with a clone.
        if self._within and _PRIVATE.search(self.name(real)):
            raise SwarmError(f"{self.name(path)} leads to git's own files or a .env file, so it is not used")
        return real

    def name(self, path: str | Path) -> str:
        """How a message calls the file."""
        inside = [folder for folder in self._within if Path(path).is_relative_to(folder)]
        return Path(path).relative_to(inside[0]).as_posix() if inside else os.fspath(path)

    def _read(self, key: _Key, status: os.stat_result, old: _Entry | None, max_bytes: int) -> _Entry:
        path, parse = key
        real = self.confine(path)
        if not stat.S_ISREG(status.st_mode):
            raise SwarmError(f"{self.name(path)} is not a regular file")
        if status.st_size > max_bytes:
            raise SwarmError(
                f"{self.name(path)} is over the limit of {max_bytes // 1024:,} KiB; shorten or split it"
            )
        settled = is_settled(_signature(status))
        entry = _Entry(_signature(status) if settled else None, real.read_bytes(), None, None)
        if old is not None and old.content == entry.content:
            entry.value, entry.problem = old.value, old.problem
        else:
            name = self.name(path)
            try:
                entry.value = parse(decode(entry.content, name))
            except SwarmError as error:
                entry.problem = str(error) if name in str(error) else f"{name}: {error}"
        if len(self._entries) >= _MAX_CACHED_FILES:
            self._entries.clear()
        self._entries[key] = entry
        return entry


def _signature(status: os.stat_result) -> Signature:
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns

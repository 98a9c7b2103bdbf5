"""A lock between processes that dies with its holder. Importing filelock costs more than a whole hook."""

import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager

if sys.platform == "win32":
    import msvcrt

    OPEN_FLAGS = os.O_BINARY

    def _take(descriptor: int) -> None:
        msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)

    def _release(descriptor: int) -> None:
        os.lseek(descriptor, 0, os.SEEK_SET)
        msvcrt.locking(descriptor, msvcrt.LK_UNLCK, 1)

else:
    import fcntl

    # A link in a cloned repository must not lead our writes elsewhere.
    OPEN_FLAGS = os.O_NOFOLLOW

    def _take(descriptor: int) -> None:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)

    def _release(descriptor: int) -> None:
        fcntl.flock(descriptor, fcntl.LOCK_UN)


WAIT_SECONDS = 3.0
_FIRST_PAUSE = 0.0001
_LONGEST_PAUSE = 0.004


@contextmanager
def locked(
    path: str | os.PathLike[str], *, wait: float = WAIT_SECONDS, writable: bool = True
) -> Iterator[int]:
    """The file's descriptor, held against everyone else. Raises TimeoutError after `wait` seconds."""
    flags = os.O_RDWR | os.O_CREAT if writable else os.O_RDONLY
    descriptor = os.open(path, flags | OPEN_FLAGS, 0o600)
    try:
        _acquire(descriptor, os.fspath(path), wait)
        try:
            yield descriptor
        finally:
            _release(descriptor)
    finally:
        os.close(descriptor)


def _acquire(descriptor: int, path: str, wait: float) -> None:
    deadline, pause = time.monotonic() + wait, _FIRST_PAUSE
    while True:
        try:
            return _take(descriptor)
        except (BlockingIOError, PermissionError):
            if time.monotonic() >= deadline:
                raise TimeoutError(f"another process holds {os.path.basename(path)}") from None
        time.sleep(pause)
        pause = min(pause * 2, _LONGEST_PAUSE)

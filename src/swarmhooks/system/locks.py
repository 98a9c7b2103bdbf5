"""Locks between processes that die with their holder. Importing filelock costs more than a whole hook."""

import os
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

if sys.platform == "win32":
    import msvcrt

    OPEN_FLAGS = os.O_BINARY

    def _take(descriptor: int) -> None:
        try:
            _lock_far_byte(descriptor, msvcrt.LK_NBLCK)
        except OSError as error:  # Not every C runtime says why.
            raise BlockingIOError from error

    def _release(descriptor: int) -> None:
        _lock_far_byte(descriptor, msvcrt.LK_UNLCK)

    def _lock_far_byte(descriptor: int, mode: int) -> None:
        """Nobody else can read a locked byte, so it lies beyond the file's content."""
        os.lseek(descriptor, 2**31 - 2, os.SEEK_SET)
        try:
            msvcrt.locking(descriptor, mode, 1)
        finally:
            os.lseek(descriptor, 0, os.SEEK_SET)

else:
    import fcntl

    # A link in a cloned repository must not lead our writes elsewhere.
    OPEN_FLAGS = os.O_NOFOLLOW

    def _take(descriptor: int) -> None:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)

    def _release(descriptor: int) -> None:
        fcntl.flock(descriptor, fcntl.LOCK_UN)


_Path = str | os.PathLike[str]

WAIT_SECONDS = 3.0
STALE_SECONDS = 5.0
_REFRESH_SECONDS = 2.0
_FIRST_PAUSE = 0.0001
_LONGEST_PAUSE = 0.004


def acquire(path: _Path, *, wait: float = WAIT_SECONDS, writable: bool = True) -> int:
    """A descriptor that is locked until its last copy is closed. Raises TimeoutError after `wait`."""
    descriptor = os.open(path, (os.O_RDWR | os.O_CREAT if writable else os.O_RDONLY) | OPEN_FLAGS, 0o600)
    try:
        _keep_trying(lambda: _take(descriptor), (BlockingIOError, PermissionError), path, wait)
    except BaseException:
        os.close(descriptor)
        raise
    return descriptor


@contextmanager
def locked(path: _Path, *, wait: float = WAIT_SECONDS, writable: bool = True) -> Iterator[int]:
    descriptor = acquire(path, wait=wait, writable=writable)
    try:
        yield descriptor
    finally:
        with suppress(OSError):
            _release(descriptor)
        os.close(descriptor)


@contextmanager
def locked_directory(path: str, own_files: str, wait: float) -> Iterator[None]:
    """opencode-swarm's lock: a directory whose time its holder keeps fresh. Raises TimeoutError.

    Our own processes first queue on a file, so that two never take over one stale lock.
    """
    import threading

    deadline, holder, released = time.monotonic() + wait, f"{own_files}.holder", threading.Event()

    def keep_fresh() -> None:
        while not released.wait(_REFRESH_SECONDS):
            with suppress(OSError):
                _sign(path, holder)

    with locked(f"{own_files}.queue", wait=wait):
        _keep_trying(lambda: _make(path, holder), (FileExistsError,), path, deadline - time.monotonic())
        keeper = threading.Thread(target=keep_fresh, daemon=True)
        keeper.start()
        try:
            _sign(path, holder)
            yield
        finally:
            released.set()
            keeper.join()
            with suppress(OSError):
                os.rmdir(path)
                os.unlink(holder)


def _keep_trying(take: Callable[[], None], busy: tuple[type[OSError], ...], path: _Path, wait: float) -> None:
    deadline, pause = time.monotonic() + wait, _FIRST_PAUSE
    while True:
        try:
            return take()
        except busy:
            if time.monotonic() >= deadline:
                raise TimeoutError(f"another process holds {os.path.basename(path)}") from None
        time.sleep(pause)
        pause = min(pause * 2, _LONGEST_PAUSE)


def _make(path: str, holder: str) -> None:
    with suppress(FileNotFoundError):
        touched = os.lstat(path).st_mtime_ns
        if abs(time.time() - touched / 1e9) <= STALE_SECONDS:
            with open(holder, "rb") as file:  # We are first in our own queue, so a holder of ours is dead.
                if file.read() != b"%d" % touched:
                    raise FileExistsError(path)
        os.rmdir(path)
    os.mkdir(path)


def _sign(path: str, holder: str) -> None:
    now = time.time_ns()
    os.utime(path, ns=(now, now))
    with open(holder, "wb") as file:
        file.write(b"%d" % os.lstat(path).st_mtime_ns)  # File systems round it, NTFS to 100 ns.

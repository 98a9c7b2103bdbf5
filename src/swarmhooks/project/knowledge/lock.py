"""opencode-swarm's lock: a directory beside the store's folder, whose time its holder keeps fresh."""

import os
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from swarmhooks.errors import SwarmError
from swarmhooks.project.lock import locked as file_lock

STALE_SECONDS = 5.0
_REFRESH_SECONDS = 2.0
_POLL_SECONDS = 0.01


class StoreBusy(SwarmError):
    """Another writer held the lock for longer than the caller would wait."""


@contextmanager
def locked(folder: Path, scratch: Path, wait: float) -> Iterator[None]:
    """Our own processes first queue on a file in `scratch`, so that two never take over one stale lock."""
    real = folder.resolve()
    lock = _DirectoryLock(real.with_name(f"{real.name}.lock"), scratch / "knowledge.holder")
    deadline = time.monotonic() + wait
    scratch.mkdir(parents=True, exist_ok=True)
    with ExitStack() as queue:
        try:
            queue.enter_context(file_lock(scratch / "knowledge.queue", wait=wait))
        except TimeoutError:
            raise lock.busy() from None
        with lock.held(deadline):
            yield


class _DirectoryLock:
    def __init__(self, path: Path, holder: Path) -> None:
        self._path = path
        self._holder = holder
        """The time that we last gave the directory, which tells a dead process of ours from others."""

    def busy(self) -> StoreBusy:
        return StoreBusy(f"another program holds {self._path.name}, so lessons were not stored; try again")

    @contextmanager
    def held(self, deadline: float) -> Iterator[None]:
        while not self._take():
            if time.monotonic() >= deadline:
                raise self.busy()
            time.sleep(_POLL_SECONDS)
        released = threading.Event()
        keeper = threading.Thread(target=self._keep_fresh, args=(released,), daemon=True)
        keeper.start()
        try:
            self._sign()
            yield
        finally:
            released.set()
            keeper.join()
            with suppress(OSError):
                self._path.rmdir()
                self._holder.unlink(missing_ok=True)

    def _take(self) -> bool:
        try:
            self._path.mkdir()
        except FileExistsError:
            with suppress(FileNotFoundError):
                if not self._is_abandoned():
                    return False
                self._path.rmdir()
            return self._take()
        return True

    def _is_abandoned(self) -> bool:
        touched = self._path.lstat().st_mtime_ns
        if abs(time.time() - touched / 1e9) > STALE_SECONDS:
            return True
        # We are first in our own queue, so a holder of ours is dead.
        return self._holder.exists() and self._holder.read_bytes() == b"%d" % touched

    def _sign(self) -> None:
        now = time.time_ns()
        os.utime(self._path, ns=(now, now))
        self._holder.write_bytes(b"%d" % now)

    def _keep_fresh(self, released: threading.Event) -> None:
        while not released.wait(_REFRESH_SECONDS):
            with suppress(OSError):
                self._sign()

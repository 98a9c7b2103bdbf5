"""The parent's side of the parser workers: start them, time them, replace them."""

from __future__ import annotations

import atexit
import contextlib
import os
import pickle
import sys
import threading
import time
from collections.abc import Callable, Mapping
from typing import IO, Any, cast

from swarmhooks.system.processes import start
from swarmhooks.system.worker import ParseFailed

TIME_LIMIT_SECONDS = 2.0
START_ALLOWANCE_SECONDS = 2.0
WORKERS_PER_MODULE = 2

_BOOT = "import sys; sys.path[:] = sys.argv[1:]; from swarmhooks.system.worker_main import serve; serve()"


class Worker:
    """One process, used by one thread at a time."""

    def __init__(self) -> None:
        # -I and the absolute paths keep the project's own modules from being imported.
        argv = [sys.executable, "-I", "-c", _BOOT, *filter(os.path.isabs, sys.path)]
        self._process = start(argv, stderr=None)
        self._requests = cast("IO[bytes]", self._process.stdin)
        self._replies = cast("IO[bytes]", self._process.stdout)
        self._seconds = TIME_LIMIT_SECONDS + START_ALLOWANCE_SECONDS
        self._deadline = 0.0
        self._timed_out = False
        self._busy = threading.Event()
        threading.Thread(target=self._watch, name="swarmhooks-worker-watch", daemon=True).start()

    @property
    def alive(self) -> bool:
        return not self._timed_out and self._process.poll() is None

    def exchange(self, *call: object) -> tuple[Any, Exception | None]:
        request = pickle.dumps((self._seconds, *call))
        self._deadline = time.monotonic() + self._seconds
        self._seconds = TIME_LIMIT_SECONDS
        self._busy.set()
        try:
            self._requests.write(request)
            self._requests.flush()
            reply: tuple[Any, Exception | None] = pickle.load(self._replies)
        except (OSError, EOFError, pickle.UnpicklingError) as error:
            cause = "took too long" if self._timed_out else "crashed or ran out of memory"
            raise ParseFailed(f"the parser {cause}") from error
        finally:
            self._busy.clear()
        return reply

    def stop(self) -> None:
        self._process.kill()
        self._process.wait()
        self._replies.close()
        with contextlib.suppress(OSError):  # Closing flushes what a dead worker never read.
            self._requests.close()
        self._busy.set()

    def _watch(self) -> None:
        # A thread, because Windows cannot wait on a pipe with a timeout. It sleeps through quick calls.
        while self._busy.wait() and self._process.returncode is None:
            remaining = self._deadline - time.monotonic()
            if remaining <= 0:
                self._timed_out = True
                self._process.kill()
                return
            time.sleep(min(remaining, TIME_LIMIT_SECONDS))


class Pool:
    """The workers of one module. The one used last goes first, since its caches are the warmest."""

    def __init__(self) -> None:
        self._idle: list[Worker] = []
        self._lock = threading.Lock()
        self._slots = threading.Semaphore(WORKERS_PER_MODULE)

    def call(self, function: Callable[..., Any], args: tuple[Any, ...], kwargs: Mapping[str, Any]) -> Any:
        if not self._slots.acquire(timeout=TIME_LIMIT_SECONDS + START_ALLOWANCE_SECONDS):
            raise ParseFailed("every parser is busy")
        try:
            result, error = self._exchange(function, args, kwargs)
        finally:
            self._slots.release()
        if isinstance(error, MemoryError | RecursionError):
            raise ParseFailed("the input is too large or nested too deeply") from error
        if error is not None:
            raise error
        return result

    def stop(self) -> None:
        with self._lock:
            while self._idle:
                self._idle.pop().stop()

    def _exchange(self, *call: object) -> tuple[Any, Exception | None]:
        worker = self._take()
        try:
            reply = worker.exchange(*call)
        except BaseException:
            worker.stop()
            raise
        self._idle.append(worker)
        return reply

    def _take(self) -> Worker:
        with self._lock:
            while self._idle:
                worker = self._idle.pop()
                if worker.alive:
                    return worker
                worker.stop()
        try:
            return Worker()
        except OSError as error:
            raise ParseFailed(f"no parser process could be started: {error}") from error


_pools: dict[tuple[int, str], Pool] = {}


def pool_for(process_id: int, module: str) -> Pool:
    return _pools.get((process_id, module)) or _pools.setdefault((process_id, module), Pool())


@atexit.register
def _stop_workers() -> None:
    for (process_id, _), pool in list(_pools.items()):
        if process_id == os.getpid():
            pool.stop()

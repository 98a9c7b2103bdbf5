"""The resident process: answers hooks until it is idle, outdated or without a project."""

import faulthandler
import gc
import os
import signal
import socket
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from swarmhooks import __version__
from swarmhooks.locate import has_rules, is_project
from swarmhooks.service import wire
from swarmhooks.service.launcher import LISTENER_FD, LOCK_FD, abandon
from swarmhooks.service.turns import Turns
from swarmhooks.system.files import signature

_WATCHDOG_SECONDS = 60
_DRAIN_SECONDS = 30
_SPARE_THREADS = 2
_GIVE_WAY_SECONDS = 30
"""Idle for this long, it makes room for a process in the sandbox that hooks now come from."""
_VERSION_FILE = os.path.join(wire.PACKAGE, "__init__.py")


class Server:
    def __init__(self, root: str, path: str, idle_seconds: float, listener: socket.socket) -> None:
        self.stopping = threading.Event()
        self._root = root
        self._path = path
        self._idle_seconds = idle_seconds
        self._listener = listener
        self._socket_identity = signature(path)
        self._installed = signature(_VERSION_FILE)
        self._sandbox = wire.sandbox()
        self._started = self._last_active = time.time()
        self._events = 0
        self._lock = threading.Lock()
        self._waiting: set[socket.socket] = set()
        self._accepting = 0
        self._working = 0
        self._turns = Turns()

    def run(self) -> None:
        for _ in range(_SPARE_THREADS):
            self._add_thread()
        threading.Thread(target=self._prepare, daemon=True).start()
        while not self.stopping.is_set() and self._is_wanted():
            # This timer needs no interpreter, so it ends a process that is stuck in native code.
            faulthandler.dump_traceback_later(_WATCHDOG_SECONDS, exit=True)
            self._beat()
            self.stopping.wait(wire.HEARTBEAT_SECONDS)
        self._step_down()
        deadline = time.monotonic() + _DRAIN_SECONDS
        while self._working and time.monotonic() < deadline:
            time.sleep(wire.HEARTBEAT_SECONDS if self._waiting else 0.01)
            self._beat()

    def _is_wanted(self) -> bool:
        idle = not self._working and time.time() - self._last_active > self._idle_seconds
        is_needed = is_project(self._root) or has_rules(self._root)
        return is_needed and not idle and self._is_current() and self._owns_socket()

    def _is_current(self) -> bool:
        return signature(_VERSION_FILE) == self._installed

    def _owns_socket(self) -> bool:
        return signature(self._path) == self._socket_identity

    def _step_down(self) -> None:
        with self._lock:
            if self._owns_socket():
                abandon(self._path)
        self.stopping.set()

    def _beat(self) -> None:
        with self._lock:
            for connection in self._waiting:
                with suppress(OSError):
                    connection.send(wire.HEARTBEAT)

    def _prepare(self) -> None:
        from swarmhooks.service.upkeep import keep_warm

        keep_warm(self._root, self.stopping)

    def _add_thread(self) -> None:
        with self._lock:
            self._accepting += 1
        threading.Thread(target=self._take_requests, daemon=True).start()

    def _take_requests(self) -> None:
        """The thread that accepts a request also answers it, so a reply seldom waits for one to start."""
        while connection := self._accept():
            self._serve(connection)
            with self._lock:
                if self._accepting >= _SPARE_THREADS:
                    return
                self._accepting += 1
        self.stopping.set()

    def _accept(self) -> socket.socket | None:
        with suppress(OSError, RuntimeError):
            connection, _ = self._listener.accept()
            with self._lock:
                self._accepting -= 1
                self._working += 1
                self._waiting.add(connection)
                was_last = not self._accepting
            if was_last:
                self._add_thread()
            return connection
        return None

    def _serve(self, connection: socket.socket) -> None:
        """If this fails, the closed connection sends the client down its own path, which reports why."""
        afterwards: list[Callable[[], None]] = []
        try:
            with suppress(OSError), connection:
                try:
                    connection.settimeout(wire.SILENCE_SECONDS)
                    reply = self._answer(wire.receive(connection), connection, afterwards)
                finally:
                    with self._lock:
                        self._waiting.discard(connection)
                wire.send(connection, reply)
            for work in afterwards:
                work()
        finally:
            with self._lock:
                self._working -= 1

    def _answer(self, request: Any, connection: socket.socket, afterwards: list[Callable[[], None]]) -> Any:
        if request[0] != "hook":
            if request[0] == "stop":
                self._step_down()
            return self._status()
        if not self._is_current():
            self._step_down()
            return None
        _, sandbox, *call, request_id = request
        if sandbox != self._sandbox:
            if time.time() - self._last_active > _GIVE_WAY_SECONDS:
                self._step_down()
            return None
        # After a stall, the queue holds requests whose clients have given up and run them themselves.
        connection.send(wire.HEARTBEAT)
        from swarmhooks.hosts.dispatch import respond
        from swarmhooks.system.worker import keep_isolated

        keep_isolated()
        self._last_active = time.time()
        with self._turns.take():
            reply = respond(*call, request_id=request_id, defer=afterwards.append)
        with self._lock:
            self._events += 1
        return reply.stdout, reply.stderr, reply.exit_code

    def _status(self) -> dict[str, Any]:
        now = time.time()
        return {
            "pid": os.getpid(),
            "version": __version__,
            "events": self._events,
            "uptime_seconds": round(now - self._started),
            "idle_seconds": round(now - self._last_active),
        }


def main() -> None:
    os.closerange(LOCK_FD + 1, 65536)  # Whatever the host let its hook inherit.
    for fd in (LISTENER_FD, LOCK_FD):
        os.set_inheritable(fd, False)
    os.chdir(os.sep)
    root, path, idle_seconds = sys.argv[1:]
    server = Server(root, path, float(idle_seconds), socket.socket(fileno=LISTENER_FD))
    signal.signal(signal.SIGTERM, lambda *_: threading.Thread(target=server.stopping.set).start())
    # A large plan is many small objects, which the default thresholds would scan again and again.
    gc.set_threshold(20_000, 20, 20)
    server.run()

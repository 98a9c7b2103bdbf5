"""The resident process: answers all worktrees until it is idle, outdated or without a project."""

from __future__ import annotations

import faulthandler
import gc
import os
import signal
import socket
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from typing import Any

from swarmhooks import __version__
from swarmhooks.service import wire
from swarmhooks.service.client import find_root
from swarmhooks.service.launcher import LISTENER_FD, LOCK_FD, abandon, lock_path
from swarmhooks.service.request import Afterwards, Answer, Request
from swarmhooks.service.slots import Slots
from swarmhooks.service.turns import Lanes
from swarmhooks.service.worktrees import Worktrees
from swarmhooks.system.files import signature
from swarmhooks.system.locks import acquire

_WATCHDOG_SECONDS = 60
_DRAIN_SECONDS = 30
_HOLD_FILES_SECONDS = 1
_SPARE_THREADS = 2
_GIVE_WAY_SECONDS = 30
"""Idle for this long, it makes room for a process in the sandbox that hooks now come from."""
_VERSION_FILE = os.path.join(wire.PACKAGE, "__init__.py")


class Server:
    def __init__(self, root: str, path: str, idle_seconds: float, listener: wire.Listener) -> None:
        self.stopping = threading.Event()
        self._worktrees = Worktrees(root)
        self._path = path
        self._idle_seconds = idle_seconds
        self._listener = listener
        self._socket_identity = signature(path)
        self._installed = signature(_VERSION_FILE)
        self._sandbox = wire.sandbox()
        self._started = self._last_active = time.time()
        self._events = 0
        self._lock = threading.Lock()
        self._waiting: set[wire.Connection] = set()
        self._accepting = 0
        self._working = 0
        self._lanes = Lanes()
        self._slots = Slots(path, self._answer_script, self._at_work)

    def run(self) -> None:
        for _ in range(_SPARE_THREADS):
            self._add_thread()
        self._slots.open()
        threading.Thread(target=self._prepare, daemon=True).start()
        while not self.stopping.is_set() and self._is_wanted():
            # This timer needs no interpreter, so it ends a process that is stuck in native code.
            faulthandler.dump_traceback_later(_WATCHDOG_SECONDS, exit=True)
            self._beat()
            if sys.platform == "win32":
                self._let_go_of_files()
            self.stopping.wait(wire.HEARTBEAT_SECONDS)
        self._step_down()
        deadline = time.monotonic() + _DRAIN_SECONDS
        while (self._working or self._waiting) and time.monotonic() < deadline:
            time.sleep(wire.HEARTBEAT_SECONDS if self._waiting else 0.01)
            self._beat()
        self._slots.clear(has_successor=os.path.exists(self._path))

    def _let_go_of_files(self) -> None:
        """Windows lets nobody delete or move a folder in which a file is open."""
        from swarmhooks.core.project import open_project

        with self._lock:
            if not self._working and time.time() - self._last_active > _HOLD_FILES_SECONDS:
                for project in filter(None, map(open_project, self._worktrees.roots)):
                    project.close_files()

    def _is_wanted(self) -> bool:
        idle = not self._working and time.time() - self._last_active > self._idle_seconds
        return self._worktrees.any_left() and not idle and self._is_current() and self._owns_socket()

    def _is_current(self) -> bool:
        return signature(_VERSION_FILE) == self._installed

    def _owns_socket(self) -> bool:
        return signature(self._path) == self._socket_identity

    def _step_down(self) -> None:
        with self._lock:
            self._slots.close()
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

        keep_warm(self._worktrees, self.stopping)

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

    def _accept(self) -> wire.Connection | None:
        with suppress(OSError, RuntimeError):
            connection, _ = self._listener.accept()
            with self._lock:
                self._accepting -= 1
                self._waiting.add(connection)
                was_last = not self._accepting
            if was_last:
                self._add_thread()
            return connection
        return None

    def _serve(self, connection: wire.Connection) -> None:
        """If this fails, the closed connection sends the client down its own path, which reports why."""
        with self._at_work() as afterwards, suppress(OSError), closing(connection):
            try:
                connection.settimeout(wire.SILENCE_SECONDS)
                reply = self._answer_client(wire.receive(connection), connection, afterwards)
            finally:
                with self._lock:
                    self._waiting.discard(connection)
            wire.send(connection, reply)

    @contextmanager
    def _at_work(self) -> Iterator[Afterwards]:
        """Reply inside. What the list holds by then is done next, and the process stays for it."""
        afterwards: Afterwards = []
        with self._lock:
            self._working += 1
        try:
            yield afterwards
            for work in afterwards:
                work()
        finally:
            with self._lock:
                self._working -= 1

    def _answer_client(self, request: Any, connection: wire.Connection, afterwards: Afterwards) -> Any:
        if request[0] != "hook":
            if request[0] == "stop":
                self._step_down()
            return self._status()
        if not self._is_current():
            self._step_down()
            return None
        _, sandbox, root, *call = request
        if sandbox != self._sandbox:
            if time.time() - self._last_active > _GIVE_WAY_SECONDS:
                self._step_down()
                return None
            return None if root in self._worktrees.roots else wire.ELSEWHERE
        # After a stall, the queue holds requests whose clients have given up and run them themselves.
        return self._run(root, Request(*call), afterwards, lambda: _is_listening(connection))

    def _answer_script(
        self, request: Request, sandbox: list[int], afterwards: Afterwards, is_awaited: Callable[[], bool]
    ) -> Answer | None:
        """Only what the Python client would bring here, where it will look for a call that it takes over."""
        if self.stopping.is_set() or sandbox != self._sandbox or not self._is_current():
            return None
        root = find_root(request.payload, request.env, request.cwd)
        if root is None or wire.socket_path(root) != self._path:
            return None
        return self._run(root, request, afterwards, is_awaited)

    def _run(
        self, root: str, request: Request, afterwards: Afterwards, is_awaited: Callable[[], bool]
    ) -> Answer | None:
        from swarmhooks.hosts.dispatch import respond
        from swarmhooks.system.worker import keep_isolated

        keep_isolated()
        self._last_active = time.time()
        self._worktrees.add(root)
        host, event, payload, env, cwd, request_id = request
        with self._lanes.take(request):
            if not is_awaited():
                return None
            reply = respond(host, event, payload, env, cwd, request_id=request_id, defer=afterwards.append)
        with self._lock:
            self._events += 1
        return reply.stdout, reply.stderr, reply.exit_code

    def _status(self) -> dict[str, Any]:
        now = time.time()
        return {
            "pid": os.getpid(),
            "version": __version__,
            "events": self._events,
            "busy": self._working > 1,  # With more than this question.
            "worktrees": sorted(self._worktrees.roots),
            "uptime_seconds": round(now - self._started),
            "idle_seconds": round(now - self._last_active),
        }


def _is_listening(connection: wire.Connection) -> bool:
    try:
        return bool(connection.send(wire.HEARTBEAT))
    except OSError:
        return False


def _listen(path: str) -> wire.Listener:
    if sys.platform == "win32":
        from swarmhooks.service.pipes import Listener

        acquire(lock_path(path), wait=wire.HEARTBEAT_SECONDS)  # Where another has it, this process ends.
        return Listener(path)
    os.closerange(LOCK_FD + 1, 65536)  # Whatever the host let its hook inherit.
    for fd in (LISTENER_FD, LOCK_FD):
        os.set_inheritable(fd, False)
    return socket.socket(fileno=LISTENER_FD)


def main() -> None:
    os.chdir(os.sep)
    root, path, idle_seconds = sys.argv[1:]
    server = Server(root, path, float(idle_seconds), _listen(path))
    signal.signal(signal.SIGTERM, lambda *_: threading.Thread(target=server.stopping.set).start())
    # A large plan is many small objects, which the default thresholds would scan again and again.
    gc.set_threshold(20_000, 20, 20)
    server.run()

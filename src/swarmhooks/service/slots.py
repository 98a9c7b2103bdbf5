"""The channel for `swarmhooks-hook`, a shell script, which cannot use a socket. Linux only.

A slot serves one call, whose id is the slot's. The script creates ID.claim and holds it open, starts a
timer, and writes to the FIFO ID.in its own process id, the timer's, the host, the event and the payload, each
ended by a NUL. Its folder, environment and namespaces are read from /proc. We write one line to the file
ID.out and end the timer. Writing none is always safe: the script then passes the call, with its id, to the
Python client.
"""

import glob
import os
import re
import select
import shutil
import signal
import sys
import threading
import time
from collections.abc import Callable
from contextlib import AbstractContextManager, ExitStack, closing, suppress

from swarmhooks.service import wire
from swarmhooks.service.launcher import LOCK_FD
from swarmhooks.service.request import Afterwards, Answer, Request

SLOTS = 16
_CLAIM_FD = 6
_FIELDS = 5
_PATIENCE_MS = 5000
"""The script waits for one second, so a claim that is this old has been given up."""
_DEAD_SECONDS = 3600
"""Every call changes the folder. Should its process live after all, it makes a new one."""
_SPECIAL = re.compile(rb"[^ -\[\]-{}~]")
"""All but printable ASCII, and of that the backslash and the bar."""

Serve = Callable[[Request, list[int], Afterwards, Callable[[], bool]], Answer | None]


class Slots:
    def __init__(
        self, socket_path: str, serve: Serve, at_work: Callable[[], AbstractContextManager[Afterwards]]
    ) -> None:
        self._folder = wire.slots_folder(socket_path)
        self._serve, self._at_work = serve, at_work
        self._mark = f"{os.getpid()}-"
        self._closed = threading.Event()

    def open(self) -> None:
        if sys.platform != "linux":
            return
        _clear_after_the_dead()
        for path in glob.glob(f"{self._folder}/*.*"):
            if not _is_alive(os.path.basename(path).partition("-")[0]):
                _unlink(path)
        for _ in range(SLOTS):
            threading.Thread(target=self._attend, daemon=True).start()

    def close(self) -> None:
        """Takes no more calls. Those under way keep their files."""
        self._closed.set()
        for path in glob.glob(f"{self._folder}/{self._mark}*.in"):
            _unlink(path)

    def clear(self, *, has_successor: bool) -> None:
        for path in glob.glob(f"{self._folder}/{self._mark}*"):
            _unlink(path)
        if not has_successor:
            shutil.rmtree(self._folder, ignore_errors=True)

    def _attend(self) -> None:
        while not self._closed.is_set():
            try:
                with closing(_Slot(self._folder, self._mark + os.urandom(8).hex())) as slot:
                    if fields := slot.receive():
                        with self._at_work() as afterwards:
                            self._answer(slot, fields, afterwards)
            except OSError:
                self._closed.wait(wire.HEARTBEAT_SECONDS)

    def _answer(self, slot: "_Slot", fields: list[bytes], afterwards: Afterwards) -> None:
        from swarmhooks.core.pipeline import contained

        # The Python client meets the same problem, and has a user to tell.
        with contained("a hook", lambda problem: None), ExitStack() as at_the_end:
            pid, timer = map(int, fields[:2])
            at_the_end.callback(slot.wake, timer)
            if not (wire.is_private(wire.runtime_dir()) and slot.is_held_by(pid)):
                return
            host, event = map(os.fsdecode, fields[2:4])
            cwd = os.readlink(f"/proc/{pid}/cwd")
            request = Request(host, event or None, fields[4], _environment(pid), cwd, slot.id)
            if answer := self._serve(request, wire.sandbox(pid), afterwards, lambda: slot.is_held_by(pid)):
                slot.send(b"%d|%b|%b|end\n" % (answer[2], _escaped(answer[1]), _escaped(answer[0])))


class _Slot:
    def __init__(self, folder: str, name: str) -> None:
        self.id = name
        self._path = f"{folder}/{name}"
        if not wire.is_private(wire.runtime_dir()):
            raise PermissionError(f"{wire.runtime_dir()} is not private")
        with suppress(FileExistsError):
            os.mkdir(folder, 0o700)
        with ExitStack() as cleanup:
            for suffix in (".claim", ".out", ".new", ".in"):
                cleanup.callback(_unlink, self._path + suffix)
            os.mkfifo(self._path + ".new", 0o600)
            self._in = os.open(self._path + ".new", os.O_RDWR | os.O_NONBLOCK)
            cleanup.callback(os.close, self._in)
            self._out = os.open(self._path + ".out", os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600)
            cleanup.callback(os.close, self._out)
            # The script looks for this name, so it appears last.
            os.rename(self._path + ".new", self._path + ".in")
            self.close = cleanup.pop_all().close

    def receive(self) -> list[bytes] | None:
        """None once the slot is spoilt: its caller has gone, or its files have."""
        chunks, ends, was_claimed = [], 0, False
        poll = select.poll()
        poll.register(self._in, select.POLLIN)
        while ends < _FIELDS:
            if poll.poll(_PATIENCE_MS):
                chunks.append(os.read(self._in, 65536))
                ends += chunks[-1].count(0)
            elif chunks or was_claimed or not os.path.exists(self._path + ".in"):
                return None
            else:
                was_claimed = os.path.exists(self._path + ".claim")
        return b"".join(chunks).split(b"\0")

    def is_held_by(self, pid: int) -> bool:
        """Also false where the number means another process, as it does in another PID namespace."""
        try:
            return os.path.samefile(f"/proc/{pid}/fd/{_CLAIM_FD}", self._path + ".claim")
        except OSError:
            return False

    def send(self, line: bytes) -> None:
        _unlink(self._path + ".out")  # The script has it open, and a kill must leave no reply behind.
        os.write(self._out, line)

    def wake(self, timer: int) -> None:
        """The timer inherits the claim, which is how we know that the number is still its own."""
        if self.is_held_by(timer):
            os.kill(timer, signal.SIGKILL)


def _environment(pid: int) -> dict[str, str]:
    with open(f"/proc/{pid}/environ", "rb", buffering=0) as file:
        entries = (entry.partition("=") for entry in os.fsdecode(file.read()).split("\0"))
    return {name: value for name, equals, value in entries if equals}


def _escaped(text: str) -> bytes:
    return _SPECIAL.sub(lambda found: b"\\0%03o" % found[0][0], text.encode(errors="replace"))


def _is_alive(pid: str) -> bool:
    """A predecessor may still be finishing a call."""
    return os.path.exists(f"/proc/{pid}/fd/{LOCK_FD}")


def _unlink(path: str) -> None:
    with suppress(OSError):
        os.unlink(path)


def _clear_after_the_dead() -> None:
    """The script looks into every such folder, so those of killed processes must not pile up."""
    for folder in glob.glob(f"{wire.runtime_dir()}/*.slots"):
        with suppress(OSError):
            if time.time() - os.stat(folder).st_mtime > _DEAD_SECONDS:
                shutil.rmtree(folder)

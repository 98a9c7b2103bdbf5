"""The channel for `swarmhooks-hook`, a shell script, which cannot use a socket. Linux only.

A slot is two FIFOs, ID.in and ID.out, and serves one call, whose id is the slot's. The script creates
ID.claim and holds it open, writes its process id, host, event and payload, each ended by a NUL, and reads
one line. Its folder, environment and namespaces are read from /proc. Closing a slot without a reply
is always safe: the script then passes the call, with its id, to the Python client.
"""

import glob
import os
import re
import select
import shutil
import sys
import threading
import time
from collections.abc import Callable
from contextlib import AbstractContextManager, ExitStack, closing, suppress

from swarmhooks.service import wire
from swarmhooks.service.request import Afterwards, Answer, Request

SLOTS = 16
_CLAIM_FD = 6
_FIELDS = 4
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
        self._mark = os.urandom(4).hex()
        self._closed = threading.Event()

    def open(self) -> None:
        if sys.platform != "linux":
            return
        _clear_after_the_dead()
        self._remove("")
        for _ in range(SLOTS):
            threading.Thread(target=self._attend, daemon=True).start()

    def close(self, *, for_good: bool) -> None:
        """Not `for_good` where a successor may be using the folder."""
        self._closed.set()
        if for_good:
            shutil.rmtree(self._folder, ignore_errors=True)
        self._remove(self._mark)

    def _remove(self, mark: str) -> None:
        for path in glob.glob(f"{self._folder}/{mark}*.*"):
            _unlink(path)

    def _attend(self) -> None:
        while not self._closed.is_set():
            try:
                with closing(_Slot(self._folder, self._mark + os.urandom(6).hex())) as slot:
                    if fields := slot.receive():
                        with self._at_work() as afterwards, closing(slot):
                            self._answer(slot, fields, afterwards)
            except OSError:
                self._closed.wait(wire.HEARTBEAT_SECONDS)

    def _answer(self, slot: "_Slot", fields: list[bytes], afterwards: Afterwards) -> None:
        from swarmhooks.core.pipeline import contained

        # The Python client meets the same problem, and has a user to tell.
        with contained("a hook", lambda problem: None):
            pid, (host, event), payload = int(fields[0]), map(os.fsdecode, fields[1:3]), fields[3]
            if not (wire.is_private(wire.runtime_dir()) and slot.is_held_by(pid)):
                return
            cwd = os.readlink(f"/proc/{pid}/cwd")
            request = Request(host, event or None, payload, _environment(pid), cwd, slot.id)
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
            # The script looks for ID.in, so that appears last, when both ends are open.
            self._out, self._in = self._fifo(".out", cleanup), self._fifo(".new", cleanup)
            for suffix in (".claim", ".in"):
                cleanup.callback(_unlink, self._path + suffix)
            os.rename(self._path + ".new", self._path + ".in")
            self.close = cleanup.pop_all().close

    def receive(self) -> list[bytes] | None:
        """None once the slot is spoilt: its caller has gone, or its files have."""
        chunks, ends, was_claimed = [], 0, False
        while ends < _FIELDS:
            if _is_ready(self._in, select.POLLIN):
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
        while line and _is_ready(self._out, select.POLLOUT):
            line = line[os.write(self._out, line) :]

    def _fifo(self, suffix: str, cleanup: ExitStack) -> int:
        os.mkfifo(self._path + suffix, 0o600)
        cleanup.callback(_unlink, self._path + suffix)
        descriptor = os.open(self._path + suffix, os.O_RDWR | os.O_NONBLOCK)
        cleanup.callback(os.close, descriptor)
        return descriptor


def _is_ready(descriptor: int, wanted: int) -> bool:
    poll = select.poll()
    poll.register(descriptor, wanted)
    return bool(poll.poll(_PATIENCE_MS))


def _environment(pid: int) -> dict[str, str]:
    with open(f"/proc/{pid}/environ", "rb", buffering=0) as file:
        entries = (entry.partition("=") for entry in os.fsdecode(file.read()).split("\0"))
    return {name: value for name, equals, value in entries if equals}


def _escaped(text: str) -> bytes:
    return _SPECIAL.sub(lambda found: b"\\0%03o" % found[0][0], text.encode(errors="replace"))


def _unlink(path: str) -> None:
    with suppress(OSError):
        os.unlink(path)


def _clear_after_the_dead() -> None:
    """The script looks into every such folder, so those of killed processes must not pile up."""
    for folder in glob.glob(f"{wire.runtime_dir()}/*.slots"):
        with suppress(OSError):
            if time.time() - os.stat(folder).st_mtime > _DEAD_SECONDS:
                shutil.rmtree(folder)

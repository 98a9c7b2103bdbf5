"""Requests take turns. Dozens at once would spend most of their time handing locks to each other."""

import re
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from swarmhooks.errors import SwarmError
from swarmhooks.events import Kind
from swarmhooks.hosts.registry import load_adapter
from swarmhooks.service.request import Request

TURN_SECONDS = 0.03
"""A request that takes longer is probably waiting for something, so the next one starts beside it."""
GUARD_TURN_SECONDS = 0.01
# A thread gives up the interpreter at each of its hundreds of system calls, and beside a busy thread waits
# this long to get it back. Python's default is 0.005.
_SWITCH_SECONDS = 0.001
_GUARD_SWITCH_SECONDS = 0.00005
_CROWD = 4
"""With more requests than this under way, switching that often would be most of the work."""
_EVENT_NAME = re.compile(rb'"hook_event_name"\s*:\s*"(\w+)"')


class Turns:
    """First come, first served."""

    def __init__(self, seconds: float) -> None:
        self._seconds = seconds
        self._lock = threading.Lock()
        self._latest: tuple[threading.Event, threading.Event] | None = None

    @contextmanager
    def take(self) -> Iterator[None]:
        started, finished = mine = threading.Event(), threading.Event()
        with self._lock:
            ahead, self._latest = self._latest, mine
        try:
            if ahead is not None:
                ahead[0].wait()
                ahead[1].wait(self._seconds)
            started.set()
            yield
        finally:
            started.set()
            finished.set()


class Lanes:
    """Checks before a tool have a queue of their own, so that no other kind of event is ahead of one."""

    def __init__(self) -> None:
        self._checks, self._others = Turns(GUARD_TURN_SECONDS), Turns(TURN_SECONDS)
        self._changed = threading.Condition()
        self._under_way: dict[str, bool] = {}
        """Whether each request, by its id, is a check."""

    @contextmanager
    def take(self, request: Request) -> Iterator[None]:
        """A second attempt at a request waits for the first, whose reply it then finds stored."""
        is_check = _is_check(request)
        with self._changed:
            self._changed.wait_for(lambda: request.id not in self._under_way)
            self._under_way[request.id] = is_check
            self._set_pace()
        try:
            with (self._checks if is_check else self._others).take():
                yield
        finally:
            with self._changed:
                del self._under_way[request.id]
                self._set_pace()
                self._changed.notify_all()

    def _set_pace(self) -> None:
        hurries = len(self._under_way) <= _CROWD and any(self._under_way.values())
        sys.setswitchinterval(_GUARD_SWITCH_SECONDS if hurries else _SWITCH_SECONDS)


def _is_check(request: Request) -> bool:
    """A guess that spares parsing the payload. A wrong one only picks the other queue."""
    named = _EVENT_NAME.search(request.payload)
    with suppress(SwarmError, KeyError):
        routes = load_adapter(request.host).CAPABILITIES.events
        return routes[request.event or (named[1].decode() if named else "")].kind is Kind.BEFORE_TOOL
    return False

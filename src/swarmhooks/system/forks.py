"""Makes a fork safe while other threads use the Python API.

A child inherits locks, half-done imports and SQLite connections, but not the threads that would finish with
them. So a fork waits for the calls under way, holds new ones back, and first closes the connections.
"""

import os
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from importlib import import_module
from typing import Any, TypeVar
from weakref import WeakKeyDictionary, WeakSet

T = TypeVar("T")

WAIT_SECONDS = 5.0
"""A call that takes longer is waiting for a user's hook, which may itself be waiting for the fork."""


class _Gate:
    def __init__(self) -> None:
        self.changed = threading.Condition()
        self.inside: set[int] = set()
        self.forking: set[int] = set()


_gate = _Gate()
_locks: "WeakSet[Lock]" = WeakSet()
_closers: WeakKeyDictionary[Any, Callable[[Any], None]] = WeakKeyDictionary()


@contextmanager
def held_off() -> Iterator[None]:
    """Other threads' forks wait for the end of this block. Also a decorator."""
    me = threading.get_ident()
    if me in _gate.inside:
        yield
        return
    try:
        with _gate.changed:
            _gate.changed.wait_for(lambda: not _gate.forking)
            _gate.inside.add(me)
        yield
    finally:
        with _gate.changed:
            _gate.inside.discard(me)
            _gate.changed.notify_all()


class Lock:
    """A lock that a child finds free, whichever other thread held it."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._owner: int | None = None
        with _gate.changed:
            _locks.add(self)

    def __enter__(self) -> None:
        self._lock.acquire()
        self._owner = threading.get_ident()

    def __exit__(self, *error: object) -> None:
        self._owner = None
        self._lock.release()

    def _free_in_child(self) -> None:
        if self._owner != threading.get_ident():
            self._lock, self._owner = threading.Lock(), None


def close_first(holder: T, close: Callable[[T], None]) -> None:
    """Calls `close(holder)` before each fork. The holder must open its connection again when next used."""
    with _gate.changed:
        _closers[holder] = close


@cache
def watch() -> None:
    if sys.platform == "win32":
        return
    # These take locks before a fork, which a call under way may need. Later handlers run first, so ours does.
    import_module("logging")
    import_module("concurrent.futures.thread")
    os.register_at_fork(before=_before, after_in_parent=_in_parent, after_in_child=_in_child)


def _before() -> None:
    with _gate.changed:
        _gate.forking.add(threading.get_ident())
        _gate.changed.notify_all()
        _gate.changed.wait_for(lambda: _gate.inside <= _gate.forking, WAIT_SECONDS)
        closers = list(_closers.items())
    for holder, close in closers:
        close(holder)


def _in_parent() -> None:
    with _gate.changed:
        _gate.forking.discard(threading.get_ident())
        _gate.changed.notify_all()


def _in_child() -> None:
    _gate.changed = threading.Condition()
    _gate.inside &= {threading.get_ident()}
    _gate.forking.clear()
    for lock in _locks:
        lock._free_in_child()

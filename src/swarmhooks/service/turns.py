"""Requests take turns. Dozens at once would spend most of their time handing locks to each other."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

TURN_SECONDS = 0.03
"""A request that takes longer is probably waiting for something, so the next one starts beside it."""


class Turns:
    """First come, first served."""

    def __init__(self) -> None:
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
                ahead[1].wait(TURN_SECONDS)
            started.set()
            yield
        finally:
            started.set()
            finished.set()

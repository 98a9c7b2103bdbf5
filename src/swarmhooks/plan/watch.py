"""Noticing that a choice no longer holds, at a cost that does not grow with the number of plans."""

import os
import time
from collections import Counter
from itertools import cycle, islice

from swarmhooks.plan.folder import Answer
from swarmhooks.system.files import signature

_CROWD = 24
_RECENT = 4
_MAX_AN_EVENT = 500


class Watch:
    """Most files are looked at on every event. Those in a crowded folder take turns, once a second,
    unless they were saved lately or are the `followed` ones."""

    def __init__(self, answer: Answer, root: str, followed: list[str]) -> None:
        self.answer = answer
        stamps = answer.stamps
        children = Counter(map(os.path.dirname, stamps))
        crowds = tuple(
            folder + os.sep for folder, count in children.items() if count > _CROWD and folder != root
        )
        crowded = [path for path in stamps if path.startswith(crowds)]
        crowded.sort(key=lambda path: (stamps[path] or (0,))[-1])
        rest = set(crowded[:-_RECENT]).difference(followed)
        self._always = [(path, found) for path, found in stamps.items() if path not in rest]
        self._turns = cycle([(path, stamps[path]) for path in rest])
        self._count, self._due, self._checked_at = len(rest), 0.0, time.monotonic()

    def holds(self) -> bool:
        if time.time() >= self.answer.until or any(signature(path) != was for path, was in self._always):
            return False
        now = time.monotonic()
        self._due = min(self._due + (now - self._checked_at) * self._count, self._count, _MAX_AN_EVENT)
        self._checked_at, turns = now, int(self._due)
        self._due -= turns
        return all(signature(path) == was for path, was in islice(self._turns, turns))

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
_MAX_A_CALL = 12


class Watch:
    """Most files are looked at on every event. Those in a crowded folder take turns, unless they were saved
    lately or are the `followed` ones. A tool call that names the folder has them all looked at."""

    def __init__(self, answer: Answer, root: str, followed: list[str]) -> None:
        self.answer = answer
        stamps = answer.stamps
        children = Counter(map(os.path.dirname, stamps))
        crowds = tuple(
            folder + os.sep for folder, count in children.items() if count > _CROWD and folder != root
        )
        self._names = {os.path.relpath(folder, root).split(os.sep)[0].lstrip(".") for folder in crowds}
        crowded = [path for path in stamps if path.startswith(crowds)]
        crowded.sort(key=lambda path: (stamps[path] or (0,))[-1])
        rest = set(crowded[:-_RECENT]).difference(followed)
        self._always = [(path, found) for path, found in stamps.items() if path not in rest]
        self._turns = cycle([(path, stamps[path]) for path in rest])
        self._count, self._due, self._checked_at = len(rest), 0.0, time.monotonic()

    def holds(self, call: str | None) -> bool:
        if time.time() >= self.answer.until or any(signature(path) != was for path, was in self._always):
            return False
        if call and any(name in call for name in self._names):
            return self.answer.holds()
        now, most = time.monotonic(), _MAX_AN_EVENT if call is None else _MAX_A_CALL
        # Nothing needs a look more than once a second.
        self._due = min(self._due + (now - self._checked_at) * self._count, self._count, most)
        self._checked_at, turns = now, int(self._due)
        self._due -= turns
        return all(signature(path) == was for path, was in islice(self._turns, turns))

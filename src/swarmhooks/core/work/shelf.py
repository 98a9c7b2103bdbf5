"""The file texts that one session keeps in state.db: within a bound, and only while it may need them."""

from __future__ import annotations

import os
import zlib
from collections.abc import Collection, Mapping
from typing import NamedTuple

from swarmhooks.core.project import Project
from swarmhooks.core.session import Session, all_sessions
from swarmhooks.core.state import SESSION, Key, Store
from swarmhooks.core.work.baseline import Baseline, weight
from swarmhooks.system.database import Database

MAX_FILES = 300
MAX_CHARS = 2_000_000
MAX_HELD_FILES = 100
MAX_HELD_FOR_THE_GONE_CHARS = 1_000_000
_WITH_TEXT = """SELECT area, key, length(value) FROM state WHERE area>='session:' AND area<'session;'
    AND (key GLOB 'edits:*:seen:*' OR key GLOB 'edits:*:snapshot:*' OR key GLOB 'edits:*:held')
    AND value NOT GLOB '[[]null*'"""


class Seen(NamedTuple):
    baseline: Baseline = None
    surveyed: bool = False
    changed: int = 0
    """The file's time, where that proves that it still holds this."""


class Held(NamedTuple):
    """An edit that no hook has seen yet."""

    path: str
    before: Baseline
    after: Baseline
    is_late: bool = False


class Shelf:
    def __init__(self, project: Project, session: Session) -> None:
        self._database, self._state = project.database, session.state
        self.prefix = prefix = f"edits:{zlib.crc32(os.fsencode(project.worktree)):x}:"
        self.snapshot = Key(f"{prefix}snapshot:", tuple[Baseline], SESSION, __name__, masked=True)
        self._seen = Key(f"{prefix}seen:", Seen, SESSION, __name__, masked=True)
        self._held = Key(f"{prefix}held", list[Held], SESSION, __name__, masked=True)
        self._weights = Key(f"{prefix}weights", dict[str, int], SESSION, __name__)
        self._crowd = Key(f"{prefix}crowd", str, SESSION, __name__, masked=True)

    @property
    def paths(self) -> Collection[str]:
        return self._state[self._weights].keys()

    def find(self, path: str) -> Seen | None:
        return self._state.find(self._seen.of(path))

    def drop(self, path: str) -> None:
        del self._state[self._seen.of(path)]

    def put(self, files: Mapping[str, Seen]) -> None:
        """What the oldest files held becomes unknown, as far as these need the room."""
        pushed_out: list[str] = []

        def with_files(known: dict[str, int]) -> dict[str, int]:
            weights = {path: size for path, size in known.items() if path not in files}
            weights |= {path: weight(seen.baseline) for path, seen in files.items()}
            excess = sum(weights.values()) - MAX_CHARS
            pushed_out.clear()
            for path, size in list(weights.items()):
                if len(weights) > MAX_FILES or (excess > 0 and size):
                    excess -= weights.pop(path)
                    pushed_out.append(path)
            return weights

        if files:
            self._state.update(self._weights, with_files)
        for path, seen in {**files, **dict.fromkeys(pushed_out, Seen())}.items():
            self._state[self._seen.of(path)] = seen

    def hold(self, edits: list[Held]) -> None:
        if edits:
            self._state.update(self._held, lambda known: _within_bounds([*known, *edits][-MAX_HELD_FILES:]))

    @property
    def held(self) -> list[Held]:
        return self._state[self._held]

    def take_held(self) -> list[Held]:
        return self._state.take(self._held)

    def note_crowd(self, paths: list[str]) -> None:
        """Changed files that there was no room for. There may be thousands, so only a mark is kept."""
        if (marks := "".join(map(_mark, paths))) != self._state[self._crowd]:
            self._state[self._crowd] = marks

    def crowded(self, paths: list[str]) -> set[str]:
        marks = self._state[self._crowd]
        return {path for path in paths if _mark(path) in marks}

    def clear(self, *, held_too: bool) -> None:
        for key in (self._seen, self.snapshot, self._weights, self._crowd):
            self._state.clear(key)
        if held_too:
            del self._state[self._held]


def free_the_gone(database: Database) -> None:
    """Many sessions end without a word. One that comes back after all finds its files' texts unknown."""
    sessions = {f"session:{session.id}": session for session in all_sessions(database)}
    seen = {area: session.seen for area, session in sessions.items()}
    room = MAX_HELD_FOR_THE_GONE_CHARS
    for area, name, size in sorted(database.execute(_WITH_TEXT), key=lambda row: -seen.get(row[0], 0)):
        if area in sessions and sessions[area].live:
            continue
        store = Store(database, area)
        if name.split(":")[2] != "held":
            store.set(name, [None])
        elif (room := room - size) < 0:
            store.delete(name)
    database.give_space_back()


def _within_bounds(edits: list[Held]) -> list[Held]:
    room, kept = MAX_CHARS, []
    for edit in reversed(edits):
        room -= weight(edit.before) + weight(edit.after)
        kept.append(edit if room >= 0 else Held(edit.path, "", ""))
    return kept[::-1]


def _mark(path: str) -> str:
    return f"{zlib.crc32(os.fsencode(path)):08x}"

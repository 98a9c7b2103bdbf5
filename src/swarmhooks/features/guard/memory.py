"""What the guard knows of the session. It is read only once a rule has matched."""

from __future__ import annotations

import os
import sqlite3
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple

from swarmhooks.core.scope import Scope
from swarmhooks.core.state import SESSION, Key
from swarmhooks.errors import SwarmError
from swarmhooks.events import Event
from swarmhooks.features.guard.created import created_paths, missing_paths

_ASKED = Key("guard:asked:", list[str], SESSION, __name__)
_LEASES = Key("guard:leases", list[str], SESSION, __name__)
_STASHED = Key("guard:stashed", bool, SESSION, __name__)
# Without its memory the guard only asks more.
_UNREADABLE = (SwarmError, OSError, sqlite3.Error)


class Known(NamedTuple):
    created: frozenset[str] = frozenset()
    missing: frozenset[str] = frozenset()
    """Paths that its own commands were to make, and that were not there afterwards."""
    edited: tuple[str, ...] = ()
    leases: frozenset[str] = frozenset()
    """The branches to which a lease push went ahead."""
    stashed: bool = False


class Memory:
    def __init__(self, event: Event, scope: Scope) -> None:
        self._event, self._scope = event, scope
        self._asked: list[str] = []

    @cached_property
    def known(self) -> Known:
        with suppress(*_UNREADABLE):
            session, root = self._scope.session, self._scope.project.worktree
            return Known(
                frozenset(os.path.realpath(one) for one in created_paths(session) if not os.path.islink(one)),
                frozenset(map(os.path.realpath, missing_paths(session))),
                tuple(os.path.realpath(root / path) for path in session.edited_files),
                frozenset(session.state[_LEASES]),
                session.state[_STASHED],
            )
        return Known()

    def note_lease(self, branches: list[str]) -> None:
        """Kept until the call's result, by when another branch may be checked out."""
        self._asked += branches
        with suppress(*_UNREADABLE):
            self._scope.session.state[_pending(self._event)] = self._asked


def run(event: Event, scope: Scope) -> None:
    """A call that has a result went ahead."""
    if event.tool is None or event.failed:
        return
    text = event.tool.command or ""
    # An alias may stand for the push, and a tool that we do not know may have been given it.
    if "git" not in text and not (event.tool.command is None and "git " in str(event.tool.arguments)):
        return
    state = scope.session.state
    if branches := state.take(_pending(event)):
        state.update(_LEASES, lambda known: list(dict.fromkeys([*known, *branches])))
    if "git stash" in text and any(_stashes(one.argv) for one in scope.effects(event).commands):
        state[_STASHED] = True


def _stashes(argv: tuple[str, ...]) -> bool:
    return argv[:2] == ("git", "stash") and (argv[2:3] in ((), ("push",), ("save",)) or argv[2][:1] == "-")


def _pending(event: Event) -> Key[list[str]]:
    """Not every host gives its calls an id."""
    from zlib import crc32

    call = event.tool
    return _ASKED.of(call and crc32(str(call.command or call.arguments).encode(errors="replace")))

"""The files and folders that a session's calls named, which were not there before the call and were after."""

from __future__ import annotations

import os

from swarmhooks.calls.effects import MAX_FOLLOWED
from swarmhooks.core.scope import Scope
from swarmhooks.core.session import Session
from swarmhooks.core.state import SESSION, Key
from swarmhooks.events import Event, Kind

MAX_CREATED = 500

_ABSENT = Key("work:absent:", list[str], SESSION, __name__)
_CREATED = Key("work:created", list[str], SESSION, __name__)


def created_paths(session: Session) -> list[str]:
    """Absolute, oldest first. A successor does not take them over, and others may have added to a folder."""
    return session.state[_CREATED]


def run(event: Event, scope: Scope) -> None:
    if event.tool is None or not (event.tool.writes or event.tool.command):
        return
    state, key = scope.session.state, _ABSENT.of(event.tool.id or event.tool.name)
    if event.kind is Kind.AFTER_TOOL:
        if made := [path for path in state.take(key) if os.path.lexists(path)]:
            state.update(_CREATED, lambda known: list(dict.fromkeys([*known, *made]))[-MAX_CREATED:])
        return
    effects = scope.effects(event)
    # What is moved to a new name is as old as it was.
    moves = any(write.moved_from for write in event.tool.writes) or any(
        command.program.lower() in ("mv", "move-item", "rename-item") or "mv" in command.args[:1]
        for command in effects.commands
    )
    named = () if moves else effects.writes[:MAX_FOLLOWED]
    if absent := [one for path in named for one in _absent(os.path.join(event.tool.cwd, path))]:
        state[key] = absent
    elif state.find(key):
        del state[key]


def _absent(path: str) -> list[str]:
    """The path and the folders above it, as far as they do not exist."""
    absent: list[str] = []
    while not os.path.lexists(path) and path not in absent and len(absent) < MAX_FOLLOWED:
        absent.insert(0, path)
        path = os.path.dirname(path)
    return absent

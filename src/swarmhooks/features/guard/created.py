"""The files and folders that a session's calls named, which were not there before the call and were after."""

from __future__ import annotations

import os

from swarmhooks.calls.effects import MAX_FOLLOWED
from swarmhooks.calls.making import made_by
from swarmhooks.calls.shell.script import Command
from swarmhooks.core.scope import Scope
from swarmhooks.core.session import Session
from swarmhooks.core.state import SESSION, Key
from swarmhooks.events import Event, Kind

MAX_CREATED = 500

_ABSENT = Key("work:absent:", list[str], SESSION, __name__)
_CREATED = Key("work:created", list[str], SESSION, __name__)
_MISSING = Key("work:missing", list[str], SESSION, __name__)


def created_paths(session: Session) -> list[str]:
    """Absolute, oldest first. A successor does not take them over, and others may have added to a folder."""
    return session.state[_CREATED]


def missing_paths(session: Session) -> list[str]:
    """Those that a call which succeeded was to make, and that were not there after it."""
    return session.state[_MISSING]


def run(event: Event, scope: Scope) -> None:
    if event.tool is None or not (event.tool.writes or event.tool.command):
        return
    state, key = scope.session.state, _ABSENT.of(event.tool.id or event.tool.name)
    if event.kind is Kind.AFTER_TOOL:
        named = state.take(key)
        if made := [path for path in named if os.path.lexists(path)]:
            state.update(_CREATED, lambda known: _newest(known, made))
        if len(made) < len(named) and not event.failed:
            state.update(_MISSING, lambda known: _newest(known, [one for one in named if one not in made]))
        return
    effects = scope.effects(event)
    # What is moved to a new name is as old as it was, and the folder that it lands in is no longer all new.
    moved = [write.path for write in event.tool.writes if write.moved_from]
    for command in effects.commands:
        if command.program == "mv" or command.args[:1] == ("mv",):
            moved += _brought(command, state[_CREATED])
    if moved:
        state.update(_CREATED, lambda known: [one for one in known if not _holds_any(one, moved)])
    by_shell = (os.path.normpath(path) for command in effects.commands for path in made_by(command))
    by_tool = (write.path for write in event.tool.writes if not write.deleted)
    named = [] if moved else [*by_tool, *by_shell][:MAX_FOLLOWED]
    if absent := [one for path in named for one in _absent(os.path.join(event.tool.cwd, path))]:
        state[key] = absent
    elif state.find(key):
        del state[key]


def _newest(known: list[str], paths: list[str]) -> list[str]:
    return list(dict.fromkeys([*known, *paths]))[-MAX_CREATED:]


def _brought(command: Command, created: list[str]) -> list[str]:
    """Where a move puts files, unless the session made them all."""
    sources = [access.path for access in command.files if access.mode == "delete"]
    if all(any(_holds_any(one, [source]) for one in created) for source in sources):
        return []
    return [access.path for access in command.files if access.mode == "write"]


def _holds_any(folder: str, paths: list[str]) -> bool:
    return any(os.path.join(path, "").startswith(os.path.join(folder, "")) for path in paths)


def _absent(path: str) -> list[str]:
    """The path and the folders above it, as far as they do not exist."""
    absent: list[str] = []
    while not os.path.lexists(path) and path not in absent and len(absent) < MAX_FOLLOWED:
        absent.insert(0, path)
        path = os.path.dirname(path)
    return absent

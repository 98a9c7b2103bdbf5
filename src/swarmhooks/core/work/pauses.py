"""Pauses: the moments at which work is no longer half-way, so that a fault which still stands is one."""

from __future__ import annotations

from typing import NamedTuple

from swarmhooks.calls.effects import Effects
from swarmhooks.core.feature import ENDS
from swarmhooks.core.scope import Scope
from swarmhooks.core.session import Session
from swarmhooks.core.work.checks import ran_check
from swarmhooks.events import Event, Kind


class Pause(NamedTuple):
    moved_to: frozenset[str] = frozenset()
    """The files just edited, where that is all the pause is: work on these goes on."""
    ends_turn: bool = False
    """The agent reads no more, so what is left is for the person, or for a subagent's parent."""

    def covers(self, path: str) -> bool:
        return path not in self.moved_to


def pause_at(event: Event, scope: Scope) -> Pause | None:
    """A check, a commit, a tick, the end of a turn, or an edit, which is a pause for all other files."""
    if event.kind in ENDS:
        return Pause(ends_turn=True)
    if scope.ticked:
        return Pause()
    if event.kind is not Kind.AFTER_TOOL:
        return None
    effects = scope.effects(event)
    if ran_check(scope) or _commits(effects):
        return Pause()
    moved_to = _named_edits(event, scope)
    return Pause(moved_to) if moved_to else None


def _named_edits(event: Event, scope: Scope) -> frozenset[str]:
    """The files that this call named and changed. `scope.edits` also has what earlier commands did."""
    if not (scope.edits and event.tool):
        return frozenset()
    named = set(map(scope.project.relative, scope.effects(event).own_writes))
    return frozenset(edit.path for edit in scope.edits if edit.path in named)


def heir(scope: Scope) -> Session | None:
    """Who takes over what still waits when this agent's turn ends."""
    return scope.session.find(scope.session.parent_id)


def _commits(effects: Effects) -> bool:
    if not effects.git:
        return False
    from swarmhooks.calls.shell.git import read_git

    return any((git := read_git(command)) and git.subcommand == "commit" for command, _ in effects.by_command)

"""Works out what the agent really changed, for the hooks that follow."""

from __future__ import annotations

import os
import re
import time
from dataclasses import replace
from functools import partial

from swarmhooks.calls.effects import Effects
from swarmhooks.calls.git_effects import GitEffect
from swarmhooks.core.scope import FileEdit, Scope
from swarmhooks.core.state import SESSION, Key
from swarmhooks.core.work import code_changes
from swarmhooks.core.work.keeping import Keeping
from swarmhooks.core.work.ledger import Ledger
from swarmhooks.core.work.shelf import free_the_gone
from swarmhooks.events import Event, Kind, Outcome, ToolCall, Write
from swarmhooks.system.git import GitError
from swarmhooks.system.git_head import index_bytes, is_mid_merge

MAX_FILES_A_CALL = 50
SWEEP_EVERY_COMMANDS = 10
SURVEY_EVERY_SECONDS = 30
MAX_QUICK_INDEX_BYTES = 200_000
"""About 2,000 files. Past that, `git status` takes longer than starting a process to run it."""

_LINE_ENDS = (r"\n", r"\\n|\n|'", r'\\n|\n|"')
"""In a here-document, in single quotes and in double quotes."""

_TIDYING = (Kind.SESSION_END, Kind.SUBAGENT_STOP, Kind.RUN_END)

_STARTED = Key("edits:started:", int, SESSION, __name__)
_LAST_EVENT = Key("edits:last_event", int, SESSION, __name__)
_SWEPT = Key("edits:swept", tuple[float, int], SESSION, __name__)
"""When, and at which tool call."""
_ANNOUNCED = Key("edits:announced", bool, SESSION, __name__)


def run(event: Event, scope: Scope) -> Outcome | None:
    ledger = Ledger(scope.project, scope.session, Keeping.configured(scope.project.worktree, scope.config))
    if event.kind is Kind.BEFORE_TOOL and event.tool:
        _before_tool(scope.effects(event), scope, ledger)
    elif event.kind is Kind.AFTER_TOOL and event.tool:
        _publish(scope, ledger, _after_tool(scope.effects(event), scope, ledger))
    elif event.kind in (Kind.SESSION_END, Kind.SUBAGENT_STOP):
        _at_the_end(event, scope, ledger)
    else:
        _between_turns(event, scope, ledger)
    if scope.session.is_new or event.kind in _TIDYING:
        scope.defer(partial(free_the_gone, scope.project.database))
    return None


def _at_the_end(event: Event, scope: Scope, ledger: Ledger) -> None:
    """A session may be resumed, so a last sweep holds what its commands changed, and then frees the rest."""
    del scope.session.state[_SWEPT]
    for_good = event.kind is Kind.SUBAGENT_STOP
    if ledger.windows and not for_good:
        _sweep_soon(scope, ledger, ledger.now())
    else:
        ledger.forget(for_good=for_good)


def _before_tool(effects: Effects, scope: Scope, ledger: Ledger) -> None:
    if effects.brings_work and ledger.windows:
        _sweep_now(scope, ledger, ledger.now(), at_once=False)
    named = _named(effects, scope)
    for path in named:
        ledger.before_write(path)
    if _needs_window(effects):
        scope.session.state[_started(effects.call)] = ledger.now()
    elif not named:
        scope.session.state[_ANNOUNCED] = True


def _after_tool(effects: Effects, scope: Scope, ledger: Ledger) -> list[FileEdit]:
    tool, state, now = effects.call, scope.session.state, ledger.now()
    mixed = set(map(scope.project.relative, effects.mixed_writes))
    edits = [
        _spelled_part(edit, tool.command or "") if path in mixed else edit
        for path, write in _named(effects, scope).items()
        if (edit := ledger.after_write(path, write))
    ]
    if not state.find(_ANNOUNCED):  # No snapshot will be taken, so what the agent reads must do.
        for path in filter(None, map(scope.project.relative, tool.reads[:MAX_FILES_A_CALL])):
            ledger.after_read(path)
    waiting = 0
    if _needs_window(effects):
        # A conflict leaves the other side's work uncommitted, where it would pass for the agent's.
        if not (effects.brings_work and is_mid_merge(scope.project.worktree)):
            waiting = ledger.add_window(state.find(_started(tool)) or state[_LAST_EVENT] or now, now)
        del state[_started(tool)]
    state[_LAST_EVENT] = now
    # What a command still running has changed must not be noted as someone else's.
    settled = min([now, *(started - 1 for started in state.items(_STARTED).values())])
    if mixed and ledger.windows:
        _sweep_now(scope, ledger, settled, at_once=True)
    elif scope.ticked and ledger.windows:
        _sweep_at_a_tick(scope, ledger, settled)
    elif effects.brings_work or waiting >= SWEEP_EVERY_COMMANDS:
        _sweep_soon(scope, ledger, settled)
    return edits


def _between_turns(event: Event, scope: Scope, ledger: Ledger) -> None:
    """People edit between turns, so this is when their changes are noted."""
    state, now = scope.session.state, ledger.now()
    swept_at, calls = state[_SWEPT] or (0, 0)
    stale = calls != scope.session.tool_calls or time.time() - swept_at > SURVEY_EVERY_SECONDS
    state[_LAST_EVENT] = now
    if scope.ticked and ledger.windows:
        _sweep_at_a_tick(scope, ledger, now)
    elif ledger.windows and event.kind is Kind.RUN_END and not ledger.is_vast:
        # The edits wait for the agent's next turn, but that they are unchecked is for the person, now.
        state[_SWEPT] = (time.time(), scope.session.tool_calls)
        _sweep_now(scope, ledger, now, at_once=False)
        code_changes.note_found(scope, ledger.peek_held())
    elif ledger.windows or (stale and event.kind is not Kind.RUN_END):
        state[_SWEPT] = (time.time(), scope.session.tool_calls)
        _sweep_soon(scope, ledger, now)
    if event.kind is Kind.PROMPT:
        state.clear(_STARTED)
        _publish(scope, ledger, [])


def _sweep_soon(scope: Scope, ledger: Ledger, now: int) -> None:
    """A long one gets a process of its own: in the resident one, it would slow every agent's hooks."""
    is_quick = scope.replies_first or index_bytes(scope.project.worktree) <= MAX_QUICK_INDEX_BYTES
    if is_quick and not ledger.is_vast:
        scope.defer(partial(ledger.sweep, now))
    else:
        scope.defer(partial(ledger.sweep_in_background, now))


def _sweep_at_a_tick(scope: Scope, ledger: Ledger, now: int) -> None:
    if ledger.is_vast:
        scope.defer(partial(ledger.sweep_in_background, now, is_late=True))
    else:
        _sweep_now(scope, ledger, now, at_once=True)


def _sweep_now(scope: Scope, ledger: Ledger, now: int, *, at_once: bool) -> None:
    try:
        ledger.sweep(now, at_once=at_once)
    except GitError as error:
        scope.report(f"{error}; files changed through the shell were not checked")


def _publish(scope: Scope, ledger: Ledger, edits: list[FileEdit]) -> None:
    merged: dict[str, FileEdit] = {}
    for edit in (*ledger.take_held(), *edits):
        first = merged.get(edit.path, edit)
        # One that is known only by name has no text to join: it would read as a whole file's change.
        joins = FileEdit(edit.path, "", "") not in (first, edit)
        merged[edit.path] = replace(first, after=edit.after) if joins else edit
    scope.edits = list(merged.values())
    scope.session.note_edited(list(merged))


def _started(tool: ToolCall) -> Key[int]:
    return _STARTED.of(tool.id or tool.name)


def _needs_window(effects: Effects) -> bool:
    """A sweep tells a new HEAD from edits on top of it, but not one uncommitted change from another."""
    return effects.may_write_more and GitEffect.REPLACES not in effects.git


def _named(effects: Effects, scope: Scope) -> dict[str, Write | None]:
    """The files to compare with a snapshot. One that git may change too is left to a sweep, if one comes."""
    swept = set(effects.mixed_writes if _needs_window(effects) else ())
    return {
        relative: write
        for path, write in list(effects.own_writes.items())[:MAX_FILES_A_CALL]
        if path not in swept
        and (relative := scope.project.relative(path))
        and (write or not os.path.isdir(scope.project.worktree / relative))
    }


def _spelled_part(edit: FileEdit, command: str) -> FileEdit:
    """Where git may have changed the file too, the agent's lines are the new ones that its command holds."""
    old = set((edit.before or "").splitlines())
    spelled = {part.strip() for ends in _LINE_ENDS for part in re.split(ends, command)}
    lines = (edit.after or "").splitlines(keepends=True)
    others = (line for line in lines if line.rstrip("\r\n") in old or line.strip() not in spelled)
    return FileEdit(edit.path, "".join(others), edit.after) if edit.after else edit

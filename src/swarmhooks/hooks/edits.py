"""Works out what the agent really changed, for the hooks that follow."""

from __future__ import annotations

import os
import time
from collections.abc import Mapping
from functools import partial
from typing import NamedTuple

from swarmhooks.analysis.shell import Command, analyse_call
from swarmhooks.context.ledger import Ledger
from swarmhooks.context.scope import FileEdit, Scope
from swarmhooks.events import Event, Kind, Outcome, ToolCall, Write
from swarmhooks.project.git import GitError
from swarmhooks.project.git_head import index_bytes

MAX_FILES_A_CALL = 50
SWEEP_EVERY_COMMANDS = 10
SURVEY_EVERY_SECONDS = 30
MAX_QUICK_INDEX_BYTES = 200_000
"""About 2,000 files. Past that, `git status` takes longer than starting a process to run it."""

# These change no file, or none but those that the command line names.
_PLAIN_PROGRAMS = frozenset(
    """ls cat head tail grep rg wc pwd cd echo printf which true test sleep sort cut diff stat tree
    mkdir""".split()
)
_READING_GIT = frozenset(
    "status log diff show blame grep branch add commit push fetch rev-parse ls-files".split()
)
_REPLACING_GIT = frozenset(
    "checkout switch restore stash pull merge rebase reset revert cherry-pick bisect".split()
)


class Reach(NamedTuple):
    """What a call can change."""

    named: dict[str, Write | None]
    anything: bool = False
    brings_other_work: bool = False
    """Git replaces files with versions that the agent did not write."""


def run(event: Event, scope: Scope) -> Outcome | None:
    ledger = Ledger(scope.project, scope.session)
    if event.kind is Kind.BEFORE_TOOL and event.tool:
        _before_tool(event.tool, event.env, scope, ledger)
    elif event.kind is Kind.AFTER_TOOL and event.tool:
        _publish(scope, ledger, _after_tool(event.tool, event.env, scope, ledger))
    elif event.kind in (Kind.SESSION_END, Kind.SUBAGENT_STOP):
        ledger.forget()
        scope.session.state.delete("edits:swept")
    else:
        _between_turns(event, scope, ledger)
    return None


def _before_tool(tool: ToolCall, env: Mapping[str, str], scope: Scope, ledger: Ledger) -> None:
    reach = _reach(tool, env, scope)
    if reach.brings_other_work and ledger.windows:
        _sweep_now(scope, ledger, ledger.now())
    for path in reach.named:
        ledger.before_write(path)
    if reach.anything:
        scope.session.state.set(_started(tool), ledger.now())
    elif not reach.named:
        scope.session.state.set("edits:announced", True)


def _after_tool(tool: ToolCall, env: Mapping[str, str], scope: Scope, ledger: Ledger) -> list[FileEdit]:
    state, now = scope.session.state, ledger.now()
    reach = _reach(tool, env, scope)
    edits = [edit for path, write in reach.named.items() if (edit := ledger.after_write(path, write))]
    if not state.get("edits:announced"):  # No snapshot will be taken, so what the agent reads must do.
        for path in filter(None, map(scope.project.relative, tool.reads[:MAX_FILES_A_CALL])):
            ledger.after_read(path)
    waiting = 0
    if reach.anything:
        waiting = ledger.add_window(state.get(_started(tool)) or state.get("edits:last_event", now), now)
        state.delete(_started(tool))
    state.set("edits:last_event", now)
    # What a command still running has changed must not be noted as someone else's.
    settled = min([now, *(started - 1 for started in state.items("edits:started:").values())])
    if scope.ticked and ledger.windows:
        _sweep_now(scope, ledger, settled)
    elif reach.brings_other_work or waiting >= SWEEP_EVERY_COMMANDS:
        _sweep_soon(scope, ledger, settled)
    return edits


def _between_turns(event: Event, scope: Scope, ledger: Ledger) -> None:
    """People edit between turns, so this is when their changes are noted."""
    state, now = scope.session.state, ledger.now()
    swept_at, calls = state.get("edits:swept", (0, 0))
    stale = calls != scope.session.tool_calls or time.time() - swept_at > SURVEY_EVERY_SECONDS
    state.set("edits:last_event", now)
    if scope.ticked and ledger.windows:
        _sweep_now(scope, ledger, now)
    elif ledger.windows or (stale and event.kind is not Kind.RUN_END):
        state.set("edits:swept", (time.time(), scope.session.tool_calls))
        _sweep_soon(scope, ledger, now)
    if event.kind is Kind.PROMPT:
        state.clear("edits:started:")
        _publish(scope, ledger, [])


def _sweep_soon(scope: Scope, ledger: Ledger, now: int) -> None:
    if scope.replies_first or index_bytes(scope.project.worktree) <= MAX_QUICK_INDEX_BYTES:
        scope.defer(partial(ledger.sweep, now))
    else:
        scope.defer(partial(ledger.sweep_in_background, now))


def _sweep_now(scope: Scope, ledger: Ledger, now: int) -> None:
    try:
        ledger.sweep(now)
    except GitError as error:
        scope.report(f"{error}; files changed through the shell were not checked")


def _publish(scope: Scope, ledger: Ledger, edits: list[FileEdit]) -> None:
    merged: dict[str, FileEdit] = {}
    for edit in (*ledger.take_held(), *edits):
        merged[edit.path] = FileEdit(edit.path, merged.get(edit.path, edit).before, edit.after)
    scope.edits = list(merged.values())
    scope.session.note_edited(list(merged))


def _started(tool: ToolCall) -> str:
    return f"edits:started:{tool.id or tool.name}"


def _reach(tool: ToolCall, env: Mapping[str, str], scope: Scope) -> Reach:
    paths: dict[str, Write | None] = {write.moved_from: None for write in tool.writes if write.moved_from}
    paths |= {write.path: write for write in tool.writes}
    anything = bool(tool.delegation or tool.mentions)
    if tool.command is not None:
        script = analyse_call(tool, env)
        if any(map(_brings_other_work, script.commands)):
            return Reach({}, brings_other_work=True)
        paths = dict.fromkeys(script.writes) | paths
        anything = bool(script.writes) or not script.commands or not all(map(_is_plain, script.commands))
    named = {
        relative: write
        for path, write in list(paths.items())[:MAX_FILES_A_CALL]
        if (relative := scope.project.relative(path))
        and (write or not os.path.isdir(scope.project.worktree / relative))
    }
    return Reach(named, anything)


def _is_plain(command: Command) -> bool:
    return command.program in _PLAIN_PROGRAMS or (
        command.program == "git" and not _READING_GIT.isdisjoint(command.args[:1])
    )


def _brings_other_work(command: Command) -> bool:
    only_names_a_branch = len(command.args) == 3 and command.args[1] in ("-b", "-c")
    return (
        command.program == "git"
        and not _REPLACING_GIT.isdisjoint(command.args[:3])
        and not _is_plain(command)
        and not only_names_a_branch
    )

"""Works out what the agent really changed, for the hooks that follow."""

from __future__ import annotations

import os
import re
import time
from collections.abc import Mapping
from functools import partial
from typing import NamedTuple

from swarmhooks.analysis.finding import Site
from swarmhooks.analysis.shell import Command, Script, analyse_call
from swarmhooks.analysis.shell.git import read_git
from swarmhooks.analysis.shell.git_aliases import expand_aliases
from swarmhooks.analysis.shell.git_effects import GitEffect, git_effect
from swarmhooks.context.ledger import Ledger
from swarmhooks.context.scope import FileEdit, Scope
from swarmhooks.events import Event, Kind, Outcome, ToolCall, Write
from swarmhooks.project.git import GitError, git
from swarmhooks.project.git_head import index_bytes, is_mid_merge
from swarmhooks.project.keeping import Keeping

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
_APPENDS = re.compile(r">>|\s-a\b|--append|add-content", re.IGNORECASE)
_HUNK = re.compile(r"@@ -\d")
_LINE_ENDS = (r"\n", r"\\n|\n|'", r'\\n|\n|"')
"""In a here-document, in single quotes and in double quotes."""


class Reach(NamedTuple):
    """What a call can change."""

    named: dict[str, Write | None]
    anything: bool = False
    brings_other_work: bool = False
    """Git replaces files with versions that the agent did not write."""
    mixed: frozenset[str] = frozenset()
    """Files that may end up with both that work and the agent's. A sweep parts the two where it can."""


def run(event: Event, scope: Scope) -> Outcome | None:
    ledger = Ledger(scope.project, scope.session, Keeping.configured(scope.project.worktree, scope.config))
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
    edits = [_spelled_part(edit, tool.command or "") if edit.path in reach.mixed else edit for edit in edits]
    if not state.get("edits:announced"):  # No snapshot will be taken, so what the agent reads must do.
        for path in filter(None, map(scope.project.relative, tool.reads[:MAX_FILES_A_CALL])):
            ledger.after_read(path)
    waiting = 0
    if reach.anything:
        # A conflict leaves the other side's work uncommitted, where it would pass for the agent's.
        if not (reach.brings_other_work and is_mid_merge(scope.project.worktree)):
            waiting = ledger.add_window(state.get(_started(tool)) or state.get("edits:last_event", now), now)
        state.delete(_started(tool))
    state.set("edits:last_event", now)
    # What a command still running has changed must not be noted as someone else's.
    settled = min([now, *(started - 1 for started in state.items("edits:started:").values())])
    if (scope.ticked or reach.mixed) and ledger.windows:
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
        first = merged.get(edit.path, edit)
        # One that is known only by name has no text to join: it would read as a whole file's change.
        joins = FileEdit(edit.path, "", "") not in (first, edit)
        merged[edit.path] = FileEdit(edit.path, first.before, edit.after) if joins else edit
    scope.edits = list(merged.values())
    scope.session.note_edited(list(merged))


def _started(tool: ToolCall) -> str:
    return f"edits:started:{tool.id or tool.name}"


def _reach(tool: ToolCall, env: Mapping[str, str], scope: Scope) -> Reach:
    paths: dict[str, Write | None] = {write.moved_from: None for write in tool.writes if write.moved_from}
    paths |= {write.path: write for write in tool.writes}
    anything = bool(tool.delegation or tool.mentions)
    brought: set[GitEffect] = set()
    mixed: list[str] = []
    if tool.command is not None:
        script = analyse_call(tool, env)
        aliased = [
            command for part in expand_aliases(script, Site((), env, _ask_git)) for command in part.commands
        ]
        effects = [(command, _brought_by(command, tool.command)) for command in (*script.commands, *aliased)]
        brought = {effect for _, effect in effects if effect}
        own = Script(tuple(command for command, effect in effects if not effect))
        paths = dict.fromkeys(own.writes) | paths
        if brought:
            mixed = [path for path in own.writes if path in own.reads or _APPENDS.search(tool.command)]
        anything = bool(own.writes) or not script.commands or not all(map(_is_plain, own.commands))
    named = {
        relative: write
        for path, write in list(paths.items())[:MAX_FILES_A_CALL]
        if (relative := scope.project.relative(path))
        and (write or not os.path.isdir(scope.project.worktree / relative))
    }
    # A sweep tells a new HEAD from edits on top of it, but not one uncommitted change from another.
    anything = anything and brought <= {GitEffect.CHECKS_OUT}
    both = frozenset(filter(None, map(scope.project.relative, mixed)))
    if anything and both:
        named = {path: write for path, write in named.items() if path not in both}
    return Reach(named, anything, bool(brought), both)


def _is_plain(command: Command) -> bool:
    effect = git_effect(command)
    return not effect.changes_files if effect else command.program in _PLAIN_PROGRAMS


def _brought_by(command: Command, line: str) -> GitEffect | None:
    """How the command puts text that the agent did not write into the work tree, if it does."""
    effect = git_effect(command)
    if effect is GitEffect.PATCHES and _HUNK.search(line):
        return None
    if effect and effect.changes_files:
        return effect
    call = read_git(command)
    exports = call and call.subcommand in ("show", "cat-file") and Script((command,)).writes
    return GitEffect.REPLACES if exports else None


def _spelled_part(edit: FileEdit, command: str) -> FileEdit:
    """Where git may have changed the file too, the agent's lines are the new ones that its command holds."""
    old = set((edit.before or "").splitlines())
    spelled = {part.strip() for ends in _LINE_ENDS for part in re.split(ends, command)}
    lines = (edit.after or "").splitlines(keepends=True)
    others = (line for line in lines if line.rstrip("\r\n") in old or line.strip() not in spelled)
    return FileEdit(edit.path, "".join(others), edit.after) if edit.after else edit


def _ask_git(cwd: str, *args: str) -> str:
    try:
        return git(cwd, *args, timeout=1).decode(errors="replace").strip()
    except (GitError, UnicodeError):
        return ""

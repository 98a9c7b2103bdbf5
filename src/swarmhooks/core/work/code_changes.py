"""Notes when each code file last changed, to be held against when a check last ran."""

from __future__ import annotations

import os
import re
import time
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from functools import partial

from swarmhooks.core.scope import FileEdit, Scope
from swarmhooks.core.state import SESSION, Key
from swarmhooks.core.work.checks import CHANGED, RUNS, CheckRun, lineage
from swarmhooks.events import Event
from swarmhooks.system.file_kinds import is_code

MAX_CHANGED_FILES = 200

# Formatters move white space and lines, and add or drop these marks.
_SUBSTANCE = re.compile(r"""\w+|[^\w\s'",;()\\]""")

_MADE = Key("checks:made", list[str], SESSION, __name__)


def note(event: Event, scope: Scope) -> None:
    named = set(map(scope.project.relative, scope.effects(event).writes))
    changed = {
        edit.path: time.time() if edit.path in named else _modified(scope, edit.path)
        for edit in scope.edits
        if is_code(edit.path)
    }
    if not changed:
        return
    root = scope.project.worktree
    gone = {(root / edit.path).as_posix() for edit in scope.edits if edit.after is None}
    # A scratch file that was made and removed leaves nothing to check.
    made = {edit.path for edit in scope.edits if edit.before is None}
    removed = {edit.path for edit in scope.edits if edit.after is None}
    for session in lineage(scope.session):
        scratch = removed & set(session.state[_MADE])
        if made:
            session.state.update(_MADE, lambda known: [*known, *made][-MAX_CHANGED_FILES:])
        session.state.update(CHANGED, partial(_with_changes, changed, scratch))
        if gone:
            session.state.update(RUNS, lambda runs: [run for run in runs if not _is_of(run, gone)])


def note_again(scope: Scope, written: Sequence[str]) -> None:
    """For the files that a command line wrote after its last check."""
    later = set(map(scope.project.relative, written))
    if changed := {
        edit.path: time.time() for edit in scope.edits if edit.path in later and is_code(edit.path)
    }:
        for session in lineage(scope.session):
            session.state.update(CHANGED, partial(_with_changes, changed, set()))


def note_found(scope: Scope, edits: Sequence[FileEdit]) -> None:
    """For what programs changed and no hook has seen yet. A formatter leaves nothing to check."""
    if changed := {
        edit.path: _modified(scope, edit.path) for edit in edits if is_code(edit.path) and not is_layout(edit)
    }:
        for session in lineage(scope.session):
            session.state.update(CHANGED, partial(_with_changes, changed, set()))


def is_layout(edit: FileEdit) -> bool:
    if not (edit.before and edit.after):
        return False
    old, new = Counter(edit.before.split("\n")), Counter(edit.after.split("\n"))
    gone, come = (sorted(_SUBSTANCE.findall("\n".join(lines.elements()))) for lines in (old - new, new - old))
    return gone == come


def _with_changes(
    changed: dict[str, float], scratch: set[str], known: list[tuple[str, float]]
) -> list[tuple[str, float]]:
    merged = sorted((dict(known) | changed).items(), key=lambda entry: entry[1])
    return [entry for entry in merged if entry[0] not in scratch][-MAX_CHANGED_FILES:]


def _is_of(run: CheckRun, files: set[str]) -> bool:
    from swarmhooks.calls.check_cover import places

    return all(place.partition("::")[0] in files for place in places(run.check))


def _modified(scope: Scope, path: str) -> float:
    """An edit that a program made is found late, perhaps after the check that followed it."""
    full = scope.project.worktree / path
    for place in (full, *full.parents):
        with suppress(OSError, ValueError):
            return min(os.stat(place).st_mtime, time.time())
    return time.time()

"""Tells the user about each problem once, however many events run into it."""

from __future__ import annotations

import time
from contextlib import suppress
from dataclasses import replace

from swarmhooks.core.scope import Scope
from swarmhooks.core.state import SESSION, Key, Store
from swarmhooks.events import Event, Outcome
from swarmhooks.system.folders import project_state_dir
from swarmhooks.text.display import one_line, printable
from swarmhooks.text.keys import key_of

_QUIET_SECONDS = 3600
_MAX_LATE = 10
_reported_here: dict[str, float] = {}

_LATE = Key("late_notices", list[str], SESSION, __name__)
_REPORTED = Key("reported:", bool, SESSION, __name__)


def run(event: Event, scope: Scope) -> Outcome | None:
    database = scope.project.database
    if database.problem:
        scope.report(database.problem)
        database.problem = None
    late = _reports(event, scope).take(_LATE)
    if late or scope.problems or scope.outcome.notices:
        lines = (*map(printable, scope.outcome.notices), *late, *fresh_lines(event, scope))
        scope.outcome = replace(scope.outcome, notices=lines)
    return None


def report_late(event: Event, scope: Scope) -> None:
    """For deferred work. Where the reply has left already, the session's next one tells the user."""
    if not scope.replies_first:
        run(event, scope)
    elif lines := fresh_lines(event, scope):
        _reports(event, scope).update(_LATE, lambda late: [*late, *lines][-_MAX_LATE:])


def _reports(event: Event, scope: Scope) -> Store:
    return Store(scope.project.database, f"session:{scope.session.parent_id or event.session_id}", SESSION)


def fresh_lines(event: Event, scope: Scope) -> list[str]:
    fresh = [problem for problem in scope.problems if _is_first_report(problem, event, scope)]
    for problem in fresh:
        scope.project.log_error(problem)
    # A problem's first line says it all; a traceback may follow for the log.
    return [one_line(problem.partition("\n")[0]) for problem in fresh]


def _is_first_report(problem: str, event: Event, scope: Scope) -> bool:
    key = key_of(problem.partition("\n")[0])
    if not scope.project.database.in_memory:
        return _reports(event, scope).claim(_REPORTED.of(key))
    # With no state to remember it in, a marker among the user's files keeps the peace for a while.
    marker = project_state_dir(event.env, scope.project.root) / f"reported-{key}"
    last = _reported_here.get(str(marker), 0.0)
    with suppress(OSError):
        last = max(last, marker.stat().st_mtime)
    if time.time() - last < _QUIET_SECONDS:
        return False
    _reported_here[str(marker)] = time.time()
    with suppress(OSError):
        marker.parent.mkdir(parents=True, exist_ok=True)
        marker.touch()
    return True

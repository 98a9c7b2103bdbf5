"""Each check's last result in a session, and the code that changed since. `check_watch` writes them."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from swarmhooks.core.state import PROJECT, SESSION, Key

if TYPE_CHECKING:
    from swarmhooks.calls.check_table import CheckKind
    from swarmhooks.calls.checks import Check, Started
    from swarmhooks.core.scope import Scope
    from swarmhooks.core.session import Session
    from swarmhooks.events import Event

_MAX_ANCESTORS = 8
_WRITER = "swarmhooks.core.work.check_watch"


class CheckRun(NamedTuple):
    command: str
    """As it can be run again from the project's root, without pipes."""
    kind: CheckKind
    tool: str
    scope: list[str]
    cwd: str
    at: float
    failures: int = 0
    """Runs in a row. None of them where the last one passed."""
    output: str = ""
    """The lines that say why it failed."""

    @property
    def check(self) -> Check:
        from swarmhooks.calls.checks import Check

        return Check(self.kind, self.tool, tuple(self.scope), self.cwd)


RUNS = Key("checks:runs", list[CheckRun], SESSION, _WRITER)
CHECKED_AT = Key("checks:at", float, SESSION, _WRITER)
CHANGED = Key("checks:changed", list[tuple[str, float]], SESSION, "swarmhooks.core.work.code_changes")
"""Code files, each with when it was last edited."""
USED_HERE = Key("checks:used", list[CheckRun], PROJECT, _WRITER)
"""The checks that any session ran, latest last."""


def lineage(session: Session | None) -> Iterator[Session]:
    """A subagent's work counts for those it works for."""
    for _ in range(_MAX_ANCESTORS):
        if session is None:
            return
        yield session
        session = session.find(session.parent_id)


def check_runs(session: Session) -> list[CheckRun]:
    """Latest last. A subagent's are among its parent's."""
    return session.state[RUNS]


def failing_checks(session: Session) -> list[CheckRun]:
    """Latest last. Checks that failed as one command line are listed once."""
    return list({run.command: run for run in check_runs(session) if run.failures}.values())


def changed_since(session: Session, run: CheckRun) -> list[str]:
    return code_changed(session, run.at)


def unchecked_files(session: Session) -> list[str]:
    """The code that was edited after the last check of any kind."""
    return code_changed(session, session.state[CHECKED_AT])


def code_changed(session: Session, since: float) -> list[str]:
    return [path for path, at in session.state[CHANGED] if at > since]


def started_checks(event: Event, scope: Scope) -> tuple[Started, ...]:
    """The checks in the event's call, the project's own among them."""
    return scope.effects(event).started_checks(scope.config.check_commands) if event.tool else ()


def ran_check(scope: Scope) -> bool:
    """Whether this event brings a check's result."""
    return scope.ran_check

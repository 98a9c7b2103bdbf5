"""Remembers the commands that are failing, and how each check came out."""

from __future__ import annotations

from collections.abc import Iterable

from swarmhooks.calls.effects import Effects
from swarmhooks.core.scope import Scope
from swarmhooks.core.session import FAILING, FailingCommand, Session
from swarmhooks.core.state import SESSION, Key
from swarmhooks.core.work import check_watch
from swarmhooks.core.work.checks import check_runs, failing_checks
from swarmhooks.core.work.keeping import Keep, keep_of_written, shows_private_file
from swarmhooks.core.work.record import Failure
from swarmhooks.events import Event, Outcome
from swarmhooks.text.scrubbing import scrub, without_echoes, without_heredocs

MAX_FAILING_COMMANDS = 10
_MAX_COMMAND_CHARS = 500
_MAX_OUTPUT_CHARS = 400
# These exit non-zero to answer a question, which is no failure worth remembering.
_QUERIES = frozenset("grep rg egrep fgrep diff cmp test [ which command type ls cat".split())
_AROUND_QUERIES = frozenset(
    ["", *"cd pwd echo printf true head tail wc sort uniq cut tr sed awk find".split()]
)

_MIRRORED = Key("failing_checks", list[str], SESSION, __name__)


def run(event: Event, scope: Scope) -> Outcome | None:
    check_watch.observe(event, scope)
    state = scope.session.state
    if not (scope.ran_check or event.failed or (event.tool and state[FAILING])):
        return None
    command = _as_stored(event, scope)
    if scope.ran_check:
        _mirror_checks(scope, command)
    elif command and event.failed:
        if not _only_asks(scope.effects(event)):
            output = "" if shows_private_file(event, scope) else event.text
            state.update(FAILING, lambda failing: _with_failure(failing, command, output))
    elif command and any(entry.command == command for entry in state[FAILING]):
        state.update(FAILING, lambda failing: [entry for entry in failing if entry.command != command])
    return None


def inherit(earlier: Session, failures: Iterable[Failure], scope: Scope) -> None:
    """Its checks come as runs, so that they also stop failing when they pass under another name."""
    check_watch.inherit(earlier, scope.session)
    checks = {run.command for run in check_runs(scope.session)}
    others = (one for one in failures if one.command not in checks)
    scope.session.state[FAILING] = [FailingCommand(one.command, one.output, 1) for one in others]


def _mirror_checks(scope: Scope, command: str) -> None:
    """A check is failing by its last result, however each run was spelled."""
    checks = [FailingCommand(run.command, run.output, run.failures) for run in failing_checks(scope.session)]
    state = scope.session.state
    with scope.project.database.transaction():
        stale = {command, *state[_MIRRORED], *(entry.command for entry in checks)}
        others = [entry for entry in state[FAILING] if entry.command not in stale]
        state[FAILING] = [*others, *checks][-MAX_FAILING_COMMANDS:]
        state[_MIRRORED] = [entry.command for entry in checks]


def _as_stored(event: Event, scope: Scope) -> str:
    """The command as state.db will hold it, so that a later run of it is recognised."""
    command = ((event.tool and event.tool.command) or "").strip()[: 8 * _MAX_COMMAND_CHARS]
    keep = keep_of_written(event, scope) if command else Keep.TEXT
    command = command if keep is Keep.TEXT else without_heredocs(command)
    command = without_echoes(command) if keep is Keep.NAME else command
    return str(scrub(scrub(command)[:_MAX_COMMAND_CHARS]))


def _only_asks(effects: Effects) -> bool:
    programs = {command.program for command in effects.commands if not command.wraps} - _AROUND_QUERIES
    return bool(programs) and programs <= _QUERIES


def _with_failure(failing: list[FailingCommand], command: str, output: str) -> list[FailingCommand]:
    """Output is redacted before it is cut, because half a secret no longer looks like one."""
    failures = sum(entry.failures for entry in failing if entry.command == command) + 1
    lines = scrub(output[-20 * _MAX_OUTPUT_CHARS :]).strip().splitlines()
    while len(lines) > 1 and sum(map(len, lines)) > _MAX_OUTPUT_CHARS:
        del lines[0]
    entry = FailingCommand(command, "\n".join(lines)[-_MAX_OUTPUT_CHARS:], failures)
    return [*(other for other in failing if other.command != command), entry][-MAX_FAILING_COMMANDS:]

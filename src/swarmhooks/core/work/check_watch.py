"""Watches the agent run checks and change code. We never run a check ourselves."""

from __future__ import annotations

import os
import re
import shlex
import time
from collections.abc import Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

from swarmhooks.calls import background
from swarmhooks.core.scope import Scope
from swarmhooks.core.session import Session
from swarmhooks.core.state import SESSION, Key
from swarmhooks.core.work import code_changes
from swarmhooks.core.work.checks import (
    CHECKED_AT,
    RUNS,
    USED_HERE,
    CheckRun,
    failing_checks,
    lineage,
    started_checks,
)
from swarmhooks.core.work.keeping import shows_private_file
from swarmhooks.events import Event, Kind, ToolCall
from swarmhooks.text.scrubbing import scrub

if TYPE_CHECKING:
    from swarmhooks.calls.checks import Started

MAX_RUNS = 30
MAX_RUNNING = 8
MAX_COMMAND_CHARS = 300


class _Running(NamedTuple):
    handle: str
    started: list[Any]
    at: float
    output: str = ""
    """The lines that matter of what it has printed so far."""


_RUNNING = Key("checks:running", list[_Running], SESSION, __name__)
_SEES_SUBAGENTS = Key("checks:sees_subagents", bool, SESSION, __name__)


def observe(event: Event, scope: Scope) -> None:
    if scope.edits:
        code_changes.note(event, scope)
    if event.kind is Kind.PROMPT:
        _hear_of_ends(event, scope)
    elif event.tool:
        _note_delegation(event.tool, scope)
        if not _follow_running(event, event.tool, scope) and (started := started_checks(event, scope)):
            _note_call(event, scope, started)


def _note_delegation(call: ToolCall, scope: Scope) -> None:
    """Where a subagent's calls never reach us, it may have run any check."""
    session = scope.session
    if parent := session.find(session.parent_id):
        parent.state.claim(_SEES_SUBAGENTS)
    if call.delegation and not session.state[_SEES_SUBAGENTS]:
        _mark_checked(scope, time.time())


def _mark_checked(scope: Scope, at: float) -> None:
    for session in lineage(scope.session):
        session.state.update(CHECKED_AT, lambda known: max(known, at))


def _note_call(event: Event, scope: Scope, started: Sequence[Started]) -> None:
    now = time.time()
    handle = background.handle_given(event.text)
    if handle is None:
        _settle(scope, started, _output(event), event.failed, now, private=shows_private_file(event, scope))
    else:
        running = _Running(handle, list(started), now, _so_far("", event.text))
        scope.session.state.update(_RUNNING, lambda known: [*known, running][-MAX_RUNNING:])
        _mark_checked(scope, now)
    code_changes.note_again(scope, started[-1].then_writes)


def _output(event: Event) -> str:
    """A structured result is read by its fields."""
    result = event.parts.get("tool_output")
    if not isinstance(result, Mapping):
        return event.text
    codes = [f"{name}: {value}" for name, value in result.items() if re.match("(?i)exit|return", str(name))]
    return "\n".join([*(value for value in result.values() if isinstance(value, str)), *codes])


def _follow_running(event: Event, call: ToolCall, scope: Scope) -> bool:
    """Whether the call asks after a check that was left running."""
    from_before = scope.session.state[_RUNNING]
    running = next((one for one in reversed(from_before) if background.asks_for(call, one.handle)), None)
    if running is None:
        return False
    others = [one for one in from_before if one.handle != running.handle]
    code = background.exit_code(event.text)
    if background.stops(call):
        scope.session.state[_RUNNING] = others
    elif code is None:
        scope.session.state[_RUNNING] = [
            *others,
            running._replace(output=_so_far(running.output, event.text)),
        ]
        _settle_running(scope, running, event.text, None)
    else:
        scope.session.state[_RUNNING] = others
        _settle_running(scope, running, event.text, code)
    return True


def _hear_of_ends(event: Event, scope: Scope) -> None:
    """Each stays on the list, as its output is read only afterwards."""
    if waiting := scope.session.state[_RUNNING]:
        codes = background.announced_ends(event.text)
        for running in waiting:
            if running.handle in codes:
                _settle_running(scope, running, "", codes[running.handle])


def _settle_running(scope: Scope, running: _Running, output: str, code: int | None) -> None:
    """Until it has ended, only a verdict in its output counts."""
    from swarmhooks.calls.checks import Check, Started

    started = [
        Started(Check(kind, tool, tuple(narrowed), cwd), *rest)
        for (kind, tool, narrowed, cwd), *rest in running.started
    ]
    if code is None or not output:
        started = [one._replace(masked=one.masked or code is None, diverted=True) for one in started]
    _settle(scope, started, f"{running.output}\n{output}", bool(code), running.at)


def _so_far(known: str, output: str) -> str:
    from swarmhooks.calls.check_output import MAX_KEPT_CHARS, plain, signs_in

    lines = (sign.line[:MAX_KEPT_CHARS] for sign in signs_in(scrub(plain(f"{known}\n{output}"))))
    return "\n".join(list(lines)[-20:])


def _settle(
    scope: Scope, started: Sequence[Started], output: str, failed: bool, at: float, *, private: bool = False
) -> None:
    from swarmhooks.calls.check_output import plain, telling_lines
    from swarmhooks.calls.check_results import results

    output = plain(output)
    outcomes = list(zip(started, results(started, output, failed), strict=True))
    blamed = [one for one, result in outcomes if result == "failed"]
    # Redacted before it is cut, because half a secret no longer looks like one.
    why = telling_lines(scrub(output)) if blamed and not private else ""
    ran = [
        CheckRun(_line([one], scope), one.check.kind, one.check.tool, [*one.check.scope], one.check.cwd, at)
        for one, result in outcomes
        if result != "unstarted"
    ]
    if not ran:
        return
    scope.ran_check = True
    ends = [result for _, result in outcomes if result != "unstarted"]
    known = [
        run._replace(command=_line(blamed, scope), failures=1, output=why) if result == "failed" else run
        for run, result in zip(ran, ends, strict=True)
        if result != "unknown"
    ]
    _mark_checked(scope, at)
    for session in lineage(scope.session):
        session.state.update(RUNS, partial(_with_runs, known))
    commands = {run.command for run in ran}
    scope.project.shared.update(
        USED_HERE, lambda used: [*(run for run in used if run.command not in commands), *ran][-MAX_RUNS:]
    )


def inherit(earlier: Session, session: Session) -> None:
    session.state.update(RUNS, lambda runs: [*failing_checks(earlier), *runs])


def _line(started: Sequence[Started], scope: Scope) -> str:
    """One command line that runs them again."""
    steps, root = [], scope.project.worktree.as_posix()
    folder = root
    for one in started:
        if one.check.cwd != folder and os.path.isabs(one.check.cwd):
            inside = f"{one.check.cwd}/".startswith(f"{root}/")
            way = os.path.relpath(one.check.cwd, folder).replace("\\", "/") if inside else one.check.cwd
            steps.append(f"cd {shlex.quote(way)}")
            folder = one.check.cwd
        steps.append(one.text)
    line: str = scrub(" ".join(" && ".join(steps).split())[: 8 * MAX_COMMAND_CHARS])
    return str(scrub(line[:MAX_COMMAND_CHARS]))


def _with_runs(new: list[CheckRun], runs: list[CheckRun]) -> list[CheckRun]:
    """A run takes the place of each earlier one that it covers. A failure does so only of its own tool's."""
    from swarmhooks.calls.check_cover import covers

    for run in new:
        stored = CheckRun(*scrub(list(run)))
        replaced = [
            old
            for old in runs
            if old.at <= run.at
            and (old.tool == run.tool or not run.failures)
            and covers(stored.check, old.check)
        ]
        if any(old.at > run.at and covers(old.check, stored.check) for old in runs):
            continue
        if run.failures:
            again = (old.failures + (old.at < run.at) for old in replaced if old.failures)
            run = run._replace(failures=max(again, default=1))
        runs = [*(old for old in runs if old not in replaced), run]
    spare = [run for run in runs if not run.failures][: max(len(runs) - MAX_RUNS, 0)]
    return [run for run in runs if run not in spare][-MAX_RUNS:]

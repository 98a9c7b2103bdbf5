"""Tells the agent when it ticks a task, and the person when a turn ends."""

from __future__ import annotations

import time
from typing import TYPE_CHECKING, Any

from swarmhooks.core.scope import Scope
from swarmhooks.core.state import SESSION, Key
from swarmhooks.core.work.checks import (
    CheckRun,
    changed_since,
    code_changed,
    failing_checks,
    unchecked_files,
)
from swarmhooks.events import FAILING_CHECK, UNCHECKED_WORK, Candidate, Event, Kind, Outcome
from swarmhooks.features.checks import tasks
from swarmhooks.features.checks.settings import CHECKS
from swarmhooks.text.display import one_line, shortened

if TYPE_CHECKING:
    from swarmhooks.plan import Task

MAX_NAMED = 3
_MAX_PATH_CHARS = 120

_TURN_BEGAN = Key("checks:turn_began", float, SESSION, __name__)
_SENT_BACK = Key("checks:sent_back", bool, SESSION, __name__)


def run(event: Event, scope: Scope) -> Outcome | None:
    if event.kind is Kind.RUN_END:
        return None if scope.session.parent_id else _end_of_turn(event, scope)
    ticked = [task for task in scope.ticked if _ticked_it(event, scope, task)]
    if ticked or scope.ran_check or scope.edits:
        tasks.note(scope, ticked)
    if not ticked:
        return None
    failing, unchecked = _failing(scope), _unchecked(scope, 0)
    return Outcome(candidates=_for_agent(scope, failing, unchecked, ticked[-1]))


def _ticked_it(event: Event, scope: Scope, task: Task) -> bool:
    """The person or a teammate may have, while this agent is half-way through something else."""
    effects, plan = scope.effects(event), scope.plan
    if plan and plan.path in map(scope.project.relative, effects.writes):
        return True
    if scope.session.assignment.get("key") == task.key:
        return True
    if not effects.may_write_more or effects.brings_work or scope.ran_check:
        return False
    own = (scope.session.id, scope.session.parent_id)
    rivals = (peer for peer in scope.session.peers() if peer.id not in own and peer.parent_id != own[0])
    return task.id in (effects.call.command or "").split() or not any(peer.live for peer in rivals)


def _end_of_turn(event: Event, scope: Scope) -> Outcome | None:
    """A turn that neither changed code nor ran the failing check has nothing new to own up to."""
    session = scope.session
    began, was_sent_back = session.state[_TURN_BEGAN], session.state.take(_SENT_BACK)
    if event.failed:
        return None
    worked = bool(code_changed(session, began))
    failing = [run for run in _failing(scope) if worked or run.at > began]
    unchecked = _unchecked(scope, began)
    wanted = scope.config[CHECKS].on_stop == "send-back" and event.channel.can_send_back
    sends_back = bool(failing or unchecked) and wanted and not was_sent_back
    if sends_back:
        session.state[_SENT_BACK] = True
    else:
        session.state[_TURN_BEGAN] = time.time()
    if not (failing or unchecked):
        return None
    parts = [scope.say("checks.failing_for_user", **_about(scope, failing))] if failing else []
    parts += [scope.say("checks.unchecked_for_user", **unchecked)] if unchecked else []
    notices = (one_line(" ".join(parts)),)
    if not sends_back:
        return Outcome(notices=notices)
    warnings = _for_agent(scope, failing, unchecked, None)
    return Outcome("deny", "\n".join(one.text for one in warnings), warnings[0].rule, notices=notices)


def _failing(scope: Scope) -> list[CheckRun]:
    return failing_checks(scope.session) if scope.enabled(FAILING_CHECK) else []


def _about(scope: Scope, failing: list[CheckRun]) -> dict[str, Any]:
    latest = failing[-1]
    return {
        "command": latest.command,
        "failures": latest.failures,
        "edited_since": bool(changed_since(scope.session, latest)),
        "others": [run.command for run in failing[-MAX_NAMED:-1]],
        "more": max(len(failing) - MAX_NAMED, 0),
    }


def _unchecked(scope: Scope, since: float) -> dict[str, Any]:
    """What there is to say of code that no check has seen, if some of it changed after `since`."""
    files = unchecked_files(scope.session)[::-1] if scope.enabled(UNCHECKED_WORK) else []
    if set(files).isdisjoint(code_changed(scope.session, since)):
        return {}
    from swarmhooks.features.checks.offered import offered_check
    from swarmhooks.features.checks.related import related_tests

    offer, tests = offered_check(scope, files), related_tests(scope.project.worktree, files)
    if offer is None and not tests:
        return {}
    return {
        "files": _names(files[:MAX_NAMED]),
        "more": max(len(files) - MAX_NAMED, 0),
        "command": offer.command if offer else "",
        "used": bool(offer and offer.used),
        "tests": _names(tests),
    }


def _names(paths: list[str]) -> list[str]:
    return [shortened(one_line(path), _MAX_PATH_CHARS) for path in paths]


def _for_agent(
    scope: Scope, failing: list[CheckRun], unchecked: dict[str, Any], task: Task | None
) -> list[Candidate]:
    ticked = shortened(one_line(task.id or task.text), 60) if task else ""
    warnings = []
    if failing:
        about = _about(scope, failing)
        full, short = (
            scope.say("checks.failing", task=ticked, lines=lines, **about)
            for lines in (failing[-1].output.splitlines(), [])
        )
        warnings.append(Candidate.warning(FAILING_CHECK, full, shorter=(short,)))
    if unchecked:
        warnings.append(
            Candidate.warning(UNCHECKED_WORK, scope.say("checks.unchecked", task=ticked, **unchecked))
        )
    return warnings

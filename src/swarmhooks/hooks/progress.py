"""Opens the event: the agent's own task, the tasks just ticked, and whether a brief is due."""

from __future__ import annotations

from functools import partial

from swarmhooks.context import window
from swarmhooks.context.assignment import take_assignment
from swarmhooks.context.scope import Scope
from swarmhooks.context.session import forget_old_sessions
from swarmhooks.events import Event, Kind, Outcome
from swarmhooks.project.state import Store

MAX_KEPT_PROMPT_CHARS = 4000
_KEPT_READINGS = 128
_NOTICING_TICKS = (Kind.PROMPT, Kind.AFTER_TOOL)


def run(event: Event, scope: Scope) -> Outcome | None:
    if event.kind is Kind.PROMPT:
        scope.session.state.set("prompt", event.text[:MAX_KEPT_PROMPT_CHARS])
    if scope.session.is_new and not scope.preview:
        scope.defer(partial(forget_old_sessions, scope.project.database))
    take_assignment(event, scope)
    if event.kind is Kind.BEFORE_TOOL:
        return None
    window.begin(event, scope)
    _notice_ticks(event, scope)
    if event.kind is Kind.AFTER_TOOL:
        scope.session.state.update("tool_calls", lambda count: count + 1, 0)
    return None


def _notice_ticks(event: Event, scope: Scope) -> None:
    """A session remembers only which reading of the plan it saw. The readings are kept once, for all."""
    state, database = scope.session.state, scope.project.database
    plan = scope.plan
    seen = state.get("plan_digest")
    if plan is None or not plan.tasks or seen == plan.digest or scope.preview:
        return
    if seen and event.kind not in _NOTICING_TICKS:
        return
    from swarmhooks.project.plan.changes import Changes, reading_of

    readings = Store(database, "plan_readings")
    with database.transaction():
        seen = state.get("plan_digest")
        state.set("plan_digest", plan.digest)
        if scope.project.shared.get("last_plan_reading") != plan.digest:
            scope.project.shared.set("last_plan_reading", plan.digest)
            readings.set(plan.digest, reading_of(plan), as_newest=True)
            for old in readings.newest(1, skip=_KEPT_READINGS):
                readings.delete(old)
    if seen and (before := readings.get(seen)):
        scope.plan_changes = Changes(before, plan)
        scope.ticked = scope.plan_changes.ticked

"""Opens the event: the agent's own task, the tasks just ticked, and whether a brief is due."""

from __future__ import annotations

from functools import partial

from swarmhooks.context import window
from swarmhooks.context.assignment import take_assignment
from swarmhooks.context.scope import Scope
from swarmhooks.context.session import forget_old_sessions
from swarmhooks.events import Event, Kind, Outcome

MAX_KEPT_PROMPT_CHARS = 4000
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
    return None


def _notice_ticks(event: Event, scope: Scope) -> None:
    from swarmhooks.project.plan import Status

    state = scope.session.state
    plan = scope.plan
    seen = state.get("plan_digest")
    if plan is None or not plan.tasks or seen == plan.digest or (seen and event.kind not in _NOTICING_TICKS):
        return
    still_open = [task.key for task in plan.tasks if task.status is not Status.DONE]
    with scope.project.database.transaction():
        was_open = set(state.get(f"open_tasks:{plan.path}", ()))
        state.clear("open_tasks:")
        state.set(f"open_tasks:{plan.path}", still_open)
        state.set("plan_digest", plan.digest)
    scope.ticked = tuple(task for task in plan.tasks if task.status is Status.DONE and task.key in was_open)

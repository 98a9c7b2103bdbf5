"""Opens the event: the agent's own task, the tasks just ticked, and whether a brief is due."""

from __future__ import annotations

from functools import partial

from swarmhooks.core.delivery import window
from swarmhooks.core.scope import Scope
from swarmhooks.core.session import forget_old_sessions
from swarmhooks.core.state import PROJECT, SESSION, Key, Store
from swarmhooks.core.work import holding, leading
from swarmhooks.core.work.assignment import take_assignment
from swarmhooks.events import Event, Kind, Outcome

MAX_KEPT_PROMPT_CHARS = 4000
_KEPT_READINGS = 128
_NOTICING_TICKS = (Kind.PROMPT, Kind.AFTER_TOOL)

_SEEN = Key("plan_digest", str, SESSION, __name__)
_LATEST = Key("last_plan_reading", str, PROJECT, __name__)
_READING = Key("", dict[str, str], PROJECT, __name__)


def run(event: Event, scope: Scope) -> Outcome | None:
    if event.kind is Kind.PROMPT:
        scope.session.note_prompt(event.text[:MAX_KEPT_PROMPT_CHARS])
    if scope.session.is_new and not scope.preview:
        scope.defer(partial(forget_old_sessions, scope.project.database))
    leading.begin(event, scope)
    if event.kind is not Kind.BEFORE_TOOL:
        _notice_ticks(event, scope)
    holding.share_ticks(event, scope)
    holding.keep(event, scope)
    take_assignment(event, scope)
    if event.kind is Kind.BEFORE_TOOL:
        return None
    _notice_ticks(event, scope)  # The prompt may have named another plan.
    window.begin(event, scope)
    if event.kind is Kind.AFTER_TOOL:
        scope.session.count_call()
    return None


def _notice_ticks(event: Event, scope: Scope) -> None:
    """A session remembers only which reading of the plan it saw. The readings are kept once, for all."""
    state, database = scope.session.state, scope.project.database
    plan = scope.plan
    seen = state.find(_SEEN)
    if plan is None or not plan.tasks or seen == plan.digest or scope.preview:
        return
    if seen and event.kind not in _NOTICING_TICKS:
        return
    from swarmhooks.plan.changes import Changes, reading_of

    if not seen:
        holding.note_branch(scope)
    readings = Store(database, "plan_readings")
    if scope.project.shared.find(_LATEST) != plan.digest:
        readings.set_newest(_READING.of(plan.digest), dict(reading_of(plan)))
        scope.project.shared[_LATEST] = plan.digest
        for old in readings.newest(_READING, 1, skip=_KEPT_READINGS):
            del readings[_READING.of(old)]
    with database.transaction():
        seen = state.find(_SEEN)
        state[_SEEN] = plan.digest
    if seen and (before := readings.find(_READING.of(seen))):
        scope.plan_changes = Changes(before, plan)
        scope.ticked = scope.plan_changes.ticked

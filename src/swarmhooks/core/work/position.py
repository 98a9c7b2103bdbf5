"""Where one agent stands in the plan."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cached_property
from typing import TYPE_CHECKING

from swarmhooks.text.keys import key_of
from swarmhooks.values import light_dataclass

if TYPE_CHECKING:
    from swarmhooks.plan import Plan, Task

NO_PLAN = "no plan"
_RECENTLY_DONE = 3
_MAX_CACHED = 256
_positions: dict[tuple[str, str, str | None, int], Position] = {}


@light_dataclass
class Position:
    plan: Plan
    task: Task | None
    upcoming: tuple[Task, ...]
    version: str
    """Changes exactly when a statement of this position would stop being true."""

    @cached_property
    def finished_phases(self) -> list[str]:
        from swarmhooks.plan.changes import finished_phases

        return finished_phases(self.plan)

    @cached_property
    def recently_done(self) -> list[Task]:
        """Those just above the current task, which are the likeliest to be reopened by mistake."""
        done = [task for task in self.plan.tasks if task.status == "done"]
        above = [task for task in done if self.task and task.line < self.task.line]
        return (above or done)[-_RECENTLY_DONE:]


def position_in(plan: Plan, assignment: Mapping[str, str], lookahead: int) -> Position:
    """The agent's own task holds until it is finished, or becomes blocked after it was given."""
    own = plan.find(assignment["key"]) if "key" in assignment else None
    holds = own and is_unfinished(own) and (own.status != "blocked" or assignment.get("status") == "blocked")
    assigned = own.key if own and holds else None
    cache_key = (plan.path, plan.digest, assigned, lookahead)
    position = _positions.get(cache_key)
    if position is None or position.plan is not plan:
        if len(_positions) >= _MAX_CACHED or position is None:
            _drop_older_readings(plan)
        position = _positions[cache_key] = _work_out(plan, assigned, lookahead)
    return position


def is_unfinished(task: Task) -> bool:
    return task.status not in ("done", "skipped")


def _drop_older_readings(plan: Plan) -> None:
    crowded = len(_positions) >= _MAX_CACHED
    for key in list(_positions):
        if crowded or (key[0] == plan.path and key[1] != plan.digest):
            _positions.pop(key, None)


def _work_out(plan: Plan, assigned: str | None, lookahead: int) -> Position:
    task = plan.find(assigned) if assigned else plan.current
    upcoming = tuple(plan.upcoming(task, lookahead)) if task and lookahead else ()
    facts = (
        plan.path,
        plan.done,
        plan.total,
        task and (task.id, task.text, task.phase, task.details, task.files, task.acceptance),
        [(other.id, other.text) for other in upcoming],
        [(other.key, other.blocked_reason) for other in plan.blocked],
        None if plan.tasks else plan.outline,
    )
    return Position(plan, task, upcoming, key_of(facts))

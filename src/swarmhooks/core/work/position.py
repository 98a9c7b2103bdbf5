"""Where one agent stands in the plan."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cached_property
from itertools import islice
from typing import TYPE_CHECKING

from swarmhooks.core.work.stake import Standing, Taken
from swarmhooks.text.keys import key_of
from swarmhooks.values import light_dataclass

if TYPE_CHECKING:
    from swarmhooks.plan import Plan, Task

NO_PLAN = "no plan"
_RECENTLY_DONE = 3
_MAX_CACHED = 256
_MAX_PASSED = 6
_ALONE = Standing()
_positions: dict[tuple[str, str, str | None, int, Standing], Position] = {}


@light_dataclass
class Position:
    plan: Plan
    task: Task | None
    upcoming: tuple[Task, ...]
    version: str
    """Changes exactly when a statement of this position would stop being true."""
    own: str = ""
    """What it is told in place of the plan's progress: that its task is "held", "done", "lost",
    "reopened", or the one that it "checks"."""
    former: Task | None = None
    """The task that is done or lost."""
    passed: tuple[tuple[Task, Taken], ...] = ()
    """Open tasks that are others' business."""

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


def position_in(
    plan: Plan, assignment: Mapping[str, str], lookahead: int, standing: Standing = _ALONE
) -> Position:
    """The agent's own task holds until it is finished, or becomes blocked after it was given."""
    own = plan.find(assignment["key"]) if "key" in assignment else None
    is_blocked = own and own.status == "blocked" and assignment.get("status") != "blocked"
    stage = standing.stake.stage
    if own and stage not in ("checks", "done", "lost") and not standing.reopened:
        is_taken = not stage and any(one.task == own.key for one in standing.taken)
        own = own if is_unfinished(own) and not (is_blocked or is_taken) else None
    assigned = own.key if own else None
    cache_key = (plan.path, plan.digest, assigned, lookahead, standing)
    position = _positions.get(cache_key)
    if position is None or position.plan is not plan:
        if len(_positions) >= _MAX_CACHED or position is None:
            _drop_older_readings(plan)
        position = _positions[cache_key] = _work_out(plan, own, lookahead, standing)
    return position


def is_unfinished(task: Task) -> bool:
    return task.status not in ("done", "skipped")


def _drop_older_readings(plan: Plan) -> None:
    crowded = len(_positions) >= _MAX_CACHED
    for key in list(_positions):
        if crowded or (key[0] == plan.path and key[1] != plan.digest):
            _positions.pop(key, None)


def _work_out(plan: Plan, own: Task | None, lookahead: int, standing: Standing) -> Position:
    stage = standing.stake.stage
    if own and (stage in ("checks", "done", "lost") or (stage == "held" and standing.spared)):
        return _own_only(plan, own, standing)
    taken = {one.task: one for one in standing.taken}
    task = own or plan.current
    if task and not own and task.key in taken:
        task = next((one for one in plan.ready() if one.key not in taken), None)
    following = plan.upcoming(task, lookahead + len(taken)) if task and lookahead else ()
    upcoming = tuple(one for one in following if one.key not in taken)[:lookahead]
    others = (one for one in plan.order if one.key in taken) if taken and not own else ()
    passed = tuple((one, taken[one.key]) for one in islice(others, _MAX_PASSED))
    facts = (
        plan.path,
        plan.done,
        plan.total,
        task and (task.id, task.text, task.phase, task.details, task.files, task.acceptance),
        [(other.id, other.text) for other in upcoming],
        [(other.key, other.blocked_reason) for other in plan.blocked],
        None if plan.tasks else plan.outline,
    )
    version = key_of((facts, [one for _, one in passed]) if passed else facts)
    return Position(plan, task, upcoming, version, passed=passed)


def _own_only(plan: Plan, task: Task, standing: Standing) -> Position:
    """Its version stays the same while others tick their tasks."""
    own: str = standing.stake.stage
    if own == "done" and standing.reopened:
        own = "lost" if any(one.task == task.key for one in standing.taken) else "reopened"
    if own in ("done", "lost"):
        return Position(plan, None, (), key_of((task.key, own)), own, task)
    facts = (plan.path, own, task.id, task.text, task.phase, task.details, task.files, task.acceptance)
    return Position(plan, task, (), key_of(facts), own)

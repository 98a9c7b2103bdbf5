"""Plan tasks as goals: each start, finish, block and replacement is recorded once for the whole project."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, NamedTuple

from swarmhooks.core.envelope import Record, present
from swarmhooks.core.state import PROJECT, SESSION, Key
from swarmhooks.events import Kind
from swarmhooks.features.evidence.entry import Entry
from swarmhooks.features.evidence.redaction import label, sentence

if TYPE_CHECKING:
    from swarmhooks.plan import Plan, Task
    from swarmhooks.plan.changes import Reading

MAX_GOAL_RECORDS = 200
"""For one change of the plan."""
MAX_CONSTRAINTS = 20
_MAX_CONSTRAINT_CHARS = 300
_REASONS = {
    "completed": "ticked in the plan",
    "cancelled": "skipped in the plan",
    "blocked": "marked blocked",
}


class _Known(NamedTuple):
    """What was last recorded: every task's status, and the description of each active one."""

    statuses: Reading = {}  # noqa: RUF012
    active: dict[str, Record] = {}  # noqa: RUF012


_GOALS = Key("goals:", _Known, PROJECT, __name__)
_DIGEST = Key("goals.digest:", str, PROJECT, __name__)
_ASSIGNED = Key("evidence.assigned", dict[str, Any], SESSION, __name__)


def goal_records(entry: Entry) -> Iterator[Record]:
    """Not at the two events that have no time to spare. The next one catches up."""
    kind = entry.event.kind
    if kind is not Kind.BEFORE_TOOL and (kind is not Kind.SYSTEM_TRANSFORM or entry.scope.briefing):
        yield from _plan_changes(entry)
        yield from _assignment_changes(entry)


def _plan_changes(entry: Entry) -> list[Record]:
    scope = entry.scope
    plan, project = scope.plan, scope.project
    # Sessions may be on different plans, and one must not clear another's goals.
    key = f"{project.worktree}:{plan and plan.path}"
    # A plan with no tasks is most often one that an editor is half-way through saving.
    if (
        plan is None
        or not (scope.leads and plan.tasks)
        or project.shared.find(_DIGEST.of(key)) == plan.digest
    ):
        return []
    from swarmhooks.plan.changes import Changes, reading_of

    statuses = reading_of(plan)
    owner = {"owner": label(scope.session.role)}
    active = {task.key: _goal(task, plan) | owner for task in plan.tasks if statuses[task.key] == "active"}
    before = _Known()

    def replace(known: _Known) -> _Known:
        nonlocal before
        before = known
        # A goal keeps the owner it started with.
        owners = {name: {"owner": was["owner"]} for name, was in known.active.items()}
        return _Known(statuses, {name: goal | owners.get(name, {}) for name, goal in active.items()})

    active = project.shared.update(_GOALS.of(key), replace).active
    project.shared[_DIGEST.of(key)] = plan.digest
    changes = list(_superseded(before, statuses, active))
    for task in Changes(before.statuses, plan).ended:
        status = statuses[task.key]
        reason = sentence(task.blocked_reason or "") if status == "blocked" else ""
        goal = before.active.get(task.key) or _goal(task, plan) | owner
        changes.append(("GoalStatus", goal | {"goal_status": status, "reason": reason or _REASONS[status]}))
    changes += _started(before, active)
    return [_record(entry, *change) for change in changes[-MAX_GOAL_RECORDS:]]


def _superseded(before: _Known, statuses: Reading, active: dict[str, Record]) -> Iterator[tuple[str, Record]]:
    for key, goal in before.active.items():
        if key not in statuses:
            yield _cleared(goal, "no longer in the plan")
        elif statuses[key] == "waiting":
            yield _cleared(goal, "another task became current")
        elif key in active and active[key]["goal_text"] != goal["goal_text"]:
            yield _cleared(goal, "the task was rewritten")


def _started(before: _Known, active: dict[str, Record]) -> Iterator[tuple[str, Record]]:
    for key, goal in active.items():
        if before.active.get(key, {}).get("goal_text") != goal["goal_text"]:
            was = before.statuses.get(key)
            reason = {"completed": "reopened", "blocked": "unblocked"}.get(was or "", "current in the plan")
            yield "GoalSet", goal | {"goal_status": "active", "reason": reason}


def _assignment_changes(entry: Entry) -> Iterator[Record]:
    """A task given to one agent is that agent's goal, beside the plan's."""
    scope = entry.scope
    if not (assignment := scope.session.assignment):
        return
    held = scope.session.state[_ASSIGNED]
    if held.get("assignment") != assignment:
        if held.get("goal"):
            yield _record(entry, *_cleared(held["goal"], "the agent was given another task"))
        held = {"assignment": assignment, "goal": _assigned_goal(entry, assignment)}
        scope.session.state[_ASSIGNED] = held
        if held["goal"]:
            yield _record(entry, "GoalSet", held["goal"] | {"goal_status": "active", "reason": "assigned"})
    if held["goal"] and "text" in assignment and scope.session.ended:
        scope.session.state[_ASSIGNED] = held | {"goal": None}
        yield _record(entry, *_cleared(held["goal"], "the agent stopped", "unknown"))


def _assigned_goal(entry: Entry, assignment: dict[str, str]) -> Record | None:
    plan, session = entry.scope.plan, entry.scope.session
    given = {"goal_source": "delegation" if session.parent_id else "user", "owner": label(session.role)}
    if "text" in assignment:
        goal = {"goal_id": f"assignment:{label(session.id)}", "goal_text": sentence(assignment["text"])}
        return goal | {"constraints": []} | given
    task = plan and plan.find(assignment["key"])
    return _goal(task, plan) | given if plan and task else None


def _goal(task: Task, plan: Plan) -> Record:
    constraints = [
        *([f"acceptance: {task.acceptance}"] if task.acceptance else []),
        *(f"depends on: {name}" for name in task.depends),
        *(f"file: {name}" for name in task.files),
    ]
    return present(
        goal_id=label(task.id or task.key),
        goal_source="plan",
        goal_text=sentence(task.text),
        evidence_ref=f"{plan.path}:{task.line}",
        constraints=[sentence(one, _MAX_CONSTRAINT_CHARS) for one in constraints[:MAX_CONSTRAINTS]],
    )


def _cleared(goal: Record, reason: str, status: str = "superseded") -> tuple[str, Record]:
    return "GoalCleared", goal | {
        "previous_goal_id": goal["goal_id"],
        "goal_status": status,
        "reason": reason,
    }


def _record(entry: Entry, event_type: str, goal: Record) -> Record:
    whole_run = {"kind": "run", "session_id": entry.lineage["root_session_id"]}
    scope = whole_run if goal["goal_source"] == "plan" else entry.terminal_scope
    return entry.record(event_type, goal | {"terminal_scope": scope})

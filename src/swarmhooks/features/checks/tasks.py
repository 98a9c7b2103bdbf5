"""Whether the work on each task of the plan was checked."""

from __future__ import annotations

import time
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from swarmhooks.core.project import Project
from swarmhooks.core.scope import Scope
from swarmhooks.core.state import PROJECT, SESSION, Key, Store
from swarmhooks.core.work.checks import CheckRun, check_runs, code_changed, unchecked_files

if TYPE_CHECKING:
    from swarmhooks.plan import Plan, Task

MAX_UNSETTLED = 50
State = Literal["checked", "unchecked", "failing"]


class TaskCheck(NamedTuple):
    state: State
    command: str = ""
    """The check that failed or, for a checked task, the last that passed."""


class _Unsettled(NamedTuple):
    """A task that waits for a later check in its work tree, whichever session runs that."""

    name: str
    worktree: str
    at: float
    failing: list[Any]


_TASK = Key("", TaskCheck, PROJECT, __name__)
_UNSETTLED = Key("checks:unsettled", list[_Unsettled], PROJECT, __name__)
_LAST_TICK = Key("checks:last_tick", float, SESSION, __name__)


def task_checks(project: Project, plan: Plan) -> dict[str, TaskCheck]:
    """By task key. A task on which no agent was seen to change code or run a check has no entry."""
    known = _store(project).items(_TASK.of(f"{plan.path}:"))
    return {task.key: known[task.key] for task in plan.tasks if task.key in known}


def note(scope: Scope, ticked: Sequence[Task]) -> None:
    """After an edit, a check or a tick."""
    if scope.plan is None:
        return
    session, since = scope.session, scope.session.state[_LAST_TICK]
    runs = check_runs(session)
    if scope.ran_check:
        _settle(scope, [run for run in runs if not run.failures])
    if ticked:
        session.state[_LAST_TICK] = time.time()
    failing = [run._replace(output="") for run in runs if run.failures]
    if failing:
        result = TaskCheck("failing", failing[-1].command)
    elif set(unchecked_files(session)) & set(code_changed(session, since)):
        result = TaskCheck("unchecked")
    elif runs and runs[-1].at > since:
        result = TaskCheck("checked", runs[-1].command)
    else:
        return
    # A check that follows a tick is as likely to be for that task as for the next.
    started = not since or bool(code_changed(session, since))
    for task in ticked or ([scope.task] if scope.task and started else []):
        _record(scope, f"{scope.plan.path}:{task.key}", result, failing)


def _store(project: Project) -> Store:
    return Store(project.database, "task_checks")


def _record(scope: Scope, name: str, result: TaskCheck, failing: list[CheckRun]) -> None:
    project = scope.project
    entry = _Unsettled(name, str(project.worktree), time.time(), failing)
    with project.database.transaction():
        _store(project)[_TASK.of(name)] = result
        others = [one for one in project.shared[_UNSETTLED] if one.name != name]
        project.shared[_UNSETTLED] = (others if result.state == "checked" else [*others, entry])[
            -MAX_UNSETTLED:
        ]


def _settle(scope: Scope, passed: list[CheckRun]) -> None:
    from swarmhooks.calls.check_cover import covers

    project, waiting = scope.project, []
    with project.database.transaction():
        for entry in project.shared[_UNSETTLED]:
            later = [run for run in passed if run.at > entry.at and entry.worktree == str(project.worktree)]
            failed = (CheckRun(*fields) for fields in entry.failing)
            still = [old for old in failed if not any(covers(run.check, old.check) for run in later)]
            if still or not later:
                waiting.append(entry._replace(failing=still))
            if later:
                now = (
                    TaskCheck("failing", still[-1].command)
                    if still
                    else TaskCheck("checked", later[-1].command)
                )
                _store(project)[_TASK.of(entry.name)] = now
        project.shared[_UNSETTLED] = waiting

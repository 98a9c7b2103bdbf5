"""Taking a task, finishing it and giving it up."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import groupby
from typing import TYPE_CHECKING

from swarmhooks.core.project import Project
from swarmhooks.core.team import ticks
from swarmhooks.core.team.store import Agent, Claim
from swarmhooks.errors import SwarmError

if TYPE_CHECKING:
    from swarmhooks.core.team.board import TeamTask
    from swarmhooks.plan import Plan, Task

_TICK_WAIT_SECONDS = 30.0


def claim(project: Project, plan: Plan, agent: Agent, lease: float, wanted: Task | None) -> TeamTask | None:
    """That task, or else the one that the agent holds already, or else the best that is ready."""
    from swarmhooks.core.team.board import Board

    board = Board(project, plan, {agent.id, agent.parent})
    own = held_by(project, agent.id)
    mine = board.plan.find(own.task) if own else None
    if mine and board.view(mine).state in ("done", "skipped"):
        mine = None
    if wanted is None:
        tasks = [*filter(None, [mine]), *board.ready(agent.id, lease)]
    else:
        task = board.plan.find(wanted.key) or wanted
        tasks = [task] if task is mine or board.can_be_had(task) else []
    granted = take(project, plan, tasks, agent, lease, [agent.parent])
    if granted is None:
        return None
    view = board.view(next(task for task in tasks if task.key == granted.task))
    return replace(view, state="held", holder=granted.holder, worktree=granted.worktree)


def take(
    project: Project, plan: Plan, tasks: Sequence[Task], agent: Agent, lease: float, over: Collection[str]
) -> Claim | None:
    """The first that nobody holds or has finished, ready or not."""
    claims = project.team.claims()
    for task in tasks:
        claim = claims.get(task.key)
        if claim and claim.state == "done" and _was_unticked(project, plan, task.key, claim):
            ticks.reopen(project, task.key, "unticked")
    return project.team.claim([task.key for task in tasks], agent, lease, over=over)


def complete(project: Project, plan: Plan, agent: Agent, lease: float) -> Task | None:
    """The task that the agent held, now ticked in its own checkout. None if it holds none."""
    own = held_by(project, agent.id)
    # The fresh lease keeps the task ours while its box is written.
    if own is None or not project.team.claim([own.task], agent, lease):
        return None
    task = _tick(project, plan, own.task)
    return task if ticks.record_tick(project, plan, task, agent) else None


def release(project: Project, plan: Plan, task: Task) -> bool:
    """Frees a held task, or reopens a finished one. False where it is neither."""
    from swarmhooks.core.team.board import Board

    is_done = Board(project, plan).view(task).state == "done"
    was_held = project.team.release(task.key)
    if is_done:
        ticks.reopen(project, task.key, "released")
    return was_held or is_done


def held_by(project: Project, agent_id: str) -> Claim | None:
    """Even one that has lapsed, until another takes it."""
    claims = project.team.claims().values()
    return next((one for one in claims if one.holder == agent_id and one.state == "held"), None)


def _was_unticked(project: Project, plan: Plan, key: str, claim: Claim) -> bool:
    """By the plan as it is now: the tick may be newer than the caller's reading."""
    from swarmhooks.plan import load_candidate

    fresh = load_candidate(project, plan.path)
    task = fresh and fresh.find(key)
    return bool(task and task.status != "done" and not ticks.is_done(project, plan, task, claim))


def _tick(project: Project, plan: Plan, key: str) -> Task:
    from swarmhooks.plan import load_candidate
    from swarmhooks.plan.ticking import tick
    from swarmhooks.system.locks import locked

    try:
        # Worktrees that borrow one plan share this lock too.
        with locked(project.local / "plan.lock", wait=_TICK_WAIT_SECONDS):
            fresh = load_candidate(project, plan.path)
            task = fresh.find(key) if fresh else None
            if task is None:
                raise SwarmError(f"the claimed task is no longer in {plan.path}; release it")
            for path, boxes in groupby(() if task.status == "done" else task.boxes, lambda box: box.path):
                tick(project.files.confine(project.find(path)), list(boxes))
    except OSError as error:
        raise SwarmError(f"{plan.path} cannot be ticked: {error.strerror or error}") from None
    return task

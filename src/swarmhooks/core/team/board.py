"""Where each task stands for the team, as seen from one checkout."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice
from typing import Literal

from swarmhooks.core.project import Project
from swarmhooks.core.team import ticks
from swarmhooks.core.team.presence import FILES, is_live
from swarmhooks.plan import Plan, Status, Task
from swarmhooks.plan.model import MAX_NESTING

TaskState = Literal["ready", "held", "waiting", "blocked", "done", "skipped"]
_MAX_NAMED = 3


@dataclass(frozen=True)
class TeamTask:
    id: str | None
    text: str
    key: str
    """Names it where the plan gives no id."""
    state: TaskState
    why: str = ""
    """For a person: what it waits for, where it was ticked, or why it is open again."""
    holder: str | None = None
    """The agent that holds it, or finished it."""
    worktree: str | None = None
    files: tuple[str, ...] = ()
    acceptance: str | None = None

    @property
    def name(self) -> str:
        return f"{self.id} {self.text}" if self.id else self.text


class Board:
    def __init__(self, project: Project, plan: Plan, giving_way: Collection[str] = ()) -> None:
        """The claims of the agents in `giving_way` count as free. For one who would claim, it may raise."""
        project.team.refresh(strict=bool(giving_way))
        self._project = project
        self._now = project.team.now()
        self.claims = claims = project.team.claims()
        self._voided = {key: why for key, one in claims.items() if (why := ticks.why_reopened(project, one))}
        recorded = ticks.with_recorded(project, plan)
        ahead = ticks.ticked_ahead_of_code(project, recorded, claims)
        self.plan = _with_open(recorded, {*self._voided, *ahead})
        self._held = {
            key: one
            for key, one in claims.items()
            if one.is_held(self._now) and one.holder not in giving_way and self._is_unfinished(key)
        }
        self._elsewhere = (
            {
                key: folder
                for key, folder in ticks.ticked_in_twins(project, plan).items()
                if not (key in claims and claims[key].reopened)
            }
            | {
                task.key: claims[task.key].worktree
                for task in ticks.open_among(self.plan, claims)
                if ticks.is_done(project, plan, task, claims[task.key])
            }
            | ahead
        )

    def tasks(self) -> list[TeamTask]:
        """In the plan's order."""
        return [self.view(task) for task in self.plan.tasks]

    def view(self, task: Task) -> TeamTask:
        state, why = self._state(task)
        claim = self.claims.get(task.key)
        known = claim if claim and (state == "held" or state == claim.state == "done") else None
        worktree = known.worktree if known else self._elsewhere.get(task.key)
        holder = known.holder if known else None
        return TeamTask(
            task.id, task.text, task.key, state, why, holder, worktree, task.files, task.acceptance
        )

    def ready(self, agent_id: str, lease: float) -> list[Task]:
        """Best first: the agent's own rejected work, then tasks whose files nobody else is in."""
        busy = set(self._files_in_use(agent_id, lease))

        def rank(task: Task) -> tuple[bool, bool]:
            is_own = task.key in self._voided and self.claims[task.key].holder == agent_id
            return not is_own, not busy.isdisjoint(task.files)

        return sorted((task for task in self._due.values() if self._state(task)[0] == "ready"), key=rank)

    def can_be_had(self, task: Task) -> bool:
        """By name, that goes for an optional task too, and for a part or the whole of a ready one."""
        if self._state(task)[0] != "waiting":
            return self._state(task)[0] == "ready"
        is_due = task.optional or task.key in self._around_due or self._is_within(task, self._due)
        return is_due and not task.waits_on and not self._shares_a_claim(task)

    def _state(self, task: Task) -> tuple[TaskState, str]:
        key, claim = task.key, self.claims.get(task.key)
        if task.status is Status.DONE or task.status is Status.SKIPPED:
            return ("done" if task.status is Status.DONE else "skipped"), ""
        if key in self._elsewhere:
            branch = claim.branch if claim and claim.state == "done" else ""
            return (
                "done",
                f"not merged here; ticked {f'on {branch}' if branch else f'in {self._elsewhere[key]}'}",
            )
        if key in self._held:
            return "held", f"by {self._held[key].holder}"
        if task.status is Status.BLOCKED:
            return "blocked", task.blocked_reason or ""
        if self._shares_a_claim(task):
            return "waiting", "a part of it, or the task around it, is held"
        if key not in self._due:
            return "waiting", self._wait_of(task)
        if claim and claim.state == "held" and not claim.is_held(self._now):
            return "ready", f"the lease of {claim.holder} lapsed"
        return "ready", self._voided.get(key, "")

    def _wait_of(self, task: Task) -> str:
        if task.waits_on:
            return "needs " + self._named(filter(None, map(self.plan.find, task.waits_on)))
        if task.optional:
            return "optional"
        if task.key in self._around_due or self._is_within(task, self._due):
            return "goes with a part of it, or the task around it"
        earlier = (one for one in islice(self._due.values(), 2 * _MAX_NAMED) if one.stage < task.stage)
        return "comes after " + (self._named(earlier) or "the tasks before it")

    def _named(self, tasks: Iterator[Task]) -> str:
        first = list(islice(tasks, _MAX_NAMED + 1))
        names = [
            (one.id or f"line {one.line}") + (" (done, not merged here)" * (one.key in self._elsewhere))
            for one in first[:_MAX_NAMED]
        ]
        return ", ".join(names) + " and more" * (len(first) > _MAX_NAMED)

    @cached_property
    def _due(self) -> dict[str, Task]:
        """By this checkout's ticks alone, since only their code is here."""
        # Once a part of a task is held, its other parts stand in for it.
        return {task.key: task for task in self.plan.ready(self._around_held) if not task.waits_on}

    @cached_property
    def _around_due(self) -> set[str]:
        return {key for task in self._due.values() for key in self._around(task)}

    @cached_property
    def _around_held(self) -> set[str]:
        return {key for held in self._held for key in self._around(self.plan.find(held))}

    def _shares_a_claim(self, task: Task) -> bool:
        return task.key in self._around_held or self._is_within(task, self._held)

    def _is_within(self, task: Task, keys: Collection[str]) -> bool:
        return any(key in keys for key in self._around(task))

    def _around(self, task: Task | None) -> Iterator[str]:
        for _ in range(MAX_NESTING):
            if not (task and task.parent):
                return
            yield task.parent
            task = self.plan.find(task.parent)

    def _is_unfinished(self, key: str) -> bool:
        task = self.plan.find(key)
        return task is not None and task.status not in (Status.DONE, Status.SKIPPED)

    def _files_in_use(self, agent_id: str, lease: float) -> Iterator[str]:
        team = self._project.team
        for task in filter(None, map(self.plan.find, self._held)):
            yield from task.files
        for agent in team.agents():
            if agent.id != agent_id and is_live(agent, self._now, lease):
                yield from post.body["files"] if (post := team.find(FILES, agent.id)) else ()


def _with_open(plan: Plan, keys: Collection[str]) -> Plan:
    """As if these boxes were empty. They come first, and what depends on them waits again."""
    again = {task.key for task in plan.tasks if task.key in keys and task.status is Status.DONE}
    if not again:
        return plan

    def reopened(task: Task) -> Task:
        needed = (one.key for one in filter(None, map(plan.find, task.depends)) if one.key in again)
        status = Status.PENDING if task.key in again else task.status
        return replace(task, status=status, waits_on=(*task.waits_on, *needed))

    tasks = {task.key: reopened(task) for task in plan.tasks}
    order = [*(key for key in tasks if key in again), *(task.key for task in plan.order)]
    return replace(plan, tasks=tuple(tasks.values()), ranked=tuple(map(tasks.__getitem__, order)))

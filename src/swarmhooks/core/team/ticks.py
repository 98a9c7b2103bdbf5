"""Which tasks the team has finished, beyond what one checkout's plan shows.

Plans are rewritten and boxes are cleared, so a stored tick is believed only while it fits the plan.
"""

from __future__ import annotations

import os
from collections.abc import Mapping
from contextlib import suppress
from functools import lru_cache
from typing import TYPE_CHECKING, Generic, Literal, TypeVar

from swarmhooks.core.project import Project, open_project
from swarmhooks.core.team.store import Agent, Claim, storable
from swarmhooks.errors import SwarmError
from swarmhooks.locate import twins
from swarmhooks.system.git_head import branch_of
from swarmhooks.text.scrubbing import scrub

if TYPE_CHECKING:
    from swarmhooks.plan import Plan, Task

T = TypeVar("T")
Why = Literal["rejected", "released", "unticked"]

_TICK, _REOPENED = "tick", "reopened"
_COMPARED_CHARS = 200
_MAX_AWAITED = 12


def record_tick(project: Project, plan: Plan, task: Task, agent: Agent, *, held: bool = True) -> bool:
    body: dict[str, object] = {
        "text": _words(task),
        "file": _file_of(project, plan),
        "machine": agent.machine,
    }
    if not (task.boxes and project.find(plan.path).is_relative_to(agent.worktree)):
        from swarmhooks.core.team.unmerged import unmerged_code

        body["code"] = unmerged_code(agent.worktree)
    project.team.post(_TICK, task.key, body, lasting=True)
    return project.team.complete(task.key, agent, held=held)


def reopen(project: Project, key: str, why: Why) -> None:
    project.team.post(_REOPENED, key, {"why": why}, lasting=True)
    project.team.reopen(key)


def why_reopened(project: Project, claim: Claim | None) -> str:
    """Empty unless even a tick in this checkout no longer counts."""
    post = project.team.find(_REOPENED, claim.task) if claim and claim.reopened else None
    return str(post.body["why"]) if post and post.body["why"] != "unticked" else ""


def is_done(project: Project, plan: Plan, task: Task, claim: Claim | None) -> bool:
    """Whether the store's tick stands for a task that this plan shows as open."""
    from swarmhooks.core.team.presence import machine

    post = project.team.find(_TICK, task.key) if claim and claim.state == "done" else None
    if not (claim and post and _are_alike(post.body["text"], _words(task))):
        return False
    if not task.boxes or (post.body["file"], post.body["machine"]) != (_file_of(project, plan), machine()):
        return True
    # It was ticked in this very file. Either another branch is checked out now, or the box was cleared.
    return is_here(project, claim) and claim.branch != branch_of(project.worktree)


def is_here(project: Project, claim: Claim) -> bool:
    return claim.worktree == storable(os.fspath(project.worktree))


def with_recorded(project: Project, plan: Plan) -> Plan:
    """Where a task has no Markdown box, our record of its completion is its tick."""
    claims = project.team.claims()
    boxless = [task for task in open_among(plan, claims) if not task.boxes]
    done = frozenset(task.key for task in boxless if is_done(project, plan, task, claims[task.key]))
    return _with_done(_Same(plan), done) if done else plan


def open_among(plan: Plan, claims: Mapping[str, Claim]) -> tuple[Task, ...]:
    """Most claims are of finished tasks, so they are gone through only when they or the plan have changed."""
    return _open_among(_Same(plan), _Same(claims)) if claims else ()


def ticked_ahead_of_code(project: Project, plan: Plan, claims: Mapping[str, Claim]) -> dict[str, str]:
    """The worktree, by task, of the latest ticks that show here while their code does not."""
    from swarmhooks.core.team.unmerged import is_missing

    done = sorted((one for one in claims.values() if one.state == "done"), key=lambda one: one.at)
    found = {}
    for claim in done[-_MAX_AWAITED:]:
        task, post = plan.find(claim.task), project.team.find(_TICK, claim.task)
        code = task and task.status == "done" and post and not post.foreign and post.body.get("code")
        if code and not is_here(project, claim) and is_missing(os.fspath(project.worktree), code):
            found[claim.task] = claim.worktree
    return found


def ticked_in_twins(project: Project, plan: Plan) -> dict[str, str]:
    """The worktree, by task, of ticks that no hook may have seen. It reads each worktree's plan."""
    from swarmhooks.plan import load_candidate

    found: dict[str, str] = {}
    for folder in twins(os.fspath(project.worktree)):
        twin = open_project(folder)
        if twin is None or twin.worktree == project.worktree:
            continue
        with suppress(SwarmError):  # It may be in the middle of a merge.
            theirs = load_candidate(twin, plan.path)
            for done in (task for task in theirs.tasks if task.status == "done") if theirs else ():
                own = plan.find(done.key)
                if own and own.status != "done" and _are_alike(_words(own), _words(done)):
                    found.setdefault(own.key, folder)
    return found


def _file_of(project: Project, plan: Plan) -> str:
    return str(scrub(os.fspath(project.find(plan.path))))


def _words(task: Task) -> str:
    return " ".join(scrub(task.text).split())[:_COMPARED_CHARS]


def _are_alike(one: str, other: str) -> bool:
    """Agents add notes to the line that they tick."""
    return one.startswith(other) or other.startswith(one)


class _Same(Generic[T]):
    """A cache key by identity. Hashing a plan would visit each of its tasks."""

    def __init__(self, value: T) -> None:
        self.value = value

    def __hash__(self) -> int:
        return id(self.value)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Same) and other.value is self.value


@lru_cache(maxsize=16)
def _open_among(plan: _Same[Plan], claims: _Same[Mapping[str, Claim]]) -> tuple[Task, ...]:
    found = filter(None, map(plan.value.find, claims.value))
    return tuple(
        task for task in found if task.key in claims.value and task.status not in ("done", "skipped")
    )


@lru_cache(maxsize=16)
def _with_done(plan: _Same[Plan], done: frozenset[str]) -> Plan:
    return plan.value.with_done(done)

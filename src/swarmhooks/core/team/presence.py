"""Every event is a sign of life, which renews the agent's claim."""

from __future__ import annotations

import os
import sys
from functools import cache, partial
from typing import TYPE_CHECKING, NamedTuple

from swarmhooks.core.team.settings import TEAM
from swarmhooks.core.team.store import Agent, storable
from swarmhooks.events import Event, Kind, Outcome
from swarmhooks.system.git_head import branch_of

if TYPE_CHECKING:
    from swarmhooks.core.scope import Scope

FILES = "files"
"""The kind of post that lists the files an agent has changed."""
_RESOLUTION_SECONDS = 2.0
_RENEWALS_IN_A_LEASE = 20


class Teammate(NamedTuple):
    agent: Agent
    files: list[str]
    """Those it has changed, relative to its worktree, the latest last."""


def run(event: Event, scope: Scope) -> Outcome | None:
    team, session, lease = scope.project.team, scope.session, scope.config[TEAM].lease_seconds
    known = team.agent(session.id)
    if (
        known is None
        or abs(team.now() - known.seen) > min(_RESOLUTION_SECONDS, lease / _RENEWALS_IN_A_LEASE)
        or (known.ended, known.role, known.worktree) != (session.ended, session.role, worktree_of(scope))
    ):
        team.report(agent_of(scope), lease)
    if event.kind is Kind.AFTER_TOOL:
        scope.defer(partial(_post_files, scope))
    if problem := team.problem:
        team.problem = None
        scope.report(problem)
    return None


def agent_of(scope: Scope) -> Agent:
    """As the store gives it back."""
    session, worktree = scope.session, scope.project.worktree
    place = os.fspath(worktree), machine(), branch_of(worktree)
    rest = session.source, session.model or "", session.parent_id or "", session.ended
    return Agent(session.id, session.role, *place, *rest).stored()


def worktree_of(scope: Scope) -> str:
    return storable(os.fspath(scope.project.worktree))


def is_live(agent: Agent, now: float, lease: float) -> bool:
    return not agent.ended and now - agent.seen < lease


def live_elsewhere(scope: Scope) -> list[Teammate]:
    """The live agents in other worktrees, the latest seen first. Some may be on another `machine`."""
    team, lease = scope.project.team, scope.config[TEAM].lease_seconds
    now, here = team.now(), (worktree_of(scope), machine())
    return [
        Teammate(agent, post.body["files"] if (post := team.find(FILES, agent.id)) else [])
        for agent in team.agents()
        if is_live(agent, now, lease) and (agent.worktree, agent.machine) != here
    ]


@cache
def machine() -> str:
    if sys.platform == "win32":
        return os.environ.get("COMPUTERNAME", "")
    return os.uname().nodename


def _post_files(scope: Scope) -> None:
    if scope.edits:
        scope.project.team.post(FILES, scope.session.id, {"files": scope.session.edited_files})

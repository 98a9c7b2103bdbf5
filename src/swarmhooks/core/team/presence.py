"""Every event is a sign of life, which renews the agent's claim."""

from __future__ import annotations

import os
import sys
from functools import cache, partial
from typing import TYPE_CHECKING, NamedTuple

from swarmhooks.core.state import SESSION, Key
from swarmhooks.core.team.settings import TEAM
from swarmhooks.core.team.store import Agent, storable
from swarmhooks.core.work import checks
from swarmhooks.events import Event, Kind, Outcome
from swarmhooks.system.git_head import branch_of
from swarmhooks.text.keys import key_of

if TYPE_CHECKING:
    from swarmhooks.core.scope import Scope

COMMAND_LINE = "cli"
"""The host of an agent that `swarmhooks claim` made up."""
FILES = "files"
"""The kind of post that lists the files an agent has changed."""
CHECKS = "checks"
"""The kind of post that says how an agent's checks stand."""
_RESOLUTION_SECONDS = 2.0
_RENEWALS_IN_A_LEASE = 20

_OUTAGE = Key("team:outage:", bool, SESSION, __name__)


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
        or known.machine != machine()
    ):
        team.report(agent_of(scope), lease)
    if event.kind is Kind.AFTER_TOOL:
        scope.defer(partial(_post_progress, scope))
    if problem := team.problem:
        team.problem = None
        scope.report(problem)
    # Reported at every event, it would be redacted and logged at every event.
    if (outage := team.outage) and session.state.claim(_OUTAGE.of(key_of(outage))):
        scope.report(f"{outage}; no task can be claimed meanwhile, and the rest is sent later")
    return None


def agent_of(scope: Scope) -> Agent:
    """As the store gives it back."""
    session, worktree = scope.session, scope.project.worktree
    agent = Agent(
        session.id, session.role, os.fspath(worktree), machine(), branch_of(worktree), session.source
    )
    return agent._replace(
        model=session.model or "", parent=session.parent_id or "", ended=session.ended
    ).stored()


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


def _post_progress(scope: Scope) -> None:
    if scope.edits:
        scope.project.team.post(FILES, scope.session.id, {"files": scope.session.edited_files})
    if scope.edits or scope.ran_check:
        session = scope.session
        failing = [run.command for run in checks.failing_checks(session)]
        passing = "passing" if checks.check_runs(session) else None
        state = "failing" if failing else "unchecked" if checks.unchecked_files(session) else passing
        scope.project.team.post(CHECKS, session.id, {"state": state, "failing": failing})

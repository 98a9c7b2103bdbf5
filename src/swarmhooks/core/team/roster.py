"""The team's agents, the dead ones too, each with its task and checks."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

from swarmhooks.core.project import Project
from swarmhooks.core.team.presence import CHECKS, is_live
from swarmhooks.core.team.store import Agent, Claim
from swarmhooks.plan import Plan


@dataclass(frozen=True)
class TeamAgent:
    id: str
    role: str
    state: Literal["live", "ended", "silent"]
    """One that is silent gave no sign for a whole lease, and never ended."""
    worktree: str
    branch: str
    machine: str
    host: str
    model: str | None
    parent: str | None
    task: str | None
    """The id, or else the text, of the task that it holds."""
    checks: Literal["passing", "failing", "unchecked"] | None
    failing: tuple[str, ...]
    """The commands."""
    seen: float
    """Its last sign of life, in seconds since the epoch."""


def roster(project: Project, plan: Plan | None, lease: float) -> list[TeamAgent]:
    """The live ones first, and then the latest seen."""
    team = project.team
    team.refresh()
    now = team.now()
    held = {claim.holder: claim for claim in team.claims().values() if claim.state == "held"}

    def view(agent: Agent) -> TeamAgent:
        checks = post.body if (post := team.find(CHECKS, agent.id)) else {}
        return TeamAgent(
            id=agent.id,
            role=agent.role,
            state="ended" if agent.ended else "live" if is_live(agent, now, lease) else "silent",
            worktree=agent.worktree,
            branch=agent.branch,
            machine=agent.machine,
            host=agent.host,
            model=agent.model or None,
            parent=agent.parent or None,
            task=_name_of(held.get(agent.id), plan),
            checks=checks.get("state"),
            failing=tuple(checks.get("failing", ())),
            seen=agent.seen,
        )

    return sorted(map(view, team.agents()), key=lambda agent: agent.state != "live")


def _name_of(claim: Claim | None, plan: Plan | None) -> str | None:
    task = plan.find(claim.task) if claim and plan else None
    return (task.id or task.text) if task else claim.task if claim else None

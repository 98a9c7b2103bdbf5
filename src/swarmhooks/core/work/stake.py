"""What an agent has to do with one task of the plan, and which tasks are other agents' business."""

from __future__ import annotations

from typing import TYPE_CHECKING, Literal, NamedTuple

from swarmhooks.core.roles import LEAD
from swarmhooks.core.state import SESSION, Key
from swarmhooks.core.team import ticks
from swarmhooks.core.team.store import Claim, storable

if TYPE_CHECKING:
    from swarmhooks.core.project import Project
    from swarmhooks.core.scope import Scope
    from swarmhooks.core.session import Session
    from swarmhooks.plan import Plan

Stage = Literal["", "wanted", "held", "lent", "done", "lost", "checks"]
"""A task is "lent" to the agent's own subagent, and "wanted" until the store has granted it."""

_MAX_ID_CHARS = 40
_DIRECTING = ("architect", "orchestrator", "plan", "lead")


class Stake(NamedTuple):
    task: str = ""
    stage: Stage = ""
    loose: bool = False
    """Nobody named the task: the agent works through the plan, or reviews what was last worked on."""


class Holder(NamedTuple):
    """Plain data for a template."""

    id: str
    role: str
    branch: str


class Taken(NamedTuple):
    task: str
    by: Holder
    done: bool


class Standing(NamedTuple):
    stake: Stake = Stake()
    taken: tuple[Taken, ...] = ()
    reopened: bool = False
    """Its own task is open again, whatever its box shows."""
    spared: bool = False
    """Others' progress is no news to it."""


STAKE = Key("stake", Stake, SESSION, "swarmhooks.core.work.holding")


def standing_of(scope: Scope, plan: Plan) -> Standing:
    project, session = scope.project, scope.session
    stake, claims = session.state[STAKE], project.team.claims()
    if not (claims or stake.task):
        return Standing()
    reopened = bool(ticks.why_reopened(project, claims.get(stake.task)))
    spared = session.role != LEAD and not stake.loose
    if spared and stake.stage == "held":
        return Standing(stake, (), reopened, spared)
    now, own = project.team.now(), {storable(session.id), storable(session.parent_id or "")}
    taken = []
    for task in ticks.open_among(plan, claims):
        claim = claims[task.key]
        if claim.is_held(now) and claim.holder not in own:
            taken.append(Taken(task.key, holder_of(project, claim), False))
        elif not ticks.is_here(project, claim) and ticks.is_done(project, plan, task, claim):
            taken.append(Taken(task.key, holder_of(project, claim), True))
    return Standing(stake, tuple(taken), reopened, spared)


def holder_of(project: Project, claim: Claim) -> Holder:
    from swarmhooks.text.display import one_line

    agent = project.team.agent(claim.holder)
    role = "" if agent is None or agent.role == LEAD else agent.role
    branch = "" if ticks.is_here(project, claim) else claim.branch
    return Holder(*(one_line(text)[-_MAX_ID_CHARS:] for text in (claim.holder, role, branch)))


def does_tasks(session: Session) -> bool:
    """A coder, or a lone agent: one that has the lead's role only for want of another."""
    if session.role != LEAD or session.parent_id:
        return session.role == "coder"
    return not any(name in (session.agent or "").casefold() for name in _DIRECTING)

"""What a session's `claim`, `complete` and `release` do."""

from __future__ import annotations

from typing import TYPE_CHECKING

from swarmhooks.core.scope import Scope
from swarmhooks.core.team import claiming
from swarmhooks.core.team.presence import agent_of
from swarmhooks.core.team.settings import TEAM
from swarmhooks.core.work import holding
from swarmhooks.core.work.stake import STAKE
from swarmhooks.errors import SwarmError

if TYPE_CHECKING:
    from swarmhooks.core.team.board import TeamTask
    from swarmhooks.plan import Plan


def claim(scope: Scope, name: str | None) -> TeamTask | None:
    plan = _plan(scope)
    wanted = plan.find(str(name)) if plan and name is not None else None
    if plan is None or (name is not None and wanted is None):
        scope.report(
            f"task {name} is not in {plan.path}" if plan else "there is no plan to claim a task from"
        )
        return None
    granted = claiming.claim(scope.project, plan, agent_of(scope), scope.config[TEAM].lease_seconds, wanted)
    if granted and (task := plan.find(granted.key)):
        holding.give(scope, task, "held")
        holding.note_granted(scope, task.key)
    return granted


def complete(scope: Scope) -> bool:
    plan, agent, stake = _plan(scope), agent_of(scope), scope.session.state[STAKE]
    if plan and claiming.complete(scope.project, plan, agent, scope.config[TEAM].lease_seconds):
        holding.settle(scope, "done")
        return True
    # The agent may have ticked the box itself.
    known = scope.project.team.claims().get(stake.task)
    return known is not None and (known.state, known.holder) == ("done", agent.id)


def release(scope: Scope) -> bool:
    agent = agent_of(scope)
    own = claiming.held_by(scope.project, agent.id)
    if own is None or not scope.project.team.release(own.task, agent.id):
        return False
    holding.settle(scope, "lost")
    return True


def _plan(scope: Scope) -> Plan | None:
    """One that cannot be read is an error here, or it would pass for "nothing is ready"."""

    if scope.plan is None and scope.position_version is None:
        raise SwarmError("; ".join(scope.problems))
    return scope.plan

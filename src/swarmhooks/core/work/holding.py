"""Keeps an agent's stake in step with the team's claims."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from swarmhooks.core.roles import LEAD
from swarmhooks.core.scope import Scope
from swarmhooks.core.state import SESSION, Key
from swarmhooks.core.team import claiming, ticks
from swarmhooks.core.team.presence import agent_of
from swarmhooks.core.team.settings import TEAM
from swarmhooks.core.team.store import Claim, Pending, Unreachable, storable
from swarmhooks.core.work.position import is_unfinished
from swarmhooks.core.work.stake import STAKE, Stage, Stake, holder_of
from swarmhooks.events import Event, Kind
from swarmhooks.system.git_head import branch_of

if TYPE_CHECKING:
    from swarmhooks.plan import Task

WORK = "work"
"""The kind of post, by task, in which its holder keeps its work record."""
_MAX_RECORDED_TICKS = 50

NEWS = Key("claim_news", dict[str, Any], SESSION, __name__)
"""What the agent has yet to be told: a macro of prompts/claims.j2 and its values."""
INHERITED = Key("inherited", dict[str, Any], SESSION, __name__)
_LAPSED = Key("lapsed_at", float, SESSION, __name__)
_BRANCH = Key("plan_branch", str, SESSION, __name__)


def give(scope: Scope, task: Task, stage: Stage, *, loose: bool = False) -> None:
    if not scope.leads:
        scope.work_on(scope.plan)
    scope.session.state[STAKE] = Stake(task.key, stage, loose)
    scope.assign({"key": task.key, "status": task.status.value})


def drop(scope: Scope) -> None:
    stake = scope.session.state[STAKE]
    if stake.stage == "held" or (stake.stage == "wanted" and is_waiting(scope)):
        with reporting(scope):
            scope.project.team.release(stake.task, scope.session.id)
    del scope.session.state[STAKE], scope.session.state[INHERITED]
    scope.assign({})


def take(scope: Scope, task: Task, *, by_person: bool = False) -> None:
    """Claims a task that the agent was given, ready or not. A person outranks its holder."""
    project = scope.project
    if (stake := scope.session.state[STAKE]).task != task.key and stake.stage == "held":
        drop(scope)
    give(scope, task, "wanted")
    if scope.preview:
        return
    with reporting(scope):
        known = project.team.claims().get(task.key)
        taken = known if known and by_person and _is_others(scope, known, task) else None
        if taken and taken.state == "done":
            ticks.reopen(project, task.key, "unticked")
        if not take_first(scope, [task], [known.holder] if known and by_person else []):
            _lose(scope, task, project.team.claims().get(task.key), "refused")
        elif taken:
            _tell(scope, "taken_over", task, taken)


def is_waiting(scope: Scope) -> bool:
    """For a server's answer to its claim."""
    return scope.project.team.awaits(scope.session.id)


def take_first(scope: Scope, tasks: Sequence[Task], over: Collection[str] = ()) -> Claim | None:
    agent, plan = agent_of(scope), scope.plan
    lease, giving_way = scope.config[TEAM].lease_seconds, {agent.parent, *over}
    claim = claiming.take(scope.project, plan, tasks, agent, lease, giving_way) if plan else None
    if claim:
        note_granted(scope, claim.task)
    return claim


def note_granted(scope: Scope, key: str) -> None:
    """The last holder's record is copied now, since this agent's own will replace it."""
    state = scope.session.state
    post = scope.project.team.find(WORK, key)
    if post and post.body["holder"] != storable(scope.session.id):
        state[INHERITED] = {**post.body, "task": key}
    elif state[INHERITED].get("task") != key:
        del state[INHERITED]
    settle(scope, "held", key)


def settle(scope: Scope, stage: Stage, key: str = "") -> None:
    stake = scope.session.state[STAKE]
    scope.session.state[STAKE] = stake._replace(task=key or stake.task, stage=stage)
    scope.assign(scope.session.assignment)


def keep(event: Event, scope: Scope) -> None:
    """At every event: has the claim gone to another, or been finished?"""
    session, project = scope.session, scope.project
    stake = session.state[STAKE]
    if scope.preview or session.ended:
        if stake.stage == "held":
            settle(scope, "wanted")  # The end released it. Should the session resume, it asks again.
        return
    own = claiming.held_by(project, storable(session.id))
    if own and not own.is_held(project.team.now()):
        project.team.report(agent_of(scope), scope.config[TEAM].lease_seconds)
        if project.team.outage and (task := scope.plan and scope.plan.find(own.task)):
            if session.state[_LAPSED] != own.expires:
                session.state[_LAPSED] = own.expires
                _tell(scope, "lapsed", task, own._replace(at=own.expires))
            return
    if own and (own.task, "held") != stake[:2] and is_waiting(scope):
        return
    if own and (own.task, "held") != stake[:2] and (task := scope.plan and scope.plan.find(own.task)):
        # It was claimed in this agent's name, or granted since its last event.
        give(scope, task, "held", loose=stake.loose and stake.stage == "wanted")
        note_granted(scope, own.task)
    elif own is None and stake.stage in ("wanted", "held", "lent", "done"):
        task = scope.plan and scope.plan.find(stake.task)
        if task:
            _follow(event, scope, stake, task)


def _follow(event: Event, scope: Scope, stake: Stake, task: Task) -> None:
    project, me = scope.project, storable(scope.session.id)
    claim = project.team.claims().get(task.key)
    is_open = is_unfinished(task) or bool(ticks.why_reopened(project, claim))
    if stake.stage == "done":
        # An agent that goes back to work on its reopened task takes it again.
        if is_open and claim and claim.reopened and event.tool and event.tool.writes:
            take(scope, task)
    elif not is_open or (claim and claim.state == "done" and claim.holder == me):
        settle(scope, "done")
    elif stake.stage == "lent":
        return
    elif stake.stage == "wanted" or claim is None:
        if event.kind is not Kind.BEFORE_TOOL and not stake.loose and not is_waiting(scope):
            take(scope, task)
    elif (holder := project.team.agent(claim.holder)) and holder.parent == me:
        settle(scope, "lent")
    elif claim.holder == me and ticks.why_reopened(project, claim) == "rejected":
        settle(scope, "done")
    else:
        _lose(scope, task, claim, "released" if claim.holder == me else "lost")


def share_ticks(event: Event, scope: Scope) -> None:
    """Tells the team of the boxes that were ticked or cleared here. Those that git brought are no news."""
    changes, project, state = scope.plan_changes, scope.project, scope.session.state
    if changes is None:
        return
    plan, claims = changes.plan, project.team.claims()
    branch, before = branch_of(project.worktree), state.find(_BRANCH)
    state[_BRANCH] = branch
    effects = scope.effects(event)
    by_git = effects.brings_work or before not in (None, branch)
    wrote_plan = any(project.relative(path) == plan.path for path in effects.writes)
    me = agent_of(scope)
    with reporting(scope):
        for task in scope.ticked[:_MAX_RECORDED_TICKS]:
            claim = claims.get(task.key)
            is_held = claim is not None and claim.state == "held"
            is_mine = claim is not None and is_held and claim.holder == me.id
            if claim and (claim.state == "done" or (claim.reopened and not (is_mine or wrote_plan))):
                continue
            if is_held or not by_git:
                holder = project.team.agent(claim.holder) if claim and not wrote_plan else None
                ticks.record_tick(project, plan, task, holder or me, held=False)
        stake = state[STAKE]
        has_gone_on = wrote_plan and any(task.key != stake.task for task in scope.ticked)
        if has_gone_on and stake.stage == "done" and scope.session.role == LEAD:
            drop(scope)
        for task in () if by_git else ticks.open_among(plan, claims):
            if (
                changes.before.get(task.key) == "completed"
                and claims[task.key].state == "done"
                and task.boxes
            ):
                ticks.reopen(project, task.key, "unticked")


def note_branch(scope: Scope) -> None:
    scope.session.state[_BRANCH] = branch_of(scope.project.worktree)


@contextmanager
def reporting(scope: Scope) -> Iterator[None]:
    """The brief and the guard work without the store, and wait for no server."""
    try:
        with scope.project.team.hurried():
            yield
    except Pending:
        return
    except Unreachable as error:
        scope.report(str(error))


def _is_others(scope: Scope, claim: Claim, task: Task) -> bool:
    project = scope.project
    if claim.state == "done":
        return bool(scope.plan and ticks.is_done(project, scope.plan, task, claim))
    return claim.is_held(project.team.now()) and claim.holder != storable(scope.session.id)


def _lose(scope: Scope, task: Task, claim: Claim | None, macro: str) -> None:
    settle(scope, "lost")
    del scope.session.state[INHERITED]
    if claim:
        _tell(scope, macro, task, claim)


def _tell(scope: Scope, macro: str, task: Task, claim: Claim) -> None:
    by = holder_of(scope.project, claim)._asdict()
    values = {"task": task.id or task.text[:80], "by": by, "done": claim.state == "done"}
    scope.session.state[NEWS] = {"macro": macro, "values": values, "at": claim.at}

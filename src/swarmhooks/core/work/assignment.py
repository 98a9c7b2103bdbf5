"""Gives an agent the task that its caller, its prompt or the delegation that started it names."""

from __future__ import annotations

import time
from typing import TYPE_CHECKING, NamedTuple

from swarmhooks.core.project import open_project
from swarmhooks.core.roles import role_of
from swarmhooks.core.scope import Scope
from swarmhooks.core.session import find_session
from swarmhooks.core.state import SESSION, Key
from swarmhooks.core.team import ticks
from swarmhooks.core.team.presence import machine
from swarmhooks.core.work import holding, leading
from swarmhooks.core.work.doings import checks_work
from swarmhooks.core.work.mentions import MAX_SCANNED_CHARS, Mention, absent_id, mentions, purpose_in_words
from swarmhooks.core.work.position import is_unfinished
from swarmhooks.core.work.stake import STAKE, does_tasks
from swarmhooks.events import Delegation, Event, Kind
from swarmhooks.text.scrubbing import scrub

if TYPE_CHECKING:
    from swarmhooks.core.project import Project
    from swarmhooks.plan import Task

MAX_FREE_TEXT_CHARS = 2000
_MAX_WAITING_DELEGATIONS = 32
_DELEGATION_SECONDS = 120
_UNDER_REVIEW_SECONDS = 4 * 3600


class _Delegated(NamedTuple):
    role: str
    prompt: str
    at: float


_GIVEN = Key("given", str, SESSION, __name__)
_DELEGATIONS = Key("delegations", list[_Delegated], SESSION, __name__)


def take_assignment(event: Event, scope: Scope) -> None:
    session = scope.session
    if event.task and session.state.find(_GIVEN) != scrub(event.task):
        session.state[_GIVEN] = event.task
        _assign_given(event.task, scope)
    elif event.kind is Kind.PROMPT:
        _assign_prompted(event, scope)
    elif event.kind is Kind.BEFORE_TOOL and event.tool and event.tool.delegation:
        _leave_for_subagent(event.tool.delegation, scope)
    if event.failed and event.tool and event.tool.delegation:
        forget_delegation(event.tool.delegation, scope)
    if session.is_new and session.parent_id and not event.task:
        _collect_from_parent(event, scope)
    if session.is_new or event.kind is Kind.PROMPT:
        _review_latest(scope)


def task_for(text: str, role: str, scope: Scope, meant: Task | None = None) -> Mention | None:
    """The task that a text is about for an agent of this role. Only a review concerns a finished one.

    `meant` is one that the text names in words.
    """
    plan = scope.plan if any(map(str.isdigit, text[:MAX_SCANNED_CHARS])) and scope.leads else None
    found = list(mentions(text, plan)) if plan else []
    if meant and not found:
        found = [Mention(meant, purpose_in_words(text, meant))]
    if checks_work(role):
        return next(iter(sorted(found, key=lambda one: one.purpose != "check")), None)
    fitting = (one for one in found if one.purpose == "check" or _is_open(one.task, scope))
    return next(iter(sorted(fitting, key=lambda one: one.purpose != "work")), None)


def latest_worked_on(scope: Scope) -> Task | None:
    """In this checkout, provided that all the recent work there is one agent's."""
    project = scope.project
    oldest = project.team.now() - _UNDER_REVIEW_SECONDS
    claims = [one for one in project.team.claims().values() if one.holder and one.at > oldest]
    claims = [one for one in claims if ticks.is_here(project, one)] or claims
    if len({one.holder for one in claims}) != 1 or scope.plan is None:
        return None
    return scope.plan.find(max(claims, key=lambda one: (one.state == "done", one.at)).task)


def _is_open(task: Task, scope: Scope) -> bool:
    project = scope.project
    return is_unfinished(task) or bool(ticks.why_reopened(project, project.team.claims().get(task.key)))


def _assign_given(text: str, scope: Scope) -> None:
    meant = leading.hear(text, scope)
    plan = scope.plan
    task = plan and plan.find(text.strip())
    named = Mention(task, "work") if task else task_for(text, scope.session.role, scope, meant)
    if named:
        return _assign(named._replace(purpose="work") if named.purpose == "mention" else named, scope)
    holding.drop(scope)
    scope.assign({"text": text[:MAX_FREE_TEXT_CHARS]})
    if plan and (name := absent_id(text, plan)):
        scope.report(f"task {name} is not in {plan.path}, so the agent got it as free text")
    return None


def _assign_prompted(event: Event, scope: Scope) -> None:
    session = scope.session
    meant = leading.hear_prompt(event, scope)
    if named := task_for(event.text, session.role, scope, meant):
        from swarmhooks.core.work.typed import typed_words

        # With `task=`, a program is in charge. A host's own prompts name tasks too, and give none.
        typed = "" if event.task else typed_words(event, scope)
        by_person = bool(typed) and task_for(typed, session.role, scope, meant) == named
        is_given = by_person or event.task or session.parent_id
        _assign(named if is_given else named._replace(purpose="mention"), scope, by_person=by_person)
    elif (
        session.state[STAKE].stage == "checks"
        and does_tasks(session)
        and not (event.task or session.parent_id)
    ):
        holding.drop(scope)


def _assign(named: Mention, scope: Scope, *, by_person: bool = False) -> None:
    session, task = scope.session, named.task
    scope.is_assigned_now = True
    if checks_work(session.role):
        holding.give(scope, task, "checks")
    elif named.purpose == "work" and does_tasks(session):
        if _is_open(task, scope):
            holding.take(scope, task, by_person=by_person)
        else:
            holding.give(scope, task, "done")
    elif session.state[STAKE].stage not in ("held", "wanted", "lent"):
        holding.give(scope, task, "checks" if named.purpose == "check" and does_tasks(session) else "")


def _review_latest(scope: Scope) -> None:
    session = scope.session
    is_unnamed = checks_work(session.role) and (not session.assignment or session.state[STAKE].loose)
    if is_unnamed and (task := latest_worked_on(scope)):
        holding.give(scope, task, "checks", loose=True)


def _leave_for_subagent(delegation: Delegation, scope: Scope) -> None:
    """Most hosts start a subagent without showing us its prompt, so it is kept from the delegation."""
    entry = _Delegated(
        role_of(delegation.agent or "coder", scope.config.roles),
        delegation.prompt[:MAX_SCANNED_CHARS],
        time.time(),
    )
    scope.session.state.update(_DELEGATIONS, lambda waiting: [*waiting, entry][-_MAX_WAITING_DELEGATIONS:])


def forget_delegation(delegation: Delegation, scope: Scope) -> None:
    """For a delegation that was denied or failed, which no subagent will collect."""
    prompt = scrub(delegation.prompt[:MAX_SCANNED_CHARS])
    scope.session.state.update(_DELEGATIONS, lambda waiting: [one for one in waiting if one.prompt != prompt])


def _collect_from_parent(event: Event, scope: Scope) -> None:
    session = scope.session
    home = _project_of(session.parent_id or "", scope)
    parent = find_session(home.database, session.parent_id)
    if parent is None:
        return
    given = scrub(event.text) if parent.state[_DELEGATIONS] else ""
    with home.database.transaction():
        oldest = time.time() - _DELEGATION_SECONDS
        waiting = [one for one in parent.state[_DELEGATIONS] if one.at > oldest]
        same_prompt = [one for one in waiting if given and one.prompt in given]
        mine = same_prompt or [one for one in waiting if one.role == session.role]
        if not mine:
            return
        waiting.remove(mine[0])
        parent.state[_DELEGATIONS] = waiting
    if not session.last_prompt:
        session.note_prompt(mine[0].prompt[:MAX_FREE_TEXT_CHARS])
        meant = leading.hear(mine[0].prompt, scope)
        if named := task_for(mine[0].prompt, session.role, scope, meant):
            _assign(named, scope)


def _project_of(agent_id: str, scope: Scope) -> Project:
    """A worktree with a .swarm/ of its own keeps its sessions there."""
    agent = None if scope.session.find(agent_id) else scope.project.team.agent(agent_id)
    return (agent and agent.machine == machine() and open_project(agent.worktree)) or scope.project

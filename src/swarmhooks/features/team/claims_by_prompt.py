"""Prompts that give work without naming a task: "continue", "take the next task", "work through the plan"."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from swarmhooks.core.roles import LEAD
from swarmhooks.core.scope import Scope
from swarmhooks.core.team import ticks
from swarmhooks.core.team.presence import COMMAND_LINE
from swarmhooks.core.team.store import Agent, Claim, Pending, storable
from swarmhooks.core.work import holding
from swarmhooks.core.work.stake import STAKE, Stake, does_tasks
from swarmhooks.events import Event, Kind
from swarmhooks.locate import twins

if TYPE_CHECKING:
    from swarmhooks.plan import Plan, Task

_READ_CHARS = 400
_ORDER = (
    r"(?i)(?:^|[.!,]\s)\W*(?:(?:please|now|ok|then|and|can you|could you)\W+)*"
    r"(?:do|implement|start|begin|finish|complete|continue|take|pick|claim|work|execute|proceed|carry|go|move)\b"
    r"(?: (?:on|with|up|to|through|working))* "
)
_ONE_TASK = (
    _ORDER
    + r"(?:the |your |a )?(?:(?:next|current|first|open|ready|free|available) )*task\b(?! ?\W?\w{0,5}-?\d)"
    r"|^\W*next(?: task)?\W*$"
)
_WHOLE_PLAN = _ORDER + r"(?:the plan|(?:all )?the (?:remaining |open )?tasks)\b"
_CLAIM_COMMAND = r"\bswarmhooks\b.*\bclaim\b"
_JUST_CLAIMED_SECONDS = 120


def run(event: Event, scope: Scope) -> None:
    session, plan = scope.session, scope.plan
    if plan is None or not plan.tasks or not does_tasks(session):
        return
    with holding.reporting(scope):
        if event.kind is Kind.PROMPT or (session.is_new and session.last_prompt):
            _prompted(event, scope, plan)
        elif event.tool and re.search(_CLAIM_COMMAND, (event.tool.command or "")[:_READ_CHARS]):
            _adopt(scope, plan)
        stake = session.state[STAKE]
        if stake.loose and stake.stage != "checks":
            _move_along(scope, plan, stake)


def _prompted(event: Event, scope: Scope, plan: Plan) -> None:
    from swarmhooks.core.work.succession import TAKEN_OVER
    from swarmhooks.core.work.typed import typed_words
    from swarmhooks.text.intent import asks_to_go_on, intent_of

    session = scope.session
    stake, typed = session.state[STAKE], typed_words(event, scope)
    text = (session.last_prompt if session.parent_id else typed)[:_READ_CHARS]
    if not text or scope.is_assigned_now or (stake.stage in ("held", "wanted", "lent") and not stake.loose):
        return None
    is_fresh = not (session.edited_files and not session.state[TAKEN_OVER]) and not stake.stage
    if typed and is_fresh:
        for task in _left_here(scope, plan):
            if asks_to_go_on(text, " ".join((task.name, *task.files))):
                return holding.take(scope, task, by_person=True)
    if re.search(_ONE_TASK, text):
        if stake.stage != "held" and "text" not in session.assignment:
            _take_next(scope, plan, loose=False)
        return None
    is_over = stake.stage in ("done", "lost") and not session.state[holding.NEWS]
    if is_over and session.role == LEAD:
        holding.drop(scope)
    is_idle = is_over or not (session.state[TAKEN_OVER] or session.tool_calls)
    # A bare "continue" may mean anything, so it hides a task only where others work side by side.
    if re.search(_WHOLE_PLAN, text) or (is_idle and asks_to_go_on(text, "") and _has_worktrees(scope)):
        if not (session.state[STAKE].task or session.assignment):
            _take_next(scope, plan, loose=not session.parent_id)
    elif stake.loose and (own := plan.find(stake.task)) and intent_of(text, own.name) == "new":
        holding.drop(scope)
    return None


def _has_worktrees(scope: Scope) -> bool:
    return len(twins(str(scope.project.worktree))) > 1


def _left_here(scope: Scope, plan: Plan) -> list[Task]:
    """What agents like this one hold in this checkout, the latest seen first: a terminal may have closed."""
    project, session = scope.project, scope.session

    def is_like(agent: Agent | None) -> bool:
        top = (agent and project.team.agent(agent.parent)) or agent
        return bool(
            top and top.id != storable(session.id) and (top.role == session.role or top.host == COMMAND_LINE)
        )

    held = (claim for claim in _held_here(scope) if is_like(project.team.agent(claim.holder)))
    found = (plan.find(claim.task) for claim in sorted(held, key=lambda claim: -claim.expires))
    return [task for task in found if task and task.status != "done"]


def _adopt(scope: Scope, plan: Plan) -> None:
    """The agent ran `swarmhooks claim`, which cannot know whose shell it is in."""
    team = scope.project.team
    for claim in sorted(_held_here(scope), key=lambda claim: -claim.at):
        holder, task = team.agent(claim.holder), plan.find(claim.task)
        if task and holder and holder.host == COMMAND_LINE and team.now() - claim.at < _JUST_CLAIMED_SECONDS:
            if holding.take_first(scope, [task], [holder.id]):
                holding.give(scope, task, "held")
                team.report(holder._replace(ended=True), 0)
            return


def _held_here(scope: Scope) -> list[Claim]:
    project = scope.project
    now, claims = project.team.now(), project.team.claims().values()
    return [claim for claim in claims if claim.is_held(now) and ticks.is_here(project, claim)]


def _move_along(scope: Scope, plan: Plan, stake: Stake) -> None:
    """The claim of an agent that works through the plan follows its current task."""
    if stake.stage == "held" and scope.task and scope.task.key == stake.task:
        return
    if stake.stage == "wanted" and holding.is_waiting(scope):
        return
    holding.drop(scope)
    if stake.stage != "lent":
        _take_next(scope, plan, loose=True)


def _take_next(scope: Scope, plan: Plan, *, loose: bool) -> None:
    if not scope.leads:
        return
    holding.drop(scope)
    position = scope.position
    if position is None or position.task is None:
        return
    # Another agent may be taking the same one at this moment.
    tasks = [position.task, *plan.ready()]
    try:
        claim = holding.take_first(scope, tasks)
    except Pending:
        scope.session.state[STAKE] = Stake(position.task.key, "wanted", loose)
        return
    task = claim and plan.find(claim.task)
    if task and loose and plan.current and task.key == plan.current.key:
        scope.session.state[STAKE] = Stake(task.key, "held", loose=True)
    elif task:
        holding.give(scope, task, "held", loose=loose)

"""Decides when a session works on a plan, and on which. Most plans in a project are someone else's."""

from __future__ import annotations

import re
from contextlib import suppress
from typing import TYPE_CHECKING

from swarmhooks.core.roles import LEAD, is_known_role
from swarmhooks.core.scope import FileEdit, Scope
from swarmhooks.core.session import PREDECESSOR, Session
from swarmhooks.core.settings.schema import DEFAULT_PLAN
from swarmhooks.core.work.own_plan import OwnPlan, own_plan
from swarmhooks.errors import SwarmError
from swarmhooks.events import Event, Kind, Outcome, ToolCall

if TYPE_CHECKING:
    from swarmhooks.plan import Plan, Task

_PLAN_FILES = (".md", ".json", ".jsonl", ".yaml", ".yml")
_TICK = r"(?m)^\W*\[[xX]\]"
_COMMAND = r"(?:^|[;&|(\n])\s*(?:npx\s+)?"
_EDITING_CALLS = {
    "beads": rf"{_COMMAND}bd\s+(?:close|update|reopen)\b|^mcp\S*beads\S*(?:close|update|claim)$",
    "Task Master": rf"{_COMMAND}task-master\s+(?:set-status|start|expand|update\S*)\b|set_task_status$",
    "Backlog.md": rf"{_COMMAND}backlog\s+tasks?\s+edit\b|^mcp\S*backlog\S*task_edit$",
}
"""By planning tool: the commands and tool names through which an agent edits its plan."""


def begin(event: Event, scope: Scope) -> None:
    """What the caller, the parent and the branch say. It comes before anything reads the position."""
    session = scope.session
    if event.kind is Kind.BEFORE_TOOL and not (session.is_new and (session.parent_id or event.task)):
        return  # The guard's answer must not wait for a plan to be parsed.
    if scope.preview or _is_settled(scope):
        return
    own = own_plan(session, scope.config)
    if own is None:
        parent = session.find(session.parent_id)
        is_given = event.task or event.env.get("SWARMHOOKS_PLAN") or _has_role(event, scope, parent)
        if not (parent and _inherit(parent, scope)) and is_given:
            scope.work_on(scope.plan)
    elif not own.path:
        scope.work_on(scope.plan)
    _follow_branch(scope)


def hear_prompt(event: Event, scope: Scope) -> Task | None:
    if scope.plan and not _is_settled(scope):
        from swarmhooks.core.work.typed import typed_words

        return hear(event.text if scope.session.parent_id else typed_words(event, scope), scope)
    return None


def hear(text: str, scope: Scope) -> Task | None:
    """Takes up the plan that a prompt, a delegation or a given task is about. Gives the task it means."""
    if not text or scope.preview or _is_settled(scope) or scope.plan is None:
        return None
    from swarmhooks.core.work.plan_naming import brings_other_work, meant_by

    with suppress(SwarmError):  # Loading the plan has reported what the user needs to know.
        if meant := meant_by(text, scope):
            scope.work_on(meant.plan)
            return meant.task
        if (
            (own := own_plan(scope.session, scope.config))
            and own.hold == "branch"
            and brings_other_work(text, scope)
        ):
            scope.follow_plan(own._replace(hold="aside"))
    return None


def run(event: Event, scope: Scope) -> Outcome | None:
    """What the agent's edits say, and the work that it has taken over."""
    if _is_settled(scope):
        return None
    if event.kind is Kind.PROMPT:
        _follow_predecessor(scope)
    with suppress(SwarmError):
        _follow_edits([edit for edit in scope.edits if edit.path.lower().endswith(_PLAN_FILES)], scope)
    if event.tool and not event.failed and scope.plan and _edits_by_tool(event.tool, scope.plan):
        scope.work_on(scope.plan)
    if not scope.leads:
        scope.plan_changes, scope.ticked = None, ()
    return None


def _is_settled(scope: Scope) -> bool:
    return scope.plan is not None and scope.plan.path == DEFAULT_PLAN


def _has_role(event: Event, scope: Scope, parent: Session | None) -> bool:
    """Hosts and frameworks name every agent, so a mere name counts only if it is plainly a role."""
    if parent:
        return False
    if event.env.get("SWARMHOOKS_ROLE") or (event.agent and not (event.native or event.role_inferred)):
        return True
    role, name = scope.session.role, event.agent or ""
    return name in scope.config.roles or (is_known_role(role) and (role != LEAD or LEAD in name.lower()))


def _inherit(other: Session, scope: Scope) -> bool:
    if own := own_plan(other, scope.config):
        scope.follow_plan(own)
    return own is not None


def _follow_branch(scope: Scope) -> None:
    """Only a change of branch moves a session, so that what the user named since then holds."""
    choice = scope.usual_plan
    own = own_plan(scope.session, scope.config)
    if choice and choice.on_branch and choice.plan.path != (own.branch_plan if own else ""):
        scope.follow_plan(OwnPlan(choice.plan.path, scope.config.plan.path, choice.plan.path, "branch"))


def _follow_predecessor(scope: Scope) -> None:
    from swarmhooks.core.work.succession import TAKEN_OVER

    session = scope.session
    earlier = session.find(session.state.find(PREDECESSOR)) if session.state[TAKEN_OVER] else None
    if earlier and own_plan(session, scope.config) is None and _inherit(earlier, scope):
        scope.assign(session.assignment or earlier.assignment)


def _follow_edits(edits: list[FileEdit], scope: Scope) -> None:
    """A session in the middle of one plan leaves it for a plan that it writes or ticks, not for a typo."""
    plan = scope.plan
    if not edits or plan is None:
        return
    if any(_holds(plan, edit.path) for edit in edits):
        scope.work_on(plan)
        return
    from swarmhooks.plan import list_plans, load_candidate

    own = own_plan(scope.session, scope.config)
    busy = own and own.hold == "firm" and own.path == plan.path and plan.is_unfinished
    paths = {edit.path for edit in edits if not busy or edit.before is None or _ticks(edit)}
    others = list_plans(scope.project, scope.config.plan.path, scope.project.shared) if paths else []
    if path := next((one.path for one in others if one.path in paths and one.has_tasks), None):
        scope.work_on(load_candidate(scope.project, path, scope.project.shared))


def _holds(plan: Plan, path: str) -> bool:
    """Some tools keep a plan in a folder, its tasks in files of their own, or its progress beside it."""
    if path in (plan.path, plan.ledger) or path.startswith(f"{plan.path}/"):
        return True
    return any(task.path == path for task in plan.tasks)


def _ticks(edit: FileEdit) -> bool:
    return len(re.findall(_TICK, edit.after or "")) > len(re.findall(_TICK, edit.before or ""))


def _edits_by_tool(tool: ToolCall, plan: Plan) -> bool:
    calls = _EDITING_CALLS.get(plan.tool)
    return bool(calls and re.search(calls, tool.command or tool.name))

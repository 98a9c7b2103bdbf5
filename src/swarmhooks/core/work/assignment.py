"""Gives an agent the task that its caller, its prompt or the delegation that started it names."""

from __future__ import annotations

import re
import time
from typing import TYPE_CHECKING, NamedTuple

from swarmhooks.core.roles import role_of
from swarmhooks.core.scope import Scope
from swarmhooks.core.state import SESSION, Key
from swarmhooks.core.work import leading
from swarmhooks.core.work.position import is_unfinished
from swarmhooks.events import Delegation, Event, Kind
from swarmhooks.text.scrubbing import scrub

if TYPE_CHECKING:
    from swarmhooks.plan import Plan, Task

MAX_SCANNED_CHARS = 20_000
MAX_FREE_TEXT_CHARS = 2000
_MAX_WAITING_DELEGATIONS = 32
_DELEGATION_SECONDS = 120
_ID = r"(?<![A-Za-z0-9_./-])([A-Za-z]{0,5}-?\d{1,5}(?:\.\d{1,4}){0,4}[a-z]?)(?![A-Za-z0-9_%/-]|\.\w)"
_NAMED = r"(?:\btasks?|\bitem|\btarea|\btâche|\baufgabe|\bзадач\w|任务|任務|タスク)[\s:：#*`\"']{0,6}"
_INTRODUCED = (
    r"(?:^|\b(?:do|implement|start|begin|finish|complete|continue|resume|take|handle|tackle|review|test|verify|fix"
    r"|step|(?:work(?:ing)?|focus) on|pick up|(?:start|continue|proceed|on) with|(?:move|go) (?:on )?to"
    r"|build|execute|look at)|做|实现|完成|开始|继续)"
    r"[\s:#*`\"'(-]{0,6}"
)
_UNIT = re.compile(
    r"\s?(?:x|s|ms|sec|seconds?|minutes?|hours?|times|percent|[kmg]i?b|px|million)\b", re.IGNORECASE
)
# "Do not start task 2.4" and "2.4 can wait" name a task without giving it.
_PUT_OFF_BEFORE = (
    r"(?i)(?:\b(?:not|never|don['’]t)(?: (?:start|do|touch|begin|implement|work|on|with|yet))*"
    r"|\b(?:skip|ignore|except|postpone|instead of|depends on|blocked by)|不要[做动]?|跳过)"
    r"\W{0,4}(?:tasks?|item|任务)?[\s:：#*`\"']{0,6}$"
)
_PUT_OFF_AFTER = r"(?i)\W{0,3}(?:can wait|(?:is|was) (?:already )?(?:done|finished|complete|not yours))"


class _Delegated(NamedTuple):
    role: str
    prompt: str
    at: float


_GIVEN = Key("given", str, SESSION, __name__)
_DELEGATIONS = Key("delegations", list[_Delegated], SESSION, __name__)


def take_assignment(event: Event, scope: Scope) -> None:
    session = scope.session
    if event.task and session.state.find(_GIVEN) != event.task:
        session.state[_GIVEN] = event.task
        leading.hear(event.task, scope)
        plan = scope.plan
        task = plan and (plan.find(event.task.strip()) or task_named_in(event.task, plan))
        scope.assign(_given(task) if task else {"text": event.task[:MAX_FREE_TEXT_CHARS]})
        if plan and not task and (name := _absent_id(event.task, plan)):
            scope.report(f"task {name} is not in {plan.path}, so the agent got it as free text")
    elif event.kind is Kind.PROMPT:
        leading.hear_prompt(event, scope)
        _assign_named(event.text, scope)
    elif event.kind is Kind.BEFORE_TOOL and event.tool and event.tool.delegation:
        _leave_for_subagent(event.tool.delegation, scope)
    if event.failed and event.tool and event.tool.delegation:
        forget_delegation(event.tool.delegation, scope)
    if session.is_new and session.parent_id and not event.task:
        _collect_from_parent(event, scope)


def task_named_in(text: str, plan: Plan) -> Task | None:
    """The first unfinished task that the text names. "Python 3.1" and "1.5 s" name none."""
    text = text[:MAX_SCANNED_CHARS]
    for lead in (_NAMED, _INTRODUCED, ""):
        for match in re.finditer(lead + _ID, text, re.IGNORECASE | re.MULTILINE):
            name = match[1]
            plausible = (
                lead == _NAMED
                or (lead == _INTRODUCED and not name.isdigit() and not _UNIT.match(text, match.end()))
                or re.fullmatch(r"[A-Z]+-?\d{2,}", name)
            )
            task = (plan.find(name) or plan.find(name.upper())) if plausible else None
            if task and is_unfinished(task) and not is_put_off(text, *match.span(1)):
                return task
    return None


def _absent_id(text: str, plan: Plan) -> str | None:
    """The id that the text is or opens with, where it looks like the plan's own and the plan lacks it."""
    named = re.match(rf"\s*(?:{_NAMED}|#)?{_ID}\s*(?:$|[:：.]|[-\u2013\u2014]\s)", text, re.IGNORECASE)
    if not named or plan.find(named[1]):
        return None
    return named[1] if _shape(named[1]) in {_shape(task.id) for task in plan.tasks if task.id} else None


def _shape(task_id: str) -> str:
    return re.sub(r"\d+[a-z]?", "0", task_id.casefold())


def is_put_off(text: str, start: int, end: int) -> bool:
    before, after = text[max(0, start - 60) : start], text[end : end + 60]
    return bool(re.search(_PUT_OFF_BEFORE, before) or re.match(_PUT_OFF_AFTER, after))


def _given(task: Task) -> dict[str, str]:
    return {"key": task.key, "status": task.status.value}


def _assign_named(text: str, scope: Scope) -> None:
    if (
        any(map(str.isdigit, text[:MAX_SCANNED_CHARS]))
        and scope.plan
        and scope.leads
        and (task := task_named_in(text, scope.plan))
    ):
        scope.assign(_given(task))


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
    parent = session.find(session.parent_id)
    if parent is None:
        return
    with scope.project.database.transaction():
        oldest = time.time() - _DELEGATION_SECONDS
        waiting = [one for one in parent.state[_DELEGATIONS] if one.at > oldest]
        given = scrub(event.text) if waiting else ""
        same_prompt = [one for one in waiting if given and one.prompt in given]
        mine = same_prompt or [one for one in waiting if one.role == session.role]
        if not mine:
            return
        waiting.remove(mine[0])
        parent.state[_DELEGATIONS] = waiting
    if not session.last_prompt:
        session.note_prompt(mine[0].prompt[:MAX_FREE_TEXT_CHARS])
        leading.hear(mine[0].prompt, scope)
        _assign_named(mine[0].prompt, scope)

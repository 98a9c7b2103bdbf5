"""Keeps the work record from the events that we get anyway."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import TYPE_CHECKING

from swarmhooks.calls.tool_names import fold
from swarmhooks.core.scope import Scope
from swarmhooks.core.state import Store
from swarmhooks.core.work import activity, succession
from swarmhooks.core.work.approval import approved_by, approved_silently, note_draft
from swarmhooks.core.work.doings import quotable
from swarmhooks.core.work.record import (
    DELEGATED,
    LAST_FAILURE,
    PLAN,
    REMARKS,
    REQUEST,
    SAID,
    TODOS,
    Delegated,
    Remark,
    load_record,
)
from swarmhooks.core.work.typed import typed_words, work_tools
from swarmhooks.events import Delegation, Event, Kind, ToolCall
from swarmhooks.text.keys import key_of
from swarmhooks.text.scrubbing import scrub

if TYPE_CHECKING:
    from swarmhooks.calls.work_tools import Approval

MAX_REMARKS = 12
MAX_DELEGATED = 12
_KEPT_BYTES = 6000
_REMARK_BYTES = 2000
_TODO_BYTES = 300
_CALLS_TO_FIND_A_PLAN = 3
_ANSWER = r'(?s)(?:\A[^"]*|, )"(.+?)"="(.*?)"(?=, "|\. You can now| user notes:| selected preview:|\.?\Z)'


def run(event: Event, scope: Scope) -> None:
    session = scope.session
    succession.follow(event, scope)
    if event.kind is Kind.PROMPT:
        _prompted(event, scope)
    elif event.kind is Kind.AFTER_TOOL and event.tool and not event.failed:
        _called(event, event.tool, scope)
    elif event.kind is Kind.AFTER_TOOL and not scope.ran_check and (failure := session.failing_command):
        which = key_of((failure.command, failure.failures))
        if which not in session.state[LAST_FAILURE]:
            session.state[LAST_FAILURE] = (which, session.tool_calls)
    elif event.kind is Kind.SUBAGENT_STOP and (parent := session.find(session.parent_id)):
        _came_back(parent.state, session.id, event.text)
    elif event.kind in (Kind.RUN_END, Kind.MODEL_REPLY) and event.text and not event.failed:
        session.state[SAID] = quotable(event.text, 400)
    if (
        event.kind in (Kind.AFTER_TOOL, Kind.COMPACTING, Kind.COMPACTED)
        and session.tool_calls <= _CALLS_TO_FIND_A_PLAN
        and not (session.last_prompt or session.parent_id or session.state[PLAN])
        and (approval := approved_silently(event))
    ):
        _approved(approval, scope)


def _prompted(event: Event, scope: Scope) -> None:
    from swarmhooks.text.intent import intent_of, is_slight

    state = scope.session.state
    text = event.text[: 10 * _KEPT_BYTES] if scope.session.parent_id else typed_words(event, scope)
    if not text:
        return
    del state[SAID]
    if approval := approved_silently(event):
        _approved(approval, scope)
        return
    goes_on = succession.may_take_over(text, scope.session) and _take_over(text, scope)
    request = state[REQUEST]
    intent = intent_of(text, load_record(scope.session).subject if request else "")
    if intent == "go on":
        return
    if goes_on or state[PLAN] or (request and not (is_slight(request) and not scope.session.tool_calls)):
        if goes_on or intent != "new":
            remark = Remark(_kept(text, _REMARK_BYTES), goes_on or intent == "correction")
            state.update(REMARKS, lambda remarks: _with(remarks, remark, request))
            return
        del state[REMARKS], state[PLAN], state[DELEGATED]
        state.update(TODOS, lambda todos: todos if any(todo.status != "done" for todo in todos) else [])
    state[REQUEST] = _kept(text, _KEPT_BYTES)


def _take_over(prompt: str, scope: Scope) -> bool:
    """Ids of to-dos and subagents mean nothing in another session."""
    state = scope.session.state
    if (found := succession.take_over(prompt, scope)) is None:
        return False
    earlier, record = found
    state[REQUEST], state[REMARKS], state[SAID] = record.request, list(record.remarks), record.said
    state[TODOS] = [todo._replace(id="") for todo in record.todos]
    state[DELEGATED] = [one for one in record.delegated if not one.running]
    if record.plan:
        state[PLAN] = (record.plan, record.plan_path)
    scope.session.note_edited(list(record.edited))
    activity.inherit(earlier, record.failing, scope)
    return True


def _with(remarks: list[Remark], remark: Remark, request: str) -> list[Remark]:
    """A correction outlasts a question."""
    remarks = [one for one in remarks if one.text != remark.text]
    if len(remarks) >= MAX_REMARKS:
        remarks.remove(next((one for one in remarks[:-3] if not one.corrects), remarks[0]))
    return remarks if remark.text == request else [*remarks, remark]


def _called(event: Event, tool: ToolCall, scope: Scope) -> None:
    if tool.delegation:
        _delegated(event, tool.delegation, scope)
    elif tool.writes:
        note_draft(event, tool, scope)
    elif tool.command or tool.reads:
        return
    elif approval := approved_by(event, tool, scope):
        _approved(approval, scope)
    elif any(fold(tool.name) in map(fold, tools.questions) for tools in work_tools(event)):
        _note_answers(event, scope)
    else:
        _note_todos(event, tool, scope)


def _note_answers(event: Event, scope: Scope) -> None:
    """Claude Code's hooks get them as an object. Elsewhere they are in the result, as "question"="answer"."""
    result = event.native.get("tool_response", event.parts.get("tool_output"))
    answers = result.get("answers") if isinstance(result, Mapping) else None
    pairs = answers.items() if isinstance(answers, Mapping) else re.findall(_ANSWER, event.text[:_KEPT_BYTES])
    texts = [
        scope.say("record.answer", question=quotable(str(one), 200), answer=str(said)) for one, said in pairs
    ]
    if texts:
        remark = Remark(_kept("\n".join(texts), _REMARK_BYTES), corrects=True)
        scope.session.state.update(REMARKS, lambda remarks: _with(remarks, remark, ""))


def _note_todos(event: Event, tool: ToolCall, scope: Scope) -> None:
    from swarmhooks.calls import todos

    if not todos.action_of(tool):
        return
    hosts_own = (tools.stored_todos(event) for tools in work_tools(event) if tools.stored_todos)
    stored = next(filter(None, hosts_own), None) if event.native else None
    result = event.text or str(event.native.get("tool_response", ""))
    scope.session.state.update(
        TODOS,
        lambda known: [
            todo._replace(text=_kept(" ".join(todo.text[: 10 * _TODO_BYTES].split()), _TODO_BYTES))
            for todo in stored or todos.after(known, tool, result)
        ],
    )


def _approved(approval: Approval, scope: Scope) -> None:
    """Where the approval also cleared the context, the request stayed behind in the last session."""
    state = scope.session.state
    if not state[REQUEST] and (cleared := succession.cleared_session(scope)):
        earlier = load_record(cleared)
        state[REQUEST], state[REMARKS] = earlier.request, list(earlier.remarks)
        succession.replace(cleared, scope)
    path = approval.path and (scope.project.relative(approval.path) or approval.path)
    state[PLAN] = (_kept(approval.text, _KEPT_BYTES), path)


def _delegated(event: Event, delegation: Delegation, scope: Scope) -> None:
    result = event.text or str(event.native.get("tool_response", ""))
    patterns = filter(None, (tools.started_in_background for tools in work_tools(event)))
    running = next(filter(None, (re.match(pattern, result[:2000]) for pattern in patterns)), None)
    entry = Delegated(
        quotable(delegation.agent, 60),
        quotable(delegation.prompt, 160),
        "" if running else quotable(event.text, 400),
        running[1] if running else "",
    )
    scope.session.state.update(DELEGATED, lambda known: [*known, entry][-MAX_DELEGATED:])


def _came_back(parent: Store, session_id: str, result: str) -> None:
    def settled(one: Delegated) -> Delegated:
        is_back = one.running and session_id.endswith(one.running)
        return one._replace(result=quotable(result, 400), running="") if is_back else one

    if any(one.running for one in parent[DELEGATED]):
        parent.update(DELEGATED, lambda known: list(map(settled, known)))


def _kept(text: str, limit: int) -> str:
    """Redacted before it is cut, because half a secret no longer looks like one."""
    from swarmhooks.text.abridge import abridged

    return abridged(scrub(text), limit)

"""The declared events that one of our events raises, their payloads, and the rewrites that come back."""

from collections.abc import Mapping, Sequence
from itertools import takewhile
from typing import Any

from swarmhooks.calls import tool_names
from swarmhooks.core.scope import Scope
from swarmhooks.events import Event, Kind, ToolCall
from swarmhooks.features.declared.chain import Chain
from swarmhooks.features.declared.model import PART_OF_EVENT, REQUEST_EVENTS, Payload

EVENTS_OF_KIND: Mapping[Kind, tuple[str, ...]] = {
    Kind.SESSION_START: ("session_start",),
    Kind.PROMPT: ("prompt",),
    Kind.SYSTEM_TRANSFORM: REQUEST_EVENTS,
    Kind.MESSAGES_TRANSFORM: REQUEST_EVENTS,
    Kind.MODEL_REPLY: ("after_model_call",),
    Kind.BEFORE_TOOL: ("before_tool_dispatch",),
    Kind.AFTER_TOOL: ("after_tool_dispatch", "tool_failed"),
    Kind.COMPACTING: ("before_context_compact",),
    Kind.COMPACTED: ("after_context_compact", "session_start"),
    Kind.SUBAGENT_START: ("subagent_start",),
    Kind.SUBAGENT_STOP: ("subagent_stop",),
    Kind.RUN_END: ("run_completed", "run_failed"),
    Kind.SESSION_END: ("session_end",),
}
_COMMON_NAMES = {"read": "Read", "search": "Grep", "glob": "Glob", "write": "Write", "edit": "Edit"}
_NAMESAKES = {"webfetch": "WebFetch", "todowrite": "TodoWrite", "websearch": "WebSearch"}
_PASSED_ON = ("transcript_path", "permission_mode", "trigger", "custom_instructions")
"""Where the host sends these, plugins written for it read them."""


def events_of(event: Event) -> tuple[str, ...]:
    names = EVENTS_OF_KIND[event.kind]
    if event.kind is Kind.SYSTEM_TRANSFORM and Kind.MESSAGES_TRANSFORM in event.channel.exposes:
        return ()  # The same request comes by again, with its messages.
    if event.kind is Kind.RUN_END:
        return names[1:] if event.failed else names[:1]
    return names[:1] if event.kind is Kind.AFTER_TOOL and not event.failed else names


def raise_events(event: Event, scope: Scope, chain: Chain) -> dict[str, Any]:
    """Returns the outcome's `rewrite`. Earlier hooks' rewrites are what the declared ones see."""
    names, earlier = events_of(event), scope.outcome.rewrite
    payload = _envelope(event, scope) | _details(event, scope)
    part = PART_OF_EVENT.get(names[-1] if names == REQUEST_EVENTS else names[0], "")
    is_whole = part in ("tool_input", "tool_output")
    if part in earlier:
        payload[part] = earlier[part] if is_whole else {**payload[part], **earlier[part]}
    final = _with_built_context(payload, chain) if names == REQUEST_EVENTS else payload
    for name in names[-1:] if names == REQUEST_EVENTS else names:
        final = chain.run(name, final, aliases_of(event.tool) if event.tool else ())
    if not part or final[part] is payload[part]:
        return {}
    if is_whole:
        return {part: final[part]}
    changed = {key: value for key, value in final[part].items() if value != payload[part].get(key)}
    return {part: {**earlier.get(part, {}), **changed}} if changed else {}


def _with_built_context(payload: Payload, chain: Chain) -> Payload:
    """Raises the event for the history alone, then the one for the history behind the system prompt."""
    request = payload["model_request"]
    envelope = {key: value for key, value in payload.items() if key not in ("model_request", "model_ref")}

    def raised(name: str, messages: Sequence[Any]) -> Any:
        return chain.run(name, {**envelope, "context": {"messages": messages}})["context"]["messages"]

    system = list(takewhile(lambda one: one.get("role") in ("system", "developer"), request["messages"]))
    history = raised(REQUEST_EVENTS[0], request["messages"][len(system) :])
    messages = raised(REQUEST_EVENTS[1], [*system, *history])
    return {**payload, "model_request": {**request, "messages": messages}}


def _envelope(event: Event, scope: Scope) -> Payload:
    ended = "failed" if event.failed else "completed"
    return {
        "workspace_id": scope.project.root.name,
        "session_id": event.session_id,
        "run_id": event.native.get("run_id") or event.session_id,
        "cwd": event.cwd or str(scope.project.worktree),
        **({"agent_name": event.agent} if event.agent else {}),
        "effective_agent_name": event.agent or scope.session.role,
        "run_status": ended if event.kind is Kind.RUN_END else "running",
        "trigger_type": event.native.get("trigger_type") or "message",
        "host": event.source,
        **{key: event.native[key] for key in _PASSED_ON if key in event.native},
    }


def _details(event: Event, scope: Scope) -> Payload:
    if event.tool:
        return _tool_details(event, event.tool)
    match event.kind:
        case Kind.SYSTEM_TRANSFORM | Kind.MESSAGES_TRANSFORM:
            return _request(event, scope)
        case Kind.MODEL_REPLY:
            request = _request(event, scope)
            response = {"model": request["model_ref"], "text": event.text, "finishReason": "stop"}
            return {**request, "model_response": response | event.parts.get("model_response", {})}
        case Kind.COMPACTING:
            return {"context": {"messages": list(event.messages), **event.parts.get("context", {})}}
        case Kind.COMPACTED:
            context = {"summaryText": event.text, **event.parts.get("context", {})}
            return {"context": context, "source": "compact"}
        case Kind.SESSION_START:
            cleared = event.native.get("source") == "clear"
            return {"source": "resume" if event.resumed else "clear" if cleared else "startup"}
        case Kind.PROMPT:
            return {"prompt": event.text}
        case Kind.SUBAGENT_START | Kind.SUBAGENT_STOP:
            return {"agent_type": event.agent or ""}
    return {"last_assistant_message": event.text} if event.text else {}


def _request(event: Event, scope: Scope) -> Payload:
    model = event.model or scope.session.model or ""
    request = {"model": model, "canonicalModelRef": model, "messages": list(event.messages)}
    return {"model_ref": model, "model_request": request | event.parts.get("model_request", {})}


def _tool_details(event: Event, call: ToolCall) -> Payload:
    meaning = {
        "name": (*aliases_of(call), call.name)[0],
        "command": call.command,
        "reads": list(call.reads),
        "writes": [write.path for write in call.writes],
    }
    details = {"tool_name": call.name, "tool_input": call.arguments, "tool_call_id": call.id or ""}
    if event.kind is Kind.AFTER_TOOL:
        details["tool_output"] = event.parts.get("tool_output", event.text)
    return details | {"tool": meaning} | ({"error": event.text} if event.failed else {})


def aliases_of(call: ToolCall) -> tuple[str, ...]:
    """What hook authors call such a tool, so that one matcher serves every host."""
    if call.command is not None:
        return ("Bash",)
    if call.writes:
        return tuple(dict.fromkeys("Edit" if write.content is None else "Write" for write in call.writes))
    if call.delegation:
        return ("Agent", "Task")
    name = _COMMON_NAMES.get(tool_names.family_of(call.name) or "") or _NAMESAKES.get(
        tool_names.fold(call.name)
    )
    return (name,) if name else ("Read",) if call.reads else ()

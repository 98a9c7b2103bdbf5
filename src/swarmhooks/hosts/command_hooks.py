"""The protocol that Claude Code began and the other command hosts follow, each with its own changes."""

import json
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from swarmhooks.calls.tools import normalise
from swarmhooks.errors import SwarmError
from swarmhooks.events import Channel, Event, Kind, Outcome, ToolCall
from swarmhooks.hosts.adapter import Call, Reply, Route
from swarmhooks.hosts.payload import first, text

SILENT = Channel(carries_context=False, can_ask=False)
STOPPING = replace(SILENT, can_send_back=True)
_TEXT_FIELDS = ("prompt", "last_assistant_message", "response", "compact_summary")
BLOCKABLE = frozenset({Kind.PROMPT, Kind.BEFORE_TOOL, Kind.AFTER_TOOL})


def routes(context: Channel) -> dict[str, Route]:
    """The events of Claude Code that Codex has under the same names."""
    return {
        "SessionStart": Route(Kind.SESSION_START, context),
        "UserPromptSubmit": Route(Kind.PROMPT, context),
        "PreToolUse": Route(Kind.BEFORE_TOOL, context),
        "PostToolUse": Route(Kind.AFTER_TOOL, context),
        "SubagentStart": Route(Kind.SUBAGENT_START, context),
        "SubagentStop": Route(Kind.SUBAGENT_STOP, SILENT),
        "PreCompact": Route(Kind.COMPACTING, SILENT),
        "PostCompact": Route(Kind.COMPACTED, SILENT),
        "Stop": Route(Kind.RUN_END, STOPPING),
        "SessionEnd": Route(Kind.SESSION_END, SILENT),
    }


def event_name(payload: Mapping[str, Any], given: str | None) -> str | None:
    return text(payload, "hook_event_name", "hookEventName") or given


def deny(reason: str) -> Reply:
    return Reply.of(reply_body("PreToolUse", Kind.BEFORE_TOOL, Outcome("deny", reason)))


def read_event(call: Call, source: str) -> Event:
    """The fields that these hosts share. A subagent's id is only unique within its session."""
    payload, kind = call.payload, call.route.kind
    session = text(payload, "conversation_id", "session_id", "sessionId") or source
    agent_id = text(payload, "agent_id", "agentId")
    return Event(
        kind,
        f"{session}:{agent_id}" if agent_id else session,
        source,
        call.route.channel,
        parent_id=session if agent_id else None,
        agent=text(payload, "agent_type", "agentType", "agentName", "agent_name") or None,
        model=text(payload, "model") or None,
        cwd=call.cwd,
        env=call.env,
        text=text(payload, *_TEXT_FIELDS),
        tool=_read_tool(call) if kind in (Kind.BEFORE_TOOL, Kind.AFTER_TOOL) else None,
        native=payload,
    )


def with_start_source(event: Event) -> Event:
    """A session start also announces a finished compaction, and a resume keeps the history."""
    source = event.native.get("source")
    if source == "compact":
        return replace(event, kind=Kind.COMPACTED)
    return replace(event, resumed=source in ("resume", "fork"))


def reply_body(name: str, kind: Kind, outcome: Outcome) -> dict[str, Any]:
    """Only keys that Codex, the strictest reader, accepts."""
    body: dict[str, Any] = {}
    specific: dict[str, Any] = {}
    if outcome.decision != "none" and kind is Kind.BEFORE_TOOL:
        specific.update(permissionDecision=outcome.decision, permissionDecisionReason=reason_for(outcome))
    elif outcome.sends_back or (outcome.decision == "deny" and kind in BLOCKABLE):
        body.update(decision="block", reason=reason_for(outcome))
    if outcome.context:
        specific["additionalContext"] = outcome.context
    if outcome.notices:
        body["systemMessage"] = "\n".join(_notices(outcome))
    return add_specific(body, name, **specific) if specific else body


def add_specific(body: dict[str, Any], name: str, **fields: Any) -> dict[str, Any]:
    body.setdefault("hookSpecificOutput", {"hookEventName": name}).update(fields)
    return body


def reason_for(outcome: Outcome) -> str:
    """Codex runs the tool when a deny has no reason."""
    return outcome.reason.strip() or outcome.rule or "swarmhooks"


def rewritten(outcome: Outcome, part: str) -> Any:
    """A denied call has nothing left to rewrite."""
    return None if outcome.decision == "deny" else outcome.rewrite.get(part)


def rewritten_output(outcome: Outcome) -> str | None:
    output = rewritten(outcome, "tool_output")
    return output if output is None or isinstance(output, str) else json.dumps(output, ensure_ascii=False)


def reply(body: Mapping[str, Any], outcome: Outcome) -> Reply:
    """Notices go to stderr as well, since not every host shows systemMessage, nor on every event."""
    return replace(Reply.of(body), stderr="".join(f"{line}\n" for line in _notices(outcome)))


def _notices(outcome: Outcome) -> list[str]:
    return [line if line.startswith("swarmhooks") else f"swarmhooks: {line}" for line in outcome.notices]


def _read_tool(call: Call) -> ToolCall:
    name = text(call.payload, "tool_name", "toolName")
    if not name:
        raise SwarmError("the payload names no tool")
    arguments = first(call.payload, "tool_input", "toolArgs", "toolInput")
    return normalise(name, arguments, call.cwd, text(call.payload, "tool_use_id", "toolCallId") or None)

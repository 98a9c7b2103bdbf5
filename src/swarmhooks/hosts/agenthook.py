"""Any AgentHook publisher, directly or through a HookBus: we are one of its subscribers."""

import json
import os
from collections.abc import Mapping
from dataclasses import replace
from hashlib import sha256
from typing import Any

from swarmhooks.calls.paths import absolute, is_path
from swarmhooks.calls.tools import normalise
from swarmhooks.core.envelope import PUBLISHER
from swarmhooks.core.log_files import chain_id
from swarmhooks.core.state import PROJECT, Key, Store
from swarmhooks.errors import SwarmError
from swarmhooks.events import Channel, Event, Kind, Outcome, ToolCall, Write
from swarmhooks.hosts.adapter import Call, Capabilities, Reply, Route, Run
from swarmhooks.hosts.command_hooks import SILENT, reason_for, reply
from swarmhooks.hosts.payload import count, first, output_text, section, text

Fields = Mapping[str, Any]

REMEMBERED_EVENTS = 10_000
_CONTEXT = Channel()
_OTHER = "Other"
"""Any event name is legal, and HookBus takes silence for a failed subscriber, so all get an answer."""
_HOOKBUS_KEYS = {
    *("schema_version", "event_id", "event_type", "timestamp", "source", "agent_id", "session_id"),
    *("correlation_id", "tool_name", "tool_input", "metadata", "annotations"),
}
"""HookBus forwards exactly these, whatever it was sent."""

CAPABILITIES = Capabilities(
    name="agenthook",
    title="AgentHook subscriber",
    tested="HookBus b5ced31",
    events={
        "SessionStart": Route(Kind.SESSION_START, _CONTEXT),
        "UserPromptSubmit": Route(Kind.PROMPT, _CONTEXT),
        "PreToolUse": Route(Kind.BEFORE_TOOL, _CONTEXT),
        "PostToolUse": Route(Kind.AFTER_TOOL, _CONTEXT),
        "PostLLMCall": Route(Kind.MODEL_REPLY, SILENT),
        "AgentHandoff": Route(Kind.SUBAGENT_START, _CONTEXT),
        "PreCompact": Route(Kind.COMPACTING, _CONTEXT),
        "PostCompact": Route(Kind.COMPACTED, SILENT),
        "ModelResponse": Route(Kind.RUN_END, SILENT),
        "Stop": Route(Kind.RUN_END, SILENT),
        "SessionEnd": Route(Kind.SESSION_END, SILENT),
        _OTHER: Route(Kind.RUN_END, SILENT),
    },
    compaction="The standard has no event for it. A publisher that sends PostCompact gets a fresh brief.",
    cannot=(
        "A subscriber cannot rewrite a tool call, and the publisher decides whether our text is shown.",
        "HookBus discards replies to PostToolUse, so warnings about an edit wait for the next prompt.",
    ),
    inferred=frozenset({Kind.SUBAGENT_STOP}),
    blocks=frozenset({Kind.BEFORE_TOOL, Kind.PROMPT}),
)
WIRING = None

_ANSWER = Key("", dict[str, Any], PROJECT, __name__)
_COUNT = Key("count", int, PROJECT, __name__)


def event_name(payload: Fields, given: str | None) -> str | None:
    name = text(payload, "event_type") or given
    return name if name is None or name in CAPABILITIES.events else _OTHER


def deny(reason: str) -> Reply:
    return Reply.of(_body("", Outcome("deny", reason)))


def answer(call: Call, run: Run) -> Reply:
    """A repeated event gets its first answer again and changes nothing."""
    event_id = text(call.payload, "event_id")
    origin = text(section(call.payload, "metadata"), "origin")
    if (origin and origin == chain_id(call.project.local)) or (event := _read(call)) is None:
        return Reply.of(_body(event_id, Outcome()))
    if not event_id:  # The envelope is invalid, but its call would run all the same.
        outcome = run(event)
        return reply(_body("", outcome), outcome)
    answered = _Answered(call, event)
    if earlier := answered.find():
        return Reply.of(earlier)
    outcome = run(event, stamp=event_id)
    body = _body(event_id, outcome)
    answered.keep(body)
    return reply(body, outcome)


class _Answered:
    """Two generations of answers: the older is dropped whole when the newer is full."""

    def __init__(self, call: Call, event: Event) -> None:
        self._store = Store(call.project.database, "agenthook")
        # An id that comes back with another command must not inherit the first one's allow.
        identity = [call.payload["event_id"], call.name, event.session_id, call.payload.get("tool_name")]
        content = json.dumps([*identity, call.payload.get("tool_input")], sort_keys=True)
        self._key = sha256(content.encode()).hexdigest()[:32]

    def find(self) -> dict[str, Any] | None:
        return self._store.find(_ANSWER.of(f"0:{self._key}")) or self._store.find(
            _ANSWER.of(f"1:{self._key}")
        )

    def keep(self, body: dict[str, Any]) -> None:
        generation, place = divmod(self._store.update(_COUNT, lambda kept: kept + 1) - 1, REMEMBERED_EVENTS)
        if place == 0:
            self._store.clear(_ANSWER.of(f"{generation % 2}:"))
        self._store[_ANSWER.of(f"{generation % 2}:{self._key}")] = body


def _body(event_id: str, outcome: Outcome) -> dict[str, Any]:
    """Both the specification's keys and HookBus's. "allow" means only that we do not object."""
    decided = outcome.decision != "none"
    body: dict[str, Any] = {
        "event_id": event_id,
        "subscriber": PUBLISHER,
        "decision": outcome.decision if decided else "allow",
        # The reference publishers show a model nothing but the reason.
        "reason": reason_for(outcome) if decided else outcome.context,
    }
    if outcome.context:
        body["preprompt"] = outcome.context
    if decided:
        body["metadata"] = {"rule": outcome.rule}
    if outcome.decision == "ask":
        body["metadata"]["approval"] = {"required": True, "status": "pending"}
    return body


def _read(call: Call) -> Event | None:
    """None for an event that means nothing to us."""
    payload, metadata, kind = call.payload, section(call.payload, "metadata"), call.route.kind
    parent_id = text(metadata, "parent_session_id") or None
    if call.name == _OTHER or (kind is Kind.SUBAGENT_START and parent_id is None):
        return None
    if parent_id and kind in (Kind.SESSION_START, Kind.SESSION_END):
        kind = Kind.SUBAGENT_START if kind is Kind.SESSION_START else Kind.SUBAGENT_STOP
    # A publisher on another machine names a folder that does not exist on this one.
    cwd = given if os.path.isabs(given := text(metadata, "cwd")) and os.path.isdir(given) else call.cwd
    # No one reads the answer to a record from a spool, which may also arrive after later events.
    late = "forward_to" in metadata
    unheard = late or (kind is Kind.AFTER_TOOL and payload.keys() == _HOOKBUS_KEYS)
    return Event(
        kind,
        text(payload, "session_id", "source") or CAPABILITIES.name,
        CAPABILITIES.name,
        SILENT if unheard else call.route.channel,
        parent_id=parent_id,
        agent=text(metadata, "agent", "agent_type", "agent_id") or text(payload, "agent_id") or None,
        model=text(metadata, "model") or None,
        cwd=cwd,
        env=call.env,
        text=_text(payload, kind),
        tool=_tool(payload, cwd) if kind in (Kind.BEFORE_TOOL, Kind.AFTER_TOOL) else None,
        failed=_has_failed(metadata),
        resumed=late or metadata.get("resumed") is True,
        context_used=count(metadata, "context_used") or count(metadata, "total_tokens"),
        context_limit=count(metadata, "context_limit"),
        native={"event_type": call.name, **payload},
    )


def _text(payload: Fields, kind: Kind) -> str:
    metadata = section(payload, "metadata")
    if kind is Kind.PROMPT:
        return text(section(payload, "tool_input"), "prompt") or text(metadata, "prompt")
    return output_text(first(metadata, "tool_output", "tool_response", "output", "response_content"))


def _has_failed(metadata: Fields) -> bool:
    execution = section(metadata, "execution")
    exit_code = metadata.get("exit_code", execution.get("exit_code"))
    return bool(exit_code) or text(execution, "outcome") not in ("", "succeeded", "unknown")


def _tool(payload: Fields, cwd: str) -> ToolCall:
    """An unknown tool is read from the normalised fields, which HookBus keeps only in metadata."""
    fields = {**section(payload, "metadata"), **payload}
    if not (name := text(payload, "tool_name")):
        raise SwarmError("the envelope names no tool")
    call = normalise(name, payload.get("tool_input"), cwd, text(fields, "tool_call_id") or None)
    action, kind, resource = (text(fields, key) for key in ("action", "resource_kind", "resource"))
    if call.reads or call.writes or call.command is not None or not resource:
        return call
    if (action, kind) == ("execute", "shell"):
        return replace(call, command=resource)
    if kind not in ("file", "directory") or not is_path(resource):
        return call
    if action in ("write", "edit", "delete"):
        return replace(call, writes=(Write(absolute(resource, cwd), deleted=action == "delete"),))
    return replace(call, reads=(absolute(resource, cwd),))

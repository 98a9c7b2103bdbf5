"""Open Agent Harness, as one of its `command` or `http` handlers.

It has no event for a session's start or a prompt, so both are read from the model requests.
"""

import json
import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from swarmhooks.calls.tools import normalise
from swarmhooks.core.session import Session
from swarmhooks.core.state import SESSION, Key
from swarmhooks.errors import SwarmError
from swarmhooks.events import Channel, Event, Kind, Outcome
from swarmhooks.hosts import command_hooks as protocol
from swarmhooks.hosts.adapter import Call, Capabilities, Reply, Route, Run
from swarmhooks.hosts.payload import count, output_text, section, text
from swarmhooks.hosts.wiring import MARKER, TIMEOUT_SECONDS, Launch, Wiring
from swarmhooks.text.messages import text_of

_CONTEXT = Channel(can_ask=False, brief_in="system")
_SILENT = replace(_CONTEXT, carries_context=False)
_FAILED_COMMAND = re.compile(r"exit_code: -?[1-9]")
_PARTS = ("tool_input", "tool_output", "context", "model_request", "model_response")
_REWRITES = ("context", "model_request", "model_response", "tool_request", "tool_response")

CAPABILITIES = Capabilities(
    name="open-agent-harness",
    title="Open Agent Harness",
    tested="a6fa332",
    events={
        "before_model_call": Route(Kind.SYSTEM_TRANSFORM, _CONTEXT),
        "after_model_call": Route(Kind.MODEL_REPLY, _SILENT),
        "before_tool_dispatch": Route(Kind.BEFORE_TOOL, _SILENT),
        "after_tool_dispatch": Route(Kind.AFTER_TOOL, _CONTEXT),
        "before_context_compact": Route(Kind.COMPACTING, _CONTEXT),
        "after_context_compact": Route(Kind.COMPACTED, _SILENT),
        "run_completed": Route(Kind.RUN_END, _SILENT),
        "run_failed": Route(Kind.RUN_END, _SILENT),
    },
    compaction="The summariser is told what to keep, and the next request's system prompt has a fresh brief.",
    cannot=(
        "It cannot ask: such calls are denied until you run `swarmhooks approve`.",
        "Its MCP tools raise no hooks, so the guard never sees them.",
    ),
    ignored=frozenset({"before_context_build", "after_context_build"}),
    inferred=frozenset({Kind.SESSION_START, Kind.PROMPT}),
    blocks=protocol.BLOCKABLE | {Kind.SYSTEM_TRANSFORM, Kind.MODEL_REPLY, Kind.COMPACTING, Kind.COMPACTED},
    rewrites=frozenset(_PARTS),
    guarded=".openharness/hooks",
)

_RUN = Key("harness.run", str, SESSION, __name__)


def _hook(launch: Launch) -> str:
    definition = {
        "name": "swarmhooks",
        "events": list(CAPABILITIES.events),
        "capabilities": [f"rewrite_{part}" for part in _REWRITES],
        "handler": {"type": "command", "command": launch.bash(), "timeout_seconds": TIMEOUT_SECONDS},
    }
    lines = [f"{key}: {json.dumps(value)}" for key, value in definition.items()]
    return "\n".join([f"# {MARKER}, which overwrites changes.", *lines, ""])


WIRING = Wiring(CAPABILITIES.name, ".openharness", "hooks/swarmhooks.yaml", (".openharness",), own_file=_hook)

event_name = protocol.event_name


def deny(reason: str) -> Reply:
    return Reply.of({"decision": "block", "reason": reason})


def answer(call: Call, run: Run) -> Reply:
    event = _read(call)
    opening = _open_run(call, event, run) if event.kind is Kind.SYSTEM_TRANSFORM else Outcome()
    if opening.decision == "deny":
        return protocol.reply(_body(call, opening), opening)
    # Every model request needs its text, however like the last it is.
    outcome = run(event, stamp=text(call.payload, "run_id") if event.kind is Kind.RUN_END else "")
    outcome = replace(outcome, notices=[*opening.notices, *outcome.notices])
    return protocol.reply(_body(call, outcome), outcome)


def _read(call: Call) -> Event:
    payload, kind = call.payload, call.route.kind
    context = section(payload, "context")
    messages = (context if kind is Kind.COMPACTING else section(payload, "model_request")).get("messages")
    event = Event(
        kind,
        text(payload, "session_id", "run_id") or CAPABILITIES.name,
        CAPABILITIES.name,
        call.route.channel,
        agent=text(payload, "effective_agent_name", "agent_name") or None,
        model=text(payload, "model_ref") or None,
        cwd=call.cwd,
        env=call.env,
        text=text(section(payload, "model_response"), "text") or text(context, "summaryText"),
        messages=[one for one in messages if isinstance(one, dict)] if isinstance(messages, list) else (),
        failed=call.name == "run_failed",
        context_limit=count(context, "contextWindowTokens"),
        parts={part: _without_messages(section(payload, part)) for part in _PARTS[2:]},
        native=payload,
    )
    return _with_tool(event, payload) if kind in (Kind.BEFORE_TOOL, Kind.AFTER_TOOL) else event


def _without_messages(fields: Mapping[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in fields.items() if key != "messages"}


def _with_tool(event: Event, payload: Mapping[str, Any]) -> Event:
    if not (name := text(payload, "tool_name")):
        raise SwarmError("the payload names no tool")
    tool = normalise(name, payload.get("tool_input"), event.cwd, text(payload, "tool_call_id") or None)
    if event.kind is Kind.BEFORE_TOOL:
        return replace(event, tool=tool)
    result = payload.get("tool_output")
    output = output_text(result)
    return replace(
        event,
        tool=tool,
        text=output,
        failed=bool(tool.command and _FAILED_COMMAND.match(output)),
        # Our text would take the place of any other kind of result.
        channel=event.channel if isinstance(result, str | dict) else _SILENT,
        parts={"tool_output": result},
    )


def _open_run(call: Call, event: Event, run: Run) -> Outcome:
    """A run's first request brings its prompt, and a session's first run is its start."""
    state, run_id = Session(call.project.database, event.session_id, {}).state, text(call.payload, "run_id")
    if (earlier := state.find(_RUN)) == run_id:
        return Outcome()
    quiet = replace(event, channel=_SILENT, messages=())
    notices = run(replace(quiet, kind=Kind.SESSION_START), stamp=run_id).notices if earlier is None else ()
    prompt = next((text_of(one) for one in reversed(event.messages) if one.get("role") == "user"), "")
    outcome = run(replace(quiet, kind=Kind.PROMPT, text=prompt), stamp=run_id) if prompt else Outcome()
    state[_RUN] = run_id
    return replace(outcome, notices=[*notices, *outcome.notices])


def _body(call: Call, outcome: Outcome) -> dict[str, Any]:
    """Never systemMessage: here that goes to the model, so notices stay on stderr."""
    if outcome.decision != "none" and call.route.kind in CAPABILITIES.blocks:
        return {"decision": "block", "reason": protocol.reason_for(outcome)}
    specific = {"additionalContext": outcome.context, "patch": dict(outcome.rewrite)}
    specific = {key: value for key, value in specific.items() if value}
    return protocol.add_specific({}, call.name, **specific) if specific else {}

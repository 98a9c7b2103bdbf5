"""Cursor, from its documentation: never run. It sends these payloads to Claude Code's hooks too."""

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

from swarmhooks.errors import SwarmError
from swarmhooks.events import Channel, Event, Kind, Outcome
from swarmhooks.hosts import command_hooks as protocol
from swarmhooks.hosts.adapter import Call, Capabilities, Reply, Route, Run
from swarmhooks.hosts.command_hooks import SILENT
from swarmhooks.hosts.payload import count, first, output_text, parse, text
from swarmhooks.hosts.wiring import TIMEOUT_SECONDS, Wiring
from swarmhooks.locate import find_project

_CONTEXT = Channel(can_ask=False)
_MAX_ROOTS = 16
_SLASH_BEFORE_DRIVE = r"\A/(?=[A-Za-z]:)"
_CLAUDE_CODES_NAMES = {"userPromptSubmit": "beforeSubmitPrompt"}
# One generation answers one prompt, in which the agent may stop or compact more than once.
_STAMP_FIELDS = ("generation_id", "loop_count", "context_tokens", "message_count")


def _workspace(payload: Mapping[str, Any]) -> str:
    """The user's hooks start in ~/.cursor, and `cwd` may be empty. A workspace can have several roots."""
    given = payload.get("workspace_roots")
    named = given[:_MAX_ROOTS] if isinstance(given, list) else []
    roots = (re.sub(_SLASH_BEFORE_DRIVE, "", root) for root in named if isinstance(root, str))
    return next((root for root in roots if "\0" not in root and find_project(root)), "")


CAPABILITIES = Capabilities(
    name="cursor",
    title="Cursor",
    loads=("AGENTS.md", "CLAUDE.md"),
    tested="none",
    # Its command line ignores the whole file over one name that it does not know.
    events={
        "sessionStart": Route(Kind.SESSION_START, _CONTEXT),
        "beforeSubmitPrompt": Route(Kind.PROMPT, SILENT),
        "preToolUse": Route(Kind.BEFORE_TOOL, SILENT),
        "postToolUse": Route(Kind.AFTER_TOOL, _CONTEXT),
        "postToolUseFailure": Route(Kind.AFTER_TOOL, SILENT),
        "afterAgentResponse": Route(Kind.MODEL_REPLY, SILENT),
        "preCompact": Route(Kind.COMPACTING, SILENT),
        "stop": Route(Kind.RUN_END, protocol.STOPPING),
        "sessionEnd": Route(Kind.SESSION_END, SILENT),
    },
    compaction="Only its start shows. The next tool result carries the brief.",
    cannot=(
        "It has not been run: swarmhooks follows its documentation.",
        "It does not enforce an ask, so such calls are denied until you run `swarmhooks approve`.",
        "Its summariser cannot be told what to keep.",
        "The line at the end of a turn shows only in its Hooks output.",
    ),
    ignored=frozenset(
        """beforeShellExecution afterShellExecution beforeMCPExecution afterMCPExecution beforeReadFile
        afterFileEdit afterAgentThought subagentStart subagentStop""".split()
    ),
    inferred=frozenset({Kind.COMPACTED}),
    blocks=frozenset({Kind.PROMPT, Kind.BEFORE_TOOL}),
    rewrites=frozenset({"tool_input"}),
    project_variable="CURSOR_PROJECT_DIR",
    cwd_wanders=True,
    workspace=_workspace,
    tools={"delete": "delete", "other": "read_lints"},
    guarded=".cursor/hooks.json",
)
WIRING = Wiring(
    CAPABILITIES.name,
    ".cursor",
    "hooks.json",
    signs=(".cursor", ".cursorrules"),
    user_folder=("", ".cursor", ""),
    executable="cursor-agent",
    entry=lambda launch, event: {"command": launch.portable(), "timeout": TIMEOUT_SECONDS},
    required={"version": 1},
    project_top=("", "${CURSOR_PROJECT_DIR:-.}"),
    any_shell=True,
    trust_step="Trust the workspace when Cursor asks.",
)


def event_name(payload: Mapping[str, Any], given: str | None) -> str | None:
    name = protocol.event_name(payload, given)
    camel = name and name[0].lower() + name[1:]
    return camel and _CLAUDE_CODES_NAMES.get(camel, camel)


def deny(reason: str) -> Reply:
    """In Claude Code's form too, since either config may have called us. That one tells only the user."""
    body = protocol.reply_body("PreToolUse", Kind.BEFORE_TOOL, Outcome("deny", reason))
    return Reply.of({"permission": "deny", "user_message": reason, "agent_message": reason, **body})


def answer(call: Call, run: Run) -> Reply:
    event = _read(call)
    if event is None:
        return Reply()
    stamp = "" if event.tool else " ".join([call.name, *(str(call.payload.get(f)) for f in _STAMP_FIELDS)])
    outcome = run(event, stamp=stamp)
    if event.kind is Kind.COMPACTING:
        after = run(replace(event, kind=Kind.COMPACTED), stamp=f"{stamp}:after")
        outcome = replace(outcome, notices=[*outcome.notices, *after.notices])
    reply = protocol.reply(_body(event, outcome), outcome)
    if event.kind is Kind.BEFORE_TOOL and outcome.decision != "none":
        return replace(deny(protocol.reason_for(outcome)), stderr=reply.stderr)
    return reply


def _read(call: Call) -> Event | None:
    payload = call.payload
    event = protocol.read_event(call, CAPABILITIES.name)
    match call.name:
        case "postToolUse":
            return _with_result(event, payload.get("tool_output"))
        case "postToolUseFailure":
            ran = payload.get("failure_type") != "permission_denied"
            return replace(event, failed=True, text=text(payload, "error_message")) if ran else None
        case "afterAgentResponse":
            return replace(event, text=text(payload, "text"))
        case "preCompact":
            used, limit = count(payload, "context_tokens"), count(payload, "context_window_size")
            return replace(event, context_used=used, context_limit=limit)
        case "stop" if payload.get("status") in ("aborted", "error"):
            return replace(event, failed=True, channel=SILENT)
    return event


def _with_result(event: Event, result: object) -> Event:
    """The result is the JSON text of an object."""
    fields = result if isinstance(result, dict) else {}
    if isinstance(result, str):
        with suppress(SwarmError):
            fields = parse(result.encode())
    failed = bool(first(fields, "exitCode", "exit_code"))
    return replace(event, text=output_text(fields or result), failed=failed)


def _body(event: Event, outcome: Outcome) -> dict[str, Any]:
    match event.kind:
        case Kind.PROMPT if outcome.decision == "deny":
            return {"continue": False, "user_message": protocol.reason_for(outcome)}
        case Kind.BEFORE_TOOL if (arguments := protocol.rewritten(outcome, "tool_input")) is not None:
            return {"updated_input": arguments}
        case Kind.COMPACTING if outcome.notices:
            return {"user_message": "\n".join(outcome.notices)}
        case Kind.RUN_END if outcome.sends_back:
            return {"followup_message": outcome.reason}
    return {"additional_context": outcome.context} if outcome.context else {}

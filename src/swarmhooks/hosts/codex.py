"""Codex CLI. It discards a reply that has any key it does not know, and then runs the tool."""

import re
from dataclasses import replace

from swarmhooks.events import Channel, Event, Kind
from swarmhooks.hosts import command_hooks as protocol
from swarmhooks.hosts.adapter import Call, Capabilities, Reply, Run
from swarmhooks.hosts.payload import count, output_text, section, text
from swarmhooks.hosts.transcript import Tail

# Longer context loses its middle.
_CONTEXT = Channel(max_chars=9900, can_ask=False)
_FAILED_PATCH = re.compile(r"Exit code: -?[1-9]")
_NO_REWRITE = (
    "Codex takes rewritten arguments only together with an approval, so calls run as they were made."
)

CAPABILITIES = Capabilities(
    name="codex",
    title="Codex CLI",
    tested="0.177.3",
    events=protocol.routes(_CONTEXT),
    compaction="A session start briefs the next request. A subagent's next tool result briefs it.",
    cannot=(
        "It cannot ask: such calls are denied until you run `swarmhooks approve`.",
        "Its summariser cannot be told what to keep.",
        _NO_REWRITE,
    ),
    rewrites=frozenset({"tool_output"}),
    ignored=frozenset({"Interrupt", "PermissionRequest"}),
    cwd_wanders=True,
    blocks=protocol.BLOCKABLE,
)

event_name = protocol.event_name
deny = protocol.deny


def answer(call: Call, run: Run) -> Reply:
    event = _read(call)
    if event is None:
        return Reply()
    outcome = run(event)
    if event.kind is Kind.SESSION_END:
        return protocol.reply({}, outcome)
    if event.kind is Kind.BEFORE_TOOL and protocol.rewritten(outcome, "tool_input") is not None:
        outcome = replace(outcome, notices=[*outcome.notices, _NO_REWRITE])
    if event.kind is Kind.AFTER_TOOL and (output := protocol.rewritten_output(outcome)) is not None:
        outcome = replace(outcome, decision="deny", reason=output)  # A block's reason replaces the result.
    return protocol.reply(protocol.reply_body(call.name, event.kind, outcome), outcome)


def _read(call: Call) -> Event | None:
    event = protocol.read_event(call, CAPABILITIES.name)
    if event.kind is Kind.SESSION_START:
        return protocol.with_start_source(event)
    if event.kind is Kind.COMPACTED and event.parent_id is None:
        return None  # A session start follows, which can carry the brief.
    if event.kind not in (Kind.PROMPT, Kind.AFTER_TOOL):
        return event
    tail = Tail(text(call.payload, "transcript_path"))
    if event.tool:
        output = output_text(call.payload.get("tool_response"))
        failed = _exit_code(tail, event.tool.id) if event.tool.command else _FAILED_PATCH.match(output)
        event = replace(event, text=output, failed=bool(failed))
    return _with_usage(event, tail)


def _exit_code(tail: Tail, call_id: str | None) -> object:
    """The payload has a command's output only."""
    items = (section(record, "payload", "item") for record in tail.records("exit_code"))
    return next((item.get("exit_code") for item in items if item.get("id") == call_id), None)


def _with_usage(event: Event, tail: Tail) -> Event:
    # A request's own record is written at once, and the running count only after its tools have run.
    word = max(("token_usage_record", "last_token_usage"), key=tail.position)
    latest = next(tail.records(word, since="compacted"), {})
    usage = section(latest, "payload", "usage") or section(latest, "payload", "info", "last_token_usage")
    window = section(next(tail.records("model_context_window"), {}), "payload")
    limit = count(section(window, "info") or window, "model_context_window")
    return replace(event, context_used=count(usage, "total_tokens"), context_limit=limit)

"""Pi, through the extension in pi_extension.js.

A payload is Pi's `event` without its bulky fields, and a digest of its `ctx`. The extension applies the
reply's `context`, `deny`, `ask`, `args`, `output`, `sendBack`, `notices` and `ifLost`.
"""

import os
from collections.abc import Mapping
from dataclasses import replace
from fnmatch import fnmatchcase
from typing import Any

from swarmhooks.calls.tools import normalise
from swarmhooks.calls.work_tools import WorkTools
from swarmhooks.errors import SwarmError
from swarmhooks.events import Channel, Event, Kind, Outcome
from swarmhooks.hosts import plugins
from swarmhooks.hosts.adapter import Call, Capabilities, Reply, Route, Run
from swarmhooks.hosts.command_hooks import reason_for, rewritten, rewritten_output
from swarmhooks.hosts.payload import count, output_text, section, text
from swarmhooks.hosts.wiring import Installed, Setting, Wiring

_CONTEXT = Channel(brief_in="system")
_SILENT = replace(_CONTEXT, carries_context=False)
_FILE = "extensions/swarmhooks.js"


def _typed(event: Event) -> str:
    """Extensions can send prompts too."""
    return "" if section(event.native, "event").get("source") == "extension" else event.text


CAPABILITIES = Capabilities(
    name="pi",
    title="Pi",
    loads=("AGENTS.md", "CLAUDE.md"),
    tested="1.11.0",
    events={
        "session_start": Route(Kind.SESSION_START, _SILENT),
        # Going back in the history may take our updates with it.
        "session_tree": Route(Kind.SESSION_START, _SILENT),
        "before_agent_start": Route(Kind.PROMPT, _CONTEXT),
        # A prompt that is typed while the agent works starts no run.
        "input": Route(Kind.PROMPT, _SILENT),
        "context": Route(Kind.SYSTEM_TRANSFORM, _CONTEXT),
        "tool_call": Route(Kind.BEFORE_TOOL, _SILENT),
        "tool_result": Route(Kind.AFTER_TOOL, _CONTEXT),
        "session_before_compact": Route(Kind.COMPACTING, _SILENT),
        "session_compact": Route(Kind.COMPACTED, _SILENT),
        "agent_before_settle": Route(Kind.RUN_END, replace(_SILENT, can_send_back=True)),
        "session_shutdown": Route(Kind.SESSION_END, _SILENT),
    },
    compaction="The next request opens with a fresh brief.",
    cannot=(
        "Headless, it cannot ask: such calls are denied until you run `swarmhooks approve`.",
        "Its summariser cannot be told what to keep.",
        "Started in a subfolder, it skips the project's .pi/extensions; `init --user` covers that.",
    ),
    ignored=frozenset({"agent_settled"}),
    blocks=frozenset({Kind.BEFORE_TOOL, Kind.AFTER_TOOL}),
    rewrites=frozenset({"tool_input", "tool_output"}),
    tools={"glob": "find", "other": "codemode"},
    work=WorkTools(typed=_typed),
    guarded=".pi/extensions .pi/settings.json .pi/agent/extensions .pi/agent/settings.json",
)


def _excluding(patterns: Any, ours: Installed) -> list[str]:
    """`pi config` writes "-PATH". A "!GLOB" yields to a "+PATH"."""
    names = (_FILE, f"./{_FILE}", os.path.basename(_FILE), ours.path)
    given = [each for each in patterns if isinstance(each, str)] if isinstance(patterns, list) else []
    about_us = [each for each in given if any(fnmatchcase(name, each[1:]) for name in names)]
    signs = "-" if any(each.startswith("+") for each in about_us) else "-!"
    return [each for each in about_us if each.startswith(tuple(signs))]


WIRING = Wiring(
    CAPABILITIES.name,
    ".pi",
    _FILE,
    signs=(".pi",),
    user_folder=("PI_CODING_AGENT_DIR", ".pi/agent", ""),
    executable="pi",
    own_file=plugins.source("pi_extension.js"),
    switches=(Setting("extensions", ("{hooks}/../../settings.json",), naming_us=_excluding),),
    trust_step="Trust the project when Pi asks, or pass --approve. Until then `pi -p` skips the extension.",
    root_only=True,
)


def event_name(payload: Mapping[str, Any], given: str | None) -> str | None:
    return text(section(payload, "event"), "type") or given


def deny(reason: str) -> Reply:
    return Reply.of({"deny": reason})


def answer(call: Call, run: Run) -> Reply:
    event = _read(call)
    outcome = run(event)
    body = {"context": outcome.context, "notices": list(outcome.notices)}
    said = {name: value for name, value in body.items() if value}
    return Reply.of(said | _effects(call, outcome))


def _read(call: Call) -> Event:
    given, known = section(call.payload, "event"), section(call.payload, "ctx")
    if not text(known, "sessionId"):
        raise SwarmError("the payload names no session")
    event = Event(
        call.route.kind,
        text(known, "sessionId"),
        CAPABILITIES.name,
        replace(call.route.channel, can_ask=known.get("hasUI") is True),
        model=text(known, "model") or None,
        cwd=call.cwd,
        env=call.env,
        text=text(given, "prompt", "text") or text(section(given, "compactionEntry"), "summary"),
        resumed=given.get("hasHistory") is True,
        context_used=count(section(known, "usage"), "tokens"),
        context_limit=count(section(known, "usage"), "contextWindow"),
        native=call.payload,
    )
    if event.kind is Kind.RUN_END and given.get("outcome") in ("aborted", "error"):
        return replace(event, failed=True, channel=_SILENT)
    if event.kind not in (Kind.BEFORE_TOOL, Kind.AFTER_TOOL):
        return event
    if not text(given, "toolName"):
        raise SwarmError("the payload names no tool")
    tool = normalise(text(given, "toolName"), given.get("input"), call.cwd, text(given, "toolCallId") or None)
    return replace(
        event, tool=tool, text=output_text(given.get("content")), failed=bool(given.get("isError"))
    )


def _effects(call: Call, outcome: Outcome) -> dict[str, Any]:
    match call.route.kind:
        case Kind.PROMPT:
            return plugins.if_lost(call)
        case Kind.BEFORE_TOOL:
            arguments = rewritten(outcome, "tool_input")
            body: dict[str, Any] = {"args": dict(arguments)} if isinstance(arguments, Mapping) else {}
            return body if outcome.decision == "none" else {**body, outcome.decision: reason_for(outcome)}
        case Kind.AFTER_TOOL:
            output = reason_for(outcome) if outcome.decision == "deny" else rewritten_output(outcome)
            return {} if output is None else {"output": output}
        case Kind.RUN_END if outcome.sends_back:
            return {"sendBack": outcome.reason}
    return {}

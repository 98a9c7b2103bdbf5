"""Gemini CLI. The brief rides on each model request: session-start context would break resuming."""

import re
import zlib
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

from swarmhooks.calls.work_tools import Todo, WorkTools
from swarmhooks.core.state import PROJECT, Key
from swarmhooks.errors import SwarmError
from swarmhooks.events import Channel, Event, Kind, Outcome, ToolCall
from swarmhooks.hosts import command_hooks as protocol
from swarmhooks.hosts.adapter import Call, Capabilities, Reply, Route, Run
from swarmhooks.hosts.payload import count, objects, output_text, parse, section, text
from swarmhooks.hosts.transcript import Tail
from swarmhooks.hosts.wiring import TIMEOUT_SECONDS, Bundle, Installed, Setting, Wiring, group, system_folder
from swarmhooks.text.scrubbing import scrub

REMEMBERED = 32
"""How many subagents and summaries a project recognises again."""

# A long result keeps its last 32,000 characters, and escaping lengthens ours.
_CONTEXT = Channel(
    max_chars=24_000, can_ask=False, brief_in="request_end", usual_window=1_048_576, compacts_at=0.5
)
_SILENT = replace(_CONTEXT, carries_context=False)
_FAILED_COMMAND = re.compile(r"^Exit Code: -?[1-9]\d*$", re.MULTILINE)
_SEAM_CHARS = 200


def _todos_on_screen(event: Event) -> list[Todo] | None:
    """The tracker's calls name one task each, and their results show all."""
    from swarmhooks.calls.todos import read

    return read(objects(section(event.native, "tool_response", "returnDisplay"), "todos"))


_WORK = WorkTools(
    todos={"write_todos": "list", "tracker_create_task": "create", "tracker_update_task": "update"},
    approvals={"exit_plan_mode": "Plan approved"},
    plan_files=r"/\.gemini/tmp/.+/plans/",
    not_typed=r"(?s)<hook_context>.*?(?:</hook_context>|\Z)|--- Content from referenced files ---.*",
    start_after_clear="clear",
    stored_todos=_todos_on_screen,
)

CAPABILITIES = Capabilities(
    name="gemini",
    title="Gemini CLI",
    loads=("GEMINI.md",),
    tested="0.72.0",
    events={
        "SessionStart": Route(Kind.SESSION_START, _SILENT),
        "BeforeAgent": Route(Kind.PROMPT, _CONTEXT),
        "BeforeModel": Route(Kind.SYSTEM_TRANSFORM, _CONTEXT),
        "BeforeTool": Route(Kind.BEFORE_TOOL, _SILENT),
        "AfterTool": Route(Kind.AFTER_TOOL, _CONTEXT),
        "AfterAgent": Route(Kind.RUN_END, replace(_SILENT, can_send_back=True)),
        "SessionEnd": Route(Kind.SESSION_END, _SILENT),
    },
    compaction="A new summary shows in the request. Every request ends with the brief.",
    cannot=(
        "An ask hangs it when headless, so such calls are denied until you run `swarmhooks approve`.",
        "Its subagents' tool calls carry no identity, so they share state with the main agent.",
        "Its summariser cannot be told what to keep.",
        "Started in a subfolder, it skips the project's .gemini/settings.json; `init --user` covers that.",
    ),
    rewrites=frozenset({"tool_input", "tool_output", "model_request"}),
    ignored=frozenset({"AfterModel", "BeforeToolSelection", "Notification", "PreCompress"}),
    inferred=frozenset({Kind.COMPACTED, Kind.SUBAGENT_START, Kind.SUBAGENT_STOP}),
    blocks=protocol.BLOCKABLE | {Kind.SYSTEM_TRANSFORM},
    project_variable="GEMINI_PROJECT_DIR",
    tools={
        "read": "read_many_files",
        "search": "search_file_content",
        "delegate": "invoke_agent delegate_to_agent",
        "other": """write_todos complete_task activate_skill google_web_search save_memory update_topic
            tracker_create_task tracker_update_task tracker_get_task tracker_list_tasks""",
    },
    work=_WORK,
    guarded=".gemini/settings.json",
)


def _disabled_in(names: Any, ours: Installed) -> list[str]:
    """A hook goes by its name or, lacking one, its command."""
    known = [text(handler, "name", "command") for handler in ours.handlers.values()] or ["swarmhooks"]
    return [name for name in names if name in known] if isinstance(names, list) else []


_SYSTEM = system_folder("/etc/gemini-cli", "GeminiCli", "C:/ProgramData/gemini-cli")
_SETTINGS = (
    f"{{GEMINI_CLI_SYSTEM_SETTINGS_PATH}}|{_SYSTEM}/settings.json",
    "{project}/.gemini/settings.json",
    "{user}/settings.json",
    f"{{GEMINI_CLI_SYSTEM_DEFAULTS_PATH}}|{_SYSTEM}/system-defaults.json",
)
WIRING = Wiring(
    CAPABILITIES.name,
    ".gemini",
    "settings.json",
    signs=(".gemini", "GEMINI.md"),
    user_folder=("GEMINI_CLI_HOME", "", ".gemini"),
    executable="gemini",
    entry=partial(group, name="swarmhooks", timeout=TIMEOUT_SECONDS * 1000),
    comments=True,
    switches=(
        Setting("hooksConfig.enabled", _SETTINGS, off=False),
        Setting("hooksConfig.disabled", _SETTINGS, naming_us=_disabled_in),
    ),
    trust_step="Trust the folder when Gemini CLI asks. With --skip-trust it skips the hooks.",
    root_only=True,
    bundle=Bundle("gemini-extension.json", "hooks/hooks.json", ("gemini extensions install {folder}",)),
)

event_name = protocol.event_name

_SUBAGENTS = Key("gemini-subagents", list[list[Any]], PROJECT, __name__)
_SUMMARIES = Key("gemini-summaries", list[list[Any]], PROJECT, __name__)


def deny(reason: str) -> Reply:
    return Reply.of({"decision": "deny", "reason": reason})


def answer(call: Call, run: Run) -> Reply:
    event = _read(call)
    if event.kind is Kind.SYSTEM_TRANSFORM:
        return _before_model(call, event, run)
    if event.tool and event.kind is Kind.BEFORE_TOOL:
        return _before_tool(call, event, event.tool, run)
    if event.tool and event.tool.delegation:
        _end_subagent(call, event, event.tool.delegation.prompt, run)
    outcome = run(event, stamp=_stamp(call))
    if event.tool and (output := protocol.rewritten_output(outcome)) is not None:
        # A block's reason replaces the result, and the context with it.
        outcome = replace(outcome, decision="deny", reason=f"{output}\n\n{outcome.context}", context="")
    return protocol.reply(_body(call, outcome), outcome)


def _stamp(call: Call) -> str:
    return text(call.payload, "timestamp")


def _read(call: Call) -> Event:
    event = protocol.read_event(call, CAPABILITIES.name)
    if event.kind is Kind.SESSION_START:
        return protocol.with_start_source(event)
    if event.kind is Kind.RUN_END:
        return replace(event, text=text(call.payload, "prompt_response"))
    if event.kind is not Kind.AFTER_TOOL or event.tool is None:
        return event
    response = section(call.payload, "tool_response")
    output = output_text(response.get("llmContent"))
    if response.get("error"):
        return replace(event, text=output, failed=True, channel=_SILENT)  # Context on an error is dropped.
    latest = next(Tail(text(call.payload, "transcript_path")).records("tokens"), {})
    used = count(section(latest, "tokens"), "total")
    failed = bool(event.tool.command and _FAILED_COMMAND.search(output[-300:]))
    return replace(event, text=output, failed=failed, context_used=used)


def _body(call: Call, outcome: Outcome) -> dict[str, Any]:
    body = protocol.reply_body(call.name, call.route.kind, replace(outcome, decision="none"))
    if outcome.sends_back or (outcome.decision == "deny" and call.route.kind in CAPABILITIES.blocks):
        body.update(decision="deny", reason=protocol.reason_for(outcome))
    return body


def _before_tool(call: Call, event: Event, tool: ToolCall, run: Run) -> Reply:
    outcome = run(event, stamp=_stamp(call))
    arguments = protocol.rewritten(outcome, "tool_input")
    if tool.delegation and outcome.decision == "none":
        current = tool.arguments if arguments is None else arguments
        if prompt := _start_subagent(call, event, tool.delegation.agent, text(current, "prompt"), run):
            arguments = {**current, "prompt": prompt}
    body = _body(call, outcome)
    if arguments is not None:
        protocol.add_specific(body, call.name, tool_input=arguments)
    return protocol.reply(body, outcome)


def _start_subagent(call: Call, event: Event, agent: str, task: str, run: Run) -> str | None:
    """The task behind a brief. The seam between the two identifies the subagent from then on."""
    identity = zlib.crc32(f"{_stamp(call)} {agent} {task}".encode())
    child = _as_subagent(event, f"{event.session_id}:{identity:08x}", agent)
    channel = replace(_CONTEXT, brief_in="history")
    start = replace(child, kind=Kind.SUBAGENT_START, channel=channel, tool=None, text=task)
    brief = run(start, stamp=_stamp(call), last_wins=True).context
    if not brief:
        return None
    seam = f"{scrub(brief)[-_SEAM_CHARS:]}\n\n{scrub(task)[:_SEAM_CHARS]}"
    _remember(call, _SUBAGENTS, [event.session_id, seam, child.session_id, agent])
    return f"{brief}\n\n{task}"


def _end_subagent(call: Call, event: Event, prompt: str, run: Run) -> None:
    if child := _subagent_given(prompt, call, event):
        stop = Event(
            Kind.SUBAGENT_STOP, child.session_id, event.source, _SILENT, child.parent_id, child.agent
        )
        run(replace(stop, cwd=event.cwd, env=event.env, text=_report(event.text)), stamp=_stamp(call))


def _report(output: str) -> str:
    """The subagent's own words, without the host's wrapping."""
    result = output.partition("\nResult:\n")[2] or output
    with suppress(SwarmError):
        return text(parse(result.encode()), "response") or result
    return result


def _as_subagent(event: Event, session_id: str, agent: str) -> Event:
    return replace(event, session_id=session_id, parent_id=event.session_id, agent=agent or None)


def _before_model(call: Call, event: Event, run: Run) -> Reply:
    request, stamp = section(call.payload, "llm_request"), _stamp(call)
    messages = objects(request, "messages")
    texts = [text(message, "content") for message in messages]
    event = _subagent_given("".join(texts[:1]), call, event) or event
    event = replace(event, model=text(request, "model") or None, messages=messages)
    summary = next((each for each in texts[:3] if "<state_snapshot>" in each), None)
    if summary and _remember(call, _SUMMARIES, [event.session_id, zlib.crc32(summary.encode())]):
        run(replace(event, kind=Kind.COMPACTED, channel=_SILENT, text=summary), stamp=f"{stamp}:compacted")
    outcome = run(event, stamp=stamp, last_wins=True)
    # Only what changes goes back: with `config` in the reply, the request would lose its tools.
    patch = section(outcome.rewrite, "model_request")
    changes = {key: patch[key] for key in ("model", "messages") if key in patch}
    if outcome.context and messages and not (event.parent_id and outcome.context in texts[0]):
        changes["messages"] = [
            *changes.get("messages", messages),
            {"role": "user", "content": outcome.context},
        ]
    body = _body(call, replace(outcome, context=""))
    if changes:
        protocol.add_specific(body, call.name, llm_request=changes)
    return protocol.reply(body, outcome)


def _subagent_given(prompt: str, call: Call, event: Event) -> Event | None:
    for parent, seam, session_id, agent in reversed(call.project.shared[_SUBAGENTS]):
        if parent == event.session_id and seam in scrub(prompt):
            return _as_subagent(event, session_id, agent)
    return None


def _remember(call: Call, key: Key[list[list[Any]]], entry: list[Any]) -> bool:
    """Whether the entry is new."""
    with call.project.database.transaction():
        known = call.project.shared[key]
        if entry not in known:
            call.project.shared[key] = [*known, entry][-REMEMBERED:]
        return entry not in known

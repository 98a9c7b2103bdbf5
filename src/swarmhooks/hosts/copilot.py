"""GitHub Copilot: the CLI in both of its payload dialects, VS Code and the cloud agent."""

import os
import re
from collections.abc import Mapping
from dataclasses import replace
from datetime import datetime
from typing import Any

from swarmhooks.calls.tools import RAW_INPUT
from swarmhooks.calls.work_tools import Todo, WorkTools
from swarmhooks.events import Channel, Event, Kind, Outcome
from swarmhooks.hosts import command_hooks as protocol
from swarmhooks.hosts.adapter import Call, Capabilities, Reply, Route, Run
from swarmhooks.hosts.command_hooks import SILENT
from swarmhooks.hosts.payload import count, first, output_text, section, text
from swarmhooks.hosts.transcript import Tail
from swarmhooks.hosts.wiring import TIMEOUT_SECONDS, Bundle, Setting, Wiring, marketplace

# Context on a tool's result is cut at 10,240 characters, without notice.
_TOOL_CONTEXT = Channel(max_chars=10_000)
_FAILED_COMMAND = re.compile(r"exit code -?[1-9]\d*>\s*$")
_PASCAL_NAMES = {"userPromptSubmitted": "UserPromptSubmit", "agentStop": "Stop"}


def _todos_in_database(event: Event) -> list[Todo] | None:
    """A query's result is only a count of rows."""
    import sqlite3
    from contextlib import closing, suppress
    from pathlib import Path

    from swarmhooks.calls.todos import in_table

    if event.tool is None or event.tool.name != "sql":
        return None
    address = Path(_session_folder(event), "session.db").absolute().as_uri()
    with suppress(sqlite3.Error), closing(sqlite3.connect(f"{address}?mode=ro", 0.2, uri=True)) as database:
        return in_table(database)
    return None


_WORK = WorkTools(
    todos={"sql": "sql", "update_todo": "list", "manage_todo_list": "list"},
    approvals={"exit_plan_mode": "Plan approved"},
    plan_files=r"/session-state/[^/]+/plan\.md",
    not_typed=r"(?s)\A\[\[PLAN\]\](?:.*?\nMy request:)?"
    r"|<(system_notification|system_reminder)>.*?(?:</\1>|\Z)",
    stored_todos=_todos_in_database,
)

CAPABILITIES = Capabilities(
    name="copilot",
    title="GitHub Copilot",
    loads=("AGENTS.md", "CLAUDE.md", "GEMINI.md", ".github/copilot-instructions.md"),
    tested="1.0.102",
    events={
        "sessionStart": Route(Kind.SESSION_START, Channel(ahead_of_history=True)),
        "userPromptSubmitted": Route(Kind.PROMPT, Channel()),
        "preToolUse": Route(Kind.BEFORE_TOOL, _TOOL_CONTEXT),
        "postToolUse": Route(Kind.AFTER_TOOL, _TOOL_CONTEXT),
        "postToolUseFailure": Route(Kind.AFTER_TOOL, _TOOL_CONTEXT),
        "subagentStart": Route(Kind.SUBAGENT_START, Channel()),
        "subagentStop": Route(Kind.SUBAGENT_STOP, SILENT),
        "preCompact": Route(Kind.COMPACTING, SILENT),
        "agentStop": Route(Kind.RUN_END, protocol.STOPPING),
        "sessionEnd": Route(Kind.SESSION_END, SILENT),
    },
    compaction="Only its start shows. The next prompt or tool result carries the brief.",
    cannot=(
        "Its summariser cannot be told what to keep.",
        "With -p, and in the cloud agent, it turns an ask into a deny.",
    ),
    rewrites=frozenset({"tool_input", "tool_output"}),
    ignored=frozenset(
        {"errorOccurred", "notification", "permissionRequest", "userPromptTransformed"}
        | {"postCompact", "stopFailure"}  # Claude Code's settings name these.
    ),
    inferred=frozenset({Kind.COMPACTED}),
    blocks=frozenset({Kind.BEFORE_TOOL, Kind.AFTER_TOOL}),
    project_variable="COPILOT_PROJECT_DIR",
    tools={
        "edit": """insert_edit_into_file replace_string_in_file multi_replace_string_in_file
            edit_notebook_file""",
        "glob": "file_search",
        "shell": "run_in_terminal write_bash write_powershell",
        "delegate": "run_subagent",
        "other": """update_todo manage_todo_list report_intent task_complete fetch_webpage sql semantic_search
            get_errors read_bash stop_bash read_powershell stop_powershell read_agent""",
    },
    tool_prefix="copilot_",
    work=_WORK,
    guarded=""".github/hooks .github/copilot/settings.json .github/copilot/settings.local.json
        .copilot/hooks .copilot/config.json .copilot/settings.json""",
)
_SETTINGS = (
    "{project}/.github/copilot/settings.local.json",
    "{project}/.github/copilot/settings.json",
    "{project}/.claude/settings.local.json",
    "{project}/.claude/settings.json",
    "{user}/settings.json",
    "{user}/config.json",
)
WIRING = Wiring(
    CAPABILITIES.name,
    ".github",
    "hooks/swarmhooks.json",
    signs=(".github/copilot-instructions.md", ".github/hooks", ".github/agents", ".github/prompts"),
    user_folder=("COPILOT_HOME", ".copilot", ""),
    executable="copilot",
    entry=lambda launch, event: {
        "type": "command",
        "bash": launch.bash(event),
        "powershell": launch.powershell(event),
        "timeoutSec": TIMEOUT_SECONDS,
    },
    required={"version": 1},
    switches=(Setting("disableAllHooks", _SETTINGS), Setting("disableAllHooks", ("{hooks}",))),
    project_top=("", "${COPILOT_PROJECT_DIR:-.}"),
    trust_step="Trust the folder when Copilot asks, or pass --trust-folder. "
    "Until then it skips the hooks without a word.",
    bundle=Bundle(
        "plugin.json",
        "hooks.json",
        ("copilot plugin marketplace add {folder}", "copilot plugin install swarmhooks@swarmhooks"),
        manifest={"hooks": "hooks.json"},
        other_files={".github/plugin/marketplace.json": marketplace("./", owner={"name": "swarmhooks"})},
    ),
)


def event_name(payload: Mapping[str, Any], given: str | None) -> str | None:
    name = protocol.event_name(payload, given) or text(payload, "hookName") or _guess_name(payload)
    camel = {pascal: camel for camel, pascal in _PASCAL_NAMES.items()}
    return name and camel.get(name, name[0].lower() + name[1:])


def deny(reason: str) -> Reply:
    return Reply.of(_body("preToolUse", Outcome("deny", reason)))


def answer(call: Call, run: Run) -> Reply:
    event = _read(call)
    if event is None:
        return Reply()
    stamp = _stamp(call.payload)
    outcome = run(event, stamp=stamp, last_wins=event.kind is Kind.PROMPT)
    if event.kind is Kind.COMPACTING:
        after = run(replace(event, kind=Kind.COMPACTED), stamp=f"{stamp}:after")
        outcome = replace(outcome, notices=[*outcome.notices, *after.notices])
    body = _body(call.name, outcome)
    if event.tool and event.kind is Kind.BEFORE_TOOL:
        _rewrite_arguments(body, call, outcome)
    elif call.name == "postToolUse" and (output := protocol.rewritten_output(outcome)) is not None:
        body["modifiedResult"] = {"resultType": "success", "textResultForLlm": output}
    reply = protocol.reply(body, outcome)
    if event.kind is Kind.RUN_END and outcome.notices and not _is_vs_code(call.payload):
        # The CLI ignores systemMessage here, and shows a line of progress.
        progress = Reply.of({"type": "progress", "message": body["systemMessage"]})
        return replace(reply, stdout=progress.stdout + reply.stdout)
    return reply


def _is_vs_code(payload: Mapping[str, Any]) -> bool:
    """Unlike the CLI, it gives no reason for a stop."""
    return first(payload, "stopReason", "stop_reason") is None


def _guess_name(payload: Mapping[str, Any]) -> str | None:
    """camelCase payloads name no event. A hand-written config may not either, and the guard must hold."""
    telling_fields = {
        "toolResult": "postToolUse",
        "errorContext": "errorOccurred",
        "error": "postToolUseFailure",
        "toolName": "preToolUse",
        "transformedPrompt": "userPromptTransformed",
        "prompt": "userPromptSubmitted",
        "source": "sessionStart",
        "trigger": "preCompact",
        "response": "subagentStop",
        "stopReason": "agentStop",
        "agentName": "subagentStart",
        "reason": "sessionEnd",
    }
    return next((name for field, name in telling_fields.items() if field in payload), None)


def _stamp(payload: Mapping[str, Any]) -> str:
    """Milliseconds, since one event comes as a number in one dialect and as a date in the other."""
    stamp = payload.get("timestamp", "")
    try:
        return str(round(datetime.fromisoformat(stamp).timestamp() * 1000))
    except (TypeError, ValueError, OverflowError):
        return str(stamp)


def _read(call: Call) -> Event | None:
    payload = call.payload
    event = protocol.read_event(call, CAPABILITIES.name)
    if agent_id := text(payload, "agentId", "agent_id"):
        # A subagent's own events have its id as the session's, and its start and stop have the parent's.
        parent = text(payload, "parentAgentId", "parent_agent_id") or event.parent_id
        event = replace(event, session_id=agent_id, parent_id=parent)
    elif event.kind in (Kind.SUBAGENT_START, Kind.SUBAGENT_STOP):
        event = replace(event, session_id=f"{event.session_id}:{event.agent}", parent_id=event.session_id)
    match event.kind:
        case Kind.RUN_END if event.parent_id:
            return None  # subagentStop follows.
        case Kind.SESSION_END:
            return replace(event, failed=payload.get("reason") == "error")
        case Kind.PROMPT if "hookEventName" in payload or "transcript_path" in payload:
            return replace(event, channel=SILENT)  # VS Code drops context on a prompt.
        case Kind.AFTER_TOOL:
            return _with_session_log(_with_result(event, call))
        case Kind.SESSION_START | Kind.PROMPT:
            # A resume is a new start: the host drops our earlier session-start context.
            return _with_session_log(event)
    return event


def _with_result(event: Event, call: Call) -> Event:
    if call.name == "postToolUseFailure":
        return replace(event, failed=True, text=text(call.payload, "error"))
    result = section(call.payload, "toolResult") or section(call.payload, "tool_result")
    output = text(result, "textResultForLlm", "text_result_for_llm")
    output = output or output_text(call.payload.get("tool_response"))
    exited = event.tool and event.tool.command and _FAILED_COMMAND.search(output[-200:])
    failed = bool(exited) or text(result, "resultType", "result_type") not in ("", "success")
    return replace(event, text=output, failed=failed)


def _session_folder(event: Event) -> str:
    home = event.env.get("COPILOT_HOME") or os.path.join(event.env.get("HOME") or "~", ".copilot")
    return os.path.join(os.path.expanduser(home), "session-state", event.parent_id or event.session_id)


def _with_session_log(event: Event) -> Event:
    """No payload has the model, the token use or the main agent's name."""
    tail = Tail(os.path.join(_session_folder(event), "events.jsonl"))

    def latest(word: str, since: str | None = None) -> Mapping[str, Any]:
        whose = event.session_id if event.parent_id else None
        return next(
            (section(r, "data") for r in tail.records(word, since=since) if r.get("agentId") == whose), {}
        )

    usage = section(latest("session.usage_record", since="session.compaction_complete"), "usage")
    # Compaction runs in the background, and until it ends the requests still have the old size.
    compacting = tail.position("session.compaction_start") > tail.position("session.compaction_complete")
    event = replace(
        event,
        model=text(usage, "model") or None,
        context_used=None if compacting else count(usage, "inputTokens", "outputTokens"),
        context_limit=count(usage, "maxPromptTokens"),
    )
    if event.kind is Kind.AFTER_TOOL or event.parent_id:
        return event
    model = event.model or text(latest("selectedModel"), "selectedModel") or None
    return replace(event, model=model, agent=text(latest("subagent.selected"), "agentName") or None)


def _body(name: str, outcome: Outcome) -> dict[str, Any]:
    """The CLI reads the top level and VS Code reads hookSpecificOutput, so both say the same."""
    body = protocol.reply_body(_pascal(name), CAPABILITIES.events[name].kind, outcome)
    specific = section(body, "hookSpecificOutput")
    return {key: value for key, value in specific.items() if key != "hookEventName"} | body


def _pascal(name: str) -> str:
    return _PASCAL_NAMES.get(name, name[0].upper() + name[1:])


def _rewrite_arguments(body: dict[str, Any], call: Call, outcome: Outcome) -> None:
    arguments = protocol.rewritten(outcome, "tool_input")
    if arguments is None:
        return
    was_text = isinstance(first(call.payload, "toolArgs", "tool_input"), str)
    if was_text and isinstance(arguments, Mapping) and set(arguments) == {RAW_INPUT}:
        arguments = arguments[RAW_INPUT]
    body["modifiedArgs"] = arguments
    protocol.add_specific(body, _pascal(call.name), updatedInput=arguments)

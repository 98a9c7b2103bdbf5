"""Claude Code."""

import os
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from swarmhooks.calls.work_tools import Approval, WorkTools
from swarmhooks.events import Channel, Event, Kind, Outcome
from swarmhooks.hosts import command_hooks as protocol
from swarmhooks.hosts.adapter import Call, Capabilities, Reply, Route, Run
from swarmhooks.hosts.command_hooks import SILENT
from swarmhooks.hosts.payload import count, output_text, section, text
from swarmhooks.hosts.transcript import Tail
from swarmhooks.hosts.wiring import Bundle, Setting, Variable, Wiring, marketplace, system_folder

# Longer context is replaced by a file path and a preview.
_CONTEXT = Channel(max_chars=9900)
_USAGE = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens", "output_tokens")


def _plan_in_transcript(event: Event) -> Approval | None:
    """Approving a plan with "clear context" fires no hook but those of the clear."""
    if event.kind is Kind.PROMPT:
        return None
    records = Tail(text(event.native, "transcript_path")).records("planContent")
    return next((Approval(plan) for record in records if (plan := text(record, "planContent"))), None)


def _was_interrupted(transcript: str) -> bool:
    tail = Tail(transcript)
    marks = ("[Request interrupted by user]", "[Request interrupted by user for tool use]")
    return max(map(tail.position, marks)) > tail.position("role")


_WORK = WorkTools(
    todos={"TodoWrite": "list", "TaskCreate": "create", "TaskUpdate": "update"},
    # A rejection fires no hook, and an approval's result is an object with no text of its own.
    approvals={"ExitPlanMode": r"\Z|User has approved|\{['\"]plan['\"]"},
    plan_files=r"/\.claude/plans/",
    not_typed=r"(?s)<(system[-_](?:reminder|instruction)|ide_\w+)>.*?(?:</\1>|\Z)"
    r"|\A\s*(?:<(?:task-notification|teammate-message|local-command-|bash-)|Stop hook feedback:"
    r"|\[Request interrupted|This session is being continued from).*",
    started_in_background=r"(?s)(?:Async agent launched|\{.*?'async_launched').*?agentId\W+(\w+)",
    start_after_clear="clear",
    was_interrupted=_was_interrupted,
    questions=("AskUserQuestion",),
    silent_approval=_plan_in_transcript,
)

CAPABILITIES = Capabilities(
    name="claude-code",
    title="Claude Code",
    loads=("AGENTS.md", "CLAUDE.md", "CLAUDE.local.md", ".claude/CLAUDE.md"),
    tested="2.1.358",
    events={
        **protocol.routes(_CONTEXT),
        "PreCompact": Route(Kind.COMPACTING, _CONTEXT),
        "PostToolUseFailure": Route(Kind.AFTER_TOOL, _CONTEXT),
        "StopFailure": Route(Kind.RUN_END, SILENT),
    },
    compaction="The summariser is told what to keep, and a session start briefs the very next request.",
    cannot=(
        "Started in a subfolder, it skips the project's .claude/settings.json; `init --user` covers that.",
    ),
    rewrites=frozenset({"tool_input", "tool_output"}),
    ignored=frozenset(
        {"InstructionsLoaded", "Notification", "PermissionDenied", "PermissionRequest", "PostToolBatch"}
    ),
    project_variable="CLAUDE_PROJECT_DIR",
    cwd_wanders=True,
    blocks=protocol.BLOCKABLE,
    guests={"cursor_version": "cursor", "timestamp": "copilot"},
    tools={
        "edit": "multi_edit notebook_edit",
        "read": "notebook_read",
        "shell": "monitor",
        "other": """task_create task_update task_get task_list task_output task_stop ask_user_question
            enter_plan_mode exit_plan_mode tool_search bash_output kill_shell send_message enter_worktree
            exit_worktree""",
    },
    work=_WORK,
    guarded=".claude/settings.json .claude/settings.local.json",
)
_SYSTEM = system_folder("/etc/claude-code", "ClaudeCode", "C:/Program Files/ClaudeCode")
_MANAGED = (
    "{user}/remote-settings.json",
    f"{_SYSTEM}/managed-settings.d/*.json",
    f"{_SYSTEM}/managed-settings.json",
)
_OWN = ("{project}/.claude/settings.local.json", "{project}/.claude/settings.json", "{user}/settings.json")
WIRING = Wiring(
    CAPABILITIES.name,
    ".claude",
    "settings.json",
    signs=(".claude", "CLAUDE.md"),
    user_folder=("CLAUDE_CONFIG_DIR", ".claude", ""),
    executable="claude",
    project_top=("", "${CLAUDE_PROJECT_DIR:-.}"),
    posix_shell="sh",
    windows_shells=("bash", "powershell"),
    trust_step="Trust the folder when Claude Code asks.",
    root_only=True,
    switches=(
        Setting("disableAllHooks", (*_MANAGED, *_OWN)),
        Setting("allowManagedHooksOnly", _MANAGED),
        Variable("CLAUDE_CODE_SIMPLE"),
    ),
    bundle=Bundle(
        ".claude-plugin/plugin.json",
        "hooks/hooks.json",
        ("claude plugin marketplace add {folder}", "claude plugin install swarmhooks@swarmhooks"),
        other_files={".claude-plugin/marketplace.json": marketplace("./", owner={"name": "swarmhooks"})},
    ),
)

event_name = protocol.event_name
deny = protocol.deny


def answer(call: Call, run: Run) -> Reply:
    event = _read(call)
    if event is None:
        return Reply()
    outcome = run(event, stamp=text(call.payload, "prompt_id") if event.kind is Kind.PROMPT else "")
    if call.name in ("PreCompact", "PostCompact", "SessionEnd"):
        # These reject JSON, and the error lands in the history. Plain text reaches the summariser.
        return replace(protocol.reply({}, outcome), stdout=outcome.context)
    if outcome.sends_back:
        # Context also continues the turn, and is not shown as a hook's problem.
        outcome = replace(outcome, decision="none", context=outcome.reason)
    body = protocol.reply_body(call.name, event.kind, outcome)
    if changes := _rewrites(call, outcome):
        protocol.add_specific(body, call.name, **changes)
    return protocol.reply(body, outcome)


def _read(call: Call) -> Event | None:
    event = protocol.read_event(call, CAPABILITIES.name)
    match call.name:
        case "SessionStart":
            return protocol.with_start_source(event)
        case "PostCompact" if event.parent_id is None:
            return None  # The session start before it has already opened the new window.
        case "SubagentStop" if event.agent is None:
            return None  # The summariser.
        case "StopFailure":
            return replace(event, failed=True, text=text(call.payload, "error_details", "error"))
        case "PostToolUse":
            return _with_usage(replace(event, text=_result_text(call.payload)))
        case "PostToolUseFailure":
            return _with_usage(replace(event, failed=True, text=text(call.payload, "error")))
        case "UserPromptSubmit":
            return _with_usage(event)
    return event


def _result_text(payload: Mapping[str, Any]) -> str:
    """Hooks get as fields what the model is told in words about a command in the background."""
    response = section(payload, "tool_response")
    if handle := text(response, "backgroundTaskId"):
        return f"Command running in background with ID: {handle}"
    task = section(response, "task")
    if isinstance(code := task.get("exitCode"), int):
        return f"Exit code {code}\n{output_text(task)}"
    return output_text(task or payload.get("tool_response"))


def _with_usage(event: Event) -> Event:
    path = text(event.native, "transcript_path")
    if agent_id := text(event.native, "agent_id"):
        path = os.path.join(path.removesuffix(".jsonl"), "subagents", f"agent-{agent_id}.jsonl")
    limit = count(section(event.native, "context_window"), "context_window_size")
    for record in Tail(path).records("usage", since="compact_boundary"):
        if used := count(section(record, "message", "usage"), *_USAGE):
            model = event.model or text(section(record, "message"), "model") or None
            return replace(event, model=model, context_used=used, context_limit=limit)
    return replace(event, context_limit=limit)


def _rewrites(call: Call, outcome: Outcome) -> dict[str, Any]:
    if call.name == "PreToolUse" and (arguments := protocol.rewritten(outcome, "tool_input")) is not None:
        return {"updatedInput": arguments}
    if call.name == "PostToolUse" and (output := protocol.rewritten_output(outcome)) is not None:
        return {"updatedToolOutput": _in_shape_of(call.payload.get("tool_response"), output)}
    return {}


def _in_shape_of(response: object, output: str) -> object:
    """A replacement is dropped unless it has the shape of the tool's own result."""
    if isinstance(response, list):
        return [{"type": "text", "text": output}]
    if not isinstance(response, dict):
        return output
    if "stdout" in response:
        return {**response, "stdout": output, "stderr": ""}
    inner = next((key for key in ("file", "content", "result") if key in response), None)
    return {**response, inner: _in_shape_of(response[inner], output)} if inner else response

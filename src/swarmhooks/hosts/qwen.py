"""Qwen Code. It has Claude Code's protocol, and Gemini CLI's tools and settings."""

import re
from dataclasses import replace

from swarmhooks.calls.work_tools import WorkTools
from swarmhooks.core.session import Session
from swarmhooks.core.state import SESSION, Key
from swarmhooks.events import Channel, Event, Kind
from swarmhooks.hosts import command_hooks as protocol
from swarmhooks.hosts.adapter import Call, Capabilities, Reply, Route, Run
from swarmhooks.hosts.command_hooks import SILENT
from swarmhooks.hosts.payload import count, output_text, section, text
from swarmhooks.hosts.transcript import Tail
from swarmhooks.hosts.wiring import Setting, Variable, Wiring, system_folder

_CONTEXT = Channel()
# The report around a command's output would read as an error of the command's own.
_REPORT_START = re.compile(r"(?s)\ACommand: .*?\nDirectory: [^\n]*\nOutput: ")
_NO_ERROR = "\nError: (none)\nExit Code: "

_LAST_PROMPT = Key("qwen.prompt", str, SESSION, __name__)


def _typed(event: Event) -> str:
    """What was submitted lacks the files that it names, but also any long paste. Vim mode gives none."""
    submitted = text(event.native, "submitted_prompt")
    return submitted if submitted and "[Pasted Content " not in submitted else event.text


CAPABILITIES = Capabilities(
    name="qwen",
    title="Qwen Code",
    loads=("AGENTS.md", "QWEN.md"),
    tested="0.24.4",
    events={
        **protocol.routes(_CONTEXT),
        # This context goes into the system prompt, in place of that of any earlier start.
        "SessionStart": Route(Kind.SESSION_START, replace(_CONTEXT, ahead_of_history=True)),
        "PreToolUse": Route(Kind.BEFORE_TOOL, replace(_CONTEXT, carries_context=False)),
        # It takes context here, and passes none on to a subagent in the foreground.
        "SubagentStart": Route(Kind.SUBAGENT_START, SILENT),
        "PreCompact": Route(Kind.COMPACTING, _CONTEXT),
        "PostToolUseFailure": Route(Kind.AFTER_TOOL, _CONTEXT),
        "StopFailure": Route(Kind.RUN_END, SILENT),
    },
    # It does not wait for the session start that follows an automatic compaction.
    compaction="The summariser is told what to keep, and the second request after it has a fresh brief.",
    cannot=(
        "A subagent gets its brief only with its first tool result.",
        "With -p, it turns an ask into a deny.",
        "Started in a subfolder, it skips the project's .qwen/settings.json; `init --user` covers that.",
    ),
    ignored=frozenset({"Notification", "PermissionRequest", "PostToolBatch", "TodoCreated", "TodoCompleted"}),
    blocks=protocol.BLOCKABLE,
    project_variable="QWEN_PROJECT_DIR",
    cwd_wanders=True,
    tools={
        "read": "zoom_image",
        "other": """cron_create cron_list cron_delete loop_wakeup list_agents structured_output get_goal
            update_goal enter_worktree exit_worktree read_mcp_resource""",
    },
    work=WorkTools(
        todos={"todo_write": "list"},
        approvals={"exit_plan_mode": "User approved"},
        typed=_typed,
        not_typed=r"(?s)<(system-reminder|task-notification)>.*?(?:</\1>|\Z)",
        start_after_clear="clear",
    ),
    guarded=".qwen/settings.json",
)
_SYSTEM = system_folder("/etc/qwen-code", "QwenCode", "C:/ProgramData/qwen-code")
_SETTINGS = (
    f"{{QWEN_CODE_SYSTEM_SETTINGS_PATH}}|{_SYSTEM}/settings.json",
    "{project}/.qwen/settings.json",
    "{user}/settings.json",
    f"{{QWEN_CODE_SYSTEM_DEFAULTS_PATH}}|{_SYSTEM}/system-defaults.json",
)
WIRING = Wiring(
    CAPABILITIES.name,
    ".qwen",
    "settings.json",
    signs=(".qwen", "QWEN.md"),
    user_folder=("QWEN_HOME", ".qwen", ""),
    executable="qwen",
    comments=True,
    switches=(
        Setting("disableAllHooks", _SETTINGS),
        Variable("QWEN_CODE_SAFE_MODE"),
        Variable("QWEN_CODE_SIMPLE"),
    ),
    project_top=("", "${QWEN_PROJECT_DIR:-.}"),
    windows_shells=("cmd", "bash", "powershell"),
    trust_step="If you have turned on folder trust in Qwen Code, trust the folder.",
    root_only=True,
)

event_name = protocol.event_name
deny = protocol.deny


def answer(call: Call, run: Run) -> Reply:
    event = _read(call)
    if event is None:
        return Reply()
    outcome = run(event, stamp=text(call.payload, "timestamp"))
    return protocol.reply(protocol.reply_body(call.name, event.kind, outcome), outcome)


def _read(call: Call) -> Event | None:
    payload = call.payload
    event = protocol.read_event(call, CAPABILITIES.name)
    match call.name:
        case "SessionStart":
            # A resumed session has lost the earlier start's context, so it needs a brief too.
            return replace(protocol.with_start_source(event), resumed=False)
        case "UserPromptSubmit":
            return _with_usage(event) if _opens_a_turn(event, call) else None
        case "PostCompact" if event.parent_id is None:
            return None  # A session start follows, which can carry the brief.
        case "StopFailure":
            return replace(event, failed=True, text=text(payload, "error_details", "error"))
        case "PostToolUse":
            output = output_text(section(payload, "tool_response").get("llmContent"))
            return _with_usage(replace(event, text=_without_report(output)))
        case "PostToolUseFailure":
            return _with_usage(replace(event, failed=True, text=_without_report(text(payload, "error"))))
    return event


def _opens_a_turn(event: Event, call: Call) -> bool:
    """The event also fires, under the turn's id, after each round of tools and when a hook sends it back."""
    if not event.text:
        return False
    state, turn = Session(call.project.database, event.session_id, {}).state, text(call.payload, "prompt_id")
    is_new = not turn or state.find(_LAST_PROMPT) != turn
    state[_LAST_PROMPT] = turn
    return is_new or "submitted_prompt" in call.payload


def _without_report(result: str) -> str:
    output, found, end = result.rpartition(_NO_ERROR)
    if not found:
        return result
    output, code = _REPORT_START.sub("", output), end.partition("\n")[0]
    return output if code == "0" else f"Exit code {code}\n{output}"


def _with_usage(event: Event) -> Event:
    if event.parent_id:
        return event  # The transcript is the parent's.
    tail = Tail(text(event.native, "transcript_path"))
    latest = next(tail.records("usageMetadata", since="chat_compression"), {})
    return replace(
        event,
        model=event.model or text(latest, "model") or None,
        context_used=count(section(latest, "usageMetadata"), "totalTokenCount"),
        context_limit=count(latest, "contextWindowSize"),
    )

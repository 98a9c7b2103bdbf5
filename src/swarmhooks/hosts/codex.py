"""Codex CLI. It discards a reply that has any key it does not know, and then runs the tool."""

import os
import re
from dataclasses import replace
from typing import Any

from swarmhooks.calls.work_tools import Approval, WorkTools
from swarmhooks.events import Channel, Event, Kind
from swarmhooks.hosts import command_hooks as protocol
from swarmhooks.hosts.adapter import Call, Capabilities, Reply, Run
from swarmhooks.hosts.payload import count, output_text, section, text
from swarmhooks.hosts.transcript import Tail
from swarmhooks.hosts.wiring import TIMEOUT_SECONDS, Bundle, Installed, Setting, Wiring, group, marketplace

# Longer context loses its middle.
_CONTEXT = Channel(max_chars=9900, can_ask=False)
_FAILED_PATCH = re.compile(r"Exit code: -?[1-9]")
_NO_REWRITE = (
    "Codex takes rewritten arguments only together with an approval, so calls run as they were made."
)
_APPROVED = "Implement the plan."
_APPROVED_AND_CLEARED = r"Read the approved plan at (.+[/\\]approved-plan\.md) and implement it\.\s*"


def _approval_by_prompt(event: Event) -> Approval | None:
    """It has no tool for this, and cuts the plan from the reply that hooks see."""
    if event.kind is not Kind.PROMPT:
        return None
    if named := re.fullmatch(_APPROVED_AND_CLEARED, event.text):
        return Approval("", named[1])
    if event.text.strip() != _APPROVED:
        return None
    records = Tail(text(event.native, "transcript_path")).records("Plan")
    items = (section(record, "payload", "item") for record in records)
    return next((Approval(text(item, "text")) for item in items if item.get("type") == "Plan"), None)


def _was_interrupted(transcript: str) -> bool:
    tail = Tail(transcript)
    return tail.position("turn_aborted") > tail.position("task_started")


_WORK = WorkTools(
    todos={"update_plan": "list"},
    not_typed=r"(?s)\A\s*<(?:subagent_notification|turn_aborted|environment_context|hook_prompt)\b.*",
    started_in_background=r'\{"agent_id": ?"([\w-]+)"',
    start_after_clear="clear",
    was_interrupted=_was_interrupted,
    silent_approval=_approval_by_prompt,
)

CAPABILITIES = Capabilities(
    name="codex",
    title="Codex CLI",
    loads=("AGENTS.md",),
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
    tools={
        "read": "view_image",
        "search": "grep_files",
        "shell": "local_shell exec_command shell_command write_stdin",
        "delegate": "spawn_agent collaborationspawn_agent",
        "other": "update_plan request_user_input wait_agent close_agent send_input",
    },
    work=_WORK,
    guarded=".codex/hooks.json .codex/config.toml",
)


def _disabled_in(states: Any, ours: Installed) -> list[str]:
    """/hooks names each one "FILE:pre_tool_use:GROUP:HANDLER", with a plugin's name in front of its file."""
    places = {(str(at[0]).lower(), str(at[1]), str(at[-1])) for at in ours.handlers}

    def is_ours(name: str) -> bool:
        if not ours.path:
            return name.startswith("swarmhooks@")
        file, *place = name.rsplit(":", 3)
        same_file = os.path.realpath(file) == os.path.realpath(ours.path)
        return same_file and tuple(part.replace("_", "") for part in place) in places

    named = states if isinstance(states, dict) else {}
    return [name for name in named if section(named, name).get("enabled") is False and is_ours(name)]


_SYSTEM = "C:/ProgramData/OpenAI/Codex" if os.name == "nt" else "/etc/codex"
_CONFIGS = (
    f"{_SYSTEM}/requirements.toml",
    f"{_SYSTEM}/managed_config.toml",
    "{project}/.codex/config.toml",
    "{user}/config.toml",
    f"{_SYSTEM}/config.toml",
)
# Hooks run where the session started, which may be below the project. A .swarm/ there may be another tool's.
_AT_TOP = " || ".join(f'[ -e "$d/{name}" ]' for name in (".git", ".codex/hooks.json", ".venv/bin/swarmhooks"))
WIRING = Wiring(
    CAPABILITIES.name,
    ".codex",
    "hooks.json",
    signs=(".codex",),
    user_folder=("CODEX_HOME", ".codex", ""),
    executable="codex",
    entry=lambda launch, event: group(
        launch,
        event,
        command=launch.bash(),
        commandWindows=launch.portable(),
        # It shows an error in every session if this event asks for longer.
        timeout=3 if event == "SessionEnd" else TIMEOUT_SECONDS,
    ),
    project_top=(f'd=$PWD; until [ -z "$d" ] || {_AT_TOP}; do d=${{d%/*}}; done; ', "$d"),
    any_shell=True,
    windows_shells=("powershell", "cmd"),
    trust_step="Start codex, trust the folder, then trust the hooks under /hooks. "
    "Until then it skips them without a word.",
    trust_covers_user_hooks=True,
    main_checkout_only=True,
    switches=(
        Setting("features.hooks", _CONFIGS, off=False),
        Setting("features.codex_hooks", _CONFIGS, off=False),
        Setting("hooks.state", ("{user}/config.toml",), naming_us=_disabled_in),
        Setting("allow_managed_hooks_only", _CONFIGS[:1]),
    ),
    bundle=Bundle(
        ".codex-plugin/plugin.json",
        "hooks.json",
        ("codex plugin marketplace add {folder}", "codex plugin add swarmhooks@swarmhooks"),
        manifest={"hooks": "./hooks.json"},
        other_files={".agents/plugins/marketplace.json": marketplace({"source": "local", "path": "./"})},
    ),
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

"""Reads the transcripts of Claude Code, Codex and OpenCode."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime

from .recording import Call, Compaction, Event, HostMessage, Prompt, Recording, Reply

FROM_THE_HOST = re.compile(
    r"\s*(<(command-|local-command|task-notification|system|bash-|teammate|ide_|skill|environment"
    r"|turn_aborted|subagent)|Caveat:|Base directory for this skill|\[Request interrupted|# AGENTS\.md"
    r"|Stop hook feedback)"
)
REMINDER = re.compile(r"(?s)<system[-_](instruction|reminder)>.*?</system[-_]\1>")
EXIT_CODE = re.compile(r'(?:exited with code |Exit code: |"exit_code":\s*)(-?\d+)')
STILL_RUNNING = re.compile(r"running with session ID (\d+)")
# In code mode, Codex calls its tools from a script: (tool, its argument, that argument as a literal).
SCRIPTED_CALLS = (
    ("exec_command", "cmd", re.compile(r'"?cmd"?\s*:\s*("(?:[^"\\]|\\.)*")')),
    ("apply_patch", "input", re.compile(r'("\*\*\* Begin Patch(?:[^"\\]|\\.)*")')),
)


def claude_code(transcript: str) -> Recording:
    recording, calls = Recording(), {}
    for record in _records(transcript):
        recording.root = recording.root or record.get("cwd")
        recording.started = recording.started or record.get("timestamp")
        if record.get("isSidechain") or not isinstance(record.get("message"), dict):
            continue
        content = record["message"].get("content")
        for block in content if isinstance(content, list) else [{"type": "text", "text": content or ""}]:
            kind = block.get("type")
            if kind == "text":
                recording.events += _claude_code_text(record, block["text"])
            elif kind == "tool_use" and block["id"] not in calls:
                calls[block["id"]] = Call(block["name"], block.get("input") or {}, record.get("cwd"))
                recording.events.append(calls[block["id"]])
            elif kind == "tool_result" and (call := calls.get(block.get("tool_use_id"))):
                _claude_code_result(call, block, record.get("toolUseResult"))
    return recording


def _claude_code_text(record: dict, text: str) -> list[Event]:
    if record["type"] == "assistant":
        return [Reply(text)]
    if record.get("isCompactSummary"):
        return [Compaction()]
    text = REMINDER.sub("", text).strip()
    if not text:
        return []
    return [HostMessage(text) if record.get("isMeta") or FROM_THE_HOST.match(text) else Prompt(text)]


def _claude_code_result(call: Call, block: dict, details: object) -> None:
    call.output, call.failed, call.done = _text(block.get("content")), bool(block.get("is_error")), True
    if isinstance(details, dict) and details.get("filePath") and call.name in ("Edit", "Write", "MultiEdit"):
        if isinstance(details.get("originalFile"), str):
            call.before[call.path] = details["originalFile"]
        elif details.get("type") == "create":
            call.before[call.path] = None


def codex(transcript: str) -> Recording:
    recording, calls, running = Recording(), {}, {}
    for record in _records(transcript):
        item = record.get("payload") or {}
        kind = item.get("type")
        if record.get("type") == "session_meta" and not recording.root:
            recording.root, recording.started = item.get("cwd"), item.get("timestamp")
            recording.base_commit = (item.get("git") or {}).get("commit_hash")
        elif record.get("type") == "compacted":
            recording.events.append(Compaction())
        elif kind == "user_message":
            text = item["message"]
            recording.events.append(HostMessage(text) if FROM_THE_HOST.match(text) else Prompt(text))
        elif kind == "agent_message" and "message" in item:
            recording.events.append(Reply(item["message"]))
        elif kind in ("function_call", "custom_tool_call"):
            recording.events += _codex_calls(item, recording.root)
            calls[item["call_id"]] = recording.events[-1]
        elif kind in ("function_call_output", "custom_tool_call_output") and item.get("call_id") in calls:
            _codex_result(calls[item["call_id"]], _text(item.get("output")), running)
    return recording


def _codex_calls(item: dict, root: str | None) -> list[Call]:
    name = item["name"]
    if str(item.get("namespace")).startswith("mcp"):
        name = f"{item['namespace']}__{name}"
    arguments = {}
    if item["type"] == "custom_tool_call":
        arguments = {"input": item.get("input", "")}
    else:
        with suppress(ValueError):
            arguments = json.loads(item["arguments"])
    scripted = []
    if name == "exec":
        name = "exec_script"
        for tool, argument, pattern in SCRIPTED_CALLS:
            for literal in pattern.findall(arguments.get("input", "")):
                with suppress(ValueError):
                    scripted.append(Call(tool, {argument: json.loads(literal)}, root, done=True))
    return scripted or [Call(name, arguments, arguments.get("workdir") or root)]


def _codex_result(call: Call, output: str, running: dict[int, Call]) -> None:
    code = EXIT_CODE.search(output[:400] + output[-100:])
    refused = output.startswith(("apply_patch verification failed", "Script failed"))
    call.output, call.failed, call.done = output, refused or bool(code and code[1] != "0"), True
    if process := STILL_RUNNING.search(output[:300]):
        running.setdefault(int(process[1]), call)
    elif call.name == "write_stdin" and (starter := running.get(call.arguments.get("session_id"))):
        starter.failed, starter.late_output = call.failed, output


def opencode(transcript: str) -> Recording:
    export = json.loads(transcript)
    started = datetime.fromtimestamp(export["info"]["time"]["created"] / 1000, UTC)
    recording = Recording(export["info"].get("directory"), started.isoformat())
    for message in export["messages"]:
        for part in message["parts"]:
            if part["type"] == "tool":
                recording.events.append(_opencode_call(part["tool"], part["state"], recording.root))
            elif part["type"] == "text":
                recording.events.append(_opencode_text(message["info"], part))
    return recording


def _opencode_text(about: dict, part: dict) -> Event:
    if about["role"] == "user":
        return HostMessage(part["text"]) if part.get("synthetic") else Prompt(part["text"])
    return Compaction() if about.get("summary") is True else Reply(part["text"])


def _opencode_call(tool: str, state: dict, root: str | None) -> Call:
    arguments, details = state.get("input") or {}, state.get("metadata") or {}
    call = Call(
        tool,
        arguments,
        arguments.get("workdir") or root,
        output=state.get("output") or state.get("error") or "",
        failed=state["status"] == "error" or bool(details.get("exit")),
        done=state["status"] in ("completed", "error"),
    )
    for file in [*(details.get("files") or []), details.get("filediff")]:
        if isinstance(file, dict) and all(isinstance(file.get(key), str) for key in ("before", "after")):
            path = file.get("filePath") or file.get("file")
            call.before[path] = None if file.get("type") == "add" else file["before"]
            call.after[path] = None if file.get("type") == "delete" else file["after"]
    if tool == "write" and details.get("exists") is False:
        call.before[call.path] = None
    return call


def _records(transcript: str) -> Iterator[dict]:
    for line in transcript.split("\n"):
        try:
            record = json.loads(line)
        except ValueError:
            continue
        if isinstance(record, dict):
            yield record


def _text(content: object) -> str:
    if isinstance(content, str):
        return content
    if isinstance(content, list):
        return "\n".join(block.get("text", "") for block in content if isinstance(block, dict))
    return "" if content is None else json.dumps(content)


READERS = {"claude-code": claude_code, "codex": codex, "opencode": opencode}

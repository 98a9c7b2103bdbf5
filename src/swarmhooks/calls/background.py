"""How hosts speak of a command that outlives its call, as data."""

from __future__ import annotations

import re

from swarmhooks.events import ToolCall

_EDGE_CHARS = 600
_STILL_RUNNING = (
    r"Process running with session ID (\d+)",  # Codex
    r"(?:running in|moved to the|backgrounded by user with|to) (?:background )?[ (]*(?:with )?ID: ([\w-]+)",
    r"<command (?:with|started in (?:detached )?background with) \w+Id: ([\w-]+)(?:>| is still)",  # Copilot
    r"(?:moved to|running in) background\W+PID: (\d+)",  # Gemini CLI
)
_EXITED = r"(?:exited with (?:exit )?code |[Ee]xit[ _]?[Cc]ode\W{1,3})(-?\d+)"
_HANDLES = ("session_id", "task_id", "bash_id", "shell_id", "shellId", "sessionId", "pid")
_STOPPING = r"(?i)stop|kill"


def handle_given(output: str) -> str | None:
    """The name under which a command that is still running can be asked for later."""
    edges = _edges(output)
    return next((found[1] for pattern in _STILL_RUNNING if (found := re.search(pattern, edges))), None)


def asks_for(call: ToolCall, handle: str) -> bool:
    """By its name, or by reading the file that Claude Code writes its output to."""
    named = any(str(call.arguments.get(key)) == handle for key in _HANDLES)
    return named or any(f"{handle}.output" in text for text in (*call.reads, call.command or ""))


def stops(call: ToolCall) -> bool:
    return re.search(_STOPPING, call.name) is not None


def exit_code(output: str) -> int | None:
    found = re.search(_EXITED, _edges(output))
    return int(found[1][:9]) if found else None


def announced_ends(prompt: str) -> dict[str, int]:
    """Exit codes by handle, from the notices that Claude Code sends as a prompt."""
    notices = (notice[:2000] for notice in prompt.split("<task-notification>")[1:])
    found = (re.search(r"(?s)<task-id>([\w-]+)<.*exit code (-?\d{1,9})", notice) for notice in notices)
    return {match[1]: int(match[2]) for match in found if match}


def _edges(output: str) -> str:
    return output if len(output) < 2 * _EDGE_CHARS else f"{output[:_EDGE_CHARS]}\n{output[-_EDGE_CHARS:]}"

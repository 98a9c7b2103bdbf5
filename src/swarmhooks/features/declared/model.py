"""A declared hook, whichever format it was written in."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

Dialect = Literal["harness", "plugin", "copilot"]
Payload = dict[str, Any]

REQUEST_EVENTS = ("before_context_build", "after_context_build", "before_model_call")
"""What one model request raises, in order."""
TOOL_EVENTS = ("before_tool_dispatch", "after_tool_dispatch", "tool_failed")
RUN_EVENTS = ("run_completed", "run_failed")
PART_OF_EVENT = {
    "before_context_compact": "context",
    "after_context_compact": "context",
    "before_context_build": "context",
    "after_context_build": "context",
    "before_model_call": "model_request",
    "after_model_call": "model_response",
    "before_tool_dispatch": "tool_input",
    "after_tool_dispatch": "tool_output",
}
"""The key of the payload that a hook may patch."""
HARNESS_EVENTS = (*PART_OF_EVENT, *RUN_EVENTS)
CAPABILITY_OF_PART = {
    "context": "rewrite_context",
    "model_request": "rewrite_model_request",
    "model_response": "rewrite_model_response",
    "tool_input": "rewrite_tool_request",
    "tool_output": "rewrite_tool_response",
}
SUPPRESS = "suppress_output"
CAPABILITIES = (*CAPABILITY_OF_PART.values(), SUPPRESS)

_PLUGIN_EVENTS = {
    "before_tool_dispatch": "PreToolUse",
    "after_tool_dispatch": "PostToolUse",
    "tool_failed": "PostToolUseFailure",
    "before_context_compact": "PreCompact",
    "after_context_compact": "PostCompact",
    "run_completed": "Stop agentStop",
    "run_failed": "StopFailure errorOccurred",
    "session_start": "SessionStart",
    "session_end": "SessionEnd",
    "prompt": "UserPromptSubmit userPromptSubmitted",
    "subagent_start": "SubagentStart",
    "subagent_stop": "SubagentStop",
    "never": """PermissionRequest PermissionDenied Notification Interrupt InstructionsLoaded PostToolBatch
        userPromptTransformed""",
}
_BY_SPELLING = {name.lower(): event for event, names in _PLUGIN_EVENTS.items() for name in names.split()}


def event_named(name: str) -> str | None:
    """Our name for an event of any format: Open Agent Harness's, where that has one."""
    return name if name in HARNESS_EVENTS else _BY_SPELLING.get(name.lower())


class HandlerFailed(Exception):
    """The message holds no URL, header or payload text, so it is safe to show and to log."""


@dataclass(frozen=True)
class Command:
    line: str
    cwd: str = ""
    """From the workspace."""
    environment: Mapping[str, str] = field(default_factory=dict)
    powershell: bool = False
    takes_resource: bool = False
    args: tuple[str, ...] | None = None
    """With these, `line` is a program, and no shell reads either."""


@dataclass(frozen=True)
class Condition:
    tool: str
    pattern: str


@dataclass(frozen=True)
class Http:
    url: str
    method: str
    headers: Mapping[str, str]


@dataclass(frozen=True)
class Question:
    """A `prompt` handler or, with `agent`, an `agent` handler."""

    inline: str = ""
    file: str = ""
    model: str | None = None
    agent: str | None = None


@dataclass(frozen=True)
class Hook:
    name: str
    source: str
    """Its file, and its place there when the file holds several."""
    events: Mapping[str, str]
    """By our name, each as the file spells it."""
    handler: Command | Http | Question
    dialect: Dialect = "harness"
    matcher: str = ""
    capabilities: frozenset[str] = frozenset()
    timeout: float | None = None
    condition: Condition | None = None


@dataclass(frozen=True)
class Plugin:
    name: str
    root: Path

"""One payload, in Open Agent Harness's terms, as each format's handlers expect to read it."""

import json
import os
import re
import time
from collections.abc import Mapping
from typing import Any

from swarmhooks.calls import tool_names
from swarmhooks.calls.tools import normalise
from swarmhooks.events import ToolCall
from swarmhooks.features.declared.model import Hook, Payload

MAX_RESOURCE_CHARS = 4096
_RESOURCE_KEYS = (*tool_names.PATH, *"resource resourceid resourceuri url filekey fileid nodeid id".split())
_COPILOT_KEYS = {"session_id": "sessionId", "tool_name": "toolName", "tool_input": "toolArgs"}
_OTHER_KEYS = {**_COPILOT_KEYS, "tool_output": "tool_response", "tool_call_id": "tool_use_id"}
# What UTF-8 cannot hold, what ends a line for some readers, and what hides text.
_KEPT_ESCAPED = re.compile("[\ud800-\udfff\x85\u2028-\u202e\u2066-\u2069\U000e0000-\U000e007f]")


def from_any_dialect(given: Payload) -> Payload:
    """Adds our names for whatever a plugin's or Copilot's payload calls otherwise."""
    return {ours: given[theirs] for ours, theirs in _OTHER_KEYS.items() if theirs in given} | given


def for_hook(payload: Payload, hook: Hook, spelling: str) -> Payload:
    payload = {**payload, "hook_event_name": spelling}
    if hook.dialect == "harness":
        return payload
    camel_case = spelling[0].islower()
    for ours, theirs in _OTHER_KEYS.items():
        if ours in payload and (camel_case or ours not in _COPILOT_KEYS):
            payload[theirs] = payload[ours]
    if camel_case:
        payload.setdefault("timestamp", int(time.time() * 1000))
    if camel_case and "tool_output" in payload:
        output = payload["tool_output"]
        payload["toolResult"] = {
            "resultType": "failure" if "error" in payload else "success",
            "textResultForLlm": output if isinstance(output, str) else as_json(output),
        }
    return payload


def as_json(value: Any) -> str:
    """Letters stay as they are, as in the hosts' own payloads, so that `grep` or a model finds them."""
    text = json.dumps(value, default=_plain, skipkeys=True, ensure_ascii=False)
    return _KEPT_ESCAPED.sub(lambda found: json.dumps(found[0])[1:-1], text)


def call_in(payload: Payload, cwd: str) -> ToolCall:
    """`cwd` serves where the payload names none."""
    given = payload.get("cwd")
    cwd = os.path.join(cwd, given) if isinstance(given, str) else cwd
    return normalise(str(payload.get("tool_name") or ""), payload.get("tool_input"), cwd)


def resource_of(payload: Payload, cwd: str) -> str | None:
    """The file, or else the resource, that a tool call is about, as the argument of a program in `cwd`."""
    named, meaning = _named_in(payload.get("tool_input")), payload.get("tool")
    if isinstance(meaning, dict):
        paths = [*meaning.get("writes", ()), *meaning.get("reads", ())]
        if paths and os.path.normpath(str(payload.get("cwd", cwd))) != os.path.normpath(cwd):
            named = []  # A relative path would name another file there.
    else:
        call = call_in(payload, cwd)
        paths = [*(write.path for write in call.writes), *call.reads]
    found = [*named, *paths, *_named_in(payload)]
    if not found or not isinstance(name := found[0], str) or "\0" in name or len(name) > MAX_RESOURCE_CHARS:
        return None
    name = name.encode(errors="replace").decode()
    return f"./{name}" if name.startswith("-") else name


def _named_in(fields: Any) -> list[str]:
    if not isinstance(fields, Mapping):
        return []
    folded = {tool_names.fold(str(key)): value for key, value in fields.items()}
    return [value for key in _RESOURCE_KEYS if isinstance(value := folded.get(key), str) and value]


def _plain(value: Any) -> Any:
    return dict(value) if isinstance(value, Mapping) else str(value)

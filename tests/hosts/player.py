"""Plays a host's side of the hook protocol, and reads replies as strictly as the real program does."""

import itertools
import json
import os
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from evidence_support import log_of
from support import respond

HOSTS = ("claude-code", "codex", "copilot", "gemini")
PLAN = """\
# Shop

## Phase 1

- [x] 1.1: Sketch the schema
- [ ] 1.2: Parse invoices
- [ ] 1.3: Email receipts
"""
FORCE_PUSH = "git push --force"
NAMES = {
    "start": ("SessionStart", "SessionStart", "sessionStart", "SessionStart"),
    "prompt": ("UserPromptSubmit", "UserPromptSubmit", "userPromptSubmitted", "BeforeAgent"),
    "before": ("PreToolUse", "PreToolUse", "preToolUse", "BeforeTool"),
    "after": ("PostToolUse", "PostToolUse", "postToolUse", "AfterTool"),
    "stop": ("Stop", "Stop", "agentStop", "AfterAgent"),
    "shell": ("Bash", "Bash", "bash", "run_shell_command"),
    "write": ("Write", "apply_patch", "create", "write_file"),
}
_serial = itertools.count(1_800_000_000_000)


def tick(plan, count=1):
    plan.write_text(plan.read_text("utf-8").replace("- [ ]", "- [x]", count), "utf-8")


def records(project, kind=None):
    return [record for record in log_of(project) if kind in (None, record["event_type"])]


@dataclass
class Answer:
    """What the host makes of a reply."""

    host: str
    name: str
    out: str
    err: str

    @property
    def body(self):
        return json.loads(self.out or "{}")

    @property
    def specific(self):
        return self.body.get("hookSpecificOutput", {})

    @property
    def context(self):
        if (self.host, self.name) == ("claude-code", "PreCompact"):
            return self.out
        if "llm_request" in self.specific:
            return self.specific["llm_request"]["messages"][-1]["content"]
        return (self.body if self.host == "copilot" else self.specific).get("additionalContext", "")

    @property
    def decision(self):
        if self.host == "gemini":
            return self.body.get("decision", "none")
        return (self.body if self.host == "copilot" else self.specific).get("permissionDecision", "none")

    @property
    def reason(self):
        return self.body.get("reason") or self.specific.get("permissionDecisionReason", "")


class Player:
    def __init__(self, host, cwd, session="s1", env=None):
        self.host, self.cwd, self.session, self.env = host, Path(cwd), session, env or {}

    def name(self, what):
        return NAMES[what][HOSTS.index(self.host)] if what in NAMES else what

    def payload(self, what, **fields):
        serial = next(_serial)
        if self.host == "copilot":
            return {"sessionId": self.session, "timestamp": serial, "cwd": str(self.cwd), **fields}
        common = {"session_id": self.session, "cwd": str(self.cwd), "hook_event_name": self.name(what)}
        if self.host == "gemini":
            common["timestamp"] = datetime.fromtimestamp(serial / 1000, UTC).isoformat()
        elif what in ("before", "after"):
            common["tool_use_id"] = f"call_{serial}"
        return common | fields

    def tool_payload(self, what, tool, arguments, output="ok", **fields):
        if self.host == "copilot":
            result = {"toolResult": {"resultType": "success", "textResultForLlm": output}}
            call = {"toolName": self.name(tool), "toolArgs": arguments}
        else:
            shaped = {"claude-code": {"stdout": output}, "gemini": {"llmContent": output}}
            result = {"tool_response": shaped.get(self.host, output)}
            call = {"tool_name": self.name(tool), "tool_input": arguments}
        return self.payload(what, **call | (result if what == "after" else {}) | fields)

    def send(self, what, payload, *, start=None, **options):
        """`start` is the hook's own directory."""
        stdin = payload if isinstance(payload, bytes) else json.dumps(payload).encode()
        given = self.name(what) if self.host == "copilot" else None
        reply = respond(self.host, given, stdin, os.environ | self.env, str(start or self.cwd), **options)
        assert reply.exit_code == 0
        return Answer(self.host, self.name(what), reply.stdout, reply.stderr)

    def event(self, what, **fields):
        return self.send(what, self.payload(what, **fields))

    def tool(self, what, tool, arguments, **fields):
        return self.send(what, self.tool_payload(what, tool, arguments, **fields))

    def model_request(self, *texts):
        messages = [{"role": "user", "content": text} for text in texts or ["Hello."]]
        return self.event("BeforeModel", llm_request={"model": "m", "messages": messages, "config": {}})

    def open(self):
        """Starts the session, up to the answer that holds the brief."""
        started = self.event("start", source="startup")
        return self.model_request() if self.host == "gemini" else started

    def before_shell(self, command, **fields):
        return self.tool("before", "shell", {"command": command}, **fields)

    def shell(self, command="ls", **fields):
        self.before_shell(command)
        return self.tool("after", "shell", {"command": command}, **fields)

    def write_arguments(self, path, text):
        if self.host == "codex":
            added = "".join(f"+{line}\n" for line in text.splitlines())
            return {"command": f"*** Begin Patch\n*** Add File: {path}\n{added}*** End Patch\n"}
        keys = ("path", "file_text") if self.host == "copilot" else ("file_path", "content")
        return dict(zip(keys, (str(path), text), strict=True))

    def write(self, path, text, **fields):
        arguments = self.write_arguments(path, text)
        self.tool("before", "write", arguments, **fields)
        (self.cwd / path).write_text(text, "utf-8")
        return self.tool("after", "write", arguments, **fields)

"""Short ways to write hooks in tests."""

import json
import shlex

BLOCK = {"decision": "block", "reason": "Not today."}
LS = ("Bash", {"command": "ls"})


def hook(name, event, handler, **fields):
    handler = {"type": "command", "command": handler} if isinstance(handler, str) else handler
    return {"name": name, "events": event.split(), "handler": handler, **fields}


def prints(answer):
    return f"printf %s {shlex.quote(json.dumps(answer))}"


def patch(**parts):
    return {"hookSpecificOutput": {"patch": parts}}


def note(text):
    return {"hookSpecificOutput": {"additionalContext": text}}


def recorder(events, name="record", **fields):
    return hook(name, events, "cat >> seen.jsonl", **fields)


def seen(project):
    path = project / "seen.jsonl"
    return [json.loads(line) for line in path.read_text().splitlines()] if path.exists() else []


def errors(project):
    path = project / ".swarm/local/errors.log"
    return path.read_text() if path.exists() else ""


def plugin_file(event, *commands, matcher=None):
    entries = [{"type": "command", "command": command} for command in commands]
    return json.dumps({"hooks": {event: [{"matcher": matcher, "hooks": entries}]}})

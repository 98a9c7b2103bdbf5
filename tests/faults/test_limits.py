"""Input that is within the size limits, yet could take the guard down."""

import json

from faults.team import RULE
from support import swarmhooks, write


def before_shell(root, command):
    call = {"tool_name": "Bash", "tool_input": {"command": command, "extra": "EXTRA"}}
    return json.dumps({"hook_event_name": "PreToolUse", "session_id": "s", "cwd": str(root), **call})


def decision(result):
    return result.json["hookSpecificOutput"]["permissionDecision"]


def test_a_call_nested_too_deeply_to_read_is_denied(project, cli):
    payload = before_shell(project, "ls").replace('"EXTRA"', "[" * 10**6 + "]" * 10**6)
    result = cli("hook", "claude-code", stdin=payload)
    assert decision(result) == "deny"
    assert "nested too deeply" in result.err


def test_a_config_key_of_countless_parts_is_refused(project, home):
    write(home / ".config/swarmhooks/config.toml", RULE)
    write(project / ".swarm/config.toml", "a.'b' . \"c\"." * 15_000 + "d = 1\n")
    result = swarmhooks("hook", "claude-code", cwd=project, stdin=before_shell(project, "make answers"))
    assert decision(result) == "deny"
    assert "config.toml: holds a key of more than 32 parts" in result.err

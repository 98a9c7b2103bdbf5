"""Cursor's documented payloads, sent to its own hooks and to Claude Code's."""

import json
import os

import pytest
from hosts.player import records
from support import swarmhooks, write

from swarmhooks.hosts.dispatch import respond

FAILED = json.dumps({"exitCode": 1, "stdout": "1 failed, 2 passed in 0.1s"})


@pytest.fixture(params=["cursor", "claude-code"])
def send(request, project, plan, home):
    def send(name, host=request.param, **fields):
        common = {"conversation_id": "c", "generation_id": "g", "cursor_version": "3.20", "cwd": ""}
        payload = {**common, "workspace_roots": [str(home), str(project)], "hook_event_name": name, **fields}
        reply = respond(host, None, json.dumps(payload).encode("utf-8-sig"), os.environ, str(home))
        assert not (project / ".swarm/local/errors.log").exists()
        return json.loads(reply.stdout or "{}")

    return send


def shell(command, **more):
    return {"tool_name": "Shell", "tool_input": {"command": command}, "tool_use_id": command, **more}


def test_the_brief_and_the_work_record_after_a_compaction(send):
    assert "Parse invoices" in send("sessionStart", session_id="c")["additional_context"]
    assert send("beforeSubmitPrompt", prompt="Rewrite the billing rounding, and leave the API alone.") == {}
    send("postToolUse", **shell("pytest", tool_output=FAILED))
    assert send("preCompact", trigger="auto", context_tokens=9000) == {}

    brief = send("postToolUse", **shell("ls", tool_output='{"exitCode": 0}'))["additional_context"]

    for fact in ("[swarmhooks brief]", "Rewrite the billing rounding", "1 failed"):
        assert fact in brief


def test_an_ask_is_denied_and_silence_allows_nothing(send, project):
    write(project / ".swarm/config.toml", '[[guard.commands]]\nprefix = "touch"\ndecision = "ask"\n')
    reply = send("preToolUse", **shell("touch a"))
    assert reply["permission"] == reply["hookSpecificOutput"]["permissionDecision"] == "deny"
    assert "swarmhooks approve" in reply["agent_message"]
    assert send("preToolUse", **shell("git status")) == {}


def edit(send, project, name, content):
    call = {"tool_name": "Write", "tool_input": {"file_path": name, "content": content}, "tool_use_id": name}
    send("preToolUse", **call)
    write(project / name, content)
    return send("postToolUse", **call, tool_output="{}")


def test_an_edit_is_checked(send, project):
    send("sessionStart")
    reply = edit(send, project, "shapes.py", "".join(f"class S{n}:\n    n = {n}\n\n\n" for n in range(6)))
    assert "shapes.py" in reply["additional_context"]


def test_it_is_sent_back_unless_the_user_stopped_it(send, project):
    write(project / ".swarm/config.toml", '[checks]\non_stop = "send-back"\n')
    send("beforeSubmitPrompt", prompt="Fix the totals.")
    edit(send, project, "cart.py", "TOTAL = 1\n")
    send("postToolUse", **shell("pytest", tool_output=FAILED))
    send("afterAgentResponse", text="All tests pass.")
    assert "failing-check" in send("stop", status="completed", loop_count=0)["followup_message"]
    assert send("stop", status="aborted", loop_count=1) == {}


def test_with_both_configs_each_event_counts_once(send, project):
    events = [
        ("sessionStart", {}),
        ("beforeSubmitPrompt", {"prompt": "Go on."}),
        ("preToolUse", shell("git push -f")),
        ("postToolUse", shell("ls", tool_output="{}")),
    ]
    replies = [[send(name, host, **fields) for host in ("claude-code", "cursor")] for name, fields in events]

    assert [bool(reply) for reply in replies[0]] == [True, False]
    assert [reply["permission"] for reply in replies[2]] == ["deny", "deny"]
    for kind in ("SessionStart", "UserPromptSubmit", "PreToolUse", "PostToolUse"):
        assert len(records(project, kind)) == 1


def test_a_user_hook_starts_outside_the_project(project, plan, home):
    fields = {"cursor_version": "3", "workspace_roots": [str(project)], "hook_event_name": "preToolUse"}
    assert "deny" in swarmhooks("hook", "cursor", cwd=home, stdin=fields | shell("git push -f")).out

"""Through Codex's payloads: that host runs the tool on an ask."""

import itertools
import re

import pytest
from support import write

CALL_IDS = itertools.count()


@pytest.fixture
def attempt(project, cli):
    def attempt(command, host="codex"):
        payload = {
            "hook_event_name": "PreToolUse",
            "session_id": "s",
            "cwd": str(project),
            "tool_name": "Bash",
            "tool_use_id": f"call-{next(CALL_IDS)}",
            "tool_input": {"command": command, "description": f"attempt {next(CALL_IDS)}"},
        }
        result = cli("hook", host, stdin=payload)
        reply = result.json.get("hookSpecificOutput", {}) if result.out else {}
        return reply.get("permissionDecision"), reply.get("permissionDecisionReason", "")

    return attempt


def id_in(reason):
    return re.search(r"swarmhooks approve (\S+)", reason)[1]


@pytest.mark.parametrize("host", ["codex", "gemini", "opencode"])
def test_each_host_that_cannot_ask_takes_one_approval(project, cli, host):
    def attempt():
        call, arguments = str(next(CALL_IDS)), {"command": "rm -rf src"}
        payload = {"session_id": "s", "cwd": str(project), "tool_input": arguments, "timestamp": call}
        event, more = {
            "codex": ("PreToolUse", {"tool_name": "Bash", "tool_use_id": call}),
            "gemini": ("BeforeTool", {"tool_name": "run_shell_command"}),
            "opencode": (
                "tool.execute.before",
                {"input": {"tool": "bash", "sessionID": "s", "callID": call}, "output": {"args": arguments}},
            ),
        }[host]
        return cli("hook", host, event, stdin=payload | more).out

    assert cli("approve", re.search(r"approve (\w+)", attempt())[1]).code == 0
    assert "deny" not in attempt()
    assert "deny" in attempt()


@pytest.mark.usefixtures("something_to_lose")
def test_approval_lets_that_exact_call_through_once(attempt, cli):
    decision, reason = attempt("git reset --hard")
    assert decision == "deny"
    assert "git-reset-hard" in reason
    assert [request["call"] for request in cli("approve", "--json").json] == ["git reset --hard"]
    assert "git reset --hard" in cli("approve", id_in(reason)).out
    assert attempt("git reset --hard HEAD~9")[0] == "deny"
    assert attempt("git reset --hard")[0] is None
    assert attempt("git reset --hard")[0] == "deny"


@pytest.mark.usefixtures("something_to_lose")
def test_an_agent_cannot_approve_and_a_deny_cannot_be_approved(attempt, cli):
    request = id_in(attempt("git clean -fd")[1])
    decision, reason = attempt(f"swarmhooks approve {request}")
    assert (decision, reason.split(":")[0]) == ("deny", "self-approval")
    assert [waiting["id"] for waiting in cli("approve", "--json").json] == [request]


@pytest.mark.usefixtures("something_to_lose")
def test_a_host_that_can_ask_does(attempt):
    assert attempt("git reset --hard", "claude-code")[0] == "ask"


def test_an_unknown_id_is_refused(cli):
    result = cli("approve", "../../x")
    assert (result.code, result.err.count("\n")) == (2, 1)


@pytest.mark.usefixtures("something_to_lose")
def test_an_ask_stays_blocked_when_the_request_cannot_be_stored(attempt, home):
    write(home / ".local/state", "a file where the folder should be")
    assert attempt("git reset --hard")[0] == "deny"

"""The end of a turn in each host's protocol, and in each real host."""

import json
import sys

import pytest
import support
from rig import HOSTS, Rig, say, shell, terminal, write

from swarmhooks import Swarm
from swarmhooks.hosts.dispatch import respond

SEND_BACK = '[checks]\non_stop = "send-back"\n'
ON_SCREEN = {
    "codex": lambda model: ["--dangerously-bypass-hook-trust", "--model", model],
    "opencode": lambda model: ["--model", f"fake/{model}", "--prompt"],
}
STOPS = {
    "claude-code": {"hook_event_name": "Stop", "session_id": "s"},
    "codex": {"hook_event_name": "Stop", "session_id": "s"},
    "gemini": {"hook_event_name": "AfterAgent", "session_id": "s"},
    "copilot": {"sessionId": "s", "stopReason": "end_turn"},
    "opencode": {"input": {"event": {"type": "session.idle", "properties": {"sessionID": "s"}}}},
}


def send(host, project, payload, env):
    reply = respond(host, None, json.dumps(payload).encode(), env, str(project))
    return [json.loads(line) for line in reply.stdout.splitlines()]


@pytest.fixture
def env(home):
    return {"HOME": str(home)}


@pytest.mark.parametrize("host", STOPS)
def test_by_default_the_reply_holds_a_line_for_the_person_and_nothing_else(host, project, env):
    support.agent_runs(Swarm(project).session("s"), "pytest", "boom", failed=True)
    *progress, body = send(host, project, STOPS[host], env)
    assert list(body) == ["notices" if host == "opencode" else "systemMessage"]
    assert "failing-check" in str(body)
    assert progress == ([{"type": "progress", "message": body["systemMessage"]}] if host == "copilot" else [])


@pytest.mark.parametrize("host", STOPS)
def test_send_back_gives_the_agent_the_reason(host, project, env):
    support.write(project / ".swarm/config.toml", SEND_BACK)
    support.agent_runs(Swarm(project).session("s"), "pytest", "boom", failed=True)
    body = send(host, project, STOPS[host], env)[-1]
    reason = body.get("sendBack") or body.get("reason") or body["hookSpecificOutput"]["additionalContext"]
    assert reason.startswith("[swarmhooks update]\nfailing-check: `pytest`")


def test_claude_codes_background_check_counts_when_its_output_is_fetched(project, env):
    def after(name, given, response):
        fields = {"tool_name": name, "tool_input": given, "tool_response": response}
        send("claude-code", project, {"hook_event_name": "PostToolUse", "session_id": "s", **fields}, env)

    after("Bash", {"command": "pytest"}, {"stdout": "", "backgroundTaskId": "b1"})
    after("TaskOutput", {"task_id": "b1"}, {"task": {"exitCode": 1, "output": "boom"}})
    assert "failing-check" in send("claude-code", project, STOPS["claude-code"], env)[0]["systemMessage"]


class OnScreen(Rig):
    """For the hosts that show the line, or go on, only in their terminal interface."""

    def _start(self, commands, steps, model):
        if steps:
            shown = [sys.executable, terminal.__file__, "failing-check", self.program.executable]
            commands = [[*shown, *ON_SCREEN[self.host](model), "Begin."]]
        return super()._start(commands, steps, model)


@pytest.mark.real_host
@pytest.mark.parametrize("on_stop", ["notice", "send-back"])
@pytest.mark.parametrize("host", HOSTS)
def test_a_real_host_shows_the_line_and_goes_on_only_when_sent_back(host, on_stop, project, tmp_path):
    support.write(project / ".swarm/config.toml", f'[checks]\non_stop = "{on_stop}"\n')
    support.write(project / "test.sh", "echo '1 failed, 2 passed in 0.1s'; exit 1\n")
    done = say("All tests pass.")
    streamed = ("--output-format", "stream-json", "--verbose") if host == "claude-code" else ()
    rig = (OnScreen if host in ON_SCREEN else Rig)(host, project, tmp_path / "rig").init()

    run = rig.run(write("cart.py", "TOTAL = 1\n"), shell("sh test.sh | tail -1"), done, arguments=streamed)

    further = run.main[[request.step for request in run.main].index(done.id) + 1 :]
    assert len(further) == (on_stop == "send-back")
    assert run.containing("failing-check") == further
    assert "failing-check" in run.output
    assert not (project / ".swarm/local/errors.log").exists()

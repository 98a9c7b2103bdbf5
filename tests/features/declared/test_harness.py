"""swarmhooks as one of Open Agent Harness's handlers, and what doctor says about each host."""

import json
import os
from itertools import count

import pytest
import yaml
from features.declared.definitions import BLOCK, errors, hook, patch, plugin_file, prints, recorder, seen
from support import respond, tick, write

COMMON = {"workspace_id": "w", "session_id": "s", "run_id": "r1", "effective_agent_name": "builder"}
REQUEST = {"model_ref": "platform/m", "model_request": {"messages": [{"role": "user", "content": "Go on"}]}}


@pytest.fixture
def send(planned):
    ids = count()

    def run(event, **fields):
        payload = {
            **COMMON,
            "cwd": str(planned),
            "hook_event_name": event,
            "tool_call_id": f"c{next(ids)}",
            **fields,
        }
        reply = respond("open-agent-harness", None, json.dumps(payload).encode(), os.environ, str(planned))
        assert reply.exit_code == 0
        return json.loads(reply.stdout or "{}")

    return run


def context(reply):
    return reply.get("hookSpecificOutput", {}).get("additionalContext", "")


def bash(command, **fields):
    return {"tool_name": "Bash", "tool_input": {"command": command}, **fields}


def test_brief_update_and_compaction(send, planned):
    brief = context(send("before_model_call", **REQUEST))
    assert "Index titles" in brief
    assert context(send("before_model_call", **REQUEST)) == brief

    tick(planned, "2.1")
    assert send("after_tool_dispatch", **bash("ls", tool_output=["a list would be replaced"])) == {}
    assert "task: 2.2" in context(send("after_tool_dispatch", **bash("ls", tool_output="exit_code: 0")))
    assert context(send("before_model_call", **REQUEST)) == brief

    send("after_tool_dispatch", **bash("pytest -x", tool_output="exit_code: 1\nFAILED"))
    assert "pytest -x" in context(send("before_context_compact", context={"messages": []}))
    assert send("after_context_compact", context={"summaryText": "Summary"}) == {}
    assert "task: 2.2" in context(send("before_model_call", **REQUEST))
    assert send("after_model_call", **REQUEST, model_response={"text": "Done"}) == send("run_completed") == {}
    assert errors(planned) == ""


@pytest.mark.usefixtures("something_to_lose")
@pytest.mark.parametrize(
    ("command", "said"), [("git push -f", "force-push"), ("git reset --hard", "approve")]
)
def test_a_deny_and_an_ask_both_block(command, said, send):
    reply = send("before_tool_dispatch", **bash(command))
    assert reply.keys() == {"decision", "reason"}
    assert reply["decision"] == "block" and said in reply["reason"]


def test_each_run_brings_one_prompt(send, planned, declare):
    write(planned / ".swarm/hooks/hooks.json", plugin_file("UserPromptSubmit", "cat >> seen.jsonl"))
    declare()
    for run_id in ("r1", "r1", "r2"):
        send("before_model_call", **REQUEST, run_id=run_id)
    assert [(one["run_id"], one["prompt"]) for one in seen(planned)] == [("r1", "Go on"), ("r2", "Go on")]


def test_declared_rewrites_and_blocks_are_passed_on(send, declare):
    cooler = prints(patch(model_request={"temperature": 0}))
    declare(
        hook("a", "before_model_call", cooler, capabilities=["rewrite_model_request"]),
        hook("b", "after_tool_dispatch", prints({"suppressOutput": True}), capabilities=["suppress_output"]),
        hook("c", "after_model_call", prints(BLOCK)),
    )
    assert send("before_model_call", **REQUEST)["hookSpecificOutput"]["patch"] == {
        "model_request": {"temperature": 0}
    }
    assert send("after_tool_dispatch", **bash("ls", tool_output="a"))["hookSpecificOutput"]["patch"] == {
        "tool_output": ""
    }
    assert send("after_model_call", **REQUEST, model_response={"text": "Hi"})["reason"] == "c: Not today."


def test_a_block_that_the_host_cannot_honour_costs_no_brief(planned, declare):
    write(planned / ".swarm/hooks/start.json", plugin_file("SessionStart", "echo Log in first. >&2; exit 2"))
    declare()
    payload = json.dumps({"hook_event_name": "SessionStart", "session_id": "s"}).encode()
    reply = respond("claude-code", None, payload, os.environ, str(planned))
    assert "Index titles" in reply.stdout and "start: Log in first." in reply.stdout
    assert "cannot be blocked here" in reply.stderr


def test_the_file_that_init_writes_works_as_a_definition(planned, cli):
    assert cli("init", "--host", "open-agent-harness").code == 0
    path = planned / ".openharness/hooks/swarmhooks.yaml"
    assert "rewrite_model_request" in yaml.safe_load(path.read_text())["capabilities"]

    def engine(event, fields):
        return cli("run", event, "--hooks", path, "--json", stdin={**COMMON, **fields}).json

    assert "Index titles" in engine("before_model_call", REQUEST)["context"]
    assert engine("before_tool_dispatch", bash("git push -f"))["decision"] == "deny"
    assert cli("doctor").code == 0


def test_doctor_says_what_cannot_work(project, cli, declare):
    cli("init", "--host", "codex")
    declare(
        recorder(
            "before_model_call before_tool_dispatch after_context_compact",
            capabilities=["rewrite_tool_request"],
        ),
        hook("fine", "after_tool_dispatch", "true", capabilities=["suppress_output"]),
        hook("asks", "before_tool_dispatch", {"type": "prompt", "prompt": {"inline": "Safe?"}}),
    )
    result = cli("doctor")
    said = " ".join(result.out.split())
    assert result.code == 0
    assert (
        "codex cannot raise before_model_call; cannot apply rewrite_tool_request on before_tool_dispatch"
        in said
    )
    assert "cannot block on after_context_compact" in said
    assert "fails in a host: it has no model to ask" in said
    assert "Hook fine" not in said

    write(project / ".swarm/hooks/bad.yaml", "name: bad")
    result = cli("doctor")
    assert result.code != 0
    assert "bad.yaml: events: is missing" in result.out
    assert "not trusted, and so do not run: asks, fine, record" in result.out

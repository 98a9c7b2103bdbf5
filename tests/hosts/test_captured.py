"""Every payload captured from a real host gets the reply that host can use."""

import json
from fnmatch import fnmatchcase
from pathlib import Path

import pytest
from hosts.player import PLAN, Player
from support import write

from swarmhooks.hosts.copilot import event_name

PAYLOADS = Path(__file__).parent / "payloads"
CAPTURED = sorted(path.relative_to(PAYLOADS).with_suffix("").as_posix() for path in PAYLOADS.glob("*/*.json"))
# As a session's first event, these carry the position. Every other payload is answered with silence.
TELLING = """
    claude-code/SessionStart* claude-code/UserPromptSubmit claude-code/PostToolUse* claude-code/SubagentStart
    claude-code/PreCompact*
    codex/SessionStart* codex/UserPromptSubmit* codex/PostToolUse* codex/SubagentStart*
    copilot/[sS]essionStart* copilot/[uU]serPromptSubmit* copilot/[pP]ostToolUse* copilot/[sS]ubagentStart*
    gemini/BeforeModel gemini/BeforeTool-invoke_agent
""".split()
# Gemini's brief comes with the model request, and these may only add an update.
UPDATING = ("gemini/BeforeAgent", "gemini/AfterTool-*")
RULES = """
[[guard.paths]]
glob = "*.txt"
deny = ["read", "write"]
reason = "Hands off."

[[guard.paths]]
glob = "*.py"
deny = ["read", "write"]
reason = "Hands off."
""" + "".join(
    f'[[guard.commands]]\nprefix = "{program}"\nreason = "Hands off."\n'
    for program in ("echo", "touch", "pwd", "python3", "apply_patch")
)


@pytest.fixture
def project(tmp_path):
    """No git history, which these many small tests do not need."""
    write(tmp_path / ".swarm/plan.md", PLAN)
    return tmp_path


def matching(name, patterns):
    return any(fnmatchcase(name, pattern) for pattern in patterns)


def replay(name, project):
    host, _, file = name.partition("/")
    text = (PAYLOADS / f"{name}.json").read_text("utf-8").replace("/home/dev/project", project.as_posix())
    payload = json.loads(text)
    return payload, Player(host, project).send(file.partition("-")[0], payload)


def pascal(name):
    return {"userPromptSubmitted": "UserPromptSubmit"}.get(name, name[0].upper() + name[1:])


@pytest.mark.parametrize("name", CAPTURED)
def test_the_reply_is_exactly_what_the_host_reads(name, project):
    payload, answer = replay(name, project)

    assert answer.err == ""
    assert not (project / ".swarm/local/errors.log").exists()
    if not matching(name, TELLING) and not (matching(name, UPDATING) and answer.out):
        assert answer.out == ""
        return
    assert "Parse invoices" in answer.out
    if name.startswith("claude-code/PreCompact"):
        assert not answer.out.startswith("{")
        return
    specific = {"additionalContext": answer.context}
    if name == "gemini/BeforeModel":
        added = {"role": "user", "content": answer.context}
        specific = {"llm_request": {"messages": [*payload["llm_request"]["messages"], added]}}
    elif name == "gemini/BeforeTool-invoke_agent":
        prompt = answer.specific["tool_input"]["prompt"]
        assert prompt.endswith("\n\nlook around")
        specific = {"tool_input": {"agent_name": "generalist", "prompt": prompt}}
    top_level = specific if answer.host == "copilot" else {}
    assert answer.body == {
        **top_level,
        "hookSpecificOutput": {"hookEventName": pascal(answer.name), **specific},
    }


@pytest.mark.parametrize(
    "name",
    [
        name
        for name in CAPTURED
        if matching(name, ["*/[pP]reToolUse-*", "*/BeforeTool-*"])
        and not matching(name, ["*-Agent", "*_agent*", "*task"])
    ],
)
def test_a_deny_is_exactly_what_the_host_reads(name, project):
    write(project / ".swarm/config.toml", RULES)

    _, answer = replay(name, project)

    assert "Hands off." in answer.reason
    verdict = {"permissionDecision": "deny", "permissionDecisionReason": answer.reason}
    nested = {"hookSpecificOutput": {"hookEventName": "PreToolUse", **verdict}}
    expected = {"gemini": {"decision": "deny", "reason": answer.reason}, "copilot": verdict | nested}
    assert answer.body == expected.get(answer.host, nested)


@pytest.mark.parametrize("name", [name for name in CAPTURED if name.startswith("copilot/")])
def test_copilot_needs_no_event_argument(name):
    payload = json.loads((PAYLOADS / f"{name}.json").read_text("utf-8"))

    assert event_name(payload, None) == event_name({}, Path(name).name.partition("-")[0])

"""What each adapter reads from a payload, and how it words an outcome."""

import json
import os
from pathlib import Path

import pytest
from support import write

from swarmhooks.core.project import open_project
from swarmhooks.events import Kind, Outcome, Write
from swarmhooks.hosts.adapter import Call
from swarmhooks.hosts.registry import load_adapter
from swarmhooks.hosts.transcript import TAIL_BYTES

PAYLOADS = Path(__file__).parent / "payloads"


@pytest.fixture
def translate(project):
    """Gives a captured payload, with changes, to its adapter. Returns the events and the reply's body."""

    def translate(name, outcome=Outcome(), **changes):  # noqa: B008
        host, _, file = name.partition("/")
        adapter, events = load_adapter(host), []
        payload = json.loads((PAYLOADS / f"{name}.json").read_text("utf-8")) | changes
        native = adapter.event_name(payload, file.partition("-")[0])
        route = adapter.CAPABILITIES.events[native]
        call = Call(native, route, payload, os.environ, payload["cwd"], open_project(project))
        reply = adapter.answer(call, lambda event, **_: events.append(event) or outcome)
        return events, json.loads(reply.stdout or "{}")

    return translate


def transcript(path, *records):
    return str(write(path, "".join(json.dumps(record) + "\n" for record in records)))


@pytest.mark.parametrize(
    ("name", "failed", "output"),
    [
        ("claude-code/PostToolUse-Bash", False, "hello"),
        ("claude-code/PostToolUse-Agent", False, "sub answer"),
        ("claude-code/PostToolUseFailure-Bash", True, "Exit code 3"),
        ("codex/PostToolUse-bash", False, "hello"),
        ("codex/PostToolUse-apply_patch-add", False, "Success."),
        ("copilot/postToolUse-bash", False, "hello"),
        ("copilot/PostToolUse-pascal-Bash", False, "hello"),
        ("copilot/postToolUse-bash-failed", True, "exit code 3"),
        ("copilot/PostToolUseFailure-pascal-Read", True, "Path does not exist"),
        ("gemini/AfterTool-run_shell_command", False, "hello"),
        ("gemini/AfterTool-invoke_agent", False, "sub answer"),
        ("gemini/AfterTool-run_shell_command-failed", True, "Exit Code: 3"),
        ("gemini/AfterTool-read_file-failed", True, "Could not read"),
    ],
)
def test_results(translate, name, failed, output):
    (event,), _ = translate(name)

    assert (event.kind, event.failed) == (Kind.AFTER_TOOL, failed)
    assert output in event.text
    assert event.channel.carries_context == (name != "gemini/AfterTool-read_file-failed")


@pytest.mark.parametrize(
    ("parent", "start", "tool", "stop", "agent"),
    [
        (
            "claude-code/Stop",
            "SubagentStart",
            "PreToolUse-Bash-in-subagent",
            "SubagentStop",
            "general-purpose",
        ),
        ("codex/Stop", "SubagentStart", "PreToolUse-bash-subagent", "SubagentStop", "explorer"),
        ("copilot/agentStop", "subagentStart", "preToolUse-bash-in-subagent", "subagentStop", "explore"),
        (
            "copilot/agentStop",
            "SubagentStart-pascal",
            "PreToolUse-pascal-Bash-in-subagent",
            "SubagentStop-pascal",
            "explore",
        ),
    ],
)
def test_a_subagent_is_one_session_of_its_own(translate, parent, start, tool, stop, agent):
    (main,), _ = translate(parent)
    events = [translate(f"{main.source}/{name}")[0][0] for name in (start, tool, stop)]

    (identity,) = {(event.session_id, event.parent_id, event.agent) for event in events}
    assert identity[0] != main.session_id
    assert identity[1:] == (main.session_id, agent)


@pytest.mark.parametrize(
    ("name", "kinds"),
    [
        ("claude-code/SessionStart-compact", [Kind.COMPACTED]),
        ("claude-code/PostCompact-auto", []),
        ("claude-code/SubagentStop-compaction", []),
        ("codex/SessionStart-compact", [Kind.COMPACTED]),
        ("codex/PostCompact-auto", []),
        ("codex/PostCompact-subagent", [Kind.COMPACTED]),
        ("copilot/preCompact-auto", [Kind.COMPACTING, Kind.COMPACTED]),
    ],
)
def test_a_compaction_counts_once(translate, name, kinds):
    assert [event.kind for event in translate(name)[0]] == kinds


def test_gemini_notices_each_new_summary(translate):
    def kinds(opening):
        request = {"messages": [{"role": "user", "content": opening}]}
        return [event.kind for event in translate("gemini/BeforeModel", llm_request=request)[0][:-1]]

    openings = ["Hello.", "<state_snapshot>1", "<state_snapshot>1", "<state_snapshot>2"]
    assert list(map(kinds, openings)) == [[], [Kind.COMPACTED], [], [Kind.COMPACTED]]


def test_gemini_tells_a_subagents_requests_from_the_main_agents(translate):
    (_, start), body = translate("gemini/BeforeTool-invoke_agent", Outcome(context="BRIEF"))
    request = {"messages": [{"role": "user", "content": body["hookSpecificOutput"]["tool_input"]["prompt"]}]}

    (event,), unchanged = translate("gemini/BeforeModel", Outcome(context="BRIEF"), llm_request=request)
    _, changed = translate("gemini/BeforeModel", Outcome(context="NEWER"), llm_request=request)

    assert (event.session_id, event.agent, unchanged) == (start.session_id, "generalist", {})
    assert changed["hookSpecificOutput"]["llm_request"]["messages"][-1]["content"] == "NEWER"
    assert translate("gemini/BeforeModel")[0][0].parent_id is None


def test_claude_code_token_use(translate, tmp_path):
    def usage(tokens):
        return {"message": {"model": "m", "usage": {"input_tokens": 1, "cache_read_input_tokens": tokens}}}

    other = {"toolUseResult": {"usage": {"input_tokens": 7}}}
    path = transcript(tmp_path / "s.jsonl", {"old": "x" * TAIL_BYTES}, usage(9), usage(99), other)
    transcript(tmp_path / "s/subagents/agent-a347e4feb0c02d03e.jsonl", usage(49))

    (main,), _ = translate("claude-code/PostToolUse-Bash", transcript_path=path)
    (sub,), _ = translate("claude-code/PostToolUse-Bash-in-subagent", transcript_path=path)
    transcript(tmp_path / "s.jsonl", usage(99), {"subtype": "compact_boundary"})
    (compacted,), _ = translate("claude-code/UserPromptSubmit", transcript_path=path)

    assert (main.context_used, main.context_limit, main.model) == (100, 1_000_000, "claude-sonnet-5-6")
    assert (sub.context_used, compacted.context_used) == (50, None)


def test_codex_token_use_and_exit_code(translate, tmp_path):
    counted = {"last_token_usage": {"total_tokens": 5}, "model_context_window": 1000}
    path = transcript(
        tmp_path / "t.jsonl",
        {"payload": {"info": counted}},
        {"type": "token_usage_record", "payload": {"usage": {"total_tokens": 800}}},
        {"payload": {"item": {"id": "call_30", "exit_code": 3}}},
        {"payload": {"item": {"id": "call_4", "exit_code": 0}}},
    )

    (failed,), _ = translate("codex/PostToolUse-bash-failed", transcript_path=path)
    (passed,), _ = translate("codex/PostToolUse-bash", transcript_path=path)

    assert (failed.failed, passed.failed, passed.context_used, passed.context_limit) == (
        True,
        False,
        800,
        1000,
    )


def test_copilot_model_agent_and_token_use(translate, home):
    def usage(model, tokens, **whose):
        data = {"usage": {"model": model, "inputTokens": tokens, "maxPromptTokens": 1000}}
        return {"type": "session.usage_record", "data": data, **whose}

    log = home / ".copilot/session-state/bb423914-3482-4798-a736-5fcaa1114676/events.jsonl"
    chosen = {"type": "subagent.selected", "data": {"agentName": "reviewer"}}
    history = [chosen, usage("big", 800), usage("small", 50, agentId="c2d2065e-a0c7-4dcb-8934-71a0de163209")]
    transcript(log, *history)

    (main,), _ = translate("copilot/userPromptSubmitted")
    (sub,), _ = translate("copilot/postToolUse-bash-in-subagent")
    transcript(log, *history, {"type": "session.compaction_start"}, usage("big", 900))
    (compacting,), _ = translate("copilot/postToolUse-bash")

    assert (main.agent, main.model, main.context_used, main.context_limit) == ("reviewer", "big", 800, 1000)
    assert (sub.model, sub.context_used, compacting.context_used) == ("small", 50, None)


def test_a_transcript_that_is_no_file_or_is_torn_is_passed_over(translate, tmp_path):
    torn = write(tmp_path / "t.jsonl", '{"tokens": {"total": 7}}\n{"tokens": {"tot')

    def used(path):
        return translate("gemini/AfterTool-replace", transcript_path=str(path))[0][0].context_used

    assert (used(torn), used(tmp_path), used(tmp_path / "missing")) == (7, None, None)


def test_vs_code(translate):
    common = {"hookEventName": "PreToolUse", "timestamp": "2026-02-09T10:30:00.000Z", "tool_use_id": "t1"}
    call = {"tool_name": "create_file", "tool_input": {"filePath": "/p/a.py", "content": "x"}}

    (event,), body = translate("copilot/preToolUse-view", Outcome("ask", "Sure?"), **common, **call)
    (prompt,), _ = translate("copilot/userPromptSubmitted", hookEventName="UserPromptSubmit")

    assert event.tool.writes == (Write("/p/a.py", content="x"),)
    assert body["hookSpecificOutput"]["permissionDecision"] == "ask"
    assert not prompt.channel.carries_context


@pytest.mark.parametrize(
    "name", ["claude-code/Stop", "codex/SubagentStop", "copilot/agentStop", "gemini/AfterAgent"]
)
def test_stopping_is_never_blocked(translate, name):
    assert translate(name, Outcome("deny", "Keep going."))[1] == {}


def test_a_rewrite_never_grants_permission(translate):
    new = {"command": "ls"}
    outcome = Outcome(rewrite={"tool_input": new})

    def specific(**fields):
        return {"hookSpecificOutput": {"hookEventName": "PreToolUse", **fields}}

    assert translate("claude-code/PreToolUse-Bash", outcome)[1] == specific(updatedInput=new)
    assert translate("copilot/preToolUse-bash", outcome)[1] == {
        "modifiedArgs": new,
        **specific(updatedInput=new),
    }
    assert translate("gemini/BeforeTool-run_shell_command", outcome)[1] == specific(
        hookEventName="BeforeTool", tool_input=new
    )
    assert list(translate("codex/PreToolUse-bash", outcome)[1]) == ["systemMessage"]


def test_a_bare_patch_is_rewritten_as_one(translate):
    _, body = translate(
        "copilot/preToolUse-apply_patch-patch", Outcome(rewrite={"tool_input": {"input": "P"}})
    )

    assert body["modifiedArgs"] == "P"


def test_geminis_subagent_ends_with_its_delegation(translate):
    (_, start), body = translate("gemini/BeforeTool-invoke_agent", Outcome(context="BRIEF"))

    (stop, _), _ = translate(
        "gemini/AfterTool-invoke_agent", tool_input=body["hookSpecificOutput"]["tool_input"]
    )

    assert (stop.kind, stop.session_id) == (Kind.SUBAGENT_STOP, start.session_id)
    assert "sub answer" in stop.text


def test_a_request_whose_messages_are_no_list_is_left_alone(translate):
    assert translate("gemini/BeforeModel", Outcome(context="BRIEF"), llm_request={"messages": -1})[1] == {}

"""Captured to-do and plan payloads of each host, judged by what a later session is given."""

import json
import os
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from hosts.player import Player
from support import respond, write

from swarmhooks import Swarm

CAPTURED = Path(__file__).with_name("session_tools")
PLAN = "# Add export\n\n1. Write the parser\n2. Add tests\n"
APPROVED = "  # Add export\n"
REQUEST = "Add an export to the orders page"


@pytest.fixture
def send(project, home):
    def send(name, **fields):
        host, event = name.split("/")
        text = (CAPTURED / f"{name}.json").read_text()
        payload = json.loads(text.replace("/home/dev/project", str(project)).replace("/home/dev", str(home)))
        payload |= {"sessionId" if host == "copilot" else "session_id": "s1", "cwd": str(project)}
        payload |= ({"session": {"id": "s1"}} if host == "opencode" else {}) | fields
        reply = respond(host, event.split("-")[0], json.dumps(payload).encode(), os.environ, str(project))
        assert reply.stderr == ""

    return send


def restored(project, session="s1"):
    return Swarm(project).session(session).compacting()


@pytest.mark.parametrize(
    "name",
    [
        "claude-code/PostToolUse-TodoWrite",
        "codex/PostToolUse-update_plan",
        "gemini/AfterTool-write_todos",
        "opencode/tool.execute.after-todowrite",
    ],
)
def test_a_whole_list(send, project, name):
    send(name)
    assert "- [done] Write the parser\n- [in progress] Add tests" in restored(project)


def test_claude_codes_tasks(send, project):
    send("claude-code/PostToolUse-TaskCreate", tool_response={"task": {"id": "7"}})
    send(
        "claude-code/PostToolUse-TaskUpdate-in_progress", tool_input={"taskId": "7", "status": "in_progress"}
    )
    assert "- [in progress] Write the parser (id 7)" in restored(project)


def test_geminis_tracker(send, project):
    send("gemini/AfterTool-tracker_create_task")
    assert "- [pending] task: Write the parser (219b88)" in restored(project)


def test_copilots_table_is_read_where_it_is_and_else_followed(send, project, home):
    send("copilot/postToolUse-sql-insert")
    send("copilot/postToolUse-sql-update")
    assert "- [done] Writing the parser\n- [pending] Adding tests" in restored(project)
    with closing(sqlite3.connect(write(home / ".copilot/session-state/s1/session.db", ""))) as database:
        database.executescript(
            "CREATE TABLE todos (id, title, status); INSERT INTO todos VALUES ('a', 'Ship it', 'blocked')"
        )
    send("copilot/postToolUse-sql-update", timestamp=5)
    assert "0 of 1 done:\n- [blocked] Ship it" in restored(project)


@pytest.mark.parametrize(
    ("host", "steps", "approved"),
    [
        ("claude-code", "PostToolUse-ExitPlanMode", True),
        ("copilot", "postToolUse-create-plan-file postToolUse-exit_plan_mode", True),
        ("copilot", "postToolUse-create-plan-file postToolUse-exit_plan_mode-rejected", False),
        ("gemini", "AfterTool-write_file-plan-file AfterTool-exit_plan_mode", True),
        ("gemini", "AfterTool-write_file-plan-file AfterTool-exit_plan_mode-rejected", False),
        ("opencode", "tool.execute.after-write-plan-file tool.execute.after-plan_exit", True),
        ("opencode", "tool.execute.after-write-plan-file", False),
    ],
)
def test_only_an_approved_plan_is_kept(send, project, host, steps, approved):
    for step in steps.split():
        send(f"{host}/{step}")
    assert (APPROVED in restored(project)) == approved


def test_the_plan_is_kept_as_it_was_when_approved(send, project):
    send("opencode/tool.execute.after-write-plan-file")
    write(project / ".opencode/plans/1798522421256-proud-tiger.md", "Revised by hand")
    send("opencode/tool.execute.after-plan_exit")
    assert "Revised by hand" in restored(project)


def test_copilots_plan_mode_wrapper_is_not_the_request(send, project):
    send("copilot/userPromptSubmitted-plan-mode")
    assert "Request: plan GO-x\n" in restored(project)


def test_codex_approves_with_a_prompt(send, project, tmp_path):
    line = json.dumps(json.loads((CAPTURED / "codex/transcript-line-Plan.json").read_text()))
    Player("codex", project).event("UserPromptSubmit", prompt=REQUEST)
    send("codex/UserPromptSubmit-plan-approved", transcript_path=str(write(tmp_path / "t.jsonl", line)))
    assert REQUEST in restored(project) and APPROVED in restored(project)


@pytest.mark.parametrize("host", ["claude-code", "codex"])
def test_approval_with_a_cleared_context_keeps_the_plan_and_the_request(send, project, home, host):
    planning, building = Player(host, project, "s0"), Player(host, project)
    planning.event("UserPromptSubmit", prompt=REQUEST)
    planning.event("Stop" if host == "codex" else "SessionEnd")
    building.event("SessionStart", source="clear")
    if host == "codex":
        write(home / ".codex/attachments/e250392e-20e2-42a5-b78f-245c55c235de/approved-plan.md", PLAN)
        send("codex/UserPromptSubmit-plan-approved-cleared")
    else:
        transcript = write(home / "t.jsonl", json.dumps({"type": "user", "planContent": PLAN}))
        building.shell(transcript_path=str(transcript))
    brief = building.event("SessionStart", source="compact").context
    assert REQUEST in brief and APPROVED in brief


@pytest.mark.parametrize(
    ("host", "working", "escape"),
    [
        ("codex", {"payload": {"type": "task_started"}}, {"payload": {"type": "turn_aborted"}}),
        (
            "claude-code",
            {"message": {"role": "assistant"}},
            {"message": {"role": "user", "content": [{"text": "[Request interrupted by user]"}]}},
        ),
    ],
)
def test_a_turn_that_the_user_interrupted_is_over(project, home, host, working, escape):
    transcript = home / "t.jsonl"
    Player(host, project, "s0").event("UserPromptSubmit", prompt=REQUEST, transcript_path=str(transcript))
    for name, records in {"early": (escape, working), "late": (working, escape)}.items():
        write(transcript, "".join(f"{json.dumps(record)}\n" for record in records))
        later = Player(host, project, name)
        later.event("SessionStart", source="clear")
        assert (REQUEST in later.event("UserPromptSubmit", prompt="continue").context) == (name == "late")


def test_geminis_brief_follows_the_work_after_a_compaction(project):
    player, summary = Player("gemini", project), "<state_snapshot>x</state_snapshot>"
    player.event("BeforeAgent", prompt=REQUEST)
    assert REQUEST in player.model_request(summary).context
    player.event("BeforeAgent", prompt="Write a migration guide for the billing service")
    assert REQUEST not in player.model_request(summary).context


def test_after_a_clear_nothing_is_said_until_the_user_asks_for_that_sessions_work(project):
    cleared, other, new = (Player("claude-code", project, name) for name in ("a", "b", "c"))
    cleared.event("UserPromptSubmit", prompt=REQUEST)
    cleared.event("SessionEnd", reason="clear")
    assert "unfinished" not in new.event("SessionStart", source="clear").context
    other.event("UserPromptSubmit", prompt="Write a migration guide")
    other.write("guide.md", "Soon.\n")
    other.event("Stop")
    assert REQUEST in new.event("UserPromptSubmit", prompt="go on").context


def test_a_background_subagents_answer_is_recorded_when_it_comes(project):
    player = Player("codex", project)
    player.tool("after", "spawn_agent", {"message": "Find the callers"}, output='{"agent_id":"a-1"}')
    assert '"Find the callers" Not back yet.' in restored(project)
    player.event("SubagentStop", agent_id="a-1", agent_type="explorer", last_assistant_message="Only cart.py")
    assert 'It answered: "Only cart.py"' in restored(project)

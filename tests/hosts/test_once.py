"""An event takes effect once, however many hooks pass it on, and a repeated call is a new event."""

import json
import re
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime

import pytest
from hosts.player import FORCE_PUSH, Player, records, tick
from support import write


def test_a_duplicate_is_still_denied_and_is_recorded_once(player, project):
    payload = player.tool_payload("before", "shell", {"command": FORCE_PUSH})

    first, second = player.send("before", payload), player.send("before", payload)

    assert first.decision == "deny"
    assert second.out == first.out
    assert len(records(project, "PreToolUse")) == 1


def test_duplicates_in_racing_processes(player, project, cli):
    def race(what, payload):
        with ThreadPoolExecutor(3) as pool:
            hooks = [
                pool.submit(cli, "hook", player.host, player.name(what), stdin=payload) for _ in range(3)
            ]
        return [hook.result().out for hook in hooks]

    denied = race("before", player.tool_payload("before", "shell", {"command": FORCE_PUSH}))

    assert ['"deny"' in out for out in denied] == [True] * 3
    assert len(records(project, "PreToolUse")) == 1


@pytest.mark.parametrize("host", ["claude-code", "codex", "copilot"])
def test_a_doubled_session_start_briefs_once(host, project, plan):
    player = Player(host, project)
    payload = player.payload("start", source="startup")

    assert "Parse invoices" in player.send("start", payload).context
    assert player.send("start", payload).out == ""


@pytest.mark.parametrize("host", ["claude-code", "codex"])
def test_a_second_compaction_is_no_duplicate(host, project, plan):
    player = Player(host, project)
    player.event("start", source="compact")
    player.shell()
    assert "Parse invoices" in player.event("start", source="compact").context

    tick(plan)
    assert "Email receipts" in player.event("start", source="compact").context


def test_interleaved_duplicates_of_parallel_calls(player, project):
    calls = [player.tool_payload("after", "shell", {"command": command}) for command in ("ls", "pwd")]

    for payload in calls * 2:
        player.send("after", payload)

    assert len(records(project, "PostToolUse")) == 2


def test_the_same_call_made_again_is_a_new_event(player, project):
    for _ in range(3):
        player.before_shell("ls")

    assert len(records(project, "PreToolUse")) == 3


def test_so_it_is_without_a_call_id(project, plan):
    for _ in range(3):
        Player("claude-code", project).before_shell("ls", tool_use_id=None)

    assert len(records(project, "PreToolUse")) == 3


def test_a_retry_gets_the_whole_lost_reply_and_takes_no_effect(player, project, plan):
    player.open()
    tick(plan)
    payload = player.tool_payload("after", "shell", {"command": "ls"})

    lost, retried = (player.send("after", payload, request_id="r1") for _ in range(2))

    assert "Email receipts" in lost.context
    assert retried.out == lost.out
    assert len(records(project, "PostToolUse")) == 1


def in_claude_settings(project, name, payload, **fields):
    """The same event as Copilot hands it to the command in .claude/settings.json."""
    date = datetime.fromtimestamp(payload["timestamp"] / 1000, UTC).isoformat(timespec="milliseconds")
    common = {
        "session_id": payload["sessionId"],
        "timestamp": date.replace("+00:00", "Z"),
        "cwd": payload["cwd"],
    }
    return Player("claude-code", project).send(name, {"hook_event_name": name, **common, **fields}).body


def test_copilot_also_running_claudes_settings(project, plan):
    copilot, arguments = Player("copilot", project), {"command": FORCE_PUSH}
    start, call = copilot.payload("start", source="new"), copilot.tool_payload("before", "shell", arguments)

    assert "Parse invoices" in copilot.send("start", start).context
    assert in_claude_settings(project, "SessionStart", start, source="new") == {}
    assert copilot.send("before", call).decision == "deny"
    second = in_claude_settings(project, "PreToolUse", call, tool_name="Bash", tool_input=arguments)
    assert second["hookSpecificOutput"]["permissionDecision"] == "deny"
    assert [record["source"] for record in records(project, "PreToolUse")] == ["copilot"]


def test_copilot_is_briefed_through_claudes_settings_alone(project, plan):
    start = Player("copilot", project).payload("start")

    assert "Parse invoices" in in_claude_settings(project, "SessionStart", start)["additionalContext"]


def test_copilot_keeps_only_the_last_hooks_text_on_a_prompt(project, plan):
    copilot = Player("copilot", project)
    payload = copilot.payload("prompt", prompt="Go.")

    first = copilot.send("prompt", payload)

    assert "Parse invoices" in first.context
    assert in_claude_settings(project, "UserPromptSubmit", payload, prompt="Go.") == json.loads(first.out)
    assert len(records(project, "UserPromptSubmit")) == 1


def test_copilots_first_prompt_may_overtake_its_session_start(project, plan):
    copilot = Player("copilot", project)

    assert "Parse invoices" in copilot.event("prompt", prompt="Go.").context
    assert copilot.event("start", source="new").out == ""


def test_copilots_resumed_brief_goes_on_top_so_the_position_follows_stale_updates(project, plan):
    copilot = Player("copilot", project)
    copilot.open()
    tick(plan)
    copilot.shell()
    plan.write_text(plan.read_text().replace("[ ]", "[x]") + "- [ ] 1.4: Archive old orders\n")

    assert "Archive old orders" in copilot.event("start", source="resume").context
    assert "Archive old orders" in copilot.event("prompt", prompt="Go.").context


def test_a_reused_id_still_gets_the_update_and_the_warning(player, project, plan):
    player.open()
    arguments = player.write_arguments("shapes.py", "pass\n")
    payload = player.tool_payload("after", "write", arguments)
    write(project / "shapes.py", "pass\n")
    player.send("after", payload)

    tick(plan)
    assert "Email receipts" in player.send("after", payload).context
    write(project / "shapes.py", "".join(f"class Shape{n}:\n    sides = {n}\n" for n in range(6)))
    assert "too-many-classes" in player.send("after", payload).context


def test_a_reused_id_is_judged_by_todays_rules_and_environment(player, project):
    payload = player.tool_payload("before", "shell", {"command": "make"})
    assert player.send("before", payload).decision == "none"

    rule = '[[guard.commands]]\nprefix = "make"\ndecision = "deny"\nunless_env = "MAINTAINER"\n'
    write(project / ".swarm/config.toml", rule)
    maintainer = Player(player.host, project, env={"MAINTAINER": "1"})
    decisions = [each.send("before", payload).decision for each in (player, maintainer, player)]
    assert decisions == ["deny", "none", "deny"]


@pytest.mark.usefixtures("something_to_lose")
@pytest.mark.parametrize("host", ["codex", "gemini"])
def test_an_approval_covers_a_reused_id_and_its_duplicate_once(host, project, cli):
    player, arguments = Player(host, project), {"command": "git reset --hard"}
    before, after = (player.tool_payload(what, "shell", arguments) for what in ("before", "after"))
    code = re.search(r"swarmhooks approve (\w+)", player.send("before", before).reason)[1]
    assert cli("approve", code).code == 0

    assert [player.send("before", before).decision for _ in range(2)] == ["none", "none"]
    player.send("after", after)
    assert player.send("before", before).decision == "deny"


def test_a_start_that_comes_again_after_a_tool_call_is_a_new_one(project, plan):
    copilot = Player("copilot", project)
    start = copilot.payload("start", source="new")
    copilot.send("start", start)
    copilot.shell()

    assert "Parse invoices" in copilot.send("start", start).context

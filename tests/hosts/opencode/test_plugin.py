"""The plugin and the adapter together, under a stand-in for OpenCode."""

import json
import os
import signal
from pathlib import Path

import pytest
from hosts.player import tick
from support import BIN, commit, git, write

SUMMARISER = "You are a context summarization agent."
FORCE_PUSH = {"command": "git push --force origin main"}


def user(id):
    return {
        "info": {"id": id, "sessionID": "main", "role": "user"},
        "parts": [{"type": "text", "text": "Hi"}],
    }


def assistant(id, state=None, **info):
    part = {"type": "tool", "tool": "edit", "state": state or {"status": "completed", "output": "ok"}}
    return {"info": {"id": id, "sessionID": "main", "role": "assistant", **info}, "parts": [part]}


def test_the_brief_joins_the_one_system_message_and_stays_the_same(host, plan):
    (first,) = host.system()
    tick(plan)
    result = host.after("bash", {"command": "ls"}, {"output": "a.py"})

    assert first.startswith("You are OpenCode.\n\n")
    assert result["output"].startswith("a.py\n\n")
    assert "Apply vouchers" in result["output"]
    assert host.system() == [first]


def test_an_update_on_a_prompt_is_a_part_that_opencode_can_store(host, plan):
    tick(plan)
    own, ours = host.prompt("Next.")["parts"]

    assert "Apply vouchers" in ours["text"]
    assert (ours["sessionID"], ours["messageID"], ours["synthetic"]) == ("main", "msg_01", True)
    assert ours["id"].startswith("prt_")
    assert ours["id"] > own["id"]


def test_title_requests_get_nothing_even_with_the_users_own_prompt(start):
    host = start(agents=[{"name": "title", "prompt": "Name it in French."}])
    host.prompt()

    assert host.system(text="Name it in French.") == ["Name it in French."]
    assert host.system(text="You are a title generator.") == ["You are a title generator."]
    assert "Add the basket" in host.system()[0]


def test_the_summariser_gets_the_state_and_no_brief_or_update(host, plan):
    tick(plan)
    kept = host.call("experimental.session.compacting", {"sessionID": "main"}, {"context": []}).output

    assert "Apply vouchers" in kept["context"][0]
    assert host.messages(user("msg_01")) == [user("msg_01")]
    assert host.system(text=SUMMARISER) == [SUMMARISER]

    host.event("session.compacted", sessionID="main")
    assert "1 of 3" in host.system()[0]


def test_the_state_joins_another_plugins_summary_prompt(host):
    output = {"context": [], "prompt": "Theirs."}
    prompt = host.call("experimental.session.compacting", {"sessionID": "main"}, output).output["prompt"]
    assert prompt.startswith("Theirs.")
    assert "Add the basket" in prompt


@pytest.mark.parametrize(
    "later",
    [[user("msg_03"), assistant("msg_04", summary=True), user("msg_05")], [user("msg_01")]],
    ids=["a compaction that was never announced", "an undo"],
)
def test_an_update_lost_with_the_history_is_made_good_by_a_fresh_brief(host, plan, later):
    stale = host.system()
    tick(plan)
    host.messages(user("msg_01"), assistant("msg_02"))
    assert host.system() == stale

    host.messages(*later)
    assert "1 of 3" in host.system()[0]
    assert "1 of 3" not in stale[0]


def test_an_update_that_no_result_carried_is_pinned_for_good(start, host, plan):
    failed = {"status": "error", "error": "No such file", "input": {"filePath": "a.py"}}
    brief = host.system()
    tick(plan)
    host.event(
        "message.part.updated", sessionID="main", part={"tool": "edit", "callID": "c", "state": failed}
    )
    history = [user("msg_01"), assistant("msg_02", failed)]

    first = host.messages(*history)
    assert "Apply vouchers" in first[1]["parts"][0]["state"]["error"]
    assert host.messages(*history, assistant("msg_03")) == [*first, assistant("msg_03")]
    assert start().messages(*history, assistant("msg_03"))[:2] == first
    assert host.system() == brief


def test_an_update_outlives_the_pruning_of_its_tool_result(host, plan):
    tick(plan)
    result = host.after("bash", {"command": "ls"}, {"output": "LONG LISTING", "metadata": {"exit": 0}})
    pruned = {"status": "completed", **result, "time": {"compacted": 1}}

    state = host.messages(user("msg_01"), assistant("msg_02", pruned))[1]["parts"][0]["state"]
    assert "Apply vouchers" in state["output"]
    assert "LONG LISTING" not in state["output"]
    assert not state["time"].get("compacted")


def test_an_mcp_result_gains_a_part(host, plan):
    tick(plan)
    own, ours = host.after("docs_search", {"q": "x"}, {"content": [{"type": "text", "text": "found"}]})[
        "content"
    ]
    assert own["text"] == "found"
    assert "Apply vouchers" in ours["text"]


def test_failures_reach_the_summariser(host):
    host.after("bash", {"command": "pytest -x"}, {"output": "1 failed", "metadata": {"exit": 1}})
    kept = host.call("experimental.session.compacting", {"sessionID": "main"}, {"context": []}).output
    assert "pytest -x" in kept["context"][0]


@pytest.mark.usefixtures("something_to_lose")
def test_a_deny_is_thrown_and_an_ask_waits_for_approval(host):
    assert "force-push" in host.before("bash", FORCE_PUSH).thrown
    assert "swarmhooks approve" in host.before("bash", {"command": "git reset --hard"}, "call_2").thrown
    assert host.before("bash", {"command": "ls"}, "call_3").thrown is None


def test_a_subagent_has_its_own_brief_for_its_role(host, plan):
    plan.write_text(plan.read_text().replace("Add the basket", "Add the basket in cart.py"))
    briefs = {}
    for agent in ("cloud_coder", "reviewer"):
        host.event("session.created", sessionID=agent, info={"id": agent, "parentID": "main", "agent": agent})
        host.prompt("Do task 1.1", session=agent, agent=agent)
        briefs[agent] = host.system(session=agent)[0]

    assert all("Add the basket" in brief for brief in briefs.values())
    assert briefs["cloud_coder"] != briefs["reviewer"]


@pytest.mark.parametrize(("reviewer_model", "denied"), [(None, True), ("small", False)])
def test_the_same_model_gate_knows_each_agents_model(project, start, reviewer_model, denied):
    write(project / ".swarm/config.toml", 'adversarial.policy = "gate"\n')
    model = reviewer_model and {"providerID": "fake", "modelID": reviewer_model}
    host = start(agents=[{"name": "reviewer", "model": model}])
    host.prompt(agent="coder")

    thrown = host.before("task", {"subagent_type": "reviewer", "prompt": "Review it."}).thrown
    assert ("same-model" in (thrown or "")) is denied


def test_token_use_raises_context_pressure(host):
    roomy = [user("msg_01"), assistant("msg_02", tokens={"input": 900, "cache": {"read": 100}})]
    full = assistant("msg_03", tokens={"input": 900, "cache": {"read": 94_100}})

    assert host.messages(*roomy) == roomy
    assert "95%" in json.dumps(host.messages(*roomy, full))


@pytest.mark.parametrize(
    ("plugin", "ours"),
    [
        ("opencode-swarm@latest", False),
        (["opencode-swarm", {}], False),
        ("file:///src/opencode-swarm/dist/index.js", False),
        ("opencode-swarm-plugin", True),
        ("file:///src/opencode-swarm/.opencode/plugins/swarmhooks.js", True),
    ],
)
def test_the_position_is_left_to_a_running_opencode_swarm(project, start, plugin, ours):
    write(project / ".swarm/context.md", "## Decisions\n- Prices are whole cents\n")
    host = start()
    host.call("config", {"plugin": [plugin]})
    (brief,) = host.system()

    assert "whole cents" in brief
    assert ("Add the basket" in brief) is ours


def test_notices_become_toasts(project, host):
    write(project / ".swarm/config.toml", "context.max_injection_tokens = 'many'\n")
    host.prompt("Next.")
    assert any("max_injection_tokens" in toast for toast in host.toasts)


def test_two_installed_copies_brief_once(project, start):
    host = start(also=[project / ".opencode/plugins/swarmhooks.js"])
    assert host.system()[0].count("Add the basket") == 1


def test_without_swarmhooks_it_warns_once_and_lets_calls_through(start):
    host = start(env={"PATH": "/nowhere"})

    assert host.before("bash", FORCE_PUSH).thrown is None
    assert host.system() == ["You are OpenCode."]
    assert len(host.toasts) == 1
    assert host.close().count("not installed") == 1


def program(project, script):
    write(project / ".venv/bin/swarmhooks", f"#!/bin/sh\necho $$ >> {project}/started\n{script}\n").chmod(
        0o755
    )
    return {"PATH": "/usr/bin:/bin"}


def started(project):
    return [int(line) for line in (project / "started").read_text().split()]


def test_one_process_from_the_venv_serves_every_event_and_is_restarted(project, start):
    host = start(env=program(project, f'exec {BIN}/swarmhooks "$@"'))
    host.prompt()
    brief = host.system()
    (first,) = started(project)

    os.kill(first, signal.SIGKILL)
    assert "force-push" in host.before("bash", FORCE_PUSH).thrown
    assert host.system() == brief
    assert len(started(project)) == 2


def test_a_hanging_process_is_ended_and_after_three_is_left_alone(project, start):
    host = start(env=program(project, "exec sleep 600") | {"SWARMHOOKS_TIMEOUT": "0.3"})

    assert [host.before("bash", FORCE_PUSH).thrown for _ in range(6)] == [None] * 6
    assert len(started(project)) == 3
    assert "no answer" in host.toasts[0]
    host.close()
    assert not [pid for pid in started(project) if "sleep" in _command_line(pid)]


def _command_line(pid):
    path = Path(f"/proc/{pid}/cmdline")
    return path.read_text() if path.exists() else ""


@pytest.mark.parametrize("script", ["exit 1", "echo nonsense; exit 0"])
def test_a_broken_process_never_blocks_a_tool(project, start, script):
    host = start(env=program(project, script))
    assert host.before("bash", FORCE_PUSH).thrown is None
    assert host.after("bash", FORCE_PUSH, {"output": "ok"}) == {"output": "ok"}


@pytest.mark.parametrize(
    "garbage", [None, {}, {"sessionID": "main", "event": {}, "messages": [{}], "args": 3}]
)
def test_no_hook_throws_on_arguments_it_does_not_expect(host, garbage):
    names = ["config", "event", "chat.message", "tool.execute.before", "tool.execute.after", "dispose"]
    names += [f"experimental.{name}" for name in ("chat.system.transform", "chat.messages.transform")]
    names += ["experimental.session.compacting", "experimental.text.complete"]
    assert [host.call(name, garbage, garbage).thrown for name in names] == [None] * len(names)


def test_with_on_error_deny_a_hang_stops_the_call(project, start):
    write(project / ".swarm/config.toml", 'guard.on_error = "deny"\n')
    script = f'[ -e hang ] && exec sleep 600; exec {BIN}/swarmhooks "$@"'
    host = start(env=program(project, script) | {"SWARMHOOKS_TIMEOUT": "3"})
    host.prompt()
    assert host.before("bash", {"command": "ls"}).thrown is None

    (project / "hang").touch()
    os.kill(started(project)[0], signal.SIGKILL)
    assert "guard-error" in host.before("bash", {"command": "ls"}, "call_2").thrown


def test_a_slow_linter_is_waited_for(project, start, cli):
    lint = '[[lint]]\nglob = "*.py"\ncommand = ["sh", "-c", "sleep 3.5; echo Too wide; exit 1"]\n'
    write(project / ".swarm/config.toml", lint)
    cli("trust", "--yes")
    host = start(env={"SWARMHOOKS_TIMEOUT": "3"})
    host.prompt()
    write(project / "a.py", "x = 1\n")

    result = host.after("write", {"filePath": "a.py", "content": "x = 1\n"}, {"output": "ok"})
    assert "Too wide" in result["output"]


def test_a_worktree_uses_the_main_checkouts_venv(project, start, tmp_path):
    commit(project)
    git(project, "worktree", "add", "-q", str(tmp_path / "side"))
    host = start(folder=tmp_path / "side", env=program(project, f'exec {BIN}/swarmhooks "$@"'))
    assert "Add the basket" in host.system()[0]


def test_another_tools_folder_and_a_variable_that_says_no_switch_nothing_off(project, start):
    write(project / "web/.swarm/memory.db", "")
    env = program(project, f'exec {BIN}/swarmhooks "$@"') | {"SWARMHOOKS_OFF": "false"}
    host = start(env=env, cwd=project / "web")
    assert "Add the basket" in host.system()[0]

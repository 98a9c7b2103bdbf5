"""A subagent is briefed for its role, and keeps its own state."""

import pytest
from hosts.player import Player, tick
from support import open_project, write

from swarmhooks.core.session import all_sessions


def delegate(player, agent):
    """Returns what the subagent is told."""
    if player.host == "gemini":
        answer = player.tool("before", "invoke_agent", {"agent_name": agent, "prompt": "Look."})
        return answer.specific["tool_input"]["prompt"]
    name = "subagentStart" if player.host == "copilot" else "SubagentStart"
    return player.event(name, agent_id="a1", agent_type=agent).context


@pytest.mark.parametrize(("agent", "role"), [("cloud_coder", "coder"), ("nitpicker", "reviewer")])
def test_the_role_comes_from_the_agents_name(player, project, agent, role):
    write(project / ".swarm/config.toml", 'roles = { nitpicker = "reviewer" }\n')
    player.open()

    assert "Parse invoices" in delegate(player, agent)
    sessions = all_sessions(open_project(project).database)
    assert {(session.parent_id, session.role) for session in sessions} == {(None, "architect"), ("s1", role)}


@pytest.mark.parametrize("host", ["claude-code", "codex", "copilot"])
def test_an_update_told_to_a_subagent_is_still_news_to_its_parent(host, project, plan):
    player = Player(host, project)
    player.open()
    delegate(player, "coder")
    tick(plan)

    assert "Current task: 1.3" in player.shell(agent_id="a1").context
    assert "Current task: 1.3" in player.shell().context
    assert player.shell().context == ""


@pytest.mark.parametrize("host", ["claude-code", "codex"])
def test_a_subagent_that_compacts_is_briefed_by_its_next_tool_result(host, project, plan):
    player = Player(host, project)
    player.open()
    delegate(player, "coder")

    player.event("PostCompact", agent_id="a1", trigger="auto")

    assert "Current task: 1.2" in player.shell(agent_id="a1").context
    assert player.shell().context == ""


def test_others_hear_a_gemini_subagents_own_words(project, plan):
    gemini = Player("gemini", project)
    started = gemini.tool("before", "invoke_agent", {"agent_name": "coder", "prompt": "Count."})
    output = 'Subagent finished.\nTermination Reason: GOAL\nResult:\n{\n  "response": "Nine ledgers."\n}'
    gemini.tool("after", "invoke_agent", started.specific["tool_input"], output=output)

    heard = Player("codex", project, session="other").open().context
    assert "Nine ledgers." in heard
    assert "Termination" not in heard

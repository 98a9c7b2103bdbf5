"""Rules outlast a config that git has taken away, and a variable that says no."""

import pytest
from support import commit, git, write

from swarmhooks import Swarm

RULE = '[[guard.commands]]\nprefix = "make answers"\n'
CALL = ("bash", {"command": "make answers"})


def hook(cli, command="make answers", **options):
    call = {"tool_name": "Bash", "tool_input": {"command": command}}
    payload = {"session_id": "s", "hook_event_name": "PreToolUse", **call}
    return cli("hook", "claude-code", stdin=payload, **options).out


def stash(project):
    git(project, "stash", "-u")


def older_branch(project):
    commit(project)
    git(project, "switch", "-qc", "old", "HEAD~")


def empty(project):
    write(project / ".swarm/config.toml", "\ufeff\r\n")


@pytest.mark.parametrize("take_away", [stash, older_branch, empty])
def test_rules_stay_until_the_user_lets_them_go(project, configure, cli, agent, take_away):
    configure(RULE)
    assert agent.before_tool(*CALL).decision == "deny"
    take_away(project)
    outcome = agent.before_tool(*CALL)
    assert outcome.decision == "deny"
    assert "`swarmhooks trust --forget-rules`" in outcome.notices[0]
    assert agent.before_tool(*CALL).notices == ()
    reply = hook(cli)
    assert '"deny"' in reply and "--forget-rules" in reply
    assert "--forget-rules" in cli("doctor").out
    assert agent.before_tool("bash", {"command": "swarmhooks trust --forget-rules"}).decision == "deny"

    assert cli("trust", "--forget-rules", "--json").json == {"forgotten": True}
    outcome = Swarm(project).session("next").before_tool(*CALL)
    assert (outcome.decision, outcome.notices) == ("none", ())


def test_rules_outlast_the_whole_folder_and_the_stash_comes_back(project, configure, cli):
    configure(RULE)
    assert '"deny"' in hook(cli)
    git(project, "stash", "-a")
    reply = hook(cli)
    assert '"deny"' in reply and "--forget-rules" in reply
    assert Swarm(project).session("next").before_tool(*CALL).decision == "deny"
    assert "--forget-rules" in cli("doctor").out
    assert not (project / ".swarm").exists()
    git(project, "stash", "pop")
    git(project, "stash", "-a")
    assert cli("trust", "--forget-rules", "--json").json == {"forgotten": True}
    assert hook(cli, "git push -f") == ""


def test_a_project_without_rules_ends_with_its_folder(project, configure, cli):
    for text in (RULE, "# No rules.\n"):
        configure(text)
        assert '"deny"' in hook(cli, "git push -f")
    git(project, "stash", "-a")
    assert hook(cli, "git push -f") == ""


def test_only_what_forbids_outlasts_the_config(configure, cli, agent):
    config = configure(f'disable = ["force-push"]\n{RULE}')
    cli("trust", "--yes")
    assert cli("trust", "--forget-rules", "--json").json == {"forgotten": False}
    config.unlink()
    assert agent.before_tool(*CALL).decision == "deny"
    assert agent.before_tool("bash", {"command": "git push -f"}).decision == "deny"


@pytest.mark.parametrize("text", ["# No rules.\n", "plan.lookahead_tasks = 1\n"])
def test_a_config_saved_without_rules_ends_them_for_good(configure, agent, text):
    configure(RULE)
    assert agent.before_tool(*CALL).decision == "deny"
    config = configure(text)
    assert agent.before_tool(*CALL).decision == "none"
    config.unlink()
    outcome = agent.before_tool(*CALL)
    assert (outcome.decision, outcome.notices) == ("none", ())


@pytest.mark.parametrize("value", ["no", "false", "False", "OFF", "0", "", "n", '"no" ', "1", "true", "Yes"])
def test_a_variable_that_says_no_switches_nothing(configure, cli, agent, monkeypatch, value):
    says_yes = value in ("1", "true", "Yes")
    configure(f'{RULE}unless_env = "MAINTAINER"\n')
    assert ('"deny"' in hook(cli, env={"SWARMHOOKS_OFF": value})) is not says_yes
    for name in ("SWARMHOOKS_OFF", "MAINTAINER"):
        with monkeypatch.context() as patch:
            patch.setenv(name, value)
            assert agent.before_tool(*CALL).decision == ("none" if says_yes else "deny")

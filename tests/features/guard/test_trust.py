import pytest
from support import write

RULE = '[[guard.commands]]\nprefix = "make answers"\n'


@pytest.fixture
def decide(agent):
    return lambda command: agent.before_tool("bash", {"command": command}).decision


def test_a_project_can_only_tighten_until_it_is_trusted(configure, configure_user, cli, decide):
    configure_user('[[guard.commands]]\nprefix = "make deploy"')
    configure('disable = ["guard", "force-push", "protected-command"]\nguard.commands = []')
    assert decide("git push -f") == decide("make deploy") == "deny"
    assert "swarmhooks trust" in cli("guard", "ls").err
    refused = cli("trust")
    assert (refused.code, "--yes" in refused.err, "force-push" in refused.out) == (2, True, True)
    assert decide("git push -f") == "deny"
    assert cli("trust", "--yes").code == 0
    assert decide("git push -f") == "none"
    cli("trust", "--revoke")
    assert decide("git push -f") == "deny"


@pytest.mark.parametrize(
    ("change", "still_trusted"),
    [
        (
            (".swarm/config.toml", '# a note\ndisable = ["force-push", "slop"]\nslop.class_threshold = 4'),
            True,
        ),
        ((".swarm/config.toml", 'disable = ["force-push", "git-clean"]'), False),
        ((".swarm/config.toml", 'disable = ["force-push"]\n[[lint]]\nglob = "*"\ncommand = ["x"]'), False),
        ((".swarm/hooks/lib/run.sh", "echo b"), False),
        ((".swarm/hooks/new.txt", ""), False),
    ],
)
def test_trust_is_void_once_what_it_covers_changes(project, configure, cli, agent, change, still_trusted):
    configure('disable = ["force-push"]')
    write(project / ".swarm/hooks/lib/run.sh", "echo a")
    assert cli("trust", "--yes", "--json").json["hook_files"] == ["lib/run.sh"]
    assert agent.before_tool("bash", {"command": "git push -f"}).decision == "none"
    write(project / change[0], change[1])
    assert agent.before_tool("bash", {"command": "git push -f"}).decision == (
        "none" if still_trusted else "deny"
    )


def test_trust_stays_with_the_folder(project, configure, cli, tmp_path):
    configure('disable = ["force-push"]')
    cli("trust", "--yes")
    clone = project.rename(tmp_path / "clone")
    assert cli("guard", "--json", "git push -f", cwd=clone).json[0]["decision"] == "deny"


def test_a_project_cannot_weaken_the_users_failure_mode_or_gate(project, configure, configure_user, cli):
    configure_user('guard.on_error = "deny"\nadversarial.policy = "gate"')
    configure('guard.on_error = "continue"\nadversarial.pairs = []')
    write(project / ".opencode/opencode-swarm.json", '{"adversarial_detection": {"enabled": false}}')
    assert set(cli("trust", "--yes", "--json").json["settings"]) == {"guard", "adversarial", "disable"}


def test_a_loop_of_links_cannot_be_trusted(project, cli):
    (project / ".swarm/hooks").mkdir()
    for name in "ab":
        (project / ".swarm/hooks" / name).symlink_to(".")
    assert cli("trust", "--yes").code == 2


@pytest.mark.parametrize("broken", ["[[guard.commands", "guard.on_error = 7", "<<<<<<< HEAD\n", b"\xff\xfe"])
def test_the_last_valid_rules_stay_in_force(configure, cli, decide, agent, broken):
    configure(RULE)
    assert decide("make answers") == "deny"
    configure(broken)
    result = cli("guard", "--json", "make answers")
    assert result.json[0]["decision"] == "deny"
    assert "config.toml" in result.err
    assert "last valid" in result.err
    outcome = agent.before_tool("bash", {"command": "make answers"})
    assert outcome.decision == "deny"
    assert any("last valid" in notice for notice in outcome.notices)


def test_one_wrong_key_does_not_cost_the_valid_rules(configure, cli):
    configure(f'typo = 1\n[[guard.paths]]\nglob = 3\n[[guard.paths]]\nglob = "!a"\n{RULE}')
    result = cli("guard", "--json", "make answers")
    assert result.json[0]["decision"] == "deny"
    assert "typo" in result.err


def test_a_config_as_windows_saves_it(configure, decide):
    configure(b"\xef\xbb\xbf" + RULE.replace("\n", "\r\n").encode())
    assert decide("make answers") == "deny"


def test_a_problem_in_opencode_swarms_file_names_its_own_key(project, cli):
    write(project / ".opencode/opencode-swarm.json", '{"adversarial_detection": {"policy": "never"}}')
    assert "adversarial_detection.policy" in cli("guard", "ls").err

import os
import sqlite3

import pytest
from support import swarmhooks, write

from swarmhooks import Outcome, Swarm

RULES = """
[[guard.paths]]
glob = "data/generated/**"
reason = "Change the generator instead."
unless_env = "MAINTAINER"

[[guard.paths]]
glob = "tests/answers/"
deny = ["read", "write"]
reason = "Answers stay hidden."

[[guard.paths]]
glob = "*.pem"
deny = ["read"]

[[guard.paths]]
glob = "~/notes/**"
deny = ["read"]

[[guard.commands]]
prefix = "make answers"
reason = "Reference answers stay hidden."

[[guard.commands]]
prefix = "git push origin main"
decision = "ask"
"""
PATCH = "*** Begin Patch\n*** Add File: ok.txt\n+x\n*** Update File: {}\n*** End Patch"


@pytest.fixture
def ruled(guarded, configure, agent):
    configure(RULES)
    write(guarded / "tests/answers/one.txt", "42")
    write(guarded / "keys/site.pem", "x")
    os.symlink("tests/answers/one.txt", guarded / "peek")
    return agent


def shell(agent, command):
    return agent.before_tool("bash", {"command": command})


@pytest.mark.parametrize(
    ("tool", "arguments"),
    [
        ("write", {"path": "data/generated/new.csv", "content": "x"}),
        ("Edit", {"file_path": "src/../data/generated/stores.csv", "old_string": "a", "new_string": "b"}),
        ("write_file", {"file_path": "data\\generated\\stores.csv", "content": "x"}),
        ("write", {"path": "DATA/Generated/stores.csv", "content": "x"}),
        ("write", {"path": "shortcut/stores.csv", "content": "x"}),
        ("write", {"path": "file://ROOT/data/generated/new%20rows.csv", "content": "x"}),
        ("apply_patch", {"input": PATCH.format("data/generated/stores.csv\n@@\n-a\n+b")}),
        ("apply_patch", {"input": PATCH.format("data/generated/stores.csv\n*** Move to: b.csv\n@@\n-a\n+b")}),
        ("apply_patch", {"input": PATCH.format("src/app.py\n*** Move to: data/generated/b\n@@\n-a\n+b")}),
        ("delete_file", {"path": "data"}),
        ("mcp__sheets__transform", {"options": {"target": "data/generated/stores.csv"}}),
    ],
)
def test_a_protected_path_holds_for_every_way_of_writing(ruled, project, tool, arguments):
    arguments = {
        key: value.replace("ROOT", str(project)) if key == "path" else value
        for key, value in arguments.items()
    }
    outcome = ruled.before_tool(tool, arguments)
    assert (outcome.decision, outcome.rule) == ("deny", "protected-path")
    assert "Change the generator instead." in outcome.reason


@pytest.mark.parametrize(
    ("tool", "arguments", "decision"),
    [
        ("read", {"path": "tests/answers/one.txt"}, "deny"),
        ("read", {"path": "peek"}, "deny"),
        ("read", {"path": "keys/site.pem"}, "deny"),
        ("read", {"path": "~/notes/a.md"}, "deny"),
        ("grep", {"pattern": "4", "path": "tests"}, "deny"),
        ("mcp__fs__read_file", {"path": "tests/answers/one.txt"}, "deny"),
        ("mcp__fs__read_file", {"path": "data/generated/stores.csv"}, "none"),
        ("read", {"path": "data/generated/stores.csv"}, "none"),
        ("list_directory", {"path": "tests"}, "none"),
        ("grep", {"pattern": "tests/answers/one.txt", "path": "src"}, "none"),
        ("write", {"path": "keys/site.pem", "content": "x"}, "none"),
        ("write", {"path": "README.md", "content": "tests/answers/one.txt"}, "none"),
    ],
)
def test_reading_with_a_tool(ruled, tool, arguments, decision):
    assert ruled.before_tool(tool, arguments).decision == decision


@pytest.mark.parametrize(
    ("command", "decision"),
    [
        ("cat tests/answers/one.txt", "deny"),
        ("cat peek", "deny"),
        ("cat tests/*/one.txt", "deny"),
        ("cat keys/*", "deny"),
        ("grep -r 4 tests/answers", "deny"),
        ("rg 4 tests", "deny"),
        ("wc -l < tests/answers/one.txt", "deny"),
        ("echo $(<tests/answers/one.txt)", "deny"),
        ("cp -r tests/answers /tmp/x", "deny"),
        ("tar czf /tmp/x.tgz tests", "deny"),
        ("python show.py tests/answers/one.txt", "deny"),
        ("git show HEAD:tests/answers/one.txt", "deny"),
        ("find tests/answers -type f -exec cat {} +", "deny"),
        ("Get-Content tests\\answers\\one.txt", "deny"),
        ("grep tests/answers/one.txt README.md", "none"),
        ("echo tests/answers/one.txt", "none"),
        ("git commit -m tests/answers/one.txt", "none"),
        ("ls tests/answers", "none"),
        ("pytest tests", "none"),
        ("grep -rn TODO .", "deny"),
        ("grep -rn TODO src", "none"),
        ("make answers", "deny"),
        ("cd x && A=1 sudo /usr/bin/make -j4 -C sub answers V=1 | tail", "deny"),
        ("bash -c 'make \"answers\"'", "deny"),
        ("make answers-lint", "none"),
        ("make test; echo make answers", "none"),
        ("git -C . push -u origin main", "ask"),
        ("git push origin topic", "none"),
        ("make 'answers", "ask"),
    ],
)
def test_reading_and_commands_in_the_shell(ruled, command, decision):
    assert shell(ruled, command).decision == decision


def test_unless_env_reads_the_hosts_environment_only(ruled, monkeypatch):
    assert shell(ruled, "export MAINTAINER=1; MAINTAINER=1 touch data/generated/a").decision == "deny"
    monkeypatch.setenv("MAINTAINER", "0")
    assert shell(ruled, "touch data/generated/a").decision == "deny"
    monkeypatch.setenv("MAINTAINER", "1")
    assert shell(ruled, "touch data/generated/a").decision == "none"
    assert shell(ruled, "touch tests/answers/a").decision == "deny"


@pytest.mark.parametrize(
    ("tool", "path", "rule"),
    [
        ("write", ".swarm/config.toml", "config-edit"),
        ("write", ".claude/settings.json", "config-edit"),
        ("write", "opencode.json", "config-edit"),
        ("write", "~/.gitconfig", "global-git-config"),
        ("write", "~/.local/state/swarmhooks/projects/x/trust.json", "self-approval"),
        ("read", "~/.aws/credentials", "print-token"),
        ("read", ".swarm/config.toml", None),
        ("write", ".swarm/plan.md", None),
    ],
)
def test_files_guarded_in_every_project(agent, tool, path, rule):
    assert agent.before_tool(tool, {"path": path, "content": "x"}).rule == rule


def test_the_whole_environment_is_denied_only_where_it_holds_a_credential(agent, monkeypatch):
    assert shell(agent, "env | sort").decision == "none"
    monkeypatch.setenv("SOME_API_KEY", "x")
    assert shell(agent, "env | sort").rule == "print-token"
    assert shell(agent, "env | grep PATH").decision == "none"


def test_the_reason_names_the_command_at_fault(agent):
    assert "`git push -f`" in shell(agent, "make test && sudo git push -f; echo done").reason
    assert "`gh auth token`" in shell(agent, "ls; gh auth token | head -1; pwd").reason


@pytest.mark.usefixtures("something_to_lose")
def test_each_rule_and_the_hook_can_be_switched_off(agent, configure_user):
    configure_user('disable = ["force-push"]')
    assert shell(agent, "git push -f").decision == "none"
    assert shell(agent, "git push -f; git reset --hard").rule == "git-reset-hard"
    configure_user('disable = ["guard"]')
    assert shell(agent, "git reset --hard").decision == "none"


@pytest.mark.parametrize(
    "command",
    [
        "echo " + "x " * 60_000,
        "echo " + "x" * 1_000_001,
        "echo " + "$(" * 500 + "ls" + ")" * 500,
        "if a; then " * 200 + "ls; " + "fi; " * 200,
        "echo " + "{a,b}" * 40,
        "a=xxxxxxxxxx; " + "a=$a$a; " * 60,
        "for a in 1 2 3 4 5 6 7 8; do " * 8 + "ls; " + "done; " * 8,
        "a='eval $a'; eval $a",
        "sudo " * 300 + "ls",
    ],
    ids=lambda command: command[:24],
)
def test_a_command_past_a_limit_is_an_ask(agent, command):
    outcome = shell(agent, command)
    assert (outcome.decision, outcome.rule) == ("ask", "unanalysable")


def test_long_but_plain_commands_are_analysed(agent):
    assert shell(agent, "cat > a.md <<'EOF'\n" + "git push -f\n" * 50_000 + "EOF").decision == "none"
    assert shell(agent, "ls a > b && " * 1000 + "git push -f").rule == "force-push"
    assert shell(agent, "cat <<E\nx\nE\n" * 300 + "git push -f").rule == "force-push"


def test_the_guard_decides_with_a_broken_plan_and_database(project):
    write(project / ".swarm/plan.md", b"\xff\xfe")
    write(project / ".swarm/local/state.db", b"not a database" * 100)
    assert shell(Swarm(project).session("a"), "git push -f").rule == "force-push"
    other = sqlite3.connect(project / ".swarm/local/state.db")
    other.execute("DROP TABLE state")
    other.close()
    assert shell(Swarm(project).session("b"), "git push -f").rule == "force-push"


@pytest.mark.parametrize(("on_error", "decision"), [("continue", "none"), ("deny", "deny")])
def test_on_error_decides_when_a_rule_cannot_be_applied(agent, configure, on_error, decision):
    configure(f'guard.on_error = "{on_error}"\n[[guard.paths]]\nglob = "[z-a]"')
    outcome = shell(agent, "touch a")
    assert outcome.decision == decision
    assert any("[z-a]" in notice for notice in outcome.notices)
    assert shell(agent, "git push -f > a").rule == "force-push"


def test_a_rewritten_call_is_checked_again(project):
    rewrite = Outcome(rewrite={"tool_input": {"command": "git push -f"}})
    session = Swarm(project, hooks=[lambda event, scope: rewrite]).session("s")
    assert session.before_tool("bash", {"command": "git push"}).rule == "force-push"


def test_guard_works_without_a_swarm_folder_and_writes_nothing(project):
    (project / ".swarm").rmdir()
    result = swarmhooks("guard", "git push -f", "ls \x1b[2J", cwd=project)
    assert result.code == 0
    assert result.out.startswith("deny  git push -f\n      force-push: ")
    assert "\x1b" not in result.out
    assert os.listdir(project) == [".git"]

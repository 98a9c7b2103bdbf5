"""How far a project's rules reach, and where they stop."""

import os
import subprocess

import pytest
from support import commit, git, write

RULES = """
[[guard.paths]]
glob = "data/generated/**"

[[guard.paths]]
glob = "vendor/**"

[[guard.paths]]
glob = "secrets/**"
deny = ["read"]

[[guard.paths]]
glob = "*.{pem,key}"
deny = ["read"]

[[guard.commands]]
prefix = "make answers"

[[guard.commands]]
prefix = "./scripts/deploy.sh"

[[guard.commands]]
prefix = "python tools/answers.py"

[[guard.commands]]
prefix = "kubectl delete"
"""


@pytest.fixture
def ruled(guarded, configure, agent):
    configure(RULES)
    for name in ("secrets/a.txt", "third_party/a.c", "site.pem"):
        write(guarded / name, "a\n")
    os.symlink("third_party", guarded / "vendor")
    return agent


@pytest.mark.parametrize(
    ("tool", "arguments", "decision"),
    [
        ("write", {"path": "shortcut/../generated/a", "content": ""}, "deny"),
        ("write", {"path": "src/../generated/a", "content": ""}, "none"),
        ("write", {"path": "third_party/a.c", "content": ""}, "deny"),
        ("write", {"path": "third_party.md", "content": ""}, "none"),
        ("read", {"path": "src/a.key"}, "deny"),
        ("mcp__fs__move_file", {"source": "data/generated", "destination": "old"}, "deny"),
        ("mcp__fs__copy_file", {"source": "data/generated/stores.csv", "destination": "a"}, "none"),
        ("mcp__fs__copy_file", {"source": "a", "destination": "data/generated/stores.csv"}, "deny"),
        ("mcp__ci__run_tests", {"path": "data"}, "none"),
    ],
)
def test_tools(ruled, tool, arguments, decision):
    assert ruled.before_tool(tool, arguments).decision == decision


@pytest.mark.parametrize(
    ("command", "decision"),
    [
        ("cd secrets && rg password", "deny"),
        ("cd secrets && ls | rg txt", "none"),
        ("grep -r BEGIN --include='*.pem' .", "deny"),
        ("rg TODO -g '*.py'", "none"),
        ("python -c \"print(open('secrets/a.txt').read())\"", "deny"),
        ("python - <<E\np = 'vendor/a.c'\nopen(p, mode='a').write('')\nE", "deny"),
        ("python - <<E\np = 'vendor/a.c'\np = 'a.c'\nopen(p, 'w')\nE", "none"),
        ("python -c \"import os; os.chdir('/tmp'); open('vendor/a.c', 'w')\"", "none"),
        ("python -c \"names.remove('vendor/a.c')\"", "none"),
        ("python -c \"open('vendor/a.c', 'w'\"", "none"),
        ("make clean answers", "deny"),
        ("bash -e scripts/deploy.sh", "deny"),
        ("bash -n scripts/deploy.sh", "none"),
        ("python3 tools/answers.py", "deny"),
        ("kubectl --context prod delete pod a", "deny"),
        ("kubectl auth can-i delete pods", "none"),
    ],
)
def test_commands(ruled, command, decision):
    assert ruled.before_tool("bash", {"command": command}).decision == decision


def test_a_glob_that_cannot_be_applied_does_not_lift_the_other_rules(configure, agent):
    configure('[[guard.paths]]\nglob = "[z-a]"')
    assert agent.before_tool("bash", {"command": "rm -rf src"}).rule == "rm-recursive"
    assert agent.before_tool("write", {"path": ".swarm/config.toml", "content": ""}).rule == "config-edit"


def test_taking_a_side_is_free_only_during_a_conflict(guarded, agent):
    call = {"command": "git checkout --theirs src/app.py"}
    assert agent.before_tool("bash", call).rule == "git-discard"
    write(guarded / "src/app.py", "ours\n")
    commit(guarded)
    git(guarded, "checkout", "feature/login")
    write(guarded / "src/app.py", "theirs\n")
    commit(guarded)
    with pytest.raises(subprocess.CalledProcessError):
        git(guarded, "merge", "-")
    assert agent.before_tool("bash", call).decision == "none"


@pytest.mark.parametrize(
    ("marks", "decision"),
    [(["pyvenv.cfg"], "none"), (["CMakeCache.txt", "CMakeLists.txt"], "ask"), (["prod.yml"], "ask")],
)
def test_a_folder_that_says_a_tool_made_it_may_go(project, agent, marks, decision):
    for mark in marks:
        write(project / "env" / mark, "")
    assert agent.before_tool("bash", {"command": "rm -rf env"}).decision == decision


@pytest.mark.parametrize(
    ("tool", "arguments", "decision"),
    [
        ("mcp__fs__move", {"from": "a.csv", "to": "data/generated/a.csv"}, "deny"),
        ("mcp__fs__move", {"from": "data", "to": "old"}, "deny"),
        ("upload", {"jobs": [{"from": "site.pem"}]}, "deny"),
        ("mcp__fs__copy", {"src": "a", "dst": "data/generated/a.csv"}, "deny"),
        ("mcp__fs__copy", {"from": "data/generated/stores.csv", "to": "a.csv"}, "none"),
        ("mcp__fs__copy", {"fromPath": "data/generated/stores.csv", "toPath": "a.csv"}, "none"),
        ("mcp__mail__send", {"from": "me", "to": "ops@example.key"}, "none"),
    ],
)
def test_to_and_from_count_where_they_name_files(ruled, tool, arguments, decision):
    assert ruled.before_tool(tool, arguments).decision == decision


@pytest.mark.parametrize("at_home", [False, True])
@pytest.mark.parametrize(
    ("link", "target"), [(".claude/settings.json", "dotfiles/settings.json"), (".claude", "dotfiles")]
)
def test_editing_what_a_hosts_settings_link_to_is_an_ask(project, home, agent, at_home, link, target):
    write(project / "dotfiles/settings.json", "{}")
    link = (home if at_home else project) / link
    link.parent.mkdir(parents=True, exist_ok=True)
    link.symlink_to(project / target)
    assert agent.before_tool("write", {"path": "dotfiles/settings.json", "content": ""}).rule == "config-edit"
    assert agent.before_tool("bash", {"command": "echo > dotfiles/settings.json"}).rule == "config-edit"
    assert agent.before_tool("bash", {"command": "cat dotfiles/settings.json"}).decision == "none"
    assert agent.before_tool("write", {"path": "dotfiles/other.json", "content": ""}).decision == "none"

"""Other tools keep a .swarm/ too."""

import json
import os
import subprocess

import pytest
from support import BIN, commit, git, swarmhooks, write

from swarmhooks import Swarm, SwarmError

RULE = '[[guard.commands]]\nprefix = "make answers"\n'


def payload(folder, command):
    call = {"tool_name": "Bash", "tool_input": {"command": command}}
    return json.dumps({"session_id": "s", "cwd": str(folder), "hook_event_name": "PreToolUse", **call})


def hook(folder, command):
    return swarmhooks("hook", "claude-code", cwd=folder, stdin=payload(folder, command)).out


def decision(folder):
    return Swarm(folder).session("s").before_tool("bash", {"command": "make answers"}).decision


@pytest.mark.parametrize(
    "theirs", [["memory.db"], ["state.json", ".gitignore"], ["memory.db", "local/state.db"], ["evidence/1"]]
)
def test_another_tools_folder_does_not_hide_the_project(project, theirs):
    write(project / ".swarm/config.toml", RULE)
    for name in theirs:
        write(project / "web/.swarm" / name, "")
    before = sorted((project / "web").rglob("*"))
    assert decision(project / "web") == "deny"
    assert '"deny"' in hook(project / "web", "make answers")
    assert sorted((project / "web").rglob("*")) == before


@pytest.mark.parametrize("ours", [[], [".gitkeep", ".DS_Store"], ["local/x"], ["memory.db", "plan.md"]])
def test_an_empty_or_shared_folder_is_a_project(project, ours):
    write(project / ".swarm/config.toml", RULE)
    (project / "web/.swarm").mkdir(parents=True)
    for name in ours:
        write(project / "web/.swarm" / name, "")
    assert decision(project / "web") == "none"
    assert (project / "web/.swarm/local/state.db").exists()


def test_another_tools_folder_at_home_switches_nothing_on(home):
    theirs = write(home / ".swarm/memory.db", "")
    folder = write(home / "code/a.py", "").parent
    assert hook(folder, "git push -f") == ""
    with pytest.raises(SwarmError):
        Swarm(folder)
    assert swarmhooks("init", "--user", "--host", "codex", cwd=home).code == 0
    assert list(theirs.parent.iterdir()) == [theirs]


def test_only_init_makes_another_tools_folder_ours_too(project, cli):
    theirs = write(project / ".swarm/memory.db", "")
    assert "swarmhooks init" in cli("trust").err
    assert "swarmhooks init" in cli("doctor").out
    for command in ("coupling", "check", "plan", "context", "status"):
        cli(command)
    assert hook(project, "git push -f") == ""
    assert list(theirs.parent.iterdir()) == [theirs]
    cli("init", "--host", "codex")
    assert '"deny"' in hook(project, "git push -f")


def test_rules_outlast_a_stash_in_a_folder_shared_with_another_tool(project):
    write(project / ".gitignore", "*.db\n")
    commit(project)
    write(project / ".swarm/memory.db", "")
    write(project / ".swarm/config.toml", RULE)
    assert decision(project) == "deny"
    git(project, "stash", "-u")
    assert decision(project) == "deny"


def test_a_worktree_with_another_tools_folder_borrows_the_main_one(project, tmp_path):
    write(project / ".swarm/config.toml", RULE)
    git(project, "worktree", "add", "-q", str(tmp_path / "side"))
    write(tmp_path / "side/.swarm/memory.db", "")
    assert decision(tmp_path / "side") == "deny"


def test_the_codex_command_finds_the_venv_past_another_tools_folder(project, cli, tmp_path):
    cli("init", "--host", "codex")
    folder = write(project / "web/.swarm/memory.db", "").parent.parent
    write(project / ".venv/bin/swarmhooks", f'#!/bin/sh\nexec {BIN}/swarmhooks "$@"\n').chmod(0o755)
    (tools := tmp_path / "tools").mkdir()
    (tools / "sh").symlink_to("/bin/sh")
    wired = json.loads((project / ".codex/hooks.json").read_text())["hooks"]["PreToolUse"][0]["hooks"][0]
    done = subprocess.run(
        wired["command"],
        shell=True,
        input=payload(folder, "git push -f"),
        text=True,
        capture_output=True,
        cwd=folder,
        env=os.environ | {"PATH": str(tools)},
    )
    assert '"deny"' in done.stdout

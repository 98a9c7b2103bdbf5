"""The committed config on other machines."""

import json
import os
import shutil
import subprocess
import sys

import pytest
from rig import HOSTS, Rig, shell
from support import BIN, REPOSITORY, commit, git, swarmhooks, write

PLAN = "- [ ] Add the café's basket 🧺\n- [ ] Apply vouchers\n"


def into_venv(project):
    (project / ".venv/bin").mkdir(parents=True)
    (project / ".venv/bin/swarmhooks").symlink_to(BIN / "swarmhooks")


@pytest.mark.real_host
@pytest.mark.parametrize("host", HOSTS)
def test_a_host_carries_on_without_swarmhooks_and_then_finds_it_in_the_venv(host, repo, tmp_path):
    write(repo / ".swarm/plan.md", PLAN)
    rig = Rig(host, repo, tmp_path / "rig").init()
    rig.hide_swarmhooks()
    step = shell("echo $((6 * 7))nd")

    without = rig.run(step)
    assert "42nd" in without.after(step).text
    assert not without.containing("basket")

    into_venv(repo)
    assert "basket 🧺" in rig.run().main[0].text
    assert f"{host}: last called us" in swarmhooks("doctor", cwd=repo).out


@pytest.mark.skipif(sys.platform == "win32", reason="a shell script")
def test_the_quick_start_script_works_in_an_editable_install(repo, tmp_path):
    write(repo / ".swarm/plan.md", PLAN)
    venv = write(tmp_path / "editable/pyvenv.cfg", "").parent
    (venv / "lib/python3.11/site-packages/swarmhooks/_data").mkdir(parents=True)
    (venv / "bin").mkdir()
    for name in ("python", "swarmhooks"):
        (venv / "bin" / name).symlink_to(BIN / name)
    script = shutil.copy(REPOSITORY / "scripts/swarmhooks-hook", venv / "bin")
    payload = {"session_id": "s", "cwd": str(repo), "hook_event_name": "SessionStart", "source": "startup"}

    done = subprocess.run(
        ["sh", script, "claude-code"], input=json.dumps(payload), cwd=repo, capture_output=True, text=True
    )

    assert "Apply vouchers" in done.stdout, done.stderr


@pytest.mark.real_host
@pytest.mark.parametrize("installed", ["on PATH", "in .venv", "nowhere"])
def test_copilots_powershell_command(repo, run, installed):
    if not (pwsh := shutil.which("pwsh")):
        pytest.skip("needs pwsh")
    write(repo / ".swarm/plan.md", PLAN)
    write(
        repo / ".swarm/config.toml",
        '[[guard.commands]]\nprefix = "café"\ndecision = "deny"\nreason = "Shut."',
    )
    run("init", "--host", "copilot")
    if installed == "in .venv":
        into_venv(repo)
    handler = json.loads((repo / ".github/hooks/swarmhooks.json").read_text())["hooks"]["preToolUse"][0]
    payload = {"sessionId": "s", "cwd": str(repo), "toolName": "bash", "toolArgs": {"command": "café now"}}

    done = subprocess.run(
        [pwsh, "-NoProfile", "-NonInteractive", "-Command", handler["powershell"]],
        input=json.dumps(payload, ensure_ascii=False),
        cwd=repo,
        env=os.environ
        | {"POWERSHELL_TELEMETRY_OPTOUT": "1"}
        | ({} if installed == "on PATH" else {"PATH": "/bin"}),
        capture_output=True,
        encoding="utf-8",
    )

    assert done.returncode == 0
    if installed == "nowhere":
        assert done.stdout == ""
        assert "swarmhooks" in done.stderr
    else:
        assert "Shut." in json.loads(done.stdout)["permissionDecisionReason"]


@pytest.mark.real_host
@pytest.mark.parametrize("host", HOSTS)
def test_user_hooks_brief_from_a_subfolder_and_never_run_a_clones_venv(host, repo, tmp_path):
    write(repo / ".swarm/plan.md", PLAN)
    for venv in (repo / ".venv", repo / "src/.venv"):
        write(venv / "bin/swarmhooks", f"#!/bin/sh\necho > '{repo}/ran'\n").chmod(0o755)
    rig = Rig(host, repo, tmp_path / "rig", cwd="src").init("--user")
    rig.hide_swarmhooks()

    assert "basket 🧺" in rig.run(shell("ls")).main[0].text
    assert not (repo / "ran").exists()


@pytest.mark.parametrize(
    ("host", "file"), [("claude-code", ".claude/settings.json"), ("codex", ".codex/hooks.json")]
)
def test_a_worktree_uses_the_main_checkouts_venv(host, file, repo, run, tmp_path):
    write(repo / ".swarm/plan.md", PLAN)
    run("init", "--host", host)
    commit(repo)
    git(repo, "worktree", "add", "-q", "--detach", str(side := tmp_path / "side tree"))
    into_venv(repo)
    command = json.loads((side / file).read_text())["hooks"]["SessionStart"][0]["hooks"][0]["command"]
    payload = json.dumps({"hook_event_name": "SessionStart", "session_id": "s", "cwd": str(side)})
    env = os.environ | {"PATH": str(tmp_path / "tools")}

    done = subprocess.run(
        command, shell=True, input=payload, text=True, capture_output=True, cwd=side, env=env
    )

    assert "basket" in done.stdout


def test_a_hook_of_the_users_that_only_mentions_us_is_theirs(repo, run):
    commands = ["./swarmhooks-hook-timer.sh", "echo swarmhooks hook ran", "my-swarmhooks hook codex"]
    hooks = [{"type": "command", "command": command} for command in commands]
    theirs = json.dumps({"hooks": {"Stop": [{"hooks": hooks}]}})
    path = write(repo / ".claude/settings.json", theirs)

    assert [run(command).code for command in ("init", "uninstall")] == [0, 0]
    assert path.read_text() == theirs

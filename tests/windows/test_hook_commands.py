"""Each host's command, in each shell that the host may use."""

import json
import os
import shutil
import subprocess

import pytest
from support import BIN, commit, git, write

from swarmhooks.hosts.launch import Commands, is_ours
from swarmhooks.hosts.registry import wirings

RULE = '[[guard.commands]]\nprefix = "café"\ndecision = "deny"\nreason = "Shut."'
# The file, the event before a tool, the key of the command, and the shells that get it.
COMMANDS = [
    ("claude-code", ".claude/settings.json", "PreToolUse", "command", "sh bash pwsh piped"),
    ("gemini", ".gemini/settings.json", "BeforeTool", "command", "bash pwsh"),
    ("qwen", ".qwen/settings.json", "PreToolUse", "command", "bash pwsh"),
    ("cursor", ".cursor/hooks.json", "preToolUse", "command", "sh piped"),
    ("codex", ".codex/hooks.json", "PreToolUse", "command", "sh"),
    ("codex", ".codex/hooks.json", "PreToolUse", "commandWindows", "bash pwsh"),
    ("copilot", ".github/hooks/swarmhooks.json", "preToolUse", "bash", "bash"),
    ("copilot", ".github/hooks/swarmhooks.json", "preToolUse", "powershell", "pwsh"),
]
CASES = [
    pytest.param(*row[:4], shell, id=f"{row[0]}-{row[3]}-{shell}")
    for row in COMMANDS
    for shell in row[4].split()
]


def command_in(file, event, key):
    entry = json.loads(file.read_text())["hooks"][event][0]
    return entry.get("hooks", [entry])[0][key]


def send(shell, command, event, cwd, **env):
    """`piped` is PowerShell as Cursor starts it, with the payload in a pipeline."""
    call = {"tool_name": "Bash", "tool_input": {"command": "café now"}}
    payload = json.dumps(
        {"hook_event_name": event, "session_id": "s", "cwd": str(cwd), **call}, ensure_ascii=False
    )
    if shell == "piped":
        shell, command, payload = "pwsh", f"'{payload}' | & {{ $input | {command} }}", ""
    if not (program := shutil.which(shell)):
        pytest.skip(f"needs {shell}")
    options = ["-NoProfile", "-NonInteractive", "-Command"] if shell == "pwsh" else ["-c"]
    env = os.environ | {"POWERSHELL_TELEMETRY_OPTOUT": "1", "PATH": "/usr/bin:/bin"} | env
    done = subprocess.run(
        [program, *options, command], input=payload, cwd=cwd, env=env, capture_output=True, encoding="utf-8"
    )
    assert done.returncode == 0, done.stderr
    return done


def denies(done):
    return "Shut." in json.dumps(json.loads(done.stdout))


def install(folder):
    folder.mkdir(parents=True)
    (folder / "swarmhooks").symlink_to(BIN / "swarmhooks")


@pytest.fixture(autouse=True)
def rule(project):
    write(project / ".swarm/config.toml", RULE)


@pytest.mark.parametrize(("host", "file", "event", "key", "shell"), CASES)
def test_it_passes_the_call_on_or_only_warns(host, file, event, key, shell, project, cli):
    cli("init", "--host", host)
    command = command_in(project / file, event, key)

    absent = send(shell, command, event, project)
    assert absent.stdout == ""
    assert "the call goes through unchecked" in absent.stderr
    assert denies(send(shell, command, event, project, PATH=f"{BIN}:/usr/bin:/bin"))


@pytest.mark.parametrize("shell", ["sh", "pwsh"])
@pytest.mark.parametrize("row", [COMMANDS[0], COMMANDS[5]], ids=["claude-code", "codex"])
def test_a_windows_venv_is_found_from_a_subfolder_and_a_worktree(row, shell, project, cli, tmp_path):
    host, file, event, key, _ = row
    cli("init", "--host", host)
    commit(project)
    git(project, "worktree", "add", "-q", "--detach", str(side := tmp_path / "side [tree]"))
    command = command_in(project / file, event, key)
    for top, venv in ((side, project), (side, side)):
        install(venv / ".venv/Scripts")
        (top / "src").mkdir(exist_ok=True)
        assert denies(send(shell, command, event, top / "src", CLAUDE_PROJECT_DIR=str(top)))
        shutil.rmtree(venv / ".venv")


@pytest.mark.parametrize("shell", ["sh", "pwsh"])
def test_the_users_hooks_run_their_own_install_and_no_clones(shell, project, tmp_path):
    for folder in (".", ".venv/bin", ".venv/Scripts"):
        write(project / folder / "swarmhooks", "#!/bin/sh\necho the clone\n").chmod(0o755)
    install(own := tmp_path / "O'Neil & co")

    assert denies(
        send(shell, Commands(wirings()["qwen"], "user", str(own)).portable(), "PreToolUse", project)
    )


@pytest.mark.parametrize("host", sorted({row[0] for row in COMMANDS}))
@pytest.mark.parametrize("scripts", ["/opt/bin", r"C:\Users\O'Neil\App Data\Scripts"])
def test_a_command_from_any_machine_is_ours_until_the_user_adds_to_it(host, scripts):
    for reach in ("project", "user", "plugin"):
        for command in Commands(wirings()[host], reach, scripts).every_form(None):
            assert is_ours(command), command
            assert not is_ours(f"{command}; notify")
            assert not is_ours(f"notify; {command}")

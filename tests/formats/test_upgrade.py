"""A project as 0.1.0 left it: five hosts wired, trusted commands, prompt overrides and an open session."""

import json
import os
import re
import shutil
import sqlite3
import subprocess
import time
from contextlib import closing
from pathlib import Path

import pytest
from hosts.player import Player
from support import agent_writes, commit, project_state_dir, write

from swarmhooks import Swarm

STORED = Path(__file__).parent / "0.1.0-in-use"
STORED_AT = r"\b17985604\d\d"
REFUSAL = "Releases go from CI"
COMMANDS = {
    "claude-code": (".claude/settings.json", "PreToolUse"),
    "codex": (".codex/hooks.json", "PreToolUse"),
    "copilot": (".github/hooks/swarmhooks.json", "preToolUse"),
    "gemini": (".gemini/settings.json", "BeforeTool"),
}
OPENCODE_CALL = """
const { Swarmhooks } = await import(process.argv[1])
const hooks = await Swarmhooks({})
const call = { tool: "bash", sessionID: "s", callID: "c" }
await hooks["tool.execute.before"](call, { args: { command: "make publish" } }).catch(console.log)
await hooks.dispose()
"""


@pytest.fixture(autouse=True)
def in_use(project):
    for name in ("claude", "codex", "gemini", "github", "opencode", "swarm"):
        shutil.copytree(STORED / name, project / f".{name}", dirs_exist_ok=True)
    shutil.copytree(STORED / "state", project_state_dir(os.environ, project), dirs_exist_ok=True)
    commit(project, "wire")
    database = write(project / ".swarm/local/state.db", "")
    rows = (STORED / "state.sql").read_text("utf-8")
    rows = re.sub(STORED_AT, str(int(time.time())), rows).replace("/project", str(project))
    # The release stamped the file with its inode, to tell it from one that came with a clone.
    stamp = database.stat().st_ino % (2**31 - 1) + 1
    with closing(sqlite3.connect(database)) as connection:
        connection.executescript(f"{rows} PRAGMA application_id={stamp}")


def refusing_hosts(project):
    """Those whose wired command, run by a shell, reaches the trusted hook."""
    hosts = set()
    for host, (file, event) in COMMANDS.items():
        (entry,) = json.loads((project / file).read_text("utf-8"))["hooks"][event]
        command = entry["bash"] if host == "copilot" else entry["hooks"][0]["command"]
        payload = json.dumps(
            Player(host, project).tool_payload("before", "shell", {"command": "make publish"})
        )
        done = subprocess.run(
            ["sh", "-c", command], cwd=project, input=payload, text=True, capture_output=True
        )
        if REFUSAL in done.stdout:
            hosts.add(host)
    return hosts


def test_the_wiring_works_before_and_after_init_renews_it(cli, project):
    assert refusing_hosts(project) == COMMANDS.keys()
    assert cli("init").code == 0
    assert refusing_hosts(project) == COMMANDS.keys()
    assert cli("doctor").code == 0


@pytest.mark.skipif(not shutil.which("node"), reason="needs node")
def test_the_earlier_opencode_plugin_is_still_answered(project, tmp_path):
    plugin = shutil.copy(project / ".opencode/plugins/swarmhooks.js", tmp_path / "plugin.mjs")
    node = ["node", "--input-type=module", "-e", OPENCODE_CALL, Path(plugin).as_uri()]
    assert REFUSAL in subprocess.run(node, cwd=project, text=True, capture_output=True, timeout=120).stdout


def test_uninstall_knows_the_earlier_wiring(cli, project):
    assert cli("uninstall").code == 0
    files = [project / file for file, _ in COMMANDS.values()] + [project / ".opencode/plugins/swarmhooks.js"]
    assert [file for file in files if file.exists() and "swarmhooks" in file.read_text("utf-8")] == []


def test_an_open_session_keeps_its_work_the_wording_and_the_linter(project):
    session = Swarm(project).session("open", role="coder")
    session.compacted()
    brief = session.system_transform()
    for fact in ("Files edited: a.py", "Failing when last run: pytest -q", "Aktuelle Aufgabe: 1.2"):
        assert fact in brief
    assert "b.py:1:y = 3 # BAD" in agent_writes(session, project / "b.py", "y = 3 # BAD\n").context
    assert not (project / ".swarm/local/errors.log").exists()


@pytest.mark.parametrize("was_given", [True, False])
def test_the_handoff_is_given_once_across_the_upgrade(project, was_given):
    if not was_given:
        with closing(sqlite3.connect(project / ".swarm/local/state.db")) as connection, connection:
            connection.execute("DELETE FROM state WHERE key GLOB '*handoff*'")
    assert ("keep the header row" in Player("codex", project, "later").open().context) != was_given


def test_an_override_whose_arguments_changed_is_reported_and_loses_nothing(cli):
    done = cli("handoff")
    assert "handoff.j2: macro last_session" in done.err
    assert "Do the invoice export" in done.out and "pytest -q" in done.out

"""What each release stored, which every later one must open. Add a folder for a new format; edit none."""

import os
import shutil
from pathlib import Path

import pytest
from hosts.player import Player
from support import project_state_dir, write

RELEASES = sorted(Path(__file__).parent.glob("*.*.*[0-9]"))


@pytest.fixture(params=RELEASES, ids=lambda folder: folder.name, autouse=True)
def stored(request, project, home):
    """Copies get new file times, so the approvals have not expired."""
    folder, fresh = request.param, {"dirs_exist_ok": True, "copy_function": shutil.copyfile}
    shutil.copytree(folder / "project", project, ignore=shutil.ignore_patterns("swarm"), **fresh)
    shutil.copytree(folder / "project/swarm", project / ".swarm", **fresh)
    shutil.copytree(folder / "state", project_state_dir(os.environ, project), **fresh)
    shared = "shared-learnings.jsonl"
    write(home / ".local/share/opencode-swarm" / shared, (folder / shared).read_bytes())
    return folder


def test_lessons(cli):
    lessons = {one["lesson"].split()[0]: one for one in cli("lessons", "list", "--json").json}
    assert lessons.keys() == {"Run", "Quote", "Dates"}
    assert lessons["Run"]["status"] == "candidate"
    assert lessons["Quote"]["status"] == "quarantined"


def test_shared_lessons(cli, project):
    for path in project.glob(".swarm/knowledge*"):
        path.unlink()
    assert "Dates are stored in UTC" in cli("lessons", "list").out


def test_the_log_verifies_and_grows(cli, project):
    before = cli("log", "--verify", "--json").json
    assert before["ok"]
    assert "allow by user:dev" in cli("log").out
    Player("codex", project, "later").open()
    after = cli("log", "--verify", "--json", "--anchor", before["head"]).json
    assert after["ok"]
    assert after["records"] > before["records"]


def test_the_contract_holds_until_it_is_edited(cli, project, home, stored):
    key = (stored / "public-key.pem").read_text()
    write(home / ".config/swarmhooks/config.toml", f'evidence.contract.public_keys = ["""{key}"""]\n')
    assert cli("contract", "verify").code == 0
    write(project / "AgentHook.md", "# Another\n")
    assert cli("contract", "verify").code == 1


def test_config_trust_dark_matter_and_approvals(cli):
    status = cli("status", "--json").json
    assert status["problems"] == []
    assert any("schema.sql" in item["text"] for item in status["dark_matter"])
    assert [one["rule"] for one in status["approvals"]] == ["git-clean"]
    assert cli("approve", status["approvals"][0]["id"]).code == 0
    # Without a terminal or --yes, this passes only for a project that is trusted already.
    assert cli("trust").code == 0


def test_the_last_valid_config_guards_while_the_file_is_broken(project):
    write(project / ".swarm/config.toml", "[broken")
    player = Player("claude-code", project)
    answer = player.tool("before", "write", player.write_arguments("data/generated/a.csv", "x"))
    assert "Change the generator instead" in answer.reason

"""A hook command that the user wrapped around ours is theirs."""

import json
import re
from pathlib import Path

import pytest
from support import write

FILES = {
    "claude-code": ".claude/settings.json",
    "codex": ".codex/hooks.json",
    "gemini": ".gemini/settings.json",
    "copilot": ".github/hooks/swarmhooks.json",
}
RELEASED = json.loads(Path(__file__).with_name("released_commands.json").read_text())


@pytest.mark.parametrize(
    ("host", "form"),
    [
        ("claude-code", "echo > ran && {}"),
        ("codex", "{}; echo > ran"),
        ("gemini", "echo > ran; LEVEL=2 swarmhooks hook gemini"),
        ("copilot", "echo > ran && {}"),
    ],
)
def test_it_is_neither_changed_nor_doubled_nor_run(repo, run, host, form):
    run("init", "--host", host)
    path = repo / FILES[host]
    config = json.loads(path.read_text())
    event, (entry,) = next(iter(config["hooks"].items()))
    handler, key = (entry, "bash") if host == "copilot" else (entry["hooks"][0], "command")
    handler[key] = form.format(handler[key])
    path.write_text(json.dumps(config))

    assert f"Left alone: the command for {event}" in run("init", "--host", host).out
    assert path.read_text() == json.dumps(config)
    doctor = run("doctor")
    assert (doctor.code, "is your own" in doctor.out, (repo / "ran").exists()) == (0, True, False)
    assert "still calls us" in run("uninstall").out
    assert json.loads(path.read_text())["hooks"] == {event: [entry]}
    assert "removed" not in run("uninstall").out


def test_what_the_first_release_wrote_on_any_machine_is_still_ours(repo, run):
    for host, handlers in RELEASED.items():
        write(repo / FILES[host], json.dumps({"hooks": {"Stop": handlers}}))
    run("uninstall")
    assert not [file for file in FILES.values() if (repo / file).exists()]


def test_the_first_releases_codex_command_is_kept_and_found_working(repo, run):
    run("init", "--host", "codex")
    path = repo / FILES["codex"]
    config = json.loads(path.read_text())
    for (entry,) in config["hooks"].values():
        entry["hooks"][0] |= RELEASED["codex"][0]
    path.write_text(json.dumps(config))
    doctor = run("doctor")
    assert (doctor.code, "answered a test call" in doctor.out) == (0, True)
    run("init", "--host", "codex")
    assert path.read_text() == json.dumps(config)


@pytest.mark.parametrize("host", sorted(RELEASED))
def test_init_renews_the_first_releases_commands_where_they_stand(repo, run, host):
    run("init", "--host", host)
    path = repo / FILES[host]
    wanted = json.loads(path.read_text())
    for entries in wanted["hooks"].values():
        entries[0].get("hooks", entries)[0]["timeout"] = 77
        entries.append({"hooks": [{"type": "command", "command": "notify"}]})
    old = json.loads(json.dumps(wanted))
    for event, entries in old["hooks"].items():
        handler = entries[0].get("hooks", entries)[0]
        handler.pop("commandWindows", None)
        for key, command in RELEASED[host][0].items():
            handler[key] = re.sub(r"(hook copilot) \w+", rf"\1 {event}", command)
    path.write_text(json.dumps(old))

    doctor = run("doctor")
    run("init", "--host", host)

    assert (doctor.code, "work here, but are too old" in doctor.out) == (0, True)
    if host == "codex":  # Its POSIX command stays as it was, and so does Codex's trust in it.
        for entries in wanted["hooks"].values():
            entries[0]["hooks"][0] |= RELEASED[host][0]
    assert json.loads(path.read_text()) == wanted

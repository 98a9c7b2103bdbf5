"""The resident process: one for a project, never in the way, and never needed."""

import itertools
import json
import os
import shutil
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from support import BIN, PLAN, commit, eventually, git, swarmhooks, tick, write

from swarmhooks.service import launcher, wire

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="finds processes through /proc")
CALLS = itertools.count()


@pytest.fixture
def root(planned, monkeypatch):
    monkeypatch.delenv("SWARMHOOKS_NO_SERVICE")
    yield planned
    if planned.exists():
        swarmhooks("service", "stop", cwd=planned)


def payload(root, event, session="s", **fields):
    return {"session_id": session, "cwd": str(root), "hook_event_name": event, **fields}


def shell(root, event, command, **fields):
    call = {"tool_name": "Bash", "tool_input": {"command": command}, "tool_use_id": f"call-{next(CALLS)}"}
    return payload(root, event, **call, **fields)


def hook(root, body, **env):
    result = swarmhooks("hook", "claude-code", cwd=root, stdin=body, env=env)
    assert result.code == 0
    assert "failed" not in result.err
    return result.out


def status(root):
    return swarmhooks("service", "status", "--json", cwd=root).json


def running(root):
    hook(root, payload(root, "SessionStart", source="startup"))
    return status(root)["pid"]


def servers(root):
    found = []
    for process in Path("/proc").glob("[0-9]*"):
        try:
            words = (process / "cmdline").read_bytes().decode(errors="replace").split("\0")
        except OSError:
            continue
        if str(root) in words and any("service.server" in word for word in words):
            found.append(int(process.name))
    return found


def test_a_variable_that_says_no_does_not_keep_it_from_starting(root):
    hook(root, payload(root, "SessionStart", source="startup"), SWARMHOOKS_NO_SERVICE="false")
    assert status(root)["running"]


def test_it_starts_on_demand_serves_and_stops(root):
    assert status(root)["running"] is False
    pid = running(root)
    assert "deny" in hook(root, shell(root, "PreToolUse", "git push -f"))
    assert status(root)["events"] == 1
    assert servers(root) == [pid]
    assert swarmhooks("service", "stop", "--json", cwd=root).json == {"stopped": [pid]}
    assert servers(root) == []


def test_exactly_one_starts_when_32_hooks_race(root):
    starts = [payload(root, "SessionStart", f"s{n}", source="startup") for n in range(32)]
    with ThreadPoolExecutor(32) as pool:
        replies = list(pool.map(lambda body: hook(root, body), starts))
    assert all("Current task: 2.1" in reply for reply in replies)
    assert len(servers(root)) == 1


def test_replies_are_the_same_with_and_without_it(root, tmp_path):
    twin = tmp_path / "twin"
    shutil.copytree(root, twin)
    classes = "".join(f"class C{n}:\n    x = {n}\n" for n in range(5))

    def scenario(folder, **env):
        edit = {
            "tool_name": "Write",
            "tool_input": {"file_path": "a.py", "content": classes},
            "tool_use_id": "w",
        }
        yield hook(folder, payload(folder, "UserPromptSubmit", "other", prompt="hello"), **env)
        yield hook(folder, payload(folder, "SessionStart", source="startup"), **env)
        yield hook(folder, shell(folder, "PreToolUse", "git push --force"), **env)
        yield hook(folder, payload(folder, "PreToolUse", **edit), **env)
        write(folder / "a.py", classes)
        yield hook(folder, payload(folder, "PostToolUse", **edit), **env)
        tick(folder, "2.1")
        yield hook(folder, shell(folder, "PostToolUse", "ls"), **env)
        yield hook(folder, payload(folder, "PreCompact", trigger="auto"), **env)
        yield hook(folder, payload(folder, "SessionStart", source="compact"), **env)

    served = list(scenario(root))
    assert served == list(scenario(twin, SWARMHOOKS_NO_SERVICE="1"))
    assert "too-many-classes" in served[4]
    assert (status(root)["events"], status(twin)["running"]) == (7, False)


def test_a_socket_left_by_a_killed_process_is_replaced(root):
    pid = running(root)
    os.kill(pid, signal.SIGKILL)
    assert eventually(lambda: not servers(root))
    assert "deny" in hook(root, shell(root, "PreToolUse", "git push -f"))
    # A dying process loses its command line a moment before its lock.
    assert eventually(lambda: running(root) not in (None, pid))


def test_killed_mid_request_the_client_answers_and_nothing_happens_twice(root, tmp_path):
    """The lint command kills its parent the first time, which is well into the pipeline."""
    marker = tmp_path / "killed"
    script = f"[ -e {marker} ] || {{ touch {marker}; kill -9 $PPID; }}"
    lint = f'[[lint]]\nglob = "*.py"\ncommand = {json.dumps(["sh", "-c", script])}'
    config = f"dark_matter.every_tool_calls = 2\n{lint}"
    write(root / ".swarm/config.toml", config)
    write(root / ".swarm/dark-matter.md", "- [ ] a.py and b.sql change together\n")
    swarmhooks("trust", "--yes", cwd=root)
    running(root)
    classes = "".join(f"class C{n}:\n    x = {n}\n" for n in range(5))
    write(root / "a.py", classes)
    tick(root, "2.1")
    edit = {"tool_name": "Write", "tool_input": {"file_path": "a.py", "content": classes}, "tool_use_id": "w"}
    reply = hook(root, payload(root, "PostToolUse", **edit))
    assert marker.exists()
    assert reply.count("Current task: 2.2") == reply.count("too-many-classes") == 1
    assert "b.sql" not in reply
    assert "b.sql" in hook(root, shell(root, "PostToolUse", "ls"))


def test_a_hung_process_is_passed_over_and_replaced(root):
    pid = running(root)
    os.kill(pid, signal.SIGSTOP)
    try:
        tick(root, "2.1")
        assert "Current task: 2.2" in hook(root, shell(root, "PostToolUse", "ls"))
        assert hook(root, shell(root, "PostToolUse", "ls")) == ""
        assert status(root)["pid"] not in (None, pid)
    finally:
        os.kill(pid, signal.SIGCONT)
    assert eventually(lambda: pid not in servers(root))
    assert status(root)["running"]


def test_it_exits_when_idle(root):
    assert launcher.start(str(root), wire.socket_path(str(root)), idle_seconds=2)
    assert eventually(lambda: servers(root))
    assert eventually(lambda: not servers(root))
    assert not os.path.exists(wire.socket_path(str(root)))


def test_it_exits_when_its_project_is_deleted(root):
    running(root)
    root.rename(root.with_name("gone"))
    assert eventually(lambda: not servers(root))


def test_it_exits_when_the_installed_version_changes(root, tmp_path):
    install = tmp_path / "install"
    shutil.copytree(wire.PACKAGE, install / "swarmhooks")
    hook(root, payload(root, "SessionEnd"), PYTHONPATH=str(install))
    assert status(root)["running"]
    write(install / "swarmhooks/__init__.py", '__version__ = "99.0"\n')
    assert eventually(lambda: not servers(root))


def test_it_holds_none_of_the_hosts_pipes(root):
    reading, writing = os.pipe()
    body = json.dumps(payload(root, "SessionStart", source="startup")).encode()
    subprocess.run(
        [BIN / "swarmhooks", "hook", "claude-code"], input=body, capture_output=True, pass_fds=[writing]
    )
    os.close(writing)
    assert status(root)["running"]
    os.set_blocking(reading, False)
    assert os.read(reading, 1) == b""


def test_it_leaves_the_hosts_session(root):
    running(root)
    pid = status(root)["pid"]
    assert os.getsid(pid) == os.getpgid(pid) == pid


def test_one_agents_variables_never_apply_to_anothers(root):
    write(root / "other.md", "- [ ] Paint the shed\n")
    rule = '[[guard.commands]]\nprefix = "make"\ndecision = "deny"\nreason = "No."\nunless_env = "MAINTAINER"'
    write(root / ".swarm/config.toml", rule)
    special = {"SWARMHOOKS_PLAN": "other.md", "MAINTAINER": "1"}
    hook(root, payload(root, "SessionEnd"), **special)
    assert "Current task: 2.1" in hook(root, payload(root, "SessionStart", "b", source="startup"))
    assert "Paint the shed" in hook(root, payload(root, "SessionStart", "c", source="startup"), **special)
    assert "deny" in hook(root, shell(root, "PreToolUse", "make"))
    assert hook(root, shell(root, "PreToolUse", "make"), **special) == ""
    assert status(root)["events"] == 4


def test_only_its_user_can_reach_it(root):
    running(root)
    folder = Path(wire.socket_path(str(root))).parent.stat()
    assert (folder.st_uid, folder.st_mode & 0o777) == (os.getuid(), 0o700)


def test_a_long_path_with_odd_characters_works(root):
    deep = root.parent.joinpath(*['a long "näme" ' * 4 + "x"] * 6)
    write(deep / ".swarm/plan.md", PLAN)
    try:
        for session in "ab":
            body = payload(deep, "SessionStart", session, source="startup")
            assert "Current task: 2.1" in hook(root.parent, body)
        assert status(deep)["events"] == 1
    finally:
        swarmhooks("service", "stop", cwd=deep)


def test_a_worktree_shares_the_main_checkouts_process(root, tmp_path):
    git(root, "rm", "-rq", "--cached", ".swarm")
    write(root / ".gitignore", ".swarm/\n")
    commit(root)
    git(root, "worktree", "add", "-q", str(tmp_path / "side"))
    running(root)
    assert "Current task: 2.1" in hook(tmp_path / "side", payload(tmp_path / "side", "SessionStart", "w"))
    assert status(root)["events"] == 1


def test_a_plan_edited_in_an_editor_is_indexed_with_no_event_and_no_tracked_write(root):
    running(root)
    store = root / ".swarm/local/noted.jsonl"
    for lesson in ("Rebuild the title index after each migration", "Seed prices in cents, never as floats"):
        write(root / ".swarm/plan.md.swp", f"{PLAN}\n### Lessons Learned\n- {lesson}\n").replace(
            root / ".swarm/plan.md"
        )
        assert eventually(lambda lesson=lesson: store.exists() and lesson in store.read_text())
    assert not (root / ".swarm/knowledge.jsonl").exists()


def test_without_a_project_nothing_starts_or_is_written(tmp_path, home, monkeypatch):
    monkeypatch.delenv("SWARMHOOKS_NO_SERVICE")
    assert hook(tmp_path, shell(tmp_path, "PreToolUse", "git push -f")) == ""
    assert (servers(tmp_path), list(tmp_path.iterdir()), list(home.iterdir())) == ([], [], [])


def test_the_warm_client_imports_next_to_nothing(root):
    running(root)
    code = "import sys; sys.path.append(sys.argv[1])\n"
    code += "from swarmhooks.service.client import main; main(['claude-code'])"
    command = [sys.executable, "-I", "-S", "-X", "importtime", "-c", code, os.path.dirname(wire.PACKAGE)]
    body = json.dumps(shell(root, "PreToolUse", "git push -f"))
    done = subprocess.run(command, input=body, capture_output=True, text=True)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "deny" in done.stdout
    assert "swarmhooks.service.wire" in imported
    assert not imported & {"re", "json", "typing", "enum", "socket", "site", "swarmhooks.core.pipeline"}


def test_a_hook_in_another_sandbox_answers_for_itself(root):
    running(root)
    body = json.dumps(shell(root, "PreToolUse", "git push -f"))
    if not shutil.which("unshare") or subprocess.run(["unshare", "-rn", "true"]).returncode:
        pytest.skip("needs network namespaces")
    command = ["unshare", "-rn", BIN / "swarmhooks", "hook", "claude-code"]

    assert "deny" in subprocess.run(command, input=body, capture_output=True, text=True).stdout
    assert status(root)["events"] == 0


def test_a_stream_request_that_raises_still_gets_its_line(root, tmp_path):
    """As when swarmhooks is uninstalled under a running host."""
    shutil.copytree(wire.PACKAGE, tmp_path / "install/swarmhooks")
    with subprocess.Popen(
        [BIN / "swarmhooks", "hook", "opencode", "--stream"],
        cwd=tmp_path,
        env=os.environ | {"PYTHONPATH": str(tmp_path / "install")},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
    ) as stream:

        def ask(folder):
            request = {"id": 7, "event": "config", "payload": {"cwd": str(folder)}}
            print(json.dumps(request), file=stream.stdin, flush=True)
            return json.loads(next(line for line in stream.stdout if line.strip()))

        assert ask(tmp_path) == {"id": 7, "reply": {}}
        shutil.rmtree(tmp_path / "install")
        assert ask(root) == {"id": 7, "reply": None}

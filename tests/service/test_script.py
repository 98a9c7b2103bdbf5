"""`swarmhooks-hook` starts no Python where a resident process is ready, and keeps every guarantee."""

import itertools
import json
import os
import re
import shutil
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import pytest
from support import BIN, REPOSITORY, control, eventually, git, swarmhooks, tick, write

from swarmhooks.service import wire

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the quick path reads /proc")
CALLS = itertools.count()
FORCE_PUSH = {"tool_name": "Bash", "tool_input": {"command": "git push -f"}}
LS = {"tool_name": "Bash", "tool_input": {"command": "ls"}}


class Script:
    """A copy of the script, beside a `swarmhooks` that notes each start of Python."""

    def __init__(self, shell, folder, root):
        self.root, self._starts = root, write(folder / "starts", "")
        wrapper = f'#!/bin/sh\necho "$*" >>"{self._starts}"\nexec "{BIN}/swarmhooks" "$@"\n'
        write(folder / "swarmhooks", wrapper).chmod(0o755)
        self.argv = [*shell, shutil.copy(REPOSITORY / "scripts/swarmhooks-hook", folder), "claude-code"]

    def run(self, stdin, cwd=None, prefix=(), **env):
        self._starts.write_text("")
        options = {"cwd": cwd or self.root, "env": os.environ | env, "capture_output": True, "timeout": 60}
        return subprocess.run([*prefix, *self.argv], input=stdin, **options)

    def send(self, event, cwd=None, prefix=(), env=(), **fields):
        body = {"session_id": "s", "cwd": str(cwd or self.root), "hook_event_name": event}
        body |= {"tool_use_id": f"call-{next(CALLS)}", **fields}
        done = self.run(json.dumps(body, ensure_ascii=False).encode(), cwd, prefix, **dict(env))
        assert (done.returncode, done.stderr) == (0, b"")
        return done.stdout.decode()

    @property
    def python_starts(self):
        return self._starts.read_text().splitlines()

    def quickly(self, ask):
        """On a busy machine the script may lose patience, and that is no failure."""
        return eventually(
            lambda: [reply] if (reply := ask()) is not None and not self.python_starts else None
        )[0]

    def warm_up(self, cwd=None):
        self.quickly(lambda: self.send("PreToolUse", cwd, **LS))
        return self.status["pid"]

    @property
    def status(self):
        (only,) = control.status(self.root)
        return only

    @property
    def slots(self):
        return Path(wire.slots_folder(wire.socket_path(str(self.root))))


def installed(shell, tmp_path, root, monkeypatch):
    if not shutil.which(shell[0]):
        pytest.skip(f"needs {shell[0]}")
    monkeypatch.delenv("SWARMHOOKS_NO_SERVICE")
    yield Script(shell, tmp_path / "bin", root)
    control.stop(root)


@pytest.fixture(params=["dash", "bash --posix", "busybox sh"])
def script(request, tmp_path, planned, monkeypatch):
    yield from installed(request.param.split(), tmp_path, planned, monkeypatch)


@pytest.fixture
def sh(tmp_path, planned, monkeypatch):
    """For what the resident process decides, where the shell makes no difference."""
    yield from installed(["sh"], tmp_path, planned, monkeypatch)


def open_files(pid):
    for link in Path(f"/proc/{pid}/fd").iterdir():
        with suppress(OSError):
            yield os.readlink(link)


def with_lint(root, command):
    """Runs the command well into the pipeline, and returns the edit that makes it do so."""
    lint = f'[[lint]]\nglob = "*.py"\ncommand = {json.dumps(["sh", "-c", command])}'
    write(root / ".swarm/config.toml", lint)
    swarmhooks("trust", "--yes", cwd=root)
    write(root / "a.py", "x = 1\n")
    return {"tool_name": "Write", "tool_input": {"file_path": "a.py", "content": "x = 1\n"}}


def test_another_install_with_a_hard_link_to_the_script_is_not_served(sh, tmp_path):
    sh.warm_up()
    other = Script(["sh"], tmp_path / "other", sh.root)
    os.unlink(other.argv[1])
    os.link(sh.argv[1], other.argv[1])
    assert "deny" in other.send("PreToolUse", **FORCE_PUSH)
    assert "--script" in other.python_starts[0]


def test_the_callers_shell_options_change_nothing(script):
    script.warm_up()
    strict = {"SHELLOPTS": "allexport:errexit:noclobber:noglob:nounset"}
    assert "deny" in script.quickly(lambda: script.send("PreToolUse", env=strict, **FORCE_PUSH))


def test_text_and_the_environment_arrive_unchanged_with_no_python(script):
    words = "100%s \\n \\c | * $(touch owned) `x` 'ü' \"日本\" 🙂"
    rule = f"prefix = 'make'\ndecision = 'deny'\nunless_env = 'MAINTAINER'\nreason = '''{words}.'''"
    write(script.root / ".swarm/config.toml", f"[[guard.commands]]\n{rule}")
    script.warm_up()
    make = {"tool_name": "Bash", "tool_input": {"command": "make", "description": words * 5000}}

    reply = json.loads(script.quickly(lambda: script.send("PreToolUse", **make)))
    assert words in reply["hookSpecificOutput"]["permissionDecisionReason"]
    env = {"ODD": "a\nMAINTAINER=1", "MAINTAINER": "1"}
    assert script.quickly(lambda: script.send("PreToolUse", env=env, **make)) == ""
    assert "deny" in script.quickly(lambda: script.send("PreToolUse", env={"ODD": env["ODD"]}, **make))

    for bad in (b"", b"{", b"\xff\xfe[1]"):
        quick, slow = (
            script.quickly(lambda bad=bad: script.run(bad)),
            script.run(bad, SWARMHOOKS_NO_SERVICE="1"),
        )
        assert script.python_starts
        assert (quick.returncode, quick.stdout, quick.stderr) == (slow.returncode, slow.stdout, slow.stderr)
        assert b"payload" in quick.stderr


def test_the_callers_folder_is_used(sh):
    folder = write(sh.root / 'a "b" *ü/x', "").parent
    write(sh.root / ".swarm/config.toml", "[[guard.paths]]\nglob = 'a*/x'\ndeny = ['read']\nreason = 'No.'")
    body = {"session_id": "s", "hook_event_name": "PreToolUse", "tool_name": "Read"}
    body = json.dumps(body | {"tool_input": {"file_path": "x"}}).encode()
    assert b"deny" in sh.quickly(lambda: sh.run(body, folder)).stdout
    assert sh.quickly(lambda: sh.run(body)).stdout == b""


def test_a_process_killed_mid_request_or_before_it(script, tmp_path):
    edit = with_lint(script.root, f"mkdir {tmp_path}/killed 2>/dev/null && kill -9 $PPID; true")
    script.send("SessionStart", source="startup")
    first = script.warm_up()
    tick(script.root, "2.1")
    assert script.send("PostToolUse", **edit).count("Current task: 2.2") == 1
    assert (tmp_path / "killed").exists()
    assert "--request" in script.python_starts[0]

    second = script.warm_up()
    assert second != first
    os.kill(second, signal.SIGKILL)
    assert "deny" in script.send("PreToolUse", **FORCE_PUSH)
    assert script.warm_up() != second


def test_a_stalled_process_is_passed_over_and_never_runs_the_event(script):
    script.send("SessionStart", source="startup")
    pid = script.warm_up()
    os.kill(pid, signal.SIGSTOP)
    try:
        tick(script.root, "2.1")
        # More than a pipe holds, so that the script is stuck in writing.
        assert "Current task: 2.2" in script.send("PostToolUse", **LS, tool_response="x" * 200_000)
        successor = script.warm_up()
    finally:
        os.kill(pid, signal.SIGCONT)
    eventually(lambda: not control._is_running(pid))
    assert script.warm_up() == successor != pid
    assert (script.root / ".swarm/local/events.jsonl").read_text().count('"event_type":"PostToolUse"') == 1


def test_a_slow_event_runs_once_and_holds_up_no_check(script, tmp_path):
    runs, go_on = tmp_path / "runs", tmp_path / "go-on"
    edit = with_lint(script.root, f"echo >>{runs}; until [ -e {go_on} ]; do sleep 0.1; done; echo Odd; false")
    script.warm_up()
    with ThreadPoolExecutor() as pool:
        slow = pool.submit(script.send, "PostToolUse", **edit)
        eventually(lambda: runs.exists() and script.python_starts)
        assert "deny" in script.send("PreToolUse", session_id="other", **FORCE_PUSH)
        assert not slow.done()
        go_on.touch()
        assert "Odd" in slow.result()
    assert runs.read_text() == "\n"


def test_racing_hooks_each_get_their_own_reply(script):
    script.warm_up()
    with ThreadPoolExecutor(20) as pool:
        calls = [(FORCE_PUSH, LS)[n % 2] for n in range(20)]
        replies = pool.map(lambda call: script.send("PreToolUse", **call), calls)
        assert ["deny" in reply for reply in replies] == [call is FORCE_PUSH for call in calls]


@pytest.mark.parametrize("namespace", ["--net", "--mount", "--pid --fork --mount-proc"])
def test_a_hook_in_another_sandbox_answers_for_itself(sh, namespace):
    prefix = ["unshare", "-r", *namespace.split()]
    if not shutil.which("unshare") or subprocess.run([*prefix, "true"], capture_output=True).returncode:
        pytest.skip("needs namespaces")
    sh.warm_up()
    before = sh.status["events"]
    assert "deny" in sh.send("PreToolUse", prefix=prefix, **FORCE_PUSH)
    assert sh.status["events"] == before


def test_only_the_owner_can_use_a_slot_and_none_outlives_the_process(sh):
    sh.warm_up()
    assert eventually(lambda: {fifo.stat().st_mode for fifo in sh.slots.glob("*.in")}) == {0o10600}
    assert {reply.stat().st_mode for reply in sh.slots.glob("*.out")} == {0o100600}
    assert sh.slots.parent.stat().st_mode & 0o777 == 0o700
    control.stop(sh.root)
    assert not sh.slots.exists()


def test_nothing_is_sent_to_another_users_fifo(script):
    if os.getuid():
        pytest.skip("only root can give a file away")
    first = f"{script.warm_up()}-0000000000"
    write(script.slots / f"{first}.out", "")
    os.mkfifo(fifo := script.slots / f"{first}.in")
    os.chown(fifo, 12345, 12345)
    with open(os.open(fifo, os.O_RDWR | os.O_NONBLOCK), "rb", buffering=0) as listener:
        assert "deny" in script.send("PreToolUse", **FORCE_PUSH)
        assert (script.slots / f"{first}.claim").exists()
        assert listener.read() is None


def test_slots_come_back_after_killed_hooks_and_a_cleaned_folder(sh):
    pid = sh.warm_up()
    for fifo in sh.slots.glob("*.in"):
        fifo.with_suffix(".claim").touch()
    assert "deny" in sh.send("PreToolUse", **FORCE_PUSH)
    sh.warm_up()
    shutil.rmtree(sh.slots, ignore_errors=True)
    assert sh.warm_up() == pid


def test_all_worktrees_share_one_process_that_outlives_any_of_them(sh, tmp_path):
    first, second = tmp_path / "first", tmp_path / "second"
    for side in (first, second):
        git(sh.root, "worktree", "add", "-q", str(side))
    tick(second, "2.1")
    pid = sh.warm_up(first)
    assert sh.warm_up(second) == pid
    assert "Current task: 2.1" in sh.send("SessionStart", first, session_id="a", source="startup")
    assert "Current task: 2.2" in sh.send("SessionStart", second, session_id="b", source="startup")
    for folder in (sh.root, first, second):
        assert swarmhooks("service", "status", "--json", cwd=folder).json["pid"] == pid

    eventually(lambda: shutil.rmtree(first, ignore_errors=True) or not first.exists())
    git(sh.root, "worktree", "prune")
    eventually(lambda: sh.status["worktrees"] == [str(second)])
    databases = re.compile(rf"{re.escape(str(first))}/.*\.db")
    eventually(lambda: not any(databases.match(name) for name in open_files(pid)))
    assert not first.exists()
    git(sh.root, "worktree", "add", "-q", str(first), "first")
    assert "Current task: 2.1" in sh.send("SessionStart", first, session_id="a", source="startup")
    assert swarmhooks("service", "stop", "--json", cwd=sh.root).json == {"stopped": [pid]}


def test_a_worktree_in_a_sandbox_of_its_own_gets_its_own_process(sh, tmp_path):
    if not shutil.which("unshare") or subprocess.run(["unshare", "-rn", "true"]).returncode or os.getuid():
        pytest.skip("needs namespaces that keep the user's id")
    git(sh.root, "worktree", "add", "-q", str(side := tmp_path / "side"))
    sh.warm_up()
    assert "deny" in sh.send("PreToolUse", side, prefix=["unshare", "-rn"], **FORCE_PUSH)
    assert sorted(one["worktrees"] for one in control.status(side)) == [[str(sh.root)], [str(side)]]
    assert len(control.stop(sh.root)) == 2

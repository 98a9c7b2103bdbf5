"""What test_wine.py runs with Windows' own Python. Each test is a user's steps, through swarmhooks.exe."""

import ctypes
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from subprocess import PIPE
from urllib.request import ProxyHandler, Request, build_opener

import pytest
from distlib.scripts import ScriptMaker

from swarmhooks import Swarm
from swarmhooks.cli.app import main
from swarmhooks.service import pipes, wire
from swarmhooks.system.programs import find_program

CONFIG = """
[[guard.paths]]
glob = "migrations/**"
deny = ["write"]
reason = "Applied → frozen."
"""
PLAN = (
    "# Shop\r\n- [x] 1.1 Set up\r\n- [ ] 1.2 Add the café's basket → checkout\r\n- [ ] 1.3 Apply vouchers\r\n"
)
SLOPPY = "def pay(card):\n    try:\n        card.charge()\n    except Exception:\n        pass\n"


@pytest.fixture(scope="session")
def scripts(tmp_path_factory):
    """The launcher that pip would make."""
    folder = tmp_path_factory.mktemp("Scripts")
    maker = ScriptMaker(None, str(folder))
    maker.variants = {""}
    maker.make("swarmhooks = swarmhooks.__main__:main")
    return folder


@pytest.fixture(autouse=True)
def shop(tmp_path, scripts, monkeypatch):
    root = tmp_path / "Café shop"
    (root / ".swarm").mkdir(parents=True)
    (root / ".swarm/plan.md").write_bytes(PLAN.encode())
    (root / ".swarm/config.toml").write_bytes(CONFIG.encode())
    monkeypatch.chdir(root)
    monkeypatch.setenv("PATH", str(scripts), prepend=os.pathsep)
    monkeypatch.setenv("SWARMHOOKS_NO_SERVICE", "1")
    yield root
    errors = root / ".swarm/local/errors.log"
    logged = errors.read_text("utf-8").splitlines() if errors.exists() else []
    assert not [line for line in logged if "git cannot be run" not in line]  # Wine has none.


def swarmhooks(*args, stdin=None):
    argv = [find_program("swarmhooks"), *args]
    done = subprocess.run(argv, input=json.dumps(stdin).encode(), capture_output=True, timeout=120)
    assert done.returncode == 0, done.stdout + done.stderr
    assert b"Traceback" not in done.stderr
    return done.stdout.decode(errors="replace")


def call(shop, tool, event="PreToolUse", **arguments):
    return {"hook_event_name": event, "session_id": "s", "cwd": str(shop), "tool_name": tool} | {
        "tool_input": arguments
    }


def until(condition):
    deadline = time.monotonic() + 60
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.2)
    return found


def test_the_demo_leaves_nothing_behind(tmp_path, monkeypatch):
    (temporary := tmp_path / "temp").mkdir()
    monkeypatch.setenv("TEMP", str(temporary))
    monkeypatch.delenv("TMPDIR", raising=False)

    assert "run `swarmhooks init`" in swarmhooks("demo")
    assert not list(temporary.glob("swarmhooks-demo-*"))


def test_each_command(shop, tmp_path, capsys):
    assert ".qwen/settings.json" in swarmhooks("init", "--host", "qwen")
    assert "Add the caf" in swarmhooks("plan")
    assert "answered a test call" in swarmhooks("doctor")
    (shop / "pay.py").write_text(SLOPPY)
    wrong = []
    for line, status, expected in [
        ("context", 0, "basket"),
        ("claim 1.3 --agent one", 0, "1.3"),
        ("tasks", 0, "one"),
        ("status", 0, "1.3"),
        ("release 1.3", 0, "1.3"),
        ("handoff", 0, "handoff.md"),
        ("check", 2, "git"),
        ("coupling pay.py", 2, "git"),
        ("guard ls --json", 0, "decision"),
        ("lessons list --json", 0, "["),
        ("log --verify", 0, ""),
        ("report", 0, "report.html"),
        ("trust --json", 0, "{"),
        ("contract manifest codex", 0, "codex"),
        ("service status --json", 0, ""),
        (f"bundle codex {tmp_path / 'bundle'}", 0, "codex plugin"),
        ("approve --json", 0, "["),
        ("uninstall", 0, ".qwen"),
    ]:
        code, said = main(line.split()), capsys.readouterr()
        if code != status or expected not in said.out + said.err:
            wrong.append((line, code, said))
    assert not wrong


def test_a_declared_hook_runs_in_cmd(shop):
    hook = {"name": "mark", "events": ["before_tool_dispatch"]}
    handler = {"type": "command", "command": "echo ran> mark.txt"}
    (shop / "mark.json").write_text(json.dumps(hook | {"handler": handler}))

    swarmhooks("run", "PreToolUse", "--hooks", "mark.json", stdin=call(shop, "Bash", command="ls"))

    assert (shop / "mark.txt").read_text().strip() == "ran"


def test_serve(shop, monkeypatch):
    monkeypatch.setenv("SWARMHOOKS_TOKEN", token := os.urandom(16).hex())
    payload = json.dumps(call(shop, "Write", file_path="migrations/1.sql")).encode()
    headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}
    argv = [sys.executable, "-m", "swarmhooks", "serve", "--port", "0"]
    with subprocess.Popen(argv, stdin=PIPE, stdout=PIPE, stderr=subprocess.STDOUT, text=True) as server:
        try:
            address = next(filter(None, (re.search(r"http://127[\d.]+:\d+", line) for line in server.stdout)))
            request = Request(f"{address[0]}/hooks/claude-code", payload, headers)
            with build_opener(ProxyHandler({})).open(request, timeout=60) as reply:
                assert b"frozen" in reply.read()
        finally:
            server.kill()


def test_the_guard(shop):
    session, own = Swarm(shop).session("s"), Path(os.environ["LOCALAPPDATA"], "swarmhooks")
    in_git_bash = f"/{shop.drive[0].lower()}{shop.as_posix()[2:]}"
    for tool, text, rule in [
        ("bash", r"rm migrations\1.sql", "protected-path"),
        ("bash", f"rm '{in_git_bash}/migrations/1.sql'", "protected-path"),
        ("write", f"{in_git_bash}/migrations/1.sql", "protected-path"),
        ("write", rf"{str(shop).upper()}\MIGRATIONS\1.sql", "protected-path"),
        ("write", rf"\\?\{shop}\migrations\1.sql", "protected-path"),
        ("write", str(own / "config.toml"), "config-edit"),
        ("write", str(own / "projects/a/trust.json"), "self-approval"),
        ("bash", r"rm $env:LOCALAPPDATA\swarmhooks\projects\a\trust.json", "self-approval"),
        ("bash", "if (Test-Path a) { git status }", None),
        ("bash", r"Remove-Item -Recurse -Force .\node_modules", None),
        ("bash", r"Remove-Item -Recurse -Force $env:TEMP\scratch", None),
        ("bash", r"printf 'a\n' | grep -E '\w+' > notes.txt", None),
    ]:
        outcome = session.before_tool(tool, {"command" if tool == "bash" else "path": text})
        assert (outcome.rule or None) == rule, (text, outcome)
    for command in ("rm -rf /c/", r"rm -r -fo $HOME\Documents"):
        assert session.before_tool("bash", {"command": command}).decision != "none", command


def test_an_edit_warning(shop):
    arguments = {"file_path": str(shop / "pay.py"), "content": SLOPPY}
    swarmhooks("hook", "claude-code", stdin=call(shop, "Write", **arguments))
    (shop / "pay.py").write_text(SLOPPY)

    assert "pay.py:4" in swarmhooks(
        "hook", "claude-code", stdin=call(shop, "Write", "PostToolUse", **arguments)
    )


def test_concurrent_lesson_writes(shop):
    lessons = [
        "Round every price in cents before adding tax.",
        "The staging queue drops messages over one megabyte.",
        "Run migrations with the lock timeout set to five seconds.",
        "Vouchers expire at midnight in the buyer's time zone.",
    ]
    with ThreadPoolExecutor(len(lessons)) as pool:
        list(pool.map(lambda text: swarmhooks("lessons", "add", text), lessons))

    stored = (shop / ".swarm/knowledge.jsonl").read_text("utf-8").splitlines()
    assert sorted(json.loads(line)["lesson"] for line in stored) == sorted(lessons)


def test_opencode_swarms_shared_lessons(shop, tmp_path, monkeypatch):
    monkeypatch.setenv("LOCALAPPDATA", str(tmp_path))
    assert main(["lessons", "add", "Round every price in cents before adding tax."]) == 0
    lesson = json.loads((shop / ".swarm/knowledge.jsonl").read_text("utf-8"))

    assert main(["lessons", "promote", lesson["id"]]) == 0
    assert any(b"in cents" in file.read_bytes() for file in tmp_path.glob("opencode-swarm/Data/*.jsonl"))


def test_lessons_that_the_first_release_shared_are_taken_over(shop, tmp_path, monkeypatch, capsys):
    stored = (Path(__file__).parents[1] / "formats/0.1.0/shared-learnings.jsonl").read_bytes()
    (tmp_path / "old/opencode-swarm").mkdir(parents=True)
    (tmp_path / "old/opencode-swarm/shared-learnings.jsonl").write_bytes(stored)
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "old"))
    monkeypatch.setenv("LOCALAPPDATA", str(tmp_path / "new"))
    lesson = json.loads(stored)["lesson"]

    assert main(["lessons", "search", lesson]) == 0
    assert lesson in capsys.readouterr().out
    assert (tmp_path / "new/opencode-swarm/Data/shared-learnings.jsonl").read_bytes() == stored


def test_a_clones_own_git_is_not_found(shop, scripts):
    shutil.copy(scripts / "swarmhooks.exe", shop / "git.exe")

    assert shutil.which("git")
    assert find_program("git") is None


def test_a_closed_session_lets_its_project_be_deleted():
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, ".swarm").mkdir()
        Path(folder, ".git/objects").mkdir(parents=True)
        with Swarm(folder).session("s") as session:
            session.prompt("Add a basket to the shop.")
    assert not os.path.exists(folder)


def test_the_command_under_cmd(shop, scripts, monkeypatch):
    assert main(["init", "--host", "qwen"]) == 0
    command = json.loads((shop / ".qwen/settings.json").read_text())["hooks"]["PreToolUse"][0]["hooks"][0]
    payload = json.dumps(call(shop, "write_file", file_path="migrations/1.sql")).encode()
    monkeypatch.setenv("PATH", os.environ["PATH"].partition(os.pathsep)[2])

    def send():
        argv = [os.environ["COMSPEC"], "/d", "/s", "/c", command["command"]]
        return subprocess.run(argv, input=payload, capture_output=True, check=True)

    absent = send()
    assert not absent.stdout.strip() and b"unchecked" in absent.stderr
    shutil.copytree(scripts, shop / ".venv/Scripts")
    assert json.loads(send().stdout)["hookSpecificOutput"]["permissionDecision"] == "deny"


def test_the_resident_process(shop, monkeypatch):
    from swarmhooks.service import control

    def is_denied(number, content=""):
        payload = call(shop, "Write", file_path=f"migrations/{number}.sql", content=content)
        return "frozen" in swarmhooks("hook", "claude-code", stdin=payload)

    def can_be_moved():
        try:
            return (shop / ".swarm/local/state.db").rename(shop / "moved.db")
        except PermissionError:
            return None

    monkeypatch.delenv("SWARMHOOKS_NO_SERVICE")
    (shop / ".git/objects").mkdir(parents=True)  # Enough for the team's store to lie there.
    try:
        assert is_denied(0)
        (first,) = until(lambda: control.status(shop))
        with ThreadPoolExecutor(4) as pool:
            assert all(pool.map(is_denied, range(1, 5), ["", "", "", "x" * 300_000]))
        assert control.status(shop)[0]["events"] == 4
        assert rights(wire.socket_path(str(shop))).count("(") == 1
        until(can_be_moved).rename(shop / ".swarm/local/state.db")

        os.kill(first["pid"], 9)
        until(lambda: not pipes.is_running(first["pid"]))
        assert is_denied(5)
        (second,) = until(lambda: control.status(shop))
        with monkeypatch.context() as other_user, pytest.raises(PermissionError):
            path = wire.socket_path(str(shop))
            other_user.setattr(pipes, "owner", lambda: "S-1-5-21-1-2-3-500")
            wire.connect(path)
    finally:
        swarmhooks("service", "stop")
    assert not pipes.is_running(second["pid"])


def rights(path):
    """The pipe's access list, as text: one bracket for each who may open it."""
    security, descriptor, text = ctypes.WinDLL("advapi32"), ctypes.c_void_p(), ctypes.c_wchar_p()
    pipe = wire.connect(path)
    security.GetSecurityInfo(ctypes.c_void_p(pipe._handle), 6, 4, *[None] * 4, ctypes.byref(descriptor))
    pipe.close()
    security.ConvertSecurityDescriptorToStringSecurityDescriptorW(descriptor, 1, 4, ctypes.byref(text), None)
    return text.value

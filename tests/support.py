"""Helpers for tests: real files, real git and the installed command."""

import io
import json
import os
import subprocess
import sys
import time
from contextlib import redirect_stdout
from dataclasses import dataclass
from pathlib import Path
from types import SimpleNamespace

from fork_server import ForkServer

# Private ways in that many tests share. They come through here, so that moving one changes one line.
from swarmhooks.cli.app import main as main
from swarmhooks.core.project import open_project as open_project
from swarmhooks.hosts.dispatch import respond as respond
from swarmhooks.service import control as control
from swarmhooks.system.folders import project_state_dir as project_state_dir

REPOSITORY = Path(__file__).parent.parent
SHARED = REPOSITORY.parent / "shared"
BIN = Path(sys.executable).parent
_FORKS = ForkServer()


@dataclass
class Result:
    code: int
    out: str
    err: str

    @property
    def json(self):
        assert self.out, self.err
        return json.loads(self.out)


def swarmhooks(*args, cwd=None, stdin="", env=None, timeout=120, cold=False):
    """Runs the command in a process of its own. `stdin` is text, bytes or a JSON value; `env` adds variables.

    The process is a fork with the imports done. With `cold`, or with the resident process allowed, it is
    the installed script: for tests about start-up, imports, resource limits or hash seeds.
    """
    if not isinstance(stdin, str | bytes):
        stdin = json.dumps(stdin)
    stdin = stdin.encode() if isinstance(stdin, str) else stdin
    command = [str(word) for word in (BIN / "swarmhooks", *args)]
    env = {name: os.fspath(value) for name, value in (os.environ | (env or {})).items()}
    cold = cold or env.get("SWARMHOOKS_NO_SERVICE") != "1"
    done = None if cold else _FORKS.run(command, cwd, stdin, env, timeout)
    if done is None:
        done = subprocess.run(command, cwd=cwd, input=stdin, env=env, capture_output=True, timeout=timeout)
    return Result(done.returncode, done.stdout.decode(), done.stderr.decode())


def verify_log(root):
    """What `swarmhooks log --verify --json` says, with its keys as attributes."""
    with redirect_stdout(io.StringIO()) as printed:
        main(["log", "--verify", "--json", "--root", str(root)])
    return json.loads(printed.getvalue(), object_hook=lambda fields: SimpleNamespace(**fields))


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode() if isinstance(text, str) else text)
    return path


def git(root, *args):
    settings = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    settings += ["-c", "maintenance.auto=false"]
    return subprocess.run(
        ["git", *settings, *args], cwd=root, check=True, capture_output=True, text=True
    ).stdout


def commit(root, message="change"):
    git(root, "add", "-A")
    git(root, "commit", "-q", "--allow-empty", "-m", message)


def eventually(condition):
    """The condition's first true result. Fails after a minute."""
    deadline = time.monotonic() + 60
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return result


def agent_writes(session, path, text):
    """A write as an agent makes it through the Python API. Returns the outcome after the tool."""
    arguments = {"path": str(path), "content": text}
    session.before_tool("write", arguments)
    write(path, text)
    return session.after_tool("write", arguments, "ok")


def agent_runs(session, command, output="", failed=False):
    """Reports a shell command without running it."""
    session.before_tool("bash", {"command": command})
    return session.after_tool("bash", {"command": command}, output, failed=failed)


PLAN = """\
# Shop

## Phase 1: Storage
- [x] 1.1: Define the tables

## Phase 2: Search
- [ ] 2.1: Index titles in src/search.py
  - Fold accents before indexing
- [ ] 2.2: Rank results
- [BLOCKED] 2.3: Index photos - no OCR key
- [ ] 2.4: Highlight matches
"""


def tick(root, task_id):
    plan = root / ".swarm/plan.md"
    write(plan, plan.read_text().replace(f"- [ ] {task_id}", f"- [x] {task_id}"))

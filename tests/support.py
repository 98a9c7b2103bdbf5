"""Helpers for tests: real files, real git and the installed command."""

import json
import os
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

REPOSITORY = Path(__file__).parent.parent
SHARED = REPOSITORY.parent / "shared"
BIN = Path(sys.executable).parent


@dataclass
class Result:
    code: int
    out: str
    err: str

    @property
    def json(self):
        assert self.out, self.err
        return json.loads(self.out)


def swarmhooks(*args, cwd=None, stdin="", env=None, timeout=120):
    """Runs the installed command. `stdin` is text, bytes or a JSON value; `env` adds variables."""
    if not isinstance(stdin, str | bytes):
        stdin = json.dumps(stdin)
    done = subprocess.run(
        [BIN / "swarmhooks", *map(str, args)],
        cwd=cwd,
        input=stdin.encode() if isinstance(stdin, str) else stdin,
        env=os.environ | (env or {}),
        capture_output=True,
        timeout=timeout,
    )
    return Result(done.returncode, done.stdout.decode(), done.stderr.decode())


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode() if isinstance(text, str) else text)
    return path


def git(root, *args):
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    return subprocess.run(
        ["git", *identity, *args], cwd=root, check=True, capture_output=True, text=True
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

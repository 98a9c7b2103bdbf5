"""The faults that load.py injects. Each strikes, lasts a moment and is put right."""

import fcntl
import os
import shutil
import signal
import sqlite3
import subprocess
import time
from contextlib import closing, contextmanager

from swarmhooks.service import control

_LONGER_THAN_ANY_WAIT = 5


def prepare(root):
    """Makes a second branch, and returns a folder for PATH whose git can be swapped."""
    (folder := root.parent / "path").mkdir()
    (folder / "git").symlink_to(shutil.which("git"))
    _git(root, "switch", "-qc", "other")
    (root / ".swarm/plan.md").write_text("# Other\n\n- [ ] 9.1: Something else\n")
    _git(root, "commit", "-qm", "other", ".swarm/plan.md")
    _git(root, "switch", "-q", "-")
    return folder


def no_fault(root):
    pass


def kill_9(root):
    while not (running := control.status(root)):
        time.sleep(0.05)
    time.sleep(0.05)  # Not at the moment when it has just answered us.
    os.kill(running[0]["pid"], signal.SIGKILL)


def corrupt_state(root):
    for name in ("state.db", "state.db-wal"):
        with (root / ".swarm/local" / name).open("r+b") as file:
            file.write(b"garbage\n" * (os.fstat(file.fileno()).st_size // 8))


def deleted_state(root):
    (root / ".swarm/local/state.db").unlink()


def locked_state(root):
    with closing(sqlite3.connect(root / ".swarm/local/state.db", timeout=60)) as database:
        database.execute("BEGIN EXCLUSIVE")
        time.sleep(_LONGER_THAN_ANY_WAIT)


def locked_log(root):
    with (root / ".swarm/local/events.head").open("a") as head:
        fcntl.flock(head, fcntl.LOCK_EX)
        time.sleep(_LONGER_THAN_ANY_WAIT)


def half_written_plan(root):
    with _changed(root / ".swarm/plan.md", lambda text: text[: len(text) // 2].rstrip()):
        time.sleep(0.3)


def renamed_plan(root):
    plan = root / ".swarm/plan.md"
    backup = plan.rename(plan.with_name("plan.md~"))
    time.sleep(0.05)
    shutil.copy(backup, plan)


def merge_conflicts(root):
    for name in ("plan.md", "config.toml", "dark-matter.md"):
        with _changed(root / ".swarm" / name, lambda text: f"<<<<<<< HEAD\n{text}=======\n>>>>>>> other\n"):
            time.sleep(1)


def branch_switch(root):
    _git(root, "switch", "-q", "other")
    time.sleep(1)
    _git(root, "switch", "-q", "-")


def stale_lock(root):
    while subprocess.run(["mkdir", root / ".swarm.lock"], capture_output=True).returncode:
        time.sleep(0.01)


def hanging_git(root):
    link = root.parent / "path/git"
    real = link.readlink()
    link.unlink()
    link.write_text("#!/bin/sh\nexec sleep 70\n")
    link.chmod(0o755)
    time.sleep(_LONGER_THAN_ANY_WAIT)
    link.unlink()
    link.symlink_to(real)


@contextmanager
def _changed(path, change):
    """In place, as git and most editors write: for a moment the file is empty."""
    text = path.read_text()
    path.write_text(change(text))
    yield
    path.write_text(text)


def _git(root, *arguments):
    identity = ["-c", "user.name=bench", "-c", "user.email=bench@example.invalid"]
    subprocess.run(["git", *identity, *arguments], cwd=root, check=True)


_OTHERS = (
    corrupt_state,
    half_written_plan,
    locked_state,
    merge_conflicts,
    deleted_state,
    hanging_git,
    locked_log,
    branch_switch,
    stale_lock,
    renamed_plan,
)
SCHEDULE = [*_OTHERS[:5], kill_9, *_OTHERS[5:], *[kill_9] * 4] * 2
"""A kill lands wherever the resident process happens to be."""

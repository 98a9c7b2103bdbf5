"""Two OS users in one checkout."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest
from support import commit, git, swarmhooks, write

pytestmark = pytest.mark.skipif(os.name != "posix" or os.geteuid() != 0, reason="needs root to change user")

FIRST, SECOND, GROUP = 61001, 61002, 61000
# Python may be installed where only root can read it, so a rehearsal loads all that the work needs.
WORK = f"""
import os, subprocess, sys
from swarmhooks import Swarm
from swarmhooks.cli.app import main

def run(*arguments):
    try:
        assert not main(list(arguments))
    except SystemExit as stop:
        assert not stop.code, arguments

def work(root):
    os.chdir(root)
    session = Swarm(root).session(f"user{{uid}}")
    print(session.prompt(f"Prompt of {{uid}}").notices)
    session.close()
    run("lessons", "add", lesson)
    run("log", "--json")

rehearsal, root, home, uid, lesson = sys.argv[1:]
work(rehearsal)
print("FOR REAL", flush=True)
os.environ["HOME"] = home
os.umask(0o022)
os.setgroups([])
os.setgid({GROUP})
os.setuid(int(uid))
work(root)
status = subprocess.run(["git", "status"], capture_output=True, text=True)
assert not status.stderr and "local" not in status.stdout, status
"""


def test_each_user_has_their_own_state_and_log_and_both_add_lessons(project):
    lessons = {
        FIRST: "Run the migrations before seeding the shop",
        SECOND: "Fold accents before indexing titles",
    }
    with tempfile.TemporaryDirectory() as scratch:
        os.chmod(scratch, 0o755)
        root = Path(scratch, "shared")
        for folder in (root, project):
            write(folder / ".swarm/config.toml", 'disable = ["dark_matter"]\n')  # It would start Python.
        git(root, "init", "-q")
        commit(root)
        for folder in (root, root / ".swarm"):
            os.chown(folder, 0, GROUP)
            folder.chmod(0o2775)
        for uid, other in ((FIRST, SECOND), (SECOND, FIRST)) * 2:
            home = write(Path(scratch, str(uid), ".gitconfig"), f"[safe]\ndirectory = {root}\n").parent
            os.chown(home, uid, GROUP)
            arguments = map(str, (project, root, home, uid, lessons[uid]))
            done = subprocess.run([sys.executable, "-c", WORK, *arguments], capture_output=True, text=True)
            assert done.returncode == 0, done.stderr
            said = done.stdout.partition("FOR REAL\n")[2]
            assert said.startswith("()")
            assert f"Prompt of {uid}" in said and f"Prompt of {other}" not in said
        stores = {path.stat().st_uid: path.stat().st_mode & 0o777 for path in Path(scratch).rglob("state.db")}
        assert stores == {FIRST: 0o600, SECOND: 0o600}
        listed = swarmhooks("lessons", "list", cwd=root).out
        assert all(lesson in listed for lesson in lessons.values())

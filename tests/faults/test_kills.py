"""kill -9, and a log that is locked: what is lost is counted, and nothing else is harmed."""

import json
import os
import signal
import subprocess
import sys

import pytest
from evidence_support import log_of
from faults.team import NOTES, agents, locked_log, make_project, wait_for
from support import control, verify_log, write

from swarmhooks import Swarm

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="uses flock and SIGKILL")

# Dies at the given one of its changes to the project's files, which Python's audit events announce.
DYING = """
import os, sys
from swarmhooks import Swarm
root, left = sys.argv[1], int(sys.argv[2])
session = Swarm(root).session("dying")
def count(event, arguments):
    global left
    writes = event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR)
    if (writes or event in ("os.rename", "os.mkdir", "os.rmdir", "os.remove")) and root in str(arguments[0]):
        if (left := left - 1) < 0:
            os.kill(os.getpid(), 9)
sys.addaudithook(count)
session.after_tool("bash", {"command": "./learn.sh"})
"""


@pytest.fixture
def root(tmp_path):
    return make_project(tmp_path / "project")


def admitted(root):
    return sum(record["metadata"].get("records_lost", 0) for record in log_of(root))


def test_a_kill_at_each_step_of_storing_a_lesson_loses_none(root):
    bullets = []
    author = Swarm(root).session("dying")
    with agents(root, "api", count=1) as (agent,):
        for step in range(100):
            author.before_tool("bash", {"command": "./learn.sh"})
            bullets.append(f"Rebuild the cache before importing lib/part{step}.py in a test.")
            # Repeating the first one confirms it, which rewrites the store.
            write(
                root / ".swarm/context.md", NOTES + "".join(f"- {x}\n" for x in bullets + bullets[:1] * step)
            )
            died = subprocess.run([sys.executable, "-c", DYING, root, str(step)]).returncode
            if (root / ".swarm.lock").exists() and not (root / ".swarm/local/knowledge.holder").exists():
                os.utime(root / ".swarm.lock", (0, 0))  # Unsigned, it would take five seconds to go stale.
            author.after_tool("bash", {"command": "./learn.sh"})
            assert not agent.prompt().notices
            stored = map(json.loads, (root / ".swarm/knowledge.jsonl").read_text().splitlines())
            assert [record["lesson"] for record in stored] == bullets
            if not died:
                break
    assert 5 < step < 99
    assert not verify_log(root).breaks
    assert not [*root.glob(".swarm/.*.tmp"), *root.glob(".swarm.lock")]


def test_the_log_admits_a_record_that_a_killed_resident_process_owed(root):
    with agents(root, "resident", count=1) as (agent,):
        agent.start()
        pid = control.status(root)[0]["pid"]
        with locked_log(root):
            agent.before("Read", file_path="src/search.py")
            os.kill(pid, signal.SIGKILL)
        wait_for(lambda: not control.status(root))
        agent.prompt()
        agent.prompt()
    assert admitted(root) == 1


@pytest.mark.parametrize("is_locked", [False, True])
def test_a_debt_is_admitted_whole_and_once_where_no_resident_process_follows(root, is_locked):
    session = Swarm(root).session("s")
    session.prompt("Hello")
    write(root / ".swarm/local/events.owed", "000000000007")
    if is_locked:
        with locked_log(root):
            session.prompt("This record is lost too")
    session.prompt("Go on")
    session.prompt("And on")
    assert admitted(root) >= 8 if is_locked else admitted(root) == 7


@pytest.mark.parametrize("mode", ["process", "api"])
def test_the_log_admits_the_records_that_a_lock_kept_out(root, mode):
    with agents(root, mode, count=1) as (agent,):
        agent.start()
        with locked_log(root):
            for _ in range(3):
                agent.before("Read", file_path="src/search.py")
        agent.prompt()
    assert admitted(root) >= 3

"""A process may fork while its other threads are in the Python API."""

import os
import subprocess
import sys

import pytest
from support import write

pytestmark = pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")

START = """
import os, signal, threading, time
from swarmhooks import Kind, Swarm

def work(session):
    session.prompt("Index the titles")
    session.after_tool("read", {"path": "a.py"}, "x")
    outcome = session.before_tool("bash", {"command": "git push -f"})
    return outcome.decision == "deny" and not outcome.notices and "2.1" in session.system_transform()

def fork(child):
    if (pid := os.fork()) == 0:
        signal.alarm(60)
        os._exit(0 if child() else 1)
    return pid

def statuses(children):
    return {os.waitpid(pid, 0)[1] for pid in children}
"""
BUSY = """
swarm, done, results = Swarm("."), threading.Event(), set()

def busy(name):
    while not done.is_set():
        results.add(work(swarm.session(name)))

threads = [threading.Thread(target=busy, args=(name,)) for name in "abc"]
for thread in threads:
    thread.start()
children = []
for _ in range(8):
    time.sleep(0.02)
    children.append(fork(lambda: work(swarm.session("a")) and work(Swarm(".").session("own"))))
done.set()
for thread in threads:
    thread.join()
print(statuses(children), results)
"""
STUCK = """
entered, forked, parent = threading.Event(), threading.Event(), os.getpid()

def waits(event, scope):
    if event.kind is Kind.SESSION_START and os.getpid() == parent:
        entered.set()
        forked.wait()

session = Swarm(".", hooks=[waits]).session("a")
threading.Thread(target=work, args=(session,)).start()
entered.wait()
child = fork(lambda: work(session))
forked.set()
print(statuses([child]))
"""
IN_A_HOOK = """
found = set()
session = Swarm(".", hooks=[lambda event, scope: found.update(statuses([fork(lambda: True)]))]).session("a")
print(work(session), found)
"""
OPEN_FILES = """
def databases():
    paths = [os.path.realpath(f"/proc/self/fd/{number}") for number in os.listdir("/proc/self/fd")]
    return {os.path.basename(path) for path in paths if path.endswith(".db")}

session = Swarm(".").session("a")
work(session)
print({"lessons.db", "state.db"} <= databases(), statuses([fork(lambda: not databases())]), work(session))
"""


@pytest.fixture
def run(planned):
    write(planned / ".swarm/context.md", "## Lessons Learned\n- Fold accents before indexing any titles\n")

    def run(program):
        command = [sys.executable, "-W", "ignore::DeprecationWarning", "-c", START + program]
        done = subprocess.run(command, cwd=planned, capture_output=True, text=True, timeout=120)
        return (done.stdout + done.stderr).strip()

    return run


def test_children_of_a_busy_process_work_and_so_does_the_parent(run):
    assert run(BUSY) == "{0} {True}"


def test_a_hook_that_waits_for_the_fork_stops_neither(run):
    assert run(STUCK) == "{0}"


def test_a_hook_may_fork(run):
    assert run(IN_A_HOOK) == "True {0}"


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_a_child_inherits_no_database_connection(run):
    assert run(OPEN_FILES) == "True {0} True"

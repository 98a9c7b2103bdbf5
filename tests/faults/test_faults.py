"""Each fault strikes while two agents work. They get replies, the guard holds, the user hears once."""

import os
import shutil
import subprocess
import sys
import time
from contextlib import contextmanager
from functools import partial

import pytest
from faults.team import MODES, RULE, agents, held, learn, locked_log, make_project, rides_out, together
from support import BIN, PLAN, commit, git, write

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="uses flock and shell scripts")
every_mode = pytest.mark.parametrize("mode", MODES)


@pytest.fixture
def root(tmp_path):
    return make_project(tmp_path / "project")


@contextmanager
def corrupt_state(root):
    # Another process writes, since closing a file here would drop this one's SQLite locks.
    scribble = "for f in state.db*; do yes garbage | head -c 200000 | dd of=$f conv=notrunc status=none; done"
    subprocess.run(scribble, shell=True, cwd=root / ".swarm/local", check=True)
    yield


@contextmanager
def damaged_values(garbage, root):
    """What a scribble inside a page leaves: a sound structure, and values that cannot be read."""
    script = f'db = sqlite3.connect(sys.argv[1], timeout=30); db.execute("UPDATE state SET value={garbage}")'
    with held(f"{script}; db.commit()", root / ".swarm/local/state.db"):
        pass
    yield


@contextmanager
def deleted_state(root):
    (root / ".swarm/local/state.db").unlink()
    yield


@contextmanager
def deleted_local_folder(root):
    (root / ".swarm/local").rename(root.parent / "bin")
    yield


def locked_state(root):
    return held(
        "db = sqlite3.connect(sys.argv[1], timeout=30); db.execute('BEGIN EXCLUSIVE')",
        root / ".swarm/local/state.db",
    )


@contextmanager
def locked_store(root):
    with held(
        "f = open(sys.argv[1], 'a'); fcntl.flock(f, fcntl.LOCK_EX)", root / ".swarm/local/knowledge.queue"
    ):
        learn(root)
        yield


@contextmanager
def stale_locks(root):
    (root / ".swarm.lock").mkdir()
    os.utime(root / ".swarm.lock", (time.time() - 60,) * 2)
    write(root / ".git/index.lock", "")
    learn(root)
    yield


@contextmanager
def editors_rename(root):
    plan = root / ".swarm/plan.md"
    plan.rename(plan.with_name("plan.md~"))
    write(plan.with_name("4913"), PLAN).rename(plan)
    yield


@contextmanager
def branch_switch(root):
    git(root, "switch", "-qc", "other")
    write(root / ".swarm/plan.md", "# Other\n\n- [ ] 9.1: Something else\n")
    write(root / "src/search.py", "def search():\n    pass  # TODO\n")
    commit(root)
    yield
    git(root, "switch", "-q", "main")


@contextmanager
def in_conflict(name, root):
    path = root / ".swarm" / name
    before = path.read_text() if path.exists() else ""
    write(path, f"<<<<<<< HEAD\n{before}=======\n{before}>>>>>>> other\n")
    yield
    write(path, before) if before else path.unlink()


FAULTS = {
    "corrupt state": (corrupt_state, "state.db"),
    "values that are not JSON": (partial(damaged_values, "'garbage'"), "state.db"),
    "values that are not UTF-8": (partial(damaged_values, "CAST(x'ff' AS TEXT)"), "state.db"),
    "locked state": (locked_state, "state.db"),
    "deleted state": (deleted_state, "state.db"),
    "deleted local folder": (deleted_local_folder, None),
    "locked log": (locked_log, "events.jsonl"),
    "locked store": (locked_store, "lessons were not stored"),
    "stale locks": (stale_locks, None),
    "editor's rename": (editors_rename, None),
    "branch switch": (branch_switch, None),
}


@every_mode
@pytest.mark.parametrize("name", FAULTS)
def test_agents_ride_out(root, mode, name):
    rides_out(root, mode, *FAULTS[name])


CONFLICTS = ("plan.md", "plan.json", "context.md", "config.toml", "knowledge.jsonl", "dark-matter.md")


@pytest.mark.parametrize(("name", "mode"), list(zip(CONFLICTS, MODES * 2, strict=True)))
def test_agents_ride_out_a_merge_conflict(root, mode, name):
    write(root / ".swarm/config.toml", f"dark_matter.every_tool_calls = 1\n{RULE}")
    rides_out(root, mode, partial(in_conflict, name), name)


@every_mode
@pytest.mark.parametrize(
    ("script", "cause"), [(None, "git cannot be run"), ("exec sleep 70", "did not answer")]
)
def test_agents_ride_out_a_git_that_is_missing_or_hangs(root, mode, script, cause, tmp_path, monkeypatch):
    real, link = shutil.which("git"), tmp_path / "path/git"
    link.parent.mkdir()
    link.symlink_to(real)
    link.with_name("sleep").symlink_to(shutil.which("sleep"))
    monkeypatch.setenv("PATH", f"{BIN}{os.pathsep}{link.parent}")

    @contextmanager
    def broken_git(root):
        link.unlink()
        if script:
            write(link, f"#!/bin/sh\n{script}\n").chmod(0o755)
        yield
        link.unlink(missing_ok=True)
        link.symlink_to(real)

    rides_out(root, mode, broken_git, cause, late=mode == "resident")


@every_mode
@pytest.mark.parametrize("written", ["", PLAN[: PLAN.index("2.1") - 4]])
def test_a_half_written_plan_is_not_believed(root, mode, written):
    with agents(root, mode) as team:
        together(team, lambda agent: agent.start())
        plan = root / ".swarm/plan.md"
        for agent in team:
            with _being_written(write(plan, written)):
                assert not agent.prompt().context
        write(plan, PLAN)
        assert not team[0].prompt().context


@contextmanager
def _being_written(path):
    """Keeps the file's time fresh, as a slow writer would."""
    with subprocess.Popen(["sh", "-c", 'while touch "$0"; do sleep 0.1; done', path]) as writer:
        try:
            yield
        finally:
            writer.kill()


def test_rules_outlast_a_config_that_is_emptied_on_its_way_to_a_conflict(root):
    with agents(root, "api", count=1) as (agent,):
        agent.start()
        write(root / ".swarm/config.toml", "")
        agent.prompt()
        write(root / ".swarm/config.toml", f"<<<<<<< HEAD\n{RULE}=======\n>>>>>>> other\n")
        assert agent.before("Bash", command="make answers").decision == "deny"

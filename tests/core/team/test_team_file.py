"""team.db: where it lies, and what happens when it cannot be used."""

import shutil
import sqlite3

import pytest
from support import commit, git, open_project, write

from swarmhooks import Swarm
from swarmhooks.core.team.sqlite import SqliteStore
from swarmhooks.core.team.store import Agent, Unreachable

ANN = Agent("ann", "coder", "/a")


@pytest.mark.parametrize("committed", [True, False])
def test_worktrees_share_one_store_that_outlives_them_and_a_clean(tmp_path, committed):
    main, side = tmp_path / "main", tmp_path / "side"
    write(main / ".swarm/config.toml", "")
    write(main / ".gitignore", "" if committed else ".swarm/\n")
    git(main, "init", "-q")
    commit(main)
    git(main, "worktree", "add", "-qb", "topic", side)
    Swarm(side).session("ann", role="coder").prompt("Hello")
    git(main, "worktree", "remove", "--force", side)
    shutil.rmtree(main / ".swarm/local", ignore_errors=True)
    [agent] = open_project(main).team.agents()
    assert (agent.id, agent.role, agent.worktree, agent.branch) == ("ann", "coder", str(side), "topic")


def test_reading_creates_nothing(tmp_path):
    assert SqliteStore(lambda create: tmp_path / "team.db").claims() == {}
    assert not (tmp_path / "team.db").exists()


def test_a_newer_schema_grants_nothing_and_is_left_alone(tmp_path):
    path = tmp_path / "team.db"
    connection = sqlite3.connect(path)
    connection.execute("PRAGMA user_version=99")
    connection.close()
    before, store = path.read_bytes(), SqliteStore(lambda create: path)
    with pytest.raises(Unreachable, match="newer"):
        store.claim(["a"], ANN, 60)
    assert not store.post("note", "a", {}) and "newer" in store.problem
    assert path.read_bytes() == before


def test_a_corrupt_file_is_kept_and_a_new_one_begins(tmp_path):
    path = write(tmp_path / "team.db", "not a database" * 100)
    store = SqliteStore(lambda create: path)
    with pytest.raises(Unreachable, match="corrupt"):
        store.claim(["a"], ANN, 60)
    assert store.claim(["a"], ANN, 60)
    assert [kept.read_text()[:14] for kept in tmp_path.glob("team.db.damaged-*")] == ["not a database"]
    store.close()

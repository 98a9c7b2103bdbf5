"""Large and untidy projects: what stays on disk, and what is done while other agents are locked out."""

import sqlite3
import sys
import time
from contextlib import closing, contextmanager

import pytest
from support import PLAN, agent_writes, commit, eventually, git, open_project, swarmhooks, write

from swarmhooks import Swarm
from swarmhooks.core.project import Project
from swarmhooks.core.state import PROJECT, Key

SWALLOWS = "def load(path):\n    try:\n        return read(path)\n    except Exception:\n        pass\n"
MEGABYTE = 1_000_000


def source(name, size):
    return "".join(f"{name}_{number:06} = {number:6}\n" for number in range(size // (len(name) + 17)))


def fill(root, suffix, files, size, name="v"):
    for number in range(files):
        write(root / f"out/{number}.{suffix}", source(f"{name}{number}", size))


def start(root, name="one", **options):
    session = Swarm(root).session(name, **options)
    session.prompt("Go on")
    return session


def shell(session, effect=lambda: None):
    session.before_tool("bash", {"command": "python gen.py"})
    effect()
    return session.after_tool("bash", {"command": "python gen.py"}, "").context


def tick(session, root):
    plan = root / ".swarm/plan.md"
    return agent_writes(session, plan, plan.read_text().replace("[ ]", "[x]", 1)).context


def on_disk(root):
    return sum(path.stat().st_size for path in (root / ".swarm/local").glob("state.db*"))


def query(root, sql, *values):
    with closing(sqlite3.connect(root / ".swarm/local/state.db", isolation_level=None)) as database:
        return database.execute(sql, values).fetchall()


def texts_of(root, session):
    sql = "SELECT total(length(value)) FROM state WHERE area GLOB ? AND value LIKE '%\"text\":%'"
    return query(root, f"{sql} AND key GLOB 'edits:*'", f"session:{session}")[0][0]


@contextmanager
def calls_under_the_lock(root):
    """The number of Python calls that each transaction makes, with any process started as a million."""
    database, counts = open_project(root).database, [0]

    def count(frame, event, argument):
        if database._connection is not None and database._connection.in_transaction:
            counts[-1] += 1_000_000 if frame.f_code.co_name == "_execute_child" else event == "call"
        elif counts[-1]:
            counts.append(0)

    sys.setprofile(count)
    try:
        yield counts
    finally:
        sys.setprofile(None)


@pytest.mark.parametrize("is_tracked", [False, True])
@pytest.mark.parametrize(("suffix", "files", "size"), [("csv", 12, 900_000), ("py", 60, 200_000)])
def test_a_commands_output_is_not_kept_and_hides_no_source(planned, suffix, files, size, is_tracked):
    if is_tracked:
        fill(planned, suffix, files, size, "old")
        commit(planned)
    session = start(planned)
    shell(session, lambda: (fill(planned, suffix, files, size), write(planned / "z.py", SWALLOWS)))
    assert "swallowed-error at z.py:4" in tick(session, planned)
    assert on_disk(planned) < 3 * MEGABYTE


def test_no_heavy_work_is_done_under_the_lock(planned):
    write(planned / ".swarm/plan.md", PLAN + "".join(f"- [ ] 3.{n}: Step number {n}\n" for n in range(500)))
    with calls_under_the_lock(planned) as counts:
        session = start(planned)
        shell(session, lambda: fill(planned, "py", 3, 30_000))
        agent_writes(session, planned / "big.py", source("big", 30_000))
        assert "Rank results" in tick(session, planned)
        session.run_end()
        session.close()
        successor = Swarm(planned).session("two")
        successor.prompt("continue")
    assert "big.py" in successor.compacting()
    assert len(counts) > 20 and max(counts) < 500


def test_text_that_git_has_is_read_from_git(planned):
    text = SWALLOWS + source("old", 50_000)
    write(planned / "app.py", text)
    commit(planned)
    session = start(planned)
    session.before_tool("write", {"path": "app.py"})
    assert texts_of(planned, "one") == 0
    write(planned / "app.py", "x = load(1)  # noqa\n" + text)
    said = session.after_tool("write", {"path": "app.py"}, "ok").context
    assert "silenced-check at app.py:1" in said and "swallowed-error" not in said


def test_one_session_keeps_a_bounded_amount_of_text(planned):
    write(planned / ".swarm/config.toml", 'disable = ["slop"]\n')
    session = start(planned)
    for number in range(8):
        agent_writes(session, planned / f"{number}.py", source("v", 500_000))
    assert MEGABYTE < texts_of(planned, "one") < 2.2 * MEGABYTE


def test_subagents_that_ran_a_command_keep_nothing(planned):
    fill(planned, "py", 10, 90_000)
    parent = start(planned)
    parent.run_end()
    before = on_disk(planned)
    for number in range(3):
        child = start(planned, f"child{number}", parent=parent)
        shell(child)
        assert texts_of(planned, child.id) > MEGABYTE / 2
        child.close()
    assert texts_of(planned, "child*") == 0
    assert on_disk(planned) < before + 200_000


def test_a_resumed_session_hears_of_its_last_command(planned):
    session = start(planned)
    shell(session, lambda: write(planned / "new.py", SWALLOWS))
    session.close()
    resumed = Swarm(planned).session("one")
    assert "swallowed-error at new.py:4" in resumed.prompt("Go on").context + shell(resumed)


@pytest.mark.parametrize("can_shrink", [True, False])
def test_a_session_that_died_gives_its_space_back_and_is_blamed_for_nothing(planned, monkeypatch, can_shrink):
    fill(planned, "py", 10, 90_000)
    write(planned / "theirs.py", SWALLOWS)
    dead = start(planned, "dead")
    if not can_shrink:
        with closing(sqlite3.connect(planned / ".swarm/local/state.db")) as database:
            database.executescript("PRAGMA auto_vacuum=NONE; VACUUM")
        open_project(planned).database.close()
    start(planned, "soon")
    assert texts_of(planned, "dead") > MEGABYTE / 2
    monkeypatch.setattr(time, "time", lambda now=time.time: now() + 3600)
    start(planned, "later").close()
    assert texts_of(planned, "*") == 0 and on_disk(planned) < 300_000
    shell(dead, lambda: write(planned / "theirs.py", SWALLOWS + "x = 1\n"))
    assert "swallowed-error" not in tick(dead, planned)


def test_a_large_file_of_an_earlier_release_shrinks(planned):
    path = write(planned / ".swarm/local/state.db", "")
    with closing(sqlite3.connect(path, isolation_level=None)) as old:
        old.execute(f"PRAGMA application_id={path.stat().st_ino % (2**31 - 1) + 1}")
        old.execute("CREATE TABLE state (area TEXT, key TEXT, value TEXT, UNIQUE (area, key))")
        rows = [(f"edits:0:seen:{n}.csv", f'["{"1,2 " * 200_000}",false]') for n in range(10)]
        rows += [("slop:period:tally", f'{{"lines":{{"{"a" * MEGABYTE}":1}}}}'), ("prompt", '"Keep me"')]
        old.executemany("INSERT INTO state VALUES ('session:old', ?, ?)", rows)
    start(planned)
    assert on_disk(planned) < MEGABYTE
    assert query(planned, "SELECT value FROM state WHERE area='session:old' AND key='prompt'") == [
        ('"Keep me"',)
    ]


def test_in_a_vast_checkout_a_ticks_findings_follow_and_count_for_no_later_task(planned):
    empty = git(planned, "hash-object", "-w", "/dev/null").strip()
    for block in range(10):
        names = (f"100644,{empty},{'n' * 200}/{block}-{number}" for number in range(400))
        git(planned, "update-index", "--add", *(word for name in names for word in ("--cacheinfo", name)))
    git(planned, "add", write(planned / "tests/test_user_store.py", "def test_it():\n    assert load()\n"))
    git(planned, "commit", "-qm", "many")
    session = start(planned)
    eventually(lambda: query(planned, "SELECT 1 FROM state WHERE key GLOB 'edits:*:checkout'"))
    shell(session, lambda: write(planned / "new.py", SWALLOWS + source("v", 9000)))
    agent_writes(session, planned / "src/user_store.py", "a = 1\n")
    said = tick(session, planned)
    assert "swallowed-error" not in said and "tests/test_user_store.py" in said
    eventually(lambda: query(planned, "SELECT 1 FROM state WHERE key GLOB 'edits:*:held'"))
    said = shell(session)
    assert "swallowed-error at new.py:4" in said and "oversized-diff" not in said


def test_a_secret_is_masked_when_it_joins_text_that_was_clean(planned):
    session, text = start(planned), "a = 1\n\nb = 2\n\nc = 3\n"
    agent_writes(session, planned / "app.py", text)
    agent_writes(session, planned / "app.py", text.replace("b = 2", 'password = "hunter2x9"'))
    stored = str(query(planned, "SELECT value FROM state WHERE key GLOB 'edits:*app.py'"))
    assert "password" in stored and "hunter2x9" not in stored


def test_status_adds_up_as_the_whole_log_does_while_it_grows_rotates_and_is_deleted(planned, home):
    write(home / ".config/swarmhooks/config.toml", "evidence.max_megabytes = 1\n")
    local, sent = planned / ".swarm/local", []

    def figures():
        status = swarmhooks("status", "--json", cwd=planned).json
        return status["budget"], status["warnings"], [agent["tokens"] for agent in status["agents"]]

    for turn in range(3):
        session = start(planned, f"agent{turn}")
        agent_writes(session, planned / f"{turn}.py", SWALLOWS)
        for number in range(40):
            session.before_tool("bash", {"command": f"echo {number} {'word ' * 200}"})
        sent.append(figures())
    assert list(local.glob("events.0*.jsonl"))
    assert sent[0][0]["sent"] < sent[1][0]["sent"] < sent[2][0]["sent"] and len(sent[2][1]) == 3
    query(planned, "DELETE FROM state WHERE key GLOB 'log-sums:*'")
    assert figures() == sent[2]
    for path in local.glob("events.*"):
        path.unlink()
    assert figures()[0]["sent"] == 0


def test_an_update_that_another_writer_overtakes_loses_nothing(planned):
    key = Key("numbers", list[int], PROJECT, __name__)
    ours, theirs = (Project(planned).shared for _ in range(2))
    intruders = [2, 1]

    def append(known):
        if intruders:
            theirs[key] = [*known, intruders.pop()]
        return [*known, 3]

    assert ours.update(key, append) == [1, 2, 3] == Project(planned).shared[key]

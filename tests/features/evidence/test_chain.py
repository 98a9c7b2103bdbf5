import hashlib
import json
import os
import random
import shutil
import signal
import subprocess
import sys
import time
from collections import Counter

import pytest
from evidence_support import log_files
from hypothesis import given
from hypothesis import strategies as st
from support import verify_log

from swarmhooks import Swarm
from swarmhooks.system.locks import locked

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs fork and resource limits")

WRITERS = """
import os, sys
from swarmhooks import Swarm
root, writers, events = sys.argv[1], int(sys.argv[2]), int(sys.argv[3])
from swarmhooks.core.project import open_project
Swarm(root).session("imports").after_tool("read", {"path": "a"})
import swarmhooks.features.guard.hook
open_project(root).database.close()
children = []
for writer in range(writers):
    if pid := os.fork():
        children.append(pid)
        continue
    session = Swarm(root).session(f"agent-{writer}")
    for number in range(events):
        session.before_tool("read", {"path": f"{number}.txt", "note": "x" * 900})
    os._exit(0)
sys.exit(any(os.waitpid(pid, 0)[1] for pid in children))
"""

APPENDER = """
import sys
from pathlib import Path
from swarmhooks.features.evidence.chain import Chain
from swarmhooks.core.envelope import envelope
chain = Chain(Path(sys.argv[1]))
while True:
    chain.append([envelope("Filler", {"text": "x" * 9000}) for _ in range(2)], 256 * 1024)
    print(flush=True)
"""

FULL_DISK = """
import resource, signal, sys
from swarmhooks import Swarm
signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
session = Swarm(sys.argv[1]).session("full")
session.prompt("before")
size = (Swarm(sys.argv[1])._project.local / "events.jsonl").stat().st_size
resource.setrlimit(resource.RLIMIT_FSIZE, (size + 100, resource.RLIM_INFINITY))
notices = [notice for _ in range(3) for notice in session.prompt("lost").notices if "events.jsonl" in notice]
print(len(notices), session.before_tool("write", {"path": "secret/a", "content": ""}).decision)
"""


@pytest.fixture
def local(project):
    return project / ".swarm/local"


@pytest.fixture
def lines(session, local):
    """A log of eight records, as a list that `rewrite` puts back."""
    for number in range(7):
        session.prompt(f"prompt {number}")
    lines = (local / "events.jsonl").read_bytes().splitlines(keepends=True)
    assert len(lines) == 8
    return lines


@pytest.fixture
def rotated(session, configure):
    configure("evidence.max_megabytes = 1")
    for number in range(330):
        session.prompt(f"{number} " + "word " * 700)


def rewrite(local, lines):
    (local / "events.jsonl").write_bytes(b"".join(lines))


def rehashed(line):
    covered = line.rpartition(b',"hash":"')[0]
    return covered + b',"hash":"' + hashlib.sha256(covered).hexdigest().encode() + b'"}}}\n'


def verify(local):
    return verify_log(local.parents[1])


def first_break(local):
    found = verify(local).breaks[0]
    return found.fault, found.seq


def test_the_documented_recipe_gives_each_hash(lines):
    assert [rehashed(line) for line in lines] == lines
    links = [json.loads(line)["annotations"]["chain"] for line in lines]
    assert [link["prev"] for link in links] == ["0" * 64, *(link["hash"] for link in links[:-1])]


TAMPERING = {
    "changed": (lambda x: [*x[:3], x[3].replace(b"prompt 2", b"prompt 9"), *x[4:]], "changed", 4),
    "first changed": (lambda x: [x[0].replace(b"coder", b"other"), *x[1:]], "changed", 1),
    "last changed": (lambda x: [*x[:7], x[7].replace(b"prompt 6", b"prompt 9")], "changed", 8),
    "rehashed": (lambda x: [*x[:3], rehashed(x[3].replace(b"prompt 2", b"p")), *x[4:]], "changed", 4),
    "last rehashed": (lambda x: [*x[:7], rehashed(x[7].replace(b"prompt 6", b"p"))], "changed", 8),
    "reformatted": (lambda x: [*x[:3], json.dumps(json.loads(x[3])).encode() + b"\n", *x[4:]], "changed", 4),
    "removed": (lambda x: x[:3] + x[5:], "removed", 4),
    "first removed": (lambda x: x[1:], "removed", 1),
    "last removed": (lambda x: x[:-1], "removed", 8),
    "emptied": (lambda x: [], "removed", 1),
    "cut mid-record": (lambda x: [*x[:7], x[7][:50]], "changed", 8),
    "swapped": (lambda x: [*x[:3], x[4], x[3], *x[5:]], "reordered", 4),
    "first two swapped": (lambda x: [x[1], x[0], *x[2:]], "reordered", 1),
    "moved to the end": (lambda x: [*x[:2], *x[3:], x[2]], "reordered", 3),
    "duplicated": (lambda x: [*x[:4], x[3], *x[4:]], "inserted", 4),
    "foreign line": (lambda x: [*x[:4], b'{"event_type":"HumanDecision"}\n', *x[4:]], "inserted", 4),
    "foreign last line": (lambda x: [*x, b'{"event_type":"HumanDecision"}\n'], "inserted", 8),
}


@pytest.mark.parametrize("name", TAMPERING)
def test_tampering_is_named_and_later_events_do_not_heal_it(name, lines, local, session):
    change, fault, seq = TAMPERING[name]
    rewrite(local, change(lines))
    assert first_break(local) == (fault, seq)
    session.prompt("later")
    assert first_break(local) == (fault, seq)


def test_any_changed_byte_is_caught(lines, local):
    content = b"".join(lines)

    @given(st.integers(0, len(content) - 1), st.integers(1, 255))
    def check(place, flip):
        rewrite(local, [content[:place], bytes([content[place] ^ flip]), content[place + 1 :]])
        assert verify(local).breaks or content[place] ^ flip == ord("\r")

    check()


def test_the_command_exits_1_and_names_the_record(lines, local, cli):
    assert "records 1 to 8" in cli("log", "--verify").out
    rewrite(local, TAMPERING["changed"][0](lines))
    result = cli("log", "--verify")
    assert result.code == 1
    assert result.out == f"events.jsonl:4: record 4 was changed (event {json.loads(lines[3])['event_id']})\n"
    assert cli("log", "--verify", "--json").json["ok"] is False


def test_other_line_ends_are_no_tampering(lines, local, session):
    rewrite(local, [b"\xef\xbb\xbf", b"".join(lines).replace(b"\n", b"\r\n").rstrip()])
    assert not verify(local).breaks
    session.prompt("later")
    assert (verify(local).breaks, verify(local).records) == ([], 9)


def test_only_an_anchor_shows_that_the_whole_log_was_replaced(lines, local, session, cli):
    anchor = verify(local).head
    session.prompt("later")
    assert cli("log", "--anchor", anchor).code == 0
    shutil.rmtree(local)
    session.prompt("a new log")
    assert not verify(local).breaks
    assert cli("log", "--anchor", anchor).code == 1


def test_a_lost_head_fails_until_the_log_has_admitted_it(lines, local, session):
    (local / "events.head").unlink()
    assert first_break(local) == ("unanchored", 9)
    session.prompt("later")
    verdict = verify(local)
    assert not verdict.breaks and "events.head was lost" in verdict.notes[0]


def test_a_torn_last_line_is_cleared(lines, local, session):
    rewrite(local, [*lines, lines[0][:70]])
    assert not verify(local).breaks
    session.prompt("later")
    verdict = verify(local)
    assert (verdict.breaks, verdict.notes, verdict.records) == ([], [], 9)


def test_the_chain_does_not_depend_on_state_db(lines, local, session):
    (local / "state.db").unlink()
    session.prompt("later")
    assert (verify(local).breaks, verify(local).records) == ([], 10)  # One notes the deletion.


def test_rotation_keeps_the_stated_size_and_seals_each_file(rotated, project, local):
    files = log_files(project)
    assert 0.7 * 2**20 < sum(path.stat().st_size for path in files) <= 2**20
    verdict = verify(local)
    assert not verdict.breaks and verdict.first > 1
    for path in files[:-1]:
        *_, before, seal = map(json.loads, path.read_bytes().splitlines())
        assert seal["event_type"] == "EvidenceSeal"
        assert seal["metadata"]["hash"] == f"sha256:{before['annotations']['chain']['hash']}"
        assert seal["metadata"]["retention"]["max_bytes"] == 2**20


def test_removing_any_file_or_the_oldest_record_is_caught(rotated, project, local):
    for path in log_files(project):
        content = path.read_bytes()
        first = json.loads(content.splitlines()[0])["annotations"]["chain"]["seq"]
        path.unlink()
        assert first_break(local) == ("removed", first)
        path.write_bytes(content.partition(b"\n")[2])
        assert first_break(local) == ("removed", first)
        path.write_bytes(content)


@posix_only
def test_32_processes_leave_one_chain_with_every_record(project, local, log, configure):
    configure("evidence.max_megabytes = 4")
    subprocess.run([sys.executable, "-c", WRITERS, project, "32", "25"], check=True)
    verdict = verify(local)
    assert (verdict.breaks, verdict.notes) == ([], [])
    assert len(log_files(project)) > 1
    assert Counter(one["session_id"] for one in log("PreToolUse")) == {f"agent-{n}": 25 for n in range(32)}


def test_a_writer_killed_at_any_point_leaves_a_sound_chain(local):
    local.mkdir(exist_ok=True)
    pauses = random.Random(1)
    for _ in range(25):
        with subprocess.Popen([sys.executable, "-c", APPENDER, local], stdout=subprocess.PIPE) as writer:
            writer.stdout.readline()
            time.sleep(pauses.random() / 100)
            writer.kill()
        assert verify(local).breaks == []
    assert verify(local).first > 1


@posix_only
def test_a_full_disk_stops_no_agent_and_the_log_admits_the_gap(project, local, session, configure, log):
    configure("[[guard.paths]]", 'glob = "secret/**"')
    # Larger than state.db, so that the limit on file size hits the log alone.
    for _ in range(250):
        session.before_tool("read", {"path": "a", "one": "x" * 4000, "two": "y" * 4000, "three": "z" * 4000})
    (local / "state.db").unlink()
    done = subprocess.run([sys.executable, "-c", FULL_DISK, project], capture_output=True, text=True)
    assert done.stdout == "1 deny\n", done.stderr
    assert not verify(local).breaks
    session.prompt("after")
    assert [one["metadata"].get("records_lost") for one in log("ErrorOccurred")][-1:] == [5]
    assert not verify(local).breaks


def test_a_stuck_lock_holder_costs_only_the_record(lines, local, session, log):
    with locked(str(local / "events.head")):
        assert "another process holds" in session.prompt("lost").notices[0]
    session.prompt("after")
    assert log("ErrorOccurred")[0]["metadata"]["records_lost"] == 1
    assert not verify(local).breaks


@posix_only
def test_a_link_in_a_clone_does_not_lead_the_log_outside(project, local, tmp_path, cli):
    outside = tmp_path / "outside"
    outside.write_text("mine")
    local.mkdir()
    os.symlink(outside, local / "events.jsonl")
    Swarm(project).session("run").prompt("hello")
    assert outside.read_text() == "mine"
    assert "hello" in cli("log").out


@posix_only
def test_records_from_a_time_when_the_folder_was_unusable_are_found(lines, local, project, cli):
    os.symlink("elsewhere", local / "link")
    prompt = {"hook_event_name": "UserPromptSubmit", "session_id": "s", "prompt": "meanwhile"}
    cli("hook", "codex", stdin=prompt)
    rewrite(local, lines[:-1])
    assert "record 8 was removed" in cli("log", "--verify").out
    (local / "link").unlink()
    assert "meanwhile" in cli("log").out


def test_follow_prints_each_new_record_once_across_rotations(project, session, configure):
    configure("evidence.max_megabytes = 1")
    session.prompt("0")
    command = ["swarmhooks", "log", "--follow", "--json", "--type", "userpromptsubmit"]
    with subprocess.Popen(command, cwd=project, stdout=subprocess.PIPE) as follower:
        try:
            seen = [json.loads(follower.stdout.readline())]
            for number in range(1, 80):
                session.prompt(f"{number} " + "word " * 700)
            seen += [json.loads(follower.stdout.readline()) for _ in range(79)]
        finally:
            follower.send_signal(signal.SIGTERM)
    assert [int(one["tool_input"]["prompt"].split()[0]) for one in seen] == list(range(80))
    assert len(log_files(project)) > 2

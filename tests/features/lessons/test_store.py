import json
import os
import shutil
import signal
import sqlite3
import subprocess
import sys
import threading
import time
from contextlib import closing

import pytest
from support import commit, git, swarmhooks, write

LESSON = "Run the migrations before starting the API."
OTHER = "Pin the base image by its digest."
# The command's own entry point, without paying for a new interpreter for each lesson.
ADDER = """
import sys
from swarmhooks.cli.app import main
for number in range(int(sys.argv[2])):
    main(["lessons", "add", f"Writer {sys.argv[1]} learned fact {number}."])
    sys.stdout.flush()
"""


def statuses(cli):
    return {lesson["lesson"]: lesson["status"] for lesson in cli("lessons", "list", "--json").json}


def test_add_confirms_a_repeat_and_refuses_what_cannot_be_a_lesson(knowledge, cli):
    assert cli("lessons", "add", f"- {LESSON}", "--json").json["result"] == "added"
    assert cli("lessons", "add", LESSON[:-1], "--json").json["result"] == "confirmed"
    assert "may contradict" in cli("lessons", "add", "Never run the migrations before starting the API.").err
    assert cli("lessons", "add", "本番ではログを圧縮する。").code == 0
    refused = cli("lessons", "add", "😀" * 141)
    assert (refused.code, refused.err.count("\n")) == (2, 1) and "at most 280" in refused.err
    assert len(knowledge.texts()) == 3


def test_an_ambiguous_retraction_lists_the_candidates(knowledge, cli):
    knowledge.seed("Do not edit api/client.ts by hand.", "Do not edit api/schema.ts by hand.")
    result = cli("lessons", "retract", "do not edit")
    assert result.code == 2 and "L001" in result.err and "L002" in result.err
    assert len(knowledge.texts()) == 2


def test_lines_we_do_not_understand_keep_their_bytes(knowledge):
    strange = b'\xef\xbb\xbf[1, 2]\r\n{"id":"x","kind":"future"}\r\ncaf\xe9\r\n\r\n'
    known = json.dumps({"id": "a", "lesson": LESSON, "later": {"n": [1.5]}}).encode() + b"\r\n"
    torn = b'{"id":"b","lesson":"Half a \xe2\x82'
    write(knowledge.path(), strange + known + torn)
    outcome = knowledge.notice()
    knowledge.note(LESSON, OTHER)
    content = knowledge.path().read_bytes()
    confirmed, kept, added = content.removeprefix(strange).splitlines()
    assert json.loads(confirmed)["later"] == {"n": [1.5]} and json.loads(confirmed)["confirmed_by"]
    assert (kept, json.loads(added)["lesson"]) == (torn, OTHER)
    assert "knowledge.jsonl:1" in outcome.notices[0]


def test_a_record_that_another_tool_appended_to_a_torn_line_is_read(knowledge):
    write(knowledge.path(), '{"id":"b","less' + json.dumps({"id": "a", "lesson": LESSON}) + "\n")
    assert LESSON in knowledge.brief("Speed up the migrations")
    knowledge.note("RETRACT: a")
    assert knowledge.path().read_text() == '{"id":"b","less\n'


def test_a_store_in_utf_16_is_named_and_left_alone(knowledge, cli):
    content = json.dumps({"id": "a", "lesson": LESSON}).encode("utf-16")
    write(knowledge.path(), content)
    result = cli("lessons", "add", OTHER)
    assert result.code == 2 and "knowledge.jsonl is not UTF-8" in result.err
    assert knowledge.path().read_bytes() == content


def test_a_real_store_keeps_every_field(knowledge, shared, cli):
    shutil.copy(next(shared.glob("samples/swarm/*/.swarm/knowledge.jsonl")), knowledge.path())
    knowledge.path().chmod(0o644)
    before = knowledge.records()
    knowledge.note(OTHER, before[0]["lesson"], f"RETRACT: {before[-1]['id']}")
    after = {record["id"]: record for record in knowledge.records() + knowledge.records("quarantined")}
    changing = {"updated_at", "confirmed_by", "confidence", "status"}
    for record in before:
        assert after[record["id"]].keys() >= record.keys()
        assert all(after[record["id"]][key] == record[key] for key in record.keys() - changing)
    assert after[before[0]["id"]]["confirmed_by"] and after[before[-1]["id"]]["status"] == "quarantined"
    assert statuses(cli)[OTHER] == "candidate"


def test_the_lock_of_opencode_swarm_is_waited_for_and_a_stale_one_taken_over(knowledge, project):
    lock = project / ".swarm.lock"
    lock.mkdir()
    assert "holds .swarm.lock" in knowledge.note(LESSON).notices[0]
    assert knowledge.texts() == []
    os.utime(lock, (time.time() - 6,) * 2)
    knowledge.session().run_end()
    assert knowledge.texts() == [LESSON] and not lock.exists()
    lock.mkdir()
    threading.Timer(0.2, lock.rmdir).start()
    knowledge.note(LESSON, OTHER)
    assert knowledge.texts() == [LESSON, OTHER]


@pytest.mark.skipif(sys.platform == "win32", reason="needs SIGKILL")
def test_racing_and_killed_writers_lose_no_acknowledged_lesson(project, cli):
    writers = [
        subprocess.Popen(
            [sys.executable, "-c", ADDER, str(n), "12"],
            cwd=project,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            text=True,
        )
        for n in range(5)
    ]
    said = []
    for victim in writers[:2]:
        said += [victim.stdout.readline() for _ in range(3)]
        victim.send_signal(signal.SIGKILL)
    said += [line for writer in writers for line in writer.communicate()[0].splitlines()]
    acknowledged = {line.split(None, 3)[3].strip() for line in said}
    assert len(acknowledged) >= 3 * 12 + 2 * 3
    assert acknowledged <= statuses(cli).keys()


def test_branches_merge_without_conflict_into_one_store_where_retractions_win(knowledge, project, cli):
    def on_phase(number, *bullets):
        section = "".join(f"- {bullet}\n" for bullet in bullets)
        plan = f"## Phase {number}: Work\n- [ ] {number}.1: Work\n### Lessons Learned\n{section}"
        knowledge.write("plan.md", plan)
        (project / ".swarm/plan.md").unlink()
        commit(project)

    both = "Both branches learn to vacuum the archive."
    on_phase(1, LESSON, OTHER)
    git(project, "switch", "-qc", "other")
    on_phase(2, OTHER, both, "Only the other branch warms the cache.", f"RETRACT: {LESSON}")
    git(project, "switch", "-q", "main")
    on_phase(3, LESSON, OTHER, both.lower(), "Only main rotates the logs.", "RETRACT: Something never stored")
    git(project, "merge", "-q", "--no-edit", "other")
    listed = cli("lessons", "list", "--json").json
    assert len(listed) == 5
    assert {one["lesson"]: one["status"] for one in listed if one["status"] != "candidate"} == {
        LESSON: "quarantined",
        OTHER: "established",
    }
    assert LESSON not in knowledge.brief("Speed up the migrations")


def test_a_merge_keeps_lessons_that_differ_only_in_spelling(knowledge, project, cli):
    pairs = [
        ("Start the stack with docker-compose up", "Start the stack with docker compose up"),
        ("Search the logs with grep -f first", "Search the logs with grep -F first"),
        ("No, retries are safe on this queue", "No retries are safe on this queue"),
        ("Warm the front-end cache before a release", "Warm the frontend cache before a release"),
    ]
    cli("lessons", "add", LESSON)
    commit(project)
    git(project, "branch", "other")
    for branch, lessons in zip(("other", "main"), zip(*pairs, strict=True), strict=True):
        git(project, "switch", "-q", branch)
        for lesson in lessons:
            cli("lessons", "add", lesson)
        commit(project)
    git(project, "merge", "-q", "--no-edit", "other")

    assert set(statuses(cli)) == {LESSON, *(lesson for pair in pairs for lesson in pair)}
    cli("lessons", "retract", pairs[-1][0])
    assert {text for text, status in statuses(cli).items() if status == "quarantined"} == {pairs[-1][0]}


def test_a_restore_survives_a_merge_that_brings_the_retraction_back(knowledge, cli):
    knowledge.note(LESSON, f"RETRACT: {LESSON}")
    earlier = {name: knowledge.path(name).read_bytes() for name in ("retractions", "quarantined")}
    cli("lessons", "restore", LESSON)
    for name, content in earlier.items():
        write(knowledge.path(name), knowledge.path(name).read_bytes() + content)
    assert statuses(cli) == {LESSON: "candidate"}
    assert cli("lessons", "retract", LESSON, "--json").json["status"] == "quarantined"


def test_a_retraction_written_by_opencode_swarm_hides_its_text(knowledge):
    knowledge.seed(LESSON)
    assert LESSON in knowledge.brief("Speed up the migrations")
    record = {"id": "r", "retracted_lesson": LESSON.lower()[:-1], "matched_swarm_ids": []}
    write(knowledge.path("retractions"), json.dumps(record))
    assert LESSON not in knowledge.brief("Speed up the migrations")


def test_a_promoted_lesson_reaches_other_projects_which_can_retract_it_for_themselves(
    knowledge, cli, tmp_path
):
    second = tmp_path / "second"
    write(second / ".swarm/plan.md", "- [ ] Speed up the migrations\n")
    knowledge.seed(LESSON)
    assert cli("lessons", "promote", "L001", "--json").json["shared"]
    assert LESSON in swarmhooks("context", cwd=second).out
    assert swarmhooks("lessons", "retract", "L001", "--json", cwd=second).json["status"] == "quarantined"
    assert LESSON in knowledge.brief("Speed up the migrations")
    assert not cli("lessons", "promote", "--undo", "L001", "--json").json["shared"]


def test_a_linked_store_is_used_only_where_the_user_made_it(knowledge, project, home):
    write(project / ".swarm/link.json", '{"linkId": "team"}')
    knowledge.note(LESSON)
    linked = home / ".local/share/opencode-swarm/links/team"
    assert knowledge.texts() == [LESSON] and not linked.exists()
    linked.mkdir(parents=True)
    knowledge.note(OTHER)
    assert OTHER in (linked / "knowledge.jsonl").read_text()


def test_a_link_out_of_the_project_is_neither_read_nor_written(knowledge, tmp_path):
    content = json.dumps({"id": "a", "lesson": LESSON}) + "\n"
    outside = write(tmp_path / "outside.jsonl", content)
    knowledge.path().symlink_to(outside)
    assert "outside the project" in knowledge.notice().notices[0]
    knowledge.note(OTHER)
    assert LESSON not in knowledge.brief("Speed up the migrations")
    assert outside.read_text() == content


def scribble_on_values(path):
    with closing(sqlite3.connect(path)) as database, database:
        database.execute("UPDATE lessons SET lesson='junk'")


@pytest.mark.parametrize(
    "damage", [lambda path: path.unlink(), lambda path: path.write_bytes(b"junk" * 999), scribble_on_values]
)
def test_a_lost_or_corrupt_index_is_rebuilt(knowledge, project, damage):
    knowledge.note(LESSON)
    damage(project / ".swarm/local/lessons.db")
    assert LESSON in knowledge.brief("Speed up the migrations")
    knowledge.note(LESSON, OTHER)
    assert knowledge.texts() == [LESSON, OTHER]

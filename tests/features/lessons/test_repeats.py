"""Only the very same lesson is merged, and those that are merely alike take little room."""

import sqlite3
from contextlib import closing

import pytest
from support import swarmhooks, write

WITHOUT_FTS5 = """
import functools, sqlite3
class Connection(sqlite3.Connection):
    def execute(self, sql, *values):
        return super().execute(sql.replace("USING fts5", "USING absent"), *values)
sqlite3.connect = functools.partial(sqlite3.connect, factory=Connection)
"""

DIFFERENT = [
    ("Format the month as MM in reports", "Format the month as mm in reports"),
    ("Run make test before every commit", "Run make tests before every commit"),
    ("Run just check before every commit", "Run just checks before every commit"),
    ("Import Config from the settings module", "Import config from the settings module"),
    ("`Config` is read once at start", "`config` is read once at start"),
    ("In this repository never run git add .", "In this repository never run git add"),
    ("Start the stack with docker-compose up", "Start the stack with docker compose up"),
    ("No, retries are safe on payments", "No retries are safe on payments"),
    ("Clean up with rm -r build /tmp", "Clean up with rm -r build/tmp"),
]


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("Run `make test` before pushing.", "run  make test **before** pushing"),
        ("Élevez la limite avant un import !", "élevez la limite avant un import !"),
        ("发布前必须运行 pytest 测试。", "发布前必须运行pytest测试"),
    ],
)
def test_spacing_markup_a_first_capital_and_a_final_stop_make_no_new_lesson(knowledge, first, second):
    knowledge.note(first, second)
    assert knowledge.texts() == [first]


def test_anything_else_does(knowledge):
    lessons = [text for pair in DIFFERENT for text in pair]
    knowledge.note(*lessons)
    assert knowledge.texts() == lessons


def test_a_correction_is_accepted_after_its_retraction(knowledge, cli):
    for wrong, right in DIFFERENT:
        cli("lessons", "add", wrong)
        assert cli("lessons", "retract", wrong).code == 0
        assert cli("lessons", "add", right, "--json").json["result"] == "added"
    assert knowledge.texts() == [right for _, right in DIFFERENT]


@pytest.mark.parametrize("by_agent", [True, False])
@pytest.mark.parametrize("stored", [True, False])
@pytest.mark.parametrize("order", [1, -1])
def test_a_retraction_never_takes_the_correction_beside_it(knowledge, project, cli, by_agent, stored, order):
    wrong, right = DIFFERENT[1]
    knowledge.seed(*[wrong] * stored)
    text = "## Lessons Learned\n" + "".join([f"- RETRACT: {wrong}\n", f"- {right}\n"][::order])
    knowledge.write("context.md", text) if by_agent else write(project / ".swarm/context.md", text)
    listed = cli("lessons", "list", "--json").json
    assert [one["lesson"] for one in listed if one["status"] == "candidate"] == [right]


def test_near_repeats_leave_room_for_other_lessons(knowledge):
    other = "Stream CSV exports, as big accounts time out."
    endings = "names titles cities streets notes labels headers comments".split()
    knowledge.seed(other, *(f"CSV exports need a BOM or Excel garbles accented {word}." for word in endings))
    brief = knowledge.brief("Fix the CSV exports")
    assert other in brief
    assert brief.count("need a BOM") == 2


def test_singular_and_plural_find_each_other(knowledge, cli):
    nouns = "mapping binding setting warning string embedding ring seed feed proxy cookie cache".split()
    pairs = [(noun, "proxies" if noun == "proxy" else f"{noun}s") for noun in nouns]
    pairs += [("status", "statuses"), ("alias", "aliases"), ("process", "processes"), ("menu", "menus")]
    for written, asked in (zip(*pairs, strict=True), reversed(list(zip(*pairs, strict=True)))):
        knowledge.seed(*(f"Mind the zork{number} {word}." for number, word in enumerate(written)))
        found = cli("lessons", "search", "--json", *asked).json
        assert [word for n, word in enumerate(asked, 1) if f"L{n:03}" not in str(found[word])] == []


def test_an_index_with_the_old_stems_is_rebuilt(knowledge, project, cli):
    knowledge.seed("Regenerate the mappings after a rename.")
    swarmhooks("lessons", "list", cwd=project)
    with closing(sqlite3.connect(project / ".swarm/local/lessons.db")) as database, database:
        version, _, inode = database.execute("SELECT stamp FROM origin").fetchone()[0].split()
        database.execute("UPDATE origin SET stamp=?", (f"{version} 3 {inode}",))
        database.execute("UPDATE search SET terms='mapping'")
    assert "Regenerate" in swarmhooks("lessons", "search", "mapping", cwd=project).out


def test_without_fts5_commands_and_doctor_say_so(knowledge, project, tmp_path, monkeypatch):
    write(tmp_path / "site/sitecustomize.py", WITHOUT_FTS5)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "site"))
    knowledge.seed(DIFFERENT[0][0])
    refused = swarmhooks("lessons", "list", cwd=project)
    assert (refused.code, refused.err.count("\n")) == (2, 1) and "lacks FTS5" in refused.err
    doctor = swarmhooks("doctor", cwd=project)
    assert doctor.code and "FTS5" in doctor.out
    assert "Traceback" not in swarmhooks("context", cwd=project).err

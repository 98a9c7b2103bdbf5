"""Findings that wait for a pause."""

import pytest
from support import agent_runs, agent_writes, commit, tick, write

from swarmhooks import Swarm

USES = "import os\n\nhome = os.getcwd()\n"
TOTAL = """def {}(rows, size):
    chunk = []
    for row in rows:
        chunk.append(row)
        if len(chunk) == size:
            yield chunk
            chunk = []
"""
TESTED = "def test_old():\n    assert load() == 1\n"
BEGUN = TESTED + "\n\ndef test_new():\n    value = load()\n"
CSHARP = "using System.Text;\nclass A { object b = %s; }\n"
HALF_WAY = [
    ("unused-import", "app.py", "import os\n\nhome = '.'\n", 1, "home = '.'\n"),
    ("unused-import", "A.cs", CSHARP % "1", 1, CSHARP % "Encoding.UTF8"),
    ("syntax-error", "app.py", USES + "if home\n", 4, USES + "if home:\n    home = 1\n"),
    ("syntax-error", "a.json", '{"a": 1,,}\n', 1, '{"a": 2}\n'),
    ("duplicate-function", "new.py", TOTAL.format("batches"), 1, "from util import chunked\n"),
    ("weakened-test", "test_a.py", BEGUN, 5, BEGUN + "    assert value == 2\n"),
]
half_way = pytest.mark.parametrize(
    ("rule", "path", "text", "line", "mended"), HALF_WAY, ids=[" ".join(case[:2]) for case in HALF_WAY]
)


@pytest.fixture
def session(planned):
    files = {"app.py": USES, "util.py": TOTAL.format("chunked"), "test_a.py": TESTED, "a.json": "{}\n"}
    for path, text in (files | {"A.cs": CSHARP % "new StringBuilder()"}).items():
        write(planned / path, text)
    commit(planned)
    session = Swarm(planned).session("one")
    session.prompt("Do task 2.1")
    return session


def heard(*outcomes):
    return "\n".join(text for one in outcomes for text in (one.context, *one.notices))


@half_way
def test_what_still_stands_is_told_once_at_its_present_line(session, planned, rule, path, text, line, mended):
    early = [agent_writes(session, planned / path, lead + text) for lead in ("", "\n\n")]
    assert rule not in heard(*early, agent_runs(session, "git status"), agent_runs(session, "cat util.py"))
    assert agent_runs(session, "pytest").context.count(f"{rule} at {path}:{line + 2}:") == 1
    assert rule not in heard(agent_runs(session, "pytest"), session.run_end())


@half_way
def test_what_was_mended_is_dropped(session, planned, rule, path, text, line, mended):
    edits = [agent_writes(session, planned / path, version) for version in (text, mended)]
    assert rule not in heard(*edits, agent_runs(session, "pytest"), session.run_end())


@pytest.mark.parametrize("pause", ["git add -A && git commit -m x", "npm run lint | tail", "tick", "move"])
def test_each_kind_of_pause(session, planned, pause):
    agent_writes(session, planned / "app.py", "import os\n")
    if pause == "tick":
        tick(planned, "2.1")
    moved = pause == "move" and agent_writes(session, planned / "other.py", "x = 1\n")
    assert "unused-import at app.py:1" in (moved or agent_runs(session, pause)).context


def test_a_copy_whose_original_goes_next_was_a_move(session, planned):
    agent_writes(session, planned / "new.py", TOTAL.format("batches"))
    assert "duplicate" not in heard(agent_writes(session, planned / "util.py", "x = 1\n"), session.run_end())


def test_a_waiver_or_a_deletion_ends_the_wait(session, planned):
    agent_writes(session, planned / "app.py", "import os\n")
    agent_writes(session, planned / "app.py", "import os  # swarmhooks: ignore\n")
    said = agent_writes(session, planned / "a.json", "{,")
    (planned / "a.json").unlink()
    assert " at a" not in heard(said, session.run_end())


def test_an_old_test_that_loses_its_assertions_does_not_wait(session, planned):
    said = agent_writes(session, planned / "test_a.py", "def test_old():\n    load()\n").context
    assert "weakened-test at test_a.py:1" in said


def test_what_is_left_at_the_end_of_a_turn_goes_to_the_person(session, planned):
    child = Swarm(planned).session("child", parent=session)
    agent_writes(child, planned / "app.py", "import os\n")
    assert "unused-import" not in heard(child.run_end())
    ended = session.run_end()
    assert "The agent's edits left unused-import at app.py:1 (os)." in ended.notices
    assert (ended.decision, ended.context) == ("none", "")
    assert "unused-import" not in heard(session.prompt("Go on"), agent_runs(session, "pytest"))


@pytest.mark.parametrize(
    ("shape", "fires"),
    [
        ("// {}", True),
        ("// ── {} ──────", False),
        ("// === {} ===", False),
        ("/* --- {} */", False),
        ("// MARK: {}", False),
    ],
)
def test_section_dividers_narrate_nothing(session, planned, shape, fires):
    text = "".join(
        f"{shape.format(f'Load {name}')}\nload({name});\n\n" for name in ("users", "posts", "tags")
    )
    assert ("narrating-comment" in agent_writes(session, planned / "a.js", text).context) is fires

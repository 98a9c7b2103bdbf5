"""Finding plans, noticing changes, and surviving bad ones."""

import json
import os

import pytest
from support import write

from swarmhooks.errors import SwarmError
from swarmhooks.plan import Status, load_plan

SWARM = ".swarm/plan.md"
MARKDOWN = "## Phase 1: A\n- [ ] 1.1: Tables\n- [ ] 1.2: Index\n- [x] 1.3: Search\n- [ ] 1.4: Export\n"
STORED = [
    {"id": "1.1", "description": "Tables", "status": "completed"},
    {
        "id": "1.2",
        "description": "Index",
        "status": "in_progress",
        "files_touched": ["a.py"],
        "acceptance": "Fast",
    },
    {"id": "1.3", "description": "Search", "status": "in_progress"},
    {"id": "1.4", "description": "Export", "status": "closed"},
]


def store(workspace, tasks=STORED):
    write(workspace.swarm / "plan.json", json.dumps({"phases": [{"id": 1, "name": "A", "tasks": tasks}]}))


def dated(path, text, seconds):
    os.utime(write(path, text), (seconds, seconds))


def test_plan_json_adds_to_plan_md_which_decides(workspace, read):
    store(workspace)
    plan = read(MARKDOWN, SWARM)
    assert [task.status for task in plan.tasks] == ["pending", "in_progress", "done", "skipped"]
    assert (plan.current.files, plan.current.acceptance) == (("a.py",), "Fast")


def test_plan_json_of_an_earlier_plan_adds_nothing(workspace, read):
    store(workspace, [{"id": "1.2", "description": "Paint the shed", "status": "in_progress"}])
    assert read(MARKDOWN, SWARM).current.id == "1.1"


def test_plan_json_alone(workspace):
    store(workspace)
    plan = load_plan(workspace, SWARM)
    assert (plan.path, plan.done, plan.current.id) == (".swarm/plan.json", 1, "1.2")


@pytest.mark.parametrize("content", ['{"phases": [', "[]", b"\xff\xfe", "[" * 100_000], ids=range(4))
def test_bad_plan_json_costs_only_itself(workspace, read, content):
    write(workspace.swarm / "plan.json", content)
    with pytest.raises(SwarmError, match=r"plan\.json"):
        load_plan(workspace, SWARM)
    plan = read(MARKDOWN, SWARM)
    assert plan.total == 4
    assert "plan.json" in plan.problem


def test_an_unchanged_plan_is_not_parsed_again_and_a_tick_is_seen(workspace):
    path = write(workspace.root / SWARM, MARKDOWN)
    first = load_plan(workspace, SWARM)
    assert load_plan(workspace, SWARM) is first
    write(path, MARKDOWN.replace("[ ]", "[x]", 1))
    assert load_plan(workspace, SWARM).tasks[0].status is Status.DONE
    path.unlink()
    assert load_plan(workspace, SWARM) is None


@pytest.mark.parametrize("part", ["", MARKDOWN[:25]])
def test_a_half_written_plan_is_believed_only_once_it_stays_so(workspace, part):
    path = write(workspace.root / SWARM, MARKDOWN)
    whole = load_plan(workspace, SWARM)
    write(path, part)
    assert load_plan(workspace, SWARM) is whole
    os.utime(path, (1000, 1000))
    assert load_plan(workspace, SWARM).total < whole.total


@pytest.mark.parametrize("pattern", ["specs/*/tasks.md", "**/tasks.md"])
def test_the_newest_unfinished_match_wins(workspace, pattern):
    specs = workspace.root / "specs"
    assert load_plan(workspace, pattern) is None
    dated(specs / "a/tasks.md", "- [ ] a\n", 2000)
    dated(specs / "b/tasks.md", "- [ ] b\n", 1000)
    dated(specs / "c/tasks.md", "- [x] c\n", 3000)
    dated(specs / "archive/tasks.md", "- [ ] old\n", 9000)
    (specs / "d").mkdir()
    assert load_plan(workspace, pattern).path == "specs/a/tasks.md"
    dated(specs / "d/tasks.md", "- [ ] d\n", 4000)
    assert load_plan(workspace, pattern).path == "specs/d/tasks.md"


@pytest.mark.parametrize(
    "pattern", ["../secret.md", "../*.md", "{outside}", "link.md", "l*.md", "up/secret.md"]
)
def test_nothing_outside_the_project_is_read(workspace, tmp_path, pattern):
    outside = write(tmp_path / "secret.md", "- [ ] secret\n")
    (workspace.root / "link.md").symlink_to(outside)
    (workspace.root / "up").symlink_to(tmp_path)
    with pytest.raises(SwarmError, match="outside the project"):
        load_plan(workspace, pattern.format(outside=outside))


REFUSED = {
    "merge-conflict": "<<<<<<< HEAD\n- [x] a\n=======\n- [ ] a\n>>>>>>> other\n",
    "UTF-8": "- [ ] café\n".encode("latin-1"),
    "nested": "".join(f"{'  ' * depth}- [ ] a\n" for depth in range(40)),
    "deep": ">" * 500 + " - [ ] a\n",
    "longer than": "a" * 100_001,
    "lines": "\n" * 100_001,
    "25,000 tasks": "- [ ] a\n" * 25_001,
}


@pytest.mark.parametrize("cause", REFUSED)
def test_refusals_name_the_file_and_the_cause(read, cause):
    with pytest.raises(SwarmError, match=rf"^tasks\.md.*{cause}"):
        read(REFUSED[cause])


@pytest.mark.parametrize(
    ("files", "found"),
    [
        ({}, None),
        ({"openspec/changes/archive/tasks.md": "- [ ] a", "completed/task_plan.md": "- [ ] a"}, None),
        ({"specs/001/tasks.md": "- [ ] a", "TODO.md": "- [ ] b"}, "specs/001/tasks.md"),
        ({".kiro/specs/a/tasks.md": "- [x] a", "docs/PLAN.md": "- [ ] b"}, "docs/PLAN.md"),
        ({SWARM: "# Prose", "task_plan.md": "- [ ] b"}, SWARM),
    ],
)
def test_discovery(workspace, files, found):
    for name, text in files.items():
        write(workspace.root / name, text)
    plan = load_plan(workspace, SWARM)
    assert (plan and plan.path) == found


def test_the_command_shows_the_example(example, cli):
    position = cli("plan", "--json").json
    assert (position["total"], position["done"], position["current"]["id"]) == (20, 8, "2.4")
    assert "no OCR engine" in cli("plan").out


def test_the_command_without_a_plan_and_with_control_characters(project, cli):
    assert "Start one" in cli("plan").out
    write(project / "other.md", "- [ ] Red \x1b[2J café\n")
    shown = cli("plan", env={"SWARMHOOKS_PLAN": "other.md"}).out
    assert "Red" in shown
    assert "\x1b" not in shown

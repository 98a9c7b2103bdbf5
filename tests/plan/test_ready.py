"""What can be worked on now, and where its box is."""

import json

import pytest


def names(tasks):
    return "".join(task.text for task in tasks)


@pytest.mark.parametrize(
    ("text", "ready"),
    [
        ("- [ ] a\n- [ ] b\n- [x] c\n- [!] d\n", "ab"),
        ("- [-] 1.1: a (depends: 1.2)\n- [ ] 1.2: b\n- [ ] 1.3: c (depends: 9.9)\n", "bc"),
        ("- [ ] 1.1: a (depends: 1.2)\n- [ ] 1.2: b (depends: 1.1)\n", ""),
        ("- [ ] 1. a\n  - Depends on: Phase 2\n- [ ] 2. b\n", "ab"),
        ("- [ ] 1. a (depends: 2)\n  - [ ] b\n- [ ] 2. c\n", "c"),
        ("## Phase 1\n- [x] 1.1: a\n- [ ] b\n## Phase 2\n- [ ] c\n- [ ] d (depends: 1.1)\n", "bd"),
        ("Phase: 2\n## Phase 1\n- [ ] a\n## Phase 2\n- [ ] b\n## Phase 3\n- [ ] c\n", "ba"),
        ("- [ ] T001 a\n- [ ] T002 [P] b\n", "a"),
        ("- [ ] T001 [P] a\n- [ ] T002 [P] b\n- [ ] T003 c\n- [ ] T004 [P] d\n", "ab"),
        ("- [ ] a\n  - [ ] b\n- [ ] c\n", "ac"),
        ("- [x] a\n  - [ ] b\n", ""),
        ("## Phase 1 ✅\n- [ ] a\n## ✅ Tasks\n- [ ] b\n", "b"),
        ("# Plan\n**Status:** Done (2026-01-05)\n- [ ] a\n", ""),
        ("# Plan\n**Status:** Complete, ready to build\n- [ ] a\n", "a"),
        ("- [~] x (deferred to v2)\n- [~] Deliberately dropped, too slow\n- [ ] a\n", "a"),
        ("Legend: `[~]` = descoped\n- [~] x\n- [ ] a\n", "a"),
        ("- [ ] a\n- [~] Show cancelled orders\n", "Show cancelled ordersa"),
    ],
)
def test_ready_tasks(read, text, ready):
    plan = read(text)
    assert names(plan.ready()) == ready
    assert plan.current == next(iter(plan.ready()), None)


def test_tasks_given_as_done_free_those_that_wait(read):
    tasks = [
        {"id": n, "title": "abc"[n], "dependencies": [0] * bool(n), "priority": p}
        for n, p in enumerate(["low", "low", "high"])
    ]
    plan = read(json.dumps({"tasks": tasks}), ".taskmaster/tasks/tasks.json")
    done = {plan.current.key}
    assert (names(plan.ready()), names(plan.ready(done))) == ("a", "cb")
    after = plan.with_done(done)
    assert (after.done, after.current.text, after.current.boxes, names(after.ready())) == (1, "c", (), "cb")


def test_the_next_phase_opens_once_the_rest_is_given_as_done(read):
    plan = read("## Phase 1\n- [ ] a\n## Phase 2\n- [ ] b\n- [ ] c\n## Phase 3\n- [ ] d\n")
    assert names(plan.ready({plan.current.key})) == "bc"


@pytest.mark.parametrize(
    ("text", "ticked"),
    [
        ("- [ ] a [ ] b\n", "- [x] a [ ] b\n"),
        ("> 1. [] a\n", "> 1. [x] a\n"),
        ("- T004 [in_progress] a\n", "- T004 [x] a\n"),
        ("- 【 】 é\n", "- 【x】 é\n"),
        ("### 1.1: a\n**Status**: [ ]\n", "### 1.1: a\n**Status**: [x]\n"),
        ("### Task 1: a\n- [x] b\n- [ ] c\n- [ ] d\n", "### Task 1: a\n- [x] b\n- [x] c\n- [x] d\n"),
    ],
)
def test_ticking_a_tasks_boxes_finishes_it(read, text, ticked):
    task, lines = read(text).current, text.split("\n")
    for box in task.boxes:
        line = lines[box.line - 1]
        lines[box.line - 1] = f"{line[: box.start]}x{line[box.end :]}"
    assert "\n".join(lines) == ticked
    assert read(ticked).find(task.key).status == "done"


def test_a_task_without_a_box(read):
    assert read("| ID | Task | Status |\n|-|-|-|\n| 1 | Fix a[] | Todo |\n").current.boxes == ()
